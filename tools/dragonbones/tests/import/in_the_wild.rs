//! What public exports hold that the format's description does not lead one to expect.

use openbone_dragonbones::{Import, Options, convert};
use openbone_runtime::{Instance, Rig};
use serde_json::{Value, json};

use crate::convert_json;

/// An armature with a picture on each of `slots`, and whatever `more` holds.
fn armature(name: &str, slots: &[&str], more: Value) -> Value {
    let list = |item: fn(&str) -> Value| Value::from_iter(slots.iter().map(|name| item(name)));
    let mut armature = json!({
        "name": name, "bone": [{ "name": "root" }],
        "slot": list(|name| json!({ "name": name, "parent": "root" })),
        "skin": [{ "slot": list(|name| json!({ "name": name, "display": [{ "name": "arm" }] })) }],
    });
    armature.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    armature
}

fn nesting(name: &str, guests: &[&str]) -> Value {
    let mut host = armature(name, &["hand"], json!({}));
    host["skin"][0]["slot"][0]["display"] =
        guests.iter().map(|name| json!({ "type": "armature", "name": name })).collect();
    host
}

fn import(armatures: &[Value]) -> Import {
    let file = json!({ "name": "file", "version": "6.0", "frameRate": 24, "armature": armatures });
    convert_json(&file).unwrap()
}

fn played(imported: &Import, seconds: f64) -> Instance {
    let mut instance = Instance::new(&Rig::new(&imported.document).unwrap());
    instance.play("default", false).unwrap();
    instance.advance(seconds).unwrap();
    instance
}

fn drawn(mut instance: Instance) -> Vec<String> {
    instance.draw_list().iter().map(|item| item.slot_name().to_owned()).collect()
}

#[test]
fn a_slot_may_be_sent_to_a_place_that_does_not_exist_or_is_taken() {
    // The first order is the official 5.7 runtime's. The others follow from its parser.
    for (moves, order) in [
        (json!([1, -2, 2, 2]), ["cape", "shield", "hat", "body"]),
        (json!([1, 9, 2, 2]), ["cape", "shield", "hat", "body"]),
        (json!([1, 3, 2, 2]), ["cape", "shield", "hat", "body"]),
    ] {
        let keys = json!({ "frame": [{ "duration": 6 }, { "duration": 6, "zOrder": moves }] });
        let clips = json!({ "animation": [{ "duration": 12, "zOrder": keys }] });
        let mut guard = armature("guard", &["cape", "spare", "body", "shield", "hat"], clips);
        guard["slot"][1]["displayIndex"] = json!(-1);
        let imported = import(&[guard]);
        assert_eq!(drawn(played(&imported, 0.1)), ["cape", "body", "shield", "hat"]);
        assert_eq!(drawn(played(&imported, 0.3)), order);
    }
}

#[test]
fn the_armature_that_the_file_is_about_is_converted() {
    let with = |name, slots: &[&str]| armature(name, slots, json!({}));
    for (armatures, chosen) in [
        (vec![with("Armature", &[]), with("snail", &["a"])], "snail"),
        (vec![with("file", &[]), with("snail", &["a"])], "snail"),
        (vec![with("large", &["a", "b"]), with("File", &["a"])], "File"),
        (vec![with("small", &["a"]), with("large", &["a", "b"])], "large"),
        (vec![with("part", &["a", "b"]), nesting("whole", &["part"])], "whole"),
        (vec![with("first", &["a"]), with("second", &["a"])], "first"),
    ] {
        assert_eq!(import(&armatures).armature, chosen);
    }
    assert_eq!(import(&[with("bare", &[])]).warnings, ["armature \"bare\" draws nothing"]);
}

#[test]
fn nested_slots_of_one_name_are_numbered() {
    let [axe, hammer] = ["axe", "hammer"].map(|name| armature(name, &["head"], json!({})));
    let document = import(&[nesting("smith", &["axe", "hammer"]), axe, hammer]).document.to_value();
    let slots = document["skeleton"]["slots"].as_array().unwrap();
    let names: Vec<_> = slots.iter().map(|slot| &slot["name"]).collect();
    assert_eq!(names, ["hand", "hand/head", "hand/head (2)"]);
}

#[test]
fn a_file_of_another_kind_is_named_for_what_it_is() {
    const POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n";
    for (text, cause) in [
        ("<?xml version=\"1.0\"?>\n<dragonBones/>", "this is XML"),
        ("\u{feff}\r\n<dragonBones/>", "this is XML"),
        (POINTER, "Git LFS"),
    ] {
        let error = convert(text.as_bytes(), &[], &Options::default()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let atlas = openbone_dragonbones::Atlas::new(
        &crate::read("parts.json"),
        POINTER.into(),
        &Default::default(),
    );
    assert!(atlas.unwrap_err().to_string().contains("Git LFS"));
}

#[test]
fn unknown_fields_are_named() {
    let keys = json!([{ "name": "root", "rotateFrame": [{ "bounce": 1 }] }]);
    let more = json!({ "cloth": [{}], "unused": [], "animation": [{ "bone": keys }] });
    assert_eq!(
        import(&[armature("a", &["a"], more)]).warnings,
        ["unknown fields are left out: \"animation.bone.rotateFrame.bounce\", \"cloth\""]
    );
}

#[test]
fn an_unknown_field_is_found_among_very_many_keys() {
    // Searching the file once for each of them would take minutes.
    let mut keys = vec![json!({ "duration": 0, "transform": { "x": 1 } }); 40_000];
    keys.push(json!({ "bounce": 1 }));
    let more = json!({ "animation": [{ "bone": [{ "name": "root", "frame": keys }] }] });
    let warnings = import(&[armature("a", &["a"], more)]).warnings;
    assert_eq!(warnings, ["unknown fields are left out: \"animation.bone.frame.bounce\""]);
}

#[test]
fn a_transform_constraint_is_baked() {
    let slide = json!([{ "duration": 24, "tweenEasing": 0 }, { "x": 100 }]);
    let imported = import(&[armature(
        "a",
        &["a"],
        json!({
            "bone": [
                { "name": "root" },
                { "name": "follower", "parent": "root", "transform": { "y": 40 } },
                { "name": "leader", "parent": "root", "transform": { "skX": 60, "skY": 60, "scX": 3 } },
            ],
            "transform": [{
                "name": "t", "target": "leader", "bones": ["follower"], "offset": { "x": 10, "skX": 20 },
                "translateWeight": 0.5, "rotateWeight": 0.25, "scaleWeight": 1,
            }],
            "animation": [{ "duration": 24, "bone": [{ "name": "leader", "translateFrame": slide }] }],
        }),
    )]);
    assert_eq!(imported.warnings, ["transform constraint \"t\" is baked into keys"]);
    let world = played(&imported, 0.5).bone("follower").unwrap().world;
    let found = [world.x, world.y, world.c.atan2(world.a).to_degrees(), world.a.hypot(world.c)];
    let wanted = [30.0, -20.0, -20.0, 3.0];
    assert!(found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 0.01), "{found:?}");
}

#[test]
fn physics_comes_to_rest_where_its_forces_balance() {
    let resting = |effect: &str| {
        let imported = import(&[armature(
            "dog",
            &["a"],
            json!({
                "bone": [{ "name": "root" }, { "name": "ear", "parent": "root", "length": 40 }],
                "physics": [{
                    "name": "flop", "bone": "ear", effect: 1, "limit": 5000, "fps": 60, "inertia": 0.8,
                    "strength": 60, "damping": 0.15, "mass": 2, "gravity": 40, "weight": 1,
                }],
                "animation": [{ "duration": 24 }],
            }),
        )]);
        assert!(imported.warnings[0].starts_with("physics constraint \"flop\""));
        let mut instance = played(&imported, 0.0);
        (0..600).for_each(|_| instance.advance(1.0 / 60.0).unwrap());
        instance.bone("ear").unwrap().world
    };
    // In LoongBones, 100 × gravity = strength × offset, and gravity × cos(angle) × length / 100 = strength × angle.
    assert!((resting("y").y + 4000.0 / 60.0).abs() < 0.01);
    let turned = resting("rotate");
    assert!((turned.c.atan2(turned.a) + 0.2579).abs() < 0.005, "{turned:?}");
}

#[test]
fn a_mask_clips_its_range_and_is_not_drawn() {
    let mut host = armature("file", &["window", "a", "hand", "b"], json!({ "animation": [{}] }));
    host["skin"][0]["slot"][0]["display"][0] =
        json!({ "name": "arm", "mask": true, "maskRange": 2 });
    host["skin"][0]["slot"][2]["display"][0] = json!({ "name": "axe", "type": "armature" });
    let imported = import(&[host, armature("axe", &["head"], json!({}))]);
    assert_eq!(imported.warnings, ["mask \"arm\" clips to its rectangle, whatever its pixels are"]);
    let mut instance = played(&imported, 0.0);
    let masks: Vec<_> = instance.draw_list().iter().map(|item| item.mask()).collect();
    assert_eq!(masks, [Some(0), Some(0), None]);
    assert_eq!(drawn(instance), ["a", "hand/head", "b"]);
}

#[test]
fn a_colour_that_overshoots_is_warned_of() {
    let keys = json!([{ "duration": 12, "curve": [0.3, 2, 0.6, 2], "value": { "aM": 0 } }, {}]);
    let clips = json!([{ "duration": 12, "slot": [{ "name": "a", "colorFrame": keys }] }]);
    assert_eq!(
        import(&[armature("a", &["a"], json!({ "animation": clips }))]).warnings,
        ["slot \"a\": a curve takes its colour past 100%, where OpenBone stops"]
    );
}

#[test]
fn a_flip_has_no_poses_between_its_two_sides() {
    // The parent's scale is 0 at 1/24 s, on a frame, or else between two.
    for (end, flip) in [(-2.0, 1.0 / 24.0), (-1.3, 0.125 / 2.3)] {
        let keys = json!([{ "duration": 3, "tweenEasing": 0 }, { "x": end }]);
        let imported = import(&[armature(
            "a",
            &["a"],
            json!({
                "bone": [{ "name": "root" }, { "name": "b", "parent": "root", "inheritScale": false }],
                "animation": [{ "duration": 3, "bone": [{ "name": "root", "scaleFrame": keys }] }],
            }),
        )]);
        let (mut instance, mut sides) = (played(&imported, flip - 2e-4), Vec::new());
        for _ in 0..800 {
            instance.advance(5e-7).unwrap();
            let side = instance.bone("b").unwrap().world.a;
            assert!((side.abs() - 1.0).abs() < 0.01, "{side}");
            sides.push(side > 0.0);
        }
        sides.dedup();
        assert_eq!(sides, [true, false]);
    }
}
