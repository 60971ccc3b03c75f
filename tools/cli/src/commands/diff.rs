//! `obone diff`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use openbone_harness::check::{self, Options, Subject};
use openbone_harness::compare::Level;
use openbone_runtime::Document;

use super::check::{Format, all_cases, inputs};
use crate::io;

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

    /// The form of the report on standard output
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Also write the report as one page, with the poses of each failure drawn
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// The document, which gives a failure its names and causes [default: the one that EXPECTED names]
    #[arg(long, value_name = "FILE")]
    document: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    for path in [&args.expected, &args.actual] {
        ensure!(
            !path.is_dir(),
            "{}: this is a folder; compare folders with `obone check --dumps`",
            path.display()
        );
    }
    let mut cases = all_cases(std::slice::from_ref(&args.expected))?;
    if let Some(path) = &args.document {
        let bytes = io::read(path)?;
        Document::from_bytes(&bytes).with_context(|| path.display().to_string())?;
        cases = cases.into_iter().map(|case| case.with_document(bytes.clone())).collect();
    }
    let options = Options::new(if args.exact { Level::Exact } else { Level::Tolerance });
    let report = check::run(&cases, &Subject::Dumps(args.actual.clone()), &options, &|_| ())?;
    if let Some(path) = &args.html {
        let named = inputs(&cases);
        let inputs = named.iter().chain([&args.actual]).chain(&args.document);
        io::write(path, report.to_html(), &Vec::from_iter(inputs.map(PathBuf::as_path)))?;
    }
    args.format.print(&report)?;
    let mut differing = report.results.iter().filter(|result| result.divergence.is_some());
    if let Some(error) = differing.find_map(|result| result.case.document().err()) {
        io::note(format_args!("note: {error}; give --document for names and causes"));
    }
    Ok(io::verdict(report.is_success()))
}
