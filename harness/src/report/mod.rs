//! The results of a run, for people and for CI.

mod html;
mod json;
mod junit;
mod rules;
mod text;

use std::collections::BTreeMap;
use std::time::Duration;

pub use text::describe;

use crate::check::{CaseResult, Status};
use crate::compare::{Level, Quantity};
use crate::feature::FEATURES;
use crate::port::PortInfo;

const ILL_CONDITIONED: &str = "ill-conditioned, and so required at --exact only";

/// The results of a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// What was checked.
    pub port: PortInfo,
    /// How closely exact recordings were compared.
    pub level: Level,
    /// Each case's result.
    pub results: Vec<CaseResult>,
    /// How long the run took.
    pub duration: Duration,
    /// The words of the command that made the run, without those that pick cases. Without them, a report gives no
    /// command to rerun a case.
    pub command: Vec<String>,
}

impl Report {
    pub(crate) fn new(
        port: PortInfo,
        level: Level,
        results: Vec<CaseResult>,
        duration: Duration,
    ) -> Self {
        Self { port, level, results, duration, command: Vec::new() }
    }

    /// How many cases have this status.
    pub fn count(&self, status: Status) -> usize {
        self.results.iter().filter(|result| result.status == status).count()
    }

    /// How many cases make the run fail.
    pub fn failed(&self) -> usize {
        self.results.iter().filter(|result| result.status.is_failure()).count()
    }

    /// Whether no case failed. A run in which every case is unsupported has checked nothing, and is no success.
    pub fn is_success(&self) -> bool {
        self.failed() == 0 && !self.checked_nothing()
    }

    fn checked_nothing(&self) -> bool {
        !self.results.is_empty() && self.count(Status::Unsupported) == self.results.len()
    }

    /// The largest error of each quantity, and the first case that has it. Ill-conditioned cases that differ are left
    /// out.
    pub fn worst(&self) -> BTreeMap<Quantity, (f64, &CaseResult)> {
        let mut worst = BTreeMap::new();
        for result in self.results.iter().filter(|result| result.status != Status::IllConditioned) {
            for (&quantity, &error) in &result.worst {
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
        let id = result.case.id();
        let suite = result.case.suite().path().map(|path| path.display().to_string());
        let picks =
            suite.into_iter().chain(["--filter".into(), format!("{}::{}", id.file, id.case)]);
        let words: Vec<String> =
            self.command.iter().cloned().chain(picks).map(|word| quote(&word)).collect();
        (!self.command.is_empty()).then(|| words.join(" "))
    }

    /// What a reader has to know about all that was not compared in full.
    pub fn notes(&self) -> Vec<String> {
        let compared = || self.results.iter().filter(|result| result.problem.is_none());
        let without_detail = compared().filter(|result| result.without_detail).count();
        let rounded = compared()
            .filter(|result| result.level != self.level && !result.worst.is_empty())
            .count();
        let unknown =
            self.port.features.iter().flatten().filter(|name| !FEATURES.contains(&name.as_str()));
        let mut notes: Vec<String> = unknown
            .map(|name| format!("the handshake lists the feature {name:?}, which does not exist"))
            .collect();
        if without_detail > 0 {
            let cases = cases(without_detail);
            notes.push(format!("{cases} compared without the detail fields (masks, reports, stroke, style): the port has none"));
        }
        if rounded > 0 {
            notes.push(format!(
                "{} compared at the tolerances, not by bits: the recording is rounded",
                cases(rounded)
            ));
        }
        let exempt = self.results.iter().filter(|result| result.status == Status::IllConditioned);
        notes.extend(
            exempt.map(|result| format!("{} differs, but is {ILL_CONDITIONED}", result.case.id())),
        );
        if self.checked_nothing() {
            notes.push("the port supports none of these cases, so nothing was checked".into());
        }
        notes
    }
}

fn cases(count: usize) -> String {
    format!("{count} case{}", if count == 1 { "" } else { "s" })
}

/// A word as this platform's shell needs it.
fn quote(word: &str) -> String {
    let plain = |c: char| {
        c.is_ascii_alphanumeric() || "-_./:=+".contains(c) || (cfg!(windows) && c == '\\')
    };
    if !word.is_empty() && word.chars().all(plain) {
        word.to_owned()
    } else if cfg!(windows) {
        format!("\"{}\"", word.replace('"', "\"\""))
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
