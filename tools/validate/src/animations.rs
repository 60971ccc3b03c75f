//! Events, animations and their timelines.

use std::collections::HashSet;

use openbone_runtime::{BoneProperty, ConstraintKind};

use super::Code;
use super::cursor::{At, Quoted};
use super::index::Index;
use super::skeleton::INHERIT_MODES;

const OTHER_TARGETS: &[&str] = &["bone", "slot", "sequence", "particles", "deform", "drawOrder"];

/// What a timeline's keys hold.
#[derive(Clone, Copy, PartialEq)]
enum Values<'doc> {
    Number,
    Color,
    Offsets,
    /// A number or a boolean.
    Switch,
    Inherit,
    /// With the slot's id, if it exists.
    Attachment(Option<&'doc str>),
    DrawOrder,
}

pub(super) fn check(root: &At<'_, '_>, index: &Index<'_>) {
    root.optional("events").each(|event| {
        event.expected("int").number();
        event.expected("float").number();
        event.expected("string").text();
        index.sound(&event.optional("audio"));
        event.optional("volume").number();
    });
    root.required("animations").each(|animation| {
        animation.optional("color").editor_color();
        animation.expected("duration").number();
        animation.required("timelines").each(|timeline| {
            if let Some(values) = target(timeline, index) {
                keys(&timeline.required("keys"), values, index);
            }
        });
        animation.required("events").each(|key| {
            key.required("time").number();
            index.events.resolve(&key.required("event"));
            payload(key);
        });
        animation.optional("audio").each(|key| {
            key.required("time").number();
            index.sound(&key.required("sound"));
            key.optional_numbers(&["volume", "rate"]);
            key.optional("loop").flag();
        });
    });
}

fn payload(event: &At<'_, '_>) {
    event.optional_numbers(&["int", "float"]);
    event.optional("string").text();
}

/// Checks what a timeline animates, and says what its keys must hold.
fn target<'doc>(timeline: &At<'_, '_>, index: &Index<'doc>) -> Option<Values<'doc>> {
    let target =
        timeline.required("target").word(&[OTHER_TARGETS, &ConstraintKind::NAMES].concat())?;
    if target == "drawOrder" {
        return Some(Values::DrawOrder);
    }
    let id = timeline.required("id");
    let property = |words: &[&str]| timeline.required("property").word(words);
    Some(match target {
        "bone" => {
            index.bones.resolve(&id);
            if property(&[&BoneProperty::NAMES[..], &["inherit"]].concat())? == "inherit" {
                Values::Inherit
            } else {
                Values::Number
            }
        }
        "slot" => {
            let slot = index.slot_id(&id);
            if property(&["color", "dark", "attachment"])? == "attachment" {
                Values::Attachment(slot)
            } else {
                Values::Color
            }
        }
        "particles" => {
            index.slot_shows(index.slots.resolve(&id), "particles", &id);
            if property(&["emitting", "rate"])? == "emitting" {
                Values::Switch
            } else {
                Values::Number
            }
        }
        "deform" | "sequence" => {
            index.keyed_attachment(index.slot_id(&id), &timeline.required("attachment"));
            if target == "deform" { Values::Offsets } else { Values::Number }
        }
        kind => {
            index.constraints.resolve(&id);
            match property(&ConstraintKind::property_names(kind))? {
                "bend" | "stretch" | "compress" => Values::Switch,
                _ => Values::Number,
            }
        }
    })
}

fn keys(keys: &At<'_, '_>, values: Values<'_>, index: &Index<'_>) {
    let mut previous = f64::NEG_INFINITY;
    let mut remaining = keys.raw().as_array().map_or(0, Vec::len);
    keys.each(|key| {
        let field = key.required("time");
        if let Some(time) = field.number() {
            if time < previous {
                let message =
                    format_args!("the keys are not sorted by time: {time} comes after {previous}");
                field.error(Code::UnsortedKeys, message);
            }
            previous = time;
        }
        remaining -= 1;
        // A key's curve leads to the next key.
        curve(&if remaining > 0 { key.required("curve") } else { key.optional("curve") });
        value(key, values, index);
    });
}

fn curve(curve: &At<'_, '_>) {
    if curve.raw().is_array() {
        curve.tuple(4);
    } else {
        curve.word(&["linear", "stepped"]);
    }
}

fn value(key: &At<'_, '_>, values: Values<'_>, index: &Index<'_>) {
    let value = if matches!(values, Values::Attachment(_)) {
        key.optional("value")
    } else {
        key.required("value")
    };
    match values {
        Values::Switch if value.raw().is_boolean() => {}
        Values::Number | Values::Switch => _ = value.number(),
        Values::Color => value.color(),
        Values::Offsets => _ = value.numbers(),
        Values::Inherit => _ = value.word(INHERIT_MODES),
        Values::Attachment(slot) => index.attachment(slot, &value),
        Values::DrawOrder => {
            let mut listed = HashSet::new();
            value.each(|field| {
                if let Some(slot) = index.slot_id(field).filter(|&slot| !listed.insert(slot)) {
                    field.error(
                        Code::DuplicateId,
                        format_args!("the slot {} is listed twice", Quoted(slot)),
                    );
                }
            });
        }
    }
}
