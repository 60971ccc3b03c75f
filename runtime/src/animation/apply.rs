//! Writes an animation's values to a pose.

use fearless_simd::Simd;

use super::{deform, marks};
use crate::ids::AnimationId;
use crate::math::{lerp, lerp_degrees, wrap_degrees};
use crate::pose::Pose;
use crate::rig::RigData;
use crate::rig::attachment::Kind;
use crate::rig::timeline::{Blended, BoneTimeline, Effect, Switched, Timeline};
use crate::sampling::sampler::{Sample, Samples};
use crate::simd::vectorize;
use crate::{BoneProperty, Color};

/// The weight from which a value that cannot be blended is taken over.
pub(super) const SWITCH_WEIGHT: f64 = 0.5;

/// How strongly an animation is applied.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Weight {
    pub alpha: f64,
    pub fade_out: Option<FadeOut>,
}

/// The old side of a cross-fade.
///
/// What the new side keys too is applied in full, for the new side to blend over. The rest would snap when the fade
/// ends, so it gets this falling weight.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FadeOut {
    pub into: [Option<AnimationId>; 2],
    pub alpha: f64,
}

impl Weight {
    pub fn new(alpha: f64) -> Self {
        Self { alpha, fade_out: None }
    }

    pub fn scaled(self, factor: f64) -> Self {
        let fade_out = self.fade_out.map(|fade| FadeOut { alpha: fade.alpha * factor, ..fade });
        Self { alpha: self.alpha * factor, fade_out }
    }

    /// The weight of a blended timeline that keys `property`.
    #[inline]
    pub(super) fn of(&self, rig: &RigData, property: u32) -> f64 {
        shared!("a timeline's weight", "track.mix.out");
        let Some(fade) = &self.fade_out else { return self.alpha };
        let mut new = fade.into.iter().flatten().map(|&id| &rig.animations[id]);
        let is_taken_over = new.any(|new| new.keys_property(property));
        rule!("track.mix.out", if fade.alpha != self.alpha);
        rule!("track.mix.out", if fade.alpha != self.alpha && !is_taken_over);
        if is_taken_over { self.alpha } else { fade.alpha }
    }
}

/// Blends the animation at `time` over the pose. What it does not key stays as it is.
pub(crate) fn blend(
    pose: &mut Pose,
    rig: &RigData,
    animation: AnimationId,
    time: f64,
    weight: Weight,
) {
    rule!("timeline.apply", if weight.alpha <= 0.0);
    rule!("number.non-finite", degenerate if !weight.alpha.is_finite());
    if weight.alpha <= 0.0 {
        return;
    }
    rule!("sequence.time", if pose.animation_time.is_some_and(|other| other != time) && rig.wardrobe.has_sequences());
    probed!(marks::bones(pose, rig, &rig.animations[animation], weight));
    if weight.alpha >= SWITCH_WEIGHT || pose.animation_time.is_none() {
        pose.animation_time = Some(time);
    }
    let others = Others::of(weight);
    if weight.alpha >= 1.0 && weight.fade_out.is_none() {
        return apply(pose, rig, (animation, time), others, |value, _, keyed| *value = keyed);
    }
    apply(pose, rig, (animation, time), others, |value, timeline, keyed| {
        *value = blend_bone(*value, timeline, keyed, weight.of(rig, timeline.name));
    });
}

#[inline]
fn blend_bone(value: f64, timeline: &BoneTimeline, keyed: f64, alpha: f64) -> f64 {
    shared!("the blending of a bone", "timeline.bone" "timeline.bone.rotation");
    shared!("the blending of a bone", "timeline.bone" "timeline.bone.rotation", if alpha > 0.0 && alpha < 1.0);
    match alpha {
        ..=0.0 => value,
        1.0.. => keyed,
        _ if timeline.property == BoneProperty::Rotation => lerp_degrees(value, keyed, alpha),
        _ => lerp(value, keyed, alpha),
    }
}

/// One entry's part in a [smooth](super::smooth) fade. Bones are blended by `alpha`, and other values by `weight_of`
/// their property. What cannot be blended is written only by the entry that `leads`.
pub(super) fn share(
    pose: &mut Pose,
    rig: &RigData,
    (animation, time): (AnimationId, f64),
    alpha: f64,
    leads: bool,
    weight_of: impl Fn(u32) -> f64,
) {
    let switches = leads && alpha >= SWITCH_WEIGHT;
    if switches || leads && pose.animation_time.is_none() {
        pose.animation_time = Some(time);
    }
    let others = Others { weight: Share::Smooth(&weight_of), switches };
    apply(pose, rig, (animation, time), others, |value, timeline, keyed| {
        *value = blend_bone(*value, timeline, keyed, alpha);
    });
}

/// Adds to each bone how far the animation takes it from its setup pose. All else is blended.
pub(crate) fn add(pose: &mut Pose, rig: &RigData, animation: AnimationId, time: f64, alpha: f64) {
    rule!("slider.additive.others", if !rig.animations[animation].timelines.is_empty());
    rule!("slider.additive.others", degenerate if !rig.animations[animation].unkeyed_inherits.is_empty());
    if alpha >= SWITCH_WEIGHT {
        for &bone in &rig.animations[animation].unkeyed_inherits {
            pose.bones.inherit[bone] = rig.bones.setup_inherit[bone];
        }
    }
    let others = Others::of(Weight::new(alpha));
    apply(pose, rig, (animation, time), others, |value, timeline, keyed| {
        if timeline.is_last {
            let change = keyed - rig.bones.setup[timeline.bone][timeline.property];
            let is_turn = timeline.property == BoneProperty::Rotation;
            about!(bones: [timeline.bone]);
            rule!("slider.additive", if change != 0.0);
            rule!("slider.additive", if change != 0.0 && alpha != 1.0);
            rule!("slider.additive", if is_turn && change.abs() >= 180.0);
            rule!("slider.additive", if *value != keyed - change);
            let change = if is_turn { wrap_degrees(change) } else { change };
            *value += change * alpha;
        }
    });
}

/// `write_bone` gets a bone's value, the timeline that keys it, and the keyed value.
fn apply(
    pose: &mut Pose,
    rig: &RigData,
    (id, time): (AnimationId, f64),
    others: Others<'_>,
    write_bone: impl Fn(&mut f64, &BoneTimeline, f64),
) {
    let animation = &rig.animations[id];
    probed!(marks::spans(animation, time));
    let choice = pose.samplers.choose(id);
    let mut sampler = std::mem::take(pose.samplers.get(choice));
    sampler.sample(&animation.rhythms, &animation.keys, time, |first, samples| {
        // The timelines of bones come first.
        let bone_timelines = animation.bone_timelines.get(first..).unwrap_or_default();
        let locals = &mut *pose.bones.local;
        for (timeline, number) in bone_timelines.iter().zip(samples.numbers()) {
            write_bone(&mut locals[timeline.bone][timeline.property], timeline, number);
        }
        if bone_timelines.len() < samples.len() {
            let start = first + bone_timelines.len() - animation.bone_timelines.len();
            others.write(pose, rig, &animation.timelines[start..], samples, bone_timelines.len());
        }
    });
    *pose.samplers.get(choice) = sampler;
}

/// How the timelines are applied that are not of a bone's numbers.
#[derive(Clone, Copy)]
struct Others<'a> {
    weight: Share<'a>,
    /// Whether those that cannot be blended are written.
    switches: bool,
}

#[derive(Clone, Copy)]
enum Share<'a> {
    Reference(Weight),
    /// By property.
    Smooth(&'a dyn Fn(u32) -> f64),
}

impl Others<'_> {
    fn of(weight: Weight) -> Self {
        Self { weight: Share::Reference(weight), switches: weight.alpha >= SWITCH_WEIGHT }
    }

    /// Writes the timelines that `samples` has from its place `first` on.
    #[inline(never)]
    fn write(
        &self,
        pose: &mut Pose,
        rig: &RigData,
        timelines: &[Timeline],
        samples: &Samples<'_>,
        first: usize,
    ) {
        vectorize!(simd => for (timeline, index) in timelines.iter().zip(first..samples.len()) {
            let sample = samples.get(index);
            let blended = match &timeline.effect {
                Effect::Blend(blended) => blended,
                Effect::Switch(switched) => {
                    probed!(if let Share::Reference(weight) = self.weight { marks::switch(weight.alpha) });
                    if self.switches {
                        write_switched(pose, switched, sample.key, sample.number);
                    }
                    continue;
                }
            };
            let alpha = match self.weight {
                Share::Reference(ref weight) => weight.of(rig, timeline.name),
                Share::Smooth(weight_of) => weight_of(timeline.name),
            };
            let keeps_offsets = matches!(self.weight, Share::Smooth(_));
            write_blended(simd, pose, rig, blended, (sample, alpha), keeps_offsets);
        });
    }
}

/// Unless it `keeps_offsets`, it drops those beneath that a shorter deform key does not reach, as the reference does.
#[inline(always)]
fn write_blended<S: Simd>(
    simd: S,
    pose: &mut Pose,
    rig: &RigData,
    effect: &Blended,
    (sample, alpha): (Sample, f64),
    keeps_offsets: bool,
) {
    if alpha <= 0.0 {
        return;
    }
    let blend_color = |under: Color, keys: &[Color]| {
        let keyed = sample.t.map_or(keys[sample.key], |t| {
            keys[sample.key].lerp(keys[sample.next_key(keys.len())], t)
        });
        if alpha >= 1.0 { keyed } else { under.lerp(keyed, alpha) }
    };
    match *effect {
        Blended::Color(slot, ref keys) => {
            let color = &mut pose.slots.change(slot).color;
            about!(slots: [slot]);
            rule!("timeline.color");
            rule!("timeline.color", if sample.t.is_some());
            rule!("timeline.color", if sample.t.is_some_and(|t| !(0.0..=1.0).contains(&t)));
            rule!("timeline.color", if alpha < 1.0);
            *color = blend_color(*color, keys);
        }
        Blended::Dark(slot, ref keys) => {
            let dark = &mut pose.slots.change(slot).dark;
            about!(slots: [slot]);
            rule!("timeline.dark");
            rule!("timeline.dark", if sample.t.is_some());
            rule!("timeline.dark", if alpha < 1.0);
            rule!("timeline.dark", if alpha < 1.0 && dark.is_none());
            *dark = Some(blend_color(dark.unwrap_or(Color::BLACK), keys));
        }
        Blended::Setting(constraint, setting) => {
            let value = pose.change_setting(constraint, setting);
            rule!("constraint.values");
            rule!("constraint.values", if alpha < 1.0);
            *value = lerp(*value, sample.number, alpha);
        }
        Blended::Rate(slot, emitter) => {
            let setup = match pose.attachment(slot).map(|id| &rig.wardrobe.attachments[id].kind) {
                Some(Kind::Particles(settings)) => settings.rate,
                _ => 0.0,
            };
            let rate = &mut pose.emitters[emitter].rate;
            rule!("particles.keyed");
            rule!("particles.keyed", if alpha < 1.0);
            rule!("particles.keyed", if alpha < 1.0 && rate.is_some());
            rule!("frame.reset", if alpha < 1.0 && rate.is_none());
            *rate = Some(lerp(rate.unwrap_or(setup), sample.number, alpha));
        }
        Blended::Deform(deform, ref keys) => {
            let deform = &mut pose.slots.deforms[deform];
            let kept = if keeps_offsets && deform.is_keyed { deform.offsets.len() } else { 0 };
            deform::write(simd, deform, keys, sample, alpha, kept);
        }
    }
}

fn write_switched(pose: &mut Pose, effect: &Switched, key: usize, number: f64) {
    rule!("timeline.inherit", if matches!(effect, Switched::Inherit(..)));
    rule!("timeline.switch", if matches!(effect, Switched::Attachment(..)));
    rule!("constraint.values", if matches!(effect, Switched::Setting(..)));
    rule!("particles.keyed", if matches!(effect, Switched::Emitting(..)));
    rule!("draw.order", if matches!(effect, Switched::DrawOrder(_)));
    match *effect {
        Switched::Inherit(bone, ref keys) => pose.bones.inherit[bone] = keys[key],
        Switched::Attachment(slot, ref keys) => pose.slots.change(slot).shown = keys[key],
        Switched::Setting(constraint, setting) => {
            *pose.change_setting(constraint, setting) = number
        }
        Switched::Emitting(emitter, ref keys) => pose.emitters[emitter].emitting = keys[key],
        Switched::Counter(counter) => pose.slots.counters[counter] = Some(number),
        Switched::DrawOrder(ref keys) => pose.slots.reorder(&keys[key]),
    }
}
