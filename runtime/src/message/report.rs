//! Reports.

use std::fmt;
use std::sync::Arc;

use crate::{InputValue, LimitExceeded, ScriptErrorKind};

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
        /// The kind of cause.
        kind: ScriptErrorKind,
    },
    /// The instance had to leave something out since the reports were last drained. These come before all others.
    #[non_exhaustive]
    Dropped {
        /// What it left out.
        what: Dropped,
        /// How many. A text counts each time that it is cut short.
        count: usize,
        /// The limit that was reached.
        limit: LimitExceeded,
    },
}

/// What a [`Report::Dropped`] counts. It displays as a plural in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dropped {
    /// Events that the host did not drain.
    Events,
    /// Likewise, audio commands.
    AudioCommands,
    /// Likewise, reports of the state machine or of tracks.
    Reports,
    /// The ends of texts.
    Texts,
}

impl fmt::Display for Dropped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Events => "events",
            Self::AudioCommands => "audio commands",
            Self::Reports => "reports",
            Self::Texts => "texts",
        })
    }
}
