//! Lists of the cases that a port is known to fail.

use std::collections::{HashMap, HashSet};

use openbone_runtime::decode_text;

use super::Patterns;
use crate::recording::ReadError;
use crate::result::{Breach, CaseResult, Status};
use crate::suite::{SuiteCase, lines};

/// A list with a [pattern](Patterns) a line. `#` starts a comment line, and `!` an exception to all other lines.
#[derive(Clone, Debug, Default)]
pub struct KnownFailures {
    lines: Vec<String>,
    /// Both count their patterns by the lines.
    entries: Patterns,
    exceptions: Patterns,
}

/// A list after a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Update {
    /// The new list.
    pub list: KnownFailures,
    /// How many lines it has gained.
    pub added: usize,
    /// How many it has lost.
    pub removed: usize,
}

enum Line<'a> {
    Comment,
    Entry(&'a str),
    Exception(&'a str),
}

fn parse(line: &str) -> Line<'_> {
    // Files that were joined have a byte-order mark within.
    match line.trim_start_matches('\u{feff}').trim() {
        text if text.is_empty() || text.starts_with('#') => Line::Comment,
        text => text.strip_prefix('!').map_or(Line::Entry(text), Line::Exception),
    }
}

impl KnownFailures {
    /// Reads a list for these cases.
    pub fn from_bytes(bytes: &[u8], cases: &[SuiteCase]) -> Result<Self, ReadError> {
        let text = decode_text(bytes).map_err(|error| ReadError(error.to_string()))?;
        Ok(Self::new(lines(&text).map(str::to_owned).collect(), cases))
    }

    fn new(lines: Vec<String>, cases: &[SuiteCase]) -> Self {
        let [entries, exceptions] = [false, true].map(|wants_exceptions| {
            let texts = lines.iter().map(|line| match (parse(line), wants_exceptions) {
                (Line::Entry(text), false) | (Line::Exception(text), true) => Some(text),
                _ => None,
            });
            Patterns::sparse(texts, cases)
        });
        Self { lines, entries, exceptions }
    }

    /// The file.
    pub fn to_text(&self) -> String {
        self.lines.iter().flat_map(|line| [line, "\n"]).collect()
    }

    /// Sets a result's status by whether its case is listed. No list excuses a port that does not start.
    pub fn judge(&self, result: &mut CaseResult) {
        let is_listed = result.breach() != Some(Breach::NoStart) && self.contains(&result.case);
        result.is_listed = is_listed;
        result.status = match (result.status, is_listed) {
            (Status::Passed | Status::UnexpectedPass, true) => Status::UnexpectedPass,
            (Status::Passed | Status::UnexpectedPass, false) => Status::Passed,
            (Status::Failed | Status::KnownFailure, true) => Status::KnownFailure,
            (Status::Failed | Status::KnownFailure, false) => Status::Failed,
            (other, _) => other,
        };
    }

    fn contains(&self, case: &SuiteCase) -> bool {
        !self.lines.is_empty()
            && self.entries.matching(case).next().is_some()
            && self.exceptions.matching(case).next().is_none()
    }

    /// Whether an entry names this rule.
    pub(crate) fn has_rule(&self, id: &str) -> bool {
        !self.entries.matching_name(id).is_empty() && self.exceptions.matching_name(id).is_empty()
    }

    /// The entries that name none of these cases.
    pub fn unmatched(&self, cases: &[SuiteCase]) -> impl Iterator<Item = &str> {
        let matched: HashSet<usize> =
            cases.iter().flat_map(|it| self.entries.matching(it)).collect();
        self.lines.iter().enumerate().filter_map(move |(index, line)| match parse(line) {
            Line::Entry(text) if !matched.contains(&index) => Some(text),
            _ => None,
        })
    }

    /// The list after a run of some of `all` the cases: it names those that failed, and none that passed. What it says
    /// of any other case stays as it is, and so do its comments.
    pub fn updated(&self, results: &[CaseResult], all: &[SuiteCase]) -> Update {
        let passed: HashMap<_, bool> = results
            .iter()
            .filter_map(|result| match result.status {
                _ if result.breach() == Some(Breach::NoStart) => None,
                Status::Passed | Status::UnexpectedPass => Some((result.case.id(), true)),
                Status::Failed | Status::KnownFailure => Some((result.case.id(), false)),
                Status::Unsupported | Status::IllConditioned => None,
            })
            .collect();
        // A line goes if it is wrong about one case, and is needed for none that this run knows nothing of.
        let (mut wrong, mut needed) = (HashSet::new(), HashSet::new());
        for case in all {
            let (outcome, is_whole) = (passed.get(case.id()), case.suite().is_whole());
            let entries = self.entries.matching(case).map(|line| (line, true));
            for (line, is_entry) in
                entries.chain(self.exceptions.matching(case).map(|it| (it, false)))
            {
                wrong.extend((outcome == Some(&is_entry)).then_some(line));
                let may_name_others = !self.names_alone(line, case)
                    && (!is_whole
                        || self.lines[line].trim_start_matches(['!', ' ']).starts_with("*::"));
                needed.extend((outcome.is_none() || may_name_others).then_some(line));
            }
        }
        let stays = |(line, _): &(usize, &String)| !wrong.contains(line) || needed.contains(line);
        let kept = self.lines.iter().enumerate().filter(stays).map(|(_, line)| line.clone());
        let kept = Self::new(kept.collect(), all);

        let mut seen = HashSet::new();
        let added = results.iter().map(|it| &it.case).filter(|case| seen.insert(case.id()));
        let added = added.filter_map(|case| match (passed.get(case.id())?, kept.contains(case)) {
            (true, true) => Some(format!("!{}", case.id().pattern(true))),
            (false, false) => Some(case.id().pattern(true)),
            _ => None,
        });
        let added = Vec::from_iter(added);
        let (gained, removed) = (added.len(), self.lines.len() - kept.lines.len());
        Update { list: Self::new([kept.lines, added].concat(), all), added: gained, removed }
    }

    /// Whether a line is the name of this case, and so of no other in its suite.
    fn names_alone(&self, line: usize, case: &SuiteCase) -> bool {
        let (Line::Entry(text) | Line::Exception(text)) = parse(&self.lines[line]) else {
            return false;
        };
        let id = case.id();
        [id.pattern(true), id.pattern(false), id.to_string()].iter().any(|name| name == text)
    }
}
