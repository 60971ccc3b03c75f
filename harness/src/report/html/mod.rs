//! The report as one page that needs no other file.
//!
//! All that comes from a suite or a port reaches the page as JSON, and the script sets it as text.

mod frames;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Report, describe};
use crate::check::{CaseResult, Status};
use crate::recording::Call;

const PAGE: &str = include_str!("page.html");
/// About how many coordinates the poses of all failures hold together, at some 8 bytes each.
const COORDINATES: usize = 2_000_000;

impl Report {
    /// The report as a self-contained HTML page.
    pub fn to_html(&self) -> String {
        let diverging = self.results.iter().filter(|result| result.divergence.is_some()).count();
        let room = COORDINATES / diverging.max(1);
        let data = json!({
            "port": self.port.name,
            "level": self.level,
            "success": self.is_success(),
            "notes": self.notes(),
            "cases": Value::from_iter(self.results.iter().map(|result| self.case_data(result, room))),
        });
        // Without a `<`, nothing can end the element or open a comment in it.
        let data = data.to_string().replace('<', "\\u003c");
        PAGE.replacen("/*style*/", include_str!("page.css"), 1)
            .replacen("/*script*/", include_str!("page.js"), 1)
            .replacen("/*data*/", &data, 1)
    }

    fn case_data(&self, result: &CaseResult, room: usize) -> Value {
        let has_passed = result.status == Status::Passed;
        json!({
            "id": result.case.id().to_string(),
            "status": result.status,
            "features": features(result),
            "message": describe(result),
            "rerun": self.rerun(result).filter(|_| !has_passed),
            "poses": frames::poses(result, room),
        })
    }
}

/// The rows of the matrix in which a case counts: the features of the handshake, and how the case is played.
fn features(result: &CaseResult) -> BTreeSet<&'static str> {
    let plan = result.case.plan();
    let mut rows = result.case.features();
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
