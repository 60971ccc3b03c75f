//! The state of one skeleton, and the steps that every frame takes with it.

pub(crate) mod bones;
pub(crate) mod marks;
pub(crate) mod slots;
pub(crate) mod solver;

use std::collections::BTreeMap;
use std::sync::Arc;

use self::bones::BonePoses;
use self::slots::SlotPoses;
use crate::animation::sampler::Sampler;
use crate::animation::slider;
use crate::ids::{AttachmentId, BoneId, SlotId};
use crate::particles::Particles;
use crate::rig::RigData;
use crate::rig::constraint::Settings;
use crate::rig::outfit::Outfit;
use crate::rig::skeleton::Shown;
use crate::{Affine, BoneProperty, constraint};

/// Where a skeleton stands in the host's world. A negative scale mirrors it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "a position and a scale")]
pub struct Placement {
    pub x: f64,
    pub y: f64,
    pub scale_x: f64,
    pub scale_y: f64,
}

impl Default for Placement {
    fn default() -> Self {
        Self { x: 0.0, y: 0.0, scale_x: 1.0, scale_y: 1.0 }
    }
}

impl Placement {
    /// What root bones have for a parent.
    pub(crate) fn matrix(&self) -> Affine {
        Affine { a: self.scale_x, b: 0.0, c: 0.0, d: self.scale_y, x: self.x, y: self.y }
    }
}

/// Values that take the place of what animations key on bones.
pub(crate) type BoneOverrides = BTreeMap<(BoneId, BoneProperty), f64>;

/// A frame [resets](Self::reset) the pose, has animations and overrides write to it, and then [solves](Self::solve) it.
#[derive(Clone, Debug)]
pub(crate) struct Pose {
    pub outfit: Arc<Outfit>,
    pub placement: Placement,
    pub bones: BonePoses,
    pub slots: SlotPoses,
    pub settings: Vec<Settings>,
    /// The local time of the animation that weighs most in this frame. Sequences follow it.
    pub animation_time: Option<f64>,
    /// The seconds advanced so far. Sequences follow it when no animation plays.
    pub clock: f64,
    pub variables: Vec<Option<f64>>,
    pub samplers: Vec<Sampler>,
    pub constraints: constraint::Memory,
    pub particles: Particles,
}

impl Pose {
    /// The setup pose, solved, with physics at rest on it.
    pub fn new(rig: &RigData) -> Self {
        let mut pose = Self {
            outfit: rig.plain_outfit.clone(),
            placement: Placement::default(),
            bones: BonePoses::new(rig),
            slots: SlotPoses::new(rig),
            settings: rig.constraints.setup.clone(),
            animation_time: None,
            clock: 0.0,
            variables: rig.variables.defaults.clone(),
            samplers: vec![Sampler::default(); rig.animations.len()],
            constraints: constraint::Memory::new(rig),
            particles: Particles::new(rig),
        };
        pose.solve(rig, 0.0);
        pose
    }

    /// Takes back everything that a timeline can write.
    pub fn reset(&mut self, rig: &RigData) {
        self.bones.reset(&rig.bones);
        self.slots.reset(rig);
        self.settings.copy_from_slice(&rig.constraints.setup);
        self.animation_time = None;
        self.particles.reset_controls();
    }

    pub fn override_bones(&mut self, overrides: &BoneOverrides) {
        for (&(bone, property), &value) in overrides {
            self.bones.local[bone][property] = value;
        }
    }

    /// Applies the sliders, works out the world matrices under the constraints, and moves the particles.
    pub fn solve(&mut self, rig: &RigData, dt: f64) {
        // Animations can run backwards. Simulations stand still then.
        let dt = if dt > 0.0 { dt } else { 0.0 };
        self.clock += dt;
        slider::apply_all(self, rig);
        if rig.constraints.in_order.is_empty() {
            self.bones.solve(&rig.bones, &self.outfit.active_bones, self.placement.matrix());
        } else {
            constraint::solve(self, rig, dt);
        }
        rule!("number.non-finite", degenerate if !self.bones.world.iter().all(Affine::is_finite));
        if dt > 0.0 {
            self.particles.advance(rig, dt, &self.outfit, &self.slots, &self.bones.world);
        }
    }

    /// The attachment that a slot has on.
    #[inline]
    pub fn attachment(&self, slot: SlotId) -> Option<AttachmentId> {
        self.outfit.attachment(self.slots.look(slot).shown)
    }

    /// The name under which a slot shows its attachment, whether or not a skin has it.
    pub fn attachment_name<'a>(&'a self, rig: &'a RigData, slot: SlotId) -> Option<&'a str> {
        match self.slots.look(slot).shown {
            Shown::Nothing => None,
            Shown::Entry(entry) => Some(&rig.entries.list[entry].name),
            Shown::Unknown => self.slots.unknown_names.get(&slot).map(|name| &**name),
        }
    }
}
