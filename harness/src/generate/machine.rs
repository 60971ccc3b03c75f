//! State machines: inputs, layers, listeners and bindings.

use openbone_runtime::{BoneProperty, ConstraintKind};
use serde_json::{Value, json};

use super::cast::{Cast, Input};
use super::constraint::constraint_value;
use super::dice::{Dice, MISSING};
use super::skeleton::bone_value;

pub(super) fn machines(dice: &Dice, cast: &Cast) -> Vec<Value> {
    cast.machines.iter().map(|id| machine(dice, cast, id)).collect()
}

fn machine(dice: &Dice, cast: &Cast, id: &str) -> Value {
    let mut machine = json!({
        "id": id,
        "name": dice.name(&format!("{id}'s name")),
        "inputs": cast.inputs.iter().map(|planned| input(dice, cast, planned)).collect::<Vec<_>>(),
        "bindings": dice.some(0..=3, |index| binding(dice, cast, &format!("{id}-binding{index}"))),
        "layers": dice.some(dice.or_odd(1, &[0])..=2, |index| layer(dice, cast, &format!("{id}-layer{index}"))),
        "listeners": dice.some(0..=4, |index| listener(dice, cast, &format!("{id}-listener{index}"))),
        "scripts": dice.some(cast.scripts.len().min(1)..=cast.scripts.len(), |_| dice.id(&cast.scripts)),
    });
    dice.omit_if_empty(&mut machine, &["bindings"]);
    machine
}

fn input(dice: &Dice, cast: &Cast, planned: &Input) -> Value {
    let default = value_of_kind(dice, planned.kind);
    let mut input =
        json!({"id": planned.id, "name": planned.name, "type": planned.kind, "default": default});
    if cast.muting && planned.kind == "bool" {
        dice.add(&mut input, 0.5, [("mutes", json!(cast.bus(dice)))]);
    }
    input
}

/// A value for the input: of its type, or degenerately of any.
pub(super) fn input_value(dice: &Dice, input: &Input) -> Value {
    value_of_kind(dice, dice.or_odd(input.kind, &["number", "string", "bool"]))
}

fn value_of_kind(dice: &Dice, kind: &str) -> Value {
    match kind {
        // Few distinct values, so that conditions are met; halves and eighths are ties when formatted.
        "number" => {
            let usual = dice.pick(&[
                0.0,
                1.0,
                2.0,
                0.5,
                2.5,
                -0.125,
                dice.between(-2.0, 4.0),
                dice.between(-2.0, 4.0),
            ]);
            let usual = dice.or_odd(usual, &[1.005, 1234567.891, 1.0000000001, 999.9995]);
            json!(if dice.odd() { dice.exponent() } else { usual })
        }
        "string" if dice.odd() => {
            json!(dice.padded(dice.pick(&["", "2.5", "0x10", "1e3", "1e+21", "Infinity", "true"])))
        }
        "string" => json!(dice.pick(&["a", "b", "1", "true"])),
        _ => json!(dice.flip()),
    }
}

fn layer(dice: &Dice, cast: &Cast, id: &str) -> Value {
    let states = dice.some(1..=4, |index| format!("{id}-state{index}"));
    let transition = |index| {
        json!({
            "id": format!("{id}-transition{index}"),
            "from": if dice.chance(0.25) { "@any" } else { dice.id(&states) },
            "to": dice.id(&states),
            "conditions": dice.some(0..=dice.pick(&[1, 1, 2]), |_| condition(dice, cast)),
            "duration": dice.fade(),
            "exitTime": dice.maybe(0.3, || dice.time()),
        })
    };
    json!({
        "id": id,
        "name": dice.name(id),
        "entry": dice.maybe(0.95, || dice.id(&states)),
        "states": states.iter().map(|id| state(dice, cast, id, &states)).collect::<Vec<_>>(),
        "transitions": dice.some(0..=2 * states.len(), transition),
    })
}

fn condition(dice: &Dice, cast: &Cast) -> Value {
    let input = any_input(dice, cast);
    let operators = ["==", "!=", ">", "<", ">=", "<="];
    let op =
        dice.pick(if input.kind == "number" || dice.odd() { &operators } else { &operators[..2] });
    json!({"input": dice.or_odd(input.id.as_str(), &[MISSING, &input.name]), "op": op, "value": input_value(dice, input)})
}

pub(super) fn any_input<'c>(dice: &Dice, cast: &'c Cast) -> &'c Input {
    dice.choose(&cast.inputs).expect("a document with a machine has inputs")
}

fn state(dice: &Dice, cast: &Cast, id: &str, states: &[String]) -> Value {
    let kind =
        if dice.chance(0.08) { "exit" } else { dice.pick(&["animation", "animation", "blend1d"]) };
    let mut state = json!({
        "id": id, "name": dice.name(id), "type": kind, "loop": dice.flip(), "speed": dice.speed(), "x": 0, "y": 0,
    });
    if kind == "animation" || dice.odd() {
        dice.add(&mut state, 0.95, [("animation", json!(dice.id(&cast.animations)))]);
    }
    if kind == "blend1d" {
        let entry = |_| json!({"animation": dice.id(&cast.animations), "value": value_of_kind(dice, "number")});
        let blend = dice.some(dice.or_odd(2, &[0])..=4, entry);
        dice.add(
            &mut state,
            0.95,
            [("blendInput", json!(cast.number_input(dice))), ("blend", json!(blend))],
        );
    }
    let sound = |_| {
        let (on, action) = (dice.pick(&["enter", "exit"]), dice.pick(&["play", "play", "stop"]));
        let mut sound = json!({"sound": cast.sound(dice), "on": on, "action": action});
        dice.add(&mut sound, 0.4, [("volume", json!(dice.mix()))]);
        sound
    };
    let emitter = |_| json!({"slot": cast.slot_with(dice, "particles"), "emitting": dice.flip()});
    let assignment = |_| {
        let input = any_input(dice, cast);
        json!({"input": dice.or_odd(input.id.as_str(), &[MISSING, &input.name]), "value": input_value(dice, input)})
    };
    let hooks = [
        ("onComplete", json!(dice.maybe(0.8, || dice.id(states)))),
        ("scripts", json!(dice.some(0..=cast.scripts.len(), |_| dice.id(&cast.scripts)))),
        ("sounds", json!(dice.some(0..=cast.sounds.len(), sound))),
        ("emitters", json!(dice.some(0..=usize::from(cast.has_attachment("particles")), emitter))),
        ("inputs", json!(dice.some(0..=2, assignment))),
    ];
    dice.add(&mut state, 0.4, hooks);
    state
}

fn listener(dice: &Dice, cast: &Cast, id: &str) -> Value {
    json!({
        "id": id,
        "name": dice.name(id),
        "slot": dice.maybe(0.6, || if dice.flip() { cast.slot_with(dice, "boundingBox") } else { dice.id(&cast.slots) }),
        "event": dice.pick(&["down", "up", "enter", "exit", "move", "click"]),
        "actions": dice.some(1..=3, |_| action(dice, cast)),
    })
}

fn action(dice: &Dice, cast: &Cast) -> Value {
    let input = any_input(dice, cast);
    let named = dice.or_odd(&input.id, &[&input.name]);
    let (audible, emits) = (!cast.sounds.is_empty(), cast.has_attachment("particles"));
    let with = |mut action: Value, key, value: f64| {
        dice.add(&mut action, 0.5, [(key, json!(value))]);
        action
    };
    match dice.count(0..=9) {
        0 if !cast.events.is_empty() => {
            json!({"type": "reportEvent", "event": dice.id(&cast.events)})
        }
        1 if !cast.scripts.is_empty() => {
            let function = dice.or_odd("onPress", &[MISSING, "onStart", "not a name"]);
            json!({"type": "runScript", "script": dice.id(&cast.scripts), "fn": function})
        }
        2 if audible => {
            with(json!({"type": "playSound", "sound": cast.sound(dice)}), "volume", dice.mix())
        }
        3 if audible => {
            with(json!({"type": "stopSound", "sound": cast.sound(dice)}), "fade", dice.fade())
        }
        4 if emits => {
            json!({"type": "setEmitter", "slot": cast.slot_with(dice, "particles"), "emitting": dice.flip()})
        }
        5 if emits => {
            json!({"type": "emitParticles", "slot": cast.slot_with(dice, "particles"), "count": burst(dice)})
        }
        6 if cast.muting => json!({"type": "setMute", "bus": cast.bus(dice), "muted": muted(dice)}),
        7 => json!({"type": "toggleInput", "input": named}),
        _ if input.kind == "trigger" || dice.odd() => {
            json!({"type": "fireTrigger", "input": named})
        }
        _ => json!({"type": "setInput", "input": named, "value": input_value(dice, input)}),
    }
}

/// A number of particles to emit.
pub(super) fn burst(dice: &Dice) -> f64 {
    dice.or_odd(dice.count(1..=6) as f64, &[0.0, -1.0, 1.5, 1e9])
}

pub(super) fn muted(dice: &Dice) -> Value {
    dice.pick(&[json!(true), json!(false), json!("toggle")])
}

fn binding(dice: &Dice, cast: &Cast, id: &str) -> Value {
    let (target, object, property) = match dice.choose(&cast.constraints) {
        Some(constraint) if dice.flip() => (
            constraint.kind,
            constraint.id.as_str(),
            dice.pick(&ConstraintKind::property_names(constraint.kind)),
        ),
        _ if dice.flip() => ("slot", dice.id(&cast.slots), dice.pick(&["color", "alpha"])),
        _ => ("bone", dice.id(&cast.bones), dice.pick(&BoneProperty::NAMES)),
    };
    let output = || match (target, property) {
        (_, "color") => json!(dice.color()),
        ("bone", _) => json!(bone_value(dice, property)),
        _ => json!(constraint_value(dice, property)),
    };
    json!({
        "id": id,
        "input": if dice.chance(0.8) { cast.number_input(dice) } else { &any_input(dice, cast).id },
        "target": target,
        "object": object,
        "property": property,
        "inMin": value_of_kind(dice, "number"),
        "inMax": value_of_kind(dice, "number"),
        "outMin": output(),
        "outMax": output(),
    })
}
