//! Our own mixing, outside the spec, in which no fade makes the pose jump.
//!
//! Each entry alone would turn the pose beneath the track into a pose of its own. The track shows the first entry's,
//! and moves from there towards each later entry's by how far that one's fade has come. A new entry comes in at 0, and
//! the earlier ones go when it reaches 1, so neither moment can be seen.

use std::sync::Arc;

use super::apply::{self, SWITCH_WEIGHT, Weight};
use super::entry::Entry;
use super::mix_table::MixTable;
use super::playback::Playback;
use super::timing;
use super::track::{Context, Request, Track};
use super::travel::Travel;
use crate::Transform;
use crate::ids::AnimationId;
use crate::math::{floor, lerp};
use crate::pose::Pose;
use crate::rig::RigData;
use crate::save::saved;

/// The most entries that a track mixes. It takes an interruption in nearly every frame to get there.
pub(super) const MAX_ENTRIES: usize = 32;

/// The tracks reach this module's code through the pointers here, so that a program that never asks for it, such as
/// the web player, does not link it.
#[derive(Clone, Debug)]
pub(super) struct Smooth {
    pub times: Arc<MixTable>,
    pub start: fn(&mut Track, Request, &Smooth, &mut Context<'_>),
    pub advance: fn(&mut Track, f64, &mut Travel, &mut Context<'_>),
    pub apply: fn(&mut Track, &mut Pose, &RigData, &mut Scratch),
}

saved! {
    Smooth, (rig) {
        saved: times;
        derived: start = start, advance = timing::advance, apply = apply;
    }
}

impl Smooth {
    pub fn new(times: Arc<MixTable>) -> Self {
        Self { times, start, advance: timing::advance, apply }
    }
}

/// Room for the bones as they are beneath a track, and as its entries so far have made them.
#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    under: Vec<Transform>,
    mixed: Vec<Transform>,
}

impl Request {
    pub fn nothing(seconds: f64) -> Self {
        Self { animation: None, playback: Playback::new(false).mix(seconds) }
    }
}

/// Has `request` fade in over all that the track shows.
fn start(track: &mut Track, request: Request, smooth: &Smooth, cx: &mut Context<'_>) {
    // An entry that has had no time to fade in can go without a trace.
    let count = track.entries.len();
    let shown = count - usize::from(count > 1 && track.entries[count - 1].progress() == 0.0);
    let from = track.entries[..shown].last().and_then(|entry| entry.animation);
    let mix = request.playback.mix.unwrap_or_else(|| smooth.times.get([from, request.animation]));
    track.leave(mix, cx);
    track.end(shown..count, cx);

    let is_faded_out_in_time = match &*track.entries {
        [] => true,
        [only] => only.animation.is_none(),
        [.., last] => last.animation.is_none() && last.mix - last.faded <= mix,
    };
    let is_needless = request.animation.is_none() && is_faded_out_in_time;
    if let [_, .., last] = &mut *track.entries {
        last.is_passed_over = !is_needless && last.progress() < SWITCH_WEIGHT;
    }
    if is_needless {
        return;
    }
    if mix <= 0.0 {
        track.end(0..shown, cx);
    } else if shown >= MAX_ENTRIES {
        let shares = shares(&track.entries);
        let least = (1..shown).min_by(|&a, &b| shares[a].total_cmp(&shares[b])).unwrap_or(1);
        track.end(least..least + 1, cx);
    }
    track.push(request, mix, cx);
    if let (Some(id), [.., new]) = (request.animation, &mut *track.entries)
        && !new.playback.looping
        && new.playback.speed < 0.0
    {
        new.playhead.seek(cx.rig.animations[id].duration);
    }
}

/// How much of the track's pose is each entry's. They add up to 1.
pub(super) fn shares(entries: &[Entry]) -> [f64; MAX_ENTRIES] {
    let (mut shares, mut rest) = ([0.0; MAX_ENTRIES], 1.0);
    for (index, entry) in entries.iter().enumerate().rev() {
        shares[index] = if index == 0 { rest } else { rest * entry.progress() };
        rest -= shares[index];
    }
    shares
}

fn apply(track: &mut Track, pose: &mut Pose, rig: &RigData, scratch: &mut Scratch) {
    let Track { entries, turns, .. } = track;
    if let [only] = **entries
        && only.playback.alpha >= 1.0
        && let Some((animation, time)) = only.position(rig)
    {
        return apply::blend(pose, rig, animation, time, Weight::new(1.0));
    }

    let bones = pose.bones.local.len();
    if entries.len() > 1 {
        scratch.under.clone_from(&pose.bones.local);
        turns.resize(entries.len() * bones, 0.0);
    }
    let alpha = |entry: &Entry| entry.playback.alpha.clamp(0.0, 1.0);
    let mut weights = shares(entries);
    weights.iter_mut().zip(&*entries).for_each(|(weight, entry)| *weight *= alpha(entry));
    let leads = |entry: &Entry| entry.progress() >= SWITCH_WEIGHT && !entry.is_passed_over;
    let leader = entries.iter().rposition(leads).unwrap_or(0);

    for (index, entry) in entries.iter().enumerate() {
        if index > 0 {
            scratch.mixed.clone_from(&pose.bones.local);
            pose.bones.local.copy_from_slice(&scratch.under);
        }
        if let Some(position) = entry.position(rig).filter(|_| alpha(entry) > 0.0) {
            // Values other than bones' are blended in place. So that this entry is left with its weight, it makes up
            // for what the later ones that key the same value will take away.
            let weight_of = |property| {
                let keys_it = |id: AnimationId| rig.animations[id].keys_property(property);
                let later = entries.iter().zip(weights).skip(index + 1);
                let later = later.filter(|(entry, _)| entry.animation.is_some_and(keys_it));
                let rest = later.fold(1.0, |rest, (_, weight)| rest - weight);
                if rest > weights[index] { weights[index] / rest } else { 1.0 }
            };
            apply::share(pose, rig, position, alpha(entry), index == leader, weight_of);
        }
        if index > 0 {
            let (turns, t) = (&mut turns[index * bones..], entry.progress());
            for ((own, mixed), turn) in pose.bones.local.iter_mut().zip(&scratch.mixed).zip(turns) {
                *own = between(mixed, own, t, turn);
            }
        }
    }
}

/// A bone turns the short way as a fade begins. Two moving poses can come to lie half a turn apart, where the short way
/// changes sides, so from then on it takes the way that is nearest to the last `turn`.
fn between(from: &Transform, to: &Transform, t: f64, turn: &mut f64) -> Transform {
    let degrees = to.rotation - from.rotation;
    *turn = degrees - 360.0 * floor((degrees - *turn) / 360.0 + 0.5);
    Transform {
        x: lerp(from.x, to.x, t),
        y: lerp(from.y, to.y, t),
        rotation: from.rotation + *turn * t,
        scale_x: lerp(from.scale_x, to.scale_x, t),
        scale_y: lerp(from.scale_y, to.scale_y, t),
        shear_x: lerp(from.shear_x, to.shear_x, t),
        shear_y: lerp(from.shear_y, to.shear_y, t),
    }
}
