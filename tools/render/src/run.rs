//! Plays an instance at fixed steps, with scripted input.

use std::collections::VecDeque;

use openbone_runtime::{
    DefaultScripts, InputValue, Instance, Limit, Pointer, ScriptFailures, ScriptHost,
};

use crate::Error;

/// The length of a step in seconds, as in the conformance recordings.
pub const STEP: f64 = 1.0 / 60.0;
/// Times this close are the same instant.
const INSTANT: f64 = 1e-9;
/// Lengthens each step by more than an instance's clocks lose in rounding. Fifteen exact steps sum
/// to just under 0.25, so a key at 0.25 s would otherwise be reached a frame late.
const LEAD: f64 = 1.0 + 1e-9;

/// What a host does to a state machine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Action {
    /// Sets the named input.
    Set(String, InputValue),
    /// Fires the named trigger.
    Fire(String),
    /// Moves, presses or releases the pointer at a point of skeleton space.
    Pointer(Pointer, f64, f64),
}

/// An action and its moment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cue {
    /// Seconds from the start of the run.
    pub time: f64,
    /// What happens then.
    pub action: Action,
}

impl Cue {
    /// Does `action` at `time` seconds from the start of the run.
    pub fn new(time: f64, action: Action) -> Self {
        Self { time, action }
    }
}

/// An instance on its way through time.
///
/// Physics, particles and transitions depend on the steps that led to a moment. A run always steps
/// to each multiple of [`STEP`], so such a moment looks the same however it was asked for. A key
/// at that very moment has been reached.
pub struct Run<H: ScriptHost = DefaultScripts> {
    instance: Instance<H>,
    cues: VecDeque<Cue>,
    time: f64,
    whole_steps: u64,
    /// While this is there, each step's reports end here.
    failures: Option<ScriptFailures>,
    /// The `voices` limit, once it was reached. It spoils the sound, and no picture.
    pub(crate) lost_sounds: Option<openbone_runtime::Error>,
}

impl<H: ScriptHost> Run<H> {
    /// Poses `instance` at time 0. Cues of the same time happen in the order given.
    pub fn new(instance: Instance<H>, mut cues: Vec<Cue>) -> Result<Self, Error> {
        cues.sort_by(|a, b| a.time.total_cmp(&b.time));
        let (failures, lost_sounds) = (None, None);
        let mut run =
            Self { instance, cues: cues.into(), time: 0.0, whole_steps: 0, failures, lost_sounds };
        run.advance(0.0)?;
        run.apply_cues()?;
        Ok(run)
    }

    /// From now on, takes the instance's reports after each step, so that no error of a script is lost in a backlog.
    pub fn watch_scripts(&mut self) {
        self.failures.get_or_insert_default();
        self.note_failures();
    }

    /// What the scripts' errors since [`watch_scripts`](Self::watch_scripts) give to warn of.
    pub fn script_warnings(&self) -> impl Iterator<Item = String> {
        self.failures.iter().flat_map(ScriptFailures::warnings)
    }

    fn note_failures(&mut self) {
        if let Some(failures) = &mut self.failures {
            self.instance.drain_reports().for_each(|report| failures.note(&report));
        }
    }

    /// The seconds played so far.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The instance, as of [`time`](Self::time).
    pub fn instance(&self) -> &Instance<H> {
        &self.instance
    }

    /// The instance, for its draw list, events and audio commands.
    pub fn instance_mut(&mut self) -> &mut Instance<H> {
        &mut self.instance
    }

    /// Steps until `time`. Events, audio commands and reports wait in the instance.
    pub fn advance_to(&mut self, time: f64) -> Result<(), Error> {
        while self.step_towards(time)? {}
        Ok(())
    }

    /// Takes one step of at most [`STEP`] and returns true, unless `time` has been reached.
    pub fn step_towards(&mut self, time: f64) -> Result<bool, Error> {
        if !time.is_finite() || time <= self.time + INSTANT {
            return Ok(false);
        }
        let stop = self.cues.front().map_or(time, |cue| cue.time.min(time));
        let whole = (self.whole_steps + 1) as f64 * STEP;
        let reaches_whole = stop >= whole - INSTANT;
        let end = if reaches_whole { whole } else { stop };
        let dt = end - self.time;
        self.advance(LEAD * if dt > STEP - INSTANT { STEP } else { dt })?;
        self.whole_steps += u64::from(reaches_whole);
        self.time = end;
        self.note_failures();
        self.apply_cues()?;
        Ok(true)
    }

    fn advance(&mut self, dt: f64) -> Result<(), Error> {
        match self.instance.advance(dt) {
            Err(error @ openbone_runtime::Error::Limit(limit)) if limit.kind == Limit::Voices => {
                self.lost_sounds = Some(error);
                Ok(())
            }
            stepped => Ok(stepped?),
        }
    }

    fn apply_cues(&mut self) -> Result<(), Error> {
        let due = self
            .cues
            .iter()
            .take_while(|cue| cue.time <= self.time + INSTANT || cue.time.is_nan())
            .count();
        for cue in self.cues.drain(..due) {
            match cue.action {
                Action::Set(name, value) => self.instance.set_input(&name, value)?,
                Action::Fire(name) => self.instance.fire(&name)?,
                Action::Pointer(pointer, x, y) => self.instance.pointer(pointer, x, y),
            }
        }
        if due > 0 {
            // So that a picture of this very moment shows their effect.
            self.advance(0.0)?;
            self.note_failures();
        }
        Ok(())
    }
}
