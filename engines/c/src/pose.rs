//! Reading the pose.

use std::ffi::c_char;

use openbone_runtime::{Bone, Slot, Transform};

use crate::arguments::{ListOutput, finite, output};
use crate::instance::Player;
use crate::memory::Arena;
use crate::status::{Failure, guard};
use crate::{OboneColor, OboneInstance, OboneMatrix, OboneRect, OboneStatus, Str};

/// A bone in the present pose.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[allow(missing_docs, reason = "one comment is for all local values")]
pub struct OboneBone {
    /// From the bone's space to world space. Its x and y are where the bone is.
    pub world: OboneMatrix,
    /// These seven are the pose in the parent's space, before constraints.
    pub x: f64,
    pub y: f64,
    pub rotation: f64,
    pub scale_x: f64,
    pub scale_y: f64,
    pub shear_x: f64,
    pub shear_y: f64,
    /// False for a bone of a skin that is not set.
    pub is_active: bool,
}

impl From<Bone> for OboneBone {
    fn from(bone: Bone) -> Self {
        let Transform { x, y, rotation, scale_x, scale_y, shear_x, shear_y } = bone.local;
        Self {
            world: bone.world.into(),
            x,
            y,
            rotation,
            scale_x,
            scale_y,
            shear_x,
            shear_y,
            is_active: bone.active,
        }
    }
}

/// A slot in the present pose.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct OboneSlot {
    /// The name of its attachment, or null.
    pub attachment: *const c_char,
    /// The tint.
    pub color: OboneColor,
    /// What an image's black becomes, if `has_dark`.
    pub dark: OboneColor,
    /// Whether it has a two-colour tint.
    pub has_dark: bool,
}

impl OboneSlot {
    fn new(slot: Slot<'_>, arena: &Arena) -> Self {
        Self {
            attachment: arena.text_or_null(slot.attachment),
            color: slot.color.into(),
            dark: OboneColor::or_zero(slot.dark),
            has_dark: slot.dark.is_some(),
        }
    }
}

/// Reads one bone.
#[unsafe(no_mangle)]
pub extern "C" fn obone_get_bone(
    instance: Option<&OboneInstance>,
    name: Str,
    bone: Option<&mut OboneBone>,
) -> OboneStatus {
    guard(|| {
        let (bone, name) = (output(bone, "bone")?, name.required("name")?);
        *bone = Player::of(instance)?.instance.bone(&name)?.into();
        Ok(())
    })
}

/// Reads every bone, in the order of the rig's.
#[unsafe(no_mangle)]
pub extern "C" fn obone_get_bones(
    instance: Option<&OboneInstance>,
    bones: Option<&mut *const OboneBone>,
    count: Option<&mut usize>,
) -> OboneStatus {
    guard(|| {
        let bones = ListOutput::new(bones, count, "bones")?;
        let Player { instance, lent, .. } = &mut *Player::of(instance)?;
        bones.set(lent.bones.renew().list(instance.bones().map(OboneBone::from)))
    })
}

/// Reads one slot.
#[unsafe(no_mangle)]
pub extern "C" fn obone_get_slot(
    instance: Option<&OboneInstance>,
    name: Str,
    slot: Option<&mut OboneSlot>,
) -> OboneStatus {
    guard(|| {
        let (slot, name) = (output(slot, "slot")?, name.required("name")?);
        let Player { instance, lent, .. } = &mut *Player::of(instance)?;
        *slot = OboneSlot::new(instance.slot(&name)?, lent.slot.renew());
        Ok(())
    })
}

/// Reads every slot, in the order of the rig's.
#[unsafe(no_mangle)]
pub extern "C" fn obone_get_slots(
    instance: Option<&OboneInstance>,
    slots: Option<&mut *const OboneSlot>,
    count: Option<&mut usize>,
) -> OboneStatus {
    guard(|| {
        let slots = ListOutput::new(slots, count, "slots")?;
        let Player { instance, lent, .. } = &mut *Player::of(instance)?;
        let arena = lent.slots.renew();
        slots.set(arena.list(instance.slots().map(|slot| OboneSlot::new(slot, arena))))
    })
}

/// Gives the place and the direction of the point attachment that a slot shows. It is refused if the slot shows none.
#[unsafe(no_mangle)]
pub extern "C" fn obone_get_point(
    instance: Option<&OboneInstance>,
    slot: Str,
    point: Option<&mut OboneMatrix>,
) -> OboneStatus {
    guard(|| {
        let (point, slot) = (output(point, "point")?, slot.required("slot")?);
        let absent =
            || Failure::new(OboneStatus::Refused, format!("the slot {slot:?} shows no point"));
        *point = Player::of(instance)?.instance.point(&slot)?.ok_or_else(absent)?.into();
        Ok(())
    })
}

/// Gives the rectangle around all that is drawn, for culling or for fitting a camera.
#[unsafe(no_mangle)]
pub extern "C" fn obone_get_bounds(
    instance: Option<&OboneInstance>,
    bounds: Option<&mut OboneRect>,
) -> OboneStatus {
    guard(|| {
        let bounds = output(bounds, "bounds")?;
        *bounds = Player::of(instance)?.instance.draw_list().bounds().into();
        Ok(())
    })
}

/// Tells whether a point in world space hits a slot, as the state machine's listeners would have it.
#[unsafe(no_mangle)]
pub extern "C" fn obone_hit_test(
    instance: Option<&OboneInstance>,
    slot: Str,
    x: f64,
    y: f64,
    is_hit: Option<&mut bool>,
) -> OboneStatus {
    guard(|| {
        let (is_hit, slot) = (output(is_hit, "is_hit")?, slot.required("slot")?);
        let (x, y) = (finite(x, "x")?, finite(y, "y")?);
        *is_hit = Player::of(instance)?.instance.hit_test(&slot, x, y)?;
        Ok(())
    })
}
