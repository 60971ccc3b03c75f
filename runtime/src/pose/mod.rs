//! The state of one skeleton, and skinning.

pub(crate) mod bones;
pub(crate) mod marks;
mod mesh;
mod skin;
pub(crate) mod slots;
pub(crate) mod solver;
pub(crate) mod workspace;

use std::sync::Arc;

use self::bones::BonePoses;
use self::slots::SlotPoses;
use crate::cache::prefetch;
use crate::ids::{AttachmentId, BoneId, ConstraintId, Id, SlotId};
use crate::rig::RigData;
use crate::rig::constraint::{Setting, Settings};
use crate::rig::outfit::Outfit;
use crate::rig::skeleton::Shown;
use crate::sampling::sampler::Samplers;
use crate::save::{saved, state};
use crate::table::Table;
use crate::{Affine, BoneProperty};

/// The parent of a skeleton's root bones. See [`Instance::set_placement`](crate::Instance::set_placement).
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "a position and a scale")]
pub struct Placement {
    pub x: f64,
    pub y: f64,
    pub scale_x: f64,
    pub scale_y: f64,
}

saved!(Placement { x, y, scale_x, scale_y });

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
pub(crate) type BoneOverrides = Table<(BoneId, BoneProperty), f64>;

/// What timelines and state machines set on an emitter for this frame, in place of the attachment's own values.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct EmitterControls {
    pub emitting: Option<bool>,
    pub rate: Option<f64>,
}

saved!(EmitterControls { emitting, rate });

/// What the steps of a [frame](crate::frame) write, from its [reset](Self::reset) on.
#[derive(Debug)]
pub(crate) struct Pose {
    pub outfit: Arc<Outfit>,
    pub placement: Placement,
    /// From skeleton space, in which all else here is, to the host's world. None for the identity.
    pub transform: Option<Affine>,
    pub bones: BonePoses,
    pub slots: SlotPoses,
    /// Change them through [`Self::change_setting`].
    pub settings: Vec<Settings>,
    /// The constraints whose settings may differ from the setup pose.
    changed_settings: Vec<ConstraintId>,
    /// The local time of the animation that weighs most in this frame. Sequences follow it.
    pub animation_time: Option<f64>,
    /// The seconds advanced so far. Sequences follow it when no animation plays.
    pub clock: f64,
    pub variables: Vec<Option<f64>>,
    pub emitters: Vec<EmitterControls>,
    /// They only spare searches.
    pub samplers: Samplers,
}

state! {
    Pose, (rig) {
        saved: outfit, placement, transform, bones, slots, settings[rig.constraints.setup.len()], animation_time, clock,
            variables[rig.variables.defaults.len()], emitters[rig.wardrobe.emitters];
        derived: changed_settings = ConstraintId::all(rig.constraints.setup.len()).collect();
        cached: samplers = Samplers::new(rig.animations.len());
    }
}

impl Pose {
    /// The setup pose, yet to be solved.
    pub fn new(rig: &RigData) -> Self {
        Self {
            outfit: rig.plain_outfit.clone(),
            placement: Placement::default(),
            transform: None,
            bones: BonePoses::new(rig),
            slots: SlotPoses::new(rig),
            settings: rig.constraints.setup.clone(),
            changed_settings: Vec::new(),
            animation_time: None,
            clock: 0.0,
            variables: rig.variables.defaults.clone(),
            samplers: Samplers::new(rig.animations.len()),
            emitters: vec![EmitterControls::default(); rig.wardrobe.emitters],
        }
    }

    /// Fetches what animations work on.
    pub fn prefetch_keyed(&self) {
        prefetch(&self.bones.local);
        prefetch(&self.bones.inherit);
        self.samplers.prefetch();
        self.slots.prefetch();
        prefetch(&self.settings);
    }

    /// Takes back everything that a timeline can write.
    pub fn reset(&mut self, rig: &RigData) {
        self.bones.reset(&rig.bones);
        self.slots.reset(rig);
        for constraint in self.changed_settings.drain(..) {
            self.settings[constraint] = rig.constraints.setup[constraint];
        }
        self.animation_time = None;
        self.samplers.begin_frame();
        self.emitters.fill(EmitterControls::default());
    }

    /// A constraint's setting, to be changed until the next reset.
    #[inline]
    pub fn change_setting(&mut self, constraint: ConstraintId, setting: Setting) -> &mut f64 {
        if self.changed_settings.last() != Some(&constraint) {
            self.changed_settings.push(constraint);
        }
        &mut self.settings[constraint][setting]
    }

    pub fn override_bones(&mut self, overrides: &BoneOverrides) {
        for &((bone, property), value) in overrides.iter() {
            self.bones.local[bone][property] = value;
        }
    }

    /// A matrix into skeleton space as one into the host's world.
    #[inline]
    pub fn in_world(&self, matrix: Affine) -> Affine {
        self.transform.map_or(matrix, |transform| transform * matrix)
    }

    /// Takes vertices from skeleton space to the host's world.
    pub fn take_to_world(&self, vertices: &mut [[f32; 2]]) {
        if let Some(transform) = &self.transform {
            transform.apply_each(vertices);
        }
    }

    /// A point of the host's world in skeleton space. None while the transform flattens the skeleton.
    pub fn in_skeleton(&self, point: [f64; 2]) -> Option<[f64; 2]> {
        self.transform.map_or(Some(point), |transform| transform.unapply(point))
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
