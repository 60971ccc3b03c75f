//! What no command does by default: lose data, read outside its folder, exhaust memory, or leave litter.

use std::fs;

use serde_json::{Value, json};

use crate::Folder;

const SMALL: &str = include_str!("../data/defaults/small.obone");

fn with_small() -> Folder {
    let folder = Folder::new();
    fs::write(folder.path("small.obone"), SMALL).unwrap();
    folder
}

fn edit_small(folder: &Folder, name: &str, pointer: &str, value: Value) {
    let mut document: Value = serde_json::from_str(SMALL).unwrap();
    *document.pointer_mut(pointer).unwrap() = value;
    fs::write(folder.path(name), document.to_string()).unwrap();
}

#[test]
fn convert_keeps_a_key_on_its_frame_unless_asked_to_round() {
    let (folder, time) = (Folder::new(), "/animations/0/timelines/0/keys/1/time");
    edit_small(&folder, "a.obone", time, json!(2.0 / 30.0));
    for (option, expected) in
        [("", 2.0 / 30.0), (" --float64", 2.0 / 30.0), (" --float32", 0.06666667)]
    {
        folder.run(&format!("convert a.obone -o a.obonb{option}"), 0);
        folder.run("convert a.obonb back.obone", 0);
        let back: Value = serde_json::from_slice(&folder.read("back.obone")).unwrap();
        assert_eq!(back.pointer(time), Some(&json!(expected)), "{option}");
    }
    assert!(folder.run("convert a.obone", 2).stderr.contains("-o OUT"));
    folder.run("convert a.obone b.obonb -o c.obonb", 2);
}

#[test]
fn convert_refuses_what_it_would_change() {
    let folder = Folder::new();
    let latin1 = Vec::from_iter(SMALL.replace(r#""t""#, r#""Renée""#).chars().map(|c| c as u8));
    let infinite = SMALL.replace(r#""value":9"#, r#""value":1e999"#).into();
    for (bytes, message) in [
        (latin1, "a.obone: line 1, column 45: this is not UTF-8 text; save it as UTF-8"),
        (infinite, "a.obone: animations[0].timelines[0].keys[1].value: this number is infinite"),
    ] {
        fs::write(folder.path("a.obone"), bytes).unwrap();
        for output in ["b.obone", "b.obonb"] {
            let stderr = folder.run(&format!("convert a.obone {output}"), 2).stderr;
            assert!(stderr.contains(message) && !folder.path(output).exists(), "{stderr}");
        }
    }
}

#[test]
fn half_a_character_is_not_lost_in_a_binary_file() {
    let folder = Folder::new();
    fs::write(folder.path("a.obone"), SMALL.replace(r#""t""#, r#""t\ud83d""#)).unwrap();
    let stderr = folder.run("convert a.obone b.obonb", 2).stderr;
    assert!(stderr.contains("a.obone: name: this text holds half a character"), "{stderr}");
    folder.run("convert a.obone b.obonb --float32", 0);
}

/// Commands whose last word is a file that may have any name.
const WRITERS: [&str; 4] = [
    "record small.obone -o",
    "export small.obone --target godot -o",
    "play small.obone --mute --frames 0 --screenshot",
    "check --filter ik.bones --html",
];

#[test]
fn a_document_is_replaced_only_by_a_document() {
    let folder = with_small();
    let documents =
        [("a.obone", SMALL), ("damaged.OBONB", "OBN"), ("a.json", SMALL), ("a.png", SMALL)];
    for (name, text) in documents {
        fs::write(folder.path(name), text).unwrap();
        for command in WRITERS {
            let stderr = folder.run(&format!("{command} {name}"), 2).stderr;
            assert!(stderr.contains(&format!("{name}: this file is a document")), "{stderr}");
        }
    }
    assert!(folder.run("render small.obone -o a.png", 2).stderr.contains("is a document"));
    assert!(documents.iter().all(|(name, text)| folder.read(name) == text.as_bytes()));

    folder.run("convert demo.obone a.json", 0);
    for _ in 0..2 {
        folder.run("record small.obone -o recording.json", 0);
    }
    assert!(
        folder.run("convert demo.obone recording.json", 2).stderr.contains("is not a document")
    );
}

#[test]
fn a_read_only_file_is_not_replaced() {
    let folder = with_small();
    let named = [
        ("convert small.obone -o", "kept.obonb"),
        ("render small.obone -o", "kept.gif"),
        ("render small.obone --duration 0.1 -o", "kept_0002.png"),
    ];
    for (command, name) in WRITERS.map(|command| (command, "kept")).into_iter().chain(named) {
        if !folder.path(name).exists() {
            fs::write(folder.path(name), "kept").unwrap();
            let mut permissions = fs::metadata(folder.path(name)).unwrap().permissions();
            permissions.set_readonly(true);
            fs::set_permissions(folder.path(name), permissions).unwrap();
        }
        let line = format!("{command} {name}").replace("kept_0002", "kept_%04d");
        let stderr = folder.run(&line, 2).stderr;
        assert!(stderr.contains(&format!("{name}: this file is read-only")), "{line}: {stderr}");
        assert_eq!(folder.read(name), b"kept");
    }
}

#[test]
fn validate_agrees_with_render() {
    let folder = Folder::new();
    folder.picture("--time 0");
    fs::create_dir(folder.path("rig")).unwrap();
    edit_small(&folder, "rig/a.obone", "/images/0/src", "../picture.png".into());
    let outside = r#""../picture.png" lies outside the document's folder"#;
    assert!(folder.run("validate rig/a.obone", 1).stdout.contains(outside));
    assert!(folder.run("render rig/a.obone -o out.png", 2).stderr.contains(outside));
    folder.run("validate rig/a.obone --asset-root . --deny-warnings", 0);

    fs::write(folder.path("cut.obone"), include_str!("../data/defaults/truncated-png.obone"))
        .unwrap();
    let cut = "cannot decode its data: URL";
    assert!(folder.run("validate cut.obone --deny-warnings", 1).stdout.contains(cut));
    assert!(folder.run("render cut.obone -o out.png", 0).stderr.contains(cut));
}

#[cfg(target_os = "linux")]
#[test]
fn a_huge_job_ends_within_a_gigabyte() {
    let folder = with_small();
    fs::write(folder.path("text.obone"), include_str!("../data/defaults/long-text.obone")).unwrap();
    let long_text = include_str!("../data/defaults/long-text.obone");
    fs::write(folder.path("10kb.obone"), long_text.replace("{t}", &"word ".repeat(2_000))).unwrap();
    let flood = include_str!("../../../../runtime/tests/sandbox/documents/emit.obone");
    fs::write(folder.path("emit.obone"), flood).unwrap();
    for (line, status, message) in [
        ("record emit.obone -o a.json", 0, "over the `call` limit"),
        ("render 10kb.obone --no-system-fonts -o a.png", 0, "wrote"),
        ("render text.obone --time 0.02 --no-system-fonts -o a.png", 0, "wrote"),
        ("render small.obone --size 16384x16384 -o a.png", 2, "the limit in all is 67108864"),
        ("render small.obone --size 8192x8192 -o a.gif", 2, "its limit of 16777216"),
        (
            "export small.obone --target godot --scale 500 --max-size 16384 --no-trim -o a.zip",
            2,
            "16000 x 16000 pixels, more than the limit of 67108864 in all; use --scale 255",
        ),
    ] {
        let output = std::process::Command::new("sh")
            .args(["-c", &format!("ulimit -d 1000000 && exec \"$0\" {line}")])
            .arg(env!("CARGO_BIN_EXE_obone"))
            .current_dir(folder.path(""))
            .env("RAYON_NUM_THREADS", "2")
            .output()
            .unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status) && stderr.contains(message),
            "{line}: {stderr}"
        );
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_sequence_leaves_no_file() {
    let folder = Folder::new();
    let files = || fs::read_dir(folder.path("frames")).map_or(0, Iterator::count);
    // Its second frame takes all the steps of 100 s, and the last those of an hour.
    let line = "render demo.obone --size 8x6 --duration 3600 --fps 0.01 -o frames/";
    let mut render = folder.command(line).spawn().unwrap();
    while files() == 0 {
        assert_eq!(render.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    let kill = format!("kill -INT {}", render.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    assert_eq!((render.wait().unwrap().code(), files()), (Some(130), 0));
}

/// Only so many frames wait as files of their own.
#[test]
fn a_long_sequence_has_every_frame() {
    let folder = with_small();
    folder.run("render small.obone --size 8x1 --fit fill --duration 205 --fps 20 -o frames/", 0);
    assert_eq!(fs::read_dir(folder.path("frames")).unwrap().count(), 4_100);
    // The animation takes 20 frames.
    let frame = |index: usize| folder.read(&format!("frames/frame_{:04}.png", index + 1));
    assert_ne!(frame(1), frame(19));
    assert!((0..4_100).all(|index| frame(index) == frame(index % 20)));
}

#[test]
fn too_many_sounds_fail_what_holds_sound() {
    let folder = Folder::new();
    let mut document: Value = serde_json::from_str(SMALL).unwrap();
    document["events"] = json!([{ "id": "e", "name": "e", "audio": "hum" }]);
    document["audio"] = json!({ "sounds": [{ "id": "hum", "asset": "a", "loop": true }] });
    document["animations"][0]["events"] = vec![json!({ "time": 0.5, "event": "e" }); 4_097].into();
    fs::write(folder.path("a.obone"), document.to_string()).unwrap();
    folder.run("render a.obone --time 0.9 -o a.png", 0);
    for line in ["render a.obone -o a.wav", "record a.obone"] {
        assert!(folder.run(line, 2).stderr.contains("over the `voices` limit of 4096"), "{line}");
    }
}

#[test]
fn a_text_that_was_cut_short_is_not_recorded() {
    let folder = Folder::new();
    let mut document: Value = serde_json::from_str(SMALL).unwrap();
    document["skeleton"]["skins"][0]["attachments"]["s"]["r"] =
        json!({ "type": "text", "name": "r", "text": "{long}".repeat(200) });
    let input = json!({ "name": "long", "type": "string", "default": "x".repeat(100_000) });
    document["stateMachines"] = json!([{ "id": "m", "name": "m", "inputs": [input] }]);
    fs::write(folder.path("a.obone"), document.to_string()).unwrap();
    let stderr = folder.run("record a.obone", 2).stderr;
    assert!(stderr.contains("the texts are over the `text_bytes` limit of 16777216"), "{stderr}");
}
