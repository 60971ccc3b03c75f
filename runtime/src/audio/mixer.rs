//! Turns audio commands into calls on whatever makes the noise.

use std::sync::Arc;

use crate::{AudioCommand, AudioMix, Play, VoiceId};

/// How long a one-shot plays when neither the document nor the output knows its length.
const UNKNOWN_LENGTH: f64 = 10.0;

/// An audio engine, as a [`Mixer`] drives it. A gain is linear, finite and not negative.
pub trait AudioOutput {
    /// Starts `play.asset` at `play.rate`, looping if `play.looping`. `gain` already holds the
    /// command's volume, bus and fade-in.
    fn start(&mut self, play: &Play, gain: f64);

    /// Changes the gain of a voice that was started and not yet stopped.
    fn set_gain(&mut self, voice: VoiceId, gain: f64);

    /// Ends a voice. Every started voice gets this once, a one-shot too when its time is up.
    fn stop(&mut self, voice: VoiceId);

    /// The length of an asset in seconds. Asked only when the document does not give it.
    fn duration(&self, _asset: &str) -> Option<f64> {
        None
    }
}

/// Keeps the voices of one instance and their gains: the command's volume × its bus's × the
/// master's, and 0 while either is muted.
///
/// In each frame, [`update`](Self::update) it by the frame's time, and then [`handle`](Self::handle)
/// what [`Instance::drain_audio`](crate::Instance::drain_audio) gives.
#[derive(Clone, Debug)]
pub struct Mixer<O> {
    /// The document's mix, with the mutes that `mix` commands have set since.
    mix: AudioMix,
    voices: Vec<Voice>,
    output: O,
}

#[derive(Clone, Debug)]
struct Voice {
    id: VoiceId,
    /// An index into the mix's buses.
    bus: Option<usize>,
    volume: Ramp,
    /// The voice ends with its ramp.
    stopping: bool,
    /// Seconds until a one-shot has played out; infinite for a loop.
    remaining: f64,
    /// What the output was last told.
    gain: f64,
}

/// A straight line from one volume to another, which then holds.
#[derive(Clone, Copy, Debug)]
struct Ramp {
    from: f64,
    to: f64,
    duration: f64,
    elapsed: f64,
}

impl Ramp {
    fn new(from: f64, to: f64, duration: f64) -> Self {
        Self { from, to, duration, elapsed: 0.0 }
    }

    fn is_running(&self) -> bool {
        self.elapsed < self.duration
    }

    fn value(&self) -> f64 {
        if self.is_running() {
            self.from + (self.to - self.from) * (self.elapsed / self.duration)
        } else {
            self.to
        }
    }
}

impl Voice {
    fn gain(&self, mix: &AudioMix) -> f64 {
        let bus = self.bus.map(|index| &mix.buses[index]);
        let muted = mix.muted || bus.is_some_and(|bus| bus.muted);
        let gain = self.volume.value() * bus.map_or(1.0, |bus| bus.volume) * mix.master;
        if !muted && gain.is_finite() && gain > 0.0 { gain } else { 0.0 }
    }

    fn has_ended(&self) -> bool {
        self.remaining <= 0.0 || (self.stopping && !self.volume.is_running())
    }
}

impl<O: AudioOutput> Mixer<O> {
    /// Starts from a document's mix, which [`Rig::audio`](crate::Rig::audio) gives.
    pub fn new(mix: &AudioMix, output: O) -> Self {
        Self { mix: mix.clone(), voices: Vec::new(), output }
    }

    /// The engine that this mixer drives.
    pub fn output(&self) -> &O {
        &self.output
    }

    /// The engine that this mixer drives.
    pub fn output_mut(&mut self) -> &mut O {
        &mut self.output
    }

    /// Carries out a command. One for a voice that has ended, or for an unknown bus, does nothing.
    pub fn handle(&mut self, command: &AudioCommand) {
        match command {
            AudioCommand::Play(play) => return self.start(play),
            AudioCommand::Stop { voice, fade } => self.ramp(*voice, 0.0, *fade, true),
            AudioCommand::Fade { voice, volume, duration } => {
                self.ramp(*voice, *volume, *duration, false)
            }
            AudioCommand::Mix { bus: None, muted } => self.mix.muted = *muted,
            AudioCommand::Mix { bus: Some(bus), muted } => {
                if let Some(index) = self.find_bus(bus) {
                    self.mix.buses[index].muted = *muted;
                }
            }
        }
        self.tell_output();
    }

    /// Steps every fade by `seconds`, and releases the voices that have ended. Time never runs backwards.
    pub fn update(&mut self, seconds: f64) {
        let seconds = if seconds.is_finite() { seconds.max(0.0) } else { 0.0 };
        for voice in &mut self.voices {
            voice.volume.elapsed += seconds;
            voice.remaining -= seconds;
        }
        self.tell_output();
    }

    /// Ends every voice at once, as when the instance goes away. Mutes stay as they are.
    pub fn stop_all(&mut self) {
        self.voices.drain(..).for_each(|voice| self.output.stop(voice.id));
    }

    fn start(&mut self, play: &Play) {
        // An instance that was rolled back gives out its ids again.
        if let Some(index) = self.voices.iter().position(|voice| voice.id == play.voice) {
            self.output.stop(self.voices.remove(index).id);
        }
        let mut voice = Voice {
            id: play.voice,
            bus: play.bus.as_ref().and_then(|bus| self.find_bus(bus)),
            volume: Ramp::new(0.0, play.volume, play.fade_in),
            stopping: false,
            remaining: if play.looping { f64::INFINITY } else { self.length(play) },
            gain: 0.0,
        };
        voice.gain = voice.gain(&self.mix);
        self.output.start(play, voice.gain);
        self.voices.push(voice);
    }

    /// How long a one-shot sounds for.
    fn length(&self, play: &Play) -> f64 {
        let known = |seconds: &f64| seconds.is_finite() && *seconds > 0.0;
        let asset = self.mix.assets.iter().find(|asset| asset.id == play.asset);
        let duration = asset
            .map(|asset| asset.duration)
            .filter(known)
            .or_else(|| self.output.duration(&play.asset));
        duration.map(|seconds| seconds / play.rate).filter(known).unwrap_or(UNKNOWN_LENGTH)
    }

    /// Ramps on from the present volume. Once a voice is stopping, only another stop changes its course.
    fn ramp(&mut self, id: VoiceId, to: f64, duration: f64, stop: bool) {
        if let Some(voice) =
            self.voices.iter_mut().find(|voice| voice.id == id && (stop || !voice.stopping))
        {
            voice.volume = Ramp::new(voice.volume.value(), to, duration);
            voice.stopping = stop;
        }
    }

    fn find_bus(&self, id: &Arc<str>) -> Option<usize> {
        self.mix.buses.iter().position(|bus| bus.id == *id)
    }

    fn tell_output(&mut self) {
        self.voices.retain_mut(|voice| {
            let gain = voice.gain(&self.mix);
            if voice.has_ended() {
                self.output.stop(voice.id);
                return false;
            }
            if gain != voice.gain {
                voice.gain = gain;
                self.output.set_gain(voice.id, gain);
            }
            true
        });
    }
}

#[cfg(test)]
mod tests;
