//! The report as one page that needs no other file.
//!
//! All that comes from a suite or a port reaches the page as JSON, and the scripts set it as text.

mod data;
mod spec;

use std::slice;

use serde_json::{Value, json};

use super::{Report, Verdict};
use crate::explain::Poses;

/// The modules of the page, each after those that it needs while it loads.
const SCRIPTS: [&str; 12] = [
    include_str!("dom.js"),
    include_str!("data.js"),
    include_str!("pose.js"),
    include_str!("plot.js"),
    include_str!("viewer.js"),
    include_str!("case.js"),
    include_str!("rule.js"),
    include_str!("overview.js"),
    include_str!("search.js"),
    include_str!("report.js"),
    include_str!("ports.js"),
    include_str!("page.js"),
];

impl Report {
    /// The report as a self-contained HTML page.
    pub fn to_html(&self) -> String {
        page(slice::from_ref(self), &self.verdict(), &[])
    }
}

/// The page of one report or several. `table` is that of rules by ports.
pub(super) fn page(reports: &[Report], verdict: &Verdict, table: &[(&str, Vec<&str>)]) -> String {
    let room = Poses::TOTAL_ROOM / reports.len().max(1);
    let data = json!({
        "success": verdict.success,
        "verdict": verdict.to_string(),
        "table": table,
        "reports": Value::from_iter(reports.iter().map(|report| report.page_data(room))),
        "spec": spec::pages(),
    });
    // Without a `<`, nothing can end the element or open a comment in it.
    let data = data.to_string().replace('<', "\\u003c");
    // One file cannot import from another here, so the modules share a scope.
    let script = SCRIPTS.iter().flat_map(|script| script.split_inclusive('\n'));
    let script: String = script.filter(|line| !line.starts_with("import ")).collect();
    include_str!("page.html")
        .replacen("/*style*/", include_str!("page.css"), 1)
        .replacen("/*script*/", &script, 1)
        .replacen("/*data*/", &data, 1)
}
