//! Picks cases: by pattern, by shard, and as known failures.

use std::collections::HashSet;
use std::str::FromStr;

use globset::{GlobBuilder, GlobMatcher};

use super::{CaseResult, Status};
use crate::json;
use crate::suite::SuiteCase;

/// A glob, or a text to be taken literally, that names cases.
///
/// It is tried on `suite::file::case`, on every run of those three parts, and on the ids of the case's rules.
#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    /// `None` for a text that is no glob, such as a name with a lone `[`.
    glob: Option<GlobMatcher>,
}

impl Pattern {
    /// Any text is a pattern.
    pub fn new(text: &str) -> Self {
        let glob = text
            .contains(['*', '?', '[', '{'])
            .then(|| GlobBuilder::new(text).backslash_escape(true).build());
        Self {
            text: text.to_owned(),
            glob: glob.and_then(Result::ok).map(|glob| glob.compile_matcher()),
        }
    }

    /// Whether it names this case.
    pub fn matches(&self, case: &SuiteCase) -> bool {
        let id = case.id();
        let parts = [id.suite.as_str(), &id.file, &id.case];
        let runs = [0..3, 0..2, 1..3, 0..1, 1..2, 2..3].map(|run| parts[run].join("::"));
        let mut names = runs.iter().chain(&case.case().rules);
        names.any(|name| {
            *name == self.text || self.glob.as_ref().is_some_and(|glob| glob.is_match(name))
        })
    }
}

/// One of several equal parts of a run, written `I/N` with `I` from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Every `N`th case from the `I`th on, which spreads the slow recordings over all shards.
    pub fn select(self, cases: Vec<SuiteCase>) -> Vec<SuiteCase> {
        cases.into_iter().skip(self.index - 1).step_by(self.count).collect()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err("a shard is I/N with I from 1 to N, such as 2/4"),
        }
    }
}

/// A list of the cases that a port is known to fail: a [`Pattern`] a line, and `#` before a comment line.
#[derive(Clone, Debug, Default)]
pub struct KnownFailures {
    /// Every line, with its pattern unless it is blank or a comment.
    lines: Vec<(String, Option<Pattern>)>,
}

impl KnownFailures {
    /// Reads a list, in any encoding that an editor saves.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let text = json::decode(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes));
        let line = |line: &str| {
            let entry = line.trim_start_matches('\u{feff}').trim();
            (
                line.to_owned(),
                (!entry.is_empty() && !entry.starts_with('#')).then(|| Pattern::new(entry)),
            )
        };
        Self { lines: text.lines().map(line).collect() }
    }

    /// Sets a result's status by whether its case is listed.
    pub fn judge(&self, result: &mut CaseResult) {
        result.status = match (result.status, self.contains(&result.case)) {
            (Status::Passed | Status::UnexpectedPass, true) => Status::UnexpectedPass,
            (Status::Passed | Status::UnexpectedPass, false) => Status::Passed,
            (Status::Failed | Status::KnownFailure, true) => Status::KnownFailure,
            (Status::Failed | Status::KnownFailure, false) => Status::Failed,
            (other, _) => other,
        };
    }

    fn contains(&self, case: &SuiteCase) -> bool {
        self.patterns().any(|pattern| pattern.matches(case))
    }

    /// The entries that name none of these cases.
    pub fn unmatched<'a>(&'a self, cases: &'a [SuiteCase]) -> impl Iterator<Item = &'a str> {
        let unmatched =
            self.patterns().filter(|pattern| !cases.iter().any(|case| pattern.matches(case)));
        unmatched.map(|pattern| pattern.text.as_str())
    }

    /// The list's text after a run: without the entries that name a case that passed, and with every case that
    /// failed. Comments stay, and so do the entries for cases that did not run.
    pub fn updated(&self, results: &[CaseResult]) -> String {
        let passed = || {
            results
                .iter()
                .filter(|result| matches!(result.status, Status::Passed | Status::UnexpectedPass))
        };
        let stale = |pattern: &Pattern| passed().any(|result| pattern.matches(&result.case));
        let mut kept = self.clone();
        kept.lines.retain(|(_, pattern)| !pattern.as_ref().is_some_and(stale));

        let failed = results
            .iter()
            .filter(|result| matches!(result.status, Status::Failed | Status::KnownFailure));
        let mut seen = HashSet::new();
        let added =
            failed.filter(|result| !kept.contains(&result.case) && seen.insert(result.case.id()));
        let lines = kept.lines.iter().map(|(line, _)| line.clone());
        lines
            .chain(added.map(|result| result.case.id().to_string()))
            .map(|line| line + "\n")
            .collect()
    }

    fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.lines.iter().filter_map(|(_, pattern)| pattern.as_ref())
    }
}
