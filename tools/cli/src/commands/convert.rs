//! `obone convert`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use openbone_runtime::{Document, Limits, Precision};

use crate::io::{self, Encoding, InFile};

/// Convert a document between .obone (JSON) and .obonb (binary), without loss
#[derive(clap::Args)]
#[command(
    override_usage = "obone convert [OPTIONS] <IN> -o <OUT>\n       obone convert [OPTIONS] <IN> <OUT>"
)]
pub struct Args {
    /// A document in either encoding
    #[arg(value_name = "IN")]
    input: PathBuf,

    /// The same as -o OUT
    #[arg(value_name = "OUT", conflicts_with = "output")]
    second: Option<PathBuf>,

    /// The file to write, whose extension picks the encoding
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// Round a .obonb file's numbers to seven digits, as the reference's encoder does
    #[arg(long, conflicts_with = "float64")]
    float32: bool,

    /// Give every fraction in a .obonb file eight bytes, as the reference's encoder does when asked to
    #[arg(long)]
    float64: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let output = args.output.or(args.second).context("name the file to write with -o OUT")?;
    let encoding = Encoding::of(&output)?;
    let document = io::read_document(&args.input)?;
    document.check_writable().in_file(&args.input)?;
    let bytes = match encoding {
        Encoding::Binary if args.float32 => document.to_binary(Precision::Float32),
        Encoding::Binary if args.float64 => document.to_binary(Precision::Float64),
        Encoding::Binary => {
            document.check_writable_as_binary().in_file(&args.input)?;
            document.to_binary(Precision::Lossless)
        }
        Encoding::Json => to_json(&document).into(),
    };
    // The other encoding is larger, or counts its values differently.
    Document::from_bytes(&bytes).context("it would not load again").in_file(&output)?;
    io::write(&output, bytes, &[&args.input])?;
    Ok(ExitCode::SUCCESS)
}

/// Indented, unless only one line stays within the size that loads.
fn to_json(document: &Document) -> String {
    let pretty = document.to_json_pretty();
    let fits = pretty.len() < Limits::default().file_bytes;
    (if fits { pretty } else { document.to_json() }) + "\n"
}
