//! Inverse kinematics for one bone or two.

use super::Work;
use super::wave::Wave;
use crate::ids::BoneId;
use crate::math::{TO_DEGREES, between, wrap_degrees};
use crate::pose::solver::Solver;
use crate::rig::constraint::{Rule, Setting, Width};
use crate::{Affine, js};

/// How far a two-bone chain stays from being fully straight or fully folded.
const SLACK: f64 = 1e-4;

struct Goal {
    target: [f64; 2],
    mix: f64,
    stretches: bool,
    width: Width,
}

impl Goal {
    /// None while the constraint is off.
    #[inline(always)]
    fn of(solver: &mut Solver<'_>, Work { constraint, settings, .. }: Work<'_>) -> Option<Self> {
        let (Rule::Ik(width), mix) = (&constraint.kind, settings[Setting::Mix]) else {
            return None;
        };
        if mix <= 0.0 {
            return None;
        }
        let target = solver.world(constraint.target).origin();
        Some(Self { target, mix, stretches: settings[Setting::Stretch] > 0.0, width: *width })
    }

    /// The factor on a bone's length that takes it `mix` of the way to `ratio` times itself.
    fn factor(&self, ratio: f64) -> f64 {
        shared!("the factor of a stretch", "ik.one-bone.stretch" "ik.two-bone.stretch");
        1.0 + (ratio - 1.0) * self.mix
    }
}

fn stretched(mut world: Affine, factor: f64, width: Width) -> Affine {
    shared!("a stretched bone's width", "ik.one-bone.volume" "ik.two-bone.stretch", if !matches!(width, Width::Kept));
    world.stretch_x(factor);
    match width {
        Width::Kept => {}
        Width::Uniform => world.stretch_y(factor),
        Width::Volume => world.stretch_y(1.0 / factor),
    }
    world
}

/// One bone that is being aimed.
struct Aiming {
    bone: BoneId,
    goal: Goal,
    compresses: bool,
    /// From the bone to the target, in the world and in its parent's space.
    way: [f64; 2],
    local_way: [f64; 2],
}

/// Points single bones at their targets.
#[inline(always)]
pub(super) fn aim<'a>(solver: &mut Solver<'_>, tasks: impl Iterator<Item = Work<'a>>) {
    let mut wave = Wave::new();
    for work in tasks {
        let Some(goal) = Goal::of(solver, work) else { continue };
        let (bone, compresses) = (work.constraint.bones[0], work.settings[Setting::Compress] > 0.0);
        let way = between(solver.world(bone).origin(), goal.target);
        let [x, y] = solver.parent_world(bone).inverse().apply_linear(way);
        rule!("ik.one-bone.aim");
        rule!("ik.one-bone.aim", if goal.mix != 1.0);
        rule!("ik.one-bone.aim", if [x, y] != way);
        rule!("number.non-finite", degenerate if !x.is_finite() || !y.is_finite());
        wave.push(Aiming { bone, goal, compresses, way, local_way: [x, y] });
    }
    if wave.is_empty() {
        return;
    }

    for (Aiming { bone, goal, .. }, [angle]) in
        wave.iter().zip(js::angles(wave.iter().map(|it| [it.local_way])))
    {
        let applied = solver.applied(*bone);
        rule!("ik.one-bone.aim", if applied.shear_x != 0.0);
        rule!("ik.one-bone.aim", if applied.rotation != 0.0);
        rule!("ik.one-bone.aim", if applied.scale_x < 0.0);
        applied.rotation +=
            wrap_degrees(angle * TO_DEGREES - applied.shear_x - applied.rotation) * goal.mix;
    }

    solver.turn(wave.iter().map(|it| it.bone));
    for aiming in &wave {
        solver.rebuild(aiming.bone);
        rule!("ik.one-bone.stretch", if aiming.goal.stretches != aiming.compresses);
        if aiming.goal.stretches || aiming.compresses {
            stretch_bone(solver, aiming);
        }
        solver.invalidate_children(aiming.bone);
    }
}

#[inline(never)]
fn stretch_bone(solver: &mut Solver<'_>, &Aiming { bone, ref goal, compresses, way, .. }: &Aiming) {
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

/// Two bones that are being bent.
struct Chain {
    bones: [BoneId; 2],
    goal: Goal,
    /// The side of the line to the target that the joint is on: 1 or -1.
    side: f64,
    softness: f64,
    base: [f64; 2],
    to_joint: [f64; 2],
    to_target: [f64; 2],
    lower_axis: [f64; 2],
    reach: Reach,
    /// Those before the constraint.
    rotations: [f64; 2],
    upper_turn: f64,
    /// With the upper bone turned: its handedness, and the way from the joint to where the tip belongs.
    handedness: f64,
    to_tip: [f64; 2],
}

/// The triangle of a chain's two bones.
#[derive(Clone, Copy, Default)]
struct Reach {
    /// From the base to the target, and to the tip.
    distance: f64,
    span: f64,
    direction: [f64; 2],
    /// In radians.
    base_angle: f64,
}

/// Bends chains of two bones so that their tips meet their targets.
#[inline(always)]
pub(super) fn bend<'a>(solver: &mut Solver<'_>, tasks: impl Iterator<Item = Work<'a>>, unit: f64) {
    let mut wave = Wave::new();
    for work in tasks {
        let Some(goal) = Goal::of(solver, work) else { continue };
        wave.push(Chain::new(solver, work, goal, unit));
    }
    if wave.is_empty() {
        return;
    }

    let lengths = js::lengths(wave.iter().map(|it| [it.to_joint, it.lower_axis, it.to_target]));
    for (chain, &[upper, scale, distance]) in wave.iter_mut().zip(&lengths) {
        let lower = solver.bones.info[chain.bones[1]].length * scale;
        chain.reach = chain.measure([upper, lower], distance);
    }

    let angles = js::angles(wave.iter().map(|it| [it.reach.direction, it.to_joint]));
    for (chain, &[target, joint]) in wave.iter_mut().zip(&angles) {
        chain.turn_upper(solver, target, joint);
    }
    solver.turn(wave.iter().map(|chain| chain.bones[0]));
    for chain in &mut wave {
        chain.find_joint(solver);
    }

    let angles = js::angles(wave.iter().map(|it| [it.to_tip, it.lower_axis]));
    for (chain, &[tip, lower]) in wave.iter().zip(&angles) {
        chain.turn_both(solver, tip, lower);
    }
    solver.turn(wave.iter().map(|chain| chain.bones[1]));
    for chain in &wave {
        chain.finish(solver);
    }
}

impl Chain {
    #[inline(always)]
    fn new(
        solver: &mut Solver<'_>,
        Work { constraint, settings, .. }: Work<'_>,
        goal: Goal,
        unit: f64,
    ) -> Self {
        let bones = [constraint.bones[0], constraint.bones[1]];
        let (base, lower) = (solver.next_world(bones[0]).origin(), solver.next_world(bones[1]));
        rule!("constraint.unit-scale", if settings[Setting::Softness] > 0.0 && unit != 1.0);
        rule!("constraint.unit-scale", if settings[Setting::Softness] > 0.0 && unit < 0.0);
        Self {
            bones,
            side: if settings[Setting::Bend] > 0.0 { -1.0 } else { 1.0 },
            softness: settings[Setting::Softness] * unit.abs(),
            base,
            to_joint: between(base, lower.origin()),
            to_target: between(base, goal.target),
            lower_axis: lower.x_axis(),
            goal,
            reach: Reach::default(),
            rotations: [0.0; 2],
            upper_turn: 0.0,
            handedness: 1.0,
            to_tip: [0.0; 2],
        }
    }

    #[inline(always)]
    fn measure(&self, lengths: [f64; 2], distance: f64) -> Reach {
        let Self { side, softness, to_target, .. } = *self;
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
        Reach { distance, span, direction, base_angle: side * js::acos(cosine.clamp(-1.0, 1.0)) }
    }

    /// The lower bone's turn is measured with the upper one fully turned, whatever the mix.
    #[inline(always)]
    fn turn_upper(&mut self, solver: &mut Solver<'_>, target_angle: f64, joint_angle: f64) {
        let [upper, lower] = self.bones;
        self.upper_turn =
            wrap_degrees((target_angle + self.reach.base_angle - joint_angle) * TO_DEGREES)
                * handedness(&solver.parent_world(upper));
        self.rotations = [solver.applied(upper).rotation, solver.applied(lower).rotation];
        solver.applied(upper).rotation = self.rotations[0] + self.upper_turn;
        solver.invalidate(upper);
    }

    #[inline(always)]
    fn find_joint(&mut self, solver: &mut Solver<'_>) {
        let Self { bones: [upper, lower], base, reach: Reach { direction, span, .. }, .. } = *self;
        let (turned, joint) = (solver.next_world(upper), solver.next_world(lower));
        rule!("ik.two-bone.solve", if turned.is_scaled() || joint.is_scaled());
        self.to_tip =
            between(joint.origin(), [base[0] + direction[0] * span, base[1] + direction[1] * span]);
        (self.lower_axis, self.handedness) = (joint.x_axis(), handedness(&turned));
    }

    #[inline(always)]
    fn turn_both(&self, solver: &mut Solver<'_>, tip_angle: f64, lower_angle: f64) {
        let Self { bones: [upper, lower], ref goal, rotations, upper_turn, .. } = *self;
        let lower_turn =
            wrap_degrees(tip_angle * TO_DEGREES - lower_angle * TO_DEGREES) * self.handedness;
        rule!("ik.two-bone.mix");
        rule!("ik.two-bone.mix", if goal.mix != 1.0);
        rule!("ik.two-bone.mix", if goal.mix != 1.0 && rotations != [0.0; 2]);
        rule!("ik.two-bone.mix", if solver.bones.parents[lower] != Some(upper));
        solver.applied(upper).rotation = rotations[0] + upper_turn * goal.mix;
        solver.applied(lower).rotation = rotations[1] + lower_turn * goal.mix;
    }

    #[inline(always)]
    fn finish(&self, solver: &mut Solver<'_>) {
        let Self { bones: [upper, lower], ref goal, reach: Reach { distance, span, .. }, .. } =
            *self;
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
        let others = solver.bones.lineage.children(upper).filter(|&child| child != lower);
        others.for_each(|child| solver.invalidate(child));
    }
}

/// How far from its base the chain's tip goes for a target at `distance`.
#[inline(always)]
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
