//! Numbered tracks of animations, with cross-fades and queues. Higher tracks are applied over lower ones.

use std::sync::Arc;

use super::changes::Changes;
use super::entry::{Entry, TrackMut, TrackStatus};
use super::mix_table::{MixTable, USUAL_MIX};
use super::smooth::{MAX_ENTRIES, Scratch, Smooth};
use super::track::{Context, Request, Track};
use super::track_list::TrackList;
use super::travel::Travel;
use crate::audio::voices::Voices;
use crate::cache::prefetch;
use crate::outbox::Outbox;
use crate::pose::Pose;
use crate::rig::{RigData, workload};
use crate::save::state;

#[derive(Debug, Default)]
pub(crate) struct Tracks {
    tracks: TrackList,
    voices: Voices,
    /// None until the host asks for something that the reference's mixing cannot do.
    smooth: Option<Smooth>,
    /// Whether the host has asked that it stay None.
    is_held: bool,
    pub changes: Changes,
    scratch: Scratch,
}

state! {
    Tracks, (rig) {
        saved: tracks, voices, smooth, is_held;
        queued: changes;
        cached: scratch = Scratch::default();
        valid: |it| it.fit(rig);
    }
}

/// How an instance mixes its tracks. See [`Instance::set_mixing`](crate::Instance::set_mixing).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mixing {
    /// As the reference does, bit for bit. An empty track starts at full weight, an interrupted fade jumps, and tracks
    /// rest while a state machine runs.
    Reference,
    /// Ours, outside the spec. Every fade goes on from the pose as it is, and tracks play over a state machine.
    Smooth,
}

/// What a smooth track fades in from, if it is empty.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ground {
    /// The pose beneath it, whatever that is.
    Always,
    /// The lower tracks, or the pose that it has faded out to. With neither, it starts at full weight.
    LowerTracks,
    /// Nothing: it starts at full weight.
    Never,
}

impl Tracks {
    pub fn prefetch(&self) {
        self.tracks.iter().for_each(|track| prefetch(&track.entries));
    }

    pub fn is_smooth(&self) -> bool {
        self.smooth.is_some()
    }

    pub fn is_held(&self) -> bool {
        self.is_held
    }

    pub fn make_smooth(&mut self) {
        if !self.is_smooth() {
            self.set_mix_times(Arc::default());
        }
    }

    pub fn set_mix_times(&mut self, times: Arc<MixTable>) {
        self.is_held = false;
        if self.smooth.replace(Smooth::new(times)).is_none() {
            for track in &mut *self.tracks {
                // The reference has been showing an old entry with the weight of the new one.
                if let [old, new] = &mut *track.entries {
                    old.playback.alpha = new.playback.alpha;
                }
                track.entries.iter_mut().for_each(|entry| entry.played = entry.playhead.time);
            }
        }
    }

    /// Holds them to the reference's mixing, which could not go on with what smooth tracks hold.
    pub fn hold_to_reference(&mut self, rig: &RigData, outbox: &mut Outbox) {
        if self.is_smooth() {
            self.clear_all(rig, outbox);
        }
        (self.smooth, self.is_held) = (None, true);
    }

    /// Whether a track has neither an animation nor a fade. It may have a queue, which waits.
    pub fn is_empty(&self, number: usize) -> bool {
        self.tracks.find(number).ok().is_none_or(|index| self.tracks[index].entries.is_empty())
    }

    pub fn drop_queue(&mut self, number: usize) {
        if let Ok(index) = self.tracks.find(number) {
            self.tracks[index].queue.clear();
        }
    }

    /// Whether a frame of these tracks is within the rig's limits.
    fn fit(&self, rig: &RigData) -> bool {
        let costs = Vec::from_iter(rig.animations.iter().map(workload::keyed_values));
        let cost = |entry: &Entry| rig.bones.info.len() + entry.animation.map_or(0, |id| costs[id]);
        let entries = self.tracks.iter().flat_map(|track| &track.entries);
        let most = if self.is_smooth() { MAX_ENTRIES } else { 2 };
        !(self.is_held && self.is_smooth())
            && entries.map(cost).fold(0, usize::saturating_add) <= rig.limits.frame_work
            && self.tracks.iter().all(|track| track.entries.len() <= most)
    }

    fn split<'a>(
        &'a mut self,
        rig: &'a RigData,
        outbox: &'a mut Outbox,
    ) -> (&'a mut [Track], Context<'a>) {
        let Self { tracks, voices, smooth, changes, .. } = self;
        (tracks, Context { rig, outbox, voices, changes, smooth: smooth.as_ref() })
    }

    pub fn set(
        &mut self,
        rig: &RigData,
        (number, ground): (usize, Ground),
        request: Request,
        outbox: &mut Outbox,
    ) {
        let index = self.tracks.open(number);
        let (tracks, mut cx) = self.split(rig, outbox);
        let (track, mix) = (&mut tracks[index], request.playback.mix.unwrap_or(USUAL_MIX));
        rule!("track.set");
        rule!("track.set", if track.is_playing());
        rule!("track.set", if track.is_playing() && mix <= 0.0);
        rule!("track.set", if !track.is_playing() && mix > 0.0);
        rule!("track.set", if !track.queue.is_empty());
        rule!("track.set", degenerate if mix < 0.0 || request.playback.speed.abs() > 1e6);
        rule!("track.set", if track.is_playing() && mix > 0.0);
        track.queue.clear();
        start(&mut tracks[..=index], ground, request, &mut cx);
        if mix <= 0.0 {
            tracks[index].end_fades(&mut cx);
        }
    }

    pub fn queue(
        &mut self,
        rig: &RigData,
        (number, ground): (usize, Ground),
        (request, delay): (Request, f64),
        outbox: &mut Outbox,
    ) {
        let index = self.tracks.open(number);
        let (tracks, mut cx) = self.split(rig, outbox);
        let track = &mut tracks[index];
        rule!("track.queue");
        rule!("track.queue", if track.entries.is_empty());
        rule!("track.queue", if !track.queue.is_empty());
        if track.entries.is_empty() {
            start(&mut tracks[..=index], ground, request, &mut cx);
        } else {
            track.queue.push_back((request, delay));
        }
    }

    /// The track's queue stays, to follow whatever is queued on it next.
    pub fn clear(&mut self, rig: &RigData, number: usize, outbox: &mut Outbox) {
        let Ok(index) = self.tracks.find(number) else { return };
        let (tracks, mut cx) = self.split(rig, outbox);
        rule!("track.clear");
        rule!("track.clear", if tracks[index].is_fading());
        rule!("track.clear", if !tracks[index].queue.is_empty());
        tracks[index].clear(&mut cx);
    }

    pub fn clear_all(&mut self, rig: &RigData, outbox: &mut Outbox) {
        rule!("track.clear", if !self.tracks.is_empty());
        rule!("audio.owner.track", if self.voices.any());
        self.voices.stop_all(outbox);
        let (tracks, mut cx) = self.split(rig, outbox);
        tracks.iter_mut().for_each(|track| track.clear(&mut cx));
        self.tracks.clear();
    }

    pub fn status<'a>(&self, rig: &'a RigData, number: usize) -> Option<TrackStatus<'a>> {
        let track = &self.tracks[self.tracks.find(number).ok()?];
        let entry = track.entries.last()?;
        let animation = &rig.animations[entry.animation?];
        let is_through = if self.is_smooth() {
            entry.is_through(animation.duration)
        } else {
            entry.playhead.time >= animation.duration
        };
        Some(TrackStatus {
            animation: &animation.name,
            time: entry.playhead.time,
            duration: animation.duration,
            is_complete: !entry.playback.looping && is_through,
            fade: if track.is_fading() { entry.progress() } else { 1.0 },
            speed: entry.playback.speed,
            alpha: entry.playback.alpha,
        })
    }

    pub fn current_mut(&mut self, number: usize) -> Option<TrackMut<'_>> {
        let index = self.tracks.find(number).ok()?;
        self.tracks[index].entries.last_mut().filter(|it| it.animation.is_some()).map(TrackMut)
    }

    /// Takes a step, and blends its root motion into `travel`.
    pub fn advance(&mut self, rig: &RigData, dt: f64, travel: &mut Travel, outbox: &mut Outbox) {
        self.voices.advance(dt);
        let (tracks, mut cx) = self.split(rig, outbox);
        for track in tracks {
            if let Some(smooth) = cx.smooth {
                (smooth.advance)(track, dt, travel, &mut cx);
                continue;
            }
            if travel.bone.is_some() {
                track.travel(rig, dt, travel);
            }
            track.advance(dt, &mut cx);
        }
    }

    pub fn apply(&mut self, pose: &mut Pose, rig: &RigData) {
        rule!("track.layers", if self.tracks.iter().any(Track::is_playing));
        rule!("track.layers", if self.tracks.len() > 1 && self.tracks.iter().any(Track::is_playing));
        for track in &mut *self.tracks {
            match &self.smooth {
                Some(smooth) if track.is_smooth => {
                    (smooth.apply)(track, pose, rig, &mut self.scratch)
                }
                _ => track.apply(pose, rig),
            }
        }
    }
}

/// Starts `request` on the last of `tracks`.
fn start(tracks: &mut [Track], ground: Ground, request: Request, cx: &mut Context<'_>) {
    let [lower @ .., track] = tracks else { return };
    let has_ground = || match ground {
        Ground::Always => true,
        Ground::LowerTracks => track.has_faded_out || lower.iter().any(Track::is_playing),
        Ground::Never => false,
    };
    if cx.smooth.is_some() && track.entries.is_empty() && has_ground() {
        track.push(Request::nothing(0.0), 0.0, cx);
    }
    track.start(request, cx);
}
