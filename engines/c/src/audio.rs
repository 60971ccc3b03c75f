//! Sound: the runtime's commands as they are, or mixed into the gains of voices.

use std::ffi::c_char;

use openbone_runtime::{AudioCommand, AudioOutput, Mixer, Play, Rig, VoiceId};

use crate::arguments::{ListOutput, finite, output};
use crate::instance::Player;
use crate::memory::Arena;
use crate::status::guard;
use crate::values::index;
use crate::{Flag, OboneInstance, OboneStatus, Str};

/// What becomes of a voice. Every start is followed by exactly one stop, even if the sound has run out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub enum OboneVoiceAction {
    /// Start `sound` at `gain` and `rate`.
    #[default]
    Start = 0,
    /// Give it another `gain`.
    Gain = 1,
    /// End it.
    Stop = 2,
}

/// One thing for your audio engine to do now. The fields that its action does not need are zero.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct OboneVoiceChange {
    /// One playing of a sound. Each instance numbers its own from 1.
    pub voice: u64,
    /// Linear, with the fades, the bus, the master and their mutes in it.
    pub gain: f64,
    /// The speed, which also shifts the pitch.
    pub rate: f64,
    /// What to do.
    pub action: OboneVoiceAction,
    /// An index into the rig's sounds, or -1 if the document lacks the file.
    pub sound: i32,
    /// Whether it repeats until it is stopped.
    pub looping: bool,
}

/// Notes what a mixer asks for.
#[derive(Debug)]
pub(crate) struct VoiceChanges {
    rig: Rig,
    list: Vec<OboneVoiceChange>,
}

impl AudioOutput for VoiceChanges {
    fn start(&mut self, play: &Play, gain: f64) {
        let sound = index(self.rig.audio().assets.iter().position(|it| it.id == play.asset));
        let (Play { voice: VoiceId(voice), rate, looping, .. }, action) =
            (play.clone(), OboneVoiceAction::Start);
        self.list.push(OboneVoiceChange { voice, gain, rate, action, sound, looping });
    }

    fn set_gain(&mut self, VoiceId(voice): VoiceId, gain: f64) {
        let action = OboneVoiceAction::Gain;
        self.list.push(OboneVoiceChange { voice, gain, action, ..Default::default() });
    }

    fn stop(&mut self, VoiceId(voice): VoiceId) {
        let action = OboneVoiceAction::Stop;
        self.list.push(OboneVoiceChange { voice, action, ..Default::default() });
    }
}

/// What an audio command asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub enum OboneAudioKind {
    /// Start `voice`, rising from silence over `seconds`.
    #[default]
    Play = 0,
    /// Fade `voice` out over `seconds`, and end it.
    Stop = 1,
    /// Mute or unmute `bus`, for playing and later voices.
    Mix = 2,
}

/// A request to a mixer of your own. The fields that its kind does not need are zero.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct OboneAudioCommand {
    /// One playing of a sound. Each instance numbers its own from 1.
    pub voice: u64,
    /// The id of the document's sound, which is a file with its settings.
    pub cue: *const c_char,
    /// The id of its file among the rig's sounds.
    pub file: *const c_char,
    /// The id of a bus, or null for the master.
    pub bus: *const c_char,
    /// What started it: "key:", "event:", "state:" or "listener:", and that thing's name.
    pub source: *const c_char,
    /// The volume, before the bus's and the master's.
    pub volume: f64,
    /// The speed, which also shifts the pitch.
    pub rate: f64,
    /// The length of the fade.
    pub seconds: f64,
    /// What to do.
    pub kind: OboneAudioKind,
    /// Whether it repeats until it is stopped.
    pub looping: bool,
    /// Whether the bus is muted from now on.
    pub is_muted: bool,
}

impl OboneAudioCommand {
    /// None for the commands that only a host gives to a mixer.
    fn new(command: AudioCommand, arena: &Arena) -> Option<Self> {
        let zero = Self::default();
        Some(match command {
            AudioCommand::Play(play) => Self {
                voice: play.voice.0,
                cue: arena.text(&play.sound),
                file: arena.text(&play.asset),
                bus: arena.text_or_null(play.bus.as_deref()),
                source: arena.text(&play.source),
                volume: play.volume,
                rate: play.rate,
                seconds: play.fade_in,
                looping: play.looping,
                ..zero
            },
            AudioCommand::Stop { voice, fade } => {
                Self { kind: OboneAudioKind::Stop, voice: voice.0, seconds: fade, ..zero }
            }
            AudioCommand::Mix { bus, muted } => Self {
                kind: OboneAudioKind::Mix,
                bus: arena.text_or_null(bus.as_deref()),
                is_muted: muted,
                ..zero
            },
            _ => return None,
        })
    }
}

/// Mixes the instance's sound for a frame of `seconds`, and lists what your audio engine has to do. Call it after each
/// obone_advance(). It uses up the commands of obone_take_audio(). A negative time counts as 0.
#[unsafe(no_mangle)]
pub extern "C" fn obone_mix_audio(
    instance: Option<&OboneInstance>,
    seconds: f64,
    changes: Option<&mut *const OboneVoiceChange>,
    count: Option<&mut usize>,
) -> OboneStatus {
    guard(|| {
        let changes = ListOutput::new(changes, count, "changes")?;
        let seconds = finite(seconds, "seconds")?;
        let Player { instance, mixer, .. } = &mut *Player::of(instance)?;
        let mixer = mixer.get_or_insert_with(|| {
            let rig = instance.rig();
            Box::new(Mixer::new(rig.audio(), VoiceChanges { rig: rig.clone(), list: Vec::new() }))
        });
        mixer.output_mut().list.clear();
        mixer.update(seconds);
        instance.drain_audio().for_each(|command| mixer.handle(&command));
        changes.set(&mixer.output().list)
    })
}

/// Like obone_take_events(), for the audio commands, if you would rather do the buses and fades yourself.
#[unsafe(no_mangle)]
pub extern "C" fn obone_take_audio(
    instance: Option<&OboneInstance>,
    commands: Option<&mut *const OboneAudioCommand>,
    count: Option<&mut usize>,
) -> OboneStatus {
    guard(|| {
        let commands = ListOutput::new(commands, count, "commands")?;
        let Player { instance, lent, .. } = &mut *Player::of(instance)?;
        let arena = lent.audio.renew();
        commands.set(
            arena
                .collect(instance.drain_audio().filter_map(|it| OboneAudioCommand::new(it, arena))),
        )
    })
}

/// Mutes or unmutes a bus, or the master with null.
#[unsafe(no_mangle)]
pub extern "C" fn obone_set_muted(
    instance: Option<&OboneInstance>,
    bus: Str,
    muted: Flag,
) -> OboneStatus {
    guard(|| {
        let bus = bus.optional("bus")?;
        Player::of(instance)?.instance.set_bus_muted(bus.as_deref(), muted.is_set().into())?;
        Ok(())
    })
}

/// Tells whether a bus is muted, or the master with null.
#[unsafe(no_mangle)]
pub extern "C" fn obone_get_muted(
    instance: Option<&OboneInstance>,
    bus: Str,
    is_muted: Option<&mut bool>,
) -> OboneStatus {
    guard(|| {
        let (is_muted, bus) = (output(is_muted, "is_muted")?, bus.optional("bus")?);
        *is_muted = Player::of(instance)?.instance.is_bus_muted(bus.as_deref())?;
        Ok(())
    })
}
