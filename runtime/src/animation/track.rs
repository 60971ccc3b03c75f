//! One track: the entry that it plays, those that are fading out beneath it, and those that wait.

use std::collections::VecDeque;
use std::ops::Range;

use super::apply::{self, FadeOut, Weight};
use super::changes::{Change, Changes, TrackChange};
use super::entry::Entry;
use super::mix_table::USUAL_MIX;
use super::playback::Playback;
use super::playhead::Playhead;
use super::smooth::Smooth;
use super::travel::{self, Stride, Travel};
use crate::audio::voices::Voices;
use crate::ids::AnimationId;
use crate::outbox::Outbox;
use crate::pose::Pose;
use crate::rig::RigData;
use crate::save::{saved, state};
use crate::{Event, js};

/// What the host asked a track to play.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    /// None fades the track out.
    pub animation: Option<AnimationId>,
    pub playback: Playback,
}

saved!(Request { animation, playback });

/// What a track acts on, for the time of one call.
pub(super) struct Context<'a> {
    pub rig: &'a RigData,
    pub outbox: &'a mut Outbox,
    pub voices: &'a mut Voices,
    pub changes: &'a mut Changes,
    /// None while the tracks mix as the reference's do.
    pub smooth: Option<&'a Smooth>,
}

#[derive(Debug, Default)]
pub(super) struct Track {
    pub number: usize,
    /// Each fades in over those before it, and the last is the current one. The reference's mixing keeps two at most.
    pub entries: Vec<Entry>,
    /// Each with its delay.
    pub queue: VecDeque<(Request, f64)>,
    /// In a smooth fade, for each entry and bone: the degrees from what the earlier entries give to what this one does.
    pub turns: Vec<f64>,
    /// Whether the current entry began in smooth mixing. A fade of the reference's is finished as it was begun.
    pub is_smooth: bool,
    /// Whether it is empty because a fade-out has ended, so that what comes next fades in.
    pub has_faded_out: bool,
}

state!(Track { number, entries, queue, turns, is_smooth, has_faded_out });

impl Track {
    pub fn is_playing(&self) -> bool {
        self.entries.iter().any(|entry| entry.animation.is_some())
    }

    pub fn is_fading(&self) -> bool {
        self.entries.len() > 1
    }

    /// Makes `request` the current entry, and keeps only the last one beneath it, as the reference does.
    pub fn start(&mut self, request: Request, cx: &mut Context<'_>) {
        if let Some(smooth) = cx.smooth {
            return (smooth.start)(self, request, smooth, cx);
        }
        rule!("track.mix.interrupt", if self.is_fading());
        let mix = request.playback.mix.unwrap_or(USUAL_MIX);
        self.leave(mix, cx);
        self.end_fades(cx);
        self.push(request, mix, cx);
    }

    /// Has the current entry make way for one that takes `mix` seconds to fade in.
    pub fn leave(&mut self, mix: f64, cx: &mut Context<'_>) {
        let Some(old) = self.entries.last() else { return };
        rule!("audio.owner.track", if cx.voices.owns(old.playhead.owner));
        cx.voices.stop_loops(cx.rig, old.playhead.owner, mix, cx.outbox);
        if !old.has_completed {
            self.tell(old.animation, TrackChange::Interrupt, cx);
        }
    }

    pub fn push(&mut self, request: Request, mix: f64, cx: &mut Context<'_>) {
        self.entries.push(Entry::new(request, mix, Playhead::new(cx.voices.new_owner())));
        (self.is_smooth, self.has_faded_out) = (cx.smooth.is_some(), false);
        self.tell(request.animation, TrackChange::Start, cx);
    }

    /// Removes all entries but the current one.
    pub fn end_fades(&mut self, cx: &mut Context<'_>) {
        self.end(0..self.entries.len().saturating_sub(1), cx);
    }

    pub fn end(&mut self, entries: Range<usize>, cx: &mut Context<'_>) {
        for entry in &self.entries[entries.clone()] {
            self.tell(entry.animation, TrackChange::End, cx);
        }
        let row = |entry: usize| (entry * cx.rig.bones.info.len()).min(self.turns.len());
        self.turns.drain(row(entries.start)..row(entries.end));
        self.entries.drain(entries);
        if !self.is_fading() {
            self.turns.clear();
        }
    }

    /// The queue stays.
    pub fn clear(&mut self, cx: &mut Context<'_>) {
        self.leave(0.0, cx);
        self.end(0..self.entries.len(), cx);
        self.has_faded_out = false;
    }

    pub fn tell(&self, animation: Option<AnimationId>, change: TrackChange, cx: &mut Context<'_>) {
        if let Some(animation) = animation {
            cx.changes.push(Change { track: self.number, animation, change }, cx.rig, cx.outbox);
        }
    }

    /// Blends in the root motion of `dt` seconds that are yet to be played.
    pub fn travel(&self, rig: &RigData, dt: f64, travel: &mut Travel) {
        let under = travel.step;
        for (index, entry) in self.entries.iter().enumerate() {
            let Playback { looping, speed, alpha, .. } = entry.playback;
            let (animation, time) = (entry.animation, entry.playhead.time);
            let stride = Stride { animation, looping, time, seconds: dt * speed, alpha };
            let own = travel.blend(rig, under, stride);
            let length = if index == 0 { 0.0 } else { entry.mix };
            travel.step = travel::fade(travel.step, own, entry.faded, length, dt);
        }
    }

    /// Takes a step as the reference does.
    pub fn advance(&mut self, dt: f64, cx: &mut Context<'_>) {
        let Some(before) = self.entries.last().map(|entry| entry.playhead.time) else { return };
        self.entries.iter_mut().for_each(|entry| entry.advance(dt));
        if let Some(last) = self.entries[1..].iter().rposition(|entry| entry.faded >= entry.mix) {
            rule!("track.mix");
            self.end(0..last + 1, cx);
        }
        let is_through = self.play_step(before, dt, cx);

        rule!("track.time", if dt > 0.0);
        if let Some(&(next, delay)) = self.queue.front() {
            let current = self.entries[self.entries.len() - 1];
            let has_length = |id: AnimationId| cx.rig.animations[id].duration > 0.0;
            rule!("track.queue.delay", degenerate if delay < 0.0);
            rule!("track.queue", if delay <= 0.0);
            rule!("track.queue", if delay <= 0.0 && current.playback.looping);
            rule!("track.queue", if delay <= 0.0 && !current.animation.is_some_and(has_length));
            rule!("track.queue.delay", if delay > 0.0);
            let is_due = if delay > 0.0 {
                current.playhead.time >= delay
            } else {
                is_through
                    && (!current.playback.looping || current.animation.is_some_and(has_length))
            };
            if is_due {
                rule!("track.queue");
                self.queue.pop_front();
                self.start(next, cx);
            }
        }
    }

    /// Fires the events and sounds that the current entry has just passed.
    #[inline]
    pub fn pass_keys(&self, cx: &mut Context<'_>) {
        let Some(Entry { animation: Some(id), playback, playhead, .. }) = self.entries.last()
        else {
            return;
        };
        let (playing, track) = ((&cx.rig.animations[*id], playback.looping), Some(self.number));
        playhead.pass_keys(cx.rig, playing, cx.voices, cx.outbox, |outbox, _, event| {
            outbox.events.push(Event { track, ..event.clone() })
        });
    }

    /// Fires what the current entry passed since the time `before`, and tells whether it has reached its end.
    fn play_step(&mut self, before: f64, dt: f64, cx: &mut Context<'_>) -> bool {
        if dt > 0.0 {
            self.pass_keys(cx);
        }
        let [.., current] = &mut *self.entries else { return true };
        let Some(id) = current.animation else { return true };
        let Context { rig, outbox, voices, .. } = cx;
        let animation = &rig.animations[id];
        let (playhead, looping) = (current.playhead, current.playback.looping);
        let has_length = animation.duration > 0.0;
        let is_through = playhead.time >= animation.duration;
        rule!("audio.owner.track", if is_through && !has_length && voices.owns(playhead.owner));
        rule!("audio.owner.track", if voices.owns(playhead.owner));
        shared!("the end of an entry that does not loop", "timeline.local-time" "event.loop" "track.queue", if !looping && is_through);
        if !looping && has_length && is_through && playhead.previous < animation.duration {
            rule!("audio.owner.track", if voices.owns(playhead.owner));
            voices.stop_loops(rig, playhead.owner, 0.0, outbox);
        }
        if let Some(change) = current.change_since(before, animation.duration) {
            self.tell(Some(id), change, cx);
        }
        is_through
    }

    /// Writes the track to the pose as the reference does.
    pub fn apply(&self, pose: &mut Pose, rig: &RigData) {
        let [fading @ .., current] = &*self.entries else { return };
        let mut apply = |entry: &Entry, weight| {
            if let Some((animation, time)) = entry.position(rig) {
                apply::blend(pose, rig, animation, time, weight);
            }
        };
        let mut weight = Weight::new(current.playback.alpha);
        rule!("track.layers", if weight.alpha != 1.0);
        rule!("track.layers", if !current.playback.looping);
        rule!("track.layers", degenerate if !(0.0..=1.0).contains(&weight.alpha));
        if let [old] = fading {
            let mix = js::min(1.0, current.faded / js::or(current.mix, 1.0));
            rule!("track.mix");
            rule!("track.mix", if mix > 0.0);
            rule!("track.mix", if weight.alpha != 1.0);
            rule!("track.mix", if old.playback.speed != 1.0);
            rule!("track.queue", if current.mix == 0.0);
            let fade_out =
                FadeOut { into: [current.animation, None], alpha: weight.alpha * (1.0 - mix) };
            apply(old, Weight { fade_out: Some(fade_out), ..weight });
            weight = weight.scaled(mix);
        }
        apply(current, weight);
    }
}
