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
use openbone_harness::hunt::{self, Finding, Keeper};
use openbone_harness::port::{PortSpec, ProcessSpec};
use openbone_harness::report::Report;
use openbone_harness::suite::{FileError, Suite, SuiteCase};

use mistakes::{ANOTHER_SINE, MISTAKES, Mistake};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// How many documents are hunted in each wrong port, and in the honest one.
const DOCUMENTS: u64 = 1_000;
const HONEST_DOCUMENTS: u64 = 20_000;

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
        "| Mistake | Level | Cases failed, of {} | Causes | First cause | Hunted causes | First hunted cause |",
        trials.cases.len()
    );
    println!("|---|---|--:|--:|---|--:|---|");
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

/// Saves findings beside the reports.
struct Folder(PathBuf);

impl Keeper for Folder {
    fn keep(&self, finding: &Finding) -> std::result::Result<PathBuf, FileError> {
        let mut recording = PathBuf::new();
        for (path, bytes) in finding.files(&finding.name) {
            recording = self.0.join(path);
            let folder = fs::create_dir_all(recording.parent().unwrap_or(Path::new(".")));
            folder
                .and_then(|()| fs::write(&recording, bytes))
                .map_err(|it| FileError::new(&recording, it))?;
        }
        Ok(recording)
    }
}

fn first_cause(report: &Report) -> &'static str {
    report.causes().first().and_then(|cause| cause.rule()).map_or("none", |rule| rule.id)
}

fn options(level: Level) -> Result<Options> {
    let mut options = Options::new(level);
    options.jobs = std::thread::available_parallelism()?;
    Ok(options)
}

impl Trials {
    fn port(&self, mistake: &str) -> PortSpec {
        let mut spec = ProcessSpec::new(&self.program, [""; 0]);
        spec.env.push((scratch::SWITCH.into(), mistake.into()));
        PortSpec::Process(spec)
    }

    fn check(&self, mistake: &str, level: Level) -> Result<Report> {
        let options = options(level)?;
        let report =
            check::run(&self.cases, &Subject::Port(self.port(mistake)), &options, &|_| {})?;
        fs::write(self.reports.join(format!("{mistake}.txt")), report.to_text(false))?;
        Ok(report)
    }

    /// Prints the mistake's row, and returns how the harness fell short, if it did.
    fn wrong_port(&self, mistake: &Mistake) -> Result<Option<&'static str>> {
        let mut report = self.check(mistake.name, Level::Tolerance)?;
        if report.is_success() {
            report = self.check(mistake.name, Level::Exact)?;
        }
        let hunted = self.hunt(mistake.name, report.level, DOCUMENTS)?;
        let level = if report.level == Level::Exact { "`--exact`" } else { "default" };
        let [checked, found] =
            [&report, &hunted].map(|it| format!("{} | `{}`", it.causes().len(), first_cause(it)));
        println!("| `{}` | {level} | {} | {checked} | {found} |", mistake.name, report.failed());
        Ok(match () {
            () if report.is_success() => Some("no case catches it"),
            () if !mistake.rules.contains(&first_cause(&report)) => {
                Some("the first cause is another rule")
            }
            () if hunted.is_success() => Some("the hunt does not find it"),
            () => None,
        })
    }

    fn hunt(&self, mistake: &str, level: Level, count: u64) -> Result<Report> {
        let mut options = hunt::Options::new(options(level)?);
        (options.count, options.check.witnesses) = (count.try_into()?, self.cases.clone());
        let folder = Folder(self.reports.join(mistake));
        let report = hunt::run(&PortSpec::Builtin, &self.port(mistake), &options, &folder)?;
        fs::write(self.reports.join(format!("{mistake}-hunt.txt")), report.to_text(false))?;
        Ok(report)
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
        let hunted = self.hunt(ANOTHER_SINE.name, Level::Tolerance, HONEST_DOCUMENTS)?;
        if let Some(it) = &hunted.documents {
            println!(
                "Of {HONEST_DOCUMENTS} hunted documents, {} agree, {} are ill-conditioned and {} disagree.",
                it.agreed, it.ill_conditioned, it.disagreed
            );
        }
        Ok(match (exact.is_success(), default.is_success() && hunted.is_success()) {
            (true, _) => Some("it passes by bits, so it shows nothing"),
            (_, false) => Some("an honest port fails at the tolerances"),
            _ => None,
        })
    }
}
