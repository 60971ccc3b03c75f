//! Fades, layers, mix times and the reports of tracks.

use openbone_runtime::TrackChange::{Complete, End, Interrupt, Loop, Start};
use openbone_runtime::{
    Document, Error, Instance, Limits, MixTimes, Mixing, Playback, Report, Rig, TrackChange,
};
use serde_json::{Value, json};

/// A timeline that goes through `values` in one second.
fn timeline(target: &str, id: &str, property: &str, values: &[Value]) -> Value {
    let key = |(time, value)| json!({ "time": time, "value": value, "curve": "linear" });
    let keys = Vec::from_iter(values.iter().enumerate().map(key));
    json!({ "target": target, "id": id, "property": property, "attachment": "cloth", "keys": keys })
}

/// Every animation takes a second, and fires `tick` after a quarter of it.
fn document() -> Document {
    let bone = |id: &str| json!({ "id": id, "name": id, "length": 10, "x": 0, "y": 0, "rotation": 0, "scaleX": 1, "scaleY": 1, "shearX": 0, "shearY": 0 });
    let slot = |id: &str, bone: &str| json!({ "id": id, "name": id, "bone": bone, "color": "#ffffff", "attachment": "cloth" });
    let cloth = json!({ "cloth": { "type": "mesh", "name": "cloth", "image": "image", "vertices": [0, 0, 9, 0, 0, 9], "uvs": [0, 0, 1, 0, 0, 1], "triangles": [0, 1, 2], "hull": 3 } });
    let animation = |name: &str, timelines: &[Value]| json!({ "id": name, "name": name, "duration": 1, "timelines": timelines, "events": [{ "time": 0.25, "event": "tick" }] });
    let hold = |property, value: f64| timeline("bone", "hand", property, &[json!(value)]);
    let document = json!({
        "format": "openbone", "version": 1,
        "images": [{ "id": "image", "name": "image", "src": "image.png", "width": 9, "height": 9 }],
        "events": [{ "id": "tick", "name": "tick" }],
        "skeleton": {
            "bones": [bone("hand"), bone("eye"), bone("goal")],
            "slots": [slot("back", "hand"), slot("front", "hand"), slot("hat", "hand")],
            "skins": [{ "id": "skin", "name": "default", "attachments": { "back": cloth, "front": cloth } }],
            "ik": [{ "id": "look", "name": "look", "bones": ["eye"], "target": "goal", "mix": 0 }]
        },
        "animations": [
            animation("right", &[hold("x", 100.0)]),
            animation("left", &[hold("x", -100.0)]),
            animation("up", &[hold("y", 100.0)]),
            animation("spin", &[timeline("bone", "hand", "rotation", &[json!(150), json!(250)])]),
            animation("plain", &[
                timeline("slot", "back", "color", &[json!("#ff0000ff")]),
                timeline("deform", "back", "", &[json!([4, 0])]),
            ]),
            animation("fancy", &[
                timeline("slot", "back", "color", &[json!("#0000ffff")]),
                timeline("slot", "back", "dark", &[json!("#00ff00")]),
                timeline("slot", "hat", "attachment", &[json!("crown")]),
                timeline("drawOrder", "", "", &[json!(["front", "back"])]),
                timeline("deform", "back", "", &[json!([8, 0, 0, 0, 0, 16])]),
                timeline("bone", "goal", "y", &[json!(50)]),
                timeline("ik", "look", "mix", &[json!(1)]),
            ]),
        ],
        "stateMachines": [{ "id": "main", "name": "main", "inputs": [], "listeners": [], "layers": [{
            "id": "body", "name": "body", "entry": "going", "transitions": [],
            "states": [{ "id": "going", "name": "going", "type": "animation", "animation": "right", "loop": true, "speed": 1 }]
        }] }]
    });
    Document::from_value(&document).unwrap()
}

pub fn puppet() -> Instance {
    Instance::new(&Rig::new(&document()).unwrap())
}

pub fn over(seconds: f64) -> Playback {
    Playback::new(true).mix(seconds)
}

/// Where the hand is after a step.
pub fn hand(puppet: &mut Instance, dt: f64) -> [f64; 2] {
    puppet.advance(dt).unwrap();
    puppet.bone("hand").unwrap().world.origin()
}

#[track_caller]
pub fn assert_reports(puppet: &mut Instance, expected: &[(&str, TrackChange)]) {
    let reports = Vec::from_iter(puppet.drain_track_reports());
    assert_eq!(Vec::from_iter(reports.iter().map(|it| (&*it.animation, it.change))), expected);
}

#[test]
fn a_track_fades_in_from_nothing_and_out_again() {
    let mut puppet = puppet();
    puppet.play("right", true).unwrap();
    puppet.fade_in(1, "left", over(1.0)).unwrap();
    assert_eq!([0.0, 0.25, 0.75].map(|dt| hand(&mut puppet, dt)[0]), [100.0, 50.0, -100.0]);
    puppet.fade_out(1, 0.5).unwrap();
    assert_eq!(puppet.track(1), None);
    assert_eq!([0.0, 0.25, 0.25].map(|dt| hand(&mut puppet, dt)[0]), [-100.0, 0.0, 100.0]);
}

#[test]
fn an_interrupted_fade_goes_on_from_where_it_is() {
    let interrupted = |mut puppet: Instance| {
        puppet.set_animation(0, "right", over(0.0)).unwrap();
        puppet.set_animation(0, "left", over(1.0)).unwrap();
        assert_eq!(hand(&mut puppet, 0.25), [50.0, 0.0]);
        puppet.set_animation(0, "up", over(0.5)).unwrap();
        [0.0, 0.25, 0.25].map(|dt| hand(&mut puppet, dt))
    };
    assert_eq!(
        interrupted(puppet()),
        [[-100.0, 0.0], [-50.0, 50.0], [0.0, 100.0]],
        "the reference"
    );
    let mut smooth = puppet();
    smooth.set_mix_times(&MixTimes::new(smooth.rig())).unwrap();
    assert_eq!(interrupted(smooth), [[50.0, 0.0], [0.0, 50.0], [0.0, 100.0]]);
}

#[test]
fn each_animation_keeps_its_own_weight_in_a_fade() {
    let mut puppet = puppet();
    puppet.fade_in(0, "right", over(0.0).alpha(0.5)).unwrap();
    puppet.fade_in(0, "left", over(1.0).alpha(0.25)).unwrap();
    assert_eq!([0.0, 0.5, 0.5].map(|dt| hand(&mut puppet, dt)[0]), [50.0, 12.5, -25.0]);
}

#[test]
fn a_bone_keeps_turning_the_way_that_it_began() {
    let mut puppet = puppet();
    puppet.fade_in(0, "spin", Playback::new(false).mix(1.0)).unwrap();
    let mut rotation = |dt| {
        puppet.advance(dt).unwrap();
        puppet.bone("hand").unwrap().local.rotation
    };
    // The short way to 200° would be to -160°.
    assert_eq!([0.25; 4].map(&mut rotation), [43.75, 100.0, 168.75, 250.0]);
}

#[test]
fn an_interruption_in_every_frame_neither_jumps_nor_piles_up() {
    let mut puppet = puppet();
    let (mut last, mut playing) = ([0.0; 2], 0);
    for name in ["right", "left", "up"].into_iter().cycle().take(900) {
        puppet.fade_in(0, name, over(5.0)).unwrap();
        let now = hand(&mut puppet, 1.0 / 60.0);
        assert!((now[0] - last[0]).hypot(now[1] - last[1]) < 5.0, "from {last:?} to {now:?}");
        last = now;
        for report in puppet.drain_track_reports() {
            playing += i32::from(report.change == Start) - i32::from(report.change == End);
        }
        assert!(playing <= 32);
    }
    assert!(playing > 30);
}

#[test]
fn fading_out_in_every_frame_ends_with_the_first_fade() {
    let mut puppet = puppet();
    puppet.play("right", true).unwrap();
    let fade = |dt| {
        puppet.fade_out(0, 1.0).unwrap();
        hand(&mut puppet, dt)[0]
    };
    assert_eq!([0.25; 5].map(fade), [75.0, 50.0, 25.0, 0.0, 0.0]);
}

#[test]
fn what_can_be_blended_fades_and_the_rest_switches_halfway() {
    let mut puppet = puppet();
    puppet.fade_in(0, "fancy", over(0.0)).unwrap();
    puppet.fade_in(0, "plain", over(1.0)).unwrap();
    for (dt, t) in [(0.0, 0.0), (0.25, 0.25), (0.25, 0.5), (0.25, 0.75), (0.25, 1.0)] {
        puppet.advance(dt).unwrap();
        let back = puppet.slot("back").unwrap();
        assert_eq!([back.color.r, back.color.b, back.color.a], [t, 1.0 - t, 1.0]);
        assert_eq!(back.dark.map_or(0.0, |dark| dark.g), 1.0 - t);
        let eye = puppet.bone("eye").unwrap().world;
        assert!((eye.c.abs().atan2(eye.a).to_degrees() - 90.0 * (1.0 - t)).abs() < 1e-9);

        let is_fancy = t < 0.5;
        let hat = puppet.slot("hat").unwrap().attachment;
        assert_eq!(hat, Some(if is_fancy { "crown" } else { "cloth" }));
        let list = puppet.draw_list();
        assert_eq!(
            list.iter().next().unwrap().slot_name(),
            if is_fancy { "front" } else { "back" }
        );
        let t = t as f32;
        let cloth = list.iter().find(|item| item.slot_name() == "back").unwrap();
        assert_eq!(
            [cloth.vertices()[0][0], cloth.vertices()[2][1]],
            [8.0 - 4.0 * t, 25.0 - 16.0 * t]
        );
    }
}

#[test]
fn tracks_play_over_a_state_machine() {
    let mut puppet = puppet();
    puppet.use_state_machine("main").unwrap();
    let mut queued = puppet.clone();
    queued.queue_animation(1, "up", 0.0, over(0.5)).unwrap();
    assert_eq!(hand(&mut queued, 0.25), [100.0, 50.0]);

    puppet.set_animation(3, "left", over(1.0)).unwrap();
    puppet.set_animation(2, "up", over(0.5)).unwrap();
    assert_eq!(puppet.mixing(), Mixing::Smooth);
    assert_eq!(hand(&mut puppet, 0.25), [50.0, 50.0]);
    let tracks = Vec::from_iter(puppet.drain_events().map(|event| event.track));
    assert_eq!(tracks, [Some(2), Some(3), None]);
    puppet.fade_out(2, 0.25).unwrap();
    puppet.fade_out(3, 0.25).unwrap();
    assert_eq!(hand(&mut puppet, 0.25), [100.0, 0.0]);
    assert!(puppet.state_machine().is_some());
}

#[test]
fn only_the_current_animation_fires_events() {
    let mut puppet = puppet();
    puppet.fade_in(0, "right", over(0.0)).unwrap();
    puppet.fade_in(0, "left", over(9.0)).unwrap();
    puppet.advance(0.5).unwrap();
    puppet.fade_out(0, 9.0).unwrap();
    puppet.advance(2.0).unwrap();
    assert_eq!(Vec::from_iter(puppet.drain_events().map(|it| it.animation.to_string())), ["left"]);
}

#[test]
fn tracks_report_the_life_of_each_animation() {
    let mut puppet = puppet();
    puppet.play("right", true).unwrap();
    puppet.advance(0.75).unwrap();
    assert_reports(&mut puppet, &[("right", Start)]);
    puppet.advance(0.25).unwrap();
    assert_reports(&mut puppet, &[("right", Loop)]);

    puppet.set_animation(0, "left", Playback::new(false).mix(0.5)).unwrap();
    puppet.queue_animation(0, "up", 0.0, over(0.0)).unwrap();
    assert_reports(&mut puppet, &[("right", Interrupt), ("left", Start)]);
    puppet.advance(0.5).unwrap();
    assert_reports(&mut puppet, &[("right", End)]);
    puppet.advance(0.5).unwrap();
    assert_reports(&mut puppet, &[("left", Complete), ("up", Start)]);
    puppet.clear_tracks();
    assert_reports(&mut puppet, &[("up", Interrupt), ("left", End), ("up", End)]);
}

#[test]
fn a_queued_fade_out_ends_a_one_shot() {
    let mut puppet = puppet();
    puppet.fade_in(7, "up", Playback::new(false)).unwrap();
    puppet.queue_fade_out(7, 0.0, 0.5).unwrap();
    puppet.queue_animation(7, "right", 0.0, over(0.5)).unwrap();
    let path = [1.0, 0.25, 0.25, 0.25].map(|dt| hand(&mut puppet, dt));
    assert_eq!(path, [[0.0, 100.0], [0.0, 50.0], [0.0, 0.0], [50.0, 0.0]]);
    assert!(puppet.clone().drain_track_reports().all(|report| report.track == 7));
    assert_reports(&mut puppet, &[("up", Start), ("up", Complete), ("up", End), ("right", Start)]);
}

#[test]
fn an_animation_that_plays_backwards_loops_and_completes_at_its_start() {
    for (looping, change) in [(true, Loop), (false, Complete)] {
        let mut puppet = puppet();
        puppet.set_animation(0, "up", Playback::new(looping).speed(-1.0)).unwrap();
        puppet.track_mut(0).unwrap().seek(1.0);
        puppet.advance(0.75).unwrap();
        assert_reports(&mut puppet, &[("up", Start)]);
        (0..3).for_each(|_| puppet.advance(0.25).unwrap());
        assert_reports(&mut puppet, &[("up", change)]);
    }
}

#[test]
fn only_a_host_that_reads_track_reports_hears_that_some_were_dropped() {
    let mut limits = Limits::default();
    limits.backlog = 100;
    let mut puppet = Instance::new(&Rig::with_limits(&document(), &limits).unwrap());
    puppet.play("up", true).unwrap();
    for (kept, dropped) in [(64, 0), (100, 50)] {
        for _ in 0..150 {
            puppet.advance(1.0).unwrap();
            puppet.drain_events().for_each(drop);
        }
        assert_eq!(puppet.drain_track_reports().len(), kept);
        let count = |report| if let Report::Dropped { count, .. } = report { count } else { 0 };
        assert_eq!(puppet.drain_reports().map(count).sum::<usize>(), dropped);
    }
}

#[test]
fn a_fade_takes_the_time_of_the_row_that_fits_best() -> Result<(), Error> {
    let mut puppet = puppet();
    let mut times = MixTimes::new(puppet.rig());
    assert_eq!(times.get("right", "left")?, 0.2);
    times.set_default(1.0)?.set_out_of("right", 2.0)?.set_into("left", 4.0)?;
    times.set("up", "left", 8.0)?;
    puppet.set_mix_times(&times)?;
    for (from, to, seconds) in
        [("up", "left", 8.0), ("right", "left", 4.0), ("right", "up", 2.0), ("left", "up", 1.0)]
    {
        puppet.set_animation(0, from, over(0.0))?;
        puppet.queue_animation(0, to, 0.0, Playback::new(true))?;
        puppet.advance(1.0)?;
        puppet.advance(0.5)?;
        assert_eq!((puppet.track(0).unwrap().fade, times.get(from, to)?), (0.5 / seconds, seconds));
    }
    Ok(())
}

#[test]
fn a_refused_call_does_not_turn_on_smooth_mixing() {
    let (mut puppet, other) = (puppet(), puppet());
    puppet.use_state_machine("main").unwrap();
    assert!(puppet.fade_in(0, "nobody", over(1.0)).is_err());
    assert!(puppet.fade_in(0, "up", over(f64::NAN)).is_err());
    assert!(puppet.fade_out(0, f64::INFINITY).is_err());
    assert!(puppet.queue_fade_out(0, f64::NAN, 1.0).is_err());
    assert!(MixTimes::new(puppet.rig()).set_default(f64::NAN).is_err());
    assert_eq!(puppet.set_mix_times(&MixTimes::new(other.rig())), Err(Error::ForeignId));
    assert!(puppet.set_animation(0, "nobody", over(0.0)).is_err());
    assert!(puppet.queue_animation(0, "up", f64::NAN, over(0.0)).is_err());
    assert_eq!(puppet.mixing(), Mixing::Reference);
}

#[test]
fn an_instance_can_be_held_to_the_mixing_of_the_reference() {
    let mut held = puppet();
    held.fade_in(0, "left", over(0.0)).unwrap();
    held.set_mixing(Mixing::Reference);
    assert_eq!(held.track(0), None);
    let mut puppet = puppet();
    puppet.restore(&held.save()).unwrap();

    puppet.use_state_machine("main").unwrap();
    puppet.set_animation(1, "up", over(0.0)).unwrap();
    puppet.queue_animation(2, "up", 0.0, over(0.0)).unwrap();
    let refusals = [
        puppet.fade_in(3, "up", over(0.0)),
        puppet.fade_out(1, 0.2),
        puppet.queue_fade_out(1, 0.0, 0.2),
        puppet.set_mix_times(&MixTimes::new(puppet.rig())),
    ];
    assert!(refusals.iter().all(|it| *it == Err(Error::ReferenceMixing)));
    assert_eq!((hand(&mut puppet, 0.5), puppet.mixing()), ([100.0, 0.0], Mixing::Reference));
    puppet.set_mixing(Mixing::Smooth);
    assert_eq!(hand(&mut puppet, 0.0), [100.0, 100.0]);
}

#[test]
fn fading_out_an_empty_track_changes_nothing() {
    for mixing in [None, Some(Mixing::Smooth)] {
        let mut puppet = puppet();
        mixing.into_iter().for_each(|it| puppet.set_mixing(it));
        puppet.play("right", true).unwrap();
        puppet.queue_animation(0, "up", 0.0, over(0.0)).unwrap();
        puppet.clear_track(0);
        let before = puppet.save();
        puppet.fade_out(5, 0.2).unwrap();
        puppet.queue_fade_out(0, 0.0, 0.2).unwrap();
        assert!(puppet.save() == before);
    }
}

#[test]
fn a_fade_that_is_under_way_does_not_jump_when_mixing_turns_smooth() {
    let mut plain = puppet();
    plain.play("right", true).unwrap();
    plain.set_animation(0, "left", over(1.0).alpha(0.5)).unwrap();
    plain.advance(0.5).unwrap();
    let mut turned = plain.clone();
    turned.fade_in(1, "plain", over(1.0)).unwrap();
    for dt in [0.0, 0.25, 0.5] {
        assert_eq!(hand(&mut turned, dt), hand(&mut plain, dt));
    }
}

#[test]
fn a_track_that_has_faded_out_fades_in_again() {
    let mut puppet = puppet();
    puppet.play("right", true).unwrap();
    puppet.fade_out(0, 0.25).unwrap();
    assert_eq!([1.0; 2].map(|dt| hand(&mut puppet, dt)[0]), [0.0; 2]);
    let mut cleared = puppet.clone();
    puppet.play("right", true).unwrap();
    assert_eq!([0.0, 0.1, 0.1].map(|dt| hand(&mut puppet, dt)[0]), [0.0, 50.0, 100.0]);

    cleared.clear_track(0);
    cleared.play("right", true).unwrap();
    assert_eq!(hand(&mut cleared, 0.0)[0], 100.0);
}

#[test]
fn switched_values_do_not_blink_for_a_fade_that_was_interrupted() {
    for (between, back) in [(None, 0.25), (None, 2.0), (Some("plain"), 0.25)] {
        let mut puppet = puppet();
        puppet.fade_in(1, "fancy", over(0.0)).unwrap();
        match between {
            Some(other) => puppet.fade_in(1, other, over(0.25)).unwrap(),
            None => puppet.fade_out(1, 0.25).unwrap(),
        }
        puppet.advance(0.05).unwrap();
        puppet.fade_in(1, "fancy", over(back)).unwrap();
        for _ in 0..250 {
            puppet.advance(0.01).unwrap();
            assert_eq!(puppet.slot("hat").unwrap().attachment, Some("crown"));
        }
        puppet.fade_out(1, 0.25).unwrap();
        puppet.advance(0.125).unwrap();
        assert_eq!(puppet.slot("hat").unwrap().attachment, Some("cloth"));
    }
}
