//! How time passes on a track in [smooth](super::smooth) mixing.
//!
//! An animation that does not loop stays between its ends. A step is cut at each moment when a queued animation is
//! due, so what follows gets the rest of it, and a chain takes as long at any frame rate.

use super::changes::TrackChange;
use super::entry::{Entry, lap};
use super::track::{Context, Track};
use super::travel::Travel;

/// A stretch of a step in which a track has one current entry.
#[derive(Clone, Copy)]
struct Part {
    seconds: f64,
    /// The exact time of the current entry at the end, if it gets to the end of a lap or of its fade-out.
    arrival: Option<f64>,
}

pub(super) fn advance(track: &mut Track, dt: f64, travel: &mut Travel, cx: &mut Context<'_>) {
    if track.entries.is_empty() {
        return;
    }
    let (under, mut way, mut left) = (travel.step, [0.0; 2], dt);
    loop {
        for entry in &mut track.entries {
            entry.keep_within(cx.rig);
        }
        let due = until_due(track, left, dt, cx);
        let part = due.unwrap_or(Part { seconds: left, arrival: None });
        if travel.bone.is_some() {
            let share = if dt == 0.0 { 0.0 } else { part.seconds / dt };
            travel.step = under.map(|it| it * share);
            track.travel(cx.rig, part.seconds, travel);
            way = [way[0] + travel.step[0], way[1] + travel.step[1]];
            travel.step = way;
        }
        play(track, part, dt, cx);
        left -= part.seconds;
        let Some((next, _)) = due.and_then(|_| track.queue.pop_front()) else { break };
        track.start(next, cx);
    }
    if track.queue.is_empty() && !track.is_playing() {
        track.end(0..track.entries.len(), cx);
        track.has_faded_out = true;
    }
}

/// What is yet to play before the head of the queue is due, if that is within the seconds `left` of the step `dt`.
///
/// Whether it is due is worked out with the very sums that [`play`] would make, so no end is lost to rounding.
fn until_due(track: &Track, left: f64, dt: f64, cx: &Context<'_>) -> Option<Part> {
    let (&(_, delay), current) = track.queue.front().zip(track.entries.last())?;
    if dt < 0.0 {
        return None;
    }
    let (time, speed) = (current.playhead.time, current.playback.speed);
    // At a speed of 0 the wait can be NaN, which `max` takes for 0.
    let after = |wait: f64, arrival| Part { seconds: wait.max(0.0).min(left), arrival };
    if delay > 0.0 {
        let is_due = current.played + left * speed.abs() >= delay;
        return is_due.then(|| after((delay - current.played) / speed.abs(), None));
    }
    let Some(id) = current.animation else {
        let end = if track.is_fading() { current.mix } else { 0.0 };
        return (current.faded + left >= end).then(|| after(end - current.faded, Some(end)));
    };
    let (duration, next) = (cx.rig.animations[id].duration, time + left * speed);
    let end = if duration <= 0.0 || !current.playback.looping && current.is_through(duration) {
        // Its keys have yet to fire unless time passes.
        return (dt > 0.0 || current.has_completed).then(|| after(0.0, None));
    } else if current.playback.looping {
        let length = duration.copysign(speed);
        (lap(next, length) > lap(time, length)).then(|| (lap(time, length) + 1.0) * length)?
    } else if speed < 0.0 {
        (next <= 0.0).then_some(0.0)?
    } else {
        (next >= duration).then_some(duration)?
    };
    Some(after((end - time) / speed, Some(end)))
}

/// Moves the entries on by a part of the step `dt`, and tells what the current one passes.
fn play(track: &mut Track, Part { seconds, arrival }: Part, dt: f64, cx: &mut Context<'_>) {
    let Some(&before) = track.entries.last() else { return };
    for entry in &mut track.entries {
        entry.advance(seconds);
        entry.played += seconds * entry.playback.speed.abs();
        entry.keep_within(cx.rig);
    }
    match (track.entries.last_mut(), arrival) {
        (Some(current), Some(end)) if current.animation.is_some() => current.playhead.time = end,
        (Some(current), Some(end)) => current.faded = current.faded.max(end),
        _ => {}
    }
    // What lies before a fade-out that was passed over still has the switched values.
    let ends_others =
        |it: &Entry| it.faded >= it.mix && (it.animation.is_some() || !it.is_passed_over);
    if let Some(last) = track.entries[1..].iter().rposition(ends_others) {
        track.end(0..last + 1, cx);
    }

    let Some(id) = before.animation else { return };
    let is_forwards = dt > 0.0 && before.playback.speed > 0.0;
    if is_forwards {
        track.pass_keys(cx);
    }
    let [.., current] = &mut *track.entries else { return };
    let (duration, time) = (cx.rig.animations[id].duration, current.playhead.time);
    if is_forwards {
        current.playhead.previous = time;
    } else if time == 0.0 && before.playhead.time > 0.0 {
        // Back at its start, it fires the keys there when it sets off again.
        current.playhead.seek(0.0);
    }
    let change = if current.playback.looping {
        arrival
            .map(|_| TrackChange::Loop)
            .or_else(|| current.change_since(before.playhead.time, duration))
    } else {
        let had_completed = before.has_completed && before.is_through(duration);
        current.has_completed = current.is_through(duration) && (had_completed || dt > 0.0);
        (current.has_completed && !had_completed).then_some(TrackChange::Complete)
    };
    if change == Some(TrackChange::Complete) && duration > 0.0 {
        cx.voices.stop_loops(cx.rig, current.playhead.owner, 0.0, cx.outbox);
    }
    if let Some(change) = change {
        track.tell(Some(id), change, cx);
    }
}
