//! `obone convert`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use openbone_runtime::Precision;

use crate::io;

/// Convert a document between .obone (JSON) and .obonb (binary)
#[derive(clap::Args)]
pub struct Args {
    /// A document in either encoding
    #[arg(value_name = "IN")]
    input: PathBuf,

    /// The file to write, whose extension picks the encoding
    #[arg(value_name = "OUT")]
    output: PathBuf,

    /// Keep every digit in a .obonb file, instead of float32's seven
    #[arg(long)]
    float64: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let document = io::read_document(&args.input)?;
    let extension = args.output.extension().unwrap_or_default().to_ascii_lowercase();
    let bytes = match extension.to_str() {
        Some("obonb") => {
            document.to_binary(if args.float64 { Precision::Float64 } else { Precision::Float32 })
        }
        Some("obone" | "json") => (document.to_json_pretty() + "\n").into_bytes(),
        _ => bail!(
            "{}: the name has to end in .obone or .obonb, which picks the encoding",
            args.output.display()
        ),
    };
    io::write(&args.output, bytes, &[&args.input])?;
    Ok(ExitCode::SUCCESS)
}
