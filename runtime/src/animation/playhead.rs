//! The running time of an animation, and the event and sound keys that it passes.

use crate::audio::voices::{Owner, Voices};
use crate::ids::EventId;
use crate::math::floor;
use crate::outbox::Outbox;
use crate::rig::RigData;
use crate::rig::animation::Animation;
use crate::save::saved;
use crate::{Event, js};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Playhead {
    /// The seconds played, which go on past the end of a loop.
    pub time: f64,
    /// Where the last step began.
    pub previous: f64,
    /// Whom the sounds belong to that it starts.
    pub owner: Owner,
}

saved!(Playhead { time, previous, owner });

impl Playhead {
    pub fn new(owner: Owner) -> Self {
        // Starting just short of 0 makes the first step pass the keys at 0.
        Self { time: 0.0, previous: -1e-6, owner }
    }

    /// At 0 it is as if it were new.
    pub fn seek(&mut self, time: f64) {
        *self = Self { time, ..Self::new(self.owner) };
    }

    pub fn advance(&mut self, seconds: f64) {
        shared!("the running total of time", "track.time" "state.time", if seconds != 0.0);
        rule!("track.time", if self.time < 0.0);
        rule!("number.non-finite", degenerate if !seconds.is_finite());
        self.previous = if self.time > 0.0 { self.time } else { js::min(self.previous, self.time) };
        self.time += seconds;
    }

    /// Starts the sounds that the last step passed, then hands each event that it passed to `fire`. Both go key by key,
    /// which is not always the order of their times.
    pub fn pass_keys(
        &self,
        rig: &RigData,
        (animation, looping): (&Animation, bool),
        voices: &mut Voices,
        outbox: &mut Outbox,
        mut fire: impl FnMut(&mut Outbox, EventId, &Event),
    ) {
        let keys = animation.sounds.len() + animation.events.len();
        if keys == 0 || self.time <= self.previous {
            return;
        }
        let period = if looping && animation.duration > 0.0 { animation.duration } else { 0.0 };
        let [first, last] = [self.previous, self.time]
            .map(|time| if period > 0.0 { floor(time / period) } else { 0.0 });
        let wraps = (last - first) as usize;
        // The cycles between the first and the last pass every key.
        if !outbox.has_room_for(wraps.saturating_sub(1).saturating_mul(keys)) {
            return;
        }
        rule!("event.crossing");
        rule!("event.loop", if period > 0.0);
        rule!("event.loop", if wraps > 0 && first >= 0.0);
        rule!("event.loop", if wraps > 1);
        rule!("event.loop", if looping && period == 0.0);
        rule!("track.time", if self.previous > 0.0);
        let passes = |key_time: f64| {
            let times = (0..=wraps).map(move |wrap| (first + wrap as f64) * period + key_time);
            times.filter(|&time| self.previous < time && time <= self.time)
        };
        for (time, cue) in &animation.sounds {
            for _ in passes(*time) {
                rule!("event.crossing", if *time == self.time || *time == 0.0);
                voices.play(rig, cue, Some(self.owner), outbox);
            }
        }
        for (id, event) in &animation.events {
            for _ in passes(event.time) {
                rule!("event.crossing");
                rule!("event.crossing", if event.time == self.time);
                rule!("event.crossing", if event.time == 0.0);
                rule!("event.crossing", if event.time > animation.duration);
                rule!("event.loop", if period > 0.0 && self.time >= period);
                rule!("event.loop", if period > 0.0 && event.time == period);
                rule!("event.payload");
                rule!("event.payload", if (event.int, event.float) != (rig.events[*id].int, rig.events[*id].float));
                rule!("event.payload", if event.string != rig.events[*id].string);
                rule!("event.payload", if event.int.fract() != 0.0);
                if let Some(cue) = &rig.events[*id].cue {
                    voices.play(rig, cue, Some(self.owner), outbox);
                }
                if outbox.admit() {
                    fire(outbox, *id, event);
                }
            }
        }
    }
}
