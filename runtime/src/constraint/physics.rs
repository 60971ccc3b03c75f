//! Physics constraints: a bone's origin and tip as two masses on springs, which lag behind the animation.

use super::wave::{Wave, rotate_each};
use super::{Work, marks};
use crate::ids::BoneId;
use crate::math::{TO_DEGREES, between, is_longer, lerp, whole_steps, wrap_degrees};
use crate::pose::solver::Solver;
use crate::rig::constraint::{PhysicsRule, Rule, Setting, Settings};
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
struct Step<'a> {
    rule: &'a PhysicsRule,
    settings: &'a Settings,
    /// The factors on wind and on gravity.
    unit: [f64; 2],
    dt: f64,
}

/// A bone whose tip was at `rest` from its origin, and which is turned and stretched towards a tip at `swung`.
struct Swing<'a> {
    bone: BoneId,
    world: Affine,
    rule: &'a PhysicsRule,
    rest: [f64; 2],
    swung: [f64; 2],
    length: Option<f64>,
    mix: f64,
    degrees: f64,
}

/// `springs` go by constraint id.
#[inline(always)]
pub(super) fn solve<'a>(
    solver: &mut Solver<'_>,
    tasks: impl Iterator<Item = Work<'a>>,
    springs: &mut [Option<Spring>],
    unit: [f64; 2],
    dt: f64,
) {
    let mut wave = Wave::new();
    for Work { constraint, settings, .. } in tasks {
        let Rule::Physics(rule) = &constraint.kind else { continue };
        let step = Step { rule, settings, unit, dt };
        if let Some(swing) =
            translate(solver, constraint.target, &mut springs[constraint.id], &step)
        {
            wave.push(swing);
        }
    }
    let angles = js::angles(wave.iter().map(|swing| [swing.swung, swing.rest]));
    for (Swing { rule, mix, degrees, .. }, &[swung, rest]) in wave.iter_mut().zip(&angles) {
        let angle = swung - rest;
        rule!("physics.rotate");
        rule!("physics.rotate", if rule.rotate != 0.0);
        rule!("physics.rotate", if angle != 0.0 && rule.rotate != 0.0);
        rule!("physics.rotate", if angle != 0.0 && rule.rotate.fract() != 0.0);
        *degrees = wrap_degrees(angle * TO_DEGREES) * rule.rotate * *mix;
    }
    rotate_each(&mut wave, |swing| (&mut swing.world, swing.degrees));
    for swing in &mut wave {
        stretch(swing);
        solver.place(swing.bone, swing.world);
    }
}

/// Moves the spring on, and the bone's origin with it. The bone is put in place, unless it has yet to swing.
#[inline(always)]
fn translate<'a>(
    solver: &mut Solver<'_>,
    bone: BoneId,
    spring: &mut Option<Spring>,
    step: &Step<'a>,
) -> Option<Swing<'a>> {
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
        return None;
    }

    rule!("physics.translate");
    rule!("physics.translate", if rule.translate != [0.0; 2]);
    rule!("physics.translate", if [x, y] != origin && rule.translate != [0.0; 2]);
    rule!("physics.translate", if x != world.x && rule.translate[0] != 0.0);
    rule!("physics.translate", if y != world.y && rule.translate[1] != 0.0);
    rule!("physics.translate", if [x, y] != origin && rule.translate.iter().any(|part| part.fract() != 0.0));
    world.x += (x - world.x) * rule.translate[0] * mix;
    world.y += (y - world.y) * rule.translate[1] * mix;
    if rule.rotate > 0.0 || rule.scale > 0.0 {
        let (rest, swung) = (between(origin, tip), between(world.origin(), [tip_x, tip_y]));
        rule!("physics.rotate", if !is_longer(swung, 1e-9));
        rule!("physics.state", if length.is_some());
        rule!("physics.state", if swung != rest && length.is_some());
        if is_longer(swung, 1e-9) {
            return Some(Swing { bone, world, rule, rest, swung, length, mix, degrees: 0.0 });
        }
    }
    solver.place(bone, world);
    None
}

#[inline(always)]
fn stretch(&mut Swing { ref mut world, rule, rest, swung, length, mix, .. }: &mut Swing<'_>) {
    rule!("physics.scale", if rule.scale > 0.0 && length.is_none());
    rule!("physics.scale", degenerate if js::hypot(rest[0], rest[1]).is_subnormal());
    if let Some(length) = length.filter(|_| rule.scale > 0.0) {
        let ratio = js::hypot(swung[0], swung[1]) / js::or(js::hypot(rest[0], rest[1]), length);
        let factor = 1.0 + (ratio - 1.0) * rule.scale * mix;
        rule!("physics.scale");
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
        rule!("physics.inertia");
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
        rule!("physics.translate", if self.previous != self.position);
        rule!("physics.translate", if self.previous != self.position && t > 1e-6);
        std::array::from_fn(|lane| lerp(self.previous[lane], self.position[lane], t))
    }
}
