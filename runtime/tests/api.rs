//! What the public API promises beyond the results that conformance cases record.

use openbone_runtime::{
    BoneProperty, Document, Error, Instance, Limits, Placement, Playback, Pointer, Rig,
};
use serde_json::{Value, json};

const LAMP: &[u8] = include_bytes!("../examples/lamp.obone");

fn lamp() -> Instance {
    Instance::new(&Rig::from_bytes(LAMP).unwrap())
}

fn edited(edit: impl FnOnce(&mut Value)) -> Document {
    let mut document = Document::from_bytes(LAMP).unwrap().to_value();
    edit(&mut document);
    Document::from_value(&document).unwrap()
}

#[test]
fn rigs_and_instances_cross_threads() {
    let mut instance = lamp();
    instance.play("sway", true).unwrap();
    let advance = |mut instance: Instance| {
        instance.advance(0.3).unwrap();
        instance.bone("head").unwrap()
    };
    let copy = instance.clone();
    assert_eq!(std::thread::spawn(move || advance(copy)).join().unwrap(), advance(instance));
}

#[test]
fn a_wrong_name_is_answered_with_the_right_ones() {
    let mut lamp = lamp();
    let mut messages = vec![
        lamp.play("swya", true),
        lamp.set_skin(Some("gold")),
        lamp.bone("leg").map(drop),
        lamp.set_text("label", None),
        lamp.is_bus_muted(Some("music")).map(drop),
        lamp.fire("poke"),
        lamp.use_state_machine("other"),
    ];
    lamp.use_state_machine("").unwrap();
    messages.extend([lamp.set_input("glow", 1.0), lamp.advance(f64::INFINITY)]);
    let messages: Vec<_> =
        messages.into_iter().map(|result| result.unwrap_err().to_string()).collect();
    insta::assert_snapshot!(messages.join("\n"), @r#"
    no animation named "swya"; there are "sway", "nod"
    no skin named "gold"; there is only "default"
    no bone named "leg"; there are "arm", "head"
    no slot named "label"; there are "pole", "bulb"
    no bus named "music"; there are none
    no state machine is running
    no state machine named "other"; there is only "main"
    no input named "glow"; there are "brightness", "poke"
    cannot advance by inf seconds: the step must be finite
    "#);
}

#[test]
fn a_refused_play_leaves_the_state_machine_running() {
    let mut lamp = lamp();
    lamp.use_state_machine("main").unwrap();
    assert!(lamp.play("nobody", true).is_err());
    assert_eq!(lamp.input("brightness"), Some(&1.0.into()));
    lamp.play("sway", true).unwrap();
    assert_eq!(lamp.input("brightness"), None);
}

#[test]
fn an_id_from_a_larger_rig_is_refused() {
    let head = lamp().rig().find_bone("head").unwrap();
    let smaller =
        edited(|document| drop(document["skeleton"]["bones"].as_array_mut().unwrap().pop()));
    assert_eq!(Instance::new(&Rig::new(&smaller).unwrap()).bone(head), Err(Error::ForeignId));
}

#[test]
fn an_override_holds_over_a_state_machine_until_it_is_let_go() {
    let mut lamp = lamp();
    lamp.use_state_machine("main").unwrap();
    let mut rotation_with = |value| {
        lamp.override_bone("arm", BoneProperty::Rotation, value).unwrap();
        lamp.advance(0.0).unwrap();
        lamp.advance(0.0).unwrap();
        lamp.bone("arm").unwrap().local.rotation
    };
    assert_eq!([Some(12.0), None].map(&mut rotation_with), [12.0, 80.0]);
}

#[test]
fn a_click_on_the_artboard_reaches_the_listener() {
    let mut lamp = lamp();
    lamp.use_state_machine("main").unwrap();
    lamp.advance(0.0).unwrap();
    let (artboard, [x, y]) =
        (lamp.rig().artboard(), lamp.bone("head").unwrap().world.apply([15.0, 0.0]));
    assert_eq!(artboard.to_skeleton(130.0, 70.0), [10.0, 100.0]);
    assert_eq!((lamp.hit_test("bulb", x, y), lamp.hit_test("bulb", -x, y)), (Ok(true), Ok(false)));

    let [pixel_x, pixel_y] = artboard.from_skeleton(x, y);
    let [x, y] = artboard.to_skeleton(pixel_x, pixel_y);
    lamp.pointer(Pointer::Down, x, y);
    lamp.advance(0.0).unwrap();
    assert_eq!(lamp.active_states().unwrap().collect::<Vec<_>>(), [("body", Some("nodding"))]);
}

#[test]
fn a_point_follows_its_bone_and_the_placement() {
    let document = edited(|document| {
        let point = json!({ "type": "point", "name": "pole", "x": 10, "y": 0, "rotation": -90 });
        document["skeleton"]["skins"][0]["attachments"]["s_pole"]["pole"] = point;
    });
    let mut lamp = Instance::new(&Rig::new(&document).unwrap());
    lamp.set_placement(Placement { x: 100.0, scale_y: 2.0, ..Placement::default() });
    lamp.advance(0.0).unwrap();
    let point = lamp.point("pole").unwrap().unwrap();
    assert_eq!(point.origin(), [100.0, 20.0]);
    assert!(point.rotation().abs() < 1e-12);
    assert_eq!(lamp.point("bulb"), Ok(None));
}

#[test]
fn any_track_number_will_do() {
    let mut lamp = lamp();
    lamp.set_animation(usize::MAX, "nod", Playback::new(false)).unwrap();
    lamp.advance(0.2).unwrap();
    assert_eq!(lamp.bone("head").unwrap().local.rotation, -110.0);
    let status = lamp.track(usize::MAX).unwrap();
    assert_eq!((status.animation, status.time, status.is_complete), ("nod", 0.2, false));
}

#[test]
fn a_playing_track_is_reweighted_and_sought_without_the_events_on_the_way() {
    let mut lamp = lamp();
    assert!(lamp.track_mut(0).is_none());
    lamp.set_animation(0, "nod", Playback::new(false)).unwrap();
    lamp.track_mut(0).unwrap().set_alpha(0.5);
    let mut halved = self::lamp();
    halved.set_animation(0, "nod", Playback::new(false).alpha(0.5)).unwrap();
    [&mut lamp, &mut halved].into_iter().for_each(|lamp| lamp.advance(0.2).unwrap());
    assert_eq!(lamp.bone("head"), halved.bone("head"));

    let document = edited(|document| document["animations"][0]["events"][0]["time"] = json!(0));
    let mut lamp = Instance::new(&Rig::new(&document).unwrap());
    lamp.play("sway", true).unwrap();
    let mut events_after_seeking = |time| {
        lamp.track_mut(0).unwrap().seek(time);
        lamp.advance(0.25).unwrap();
        lamp.drain_events().len()
    };
    assert_eq!([9.0, 0.0, 1.0, 1.9].map(&mut events_after_seeking), [0, 1, 0, 1]);
}

#[test]
fn a_queue_that_is_never_drained_keeps_only_the_newest() {
    let mut limits = Limits::default();
    limits.backlog = 10;
    let mut lamp =
        Instance::new(&Rig::with_limits(&Document::from_bytes(LAMP).unwrap(), &limits).unwrap());
    lamp.play("sway", true).unwrap();
    (0..1000).for_each(|_| lamp.advance(2.0).unwrap());
    assert!((5..=11).contains(&lamp.drain_events().len()));

    // One step's events all reach a host that drains them.
    lamp.advance(100.0).unwrap();
    assert_eq!(lamp.drain_events().len(), 50);
}

#[test]
fn a_value_of_the_wrong_type_is_refused_with_its_path() {
    let message = |pointer: &str, value: Value| {
        let document = edited(|document| *document.pointer_mut(pointer).unwrap() = value);
        Rig::new(&document).unwrap_err().to_string()
    };
    let messages = [
        message("/skeleton/bones/1/x", json!("left")),
        message("/skeleton/bones/1", json!({ "id": "b" })),
        message("/skeleton/slots", json!({})),
        message("/skeleton/skins/0/attachments/s_bulb/bulb/fill", json!(7)),
        message("/animations/0/timelines/0/keys/1/curve", json!("bouncy")),
        message("/stateMachines/0/layers/0/states/0", json!(null)),
    ];
    insta::assert_snapshot!(messages.join("\n"));
}

#[cfg(feature = "parallel")]
#[test]
fn a_batch_gives_what_each_instance_gives_alone() {
    use openbone_runtime::batch;

    let at_speed = |speed: u8| {
        let mut lamp = lamp();
        lamp.set_animation(0, "sway", Playback::new(true).speed(speed.into())).unwrap();
        lamp
    };
    let (mut together, mut alone): (Vec<_>, Vec<_>) =
        (0..40).map(|speed| (at_speed(speed), at_speed(speed))).unzip();
    batch::advance(&mut together, 0.01).unwrap();
    batch::advance_and_draw(&mut together, 0.02).unwrap();
    for (together, alone) in together.iter_mut().zip(&mut alone) {
        [0.01, 0.02].into_iter().for_each(|dt| alone.advance(dt).unwrap());
        assert_eq!(format!("{:?}", together.draw_list()), format!("{:?}", alone.draw_list()));
    }
    assert!(matches!(batch::advance(&mut together, f64::NAN), Err(Error::StepNotFinite(_))));
}
