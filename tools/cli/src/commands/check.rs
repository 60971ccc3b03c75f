//! `obone check`

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use openbone_harness::check::{self, KnownFailures, Options, Patterns, Shard, Status, Subject};
use openbone_harness::compare::Level;
use openbone_harness::port::{self, PortSpec};
use openbone_harness::report::{Report, Reports};
use openbone_harness::suite::{Suite, SuiteCase, read_file};
use openbone_words::{counted, printable};

use crate::io::{self, InFile};
use crate::port_args::PortArgs;
use crate::report_args::{ReportArgs, progress_bar};

/// Stands for a port's name in the name of a file.
const PORT_NAME: &str = "{port}";

/// Run conformance suites on the built-in runtime, on your port, or on its dumps
#[derive(clap::Args)]
#[command(mut_arg("port", |arg| arg.help(
    "Use the port that this shell command starts, instead of the built-in runtime. Repeat it as NAME=COMMAND to compare ports"
)))]
pub struct Args {
    /// Folders with conformance/expected/*.json, or single recordings [default: the embedded suite]
    #[arg(value_name = "SUITE")]
    suites: Vec<PathBuf>,

    /// Run the embedded suite as well as those that are named
    #[arg(long)]
    embedded: bool,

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

    /// Cases that are expected to fail, one a line. They still run, and a pass fails the run
    #[arg(long, value_name = "FILE")]
    known_failures: Option<PathBuf>,

    /// Write this run's failures to the --known-failures file first
    #[arg(long, requires = "known_failures")]
    update_known_failures: bool,

    /// Fail the run when a case is unsupported
    #[arg(long)]
    deny_unsupported: bool,

    /// Which cases can fail the run. All of them run, and are reported
    #[arg(long, value_enum, default_value_t)]
    gate: Gate,

    /// Write the requests of the chosen cases to a file, which can be piped into a port
    #[arg(long, value_name = "FILE")]
    dump_requests: Option<PathBuf>,

    /// Compare the recordings that a port wrote to this folder, named like the expected files
    #[arg(long, value_name = "DIR", group = "subject")]
    dumps: Option<PathBuf>,

    #[command(flatten)]
    report: ReportArgs,

    #[command(flatten)]
    port: PortArgs,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Gate {
    /// Every case
    #[default]
    All,
    /// Those that an editor's output can reach, and not those that take a NaN, a repeated id or the like
    Ordinary,
}

/// One of the things that a run checks.
struct Entrant {
    label: Option<String>,
    subject: Subject,
    /// The words that name it in a command.
    words: Vec<String>,
    known_failures: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let all = all_cases(&args.suites, args.embedded)?;
    let cases = select(&all, &args)?;
    if args.list {
        io::print(cases.iter().map(|case| format!("{}\n", case.id())).collect::<String>())?;
        return Ok(ExitCode::SUCCESS);
    }
    let entrants = entrants(&args)?;
    let options = entrants.iter().map(|it| options(&args, it, &all)).collect::<Result<Vec<_>>>()?;

    let mut inputs = inputs(&all);
    let files = cases.chunk_by(|a, b| a.path() == b.path() && a.id().suite == b.id().suite);
    inputs.extend(files.filter_map(|file| entrants[0].subject.dump_of(&file[0])));
    let inputs: Vec<&Path> = inputs.iter().map(PathBuf::as_path).collect();
    let lists = entrants.iter().filter_map(|it| it.known_failures.as_deref());
    let inputs_and_lists = Vec::from_iter(inputs.iter().copied().chain(lists));
    // A port's run can take minutes, so a slip in an output's name is told first.
    for output in args.report.html.iter().chain(&args.dump_requests) {
        io::check_output(output, &inputs_and_lists)?;
    }

    let mut reports = Vec::new();
    for (entrant, options) in entrants.iter().zip(&options) {
        let mut report = run_with_progress(&cases, entrant, options)?;
        (report.label, report.command) = (entrant.label.clone(), command(&args, entrant));
        report.policy.deny_unsupported = args.deny_unsupported;
        report.policy.spare_degenerate = args.gate == Gate::Ordinary;
        if let Some(path) = entrant.known_failures.as_ref().filter(|_| args.update_known_failures) {
            update(path, &options.known_failures, &mut report, &all, &inputs)?;
        }
        reports.push(report);
    }
    if let Some(path) = &args.dump_requests {
        io::write(path, requests(&reports[0])?, &inputs_and_lists)?;
    }
    args.report.deliver(&Reports(reports), &inputs_and_lists)
}

/// The cases of these suites, and of the embedded one if it is asked for or there is no other.
pub fn all_cases(paths: &[PathBuf], embedded: bool) -> Result<Vec<SuiteCase>> {
    let mut suites =
        Vec::from_iter((embedded || paths.is_empty()).then(openbone_conformance::suite));
    suites.extend(Suite::open_all(paths)?);
    Suite::tell_apart(&mut suites);
    let mut cases = Vec::new();
    for suite in &suites {
        cases.extend(suite.cases()?);
    }
    ensure!(!cases.is_empty(), "no case found: the recordings have none");
    Ok(cases)
}

fn select(all: &[SuiteCase], args: &Args) -> Result<Vec<SuiteCase>> {
    let patterns = Patterns::new(args.filter.iter().map(String::as_str), all);
    let is_chosen =
        |case: &&SuiteCase| args.filter.is_empty() || patterns.matching(case).next().is_some();
    let cases: Vec<SuiteCase> = all.iter().filter(is_chosen).cloned().collect();
    ensure!(
        !cases.is_empty(),
        "no case found for --filter {}: use * for a part of a name, and --list to see all {}",
        args.filter.join(", "),
        all.len()
    );
    if args.filter.len() > 1 {
        let used: HashSet<usize> = cases.iter().flat_map(|case| patterns.matching(case)).collect();
        for (_, text) in args.filter.iter().enumerate().filter(|(index, _)| !used.contains(index)) {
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

fn entrants(args: &Args) -> Result<Vec<Entrant>> {
    let known_failures = args.known_failures.clone();
    if let Some(folder) = &args.dumps {
        ensure!(folder.is_dir(), "{}: no such folder", folder.display());
        let words = vec!["--dumps".to_owned(), folder.display().to_string()];
        return Ok(vec![Entrant {
            label: None,
            subject: Subject::Dumps(folder.clone()),
            words,
            known_failures,
        }]);
    }
    let ports = args.port.each()?;
    let list = known_failures.as_ref().map(|path| path.to_string_lossy());
    ensure!(
        ports.len() == 1
            || !args.update_known_failures
            || list.as_ref().is_some_and(|it| it.contains(PORT_NAME)),
        "each port needs a list of its own: write {PORT_NAME} for its name, as in --known-failures {PORT_NAME}.txt"
    );
    let entrant = |(label, port): (Option<String>, PortArgs)| {
        let own = list
            .as_ref()
            .zip(label.as_ref())
            .map(|(path, name)| path.replace(PORT_NAME, name).into());
        let (subject, words) = (Subject::Port(port.spec()?), port.words());
        Ok(Entrant { label, subject, words, known_failures: own.or(known_failures.clone()) })
    };
    ports.into_iter().map(entrant).collect()
}

fn options(args: &Args, entrant: &Entrant, all: &[SuiteCase]) -> Result<Options> {
    let exact = args.exact || matches!(entrant.subject, Subject::Port(PortSpec::Builtin));
    let mut options = Options::new(if exact { Level::Exact } else { Level::Tolerance });
    (options.poses, options.tiers) = (args.report.html.is_some(), args.report.shows_every_tier());
    if matches!(entrant.subject, Subject::Port(PortSpec::Process(_))) {
        options.witnesses = openbone_conformance::suite().cases()?;
    }
    options.jobs = args.jobs.unwrap_or(match entrant.subject {
        Subject::Port(PortSpec::Process(_)) => NonZeroUsize::MIN,
        _ => std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
    });
    if let Some(path) =
        entrant.known_failures.as_ref().filter(|it| it.exists() || !args.update_known_failures)
    {
        options.known_failures = read_known_failures(path, all)?;
    }
    // Of a single recording, as in a command to rerun a case, most entries are bound to name no case.
    if !args.suites.iter().any(|path| path.is_file()) {
        for entry in options.known_failures.unmatched(all) {
            io::note(format_args!(
                "warning: the known failure \"{}\" names no case",
                printable(entry)
            ));
        }
    }
    Ok(options)
}

pub fn read_known_failures(path: &Path, cases: &[SuiteCase]) -> Result<KnownFailures> {
    KnownFailures::from_bytes(&read_file(path)?, cases).in_file(path)
}

/// Brings a list up to date with a run, and the run with the list.
fn update(
    path: &Path,
    old: &KnownFailures,
    report: &mut Report,
    all: &[SuiteCase],
    inputs: &[&Path],
) -> Result<()> {
    if !report.has_evidence() {
        io::note(format_args!(
            "warning: {} is left as it is, since no sample could be compared",
            path.display()
        ));
        return Ok(());
    }
    let update = old.updated(&report.results, all);
    io::write(path, update.list.to_text(), inputs)?;
    io::note(format_args!(
        "{}: {} added, {} removed",
        path.display(),
        counted(update.added, "line"),
        update.removed
    ));
    report.results.iter_mut().for_each(|result| update.list.judge(result));
    Ok(())
}

/// Runs the cases, with a progress bar if standard error is a terminal.
fn run_with_progress(cases: &[SuiteCase], entrant: &Entrant, options: &Options) -> Result<Report> {
    let bar = progress_bar(cases.len() as u64)?;
    if matches!(entrant.subject, Subject::Port(PortSpec::Process(_))) {
        bar.set_message("waiting for the port's first replies");
    }
    let failed = AtomicUsize::new(0);
    let report = check::run(cases, &entrant.subject, options, &|result| {
        let new = usize::from(result.status.is_failure());
        let failed = failed.fetch_add(new, Ordering::Relaxed) + new;
        bar.inc(1);
        bar.set_message(match bar.position() < cases.len() as u64 {
            true => format!("{failed} failed  {}", result.case.id()),
            false => format!("{failed} failed  looking for the causes"),
        });
    });
    bar.finish_and_clear();
    Ok(report?)
}

/// The words of this command that decide a case's status, and whether that fails the run.
fn command(args: &Args, entrant: &Entrant) -> Vec<String> {
    let mut words = vec!["obone".to_owned(), "check".to_owned()];
    words.extend(entrant.words.iter().cloned());
    words.extend(args.exact.then(|| "--exact".to_owned()));
    words.extend(args.deny_unsupported.then(|| "--deny-unsupported".to_owned()));
    words.extend((args.gate == Gate::Ordinary).then(|| "--gate=ordinary".to_owned()));
    words.extend(
        entrant
            .known_failures
            .iter()
            .filter(|path| path.exists() || args.update_known_failures)
            .flat_map(|path| ["--known-failures".to_owned(), path.display().to_string()]),
    );
    words
}

/// The files that the cases come from.
pub fn inputs(cases: &[SuiteCase]) -> Vec<PathBuf> {
    let on_disk = cases.iter().filter(|case| case.suite().path().is_some());
    let paths = on_disk.flat_map(|case| {
        [case.suite().locate(case.path()), case.suite().locate(case.document_path())]
    });
    Vec::from_iter(HashSet::<_>::from_iter(paths))
}

fn requests(report: &Report) -> Result<String> {
    let (mut lines, mut open) = (port::hello(), None);
    for result in report.results.iter().filter(|result| result.status != Status::Unsupported) {
        let case = open.insert(result.case.open());
        lines += &port::requests(&case.load_for(&report.port)?, &case.plan().steps);
    }
    Ok(lines)
}
