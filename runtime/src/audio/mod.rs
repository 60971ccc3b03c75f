//! Sound as commands. The runtime decides what plays when, and the host's audio library plays it.

mod mixer;
pub(crate) mod voices;

pub use mixer::{AudioOutput, Mixer};
