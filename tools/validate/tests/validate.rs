//! `validate` reports each kind of mistake once, at its place, and nothing in a sound document.

use openbone_validate::{Validation, validate};
use serde_json::{Value, json};

fn sound_document() -> Value {
    let bone = |id: &str, parent: Option<&str>| {
        json!({ "id": id, "name": format!("{id} bone"), "parent": parent, "length": 10, "x": 0, "y": 0, "rotation": 0,
                "scaleX": 1, "scaleY": 1, "shearX": 0, "shearY": 0, "inherit": "normal" })
    };
    let key = |time: f64| json!({ "time": time, "value": 5, "curve": "linear" });
    json!({
        "format": "openbone", "version": 1, "name": "Sound", "width": 8, "height": 8, "originX": 0, "originY": 0,
        "background": null, "fps": 30,
        "images": [{ "id": "image", "name": "image", "src": "data:image/png;base64,", "width": 1, "height": 1 }],
        "skeleton": {
            "bones": [bone("root", None), bone("arm", Some("root")), bone("hand", Some("arm"))],
            "slots": [{ "id": "slot", "name": "slot", "bone": "arm", "color": "#fff", "attachment": "a b", "blend": "normal" }],
            "skins": [{ "id": "skin", "name": "default", "attachments": { "slot": { "a b": {
                "type": "mesh", "name": "a b", "image": "image", "color": "#ffffffff", "hull": 3,
                "vertices": [0, 0, 1, 0, 0, 1], "uvs": [0, 0, 1, 0, 0, 1], "triangles": [0, 1, 2]
            } } } }]
        },
        "animations": [{ "id": "wave", "name": "wave", "duration": 1, "events": [], "timelines": [
            { "target": "bone", "id": "arm", "property": "x", "keys": [key(0.0), key(0.5), key(0.5)] }
        ] }],
        "scripts": [{ "id": "script", "name": "script", "code": "for (;;) {}" }]
    })
}

fn check(document: &Value) -> Validation {
    validate(document.to_string().as_bytes(), None).unwrap()
}

fn changed(pointer: &str, value: Value) -> Value {
    let mut document = sound_document();
    *document.pointer_mut(pointer).unwrap() = value;
    document
}

#[test]
fn a_sound_document_has_no_problem_and_its_script_does_not_run() {
    assert_eq!(check(&sound_document()), Validation::default());
}

#[test]
fn a_string_that_a_script_gives_a_bone_for_a_number_is_warned_of() {
    let is_clean = |values: &str| {
        let code = format!("ob.setBone(f('a', 1), {values}); g(0, {{ x: '' }})");
        check(&changed("/scripts/0/code", code.into())) == Validation::default()
    };
    for values in ["{ x: 1, rotation: (f(a, b) * 10).toFixed(1) }", "{ 'y': '3' }", "{ x: `${a}` }"]
    {
        assert!(!is_clean(values), "{values}");
    }
    for values in
        ["{ x: +a.toFixed(1) }", "{ x: Number(a.toFixed(1)) }", "{ inherit: 'noScale' }", "a"]
    {
        assert!(is_clean(values), "{values}");
    }
}

#[test]
fn each_mistake_makes_one_problem() {
    let mesh = |field: &str| format!("/skeleton/skins/0/attachments/slot/a b/{field}");
    let mistakes = [
        ("/skeleton/slots/0/bone".to_owned(), json!("arm bone")),
        ("/skeleton/slots/0/attachment".into(), json!("nobody\n")),
        ("/skeleton/bones/1/parent".into(), json!("hand")),
        ("/skeleton/bones/1/parent".into(), json!("arm")),
        ("/skeleton/bones/2/id".into(), json!("root")),
        ("/skeleton/bones/2/name".into(), json!("root bone")),
        ("/skeleton/bones/2/x".into(), json!(null)),
        ("/skeleton/bones/2/length".into(), json!(null)),
        ("/skeleton/bones/2/inherit".into(), json!("noscale")),
        ("/skeleton/slots/0/color".into(), json!("red")),
        ("/skeleton/slots/0/color".into(), json!("ff0000")),
        (mesh("triangles/2"), json!(3)),
        (mesh("hull"), json!(4)),
        (mesh("uvs"), json!([0, 0])),
        ("/animations/0/timelines/0/keys/2/time".into(), json!(0.25)),
        ("/animations/0/timelines/0/property".into(), json!("rotate")),
        ("/scripts/0/code".into(), json!("let a;\nfunction (")),
    ];
    let lines = mistakes.map(|(pointer, value)| {
        let validation = check(&changed(&pointer, value));
        assert_eq!(
            (validation.problems.len(), validation.errors + validation.warnings),
            (1, 1),
            "{validation:?}"
        );
        validation.problems[0].to_string()
    });
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn what_the_reference_plays_otherwise_or_in_vain_is_named() {
    let text = |template: String, weight: Value| {
        json!({ "type": "text", "name": "a", "text": template, "x": 0, "y": 0, "rotation": 0, "width": 1, "height": 1,
                "font": "serif", "size": 9, "weight": weight, "align": "left", "color": "#fff" })
    };
    let attachments = [
        ("constructor", json!({ "type": "particles", "name": "a" })),
        ("a", json!({ "type": "particles", "name": "a", "lifetime": 1.5 })),
        ("a", json!({ "type": "particles", "name": "a", "bursts": [{ "time": 0, "count": -1 }] })),
        ("a", json!({ "type": "particles", "name": "a", "speed": null })),
        ("a", text("{\u{feff}n}".into(), json!("bold"))),
        ("a", text(format!("{{n:0.{}}}", "0".repeat(101)), json!(400))),
    ];
    let lines = attachments.map(|(key, attachment)| {
        let mut document = sound_document();
        document["skeleton"]["skins"][0]["attachments"]["slot"][key] = attachment;
        let input = json!({ "id": "n", "name": "n", "type": "number", "default": 0 });
        document["stateMachines"] =
            json!([{ "id": "m", "name": "m", "inputs": [input], "layers": [], "listeners": [], "scripts": [] }]);
        Vec::from_iter(check(&document).problems.iter().map(ToString::to_string)).join("\n")
    });
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn what_the_reference_would_pass_on_as_undefined_or_confuse_is_named() {
    let mut document = sound_document();
    document["events"] = json!([{ "id": "e", "name": "e", "float": 0, "string": null }]);
    let sound = json!({ "id": "s", "name": "s", "asset": "a", "volume": 1, "rate": 1, "loop": false, "fadeIn": 0, "fadeOut": 0 });
    document["audio"] = json!({ "master": 1, "muted": false, "sounds": [sound],
        "assets": [{ "id": "a", "name": "a", "src": "a.wav", "duration": 1 }],
        "buses": [{ "id": "", "name": "b", "volume": 1, "muted": false }] });
    let layer = json!({ "id": "l", "name": "__proto__", "states": [{ "id": "s", "type": "exit" }], "transitions": [] });
    document["stateMachines"] = json!([{ "id": "m", "name": "m", "inputs": [], "layers": [layer], "listeners": [], "scripts": [] }]);
    let paths = Vec::from_iter(check(&document).problems.into_iter().map(|problem| problem.path));
    assert_eq!(
        paths.join(" "),
        "audio.buses[0].id audio.sounds[0].bus events[0].int events[0].string stateMachines[0].layers[0].name \
         stateMachines[0].layers[0].states[0].name"
    );
}

#[cfg(feature = "decoders")]
#[test]
fn assets_are_judged_as_a_renderer_judges_them() {
    use openbone_validate::Code::{MissingAsset, RefusedAsset, UndecodableAsset};
    use openbone_validate::Severity::{Error, Warning};

    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("rig");
    std::fs::create_dir(&folder).unwrap();
    let png = include_bytes!("../../assets/tests/data/halves-palette.png").as_slice();
    for (name, bytes) in
        [("é here.png", png), ("../x.png", png), ("cut.png", &png[..60]), ("notes.txt", b"text")]
    {
        std::fs::write(folder.join(name), bytes).unwrap();
    }
    for (src, expected) in [
        ("é here.png", None),
        ("../x.png", Some((Error, RefusedAsset))),
        ("https://example.com/a.png", Some((Warning, MissingAsset))),
        ("gone.png", Some((Warning, MissingAsset))),
        (".", Some((Warning, MissingAsset))),
        ("", Some((Warning, MissingAsset))),
        ("cut.png", Some((Warning, UndecodableAsset))),
        ("notes.txt", Some((Warning, UndecodableAsset))),
        ("data:image/png;base64,iVBORw0KGgoAAAAN", Some((Warning, UndecodableAsset))),
    ] {
        let bytes = changed("/images/0/src", src.into()).to_string();
        let problems = validate(bytes.as_bytes(), Some(&folder)).unwrap().problems;
        let found = Vec::from_iter(problems.iter().map(|it| (it.severity, it.code)));
        assert_eq!(found, expected.as_slice(), "{src}");
    }
}

#[test]
fn a_flood_of_problems_is_counted_but_not_listed() {
    let triangles = "/skeleton/skins/0/attachments/slot/a b/triangles";
    let validation = check(&changed(triangles, vec![7; 3_000].into()));
    assert_eq!((validation.errors, validation.problems.len()), (3_000, 1_000));
}
