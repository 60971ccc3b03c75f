//! `obone check`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use openbone_harness::check::{self, KnownFailures, Options, Pattern, Shard, Status, Subject};
use openbone_harness::compare::Level;
use openbone_harness::port::{self, PortSpec};
use openbone_harness::report::Report;
use openbone_harness::suite::{Suite, SuiteCase, read_file};

use crate::io;
use crate::port_args::PortArgs;

/// Run conformance suites on the built-in runtime, on your port, or on its dumps
#[derive(clap::Args)]
pub struct Args {
    /// Folders with conformance/expected/*.json, or single recordings [default: the embedded suite]
    #[arg(value_name = "SUITE")]
    suites: Vec<PathBuf>,

    /// Run only the cases that match: suite::file::case, a part of that, or a rule (repeatable)
    #[arg(long, value_name = "GLOB", allow_hyphen_values = true)]
    filter: Vec<String>,

    /// Run only the Ith of N equal parts
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// List the cases instead of running them
    #[arg(long)]
    list: bool,

    /// Hold a port to the bits of exact recordings, as the built-in runtime always is
    #[arg(long)]
    exact: bool,

    /// How many cases run at once [default: 1 for a port, otherwise one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// The form of the report on standard output
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Also write the report as one page, with the poses of each failure drawn
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Cases that are expected to fail, one a line. They still run, and a pass fails the run
    #[arg(long, value_name = "FILE")]
    known_failures: Option<PathBuf>,

    /// Write this run's failures to the --known-failures file first
    #[arg(long, requires = "known_failures")]
    update_known_failures: bool,

    /// Fail the run when a case is unsupported
    #[arg(long)]
    deny_unsupported: bool,

    /// Write the requests of the chosen cases to a file, which can be piped into a port
    #[arg(long, value_name = "FILE")]
    dump_requests: Option<PathBuf>,

    /// Compare the recordings that a port wrote to this folder, named like the expected files
    #[arg(long, value_name = "DIR", group = "subject")]
    dumps: Option<PathBuf>,

    #[command(flatten)]
    port: PortArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Junit,
}

impl Format {
    pub fn print(self, report: &Report) -> Result<()> {
        match self {
            Self::Text => io::print(report.to_text()),
            Self::Json => io::print_json(&report.to_json()),
            Self::Junit => io::print(report.to_junit()),
        }
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let all = all_cases(&args.suites)?;
    let cases = select(&all, &args)?;
    if args.list {
        io::print(cases.iter().map(|case| format!("{}\n", case.id())).collect::<String>())?;
        return Ok(ExitCode::SUCCESS);
    }
    let subject = subject(&args)?;
    let options = options(&args, &subject)?;
    for entry in options.known_failures.unmatched(&all) {
        io::note(format_args!("warning: the known failure {entry:?} names no case"));
    }

    let mut inputs = inputs(&all);
    inputs.extend(cases.iter().filter_map(|case| subject.dump_of(case)));
    let mut inputs: Vec<&Path> = inputs.iter().map(PathBuf::as_path).collect();
    // A port's run can take minutes, so a slip in an output's name is told first.
    for output in args.html.iter().chain(&args.dump_requests) {
        io::check_output(output, &inputs)?;
        io::check_output(output, args.known_failures.as_deref().as_slice())?;
    }

    let mut report = run_with_progress(&cases, &subject, &options)?;
    report.command = command(&args);
    if let Some(path) = args.known_failures.as_ref().filter(|_| args.update_known_failures) {
        let list = options.known_failures.updated(&report.results);
        io::write(path, &list, &inputs)?;
        let known = KnownFailures::from_bytes(list.as_bytes());
        report.results.iter_mut().for_each(|result| known.judge(result));
    }
    inputs.extend(args.known_failures.as_deref());
    if let Some(path) = &args.html {
        io::write(path, report.to_html(), &inputs)?;
    }
    if let Some(path) = &args.dump_requests {
        io::write(path, requests(&report)?, &inputs)?;
    }
    args.format.print(&report)?;
    Ok(io::verdict(
        report.is_success() && !(args.deny_unsupported && report.count(Status::Unsupported) > 0),
    ))
}

/// The cases of these suites, or of the embedded one.
pub fn all_cases(paths: &[PathBuf]) -> Result<Vec<SuiteCase>> {
    let suites = if paths.is_empty() {
        vec![openbone_conformance::suite()]
    } else {
        Suite::open_all(paths)?
    };
    let cases = suites.iter().map(Suite::cases).collect::<Result<Vec<_>, _>>()?.concat();
    ensure!(!cases.is_empty(), "no case found: the recordings have none");
    Ok(cases)
}

fn select(all: &[SuiteCase], args: &Args) -> Result<Vec<SuiteCase>> {
    let patterns: Vec<Pattern> = args.filter.iter().map(|text| Pattern::new(text)).collect();
    let chosen = |case: &&SuiteCase| {
        patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(case))
    };
    let cases: Vec<SuiteCase> = all.iter().filter(chosen).cloned().collect();
    ensure!(
        !cases.is_empty(),
        "no case found for --filter {}: use * for a part of a name, and --list to see all {}",
        args.filter.join(", "),
        all.len()
    );
    for (text, pattern) in args.filter.iter().zip(&patterns) {
        if !cases.iter().any(|case| pattern.matches(case)) {
            io::note(format_args!("warning: --filter {text} matches no case"));
        }
    }
    let matching = cases.len();
    let cases = match args.shard {
        Some(shard) => shard.select(cases),
        None => cases,
    };
    ensure!(!cases.is_empty(), "no case found in this --shard: there are only {matching} to share");
    Ok(cases)
}

fn subject(args: &Args) -> Result<Subject> {
    let Some(folder) = &args.dumps else { return Ok(Subject::Port(args.port.spec()?)) };
    ensure!(folder.is_dir(), "{}: no such folder", folder.display());
    Ok(Subject::Dumps(folder.clone()))
}

fn options(args: &Args, subject: &Subject) -> Result<Options> {
    let exact = args.exact || matches!(subject, Subject::Port(PortSpec::Builtin));
    let mut options = Options::new(if exact { Level::Exact } else { Level::Tolerance });
    options.jobs = args.jobs.unwrap_or(match subject {
        Subject::Port(PortSpec::Process(_)) => NonZeroUsize::MIN,
        _ => std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
    });
    if let Some(path) =
        args.known_failures.as_ref().filter(|path| path.exists() || !args.update_known_failures)
    {
        options.known_failures = KnownFailures::from_bytes(&read_file(path)?);
    }
    Ok(options)
}

/// Runs the cases, with a progress bar if standard error is a terminal.
fn run_with_progress(cases: &[SuiteCase], subject: &Subject, options: &Options) -> Result<Report> {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}")?;
    let bar = ProgressBar::new(cases.len() as u64).with_style(style);
    if matches!(subject, Subject::Port(PortSpec::Process(_))) {
        bar.set_message("waiting for the port's first replies");
    }
    bar.enable_steady_tick(Duration::from_millis(200));
    let failed = AtomicUsize::new(0);
    let report = check::run(cases, subject, options, &|result| {
        let new = usize::from(result.status.is_failure());
        bar.set_message(format!(
            "{} failed  {}",
            failed.fetch_add(new, Ordering::Relaxed) + new,
            result.case.id()
        ));
        bar.inc(1);
    });
    bar.finish_and_clear();
    Ok(report?)
}

/// The words of this command that decide a case's result.
fn command(args: &Args) -> Vec<String> {
    let mut words = vec!["obone".to_owned(), "check".to_owned()];
    words.extend(args.port.words());
    words.extend(
        args.dumps.iter().flat_map(|folder| ["--dumps".to_owned(), folder.display().to_string()]),
    );
    words.extend(args.exact.then(|| "--exact".to_owned()));
    words
}

/// The files that the cases come from.
pub fn inputs(cases: &[SuiteCase]) -> Vec<PathBuf> {
    let on_disk = cases.iter().filter(|case| case.suite().path().is_some());
    on_disk
        .flat_map(|case| {
            [case.suite().locate(case.path()), case.suite().locate(case.document_path())]
        })
        .collect()
}

fn requests(report: &Report) -> Result<String> {
    let cases = || {
        report
            .results
            .iter()
            .filter(|result| result.status != Status::Unsupported)
            .map(|it| &it.case)
    };
    let loads =
        cases().map(|case| check::load_for(case, &report.port)).collect::<Result<Vec<_>, _>>()?;
    let plans: Vec<_> = cases().map(SuiteCase::plan).collect();
    Ok(port::requests(loads.into_iter().zip(&plans)))
}
