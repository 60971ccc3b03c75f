//! Processor time, which does not pass while a busy machine runs something else.

use std::cell::Cell;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

/// Reading the thread's clock is a system call, so a reading this recent serves as a start. A span of time is
/// overestimated by at most this much.
const PRECISION: Duration = Duration::from_millis(10);

thread_local! {
    static LAST_READING: Cell<Option<(Instant, Duration)>> = const { Cell::new(None) };
}

fn thread_time() -> Option<Duration> {
    ThreadTime::try_now().ok().map(|time| time.as_duration())
}

/// Measures on the thread that started it.
#[derive(Clone, Copy)]
pub(super) struct Stopwatch {
    started: Instant,
    /// None if the system has no such clock, and the wall clock must do.
    thread_start: Option<Duration>,
}

impl Stopwatch {
    pub(super) fn start() -> Self {
        let started = Instant::now();
        let recent = LAST_READING.get().filter(|&(when, _)| started - when < PRECISION);
        let reading = recent.or_else(|| Some((started, thread_time()?)));
        LAST_READING.set(reading);
        Self { started, thread_start: reading.map(|(_, time)| time) }
    }

    pub(super) fn wall_time(&self) -> Duration {
        self.started.elapsed()
    }

    pub(super) fn processor_time(&self) -> Duration {
        let wall_time = self.wall_time();
        let used = || Some(thread_time()?.saturating_sub(self.thread_start?));
        if wall_time < PRECISION / 10 {
            wall_time
        } else {
            used().unwrap_or(wall_time).min(wall_time)
        }
    }
}
