//! Sound as commands. The runtime decides what plays when, and the host's audio library plays it.

mod command;
mod mixer;
pub(crate) mod voices;

pub use command::{AudioCommand, Mute, Play, VoiceId};
pub use mixer::{AudioOutput, Mixer};
