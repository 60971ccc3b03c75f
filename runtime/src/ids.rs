//! Typed indices into the tables of a rig.

use std::ops::{Index, IndexMut};

/// A position in one of a rig's tables.
pub(crate) trait Id: Copy {
    /// Loading refuses documents long before a table outgrows 32 bits.
    fn at(index: usize) -> Self;

    /// Appends `item` to `table` and returns its position.
    fn push<T>(table: &mut Vec<T>, item: T) -> Self {
        table.push(item);
        Self::at(table.len() - 1)
    }

    /// The first `count` positions.
    fn all(count: usize) -> impl ExactSizeIterator<Item = Self> + Clone {
        (0..count).map(Self::at)
    }
}

/// Lets a type that has an `index` method index slices and vectors.
macro_rules! index_by {
    ($name:ident) => {
        $crate::ids::index_by!($name, [T]);
        $crate::ids::index_by!($name, Vec<T>);
    };
    ($name:ident, $table:ty) => {
        impl<T> Index<$name> for $table {
            type Output = T;

            #[inline]
            fn index(&self, id: $name) -> &T {
                &self[id.index()]
            }
        }

        impl<T> IndexMut<$name> for $table {
            #[inline]
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.index()]
            }
        }
    };
}
pub(crate) use index_by;

macro_rules! ids {
    ($($(#[$doc:meta])* $vis:vis $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis struct $name(u32);

        impl $name {
            /// The position in document order, from 0.
            #[inline]
            $vis fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Id for $name {
            #[inline]
            fn at(index: usize) -> Self {
                Self(index as u32)
            }
        }

        index_by!($name);
    )*};
}

ids! {
    /// A host gets it within a [handle](crate::handle), which the crate exports under this name.
    pub(crate) BoneId;
    /// Likewise.
    pub(crate) SlotId;
    pub(crate) AnimationId;
    pub(crate) AttachmentId;
    /// A bus that can be muted. The first one is the master.
    pub(crate) BusId;
    /// The keyable values of a constraint. Constraints that share an id share them.
    pub(crate) ConstraintId;
    /// The offsets that deform timelines write for one entry.
    pub(crate) DeformId;
    /// The particle state of one slot.
    pub(crate) EmitterId;
    /// An attachment name on a slot, which each skin may fill with another attachment.
    pub(crate) EntryId;
    pub(crate) EventId;
    pub(crate) FaceId;
    /// The frame counter that sequence timelines write for one entry.
    pub(crate) CounterId;
    /// An input of one state machine.
    pub(crate) InputId;
    pub(crate) MachineId;
    pub(crate) ScriptId;
    pub(crate) SkinId;
    pub(crate) SoundId;
    pub(crate) StateId;
    pub(crate) TextureId;
    /// The number that sliders and sequences read for an input id, whichever machine wrote it last.
    pub(crate) VariableId;
}
