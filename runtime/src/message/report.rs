//! Reports.

use std::sync::Arc;

use crate::{InputValue, LimitExceeded};

/// Something that happened in a state machine, or that the instance left out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Report {
    /// A layer entered a state.
    #[non_exhaustive]
    StateChange {
        /// The layer's name.
        layer: Arc<str>,
        /// The state that it left, if it was in one.
        from: Option<Arc<str>>,
        /// The state that it entered.
        to: Arc<str>,
    },
    /// An input took another value, or was fired.
    #[non_exhaustive]
    InputChange {
        /// The input's name.
        name: Arc<str>,
        /// The new value. True when it was fired.
        value: InputValue,
    },
    /// A script called `ob.log` or `console.log`.
    #[non_exhaustive]
    Log {
        /// The arguments.
        args: Vec<serde_json::Value>,
    },
    /// A script did not load, threw, or ran out of its budget. The state machine goes on.
    #[non_exhaustive]
    Error {
        /// The script's name and the cause.
        message: String,
    },
    /// The instance had to leave something out since the reports were last drained. These come before all others.
    #[non_exhaustive]
    Dropped {
        /// What it left out: `"events"`, `"audio commands"`, `"reports"` or `"texts"`.
        what: &'static str,
        /// How many. A text counts each time that it is cut short.
        count: usize,
        /// The limit that was reached.
        limit: LimitExceeded,
    },
}
