//! Numbered tracks of animations, with cross-fades and queues. Higher tracks are applied over lower ones.

use std::sync::Arc;

use super::changes::Changes;
use super::entry::{Entry, TrackMut, TrackStatus};
use super::mix_table::{MixTable, USUAL_MIX};
use super::playback::Playback;
use super::smooth::{MAX_ENTRIES, Scratch, Smooth};
use super::track::{Context, Request, Track};
use super::track_list::TrackList;
use super::travel::{self, Stride, Travel};
use crate::audio::voices::Voices;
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
    pub changes: Changes,
    scratch: Scratch,
}

state! {
    Tracks, (rig) {
        saved: tracks, voices, smooth;
        queued: changes;
        cached: scratch = Scratch::default();
        valid: |it| it.fit(rig);
    }
}

/// What a smooth track fades in from, if it is empty.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ground {
    /// The pose beneath it, whatever that is.
    Always,
    /// The lower tracks. If none of them plays, it starts at full weight.
    LowerTracks,
}

impl Tracks {
    pub fn is_smooth(&self) -> bool {
        self.smooth.is_some()
    }

    /// Leaves the reference's mixing for good.
    pub fn make_smooth(&mut self) {
        if !self.is_smooth() {
            self.set_mix_times(Arc::default());
        }
    }

    pub fn set_mix_times(&mut self, times: Arc<MixTable>) {
        if self.smooth.replace(Smooth::new(times)).is_none() {
            // The reference has been showing an old entry with the weight of the new one.
            for track in &mut *self.tracks {
                if let [old, new] = &mut *track.entries {
                    old.playback.alpha = new.playback.alpha;
                }
            }
        }
    }

    /// Whether a frame of these tracks is within the rig's limits.
    fn fit(&self, rig: &RigData) -> bool {
        let costs = Vec::from_iter(rig.animations.iter().map(workload::keyed_values));
        let cost = |entry: &Entry| rig.bones.info.len() + entry.animation.map_or(0, |id| costs[id]);
        let entries = self.tracks.iter().flat_map(|track| &track.entries);
        let most = if self.is_smooth() { MAX_ENTRIES } else { 2 };
        entries.map(cost).fold(0, usize::saturating_add) <= rig.limits.frame_work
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
        Some(TrackStatus {
            animation: &animation.name,
            time: entry.playhead.time,
            duration: animation.duration,
            is_complete: !entry.playback.looping && entry.playhead.time >= animation.duration,
            fade: if track.is_fading() { entry.progress() } else { 1.0 },
        })
    }

    pub fn current_mut(&mut self, number: usize) -> Option<TrackMut<'_>> {
        let index = self.tracks.find(number).ok()?;
        self.tracks[index].entries.last_mut().filter(|it| it.animation.is_some()).map(TrackMut)
    }

    /// Blends in the root motion of a step that is yet to be taken.
    pub fn travel(&self, rig: &RigData, dt: f64, travel: &mut Travel) {
        for track in &*self.tracks {
            let under = travel.step;
            for (index, entry) in track.entries.iter().enumerate() {
                let Playback { looping, speed, alpha, .. } = entry.playback;
                let (animation, time) = (entry.animation, entry.playhead.time);
                let own = travel.blend(
                    rig,
                    under,
                    Stride { animation, looping, time, seconds: dt * speed, alpha },
                );
                let length = if index == 0 { 0.0 } else { entry.mix };
                travel.step = travel::fade(travel.step, own, entry.faded, length, dt);
            }
        }
    }

    pub fn advance(&mut self, rig: &RigData, dt: f64, outbox: &mut Outbox) {
        self.voices.advance(dt);
        let (tracks, mut cx) = self.split(rig, outbox);
        tracks.iter_mut().for_each(|track| track.advance(dt, &mut cx));
    }

    pub fn apply(&mut self, pose: &mut Pose, rig: &RigData) {
        rule!("track.layers", if self.tracks.len() > 1 && self.tracks.iter().any(Track::is_playing));
        for track in &mut *self.tracks {
            match &self.smooth {
                Some(smooth) => (smooth.apply)(track, pose, rig, &mut self.scratch),
                None => track.apply(pose, rig),
            }
        }
    }
}

/// Starts `request` on the last of `tracks`.
fn start(tracks: &mut [Track], ground: Ground, request: Request, cx: &mut Context<'_>) {
    let [lower @ .., track] = tracks else { return };
    let has_ground = || ground == Ground::Always || lower.iter().any(Track::is_playing);
    if cx.smooth.is_some() && track.entries.is_empty() && has_ground() {
        track.push(Request::nothing(0.0), 0.0, cx);
    }
    track.start(request, cx);
}
