//! The poses and errors of a failed case, cut down to what the page draws.

use std::slice;

use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use super::narrow::Replay;
use super::{Disagreement, Explanation};
use crate::compare::{Level, Mismatch, compare};
use crate::json::items;
use crate::recording::{Sample, number};

/// How many moments of one case are plotted at most.
const MOMENTS: usize = 240;

/// What the page draws of one case.
pub(crate) type Poses = Box<RawValue>;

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
    /// What the page needs to draw it, in about `room` coordinates. The first wrong moment is always there.
    pub(crate) fn poses(&self, explanation: &Explanation, room: usize) -> Option<Poses> {
        let (outline, mut moments) = (self.outline(), moments(self)?);
        let first = moments.iter().position(|it| it.is_first)?;
        let size = coordinates(moments[first].expected) + coordinates(moments[first].actual);
        let stride = moments.len().div_ceil((room / size.max(1)).clamp(1, MOMENTS));
        moments = moments.into_iter().skip(first % stride).step_by(stride).collect();

        let bones = outline.list("bones").iter().enumerate().map(|(index, bone)| {
        json!({ "name": bone["name"].as_str(), "length": bone["length"].as_f64(), "parent": outline.parent(index) })
    });
        to_raw_value(&json!({
            "bones": Value::from_iter(bones),
            "culprit": explanation.origins[0].culprit,
            "first": first / stride,
            "frames": Value::from_iter(moments.iter().map(frame)),
        }))
        .ok()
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

fn coordinates(sample: &Sample) -> usize {
    let drawn = sample
        .list("draw")
        .iter()
        .map(|it| items(&it["vertices"]).len() + items(&it["indices"]).len());
    6 * sample.list("bones").len() + drawn.sum::<usize>()
}

fn frame(moment: &Moment<'_>) -> Value {
    let (expected, actual) = (slice::from_ref(moment.expected), slice::from_ref(moment.actual));
    let comparison = compare(expected, actual, Level::Tolerance);
    let shares = comparison.worst.iter().filter(|(_, error)| **error > 0.0 && error.is_finite());
    let shares = shares.map(|(quantity, error)| {
        (quantity.label().to_owned(), short(error / quantity.tolerance()))
    });
    let is_measurable = |mismatch: &Mismatch| matches!(mismatch, Mismatch::Number { error, .. } if error.is_finite());
    json!({
        "t": moment.expected.t().filter(|t| t.is_finite()).unwrap_or_default(),
        "replayed": moment.is_replayed,
        "errors": Value::Object(shares.collect()),
        "discrete": comparison.differences.iter().any(|it| !is_measurable(&it.mismatch)),
        "expected": pose(moment.expected),
        "actual": pose(moment.actual),
    })
}

fn pose(sample: &Sample) -> Value {
    let draw = sample.list("draw").iter().map(|item| {
        let indices = items(&item["indices"]).iter().map(|index| index.as_f64().unwrap_or_default() as u32);
        json!({ "slot": item["slot"].as_str(), "vertices": numbers(&item["vertices"]), "indices": Value::from_iter(indices) })
    });
    json!({ "bones": Value::from_iter(sample.list("bones").iter().map(numbers)), "draw": Value::from_iter(draw) })
}

/// A list of numbers, with null for whatever cannot be drawn.
fn numbers(list: &Value) -> Value {
    items(list).iter().map(|value| number::from_value(value).map_or(Value::Null, short)).collect()
}

/// A number at eight digits, which leaves enough for the page to magnify a difference.
fn short(number: f64) -> Value {
    format!("{number:.7e}").parse::<f64>().map_or(Value::Null, Value::from)
}
