//! The births, motion and deaths of one emitter's particles.

use std::f64::consts::PI;

use super::random::Rng;
use crate::ids::AttachmentId;
use crate::math::{between, floor, lerp, place};
use crate::pose::EmitterControls;
use crate::rig::emitter::{EmitterSettings, EmitterShape, STEP};
use crate::save::{saved, state};
use crate::{Affine, js};

/// How far rounding may have moved a time in the cycle.
const EPSILON: f64 = 1e-9;

/// In skeleton space as it stood at the particle's birth, or in the bone's for a local emitter.
#[derive(Clone, Copy, Debug)]
pub(super) struct Particle {
    pub position: [f64; 2],
    pub velocity: [f64; 2],
    pub age: f64,
    pub lifetime: f64,
    /// At birth and at death.
    pub sizes: [f64; 2],
    pub rotations: [f64; 2],
    pub angular_velocity: f64,
}

saved!(Particle { position, velocity, age, lifetime, sizes, rotations, angular_velocity });

impl Particle {
    fn travel(&mut self, seconds: f64) {
        shared!("a particle's flight", "particles.motion" "particles.stream");
        shared!("a particle's flight", "particles.motion" "particles.stream", if self.velocity != [0.0; 2]);
        self.position[0] += self.velocity[0] * seconds;
        self.position[1] += self.velocity[1] * seconds;
    }
}

/// How the host's transform took an emitter through the world in one step.
pub(super) struct Way {
    end: Affine,
    /// From there back to where the step began.
    back: [f64; 2],
}

impl Way {
    /// The transform at the fraction `t` of the step.
    fn at(&self, t: f64) -> Affine {
        let [x, y] = self.back.map(|part| part * (1.0 - t));
        Affine { x: self.end.x + x, y: self.end.y + y, ..self.end }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Emitter {
    /// None while the slot shows no particles.
    attachment: Option<AttachmentId>,
    /// Oldest first, which is the order in which they are drawn.
    pub(super) particles: Vec<Particle>,
    /// The host's transform at each particle's birth, which keeps it where it is in the world. Empty for a local emitter,
    /// and while there has been none.
    pub(super) birthplaces: Vec<Affine>,
    rng: Rng,
    /// The seconds into the cycle.
    cycle: f64,
    /// The fraction of a particle that the stream still owes.
    owed: f64,
    was_emitting: bool,
    /// Where the bone was at the last step. None before the first.
    last_origin: Option<[f64; 2]>,
}

state! {
    Emitter, (rig) {
        saved: attachment, particles, birthplaces, rng, cycle, owed, was_emitting, last_origin;
        valid: |it| it.birthplaces.is_empty() || it.birthplaces.len() == it.particles.len();
    }
}

impl Emitter {
    pub(super) fn runs(&self, attachment: AttachmentId) -> bool {
        self.attachment == Some(attachment)
    }

    pub(super) fn stop(&mut self) {
        self.attachment = None;
    }

    /// Slots with other names get other particles from the same attachment.
    pub(super) fn start(
        &mut self,
        attachment: AttachmentId,
        settings: &EmitterSettings,
        slot_hash: u32,
    ) {
        let mut particles = std::mem::take(&mut self.particles);
        particles.clear();
        particles.reserve(settings.quads);
        let mut birthplaces = std::mem::take(&mut self.birthplaces);
        birthplaces.clear();
        let rng = Rng::new(settings.seed ^ slot_hash);
        *self =
            Self { attachment: Some(attachment), particles, birthplaces, rng, ..Self::default() };
    }

    pub(super) fn rewind(&mut self) {
        self.was_emitting = false;
    }

    /// The way between the host's transforms of the last step and of the next. None if they do not matter here.
    pub(super) fn way(
        &mut self,
        settings: &EmitterSettings,
        transforms: [&Option<Affine>; 2],
    ) -> Option<Way> {
        if settings.is_local
            || transforms.iter().all(|it| it.is_none()) && self.birthplaces.is_empty()
        {
            return None;
        }
        self.birthplaces.reserve(settings.quads.saturating_sub(self.birthplaces.len()));
        self.birthplaces.resize(self.particles.len(), Affine::IDENTITY);
        let [start, end] = transforms.map(|it| it.unwrap_or(Affine::IDENTITY));
        let back = self.last_origin.map(|origin| between(end.apply(origin), start.apply(origin)));
        Some(Way {
            end,
            back: back.filter(|it| it.iter().all(|part| part.is_finite())).unwrap_or_default(),
        })
    }

    pub(super) fn step(
        &mut self,
        settings: &EmitterSettings,
        bone: &Affine,
        way: Option<&Way>,
        controls: EmitterControls,
        mut requested: f64,
    ) {
        let is_emitting = controls.emitting.unwrap_or(settings.emitting);
        let rate = is_emitting.then(|| controls.rate.unwrap_or(settings.rate));
        let prewarms = self.last_origin.is_none() && is_emitting;
        let extra_steps = if prewarms { settings.prewarm_steps } else { 0 };
        rule!("particles.emitter", if requested > 0.0 || is_emitting);
        rule!("particles.prewarm", if extra_steps > 0);
        rule!("particles.prewarm", if extra_steps == 600);
        rule!("particles.prewarm", if settings.prewarm_steps > 0 && self.last_origin.is_none() && !is_emitting);
        rule!("particles.emit", if requested > 0.0 && !is_emitting);
        rule!("number.non-finite", degenerate if !bone.is_finite() || rate.is_some_and(|rate| !rate.is_finite()));
        for _ in 0..=extra_steps {
            self.age(settings);
            let (in_bursts, streamed) =
                self.run_cycle(settings, rate, std::mem::take(&mut requested));
            self.emit(settings, bone, way, in_bursts, streamed);
        }
    }

    fn age(&mut self, settings: &EmitterSettings) {
        let fall = settings.gravity * STEP;
        rule!("particles.motion", if !self.particles.is_empty());
        rule!("particles.motion", if self.particles.iter().any(|particle| particle.velocity != [0.0; 2]));
        rule!("particles.motion", if !self.particles.is_empty() && fall != 0.0);
        rule!("particles.motion", if !self.particles.is_empty() && settings.damping != 1.0);
        rule!("particles.motion", if self.particles.iter().any(|particle| particle.age + STEP >= particle.lifetime));
        let mut lives =
            self.particles.iter().map(|particle| particle.age + STEP < particle.lifetime);
        self.birthplaces.retain(|_| lives.next() == Some(true));
        self.particles.retain_mut(|particle| {
            particle.age += STEP;
            particle.velocity = [particle.velocity[0], particle.velocity[1] - fall]
                .map(|part| part * settings.damping);
            particle.travel(STEP);
            particle.age < particle.lifetime
        });
    }

    /// Moves the cycle on by a step, unless there is no `rate`. Gives the particles due in bursts and in the stream.
    fn run_cycle(
        &mut self,
        settings: &EmitterSettings,
        rate: Option<f64>,
        requested: f64,
    ) -> (f64, f64) {
        let was_emitting = std::mem::replace(&mut self.was_emitting, rate.is_some());
        if !was_emitting {
            rule!("particles.keyed", if rate.is_some() && self.last_origin.is_some());
            (self.cycle, self.owed) = (0.0, 0.0);
        }
        rule!("particles.rate", if rate.is_none());
        rule!("particles.rate", if rate.is_some() && !settings.looping && self.cycle >= settings.duration);
        let Some(rate) = rate.filter(|_| settings.looping || self.cycle < settings.duration) else {
            return (requested, 0.0);
        };
        self.owed += js::max(0.0, rate) * STEP;
        let streamed = floor(self.owed);
        rule!("particles.rate");
        rule!("particles.rate", if streamed > 0.0);
        rule!("particles.rate", if rate != 0.0);
        rule!("particles.rate", if rate < 0.0);
        rule!("particles.rate", if self.owed != streamed);
        self.owed -= streamed;

        let (start, end) = (self.cycle, self.cycle + STEP);
        let is_over = end >= settings.duration - EPSILON;
        let excess = end - settings.duration;
        let is_due = |time: f64| {
            let in_this_cycle = time >= start - EPSILON && time < end - EPSILON;
            let in_the_next = is_over && settings.looping && time < excess - EPSILON;
            time <= settings.duration + EPSILON && (in_this_cycle || in_the_next)
        };
        let due = settings.bursts.iter().filter(|burst| is_due(burst.time));
        rule!("particles.bursts", if !settings.bursts.is_empty());
        rule!("particles.bursts", if due.clone().next().is_some());
        rule!("particles.bursts", if due.clone().any(|burst| burst.time > 0.0));
        rule!("particles.bursts", if !settings.bursts.is_empty() && is_over && settings.looping);
        rule!("particles.bursts", if !settings.bursts.is_empty() && is_over && !settings.looping);
        rule!("particles.bursts", if due.clone().any(|burst| is_over && burst.time < excess - EPSILON));
        rule!("particles.bursts", if settings.bursts.iter().any(|burst| burst.time >= settings.duration));
        self.cycle = match (is_over, settings.looping) {
            (false, _) => end,
            (true, true) => js::max(0.0, excess),
            (true, false) => settings.duration,
        };
        (due.fold(requested, |sum, burst| sum + burst.count), streamed)
    }

    /// Bursts come first when room is short. A fractional count is rounded up.
    fn emit(
        &mut self,
        settings: &EmitterSettings,
        bone: &Affine,
        way: Option<&Way>,
        in_bursts: f64,
        streamed: f64,
    ) {
        let room = js::max(0.0, settings.max_particles - self.particles.len() as f64);
        rule!("particles.limit", if in_bursts + streamed > room);
        rule!("particles.limit", if in_bursts > room);
        rule!("particles.limit", if in_bursts > 0.0 && streamed > 0.0);
        rule!("particles.limit", degenerate if in_bursts.fract() != 0.0 || room.fract() != 0.0);
        let in_bursts = js::min(in_bursts, room);
        // In the reference a negative burst makes room beyond `maxParticles`, without bound.
        let streamed = js::min(streamed, room - js::max(0.0, in_bursts));
        for _ in 0..in_bursts.ceil() as usize {
            self.spawn(settings, bone, 0.0);
        }
        self.note_births(way, 1.0);
        // The stream is spread over the step's time, and along the way that the bone went in it.
        let last = self.last_origin.replace(bone.origin()).unwrap_or(bone.origin());
        let along = |last: f64, now: f64, t| lerp(if last.is_nan() { now } else { last }, now, t);
        for number in 1..=streamed.ceil() as usize {
            let t = number as f64 / streamed;
            rule!("particles.stream");
            rule!("particles.stream", if t < 1.0);
            rule!("particles.stream", if t < 1.0 && settings.gravity != 0.0);
            rule!("particles.stream", if t < 1.0 && !settings.is_local && last != bone.origin());
            let bone =
                Affine { x: along(last[0], bone.x, t), y: along(last[1], bone.y, t), ..*bone };
            self.spawn(settings, &bone, (1.0 - t) * STEP);
            self.note_births(way, t);
        }
    }

    /// Gives the newest particles their birthplace, at the fraction `t` of the step.
    #[inline]
    fn note_births(&mut self, way: Option<&Way>, t: f64) {
        if let Some(way) = way {
            self.birthplaces.resize(self.particles.len(), way.at(t));
        }
    }

    /// The order of the random draws in here is part of the format.
    fn spawn(&mut self, settings: &EmitterSettings, bone: &Affine, age: f64) {
        let rng = &mut self.rng;
        let (offset, direction) = launch(settings, rng);
        let speed = rng.pick(settings.speed);
        let (sin, cos) = js::sin_cos(direction);
        rule!("particles.spawn");
        rule!("particles.spawn", if speed != 0.0);
        rule!("particles.spawn", if settings.position != [0.0; 2]);
        rule!("particles.spawn", if settings.spread != 0.0);
        rule!("particles.spawn", if offset != [0.0; 2]);
        let mut position = place(settings.position, settings.turn, offset);
        let mut velocity = [cos * speed, sin * speed];
        if !settings.is_local {
            rule!("particles.space.world");
            rule!("particles.space.world", if bone.origin() != [0.0; 2]);
            rule!("particles.space.world", if bone.is_turned());
            rule!("particles.space.world", if bone.is_scaled());
            rule!("particles.space.world", if speed > 0.0);
            rule!("particles.space.world", if speed <= 0.0);
            // The bone turns the velocity, but does not scale it.
            position = bone.apply(position);
            let turned = bone.apply_linear(velocity);
            let length = js::hypot(turned[0], turned[1]);
            velocity = turned.map(|part| if length > 1e-9 { part / length * speed } else { 0.0 });
        }
        let mut particle = Particle {
            position,
            velocity,
            age: 0.0,
            lifetime: js::max(1e-3, rng.pick(settings.lifetime)),
            sizes: [rng.pick(settings.start_size), rng.pick(settings.end_size)],
            rotations: [rng.pick(settings.start_rotation), rng.pick(settings.end_rotation)],
            angular_velocity: rng.pick(settings.angular_velocity),
        };
        if age > 0.0 {
            particle.age = age;
            particle.velocity[1] -= settings.gravity * age;
            particle.travel(age);
        }
        if particle.age < particle.lifetime {
            self.particles.push(particle);
        }
    }
}

/// Where a particle starts, along and across the emitter's direction, and the angle at which it flies off.
fn launch(settings: &EmitterSettings, rng: &mut Rng) -> ([f64; 2], f64) {
    // This draw is taken even where the shape has no use for it.
    let stray = rng.around_zero(settings.spread);
    let (offset, stray) = match settings.shape {
        EmitterShape::Point => ([0.0; 2], stray),
        EmitterShape::Circle { radius } => {
            rule!("particles.shape.circle");
            let angle = rng.next_unit() * PI * 2.0;
            let distance = rng.next_unit().sqrt() * radius;
            let (sin, cos) = js::sin_cos(angle);
            ([cos * distance, sin * distance], angle)
        }
        EmitterShape::Box { width, height } => {
            rule!("particles.shape.box");
            let across = rng.around_zero(width / 2.0);
            ([rng.around_zero(height / 2.0), across], stray)
        }
        EmitterShape::Cone { radius } => {
            rule!("particles.shape.cone");
            rule!("particles.shape.cone", if radius <= 0.0);
            let across = rng.around_zero(radius);
            ([0.0, across], if radius > 0.0 { across / radius * settings.spread } else { stray })
        }
    };
    (offset, settings.direction + stray)
}
