//! Finding a rig's atlas.

use std::fs;

use openbone_dragonbones::{Error, Import, Options, import};
use serde_json::{Value, json};

use crate::{read, rig};

/// Writes `files` into a new folder, and imports the first.
fn import_among(files: &[(&str, Vec<u8>)]) -> Result<Import, Error> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    import(&folder.path().join(files[0].0), &[], &Options::default())
}

/// The test atlas, with the fields of `changes`.
fn atlas(changes: Value) -> Vec<u8> {
    let mut atlas: Value = serde_json::from_slice(&read("parts.json")).unwrap();
    atlas.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    atlas.to_string().into()
}

fn skeleton(name: &str) -> (&str, Vec<u8>) {
    (name, read("slots_ske.json"))
}

fn image(name: &str) -> (&str, Vec<u8>) {
    (name, read("parts.png"))
}

fn page_names(imported: Result<Import, Error>) -> Vec<Value> {
    let document = imported.unwrap().document.to_value();
    document["atlas"]["pages"].as_array().unwrap().iter().map(|page| page["name"].clone()).collect()
}

#[test]
fn pages_are_found_by_file_name() {
    let dot = json!([{ "name": "dot", "width": 4, "height": 4 }]);
    let imported = import_among(&[
        skeleton("hero_ske.json"),
        ("hero_tex_0.json", atlas(json!({ "name": "first", "SubTexture": dot }))),
        ("hero_tex_1.json", atlas(json!({ "name": "second" }))),
        ("hero_2_tex.json", atlas(json!({ "name": "another rig's" }))),
        image("parts.png"),
    ]);
    assert_eq!(page_names(imported), ["first", "second"]);
}

#[test]
fn of_several_atlases_the_only_one_with_all_the_images_is_taken() {
    let dot = json!([{ "name": "dot", "width": 4, "height": 4 }]);
    let mut files = vec![
        skeleton("hero.json"),
        ("a.json", atlas(json!({ "name": "some", "SubTexture": dot }))),
        ("b.json", atlas(json!({ "name": "all" }))),
        image("parts.png"),
    ];
    assert_eq!(page_names(import_among(&files)), ["all"]);
    files.push(("c.json", atlas(json!({ "name": "all too" }))));
    assert!(import_among(&files).unwrap_err().to_string().contains("--atlas"));
}

#[test]
fn an_atlas_of_another_kind_is_named_for_what_it_is() {
    for (name, text, cause) in [
        ("hero_tex.xml", "<TextureAtlas/>", "this is XML"),
        ("texture.xml", "<TextureAtlas/>", "this is XML"),
        ("texture.json", "version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ] {
        let mut files = vec![skeleton("hero_ske.json"), (name, text.into()), image("parts.png")];
        let error = import_among(&files).unwrap_err().to_string();
        assert!(error.contains(name) && error.contains(cause), "{error}");
        files.push(("other.json", read("parts.json")));
        assert_eq!(page_names(import_among(&files)), ["parts"]);
    }
}

#[test]
fn an_atlas_is_found_by_the_name_inside() {
    let other = ("a.json", atlas(json!({ "name": "other" })));
    let files = [skeleton("Hero.json"), other, ("b.json", read("parts.json")), image("parts.png")];
    assert_eq!(page_names(import_among(&files)), ["parts"]);
}

#[test]
fn the_only_atlas_is_taken() {
    let only = ("texture.json", atlas(json!({ "name": "other", "imagePath": "C:\\art\\old.png" })));
    let files = [skeleton("Hero.json"), only, ("notes.json", b"{".into()), image("texture.png")];
    assert_eq!(page_names(import_among(&files)), ["other"]);
}

#[test]
fn a_skeleton_may_hold_its_atlas() {
    let mut skeleton = rig("slots");
    skeleton["textureAtlas"] =
        json!([serde_json::from_slice::<Value>(&read("parts.json")).unwrap()]);
    let files = [("hero.json", skeleton.to_string().into()), image("parts.png")];
    assert_eq!(page_names(import_among(&files)), ["parts"]);
}

#[test]
fn no_atlas_is_an_error() {
    let error = import_among(&[skeleton("hero_ske.json")]).unwrap_err().to_string();
    assert!(error.contains("hero_ske.json: ") && error.contains("found no atlas"), "{error}");
}

#[test]
fn an_image_outside_the_folder_is_not_read() {
    let atlas = ("rig/hero_tex.json", atlas(json!({ "imagePath": "../private.png" })));
    let error =
        import_among(&[skeleton("rig/hero_ske.json"), atlas, image("private.png")]).unwrap_err();
    let expected = "hero_tex.json: imagePath: \"../private.png\" lies outside this file's folder";
    assert!(error.to_string().contains(expected), "{error}");
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_folder_is_followed_only_where_allowed() {
    for linked in ["hero_tex.json", "parts.png"] {
        let root = tempfile::tempdir().unwrap();
        let rig = root.path().join("rig");
        fs::create_dir(&rig).unwrap();
        for (name, bytes) in
            [skeleton("hero_ske.json"), ("hero_tex.json", atlas(json!({}))), image("parts.png")]
        {
            fs::write(rig.join(name), bytes).unwrap();
        }
        fs::rename(rig.join(linked), root.path().join("private")).unwrap();
        std::os::unix::fs::symlink("../private", rig.join(linked)).unwrap();

        let mut options = Options::default();
        let error = import(&rig.join("hero_ske.json"), &[], &options).unwrap_err().to_string();
        assert!(error.contains(&format!("{linked:?} lies outside")), "{error}");
        options.asset_roots.push(root.path().into());
        assert_eq!(page_names(import(&rig.join("hero_ske.json"), &[], &options)), ["parts"]);
    }
}

#[test]
fn a_truncated_image_is_not_embedded() {
    let cut = ("parts.png", read("parts.png")[..100].to_vec());
    let files = [skeleton("hero_ske.json"), ("hero_tex.json", atlas(json!({}))), cut];
    let error = import_among(&files).unwrap_err().to_string();
    assert!(error.contains("hero_tex.json: its image: cannot decode \"parts.png\""), "{error}");
}

#[test]
fn names_in_a_legacy_code_page_are_refused_and_not_merged() {
    let with_bones = |[first, second]: [&[u8]; 2]| {
        let start = br#"{"version":"5.5","armature":[{"name":"a","bone":[{"name":""#;
        let text = [start, first, br#""},{"name":""#, second, br#""}]}]}"#].concat();
        import_among(&[("hero_ske.json", text)])
    };
    let document = with_bones(["身体", "头发"].map(str::as_bytes)).unwrap().document.to_value();
    let bones = document["skeleton"]["bones"].as_array().unwrap();
    assert!(bones.iter().map(|bone| &bone["name"]).rev().take(2).eq(["头发", "身体"]));
    let error = with_bones([b"\xc9\xed\xcc\xe5", b"\xcd\xb7\xb7\xa2"]).unwrap_err().to_string();
    let expected = "hero_ske.json: line 1, column 59: this is not UTF-8 text; save it as UTF-8";
    assert!(error.ends_with(expected), "{error}");
}

#[test]
fn an_atlas_in_a_legacy_code_page_is_not_passed_over_for_another() {
    let legacy = ("a.json", b"{\"name\":\"\xc9\xed\",\"SubTexture\":[]}".into());
    let other = ("b.json", atlas(json!({ "name": "other" })));
    let files = [skeleton("Hero.json"), legacy, other, image("parts.png")];
    let error = import_among(&files).unwrap_err().to_string();
    assert!(error.contains("a.json: line 1, column 10: this is not UTF-8"), "{error}");
}
