//! Which frame a sequence shows.

use crate::ids::{FaceId, SlotId};
use crate::math::{cycle, whole_steps};
use crate::pose::Pose;
use crate::rig::RigData;
use crate::rig::atlas::Crop;
use crate::rig::attachment::{Sequence, SequenceMode};

/// The frame that a key picks, or else the bound input, or else the time. None when there is nothing to draw.
pub(super) fn frame<'a>(
    rig: &RigData,
    pose: &Pose,
    slot: SlotId,
    sequence: &'a Sequence,
) -> Option<&'a (FaceId, Crop)> {
    let keyed = pose.slots.counter(rig, slot, sequence.entry);
    probed!(super::marks::sequence(pose, sequence, keyed.is_some()));
    let counter = keyed
        .or_else(|| pose.variables[sequence.input?])
        .unwrap_or_else(|| pose.animation_time.unwrap_or(pose.clock) * sequence.fps);
    rule!("sequence.frame");
    let index = frame_index(
        sequence.mode,
        (whole_steps(counter) + sequence.offset).floor(),
        sequence.frames.len(),
    );
    sequence.frames.get(index)?.as_ref()
}

/// Past the last frame when a sequence that plays once is over.
fn frame_index(mode: SequenceMode, counter: f64, frames: usize) -> usize {
    let last = frames as f64 - 1.0;
    rule!("sequence.mode");
    rule!("sequence.mode", if matches!(mode, SequenceMode::Loop));
    rule!("sequence.mode", if matches!(mode, SequenceMode::Once));
    rule!("sequence.mode", if matches!(mode, SequenceMode::HoldLast));
    rule!("sequence.mode", if matches!(mode, SequenceMode::PingPong));
    rule!("sequence.mode", if counter < 0.0);
    rule!("sequence.mode", if counter > last);
    rule!("sequence.mode", if frames <= 1);
    rule!("number.non-finite", degenerate if !counter.is_finite());
    let index = match mode {
        _ if !counter.is_finite() => 0.0,
        SequenceMode::Once => counter,
        _ if frames <= 1 => 0.0,
        SequenceMode::HoldLast => counter.min(last),
        SequenceMode::Loop => cycle(counter, last + 1.0),
        SequenceMode::PingPong => last - (cycle(counter, 2.0 * last) - last).abs(),
    };
    // The cast takes a counter below 0 to the first frame.
    index as usize
}
