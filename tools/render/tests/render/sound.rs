//! Runs mixed to WAV files.

use std::f64::consts::TAU;
use std::io::Cursor;

use openbone_render::{Assets, Run, Soundtrack};
use serde_json::{Value, json};

use crate::scene::*;

/// A WAV of 0.5 s at 22,050 Hz.
fn wav(sample: impl Fn(f64) -> [f64; 2]) -> Vec<u8> {
    let spec = hound::WavSpec {
        channels: 2,
        sample_rate: 22_050,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut file = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
    for value in (0..11_025).flat_map(|i| sample(f64::from(i) / 22_050.0)) {
        writer.write_sample((value * 32768.0) as i16).unwrap();
    }
    writer.finalize().unwrap();
    file.into_inner()
}

/// One second of an animation that plays `file` at `time`, at a gain of 0.8 x 0.5 x 0.5 = 0.2.
fn mixed(file: &[u8], time: f64, sound: Value) -> (Vec<[f64; 2]>, Vec<String>) {
    let plain = json!({"id": "s", "name": "s", "asset": "a", "bus": "b", "volume": 0.8, "rate": 1, "loop": false, "fadeIn": 0, "fadeOut": 0});
    let scene = Scene::new(1, 1).with(json!({
        "audio": {"master": 0.5, "muted": false, "sounds": [merged(plain, sound)],
            "assets": [{"id": "a", "name": "tone", "src": data_url("audio/wav", file), "duration": 0}],
            "buses": [{"id": "b", "name": "b", "volume": 0.5, "muted": false}]},
        "animations": [{"id": "x", "name": "x", "duration": 1, "timelines": [], "events": [], "audio": [{"time": time, "sound": "s"}]}],
    }));
    let mut instance = scene.posed();
    instance.play("x", true).unwrap();
    let mut soundtrack = Soundtrack::new(instance.rig(), &Assets::embedded_only()).unwrap();
    let mut out = Cursor::new(Vec::new());
    soundtrack
        .record(&mut Run::new(instance, Vec::new()).unwrap(), 0.0..1.0, &mut out, drop)
        .unwrap();
    let reader = hound::WavReader::new(&out.get_ref()[..]).unwrap();
    assert_eq!(
        (reader.spec().sample_rate, reader.spec().channels, reader.duration()),
        (48_000, 2, 48_000)
    );
    let samples: Vec<f64> =
        reader.into_samples::<i16>().map(|sample| f64::from(sample.unwrap()) / 32768.0).collect();
    (samples.as_chunks().0.to_vec(), soundtrack.take_warnings())
}

/// Asserts the left side at these times, of a steady sound of 0.5 on the left and -0.25 on the right.
#[track_caller]
fn assert_levels(time: f64, sound: Value, levels: &[(f64, f64)]) {
    let (frames, _) = mixed(&wav(|_| [0.5, -0.25]), time, sound);
    for &(time, level) in levels {
        let [left, right] = frames[(time * 48_000.0) as usize];
        assert!(
            (left - level).abs() < 5e-4 && (right + level / 2.0).abs() < 5e-4,
            "{left}, {right} at {time} s"
        );
    }
}

#[test]
fn a_sound_starts_within_a_step_of_its_key_and_lasts_its_length() {
    assert_levels(0.0, json!({}), &[(0.0, 0.1), (0.499, 0.1), (0.501, 0.0), (0.999, 0.0)]);
    assert_levels(0.31, json!({}), &[(0.309, 0.0), (0.317, 0.1), (0.81, 0.1), (0.82, 0.0)]);
}

#[test]
fn fades_loops_rates_and_clipping_are_heard() {
    assert_levels(
        0.0,
        json!({"fadeIn": 0.8, "loop": true}),
        &[(0.0, 0.0), (0.2, 0.025), (0.5, 0.0625), (0.9, 0.1)],
    );
    assert_levels(0.0, json!({"rate": 2}), &[(0.249, 0.1), (0.251, 0.0)]);
    let (frames, _) = mixed(&wav(|_| [0.5, -0.25]), 0.0, json!({"volume": 100}));
    assert_eq!(frames[100], [32767.0 / 32768.0, -1.0]);
}

#[test]
fn every_format_keeps_its_pitch_and_level() {
    let read = |name: &str| std::fs::read(in_crate("../assets/tests/data").join(name)).unwrap();
    let files = [
        ("wav", wav(|t| [0.5 * (TAU * 440.0 * t).sin(); 2])),
        ("mp3", read("tone.mp3")),
        ("ogg", read("tone.ogg")),
    ];
    for (format, file) in files {
        let (frames, warnings) = mixed(&file, 0.0, json!({}));
        assert_eq!(warnings, [""; 0]);
        // The amplitude at 440 Hz on the right, over a whole number of periods.
        let part = |wave: fn(f64) -> f64| {
            (7_200..19_200)
                .map(|i| frames[i][1] * wave(TAU * 440.0 * i as f64 / 48_000.0))
                .sum::<f64>()
        };
        let amplitude = part(f64::sin).hypot(part(f64::cos)) / 6_000.0;
        assert!((amplitude - 0.1).abs() < 0.007, "{format}: {amplitude}");
    }
}

#[test]
fn a_damaged_sound_is_silent_and_named() {
    let (frames, warnings) = mixed(b"no sound at all", 0.0, json!({}));
    assert!(frames.iter().all(|frame| *frame == [0.0; 2]));
    assert!(
        warnings.len() == 1 && warnings[0].starts_with(r#"sound "tone": cannot decode"#),
        "{warnings:?}"
    );
}

#[test]
fn a_damaged_header_never_panics() {
    let read = |name: &str| std::fs::read(in_crate("../assets/tests/data").join(name)).unwrap();
    for file in
        [wav(|_| [0.5; 2])[..200].to_vec(), read("tone.mp3")[..700].to_vec(), read("tone.ogg")]
    {
        for (index, byte) in (0..48).flat_map(|index| [(index, 0), (index, 0xff)]) {
            let mut damaged = file.clone();
            damaged[index] = byte;
            let asset = json!({"id": "a", "name": "a", "src": data_url("audio/wav", &damaged), "duration": 0});
            let audio = json!({"audio": {"master": 1, "muted": false, "sounds": [], "buses": [], "assets": [asset]}});
            assert!(
                Soundtrack::new(&Scene::new(1, 1).with(audio).rig(), &Assets::embedded_only())
                    .is_ok()
            );
        }
    }
}
