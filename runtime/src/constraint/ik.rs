//! Inverse kinematics for one bone or two.

use crate::ids::BoneId;
use crate::math::{TO_DEGREES, between, wrap_degrees};
use crate::pose::solver::Solver;
use crate::rig::constraint::{Constraint, Setting, Settings, Width};
use crate::{Affine, js};

/// How far a two-bone chain stays from being fully straight or fully folded.
const SLACK: f64 = 1e-4;

struct Goal {
    target: [f64; 2],
    mix: f64,
    stretches: bool,
    width: Width,
}

#[inline(always)]
pub(super) fn solve(
    solver: &mut Solver<'_>,
    constraint: &Constraint,
    width: Width,
    settings: &Settings,
    unit: f64,
) {
    let mix = settings[Setting::Mix];
    if mix <= 0.0 {
        return;
    }
    let is_on = |switch| settings[switch] > 0.0;
    let goal = Goal {
        target: solver.world(constraint.target).origin(),
        mix,
        stretches: is_on(Setting::Stretch),
        width,
    };
    match *constraint.bones {
        [] => {}
        [bone] => aim(solver, bone, &goal, is_on(Setting::Compress)),
        [upper, lower, ..] => {
            let side = if is_on(Setting::Bend) { -1.0 } else { 1.0 };
            rule!("constraint.unit-scale", if settings[Setting::Softness] > 0.0 && unit != 1.0);
            rule!("constraint.unit-scale", if settings[Setting::Softness] > 0.0 && unit < 0.0);
            bend(solver, [upper, lower], &goal, side, settings[Setting::Softness] * unit.abs());
        }
    }
}

impl Goal {
    /// The factor on a bone's length that takes it `mix` of the way to `ratio` times itself.
    fn factor(&self, ratio: f64) -> f64 {
        1.0 + (ratio - 1.0) * self.mix
    }
}

fn stretched(mut world: Affine, factor: f64, width: Width) -> Affine {
    world.stretch_x(factor);
    match width {
        Width::Kept => {}
        Width::Uniform => world.stretch_y(factor),
        Width::Volume => world.stretch_y(1.0 / factor),
    }
    world
}

/// Points one bone at the target.
fn aim(solver: &mut Solver<'_>, bone: BoneId, goal: &Goal, compresses: bool) {
    let way = between(solver.world(bone).origin(), goal.target);
    let [x, y] = solver.parent_world(bone).inverse().apply_linear(way);
    rule!("ik.one-bone.aim");
    rule!("ik.one-bone.aim", if goal.mix != 1.0);
    rule!("ik.one-bone.aim", if [x, y] != way);
    rule!("number.non-finite", degenerate if !x.is_finite() || !y.is_finite());
    let applied = solver.applied(bone);
    rule!("ik.one-bone.aim", if applied.shear_x != 0.0);
    rule!("ik.one-bone.aim", if applied.rotation != 0.0);
    rule!("ik.one-bone.aim", if applied.scale_x < 0.0);
    applied.rotation +=
        wrap_degrees(js::atan2(y, x) * TO_DEGREES - applied.shear_x - applied.rotation) * goal.mix;
    solver.rebuild(bone);

    if goal.stretches || compresses {
        let length = solver.length(bone);
        let ratio = js::hypot(way[0], way[1]) / length;
        rule!("ik.one-bone.stretch");
        rule!("ik.one-bone.stretch", if length <= 1e-6);
        rule!("ik.one-bone.stretch", if ratio > 1.0 && !goal.stretches || ratio < 1.0 && !compresses);
        if length > 1e-6 && (ratio > 1.0 && goal.stretches || ratio < 1.0 && compresses) {
            let factor = goal.factor(ratio);
            rule!("ik.one-bone.stretch", if ratio > 1.0);
            rule!("ik.one-bone.stretch", if ratio < 1.0);
            rule!("ik.one-bone.stretch", if goal.mix != 1.0);
            rule!("ik.one-bone.volume", if matches!(goal.width, Width::Uniform));
            rule!("ik.one-bone.volume", if matches!(goal.width, Width::Volume));
            rule!("ik.one-bone.volume", if matches!(goal.width, Width::Volume) && factor <= 1e-6);
            let width = if matches!(goal.width, Width::Volume) && factor <= 1e-6 {
                Width::Kept
            } else {
                goal.width
            };
            let world = stretched(solver.world(bone), factor, width);
            solver.set_world(bone, world);
            solver.sync(bone);
        }
    }
    solver.invalidate_children(bone);
}

/// Bends a chain of two bones so that its tip meets the target, with the joint on the given side of the line to it.
#[inline(always)]
fn bend(
    solver: &mut Solver<'_>,
    [upper, lower]: [BoneId; 2],
    goal: &Goal,
    side: f64,
    softness: f64,
) {
    let base = solver.next_world(upper).origin();
    let to_joint = between(base, solver.next_world(lower).origin());
    let to_target = between(base, goal.target);
    let lengths = [js::hypot(to_joint[0], to_joint[1]), solver.length(lower)];
    let distance = js::hypot(to_target[0], to_target[1]);
    let span = reachable(distance, lengths, softness);
    let direction =
        if distance > 1e-9 { to_target.map(|part| part / distance) } else { [1.0, 0.0] };
    rule!("ik.two-bone.solve");
    rule!("ik.two-bone.solve", if side < 0.0);
    rule!("ik.two-bone.solve", if side > 0.0);
    rule!("ik.two-bone.limits", if distance <= 1e-9);
    rule!("ik.two-bone.limits", if lengths[0] * span == 0.0);
    rule!("number.non-finite", degenerate if !(distance + span).is_finite());

    // The law of cosines gives the angle at the base.
    let cosine = (lengths[0] * lengths[0] + span * span - lengths[1] * lengths[1])
        / js::or(2.0 * lengths[0] * span, 1.0);
    let joint_angle =
        js::atan2(direction[1], direction[0]) + side * js::acos(cosine.clamp(-1.0, 1.0));
    let upper_turn = wrap_degrees((joint_angle - js::atan2(to_joint[1], to_joint[0])) * TO_DEGREES)
        * handedness(&solver.parent_world(upper));

    // The lower bone's turn is measured with the upper one fully turned, whatever the mix.
    let rotations = [upper, lower].map(|bone| solver.applied(bone).rotation);
    solver.applied(upper).rotation = rotations[0] + upper_turn;
    solver.invalidate(upper);
    let turned = solver.next_world(upper);
    let joint = solver.next_world(lower);
    let [x, y] =
        between(joint.origin(), [base[0] + direction[0] * span, base[1] + direction[1] * span]);
    let lower_turn =
        wrap_degrees(js::atan2(y, x) * TO_DEGREES - joint.rotation()) * handedness(&turned);

    rule!("ik.two-bone.solve", if turned.is_scaled() || joint.is_scaled());
    rule!("ik.two-bone.mix", if goal.mix != 1.0);
    rule!("ik.two-bone.mix", if goal.mix != 1.0 && rotations != [0.0; 2]);
    rule!("ik.two-bone.mix", if solver.bones.parents[lower] != Some(upper));
    solver.applied(upper).rotation = rotations[0] + upper_turn * goal.mix;
    solver.applied(lower).rotation = rotations[1] + lower_turn * goal.mix;
    // At full mix the upper bone is where it belongs already.
    if goal.mix != 1.0 || upper == lower {
        solver.rebuild(upper);
    }
    solver.rebuild(lower);
    rule!("ik.two-bone.stretch", if goal.stretches);
    if goal.stretches && distance > span + 1e-9 {
        rule!("ik.two-bone.stretch");
        rule!("ik.two-bone.stretch", if goal.mix != 1.0);
        rule!("ik.two-bone.stretch", if matches!(goal.width, Width::Uniform));
        rule!("ik.two-bone.stretch", if matches!(goal.width, Width::Volume));
        stretch_chain(solver, [upper, lower], goal.factor(distance / span), goal.width);
    }
    solver.invalidate_children(lower);
    solver
        .bones
        .children(upper)
        .filter(|&child| child != lower)
        .for_each(|child| solver.invalidate(child));
}

/// How far from its base the chain's tip goes for a target at `distance`.
fn reachable(distance: f64, [upper, lower]: [f64; 2], softness: f64) -> f64 {
    let reach = upper + lower;
    rule!("ik.two-bone.softness", if softness > 0.0);
    rule!("ik.two-bone.softness", if softness > reach);
    let softness = js::min(softness, reach);
    let soft_from = reach - softness;
    let eased = if softness > 1e-6 && distance > soft_from {
        rule!("ik.two-bone.softness");
        soft_from + softness * (1.0 - js::exp(-(distance - soft_from) / softness))
    } else {
        distance
    };
    rule!("ik.two-bone.limits", if eased > reach - SLACK);
    rule!("ik.two-bone.limits", if eased < (upper - lower).abs() + SLACK);
    js::min(js::max(eased, (upper - lower).abs() + SLACK), reach - SLACK)
}

#[inline(never)]
fn stretch_chain(solver: &mut Solver<'_>, [upper, lower]: [BoneId; 2], factor: f64, width: Width) {
    let upper_world = stretched(solver.world(upper), factor, width);
    solver.set_world(upper, upper_world);
    let joint = *solver.applied(lower);
    let [x, y] = upper_world.apply([joint.x, joint.y]);
    let lower_world = Affine { x, y, ..stretched(solver.world(lower), factor, width) };
    solver.set_world(lower, lower_world);
    solver.sync(upper);
    solver.sync(lower);
}

/// -1 in a mirrored space, where a local turn goes the other way round, and else 1.
fn handedness(world: &Affine) -> f64 {
    rule!("ik.two-bone.reflection", if world.is_mirrored());
    rule!("ik.two-bone.reflection", if world.determinant() == 0.0);
    if world.determinant() < 0.0 { -1.0 } else { 1.0 }
}
