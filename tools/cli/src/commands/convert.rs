//! `obone convert`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use openbone_runtime::Precision;

use crate::io::{self, Encoding};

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
    let bytes = match Encoding::of(&args.output)? {
        Encoding::Binary if args.float64 => document.to_binary(Precision::Float64),
        Encoding::Binary => document.to_binary(Precision::Float32),
        Encoding::Json => (document.to_json_pretty() + "\n").into_bytes(),
    };
    io::write(&args.output, bytes, &[&args.input])?;
    Ok(ExitCode::SUCCESS)
}
