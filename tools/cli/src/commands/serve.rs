//! `obone serve`

use std::io::{stdin, stdout};
use std::process::ExitCode;

use anyhow::Result;
use openbone_harness::port::{Builtin, serve};

use crate::io;

/// Speak the port protocol on standard input and output, with the built-in runtime
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<ExitCode> {
    serve(&mut Builtin::new(), stdin().lock(), stdout().lock()).or_else(io::ignore_closed_pipe)?;
    Ok(ExitCode::SUCCESS)
}
