//! Bindings: values of the pose that follow an input.

use super::inputs::InputValues;
use crate::math::lerp;
use crate::pose::Pose;
use crate::rig::machine::{Binding, Output};

pub(super) fn apply(binding: &Binding, inputs: &InputValues, pose: &mut Pose) {
    let value = inputs.values[binding.input].to_number();
    rule!("number.non-finite", degenerate if !value.is_finite());
    if !value.is_finite() {
        return;
    }
    let [low, high] = binding.range;
    let t = if low == high {
        f64::from(value >= high)
    } else {
        ((value - low) / (high - low)).clamp(0.0, 1.0)
    };
    rule!("binding.range");
    rule!("binding.range", if low != 0.0);
    rule!("binding.range", if low == high);
    rule!("binding.range", if low > high);
    rule!("binding.range", if value < low.min(high) || value > low.max(high));
    rule!("binding.range", if !matches!(inputs.values[binding.input], crate::InputValue::Number(_)));
    rule!("binding.range", if matches!(binding.output, Output::Bone(..)));
    rule!("binding.slot", if matches!(binding.output, Output::Alpha(..)));
    rule!("binding.slot", if matches!(binding.output, Output::Color(..)));
    rule!("binding.constraint", if matches!(binding.output, Output::Setting(..)));
    rule!("constraint.values", if matches!(binding.output, Output::Setting(..)));
    match binding.output {
        Output::Bone(bone, property, [from, to]) => {
            pose.bones.local[bone][property] = lerp(from, to, t)
        }
        Output::Alpha(slot, [from, to]) => pose.slots.change(slot).color.a = lerp(from, to, t),
        Output::Color(slot, [from, to]) => pose.slots.change(slot).color = from.lerp(to, t),
        Output::Setting(constraint, setting, [from, to]) => {
            *pose.change_setting(constraint, setting) = lerp(from, to, t)
        }
    }
}
