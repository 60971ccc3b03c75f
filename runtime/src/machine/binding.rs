//! Bindings: values of the pose that follow an input.

use super::inputs::InputValues;
use crate::math::lerp;
use crate::pose::Pose;
use crate::rig::machine::{Binding, Output};

pub(super) fn apply(binding: &Binding, inputs: &InputValues, pose: &mut Pose) {
    let value = inputs.values[binding.input].to_number();
    if !value.is_finite() {
        return;
    }
    let [low, high] = binding.range;
    let t = if low == high {
        f64::from(value >= high)
    } else {
        ((value - low) / (high - low)).clamp(0.0, 1.0)
    };
    match binding.output {
        Output::Bone(bone, property, [from, to]) => {
            pose.bones.local[bone][property] = lerp(from, to, t)
        }
        Output::Alpha(slot, [from, to]) => pose.slots.change(slot).color.a = lerp(from, to, t),
        Output::Color(slot, [from, to]) => pose.slots.change(slot).color = from.lerp(to, t),
        Output::Setting(constraint, setting, [from, to]) => {
            pose.settings[constraint][setting] = lerp(from, to, t)
        }
    }
}
