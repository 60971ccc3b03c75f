//! The host's calls, and bounds queries.

use serde_json::{Value, json};

use crate::port::PortInfo;

use super::attachment::template;
use super::cast::Cast;
use super::dice::{Dice, MISSING};
use super::machine::{any_input, burst, input_value, muted};

/// Rounds of a few calls, some steps and a sample.
pub(super) fn calls(dice: &Dice, cast: &Cast) -> Vec<Value> {
    let mut on_machine = !cast.machines.is_empty() && dice.chance(0.85);
    let mut calls = dice.some(0..=1, |_| json!({"call": "sample"}));
    calls.push(if on_machine { use_machine(dice, cast) } else { set_animation(dice, cast) });
    for _ in 0..dice.count(2..=7) {
        if !cast.machines.is_empty() && dice.chance(if cast.muting { 0.3 } else { 0.08 }) {
            on_machine = dice.flip();
            calls.push(if on_machine { use_machine(dice, cast) } else { play(dice, cast) });
        }
        for _ in 0..dice.count(0..=3) {
            match dice.or_odd(on_machine, &[true, false]) {
                _ if dice.chance(0.3) => calls.extend(skeleton_call(dice, cast)),
                true if !cast.inputs.is_empty() => calls.extend(machine_calls(dice, cast)),
                _ if !on_machine && dice.chance(0.1) => calls.push(play(dice, cast)),
                _ => calls.push(track_call(dice, cast)),
            }
        }
        if cast.muting {
            calls.extend(dice.maybe(0.5, || mute(dice, cast)));
        }
        calls.extend(dice.maybe(0.95, || advance(dice)));
        calls.push(json!({"call": "sample"}));
    }
    calls
}

/// The calls that the port has. One without tracks is asked to `play` instead.
pub(super) fn supported(mut calls: Vec<Value>, port: &PortInfo) -> Vec<Value> {
    if !port.has_call("setAnimation") {
        for call in calls.iter_mut().filter(|call| call["call"] == "setAnimation") {
            *call = json!({"call": "play", "animation": call["animation"], "loop": call["loop"]});
        }
    }
    calls.retain(|call| call["call"].as_str().is_some_and(|name| port.has_call(name)));
    calls
}

fn advance(dice: &Dice) -> Value {
    if dice.odd() {
        let dt = dice.pick(&[0.0, 0.0, -0.05, -1.25, 1e-9, 0.5, 1.0, 3.0, 17.3]);
        return json!({"call": "advance", "dt": dt, "steps": dice.count(1..=2)});
    }
    let dt = dice.pick(&[
        1.0 / 60.0,
        1.0 / 60.0,
        1.0 / 30.0,
        1.0 / 144.0,
        0.1,
        dice.between(0.001, 0.12),
    ]);
    json!({"call": "advance", "dt": dt, "steps": dice.count(1..=16)})
}

/// An animation, by its id or by its usual name.
fn animation(dice: &Dice, cast: &Cast) -> String {
    format!("{}{}", dice.id(&cast.animations), dice.pick(&["", "", "'s name"]))
}

fn track(dice: &Dice) -> usize {
    dice.or_odd(dice.pick(&[0, 0, 0, 1, 2]), &[9])
}

fn play(dice: &Dice, cast: &Cast) -> Value {
    json!({"call": "play", "animation": animation(dice, cast), "loop": dice.flip()})
}

fn set_animation(dice: &Dice, cast: &Cast) -> Value {
    let mut call = start(dice, cast, "setAnimation");
    dice.add(&mut call, 0.35, [("speed", json!(dice.speed())), ("alpha", json!(dice.mix()))]);
    call
}

fn start(dice: &Dice, cast: &Cast, call: &str) -> Value {
    let animation = animation(dice, cast);
    json!({"call": call, "track": track(dice), "animation": animation, "loop": dice.chance(0.6), "mix": dice.fade()})
}

fn track_call(dice: &Dice, cast: &Cast) -> Value {
    match dice.count(0..=11) {
        0 => json!({"call": "clearTrack", "track": track(dice)}),
        1 if dice.flip() => json!({"call": "clearTracks"}),
        2..=5 => {
            let mut call = start(dice, cast, "addAnimation");
            call["delay"] = json!(dice.pick(&[0.0, dice.time()]));
            call
        }
        _ => set_animation(dice, cast),
    }
}

fn mute(dice: &Dice, cast: &Cast) -> Value {
    let bus = dice.or_odd(cast.bus(dice), &[Some("master"), Some(""), Some("sfx")]);
    json!({"call": "setBusMuted", "bus": bus, "muted": muted(dice)})
}

fn use_machine(dice: &Dice, cast: &Cast) -> Value {
    json!({"call": "useStateMachine", "name": dice.or_odd(dice.id(&cast.machines), &[""])})
}

fn machine_calls(dice: &Dice, cast: &Cast) -> Vec<Value> {
    let input = any_input(dice, cast);
    let name = dice.or_odd(input.name.as_str(), &[MISSING, &input.id]);
    if dice.chance(0.45) {
        let (x, y) = (dice.coordinate(), dice.coordinate());
        let gesture = dice.pick::<&[&str]>(&[&["move"], &["down"], &["up"], &["down", "up"]]);
        gesture
            .iter()
            .map(|kind| json!({"call": "pointer", "type": kind, "x": x, "y": y}))
            .collect()
    } else if dice.or_odd(input.kind == "trigger", &[true, false]) {
        vec![json!({"call": "fire", "name": name})]
    } else {
        vec![json!({"call": "setInput", "name": name, "value": input_value(dice, input)})]
    }
}

/// A call that works under tracks and machines alike, if the document has what the one drawn acts on.
fn skeleton_call(dice: &Dice, cast: &Cast) -> Option<Value> {
    let emits = cast.has_attachment("particles");
    Some(match dice.count(0..=7) {
        0..=2 => json!({"call": "setSkin", "name": dice.maybe(0.85, || dice.id(&cast.skins))}),
        3 => {
            let (x, y) = (dice.coordinate(), dice.coordinate());
            json!({"call": "place", "x": x, "y": y, "scaleX": dice.scale(), "scaleY": dice.scale()})
        }
        4 if cast.has_attachment("text") => {
            let text = dice.maybe(0.8, || template(dice, cast));
            json!({"call": "setText", "slot": cast.slot_with(dice, "text"), "text": text})
        }
        5 if emits => {
            json!({"call": "emitParticles", "slot": cast.slot_with(dice, "particles"), "count": burst(dice)})
        }
        6 => json!({"call": dice.pick(&["resetParticles", "resetPhysics"])}),
        _ => return None,
    })
}

pub(super) fn queries(dice: &Dice) -> Value {
    let aabb = |_| {
        let (x, y) = (dice.coordinate(), dice.coordinate());
        [x, y, x + dice.size(), y + dice.size()]
    };
    json!({
        "points": dice.some(0..=5, |_| dice.coordinates(2)),
        "segments": dice.some(0..=3, |_| dice.coordinates(4)),
        "aabbs": dice.some(0..=2, aabb),
        "others": dice.some(0..=2, |_| dice.coordinates(2)),
    })
}
