//! The plain values of the folders below this one.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::primitives::write_text;
use super::{Reader, Result, Saved, Writer, saved, saved_enum};
use crate::ids::{
    AnimationId, AttachmentId, BoneId, ConstraintId, EmitterId, EntryId, EventId, Id, InputId,
    MachineId, SkinId, SlotId, SoundId, StateId,
};
use crate::math::Inherit;
use crate::rig::RigData;
use crate::rig::constraint::{Setting, Settings};
use crate::rig::outfit::Outfit;
use crate::rig::skeleton::{Look, Shown};
use crate::text::Template;
use crate::{
    Affine, AudioCommand, BoneProperty, Color, Event, InputValue, Play, Report, ScriptErrorKind,
    Transform, VoiceId,
};

macro_rules! indices {
    ($rig:ident: $($name:ident < $count:expr;)*) => {$(
        impl Saved for $name {
            fn write(&self, out: &mut Writer<'_>) {
                (self.index() as u32).write(out);
            }

            fn read(input: &mut Reader<'_>) -> Result<Self> {
                let (index, $rig) = (input.read::<u32>()? as usize, &*input.rig.0);
                input.require(index < $count, stringify!($name)).map(|()| Self::at(index))
            }
        }
    )*};
}

indices! { rig:
    AnimationId < rig.animations.len();
    AttachmentId < rig.wardrobe.attachments.len();
    BoneId < rig.bones.info.len();
    ConstraintId < rig.constraints.setup.len();
    EmitterId < rig.wardrobe.emitters;
    EntryId < rig.entries.list.len();
    EventId < rig.events.len();
    MachineId < rig.machines.len();
    SkinId < rig.wardrobe.skins.len();
    SlotId < rig.slots.info.len();
    SoundId < rig.audio.sounds.len();
}

// These count within one machine or layer, which has to check them.
indices! { _rig:
    InputId < usize::MAX;
    StateId < usize::MAX;
}

saved!(Affine { a, b, c, d, x, y });
saved!(Color { r, g, b, a });
saved!(Transform { x, y, rotation, scale_x, scale_y, shear_x, shear_y });
saved!(Look { shown, color, dark });
saved!(Settings { 0 });
saved!(VoiceId { 0 });
saved!(Event { name, id, time, int, float, string, animation, track });
saved!(Play { voice, sound, asset, bus, volume, rate, looping, fade_in, source });

saved_enum!(Inherit { 0 => Normal, 1 => OnlyTranslation, 2 => NoRotation, 3 => NoScale });
saved_enum!(Shown { 0 => Nothing, 1 => Entry(entry), 2 => Unknown });
saved_enum!(InputValue { 0 => Bool(flag), 1 => Number(number), 2 => Text(text) });
saved_enum!(ScriptErrorKind { 0 => Threw, 1 => Budget, 2 => Memory, 3 => Deadline, 4 => Engine });
saved_enum! {
    BoneProperty { 0 => X, 1 => Y, 2 => Rotation, 3 => ScaleX, 4 => ScaleY, 5 => ShearX, 6 => ShearY }
}
saved_enum! {
    Setting {
        0 => Mix, 1 => Softness, 2 => Bend, 3 => Stretch, 4 => Compress, 5 => MixRotate, 6 => MixTranslate,
        7 => MixScale, 8 => MixShear, 9 => Position, 10 => Spacing, 11 => MixX, 12 => MixY, 13 => Inertia,
        14 => Strength, 15 => Damping, 16 => Mass, 17 => Gravity, 18 => Wind
    }
}
saved_enum! {
    AudioCommand {
        0 => Play(play),
        1 => Stop { voice, fade },
        2 => Fade { voice, volume, duration },
        3 => Mix { bus, muted }
    }
}
saved_enum! {
    Report {
        0 => StateChange { layer, from, to },
        1 => InputChange { name, value },
        2 => Log { args },
        3 => Error { message, kind };
        // These are made from counts while the queue is drained.
        never Self::Dropped { .. }
    }
}

impl Shown {
    /// Whether it is no other slot's attachment, which would undo the rig's limits.
    pub fn suits(self, slot: SlotId, rig: &RigData) -> bool {
        let mut own = rig.entries.of_slot(rig.slots.info[slot].canonical);
        self == rig.slots.setup[slot].shown
            || !matches!(self, Self::Entry(entry) if own.all(|own| own != entry))
    }
}

impl Saved for Template {
    fn write(&self, out: &mut Writer<'_>) {
        write_text(self.source(), out);
    }

    fn read(input: &mut Reader<'_>) -> Result<Self> {
        input.read::<Arc<str>>().map(|text| Self::parse(&text))
    }
}

/// The skins, and the active bones if a script has switched any. The rest follows from those.
impl Saved for Outfit {
    fn write(&self, out: &mut Writer<'_>) {
        let Self {
            skins,
            is_switched,
            active_bones,
            attachments: _,
            active_constraints: _,
            constrained_bones: _,
            free_bones: _,
        } = self;
        skins.write(out);
        is_switched.write(out);
        out.each(active_bones.iter().filter(|_| *is_switched));
    }

    fn read(input: &mut Reader<'_>) -> Result<Self> {
        let rig @ RigData { wardrobe, entries, bones, constraints, .. } = &*input.rig.0;
        let skins: Vec<SkinId> = input.read()?;
        let is_each_once = BTreeSet::from_iter(&skins).len() == skins.len();
        input.require(is_each_once, "a repeated skin")?;
        let outfit = Self::new(skins, wardrobe, entries, bones, constraints);
        if !input.read::<bool>()? {
            return Ok(outfit);
        }
        let actives: Vec<bool> = input.each(bones.info.len())?;
        Ok(outfit.switched(BoneId::all(actives.len()).zip(actives), rig))
    }
}
