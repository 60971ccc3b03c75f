//! Animations, with every kind of timeline.

use openbone_runtime::{BoneProperty, ConstraintKind};
use serde_json::{Value, json};

use super::assets::{payload, rate};
use super::cast::Cast;
use super::constraint::constraint_value;
use super::dice::Dice;
use super::skeleton::{bone_value, inherit};
use crate::json::object;

pub(super) fn animations(dice: &Dice, cast: &Cast) -> Vec<Value> {
    // Animations draw from a common pool of targets, so that cross-fades and layers meet on the same values.
    let pool: Vec<_> =
        dice.some(3..=14 * cast.crowd, |_| target(dice, cast)).into_iter().flatten().collect();
    cast.animations.iter().map(|id| animation(dice, cast, id, &pool)).collect()
}

fn animation(dice: &Dice, cast: &Cast, id: &str, pool: &[Value]) -> Value {
    let mut targets: Vec<_> = pool.iter().filter(|_| dice.chance(0.6)).collect();
    targets.extend(dice.choose(pool).filter(|_| dice.odd()));
    let event = |_| {
        let mut key = json!({"time": dice.time(), "event": dice.id(&cast.events)});
        dice.add(&mut key, 0.3, payload(dice));
        key
    };
    let sound = |_| {
        let mut key = json!({"time": dice.time(), "sound": cast.sound(dice)});
        let settings = [
            ("volume", json!(dice.mix())),
            ("rate", json!(rate(dice))),
            ("loop", json!(dice.flip())),
        ];
        dice.add(&mut key, 0.3, settings);
        key
    };
    let mut animation = object([
        ("id", id.into()),
        ("name", dice.name(&format!("{id}'s name")).into()),
        (
            "duration",
            dice.or_odd(dice.pick(&[0.0, 0.5, 1.0, dice.between(0.1, 1.5)]), &[-1.0, 0.01]).into(),
        ),
        ("timelines", targets.into_iter().map(|target| timeline(dice, cast, target)).collect()),
        ("events", dice.some(0..=cast.events.len(), event).into()),
        ("audio", dice.some(0..=cast.sounds.len(), sound).into()),
    ]);
    dice.omit_if_empty(&mut animation, &["audio"]);
    dice.add(&mut animation, 0.1, [("export", json!(false))]);
    animation
}

/// A timeline without its keys, if the document has something of the kind that was drawn.
fn target(dice: &Dice, cast: &Cast) -> Option<Value> {
    let plain = |target: &str, id: &str, property: &str| json!({"target": target, "id": id, "property": property});
    let of_attachment = |target, kinds: &[&str], property| {
        let attachment = cast.attachment(dice, kinds)?;
        let mut timeline = plain(target, &attachment.slot, property);
        timeline["attachment"] = json!(dice.name(&attachment.name));
        Some(timeline)
    };
    Some(match dice.count(0..=15) {
        0..=4 => plain("bone", dice.id(&cast.bones), dice.pick(&BoneProperty::NAMES)),
        5 => plain("bone", dice.id(&cast.bones), dice.pick(&["rotation", "inherit"])),
        6 | 7 => plain("slot", dice.id(&cast.slots), dice.pick(&["color", "dark", "attachment"])),
        8..=10 => {
            let (constraint, other) =
                (dice.choose(&cast.constraints)?, dice.choose(&cast.constraints)?);
            let id = dice.or_odd(&constraint.id, &[&other.id]);
            plain(constraint.kind, id, dice.pick(&ConstraintKind::property_names(constraint.kind)))
        }
        11 | 12 => of_attachment("deform", &["mesh", "path", "boundingBox"], "offsets")?,
        13 => of_attachment("sequence", &["sequence"], "frame")?,
        14 if cast.has_attachment("particles") => {
            plain("particles", cast.slot_with(dice, "particles"), dice.pick(&["emitting", "rate"]))
        }
        _ => plain("drawOrder", "skeleton", "order"),
    })
}

fn timeline(dice: &Dice, cast: &Cast, target: &Value) -> Value {
    let mut times = dice.some(dice.or_odd(1, &[0])..=3 + cast.crowd, |_| dice.time());
    times.extend(times.first().copied().filter(|_| dice.odd()));
    if !dice.odd() {
        times.sort_by(f64::total_cmp);
    }
    let key =
        |time| json!({"time": time, "value": key_value(dice, cast, target), "curve": curve(dice)});
    let mut timeline = target.clone();
    timeline["keys"] = times.into_iter().map(key).collect();
    timeline
}

fn key_value(dice: &Dice, cast: &Cast, timeline: &Value) -> Value {
    let [target, id, property] =
        ["target", "id", "property"].map(|key| timeline[key].as_str().unwrap_or_default());
    match (target, property) {
        (_, "inherit") => json!(inherit(dice)),
        ("bone", _) => json!(bone_value(dice, property)),
        (_, "attachment") => json!(cast.attachment_name(dice, id)),
        ("slot", _) => json!(dice.color()),
        (_, "emitting") => json!(dice.flip()),
        (_, "rate") => json!(dice.coordinate() + 60.0),
        (_, "frame") => json!(dice.between(-3.0, 9.0)),
        (_, "offsets") => {
            let deformed = cast
                .attachments
                .iter()
                .find(|attachment| timeline["attachment"] == attachment.name);
            let length = deformed.map_or(6, |attachment| 2 * attachment.vertices);
            json!(dice.coordinates(dice.or_odd(length, &[0, 3, length + 2])))
        }
        ("drawOrder", _) => {
            let mut order = dice.shuffled(cast.slots.iter().map(String::as_str).collect());
            order.truncate(dice.pick(&[order.len(), dice.count(0..=order.len())]));
            if dice.odd() {
                order.insert(0, dice.id(&cast.slots));
            }
            json!(order)
        }
        _ => json!(constraint_value(dice, property)),
    }
}

fn curve(dice: &Dice) -> Value {
    match dice.count(0..=4) {
        0 | 1 => json!("linear"),
        2 => json!("stepped"),
        _ => json!([dice.mix(), dice.between(-0.5, 1.5), dice.mix(), dice.between(-0.5, 1.5)]),
    }
}
