//! The report for a terminal.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use openbone_words::{counted, excerpt, indented};

use super::{Report, describe};
use crate::compare::Level;
use crate::result::{Blame, Breach, CaseResult, Cause, Status, Tier};

/// How many of the reasons for which cases are unsupported it names.
const SHOWN_REASONS: usize = 10;
/// How many characters of a failure are shown where it gets one line.
const BRIEF: usize = 140;

impl Cause {
    /// Its name, and its sentence.
    pub(super) fn words(&self) -> (String, String) {
        match self.blame {
            Blame::Rule(rule) => (format!("{} (spec/{})", rule.id, rule.page.file), rule.summary()),
            Blame::Breach(breach) => (breach.summary().0.into(), breach.summary().1.into()),
        }
    }
}

impl Report {
    /// The report for a terminal. It tells one failure of each cause in full, and the others too if `verbose`. Its last
    /// line is `N passed, N failed`, or for a hunt `N agreed, N disagreed`.
    pub fn to_text(&self, verbose: bool) -> String {
        let causes = self.causes();
        let title = match causes.len() {
            0 => String::new(),
            1 => "1 cause\n".into(),
            count => format!("{count} causes, in the order to fix them\n"),
        };
        let mut sections = vec![self.headline() + "\n", title];
        sections.extend(causes.iter().zip(1..).map(|(cause, number)| self.cause(cause, number)));
        for (cause, number) in causes.iter().zip(1..) {
            // Without a port, no case has anything of its own to tell.
            let others =
                cause.cases[1..].iter().filter(|_| cause.blame != Blame::Breach(Breach::NoStart));
            let title = format!("The other failures of cause {number}");
            sections.push(self.listed(&title, others.map(|&index| &self.results[index]), verbose));
        }
        let unexplained = Vec::from_iter(self.unexplained());
        let in_full = verbose || unexplained.len() <= 3;
        let stale = self.results.iter().filter(|result| result.status == Status::UnexpectedPass);
        sections.extend([
            self.listed("Failures that fit no cause", unexplained.into_iter(), in_full),
            self.listed("Known failures that now pass", stale, verbose),
            self.unsupported(),
            self.worst_errors(),
            self.rules_text(),
            self.notes().iter().map(|note| format!("note: {note}\n")).collect(),
            self.totals(&causes),
        ]);
        Vec::from_iter(sections.into_iter().filter(|section| !section.is_empty())).join("\n")
    }

    /// How much a cause accounts for.
    pub(super) fn extent(&self, cause: &Cause) -> String {
        let is_degenerate = |&&index: &&usize| self.results[index].tier == Some(Tier::Degenerate);
        let degenerate = cause.cases.iter().filter(is_degenerate).count();
        let tier = match (cause.documents, degenerate) {
            _ if cause.rule().is_none() => String::new(),
            (_, 0) => String::new(),
            (Some(_), _) => ", with a degenerate finding".into(),
            (None, 1) if cause.cases.len() == 1 => ", degenerate".into(),
            (None, count) if count == cause.cases.len() => ", all degenerate".into(),
            (None, count) => format!(", {count} of them degenerate"),
        };
        cause.documents.map_or(counted(cause.cases.len(), "case"), |it| counted(it, "document"))
            + &tier
    }

    fn cause(&self, cause: &Cause, number: usize) -> String {
        let (name, sentence) = cause.words();
        let mut lines = vec![sentence];
        lines.extend(cause.evidence.iter().cloned());
        if !cause.alternatives.is_empty() {
            let rules = Vec::from_iter(cause.alternatives.iter().map(|rule| rule.id));
            lines.push(format!("The evidence fits these nearly as well: {}.", rules.join(", ")));
        }
        lines.push(self.in_full(&self.results[cause.cases[0]]));
        format!("{number}. {name}: {}\n{}", self.extent(cause), indented(&lines.join("\n"), 3))
    }

    fn in_full(&self, result: &CaseResult) -> String {
        let case = &result.case;
        let document = self
            .documents
            .as_ref()
            .and(case.suite().path())
            .and_then(|path| path.ancestors().nth(3));
        let document =
            document.map(|root| format!("document: {}", root.join(case.document_path()).display()));
        let rerun = self.rerun(result).map(|command| format!("rerun: {command}"));
        let lines = Vec::from_iter([Some(describe(result)), document, rerun].into_iter().flatten());
        format!("FAIL {}\n{}", case.id(), indented(&lines.join("\n"), 2))
    }

    fn listed<'a>(
        &self,
        title: &str,
        results: impl Iterator<Item = &'a CaseResult>,
        in_full: bool,
    ) -> String {
        let entry = |result: &CaseResult| match in_full {
            true => self.in_full(result),
            false => {
                let brief = excerpt(describe(result).lines().next().unwrap_or_default(), BRIEF);
                format!("FAIL {}: {brief}\n", result.case.id())
            }
        };
        match results.map(entry).collect::<String>() {
            entries if entries.is_empty() => entries,
            entries => format!("{title}\n{}", indented(&entries, 3)),
        }
    }

    fn unsupported(&self) -> String {
        let mut reasons: BTreeMap<&str, usize> = BTreeMap::new();
        for reason in self.results.iter().filter_map(|result| result.lacking.as_deref()) {
            *reasons.entry(reason).or_default() += 1;
        }
        let mut reasons = Vec::from_iter(reasons);
        reasons.sort_by_key(|&(_, count)| Reverse(count));
        // A young port lacks so much that the combinations would fill pages.
        let rest = reasons.split_off(reasons.len().min(SHOWN_REASONS));
        let rest = rest.iter().map(|(_, count)| count).sum();
        reasons.extend((rest > 0).then_some(("other reasons, which --format json lists", rest)));
        reasons
            .iter()
            .map(|&(reason, count)| format!("unsupported, {}: {reason}\n", counted(count, "case")))
            .collect()
    }

    /// How much room a port has left. Beside a failure this would only repeat it.
    fn worst_errors(&self) -> String {
        let worst = self.worst();
        if worst.is_empty() || self.results.iter().any(|result| result.failure.is_some()) {
            return String::new();
        }
        if worst.values().all(|&(error, _)| error == 0.0) {
            let how = if self.level == Level::Exact {
                "Every number has the same bits"
            } else {
                "Worst error: 0 in every quantity"
            };
            return format!("{how}\n");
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
                percent => format!("{percent:.0}%"),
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

    /// How many cases of a tier passed, and how many failed.
    pub(super) fn tier_counts(&self, tier: Tier) -> [usize; 2] {
        let of_tier = || self.results.iter().filter(move |result| result.tier == Some(tier));
        [
            of_tier().filter(|it| it.status == Status::Passed).count(),
            of_tier().filter(|it| self.is_wanting(it)).count(),
        ]
    }

    fn totals(&self, causes: &[Cause]) -> String {
        let next = causes.first().map_or_else(|| self.next_rule(), Cause::rule);
        let mut lines = Vec::from_iter(next.map(|rule| format!("next: obone explain {}", rule.id)));
        lines.push(self.verdict().to_string());
        lines.extend(self.count_lines());
        indented(&lines.join("\n"), 0)
    }

    /// The counts that end the text. The last is of what passed and what failed.
    pub(super) fn count_lines(&self) -> Vec<String> {
        let (others, last) = match &self.documents {
            Some(it) => (it.others(), format!("{} agreed, {} disagreed", it.agreed, it.disagreed)),
            None => {
                let unsupported = self.results.iter();
                let unsupported = unsupported
                    .filter(|it| it.status == Status::Unsupported && !self.is_wanting(it));
                let others = [
                    (unsupported.count(), "unsupported"),
                    (self.count(Status::IllConditioned), "ill-conditioned"),
                    (self.count(Status::KnownFailure), "known to fail"),
                    (self.spared(), "failed outside the gate"),
                ];
                (others.map(|(count, label)| (count, label.into())).into(), self.last_line())
            }
        };
        let mut lines = Vec::new();
        let [ordinary, degenerate] =
            [Tier::Ordinary, Tier::Degenerate].map(|tier| self.tier_counts(tier));
        if self.documents.is_none() && degenerate != [0; 2] && ordinary[1] + degenerate[1] > 0 {
            let tiers = [("ordinary", ordinary), ("degenerate", degenerate)];
            lines.extend(tiers.map(|(tier, [passed, failed])| {
                format!("{tier} cases: {passed} of {} pass", passed + failed)
            }));
        }
        let others = others.iter().filter(|(count, _)| *count > 0);
        lines.extend(others.map(|(count, label)| format!("{count} {label}")));
        lines.push(last);
        lines
    }

    pub(super) fn last_line(&self) -> String {
        format!("{} passed, {} failed", self.count(Status::Passed), self.failed())
    }
}
