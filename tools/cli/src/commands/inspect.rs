//! `obone inspect`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use openbone_validate::Summary;

use crate::io::{self, InFile};

/// Show what a document holds: its size, skins, animations, state machines and features
#[derive(clap::Args)]
pub struct Args {
    /// A .obone or .obonb file
    document: PathBuf,

    /// Print JSON, which also names every bone and slot
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let summary = Summary::new(&io::read(&args.document)?).in_file(&args.document)?;
    if args.json {
        io::print_json(&serde_json::to_value(&summary)?)?;
    } else {
        io::print(summary.to_string())?;
    }
    Ok(ExitCode::SUCCESS)
}
