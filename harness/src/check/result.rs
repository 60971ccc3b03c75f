//! What came of one case.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;

use crate::compare::{Difference, Level, Mismatch, Quantity, compare};
use crate::conditioning;
use crate::explain::Replay;
use crate::recording::Sample;
use crate::suite::SuiteCase;

/// The verdict on a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Status {
    /// The port agrees with the recording.
    Passed,
    /// It does not, or it misbehaved.
    Failed,
    /// The port lacks a call or a feature, so nothing was compared.
    Unsupported,
    /// The samples differ, but a last-bit change in the maths would do the same. Only the exact level requires it.
    IllConditioned,
    /// It failed, as the list of known failures says.
    KnownFailure,
    /// It passed, though the list of known failures has it.
    UnexpectedPass,
}

impl Status {
    /// Whether it makes the run fail.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::UnexpectedPass)
    }
}

/// What came of one case.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CaseResult {
    /// The case.
    pub case: SuiteCase,
    /// The verdict.
    pub status: Status,
    /// How closely it was compared. A rounded recording cannot be compared by bits.
    pub level: Level,
    /// What kept the port from finishing the case, or what it lacks for it. May have several lines.
    pub problem: Option<String>,
    /// How the samples differ, if they do.
    pub divergence: Option<Divergence>,
    /// The recording has the detail fields, and the port has not, so they were left out.
    pub without_detail: bool,
    /// The largest error of each quantity.
    pub worst: BTreeMap<Quantity, f64>,
    /// How long it took.
    pub duration: Duration,
}

/// Both sides of a case whose samples differ, as they were compared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Divergence {
    /// What differs, in the order of the samples. A very long list is cut short.
    pub differences: Vec<Difference>,
    /// How many differences there are.
    pub count: usize,
    /// The recording's samples.
    pub expected: Vec<Sample>,
    /// The port's.
    pub actual: Vec<Sample>,
    /// What a replay against our runtime showed, if there was one.
    pub(crate) replay: Option<Replay>,
}

impl CaseResult {
    /// A case that did not get as far as a comparison.
    pub(super) fn stopped(
        case: &SuiteCase,
        level: Level,
        status: Status,
        problem: impl ToString,
    ) -> Self {
        Self { status, problem: Some(problem.to_string()), ..Self::passed(case, level) }
    }

    /// Compares a port's samples, which have the detail fields or not, with those expected.
    pub(super) fn compared(
        case: &SuiteCase,
        level: Level,
        mut expected: Vec<Sample>,
        mut actual: Vec<Sample>,
        detail: bool,
    ) -> Self {
        let mut result = Self::passed(case, level);
        result.without_detail = case.recording().detail && !detail && !expected.is_empty();
        match (case.recording().detail, detail) {
            (true, false) => expected.iter_mut().for_each(Sample::remove_detail),
            (false, true) => actual.iter_mut().for_each(Sample::remove_detail),
            _ => {}
        }
        let comparison = compare(&expected, &actual, result.level);
        if !comparison.agrees() {
            // No rounding explains a sample, or a field of one, that is missing or extra.
            let misshapen = comparison.differences.iter().any(|difference| {
                difference.path.len() <= 1
                    && matches!(difference.mismatch, Mismatch::Missing | Mismatch::Extra)
            });
            let exempt =
                result.level == Level::Tolerance && !misshapen && conditioning::is_exempt(case);
            result.status = if exempt { Status::IllConditioned } else { Status::Failed };
            let (differences, count) = (comparison.differences, comparison.count);
            result.divergence =
                Some(Divergence { differences, count, expected, actual, replay: None });
        }
        Self { worst: comparison.worst, ..result }
    }

    fn passed(case: &SuiteCase, level: Level) -> Self {
        Self {
            case: case.clone(),
            status: Status::Passed,
            level: if case.recording().exact { level } else { Level::Tolerance },
            problem: None,
            divergence: None,
            without_detail: false,
            worst: BTreeMap::new(),
            duration: Duration::ZERO,
        }
    }
}
