//! The ids that a host holds. Unlike the crate's own [indices](crate::ids), each knows its rig.

use std::fmt;
use std::ops::{Index, IndexMut};
use std::sync::atomic::{AtomicU32, Ordering};

use crate::ids;

/// Tells a rig, or a state machine of one, from every other that the process loads, even from the same bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RigKey(u32);

impl RigKey {
    pub fn unique() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident($id:ident), $make:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// It is good for the rig that gave it and for that rig's clones. An instance of any other rig answers it with
        /// [`Error::ForeignId`](crate::Error::ForeignId), even if both were loaded from one file.
        ///
        /// In brackets it is only its [`index`](Self::index), so that it serves your own lists too. A slice knows no rig,
        /// so there another rig's handle gives the item at that position, or panics if there is none.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name {
            pub(crate) owner: RigKey,
            pub(crate) id: ids::$id,
        }

        impl $name {
            /// The position in document order, from 0.
            #[inline]
            pub fn index(self) -> usize {
                self.id.index()
            }
        }

        impl RigKey {
            #[inline]
            pub fn $make(self, id: ids::$id) -> $name {
                $name { owner: self, id }
            }
        }

        /// Leaves out the rig, whose key differs from run to run.
        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.id.fmt(f)
            }
        }

        ids::index_by!($name);
    )*};
}

handles! {
    /// A bone of a [`Rig`](crate::Rig). It indexes [`Rig::bones`](crate::Rig::bones).
    BoneHandle(BoneId), bone;
    /// A slot of a [`Rig`](crate::Rig). It indexes [`Rig::slots`](crate::Rig::slots).
    SlotHandle(SlotId), slot;
    /// An animation of a [`Rig`](crate::Rig), from [`Rig::find_animation`](crate::Rig::find_animation).
    AnimationHandle(AnimationId), animation;
    /// A skin of a [`Rig`](crate::Rig), from [`Rig::find_skin`](crate::Rig::find_skin).
    SkinHandle(SkinId), skin;
    /// A constraint of a [`Rig`](crate::Rig). It indexes [`Rig::constraints`](crate::Rig::constraints).
    ConstraintHandle(ConstraintId), constraint;
    /// An input of one state machine, from [`MachineInfo::find_input`](crate::MachineInfo::find_input). It indexes
    /// [`MachineInfo::inputs`](crate::MachineInfo::inputs), and is foreign to every other state machine.
    InputHandle(InputId), input;
}
