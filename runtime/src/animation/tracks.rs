//! Numbered tracks of animations, with cross-fades and queues. Higher tracks are applied over lower ones.

use std::collections::{BTreeMap, VecDeque};

use super::apply::{self, FadeOut, Weight};
use super::playhead::Playhead;
use crate::audio::voices::Voices;
use crate::error::finite;
use crate::ids::AnimationId;
use crate::outbox::Outbox;
use crate::pose::Pose;
use crate::rig::RigData;
use crate::{Error, js};

/// How an animation plays on a track. A call that is given one with a number that is not finite returns an error.
///
/// ```
/// # use openbone_runtime::Playback;
/// let playback = Playback::new(true).mix(0.5).speed(2.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Playback {
    looping: bool,
    mix: f64,
    speed: f64,
    alpha: f64,
}

impl Playback {
    /// At normal speed and full weight, with a cross-fade of 0.2 seconds.
    pub fn new(looping: bool) -> Self {
        Self { looping, mix: 0.2, speed: 1.0, alpha: 1.0 }
    }

    /// Sets the seconds over which it fades in from what the track played before.
    pub fn mix(self, seconds: f64) -> Self {
        Self { mix: seconds, ..self }
    }

    /// Sets how fast it plays. Below 0 it plays backwards, and fires no events.
    pub fn speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// Sets its weight over the tracks below, from 0 to 1.
    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    pub(crate) fn checked(self) -> Result<Self, Error> {
        finite("a cross-fade's length", self.mix)?;
        finite("a track's speed", self.speed)?;
        finite("a track's weight", self.alpha)?;
        Ok(self)
    }
}

/// What a track is playing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrackStatus<'a> {
    /// The animation's name.
    pub animation: &'a str,
    /// The seconds that it has played, counting every loop.
    pub time: f64,
    /// The animation's length in seconds.
    pub duration: f64,
    /// Whether it does not loop and has reached its end, where it holds the last pose.
    pub is_complete: bool,
}

/// The animation that a track is playing, to be changed while it goes on.
///
/// A number that is not finite changes nothing. The `try_` methods return an error for it.
#[derive(Debug)]
pub struct TrackMut<'a>(&'a mut Entry);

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

#[derive(Clone, Copy, Debug)]
struct Entry {
    animation: AnimationId,
    playback: Playback,
    playhead: Playhead,
}

impl Entry {
    fn advance(&mut self, dt: f64) {
        rule!("track.time", if dt != 0.0);
        rule!("track.speed", if dt != 0.0 && self.playback.speed != 1.0);
        rule!("track.speed", if dt != 0.0 && self.playback.speed == 0.0);
        rule!("track.speed", if dt != 0.0 && self.playback.speed < 0.0);
        self.playhead.advance(dt * self.playback.speed);
    }

    fn apply(&self, pose: &mut Pose, rig: &RigData, weight: Weight) {
        let time =
            rig.animations[self.animation].local_time(self.playhead.time, self.playback.looping);
        apply::blend(pose, rig, self.animation, time, weight);
    }
}

#[derive(Clone, Debug, Default)]
struct Track {
    current: Option<Entry>,
    /// The entry that `current` replaced, and the seconds for which it has been fading.
    fading: Option<(Entry, f64)>,
    /// Each with its delay.
    queue: VecDeque<(Entry, f64)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tracks {
    tracks: BTreeMap<usize, Track>,
    voices: Voices,
}

impl Tracks {
    fn entry(&mut self, animation: AnimationId, playback: Playback) -> Entry {
        Entry { animation, playback, playhead: Playhead::new(self.voices.new_owner()) }
    }

    pub fn set(
        &mut self,
        rig: &RigData,
        track: usize,
        animation: AnimationId,
        playback: Playback,
        outbox: &mut Outbox,
    ) {
        let entry = self.entry(animation, playback);
        let track = self.tracks.entry(track).or_default();
        rule!("track.set");
        rule!("track.set", if track.current.is_some());
        rule!("track.set", if track.current.is_some() && playback.mix <= 0.0);
        rule!("track.set", if track.current.is_none() && playback.mix > 0.0);
        rule!("track.set", if !track.queue.is_empty());
        rule!("track.set", degenerate if playback.mix < 0.0 || playback.speed.abs() > 1e6);
        rule!("track.set", if track.current.is_some() && playback.mix > 0.0);
        track.queue.clear();
        track.replace(rig, entry, &mut self.voices, outbox);
        track.fading = track.fading.filter(|_| playback.mix > 0.0);
    }

    pub fn queue(&mut self, track: usize, animation: AnimationId, delay: f64, playback: Playback) {
        let entry = self.entry(animation, playback);
        let track = self.tracks.entry(track).or_default();
        rule!("track.queue");
        rule!("track.queue", if track.current.is_none());
        rule!("track.queue", if !track.queue.is_empty());
        match track.current {
            Some(_) => track.queue.push_back((entry, delay)),
            None => track.current = Some(entry),
        }
    }

    /// The track's queue stays, to follow whatever is queued on it next.
    pub fn clear(&mut self, rig: &RigData, track: usize, outbox: &mut Outbox) {
        if let Some(track) = self.tracks.get_mut(&track) {
            rule!("track.clear");
            rule!("track.clear", if track.fading.is_some());
            rule!("track.clear", if !track.queue.is_empty());
            track.fading = None;
            if let Some(entry) = track.current.take() {
                rule!("audio.owner.track", if self.voices.owns(entry.playhead.owner));
                self.voices.stop_loops(rig, entry.playhead.owner, 0.0, outbox);
            }
        }
    }

    pub fn clear_all(&mut self, outbox: &mut Outbox) {
        rule!("track.clear", if !self.tracks.is_empty());
        rule!("audio.owner.track", if self.voices.any());
        self.tracks.clear();
        self.voices.stop_all(outbox);
    }

    pub fn status<'a>(&self, rig: &'a RigData, track: usize) -> Option<TrackStatus<'a>> {
        let Entry { animation, playback, playhead } = self.tracks.get(&track)?.current?;
        let animation = &rig.animations[animation];
        Some(TrackStatus {
            animation: &animation.name,
            time: playhead.time,
            duration: animation.duration,
            is_complete: !playback.looping && playhead.time >= animation.duration,
        })
    }

    pub fn current_mut(&mut self, track: usize) -> Option<TrackMut<'_>> {
        self.tracks.get_mut(&track)?.current.as_mut().map(TrackMut)
    }

    pub fn advance(&mut self, rig: &RigData, dt: f64, outbox: &mut Outbox) {
        self.voices.advance(dt);
        for track in self.tracks.values_mut() {
            track.advance(rig, dt, &mut self.voices, outbox);
        }
    }

    pub fn apply(&self, pose: &mut Pose, rig: &RigData) {
        for track in self.tracks.values() {
            let Some(current) = &track.current else { continue };
            let mut weight = Weight::new(current.playback.alpha);
            rule!("track.layers", if self.tracks.len() > 1);
            rule!("track.layers", if weight.alpha != 1.0);
            rule!("track.layers", if !current.playback.looping);
            rule!("track.layers", degenerate if !(0.0..=1.0).contains(&weight.alpha));
            if let Some((old, elapsed)) = &track.fading {
                let mix = js::min(1.0, elapsed / js::or(current.playback.mix, 1.0));
                rule!("track.mix");
                rule!("track.mix", if mix > 0.0);
                rule!("track.mix", if weight.alpha != 1.0);
                rule!("track.mix", if old.playback.speed != 1.0);
                rule!("track.queue", if current.playback.mix == 0.0);
                let fade_out = FadeOut {
                    into: [Some(current.animation), None],
                    alpha: weight.alpha * (1.0 - mix),
                };
                old.apply(pose, rig, Weight { fade_out: Some(fade_out), ..weight });
                weight = weight.scaled(mix);
            }
            current.apply(pose, rig, weight);
        }
    }
}

impl Track {
    fn replace(&mut self, rig: &RigData, entry: Entry, voices: &mut Voices, outbox: &mut Outbox) {
        rule!("track.mix.interrupt", if self.fading.is_some());
        let old = self.current.replace(entry);
        if let Some(old) = old {
            rule!("audio.owner.track", if voices.owns(old.playhead.owner));
            voices.stop_loops(rig, old.playhead.owner, entry.playback.mix, outbox);
        }
        self.fading = old.map(|old| (old, 0.0));
    }

    fn advance(&mut self, rig: &RigData, dt: f64, voices: &mut Voices, outbox: &mut Outbox) {
        let Some(current) = &mut self.current else { return };
        current.advance(dt);
        let Entry { animation, playback: Playback { looping, mix, .. }, playhead } = *current;
        if let Some((old, elapsed)) = &mut self.fading {
            old.advance(dt);
            *elapsed += dt;
            if *elapsed >= mix {
                rule!("track.mix");
                self.fading = None;
            }
        }

        let animation = &rig.animations[animation];
        if dt > 0.0 {
            playhead.pass_keys(rig, (animation, looping), voices, outbox, |outbox, _, event| {
                outbox.events.push(event.clone())
            });
        }
        let has_length = animation.duration > 0.0;
        let is_through = playhead.time >= animation.duration;
        rule!("audio.owner.track", if is_through && !has_length && voices.owns(playhead.owner));
        rule!("audio.owner.track", if voices.owns(playhead.owner));
        if !looping && has_length && is_through && playhead.previous < animation.duration {
            rule!("audio.owner.track", if voices.owns(playhead.owner));
            voices.stop_loops(rig, playhead.owner, 0.0, outbox);
        }

        if let Some(&(next, delay)) = self.queue.front() {
            rule!("track.queue.delay", degenerate if delay < 0.0);
            rule!("track.queue", if delay <= 0.0);
            rule!("track.queue", if delay <= 0.0 && looping);
            rule!("track.queue", if delay <= 0.0 && !has_length);
            rule!("track.queue.delay", if delay > 0.0);
            let is_due = if delay > 0.0 {
                playhead.time >= delay
            } else {
                is_through && (has_length || !looping)
            };
            if is_due {
                rule!("track.queue");
                self.queue.pop_front();
                self.replace(rig, next, voices, outbox);
            }
        }
    }
}
