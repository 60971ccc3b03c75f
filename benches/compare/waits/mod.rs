//! All that a user waits for besides the solver: commands, the web player and the library's other calls.

pub mod calls;
mod commands;
mod obone;
mod picture;
pub mod web;

use std::time::Duration;

use anyhow::{Context, Result};
use openbone_harness::port::PortSpec;

pub use commands::Commands;
pub use obone::Obone;

use crate::race::{Runner, race};
use crate::subject::Subject;
use crate::table::time;

/// Our figure, and that of an older build or of the reference.
type Pair = (f64, Option<f64>);

/// The size of the large rig.
const LARGE_BONES: usize = 3_000;

/// The seconds of each subject's frame on one port, and on another if there is one.
fn frames(
    subjects: &[&Subject],
    (ours, theirs): (&PortSpec, Option<&PortSpec>),
    per_figure: Duration,
) -> Result<Vec<Pair>> {
    let ports = Vec::from_iter([ours].into_iter().chain(theirs));
    let mut runners: Vec<Runner<'_>> = Vec::new();
    for subject in subjects {
        for port in &ports {
            let mut play = subject.on_port(port).with_context(|| subject.name.clone())?;
            runners.push(Box::new(move |laps| Ok(play(laps * subject.lap)? / subject.lap as u32)));
        }
    }
    let times = race(&mut runners, per_figure)?;
    Ok(times.chunks(ports.len()).map(|times| (times[0], times.get(1).copied())).collect())
}

/// A time, and how many times as long the other side took.
fn gain((ours, other): Pair) -> String {
    time(ours) + &other.map_or_else(String::new, |other| format!(" ({:.1}×)", other / ours))
}

/// The cells for a ratio, its target, and whether it meets that.
fn verdict(ratio: Option<f64>, target: f64) -> [String; 3] {
    let shown = ratio.map(|ratio| format!("{ratio:.1}×"));
    [shown.unwrap_or_default(), format!("{target}×"), met(ratio.map(|ratio| ratio >= target))]
}

fn met(is_met: Option<bool>) -> String {
    is_met.map_or("", |is_met| if is_met { "yes" } else { "**no**" }).into()
}
