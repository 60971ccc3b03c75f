//! One report as the page's scripts read it. `data.js` has the format.

use std::collections::BTreeSet;

use openbone_words::printable;
use serde_json::{Value, json};

use crate::compare::{Difference, Level, Mismatch};
use crate::recording::{Call, number};
use crate::report::{Report, describe};
use crate::result::{Blame, Breach, CaseResult, Cause, Status};
use crate::suite::OpenCase;

impl Report {
    /// Its pictures have about `room` coordinates in all.
    pub(super) fn page_data(&self, room: usize) -> Value {
        let causes = self.causes();
        // The cases of one file share what was read of it, as long as one of them is open.
        let mut open = None;
        let cases =
            self.results.iter().zip(self.causes_by_result()).zip(self.pictured(&causes, room));
        let cases = cases.map(|((result, cause), is_pictured)| {
            self.case_data(result, open.insert(result.case.open()), cause, is_pictured)
        });
        let rules =
            self.tallies().into_iter().map(|tally| match (tally.status(), tally.is_cause) {
                (Status::Failed, false) => (tally.rule.id, json!("heldBack")),
                (status, _) => (tally.rule.id, json!(status)),
            });
        let (verdict, mut totals) = (self.verdict(), self.count_lines());
        totals.rotate_right(1);
        json!({
            "name": self.name(),
            "success": verdict.success,
            "verdict": verdict.to_string(),
            "headline": self.headline(),
            "isHunt": self.documents.is_some(),
            "totals": totals,
            "notes": self.notes(),
            "causes": Value::from_iter(causes.iter().map(|cause| self.cause_data(cause))),
            "next": self.next_rule().filter(|_| causes.is_empty()).map(|rule| rule.id),
            "rules": Value::from_iter(rules),
            "worst": self.worst_data(),
            "cases": Value::from_iter(cases),
        })
    }

    /// For each result, whether its picture goes into the page: that of each cause's first case does, and then the
    /// smallest of the others while there is room.
    fn pictured(&self, causes: &[Cause], mut room: usize) -> Vec<bool> {
        let firsts: BTreeSet<usize> = causes.iter().map(|cause| cause.cases[0]).collect();
        let ranks = self.results.iter().enumerate().filter_map(|(index, result)| {
            let poses = result.divergence()?.poses.as_ref().filter(|it| it.json.is_some())?;
            Some((!firsts.contains(&index), result.status != Status::Failed, poses.size, index))
        });
        let mut pictured = vec![false; self.results.len()];
        for (is_other, _, size, index) in BTreeSet::from_iter(ranks) {
            if is_other && size > room {
                break;
            }
            room = room.saturating_sub(size);
            pictured[index] = true;
        }
        pictured
    }

    fn cause_data(&self, cause: &Cause) -> Value {
        let (name, sentence) = cause.words();
        let key = match cause.blame {
            Blame::Rule(rule) => json!(rule.id),
            Blame::Breach(breach) => json!(breach),
        };
        json!({
            "key": key,
            "name": cause.rule().map_or(name, |rule| rule.id.into()),
            "sentence": sentence,
            "extent": self.extent(cause),
            "tier": cause.rule().and(cause.cases.iter().filter_map(|&it| self.results[it].tier).min()),
            "evidence": cause.evidence,
            "alternatives": Vec::from_iter(cause.alternatives.iter().map(|rule| rule.id)),
            "neverRan": cause.blame == Blame::Breach(Breach::NoStart),
            "cases": cause.cases,
        })
    }

    /// How much room a port has left. By bits there is none, and beside a failure this would only repeat it.
    fn worst_data(&self) -> Value {
        if self.level == Level::Exact || self.results.iter().any(|it| it.failure.is_some()) {
            return json!([]);
        }
        let worst = self.worst().into_iter().filter(|(_, (error, _))| *error > 0.0);
        Value::from_iter(worst.map(|(quantity, (error, result))| {
            json!({
                "quantity": quantity.label(),
                "error": number::to_value(error),
                "tolerance": quantity.tolerance(),
                "id": result.case.id().to_string(),
            })
        }))
    }

    fn case_data(
        &self,
        result: &CaseResult,
        open: &OpenCase<'_>,
        cause: Option<&Cause>,
        is_pictured: bool,
    ) -> Value {
        let case = &result.case;
        let mut data = json!({
            "id": case.id().to_string(),
            "status": result.status,
            "failsRun": self.counts_against(result),
            "tier": result.tier,
            "features": features(open),
            "rules": Vec::from_iter(case.case().rules.iter().map(|id| printable(id))),
            "blamed": cause.and_then(Cause::rule).map(|rule| rule.id),
            "message": describe(result),
            "rerun": self.rerun(result),
        });
        if self.documents.is_some() {
            let root = case.suite().path().and_then(|path| path.ancestors().nth(3));
            let path = root.map(|root| root.join(case.document_path()));
            data["document"] = path.map(|path| printable(&path.to_string_lossy())).into();
        }
        if let Some(divergence) = result.divergence() {
            let differences = divergence.differences.iter().map(|it| difference(it, result.level));
            let poses = divergence.poses.as_ref();
            let json = poses.filter(|_| is_pictured).and_then(|it| it.json.as_deref());
            data["divergence"] = json!({
                "isExact": result.level == Level::Exact,
                "count": divergence.count,
                "differences": Value::from_iter(differences.take(SHOWN_DIFFERENCES)),
                "poses": json,
                "isLeftOut": poses.is_some() && json.is_none(),
            });
        }
        data
    }
}

/// How many differences of a case the page lists.
const SHOWN_DIFFERENCES: usize = 8;

/// The place, what is wrong there, and the tolerance if one applies.
fn difference(difference: &Difference, level: Level) -> Value {
    let tolerance = match difference.mismatch {
        Mismatch::Number { quantity, .. } if level != Level::Exact => Some(quantity.tolerance()),
        _ => None,
    };
    let dot = if difference.path.is_empty() { "" } else { "." };
    let place = format!("samples[{}]{dot}{}", difference.sample, difference.place());
    json!([place, difference.mismatch.to_string(), tolerance])
}

/// What a case counts under: the features of the handshake, and how it is played.
fn features(case: &OpenCase<'_>) -> BTreeSet<&'static str> {
    let plan = case.plan();
    let mut rows = case.features();
    rows.extend(plan.steps.iter().filter_map(|step| match step.call {
        Call::UseStateMachine { .. } => Some("state machines"),
        Call::Play { .. } => Some("timelines"),
        Call::SetAnimation { .. } | Call::AddAnimation { .. } => Some("tracks"),
        _ => None,
    }));
    rows.extend(plan.invalid.then_some("invalid documents"));
    if rows.is_empty() {
        rows.insert("setup pose alone");
    }
    rows
}
