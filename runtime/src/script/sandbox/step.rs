//! Keeps account of what all of a host's scripts use in one step.
//!
//! The budget of a call does not bound a step, since every script hears every event, and can emit more.

use std::time::Duration;

use super::engine::Failure;
use super::limits::{Budget, ScriptLimits};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct StepUsage {
    time: Duration,
    units: u64,
    /// Only the first call that a step refuses is an error.
    pub is_reported: bool,
}

impl StepUsage {
    pub(super) fn add(&mut self, time: Duration, units: u64) {
        self.time += time;
        self.units = self.units.saturating_add(units);
    }

    /// Fails once the step may enter no further script.
    pub(super) fn check(&self, limits: &ScriptLimits) -> Result<(), Failure> {
        let is_late = matches!(limits.step, Budget::Time(max) if self.time > max);
        if is_late || self.units > limits.step.units() {
            Err(Failure::Budget)
        } else if self.time > limits.deadline {
            Err(Failure::Deadline)
        } else {
            Ok(())
        }
    }
}
