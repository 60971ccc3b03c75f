//! Tries the harness on ports that are wrong on purpose, and on an honest one with another sine.
//!
//! ```text
//! cargo run --release --example wrong-ports [SUITE | MISTAKE]...
//! ```
//!
//! The suites are checked besides our own; the names of mistakes choose among them. It prints a table, leaves the
//! reports in `target/wrong-ports/reports`, and fails if the harness fell short.

mod mistakes;
mod scratch;

use std::fs;
use std::path::{Path, PathBuf};

use openbone_harness::check::{self, Options, Status, Subject};
use openbone_harness::compare::Level;
use openbone_harness::hunt::{Finding, Hunt, Outcome};
use openbone_harness::port::{Builtin, PortSpec, ProcessSpec};
use openbone_harness::report::{Report, describe};
use openbone_harness::suite::{Suite, SuiteCase};

use mistakes::{ANOTHER_SINE, MISTAKES, Mistake};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// How many documents a hunt may take to find a mistake.
const DOCUMENTS: u64 = 3_000;

struct Trials {
    program: PathBuf,
    cases: Vec<SuiteCase>,
    reports: PathBuf,
}

fn main() -> Result<()> {
    let is_name =
        |word: &String| MISTAKES.iter().chain([&ANOTHER_SINE]).any(|mistake| mistake.name == word);
    let (names, suites): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(is_name);
    let is_chosen =
        |mistake: &&Mistake| names.is_empty() || names.iter().any(|name| name == mistake.name);
    let suites: Vec<_> =
        suites.into_iter().map(PathBuf::from).chain([scratch::workspace().into()]).collect();
    let mut cases = Vec::new();
    for suite in Suite::open_all(&suites)? {
        cases.extend(suite.cases()?);
    }
    let reports = scratch::workspace().join("target/wrong-ports/reports");
    fs::create_dir_all(&reports)?;
    let trials = Trials { program: scratch::build()?, cases, reports };

    if !trials.check("none", Level::Exact)?.is_success() {
        return Err("the copy fails with no mistake switched on".into());
    }
    println!(
        "| Mistake | Level | Cases failed, of {} | Naming the rule | Place in the summary | Found in document | Bones |",
        trials.cases.len()
    );
    println!("|---|---|--:|--:|--:|--:|--:|");
    let mut shortfalls = Vec::new();
    for mistake in MISTAKES.iter().filter(is_chosen) {
        shortfalls
            .extend(trials.wrong_port(mistake)?.map(|why| format!("{}: {why}", mistake.name)));
    }
    if is_chosen(&&ANOTHER_SINE) {
        shortfalls.extend(trials.honest_port()?.map(|why| format!("{}: {why}", ANOTHER_SINE.name)));
    }
    if shortfalls.is_empty() { Ok(()) } else { Err(shortfalls.join("; ").into()) }
}

/// Whether a report's own diagnosis has one of `rules`. The rules that its case is tagged with do not count.
fn points_at(report: &str, rules: &[&str]) -> bool {
    let likely = report.lines().filter_map(|line| line.trim_start().strip_prefix("likely rules: "));
    likely.flat_map(|line| line.split([' ', ','])).any(|word| rules.contains(&word))
}

/// Where the first of `rules` stands among those that most of a report's failures point at, from 1.
fn place_in_summary(report: &str, rules: &[&str]) -> Option<usize> {
    let summary = report.split("\n\n").find(|it| it.starts_with("The rules that most failures"))?;
    summary.lines().position(|line| line.split(' ').any(|word| rules.contains(&word)))
}

impl Trials {
    fn port(&self, mistake: &str) -> PortSpec {
        let mut spec = ProcessSpec::new(&self.program, [""; 0]);
        spec.env.push((scratch::SWITCH.into(), mistake.into()));
        PortSpec::Process(spec)
    }

    fn check(&self, mistake: &str, level: Level) -> Result<Report> {
        let mut options = Options::new(level);
        options.jobs = std::thread::available_parallelism()?;
        let report =
            check::run(&self.cases, &Subject::Port(self.port(mistake)), &options, &|_| {})?;
        fs::write(self.reports.join(format!("{mistake}.txt")), report.to_text())?;
        Ok(report)
    }

    /// Prints the mistake's row, and returns how the harness fell short, if it did.
    fn wrong_port(&self, mistake: &Mistake) -> Result<Option<&'static str>> {
        let mut report = self.check(mistake.name, Level::Tolerance)?;
        if report.is_success() {
            report = self.check(mistake.name, Level::Exact)?;
        }
        let failures =
            report.results.iter().filter(|result| result.status.is_failure()).map(describe);
        let pointing = failures.filter(|text| points_at(text, mistake.rules)).count();
        let place = place_in_summary(&report.to_text(), mistake.rules)
            .map_or("none".into(), |place| place.to_string());
        let found = self.hunt(mistake.name, report.level)?;
        let hunted = found.as_ref().map_or("none |".into(), |(number, finding)| {
            format!("{number} | {} → {}", finding.original_bones, finding.scenario.bone_count())
        });
        let level = if report.level == Level::Exact { "`--exact`" } else { "default" };
        println!(
            "| `{}` | {level} | {} | {pointing} | {place} | {hunted} |",
            mistake.name,
            report.failed()
        );
        Ok(match found {
            _ if report.is_success() => Some("no case catches it"),
            _ if 2 * pointing <= report.failed() => Some("most reports point elsewhere"),
            None => Some("the hunt does not find it"),
            Some(_) => None,
        })
    }

    /// The first disagreement, which is also saved beside the reports.
    fn hunt(&self, mistake: &str, level: Level) -> Result<Option<(u64, Finding)>> {
        let (mut builtin, mut port) = (Builtin::new(), self.port(mistake).open()?);
        let mut hunt = Hunt::new(&mut builtin, port.as_mut(), 0, level);
        for number in 1..=DOCUMENTS {
            let Outcome::Found(finding) = hunt.try_document(number, &mut |_| {}) else { continue };
            for (path, bytes) in finding.files() {
                let path = self.reports.join(mistake).join(path);
                fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
                fs::write(path, bytes)?;
            }
            return Ok(Some((number, *finding)));
        }
        Ok(None)
    }

    fn honest_port(&self) -> Result<Option<&'static str>> {
        let [exact, default] =
            [Level::Exact, Level::Tolerance].map(|level| self.check(ANOTHER_SINE.name, level));
        let (exact, default) = (exact?, default?);
        println!(
            "\nWith another sine, {} cases fail at --exact. At the default level {} fail, and {} more differ but are \
             ill-conditioned.",
            exact.failed(),
            default.failed(),
            default.count(Status::IllConditioned)
        );
        Ok(match (exact.is_success(), default.is_success()) {
            (true, _) => Some("it passes by bits, so it shows nothing"),
            (_, false) => Some("an honest port fails at the tolerances"),
            _ => None,
        })
    }
}
