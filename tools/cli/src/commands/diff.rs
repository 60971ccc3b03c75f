//! `obone diff`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use openbone_harness::check::{self, Options, Subject};
use openbone_harness::compare::Level;

use super::check::{Format, all_cases};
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
}

pub fn run(args: Args) -> Result<ExitCode> {
    for path in [&args.expected, &args.actual] {
        ensure!(
            !path.is_dir(),
            "{}: this is a folder; compare folders with `obone check --dumps`",
            path.display()
        );
    }
    let cases = all_cases(&[args.expected])?;
    let options = Options::new(if args.exact { Level::Exact } else { Level::Tolerance });
    let report = check::run(&cases, &Subject::Dumps(args.actual), &options, &|_| ())?;
    args.format.print(&report)?;
    Ok(io::verdict(report.is_success()))
}
