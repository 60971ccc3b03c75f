//! The [markers](crate::hooks) of timelines. They do not depend on what the sampler has kept from earlier frames.

use super::apply::{SWITCH_WEIGHT, Weight};
use crate::BoneProperty;
use crate::math::marks::time_shows;
use crate::pose::Pose;
use crate::rig::RigData;
use crate::rig::animation::Animation;
use crate::rig::timeline::{Blended, Effect, Key, KeyRange, Timeline};
use crate::sampling::span::{Span, Way};

/// Where each timeline stands at `time`.
pub(super) fn spans(animation: &Animation, time: f64) {
    animation.marks.hit();
    rule!("timeline.apply", if !animation.ranges.is_empty());
    rule!("timeline.apply", if !animation.properties.is_sorted_by(|a, b| a < b));
    rule!("number.non-finite", degenerate if !time.is_finite());
    rule!("timeline.apply", if !animation.timelines.is_empty());
    rule!("timeline.apply", if animation.timelines.iter().any(|it| matches!(it.effect, Effect::Blend(_))));
    let mut ranges = animation.ranges.iter();
    for (timeline, range) in animation.bone_timelines.iter().zip(&mut ranges) {
        about!(bones: [timeline.bone]);
        span(&animation.keys[range.indices()], range, (true, true), time);
    }
    for (Timeline { effect, .. }, range) in animation.timelines.iter().zip(ranges) {
        about!(slots: match *effect {
            Effect::Blend(Blended::Color(slot, _) | Blended::Dark(slot, _)) => Some(slot),
            _ => None,
        });
        let kind = (effect.has_numbers(), effect.follows_curves());
        span(&animation.keys[range.indices()], range, kind, time);
    }
}

fn span(keys: &[Key], range: &KeyRange, (has_numbers, follows_curves): (bool, bool), time: f64) {
    rule!("timeline.search");
    let [first, .., last] = keys else { return };
    let span @ Span { times, handles: [x1, y1, x2, y2], way, .. } = Span::find(keys, time);
    let is_inside = first.time < time && time < last.time;
    let is_changing =
        is_inside && (!has_numbers || keys[span.key()].value != keys[span.key() + 1].value);
    rule!("timeline.search");
    rule!("timeline.search", if time < first.time);
    rule!("timeline.search", if time > last.time);
    rule!("timeline.search", if time == last.time);
    rule!("timeline.search", if is_inside && keys.len() > 2);
    rule!("timeline.search", if is_inside && time == times[0]);
    rule!("timeline.search", if keys.iter().filter(|key| key.time == times[0]).nth(1).is_some());
    rule!("timeline.search", degenerate if !range.is_sorted);
    if time > 0.0 && is_changing {
        time_shows();
    }
    match way {
        _ if !is_changing => {}
        Way::Hold => rule!("timeline.stepped", if follows_curves),
        Way::Linear => {
            rule!("timeline.linear");
            rule!("timeline.linear", if times[0] != 0.0);
            rule!("timeline.linear", if times[1] - times[0] != 1.0);
        }
        Way::Bezier => {
            rule!("timeline.bezier");
            rule!("timeline.bezier", if y1.min(y2) < 0.0 || y1.max(y2) > 1.0);
            rule!("timeline.bezier", degenerate if x1.min(x2) < 0.0 || x1.max(x2) > 1.0);
        }
    }
}

/// The bone timelines that are about to be blended over `pose`.
pub(super) fn bones(pose: &Pose, rig: &RigData, animation: &Animation, weight: Weight) {
    for (timeline, range) in animation.bone_timelines.iter().zip(&animation.ranges) {
        about!(bones: [timeline.bone]);
        let is_far = |key: &Key| {
            (key.value - pose.bones.local[timeline.bone][timeline.property]).abs() > 180.0
        };
        let (alpha, bone, property) =
            (weight.of(rig, timeline.name), timeline.bone, timeline.property);
        let (is_partial, is_turn) =
            (alpha > 0.0 && alpha < 1.0, property == BoneProperty::Rotation);
        rule!("timeline.bone");
        rule!("timeline.bone", if is_partial && !is_turn);
        rule!("timeline.bone", if matches!(property, BoneProperty::ScaleX | BoneProperty::ScaleY));
        rule!("timeline.bone", if matches!(property, BoneProperty::ShearX | BoneProperty::ShearY));
        rule!("timeline.bone.rotation", if is_partial && is_turn);
        rule!("timeline.bone.rotation", if is_turn && animation.keys[range.indices()].iter().any(is_far));
        rule!("frame.reset", if is_partial && pose.bones.local[bone][property] == rig.bones.setup[bone][property]);
    }
}

/// A timeline that cannot be blended, at the weight `alpha`.
pub(super) fn switch(alpha: f64) {
    rule!("timeline.switch");
    rule!("timeline.switch", if (SWITCH_WEIGHT..1.0).contains(&alpha));
    rule!("timeline.switch", if alpha == SWITCH_WEIGHT);
}
