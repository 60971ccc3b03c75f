//! Files as people have them, and files as their viewers play them.

use std::fs;
use std::path::Path;

use crate::Folder;

/// A folder with those of `tests/data/files` at `paths`.
fn with(paths: &[&str]) -> Folder {
    let (folder, data) =
        (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/files"));
    for path in paths.iter().map(|path| folder.path(path)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::copy(data.join(path.file_name().unwrap()), path).unwrap();
    }
    folder
}

fn holds(file: &[u8], part: &[u8]) -> bool {
    file.windows(part.len()).any(|window| window == part)
}

#[test]
fn what_does_not_loop_plays_once_and_ends_on_its_last_pose() {
    let folder = with(&["door.obone"]);
    for output in ["once.gif", "once.apng", "frames/"] {
        folder.run(&format!("render door.obone --animation open --no-loop -o {output}"), 0);
    }
    folder.run("render door.obone --animation open --no-loop --time 9 -o end.png", 0);
    folder.run("render door.obone --animation open -o loop.gif", 0);
    assert!(folder.read("frames/frame_0006.png") == folder.read("end.png"));
    assert!(folder.read("frames/frame_0005.png") != folder.read("end.png"));
    assert!(holds(&folder.read("once.apng"), b"acTL\0\0\0\x06\0\0\0\x01"), "6 frames, 1 play");
    assert_eq!(
        ["once.gif", "loop.gif"].map(|gif| holds(&folder.read(gif), b"NETSCAPE")),
        [false, true]
    );
}

#[test]
fn no_animation_is_faster_than_browsers_play_it() {
    let folder = with(&["door.obone"]);
    folder.run("render door.obone --fps 90 -o a.apng", 0);
    for output in ["b.apng", "b.gif"] {
        let stderr = folder.run(&format!("render door.obone --fps 100 -o {output}"), 2).stderr;
        assert!(stderr.contains("a sequence of PNGs") && !folder.path(output).exists(), "{stderr}");
    }
}

#[test]
fn an_image_may_be_named_from_the_root_of_its_site() {
    let folder = with(&["site/rigs/leaf.obone", "site/pics/leaf.webp"]);
    let stderr = folder.run("render site/rigs/leaf.obone --asset-root site -o a.png", 0).stderr;
    assert!(!stderr.contains("warning"), "{stderr}");
    let line =
        "export site/rigs/leaf.obone --asset-root site --target godot -o site/pics/leaf.webp";
    assert!(folder.run(line, 2).stderr.contains("the same file as an input"));
}

#[test]
fn an_export_ships_a_placeholder_only_when_asked_to() {
    let folder = with(&["leaf.obone"]);
    let mut leaf: serde_json::Value = serde_json::from_slice(&folder.read("leaf.obone")).unwrap();
    leaf["images"][0]["src"] = "leaf.png".into();
    leaf["animations"] = serde_json::json!([{"id": "a", "name": "a", "duration": 0.1, "timelines": [], "events": []}]);
    fs::write(folder.path("leaf.obone"), leaf.to_string()).unwrap();
    let marks = "/*! openbone-player, bridge 1 */ /*! openbone-player: the script sandbox */";
    fs::write(folder.path("player.js"), marks).unwrap();
    for cause in ["no such file", "cannot decode"] {
        for target in ["godot", "web --player player.js"] {
            let line = format!("export leaf.obone --target {target} -o leaf.zip");
            let stderr = folder.run(&line, 2).stderr;
            assert!(stderr.contains(cause) && stderr.contains("--placeholders"), "{stderr}");
            assert!(!folder.path("leaf.zip").exists());
            assert!(folder.run(&format!("{line} --placeholders"), 0).stderr.contains("warning"));
            fs::remove_file(folder.path("leaf.zip")).unwrap();
        }
        fs::write(folder.path("leaf.png"), "damaged").unwrap();
    }
}

#[test]
fn validate_searches_folders_and_takes_an_empty_attachment_for_none() {
    let folder =
        with(&["rigs/face.obone", "rigs/a/door.obone", "rigs/.old/leaf.obone", "pics/leaf.webp"]);
    let stdout = folder.run("validate --deny-warnings rigs", 0).stdout.replace('\\', "/");
    assert_eq!(stdout, "rigs/a/door.obone: ok\nrigs/face.obone: ok\n");
    assert!(folder.run("validate pics", 2).stderr.contains("holds no .obone"));
}
