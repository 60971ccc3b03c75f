//! Deform (FFD) timelines.

use kurbo::{Affine, Point, Vec2};
use serde_json::Value;

use super::bones::stretch;
use super::fit::Channel;
use super::json::{flipped_list, timeline};
use super::scene::FlatSlot;
use super::take::{Placed, Take};
use crate::model::{axes, inverse, linear};
use crate::report::{Report, Result};

/// How many pixels an offset may be off in x and in y on a whole frame.
const TOLERANCE: f64 = 0.06;

/// A mesh that has deform keys.
#[derive(Clone)]
pub(super) struct Deformable {
    /// Its [`Geometry::id`](crate::model::Geometry::id).
    pub geometry: usize,
    /// By vertex. A deform key of the source has an offset for each.
    pub bindings: Vec<Vec<Binding>>,
}

#[derive(Clone)]
pub(super) struct Binding {
    pub bone: usize,
    pub weight: f64,
    /// Takes the source's offset to that bone's space.
    pub offset: Affine,
}

impl Deformable {
    /// The timeline of attachment `name`, if `take` deforms it.
    pub fn timeline(
        &self,
        slot: &FlatSlot,
        name: &str,
        take: &Take,
        report: &mut Report,
    ) -> Result<Option<Value>> {
        let key = (slot.index, self.geometry);
        let heads = || take.playheads.iter().map(|heads| &heads[slot.node]);
        let mut cursors =
            heads().flat_map(|head| head.cursor.into_iter().chain(head.fading_in.map(|f| f.0)));
        if !cursors.any(|cursor| cursor.clip.deforms.contains_key(&key)) {
            return Ok(None);
        }
        let (width, source_width) =
            (2 * self.bindings.len(), 2 * self.bindings.iter().flatten().count());
        report.borrow(take.samples.len(), width + source_width)?;

        let mut values = Vec::with_capacity(width * take.samples.len());
        let mut scale = 1.0_f64;
        for (playhead, pose) in heads().zip(&take.poses) {
            let source = playhead.blend(|cursor, _| {
                let keyed =
                    cursor.and_then(|cursor| Some(cursor.clip.deforms.get(&key)?.sample(cursor)));
                keyed.unwrap_or_else(|| vec![0.0; source_width])
            });
            let mut offsets = source.as_chunks().0.iter().map(|&[x, y]| Point::new(x, y));
            for bindings in &self.bindings {
                let (offset, stretch) = common_offset(bindings, &mut offsets, pose);
                values.extend([offset.x, offset.y]);
                scale = scale.max(stretch);
            }
        }

        let channel =
            Channel { samples: &take.samples, values, width, tolerance: TOLERANCE / scale };
        let hints = take.hints(slot.node, |clip| clip.deforms.get(&key));
        let keys = channel.keys(&hints, &vec![0.0; width], |value| {
            flipped_list(value.as_chunks().0.iter().map(|&[x, y]| Point::new(x, y))).into()
        });
        report.spend(keys.len(), 8 * width)?;
        Ok((!keys.is_empty()).then(|| {
            let mut timeline = timeline("deform", &slot.id, "offsets", keys);
            timeline["attachment"] = name.into();
            timeline
        }))
    }
}

/// The one offset that moves a vertex as its several `offsets` do, and how much the pose magnifies it.
fn common_offset(
    bindings: &[Binding],
    offsets: impl Iterator<Item = Point>,
    pose: &[Placed],
) -> (Vec2, f64) {
    let (mut moved, mut x_axis, mut y_axis, mut first) = (Vec2::ZERO, Vec2::ZERO, Vec2::ZERO, None);
    for (binding, offset) in bindings.iter().zip(offsets) {
        let (world, offset) = (linear(pose[binding.bone].world), binding.offset * offset);
        let [x, y] = axes(world);
        moved += (world * offset).to_vec2() * binding.weight;
        x_axis += x * binding.weight;
        y_axis += y * binding.weight;
        first.get_or_insert(offset);
    }
    let blended = Affine::new([x_axis.x, x_axis.y, y_axis.x, y_axis.y, 0.0, 0.0]);
    let offset = inverse(blended).map_or(first.unwrap_or_default(), |undo| undo * moved.to_point());
    (offset.to_vec2(), stretch(blended))
}
