//! The bones, numbered so that each has its descendants right after it.

use std::ops::Range;

use crate::ids::{BoneId, Id};

#[derive(Debug)]
pub(crate) struct Lineage {
    /// By bone, the numbers of it and its descendants.
    spans: Vec<Range<u32>>,
    /// By number, the bone and the end of its span.
    bones: Vec<(BoneId, u32)>,
}

impl Lineage {
    /// Parents must come before their children.
    pub(super) fn new(parents: &[Option<BoneId>]) -> Self {
        let mut sizes = vec![1; parents.len()];
        for (bone, parent) in parents.iter().enumerate().rev() {
            if let &Some(parent) = parent {
                sizes[parent] += sizes[bone];
            }
        }
        // Until all are numbered, a span ends after the descendants that have their numbers.
        let (mut spans, mut end) = (Vec::<Range<u32>>::with_capacity(sizes.len()), 0);
        let mut bones = vec![(BoneId::at(0), 0); sizes.len()];
        for (parent, size) in parents.iter().zip(sizes) {
            let next = parent.map_or(&mut end, |parent| &mut spans[parent].end);
            let start = std::mem::replace(next, *next + size);
            bones[start as usize] = (BoneId::push(&mut spans, start..start + 1), start + size);
        }
        Self { spans, bones }
    }

    /// The numbers of a bone and its descendants.
    #[inline(always)]
    pub fn span(&self, bone: BoneId) -> Range<u32> {
        self.spans[bone].clone()
    }

    /// The numbers of its descendants alone.
    #[inline(always)]
    pub fn below(&self, bone: BoneId) -> Range<u32> {
        self.spans[bone].start + 1..self.spans[bone].end
    }

    #[inline(always)]
    pub fn children(&self, bone: BoneId) -> impl Iterator<Item = BoneId> {
        let mut rest = self.below(bone);
        std::iter::from_fn(move || {
            let (child, end) = self.bones[rest.next()? as usize];
            rest.start = end;
            Some(child)
        })
    }

    /// Visits the bones with these numbers, but not the descendants of one for which `visit` gives false.
    #[inline(always)]
    pub fn walk(&self, mut numbers: Range<u32>, mut visit: impl FnMut(BoneId) -> bool) {
        while !numbers.is_empty() {
            let (bone, end) = self.bones[numbers.start as usize];
            numbers.start = if visit(bone) { numbers.start + 1 } else { end };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_walk_leaves_out_what_is_below_a_bone_that_it_turns_down() {
        let parents = [None, Some(0), None, Some(0), Some(1), Some(2), Some(3)];
        let lineage = Lineage::new(&parents.map(|parent| parent.map(BoneId::at)));
        let walked = |numbers, last: usize| {
            let mut seen = Vec::new();
            lineage.walk(numbers, |bone| {
                seen.push(bone.index());
                bone.index() != last
            });
            seen
        };
        assert_eq!(walked(0..7, 9), [0, 1, 4, 3, 6, 2, 5]);
        assert_eq!(walked(lineage.span(BoneId::at(0)), 1), [0, 1, 3, 6]);
        assert_eq!(walked(lineage.below(BoneId::at(2)), 9), [5]);
        assert!(lineage.children(BoneId::at(0)).map(BoneId::index).eq([1, 3]));
    }
}
