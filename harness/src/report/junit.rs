//! The report for CI servers.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Report, describe};
use crate::result::{CaseResult, Cause, Status};

/// Several reports as one file of JUnit XML.
pub(super) fn to_xml(name: &str, reports: &[Report]) -> String {
    let mut all = quick_junit::Report::new(name);
    all.set_time(reports.iter().map(|report| report.duration).sum());
    all.add_test_suites(reports.iter().flat_map(Report::test_suites));
    all.to_string().expect("writing to a string cannot fail")
}

impl Report {
    /// The report as JUnit XML. Whatever neither passed nor fails the run counts as skipped.
    pub fn to_junit(&self) -> String {
        to_xml(&self.name(), std::slice::from_ref(self))
    }

    fn test_suites(&self) -> Vec<TestSuite> {
        let verdict = self.verdict();
        let suite = |name: &str, cases: Vec<TestCase>| {
            let port = self.label.as_ref().map(|_| self.name() + "::").unwrap_or_default();
            let mut suite = TestSuite::new(port + name);
            suite.add_property(("verdict", verdict.to_string().as_str())).add_test_cases(cases);
            suite
        };
        let results = Vec::from_iter(self.results.iter().zip(self.causes_by_result()));
        let suites =
            results.chunk_by(|a, b| a.0.case.id().suite == b.0.case.id().suite).map(|results| {
                let cases = results.iter().map(|&(result, cause)| self.test_case(result, cause));
                suite(&results[0].0.case.id().suite, cases.collect())
            });
        // A server goes by the tests alone, so a run that fails with no case to blame needs one.
        let own = (!verdict.success && self.failed() == 0).then(|| {
            let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status.set_message(verdict.to_string());
            let mut case = TestCase::new("verdict", status);
            case.set_classname(self.class_name("run"));
            suite("run", vec![case])
        });
        suites.chain(own).collect()
    }

    /// Jenkins takes what comes before a class name's last dot for a package. So the names of files, which are full of
    /// dots, go with those of their cases.
    fn class_name(&self, suite: &str) -> String {
        let port = if self.label.is_some() { self.name() } else { "obone".into() };
        format!("{port}.{}", suite.replace('.', "_"))
    }

    fn test_case(&self, result: &CaseResult, cause: Option<&Cause>) -> TestCase {
        let (mut status, remark) = match result.status {
            Status::Passed => (TestCaseStatus::success(), ""),
            Status::Unsupported if self.counts_against(result) => {
                (TestCaseStatus::non_success(NonSuccessKind::Failure), "--deny-unsupported: ")
            }
            _ if self.counts_against(result) => {
                (TestCaseStatus::non_success(NonSuccessKind::Failure), "")
            }
            _ if self.is_wanting(result) => (TestCaseStatus::skipped(), "outside the gate: "),
            Status::KnownFailure => (TestCaseStatus::skipped(), "known failure: "),
            _ => (TestCaseStatus::skipped(), ""),
        };
        if result.status != Status::Passed {
            let description = describe(result);
            status
                .set_message(format!("{remark}{}", description.lines().next().unwrap_or_default()));
            let cause = cause
                .map(Cause::words)
                .map(|(name, sentence)| format!("cause: {name}: {sentence}"));
            let rerun = self.rerun(result).map(|command| format!("rerun: {command}"));
            status.set_description(
                Vec::from_iter([Some(description), cause, rerun].into_iter().flatten()).join("\n"),
            );
        }
        let id = result.case.id();
        let mut case = TestCase::new(format!("{}::{}", id.file, id.case), status);
        case.set_classname(self.class_name(&id.suite)).set_time(result.duration);
        if result.without_detail {
            case.set_system_out("compared without the detail fields");
        }
        case
    }
}
