//! What a script may use.

use std::fmt;
use std::time::Duration;

/// How much memory and work `QuickJs` grants scripts.
///
/// The default budgets count work, so a script does the same on a busy machine as on an idle one.
///
/// ```
/// use openbone_runtime::{Budget, ScriptLimits};
///
/// let mut limits = ScriptLimits::default();
/// limits.call = Budget::Checks(50);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScriptLimits {
    /// The heap of one script. The default is 8 MiB.
    pub heap_bytes: usize,
    /// The heaps of all of a host's live scripts together. The default is 128 MiB.
    pub total_heap_bytes: usize,
    /// How deep a script may recurse, up to 16 MiB. Scripts run on a stack of their own, so that of the calling
    /// thread does not matter. The default is 2 MiB.
    pub stack_bytes: usize,
    /// One call of a function. The default is 1,000 checks.
    pub call: Budget,
    /// Running a script's top level. The default is 3,000 checks.
    pub load: Budget,
    /// All loads and calls of one step. Once it is spent, the step enters no further script. The default is 6,000 checks.
    pub step: Budget,
    /// The last resort: the processor time after which a load, a call or a step ends although it has checks left. The
    /// script is then never entered again, and `advance` returns an error. The default is 5 s.
    pub deadline: Duration,
}

impl Default for ScriptLimits {
    fn default() -> Self {
        Self {
            heap_bytes: 8 << 20,
            total_heap_bytes: 128 << 20,
            stack_bytes: 2 << 20,
            call: Budget::Checks(1_000),
            load: Budget::Checks(3_000),
            step: Budget::Checks(6_000),
            deadline: Duration::from_secs(5),
        }
    }
}

impl ScriptLimits {
    /// The defaults.
    pub fn deterministic() -> Self {
        Self::default()
    }
}

/// When to stop a script that keeps running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Budget {
    /// After this much time on the wall clock. What a script gets done then depends on the machine and its load.
    Time(Duration),
    /// After this many checks. A check is 10,000 units of work, and a unit is a jump, a call, an element that a built-in
    /// visits, or whatever else takes about as long.
    Checks(u64),
}

impl Budget {
    pub(super) const UNITS_PER_CHECK: u64 = 10_000;

    /// The units of work that it allows.
    pub fn units(self) -> u64 {
        match self {
            Self::Time(_) => u64::MAX,
            Self::Checks(checks) => checks.saturating_mul(Self::UNITS_PER_CHECK),
        }
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Time(time) => write!(f, "{time:?}"),
            Self::Checks(checks) => write!(f, "{checks} checks"),
        }
    }
}
