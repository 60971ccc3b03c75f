//! Finds what is wrong with slots, draw items and masks although their bones are right.

use serde_json::Value;

use super::bones::{Drift, Pose};
use super::words::{self, listed, name, quoted};
use super::{Cause, Culprit, Scene, index_at, key_at, rules};
use crate::compare::{Difference, Mismatch};
use crate::json::items;
use crate::recording::number;

/// The causes among slots, draw items and masks. What a bone accounts for is laid on `pose`.
pub(super) fn causes(scene: &Scene<'_>, pose: &mut Pose<'_, '_>) -> Vec<Cause> {
    let wrong_slots = scene.by_item("slots");
    let mut causes: Vec<Cause> =
        wrong_slots.iter().map(|(index, it)| slot(scene, *index, it)).collect();
    if drawn(scene.expected.list("draw")) != drawn(scene.actual.list("draw")) {
        // The items no longer line up, so their differences mean nothing.
        let shows_other =
            wrong_slots.iter().flat_map(|(_, it)| it).any(|it| index_at(it, 2) == Some(0));
        causes.extend((!shows_other).then(|| draw_list(scene)));
        return causes;
    }
    for (index, mut differences) in scene.by_item("draw") {
        let item = &scene.expected.0["draw"][index];
        let slot = scene.outline.slot("name", &item["slot"]);
        let is_own = |cause: &Cause| cause.culprit == culprit(&item["slot"]);
        if causes.iter().any(is_own) || (scene.outline.is_missing() && !wrong_slots.is_empty()) {
            continue;
        }
        let (placed, others): (Vec<_>, Vec<_>) =
            differences.iter().partition(|it| is_placement(it));
        if let Some(worst) = words::worst(&placed)
            && (pose.takes_blame(&scene.outline.carriers(slot), drift(item, worst))
                || (scene.outline.is_missing() && pose.is_off()))
        {
            differences = others;
        }
        causes.extend(draw_item(scene, item, slot, &differences));
    }
    if causes.is_empty() && !pose.is_off() {
        let worst = words::worst(&Vec::from_iter(scene.within("masks")));
        causes.extend(worst.and_then(|it| mask(scene, pose, it)));
    }
    causes
}

fn culprit(slot_name: &Value) -> Culprit {
    Culprit::Slot(slot_name.as_str().unwrap_or_default().to_owned())
}

fn drawn(list: &[Value]) -> Vec<&Value> {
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

fn slot(scene: &Scene<'_>, index: usize, differences: &[&Difference]) -> Cause {
    let fields = &scene.outline.document["skeleton"]["slots"][index];
    let label = if fields.is_null() { index.to_string() } else { name(fields) };
    let part = index_at(differences[0], 2);
    let (fault, property, rule) = match part {
        Some(0) => ("shows the wrong attachment", "attachment", "slot.setup"),
        Some(1) => ("has the wrong colour", "color", "document.color"),
        Some(2) => ("has the wrong dark colour", "dark", "document.color"),
        _ => ("is misshapen", "slot", "slot.setup"),
    };
    let differences =
        Vec::from_iter(differences.iter().copied().filter(|it| index_at(it, 2) == part));
    let details = words::worst(&differences).map(|it| {
        let channel = index_at(it, 3).and_then(|index| [".r", ".g", ".b", ".a"].get(index));
        format!("{property}{}: {}", channel.unwrap_or(&""), it.mismatch)
    });
    let mut cause = Cause {
        culprit: if fields.is_null() {
            Culprit::Field(format!("slots[{index}]"))
        } else {
            culprit(&fields["name"])
        },
        headline: format!("slot {label} {fault}"),
        details: Vec::from_iter(details),
        rules: Vec::new(),
    };
    if property == "color" {
        cause.add_bindings(scene, fields, "binding.slot");
    }
    cause.add_scripts(scene, fields, "script.slot");
    cause.add_timelines(scene, "", |it| {
        it["target"] == "slot" && it["id"] == fields["id"] && it["property"] == property
    });
    if cause.rules.is_empty() {
        cause.suspect([rule]);
    }
    cause
}

/// The draw list has other slots, or has them in another order.
fn draw_list(scene: &Scene<'_>) -> Cause {
    let [expected, actual] = [scene.expected, scene.actual].map(|sample| sample.list("draw"));
    let lacking = |from: &'_ [Value], other: &'_ [Value]| {
        from.iter().find(|item| other.iter().all(|it| it["slot"] != item["slot"])).cloned()
    };
    let (item, fault) = match (lacking(expected, actual), lacking(actual, expected)) {
        (Some(item), _) => (item, "is missing from the draw list"),
        (_, Some(item)) => (item, "is drawn, and should not be"),
        (None, None) => return draw_order(scene),
    };
    let mut cause = Cause {
        culprit: culprit(&item["slot"]),
        headline: format!("{} {fault}", label(&item)),
        details: vec![format!(
            "expected {}, got {}",
            words::count(expected.len(), "draw item"),
            actual.len()
        )],
        rules: Vec::new(),
    };
    if item["type"] == "particles" {
        cause.suspect(["particles.rate", "particles.bursts"]);
    }
    cause.suspect(["draw.items", "skin.lookup"]);
    let slot = scene.outline.slot("name", &item["slot"]);
    cause.add_timelines(scene, "", |it| !slot.is_null() && it["id"] == slot["id"]);
    cause
}

fn draw_order(scene: &Scene<'_>) -> Cause {
    let [expected, actual] =
        [scene.expected, scene.actual].map(|sample| drawn(sample.list("draw")));
    let same = expected.iter().zip(&actual).take_while(|(a, b)| a == b).count();
    let rest = |slots: &[&Value]| listed(slots[same..].iter().map(|slot| quoted(slot)));
    let mut cause = Cause {
        culprit: expected.get(same).map_or(Culprit::Field("draw".into()), |slot| culprit(slot)),
        headline: "the slots are drawn in the wrong order".into(),
        details: vec![
            format!("from item {same} on, expected {}", rest(&expected)),
            format!("got {}", rest(&actual)),
        ],
        rules: vec!["draw.order"],
    };
    cause.add_timelines(scene, "", |it| it["target"] == "drawOrder");
    cause
}

fn label(item: &Value) -> String {
    format!(
        "{} {} in slot {}",
        words::text(&item["type"]),
        quoted(&item["attachment"]),
        quoted(&item["slot"])
    )
}

fn draw_item(
    scene: &Scene<'_>,
    item: &Value,
    slot: &Value,
    differences: &[&Difference],
) -> Option<Cause> {
    let by_field = Vec::from_iter(differences.chunk_by(|a, b| key_at(a, 2) == key_at(b, 2)));
    let field = key_at(by_field.first()?[0], 2).unwrap_or("fields");
    let is_placed = matches!(field, "vertices" | "style") && !slot.is_null();
    let bones = if is_placed { ", while its bones are right" } else { "" };
    let mut cause = Cause {
        culprit: culprit(&item["slot"]),
        headline: format!("{} has the wrong `{}`{bones}", label(item), field.escape_debug()),
        details: by_field
            .iter()
            .take(3)
            .filter_map(|it| words::worst(it))
            .map(value_line)
            .collect(),
        rules: Vec::new(),
    };
    let mut attachments = scene.outline.attachments(slot);
    let attachment = attachments
        .find(|(key, it)| item["attachment"] == **key || it["name"] == item["attachment"]);
    let is_counted = matches!(by_field[0][0].mismatch, Mismatch::Length { .. });
    rules::suspect_numerics(&mut cause, by_field[0]);
    let rules =
        item_rules(scene, item, attachment.map_or(&Value::Null, |(_, it)| it), field, is_counted);
    // A deform timeline is likelier to be at fault than the arithmetic that every mesh shares.
    let (early, late) =
        if item["type"] == "mesh" { (Vec::new(), rules) } else { (rules, Vec::new()) };
    cause.suspect(early);
    cause.add_timelines(scene, "", |it| {
        it["id"] == slot["id"]
            && match it["target"].as_str() {
                Some("deform") => field == "vertices",
                Some("sequence") => item["type"] == "sequence",
                target => target == Some("particles"),
            }
    });
    cause.suspect(late);
    Some(cause)
}

fn value_line(difference: &Difference) -> String {
    let place = match (key_at(difference, 2), index_at(difference, 3)) {
        (Some("vertices"), Some(index)) => {
            format!("vertex {} {}", index / 2, ["x", "y"][index % 2])
        }
        (Some("uvs"), Some(index)) => format!("vertex {} {}", index / 2, ["u", "v"][index % 2]),
        (Some("indices"), Some(index)) => format!("triangle {}, corner {}", index / 3, index % 3),
        _ => words::place_below(difference, 2),
    };
    format!("{place}: {}", difference.mismatch)
}

fn item_rules(
    scene: &Scene<'_>,
    item: &Value,
    attachment: &Value,
    field: &str,
    is_counted: bool,
) -> Vec<&'static str> {
    let is_packed = !items(&scene.outline.document["atlas"]["regions"]).is_empty();
    let rules: &[&'static str] = match (item["type"].as_str().unwrap_or_default(), field) {
        (_, "attachment" | "type") => &["skin.lookup"],
        (_, "clip") => &["clip.range", "clip.end"],
        (_, "color" | "dark" | "blend") => &["draw.color"],
        ("particles", "vertices") if is_counted => {
            &["particles.rate", "particles.bursts", "particles.random"]
        }
        ("particles", "vertices") => {
            &["particles.random", "particles.spawn", "particles.motion", "particles.quad"]
        }
        ("particles", "colors") => &["particles.color", "particles.random"],
        ("particles", _) => &["particles.texture"],
        ("text", "text") => &["text.value", "text.pattern", "number.decimal"],
        ("text", _) => &["text.box"],
        ("sequence", "texture" | "uvs") => &["sequence.frame", "sequence.mode", "sequence.time"],
        ("shape", "indices") => &["shape.triangles"],
        ("shape", "stroke") => &["shape.stroke"],
        ("shape", "vertices") => match attachment["shape"].as_str() {
            Some("ellipse") => &["shape.ellipse"],
            Some("polygon") => &["shape.polygon"],
            _ => &["shape.rect", "shape.rounded"],
        },
        ("shape", _) => &["atlas.white"],
        (_, "uvs" | "texture") if is_packed => &["atlas.uv", "atlas.rotated", "atlas.trim"],
        ("mesh", _) if attachment["linked"].is_object() => &["mesh.linked"],
        ("mesh", "vertices") if !items(&attachment["weights"]).is_empty() => &["mesh.weights"],
        ("mesh", _) => &["mesh.vertices"],
        _ if is_packed => &["region.quad", "atlas.trim", "atlas.polygon"],
        _ => &["region.quad"],
    };
    rules.to_vec()
}

/// A sample does not say which slot a mask is of, so every slot that can clip is suspected.
fn mask(scene: &Scene<'_>, pose: &mut Pose<'_, '_>, difference: &Difference) -> Option<Cause> {
    let outline = scene.outline;
    let can_clip =
        |slot: &&Value| outline.attachments(slot).any(|(_, it)| it["type"] == "clipping");
    let slots = Vec::from_iter(outline.list("slots").iter().filter(can_clip));
    let mut cause = Cause {
        headline: "a clipping mask is wrong".into(),
        details: vec![words::line(difference)],
        ..super::plain(difference)
    };
    if is_placement(difference) {
        let mask = &scene.expected.0["masks"][index_at(difference, 1)?];
        let carriers = Vec::from_iter(slots.iter().flat_map(|slot| outline.carriers(slot)));
        if pose.takes_blame(&carriers, drift(mask, difference)) {
            return None;
        }
        cause.add_timelines(scene, "", |it| {
            it["target"] == "deform" && slots.iter().any(|slot| slot["id"] == it["id"])
        });
    }
    let is_cut = key_at(difference, 2) == Some("indices");
    cause.suspect([if is_cut { "shape.triangles" } else { "clip.range" }]);
    Some(cause)
}
