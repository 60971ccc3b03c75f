//! What the tracks have to tell the host.

use std::collections::VecDeque;

use crate::ids::AnimationId;
use crate::outbox::Outbox;
use crate::rig::RigData;
use crate::save::{saved, saved_enum, state};

/// How many changes are kept for a host that has never asked for them.
const KEPT_UNASKED: usize = 64;

/// What happened to an animation on a track. Every `Start` is followed by exactly one `End`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TrackChange {
    /// It became the track's animation: at the call, or when its turn in the queue came.
    Start,
    /// It loops, and began another lap. A step reports one, however many laps it spans.
    Loop,
    /// It does not loop, and played through: to its end, or backwards to its start. It holds that pose.
    Complete,
    /// It was replaced, faded out or cleared without having completed. It fires no more events.
    Interrupt,
    /// It has no more part in the pose.
    End,
}

saved_enum!(TrackChange { 0 => Start, 1 => Loop, 2 => Complete, 3 => Interrupt, 4 => End });

#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    pub track: usize,
    pub animation: AnimationId,
    pub change: TrackChange,
}

saved!(Change { track, animation, change });

/// Any track that plays fills this queue, so it stays small and silent until the host shows that it reads it.
#[derive(Debug, Default)]
pub(crate) struct Changes {
    queue: VecDeque<Change>,
    is_read: bool,
}

state!(Changes { queue, is_read });

impl Changes {
    pub fn push(&mut self, change: Change, rig: &RigData, outbox: &mut Outbox) {
        let room = if self.is_read { rig.limits.backlog } else { 0 }.max(KEPT_UNASKED);
        if self.queue.is_empty() {
            self.queue.reserve(KEPT_UNASKED);
        } else if self.queue.len() >= room {
            self.queue.pop_front();
            outbox.dropped.reports += usize::from(self.is_read);
        }
        self.queue.push_back(change);
    }

    pub fn drain(&mut self) -> impl ExactSizeIterator<Item = Change> {
        self.is_read = true;
        self.queue.drain(..)
    }
}
