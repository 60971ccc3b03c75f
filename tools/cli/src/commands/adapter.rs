//! `obone adapter`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use openbone_harness::adapter::Adapter;

use crate::io;

/// Write the source file that makes upstream's Java or C# runtime a port, or that starts a new port
#[derive(clap::Args)]
#[command(after_help = "The file's first lines say how to build it and check it.")]
pub struct Args {
    /// The runtime's language
    language: Language,
    /// Leave upstream's runtime out, and put a small one that poses bones in its place
    #[arg(long)]
    starter: bool,
    /// The file to write, such as Adapter.java [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    Java,
    #[value(aliases = ["c#", "cs"])]
    Csharp,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let adapter = match args.language {
        Language::Java => Adapter::JAVA,
        Language::Csharp => Adapter::CSHARP,
    };
    let source = if args.starter { adapter.starter() } else { adapter.source.to_owned() };
    // The file is there to be edited, so one that differs may hold somebody's port.
    if let Some(path) = args.output.as_deref().filter(|path| path.is_file()) {
        ensure!(
            io::read(path)? == source.as_bytes(),
            "{} exists and differs: remove it first, or name another file",
            path.display()
        );
    }
    io::write_or_print(args.output.as_deref(), source, &[])?;
    Ok(ExitCode::SUCCESS)
}
