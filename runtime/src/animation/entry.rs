//! One playing of an animation on a track.

use super::changes::TrackChange;
use super::playback::Playback;
use super::playhead::Playhead;
use super::track::Request;
use crate::Error;
use crate::error::finite;
use crate::ids::AnimationId;
use crate::math::floor;
use crate::rig::RigData;
use crate::save::saved;

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    /// None shows the tracks below: a track fades in from such an entry, and out to one.
    pub animation: Option<AnimationId>,
    pub playback: Playback,
    pub playhead: Playhead,
    /// The seconds that its fade over the entries before it takes, and those that have passed.
    pub mix: f64,
    pub faded: f64,
    /// Whether the last step that moved it left it played through.
    pub has_completed: bool,
    /// In smooth mixing, the seconds that a queue's delay is measured by. They go on at either end, and backwards too.
    pub played: f64,
    /// In smooth mixing, whether it was replaced before its fade was half done, so that it does not switch values then.
    pub is_passed_over: bool,
}

saved!(Entry { animation, playback, playhead, mix, faded, has_completed, played, is_passed_over });

/// The number of the lap that `time` lies in. Backwards, a lap begins at the animation's end and `length` is negative.
pub(super) fn lap(time: f64, length: f64) -> f64 {
    floor(time / length)
}

impl Entry {
    pub fn new(Request { animation, playback }: Request, mix: f64, playhead: Playhead) -> Self {
        let (faded, played, has_completed, is_passed_over) = Default::default();
        Self { animation, playback, playhead, mix, faded, has_completed, played, is_passed_over }
    }

    /// Holds the time of an animation that does not loop between its ends.
    pub fn keep_within(&mut self, rig: &RigData) {
        if let Some(id) = self.animation.filter(|_| !self.playback.looping) {
            self.playhead.time = self.playhead.time.min(rig.animations[id].duration).max(0.0);
        }
    }

    /// Whether it stands at the end that it plays towards.
    pub fn is_through(&self, duration: f64) -> bool {
        let (time, speed) = (self.playhead.time, self.playback.speed);
        let has_come_back = time <= 0.0 && (speed < 0.0 || speed == 0.0 && self.has_completed);
        has_come_back || speed >= 0.0 && time >= duration
    }

    pub fn advance(&mut self, dt: f64) {
        rule!("track.time", if dt != 0.0);
        rule!("track.speed", if dt != 0.0 && self.playback.speed != 1.0);
        rule!("track.speed", if dt != 0.0 && self.playback.speed == 0.0);
        rule!("track.speed", if dt != 0.0 && self.playback.speed < 0.0);
        self.playhead.advance(dt * self.playback.speed);
        self.faded += dt;
    }

    /// What the step that began at the time `before` did to an animation of this length.
    pub fn change_since(&mut self, before: f64, duration: f64) -> Option<TrackChange> {
        let time = self.playhead.time;
        if time == before {
            None
        } else if self.playback.looping {
            let length = if time > before { duration } else { -duration };
            (duration > 0.0 && lap(time, length) > lap(before, length)).then_some(TrackChange::Loop)
        } else {
            let is_through = if time > before { time >= duration } else { time <= 0.0 };
            let was_through = std::mem::replace(&mut self.has_completed, is_through);
            (is_through && !was_through).then_some(TrackChange::Complete)
        }
    }

    /// Its animation, and the time within that.
    pub fn position(&self, rig: &RigData) -> Option<(AnimationId, f64)> {
        let id = self.animation?;
        Some((id, rig.animations[id].local_time(self.playhead.time, self.playback.looping)))
    }

    /// How far its fade has come, from 0 to 1.
    pub fn progress(&self) -> f64 {
        if self.faded >= self.mix { 1.0 } else { (self.faded / self.mix).clamp(0.0, 1.0) }
    }
}

/// What a track is playing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrackStatus<'a> {
    /// The animation's name.
    pub animation: &'a str,
    /// The seconds that it has played, counting every loop. In smooth mixing, one that does not loop stops at either end.
    pub time: f64,
    /// The animation's length in seconds.
    pub duration: f64,
    /// Whether it does not loop and has reached its end, where it holds the last pose. In smooth mixing, the end of one
    /// that plays backwards is its start.
    pub is_complete: bool,
    /// How far it has faded in, from 0 to 1.
    pub fade: f64,
    /// Its [speed](Playback::speed).
    pub speed: f64,
    /// Its [weight](Playback::alpha), whatever its fade.
    pub alpha: f64,
}

/// The animation that a track is playing, to be changed while it goes on.
///
/// A number that is not finite changes nothing. The `try_` methods return an error for it.
#[derive(Debug)]
pub struct TrackMut<'a>(pub(super) &'a mut Entry);

impl TrackMut<'_> {
    /// Changes its [speed](Playback::speed).
    pub fn set_speed(&mut self, speed: f64) {
        _ = self.try_set_speed(speed);
    }

    /// Like [`set_speed`](Self::set_speed), with an error for a number that is not finite.
    pub fn try_set_speed(&mut self, speed: f64) -> Result<(), Error> {
        self.0.playback = self.0.playback.speed(speed).checked()?;
        Ok(())
    }

    /// Changes its [weight](Playback::alpha).
    pub fn set_alpha(&mut self, alpha: f64) {
        _ = self.try_set_alpha(alpha);
    }

    /// Like [`set_alpha`](Self::set_alpha), with an error for a number that is not finite.
    pub fn try_set_alpha(&mut self, alpha: f64) -> Result<(), Error> {
        self.0.playback = self.0.playback.alpha(alpha).checked()?;
        Ok(())
    }

    /// Jumps to a [time](TrackStatus::time). The events and sounds on the way are left out.
    pub fn seek(&mut self, seconds: f64) {
        _ = self.try_seek(seconds);
    }

    /// Like [`seek`](Self::seek), with an error for a number that is not finite.
    pub fn try_seek(&mut self, seconds: f64) -> Result<(), Error> {
        self.0.playhead.seek(finite("a track's time", seconds)?);
        Ok(())
    }
}
