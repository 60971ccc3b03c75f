//! Sliders: animations whose time follows a bone or an input.

use super::apply::{self, Weight};
use crate::js;
use crate::math::lerp;
use crate::pose::Pose;
use crate::rig::RigData;
use crate::rig::animation::{Driver, Slider};

/// Applies the sliders in order, so that one can drive the next.
pub(crate) fn apply_all(pose: &mut Pose, rig: &RigData) {
    // Sequences keep following the animation that plays.
    let animation_time = pose.animation_time;
    for slider in &rig.sliders {
        let time = time(slider, pose);
        rule!("slider.mix", if !slider.is_additive);
        rule!("slider.mix", if !slider.is_additive && slider.mix != 1.0);
        rule!("slider.additive", if slider.is_additive);
        rule!("sequence.time", if rig.wardrobe.has_sequences());
        if slider.is_additive {
            apply::add(pose, rig, slider.animation, time, slider.mix);
        } else {
            apply::blend(pose, rig, slider.animation, time, Weight::new(slider.mix));
        }
    }
    pose.animation_time = animation_time;
}

fn time(slider: &Slider, pose: &Pose) -> f64 {
    let value = match slider.driver {
        Driver::Bone(bone, property) => pose.bones.local[bone][property],
        Driver::Input(variable) => {
            variable.and_then(|variable| pose.variables[variable]).unwrap_or(0.0)
        }
    };
    let [from, to] = slider.range;
    rule!("slider.bone", if matches!(slider.driver, Driver::Bone(..)));
    rule!("slider.bone", if matches!(slider.driver, Driver::Bone(_, it) if it != crate::BoneProperty::Rotation));
    rule!("slider.input", if matches!(slider.driver, Driver::Input(_)));
    rule!("slider.input", if matches!(slider.driver, Driver::Input(_)) && value != 0.0);
    rule!("slider.range");
    rule!("slider.range", if from != 0.0);
    rule!("slider.range", if from == to);
    rule!("slider.range", if slider.times[0] != 0.0);
    let fraction = if to - from == 0.0 { 0.0 } else { (value - from) / (to - from) };
    rule!("slider.range", if slider.looping);
    rule!("slider.range", if slider.looping && !(0.0..1.0).contains(&fraction));
    rule!("slider.range", if !slider.looping && !(0.0..=1.0).contains(&fraction));
    rule!("number.non-finite", degenerate if !fraction.is_finite());
    let fraction = if slider.looping {
        fraction - fraction.floor()
    } else {
        js::min(1.0, js::max(0.0, fraction))
    };
    lerp(slider.times[0], slider.times[1], fraction)
}
