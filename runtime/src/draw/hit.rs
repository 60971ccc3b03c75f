//! The area in which a pointer hits a slot.

use super::vertices;
use crate::ids::{AttachmentId, SlotId};
use crate::math::polygon;
use crate::pose::Pose;
use crate::rig::RigData;
use crate::rig::attachment::Kind;

/// Whether the point is in the slot's hit area. `scratch` is overwritten.
pub(crate) fn test(
    rig: &RigData,
    pose: &Pose,
    slot: SlotId,
    point: [f64; 2],
    scratch: &mut Vec<[f32; 2]>,
) -> bool {
    rule!("bounds.hit");
    rule!("bounds.hit", if !pose.outfit.active_bones[rig.slots.info[slot].bone]);
    pose.outfit.active_bones[rig.slots.info[slot].bone]
        && area(rig, pose, slot, scratch)
        && polygon::contains(scratch, point)
}

/// Sets `out` to the slot's hit area, and tells whether it has one: a bounding box of the slot, shown or not, or else
/// the outline of what it shows.
pub(crate) fn area(rig: &RigData, pose: &Pose, slot: SlotId, out: &mut Vec<[f32; 2]>) -> bool {
    out.clear();
    let shown = pose.attachment(slot);
    let shown_box = shown.filter(|&shown| is_bounding_box(rig, shown));
    let Some(attachment) = shown_box.or_else(|| first_bounding_box(rig, pose, slot)).or(shown)
    else {
        return false;
    };
    let world = &pose.bones.world[rig.slots.info[slot].bone];
    probed!(super::marks::hit_area(
        &rig.wardrobe.attachments[attachment],
        shown == Some(attachment)
    ));
    match &rig.wardrobe.attachments[attachment].kind {
        Kind::BoundingBox(mesh) => vertices::mesh(rig, pose, slot, mesh, out),
        Kind::Mesh(textured) => {
            vertices::mesh(rig, pose, slot, &textured.mesh, out);
            out.truncate(textured.hull);
        }
        Kind::Region(region) => out.extend(vertices::corners(world, &region.quad)),
        Kind::Sequence(sequence) => out.extend(vertices::corners(world, &sequence.quad)),
        Kind::Text(text) => out.extend(vertices::corners(world, &text.quad)),
        Kind::Shape(shape) => vertices::rigid(world, &shape.outline, out),
        Kind::Clipping(clipping) => vertices::rigid(world, &clipping.outline, out),
        Kind::Particles(_) | Kind::Path { .. } | Kind::Point(_) | Kind::Unknown => return false,
    }
    true
}

fn is_bounding_box(rig: &RigData, attachment: AttachmentId) -> bool {
    matches!(rig.wardrobe.attachments[attachment].kind, Kind::BoundingBox(_))
}

/// First in the order of a JavaScript object's keys: names that are integers, from the least; then the default skin's
/// names as they were written; then the set skin's.
fn first_bounding_box(rig: &RigData, pose: &Pose, slot: SlotId) -> Option<AttachmentId> {
    let ranked = rig.entries.of_slot(rig.slots.info[slot].canonical).filter_map(|entry| {
        let attachment = pose.outfit.attachments[entry]
            .filter(|&attachment| is_bounding_box(rig, attachment))?;
        let integer = crate::format::array_index(&rig.entries.list[entry].name).unwrap_or(u32::MAX);
        // Attachments are numbered in the order in which they were written.
        Some(((integer, rig.plain_outfit.attachments[entry].unwrap_or(attachment)), attachment))
    });
    rule!("bounds.hit", if ranked.clone().count() > 1);
    ranked.min().map(|(_, attachment)| attachment)
}
