//! The results of a run, for people and for CI.

mod documents;
mod html;
mod json;
mod junit;
mod ports;
mod rules;
mod text;
mod verdict;

use std::collections::BTreeMap;
use std::time::Duration;

pub use documents::Documents;
pub use ports::Reports;
pub use verdict::{Policy, Verdict};

use openbone_words::{command_line, counted, printable};

use crate::compare::{Level, Quantity};
use crate::feature::{CALLS, FEATURES};
use crate::port::PortInfo;
use crate::result::{Breach, CaseResult, Cause, Status};

/// The results of a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// What was checked.
    pub port: PortInfo,
    /// What the user calls it, where there are several.
    pub label: Option<String>,
    /// How closely exact recordings were compared.
    pub level: Level,
    /// Each case's result.
    pub results: Vec<CaseResult>,
    /// What the run asks of them.
    pub policy: Policy,
    /// What came of the documents, if the run was a hunt. Its results are then the findings.
    pub documents: Option<Documents>,
    /// How long the run took.
    pub duration: Duration,
    /// The words of the command that made the run, without those that pick cases. Without them, a report gives no
    /// command to rerun a case.
    pub command: Vec<String>,
    /// The causes of all failures, known or not.
    causes: Vec<Cause>,
}

impl Report {
    pub(crate) fn new(
        port: PortInfo,
        level: Level,
        results: Vec<CaseResult>,
        causes: Vec<Cause>,
        duration: Duration,
    ) -> Self {
        let (label, policy, documents, command) = Default::default();
        Self { port, label, level, results, policy, documents, duration, command, causes }
    }

    /// What to call the port.
    pub fn name(&self) -> String {
        printable(self.label.as_ref().unwrap_or(&self.port.name))
    }

    /// How many cases have this status.
    pub fn count(&self, status: Status) -> usize {
        self.results.iter().filter(|result| result.status == status).count()
    }

    /// The causes of the failures that were not known, in the order to fix them.
    pub fn causes(&self) -> Vec<Cause> {
        let mut causes = self.causes.clone();
        for cause in &mut causes {
            cause.cases.retain(|&index| self.results[index].status == Status::Failed);
        }
        causes.retain(|cause| !cause.cases.is_empty());
        causes
    }

    /// For each result, the cause of its failure, known or not.
    fn causes_by_result(&self) -> Vec<Option<&Cause>> {
        let mut causes = vec![None; self.results.len()];
        for cause in &self.causes {
            cause.cases.iter().for_each(|&index| causes[index] = Some(cause));
        }
        causes
    }

    /// The failures that were not known, and fit no cause.
    pub fn unexplained(&self) -> impl Iterator<Item = &CaseResult> {
        let results = self.results.iter().zip(self.causes_by_result());
        results
            .filter(|(it, cause)| it.status == Status::Failed && cause.is_none())
            .map(|(it, _)| it)
    }

    /// The largest error of each quantity, and the first case that has it. Cases with ill-conditioned numbers are left
    /// out.
    pub fn worst(&self) -> BTreeMap<Quantity, (f64, &CaseResult)> {
        let mut worst = BTreeMap::new();
        for result in self.results.iter().filter(|result| result.measures.excused == 0) {
            for (&quantity, &error) in &result.measures.worst {
                let entry = worst.entry(quantity).or_insert((error, result));
                if error > entry.0 {
                    *entry = (error, result);
                }
            }
        }
        worst
    }

    /// The command line that runs one case alone.
    pub fn rerun(&self, result: &CaseResult) -> Option<String> {
        let suite = result.case.suite().path().map(|path| match path.display().to_string() {
            path if path.starts_with('-') => format!("./{path}"),
            path => path,
        });
        let picks = Vec::from_iter(
            suite.into_iter().chain(["--filter".into(), result.case.id().pattern(false)]),
        );
        (!self.command.is_empty()).then(|| command_line(self.command.iter().chain(&picks)))
    }

    /// The first line of the report.
    fn headline(&self) -> String {
        let level = if self.level == Level::Exact { "by bits" } else { "at the tolerances" };
        match &self.documents {
            Some(Documents { authority, seed, .. }) => {
                format!(
                    "Hunted in {} against {} {level}, with seed {seed}",
                    self.name(),
                    printable(authority)
                )
            }
            None => format!("Checked {} {level}{}", self.name(), self.rules_held()),
        }
    }

    /// What a reader has to know about all that was not compared in full.
    pub fn notes(&self) -> Vec<String> {
        let compared = || self.results.iter().filter(|result| result.measures.samples > 0);
        let without_detail = compared().filter(|result| result.without_detail).count();
        let rounded = compared().filter(|result| result.level != self.level).count();
        let PortInfo { calls, features, without, .. } = &self.port;
        let listed = calls.iter().chain(features).flatten().chain(without);
        let unknown = listed.filter(|name| {
            let protocol = ["hello", "load", "vector"];
            !FEATURES.iter().chain(&CALLS).chain(&protocol).any(|known| known == name)
        });
        let mut notes: Vec<String> = unknown
            .map(|name| {
                format!("the handshake lists \"{}\", which is no call or feature", printable(name))
            })
            .collect();
        if without_detail > 0 {
            let cases = counted(without_detail, "case");
            notes.push(format!("{cases} compared without the detail fields (masks, reports, stroke, style): the port has none"));
        }
        if rounded > 0 {
            let cases = counted(rounded, "case");
            notes.push(format!(
                "{cases} compared at the tolerances, not by bits: the recording is rounded"
            ));
        }
        let excused = self.results.iter().filter(|result| result.status == Status::IllConditioned);
        notes.extend(excused.map(|result| format!("{}: {}", result.case.id(), describe(result))));
        notes.extend(self.documents.iter().flat_map(Documents::notes));
        notes
    }
}

/// Why a case did not pass, in lines without indentation. Empty for one that did.
pub fn describe(result: &CaseResult) -> String {
    let mut lines = Vec::from_iter(result.lacking.clone());
    lines.extend(result.failure.as_ref().map(|failure| failure.describe()));
    if result.breach() == Some(Breach::Unrepeatable) {
        lines.push("it passed when it was played again".into());
    }
    if result.measures.excused > 0 {
        let places = counted(result.measures.excused, "ill-conditioned place");
        lines.push(format!("differs in {places}, which only --exact compares"));
    }
    if result.status == Status::UnexpectedPass {
        lines.push("passes, but is listed as a known failure: take it off the list".into());
    }
    lines.join("\n")
}
