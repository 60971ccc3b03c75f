//! Keeps account of what all of a host's scripts use in one step.
//!
//! The budget of a call does not bound a step, since every script hears every event, and can emit more.

use std::time::Duration;

use super::limits::{Budget, ScriptLimits};

/// An entry counts for a share of a check even if it ends before the first.
const ENTRIES_PER_CHECK: u64 = 100;
/// What starting an engine counts for.
pub(super) const CHECKS_PER_ENGINE: u64 = 10;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct StepUsage {
    time: Duration,
    checks: u64,
    entries: u64,
    is_reported: bool,
}

impl StepUsage {
    pub(super) fn add(&mut self, time: Duration, checks: u64) {
        self.time += time;
        self.checks += checks;
        self.entries += 1;
    }

    /// Whether another script may be entered. Only the first refusal of a step is an error.
    pub(super) fn admit(&mut self, limits: &ScriptLimits) -> Result<bool, String> {
        if self.is_reported {
            return Ok(false);
        }
        self.check(limits).inspect_err(|_| self.is_reported = true).map(|()| true)
    }

    /// Fails once the step may enter no further script.
    pub(super) fn check(&self, limits: &ScriptLimits) -> Result<(), String> {
        let is_spent = match limits.step {
            Budget::Time(max) => self.time > max,
            Budget::Checks(max) => self.checks + self.entries / ENTRIES_PER_CHECK > max,
        };
        if is_spent {
            Err(format!("over the `step` limit of {}", limits.step))
        } else if self.time > limits.deadline {
            Err(limits.over_deadline())
        } else {
            Ok(())
        }
    }
}
