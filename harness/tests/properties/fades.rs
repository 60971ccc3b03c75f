//! No fade of smooth mixing makes the pose jump.

use std::cell::Cell;

use openbone_harness::generate::{Scenario, scenarios};
use openbone_runtime::{Document, Instance, MixTimes, Playback, Rig};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::config;

/// A call, and how long the game goes on after it.
#[derive(Clone, Debug)]
struct Move {
    track: usize,
    /// None empties the track.
    animation: Option<prop::sample::Index>,
    mix: f64,
    alpha: f64,
    time: f64,
    frames: usize,
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let animation = prop::option::weighted(0.75, any::<prop::sample::Index>());
    let alpha = prop_oneof![Just(1.0), 0.0..1.0];
    let parts = (0..2_usize, animation, 0.1..0.4, alpha, 0.0..2.0, 1..12_usize);
    let one = parts.prop_map(|(track, animation, mix, alpha, time, frames)| {
        // A steady part weight goes the short way round, which changes sides when the track below turns far enough.
        Move { track, animation, mix, alpha: if track == 0 { alpha } else { 1.0 }, time, frames }
    });
    prop::collection::vec(one, 4..9)
}

/// Without sliders, which can turn a smooth movement into any other.
fn rig(scenario: &Scenario) -> Rig {
    let mut document = scenario.document().clone();
    document["skeleton"].as_object_mut().unwrap().remove("sliders");
    Rig::new(&Document::from_value(&document).unwrap()).unwrap()
}

/// The local values of the bones and the colours of the slots. An angle is given as a direction.
fn values(instance: &Instance) -> Vec<f64> {
    let bones = instance.bones().map(|bone| bone.local).flat_map(|it| {
        let (sin, cos) = it.rotation.to_radians().sin_cos();
        [it.x, it.y, sin, cos, it.scale_x, it.scale_y, it.shear_x, it.shear_y]
    });
    let slots = instance.slots().flat_map(|slot| {
        let [r, g, b] = slot.dark.map_or([0.0; 3], |dark| [dark.r, dark.g, dark.b]);
        [slot.color.r, slot.color.g, slot.color.b, slot.color.a, r, g, b]
    });
    bones.chain(slots).collect()
}

/// The largest step of each value, at 30 × `parts` frames a second. The animations stand still, so only fades move it.
fn largest_steps(rig: &Rig, moves: &[Move], parts: usize, is_smooth: bool) -> Vec<f64> {
    let animations = Vec::from_iter(rig.animations().map(|animation| animation.id));
    let mut instance = Instance::without_scripts(rig);
    if is_smooth {
        instance.set_mix_times(&MixTimes::new(rig)).unwrap();
    }
    let mut last = values(&instance);
    let mut largest = vec![0.0; last.len()];
    for &Move { track, animation, mix, alpha, time, frames } in moves {
        let playback = Playback::new(true).mix(mix).alpha(alpha).speed(0.0);
        match (animation.map(|index| *index.get(&animations)), is_smooth) {
            (Some(animation), true) => instance.fade_in(track, animation, playback).unwrap(),
            (Some(animation), false) => instance.set_animation(track, animation, playback).unwrap(),
            (None, true) => instance.fade_out(track, mix).unwrap(),
            (None, false) => instance.clear_track(track),
        }
        instance.track_mut(track).into_iter().for_each(|mut track| track.seek(time));
        for _ in 0..frames * parts {
            instance.advance(1.0 / (30 * parts) as f64).unwrap();
            let now = values(&instance);
            for ((largest, now), last) in largest.iter_mut().zip(&now).zip(&last) {
                *largest = (now - last).abs().max(*largest);
            }
            last = now;
        }
    }
    largest
}

/// Steps shrink with the frame's length, and a jump does not.
fn jumps(rig: &Rig, moves: &[Move], is_smooth: bool) -> bool {
    let [coarse, fine] = [2, 16].map(|parts| largest_steps(rig, moves, parts, is_smooth));
    coarse.iter().zip(fine).any(|(coarse, fine)| fine > coarse / 2.0 + 1e-6)
}

#[test]
fn no_fade_makes_a_value_jump() {
    let plain_jumps = Cell::new(0);
    let property = |(scenario, moves): (Scenario, Vec<Move>)| {
        let rig = rig(&scenario);
        if rig.animations().len() > 0 {
            prop_assert!(!jumps(&rig, &moves, true));
            if plain_jumps.get() < 10 {
                plain_jumps.set(plain_jumps.get() + usize::from(jumps(&rig, &moves, false)));
            }
        }
        Ok(())
    };
    TestRunner::new(config(48)).run(&(scenarios(), moves()), property).unwrap();
    assert_eq!(plain_jumps.get(), 10, "the measure has to see the jumps of the reference's mixing");
}
