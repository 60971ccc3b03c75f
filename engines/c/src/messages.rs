//! Events and reports.

use std::ffi::c_char;

use openbone_runtime::{Report, TrackChange};

use crate::arguments::ListOutput;
use crate::instance::Player;
use crate::memory::Arena;
use crate::status::guard;
use crate::values::index;
use crate::{OboneInstance, OboneStatus, OboneValue};

/// An event that a key, a listener or a script fired.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct OboneEvent {
    /// Its name.
    pub name: *const c_char,
    /// The key's time in its animation, or else the seconds that the state machine has run.
    pub time: f64,
    /// The first number of the payload. Editors put an integer here.
    pub int_value: f64,
    /// The second number of the payload.
    pub float_value: f64,
    /// The text of the payload.
    pub string_value: *const c_char,
    /// The animation whose key it is, or "".
    pub animation: *const c_char,
    /// The track that played that animation, or -1.
    pub track: i32,
}

/// What a report tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub enum OboneReportKind {
    /// The layer `name` has left the state `previous`, which is null at first, and entered the state `text`.
    #[default]
    State = 0,
    /// The input `name` has taken `value`, or was fired.
    Input = 1,
    /// A script has logged `text`, which is its arguments as a JSON array.
    Log = 2,
    /// A script has failed, and `text` says why. The state machine goes on.
    Error = 3,
    /// The instance had to leave something out, and `text` says what.
    Dropped = 4,
}

/// Something that happened in a state machine. The fields that its kind does not name are zero.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[allow(missing_docs, reason = "the kinds say it")]
pub struct OboneReport {
    pub kind: OboneReportKind,
    pub name: *const c_char,
    pub previous: *const c_char,
    pub text: *const c_char,
    pub value: OboneValue,
}

impl OboneReport {
    fn new(report: Report, arena: &Arena) -> Option<Self> {
        let told = |kind, text: &str| Self { kind, text: arena.text(text), ..Self::default() };
        Some(match report {
            Report::StateChange { layer, from, to, .. } => Self {
                name: arena.text(&layer),
                previous: arena.text_or_null(from.as_deref()),
                ..told(OboneReportKind::State, &to)
            },
            Report::InputChange { name, value, .. } => Self {
                kind: OboneReportKind::Input,
                name: arena.text(&name),
                value: OboneValue::new(&value, arena),
                ..Self::default()
            },
            Report::Log { args, .. } => {
                told(OboneReportKind::Log, &serde_json::Value::from(args).to_string())
            }
            Report::Error { message, .. } => told(OboneReportKind::Error, &message),
            Report::Dropped { what, count, limit, .. } => {
                told(OboneReportKind::Dropped, &format!("the {what} are {limit}: {count} dropped"))
            }
            _ => return None,
        })
    }
}

/// What happened to an animation on a track. Every start is followed by exactly one end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum OboneTrackChange {
    /// It became the track's animation.
    Start = 0,
    /// It began another lap.
    Loop = 1,
    /// It does not loop, and has played through.
    Complete = 2,
    /// It was replaced, faded out or cleared before it was complete.
    Interrupt = 3,
    /// It has no more part in the pose.
    End = 4,
}

/// Something that happened on a track.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct OboneTrackReport {
    /// The animation's name.
    pub animation: *const c_char,
    /// The track's number.
    pub track: i32,
    /// What happened.
    pub change: OboneTrackChange,
}

/// Takes the events since the last call, oldest first. You may answer them with other calls while you walk the list.
#[unsafe(no_mangle)]
pub extern "C" fn obone_take_events(
    instance: Option<&OboneInstance>,
    events: Option<&mut *const OboneEvent>,
    count: Option<&mut usize>,
) -> OboneStatus {
    guard(|| {
        let events = ListOutput::new(events, count, "events")?;
        let Player { instance, lent, .. } = &mut *Player::of(instance)?;
        let arena = lent.events.renew();
        events.set(arena.list(instance.drain_events().map(|event| OboneEvent {
            name: arena.text(&event.name),
            time: event.time,
            int_value: event.int,
            float_value: event.float,
            string_value: arena.text(&event.string),
            animation: arena.text(&event.animation),
            track: index(event.track),
        })))
    })
}

/// Like obone_take_events(), for the state machine's reports.
#[unsafe(no_mangle)]
pub extern "C" fn obone_take_reports(
    instance: Option<&OboneInstance>,
    reports: Option<&mut *const OboneReport>,
    count: Option<&mut usize>,
) -> OboneStatus {
    guard(|| {
        let reports = ListOutput::new(reports, count, "reports")?;
        let Player { instance, lent, .. } = &mut *Player::of(instance)?;
        let arena = lent.reports.renew();
        reports.set(
            arena.collect(instance.drain_reports().filter_map(|it| OboneReport::new(it, arena))),
        )
    })
}

/// Like obone_take_events(), for what happened on the tracks. Before the first call, only the latest 64 are kept.
#[unsafe(no_mangle)]
pub extern "C" fn obone_take_track_reports(
    instance: Option<&OboneInstance>,
    reports: Option<&mut *const OboneTrackReport>,
    count: Option<&mut usize>,
) -> OboneStatus {
    guard(|| {
        let reports = ListOutput::new(reports, count, "reports")?;
        let Player { instance, lent, .. } = &mut *Player::of(instance)?;
        let arena = lent.track_reports.renew();
        reports.set(arena.collect(instance.drain_track_reports().filter_map(|report| {
            let change = match report.change {
                TrackChange::Start => OboneTrackChange::Start,
                TrackChange::Loop => OboneTrackChange::Loop,
                TrackChange::Complete => OboneTrackChange::Complete,
                TrackChange::Interrupt => OboneTrackChange::Interrupt,
                TrackChange::End => OboneTrackChange::End,
                _ => return None,
            };
            Some(OboneTrackReport {
                animation: arena.text(&report.animation),
                track: index(report.track),
                change,
            })
        })))
    })
}
