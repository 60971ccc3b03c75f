//! How long to wait for a port that has hung before.
//!
//! One endless loop can hang hundreds of cases, which at the whole timeout each would take hours.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::time::Duration;

/// A reply always gets this long, and this many times as long as the slowest one took.
const LEAST: Duration = Duration::from_secs(1);
const MARGIN: u32 = 20;

/// What the processes of one port have shown in a run.
#[derive(Debug, Default)]
pub(in crate::port) struct Patience {
    hangs: AtomicU32,
    slowest_micros: AtomicU64,
}

impl Patience {
    pub fn note_reply(&self, wait: Duration) {
        self.slowest_micros.fetch_max(wait.as_micros().try_into().unwrap_or(u64::MAX), Relaxed);
    }

    pub fn note_hang(&self) {
        self.hangs.fetch_add(1, Relaxed);
    }

    /// The time for one reply. The nth hang takes an nth of the `timeout` of a case.
    pub fn for_reply(&self, timeout: Duration) -> Duration {
        let slowest = Duration::from_micros(self.slowest_micros.load(Relaxed));
        (timeout / (self.hangs.load(Relaxed) + 1)).max(slowest * MARGIN).max(LEAST)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_hang_shortens_the_wait_but_not_below_what_the_port_needs() {
        let (patience, timeout) = (Patience::default(), Duration::from_secs(30));
        let waits = Vec::from_iter((0..50).map(|_| {
            let wait = patience.for_reply(timeout);
            patience.note_hang();
            wait.as_secs()
        }));
        assert_eq!((&waits[..3], waits[49]), (&[30, 15, 10][..], 1));
        patience.note_reply(Duration::from_millis(400));
        patience.note_reply(Duration::from_millis(1));
        assert_eq!(patience.for_reply(timeout), Duration::from_secs(8));
    }
}
