//! Particle emitters, simulated in fixed steps with a seeded generator.

mod emitter;
mod quads;
pub(crate) mod random;

use self::emitter::Emitter;
use crate::ids::{AttachmentId, EmitterId};
use crate::math::whole_steps;
use crate::pose::Pose;
use crate::rig::RigData;
use crate::rig::attachment::Kind;
use crate::rig::emitter::{MAX_STEPS, STEP};
use crate::save::state;
use crate::{Affine, js};

/// The particles of one instance. The lists go by emitter id.
#[derive(Debug)]
pub(crate) struct Particles {
    emitters: Vec<Emitter>,
    /// How many particles were asked for since the last step.
    requested: Vec<f64>,
    /// The seconds since the last step. Particles are drawn that far ahead of it.
    pub ahead: f64,
    /// The host's transform at the last step.
    pub last_transform: Option<Affine>,
}

state! {
    Particles, (rig) {
        saved: emitters[rig.wardrobe.emitters], requested[rig.wardrobe.emitters], ahead, last_transform;
        valid: |it| {
            // Fractional counts, which are rounded up, can take an emitter one past its `maxParticles`.
            let counts = it.emitters.iter().map(|emitter| emitter.particles.len().saturating_sub(1));
            counts.sum::<usize>() <= rig.limits.particles
        };
    }
}

impl Particles {
    pub fn new(rig: &RigData) -> Self {
        let count = rig.wardrobe.emitters;
        Self {
            emitters: vec![Emitter::default(); count],
            requested: vec![0.0; count],
            ahead: 0.0,
            last_transform: None,
        }
    }

    /// Removes every particle. The emitters start afresh at the next step.
    pub fn clear(&mut self) {
        rule!("particles.reset", if !self.emitters.is_empty());
        self.emitters.iter_mut().for_each(Emitter::stop);
        self.requested.fill(0.0);
        self.ahead = 0.0;
    }

    /// Adds `count` particles to the next step.
    pub fn request(&mut self, emitter: EmitterId, count: f64) {
        rule!("particles.emit");
        rule!("particles.emit", if self.requested[emitter] > 0.0);
        rule!("particles.emit", degenerate if count.is_nan() || count < 0.0);
        if count > 0.0 {
            self.requested[emitter] += count;
        }
    }

    /// Starts an emitter's cycle again, with its bursts. Its particles stay.
    pub fn rewind(&mut self, emitter: EmitterId) {
        rule!("state.emitters");
        self.emitters[emitter].rewind();
    }

    /// A slot's emitter, if it was last stepped for this attachment.
    pub fn emitter(&self, emitter: EmitterId, attachment: AttachmentId) -> Option<&Emitter> {
        Some(&self.emitters[emitter]).filter(|emitter| emitter.runs(attachment))
    }

    pub fn advance(&mut self, rig: &RigData, pose: &Pose, dt: f64) {
        if self.emitters.is_empty() {
            return;
        }
        let time = self.ahead + dt;
        let due = whole_steps(time / STEP);
        probed!(crate::math::marks::time_shows());
        rule!("particles.clock");
        rule!("particles.clock", if due == 0.0);
        rule!("particles.clock", if due > 1.0);
        rule!("particles.clock", if due > f64::from(MAX_STEPS));
        rule!("particles.clock", if time - due * STEP > 1e-9);
        for _ in 0..(due as u8).min(MAX_STEPS) {
            self.step(rig, pose);
        }
        self.ahead = js::max(0.0, js::min(STEP, time - due * STEP));
    }

    fn step(&mut self, rig: &RigData, pose: &Pose) {
        let outfit = &pose.outfit;
        for &slot in &rig.wardrobe.emitting_slots {
            about!(slots: [slot]);
            let info = &rig.slots.info[slot];
            rule!("skin.bones.inactive", if !outfit.active_bones[info.bone]);
            // On an inactive bone, an emitter is frozen.
            let Some(id) = info.emitter.filter(|_| outfit.active_bones[info.bone]) else {
                continue;
            };
            let emitter = &mut self.emitters[id];
            let shown =
                pose.attachment(slot).map(|shown| (shown, &rig.wardrobe.attachments[shown].kind));
            let Some((attachment, Kind::Particles(settings))) = shown else {
                rule!("particles.emitter", if !emitter.particles.is_empty());
                emitter.stop();
                continue;
            };
            if !emitter.runs(attachment) {
                rule!("particles.emitter");
                rule!("particles.emitter", if !emitter.particles.is_empty());
                rule!("particles.random", if !info.name.is_ascii());
                rule!("particles.random", if settings.seed != 1);
                emitter.start(attachment, settings, info.name_hash);
            }
            let way = emitter.way(settings, [&self.last_transform, &pose.transform]);
            emitter.step(
                settings,
                &pose.bones.world[info.bone],
                way.as_ref(),
                pose.emitters[id],
                self.requested[id],
            );
        }
        self.requested.fill(0.0);
        self.last_transform = pose.transform;
    }
}
