//! Results by rule of the specification.

use std::collections::HashMap;

use openbone_spec::Rule;
use serde_json::{Value, json};

use super::Report;
use crate::result::Status;

/// How many failing rules are named in a page's row.
const NAMED_RULES: usize = 3;

/// How the cases that were written for one rule went.
pub(super) struct Tally {
    pub rule: &'static Rule,
    passed: usize,
    failed: usize,
    /// With those that passed without the detail fields, if the rule shows in those.
    unsupported: usize,
    /// It is among the causes. A rule's cases can also fail for the sake of another.
    pub is_cause: bool,
}

impl Tally {
    /// A rule passes only if all its cases ran in full and passed.
    pub fn status(&self) -> Status {
        match (self.failed + usize::from(self.is_cause), self.unsupported) {
            (0, 0) => Status::Passed,
            (0, _) => Status::Unsupported,
            _ => Status::Failed,
        }
    }
}

impl Report {
    /// The rules that have a verdict in this run, in the specification's order.
    pub(super) fn tallies(&self) -> Vec<Tally> {
        let rules = openbone_spec::rules();
        let new = |rule| Tally { rule, passed: 0, failed: 0, unsupported: 0, is_cause: false };
        let mut tallies: HashMap<&str, Tally> =
            rules.iter().map(|rule| (rule.id, new(rule))).collect();
        for result in &self.results {
            for id in &result.case.case().rules {
                let Some(tally) = tallies.get_mut(id.as_str()) else { continue };
                match result.status {
                    Status::Failed | Status::KnownFailure => tally.failed += 1,
                    Status::Unsupported => tally.unsupported += 1,
                    _ if result.without_detail && tally.rule.needs_detail() => {
                        tally.unsupported += 1
                    }
                    Status::Passed | Status::UnexpectedPass => tally.passed += 1,
                    Status::IllConditioned => {}
                }
            }
        }
        for rule in self.causes.iter().filter_map(|cause| cause.rule()) {
            tallies.entry(rule.id).and_modify(|tally| tally.is_cause = true);
        }
        let tallies = rules.iter().filter_map(|rule| tallies.remove(rule.id));
        tallies.filter(|it| it.passed + it.failed + it.unsupported > 0 || it.is_cause).collect()
    }

    /// Whether any case was written for a rule. Upstream's are not.
    fn has_rules(&self) -> bool {
        self.results.iter().any(|result| !result.case.case().rules.is_empty())
    }

    /// How many rules have been passed or failed.
    pub(super) fn held(&self) -> usize {
        self.tallies().iter().filter(|tally| tally.status() != Status::Unsupported).count()
    }

    /// The end of the headline.
    pub(super) fn rules_held(&self) -> String {
        match (self.has_rules(), self.held(), openbone_spec::rules().len()) {
            (false, ..) => String::new(),
            (true, held, all) if held == all => format!(", and held it to all {all} rules"),
            (true, held, all) => format!(", and held it to {held} of the {all} rules"),
        }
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

    /// The rule to work on when nothing new fails: the first that is known to, or else the first that is unsupported.
    /// One that passes in part comes last, since its other cases mostly wait for some other rule.
    pub(super) fn next_rule(&self) -> Option<&'static Rule> {
        let unsupported =
            self.tallies().into_iter().filter(|it| it.status() == Status::Unsupported);
        let unsupported = unsupported.min_by_key(|tally| tally.passed > 0);
        self.causes.iter().find_map(|cause| cause.rule()).or(unsupported.map(|tally| tally.rule))
    }

    /// One line if every rule passes, and otherwise a row for each page on which one does not.
    pub(super) fn rules_text(&self) -> String {
        if !self.has_rules() || !self.has_evidence() {
            return String::new();
        }
        let tallies = self.tallies();
        let passed = tallies.iter().filter(|tally| tally.status() == Status::Passed).count();
        let pages = tallies.chunk_by(|a, b| a.rule.page.file == b.rule.page.file);
        let rows =
            pages.filter(|page| page.iter().any(|it| it.status() != Status::Passed)).map(page_row);
        format!("Rules: {passed} of {} pass\n{}", tallies.len(), rows.collect::<String>())
    }
}

fn page_row(tallies: &[Tally]) -> String {
    let with = |status| tallies.iter().filter(move |tally| tally.status() == status);
    let causes = Vec::from_iter(with(Status::Failed).filter(|it| it.is_cause).map(|it| it.rule.id));
    let mut remarks = Vec::from_iter(causes.iter().take(NAMED_RULES).map(|&id| id.to_owned()));
    remarks
        .extend(causes.len().checked_sub(NAMED_RULES + 1).map(|more| format!("{} more", more + 1)));
    if let Some(first) = remarks.first_mut() {
        first.insert_str(0, "failing: ");
    }
    let others = [
        (with(Status::Failed).count() - causes.len(), "held back by other causes"),
        (with(Status::Unsupported).count(), "unsupported"),
    ];
    remarks.extend(
        others
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, label)| format!("{count} {label}")),
    );
    let score = format!("{} of {}", with(Status::Passed).count(), tallies.len());
    format!("   {:<22}{score:>8}  {}\n", tallies[0].rule.page.title(), remarks.join(", "))
}
