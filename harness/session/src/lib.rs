//! Makes the port protocol's calls on an instance of our runtime, and takes its samples.
//!
//! The harness's built-in port and the WebAssembly port share it, so it needs nothing that wasm32 lacks. It is
//! theirs alone: use what `openbone-harness` re-exports.

extern crate self as openbone_session;

mod call;
mod json;
pub mod number;
mod playing;

pub use call::{Call, Muted, PointerKind, Queries, Step};
pub use json::{Fields, Json, Text};
#[cfg(feature = "scripting")]
pub use playing::open;
pub use playing::{Session, input_value};

/// A [`Session`] with any script host, on either build of the runtime.
pub trait Play {
    /// Makes any call but [`Call::Sample`].
    fn call(&mut self, call: &Call) -> Result<(), CallError>;

    /// The pose and the draw list, with the events, audio commands and reports since the last sample.
    fn sample(&mut self) -> Result<Json, CallError>;

    /// A new instance of the same document. The arguments are those of the protocol's `load`.
    #[cfg(feature = "scripting")]
    fn reopen(
        &self,
        detail: bool,
        scripts: bool,
        queries: Option<Queries>,
    ) -> Result<Box<dyn Play>, CallError>;

    /// What the errors of its scripts give to warn of.
    fn script_warnings(&self) -> Vec<String>;

    /// Does the work that the protocol's `bench` times.
    fn play_frames(&mut self, dt: f64, frames: usize) -> Result<(), CallError>;
}

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CallError {
    /// The runtime refused it.
    #[error("{0}")]
    Refused(String),
    /// The runtime has reached one of its limits.
    #[error("{0}")]
    OverLimit(String),
    /// The protocol does not allow it, or the case runs away.
    #[error("{0}")]
    Failed(String),
}
