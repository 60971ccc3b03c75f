//! What a script may use.

use std::fmt;
use std::time::Duration;

/// How much memory and work [`QuickJs`](super::QuickJs) grants scripts.
///
/// ```
/// use std::time::Duration;
/// use openbone_runtime::{Budget, QuickJs, ScriptLimits};
///
/// let mut limits = ScriptLimits::default();
/// limits.call = Budget::Time(Duration::from_millis(2));
/// let host = QuickJs::new(limits);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScriptLimits {
    /// The heap of one script. The default is 8 MiB.
    pub heap_bytes: usize,
    /// The heaps of all of a host's live scripts together. The default is 128 MiB.
    pub total_heap_bytes: usize,
    /// How much of the calling thread's stack a script may use, up to 16 MiB. The thread needs that
    /// much to spare. The default is 512 KiB.
    pub stack_bytes: usize,
    /// One call of a function. The default is 16 ms.
    pub call: Budget,
    /// Running a script's top level. The default is 50 ms.
    pub load: Budget,
    /// All loads and calls of one step. Once it is spent, the step enters no further script. The default is 500 ms.
    pub step: Budget,
    /// The time after which a load, a call or a step ends even though its budget has [checks](Budget::Checks) left.
    /// A script that takes this long by itself is never entered again. The default is 5 s.
    pub deadline: Duration,
}

impl Default for ScriptLimits {
    fn default() -> Self {
        Self {
            heap_bytes: 8 << 20,
            total_heap_bytes: 128 << 20,
            stack_bytes: 512 << 10,
            call: Budget::Time(Duration::from_millis(16)),
            load: Budget::Time(Duration::from_millis(50)),
            step: Budget::Time(Duration::from_millis(500)),
            deadline: Duration::from_secs(5),
        }
    }
}

impl ScriptLimits {
    /// The defaults, with budgets that count work, so that a busy machine never changes a result.
    ///
    /// They allow more than a fast machine gets done within the default times.
    pub fn deterministic() -> Self {
        Self {
            call: Budget::Checks(400),
            load: Budget::Checks(1_200),
            step: Budget::Checks(6_000),
            ..Self::default()
        }
    }

    pub(super) fn over_deadline(&self) -> String {
        format!("over the `deadline` limit of {:?}", self.deadline)
    }
}

/// When to stop a script that keeps running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Budget {
    /// At the first check, allocation or call of a slow built-in after this much time has passed.
    Time(Duration),
    /// After this many checks. There is one for every 10,000 jumps, calls or steps of a regular
    /// expression, and one for every MiB allocated.
    Checks(u64),
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Time(time) => write!(f, "{time:?}"),
            Self::Checks(checks) => write!(f, "{checks} checks"),
        }
    }
}
