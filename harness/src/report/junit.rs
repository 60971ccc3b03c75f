//! The report for CI servers.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Report, describe};
use crate::check::{CaseResult, Status};

impl Report {
    /// The report as JUnit XML. Whatever neither passed nor fails the run counts as skipped.
    pub fn to_junit(&self) -> String {
        let mut report = quick_junit::Report::new(self.port.name.as_str());
        report.set_time(self.duration);
        for results in self.results.chunk_by(|a, b| a.case.id().suite == b.case.id().suite) {
            let mut suite = TestSuite::new(results[0].case.id().suite.as_str());
            suite.add_test_cases(results.iter().map(|result| self.test_case(result)));
            report.add_test_suite(suite);
        }
        report.to_string().expect("writing to a string cannot fail")
    }

    fn test_case(&self, result: &CaseResult) -> TestCase {
        let mut status = match result.status {
            Status::Passed => TestCaseStatus::success(),
            status if status.is_failure() => TestCaseStatus::non_success(NonSuccessKind::Failure),
            _ => TestCaseStatus::skipped(),
        };
        if result.status != Status::Passed {
            let description = describe(result);
            let known = if result.status == Status::KnownFailure { "known failure: " } else { "" };
            status
                .set_message(format!("{known}{}", description.lines().next().unwrap_or_default()));
            let rerun = self.rerun(result).map(|command| format!("\nrerun: {command}"));
            status.set_description(description + &rerun.unwrap_or_default());
        }
        let id = result.case.id();
        let mut case = TestCase::new(id.case.as_str(), status);
        case.set_classname(format!("{}::{}", id.suite, id.file)).set_time(result.duration);
        if result.without_detail {
            case.set_system_out("compared without the detail fields");
        }
        case
    }
}
