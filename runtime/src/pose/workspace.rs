//! The memory in which world matrices are worked out.
//!
//! It is several times the size of the pose, and no result depends on what it held before. So each thread has one, which
//! stays in the cache while a crowd goes through it.

use std::cell::Cell;

use super::solver::{Node, Status};
use crate::hooks::PROBED;
use crate::ids::BoneId;
use crate::math::Axes;
use crate::rig::skeleton::Bones;

thread_local! {
    static IDLE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
}

#[derive(Default)]
pub(crate) struct Workspace {
    /// The address of the bones that `axes` were last used for.
    user: usize,
    /// By bone. They are kept, so that a bone at the same angles as last time needs no trigonometry.
    pub(super) axes: Vec<Axes>,
    pub(super) statuses: Vec<Status>,
    pub(super) nodes: Vec<Node>,
    pub(super) stack: Vec<BoneId>,
}

impl Workspace {
    /// Lends this thread's to `work`.
    #[inline(always)]
    pub fn with(bones: &Bones, work: impl FnOnce(&mut Self)) {
        // A thread that is ending may have dropped its own. The harness's build varies the sines from run to run.
        let idle = IDLE.try_with(Cell::take).ok().flatten().filter(|_| !PROBED);
        let mut workspace = idle.unwrap_or_default();
        let user = std::ptr::from_ref(bones).addr();
        if (workspace.user, workspace.axes.len()) != (user, bones.setup_axes.len()) {
            workspace.user = user;
            workspace.axes.clone_from(&bones.setup_axes);
        }
        work(&mut workspace);
        _ = IDLE.try_with(|idle| idle.set(Some(workspace)));
    }
}
