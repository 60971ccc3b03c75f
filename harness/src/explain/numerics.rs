//! Tells the errors that come from arithmetic from those that come from a formula.

use super::Origin;
use crate::compare::{Difference, Mismatch};

/// Errors up to this share of a value are what a last bit grows to in one frame.
const LAST_BITS: f64 = 1e-11;

impl Origin {
    /// Notes what the numbers themselves show, if all of these differences are between two numbers.
    pub(super) fn add_numerics(&mut self, differences: &[&Difference]) {
        let numbers = differences.iter().map(|difference| match difference.mismatch {
            Mismatch::Number { quantity, expected, actual, ulps, .. } => {
                Some(Pair { is_float32: quantity.is_float32(), expected, actual, ulps })
            }
            _ => None,
        });
        let Some(numbers) = numbers.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty()) else {
            return;
        };
        let (remark, signs): (_, &[_]) = if numbers.iter().any(Pair::is_half_finite) {
            ("only one side is finite", &[])
        } else if numbers.iter().all(|it| it.is_float32 && it.ulps.is_some_and(|ulps| ulps <= 2)) {
            ("only the last bit of a float32 differs", &["draw.float32"])
        } else if numbers.iter().all(|it| it.is_within(LAST_BITS)) {
            (
                "only the last bits differ: check the order of operations, and run `obone vectors`",
                &["number.sin-cos", "number.functions", "number.hypot"],
            )
        } else if numbers.iter().all(Pair::is_narrowed) {
            ("the port's numbers are float32, where the format has doubles", &["number.double"])
        } else {
            return;
        };
        self.details.push(remark.into());
        self.signs.extend(signs);
    }
}

struct Pair {
    is_float32: bool,
    expected: f64,
    actual: f64,
    ulps: Option<u64>,
}

impl Pair {
    fn is_half_finite(&self) -> bool {
        self.expected.is_finite() != self.actual.is_finite()
    }

    fn is_within(&self, share: f64) -> bool {
        (self.expected - self.actual).abs() <= share * self.expected.abs().max(1.0)
    }

    fn is_narrowed(&self) -> bool {
        !self.is_float32 && f64::from(self.actual as f32) == self.actual && self.is_within(1e-5)
    }
}
