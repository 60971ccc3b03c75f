//! The report for a terminal.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{ILL_CONDITIONED, Report, cases};
use crate::check::{CaseResult, Status};
use crate::compare::Level;
use crate::explain::{Explanation, cite};
use crate::json;

/// From this many explained failures on, the report sums up their rules.
const MANY_FAILURES: usize = 4;
/// How many rules it names then.
const COMMON_RULES: usize = 5;
/// How many of the reasons for which cases are unsupported it names.
const SHOWN_REASONS: usize = 10;

/// Why a case did not pass, in lines without indentation. Empty for one that did.
pub fn describe(result: &CaseResult) -> String {
    let mut lines: Vec<String> = result.problem.iter().cloned().collect();
    if result.status == Status::IllConditioned {
        lines.push(ILL_CONDITIONED.into());
    }
    if result.status == Status::UnexpectedPass {
        lines.push("passes, but is listed as a known failure: take it off the list".into());
    }
    lines.extend(Explanation::of(result).iter().flat_map(Explanation::lines));
    if matches!(result.status, Status::Failed | Status::KnownFailure) {
        lines.extend(result.case.case().rules.iter().map(|id| super::rules::cite(id)));
    }
    lines.join("\n")
}

fn common_rules_text(rules: &[(&str, usize)]) -> String {
    let heading = (!rules.is_empty()).then(|| "The rules that most failures point at\n".to_owned());
    let rows =
        rules.iter().map(|&(rule, count)| format!("{:>11}  {}\n", cases(count), cite(&[rule])));
    heading.into_iter().chain(rows).collect()
}

impl Report {
    /// The report for a terminal. Its last line is `N passed, N failed`.
    pub fn to_text(&self) -> String {
        let level = if self.level == Level::Exact { "by bits" } else { "at the tolerances" };
        let title = format!("Checked {} {level}\n", json::printable(&self.port.name));
        let notes = self.notes().iter().map(|note| format!("note: {note}\n")).collect();
        let common = self.common_rules();
        let sections = [
            title,
            self.failures(),
            common_rules_text(&common),
            self.unsupported(),
            self.worst_errors(),
            self.rules_text(common.iter().map(|&(rule, _)| rule)),
            notes,
            self.totals(),
        ];
        Vec::from_iter(sections.into_iter().filter(|section| !section.is_empty())).join("\n")
    }

    fn failures(&self) -> String {
        let failed: Vec<&CaseResult> =
            self.results.iter().filter(|result| result.status.is_failure()).collect();
        // A port that cannot start fails every case in the same words, which need saying once.
        let groups =
            failed.chunk_by(|a, b| a.problem.is_some() && a.problem == b.problem).map(|group| {
                let heads: String =
                    group.iter().map(|result| format!("FAIL {}\n", result.case.id())).collect();
                let rerun = self.rerun(group[0]).map(|command| format!("rerun: {command}"));
                let body = describe(group[0]);
                heads
                    + &body
                        .lines()
                        .chain(rerun.as_deref())
                        .map(|line| format!("  {line}\n"))
                        .collect::<String>()
            });
        Vec::from_iter(groups).join("\n")
    }

    /// The rules that most failures point at, each with the number of those. One mistake fails many cases, so the
    /// first is where to start.
    fn common_rules(&self) -> Vec<(&'static str, usize)> {
        let failed = self.results.iter().filter(|result| result.status == Status::Failed);
        let explanations = Vec::from_iter(failed.filter_map(Explanation::of));
        if explanations.len() < MANY_FAILURES {
            return Vec::new();
        }
        // For each rule, its place among the likely ones of each failure that names it.
        let mut named: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for rules in explanations.iter().map(|it| &it.causes[0].rules) {
            for (place, rule) in rules.iter().enumerate() {
                named.entry(rule).or_default().push(place);
            }
        }
        let mut named = Vec::from_iter(named.into_iter().filter(|(_, places)| places.len() > 1));
        named.sort_by_key(|(_, places)| (Reverse(places.len()), places.iter().sum::<usize>()));
        named.iter().take(COMMON_RULES).map(|(rule, places)| (*rule, places.len())).collect()
    }

    fn unsupported(&self) -> String {
        let mut reasons: BTreeMap<&str, usize> = BTreeMap::new();
        for result in self.results.iter().filter(|result| result.status == Status::Unsupported) {
            *reasons.entry(result.problem.as_deref().unwrap_or_default()).or_default() += 1;
        }
        let mut reasons = Vec::from_iter(reasons);
        reasons.sort_by_key(|&(_, count)| Reverse(count));
        // A young port lacks so much that the combinations would fill pages.
        let rest = reasons.split_off(reasons.len().min(SHOWN_REASONS));
        let rest = rest.iter().map(|(_, count)| count).sum();
        reasons.extend((rest > 0).then_some(("other reasons, which --format json lists", rest)));
        reasons
            .iter()
            .map(|&(reason, count)| format!("unsupported, {}: {reason}\n", cases(count)))
            .collect()
    }

    fn worst_errors(&self) -> String {
        let worst = self.worst();
        if worst.values().all(|&(error, _)| error == 0.0) {
            // Beside a failure in something other than a number, this would mislead.
            let telling = !worst.is_empty() && self.failed() == 0;
            return if telling { "Worst error: 0 in every quantity\n" } else { "" }.into();
        }
        let row = |[a, b, c, d, e]: [&str; 5]| {
            format!("{a:<20}{b:>11}{c:>11}{d:>9}  {e}").trim_end().to_owned() + "\n"
        };
        let rows = worst.iter().map(|(quantity, &(error, result))| {
            let tolerance = format!("{:.1e}", quantity.tolerance());
            if error == 0.0 {
                return row([quantity.label(), "0", &tolerance, "0%", ""]);
            }
            let used = match 100.0 * error / quantity.tolerance() {
                ..1.0 => "<1%".into(),
                percent @ ..1e5 => format!("{percent:.0}%"),
                _ => ">99999%".into(),
            };
            row([
                quantity.label(),
                &format!("{error:.1e}"),
                &tolerance,
                &used,
                &result.case.id().to_string(),
            ])
        });
        row(["Quantity", "Worst error", "Tolerance", "Used", "In"]) + &rows.collect::<String>()
    }

    fn totals(&self) -> String {
        let others = [
            (Status::Unsupported, "unsupported"),
            (Status::IllConditioned, "ill-conditioned"),
            (Status::KnownFailure, "known to fail"),
        ];
        let others = others
            .map(|(status, label)| (self.count(status), label))
            .into_iter()
            .filter(|&(n, _)| n > 0);
        let others: String = others.map(|(count, label)| format!("{count} {label}\n")).collect();
        format!("{others}{} passed, {} failed\n", self.count(Status::Passed), self.failed())
    }
}
