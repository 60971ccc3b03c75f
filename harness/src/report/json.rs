//! The report for programs.

use serde_json::{Value, json};

use super::{Report, Verdict, describe};
use crate::compare::{Difference, Mismatch};
use crate::explain::Explanation;
use crate::recording::number;
use crate::result::{Blame, CaseResult, Cause, Status, Tier};

/// The version of the JSON report.
pub(super) const VERSION: usize = 1;

impl Report {
    /// The report for programs.
    pub fn to_json(&self) -> Value {
        let worst = self.worst().into_iter().map(|(quantity, (error, result))| {
            json!({
                "quantity": quantity,
                "error": number::to_value(error),
                "tolerance": quantity.tolerance(),
                "used": number::to_value(error / quantity.tolerance()),
                "case": result.case.id().to_string(),
            })
        });
        let tier = |tier| {
            let [passed, failed] = self.tier_counts(tier);
            json!({ "passed": passed, "failed": failed })
        };
        let cases = self.results.iter().zip(self.causes_by_result());
        let Verdict { success, reason } = self.verdict();
        json!({
            "version": VERSION,
            "port": self.port,
            "name": self.name(),
            "level": self.level,
            "success": success,
            "reason": reason,
            "passed": self.count(Status::Passed),
            "failed": self.failed(),
            "unsupported": self.count(Status::Unsupported),
            "illConditioned": self.count(Status::IllConditioned),
            "knownFailures": self.count(Status::KnownFailure),
            "outsideGate": self.spared(),
            "tiers": { "ordinary": tier(Tier::Ordinary), "degenerate": tier(Tier::Degenerate) },
            "rulesHeld": self.held(),
            "rulesTotal": openbone_spec::rules().len(),
            "causes": Value::from_iter(self.causes().iter().map(|cause| self.cause_json(cause))),
            "unexplained": Value::from_iter(self.unexplained().map(|it| it.case.id().to_string())),
            "documents": self.documents,
            "seconds": self.duration.as_secs_f64(),
            "notes": self.notes(),
            "worst": worst.collect::<Value>(),
            "rules": self.rules_json(),
            "cases": cases.map(|(result, cause)| self.case_json(result, cause)).collect::<Value>(),
        })
    }

    fn cause_json(&self, cause: &Cause) -> Value {
        let results = || cause.cases.iter().map(|&index| &self.results[index]);
        json!({
            "rule": cause.rule().map(|rule| rule.id),
            "breach": if let Blame::Breach(breach) = cause.blame { Some(breach) } else { None },
            "summary": cause.words().1,
            "tier": results().filter_map(|result| result.tier).min(),
            "cases": Value::from_iter(results().map(|result| result.case.id().to_string())),
            "documents": cause.documents,
            "alternatives": Value::from_iter(cause.alternatives.iter().map(|rule| rule.id)),
            "evidence": cause.evidence,
        })
    }

    fn case_json(&self, result: &CaseResult, cause: Option<&Cause>) -> Value {
        let mut case = json!({
            "id": result.case.id().to_string(),
            "status": result.status,
            "failsRun": self.counts_against(result),
            "tier": result.tier,
            "level": result.level,
            "rules": result.case.case().rules,
            "withoutDetail": result.without_detail,
            "seconds": result.duration.as_secs_f64(),
        });
        if result.status != Status::Passed {
            case["message"] = describe(result).into();
            case["rerun"] = self.rerun(result).into();
        }
        if let Some(divergence) = result.divergence() {
            case["explanation"] = explanation(&divergence.explanation, cause);
            case["differenceCount"] = divergence.count.into();
            case["differences"] = divergence.differences.iter().map(difference).collect();
        }
        case
    }
}

fn explanation(explanation: &Explanation, cause: Option<&Cause>) -> Value {
    let rules =
        cause.iter().flat_map(|cause| cause.rule().into_iter().chain(cause.alternatives.clone()));
    let rules = Vec::from_iter(rules.map(|rule| rule.id));
    let origins = explanation.origins.iter().map(|it| {
        json!({ "culprit": it.culprit, "summary": it.headline, "details": it.details, "rules": rules })
    });
    json!({ "step": explanation.step, "t": explanation.t.map(number::to_value), "causes": Value::from_iter(origins) })
}

fn difference(difference: &Difference) -> Value {
    let mut fields = match &difference.mismatch {
        &Mismatch::Number { quantity, expected, actual, error, ulps } => json!({
            "kind": "number",
            "quantity": quantity,
            "expected": number::to_value(expected),
            "actual": number::to_value(actual),
            "error": number::to_value(error),
            "ulps": ulps,
        }),
        Mismatch::Value { expected, actual } => {
            json!({ "kind": "value", "expected": expected, "actual": actual })
        }
        Mismatch::Length { expected, actual } => {
            json!({ "kind": "length", "expected": expected, "actual": actual })
        }
        Mismatch::DecimalComma { expected, actual } => {
            json!({ "kind": "decimalComma", "expected": expected, "actual": actual })
        }
        Mismatch::Missing => json!({ "kind": "missing" }),
        Mismatch::Extra => json!({ "kind": "extra" }),
    };
    fields["sample"] = difference.sample.into();
    fields["path"] = json!(difference.path);
    fields
}
