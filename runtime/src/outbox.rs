//! The queues in which events, audio commands and reports wait for the host.

use crate::rig::RigData;
use crate::save::{is_count, saved, state};
use crate::text::Template;
use crate::{AudioCommand, Event, Limit, LimitExceeded, Report};

/// The queues that the host drains, and the count that keeps one step from flooding them.
#[derive(Debug)]
pub(crate) struct Outbox {
    pub events: Vec<Event>,
    pub audio: Vec<AudioCommand>,
    pub reports: Vec<Report>,
    /// Whether each bus is muted, as the host has been told.
    pub mutes: Vec<bool>,
    /// How many sounds were ever started.
    pub voices_started: u64,
    /// How many more events the step may fire. None once it wanted more than that.
    room: Option<usize>,
    /// A limit that was reached since the last step ended, other than that on events.
    pub exceeded: Option<LimitExceeded>,
    /// What the scripts' bytes have counted for since the host last drained the events and reports.
    bulk: usize,
    /// What [`Report::Dropped`] is yet to tell. It waits here, where it cannot be dropped itself.
    pub dropped: Dropped,
}

state! {
    Outbox, (rig) {
        saved: mutes[rig.audio.mutables.len()], voices_started;
        queued: events, audio, reports, bulk, dropped;
        derived: room = Some(rig.limits.events_per_step), exceeded = None;
        valid: |it| is_count(it.voices_started) && is_count(it.bulk);
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Dropped {
    events: usize,
    audio: usize,
    pub reports: usize,
    pub texts: usize,
}

saved! {
    Dropped, (rig) {
        saved: events, audio, reports, texts;
        valid: |it| [it.events, it.audio, it.reports, it.texts].into_iter().all(is_count);
    }
}

impl Outbox {
    pub fn new(rig: &RigData) -> Self {
        Self {
            events: Vec::new(),
            audio: Vec::new(),
            reports: Vec::new(),
            mutes: rig.audio.mutables.iter().map(|bus| bus.starts_muted).collect(),
            voices_started: 0,
            room: Some(rig.limits.events_per_step),
            exceeded: None,
            bulk: 0,
            dropped: Dropped::default(),
        }
    }

    pub fn begin_step(&mut self, rig: &RigData) {
        self.room = Some(rig.limits.events_per_step);
        let backlog = rig.limits.backlog;
        self.dropped.events += trim(&mut self.events, backlog);
        self.dropped.audio += trim(&mut self.audio, backlog);
        self.dropped.reports += trim(&mut self.reports, backlog);
        // Few but huge entries are a backlog too.
        if self.bulk > rig.limits.events_per_step {
            self.dropped.events += trim(&mut self.events, 0);
            self.dropped.reports += trim(&mut self.reports, 0);
        }
        if self.events.is_empty() && self.reports.is_empty() {
            self.bulk = 0;
        }
    }

    /// Takes the reports, beginning with those of what was dropped.
    pub fn drain_reports(&mut self, rig: &RigData) -> std::vec::Drain<'_, Report> {
        let Dropped { events, audio, reports, texts } = std::mem::take(&mut self.dropped);
        if events | audio | reports | texts == 0 {
            return self.reports.drain(..);
        }
        let backlog = Limit::Backlog.exceeded(rig.limits.backlog);
        let kinds = [
            (crate::Dropped::Texts, texts, Template::LIMIT),
            (crate::Dropped::Reports, reports, backlog),
            (crate::Dropped::AudioCommands, audio, backlog),
            (crate::Dropped::Events, events, backlog),
        ];
        for (what, count, limit) in kinds.into_iter().filter(|&(_, count, _)| count > 0) {
            self.reports.insert(0, Report::Dropped { what, count, limit });
        }
        self.reports.drain(..)
    }

    /// Fails if the step was refused an event, or had to let go of sounds.
    pub fn end_step(&mut self, rig: &RigData) -> Result<(), LimitExceeded> {
        let other = self.exceeded.take();
        self.room.ok_or(Limit::EventsPerStep.exceeded(rig.limits.events_per_step))?;
        other.map_or(Ok(()), Err)
    }

    /// Counts one event against the step's limit, and tells whether it may be fired.
    pub fn admit(&mut self) -> bool {
        self.room = self.room.and_then(|room| room.checked_sub(1));
        self.room.is_some()
    }

    /// Counts the bytes that a script passes against the step's limit, and tells whether they may be kept.
    pub fn admit_bytes(&mut self, bytes: usize) -> bool {
        const BYTES_PER_EVENT: usize = 256;
        let count = bytes / BYTES_PER_EVENT;
        self.room = self.room.and_then(|room| room.checked_sub(count));
        self.bulk += if self.room.is_some() { count } else { 0 };
        self.room.is_some()
    }

    /// Tells whether `count` more events would be admitted. If not, the step has gone over its limit.
    pub fn has_room_for(&mut self, count: usize) -> bool {
        self.room = self.room.filter(|&room| room >= count);
        self.room.is_some()
    }
}

/// Drops the older half of a queue that has outgrown `backlog`, since its host evidently never reads it. Gives
/// how many that were.
fn trim<T>(queue: &mut Vec<T>, backlog: usize) -> usize {
    if queue.len() > backlog { queue.drain(..queue.len() - backlog / 2).len() } else { 0 }
}
