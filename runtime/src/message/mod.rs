//! What an instance tells its host, as plain values.

mod audio;
mod event;
mod report;

pub use audio::{AudioCommand, Mute, Play, VoiceId};
pub use event::Event;
pub use report::{Dropped, Report};
