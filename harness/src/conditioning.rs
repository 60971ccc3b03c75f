//! Finds the numbers that are ill-conditioned: a last-bit change in the maths moves them past the tolerances.
//!
//! No port can be held to such a number without V8's own sine, so it is required at the exact level only. The measure
//! is our runtime against itself, with the results of `sin`, `cos`, `tan`, `atan2`, `acos`, `exp` and `hypot` moved by
//! one bit.

use std::mem::discriminant;
use std::num::NonZeroU64;

use rayon::prelude::*;
use serde_json::Value;

use crate::compare::{Comparison, Difference, Level, Mismatch, compare, compare_keeping};
use crate::plan::Plan;
use crate::port::{Builtin, Load, Probed};
use crate::recording::{CaseKind, Sample, number};
use crate::suite::{FileError, SuiteCase};

const HEADER: &str = "\
# The cases that a last-bit change in the maths moves past the tolerances. They are required at --exact only.
# Measured by `obone suite condition`, which rewrites this file.
";

/// How many other maths libraries are imitated to see whether a run is ill-conditioned at all.
pub(crate) const LIBRARIES: u64 = 32;
/// How many are imitated at most once it is. Some numbers are upset by only one library in a hundred, and the port's
/// may be that one.
pub(crate) const MANY_LIBRARIES: u64 = 512;
/// A number may be off by this many times as much as some library moves it. What a last bit grows to is a matter of
/// chance, so the port's library may well do worse than those that were tried.
const LEEWAY: f64 = 16.0;

fn with_library(library: u64, plan: &Plan, load: &Load<'_>) -> Option<Vec<Sample>> {
    plan.play(&mut Probed::with_library(NonZeroU64::new(library)?), load).ok()
}

/// Takes the differences that another maths library would make too out of a comparison, and counts them. It gives up
/// if the first `libraries` excuse none.
pub(crate) fn excuse(
    comparison: &mut Comparison,
    [expected, actual]: [&[Sample]; 2],
    plan: &Plan,
    load: &Load<'_>,
    libraries: u64,
) -> usize {
    if comparison.agrees() || libraries == 0 {
        return 0;
    }
    let Ok(ours) = plan.play(&mut Builtin::new(), load) else { return 0 };
    let mut left = compare_keeping(usize::MAX, expected, actual, Level::Tolerance).differences;
    for library in 1..=MANY_LIBRARIES {
        if left.is_empty() || (library > libraries && left.len() == comparison.count) {
            break;
        }
        if let Some(moved) = with_library(library, plan, load) {
            left.retain(|it| !is_like(it, it.value_in(&ours), it.value_in(&moved)));
        }
    }
    let excused = comparison.count - left.len();
    if excused > 0 {
        (comparison.count, comparison.differences) = (left.len(), left);
    }
    excused
}

/// Whether a library that gives `moved` in place of `ours` makes a difference of this kind and size.
fn is_like(difference: &Difference, ours: Option<&Value>, moved: Option<&Value>) -> bool {
    let (Some(ours), Some(moved)) = (ours, moved) else {
        return match difference.mismatch {
            Mismatch::Missing => ours.is_some(),
            Mismatch::Extra => moved.is_some(),
            _ => false,
        };
    };
    match &difference.mismatch {
        &Mismatch::Number { error, .. } => {
            number::from_value(ours).zip(number::from_value(moved)).is_some_and(|(a, b)| {
                ours != moved && (a.is_finite() != b.is_finite() || (a - b).abs() * LEEWAY >= error)
            })
        }
        &Mismatch::Length { expected, actual } => {
            ours.as_array().zip(moved.as_array()).is_some_and(|(a, b)| {
                a.len().abs_diff(b.len()) as f64 * LEEWAY >= expected.abs_diff(actual) as f64
            })
        }
        // An index, a flag or a name, which follows from some unstable number.
        Mismatch::Value { actual, .. } => {
            let is_scalar = !actual.is_array() && !actual.is_object();
            ours != moved
                && (actual == moved || is_scalar && discriminant(actual) == discriminant(moved))
        }
        _ => false,
    }
}

/// Upstream's own cases are never excused, rounded or not. They are told by having neither calls nor detail.
fn may_be_excused(case: &SuiteCase) -> bool {
    let recording = case.recording();
    recording.exact && (recording.detail || matches!(case.case().kind, CaseKind::Calls { .. }))
}

fn entry(case: &SuiteCase) -> String {
    format!("{}::{}", case.id().file, case.id().case)
}

/// How many libraries to try on a case that differs. A suite's list spares the cases that it lacks the measuring.
pub(crate) fn libraries_for(case: &SuiteCase) -> u64 {
    let is_listed =
        || case.suite().ill_conditioned().is_none_or(|list| list.contains(&entry(case)));
    if may_be_excused(case) && is_listed() { LIBRARIES } else { 0 }
}

fn is_ill_conditioned(case: &SuiteCase) -> Result<bool, FileError> {
    let (open, plan) = (case.open(), case.plan());
    let load = open.load()?;
    let Some(ours) =
        may_be_excused(case).then(|| plan.play(&mut Builtin::new(), &load).ok()).flatten()
    else {
        return Ok(false);
    };
    let mut others = (1..=LIBRARIES).filter_map(|library| with_library(library, &plan, &load));
    Ok(others.any(|moved| !compare(&ours, &moved, Level::Tolerance).agrees()))
}

/// Measures the cases of one suite, and returns the entries of [its list](crate::suite::Suite::ill_conditioned).
pub fn measure(cases: &[SuiteCase]) -> Result<Vec<String>, FileError> {
    let listed = |case| is_ill_conditioned(case).map(|is| is.then(|| entry(case))).transpose();
    cases.par_iter().filter_map(listed).collect()
}

/// The text of a list with these entries.
pub fn list(entries: &[String]) -> String {
    entries.iter().fold(HEADER.to_owned(), |text, entry| text + entry + "\n")
}
