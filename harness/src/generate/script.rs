//! Scripts that use the whole `ob` API. Each statement has an indented line of its own, which shrinking can drop.
//!
//! They keep to what conformance covers: no `Date`, no `Math.random`, no `Math.exp`.

use openbone_runtime::BoneProperty;
use serde_json::{Value, json};

use super::cast::Cast;
use super::dice::{Dice, MISSING};
use super::machine::{any_input, input_value};

/// Each hook, with what it alone can say.
const HOOKS: &[(&str, &str)] = &[
    ("onStart()", "ob.log('start', ob.time());"),
    ("onUpdate(dt)", "total += dt;"),
    ("onEvent(e)", "ob.log(e);"),
    ("onPointer(p)", "ob.log(p, ob.pointer());"),
    ("onPress()", "total += 1;"),
];

pub(super) fn scripts(dice: &Dice, cast: &Cast) -> Vec<Value> {
    cast.scripts
        .iter()
        .map(|id| json!({"id": id, "name": dice.name(id), "code": code(dice, cast)}))
        .collect()
}

fn code(dice: &Dice, cast: &Cast) -> String {
    let mut code = String::from("let total = 0;\n");
    for &(hook, own) in HOOKS.iter().filter(|_| dice.chance(0.6)) {
        let mut lines = dice.some(0..=2, |_| statement(dice, cast));
        // An event that answers an event would multiply with every step.
        lines.retain(|line| !(hook.starts_with("onEvent") && line.starts_with("ob.emit")));
        lines.insert(0, own.to_owned());
        code += &format!("function {hook} {{\n  {}\n}}\n", lines.join("\n  "));
    }
    let faults = [
        "  function (",
        "  throw new Error('at load');",
        "  ob.log('loaded');",
        "  total = 'text';",
    ];
    code + dice.or_odd("", &faults)
}

fn statement(dice: &Dice, cast: &Cast) -> String {
    let input = any_input(dice, cast);
    let name = json!(dice.or_odd(input.name.as_str(), &[MISSING, &input.id]));
    let (bone, slot) = (json!(dice.id(&cast.bones)), dice.id(&cast.slots));
    let event = json!(dice.id(&cast.events));
    let number = number(dice, cast);
    let usual = match dice.count(0..=10) {
        0 => format!("ob.setInput({name}, {});", input_value(dice, input)),
        1 => format!("ob.setInput({name}, {number});"),
        2 => format!("if (total > 0.2) ob.fire({name});"),
        3 => format!("ob.emit({event});"),
        4 => format!("ob.emit({event}, {{ int: 3, float: {number}, string: String(total) }});"),
        5 | 6 => {
            format!("ob.setBone({bone}, {{ {}: {number} }});", dice.pick(&BoneProperty::NAMES))
        }
        7 => format!("ob.slot({}, {{ color: {} }});", json!(slot), json!(dice.color())),
        8 => format!(
            "ob.slot({}, {{ attachment: {} }});",
            json!(slot),
            json!(cast.attachment_name(dice, slot))
        ),
        9 => format!("ob.log(ob.bone({bone}));"),
        _ => format!("console.log(ob.input({name}), {number});"),
    };
    let faults = [
        "throw new Error('on purpose');".to_owned(),
        "missing();".to_owned(),
        format!("ob.setInput({name}, 0 / 0);"),
        format!("try {{ ob.fire('{MISSING}'); }} catch {{ ob.log('caught'); }}"),
        "ob.log(undefined, 1 / 0, -0, [1e21, 'é'], { 2: true, a: null, 1: {} });".to_owned(),
    ];
    dice.or_odd(usual, &faults)
}

/// An expression whose value is a number.
fn number(dice: &Dice, cast: &Cast) -> String {
    let field = dice.pick(&["x", "rotation", "scaleY", "worldX", "worldY", "worldRotation"]);
    let source = match dice.count(0..=3) {
        0 => "ob.time()".to_owned(),
        1 => "Number(total)".to_owned(),
        2 => "ob.pointer().x".to_owned(),
        _ => format!("ob.bone({}).{field}", json!(dice.id(&cast.bones))),
    };
    let shapes = [
        "X / 4",
        "Math.sin(X) * 2",
        "Math.cos(X * 3)",
        "Math.atan2(X, 2)",
        "Math.round(X * 4) % 3",
    ];
    dice.pick(&shapes).replace('X', &source)
}
