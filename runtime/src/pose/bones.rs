//! Local poses and world matrices of bones.

use std::ops::Range;

use super::solver::Workspace;
use crate::ids::{BoneId, Id};
use crate::math::{Axes, Inherit};
use crate::rig::RigData;
use crate::rig::skeleton::Bones;
use crate::{Affine, Transform, js, simd};

/// How many bones have their sines and cosines taken together.
const BLOCK: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct BonePoses {
    /// What animations, scripts and the host made of the setup pose. Constraints work on a copy.
    pub local: Vec<Transform>,
    pub inherit: Vec<Inherit>,
    /// An inactive bone keeps the last one it had.
    pub world: Vec<Affine>,
    /// Kept from frame to frame, so that a bone that did not turn needs no trigonometry.
    pub(super) axes: Vec<Axes>,
    pub(super) workspace: Workspace,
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
            simd::dispatch(
                #[inline(always)]
                || {
                    for bone in block.map(BoneId::at).filter(|&bone| active[bone]) {
                        let local = self.local[bone].matrix(&self.axes[bone]);
                        self.compose(bone, bones.parents[bone], &root, local);
                    }
                },
            );
        }
    }

    /// Sets a bone's world matrix from its local one. A root always inherits normally.
    #[inline(always)]
    pub(super) fn compose(
        &mut self,
        bone: BoneId,
        parent: Option<BoneId>,
        root: &Affine,
        local: Affine,
    ) {
        self.world[bone] = match parent {
            Some(parent) => self.inherit[bone].compose(&self.world[parent], local),
            None => *root * local,
        };
    }

    /// Brings every bone's axes to the angles of its local pose.
    pub(super) fn turn_all_axes(&mut self) {
        blocks(self.local.len()).for_each(|block| self.turn_axes(block));
    }

    /// For each bone whose angles changed, this does what [`Axes::new`] does.
    fn turn_axes(&mut self, block: Range<usize>) {
        let (local, axes) = (&self.local[block.clone()], &mut self.axes[block]);
        let (mut turned, mut angles, mut count) = ([0_u8; BLOCK], [[0.0; 2]; BLOCK], 0);
        for (index, (local, axes)) in (0..).zip(local.iter().zip(&*axes)) {
            // Writing first and counting afterwards spares a branch that no processor predicts.
            (turned[count], angles[count]) = (index, local.angles());
            count += usize::from(!axes.are_at(angles[count]));
        }
        if count == 0 {
            return;
        }
        let (mut sines, mut cosines) = ([[0.0; 2]; BLOCK], [[0.0; 2]; BLOCK]);
        js::sin_cos_each(
            angles[..count].as_flattened(),
            sines[..count].as_flattened_mut(),
            cosines[..count].as_flattened_mut(),
        );
        for (lane, &index) in turned[..count].iter().enumerate() {
            axes[usize::from(index)] =
                Axes { angles: angles[lane], sines: sines[lane], cosines: cosines[lane] };
        }
    }
}

fn blocks(count: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count).step_by(BLOCK).map(move |start| start..count.min(start + BLOCK))
}
