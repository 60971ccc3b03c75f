//! What the host holds on a pose, over whatever the document does.

use crate::Color;
use crate::constraint::pin::{self, Pins};
use crate::ids::{ConstraintId, EmitterId, SlotId};
use crate::pose::{BoneOverrides, Pose};
use crate::rig::RigData;
use crate::rig::animation::Driver;
use crate::rig::constraint::Setting;
use crate::rig::skeleton::Shown;
use crate::save::state;
use crate::table::Table;

#[derive(Debug, Default)]
pub(crate) struct Overrides {
    pub bones: BoneOverrides,
    /// What is added to the bones' values.
    pub offsets: BoneOverrides,
    pub pins: Pins,
    pub attachments: Table<SlotId, Shown>,
    pub colors: Table<SlotId, Color>,
    pub darks: Table<SlotId, Color>,
    pub settings: Table<(ConstraintId, Setting), f64>,
    pub emitters: Table<EmitterId, bool>,
}

state! {
    Overrides, (rig) {
        saved: bones, offsets, pins, attachments, colors, darks, settings, emitters;
        valid: |it| it.attachments.iter().all(|&(slot, shown)| shown.suits(slot, rig));
    }
}

impl Overrides {
    pub fn clear(&mut self) {
        let Self { bones, offsets, pins, attachments, colors, darks, settings, emitters } = self;
        bones.clear();
        offsets.clear();
        pins.clear();
        attachments.clear();
        colors.clear();
        darks.clear();
        settings.clear();
        emitters.clear();
    }

    /// Writes what sliders may follow, which is the bones.
    pub fn before_sliders(&self, pose: &mut Pose, rig: &RigData) {
        pose.override_bones(&self.bones);
        for &((bone, property), offset) in self.offsets.iter() {
            pose.bones.local[bone][property] += offset;
        }
        let is_pinned =
            |driver| matches!(driver, Driver::Bone(bone, _) if self.pins.get(&bone).is_some());
        if !self.pins.is_empty() && rig.sliders.iter().any(|slider| is_pinned(slider.driver)) {
            pin::write_locals(&self.pins, pose, rig);
        }
    }

    /// Writes the rest, which sliders may key too.
    pub fn after_sliders(&self, pose: &mut Pose) {
        for &(slot, shown) in self.attachments.iter() {
            pose.slots.change(slot).shown = shown;
        }
        for &(slot, color) in self.colors.iter() {
            pose.slots.change(slot).color = color;
        }
        for &(slot, dark) in self.darks.iter() {
            pose.slots.change(slot).dark = Some(dark);
        }
        for &((constraint, setting), value) in self.settings.iter() {
            *pose.change_setting(constraint, setting) = value;
        }
        for &(emitter, is_on) in self.emitters.iter() {
            pose.emitters[emitter].emitting = Some(is_on);
        }
    }
}
