//! Physics constraints: a bone's origin and tip as two masses on springs, which lag behind the animation.

use super::marks;
use crate::ids::BoneId;
use crate::math::{TO_DEGREES, between, is_longer, lerp, whole_steps, wrap_degrees};
use crate::pose::solver::Solver;
use crate::rig::constraint::{PhysicsRule, Setting, Settings};
use crate::save::saved;
use crate::{Affine, js};

/// A frame simulates at most this many steps. The rest of a long one is dropped.
const MAX_STEPS: u8 = 8;

/// The x and y of the origin, then those of the tip. The four never act on each other, and fill one vector.
type Ends = [f64; 4];

#[derive(Clone, Debug)]
#[repr(C, align(32))]
pub(super) struct Spring {
    position: Ends,
    /// The position before the last step.
    previous: Ends,
    velocity: Ends,
    /// Where the animation had the ends in the last frame.
    anchor: Ends,
    time: f64,
    steps: f64,
    /// What a step leaves of the velocity: e to `decay_exponent`, which stays the same unless the damping is keyed.
    decay: f64,
    decay_exponent: f64,
}

saved!(Spring { position, previous, velocity, anchor, time, steps, decay, decay_exponent });

/// What one frame of one constraint is given.
pub(super) struct Step<'a> {
    pub rule: &'a PhysicsRule,
    pub settings: &'a Settings,
    /// The factors on wind and on gravity.
    pub unit: [f64; 2],
    pub dt: f64,
}

#[inline(always)]
pub(super) fn solve(
    solver: &mut Solver<'_>,
    bone: BoneId,
    spring: &mut Option<Spring>,
    step: &Step<'_>,
) {
    let mut world = solver.next_world(bone);
    let length = Some(solver.bones.info[bone].length).filter(|&length| length > 1e-6);
    let (origin, tip) = (world.origin(), world.apply([length.unwrap_or(1.0), 0.0]));
    let anchor = [origin[0], origin[1], tip[0], tip[1]];
    rule!("physics.state");
    rule!("physics.state", if length.is_none());
    rule!("frame.load", if spring.as_ref().is_some_and(|spring| spring.time == 0.0 && spring.anchor != anchor));
    rule!("number.non-finite", degenerate if !world.is_finite());
    let spring = spring.get_or_insert_with(|| Spring::at_rest(anchor));
    spring.follow(anchor, step.settings[Setting::Inertia]);
    spring.simulate(step);
    let [x, y, tip_x, tip_y] = spring.interpolated(step.rule.step);

    let rule = step.rule;
    let mix = step.settings[Setting::Mix].clamp(0.0, 1.0);
    rule!("physics.mix", if mix != 1.0);
    rule!("physics.mix", if mix == 0.0);
    rule!("physics.mix", if mix != step.settings[Setting::Mix]);
    if mix <= 0.0 {
        return;
    }

    rule!("physics.translate", if [x, y] != origin && rule.translate != [0.0; 2]);
    rule!("physics.translate", if x != world.x && rule.translate[0] != 0.0);
    rule!("physics.translate", if y != world.y && rule.translate[1] != 0.0);
    rule!("physics.translate", if [x, y] != origin && rule.translate.iter().any(|part| part.fract() != 0.0));
    world.x += (x - world.x) * rule.translate[0] * mix;
    world.y += (y - world.y) * rule.translate[1] * mix;
    if rule.rotate > 0.0 || rule.scale > 0.0 {
        let swung = between(world.origin(), [tip_x, tip_y]);
        swing(&mut world, rule, [between(origin, tip), swung], length, mix);
    }
    solver.place(bone, world);
}

/// Turns and stretches a bone, whose tip was at `rest` from its origin, towards a tip at `swung`.
#[inline(always)]
fn swing(
    world: &mut Affine,
    rule: &PhysicsRule,
    [rest, swung]: [[f64; 2]; 2],
    length: Option<f64>,
    mix: f64,
) {
    rule!("physics.rotate", if !is_longer(swung, 1e-9));
    rule!("physics.state", if swung != rest && length.is_some());
    if is_longer(swung, 1e-9) {
        let angle = js::atan2(swung[1], swung[0]) - js::atan2(rest[1], rest[0]);
        rule!("physics.rotate", if angle != 0.0 && rule.rotate != 0.0);
        rule!("physics.rotate", if angle != 0.0 && rule.rotate.fract() != 0.0);
        rule!("physics.scale", if rule.scale > 0.0 && length.is_none());
        world.rotate(wrap_degrees(angle * TO_DEGREES) * rule.rotate * mix);
        rule!("physics.scale", degenerate if js::hypot(rest[0], rest[1]).is_subnormal());
        if let Some(length) = length.filter(|_| rule.scale > 0.0) {
            let ratio = js::hypot(swung[0], swung[1]) / js::or(js::hypot(rest[0], rest[1]), length);
            let factor = 1.0 + (ratio - 1.0) * rule.scale * mix;
            rule!("physics.scale", if factor != 1.0);
            rule!("physics.scale", if factor != 1.0 && rule.scale != 1.0);
            rule!("physics.scale", if factor != 1.0 && rule.keeps_volume);
            rule!("physics.scale", if factor <= 1e-6);
            world.stretch_x(factor);
            if rule.keeps_volume && factor > 1e-6 {
                world.b /= factor;
                world.d /= factor;
            }
        }
    }
}

impl Spring {
    fn at_rest(anchor: Ends) -> Self {
        Self {
            position: anchor,
            previous: anchor,
            velocity: [0.0; 4],
            anchor,
            time: 0.0,
            steps: 0.0,
            decay: 1.0,
            decay_exponent: 0.0,
        }
    }

    /// Takes all that it remembers into another space.
    pub(super) fn move_by(&mut self, movement: &Affine) {
        for ends in [&mut self.position, &mut self.previous, &mut self.anchor] {
            ends.as_chunks_mut().0.iter_mut().for_each(|end| *end = movement.apply(*end));
        }
        self.velocity
            .as_chunks_mut()
            .0
            .iter_mut()
            .for_each(|end| *end = movement.apply_linear(*end));
    }

    /// Carries the masses along by the part of the bone's own movement that their inertia does not resist.
    #[inline(always)]
    fn follow(&mut self, anchor: Ends, inertia: f64) {
        let carried = 1.0 - inertia.clamp(0.0, 1.0);
        rule!("physics.inertia", if anchor != self.anchor);
        rule!("physics.inertia", if anchor != self.anchor && carried != 0.0);
        rule!("physics.inertia", if anchor != self.anchor && !(0.0..=1.0).contains(&inertia));
        for (lane, now) in anchor.into_iter().enumerate() {
            let shift = (now - self.anchor[lane]) * carried;
            self.position[lane] += shift;
            self.previous[lane] += shift;
        }
        self.anchor = anchor;
    }

    /// Takes the steps that have come due.
    #[inline(always)]
    fn simulate(&mut self, &Step { rule, settings, unit, dt }: &Step<'_>) {
        let h = rule.step;
        self.time += dt;
        let due = whole_steps(self.time / h);
        probed!((dt > 0.0).then(crate::math::marks::time_shows));
        rule!("physics.clock", if dt > 0.0);
        rule!("physics.clock", if dt > 0.0 && h != 1.0 / 60.0);
        rule!("physics.clock", if dt > 0.0 && due == self.steps);
        rule!("physics.clock", if due - self.steps > 1.0);
        rule!("physics.clock", if due - self.steps > f64::from(MAX_STEPS));
        self.steps = self.steps.max(due - f64::from(MAX_STEPS));

        // Any stiffer, and a step would overshoot more each time.
        let stiffness =
            js::max(0.0, settings[Setting::Strength]) / js::max(1e-6, settings[Setting::Mass]);
        let stiffness = js::min(stiffness, 1.0 / (h * h));
        let exponent = -js::max(0.0, settings[Setting::Damping]) * h;
        if exponent != self.decay_exponent {
            (self.decay, self.decay_exponent) = (js::exp(exponent), exponent);
        }
        let wind = settings[Setting::Wind] * unit[0];
        let gravity = settings[Setting::Gravity] * unit[1];
        let force = [wind, -gravity, wind, -gravity];

        for _ in 0..((due - self.steps) as u8).min(MAX_STEPS) {
            probed!(marks::spring(
                settings,
                unit,
                h,
                self.position != self.anchor || force != [0.0; 4]
            ));
            self.previous = self.position;
            for (lane, force) in force.into_iter().enumerate() {
                let acceleration = (self.anchor[lane] - self.position[lane]) * stiffness + force;
                self.velocity[lane] = (self.velocity[lane] + acceleration * h) * self.decay;
                self.position[lane] += self.velocity[lane] * h;
            }
            self.steps += 1.0;
        }
    }

    /// The position between the last two steps that matches the time left over, which is smooth at any frame rate.
    #[inline(always)]
    fn interpolated(&self, step: f64) -> Ends {
        let t = (self.time / step - self.steps).clamp(0.0, 1.0);
        rule!("physics.translate", if self.previous != self.position && t > 1e-6);
        std::array::from_fn(|lane| lerp(self.previous[lane], self.position[lane], t))
    }
}
