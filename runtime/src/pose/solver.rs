//! The bone tree as constraints see it.
//!
//! By the format's rules, all world matrices are computed first, and whenever a constraint moves a bone, everything
//! below it is computed again. That takes quadratic time on a chain of constraints. The solver gives the same numbers
//! in linear time: it marks such bones as stale, and computes a bone only when it is read or the frame ends.
//!
//! Likewise, the local values that match a changed world matrix are worked out only if something reads them.

use std::ops::Range;

use super::bones::{BonePoses, compose};
use super::workspace::Workspace;
use crate::ids::BoneId;
use crate::math::{Axes, Inherit};
use crate::rig::RigData;
use crate::rig::outfit::Outfit;
use crate::rig::skeleton::Bones;
use crate::{Affine, Transform, js};

/// Where the local values of a bone are, as constraints have left them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    /// In the pose: no constraint has touched them.
    Pose,
    /// In [`Node::applied`].
    Applied,
    /// Those of the pose, once they are made to lead from [`Node::edit_parent`] to [`Node::edit_world`].
    EditOfPose,
    /// Likewise, from those in [`Node::applied`].
    EditOfApplied,
}

/// Where one bone stands. These are read and reset all the time, so they are kept close together.
#[derive(Clone, Copy, Debug)]
pub(super) struct Status {
    /// A stale bone's active descendants are all stale too.
    is_stale: bool,
    source: Source,
}

/// What constraints have made of one bone.
#[derive(Clone, Debug)]
pub(super) struct Node {
    applied: Transform,
    /// The last that were worked out for `applied`.
    axes: Axes,
    /// The parent's world matrix and the bone's own, as they were at its last [sync](Solver::sync).
    edit_parent: Affine,
    edit_world: Affine,
}

/// Its slices go by bone. They have one length, so that one bounds check serves them all.
pub(crate) struct Solver<'a> {
    pub bones: &'a Bones,
    pub root: Affine,
    outfit: &'a Outfit,
    parents: &'a [Option<BoneId>],
    local: &'a [Transform],
    axes: &'a [Axes],
    inherit: &'a [Inherit],
    world: &'a mut [Affine],
    statuses: &'a mut [Status],
    nodes: &'a mut [Node],
    stack: &'a mut Vec<BoneId>,
}

impl<'a> Solver<'a> {
    /// Computes the bones that no constraint can move, and leaves the others stale.
    #[inline(always)]
    pub fn new(
        rig: &'a RigData,
        outfit: &'a Outfit,
        root: Affine,
        poses: &'a mut BonePoses,
        Workspace { axes, statuses, nodes, stack, .. }: &'a mut Workspace,
    ) -> Self {
        poses.solve_free(&rig.bones, outfit, &root, axes);
        let BonePoses { local, inherit, world } = poses;
        let count = local.len();
        if nodes.len() < count {
            let (edit_parent, edit_world) = (Affine::IDENTITY, Affine::IDENTITY);
            nodes.resize(count, Node { applied: local[0], axes: axes[0], edit_parent, edit_world });
        }
        statuses.clear();
        statuses.resize(count, Status { is_stale: false, source: Source::Pose });
        let statuses = &mut statuses[..count];
        outfit.constrained_bones.iter().for_each(|&bone| statuses[bone].is_stale = true);
        Self {
            bones: &rig.bones,
            root,
            outfit,
            parents: &rig.bones.parents[..count],
            local,
            axes: &axes[..count],
            inherit: &inherit[..count],
            world: &mut world[..count],
            statuses,
            nodes: &mut nodes[..count],
            stack,
        }
    }

    /// Computes whatever is still stale.
    #[inline(always)]
    pub fn finish(mut self) {
        for &bone in &self.outfit.constrained_bones {
            if self.statuses[bone].is_stale {
                self.rebuild(bone);
            }
        }
    }

    #[inline(always)]
    pub fn world(&mut self, bone: BoneId) -> Affine {
        if self.statuses[bone].is_stale {
            self.refresh(bone);
        }
        self.world[bone]
    }

    /// [`Self::world`] for a loop that goes down a chain, where most bones are stale and their parents are not.
    #[inline(always)]
    pub fn next_world(&mut self, bone: BoneId) -> Affine {
        if self.statuses[bone].is_stale {
            self.parent_world(bone);
            return self.rebuild(bone);
        }
        self.world[bone]
    }

    /// All world matrices, of which only those of `needed` are sure to be up to date.
    #[inline(always)]
    pub fn worlds(&mut self, needed: impl Iterator<Item = BoneId>) -> &[Affine] {
        for bone in needed {
            self.world(bone);
        }
        self.world
    }

    #[inline(always)]
    pub fn parent_world(&mut self, bone: BoneId) -> Affine {
        match self.parents[bone] {
            Some(parent) => self.world(parent),
            None => self.root,
        }
    }

    /// The bone's length as its world matrix scales it.
    #[inline(always)]
    pub fn length(&mut self, bone: BoneId) -> f64 {
        shared!("a bone's length in the world", "ik.two-bone.solve" "ik.one-bone.stretch");
        self.bones.info[bone].length * self.next_world(bone).scale_x()
    }

    /// The [length](Self::length) of each bone.
    #[inline(always)]
    pub fn lengths(&mut self, bones: &[BoneId], lengths: &mut Vec<f64>) {
        rule!("path.spacing");
        lengths.clear();
        for bones in bones.chunks(js::LANES) {
            for &bone in bones {
                self.next_world(bone);
            }
            let scales = js::lengths(bones.iter().map(|&bone| [self.world[bone].x_axis()]));
            lengths.extend(
                bones
                    .iter()
                    .zip(&scales)
                    .map(|(&bone, [scale])| self.bones.info[bone].length * scale),
            );
        }
    }

    /// Takes the sines together that rebuilding these bones will need, whose [applied](Self::applied) angles have just
    /// changed. It changes no result. There are at most [`js::LANES`] of them.
    #[inline(always)]
    pub fn turn(&mut self, bones: impl Iterator<Item = BoneId> + Clone) {
        let ([mut angles, mut sines, mut cosines], mut count) = ([[[0.0; 2]; js::LANES]; 3], 0);
        for (angles, bone) in angles.iter_mut().zip(bones.clone()) {
            *angles = self.nodes[bone].applied.angles();
            count += 2;
        }
        js::sin_cos_each(
            count,
            angles.as_flattened(),
            sines.as_flattened_mut(),
            cosines.as_flattened_mut(),
        );
        for (lane, bone) in (0..js::LANES).zip(bones) {
            self.nodes[bone].axes = Axes::of(angles[lane], sines[lane], cosines[lane]);
        }
    }

    /// The local values from which the bone's world matrix is computed. After a change, [rebuild](Self::rebuild) or
    /// [invalidate](Self::invalidate) the bone.
    #[inline(always)]
    pub fn applied(&mut self, bone: BoneId) -> &mut Transform {
        match self.statuses[bone].source {
            Source::Applied => {}
            Source::Pose => {
                (self.nodes[bone].applied, self.statuses[bone].source) =
                    (self.local[bone], Source::Applied);
            }
            Source::EditOfPose | Source::EditOfApplied => self.work_out_applied(bone),
        }
        &mut self.nodes[bone].applied
    }

    #[inline(never)]
    fn work_out_applied(&mut self, bone: BoneId) {
        about!(bones: [bone]);
        rule!("constraint.sync");
        let Node { applied, edit_parent, edit_world, .. } = &mut self.nodes[bone];
        if std::mem::replace(&mut self.statuses[bone].source, Source::Applied) == Source::EditOfPose
        {
            *applied = self.local[bone];
        }
        rule!("constraint.sync.inherit", if self.parents[bone].is_none() && self.inherit[bone] != Inherit::Normal);
        let inherit = self.parents[bone].map_or(Inherit::Normal, |_| self.inherit[bone]);
        applied.solve(edit_parent, edit_world, inherit);
    }

    /// Computes a bone's world matrix now, and leaves its descendants as they are. Its parent must not be stale.
    #[inline(always)]
    pub fn rebuild(&mut self, bone: BoneId) -> Affine {
        let local = match self.statuses[bone].source {
            Source::Pose => self.local[bone].matrix(&self.axes[bone]),
            _ => self.applied_matrix(bone),
        };
        let world = compose(self.world, self.parents[bone], &self.root, self.inherit[bone], local);
        (self.world[bone], self.statuses[bone].is_stale) = (world, false);
        world
    }

    #[inline(always)]
    fn applied_matrix(&mut self, bone: BoneId) -> Affine {
        let angles = self.applied(bone).angles();
        if !self.nodes[bone].axes.are_at(angles) {
            self.work_out_axes(bone);
        }
        self.nodes[bone].applied.matrix(&self.nodes[bone].axes)
    }

    #[inline(never)]
    fn work_out_axes(&mut self, bone: BoneId) {
        let (known, angles) = (self.axes[bone], self.nodes[bone].applied.angles());
        self.nodes[bone].axes = if known.are_at(angles) { known } else { Axes::new(angles) };
    }

    /// Replaces the world matrix of a bone that is not stale. The next rebuild undoes that, unless it is
    /// [synced](Self::sync).
    #[inline(always)]
    pub fn set_world(&mut self, bone: BoneId, world: Affine) {
        self.world[bone] = world;
    }

    /// Makes a bone's local values match its world matrix, so that it keeps its place when an ancestor moves.
    #[inline(always)]
    pub fn sync(&mut self, bone: BoneId) {
        self.sync_to(bone, self.world[bone]);
    }

    #[inline(always)]
    fn sync_to(&mut self, bone: BoneId, world: Affine) {
        let parent = self.parents[bone];
        if let Some(parent) = parent {
            self.world(parent);
        }
        let node = &mut self.nodes[bone];
        node.edit_parent = *parent.map_or(&self.root, |parent| &self.world[parent]);
        node.edit_world = world;
        let status = &mut self.statuses[bone];
        status.source = match status.source {
            Source::Pose | Source::EditOfPose => Source::EditOfPose,
            Source::Applied | Source::EditOfApplied => Source::EditOfApplied,
        };
    }

    /// Puts a bone at `world` for good, and has its descendants follow.
    #[inline(always)]
    pub fn place(&mut self, bone: BoneId, world: Affine) {
        self.set_world(bone, world);
        self.sync_to(bone, world);
        self.invalidate_children(bone);
    }

    #[inline(always)]
    pub fn invalidate_children(&mut self, bone: BoneId) {
        self.invalidate_each(self.bones.lineage.below(bone));
    }

    /// Has a bone and its descendants computed again from their local values.
    #[inline(always)]
    pub fn invalidate(&mut self, bone: BoneId) {
        self.invalidate_each(self.bones.lineage.span(bone));
    }

    #[inline(always)]
    fn invalidate_each(&mut self, numbers: Range<u32>) {
        self.bones.lineage.walk(numbers, |bone| {
            let status = &mut self.statuses[bone];
            let is_new = !status.is_stale && self.outfit.active_bones[bone];
            about!(bones: [bone]);
            rule!("constraint.order", if is_new && status.source != Source::Pose);
            status.is_stale |= is_new;
            is_new
        });
    }

    /// Computes a stale bone, after its stale ancestors.
    #[inline(never)]
    fn refresh(&mut self, mut bone: BoneId) {
        while let Some(parent) = self.parents[bone].filter(|&parent| self.statuses[parent].is_stale)
        {
            self.stack.push(bone);
            bone = parent;
        }
        loop {
            self.rebuild(bone);
            let Some(child) = self.stack.pop() else { return };
            bone = child;
        }
    }
}
