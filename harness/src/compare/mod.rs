//! Compares samples, at upstream's tolerances or by bits.
//!
//! The comparer walks both sides in full, so a field that it does not know is compared all the same.

mod difference;

use std::collections::BTreeMap;

use openbone_session::{Json, Text};
use serde::Serialize;

pub use difference::{Difference, Mismatch, Segment};

pub use crate::recording::Quantity;
use crate::recording::{Field, Sample};

/// How many differences a comparison keeps of each top-level field in the first sample that differs. Later samples
/// get what room is left.
const KEPT_DIFFERENCES: usize = 20_000;

/// Decimals are not exact in binary: 0.3001 - 0.3 is a little over 1e-4, and has to count as 1e-4.
const DECIMAL_SLACK: f64 = 1e-9;

/// How many values of its type may lie between two numbers that are too large for their tolerance to leave any room.
/// The numbers in upstream's cases are not that large.
const FLOAT32_ULPS: u64 = 4;
const FLOAT64_ULPS: u64 = 16;

/// How closely numbers have to agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Level {
    /// Within each [`Quantity`]'s tolerance, or a few units in the last place.
    Tolerance,
    /// The same bits, except that 0 equals -0 and NaN equals NaN.
    Exact,
}

/// The result of comparing two lists of samples.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// What differs, in the order of the samples. A very long list is cut short.
    pub differences: Vec<Difference>,
    /// How many differences there are, kept or not.
    pub count: usize,
    /// The largest error of each quantity that occurs, within its tolerance or not.
    pub worst: BTreeMap<Quantity, f64>,
}

impl Comparison {
    /// Whether the samples agree.
    pub fn agrees(&self) -> bool {
        self.count == 0
    }
}

/// Compares a port's samples with those expected.
pub fn compare(expected: &[Sample], actual: &[Sample], level: Level) -> Comparison {
    compare_keeping(KEPT_DIFFERENCES, expected, actual, level)
}

/// The same, with another limit than [`KEPT_DIFFERENCES`].
pub(crate) fn compare_keeping(
    kept: usize,
    expected: &[Sample],
    actual: &[Sample],
    level: Level,
) -> Comparison {
    let (path, result) = (Vec::new(), Comparison::default());
    let mut walk = Walk { level, sample: 0, path, kept, room: kept, result };
    for index in 0..expected.len().max(actual.len()) {
        walk.sample = index;
        match (expected.get(index), actual.get(index)) {
            (Some(expected), Some(actual)) => {
                walk.value(Field::Sample, expected.json(), actual.json())
            }
            (Some(_), None) => walk.differ(|| Mismatch::Missing),
            (None, _) => walk.differ(|| Mismatch::Extra),
        }
    }
    walk.result
}

enum Turn {
    Key(Text),
    Index(usize),
}

struct Walk {
    level: Level,
    sample: usize,
    path: Vec<Turn>,
    /// How many differences to keep, and how many more.
    kept: usize,
    room: usize,
    result: Comparison,
}

impl Walk {
    fn value(&mut self, field: Field, expected: &Json, actual: &Json) {
        if let Some(lengths) = expected.list_len().zip(actual.list_len()) {
            return self.list(field, expected, actual, lengths);
        }
        match (field, expected, actual) {
            (_, Json::Object(expected_fields), Json::Object(actual_fields)) => {
                let mut shared = 0;
                for (key, value) in expected_fields.iter() {
                    self.enter(field, key);
                    let actual = actual_fields.get(key);
                    shared += usize::from(actual.is_some());
                    match actual {
                        Some(actual) => self.value(field.member(expected, key), value, actual),
                        None => self.differ(|| Mismatch::Missing),
                    }
                    self.path.pop();
                }
                let extra = actual_fields.keys().filter(|key| !expected_fields.contains_key(*key));
                for key in extra.take(actual_fields.len() - shared) {
                    self.enter(field, key);
                    self.differ(|| Mismatch::Extra);
                    self.path.pop();
                }
            }
            (Field::Numbers(quantity), &Json::Number(expected), &Json::Number(actual)) => {
                self.numbers(quantity, &[expected], &[actual], |_| None)
            }
            _ if expected == actual => {}
            _ => self.differ(|| Mismatch::Value {
                expected: expected.to_value(),
                actual: actual.to_value(),
            }),
        }
    }

    fn enter(&mut self, field: Field, key: &Text) {
        // A flood of wrong vertices must not hide the wrong state, later in the same sample, that caused it.
        let first_to_differ =
            || self.result.differences.first().is_none_or(|first| first.sample == self.sample);
        if field == Field::Sample && first_to_differ() {
            self.room = self.kept;
        }
        self.path.push(Turn::Key(key.clone()));
    }

    fn list(&mut self, field: Field, expected: &Json, actual: &Json, lengths: (usize, usize)) {
        let (wanted, given) = lengths;
        if wanted != given {
            if is_split_at_decimal_commas(expected, actual) {
                return self.differ(|| Mismatch::DecimalComma { expected: wanted, actual: given });
            }
            self.differ(|| Mismatch::Length { expected: wanted, actual: given });
        }
        match (field, expected, actual) {
            (Field::Numbers(quantity), Json::Numbers(expected), Json::Numbers(actual)) => {
                self.numbers(quantity, expected, actual, |index| Some(Turn::Index(index)))
            }
            (Field::Discrete, ..) if expected == actual => {}
            _ => {
                for (index, (expected, actual)) in expected.items().zip(actual.items()).enumerate()
                {
                    self.path.push(Turn::Index(index));
                    self.value(field.item(index), &expected, &actual);
                    self.path.pop();
                }
            }
        }
    }

    /// Compares numbers in pairs. `turn` gives the way from the present place to a pair.
    fn numbers(
        &mut self,
        quantity: Quantity,
        expected: &[f64],
        actual: &[f64],
        turn: fn(usize) -> Option<Turn>,
    ) {
        let (is_tolerant, depth) = (self.level == Level::Tolerance, self.path.len());
        let tolerance = quantity.tolerance() + DECIMAL_SLACK;
        let few = if quantity.is_float32() { FLOAT32_ULPS } else { FLOAT64_ULPS };
        // A difference up to this is neither wrong nor the worst, as nearly all are.
        let allowed = if is_tolerant { tolerance } else { 0.0 };
        let harmless = self.result.worst.get(&quantity).map_or(-1.0, |&worst| worst.min(allowed));
        let mut worst = None;
        for (index, (&expected, &actual)) in expected.iter().zip(actual).enumerate() {
            if (expected - actual).abs() <= harmless {
                continue;
            }
            let ulps = if expected == actual { Some(0) } else { ulps(quantity, expected, actual) };
            let error = match ulps {
                Some(0) => 0.0,
                Some(_) => (expected - actual).abs(),
                None => f64::INFINITY,
            };
            let is_near = error <= tolerance;
            if is_tolerant && !is_near && error.is_finite() && ulps.is_some_and(|it| it <= few) {
                // This error is no share of the tolerance, and so is not among the worst.
                continue;
            }
            if worst < Some(error) {
                worst = Some(error);
            }
            if ulps != Some(0) && !(is_tolerant && is_near) {
                self.path.extend(turn(index));
                self.differ(|| Mismatch::Number { quantity, expected, actual, error, ulps });
                self.path.truncate(depth);
            }
        }
        if let Some(error) = worst {
            let worst = self.result.worst.entry(quantity).or_default();
            *worst = worst.max(error);
        }
    }

    #[cold]
    fn differ(&mut self, mismatch: impl FnOnce() -> Mismatch) {
        self.result.count += 1;
        let Some(room) = self.room.checked_sub(1) else { return };
        self.room = room;
        let path = self.path.iter().map(|turn| match turn {
            Turn::Key(key) => Segment::Key(key.to_string()),
            Turn::Index(index) => Segment::Index(*index),
        });
        self.result.differences.push(Difference {
            sample: self.sample,
            path: path.collect(),
            mismatch: mismatch(),
        });
    }
}

/// Whether a list gives the expected numbers when its commas are read as decimal points: `[0,5,3]` for `[0.5,3]`.
fn is_split_at_decimal_commas(expected: &Json, actual: &Json) -> bool {
    let (Json::Numbers(expected), Json::Numbers(actual)) = (expected, actual) else { return false };
    // Some writers give a whole number its point too, as in `3,0`.
    let rejoins = |always_split: bool| {
        let (mut parts, mut has_digits) = (actual.iter().copied(), false);
        let mut rejoin = |wanted: f64| {
            let whole = parts.next()?;
            if !always_split && wanted.fract() == 0.0 {
                return (whole == wanted).then_some(());
            }
            let digits = parts.next()?;
            has_digits |= digits != 0.0;
            // The digits of `6,1e-17` parse with their exponent.
            let is_tiny = digits.fract() > 0.0 && (1.0..10.0).contains(&whole.abs());
            let joined: f64 =
                if is_tiny { 0.0 } else { format!("{whole}.{digits}").parse().ok()? };
            ((joined - wanted).abs() < 1e-3).then_some(())
        };
        let fits = expected.iter().all(|&wanted| rejoin(wanted).is_some());
        fits && has_digits && parts.next().is_none()
    };
    expected.iter().any(|number| number.fract() != 0.0) && (rejoins(false) || rejoins(true))
}

/// How many steps of the quantity's float type lie between two numbers. `None` when only one is NaN.
fn ulps(quantity: Quantity, a: f64, b: f64) -> Option<u64> {
    if a.is_nan() || b.is_nan() {
        return (a.is_nan() && b.is_nan()).then_some(0);
    }
    let rank = |x: f64| {
        let magnitude = if quantity.is_float32() {
            (x.abs() as f32).to_bits().into()
        } else {
            x.abs().to_bits() as i64
        };
        if x < 0.0 { -magnitude } else { magnitude }
    };
    Some(rank(a).abs_diff(rank(b)))
}
