//! Points from a culprit to the specification.

use super::Cause;
use super::playing::Playing;
use crate::compare::{Difference, Mismatch};

/// How many rules are named of one cause. More would say no more than the page does.
pub(super) const SHOWN_RULES: usize = 5;
/// Errors up to this share of a value are what a last bit grows to in one frame.
const LAST_BITS: f64 = 1e-11;

/// Rules, each run of them followed by its page.
pub(crate) fn cite(rules: &[&str]) -> String {
    let runs = rules.chunk_by(|a, b| page(a) == page(b));
    Vec::from_iter(runs.map(|run| format!("{} (spec/{})", run.join(", "), page(run[0])))).join(", ")
}

fn page(rule: &str) -> &'static str {
    openbone_spec::rule(rule).map_or("README.md", |rule| rule.page.file)
}

/// Puts the rules of time first, for a difference that the last bit of a clock makes.
pub(super) fn suspect_clock(cause: &mut Cause, playing: &Playing<'_>) {
    cause.details.push(
        "the time is right on a key or a tick, where its last bit decides: check how you sum, wrap and compare it"
            .into(),
    );
    let others = std::mem::take(&mut cause.rules);
    let clock = if playing.machine.is_some() { "state.time" } else { "track.time" };
    cause.suspect([clock, "timeline.local-time"].into_iter().chain(others));
}

/// Recognises the errors that come from arithmetic rather than from a formula.
pub(super) fn suspect_numerics(cause: &mut Cause, differences: &[&Difference]) {
    let numbers = differences.iter().map(|difference| match difference.mismatch {
        Mismatch::Number { quantity, expected, actual, ulps, .. } => {
            Some(Pair { is_float32: quantity.is_float32(), expected, actual, ulps })
        }
        _ => None,
    });
    let Some(numbers) = numbers.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty()) else {
        return;
    };
    let (remark, rule) = if numbers
        .iter()
        .any(|it| it.expected.is_finite() != it.actual.is_finite())
    {
        (
            "only one side is finite: look for a division by zero, or an acos beyond 1",
            "number.non-finite",
        )
    } else if numbers.iter().all(|it| it.is_float32 && it.ulps.is_some_and(|ulps| ulps <= 2)) {
        ("only the last bit of a float32 differs: check where you round to float32", "draw.float32")
    } else if numbers.iter().all(|it| it.is_within(LAST_BITS)) {
        (
            "only the last bits differ: check the order of operations, and the test vectors",
            "number.sin-cos",
        )
    } else if numbers.iter().all(Pair::is_narrowed) {
        ("the port's numbers are float32, where the format has doubles", "number.double")
    } else {
        return;
    };
    cause.details.push(remark.into());
    cause.suspect([rule]);
}

struct Pair {
    is_float32: bool,
    expected: f64,
    actual: f64,
    ulps: Option<u64>,
}

impl Pair {
    fn is_within(&self, share: f64) -> bool {
        (self.expected - self.actual).abs() <= share * self.expected.abs().max(1.0)
    }

    fn is_narrowed(&self) -> bool {
        !self.is_float32 && f64::from(self.actual as f32) == self.actual && self.is_within(1e-5)
    }
}
