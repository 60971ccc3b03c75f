//! `obone record`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use openbone_harness::record::{confirm_refusals, derive_cases, record};
use openbone_harness::recording::Recording;
use openbone_harness::suite::{self, Suite};
use openbone_runtime::Document;

use crate::io::{self, InFile};
use crate::port_args::PortArgs;

/// Record what a document does, as a regression test or for a port to match
#[derive(clap::Args)]
pub struct Args {
    /// A .obone or .obonb file
    document: PathBuf,

    /// Keep this recording's header, queries and cases [default: every skin, animation and state machine]
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,

    /// Write every digit, instead of four decimals
    #[arg(long)]
    exact: bool,

    /// Also record masks, strokes, text styles and the state machine's reports
    #[arg(long)]
    detail: bool,

    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    port: PortArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let bytes = io::read(&args.document)?;
    let mut recording = match &args.cases {
        Some(path) => Recording::from_bytes(&suite::read_file(path)?).in_file(path)?,
        None => derive(&args, &bytes).in_file(&args.document)?,
    };
    recording.exact |= args.exact;
    recording.detail |= args.detail;

    let mut port = args.port.open()?;
    record(&mut recording, &bytes, port.as_mut()).in_file(&args.document)?;
    if let Some(path) = &args.cases {
        confirm_refusals(&recording, &Suite::open(path)?, port.as_mut()).in_file(path)?;
    }
    let inputs: Vec<&Path> =
        args.cases.iter().chain([&args.document]).map(PathBuf::as_path).collect();
    io::write_or_print(args.output.as_deref(), recording.to_json(), &inputs)?;
    Ok(ExitCode::SUCCESS)
}

fn derive(args: &Args, bytes: &[u8]) -> Result<Recording> {
    let fixture = args.document.file_stem().unwrap_or_default().to_string_lossy();
    let mut recording =
        Recording::new(fixture, suite::document_path(&args.document, args.output.as_deref()));
    recording.recorded_by = Some(String::new());
    recording.cases = derive_cases(&Document::from_bytes(bytes)?)?;
    Ok(recording)
}
