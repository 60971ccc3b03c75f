//! Volumes and times are binary fractions, so that gains compare exactly.

use std::collections::BTreeMap;

use super::*;
use crate::{AudioAsset, Bus};

/// The gain of each sounding voice. It panics at a call that breaks the contract of [`AudioOutput`].
#[derive(Default)]
struct Desk(BTreeMap<u64, f64>);

impl AudioOutput for Desk {
    fn start(&mut self, play: &Play, gain: f64) {
        assert_eq!(self.0.insert(play.voice.0, gain), None, "started twice");
    }

    fn set_gain(&mut self, voice: VoiceId, gain: f64) {
        assert_ne!(
            self.0.insert(voice.0, gain).expect("a sounding voice"),
            gain,
            "a needless call"
        );
    }

    fn stop(&mut self, voice: VoiceId) {
        self.0.remove(&voice.0).expect("a sounding voice");
    }

    fn duration(&self, asset: &str) -> Option<f64> {
        (asset != "unknown").then_some(16.0)
    }
}

/// The master is at 0.5, the bus `sfx` at 0.25, and the bus `music` at 1 but muted.
fn mixer(muted: bool) -> Mixer<Desk> {
    let bus = |id: &str, volume, muted| Bus { id: id.into(), name: id.into(), volume, muted };
    let asset = |id: &str, duration| AudioAsset {
        id: id.into(),
        name: id.into(),
        src: "".into(),
        duration,
    };
    let buses = vec![bus("sfx", 0.25, false), bus("music", 1.0, true)];
    let assets = vec![asset("short", 1.0), asset("undeclared", 0.0), asset("unknown", 0.0)];
    Mixer::new(&AudioMix { master: 0.5, muted, buses, assets }, Desk::default())
}

/// A loop at full volume, straight into the master.
fn play(voice: u64) -> Play {
    Play { looping: true, ..Play::new(VoiceId(voice), "short") }
}

fn on_bus(voice: u64, bus: &str) -> AudioCommand {
    AudioCommand::Play(Play { bus: Some(bus.into()), ..play(voice) })
}

fn playing(play: Play) -> Mixer<Desk> {
    let mut mixer = mixer(false);
    mixer.handle(&AudioCommand::Play(play));
    mixer
}

fn gains(mixer: &Mixer<Desk>) -> Vec<f64> {
    mixer.output().0.values().copied().collect()
}

/// The only voice's gain now and after each `step`, until it stops or there are six.
fn course(mixer: &mut Mixer<Desk>, step: f64) -> Vec<f64> {
    let next = || gains(mixer).pop().inspect(|_| mixer.update(step));
    std::iter::from_fn(next).take(6).collect()
}

#[test]
fn the_gain_is_volume_times_bus_times_master() {
    let mut mixer = playing(Play { volume: 0.75, bus: Some("sfx".into()), ..play(1) });
    [AudioCommand::Play(play(2)), on_bus(3, "music"), on_bus(4, "nobody")]
        .iter()
        .for_each(|command| mixer.handle(command));
    assert_eq!(gains(&mixer), [0.75 * 0.25 * 0.5, 0.5, 0.0, 0.5]);
}

#[test]
fn a_mix_command_overrides_the_document_for_playing_and_later_voices() {
    let mut mixer = mixer(true);
    let mute = |bus: Option<&str>, muted| AudioCommand::Mix { bus: bus.map(Arc::from), muted };
    let steps: [(AudioCommand, &[f64]); 8] = [
        (on_bus(1, "sfx"), &[0.0]),
        (on_bus(2, "music"), &[0.0, 0.0]),
        (mute(None, false), &[0.125, 0.0]),
        (mute(Some("music"), false), &[0.125, 0.5]),
        (on_bus(3, "music"), &[0.125, 0.5, 0.5]),
        (mute(Some("sfx"), true), &[0.0, 0.5, 0.5]),
        (mute(Some("nobody"), true), &[0.0, 0.5, 0.5]),
        (mute(None, true), &[0.0, 0.0, 0.0]),
    ];
    for (command, expected) in steps {
        mixer.handle(&command);
        assert_eq!(gains(&mixer), expected, "after {command:?}");
    }
}

#[test]
fn a_fade_in_rises_from_silence_and_holds() {
    assert_eq!(
        course(&mut playing(Play { fade_in: 1.0, ..play(1) }), 0.25),
        [0.0, 0.125, 0.25, 0.375, 0.5, 0.5]
    );
}

#[test]
fn a_fade_keeps_the_bus_and_the_master() {
    let mut mixer = playing(Play { bus: Some("sfx".into()), ..play(1) });
    mixer.handle(&AudioCommand::Fade { voice: VoiceId(1), volume: 0.5, duration: 2.0 });
    assert_eq!(
        course(&mut mixer, 1.0),
        [1.0, 0.75, 0.5, 0.5, 0.5, 0.5].map(|volume| volume * 0.125)
    );
    mixer.handle(&AudioCommand::Fade { voice: VoiceId(1), volume: 2.0, duration: 0.0 });
    assert_eq!(gains(&mixer), [0.25]);
}

#[test]
fn a_stop_fades_from_where_the_voice_is_and_is_final() {
    let mut mixer = playing(Play { fade_in: 2.0, ..play(1) });
    mixer.update(1.0);
    mixer.handle(&AudioCommand::Stop { voice: VoiceId(1), fade: 1.0 });
    mixer.handle(&AudioCommand::Fade { voice: VoiceId(1), volume: 1.0, duration: 0.0 });
    assert_eq!(course(&mut mixer, 0.25), [0.25, 0.1875, 0.125, 0.0625]);
}

#[test]
fn a_stop_without_a_fade_cuts_only_its_voice() {
    let mut mixer = playing(play(1));
    mixer.handle(&on_bus(2, "sfx"));
    for _ in 0..2 {
        mixer.handle(&AudioCommand::Stop { voice: VoiceId(1), fade: 0.0 });
        assert_eq!(gains(&mixer), [0.125]);
    }
    mixer.stop_all();
    assert!(gains(&mixer).is_empty());
}

#[test]
fn a_fade_goes_on_while_muted() {
    let mut mixer = playing(Play { fade_in: 2.0, bus: Some("music".into()), ..play(1) });
    mixer.update(1.0);
    mixer.handle(&AudioCommand::Mix { bus: Some("music".into()), muted: false });
    assert_eq!(gains(&mixer), [0.25]);
}

#[test]
fn a_one_shot_is_released_after_its_length() {
    for (asset, rate, seconds) in [
        ("short", 1.0, 1.0),
        ("short", 0.5, 2.0),
        ("undeclared", 2.0, 8.0),
        ("unknown", 1.0, 10.0),
        ("short", 0.0, 10.0),
    ] {
        let mut mixer = playing(Play { asset: asset.into(), rate, looping: false, ..play(1) });
        assert_eq!(course(&mut mixer, seconds / 4.0), [0.5; 4], "{asset} at rate {rate}");
    }
}

#[test]
fn an_id_that_comes_again_replaces_its_voice() {
    let mut mixer = playing(play(1));
    mixer.handle(&on_bus(1, "sfx"));
    assert_eq!(gains(&mixer), [0.125]);
}

#[test]
fn odd_numbers_never_reach_the_output() {
    for odd in [f64::NAN, f64::INFINITY, -1.0] {
        assert_eq!(gains(&playing(Play { volume: odd, ..play(1) })), [0.0]);
        let mut mixer = playing(Play { fade_in: 2.0, ..play(1) });
        mixer.update(odd);
        mixer.update(1.0);
        assert_eq!(gains(&mixer), [0.25]);
    }
}
