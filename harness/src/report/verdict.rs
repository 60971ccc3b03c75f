//! Whether a run succeeds, and why. The exit status and every form of report take it from here.

use std::fmt;

use openbone_words::counted;

use super::Report;
use crate::result::{CaseResult, Status, SymptomKind, Tier};

/// What a run asks of a port, beyond or short of the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Policy {
    /// A case that is unsupported fails the run, unless it is listed as a known failure.
    pub deny_unsupported: bool,
    /// A [degenerate](Tier::Degenerate) case is reported, and never fails the run.
    pub spare_degenerate: bool,
}

/// Whether a run succeeds, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether it does.
    pub success: bool,
    /// Why, in words that follow "because".
    pub reason: String,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = if self.success { "passes" } else { "fails" };
        write!(f, "The run {outcome}: {}.", self.reason)
    }
}

impl Report {
    /// Whether a result makes the run fail.
    pub fn counts_against(&self, result: &CaseResult) -> bool {
        self.is_wanting(result)
            && !(self.policy.spare_degenerate && result.tier == Some(Tier::Degenerate))
    }

    /// Whether it would, in any tier.
    pub(super) fn is_wanting(&self, result: &CaseResult) -> bool {
        result.status.is_failure()
            || (self.policy.deny_unsupported
                && result.status == Status::Unsupported
                && !result.is_listed)
    }

    /// How many cases make the run fail.
    pub fn failed(&self) -> usize {
        self.results.iter().filter(|result| self.counts_against(result)).count()
    }

    /// How many more would, if they were not degenerate.
    pub(super) fn spared(&self) -> usize {
        self.results.iter().filter(|result| self.is_wanting(result)).count() - self.failed()
    }

    /// Whether any sample was compared. Cases that only ask for a refusal have none, so if no others were chosen, the
    /// valid document that a port has to pose before its refusal counts will do.
    pub fn has_evidence(&self) -> bool {
        let has_posed = |it: &CaseResult| match it.status {
            Status::Passed | Status::UnexpectedPass => true,
            _ => it.failure.as_ref().is_some_and(|it| it.kind() == Ok(SymptomKind::Misjudges)),
        };
        self.results.iter().any(|result| result.measures.samples > 0)
            || (self.results.iter().any(has_posed)
                && self.results.iter().all(|it| it.case.plan().only_refuses()))
    }

    /// Whether the run succeeds, and why.
    pub fn verdict(&self) -> Verdict {
        let (faults, praise) = match &self.documents {
            Some(documents) => {
                (documents.faults(), format!("{} agreed", counted(documents.agreed, "document")))
            }
            None => {
                (self.faults(), format!("{} passed", counted(self.count(Status::Passed), "case")))
            }
        };
        let others = if self.spared() > 0 { "no ordinary one failed" } else { "nothing failed" };
        let is_known = self.count(Status::KnownFailure) > 0
            || self.documents.as_ref().is_some_and(|it| it.known > 0);
        let known = if is_known { " but what is known to" } else { "" };
        match faults.is_empty() {
            true => Verdict { success: true, reason: format!("{praise}, and {others}{known}") },
            false => Verdict { success: false, reason: faults.join(", and ") },
        }
    }

    /// Whether the run succeeds.
    pub fn is_success(&self) -> bool {
        self.verdict().success
    }

    fn faults(&self) -> Vec<String> {
        let kinds = [
            (Status::Failed, "failed"),
            (Status::UnexpectedPass, "passed though listed as known to fail"),
            (Status::Unsupported, "went unsupported under --deny-unsupported"),
        ];
        let fault = |(status, what)| {
            let count = self
                .results
                .iter()
                .filter(|it| it.status == status && self.counts_against(it))
                .count();
            (count > 0).then(|| format!("{} {what}", counted(count, "case")))
        };
        let empty = (!self.has_evidence()).then(|| "no sample could be compared".to_owned());
        kinds.into_iter().filter_map(fault).chain(empty).collect()
    }
}
