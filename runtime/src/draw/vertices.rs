//! The world vertices of attachments, rounded to float32.

use crate::Affine;
use crate::ids::SlotId;
use crate::math::{between, narrow, narrow_lanes, widen};
use crate::pose::Pose;
use crate::rig::RigData;
use crate::rig::atlas::Crop;
use crate::rig::mesh::Mesh;
use crate::rig::outline::Quad;

/// Appends points that are fixed to one bone.
#[inline(always)]
pub(super) fn rigid(world: &Affine, points: &[[f64; 2]], out: &mut Vec<[f32; 2]>) {
    out.extend(points.iter().map(|&point| narrow(world.apply(point))));
}

#[inline(always)]
pub(super) fn corners(world: &Affine, quad: &Quad) -> [[f32; 2]; 4] {
    rule!("region.quad");
    narrow_lanes(|corner| world.apply([quad.x[corner], quad.y[corner]]))
}

/// Appends a quad's corners, or the points of `crop` on it.
pub(super) fn quad(world: &Affine, quad: &Quad, crop: &Crop, out: &mut Vec<[f32; 2]>) {
    let corners = corners(world, quad);
    let Some(points) = crop else { return out.extend(corners) };
    // The points are placed between the corners as they were rounded.
    rule!("atlas.trim");
    let origin = widen(corners[0]);
    let (right, down) = (between(origin, widen(corners[1])), between(origin, widen(corners[3])));
    out.extend(
        points.iter().map(|&[u, v]| {
            narrow([0, 1].map(|axis| origin[axis] + right[axis] * u + down[axis] * v))
        }),
    );
}

/// Appends the vertices of a mesh that `slot` shows.
pub(super) fn mesh(rig: &RigData, pose: &Pose, slot: SlotId, mesh: &Mesh, out: &mut Vec<[f32; 2]>) {
    mesh.pose(
        &pose.bones.world,
        rig.slots.info[slot].bone.id,
        pose.slots.offsets(rig, slot, mesh),
        out,
    );
}
