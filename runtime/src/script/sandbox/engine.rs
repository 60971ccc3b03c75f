//! What the sandbox asks of a build of QuickJS.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Budget, Features, ScriptLimits, Services};

/// Runs JavaScript, and stops it at the limits that it is told.
pub trait Engine {
    /// One script's heap and globals.
    type Realm;

    /// Makes a realm for `code`, in which the [prelude](super::prelude()) has run.
    fn start(
        &mut self,
        limits: &ScriptLimits,
        code: &str,
        features: Features,
    ) -> Result<Self::Realm, Failure>;

    /// Does one job within `budget` and the limits that the realm was started with.
    fn run(
        &mut self,
        realm: &mut Self::Realm,
        job: Job<'_>,
        budget: Budget,
        services: &mut Services<'_>,
    ) -> Outcome;
}

/// One entry into a realm. A function's name is always a plain identifier.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[allow(missing_docs, reason = "the variants say what their fields are")]
pub enum Job<'a> {
    /// Compiles code, and runs none of it.
    Compile { code: &'a str, is_module: bool },
    /// Runs code as the file `<script>`.
    Load { code: &'a str, is_module: bool },
    /// Finds out whether there is a function of this name.
    Find { name: &'a str },
    /// Calls it with the arguments in a JSON array.
    Call { name: &'a str, args: &'a str },
}

/// What came of a job.
#[derive(Debug)]
pub struct Outcome {
    /// True, unless a function was not found.
    pub result: Result<bool, Failure>,
    /// The work that was counted.
    pub units: u64,
    /// The processor time that it took.
    pub time: Duration,
}

/// Why a job did not come to its end.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(tag = "cause", rename_all = "camelCase")]
pub enum Failure {
    /// The script threw something.
    Threw {
        /// That as a string, if it can be made one.
        text: Option<String>,
        /// Its `stack`.
        stack: String,
        /// The limit that refused an allocation during the job, if one did.
        full: Option<Heap>,
    },
    /// It returned a promise.
    Promise,
    /// Its budget is spent.
    Budget,
    /// A heap is full, and the script has not got past that.
    Full {
        /// Which.
        heap: Heap,
    },
    /// It ran into [`ScriptLimits::deadline`].
    Deadline,
    /// The engine itself failed.
    Broken {
        /// How.
        text: String,
    },
}

/// One of the two limits on memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Heap {
    /// [`ScriptLimits::heap_bytes`]
    Own,
    /// [`ScriptLimits::total_heap_bytes`]
    Total,
}

impl Failure {
    /// Whether the job ran on until its budget, its heap or its stack was used up.
    pub(super) fn is_overrun(&self) -> bool {
        match self {
            Self::Budget | Self::Full { .. } | Self::Threw { full: Some(_), .. } => true,
            Self::Threw { text, .. } => text.as_deref().is_some_and(is_overflow),
            Self::Promise | Self::Deadline | Self::Broken { .. } => false,
        }
    }

    /// Puts it into words. `budget` is the name and the value of the one that the job had.
    pub(super) fn describe(&self, limits: &ScriptLimits, budget: (&str, Budget)) -> String {
        match self {
            Self::Threw { text, stack, full } => {
                let cause = describe_thrown(text.as_deref(), *full, limits);
                let line = stack.split_once("<script>:").and_then(|(_, place)| {
                    place.split([':', ')', '\n']).next()?.parse::<u32>().ok()
                });
                line.map_or_else(|| cause.clone(), |line| format!("line {line}: {cause}"))
            }
            Self::Promise => {
                "returned a promise, but nothing after an `await` or in a `then` ever runs".into()
            }
            Self::Budget => over(budget.0, budget.1),
            Self::Full { heap } => heap.describe(limits),
            Self::Deadline => over("deadline", format_args!("{:?}", limits.deadline)),
            Self::Broken { text } => format!("QuickJS failed: {text}"),
        }
    }
}

fn is_overflow(text: &str) -> bool {
    text == "RangeError: Maximum call stack size exceeded"
        || text.ends_with("Error: stack overflow")
}

fn describe_thrown(text: Option<&str>, full: Option<Heap>, limits: &ScriptLimits) -> String {
    /// A script can throw a string as long as its heap.
    const MAX_CHARS: usize = 1_000;
    match (text, full) {
        // With a full heap, the engine may have no room even for the error.
        (None | Some("null"), Some(heap)) => heap.describe(limits),
        (Some(text), Some(heap)) if text.contains("out of memory") => heap.describe(limits),
        (Some(text), _) if is_overflow(text) => over("stack_bytes", limits.stack_bytes),
        (Some(text), _) => text.chars().take(MAX_CHARS).collect(),
        (None, None) => "threw a value that cannot be shown as text".into(),
    }
}

impl Heap {
    fn describe(self, limits: &ScriptLimits) -> String {
        match self {
            Self::Own => over("heap_bytes", limits.heap_bytes),
            Self::Total => over("total_heap_bytes", limits.total_heap_bytes),
        }
    }
}

pub(super) fn over(limit: &str, max: impl std::fmt::Display) -> String {
    format!("over the `{limit}` limit of {max}")
}
