//! Bad files get an error that names the place and the cause.

use openbone_dragonbones::{Atlas, Options, convert};
use openbone_runtime::Limits;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::{convert_json, parts, read, rig};

#[track_caller]
fn refused(name: &str, owner: &str, key: &str, value: Value) -> String {
    let mut skeleton = rig(name);
    skeleton.pointer_mut(owner).unwrap()[key] = value;
    convert_json(&skeleton).unwrap_err().to_string()
}

#[test]
fn errors_name_the_place_and_the_cause() {
    let mesh = "/armature/0/skin/0/slot/2/display/0";
    for (error, expected) in [
        (
            refused("slots", "", "version", json!("3.0")),
            "version: data version \"3.0\" is not one of",
        ),
        (refused("slots", "", "version", json!(null)), "it states no data \"version\""),
        (refused("slots", "", "armature", json!(null)), "not a DragonBones skeleton"),
        (refused("slots", "", "armature", json!([])), "armature: the list is empty"),
        (refused("slots", "/armature/0", "bone", json!(7)), "armature[0].bone: expected a list"),
        (
            refused("slots", "/armature/0/bone/1", "length", json!("long")),
            "armature[0].bone[1].length: expected a number",
        ),
        (
            refused("slots", "/armature/0/bone/1", "length", json!(1e300)),
            "armature[0].bone[1].length: 1e300 is out of range",
        ),
        (
            refused("slots", "/armature/0/bone/1", "type", json!("surface")),
            "armature[0].bone[1]: \"b\" is a surface",
        ),
        (
            refused("slots", "/armature/0/bone/0", "parent", json!("b")),
            "armature[0].bone: bone \"root\" cannot be posed",
        ),
        (
            refused("slots", "/armature/0/slot/0", "parent", json!("x")),
            "armature[0].slot[0].parent: there is no bone \"x\"",
        ),
        (
            refused("slots", "/armature/0/animation/0", "duration", json!(1e6)),
            "armature[0].animation[0].duration: 1000000 frames",
        ),
        (
            refused("slots", "/armature/0/animation/2/zOrder/frame/1", "zOrder", json!([99, 1])),
            "armature[0].animation[2].zOrder.frame[1].zOrder[0]: expected a whole number below",
        ),
        (
            refused("ik", "/armature/0/ik/0", "target", json!("plain shin")),
            "armature[0].bone: bone \"plain thigh\" cannot be posed",
        ),
        (
            refused("meshes", mesh, "uvs", json!([0, 0])),
            "armature[0].skin[0].slot[2].display[0]: the mesh has 6 vertices but 1 uvs",
        ),
        (
            refused("meshes", mesh, "triangles", json!([0, 1, 6])),
            "armature[0].skin[0].slot[2].display[0].triangles[2]: expected a whole number below 6",
        ),
        (
            refused("meshes", mesh, "weights", json!([1, 1, 1])),
            "armature[0].skin[0].slot[2].display[0].weights: the list ends",
        ),
        (
            refused("nested", "/armature/1/skin/0/slot/1/display/0", "name", json!("hero")),
            "armature \"hero\": armature \"hero\" is nested in itself",
        ),
    ] {
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn a_bad_armature_is_refused_only_where_it_is_used() {
    let mut skeleton = rig("nested");
    skeleton["armature"][1]["bone"][0]["type"] = "surface".into();
    let import = |armature: &str| {
        let mut options = Options::default();
        options.armature = Some(armature.into());
        convert(skeleton.to_string().as_bytes(), &[parts()], &options)
    };
    assert_eq!(import("flame").unwrap().armature, "flame");
    for armature in ["gun", "hero"] {
        let error = import(armature).unwrap_err().to_string();
        assert!(error.starts_with("armature[1].bone[0]: ") && error.contains("surface"), "{error}");
    }
}

#[test]
fn an_image_given_as_the_atlas_is_named() {
    let error = Atlas::new(&read("parts.png"), read("parts.png"), &Limits::default()).unwrap_err();
    assert_eq!(error.to_string(), "this is a PNG image, not DragonBones JSON");
}

#[test]
fn an_unknown_armature_lists_the_known() {
    let mut options = Options::default();
    options.armature = Some("villain".into());
    let error = convert(&read("nested_ske.json"), &[parts()], &options).unwrap_err();
    assert_eq!(error.to_string(), r#"there is no armature "villain", only "hero", "gun", "flame""#);
}

#[test]
fn limits_are_named() {
    let error = |change: fn(&mut Options)| {
        let mut options = Options::default();
        change(&mut options);
        convert(&read("meshes_ske.json"), &[parts()], &options).unwrap_err().to_string()
    };
    assert!(error(|o| o.limits.file_bytes = 100).ends_with("`file_bytes` limit of 100"));
    assert!(error(|o| o.limits.nesting = 4).ends_with("`nesting` limit of 4"));
    assert!(error(|o| o.limits.mesh_vertices = 5).ends_with("`mesh_vertices` limit of 5"));
    assert!(error(|o| o.expanded_numbers = 999).ends_with("`expanded_numbers` limit of 999"));
}

#[test]
fn armatures_that_multiply_each_other_hit_the_limit() {
    let level = |depth: usize| {
        let guest = json!({ "type": "armature", "name": (depth + 1).to_string() });
        json!({
            "name": depth.to_string(), "bone": [{ "name": "b" }], "slot": [{ "name": "s", "parent": "b" }],
            "skin": [{ "slot": [{ "name": "s", "display": vec![guest; 10] }] }],
        })
    };
    let skeleton = json!({ "version": "5.5", "armature": (0..20).map(level).collect::<Vec<_>>() });
    let mut options = Options::default();
    options.expanded_numbers = 1_000_000;
    let error = convert(skeleton.to_string().as_bytes(), &[], &options).unwrap_err();
    assert!(error.to_string().contains("`expanded_numbers` limit"), "{error}");
}

#[test]
fn a_cut_dbbin_is_refused() {
    let whole = read("slots_ske.dbbin");
    for length in (0..whole.len()).step_by(37) {
        assert!(
            convert(&whole[..length], &[parts()], &Options::default()).is_err(),
            "{length} bytes"
        );
    }
}

#[test]
fn a_bad_atlas_is_refused() {
    let error =
        |json: &[u8], image| Atlas::new(json, image, &Limits::default()).unwrap_err().to_string();
    assert!(error(b"{}", read("parts.png")).starts_with("not a DragonBones atlas"));
    assert_eq!(
        error(&read("parts.json"), b"notes".into()),
        "its image: cannot decode \"parts.png\": not a PNG, JPEG, WebP, GIF or BMP file"
    );
    assert_eq!(
        error(br#"{"SubTexture": [{"x": 60, "width": 5, "height": 5}]}"#, read("parts.png")),
        "SubTexture[0]: the region lies outside the image, which is 64 × 64"
    );
}

fn leaves<'a>(value: &'a mut Value, found: &mut Vec<&'a mut Value>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| leaves(item, found)),
        Value::Object(members) => members.values_mut().for_each(|member| leaves(member, found)),
        leaf => found.push(leaf),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn odd_values_never_panic(
        name in prop::sample::select(&["ik", "meshes", "nested", "skins", "slots", "timing", "version_4_5"]),
        changes in prop::collection::vec(
            (any::<prop::sample::Index>(), prop::sample::select(&["0", "-1", "1", "0.001", "2.5", "1e9", "null", "\"\""])),
            1..6,
        ),
    ) {
        let (mut skeleton, mut options) = (rig(name), Options::default());
        options.expanded_numbers = 400_000;
        let mut found = Vec::new();
        leaves(&mut skeleton, &mut found);
        for (place, value) in changes {
            **place.get_mut(&mut found) = serde_json::from_str(value).unwrap();
        }
        if let Err(error) = convert(skeleton.to_string().as_bytes(), &[parts()], &options) {
            prop_assert!(!error.to_string().contains("would not load"), "{error}");
        }
    }

    #[test]
    fn damaged_arrays_never_panic(
        name in prop::sample::select(&["meshes", "slots", "version_4_5"]),
        damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        let mut bytes = read(&format!("{name}_ske.dbbin"));
        let header = 12 + u32::from_le_bytes(bytes[8..12].try_into().unwrap()) as usize;
        for (place, byte) in damage {
            *place.get_mut(&mut bytes[header..]) = byte;
        }
        if let Err(error) = convert(&bytes, &[parts()], &Options::default()) {
            prop_assert!(!error.to_string().contains("would not load"), "{error}");
        }
    }
}
