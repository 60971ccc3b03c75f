//! `obone bench`

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use openbone_harness::bench::bench;
use openbone_harness::port::Load;
use openbone_harness::recording::Call;
use serde_json::json;

use crate::io::{self, InFile};
use crate::port_args::{PortArgs, seconds};

/// Measure the median time of a frame: an advance by 1/60 s and the complete draw list
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("driver").required(true))]
pub struct Args {
    /// A .obone or .obonb file
    document: PathBuf,

    /// Loop this animation
    #[arg(long, value_name = "NAME", group = "driver")]
    animation: Option<String>,

    /// Run this state machine
    #[arg(long, value_name = "NAME", group = "driver")]
    state_machine: Option<String>,

    /// Run no scripts
    #[arg(long)]
    no_scripts: bool,

    /// How long to measure
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = seconds)]
    time: Duration,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    port: PortArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let bytes = io::read(&args.document)?;
    let mut load = Load::new(&bytes);
    load.scripts = !args.no_scripts;
    let start = match args.animation {
        Some(animation) => Call::Play { animation, looping: true },
        None => Call::UseStateMachine { name: args.state_machine.unwrap_or_default() },
    };
    let mut port = args.port.open()?;
    let timing = bench(port.as_mut(), &load, start, args.time).in_file(&args.document)?;
    if cfg!(debug_assertions) && args.port.words().is_empty() {
        io::note(
            "warning: this is a debug build, which is many times slower than one made with --release",
        );
    }

    let (name, frames) = (&port.info().name, timing.frames);
    if args.json {
        let (median, quartiles) = (timing.median, timing.quartiles);
        io::print_json(
            &json!({ "port": name, "ns_per_frame": median, "quartiles_ns": quartiles, "frames": frames }),
        )?;
    } else {
        let [low, median, high] =
            [timing.quartiles[0], timing.median, timing.quartiles[1]].map(|ns| ns / 1e3);
        io::print(format!(
            "{median:.2} µs a frame (quartiles {low:.2} to {high:.2}, {frames} frames) on {name}\n"
        ))?;
    }
    Ok(ExitCode::SUCCESS)
}
