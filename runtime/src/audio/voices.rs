//! Keeps track of the sounds that play, in order to stop the right ones.

use crate::ids::{BusId, SoundId};
use crate::outbox::Outbox;
use crate::rig::RigData;
use crate::rig::sound::{Cue, Sound};
use crate::save::{is_count, saved, state};
use crate::{AudioCommand, Limit, Play, VoiceId, js};

/// The seconds for which a sound of unknown length is taken to play.
const UNKNOWN_DURATION: f64 = 10.0;

/// A track's entry or a visit to a state. Its looping sounds end with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Owner(u64);

saved!(Owner { 0 });

#[derive(Clone, Debug)]
struct Voice {
    id: VoiceId,
    sound: SoundId,
    /// A one-shot has no owner: it outlives whatever started it.
    owner: Option<Owner>,
    tag: Option<u32>,
    ends_at: f64,
}

saved!(Voice { id, sound, owner, tag, ends_at });

/// The sounds that the tracks, or one state machine, started and that have not ended, oldest first.
#[derive(Debug, Default)]
pub(crate) struct Voices {
    time: f64,
    playing: Vec<Voice>,
    owners: u64,
}

state! {
    Voices, (rig) {
        saved: time, playing, owners;
        valid: |it| it.playing.len() <= rig.limits.voices.max(1) && is_count(it.owners);
    }
}

impl Voices {
    pub fn new_owner(&mut self) -> Owner {
        self.owners += 1;
        Owner(self.owners)
    }

    /// Whether stopping this owner's loops would give a command.
    pub fn owns(&self, owner: Owner) -> bool {
        self.playing.iter().any(|voice| voice.owner == Some(owner))
    }

    /// Whether stopping all would give a command.
    pub fn any(&self) -> bool {
        !self.playing.is_empty()
    }

    pub fn advance(&mut self, dt: f64) {
        self.time += dt;
        rule!("audio.lifetime", if self.playing.iter().any(|voice| voice.ends_at <= self.time));
        self.playing.retain(|voice| voice.ends_at > self.time || voice.ends_at.is_nan());
    }

    pub fn play(&mut self, rig: &RigData, cue: &Cue, owner: Option<Owner>, outbox: &mut Outbox) {
        let (owner, tag) = if cue.looping { (owner, cue.tag) } else { (None, None) };
        let is_playing = tag.is_some()
            && self.playing.iter().any(|voice| voice.tag == tag && voice.owner == owner);
        rule!("audio.loop", if is_playing);
        rule!("audio.loop", if tag.is_some());
        rule!("audio.loop", if cue.looping && tag.is_none());
        rule!("audio.state", if is_playing && cue.source.starts_with("state:"));
        if is_playing || !outbox.admit() {
            return;
        }
        if self.playing.len() >= rig.limits.voices {
            outbox.exceeded = Some(Limit::Voices.exceeded(rig.limits.voices));
            self.let_go_of_older_half(outbox);
        }
        let sound = &rig.audio.sounds[cue.sound];
        cue.marks.hit();
        rule!("audio.play");
        rule!("audio.play", if cue.source.starts_with("key:"));
        rule!("audio.play", if cue.volume != sound.volume);
        rule!("audio.play", if cue.rate != sound.rate || cue.looping != sound.looping);
        rule!("audio.event", if cue.source.starts_with("event:"));
        rule!("audio.state", if cue.source.starts_with("state:"));
        rule!("audio.listener", if cue.source.starts_with("listener:"));
        rule!("audio.lifetime", degenerate if !cue.looping && cue.rate <= 0.0);
        let duration = match (cue.looping, sound.duration > 0.0) {
            (true, _) => f64::INFINITY,
            (false, true) => sound.duration / cue.rate,
            (false, false) => UNKNOWN_DURATION,
        };
        outbox.voices_started += 1;
        let id = VoiceId(outbox.voices_started);
        self.playing.push(Voice {
            id,
            sound: cue.sound,
            owner,
            tag,
            ends_at: self.time + duration,
        });
        outbox.audio.push(AudioCommand::Play(Play {
            voice: id,
            sound: sound.id.clone(),
            asset: sound.asset.clone(),
            bus: sound.bus.clone(),
            volume: cue.volume,
            rate: cue.rate,
            looping: cue.looping,
            fade_in: sound.fade_in,
            source: cue.source.clone(),
        }));
    }

    /// One-shots are left to end by themselves. Nothing could stop the loops later.
    #[cold]
    fn let_go_of_older_half(&mut self, outbox: &mut Outbox) {
        let older = self.playing.drain(..self.playing.len().div_ceil(2));
        let loops = older.filter(|voice| voice.ends_at == f64::INFINITY);
        outbox.audio.extend(loops.map(|voice| AudioCommand::Stop { voice: voice.id, fade: 0.0 }));
    }

    /// Stops every voice of a sound, over `fade` seconds or else its own.
    pub fn stop_sound(
        &mut self,
        rig: &RigData,
        sound: SoundId,
        fade: Option<f64>,
        outbox: &mut Outbox,
    ) {
        let sounds = &rig.audio.sounds;
        self.stop(outbox, |voice| {
            let Sound { id, fade_out, .. } = &sounds[voice.sound];
            (*id == sounds[sound].id).then(|| fade.unwrap_or(*fade_out))
        });
    }

    /// Stops an owner's looping sounds, over `fade` seconds or their own if that is longer.
    pub fn stop_loops(&mut self, rig: &RigData, owner: Owner, fade: f64, outbox: &mut Outbox) {
        self.stop(outbox, |voice| {
            (voice.owner == Some(owner))
                .then(|| js::max(fade, rig.audio.sounds[voice.sound].fade_out))
        });
    }

    pub fn stop_all(&mut self, outbox: &mut Outbox) {
        self.stop(outbox, |_| Some(0.0));
    }

    /// Stops the voices for which `fade` gives a time.
    fn stop(&mut self, outbox: &mut Outbox, fade: impl Fn(&Voice) -> Option<f64>) {
        self.playing.retain(|voice| {
            let stop = fade(voice).map(|fade| AudioCommand::Stop { voice: voice.id, fade });
            shared!("the stopping of a voice", "audio.owner.track" "audio.owner.state" "audio.listener", if stop.is_some());
            rule!("audio.lifetime", if stop.is_some() && voice.ends_at != f64::INFINITY);
            stop.map(|stop| outbox.audio.push(stop)).is_none()
        });
    }
}

/// Tells the host to mute or unmute a bus, even if it is so already.
pub(crate) fn set_muted(rig: &RigData, bus: BusId, muted: bool, outbox: &mut Outbox) {
    rule!("audio.mute");
    rule!("audio.mute", if outbox.mutes[bus] == muted);
    rule!("audio.mute", if rig.audio.mutables[bus].id.is_none());
    rule!("audio.mute", if rig.audio.mutables[bus].starts_muted);
    outbox.mutes[bus] = muted;
    outbox.audio.push(AudioCommand::Mix { bus: rig.audio.mutables[bus].id.clone(), muted });
}
