//! `obone record`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use openbone_harness::record::{
    RecordError, confirm_refusals, derive_cases, derive_cases_without_scripts, record,
};
use openbone_harness::recording::Recording;
use openbone_harness::suite::{self, Suite};
use openbone_runtime::Document;

use crate::io::{self, InFile, Spool};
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

    /// Play the document as if it had no scripts, here and whenever the recording is checked
    #[arg(long)]
    no_scripts: bool,

    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    port: PortArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let bytes = io::read(&args.document)?;
    let mut recording = match &args.cases {
        Some(path) => Recording::without_samples(&suite::read_file(path)?).in_file(path)?,
        None => derive(&args, &bytes).in_file(&args.document)?,
    };
    recording.exact |= args.exact;
    recording.detail |= args.detail;
    recording.scripts &= !args.no_scripts;

    let inputs: Vec<&Path> =
        args.cases.iter().chain([&args.document]).map(PathBuf::as_path).collect();
    let output = args.output.as_deref().filter(|path| *path != Path::new("-"));
    output.map_or(Ok(()), |path| io::check_output(path, &inputs))?;
    let mut spool = output.map_or_else(Spool::for_printing, Spool::for_output)?;

    let mut port = args.port.open()?;
    if let Some(path) = &args.cases {
        confirm_refusals(&recording, &Suite::open(path)?, port.as_mut()).in_file(path)?;
    }
    match record(recording, &bytes, port.as_mut(), spool.writer()) {
        Err(RecordError::Write(error)) => return Err(error).context("cannot write the recording"),
        played => played.in_file(&args.document)?,
    }
    for warning in port.take_script_warnings() {
        io::note(format_args!("warning: {}: {warning}", args.document.display()));
    }
    match output {
        Some(path) => spool.finish(path, &inputs)?,
        None => spool.print()?,
    }
    Ok(ExitCode::SUCCESS)
}

fn derive(args: &Args, bytes: &[u8]) -> Result<Recording> {
    let fixture = args.document.file_stem().unwrap_or_default().to_string_lossy();
    let mut recording =
        Recording::new(fixture, suite::document_path(&args.document, args.output.as_deref()));
    recording.recorded_by = Some(String::new());
    let derive = if args.no_scripts { derive_cases_without_scripts } else { derive_cases };
    recording.cases = derive(&Document::from_bytes(bytes)?)?;
    Ok(recording)
}
