//! The runs of several ports on the same cases, side by side.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::rules::Tally;
use super::{Report, Verdict, html, junit};
use crate::result::Status;

/// The reports of one port or several. For one, each form is that of its own report.
#[derive(Clone, Debug)]
pub struct Reports(pub Vec<Report>);

/// How a port stands on a rule, in a word.
fn cell(tally: Option<&Tally>) -> &'static str {
    match tally.map(|tally| (tally.status(), tally.is_cause)) {
        Some((Status::Passed, _)) => "pass",
        Some((Status::Failed, true)) => "FAIL",
        Some((Status::Failed, false)) => "held back",
        Some(_) => "unsupported",
        None => "-",
    }
}

impl Reports {
    /// They succeed if each one does.
    pub fn verdict(&self) -> Verdict {
        let failing = Vec::from_iter(self.0.iter().filter(|it| !it.is_success()).map(Report::name));
        match (&self.0[..], failing.is_empty()) {
            ([one], _) => one.verdict(),
            (all, true) => {
                Verdict { success: true, reason: format!("all {} ports pass", all.len()) }
            }
            (_, false) => Verdict {
                success: false,
                reason: format!("{} did not pass", failing.join(" and ")),
            },
        }
    }

    /// A row for each rule that has a verdict for some port, with a cell for each port.
    pub(super) fn table(&self) -> Vec<(&'static str, Vec<&'static str>)> {
        let by_rule =
            |report: &Report| report.tallies().into_iter().map(|it| (it.rule.id, it)).collect();
        let ports: Vec<HashMap<&str, Tally>> = self.0.iter().map(by_rule).collect();
        let rules = openbone_spec::rules()
            .iter()
            .filter(|rule| ports.iter().any(|it| it.contains_key(rule.id)));
        rules
            .map(|rule| (rule.id, ports.iter().map(|port| cell(port.get(rule.id))).collect()))
            .collect()
    }

    /// Each [report](Report::to_text), and then a table of the rules that not every port passes.
    pub fn to_text(&self, verbose: bool) -> String {
        if let [one] = &self.0[..] {
            return one.to_text(verbose);
        }
        let names = Vec::from_iter(self.0.iter().map(Report::name));
        let (agreed, rows): (Vec<_>, Vec<_>) =
            self.table().into_iter().partition(|(_, cells)| cells.iter().all(|&it| it == "pass"));
        let row = |first: &str, cells: Vec<String>| {
            let padded = cells.iter().zip(&names).map(|(cell, name)| {
                format!("  {cell:<0$}", name.chars().count().max("unsupported".len()))
            });
            format!("{first:<32}{}", padded.collect::<String>()).trim_end().to_owned() + "\n"
        };
        let counts =
            |count: fn(&Report) -> usize| self.0.iter().map(|it| count(it).to_string()).collect();
        let mut table = row("Rule", names.clone());
        table.extend(
            rows.iter().map(|(id, cells)| row(id, cells.iter().map(|&it| it.into()).collect())),
        );
        if !agreed.is_empty() {
            table += &row(&format!("The other {}", agreed.len()), vec!["pass".into(); names.len()]);
        }
        table += &row("Cases passed", counts(|it| it.count(Status::Passed)));
        table += &row("Cases failed", counts(Report::failed));

        let passed: usize = self.0.iter().map(|it| it.count(Status::Passed)).sum();
        let failed: usize = self.0.iter().map(Report::failed).sum();
        let reports: String = self.0.iter().map(|it| it.to_text(verbose) + "\n").collect();
        format!("{reports}{table}\n{}\n{passed} passed, {failed} failed\n", self.verdict())
    }

    /// The [reports](Report::to_json) under `ports`, and the table under `rules`.
    pub fn to_json(&self) -> Value {
        if let [one] = &self.0[..] {
            return one.to_json();
        }
        let row = |(id, cells): (&str, Vec<&str>)| {
            let ports =
                self.0.iter().map(Report::name).zip(cells.iter().map(|it| it.to_lowercase()));
            json!({ "id": id, "ports": Value::from_iter(ports) })
        };
        let Verdict { success, reason } = self.verdict();
        json!({
            "version": super::json::VERSION,
            "success": success,
            "reason": reason,
            "rules": Value::from_iter(self.table().into_iter().map(row)),
            "ports": Value::from_iter(self.0.iter().map(Report::to_json)),
        })
    }

    /// One file of JUnit XML, in which each port is a package.
    pub fn to_junit(&self) -> String {
        match &self.0[..] {
            [one] => one.to_junit(),
            all => junit::to_xml("obone", all),
        }
    }

    /// One self-contained HTML page.
    pub fn to_html(&self) -> String {
        html::page(&self.0, &self.verdict(), &self.table())
    }
}
