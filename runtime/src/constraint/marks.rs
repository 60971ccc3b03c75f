//! The [markers](crate::hooks) of constraints that are too many to stand in the solver.

use crate::pose::solver::Solver;
use crate::rig::constraint::{
    Aim, Channel, Constraint, Mapping, PathRule, Rule, Setting, Settings, Spacing, TransformRule,
};

pub(super) fn constraint(solver: &Solver<'_>, constraint: &Constraint, settings: &Settings) {
    use Setting::{MixRotate, MixScale, MixShear, MixTranslate};
    let Constraint { bones, target, kind, .. } = constraint;
    let is_physics = matches!(kind, Rule::Physics(_));
    let has_children =
        |&bone| solver.bones.lineage.children(bone).any(|child| !bones.contains(&child));
    rule!("constraint.order");
    rule!("constraint.values", degenerate if !settings.are_finite());
    match kind {
        Rule::Ik(_) => {
            rule!("ik.bones");
            rule!("ik.bones", if settings[Setting::Mix] <= 0.0);
            shared!("the `mix` of an IK constraint", "ik.two-bone.mix" "ik.one-bone.aim", if settings[Setting::Mix] != 1.0);
            rule!("ik.bones", degenerate if bones.len() > 2 || bones.contains(target));
            rule!("ik.one-bone.aim", if bones.len() == 1 && bones.iter().any(has_children));
            rule!("ik.two-bone.mix", if bones.len() > 1 && has_children(&bones[0]));
            rule!("ik.two-bone.mix", if bones.len() > 1 && has_children(&bones[1]));
            rule!("ik.two-bone.solve", degenerate if bones.len() > 1 && bones[0] >= bones[1]);
        }
        Rule::Transform(_) => {
            let mixes = [MixRotate, MixTranslate, MixScale, MixShear].map(|mix| settings[mix]);
            rule!("transform.bones");
            rule!("transform.bones", if settings[Setting::Mix] != 1.0);
            rule!("transform.bones", if mixes.iter().all(|mix| mix * settings[Setting::Mix] <= 0.0));
            rule!("transform.bones", if bones.len() > 1);
            rule!("transform.bones", if bones.iter().any(has_children));
            rule!("transform.bones", degenerate if bones.contains(target));
        }
        Rule::Path(_) | Rule::Physics(_) => {
            rule!("path.translate", if !is_physics && bones.iter().any(has_children));
            rule!("physics.mix", if is_physics && bones.iter().any(has_children));
        }
    }
}

/// The gaps between bones of these lengths. The last bone's counts only if it points at its end.
pub(super) fn spacing(rule: &PathRule, spacing: f64, lengths: &[f64]) {
    if lengths.len() == 1 && rule.aim == Aim::Tangent {
        return;
    }
    rule!("path.spacing");
    rule!("path.spacing", if matches!(rule.spacing, Spacing::Length));
    rule!("path.spacing", if matches!(rule.spacing, Spacing::Length) && spacing != 0.0);
    rule!("path.spacing", if matches!(rule.spacing, Spacing::Fixed));
    rule!("path.spacing", if matches!(rule.spacing, Spacing::Percent));
    rule!("path.spacing", if matches!(rule.spacing, Spacing::Proportional));
    rule!("path.spacing", if matches!(rule.spacing, Spacing::Proportional) && lengths.iter().sum::<f64>() <= 0.0);
}

/// One step of physics, which is `h` seconds long.
pub(super) fn spring(settings: &Settings, unit: [f64; 2], h: f64, is_moving: bool) {
    use Setting::{Damping, Gravity, Mass, Strength, Wind};
    if !is_moving {
        return;
    }
    let [strength, damping, mass, wind, gravity] =
        [Strength, Damping, Mass, Wind, Gravity].map(|it| settings[it]);
    rule!("physics.spring");
    rule!("physics.spring", if strength > 0.0);
    rule!("physics.spring", if strength > 0.0 && mass != 1.0);
    rule!("physics.spring", if damping > 0.0);
    rule!("physics.spring", if strength / mass > 1.0 / (h * h));
    rule!("physics.spring", if strength < 0.0 || damping < 0.0 || mass < 1e-6);
    rule!("physics.forces");
    rule!("physics.forces", if wind != 0.0);
    rule!("physics.forces", if gravity != 0.0);
    rule!("constraint.unit-scale", if wind != 0.0 && unit[0] != 1.0);
    rule!("constraint.unit-scale", if gravity != 0.0 && unit[1] != 1.0);
}

/// One channel of one bone that a transform constraint writes.
pub(super) fn channel(rule: &TransformRule, channel: Channel, mix: f64) {
    if mix == 0.0 {
        return;
    }
    let is = Is::new(channel);
    let is_offset = rule.offsets[channel as usize] != 0.0;
    let is_partial = mix != 1.0;
    if is_offset && rule.mappings.is_empty() {
        shared!("`offsetRotation`", "transform.world.rotate" "transform.world.relative" "transform.local", if is.rotation);
        shared!("`offsetX` and `offsetY`", "transform.world.translate" "transform.world.relative" "transform.local", if is.position);
        shared!("the offsets of scale", "transform.world.scale" "transform.world.relative" "transform.local", if is.scale);
        shared!("`offsetShear`", "transform.world.shear" "transform.world.relative" "transform.local", if is.shear);
    }
    match (rule.mappings.is_empty(), rule.is_local, rule.is_relative) {
        (true, false, false) => copy_world(is, is_offset, is_partial),
        (true, false, true) => {
            rule!("transform.world.relative");
            rule!("transform.world.relative", if is.rotation);
            rule!("transform.world.relative", if is.position);
            rule!("transform.world.relative", if is.scale);
            rule!("transform.world.relative", if is.shear);
            rule!("transform.world.relative", if is_offset);
            rule!("transform.world.relative", if is_partial);
        }
        (true, true, false) => {
            rule!("transform.local");
            rule!("transform.local", if is.rotation);
            rule!("transform.local", if is.position);
            rule!("transform.local", if is.scale);
            rule!("transform.local", if is.shear);
            rule!("transform.local", if is_offset);
            rule!("transform.local", if is_partial);
            rule!("transform.local", if mix < 0.0);
        }
        (true, true, true) => {
            rule!("transform.local.relative");
            rule!("transform.local.relative", if is.rotation);
            rule!("transform.local.relative", if is.position);
            rule!("transform.local.relative", if is.scale);
            rule!("transform.local.relative", if is.shear);
            rule!("transform.local.relative", if is_offset);
            rule!("transform.local.relative", if is_partial);
        }
        (false, true, is_relative) => {
            rule!("transform.map.local");
            rule!("transform.map.local", if is_partial);
            rule!("transform.map.local", if !is_relative && is.rotation);
            rule!("transform.map.local", if !is_relative && is.position);
            rule!("transform.map.local", if !is_relative && is.scale);
            rule!("transform.map.local", if !is_relative && is.shear);
            rule!("transform.map.local", if is_relative && !is.scale);
            rule!("transform.map.local", if is_relative && is.scale);
        }
        (false, false, is_relative) => {
            rule!("transform.map.world");
            rule!("transform.map.world", if is_partial);
            rule!("transform.map.world", if !is_relative && is.rotation);
            rule!("transform.map.world", if !is_relative && is.position);
            rule!("transform.map.world", if !is_relative && is.scale);
            rule!("transform.map.world", if !is_relative && is.shear);
            rule!("transform.map.world", if is_relative && is.rotation);
            rule!("transform.map.world", if is_relative && is.position);
            rule!("transform.map.world", if is_relative && is.scale);
            rule!("transform.map.world", if is_relative && is.shear);
        }
    }
}

/// What the local forms have in common.
pub(super) fn local_step(rule: &TransformRule, channel: Channel) {
    let is = Is::new(channel);
    if rule.is_relative {
        shared!("a relative step", "transform.local.relative" "transform.map.local", if !is.scale);
        shared!("a relative step", "transform.local.relative" "transform.map.local", if is.scale);
    } else {
        shared!("a step to the goal", "transform.local" "transform.map.local", if is.rotation);
        shared!("a step to the goal", "transform.local" "transform.map.local", if !is.rotation);
    }
}

/// What the world forms have in common.
pub(super) fn world_step(rule: &TransformRule, channel: Channel) {
    let is = Is::new(channel);
    let is_angle = is.rotation || is.shear;
    if rule.is_relative {
        shared!("a relative step", "transform.world.relative" "transform.map.world", if is_angle);
        shared!("a relative step", "transform.world.relative" "transform.map.world", if is.position);
    } else {
        shared!("a step to the goal", "transform.world.rotate" "transform.map.world", if is_angle);
        shared!("a step to the goal", "transform.world.translate" "transform.map.world", if is.position);
        shared!("a step to the goal", "transform.world.scale" "transform.map.world", if is.scale);
    }
    shared!("a shift", "transform.world.translate" "transform.world.relative" "transform.map.world", if is.position);
    shared!("a stretch", "transform.world.scale" "transform.world.relative" "transform.map.world", if is.scale);
}

/// What the relative forms have in common.
pub(super) fn change(channel: Channel, is_local: bool) {
    let is = Is::new(channel);
    let is_angle = is.rotation || is.shear && !is_local;
    shared!("the target's turn", "transform.world.relative" "transform.local.relative" "transform.map.source", if is_angle);
    shared!("the target's shift", "transform.world.relative" "transform.local.relative" "transform.map.source", if is.position);
    shared!("the target's growth", "transform.world.relative" "transform.local.relative" "transform.map.source", if is.scale);
}

fn copy_world(is: Is, is_offset: bool, is_partial: bool) {
    rule!("transform.world.rotate", if is.rotation);
    rule!("transform.world.rotate", if is.rotation && is_offset);
    rule!("transform.world.rotate", if is.rotation && is_partial);
    rule!("transform.world.translate", if is.position);
    rule!("transform.world.translate", if is.position && is_offset);
    rule!("transform.world.translate", if is.position && is_partial);
    rule!("transform.world.scale", if is.scale);
    rule!("transform.world.scale", if is.scale && is_offset);
    rule!("transform.world.scale", if is.scale && is_partial);
    rule!("transform.world.shear", if is.shear);
    rule!("transform.world.shear", if is.shear && is_offset);
    rule!("transform.world.shear", if is.shear && is_partial);
}

/// A mapping that gave `value` before its limits.
pub(super) fn mapping(rule: &TransformRule, mapping: &Mapping, value: f64) {
    let (is, is_local, is_relative) =
        (Is::new(mapping.from), rule.is_source_local, rule.is_relative);
    rule!("transform.map");
    rule!("transform.map", if mapping.offset != 0.0);
    rule!("transform.map", if mapping.scale != 1.0);
    rule!("transform.map", if value < mapping.min);
    rule!("transform.map", if value > mapping.max);
    rule!("transform.map", if rule.mappings.iter().filter(|other| other.to == mapping.to).nth(1).is_some());
    rule!("transform.map.source", if is_local != rule.is_local);
    rule!("transform.map.source", if is_local && !is_relative);
    rule!("transform.map.source", if is_local && is_relative && is.rotation);
    rule!("transform.map.source", if is_local && is_relative && is.position);
    rule!("transform.map.source", if is_local && is_relative && is.scale);
    rule!("transform.map.source", if is_local && is_relative && is.shear);
    rule!("transform.map.source", if !is_local && is_relative);
    rule!("transform.map.source", if !is_local && is.rotation);
    rule!("transform.map.source", if !is_local && is.position);
    rule!("transform.map.source", if !is_local && is.scale);
    rule!("transform.map.source", if !is_local && is.shear);
}

/// The kind of a channel.
#[derive(Clone, Copy)]
struct Is {
    rotation: bool,
    position: bool,
    scale: bool,
    shear: bool,
}

impl Is {
    fn new(channel: Channel) -> Self {
        Self {
            rotation: channel == Channel::Rotation,
            position: matches!(channel, Channel::X | Channel::Y),
            scale: matches!(channel, Channel::ScaleX | Channel::ScaleY),
            shear: channel == Channel::ShearY,
        }
    }
}
