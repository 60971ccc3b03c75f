//! The report for CI servers.

use std::time::Duration;

use openbone_words::{printable, printable_lines};

use super::{Report, describe};
use crate::result::{CaseResult, Cause, Status};

struct TestSuite {
    name: String,
    verdict: String,
    cases: Vec<TestCase>,
}

struct TestCase {
    name: String,
    class: String,
    time: Duration,
    outcome: Outcome,
    /// For a case that did not pass: why, in a line and in full.
    message: String,
    description: String,
    output: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Passed,
    Failed,
    Skipped,
}

/// Several reports as one file of JUnit XML.
pub(super) fn to_xml(name: &str, reports: &[Report]) -> String {
    let suites = Vec::from_iter(reports.iter().flat_map(Report::test_suites));
    let time: Duration = reports.iter().map(|report| report.duration).sum();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name={} {} time=\"{:.3}\">\n{}</testsuites>\n",
        attribute(name),
        counts(suites.iter().flat_map(|suite| &suite.cases)),
        time.as_secs_f64(),
        String::from_iter(suites.iter().map(TestSuite::to_xml)),
    )
}

impl TestSuite {
    fn to_xml(&self) -> String {
        format!(
            r#"    <testsuite name={} {}>
        <properties>
            <property name="verdict" value={}/>
        </properties>
{}    </testsuite>
"#,
            attribute(&self.name),
            counts(self.cases.iter()),
            attribute(&self.verdict),
            String::from_iter(self.cases.iter().map(TestCase::to_xml)),
        )
    }
}

impl TestCase {
    fn to_xml(&self) -> String {
        let why = |tag| {
            let text = escaped(&printable_lines(&self.description));
            format!("<{tag} message={}>{text}</{tag}>", attribute(&self.message))
        };
        format!(
            "        <testcase name={} classname={} time=\"{:.3}\">{}{}</testcase>\n",
            attribute(&self.name),
            attribute(&self.class),
            self.time.as_secs_f64(),
            match self.outcome {
                Outcome::Passed => String::new(),
                Outcome::Failed => why("failure"),
                Outcome::Skipped => why("skipped"),
            },
            self.output.map(|text| format!("<system-out>{text}</system-out>")).unwrap_or_default(),
        )
    }
}

fn counts<'a>(cases: impl Iterator<Item = &'a TestCase> + Clone) -> String {
    let count = |outcome| cases.clone().filter(|case| case.outcome == outcome).count();
    let (skipped, failures) = (count(Outcome::Skipped), count(Outcome::Failed));
    format!(r#"tests="{}" skipped="{skipped}" failures="{failures}" errors="0""#, cases.count())
}

/// A quoted value. What is printable has none of the characters that XML forbids.
fn attribute(text: &str) -> String {
    format!("\"{}\"", escaped(&printable(text)))
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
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
            TestSuite { name: port + name, verdict: verdict.to_string(), cases }
        };
        let results = Vec::from_iter(self.results.iter().zip(self.causes_by_result()));
        let suites =
            results.chunk_by(|a, b| a.0.case.id().suite == b.0.case.id().suite).map(|results| {
                let cases = results.iter().map(|&(result, cause)| self.test_case(result, cause));
                suite(&results[0].0.case.id().suite, cases.collect())
            });
        // A server goes by the tests alone, so a run that fails with no case to blame needs one.
        let own = (!verdict.success && self.failed() == 0).then(|| {
            let case = TestCase {
                name: "verdict".into(),
                class: self.class_name("run"),
                time: Duration::ZERO,
                outcome: Outcome::Failed,
                message: verdict.to_string(),
                description: String::new(),
                output: None,
            };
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
        let (outcome, remark) = match result.status {
            Status::Passed => (Outcome::Passed, ""),
            Status::Unsupported if self.counts_against(result) => {
                (Outcome::Failed, "--deny-unsupported: ")
            }
            _ if self.counts_against(result) => (Outcome::Failed, ""),
            _ if self.is_wanting(result) => (Outcome::Skipped, "outside the gate: "),
            Status::KnownFailure => (Outcome::Skipped, "known failure: "),
            _ => (Outcome::Skipped, ""),
        };
        let (mut message, mut description) = (String::new(), String::new());
        if outcome != Outcome::Passed {
            let told = describe(result);
            message = format!("{remark}{}", told.lines().next().unwrap_or_default());
            let cause = cause
                .map(Cause::words)
                .map(|(name, sentence)| format!("cause: {name}: {sentence}"));
            let rerun = self.rerun(result).map(|command| format!("rerun: {command}"));
            description =
                Vec::from_iter([Some(told), cause, rerun].into_iter().flatten()).join("\n");
        }
        let id = result.case.id();
        TestCase {
            name: format!("{}::{}", id.file, id.case),
            class: self.class_name(&id.suite),
            time: result.duration,
            outcome,
            message,
            description,
            output: result.without_detail.then_some("compared without the detail fields"),
        }
    }
}
