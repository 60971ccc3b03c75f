//! The world vertices of attachments, rounded to float32.

use fearless_simd::{Simd, f64x8};

use crate::Affine;
use crate::ids::SlotId;
use crate::math::{between, narrow, narrow_row, widen};
use crate::pose::Pose;
use crate::rig::RigData;
use crate::rig::atlas::Crop;
use crate::rig::mesh::Mesh;
use crate::rig::outline::Quad;
use crate::simd::{Vector, vectorize};

/// Appends points that are fixed to one bone.
pub(super) fn rigid(world: &Affine, points: &[[f64; 2]], out: &mut Vec<[f32; 2]>) {
    let start = out.len();
    out.resize(start + points.len(), [0.0; 2]);
    outline(world, points, &mut out[start..]);
}

/// [`rigid`] where there is room for just these vertices.
pub(super) fn outline(world: &Affine, points: &[[f64; 2]], out: &mut [[f32; 2]]) {
    crate::simd::dispatch(
        #[inline(always)]
        || out.iter_mut().zip(points).for_each(|(out, &point)| *out = narrow(world.apply(point))),
    );
}

pub(super) fn corners(world: &Affine, rectangle: &Quad) -> [[f32; 2]; 4] {
    let mut corners = [[0.0; 2]; 4];
    vectorize!(simd => quad(simd, world, rectangle, &None, &mut corners));
    corners
}

/// Writes a quad's corners, or the points of `crop` on it.
#[inline(always)]
pub(super) fn quad<S: Simd>(
    simd: S,
    world: &Affine,
    quad: &Quad,
    crop: &Crop,
    out: &mut [[f32; 2]],
) {
    rule!("region.quad");
    let corners = narrow_row(world.apply_to_row(f64x8::load(simd, quad.0.as_flattened())));
    let Some(points) = crop else { return out.copy_from_slice(&corners) };
    // The points are placed between the corners as they were rounded.
    rule!("atlas.trim");
    let origin = widen(corners[0]);
    let (right, down) = (between(origin, widen(corners[1])), between(origin, widen(corners[3])));
    for (out, &[u, v]) in out.iter_mut().zip(points.iter()) {
        *out = narrow([0, 1].map(|axis| origin[axis] + right[axis] * u + down[axis] * v));
    }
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
