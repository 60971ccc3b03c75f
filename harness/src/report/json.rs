//! The report for programs.

use serde_json::{Value, json};

use super::{Report, describe};
use crate::check::{CaseResult, Status};
use crate::compare::{Difference, Mismatch};
use crate::explain::Explanation;
use crate::recording::number;

/// The version of the JSON report.
const VERSION: usize = 1;
/// How many differences are listed of one case.
const LISTED_DIFFERENCES: usize = 20;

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
        json!({
            "version": VERSION,
            "port": self.port,
            "level": self.level,
            "success": self.is_success(),
            "passed": self.count(Status::Passed),
            "failed": self.failed(),
            "unsupported": self.count(Status::Unsupported),
            "illConditioned": self.count(Status::IllConditioned),
            "knownFailures": self.count(Status::KnownFailure),
            "seconds": self.duration.as_secs_f64(),
            "notes": self.notes(),
            "worst": worst.collect::<Value>(),
            "rules": self.rules_json(),
            "cases": self.results.iter().map(|result| self.case_json(result)).collect::<Value>(),
        })
    }

    fn case_json(&self, result: &CaseResult) -> Value {
        let mut case = json!({
            "id": result.case.id().to_string(),
            "status": result.status,
            "level": result.level,
            "rules": result.case.case().rules,
            "withoutDetail": result.without_detail,
            "seconds": result.duration.as_secs_f64(),
        });
        if result.status != Status::Passed {
            case["message"] = describe(result).into();
            case["rerun"] = self.rerun(result).into();
        }
        if let Some(divergence) = &result.divergence {
            case["explanation"] = Explanation::of(result).map(|it| it.to_json()).into();
            case["differenceCount"] = divergence.count.into();
            case["differences"] =
                divergence.differences.iter().take(LISTED_DIFFERENCES).map(difference).collect();
        }
        case
    }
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
        Mismatch::DecimalComma => json!({ "kind": "decimalComma" }),
        Mismatch::Missing => json!({ "kind": "missing" }),
        Mismatch::Extra => json!({ "kind": "extra" }),
    };
    fields["sample"] = difference.sample.into();
    fields["path"] = json!(difference.path);
    fields
}
