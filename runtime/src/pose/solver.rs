//! The bone tree as constraints see it.
//!
//! By the format's rules, all world matrices are computed first, and whenever a constraint moves a bone, everything
//! below it is computed again. That takes quadratic time on a chain of constraints. The solver gives the same numbers
//! in linear time: it marks such bones as stale, and computes a bone only when it is read or the frame ends.
//!
//! Likewise, the local values that match a changed world matrix are worked out only if something reads them.

use super::bones::{BonePoses, compose};
use crate::ids::BoneId;
use crate::math::{Axes, Inherit};
use crate::rig::RigData;
use crate::rig::outfit::Outfit;
use crate::rig::skeleton::Bones;
use crate::{Affine, Transform};

/// Where the local values of a bone are, as constraints have left them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    /// In the pose: no constraint has touched them.
    Pose,
    /// In [`Workspace::applied`].
    Applied,
    /// Those of the pose, once they are made to lead from the first matrix in [`Workspace::edits`] to the second.
    EditOfPose,
    /// Likewise, from those in [`Workspace::applied`].
    EditOfApplied,
}

/// What the solver keeps besides the pose. It means nothing between frames.
#[derive(Clone, Debug, Default)]
pub(super) struct Workspace {
    /// A stale bone's active descendants are all stale too.
    is_stale: Vec<bool>,
    sources: Vec<Source>,
    applied: Vec<Transform>,
    edits: Vec<[Affine; 2]>,
    stack: Vec<BoneId>,
}

pub(crate) struct Solver<'a> {
    pub bones: &'a Bones,
    pub root: Affine,
    outfit: &'a Outfit,
    poses: &'a mut BonePoses,
}

impl<'a> Solver<'a> {
    /// Computes the bones that no constraint can move, and leaves the others stale.
    pub fn new(
        rig: &'a RigData,
        outfit: &'a Outfit,
        root: Affine,
        poses: &'a mut BonePoses,
    ) -> Self {
        poses.turn_all_axes();
        poses.compose_each(&rig.bones, &root, outfit.free_bones.iter().copied());
        let Workspace { is_stale, sources, applied, edits, .. } = &mut poses.workspace;
        if applied.is_empty() {
            applied.clone_from(&poses.local);
            edits.resize(applied.len(), [Affine::IDENTITY; 2]);
            is_stale.resize(applied.len(), false);
            sources.resize(applied.len(), Source::Pose);
        }
        sources.fill(Source::Pose);
        outfit.constrained_bones.iter().for_each(|&bone| is_stale[bone] = true);
        Self { bones: &rig.bones, root, outfit, poses }
    }

    /// Computes whatever is still stale.
    pub fn finish(mut self) {
        for &bone in &self.outfit.constrained_bones {
            if self.poses.workspace.is_stale[bone] {
                self.rebuild(bone);
            }
        }
    }

    #[inline(always)]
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

    #[inline]
    pub fn parent_world(&mut self, bone: BoneId) -> Affine {
        self.bones.parents[bone].map_or(self.root, |parent| self.world(parent))
    }

    /// The bone's length as its world matrix scales it.
    #[inline]
    pub fn length(&mut self, bone: BoneId) -> f64 {
        self.bones.info[bone].length * self.world(bone).scale_x()
    }

    /// The local values from which the bone's world matrix is computed. After a change, [rebuild](Self::rebuild) or
    /// [invalidate](Self::invalidate) the bone.
    #[inline]
    pub fn applied(&mut self, bone: BoneId) -> &mut Transform {
        let Workspace { sources, applied, edits, .. } = &mut self.poses.workspace;
        let (source, applied) =
            (std::mem::replace(&mut sources[bone], Source::Applied), &mut applied[bone]);
        if matches!(source, Source::Pose | Source::EditOfPose) {
            *applied = self.poses.local[bone];
        }
        if matches!(source, Source::EditOfPose | Source::EditOfApplied) {
            let [parent, world] = &edits[bone];
            applied.solve(
                parent,
                world,
                self.bones.parents[bone].map_or(Inherit::Normal, |_| self.poses.inherit[bone]),
            );
        }
        applied
    }

    /// Computes a bone's world matrix now, and leaves its descendants as they are. Its parent must not be stale.
    #[inline(always)]
    pub fn rebuild(&mut self, bone: BoneId) {
        let local = match self.poses.workspace.sources[bone] {
            Source::Pose => self.poses.local[bone].matrix(&self.poses.axes[bone]),
            _ => self.applied_matrix(bone),
        };
        let BonePoses { world, inherit, workspace, .. } = &mut *self.poses;
        world[bone] = compose(world, self.bones.parents[bone], &self.root, inherit[bone], local);
        workspace.is_stale[bone] = false;
    }

    #[inline(never)]
    fn applied_matrix(&mut self, bone: BoneId) -> Affine {
        let known = self.poses.axes[bone];
        let applied = self.applied(bone);
        let angles = applied.angles();
        applied.matrix(&if known.are_at(angles) { known } else { Axes::new(angles) })
    }

    /// Replaces the world matrix of a bone that is not stale. The next rebuild undoes that, unless it is
    /// [synced](Self::sync).
    pub fn set_world(&mut self, bone: BoneId, world: Affine) {
        self.poses.world[bone] = world;
    }

    /// Makes a bone's local values match its world matrix, so that it keeps its place when an ancestor moves.
    #[inline]
    pub fn sync(&mut self, bone: BoneId) {
        let edit = [self.parent_world(bone), self.poses.world[bone]];
        self.poses.workspace.edits[bone] = edit;
        let source = &mut self.poses.workspace.sources[bone];
        *source = match source {
            Source::Pose | Source::EditOfPose => Source::EditOfPose,
            Source::Applied | Source::EditOfApplied => Source::EditOfApplied,
        };
    }

    /// Puts a bone at `world` for good, and has its descendants follow.
    #[inline]
    pub fn place(&mut self, bone: BoneId, world: Affine) {
        self.set_world(bone, world);
        self.sync(bone);
        self.invalidate_children(bone);
    }

    #[inline]
    pub fn invalidate_children(&mut self, bone: BoneId) {
        self.bones.children(bone).for_each(|child| self.invalidate(child));
    }

    /// Has a bone and its descendants computed again from their local values.
    #[inline]
    pub fn invalidate(&mut self, bone: BoneId) {
        if !self.poses.workspace.is_stale[bone] {
            self.invalidate_tree(bone);
        }
    }

    fn invalidate_tree(&mut self, bone: BoneId) {
        let Workspace { is_stale, stack, .. } = &mut self.poses.workspace;
        let mut next = Some(bone);
        while let Some(bone) = next {
            if self.outfit.active_bones[bone] && !is_stale[bone] {
                is_stale[bone] = true;
                stack.extend(self.bones.children(bone));
            }
            next = stack.pop();
        }
    }

    /// Computes a stale bone, after its stale ancestors.
    #[inline(never)]
    fn refresh(&mut self, mut bone: BoneId) {
        while let Some(parent) =
            self.bones.parents[bone].filter(|&parent| self.poses.workspace.is_stale[parent])
        {
            self.poses.workspace.stack.push(bone);
            bone = parent;
        }
        loop {
            self.rebuild(bone);
            let Some(child) = self.poses.workspace.stack.pop() else { return };
            bone = child;
        }
    }
}
