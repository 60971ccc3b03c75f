//! Bounding boxes and the queries on them.

use std::sync::Arc;

use super::vertices;
use crate::handle::SlotHandle;
use crate::ids::SlotId;
use crate::js;
use crate::math::{polygon, widen};
use crate::pose::Pose;
use crate::rig::RigData;
use crate::rig::attachment::Kind;

/// A rectangle along the axes. Its edges belong to it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the four sides")]
pub struct Aabb {
    pub min_x: f64,
    pub min_y: f64,
    pub max_x: f64,
    pub max_y: f64,
}

impl Aabb {
    /// Whether the point is inside.
    pub fn contains(&self, x: f64, y: f64) -> bool {
        (self.min_x..=self.max_x).contains(&x) && (self.min_y..=self.max_y).contains(&y)
    }

    /// Whether the two overlap or touch.
    pub fn intersects(&self, other: &Self) -> bool {
        rule!("bounds.aabb");
        other.min_x <= self.max_x
            && other.max_x >= self.min_x
            && other.min_y <= self.max_y
            && other.max_y >= self.min_y
    }

    /// The opposite of [`Self::intersects`], except that with NaN neither holds.
    fn is_apart_from(&self, other: &Self) -> bool {
        shared!("the test of two extents", "bounds.segment" "bounds.overlap");
        other.min_x > self.max_x
            || other.max_x < self.min_x
            || other.min_y > self.max_y
            || other.max_y < self.min_y
    }

    pub(super) fn at([x, y]: [f64; 2]) -> Self {
        Self { min_x: x, min_y: y, max_x: x, max_y: y }
    }

    pub(super) fn intersection(self, other: Self) -> Option<Self> {
        (!self.is_apart_from(&other)).then(|| Self {
            min_x: self.min_x.max(other.min_x),
            min_y: self.min_y.max(other.min_y),
            max_x: self.max_x.min(other.max_x),
            max_y: self.max_y.min(other.max_y),
        })
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self {
            min_x: js::min(self.min_x, other.min_x),
            min_y: js::min(self.min_y, other.min_y),
            max_x: js::max(self.max_x, other.max_x),
            max_y: js::max(self.max_y, other.max_y),
        }
    }
}

/// A bounding-box attachment in the pose that it was taken from. Despite the name, it is any polygon.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BoundingBox {
    /// The slot that shows it.
    pub slot: SlotHandle,
    /// The attachment's name.
    pub attachment: Arc<str>,
    /// At least three, in world space.
    pub vertices: Vec<[f32; 2]>,
    /// The rectangle around them.
    pub aabb: Aabb,
}

impl BoundingBox {
    fn overlaps(&self, other: &Self) -> bool {
        let starts_inside = |inner: &Self, outer: &Self| {
            polygon::contains(&outer.vertices, widen(inner.vertices[0]))
        };
        rule!("bounds.overlap");
        !self.aabb.is_apart_from(&other.aabb)
            && (polygon::edges(&self.vertices)
                .any(|(from, to)| polygon::crosses(&other.vertices, from, to))
                || starts_inside(self, other)
                || starts_inside(other, self))
    }
}

/// The bounding boxes that an instance showed at one moment. Queries answer with positions in [`boxes`](Self::boxes).
#[derive(Clone, Debug, Default)]
pub struct BoundingBoxes {
    boxes: Vec<BoundingBox>,
    spare: Vec<Vec<[f32; 2]>>,
}

impl PartialEq for BoundingBoxes {
    fn eq(&self, other: &Self) -> bool {
        self.boxes == other.boxes
    }
}

impl BoundingBoxes {
    /// Takes the boxes of a pose, in the memory of the last ones.
    pub(crate) fn update(&mut self, rig: &RigData, pose: &Pose) {
        let Self { boxes, spare } = self;
        spare.extend(boxes.drain(..).rev().map(|each| each.vertices));
        let bounding_box = |&slot: &SlotId| {
            let attachment = &rig.wardrobe.attachments[pose.attachment(slot)?];
            let Kind::BoundingBox(mesh) = &attachment.kind else { return None };
            rule!("bounds.boxes");
            rule!("bounds.boxes", degenerate if mesh.len() < 3);
            if !pose.outfit.active_bones[rig.slots.info[slot].bone] || mesh.len() < 3 {
                return None;
            }
            let mut vertices = spare.pop().unwrap_or_default();
            vertices.clear();
            vertices::mesh(rig, pose, slot, mesh, &mut vertices);
            pose.take_to_world(&mut vertices);
            rule!("number.non-finite", degenerate if !vertices.as_flattened().iter().all(|part| part.is_finite()));
            let aabb =
                vertices.iter().map(|&vertex| Aabb::at(widen(vertex))).reduce(Aabb::union)?;
            Some(BoundingBox {
                slot: rig.key.slot(slot),
                attachment: attachment.name.clone(),
                vertices,
                aabb,
            })
        };
        boxes.extend(pose.slots.order.iter().filter_map(bounding_box));
    }

    /// The boxes in draw order, so the last is on top.
    pub fn boxes(&self) -> &[BoundingBox] {
        &self.boxes
    }

    /// The rectangle around all of them, if there are any.
    pub fn aabb(&self) -> Option<Aabb> {
        rule!("bounds.aabb", if self.boxes.is_empty());
        rule!("bounds.boxes", if self.boxes.len() > 1);
        rule!("bounds.boxes", if self.boxes.is_empty());
        self.boxes.iter().map(|each| each.aabb).reduce(Aabb::union)
    }

    /// The boxes that hold a point.
    pub fn containing(&self, x: f64, y: f64) -> impl Iterator<Item = usize> {
        self.matching(move |each| {
            rule!("bounds.point");
            rule!("bounds.point", if each.aabb.contains(x, y));
            each.aabb.contains(x, y) && polygon::contains(&each.vertices, [x, y])
        })
    }

    /// The boxes that a segment crosses or lies in.
    pub fn touching_segment(&self, from: [f64; 2], to: [f64; 2]) -> impl Iterator<Item = usize> {
        let around = Aabb::at(from).union(Aabb::at(to));
        self.matching(move |each| {
            rule!("bounds.segment");
            rule!("bounds.segment", if !each.aabb.is_apart_from(&around));
            !each.aabb.is_apart_from(&around)
                && (polygon::crosses(&each.vertices, from, to)
                    || polygon::contains(&each.vertices, from))
        })
    }

    /// The first of these boxes that overlaps one of `other`'s, and the first such of those.
    pub fn first_overlap(&self, other: &Self) -> Option<(usize, usize)> {
        rule!("bounds.overlap", if !self.boxes.is_empty());
        rule!("bounds.overlap", if self.boxes.is_empty() || other.boxes.is_empty());
        if !self.aabb()?.intersects(&other.aabb()?) {
            return None;
        }
        let partner =
            |mine: &BoundingBox| other.boxes.iter().position(|theirs| mine.overlaps(theirs));
        self.boxes.iter().enumerate().find_map(|(index, mine)| Some((index, partner(mine)?)))
    }

    fn matching(&self, test: impl Fn(&BoundingBox) -> bool) -> impl Iterator<Item = usize> {
        (0..self.boxes.len()).filter(move |&index| test(&self.boxes[index]))
    }
}
