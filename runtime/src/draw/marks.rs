//! The [markers](crate::hooks) of a draw list, which do not depend on the short cuts that built it.

use super::builder::{Buffers, Scene};
use crate::Color;
use crate::ids::{Id, SlotId};
use crate::pose::Pose;
use crate::rig::attachment::{Attachment, Kind, Sequence};
use crate::rig::skeleton::Blend;

pub(super) fn list(Buffers { items, .. }: &Buffers, Scene { rig, pose, .. }: Scene<'_>) {
    rule!("draw.items", if !items.is_empty());
    rule!("draw.items", if items.len() > 1);
    rule!("draw.order", if !pose.slots.order.iter().copied().eq(SlotId::all(pose.slots.order.len())));
    for &slot in &pose.slots.order {
        about!(slots: [slot]);
        let Some(shown) = pose.attachment(slot) else { continue };
        let attachment = &rig.wardrobe.attachments[shown];
        let (look, info) = (pose.slots.look(slot), &rig.slots.info[slot]);
        if !pose.outfit.active_bones[info.bone] {
            rule!("skin.bones.inactive");
            continue;
        }
        let own = match &attachment.kind {
            Kind::Region(region) => region.color,
            Kind::Mesh(textured) => textured.color,
            Kind::Sequence(sequence) => sequence.color,
            Kind::Shape(shape) => shape.fill,
            Kind::Text(_) | Kind::Particles(_) => Color::WHITE,
            _ => {
                rule!("draw.items");
                continue;
            }
        };
        attachment.marks.hit();
        rule!("draw.items", if info.blend != Blend::Normal);
        rule!("draw.color");
        rule!("draw.color", if own != Color::WHITE);
        rule!("draw.color", if look.color != Color::WHITE);
        rule!("draw.color", if own != Color::WHITE && look.color != Color::WHITE);
        rule!("draw.color", if (look.color * own).is_clear());
        rule!("draw.color", if look.dark.is_some());
        rule!("draw.color", if look.dark.is_some() && !matches!(attachment.kind, Kind::Region(_) | Kind::Mesh(_)));
        rule!("shape.stroke", if own.is_clear() && matches!(&attachment.kind, Kind::Shape(it) if it.stroke.is_some()));
        rule!("text.box", if matches!(attachment.kind, Kind::Text(_)));
        rule!("text.box", if matches!(attachment.kind, Kind::Text(_)) && look.color != Color::WHITE);
    }
    for item in items {
        about!(slots: [item.slot]);
        rig.faces[item.face].marks.hit();
    }
}

/// Where a sequence's counter comes from.
pub(super) fn sequence(pose: &Pose, sequence: &Sequence, is_keyed: bool) {
    let has_input = sequence.input.is_some_and(|input| pose.variables[input].is_some());
    rule!("sequence.keyed", if is_keyed);
    rule!("sequence.input", if !is_keyed && sequence.input.is_some());
    rule!("sequence.time", if sequence.offset != 0.0);
    rule!("sequence.time", if !is_keyed && !has_input && pose.animation_time.is_some());
    rule!("sequence.clock", if !is_keyed && !has_input && pose.animation_time.is_none() && pose.clock > 0.0);
}

/// The attachment that a hit test uses.
pub(super) fn hit_area(attachment: &Attachment, is_shown: bool) {
    attachment.marks.hit();
    rule!("bounds.hit", if !is_shown);
    rule!("bounds.hit.fallback", if !matches!(attachment.kind, Kind::BoundingBox(_)));
    match attachment.kind {
        Kind::BoundingBox(_) => rule!("bounds.hit"),
        Kind::Mesh(_) => rule!("bounds.hit.fallback"),
        Kind::Region(_) => rule!("bounds.hit.fallback"),
        Kind::Sequence(_) | Kind::Text(_) => rule!("bounds.hit.fallback"),
        Kind::Shape(_) | Kind::Clipping(_) => rule!("bounds.hit.fallback"),
        _ => rule!("bounds.hit.fallback"),
    }
}
