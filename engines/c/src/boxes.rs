//! Bounding boxes, for collisions.

use std::ffi::c_char;
use std::ptr;

use crate::arguments::{ListOutput, finite, output, start};
use crate::instance::Player;
use crate::status::guard;
use crate::values::index;
use crate::{OboneInstance, OboneRect, OboneStatus, OboneVertices};

/// A bounding-box attachment. Despite the name, it is any polygon.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct OboneBox {
    /// The attachment's name.
    pub attachment: *const c_char,
    /// At least three corners.
    pub vertices: OboneVertices,
    /// An index into the rig's slots.
    pub slot: i32,
}

/// The bounding boxes that an instance shows.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct OboneBoxes {
    /// In draw order, so that the last is on top.
    pub items: *const OboneBox,
    /// How many there are.
    pub count: usize,
    /// The rectangle around them all.
    pub bounds: OboneRect,
}

impl Player {
    fn with_boxes(&mut self) -> &mut Self {
        self.instance.update_bounding_boxes(&mut self.boxes);
        self
    }
}

/// Gives the bounding boxes of the present pose.
#[unsafe(no_mangle)]
pub extern "C" fn obone_get_boxes(
    instance: Option<&OboneInstance>,
    all: Option<&mut OboneBoxes>,
) -> OboneStatus {
    guard(|| {
        let all = output(all, "all")?;
        let mut player = Player::of(instance)?;
        let Player { boxes, lent, .. } = player.with_boxes();
        let arena = lent.boxes.renew();
        let items = arena.list(boxes.boxes().iter().map(|it| OboneBox {
            attachment: arena.text(&it.attachment),
            vertices: arena.list(it.vertices.iter().copied()).into(),
            slot: index(it.slot.index()),
        }));
        *all = OboneBoxes { items: start(items), count: items.len(), bounds: boxes.aabb().into() };
        Ok(())
    })
}

/// Lists the boxes that hold a point, as indices into those of obone_get_boxes().
#[unsafe(no_mangle)]
pub extern "C" fn obone_find_boxes_at(
    instance: Option<&OboneInstance>,
    x: f64,
    y: f64,
    found: Option<&mut *const i32>,
    count: Option<&mut usize>,
) -> OboneStatus {
    guard(|| {
        let found = ListOutput::new(found, count, "found")?;
        let (x, y) = (finite(x, "x")?, finite(y, "y")?);
        let mut player = Player::of(instance)?;
        let Player { boxes, lent, .. } = player.with_boxes();
        found.set(lent.boxes_at.renew().collect(boxes.containing(x, y).map(index)))
    })
}

/// Like obone_find_boxes_at(), for the boxes that a segment crosses or lies in.
#[unsafe(no_mangle)]
pub extern "C" fn obone_find_boxes_along(
    instance: Option<&OboneInstance>,
    x1: f64,
    y1: f64,
    x2: f64,
    y2: f64,
    found: Option<&mut *const i32>,
    count: Option<&mut usize>,
) -> OboneStatus {
    guard(|| {
        let found = ListOutput::new(found, count, "found")?;
        let from = [finite(x1, "x1")?, finite(y1, "y1")?];
        let to = [finite(x2, "x2")?, finite(y2, "y2")?];
        let mut player = Player::of(instance)?;
        let Player { boxes, lent, .. } = player.with_boxes();
        let touched = boxes.touching_segment(from, to);
        found.set(lent.boxes_along.renew().collect(touched.map(index)))
    })
}

/// Gives the first box that overlaps one of another instance's, and the first such of those. Both are -1 if none does.
#[unsafe(no_mangle)]
pub extern "C" fn obone_find_overlap(
    instance: Option<&OboneInstance>,
    other: Option<&OboneInstance>,
    mine: Option<&mut i32>,
    theirs: Option<&mut i32>,
) -> OboneStatus {
    guard(|| {
        let (mine, theirs) = (output(mine, "mine"), output(theirs, "theirs"));
        let (mine, theirs) = (mine?, theirs?);
        let mut player = Player::of(instance)?;
        let boxes = &player.with_boxes().boxes;
        let pair = if instance.map(ptr::from_ref) == other.map(ptr::from_ref) {
            boxes.first_overlap(boxes)
        } else {
            boxes.first_overlap(&Player::named(other, "other")?.with_boxes().boxes)
        };
        (*mine, *theirs) = pair.map_or((-1, -1), |(mine, theirs)| (index(mine), index(theirs)));
        Ok(())
    })
}
