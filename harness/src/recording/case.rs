//! A case: what to do with a document, and what comes of it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{PointerKind, Sample, Step};

/// One run of a fresh instance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Case {
    /// Its name within the recording.
    pub name: String,
    /// What it does.
    pub kind: CaseKind,
    /// The ids of the specification's rules that it tests.
    pub rules: Vec<String>,
    /// Fields that the harness does not know, which it writes back.
    pub extra: Map<String, Value>,
    /// What came of it. Empty until it is recorded.
    pub samples: Vec<Sample>,
}

impl Case {
    /// A case without samples.
    pub fn new(name: impl Into<String>, kind: CaseKind) -> Self {
        Self { name: name.into(), kind, rules: Vec::new(), extra: Map::new(), samples: Vec::new() }
    }
}

/// What a case does. The first three kinds are upstream's, and step by 1/60 s for `duration` seconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are the recording format's, which describes them")]
pub enum CaseKind {
    /// Shows the setup pose in a skin.
    Setup {
        skin: Option<String>,
        #[serde(default)]
        duration: f64,
    },
    /// Loops an animation on track 0.
    Animation { skin: Option<String>, animation: String, duration: f64 },
    /// Runs a state machine, with actions at set times.
    StateMachine {
        skin: Option<String>,
        state_machine: String,
        duration: f64,
        #[serde(default)]
        actions: Vec<Action>,
    },
    /// Makes these calls, and no others.
    Calls { calls: Vec<Step> },
    /// Loads a document that a port has to refuse: this one (a path from the suite's root), or else the recording's.
    Invalid {
        #[serde(skip_serializing_if = "Option::is_none")]
        document: Option<String>,
    },
}

/// What happens to a state machine before the step that starts at `t` seconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "an action needs `t`, and `fire`, or `input` and `value`, or `pointer`, `x` and `y`"
)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are the recording format's, which describes them")]
pub enum Action {
    /// Fires a trigger.
    Fire { t: f64, fire: String },
    /// Sets an input.
    Input { t: f64, input: String, value: Value },
    /// Sends a pointer event.
    Pointer { t: f64, pointer: PointerKind, x: f64, y: f64 },
}

impl Action {
    /// When it happens.
    pub fn t(&self) -> f64 {
        let (Self::Fire { t, .. } | Self::Input { t, .. } | Self::Pointer { t, .. }) = self;
        *t
    }
}
