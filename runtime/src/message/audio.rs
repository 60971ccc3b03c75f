//! What the runtime asks of an audio library.

use std::sync::Arc;

/// One playing of a sound. An instance numbers them from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VoiceId(pub u64);

/// A request to the host's audio library.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum AudioCommand {
    /// Start a sound.
    Play(Play),
    /// Stop one.
    Stop {
        /// Which one.
        voice: VoiceId,
        /// The seconds over which it fades out first.
        fade: f64,
    },
    /// Ramp one to another volume. Documents never ask for this; a host can, of its own mixer.
    Fade {
        /// Which one.
        voice: VoiceId,
        /// The new volume, like [`Play::volume`].
        volume: f64,
        /// The seconds that the ramp takes.
        duration: f64,
    },
    /// Mute or unmute a bus, whatever the document's mix says, for playing and later sounds.
    Mix {
        /// The bus's id, or none for the master.
        bus: Option<Arc<str>>,
        /// Whether it is muted from now on.
        muted: bool,
    },
}

/// A sound to start.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Play {
    /// How later commands refer to it.
    pub voice: VoiceId,
    /// The sound's id.
    pub sound: Arc<str>,
    /// The id of its [file](crate::AudioAsset).
    pub asset: Arc<str>,
    /// The id of its [bus](crate::Bus), or none to go straight to the master.
    pub bus: Option<Arc<str>>,
    /// The volume, before the bus's and the master's.
    pub volume: f64,
    /// The playback rate, which also shifts the pitch.
    pub rate: f64,
    /// Whether it repeats until it is stopped.
    pub looping: bool,
    /// The seconds over which it rises from silence.
    pub fade_in: f64,
    /// What started it: `key:`, `event:`, `state:` or `listener:`, and that thing's name.
    pub source: Arc<str>,
}

impl Play {
    /// A sound of the host's own for its [`Mixer`](crate::Mixer): once, at full volume, straight to the master.
    ///
    /// ```
    /// # use openbone_runtime::{Play, VoiceId};
    /// let mut music = Play::new(VoiceId(u64::MAX), "theme");
    /// music.looping = true;
    /// ```
    pub fn new(voice: VoiceId, asset: impl Into<Arc<str>>) -> Self {
        Self {
            voice,
            sound: Arc::default(),
            asset: asset.into(),
            bus: None,
            volume: 1.0,
            rate: 1.0,
            looping: false,
            fade_in: 0.0,
            source: Arc::default(),
        }
    }
}

/// What to do with a bus's mute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mute {
    /// Silence it.
    On,
    /// Let it be heard.
    Off,
    /// Whichever it is not.
    Toggle,
}

impl Mute {
    pub(crate) fn applied_to(self, is_muted: bool) -> bool {
        match self {
            Self::On => true,
            Self::Off => false,
            Self::Toggle => !is_muted,
        }
    }
}

impl From<bool> for Mute {
    fn from(muted: bool) -> Self {
        if muted { Self::On } else { Self::Off }
    }
}
