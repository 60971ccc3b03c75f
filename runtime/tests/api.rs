//! What the public API promises beyond the results that conformance cases record.

use openbone_runtime::{
    Align, BoneProperty, Document, Error, Instance, Limits, Placement, Playback, Pointer, Rig,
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

fn with_bulb(attachment: Value) -> Instance {
    let document = edited(|document| {
        document["skeleton"]["skins"][0]["attachments"]["s_bulb"]["bulb"] = attachment
    });
    Instance::new(&Rig::new(&document).unwrap())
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
fn an_id_is_good_for_its_own_rig_alone() {
    let (mut own, mut other) = (lamp(), lamp());
    let rig = own.rig().clone();
    let (head, bulb) = (rig.find_bone("head").unwrap(), rig.find_slot("bulb").unwrap());
    let bones = [head, rig.bones()[head].parent.unwrap(), rig.slots()[bulb].bone];
    let bones = Vec::from_iter(bones.into_iter().chain(rig.bone_ids()));
    let drawn = own.draw_list().iter().next().unwrap().slot();
    let slots = Vec::from_iter([bulb, drawn].into_iter().chain(rig.slot_ids()));
    let calls = |instance: &mut Instance| {
        let mut results = Vec::new();
        for &bone in &bones {
            results.push(instance.bone(bone).map(drop));
            results.push(instance.override_bone(bone, BoneProperty::X, Some(1.0)));
        }
        for &slot in &slots {
            results.extend([
                instance.slot(slot).map(drop),
                instance.point(slot).map(drop),
                instance.hit_test(slot, 0.0, 0.0).map(drop),
                instance.hit_polygon(slot).map(drop),
                instance.set_text(slot, None),
                instance.emit_particles(slot, 1),
            ]);
        }
        results.dedup();
        results
    };
    assert_eq!(calls(&mut Instance::new(&rig)), [Ok(())]);
    assert_eq!(calls(&mut other), [Err(Error::ForeignId)]);
}

#[test]
fn a_number_that_is_not_finite_is_refused_and_changes_nothing() {
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let (mut lamp, mut untouched) = (lamp(), lamp());
        [&mut lamp, &mut untouched].into_iter().for_each(|it| it.play("sway", true).unwrap());
        let (playback, place) = (Playback::new(true), Placement::default());
        let mut results = Vec::new();
        for playback in [playback.mix(bad), playback.speed(bad), playback.alpha(bad)] {
            results.push(lamp.set_animation(0, "nod", playback));
            results.push(lamp.queue_animation(0, "nod", 0.01, playback));
        }
        for place in [
            Placement { x: bad, ..place },
            Placement { y: bad, ..place },
            Placement { scale_x: bad, ..place },
            Placement { scale_y: bad, ..place },
        ] {
            results.push(lamp.try_set_placement(place));
            lamp.set_placement(place);
        }
        results.push(lamp.queue_animation(1, "nod", bad, playback));
        results.push(lamp.override_bone("arm", BoneProperty::X, Some(bad)));
        let mut track = lamp.track_mut(0).unwrap();
        results.extend([track.try_set_speed(bad), track.try_set_alpha(bad), track.try_seek(bad)]);
        track.set_speed(bad);
        track.set_alpha(bad);
        track.seek(bad);

        assert!(results.iter().all(|it| matches!(it, Err(Error::NotFinite { .. }))), "{results:?}");
        [&mut lamp, &mut untouched].into_iter().for_each(|it| it.advance(0.3).unwrap());
        assert_eq!(lamp.track(0), untouched.track(0));
        assert_eq!(lamp.bone("head"), untouched.bone("head"));
    }
    let refused = lamp().set_animation(0, "nod", Playback::new(true).speed(f64::NAN));
    assert_eq!(refused.unwrap_err().to_string(), "a track's speed must be finite, but is NaN");
}

#[test]
fn a_renderer_gets_only_what_fits_a_meshs_vertices() {
    let drawn = |uvs: Value, triangles: Value| {
        let mesh = json!({ "type": "mesh", "vertices": [0, 0, 9, 0, 9, 9, 4], "uvs": uvs, "triangles": triangles });
        let mut lamp = with_bulb(mesh);
        let item = lamp.draw_list().iter().next_back().unwrap();
        assert_eq!(item.vertices().len(), 3);
        (item.uvs().to_vec(), item.indices().to_vec())
    };
    assert_eq!(
        drawn(json!([1, 1, 0.5]), json!([0, 1, 3, 2, 1, 0, 0, -1, 2, 0, 1])),
        (vec![[1.0, 1.0], [0.5, 0.0], [0.0, 0.0]], vec![2, 1, 0])
    );
    assert_eq!(drawn(json!(vec![1; 9]), json!([0, 1, 65_538])), (vec![[1.0; 2]; 3], vec![0, 1, 2]));
}

/// The reference loses the edge that closes the outline, so that all to the left of the triangle hits too.
#[test]
fn a_lone_coordinate_leaves_a_hit_area_whole() {
    let lamp = with_bulb(json!({ "type": "mesh", "vertices": [0, 0, 9, 0, 9, 9, 4], "hull": 3.5 }));
    let hits = |point| {
        let [x, y] = lamp.bone("head").unwrap().world.apply(point);
        lamp.hit_test("bulb", x, y).unwrap()
    };
    assert_eq!([[6.0, 3.0], [3.0, 6.0], [-5.0, 3.0]].map(hits), [true, false, false]);
}

#[test]
fn css_words_give_a_renderer_a_weight_and_a_side() {
    let style = |weight: Value, align: &str| {
        let mut lamp = with_bulb(json!({ "type": "text", "weight": weight, "align": align }));
        let style = lamp.draw_list().iter().next_back().unwrap().text().unwrap().style;
        (style.weight, style.align)
    };
    assert_eq!(style(json!("bold"), "start"), (700.0, Align::Left));
    assert_eq!(style(json!("600"), "end"), (600.0, Align::Right));
    assert_eq!(style(json!("normal"), "middle"), (400.0, Align::Center));
}

/// The reference finds `Object.prototype.constructor` in the skin that is set, and draws nothing.
#[test]
fn any_name_will_do_for_an_attachment() {
    let document = edited(|document| {
        let skeleton = &mut document["skeleton"];
        let bulbs = &mut skeleton["skins"][0]["attachments"]["s_bulb"];
        bulbs["constructor"] = bulbs["bulb"].clone();
        skeleton["slots"][1]["attachment"] = json!("constructor");
        let other = json!({ "name": "other", "attachments": { "s_bulb": {} } });
        skeleton["skins"].as_array_mut().unwrap().push(other);
    });
    let mut lamp = Instance::new(&Rig::new(&document).unwrap());
    lamp.set_skin(Some("other")).unwrap();
    assert_eq!(lamp.draw_list().iter().next_back().unwrap().slot_name(), "bulb");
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
fn a_queue_that_is_never_drained_keeps_the_newest_and_reports_the_rest() {
    let mut limits = Limits::default();
    limits.backlog = 10;
    let mut lamp =
        Instance::new(&Rig::with_limits(&Document::from_bytes(LAMP).unwrap(), &limits).unwrap());
    lamp.play("sway", true).unwrap();
    (0..1000).for_each(|_| lamp.advance(2.0).unwrap());
    let kept = lamp.drain_events().len();
    assert!((5..=11).contains(&kept));
    let reports: Vec<_> = lamp.drain_reports().collect();
    let [
        openbone_runtime::Report::Dropped {
            what: openbone_runtime::Dropped::Events,
            count,
            limit,
            ..
        },
    ] = reports[..]
    else {
        panic!("{reports:?}")
    };
    assert_eq!((count, limit.name, limit.max), (1000 - kept, "backlog", 10));
    assert_eq!(lamp.drain_reports().len(), 0);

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
        message("/animations/0/timelines/0/keys/0/curve", json!("bouncy")),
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
