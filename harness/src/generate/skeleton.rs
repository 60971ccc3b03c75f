//! Bones, slots, skins and sliders.

use openbone_runtime::{BoneProperty, ConstraintKind};
use serde_json::{Value, json};

use super::attachment::attachment;
use super::cast::Cast;
use super::constraint::constraints;
use super::dice::{Dice, MISSING};
use crate::json::object;

pub(super) fn skeleton(dice: &Dice, cast: &Cast) -> Value {
    let ordered = dice.chance(0.4);
    let mut skeleton = object([
        ("bones", (0..cast.bones.len()).map(|index| bone(dice, cast, index)).collect()),
        ("slots", cast.slots.iter().map(|id| slot(dice, cast, id)).collect()),
        ("skins", (0..cast.skins.len()).map(|index| skin(dice, cast, index)).collect()),
        ("ik", constraints(dice, cast, "ik", ordered).into()),
        ("transform", constraints(dice, cast, "transform", ordered).into()),
        ("path", constraints(dice, cast, "path", ordered).into()),
        ("physics", constraints(dice, cast, "physics", ordered).into()),
        ("sliders", cast.sliders.iter().map(|id| slider(dice, cast, id)).collect()),
    ]);
    let reference_scale = dice.or_odd(dice.between(30.0, 250.0), &[0.0, -100.0]);
    dice.add(&mut skeleton, 0.2, [("referenceScale", json!(reference_scale))]);
    dice.omit_if_empty(&mut skeleton, &ConstraintKind::NAMES);
    dice.omit_if_empty(&mut skeleton, &["sliders"]);
    skeleton
}

/// A value for one of a bone's properties.
pub(super) fn bone_value(dice: &Dice, property: &str) -> f64 {
    match property {
        "x" | "y" => dice.coordinate(),
        "rotation" => dice.angle(),
        "scaleX" | "scaleY" => dice.scale(),
        _ => dice.shear(),
    }
}

pub(super) fn inherit(dice: &Dice) -> &'static str {
    dice.pick(&["normal", "onlyTranslation", "noRotation", "noScale"])
}

fn bone(dice: &Dice, cast: &Cast, index: usize) -> Value {
    let id = &cast.bones[index];
    let parent = cast.parents[index].map(|parent| cast.bones[parent].as_str());
    let parent = if dice.odd() && dice.chance(0.3) { Some(MISSING) } else { parent };
    let mut bone =
        json!({"id": id, "name": dice.name(id), "parent": parent, "length": dice.size()});
    let on_its_parent = dice.odd();
    for property in BoneProperty::NAMES {
        let zeroed = on_its_parent && matches!(property, "x" | "y");
        bone[property] = json!(if zeroed { 0.0 } else { bone_value(dice, property) });
    }
    bone["inherit"] = json!(if dice.chance(0.35) { inherit(dice) } else { "normal" });
    bone
}

fn slot(dice: &Dice, cast: &Cast, id: &str) -> Value {
    // The name seeds the slot's particles, so it often has more than ASCII in it.
    let name = dice.name(&format!("{id}{}", dice.pick(&["", "", "é", "火", "🔥"])));
    let mut slot = json!({
        "id": id,
        "name": name,
        "bone": dice.id(&cast.bones),
        "color": dice.color(),
        "attachment": cast.attachment_name(dice, id),
        "blend": dice.blend(),
    });
    dice.add(&mut slot, 0.25, [("dark", json!(dice.color()))]);
    slot
}

/// The first skin is the default one and has nearly every attachment. The others replace some.
fn skin(dice: &Dice, cast: &Cast, index: usize) -> Value {
    let id = &cast.skins[index];
    let mut skin = json!({"id": id, "name": dice.name(&format!("{id}'s name")), "attachments": {}});
    let share = if index == 0 && cast.skins.len() > 1 { 0.9 } else { 1.0 / (index + 1) as f64 };
    for planned in cast.attachments.iter().filter(|_| dice.chance(share)) {
        skin["attachments"][&planned.slot][&planned.name] = attachment(dice, cast, planned);
    }
    if index > 0 || dice.odd() {
        let constraints: Vec<_> =
            cast.constraints.iter().map(|constraint| constraint.id.clone()).collect();
        let bones = dice.some(0..=2, |_| dice.id(&cast.bones[cast.bones.len() / 2..]));
        let constraints = dice.some(0..=constraints.len().min(2), |_| dice.id(&constraints));
        dice.add(&mut skin, 0.6, [("bones", json!(bones)), ("constraints", json!(constraints))]);
    }
    skin
}

fn slider(dice: &Dice, cast: &Cast, id: &str) -> Value {
    let by_input = !cast.inputs.is_empty() && dice.flip();
    let property = dice.pick(&BoneProperty::NAMES);
    let end = || if by_input { dice.between(-2.0, 4.0) } else { bone_value(dice, property) };
    let from = end();
    let mut slider = json!({
        "id": id,
        "name": dice.name(id),
        "animation": dice.id(&cast.animations),
        "from": from,
        "to": dice.or_odd(end(), &[from]),
        "mix": dice.mix(),
        "loop": dice.flip(),
        "additive": dice.flip(),
    });
    if by_input || dice.odd() {
        slider["input"] = json!(cast.number_input(dice));
    }
    if !by_input {
        dice.add(
            &mut slider,
            0.9,
            [("bone", json!(dice.id(&cast.bones))), ("property", json!(property))],
        );
    }
    dice.add(&mut slider, 0.3, [("timeFrom", json!(dice.time())), ("timeTo", json!(dice.time()))]);
    slider
}
