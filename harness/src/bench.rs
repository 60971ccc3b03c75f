//! Measures the time of a frame on any port.

use std::time::{Duration, Instant};

use crate::feature;
use crate::plan::Plan;
use crate::port::{Load, Port, PortError};
use crate::recording::{Call, DT};

/// Frames are timed in batches of about this long, since one frame can be shorter than a tick of the port's clock.
const BATCH: Duration = Duration::from_millis(2);
const MAX_BATCH_FRAMES: usize = 1 << 16;
const MIN_BATCHES: usize = 5;

/// The time of one frame: an advance by 1/60 s and the complete draw list.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// The median over the batches, in nanoseconds a frame.
    pub median: f64,
    /// The first and third quartile.
    pub quartiles: [f64; 2],
    /// How many frames were timed.
    pub frames: usize,
}

/// Loads a document, makes the call `start`, warms up for a quarter of `time`, and then times frames for `time`.
pub fn bench(
    port: &mut dyn Port,
    load: &Load<'_>,
    start: Call,
    time: Duration,
) -> Result<Timing, PortError> {
    let plan = Plan::from_calls(vec![start.into()]);
    let features = feature::of_case(&feature::of_document(load.document), &plan, load);
    let lacks_bench =
        (!port.info().has_call("bench")).then(|| "the port lacks call `bench`".to_owned());
    if let Some(lacking) = lacks_bench.or_else(|| feature::lacking(port.info(), &features, &plan)) {
        return Err(PortError::Unsupported(lacking));
    }
    plan.play(port, load).map_err(|stop| stop.error)?;

    let mut frames = 1;
    let warm_up = Instant::now();
    while warm_up.elapsed() < time / 4 {
        if port.bench(DT, frames)? < BATCH && frames < MAX_BATCH_FRAMES {
            frames *= 2;
        }
    }
    let mut batches = Vec::new();
    let timing = Instant::now();
    while timing.elapsed() < time || batches.len() < MIN_BATCHES {
        batches.push(port.bench(DT, frames)?.as_nanos() as f64 / frames as f64);
    }
    batches.sort_by(f64::total_cmp);
    let quartile = |which: usize| batches[batches.len() * which / 4];
    Ok(Timing {
        median: quartile(2),
        quartiles: [quartile(1), quartile(3)],
        frames: frames * batches.len(),
    })
}
