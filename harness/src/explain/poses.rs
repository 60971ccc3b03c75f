//! The poses and errors of a failed case, cut down to what the page draws. `report/html/data.js` has the format.

use std::collections::{BTreeSet, HashMap};
use std::slice;
use std::sync::Arc;

use openbone_words::printable;
use serde_json::{Value, json};

use super::narrow::Replay;
use super::{Culprit, Disagreement, Explanation};
use crate::compare::{Comparison, Level, Mismatch, compare};
use crate::json::items;
use crate::recording::{Sample, number};

/// How many moments of one case are plotted at most.
const MOMENTS: usize = 240;
/// How many coordinates take as much room as the time and the errors of a moment.
const MOMENT_COORDINATES: usize = 10;

/// What the page draws of one case.
#[derive(Clone, Debug)]
pub(crate) struct Poses {
    /// `None` if it had to make room for others.
    pub json: Option<Arc<str>>,
    /// About how many coordinates it has.
    pub size: usize,
}

impl Poses {
    /// About how many coordinates are kept of one failure.
    pub const ROOM: usize = 60_000;
    /// The same for a whole run, and for a page.
    pub const TOTAL_ROOM: usize = 2_000_000;
}

/// Both sides at one time.
struct Moment<'a> {
    expected: &'a Sample,
    actual: &'a Sample,
    /// It is the one that the explanation speaks of.
    is_first: bool,
    /// It comes from a replay, and not from the recording.
    is_replayed: bool,
}

impl Disagreement<'_> {
    /// What the page needs to draw it, in about `room` coordinates. The first wrong moment is always there. It has the
    /// errors alone, unless the two pictures of that moment would differ.
    pub(crate) fn poses(&self, explanation: &Explanation, room: usize) -> Option<Poses> {
        let (outline, origin, moments) = (self.outline(), &explanation.origins[0], moments(self)?);
        let first = moments.iter().position(|it| it.is_first)?;
        let [expected, actual] = [moments[first].expected, moments[first].actual].map(geometry);
        let is_drawn =
            origin.place.is_some() && !compare(&[expected], &[actual], self.level).agrees();
        let size = |it: &Moment<'_>| {
            let drawn = is_drawn.then(|| coordinates(it.expected) + coordinates(it.actual));
            MOMENT_COORDINATES + drawn.unwrap_or_default()
        };
        let largest = moments.iter().map(size).max()?;
        let stride = moments.len().div_ceil((room / largest).clamp(1, MOMENTS));
        let kept = || moments.iter().skip(first % stride).step_by(stride);

        let bones = outline.list("bones").iter().enumerate().filter(|_| is_drawn);
        let bones = bones.map(|(index, bone)| {
            let name = bone["name"].as_str().map(printable);
            json!({ "name": name, "length": bone["length"].as_f64(), "parent": outline.parent(index) })
        });
        let culprit = match &origin.culprit {
            Culprit::Bone(index) => json!({ "bone": index }),
            Culprit::Slot(name) => json!({ "shape": slot_label(name) }),
            Culprit::Field(_) => json!({}),
        };
        let json = json!({
            "bones": Value::from_iter(bones),
            "culprit": culprit,
            "first": first / stride,
            "samples": moments.iter().filter(|it| !it.is_replayed).count(),
            "frames": Value::from_iter(kept().map(|it| frame(it, self.level, is_drawn))),
        });
        Some(Poses { json: Some(json.to_string().into()), size: kept().map(size).sum() })
    }
}

/// The samples that both sides have, with the step that a replay found among them.
fn moments<'a>(run: &'a Disagreement<'_>) -> Option<Vec<Moment<'a>>> {
    let pairs = run.expected.iter().zip(run.actual);
    let mut moments = Vec::from_iter(pairs.map(|(expected, actual)| Moment {
        expected,
        actual,
        is_first: false,
        is_replayed: false,
    }));
    let sample = run.first_sample();
    match &run.replay {
        Some(Replay::Found(probe)) if !probe.is_recorded => {
            let (expected, actual) = (&probe.expected, &probe.actual);
            let before =
                moments.iter().take(sample).take_while(|it| it.expected.t() <= expected.t());
            moments.insert(
                before.count(),
                Moment { expected, actual, is_first: true, is_replayed: true },
            );
        }
        _ => moments.get_mut(sample)?.is_first = true,
    }
    Some(moments)
}

fn slot_label(name: &str) -> String {
    format!("slot {}", printable(name))
}

/// All that has vertices in a sample, each with its label.
fn shapes(sample: &Sample) -> Vec<(String, &Value)> {
    let slot = |item: &Value| slot_label(item["slot"].as_str().unwrap_or_default());
    let drawn = sample.list("draw").iter().map(|item| (slot(item), item));
    let masks = sample.list("masks").iter().enumerate();
    let boxes = items(&sample.value()["bounds"]["boxes"]).iter();
    drawn
        .chain(masks.map(|(index, mask)| (format!("mask {index}"), mask)))
        .chain(boxes.map(|item| (format!("the box of {}", slot(item)), item)))
        .collect()
}

/// What a wireframe shows of a sample, which is neither colours nor the order of drawing.
fn geometry(sample: &Sample) -> Sample {
    let mut shapes = shapes(sample);
    shapes.sort_by(|a, b| a.0.cmp(&b.0));
    let shapes = shapes.into_iter().map(|(label, it)| {
        let kind = it["type"].as_str().filter(|&kind| kind == "particles");
        json!({ "slot": label, "type": kind, "vertices": it["vertices"], "indices": it["indices"] })
    });
    Sample::from(json!({ "bones": sample.list("bones"), "draw": Value::from_iter(shapes) }))
}

fn coordinates(sample: &Sample) -> usize {
    let bones = sample.list("bones").iter().map(|bone| items(bone).len().max(6));
    let shapes = shapes(sample).into_iter();
    let shapes =
        shapes.map(|(_, it)| 6 + items(&it["vertices"]).len() + items(&it["indices"]).len());
    bones.chain(shapes).sum()
}

fn frame(moment: &Moment<'_>, level: Level, is_drawn: bool) -> Value {
    let Moment { expected, actual, .. } = *moment;
    let comparison = compare(slice::from_ref(expected), slice::from_ref(actual), level);
    let errors = comparison.worst.iter().filter(|(_, error)| **error > 0.0 && error.is_finite());
    let errors = errors.map(|(quantity, &error)| {
        let unit = if level == Level::Exact { 1.0 } else { quantity.tolerance() };
        (quantity.label(), short((error / unit).min(1e308), 4))
    });
    let mut frame = json!({
        "t": number::to_value(expected.t().unwrap_or(f64::NAN)),
        "replayed": moment.is_replayed,
        "errors": Value::from_iter(errors),
        "marks": marks(&comparison),
    });
    if is_drawn {
        frame["expected"] = pose(expected, None);
        frame["actual"] = pose(actual, Some(expected));
    }
    frame
}

/// The kinds of difference that have no size to plot.
fn marks(comparison: &Comparison) -> BTreeSet<&'static str> {
    let kinds = comparison.differences.iter().filter_map(|it| match it.mismatch {
        Mismatch::Number { expected, actual, .. } if expected.is_nan() || actual.is_nan() => {
            Some("nan")
        }
        Mismatch::Number { error, .. } => (!error.is_finite()).then_some("infinite"),
        _ => Some("discrete"),
    });
    kinds.collect()
}

/// A side's wireframe, as offsets from that of `base` wherever there is one.
fn pose(sample: &Sample, base: Option<&Sample>) -> Value {
    let bones = sample.list("bones").iter().enumerate();
    let bones =
        bones.map(|(index, it)| numbers(it, base.and_then(|base| base.list("bones").get(index))));
    let bases = base.map(shapes).unwrap_or_default();
    let places = bases.iter().enumerate().rev().map(|(index, (label, _))| (label, index));
    let places: HashMap<_, _> = places.collect();
    let shapes = shapes(sample).into_iter().enumerate().map(|(index, (label, it))| {
        // Two slots can have one name.
        let is_in_place = bases.get(index).is_some_and(|base| base.0 == label);
        let base = if is_in_place { Some(index) } else { places.get(&label).copied() };
        let indices = items(&it["indices"]).iter().map(|it| it.as_f64().unwrap_or_default() as u32);
        json!({
            "label": label,
            "base": base,
            "vertices": numbers(&it["vertices"], base.map(|base| &bases[base].1["vertices"])),
            "indices": Value::from_iter(indices),
        })
    });
    json!({ "bones": Value::from_iter(bones), "shapes": Value::from_iter(shapes) })
}

/// A list of numbers, with null for what is none. Offsets are short, and still let the page magnify a last bit.
fn numbers(list: &Value, base: Option<&Value>) -> Value {
    let (list, base) = (items(list), base.map(items));
    let offset = |(value, base)| {
        Some(number::from_value(value)? - number::from_value(base)?).filter(|it| it.is_finite())
    };
    let offsets = base.filter(|base| base.len() == list.len()).and_then(|base| {
        list.iter().zip(base).map(|pair| Some(short(offset(pair)?, 4))).collect::<Option<Value>>()
    });
    match offsets {
        Some(offsets) => json!({ "offsets": offsets }),
        None => list.iter().map(|it| number::from_value(it).map(|it| short(it, 7))).collect(),
    }
}

/// A number at so many digits.
fn short(number: f64, digits: usize) -> Value {
    match number == 0.0 {
        true => 0.into(),
        false => number::to_value(format!("{number:.0$e}", digits - 1).parse().unwrap_or(number)),
    }
}
