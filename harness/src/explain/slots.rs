//! Finds what is wrong with slots, draw items and masks although their bones are right.

use openbone_words::{counted, printable};
use serde_json::Value;

use super::bones::{Drift, Pose};
use super::scene::{Scene, index_at, key_at, plain};
use super::values::{self, listed, name, quoted};
use super::{Culprit, Origin, aspects};
use crate::compare::{Difference, Mismatch};
use crate::recording::number;

/// The parts of a slot in a sample.
pub(super) const PARTS: [&str; 3] = ["attachment", "color", "dark"];

/// The origins among slots, draw items and masks. What a bone accounts for is laid on `pose`.
pub(super) fn origins(scene: &Scene<'_>, pose: &mut Pose<'_, '_>) -> Vec<Origin> {
    let wrong_slots = scene.by_item("slots");
    let mut origins: Vec<Origin> =
        wrong_slots.iter().map(|(index, it)| slot(scene, *index, it)).collect();
    if drawn(scene.expected.list("draw")) != drawn(scene.actual.list("draw")) {
        // The items no longer line up, so their differences mean nothing.
        let shows_other =
            wrong_slots.iter().flat_map(|(_, it)| it).any(|it| index_at(it, 2) == Some(0));
        origins.extend((!shows_other).then(|| draw_list(scene)));
        return origins;
    }
    for (index, mut differences) in scene.by_item("draw") {
        let item = &scene.expected.value()["draw"][index];
        let slot = scene.outline.slot("name", &item["slot"]);
        let is_own = |origin: &Origin| origin.culprit == culprit(&item["slot"]);
        if origins.iter().any(is_own) || (scene.outline.is_missing() && !wrong_slots.is_empty()) {
            continue;
        }
        let (placed, others): (Vec<_>, Vec<_>) =
            differences.iter().partition(|it| is_placement(it));
        if let Some(worst) = values::worst(&placed)
            && (pose.takes_blame(&scene.outline.carriers(slot), drift(item, worst))
                || (scene.outline.is_missing() && pose.is_off()))
        {
            differences = others;
        }
        origins.extend(draw_item(scene, item, slot, &differences));
    }
    if origins.is_empty() && !pose.is_off() {
        let worst = values::worst(&Vec::from_iter(scene.within("masks")));
        origins.extend(worst.and_then(|it| mask(scene, pose, it)));
    }
    origins
}

fn culprit(slot_name: &Value) -> Culprit {
    Culprit::Slot(slot_name.as_str().unwrap_or_default().to_owned())
}

pub(super) fn drawn(list: &[Value]) -> Vec<&Value> {
    list.iter().map(|item| &item["slot"]).collect()
}

/// Whether bones decide this part of a draw item.
fn is_placement(difference: &Difference) -> bool {
    matches!(difference.mismatch, Mismatch::Number { .. })
        && (key_at(difference, 2) == Some("vertices") || key_at(difference, 3) == Some("matrix"))
}

fn drift(item: &Value, difference: &Difference) -> Option<Drift> {
    let Mismatch::Number { error, .. } = difference.mismatch else { return None };
    let x = index_at(difference, 3)? / 2 * 2;
    let coordinate = |index: usize| number::from_value(&item["vertices"][index]);
    Some(Drift { at: [coordinate(x)?, coordinate(x + 1)?], shift: error, turn: 0.0 })
}

fn slot(scene: &Scene<'_>, index: usize, differences: &[&Difference]) -> Origin {
    let fields = &scene.outline.document["skeleton"]["slots"][index];
    let label = if fields.is_null() { index.to_string() } else { name(fields) };
    let part = index_at(differences[0], 2);
    let (fault, property) = match part {
        Some(0) => ("shows the wrong attachment", "attachment"),
        Some(1) => ("has the wrong colour", "color"),
        Some(2) => ("has the wrong dark colour", "dark"),
        _ => ("is misshapen", "slot"),
    };
    let differences =
        Vec::from_iter(differences.iter().copied().filter(|it| index_at(it, 2) == part));
    let details = values::worst(&differences).map(|it| {
        let channel = index_at(it, 3).and_then(|index| [".r", ".g", ".b", ".a"].get(index));
        format!("{property}{}: {}", channel.unwrap_or(&""), it.mismatch)
    });
    let culprit = match fields {
        Value::Null => Culprit::Field(format!("slots[{index}]")),
        fields => culprit(&fields["name"]),
    };
    let mut origin =
        Origin::new(culprit, format!("slots.{property}"), format!("slot {label} {fault}"));
    origin.details.extend(details);
    if property == "color" {
        origin.add_bindings(scene, fields);
    }
    origin.add_scripts(scene, fields);
    origin.add_timelines(scene, "", |it| {
        it["target"] == "slot" && it["id"] == fields["id"] && it["property"] == property
    });
    origin
}

/// The draw list has other slots, or has them in another order.
fn draw_list(scene: &Scene<'_>) -> Origin {
    let [expected, actual] = [scene.expected, scene.actual].map(|sample| sample.list("draw"));
    let lacking = |from: &'_ [Value], other: &'_ [Value]| {
        from.iter().find(|item| other.iter().all(|it| it["slot"] != item["slot"])).cloned()
    };
    let (item, fault) = match (lacking(expected, actual), lacking(actual, expected)) {
        (Some(item), _) => (item, "is missing from the draw list"),
        (_, Some(item)) => (item, "is drawn, and should not be"),
        (None, None) => return draw_order(scene),
    };
    // An emitter draws nothing while it has no particle, so this is the count of them too.
    let place = if item["type"] == "particles" { "draw.particles.vertices" } else { "draw.items" };
    let mut origin =
        Origin::new(culprit(&item["slot"]), place, format!("{} {fault}", label(&item)));
    origin.details.push(format!(
        "expected {}, got {}",
        counted(expected.len(), "draw item"),
        actual.len()
    ));
    if item["type"] == "particles" {
        origin.aspects = aspects::of_particles(&item, &Value::Null);
    }
    let slot = scene.outline.slot("name", &item["slot"]);
    origin.add_timelines(scene, "", |it| !slot.is_null() && it["id"] == slot["id"]);
    origin
}

fn draw_order(scene: &Scene<'_>) -> Origin {
    let [expected, actual] =
        [scene.expected, scene.actual].map(|sample| drawn(sample.list("draw")));
    let same = expected.iter().zip(&actual).take_while(|(a, b)| a == b).count();
    let rest = |slots: &[&Value]| listed(slots[same..].iter().map(|slot| quoted(slot)));
    let culprit = expected.get(same).map_or(Culprit::Field("draw".into()), |slot| culprit(slot));
    let mut origin =
        Origin::new(culprit, "draw.items", "the slots are drawn in the wrong order".into());
    origin.details.push(format!("from item {same} on, expected {}", rest(&expected)));
    origin.details.push(format!("got {}", rest(&actual)));
    origin.add_timelines(scene, "", |it| it["target"] == "drawOrder");
    origin
}

fn label(item: &Value) -> String {
    format!(
        "{} {} in slot {}",
        values::text(&item["type"]),
        quoted(&item["attachment"]),
        quoted(&item["slot"])
    )
}

fn draw_item(
    scene: &Scene<'_>,
    item: &Value,
    slot: &Value,
    differences: &[&Difference],
) -> Option<Origin> {
    let by_field = Vec::from_iter(differences.chunk_by(|a, b| key_at(a, 2) == key_at(b, 2)));
    let field = key_at(by_field.first()?[0], 2).unwrap_or("fields");
    let is_placed = matches!(field, "vertices" | "style") && !slot.is_null();
    let bones = if is_placed { ", while its bones are right" } else { "" };
    let mut origin = Origin::new(
        culprit(&item["slot"]),
        format!("draw.{}.{field}", values::text(&item["type"])),
        format!("{} has the wrong `{}`{bones}", label(item), printable(field)),
    );
    origin
        .details
        .extend(by_field.iter().take(3).filter_map(|it| values::worst(it)).map(value_line));
    origin.add_numerics(by_field[0]);
    if let Some(index) = index_at(differences[0], 1).filter(|_| item["type"] == "particles") {
        origin.aspects = aspects::of_particles(item, &scene.actual.value()["draw"][index]);
    }
    origin.add_timelines(scene, "", |it| {
        it["id"] == slot["id"]
            && match it["target"].as_str() {
                Some("deform") => field == "vertices",
                Some("sequence") => item["type"] == "sequence",
                target => target == Some("particles"),
            }
    });
    Some(origin)
}

fn value_line(difference: &Difference) -> String {
    let place = match (key_at(difference, 2), index_at(difference, 3)) {
        (Some("vertices"), Some(index)) => {
            format!("vertex {} {}", index / 2, ["x", "y"][index % 2])
        }
        (Some("uvs"), Some(index)) => format!("vertex {} {}", index / 2, ["u", "v"][index % 2]),
        (Some("indices"), Some(index)) => format!("triangle {}, corner {}", index / 3, index % 3),
        _ => values::place_below(difference, 2),
    };
    format!("{place}: {}", difference.mismatch)
}

/// A sample does not say which slot a mask is of, so every slot that can clip is suspected.
fn mask(scene: &Scene<'_>, pose: &mut Pose<'_, '_>, difference: &Difference) -> Option<Origin> {
    let outline = scene.outline;
    let can_clip =
        |slot: &&Value| outline.attachments(slot).any(|(_, it)| it["type"] == "clipping");
    let slots = Vec::from_iter(outline.list("slots").iter().filter(can_clip));
    let mut origin = Origin {
        headline: "a clipping mask is wrong".into(),
        details: vec![values::line(difference)],
        ..plain(difference)
    };
    if is_placement(difference) {
        let mask = &scene.expected.value()["masks"][index_at(difference, 1)?];
        let carriers = Vec::from_iter(slots.iter().flat_map(|slot| outline.carriers(slot)));
        if pose.takes_blame(&carriers, drift(mask, difference)) {
            return None;
        }
        origin.add_timelines(scene, "", |it| {
            it["target"] == "deform" && slots.iter().any(|slot| slot["id"] == it["id"])
        });
    }
    Some(origin)
}
