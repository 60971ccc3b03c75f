//! Results by rule of the specification.

use openbone_spec::Rule;
use serde_json::{Value, json};

use super::Report;
use crate::check::Status;
use crate::json;

/// How many failing rules are named in a page's row.
const NAMED_RULES: usize = 3;

/// The line that points a failing case at its rule.
pub(super) fn cite(id: &str) -> String {
    match openbone_spec::rule(id) {
        Some(rule) => format!("rule {id} (spec/{}): {}", rule.page.file, rule.summary()),
        None => format!("rule {}", json::printable(id)),
    }
}

/// How the cases of one rule went.
struct Tally {
    rule: &'static Rule,
    passed: usize,
    failed: usize,
    unsupported: usize,
}

impl Tally {
    /// A rule passes only if all its cases ran and passed.
    fn status(&self) -> Status {
        match (self.failed, self.unsupported) {
            (0, 0) => Status::Passed,
            (0, _) => Status::Unsupported,
            _ => Status::Failed,
        }
    }
}

impl Report {
    /// The rules that have a verdict in this run, in the specification's order.
    fn tallies(&self) -> Vec<Tally> {
        let tally = |rule: &'static Rule| {
            let mut tally = Tally { rule, passed: 0, failed: 0, unsupported: 0 };
            for result in self
                .results
                .iter()
                .filter(|result| result.case.case().rules.iter().any(|id| id == rule.id))
            {
                match result.status {
                    Status::Passed | Status::UnexpectedPass => tally.passed += 1,
                    Status::Failed | Status::KnownFailure => tally.failed += 1,
                    Status::Unsupported => tally.unsupported += 1,
                    Status::IllConditioned => {}
                }
            }
            (tally.passed + tally.failed + tally.unsupported > 0).then_some(tally)
        };
        openbone_spec::rules().iter().filter_map(tally).collect()
    }

    pub(super) fn rules_json(&self) -> Value {
        let rule = |tally: &Tally| {
            json!({
                "id": tally.rule.id,
                "page": tally.rule.page.file,
                "status": tally.status(),
                "passed": tally.passed,
                "failed": tally.failed,
                "unsupported": tally.unsupported,
            })
        };
        self.tallies().iter().map(rule).collect()
    }

    /// One line if every rule passes, and otherwise a row for each page and the rule to work on: the first of
    /// `suspects` that fails, or else the first in the specification.
    pub(super) fn rules_text<'a>(&self, mut suspects: impl Iterator<Item = &'a str>) -> String {
        let tallies = self.tallies();
        let first = |status| tallies.iter().find(|tally| tally.status() == status);
        let suspect = suspects.find_map(|id| {
            tallies.iter().find(|tally| tally.rule.id == id && tally.status() == Status::Failed)
        });
        let Some(next) =
            suspect.or_else(|| first(Status::Failed)).or_else(|| first(Status::Unsupported))
        else {
            return match tallies.len() {
                0 => String::new(),
                count => format!("Rules: {count} of {count} pass\n"),
            };
        };
        let rows: String =
            tallies.chunk_by(|a, b| a.rule.page.file == b.rule.page.file).map(page_row).collect();
        format!(
            "{:<22}{:>12}\n{rows}next: obone explain {}\n",
            "Page", "Rules passed", next.rule.id
        )
    }
}

fn page_row(tallies: &[Tally]) -> String {
    let with = |status| tallies.iter().filter(move |tally| tally.status() == status);
    let mut remarks = Vec::from_iter(
        with(Status::Failed).take(NAMED_RULES).map(|tally| tally.rule.id.to_owned()),
    );
    if let more @ 1.. = with(Status::Failed).skip(NAMED_RULES).count() {
        remarks.push(format!("{more} more"));
    }
    if let Some(first) = remarks.first_mut() {
        first.insert_str(0, "failing: ");
    }
    if let unsupported @ 1.. = with(Status::Unsupported).count() {
        remarks.push(format!("{unsupported} unsupported"));
    }
    let score = format!("{} of {}", with(Status::Passed).count(), tallies.len());
    format!("{:<22}{score:>12}  {}", tallies[0].rule.page.title(), remarks.join(", "))
        .trim_end()
        .to_owned()
        + "\n"
}
