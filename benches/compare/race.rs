//! Times several things in turn, so that a change in the machine's speed falls on all alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;

/// A turn is long enough for refilling the caches after the last one not to count.
const TURN: Duration = Duration::from_millis(10);
const MIN_ROUNDS: usize = 9;

/// Does its work a given number of times, and tells how long that took.
pub type Runner<'a> = Box<dyn FnMut(usize) -> Result<Duration> + 'a>;

/// A runner in this process.
pub fn local<'a, T>(mut work: impl FnMut() -> T + 'a) -> Runner<'a> {
    Box::new(move |count| {
        let start = Instant::now();
        for _ in 0..count {
            black_box(work());
        }
        Ok(start.elapsed())
    })
}

/// The median seconds that each runner takes for its work, after running each for about `time`.
pub fn race(runners: &mut [Runner<'_>], time: Duration) -> Result<Vec<f64>> {
    let counts =
        runners.iter_mut().map(|runner| warm_up(runner, time / 3)).collect::<Result<Vec<_>>>()?;
    let mut turns = vec![Vec::new(); runners.len()];
    let end = Instant::now() + time * runners.len() as u32;
    while Instant::now() < end || turns[0].len() < MIN_ROUNDS {
        for ((runner, &count), turns) in runners.iter_mut().zip(&counts).zip(&mut turns) {
            turns.push(runner(count)?.as_secs_f64() / count as f64);
        }
    }
    Ok(turns.into_iter().map(median).collect())
}

/// Lets buffers grow and a just-in-time compiler finish, and finds the count that fills a turn.
fn warm_up(runner: &mut Runner<'_>, time: Duration) -> Result<usize> {
    runner(1)?;
    let (start, mut count) = (Instant::now(), 1);
    loop {
        let taken = runner(count)?;
        let filling = (count as f64 * TURN.div_duration_f64(taken)).ceil() as usize;
        if start.elapsed() >= time && filling <= 2 * count {
            return Ok(filling);
        }
        count = filling.min(4 * count);
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
