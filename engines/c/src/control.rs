//! Placing, dressing and steering an instance.

use openbone_runtime::{BoneProperty, ConstraintId, Instance, Lookup, Placement, RootMotion};

use crate::arguments::{array, finite, output, required};
use crate::instance::Player;
use crate::status::{Failure, Result, guard};
use crate::{Flag, OboneColor, OboneInstance, OboneMatrix, OboneStatus, Str};

/// The one of `known` that the format calls `property`.
fn property_among<T: Copy>(
    property: Str,
    known: impl Iterator<Item = (&'static str, T)> + Clone,
) -> Result<T> {
    let name = property.required("property")?;
    known.clone().find_map(|(word, it)| (word == name).then_some(it)).ok_or_else(|| {
        let words = Vec::from_iter(known.map(|(word, _)| format!("{word:?}"))).join(", ");
        Failure::new(
            OboneStatus::NotFound,
            format!("no property named {name:?}; there are {words}"),
        )
    })
}

fn bone_property(property: Str) -> Result<BoneProperty> {
    use BoneProperty::*;
    let all = [X, Y, Rotation, ScaleX, ScaleY, ShearX, ShearY];
    property_among(property, all.into_iter().map(|it| (BoneProperty::NAMES[it as usize], it)))
}

fn hold_bone(instance: &mut Instance, bone: Str, property: Str, value: Option<f64>) -> Result {
    Ok(instance.override_bone(&bone.required("bone")?, bone_property(property)?, value)?)
}

fn hold_constraint(
    instance: &mut Instance,
    constraint: Str,
    property: Str,
    value: Option<f64>,
) -> Result {
    let (name, rig) = (constraint.required("constraint")?, instance.rig());
    let id = Lookup::<ConstraintId>::look_up(&name, rig)?;
    let known = rig.constraints()[id].kind.properties().iter().map(|&it| (it.as_str(), it));
    Ok(instance.override_constraint(id, property_among(property, known)?, value)?)
}

/// Moves, turns, scales and mirrors the pose into your world. It holds at once for all that you read or give: scenes,
/// bones, boxes, the pointer and pins. Physics feels the movement.
#[unsafe(no_mangle)]
pub extern "C" fn obone_set_transform(
    instance: Option<&OboneInstance>,
    transform: Option<&OboneMatrix>,
) -> OboneStatus {
    guard(|| {
        let transform = *required(transform, "transform")?;
        Ok(Player::of(instance)?.instance.set_transform(transform.into())?)
    })
}

/// Like obone_set_transform(), but physics feels nothing, and emitters leave no trail.
#[unsafe(no_mangle)]
pub extern "C" fn obone_teleport(
    instance: Option<&OboneInstance>,
    transform: Option<&OboneMatrix>,
) -> OboneStatus {
    guard(|| {
        let transform = *required(transform, "transform")?;
        Ok(Player::of(instance)?.instance.teleport(transform.into())?)
    })
}

/// Sets the parent of the root bones, as the TypeScript reference does. A game wants obone_set_transform() instead.
#[unsafe(no_mangle)]
pub extern "C" fn obone_set_placement(
    instance: Option<&OboneInstance>,
    x: f64,
    y: f64,
    scale_x: f64,
    scale_y: f64,
) -> OboneStatus {
    guard(|| {
        let placement = Placement { x, y, scale_x, scale_y };
        Ok(Player::of(instance)?.instance.try_set_placement(placement)?)
    })
}

/// Takes a bone's keyed movement along these axes out of the pose, for you to move the character by.
#[unsafe(no_mangle)]
pub extern "C" fn obone_set_root_motion(
    instance: Option<&OboneInstance>,
    bone: Str,
    along_x: Flag,
    along_y: Flag,
) -> OboneStatus {
    guard(|| {
        let motion = match (along_x.is_set(), along_y.is_set()) {
            (false, false) => RootMotion::Off,
            (true, false) => RootMotion::X,
            (false, true) => RootMotion::Y,
            (true, true) => RootMotion::Both,
        };
        Ok(Player::of(instance)?.instance.set_root_motion(&bone.required("bone")?, motion)?)
    })
}

/// Gives the way in world space that root motion has gone since the last call.
#[unsafe(no_mangle)]
pub extern "C" fn obone_take_root_motion(
    instance: Option<&OboneInstance>,
    x: Option<&mut f64>,
    y: Option<&mut f64>,
) -> OboneStatus {
    guard(|| {
        let (x, y) = (output(x, "x"), output(y, "y"));
        let (x, y) = (x?, y?);
        [*x, *y] = Player::of(instance)?.instance.take_root_motion();
        Ok(())
    })
}

/// Sets one skin, or none with null. The default skin fills in what is missing.
#[unsafe(no_mangle)]
pub extern "C" fn obone_set_skin(instance: Option<&OboneInstance>, skin: Str) -> OboneStatus {
    guard(|| Ok(Player::of(instance)?.instance.set_skin(skin.optional("skin")?.as_deref())?))
}

/// Sets several skins at once, such as a body and a hat. Where two have an attachment, the later one wins.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn obone_set_skins(
    instance: Option<&OboneInstance>,
    skins: *const Str,
    count: usize,
) -> OboneStatus {
    guard(|| {
        let instance = &mut Player::of(instance)?.instance;
        // SAFETY: The header asks for that many.
        let skins = unsafe { array(skins, count, "skins") }?;
        let skins =
            skins.iter().map(|skin| skin.required("skins[i]")).collect::<Result<Vec<_>>>()?;
        Ok(instance.set_skins(&skins)?)
    })
}

/// Has a slot show an attachment, or nothing with null, whatever the document keys.
#[unsafe(no_mangle)]
pub extern "C" fn obone_set_attachment(
    instance: Option<&OboneInstance>,
    slot: Str,
    attachment: Str,
) -> OboneStatus {
    guard(|| {
        let (slot, attachment) = (slot.required("slot")?, attachment.optional("attachment")?);
        Ok(Player::of(instance)?.instance.set_attachment(&slot, attachment.as_deref())?)
    })
}

/// Gives a slot's attachment back to the document.
#[unsafe(no_mangle)]
pub extern "C" fn obone_release_attachment(
    instance: Option<&OboneInstance>,
    slot: Str,
) -> OboneStatus {
    guard(|| Ok(Player::of(instance)?.instance.release_attachment(&slot.required("slot")?)?))
}

/// Holds a slot's colour, or gives it back to the document with null.
#[unsafe(no_mangle)]
pub extern "C" fn obone_set_slot_color(
    instance: Option<&OboneInstance>,
    slot: Str,
    color: Option<&OboneColor>,
) -> OboneStatus {
    guard(|| {
        let color = color.map(|&it| it.into());
        Ok(Player::of(instance)?.instance.set_slot_color(&slot.required("slot")?, color)?)
    })
}

/// Like obone_set_slot_color(), for what the image's black becomes.
#[unsafe(no_mangle)]
pub extern "C" fn obone_set_slot_dark(
    instance: Option<&OboneInstance>,
    slot: Str,
    dark: Option<&OboneColor>,
) -> OboneStatus {
    guard(|| {
        let dark = dark.map(|&it| it.into());
        Ok(Player::of(instance)?.instance.set_slot_dark(&slot.required("slot")?, dark)?)
    })
}

/// Has a slot's texts say something else, or their own with null. {name} stands for an input, and {{ and }} for braces.
///
/// A slot that shows no text is no error. It looks the same, and the words are kept for any text that it shows later.
#[unsafe(no_mangle)]
pub extern "C" fn obone_set_text(
    instance: Option<&OboneInstance>,
    slot: Str,
    text: Str,
) -> OboneStatus {
    guard(|| {
        let (slot, text) = (slot.required("slot")?, text.optional("text")?);
        Ok(Player::of(instance)?.instance.set_text(&slot, text.as_deref())?)
    })
}

/// Holds one local value of a bone: "x", "y", "rotation", "scaleX", "scaleY", "shearX" or "shearY".
#[unsafe(no_mangle)]
pub extern "C" fn obone_override_bone(
    instance: Option<&OboneInstance>,
    bone: Str,
    property: Str,
    value: f64,
) -> OboneStatus {
    guard(|| hold_bone(&mut Player::of(instance)?.instance, bone, property, Some(value)))
}

/// Ends an obone_override_bone().
#[unsafe(no_mangle)]
pub extern "C" fn obone_release_bone(
    instance: Option<&OboneInstance>,
    bone: Str,
    property: Str,
) -> OboneStatus {
    guard(|| hold_bone(&mut Player::of(instance)?.instance, bone, property, None))
}

/// Adds to one local value of a bone in every step, as to aim while an animation plays. An `offset` of 0 ends that.
#[unsafe(no_mangle)]
pub extern "C" fn obone_offset_bone(
    instance: Option<&OboneInstance>,
    bone: Str,
    property: Str,
    offset: f64,
) -> OboneStatus {
    guard(|| {
        let (bone, property) = (bone.required("bone")?, bone_property(property)?);
        Ok(Player::of(instance)?.instance.offset_bone(&bone, property, offset)?)
    })
}

/// Holds a bone on a point in world space. This is the way to place an IK target.
#[unsafe(no_mangle)]
pub extern "C" fn obone_pin_bone(
    instance: Option<&OboneInstance>,
    bone: Str,
    x: f64,
    y: f64,
) -> OboneStatus {
    guard(|| Ok(Player::of(instance)?.instance.pin_bone(&bone.required("bone")?, Some([x, y]))?))
}

/// Ends an obone_pin_bone().
#[unsafe(no_mangle)]
pub extern "C" fn obone_unpin_bone(instance: Option<&OboneInstance>, bone: Str) -> OboneStatus {
    guard(|| Ok(Player::of(instance)?.instance.pin_bone(&bone.required("bone")?, None)?))
}

/// Holds one value of a constraint, such as "mix" or "wind". An error lists those that it has.
#[unsafe(no_mangle)]
pub extern "C" fn obone_override_constraint(
    instance: Option<&OboneInstance>,
    constraint: Str,
    property: Str,
    value: f64,
) -> OboneStatus {
    guard(|| {
        hold_constraint(&mut Player::of(instance)?.instance, constraint, property, Some(value))
    })
}

/// Ends an obone_override_constraint().
#[unsafe(no_mangle)]
pub extern "C" fn obone_release_constraint(
    instance: Option<&OboneInstance>,
    constraint: Str,
    property: Str,
) -> OboneStatus {
    guard(|| hold_constraint(&mut Player::of(instance)?.instance, constraint, property, None))
}

/// Holds a slot's emitter on or off. Particles that live go on.
#[unsafe(no_mangle)]
pub extern "C" fn obone_set_emitting(
    instance: Option<&OboneInstance>,
    slot: Str,
    emitting: Flag,
) -> OboneStatus {
    guard(|| {
        let emitting = Some(emitting.is_set());
        Ok(Player::of(instance)?.instance.set_emitting(&slot.required("slot")?, emitting)?)
    })
}

/// Gives a slot's emitter back to the document.
#[unsafe(no_mangle)]
pub extern "C" fn obone_release_emitter(
    instance: Option<&OboneInstance>,
    slot: Str,
) -> OboneStatus {
    guard(|| Ok(Player::of(instance)?.instance.set_emitting(&slot.required("slot")?, None)?))
}

/// Has a slot's emitter give off `count` more particles at the next step, as far as it has room.
///
/// A slot with no emitter, or a `count` of 0 or less, is no error, and nothing happens.
#[unsafe(no_mangle)]
pub extern "C" fn obone_emit_particles(
    instance: Option<&OboneInstance>,
    slot: Str,
    count: f64,
) -> OboneStatus {
    guard(|| {
        let (slot, count) = (slot.required("slot")?, finite(count, "count")?);
        Ok(Player::of(instance)?.instance.emit_particles(&slot, count)?)
    })
}

/// Lets go of all that is held on bones, slots, constraints and emitters. Skins and texts stay.
#[unsafe(no_mangle)]
pub extern "C" fn obone_clear_overrides(instance: Option<&OboneInstance>) -> OboneStatus {
    guard(|| {
        Player::of(instance)?.instance.clear_overrides();
        Ok(())
    })
}

/// Removes every particle, and starts the emitters afresh.
#[unsafe(no_mangle)]
pub extern "C" fn obone_reset_particles(instance: Option<&OboneInstance>) -> OboneStatus {
    guard(|| {
        Player::of(instance)?.instance.reset_particles();
        Ok(())
    })
}

/// Has physics start at rest on the next pose.
#[unsafe(no_mangle)]
pub extern "C" fn obone_reset_physics(instance: Option<&OboneInstance>) -> OboneStatus {
    guard(|| {
        Player::of(instance)?.instance.reset_physics();
        Ok(())
    })
}
