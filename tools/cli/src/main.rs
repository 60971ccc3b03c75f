//! The `obone` command.

mod commands;
mod io;
mod port_args;
mod report_args;
#[cfg(feature = "media")]
mod stage_args;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use commands::*;

/// Check, record, convert and measure OpenBone animations, and the runtimes that play them.
#[derive(Parser)]
#[command(
    name = "obone",
    version,
    after_help = "Exit status: 0 success, 1 failed check, 2 bad usage or unreadable input."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Explain(explain::Args),
    Diff(diff::Args),
    Hunt(hunt::Args),
    Vectors(vectors::Args),
    Record(record::Args),
    Serve(serve::Args),
    Adapter(adapter::Args),
    Suite(suite::Args),
    FuzzPort(fuzz_port::Args),
    Validate(validate::Args),
    Convert(convert::Args),
    Inspect(inspect::Args),
    Import(import::Args),
    Bench(bench::Args),
    Render(render::Args),
    Play(play::Args),
    Export(export::Args),
    Completions(completions::Args),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Check(args) => check::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Hunt(args) => hunt::run(args),
        Command::Vectors(args) => vectors::run(args),
        Command::Record(args) => record::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Adapter(args) => adapter::run(args),
        Command::Suite(args) => suite::run(args),
        Command::FuzzPort(args) => fuzz_port::run(args),
        Command::Validate(args) => validate::run(args),
        Command::Convert(args) => convert::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Import(args) => import::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Render(args) => render::run(args),
        Command::Play(args) => play::run(args),
        Command::Export(args) => export::run(args),
        Command::Completions(args) => completions::run(args, Cli::command()),
    };
    result.unwrap_or_else(|error| {
        io::note(format_args!("error: {error:#}"));
        ExitCode::from(2)
    })
}
