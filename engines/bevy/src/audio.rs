//! Plays a document's sounds: through the runtime's [`Mixer`], to one entity with an [`AudioPlayer`] for each voice.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use bevy::audio::{AddAudioSource, AudioPlugin, ChannelCount, SampleRate, Source, Volume};
use bevy::prelude::*;
use openbone_assets::sound::{self, Clip};
use openbone_runtime::{AudioOutput, Mixer, Play, Rig, VoiceId};
use openbone_wgpu::Error;

use crate::{OpenBoneAudio, OpenBonePlayer, OpenBoneReady, OpenBoneSystems, events};

/// The most frames a second of a voice. The audio thread's work grows with them.
const MAX_RATE: f64 = 1_536_000.0;

/// On a sound that is playing, the player whose it is. The entity is despawned when the sound ends.
#[derive(Component, Debug)]
#[relationship(relationship_target = Voices)]
pub struct VoiceOf(pub Entity);

/// On a player, its sounds that are playing.
#[derive(Component, Debug, Deref)]
#[relationship_target(relationship = VoiceOf, linked_spawn)]
pub struct Voices(Vec<Entity>);

/// What a voice's [`AudioPlayer`] plays: its samples, left and right in turn.
#[derive(Asset, TypePath, Clone)]
pub struct Sound {
    clip: Arc<Clip>,
    rate: SampleRate,
    is_looping: bool,
    position: usize,
}

/// A rig's sounds, by their ids.
#[derive(Clone, Default)]
pub(crate) struct Clips(Arc<HashMap<Arc<str>, Arc<Clip>>>);

#[derive(Component, Default)]
struct Speaker(Option<Mixer<Output>>);

/// What the mixer wants to be heard.
#[derive(Default)]
struct Output {
    clips: Clips,
    voices: HashMap<VoiceId, Voice>,
    ended: Vec<Entity>,
}

struct Voice {
    sound: Sound,
    gain: f32,
    entity: Option<Entity>,
}

pub(crate) fn plugin(app: &mut App) {
    if app.is_plugin_added::<AudioPlugin>() {
        app.add_audio_source::<Sound>();
    } else {
        app.init_asset::<Sound>();
    }
    app.register_required_components::<OpenBonePlayer, Speaker>()
        .add_observer(silence)
        .add_systems(
            PostUpdate,
            (mix, play).chain().after(events::report).in_set(OpenBoneSystems::Report),
        );
}

fn silence(removed: On<Remove, OpenBonePlayer>, voices: Query<&Voices>, mut commands: Commands) {
    for &voice in voices.get(removed.entity).into_iter().flat_map(|it| &it.0) {
        commands.entity(voice).try_despawn();
    }
}

fn mix(
    // Sounds play on at their pace when the game's time is slowed or paused.
    time: Res<Time<Real>>,
    mut ready: MessageReader<OpenBoneReady>,
    mut orders: MessageReader<OpenBoneAudio>,
    mut speakers: Query<(&OpenBonePlayer, &mut Speaker)>,
) {
    for ready in ready.read() {
        let Ok((player, mut speaker)) = speakers.get_mut(ready.entity) else { continue };
        let Some(live) = player.live.as_ref() else { continue };
        if !ready.is_resumed {
            let mut output = Output::default();
            if let Some(last) = &mut speaker.0 {
                last.stop_all();
                output.ended.append(&mut last.output_mut().ended);
            }
            speaker.0 = Some(Mixer::new(live.asset.rig().audio(), output));
        }
        speaker.0.iter_mut().for_each(|it| it.output_mut().clips = live.asset.clips.clone());
    }
    for (player, mut speaker) in &mut speakers {
        let Some(mixer) = &mut speaker.0 else { continue };
        if player.live.is_some() { mixer.update(time.delta_secs_f64()) } else { mixer.stop_all() }
    }
    for order in orders.read() {
        if let Ok((_, mut speaker)) = speakers.get_mut(order.entity) {
            speaker.0.iter_mut().for_each(|mixer| mixer.handle(order));
        }
    }
}

fn play(
    mut commands: Commands,
    mut sounds: ResMut<Assets<Sound>>,
    global: Option<Res<GlobalVolume>>,
    mut speakers: Query<(Entity, &OpenBonePlayer, &mut Speaker)>,
    mut voices: Query<(&mut PlaybackSettings, Option<&mut AudioSink>), With<VoiceOf>>,
) {
    let global = global.map_or(Volume::Linear(1.0), |it| it.volume);
    for (owner, player, mut speaker) in &mut speakers {
        let Some(output) = speaker.0.as_mut().map(Mixer::output_mut) else { continue };
        output.ended.drain(..).for_each(|voice| commands.entity(voice).try_despawn());
        for voice in output.voices.values_mut() {
            let volume = Volume::Linear((voice.gain * player.volume).max(0.0));
            let entity = *voice.entity.get_or_insert_with(|| {
                let source = AudioPlayer(sounds.add(voice.sound.clone()));
                commands
                    .spawn((source, PlaybackSettings::ONCE.with_volume(volume), VoiceOf(owner)))
                    .id()
            });
            if let Ok((mut settings, sink)) = voices.get_mut(entity) {
                settings.volume = volume;
                sink.into_iter().for_each(|mut sink| sink.set_volume(volume * global));
            }
        }
    }
}

impl AudioOutput for Output {
    fn start(&mut self, play: &Play, gain: f64) {
        let Some(clip) = self.clips.0.get(&play.asset).cloned() else { return };
        let rate = (clip.rate * play.rate).clamp(0.0, MAX_RATE).round();
        let Some(rate) = SampleRate::new(rate as u32) else { return };
        let sound = Sound { clip, rate, is_looping: play.looping, position: 0 };
        self.voices.insert(play.voice, Voice { sound, gain: gain as f32, entity: None });
    }

    fn set_gain(&mut self, voice: VoiceId, gain: f64) {
        self.voices.entry(voice).and_modify(|voice| voice.gain = gain as f32);
    }

    fn stop(&mut self, voice: VoiceId) {
        self.ended.extend(self.voices.remove(&voice).and_then(|voice| voice.entity));
    }

    fn duration(&self, asset: &str) -> Option<f64> {
        self.clips.0.get(asset).map(|clip| clip.frames.len() as f64 / clip.rate)
    }
}

impl Clips {
    /// One that is missing or damaged stays silent, with a warning that calls the rig `name`.
    pub(crate) fn load(
        rig: &Rig,
        files: &openbone_assets::Assets,
        name: &str,
    ) -> Result<Self, Error> {
        let (mut clips, mut room) = (HashMap::new(), sound::MAX_FRAMES);
        for asset in &rig.audio().assets {
            match files.read(&asset.src).and_then(|it| sound::decode(&it.bytes, &asset.src, room)) {
                Ok(clip) => {
                    room -= clip.frames.len();
                    clips.entry(Arc::clone(&asset.id)).or_insert(Arc::new(clip));
                }
                Err(cause) if cause.is_refusal() => {
                    return Err(Error::Refused {
                        kind: "sound",
                        name: asset.name.to_string(),
                        cause,
                    });
                }
                Err(cause) => warn!("{name}: sound {:?}: {cause}; it stays silent", asset.name),
            }
        }
        Ok(Self(Arc::new(clips)))
    }
}

impl fmt::Debug for Clips {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

impl Decodable for Sound {
    type Decoder = Self;

    fn decoder(&self) -> Self {
        self.clone()
    }
}

impl Iterator for Sound {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        let samples = self.clip.frames.as_flattened();
        if self.is_looping && self.position == samples.len() {
            self.position = 0;
        }
        let sample = *samples.get(self.position)?;
        self.position += 1;
        // A file of floats can hold anything, and it is summed with the rest of the game's sound.
        Some(if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) })
    }
}

impl Source for Sound {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        const { ChannelCount::new(2).unwrap() }
    }

    fn sample_rate(&self) -> SampleRate {
        self.rate
    }

    fn total_duration(&self) -> Option<Duration> {
        let seconds = self.clip.frames.len() as f64 / f64::from(self.rate.get());
        (!self.is_looping).then(|| Duration::from_secs_f64(seconds))
    }
}
