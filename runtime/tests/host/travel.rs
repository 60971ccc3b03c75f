//! Root motion.

use openbone_runtime::{Affine, Instance, Playback, RootMotion};
use serde_json::json;

use crate::{animation, assert_near, hero_document, origin, rig, timeline};

/// It walks at 100 a second with a bounce, runs at 300, and lunges by 80 along a curve.
fn walker() -> Instance {
    let keyed = |axis, keys: &[(f64, f64)]| {
        timeline(
            ["bone", "b_root", axis],
            &Vec::from_iter(keys.iter().map(|&(t, v)| (t, json!(v)))),
        )
    };
    let mut lunge = keyed("x", &[(0.0, 10.0), (0.3, 90.0)]);
    lunge["keys"][0]["curve"] = json!([0.1, 0.9, 0.3, 1]);
    let mut document = hero_document();
    document["animations"].as_array_mut().unwrap().extend([
        animation(
            "walk",
            1.0,
            &[
                keyed("x", &[(0.0, 0.0), (1.0, 100.0)]),
                keyed("y", &[(0.0, 0.0), (0.5, 8.0), (1.0, 0.0)]),
            ],
        ),
        animation("run", 0.5, &[keyed("x", &[(0.0, 0.0), (0.5, 150.0)])]),
        animation("lunge", 0.3, &[lunge]),
    ]);
    document["stateMachines"][0]["inputs"] = json!([
        { "id": "pace", "name": "pace", "type": "number", "default": 0.25 }, { "id": "stop", "name": "stop", "type": "trigger" },
    ]);
    document["stateMachines"][0]["layers"] = json!([{
        "id": "l", "name": "l", "entry": "moving",
        "states": [
            { "id": "moving", "type": "blend1d", "blendInput": "pace", "loop": true, "speed": 1,
              "blend": [{ "value": 0, "animation": "a_walk" }, { "value": 1, "animation": "a_run" }] },
            { "id": "still", "type": "animation", "animation": "a_swing", "loop": true, "speed": 1 },
        ],
        "transitions": [{ "from": "moving", "to": "still", "duration": 0.4, "conditions": [{ "input": "stop", "op": "==", "value": true }] }],
    }]);
    let mut walker = Instance::new(&rig(&document));
    walker.set_root_motion("root", RootMotion::X).unwrap();
    walker
}

/// The way in x over some seconds, which has to be the same in few steps and in many.
#[track_caller]
fn goes(walker: &mut Instance, seconds: f64, expected: f64) {
    let start = walker.clone();
    for steps in [1, 7, 90] {
        walker.clone_from(&start);
        (0..steps).for_each(|_| walker.advance(seconds / f64::from(steps)).unwrap());
        assert_near(&walker.take_root_motion(), &[expected, 0.0]);
    }
}

#[test]
fn laps_add_up_either_way_while_the_bone_stays() {
    let mut walker = walker();
    walker.play("walk", true).unwrap();
    goes(&mut walker, 3.5, 350.0);
    assert_near(&origin(&walker, "root"), &[0.0, 8.0]);
    assert_eq!(walker.take_root_motion(), [0.0; 2]);

    walker.track_mut(0).unwrap().seek(0.25);
    goes(&mut walker, 0.0, 0.0);
    walker.track_mut(0).unwrap().set_speed(-2.0);
    goes(&mut walker, 1.0, -200.0);

    walker.set_root_motion("root", RootMotion::Off).unwrap();
    goes(&mut walker, 0.25, 0.0);
    assert_near(&origin(&walker, "root"), &[75.0, 4.0]);
}

#[test]
fn an_animation_that_ends_goes_its_whole_way_once_though_another_follows() {
    let mut walker = walker();
    walker.play("lunge", false).unwrap();
    walker.queue_animation(0, "swing", 0.0, Playback::new(true).mix(0.0)).unwrap();
    goes(&mut walker, 1.0, 80.0);
}

#[test]
fn a_smooth_chain_travels_through_its_joints() {
    let (mut walker, once) = (walker(), Playback::new(false).mix(0.0));
    walker.play("walk", true).unwrap();
    walker.fade_in(1, "run", once).unwrap();
    (0..2).for_each(|_| walker.queue_animation(1, "run", 0.0, once).unwrap());
    walker.queue_fade_out(1, 0.0, 0.0).unwrap();
    goes(&mut walker, 1.2, 360.0);
    goes(&mut walker, 0.8, 90.0 + 50.0);
}

#[test]
fn fades_and_weights_mix_speeds() {
    let mut walker = walker();
    walker.play("walk", true).unwrap();
    goes(&mut walker, 0.9, 90.0);
    walker.set_animation(0, "run", Playback::new(true).mix(0.4)).unwrap();
    goes(&mut walker, 1.0, 0.4 * 200.0 + 0.6 * 300.0);

    walker.fade_in(1, "swing", Playback::new(true)).unwrap();
    walker.fade_in(2, "walk", Playback::new(true).mix(0.5).alpha(0.5)).unwrap();
    goes(&mut walker, 1.0, 0.5 * 250.0 + 0.5 * 200.0);
    walker.clear_track(2);
    walker.fade_out(0, 0.2).unwrap();
    goes(&mut walker, 1.0, 0.2 * 150.0);
}

#[test]
fn a_state_machine_travels_by_its_blend_and_its_transitions() {
    let mut walker = walker();
    walker.use_state_machine("main").unwrap();
    goes(&mut walker, 2.0, 300.0);
    walker.fire("stop").unwrap();
    goes(&mut walker, 1.0, 0.4 * 75.0);
}

#[test]
fn the_way_is_in_world_space() {
    let mut walker = walker();
    walker.play("walk", true).unwrap();
    walker.set_root_motion("root", RootMotion::Both).unwrap();
    walker
        .set_transform(Affine::from_translation(7.0, 7.0) * Affine::from_scale(-2.0, 2.0))
        .unwrap();
    walker.advance(0.5).unwrap();
    walker.set_transform(Affine::from_rotation(90.0)).unwrap();
    walker.advance(0.5).unwrap();
    assert_near(&walker.take_root_motion(), &[-100.0 + 8.0, 16.0 + 50.0]);
}
