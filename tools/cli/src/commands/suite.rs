//! `obone suite`

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use openbone_harness::vectors;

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
}

pub fn run(args: Args) -> Result<ExitCode> {
    match args.command {
        Command::Export { dir, force } => export(&dir, force),
    }
}

fn export(dir: &Path, force: bool) -> Result<ExitCode> {
    let vectors = vectors::files();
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
    for (path, bytes) in &files {
        io::write(path, bytes, &[])?;
    }
    io::note(format_args!("wrote {} files to {}", files.len(), dir.display()));
    Ok(ExitCode::SUCCESS)
}
