//! Times several things in turn, so that a change in the machine's speed falls on all alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;

/// Long enough to go through a character's whole animation, and short enough that some turns are not interrupted.
const TURN: Duration = Duration::from_millis(2);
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

/// The seconds that each runner takes for its work in its best turn, after running each for about `time`.
///
/// Whatever else the machine does can only make a turn longer.
pub fn race(runners: &mut [Runner<'_>], time: Duration) -> Result<Vec<f64>> {
    let counts =
        runners.iter_mut().map(|runner| warm_up(runner, time / 3)).collect::<Result<Vec<_>>>()?;
    let (mut best, mut rounds) = (vec![f64::INFINITY; runners.len()], 0);
    let end = Instant::now() + time * runners.len() as u32;
    while Instant::now() < end || rounds < MIN_ROUNDS {
        for ((runner, &count), best) in runners.iter_mut().zip(&counts).zip(&mut best) {
            // This refills the caches after the others.
            runner(1)?;
            *best = best.min(runner(count)?.as_secs_f64() / count as f64);
        }
        rounds += 1;
    }
    Ok(best)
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
