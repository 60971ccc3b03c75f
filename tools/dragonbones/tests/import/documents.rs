//! What the document holds, beyond the poses that it gives.

use openbone_runtime::{Instance, Placement, Rig};
use serde_json::{Value, json};

use crate::{convert_json, rig};

fn document(skeleton: &Value) -> Value {
    convert_json(skeleton).unwrap().document.to_value()
}

fn instance(skeleton: &Value, animation: &str, time: f64) -> Instance {
    let mut instance = Instance::new(&Rig::new(&convert_json(skeleton).unwrap().document).unwrap());
    instance.play(animation, false).unwrap();
    instance.advance(time).unwrap();
    instance
}

/// The time, the value and the curve of each key of a timeline of the first animation.
fn keys(document: &Value, id: &str, property: &str) -> Vec<(f64, Value, Value)> {
    let mut timelines = document["animations"][0]["timelines"].as_array().unwrap().iter();
    let timeline = timelines.find(|t| t["id"] == id && t["property"] == property).unwrap();
    let keys = timeline["keys"].as_array().unwrap().iter();
    keys.map(|key| (key["time"].as_f64().unwrap(), key["value"].clone(), key["curve"].clone()))
        .collect()
}

fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item["name"].as_str().unwrap()).collect()
}

#[test]
fn keys_stay_keys() {
    let document = document(&rig("easing"));
    for bone in ["hold", "nan", "linear", "quad_in", "half_in", "quad_out", "half_out", "in_out"] {
        let keys = keys(&document, &format!("bone:{bone}"), "x");
        let found: Vec<_> =
            keys.iter().map(|(time, value, _)| (*time, value.as_f64().unwrap())).collect();
        assert_eq!(found, [(0.0, 0.0), (0.375, 300.0), (0.5, 100.0)], "{bone}");
    }
    assert_eq!(keys(&document, "bone:hold", "x")[0].2, "stepped");
    assert_eq!(keys(&document, "bone:linear", "x")[0].2, "linear");
}

#[test]
fn a_curve_keeps_its_handles_where_its_samples_follow_them() {
    let mut skeleton = rig("easing");
    let frames = json!([{ "duration": 12, "curve": [0.4, 0.1, 0.6, 0.9] }, { "x": 20 }]);
    skeleton["armature"][0]["animation"][0]["bone"] =
        json!([{ "name": "curve", "translateFrame": frames }]);
    let keys = keys(&document(&skeleton), "bone:curve", "x");
    assert_eq!((keys.len(), &keys[0].2), (2, &json!([0.4, 0.1, 0.6, 0.9])));
}

#[test]
fn deform_keys_stay_keys_on_a_mesh_of_several_bones() {
    let mut skeleton = rig("meshes");
    skeleton["armature"][0]["animation"][0]["ffd"][1]["frame"][1]["curve"] = Value::Null;
    assert_eq!(keys(&document(&skeleton), "slot:weighted", "offsets").len(), 3);
}

#[test]
fn ik_stays_a_constraint_where_the_solvers_agree() {
    let imported = convert_json(&rig("ik")).unwrap();
    assert_eq!(
        names(&imported.document.to_value()["skeleton"]["ik"]),
        ["plain", "mirrored", "look"]
    );
    assert_eq!(
        imported.warnings,
        ["IK constraint \"squashed\" is baked into keys, for OpenBone would solve it differently"]
    );
}

#[test]
fn ik_keys_tween_the_weight_and_switch_the_bend() {
    let mut skeleton = rig("ik");
    skeleton["armature"][0]["animation"][0]["ik"] = json!([
        { "name": "look", "frame": [{ "duration": 6, "tweenEasing": 0, "weight": 0.2 }, {}] },
        { "name": "plain", "frame": [{ "duration": 6 }, { "bendPositive": false }] },
    ]);
    let document = document(&skeleton);
    let values =
        |id, property| keys(&document, id, property).into_iter().map(|k| k.1.as_f64().unwrap());
    assert_eq!(values("ik:look", "mix").collect::<Vec<_>>(), [0.2, 1.0]);
    assert_eq!(values("ik:plain", "bend").collect::<Vec<_>>(), [-1.0, 1.0]);
}

#[test]
fn a_bone_whose_parent_never_scales_follows_the_placement() {
    let mut skeleton = rig("timing");
    skeleton["armature"][0]["bone"][1]["inheritScale"] = false.into();
    let mut instance = instance(&skeleton, "once", 0.0);
    instance.set_placement(Placement { x: 0.0, y: 0.0, scale_x: 3.0, scale_y: 3.0 });
    instance.advance(0.0).unwrap();
    let world = instance.bone("a").unwrap().world;
    assert!((world.a.hypot(world.c) - 3.0).abs() < 1e-9);
}

#[test]
fn nested_armatures_are_named_after_their_slots() {
    let imported = convert_json(&rig("nested")).unwrap();
    assert_eq!(
        (imported.armature.as_str(), &imported.other_armatures[..]),
        ("hero", &["gun".into(), "flame".into()][..])
    );
    assert_eq!(
        names(&imported.document.to_value()["skeleton"]["slots"]),
        [
            "body",
            "weapon",
            "weapon/barrel",
            "weapon/muzzle",
            "weapon/muzzle/glow",
            "weapon/glow",
            "front"
        ]
    );
}

#[test]
fn a_slot_is_not_drawn_on_the_frame_where_its_fade_in_starts() {
    let mut skeleton = rig("slots");
    let fade =
        |frames, alpha| json!({ "duration": frames, "tweenEasing": 0, "value": { "aM": alpha } });
    skeleton["armature"][0]["animation"][1]["slot"][0]["colorFrame"] =
        json!([fade(2, 100), fade(3, 0), fade(2, 100), fade(1, 0), fade(4, 0), fade(0, 100)]);
    let drawn = |frame: &u8| {
        let mut instance = instance(&skeleton, "tint", f64::from(*frame) / 24.0);
        instance.draw_list().iter().any(|item| item.slot_name() == "pivot")
    };
    assert_eq!((0..=12).filter(|frame| !drawn(frame)).collect::<Vec<_>>(), [2, 7, 8]);
}

#[test]
fn events_carry_their_payload() {
    let events: Vec<_> = instance(&rig("timing"), "slow", 0.2).drain_events().collect();
    let hit = &events[1];
    assert_eq!(
        (&*hit.name, hit.time, hit.int, hit.float, &*hit.string),
        ("hit", 0.125, 7.0, 1.5, "left")
    );
}

#[test]
fn bounding_boxes_keep_their_shapes() {
    let mut skeleton = rig("slots");
    skeleton["armature"][0]["bone"][1]["transform"] = json!({});
    for (frame, inside, outside) in [
        (0.0, [29.0, 9.0], [-11.0, 0.0]),
        (1.0, [19.0, 0.0], [17.0, 8.0]),
        (2.0, [2.0, -17.0], [2.0, 2.0]),
    ] {
        let instance = instance(&skeleton, "switch", frame / 24.0);
        let hits = |[x, y]: [f64; 2]| instance.hit_test("box", x, y).unwrap();
        assert!(hits(inside) && !hits(outside), "frame {frame}");
    }
}

#[test]
fn rotated_and_trimmed_regions_show_their_pixels_upright() {
    let corners = |skeleton: &str, animation: &str, slot: &str| {
        let mut instance = instance(&rig(skeleton), animation, 1.0 / 24.0);
        let list = instance.draw_list();
        let item = list.iter().find(|item| item.slot_name() == slot).unwrap();
        item.uvs().iter().map(|uv| uv.map(|n| (n * 64.0).round() as i32)).collect::<Vec<_>>()
    };
    // Stored a quarter turn clockwise in 10 × 18 pixels at (33, 13), so top left is at top right.
    assert_eq!(corners("slots", "switch", "turned"), [[43, 13], [43, 31], [33, 31], [33, 13]]);
    assert_eq!(
        corners("meshes", "wave", "turned"),
        [[43, 13], [43, 22], [43, 31], [33, 31], [33, 22], [33, 13]]
    );
    assert_eq!(
        corners("meshes", "wave", "plain"),
        [[1, 13], [11, 13], [21, 13], [21, 25], [11, 25], [1, 25]]
    );
}

#[test]
fn a_linked_mesh_has_its_parents_vertices_and_deforms() {
    let mut skeleton = rig("meshes");
    let original =
        instance(&skeleton, "wave", 0.2).draw_list().iter().nth(2).unwrap().vertices().to_vec();
    let displays = &mut skeleton["armature"][0]["skin"][0]["slot"][2]["display"];
    let link = json!({ "type": "mesh", "name": "link", "path": "dot", "share": "weighted" });
    displays.as_array_mut().unwrap().insert(0, link);
    let mut linked = instance(&skeleton, "wave", 0.2);
    let list = linked.draw_list();
    let item = list.iter().nth(2).unwrap();
    assert_eq!((item.attachment_name(), item.vertices()), ("link", &original[..]));
}

#[test]
fn the_artboard_holds_every_frame() {
    let mut instance = instance(&rig("easing"), "ease", 0.0);
    let artboard = instance.rig().artboard();
    for _ in 0..12 {
        instance.advance(1.0 / 24.0).unwrap();
        for [x, y] in instance.draw_list().iter().flat_map(|item| item.vertices().to_vec()) {
            let [x, y] = artboard.from_skeleton(x.into(), y.into());
            assert!((0.0..artboard.width).contains(&x) && (0.0..artboard.height).contains(&y));
        }
    }
}

#[test]
fn what_is_left_out_is_named() {
    for (owner, key, value, warning) in [
        ("/slot/0", "blendMode", json!("overlay"), "OpenBone has no blend mode \"overlay\""),
        ("/slot/0", "blendMode", json!(13), "OpenBone has no blend mode \"subtract\""),
        ("/slot/0", "color", json!({ "rO": 30 }), "colour offsets"),
        ("/slot/0", "color", json!({ "rM": 130 }), "capped at 100%"),
        ("/slot/0", "zIndex", json!(2), "\"zIndex\" (DragonBones 5.6)"),
        ("/bone/1", "alpha", json!(0.5), "\"alpha\" (DragonBones 5.6)"),
        ("/bone/1", "userData", json!({ "ints": [1] }), "\"userData\" is left out"),
        ("", "path", json!([{ "name": "rail" }]), "path constraint \"rail\""),
        ("/animation/0", "timeline", json!([{ "type": 60 }]), "timelines of type 60"),
        ("/animation/0", "playTimes", json!(3), "how many times to play: \"switch\""),
        (
            "/animation/0",
            "frame",
            json!([{ "duration": 6 }, { "action": "tint" }]),
            "goes on to \"tint\"",
        ),
        ("/animation/0", "bone", json!([{ "name": "ghost" }]), "missing bone, \"ghost\""),
        ("/skin/0/slot/0/display/0", "name", json!("lost"), "no atlas has are not drawn: \"lost\""),
        (
            "/skin/0/slot/0/display/0",
            "type",
            json!("armature"),
            "\"arm\", which is not in this file",
        ),
    ] {
        let mut skeleton = rig("slots");
        skeleton["armature"][0].pointer_mut(owner).unwrap()[key] = value;
        let warnings = convert_json(&skeleton).unwrap().warnings;
        assert!(
            matches!(&warnings[..], [only] if only.contains(warning)),
            "{warning}: {warnings:?}"
        );
    }
}

#[test]
fn a_fade_of_colours_is_named() {
    let mut skeleton = rig("nested");
    let warns = |skeleton: &Value| {
        let warnings = convert_json(skeleton).unwrap().warnings;
        warnings.into_iter().find(|warning| warning.starts_with("colours cross-fade"))
    };
    assert_eq!(warns(&skeleton), None);
    skeleton["armature"][1]["animation"][3]["slot"] =
        json!([{ "name": "barrel", "colorFrame": [{ "value": { "aM": 50 } }] }]);
    assert!(warns(&skeleton).unwrap().ends_with(": \"lower\""));
}
