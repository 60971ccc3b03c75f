//! Local poses and world matrices of bones.

use std::ops::Range;

use super::solver::Workspace;
use crate::ids::{BoneId, Id};
use crate::math::{Axes, Inherit};
use crate::rig::RigData;
use crate::rig::skeleton::Bones;
use crate::save::state;
use crate::{Affine, Transform, js, simd};

/// How many bones have their sines and cosines taken together.
const BLOCK: usize = 32;

#[derive(Debug)]
pub(crate) struct BonePoses {
    /// What animations, scripts and the host made of the setup pose. Constraints work on a copy.
    pub local: Vec<Transform>,
    pub inherit: Vec<Inherit>,
    /// An inactive bone keeps the last one it had.
    pub world: Vec<Affine>,
    /// Kept from frame to frame, so that a bone that did not turn needs no trigonometry.
    pub(super) axes: Vec<Axes>,
    pub(super) workspace: Workspace,
    turns: Box<Turns>,
}

/// Room for the bones of one block that have turned.
#[derive(Clone, Debug, Default)]
#[repr(C, align(64))]
struct Turns {
    angles: [[f64; 2]; BLOCK],
    sines: [[f64; 2]; BLOCK],
    cosines: [[f64; 2]; BLOCK],
    bones: [u8; BLOCK],
}

state! {
    BonePoses, (rig) {
        saved: local[rig.bones.info.len()], inherit[rig.bones.info.len()], world[rig.bones.info.len()];
        cached: axes = rig.bones.setup_axes.clone(), workspace = Workspace::default(), turns = Box::default();
    }
}

impl BonePoses {
    pub fn new(rig: &RigData) -> Self {
        let count = rig.bones.info.len();
        Self {
            local: rig.bones.setup.clone(),
            inherit: rig.bones.setup_inherit.clone(),
            world: vec![Affine::IDENTITY; count],
            axes: rig.bones.setup_axes.clone(),
            workspace: Workspace::default(),
            turns: Box::default(),
        }
    }

    pub fn reset(&mut self, bones: &Bones) {
        self.local.copy_from_slice(&bones.setup);
        self.inherit.copy_from_slice(&bones.setup_inherit);
    }

    /// Works out the world matrices of a rig without constraints.
    pub fn solve(&mut self, bones: &Bones, active: &[bool], root: Affine) {
        for block in blocks(self.local.len()) {
            self.turn_axes(block.clone());
            self.compose_each(bones, &root, block.map(BoneId::at).filter(|&bone| active[bone]));
        }
    }

    /// Sets world matrices from the local pose, whose axes must have been turned. Parents must come first.
    #[inline]
    pub(super) fn compose_each(
        &mut self,
        bones: &Bones,
        root: &Affine,
        each: impl Iterator<Item = BoneId>,
    ) {
        // Slices of one length let one bounds check serve them all.
        let count = self.local.len();
        let (local, axes, inherit) =
            (&self.local[..count], &self.axes[..count], &self.inherit[..count]);
        let (parents, world) = (&bones.parents[..count], &mut self.world[..count]);
        simd::dispatch(
            #[inline(always)]
            move || {
                for bone in each {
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

    /// Brings every bone's axes to the angles of its local pose.
    pub(super) fn turn_all_axes(&mut self) {
        blocks(self.local.len()).for_each(|block| self.turn_axes(block));
    }

    /// For each bone whose angles changed, this does what [`Axes::new`] does.
    fn turn_axes(&mut self, block: Range<usize>) {
        let (local, axes) = (&self.local[block.clone()], &mut self.axes[block]);
        let Turns { angles, sines, cosines, bones } = &mut *self.turns;
        simd::dispatch(
            #[inline(always)]
            move || {
                // Every bone is written down, and one that did not turn is written over. That takes no branch.
                let mut count = 0;
                for (index, (local, axes)) in local.iter().zip(&*axes).enumerate() {
                    (angles[count % BLOCK], bones[count % BLOCK]) = (local.angles(), index as u8);
                    count += usize::from(!axes.are_at(local.angles()));
                }
                js::sin_cos_each(
                    2 * count,
                    angles.as_flattened(),
                    sines.as_flattened_mut(),
                    cosines.as_flattened_mut(),
                );
                for at in 0..count.min(BLOCK) {
                    axes[usize::from(bones[at])] = Axes::of(angles[at], sines[at], cosines[at]);
                }
            },
        );
    }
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

fn blocks(count: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count).step_by(BLOCK).map(move |start| start..count.min(start + BLOCK))
}
