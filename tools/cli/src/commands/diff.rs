//! `obone diff`

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use openbone_harness::check::{self, Options, Subject};
use openbone_harness::compare::Level;
use openbone_harness::report::Reports;
use openbone_runtime::Document;

use super::check::{all_cases, inputs};
use crate::io;
use crate::report_args::ReportArgs;

/// Compare two recordings of the same cases
#[derive(clap::Args)]
pub struct Args {
    /// The recording that is right
    expected: PathBuf,

    /// The recording to check, which needs only its cases' names and samples
    actual: PathBuf,

    /// Compare by bits instead of at the tolerances, if EXPECTED is exact
    #[arg(long)]
    exact: bool,

    /// The document, which gives a failure its names and causes [default: the one that EXPECTED names]
    #[arg(long, value_name = "FILE")]
    document: Option<PathBuf>,

    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    for path in [&args.expected, &args.actual] {
        ensure!(
            !path.is_dir(),
            "{}: this is a folder; compare folders with `obone check --dumps`",
            path.display()
        );
    }
    let mut cases = all_cases(std::slice::from_ref(&args.expected), false)?;
    if let Some(path) = &args.document {
        let bytes: Arc<[u8]> = io::read(path)?.into();
        Document::from_bytes(&bytes).with_context(|| path.display().to_string())?;
        cases = cases.into_iter().map(|case| case.with_document(bytes.clone())).collect();
    }
    let mut options = Options::new(if args.exact { Level::Exact } else { Level::Tolerance });
    (options.poses, options.tiers) = (args.report.html.is_some(), args.report.shows_every_tier());
    let named = inputs(&cases);
    let inputs = Vec::from_iter(
        named.iter().chain([&args.actual]).chain(&args.document).map(PathBuf::as_path),
    );
    args.report.html.iter().try_for_each(|page| io::check_output(page, &inputs))?;

    let report = check::run(&cases, &Subject::Dumps(args.actual.clone()), &options, &|_| ())?;
    let differing = report.results.iter().find(|result| result.divergence().is_some());
    if let Some(error) = differing.and_then(|result| result.case.open().document().err()) {
        io::note(format_args!("note: {error}; give --document for names and causes"));
    }
    args.report.deliver(&Reports(vec![report]), &inputs)
}
