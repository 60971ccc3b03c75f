//! Whom a marker concerns.

use std::cell::Cell;
use std::ops::{BitAnd, BitOr, BitOrAssign, Not, Range};

const BONES: Range<usize> = 1..80;
const SLOTS: Range<usize> = 80..128;

thread_local! {
    static NOW: Cell<Subjects> = const { Cell::new(Subjects::WHOLE) };
}

/// A set of bones and slots, and perhaps the instance as a whole. In a large rig several of a kind share a place, which
/// only makes the evidence less sharp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Subjects(u128);

impl Subjects {
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// The instance as a whole, or some part of it that is not known.
    pub const WHOLE: Self = Self(1);
    /// The full set.
    pub const ALL: Self = Self(u128::MAX);

    /// Every bone.
    pub const BONES: Self = Self((1 << BONES.end) - (1 << BONES.start));
    /// Every slot.
    pub const SLOTS: Self = Self(u128::MAX << SLOTS.start);

    /// The bones at these places in the document.
    pub fn bones(indices: impl IntoIterator<Item = usize>) -> Self {
        Self::among(BONES, indices)
    }

    /// The slots at these places in the document, with what they draw.
    pub fn slots(indices: impl IntoIterator<Item = usize>) -> Self {
        Self::among(SLOTS, indices)
    }

    fn among(bits: Range<usize>, indices: impl IntoIterator<Item = usize>) -> Self {
        Self(indices.into_iter().fold(0, |set, index| set | 1 << (bits.start + index % bits.len())))
    }

    /// Whether the two have a member in common.
    pub fn meets(self, other: Self) -> bool {
        self & other != Self::NONE
    }
}

impl BitOr for Subjects {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Subjects {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Subjects {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Subjects {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// Until it is dropped, markers concern its subjects. It holds those of the scope around it.
pub(crate) struct About(Subjects);

impl About {
    pub fn new(subjects: Subjects) -> Self {
        Self(NOW.replace(if subjects == Subjects::NONE { Subjects::WHOLE } else { subjects }))
    }

    pub fn now() -> Subjects {
        NOW.get()
    }
}

impl Drop for About {
    fn drop(&mut self) {
        NOW.set(self.0);
    }
}
