//! Bones whose origin the host holds on a point of its world. The specification has no such thing.

use crate::Affine;
use crate::ids::BoneId;
use crate::pose::Pose;
use crate::pose::solver::Solver;
use crate::rig::RigData;
use crate::table::Table;

/// Each bone's point in world space. Parents come first.
pub(crate) type Pins = Table<BoneId, [f64; 2]>;

/// A point of the world in a parent's space. None while the parent or the skeleton is flattened.
fn within(parent: &Affine, transform: &Option<Affine>, point: [f64; 2]) -> Option<[f64; 2]> {
    parent.unapply(transform.map_or(Some(point), |transform| transform.unapply(point))?)
}

/// Puts back each bone that is off its point, because a constraint has moved it or an ancestor.
///
/// This can leave bones stale that no constraint moves.
#[inline(never)]
pub(super) fn hold(
    pins: &Pins,
    solver: &mut Solver<'_>,
    active: &[bool],
    transform: &Option<Affine>,
) {
    for &(bone, point) in pins.iter().filter(|&&(bone, _)| active[bone]) {
        let Some([x, y]) = within(&solver.parent_world(bone), transform, point) else { continue };
        let applied = solver.applied(bone);
        if [applied.x, applied.y] != [x, y] {
            (applied.x, applied.y) = (x, y);
            solver.invalidate(bone);
        }
    }
}

/// Moves the bones in the local pose, by where their parents are without constraints, for sliders to read.
pub(crate) fn write_locals(pins: &Pins, pose: &mut Pose, rig: &RigData) {
    let Pose { bones, outfit, placement, transform, .. } = pose;
    for &(bone, point) in pins.iter().filter(|&&(bone, _)| outfit.active_bones[bone]) {
        bones.solve(&rig.bones, outfit, placement.matrix());
        let parent = rig.bones.parents[bone].map_or(placement.matrix(), |it| bones.world[it]);
        if let Some([x, y]) = within(&parent, transform, point) {
            (bones.local[bone].x, bones.local[bone].y) = (x, y);
        }
    }
}
