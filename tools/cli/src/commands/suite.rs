//! `obone suite`

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use openbone_harness::conditioning;
use openbone_harness::suite::{ILL_CONDITIONED, Suite};
use openbone_harness::vectors::{self, Vectors};

use crate::io;

/// Work with suites
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write the embedded suite to a folder, with test vectors for the primitives
    Export {
        /// Gets conformance/ and vectors/
        dir: PathBuf,

        /// Replace files that are there and differ
        #[arg(long)]
        force: bool,
    },
    /// Measure which cases a last-bit change in the maths moves past the tolerances, and list them in the suite
    Condition {
        /// A folder with conformance/expected/*.json
        suite: PathBuf,

        /// Where the list goes; - for standard output [default: conformance/ill-conditioned.txt in SUITE]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,

        /// Write nothing, and fail if the suite's list is not what is measured
        #[arg(long, conflicts_with = "output")]
        check: bool,
    },
}

pub fn run(args: Args) -> Result<ExitCode> {
    match args.command {
        Command::Export { dir, force } => export(&dir, force),
        Command::Condition { suite, output, check } => condition(&suite, output, check),
    }
}

fn condition(folder: &Path, output: Option<PathBuf>, check: bool) -> Result<ExitCode> {
    ensure!(
        folder.is_dir(),
        "{}: no such folder; the list is that of a whole suite",
        folder.display()
    );
    let suite = Suite::open(folder)?;
    let cases = suite.cases()?;
    ensure!(!cases.is_empty(), "{}: no case found", folder.display());
    let entries = conditioning::measure(&cases)?;
    io::note(format_args!("{} of {} cases are ill-conditioned", entries.len(), cases.len()));
    let path = output.unwrap_or_else(|| suite.locate(ILL_CONDITIONED));
    if check {
        let listed =
            suite.ill_conditioned().with_context(|| format!("cannot read {}", path.display()))?;
        let current = *listed == entries.into_iter().collect();
        if !current {
            io::note(format_args!("{} is out of date: run this without --check", path.display()));
        }
        return Ok(io::verdict(current));
    }
    let inputs = super::check::inputs(&cases);
    io::write_or_print(
        Some(&path),
        conditioning::list(&entries),
        &inputs.iter().map(PathBuf::as_path).collect::<Vec<_>>(),
    )?;
    Ok(ExitCode::SUCCESS)
}

fn export(dir: &Path, force: bool) -> Result<ExitCode> {
    let vectors = Vec::from_iter(vectors::all().iter().map(Vectors::file));
    let vectors = vectors.iter().map(|(path, text)| (path.as_str(), text.as_bytes()));
    let files = openbone_conformance::FILES
        .iter()
        .copied()
        .chain(vectors)
        .map(|(path, bytes)| (dir.join(path), bytes));
    let files: Vec<(PathBuf, &[u8])> = files.collect();
    for (path, bytes) in files.iter().filter(|_| !force) {
        let same = fs::read(path).map_or(true, |old| old == *bytes);
        ensure!(same, "{}: a different file is there; --force replaces it", path.display());
    }
    let mut batch = io::Batch::default();
    files.iter().try_for_each(|(path, bytes)| batch.add(path, bytes))?;
    batch.finish()?;
    io::note(format_args!("wrote {} files to {}", files.len(), dir.display()));
    Ok(ExitCode::SUCCESS)
}
