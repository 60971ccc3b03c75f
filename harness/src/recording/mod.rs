//! Recordings: a document's cases, and the samples that a runtime gave for them.

mod case;
mod field;
mod read;
mod sample;
mod write;

use serde_json::{Map, Value};

pub use case::{Action, Case, CaseKind};
pub(crate) use field::Field;
pub use field::Quantity;
pub use openbone_session::{Call, Muted, PointerKind, Queries, Step, number};
pub use read::ReadError;
pub use sample::Sample;
pub(crate) use write::Writer;

/// The step of upstream's kinds of case, in seconds. Recordings show it as 0.0167.
pub const DT: f64 = 1.0 / 60.0;

/// How many steps of [`DT`] a case of upstream's kinds takes.
pub(crate) fn step_count(duration: f64) -> usize {
    (duration * 60.0).round() as usize
}

/// The version of the recording format.
pub const FORMAT: usize = 1;

/// One file of a suite.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recording {
    /// A short name for the document.
    pub fixture: String,
    /// The document's path from the suite's root.
    pub document: String,
    /// The name of the port that gave the samples.
    pub recorded_by: Option<String>,
    /// Whether numbers have all their digits, rather than four decimals.
    pub exact: bool,
    /// Whether samples also hold masks, reports, strokes and text styles.
    pub detail: bool,
    /// Whether the document's scripts run.
    pub scripts: bool,
    /// How many steps lie between two samples, in upstream's kinds of case.
    pub sample_every: usize,
    /// The bounding-box queries that every sample answers.
    pub queries: Option<Queries>,
    /// Fields that the harness does not know, which it writes back.
    pub extra: Map<String, Value>,
    /// The cases.
    pub cases: Vec<Case>,
}

impl Recording {
    /// A rounded recording without detail, queries or cases.
    pub fn new(fixture: impl Into<String>, document: impl Into<String>) -> Self {
        Self {
            fixture: fixture.into(),
            document: document.into(),
            recorded_by: None,
            exact: false,
            detail: false,
            scripts: true,
            sample_every: 10,
            queries: None,
            extra: Map::new(),
            cases: Vec::new(),
        }
    }
}
