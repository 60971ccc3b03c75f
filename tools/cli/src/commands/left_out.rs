//! What stands in for each command that the build without the feature `media` lacks.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Result, bail};

/// Not in this build, which has the harness alone
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Args {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    ignored: Vec<OsString>,
}

pub fn run(_: Args) -> Result<ExitCode> {
    bail!(
        "this build of obone has the harness alone: install it again without --no-default-features to get this command"
    )
}
