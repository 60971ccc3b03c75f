//! Root motion, which the specification lacks: the way that animations take one bone, for the host to go instead.
//!
//! A fade blends how far each animation goes in the step, and not where each has the bone. Two laps that stand at
//! different places therefore cause no slide, and the end of a lap no jump back.

use crate::BoneProperty;
use crate::ids::{AnimationId, BoneId};
use crate::math::{floor, lerp};
use crate::pose::Pose;
use crate::rig::RigData;
use crate::rig::timeline::Key;
use crate::sampling::span::Span;
use crate::save::saved;

/// The axes, in its parent's space, along which the host takes over a bone's keyed movement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RootMotion {
    /// Neither: the bone moves as it is keyed.
    Off,
    /// Forward and back. A bounce stays in the pose.
    X,
    /// Up and down.
    Y,
    /// Both.
    Both,
}

const AXES: [BoneProperty; 2] = [BoneProperty::X, BoneProperty::Y];

/// An animation's part in one step.
#[derive(Clone, Copy)]
pub(crate) struct Stride {
    pub animation: Option<AnimationId>,
    pub looping: bool,
    /// The seconds that it has played, and those that the step adds.
    pub time: f64,
    pub seconds: f64,
    /// Its weight over what is beneath it.
    pub alpha: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Travel {
    /// None while there is no root motion.
    pub bone: Option<BoneId>,
    axes: [bool; 2],
    /// The way of this step by the layers and tracks so far, in the space of the bone's parent.
    pub step: [f64; 2],
    /// The way in world space since the host last took it.
    pub total: [f64; 2],
}

saved!(Travel { bone, axes, step, total });

impl Travel {
    pub fn follow(&mut self, bone: BoneId, motion: RootMotion) {
        self.bone = (motion != RootMotion::Off).then_some(bone);
        self.axes = [motion != RootMotion::Y, motion != RootMotion::X];
    }

    /// The way of a step with `stride` blended over the way `under` it.
    pub fn blend(&self, rig: &RigData, mut under: [f64; 2], stride: Stride) -> [f64; 2] {
        let Some(animation) = stride.animation.map(|id| &rig.animations[id]) else { return under };
        for axis in (0..2).filter(|&axis| self.axes[axis]) {
            let mut timelines = animation.bone_timelines.iter();
            if let Some(index) =
                timelines.rposition(|it| Some(it.bone) == self.bone && it.property == AXES[axis])
            {
                let keys = &animation.keys[animation.ranges[index].indices()];
                let way = distance(keys, animation.duration, stride);
                under[axis] = lerp(under[axis], way, stride.alpha.clamp(0.0, 1.0));
            }
        }
        under
    }

    /// Keeps the bone where it is in the setup pose.
    pub fn hold(&self, pose: &mut Pose, rig: &RigData) {
        let Some(bone) = self.bone else { return };
        for (property, _) in AXES.into_iter().zip(self.axes).filter(|&(_, is_taken)| is_taken) {
            pose.bones.local[bone][property] = rig.bones.setup[bone][property];
        }
    }

    /// Adds the step to the total, by where the solved pose has the bone's parent.
    pub fn end_step(&mut self, pose: &Pose, rig: &RigData) {
        let Some(bone) = self.bone else { return };
        let parent =
            rig.bones.parents[bone].map_or(pose.placement.matrix(), |it| pose.bones.world[it]);
        let [x, y] = pose.in_world(parent).apply_linear(std::mem::take(&mut self.step));
        let total = [self.total[0] + x, self.total[1] + y];
        // A broken document must not leave NaN in the host's position.
        if pose.outfit.active_bones[bone] && total.iter().all(|part| part.is_finite()) {
            self.total = total;
        }
    }
}

/// How far the keyed value goes in the stride, if each lap starts where the one before it ended.
fn distance(keys: &[Key], duration: f64, Stride { looping, time, seconds, .. }: Stride) -> f64 {
    if duration <= 0.0 {
        return 0.0;
    }
    let value = |time: f64| Span::find(keys, time).value(keys, time);
    let [(first_lap, from), (last_lap, to)] = [time, time + seconds].map(|time| {
        let lap = if looping { floor(time / duration) } else { 0.0 };
        (lap, value((time - lap * duration).max(0.0).min(duration)))
    });
    let laps = last_lap - first_lap;
    to - from + if laps == 0.0 { 0.0 } else { laps * (value(duration) - value(0.0)) }
}

/// The way of a step of `dt` seconds in a fade of `length` seconds, of which `faded` had passed before it.
///
/// The weight is the fade's mean over the step, so that steady speeds give the same way at any frame rate.
pub(crate) fn fade(from: [f64; 2], to: [f64; 2], faded: f64, length: f64, dt: f64) -> [f64; 2] {
    if length <= 0.0 {
        return to;
    }
    let (start, end) = (faded.min(faded + dt), faded.max(faded + dt));
    let [low, high] = [start, end].map(|time| time.max(0.0).min(length));
    let area = (high - low) * low.midpoint(high) / length + (end - start.max(length)).max(0.0);
    let weight = if end > start { area / (end - start) } else { low / length };
    [0, 1].map(|axis| lerp(from[axis], to[axis], weight))
}
