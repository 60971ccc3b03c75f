//! Transform constraints: bones that copy a target, or follow it through mappings.
//!
//! Both come down to a goal for each channel, towards which the bones move or, when relative, by which they move.

use super::marks;
use crate::ids::BoneId;
use crate::math::{lerp, lerp_degrees, wrap_degrees};
use crate::pose::solver::Solver;
use crate::rig::constraint::{CHANNELS, Channel, Constraint, Setting, Settings, TransformRule};
use crate::{Affine, Transform, js};

/// By [`CHANNELS`]. None for a channel that is left alone.
type Goals = [Option<f64>; 6];

pub(super) fn solve(
    solver: &mut Solver<'_>,
    constraint: &Constraint,
    rule: &TransformRule,
    settings: &Settings,
) {
    use Setting::{MixRotate, MixScale, MixShear, MixTranslate};
    let mixes = [MixRotate, MixTranslate, MixTranslate, MixScale, MixScale, MixShear]
        .map(|setting| settings[setting] * settings[Setting::Mix]);
    if mixes.iter().all(|&mix| mix <= 0.0) {
        return;
    }
    let target = constraint.target;
    let mapped = rule.is_mapped.then(|| mapped_goals(solver, target, rule, &mixes));
    for &bone in constraint.bones.iter().filter(|&&bone| bone != target) {
        // Moving one bone may move the target, and a copy sees that.
        let goals = mapped.unwrap_or_else(|| copied_goals(solver, target, rule, &mixes));
        let steps = (0..CHANNELS.len())
            .filter_map(|index| Some((CHANNELS[index], goals[index]?, mixes[index])));
        if rule.is_local {
            let applied = solver.applied(bone);
            steps.for_each(|(channel, goal, mix)| move_local(applied, rule, channel, goal, mix));
            solver.invalidate(bone);
        } else {
            let mut world = solver.world(bone);
            steps.for_each(|(channel, goal, mix)| move_world(&mut world, rule, channel, goal, mix));
            solver.place(bone, world);
        }
    }
}

fn copied_goals(
    solver: &mut Solver<'_>,
    target: BoneId,
    rule: &TransformRule,
    mixes: &[f64; 6],
) -> Goals {
    CHANNELS.map(|channel| {
        let index = channel as usize;
        // A local copy obeys even a negative mix.
        (rule.is_local || mixes[index] > 0.0).then(|| match channel {
            // Here the offset is a point in the target's space.
            Channel::X | Channel::Y if !rule.is_local && !rule.is_relative => {
                let [x, y] = solver
                    .world(target)
                    .apply([Channel::X, Channel::Y].map(|axis| rule.offsets[axis as usize]));
                if channel == Channel::X { x } else { y }
            }
            _ => source(solver, target, rule, rule.is_local, channel) + rule.offsets[index],
        })
    })
}

fn mapped_goals(
    solver: &mut Solver<'_>,
    target: BoneId,
    rule: &TransformRule,
    mixes: &[f64; 6],
) -> Goals {
    let mut goals = [None; 6];
    rule!("transform.map", if rule.mappings.iter().any(|mapping| mixes[mapping.to as usize] <= 0.0));
    for mapping in rule.mappings.iter().filter(|mapping| mixes[mapping.to as usize] > 0.0) {
        let value = mapping.offset
            + source(solver, target, rule, rule.is_source_local, mapping.from) * mapping.scale;
        probed!(marks::mapping(rule, mapping, value));
        *goals[mapping.to as usize].get_or_insert(0.0) +=
            js::min(mapping.max, js::max(mapping.min, value));
    }
    goals
}

/// The target's value in one channel or, for a relative constraint, its change from the setup pose.
fn source(
    solver: &mut Solver<'_>,
    target: BoneId,
    rule: &TransformRule,
    is_local: bool,
    channel: Channel,
) -> f64 {
    let now = if is_local {
        solver.applied(target)[channel.property()]
    } else {
        measure(&solver.world(target), channel)
    };
    if !rule.is_relative {
        return now;
    }
    let setup = if is_local {
        solver.bones.setup[target][channel.property()]
    } else {
        measure(&(solver.root * rule.target_setup), channel)
    };
    rule!("transform.local.relative", if setup == 0.0 && matches!(channel, Channel::ScaleX | Channel::ScaleY));
    rule!("transform.world.relative", if !is_local && solver.root != Affine::IDENTITY);
    probed!(marks::change(channel, is_local));
    match channel {
        Channel::ScaleX | Channel::ScaleY if is_local && setup == 0.0 => 0.0,
        Channel::ScaleX | Channel::ScaleY => now / js::or(setup, 1.0) - 1.0,
        Channel::X | Channel::Y => now - setup,
        Channel::ShearY if is_local => now - setup,
        Channel::Rotation | Channel::ShearY => wrap_degrees(now - setup),
    }
}

#[inline(always)]
fn measure(world: &Affine, channel: Channel) -> f64 {
    shared!("the measures of a matrix", "transform.world.rotate" "transform.world.relative" "transform.map.source");
    match channel {
        Channel::Rotation => world.rotation(),
        Channel::X => world.x,
        Channel::Y => world.y,
        Channel::ScaleX => world.scale_x(),
        Channel::ScaleY => world.scale_y(),
        Channel::ShearY => world.shear(),
    }
}

fn move_local(local: &mut Transform, rule: &TransformRule, channel: Channel, goal: f64, mix: f64) {
    probed!(marks::channel(rule, channel, mix));
    probed!(marks::local_step(rule, channel));
    let value = &mut local[channel.property()];
    *value = match (rule.is_relative, channel) {
        (true, Channel::ScaleX | Channel::ScaleY) => *value * (1.0 + goal * mix),
        (true, _) => *value + goal * mix,
        (false, Channel::Rotation) => lerp_degrees(*value, goal, mix),
        (false, Channel::ShearY) if rule.is_mapped => lerp_degrees(*value, goal, mix),
        (false, _) => lerp(*value, goal, mix),
    };
}

fn move_world(world: &mut Affine, rule: &TransformRule, channel: Channel, goal: f64, mix: f64) {
    probed!(marks::channel(rule, channel, mix));
    rule!("number.non-finite", degenerate if !goal.is_finite() || !world.is_finite());
    probed!(marks::world_step(rule, channel));
    let shift = |now: f64| if rule.is_relative { goal * mix } else { (goal - now) * mix };
    let turn =
        |now: f64| if rule.is_relative { goal * mix } else { wrap_degrees(goal - now) * mix };
    let factor = |now: f64| {
        let now = js::or(now, 1.0);
        match (rule.is_relative, rule.is_mapped) {
            (true, false) => 1.0 + goal * mix,
            // The same but for its rounding.
            (true, true) => now * (1.0 + goal * mix) / now,
            (false, _) => lerp(now, goal, mix) / now,
        }
    };
    match channel {
        Channel::Rotation => world.rotate(turn(measure(world, channel))),
        Channel::X => world.x += shift(measure(world, channel)),
        Channel::Y => world.y += shift(measure(world, channel)),
        Channel::ScaleX => world.stretch_x(factor(measure(world, channel))),
        Channel::ScaleY => world.stretch_y(factor(measure(world, channel))),
        Channel::ShearY => world.change_shear(|now| now + turn(now)),
    }
}
