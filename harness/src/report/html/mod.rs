//! The report as one page that needs no other file.
//!
//! All that comes from a suite or a port reaches the page as JSON, and the script sets it as text.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Report, describe};
use crate::recording::Call;
use crate::result::{CaseResult, Status};

const PAGE: &str = include_str!("page.html");

impl Report {
    /// The report as a self-contained HTML page.
    pub fn to_html(&self) -> String {
        let data = json!({
            "port": self.port.name,
            "level": self.level,
            "success": self.is_success(),
            "verdict": self.verdict().to_string(),
            "notes": self.notes(),
            "cases": Value::from_iter(self.results.iter().map(|result| self.case_data(result))),
        });
        // Without a `<`, nothing can end the element or open a comment in it.
        let data = data.to_string().replace('<', "\\u003c");
        PAGE.replacen("/*style*/", include_str!("page.css"), 1)
            .replacen("/*script*/", include_str!("page.js"), 1)
            .replacen("/*data*/", &data, 1)
    }

    fn case_data(&self, result: &CaseResult) -> Value {
        let has_passed = result.status == Status::Passed;
        json!({
            "id": result.case.id().to_string(),
            "status": result.status,
            "features": features(result),
            "message": describe(result),
            "rerun": self.rerun(result).filter(|_| !has_passed),
            "poses": result.divergence().map(|it| &it.poses),
        })
    }
}

/// The rows of the matrix in which a case counts: the features of the handshake, and how the case is played.
fn features(result: &CaseResult) -> BTreeSet<&'static str> {
    let plan = result.case.plan();
    let mut rows = result.case.open().features();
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
