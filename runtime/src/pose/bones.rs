//! Local poses and world matrices of bones.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f64x2, f64x4, f64x8};

use super::workspace::Workspace;
use crate::ids::BoneId;
use crate::math::{Axes, Inherit};
use crate::rig::RigData;
use crate::rig::outfit::Outfit;
use crate::rig::skeleton::Bones;
use crate::save::state;
use crate::simd::{self, vectorize};
use crate::{Affine, Transform, js};

/// How many bones are looked through at a time for those that have turned.
const BLOCK: usize = 64;

#[derive(Debug)]
pub(crate) struct BonePoses {
    /// What animations, scripts and the host made of the setup pose. Constraints work on a copy.
    pub local: Vec<Transform>,
    pub inherit: Vec<Inherit>,
    /// An inactive bone keeps the last one it had.
    pub world: Vec<Affine>,
}

state! {
    BonePoses, (rig) {
        saved: local[rig.bones.info.len()], inherit[rig.bones.info.len()], world[rig.bones.info.len()];
    }
}

impl BonePoses {
    pub fn new(rig: &RigData) -> Self {
        let count = rig.bones.info.len();
        Self {
            local: rig.bones.setup.clone(),
            inherit: rig.bones.setup_inherit.clone(),
            world: vec![Affine::IDENTITY; count],
        }
    }

    pub fn reset(&mut self, bones: &Bones) {
        self.local.copy_from_slice(&bones.setup);
        self.inherit.copy_from_slice(&bones.setup_inherit);
    }

    /// Works out the world matrices as they are without constraints.
    pub fn solve(&mut self, bones: &Bones, outfit: &Outfit, root: Affine) {
        Workspace::with(bones, |Workspace { axes, .. }| {
            self.solve_free(bones, outfit, &root, axes);
            self.compose_each(bones, &root, axes, &outfit.constrained_bones);
        });
    }

    /// Brings all axes to the angles of the local pose, and works out the world matrices that no constraint can change.
    pub(super) fn solve_free(
        &mut self,
        bones: &Bones,
        outfit: &Outfit,
        root: &Affine,
        axes: &mut [Axes],
    ) {
        let (count, mut rest) = (self.local.len(), &*outfit.free_bones);
        for start in (0..count).step_by(BLOCK) {
            let end = count.min(start + BLOCK);
            let in_block = rest[..rest.len().min(BLOCK)].partition_point(|bone| bone.index() < end);
            self.turn_axes(axes, start..end);
            self.compose_each(bones, root, axes, &rest[..in_block]);
            rest = &rest[in_block..];
        }
    }

    /// Sets world matrices from the local pose, whose axes must have been turned. Parents must come first.
    #[inline]
    fn compose_each(&mut self, bones: &Bones, root: &Affine, axes: &[Axes], each: &[BoneId]) {
        simd::dispatch(
            #[inline(always)]
            move || {
                // Slices of one length let one bounds check serve them all.
                let count = self.local.len();
                let (local, axes, inherit) = (&*self.local, &axes[..count], &self.inherit[..count]);
                let (parents, world) = (&bones.parents[..count], &mut self.world[..count]);
                for &bone in each {
                    world[bone] = compose(
                        world,
                        parents[bone],
                        root,
                        inherit[bone],
                        local[bone].matrix(&axes[bone]),
                    );
                }
            },
        );
    }

    /// For each bone whose angles changed, this does what [`Axes::new`] does.
    fn turn_axes(&self, axes: &mut [Axes], block: Range<usize>) {
        let (local, axes) = (&self.local[block.clone()], &mut axes[block]);
        vectorize!(simd => {
            let mut turned = 0;
            for (local, axes) in local.iter().zip(&mut *axes).rev() {
                let angles = local.angles();
                turned = turned << 1 | u64::from(!axes.are_at(angles));
                axes.angles = angles;
            }
            turn(simd, axes, turned);
        });
    }
}

/// Brings the directions of the axes that have a bit in `turned` to their angles.
#[inline(always)]
fn turn<S: Simd>(simd: S, axes: &mut [Axes], mut turned: u64) {
    while turned != 0 {
        let first = next_two(&mut turned);
        if turned == 0 {
            let (sines, cosines) = js::sin_cos_of(simd, 4, angles_of(simd, axes, first));
            return set_directions(axes, first, sines, cosines);
        }
        let second = next_two(&mut turned);
        let angles: f64x8<S> = angles_of(simd, axes, first).combine(angles_of(simd, axes, second));
        let (sines, cosines) = js::sin_cos_of(simd, 8, angles);
        let (sines, cosines) = (sines.split(), cosines.split());
        set_directions(axes, first, sines.0, cosines.0);
        set_directions(axes, second, sines.1, cosines.1);
    }
}

/// Takes the two lowest bits off, or the only one twice, and gives their positions.
#[inline(always)]
fn next_two(bits: &mut u64) -> [usize; 2] {
    let rest = *bits & (*bits - 1);
    let positions = [*bits, if rest == 0 { *bits } else { rest }];
    *bits = rest & rest.wrapping_sub(1);
    [positions[0].trailing_zeros() as usize, positions[1].trailing_zeros() as usize]
}

#[inline(always)]
fn angles_of<S: Simd>(simd: S, axes: &[Axes], [first, second]: [usize; 2]) -> f64x4<S> {
    f64x2::load_array(simd, axes[first].angles)
        .combine(f64x2::load_array(simd, axes[second].angles))
}

#[inline(always)]
fn set_directions<S: Simd>(
    axes: &mut [Axes],
    bones: [usize; 2],
    sines: f64x4<S>,
    cosines: f64x4<S>,
) {
    let (first, second) = cosines.interleave(sines);
    first.store_slice(axes[bones[0]].directions.as_flattened_mut());
    second.store_slice(axes[bones[1]].directions.as_flattened_mut());
}

/// A bone's world matrix from its local one. A root always inherits normally.
#[inline(always)]
pub(super) fn compose(
    worlds: &[Affine],
    parent: Option<BoneId>,
    root: &Affine,
    inherit: Inherit,
    local: Affine,
) -> Affine {
    match parent {
        Some(parent) => inherit.compose(&worlds[parent], local),
        None => *root * local,
    }
}
