//! `obone hunt`

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use openbone_harness::check;
use openbone_harness::compare::Level;
use openbone_harness::generate::Scenario;
use openbone_harness::hunt::{self, Finding, Keeper, Options};
use openbone_harness::port::PortSpec;
use openbone_harness::report::Reports;
use openbone_harness::suite::FileError;

use super::check::{all_cases, inputs, read_known_failures};
use crate::io;
use crate::port_args::PortArgs;
use crate::report_args::{ReportArgs, progress_bar};

/// Play random documents on a port and on the built-in runtime, and shrink a disagreement of each cause to a small case
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("subject").required(true))]
pub struct Args {
    /// Chooses the documents
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,

    /// How many documents to play
    #[arg(long, value_name = "N", default_value = "1000")]
    count: NonZeroU64,

    /// Compare by bits, instead of at the tolerances
    #[arg(long)]
    exact: bool,

    /// Stop after this many causes
    #[arg(long, value_name = "N", default_value = "5")]
    max_findings: NonZeroUsize,

    /// How many documents are played at once, each on a port of its own
    #[arg(long, short, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,

    /// Rules, cases and findings that are expected to fail, one a line. Their causes are passed over
    #[arg(long, value_name = "FILE")]
    known_failures: Option<PathBuf>,

    /// The suite that the shrunk cases are added to
    #[arg(long, short, value_name = "DIR", default_value = "findings")]
    output: PathBuf,

    #[command(flatten)]
    report: ReportArgs,

    #[command(flatten)]
    port: PortArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    ensure!(
        !args.output.is_file(),
        "{}: this is a file, and the findings need a folder",
        args.output.display()
    );
    let options = options(&args)?;
    let inputs = inputs(&options.check.witnesses);
    let inputs = Vec::from_iter(inputs.iter().chain(&args.known_failures).map(PathBuf::as_path));
    args.report.html.iter().try_for_each(|page| io::check_output(page, &inputs))?;

    // Against the reference it is our runtime that is on trial.
    let mut command = vec!["obone".to_owned(), "check".to_owned()];
    let (authority, suspect) = if args.port.is_reference() {
        (args.port.spec()?, PortSpec::Builtin)
    } else {
        command.extend(args.port.words().into_iter().chain(args.exact.then(|| "--exact".into())));
        (PortSpec::Builtin, args.port.spec()?)
    };
    let folder = Folder { root: &args.output, bar: progress_bar(args.count.get())? };
    let report = hunt::run(&authority, &suspect, &options, &folder);
    folder.bar.finish_and_clear();
    let mut report = report?;
    report.command = command;
    args.report.deliver(&Reports(vec![report]), &inputs)
}

fn options(args: &Args) -> Result<Options> {
    let level = if args.exact { Level::Exact } else { Level::Tolerance };
    let mut options = Options::new(check::Options::new(level));
    (options.seed, options.count, options.max_findings) =
        (args.seed, args.count, args.max_findings);
    (options.check.jobs, options.check.poses) = (args.jobs, args.report.html.is_some());
    // Earlier findings matter only if the list may name them.
    let has_findings =
        args.known_failures.is_some() && args.output.join("conformance/expected").is_dir();
    options.check.witnesses =
        all_cases(&Vec::from_iter(has_findings.then(|| args.output.clone())), true)?;
    if let Some(path) = &args.known_failures {
        options.check.known_failures = read_known_failures(path, &options.check.witnesses)?;
    }
    Ok(options)
}

struct Folder<'a> {
    root: &'a Path,
    bar: ProgressBar,
}

impl Keeper for Folder<'_> {
    fn played(&self) {
        self.bar.set_message("");
        self.bar.inc(1);
    }

    fn shrinking(&self, smaller: &Scenario) {
        self.bar.set_message(format!("shrinking: {}", smaller.size()));
    }

    fn keep(&self, finding: &Finding) -> Result<PathBuf, FileError> {
        let files =
            |name: &str| finding.files(name).map(|(path, bytes)| (self.root.join(path), bytes));
        let [_, recording] = io::add(&finding.name, files)
            .map_err(|error| FileError::new(self.root, format!("{error:#}")))?;
        self.bar.suspend(|| io::note(format_args!("found {}", recording.display())));
        Ok(recording)
    }
}
