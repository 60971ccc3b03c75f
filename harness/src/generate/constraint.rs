//! IK, transform, path and physics constraints.

use openbone_runtime::ConstraintKind;
use serde_json::{Value, json};

use super::cast::Cast;
use super::dice::Dice;
use super::skeleton::bone_value;

/// The constraints of one kind. With `ordered`, most have a place in a custom order, with many ties.
pub(super) fn constraints(dice: &Dice, cast: &Cast, kind: &str, ordered: bool) -> Vec<Value> {
    let constraint = |id: &str| {
        let mut constraint = json!({"id": id, "name": dice.name(id)});
        match kind {
            "ik" => ik(dice, cast, &mut constraint),
            "transform" => transform(dice, cast, &mut constraint),
            "path" => path(dice, cast, &mut constraint),
            _ => physics(dice, cast, &mut constraint),
        }
        let order = dice.or_odd(dice.count(0..=4) as f64, &[-1.0, 0.5, 1e10]);
        dice.add(&mut constraint, if ordered { 0.75 } else { 0.0 }, [("order", json!(order))]);
        constraint
    };
    cast.constraints
        .iter()
        .filter(|planned| planned.kind == kind)
        .map(|planned| constraint(&planned.id))
        .collect()
}

/// A value for one of a constraint's properties.
pub(super) fn constraint_value(dice: &Dice, property: &str) -> f64 {
    match property {
        "softness" => dice.pick(&[0.0, dice.size()]),
        "bend" => dice.or_odd(dice.pick(&[1.0, -1.0]), &[0.0, 0.3]),
        "stretch" | "compress" => dice.or_odd(dice.pick(&[1.0, 0.0]), &[-1.0, 0.3]),
        "position" | "spacing" => dice
            .or_odd(dice.pick(&[dice.between(-0.3, 1.2), dice.between(-20.0, 90.0)]), &[0.0, 1.0]),
        "strength" => dice.or_odd(dice.between(10.0, 400.0), &[0.0, -50.0, 1e7]),
        "damping" => dice.or_odd(dice.between(0.0, 12.0), &[0.0, -1.0, 1e4]),
        "mass" => dice.or_odd(dice.between(0.3, 4.0), &[0.0, -1.0]),
        "gravity" | "wind" => dice.pick(&[0.0, dice.between(-400.0, 400.0)]),
        _ => dice.mix(),
    }
}

fn add_values(dice: &Dice, constraint: &mut Value, properties: &[&str]) {
    for &property in properties {
        constraint[property] = json!(constraint_value(dice, property));
    }
}

/// Up to `most` bones, each the parent of the next; or, degenerately, any bones.
fn chain<'c>(dice: &Dice, cast: &'c Cast, most: usize) -> Vec<&'c str> {
    if dice.odd() {
        return dice.some(0..=3, |_| dice.id(&cast.bones));
    }
    let tip = dice.count(0..=cast.bones.len() - 1);
    let upwards = std::iter::successors(Some(tip), |&bone| cast.parents[bone]);
    let mut bones: Vec<_> =
        upwards.take(dice.count(1..=most)).map(|bone| cast.bones[bone].as_str()).collect();
    bones.reverse();
    bones
}

/// Sets `bones`, and a `target` that as a rule is not among them.
fn add_bones_and_target(dice: &Dice, cast: &Cast, constraint: &mut Value, bones: &[&str]) {
    let others: Vec<_> =
        cast.bones.iter().filter(|id| !bones.contains(&id.as_str())).cloned().collect();
    constraint["bones"] = json!(bones);
    constraint["target"] = json!(dice.id(if dice.odd() { &cast.bones } else { &others }));
}

fn ik(dice: &Dice, cast: &Cast, ik: &mut Value) {
    add_bones_and_target(dice, cast, ik, &chain(dice, cast, 2));
    add_values(dice, ik, &["mix"]);
    ik["bendPositive"] = json!(dice.flip());
    dice.add(ik, 0.85, [("softness", json!(constraint_value(dice, "softness")))]);
    dice.add(ik, 0.85, ["stretch", "compress"].map(|key| (key, json!(dice.flip()))));
    dice.add(ik, 0.5, ["uniform", "volume"].map(|key| (key, json!(dice.flip()))));
}

fn transform(dice: &Dice, cast: &Cast, transform: &mut Value) {
    add_bones_and_target(dice, cast, transform, &dice.some(1..=2, |_| dice.id(&cast.bones)));
    add_values(dice, transform, &["mixRotate", "mixTranslate", "mixScale"]);
    transform["offsetRotation"] = json!(dice.angle());
    dice.add(transform, 1.0, ["offsetX", "offsetY"].map(|key| (key, json!(dice.coordinate()))));
    dice.add(
        transform,
        0.85,
        [("mixShear", json!(dice.mix())), ("offsetShear", json!(dice.shear()))],
    );
    dice.add(
        transform,
        0.85,
        ["offsetScaleX", "offsetScaleY"].map(|key| (key, json!(dice.scale() - 1.0))),
    );
    dice.add(transform, 0.85, ["local", "relative"].map(|key| (key, json!(dice.flip()))));
    let map = dice.some(0..=4, |_| mapping(dice));
    dice.add(transform, 0.5, [("map", json!(map)), ("localSource", json!(dice.flip()))]);
}

fn mapping(dice: &Dice) -> Value {
    let [from, to] =
        [(); 2].map(|()| dice.pick(&["rotation", "x", "y", "scaleX", "scaleY", "shearY"]));
    let scale = if to.starts_with("scale") { dice.between(-0.02, 0.02) } else { dice.scale() };
    let mut mapping =
        json!({"from": from, "to": to, "scale": scale, "offset": bone_value(dice, to)});
    dice.add(&mut mapping, 0.3, ["min", "max"].map(|key| (key, json!(bone_value(dice, to)))));
    mapping
}

fn path(dice: &Dice, cast: &Cast, path: &mut Value) {
    path["bones"] = json!(chain(dice, cast, 3));
    path["target"] = json!(cast.slot_with(dice, "path"));
    path["positionMode"] = json!(dice.pick(&["fixed", "percent"]));
    path["spacingMode"] = json!(dice.pick(&["length", "fixed", "percent", "proportional"]));
    path["rotateMode"] = json!(dice.pick(&["tangent", "chain", "chainScale"]));
    path["offsetRotation"] = json!(dice.angle());
    add_values(dice, path, &ConstraintKind::property_names("path"));
    dice.add(path, 0.6, [("constantSpeed", json!(dice.flip()))]);
}

fn physics(dice: &Dice, cast: &Cast, physics: &mut Value) {
    physics["bone"] = json!(dice.id(&cast.bones));
    add_values(dice, physics, &["x", "y", "rotate", "scaleX"]);
    add_values(dice, physics, &ConstraintKind::property_names("physics"));
    physics["fps"] =
        json!(dice.or_odd(dice.pick(&[60.0, 60.0, 30.0, 120.0, 47.5]), &[0.0, 0.5, -60.0, 2000.0]));
    dice.add(physics, 0.5, [("volume", json!(dice.flip()))]);
}
