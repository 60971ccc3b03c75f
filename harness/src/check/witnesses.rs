//! Cases that are played only as evidence. In a small run too few cases pass to clear the rules that every case uses.

use std::collections::HashSet;
use std::ops::ControlFlow;

use super::Options;
use crate::diagnose::Diagnosis;
use crate::judge::{self, Inquiry};
use crate::port::{Launcher, in_parallel};
use crate::result::{CaseResult, Status, SymptomKind};
use crate::suite::SuiteCase;

/// A run in which this many cases pass has evidence enough of its own.
const ENOUGH_PASSES: usize = 100;

/// Whether a run has new failures about which the port can be asked more.
pub(super) fn are_wanted(results: &[CaseResult]) -> bool {
    // One case is how a failure is rerun and debugged, and it says which rule it was written for.
    let is_rerun = matches!(results, [only] if !only.case.case().rules.is_empty());
    !is_rerun && results.iter().any(|it| it.status == Status::Failed)
}

/// Those of `witnesses` that were written for a rule under suspicion, if the run needs them.
pub(super) fn to_call(
    witnesses: &[SuiteCase],
    results: &[CaseResult],
    diagnosis: &Diagnosis,
) -> Vec<SuiteCase> {
    let failed = Vec::from_iter(results.iter().filter(|it| it.status == Status::Failed));
    let is_wrong =
        |it: &&CaseResult| matches!(kind(it), Some(SymptomKind::Differs | SymptomKind::Misjudges));
    if !failed.iter().any(is_wrong)
        || results.iter().filter(|it| it.status == Status::Passed).count() >= ENOUGH_PASSES
    {
        return Vec::new();
    }
    let suspected = diagnosis.spectrum.suspected_rules();
    let played: HashSet<_> = results.iter().map(|result| result.case.id()).collect();
    let is_telling = |case: &&SuiteCase| {
        !played.contains(case.id())
            && case.case().rules.iter().any(|rule| suspected.contains(rule.as_str()))
    };
    witnesses.iter().filter(is_telling).cloned().collect()
}

/// The results of witnesses. They end with the first that hangs, or that cannot be played.
pub(crate) fn play(
    witnesses: &[SuiteCase],
    launcher: &Launcher<'_>,
    options: &Options,
) -> Vec<CaseResult> {
    let inquiry = Inquiry { narrow: true, survey: true, poses: None };
    let work = |(kept, open): &mut (_, Option<_>), index: usize| {
        let case = open.insert(witnesses[index].open());
        let port = launcher.running(kept).ok();
        let mut result = port.and_then(|it| judge::on_port(case, it, options.level, inquiry).ok());
        result.iter_mut().for_each(|result| options.known_failures.judge(result));
        match result.as_ref().is_some_and(|it| kind(it) != Some(SymptomKind::Hangs)) {
            true => ControlFlow::Continue(result),
            false => ControlFlow::Break(result),
        }
    };
    in_parallel(witnesses.len(), options.jobs, work).into_iter().flatten().collect()
}

fn kind(result: &CaseResult) -> Option<SymptomKind> {
    result.failure.as_ref()?.kind().ok()
}
