//! How the host wants an animation played.

use crate::Error;
use crate::error::finite;
use crate::save::saved;

/// How an animation plays on a track. A call that is given one with a number that is not finite returns an error.
///
/// ```
/// # use openbone_runtime::Playback;
/// let playback = Playback::new(true).mix(0.5).speed(2.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Playback {
    pub(super) looping: bool,
    /// None leaves it to the table of mix times.
    pub(super) mix: Option<f64>,
    pub(super) speed: f64,
    pub(super) alpha: f64,
}

saved! {
    Playback, (rig) {
        saved: looping, mix, speed, alpha;
        valid: |it| it.checked().is_ok();
    }
}

impl Playback {
    /// At normal speed and full weight. It fades in for as long as the instance's [`MixTimes`](crate::MixTimes) say, or
    /// else for 0.2 seconds.
    pub fn new(looping: bool) -> Self {
        Self { looping, mix: None, speed: 1.0, alpha: 1.0 }
    }

    /// Sets the seconds over which it fades in from what the track showed before. With 0 it cuts in.
    pub fn mix(self, seconds: f64) -> Self {
        Self { mix: Some(seconds), ..self }
    }

    /// Sets how fast it plays. Below 0 it plays backwards, and fires no events. In smooth mixing, an animation
    /// that does not loop then starts at its end.
    pub fn speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// Sets its weight over the tracks below, from 0 to 1.
    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    pub(crate) fn checked(self) -> Result<Self, Error> {
        finite("a cross-fade's length", self.mix.unwrap_or(0.0))?;
        finite("a track's speed", self.speed)?;
        finite("a track's weight", self.alpha)?;
        Ok(self)
    }
}
