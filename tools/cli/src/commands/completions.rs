//! `obone completions`

use std::process::ExitCode;

use anyhow::Result;
use clap_complete::Shell;

use crate::io;

/// Print the script that completes obone's commands and options in a shell
#[derive(clap::Args)]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(args: Args, mut command: clap::Command) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "obone", &mut script);
    io::print(String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}
