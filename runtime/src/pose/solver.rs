//! The bone tree as constraints see it.
//!
//! By the format's rules, all world matrices are computed first, and whenever a constraint moves a bone, everything
//! below it is computed again. That takes quadratic time on a chain of constraints. The solver gives the same numbers
//! in linear time: it marks such bones as stale, and computes a bone only when it is read or the frame ends.
//!
//! Likewise, the local values that match a changed world matrix are worked out only if something reads them.

use super::bones::BonePoses;
use crate::ids::{BoneId, Id};
use crate::math::{Axes, Inherit};
use crate::rig::skeleton::Bones;
use crate::{Affine, Transform};

/// What the solver keeps besides the pose. It means nothing between frames.
#[derive(Clone, Debug, Default)]
pub(super) struct Workspace {
    /// The local pose as constraints have changed it.
    applied: Vec<Transform>,
    /// A stale bone's active descendants are all stale too.
    is_stale: Vec<bool>,
    /// Whether `applied` has yet to take the values that lead from the first matrix of `edits` to the second.
    is_edited: Vec<bool>,
    edits: Vec<[Affine; 2]>,
    stack: Vec<BoneId>,
}

pub(crate) struct Solver<'a> {
    pub bones: &'a Bones,
    pub root: Affine,
    active: &'a [bool],
    poses: &'a mut BonePoses,
}

impl<'a> Solver<'a> {
    pub fn new(
        bones: &'a Bones,
        active: &'a [bool],
        root: Affine,
        poses: &'a mut BonePoses,
    ) -> Self {
        poses.turn_all_axes();
        let (workspace, count) = (&mut poses.workspace, active.len());
        workspace.applied.clone_from(&poses.local);
        active.clone_into(&mut workspace.is_stale);
        workspace.is_edited.clear();
        workspace.is_edited.resize(count, false);
        workspace.edits.resize(count, [Affine::IDENTITY; 2]);
        Self { bones, root, active, poses }
    }

    /// Computes whatever is still stale.
    pub fn finish(mut self) {
        for bone in BoneId::all(self.active.len()) {
            if self.poses.workspace.is_stale[bone] {
                self.rebuild(bone);
            }
        }
    }

    #[inline]
    pub fn world(&mut self, bone: BoneId) -> Affine {
        if self.poses.workspace.is_stale[bone] {
            self.refresh(bone);
        }
        self.poses.world[bone]
    }

    /// All world matrices, of which only those of `needed` are sure to be up to date.
    pub fn worlds(&mut self, needed: impl Iterator<Item = BoneId>) -> &[Affine] {
        for bone in needed {
            self.world(bone);
        }
        &self.poses.world
    }

    pub fn parent_world(&mut self, bone: BoneId) -> Affine {
        self.bones.parents[bone].map_or(self.root, |parent| self.world(parent))
    }

    /// The bone's length as its world matrix scales it.
    pub fn length(&mut self, bone: BoneId) -> f64 {
        self.bones.info[bone].length * self.world(bone).scale_x()
    }

    /// The local values from which the bone's world matrix is computed. After a change, [rebuild](Self::rebuild) or
    /// [invalidate](Self::invalidate) the bone.
    #[inline]
    pub fn applied(&mut self, bone: BoneId) -> &mut Transform {
        let workspace = &mut self.poses.workspace;
        if std::mem::take(&mut workspace.is_edited[bone]) {
            let [parent, world] = &workspace.edits[bone];
            let inherit =
                self.bones.parents[bone].map_or(Inherit::Normal, |_| self.poses.inherit[bone]);
            workspace.applied[bone].solve(parent, world, inherit);
        }
        &mut workspace.applied[bone]
    }

    /// Computes a bone's world matrix now, and leaves its descendants as they are. Its parent must not be stale.
    #[inline]
    pub fn rebuild(&mut self, bone: BoneId) {
        let applied = *self.applied(bone);
        let (angles, known) = (applied.angles(), &self.poses.axes[bone]);
        let local = applied.matrix(&if known.are_at(angles) { *known } else { Axes::new(angles) });
        self.poses.compose(bone, self.bones.parents[bone], &self.root, local);
        self.poses.workspace.is_stale[bone] = false;
    }

    /// Replaces the world matrix of a bone that is not stale. The next rebuild undoes that, unless it is
    /// [synced](Self::sync).
    pub fn set_world(&mut self, bone: BoneId, world: Affine) {
        self.poses.world[bone] = world;
    }

    /// Makes a bone's local values match its world matrix, so that it keeps its place when an ancestor moves.
    pub fn sync(&mut self, bone: BoneId) {
        let edit = [self.parent_world(bone), self.poses.world[bone]];
        self.poses.workspace.edits[bone] = edit;
        self.poses.workspace.is_edited[bone] = true;
    }

    /// Puts a bone at `world` for good, and has its descendants follow.
    pub fn place(&mut self, bone: BoneId, world: Affine) {
        self.set_world(bone, world);
        self.sync(bone);
        self.invalidate_children(bone);
    }

    pub fn invalidate_children(&mut self, bone: BoneId) {
        self.bones.children(bone).for_each(|child| self.invalidate(child));
    }

    /// Has a bone and its descendants computed again from their local values.
    pub fn invalidate(&mut self, bone: BoneId) {
        let Workspace { is_stale, stack, .. } = &mut self.poses.workspace;
        let mut next = Some(bone);
        while let Some(bone) = next {
            if self.active[bone] && !is_stale[bone] {
                is_stale[bone] = true;
                stack.extend(self.bones.children(bone));
            }
            next = stack.pop();
        }
    }

    /// Computes a stale bone, after its stale ancestors.
    fn refresh(&mut self, bone: BoneId) {
        let Workspace { is_stale, stack, .. } = &mut self.poses.workspace;
        let ancestors =
            std::iter::successors(self.bones.parents[bone], |&bone| self.bones.parents[bone]);
        stack.extend(ancestors.take_while(|&ancestor| is_stale[ancestor]));
        while let Some(ancestor) = self.poses.workspace.stack.pop() {
            self.rebuild(ancestor);
        }
        self.rebuild(bone);
    }
}
