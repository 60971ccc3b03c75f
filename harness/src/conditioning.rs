//! Finds the cases that are ill-conditioned: a last-bit change in the maths moves them past the tolerances.
//!
//! No port can be held to such a case without V8's own sine, so it is required at the exact level only. The measure
//! is our runtime against itself, with the results of `sin`, `cos`, `tan`, `atan2`, `acos`, `exp` and `hypot` moved by
//! one bit.

use std::num::NonZeroU64;

use rayon::prelude::*;

use crate::compare::{Level, compare};
use crate::json;
use crate::plan::PlayError;
use crate::port::{Builtin, Port, Probed};
use crate::recording::{CaseKind, Sample};
use crate::suite::{FileError, SuiteCase};

/// Where a suite lists its ill-conditioned cases, from its root.
pub const LIST: &str = "conformance/ill-conditioned.txt";

const HEADER: &str = "\
# The cases that a last-bit change in the maths moves past the tolerances. They are required at --exact only.
# Measured by `obone suite condition`, which rewrites this file.
";

/// How many other maths libraries are imitated for a case.
pub(crate) const LIBRARIES: u64 = 32;

/// Whether the samples that `play` gives on our runtime are ill-conditioned, as this many libraries show.
pub(crate) fn is_ill_conditioned(
    libraries: u64,
    play: impl Fn(&mut dyn Port) -> Result<Vec<Sample>, PlayError>,
) -> bool {
    let Ok(exact) = play(&mut Builtin::new()) else { return false };
    (1..=libraries).filter_map(NonZeroU64::new).any(|library| {
        let moved = play(&mut Probed::with_library(library));
        moved.is_ok_and(|moved| !compare(&exact, &moved, Level::Tolerance).agrees())
    })
}

/// Upstream's own cases never are exempt, rounded or not. They are told by having neither calls nor detail.
fn may_be_exempt(case: &SuiteCase) -> bool {
    let recording = case.recording();
    recording.exact && (recording.detail || matches!(case.case().kind, CaseKind::Calls { .. }))
}

fn measure(case: &SuiteCase) -> Result<bool, FileError> {
    let (plan, load) = (case.plan(), case.load()?);
    Ok(may_be_exempt(case)
        && !plan.invalid
        && is_ill_conditioned(LIBRARIES, |port| plan.play(port, &load)))
}

fn entry(case: &SuiteCase) -> String {
    format!("{}::{}", case.id().file, case.id().case)
}

/// Measures the cases of one suite, and returns the text of its [`LIST`].
pub fn list(cases: &[SuiteCase]) -> Result<String, FileError> {
    let line = |case| Ok(if measure(case)? { entry(case) + "\n" } else { String::new() });
    Ok(HEADER.to_owned() + &cases.par_iter().map(line).collect::<Result<String, FileError>>()?)
}

/// The entries in the text of a [`LIST`].
pub fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.trim_start_matches('\u{feff}')
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with("# "))
}

/// Whether a port may differ on this case at the tolerances. The suite's list decides; without one, it is measured.
pub(crate) fn is_exempt(case: &SuiteCase) -> bool {
    match case.suite().read(LIST) {
        Ok(list) => {
            let list = json::decode(&list).unwrap_or_default();
            may_be_exempt(case) && entries(&list).any(|line| line == entry(case))
        }
        Err(_) => measure(case).unwrap_or(false),
    }
}
