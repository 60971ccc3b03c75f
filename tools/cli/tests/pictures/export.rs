//! `obone export`. What is in the files is tested in their own crate.

use std::fs;
use std::path::Path;

use crate::Folder;

const SMALL: &str = "export demo.obone --fps 2 --scale 0.1 --no-system-fonts";

#[test]
fn each_target_writes_a_zip_of_its_own_files() {
    let folder = Folder::new();
    for (target, file) in [
        ("spritesheet", "Lantern_fox/Lantern_fox.multiatlas.json"),
        ("unity", "Editor/OpenBoneSpriteSheetImporter.cs"),
        ("godot", "Lantern_fox/Lantern_fox.tscn"),
        ("flutter", "Lantern_fox/lib/openbone_flame.dart"),
    ] {
        let line = format!("{SMALL} --target {target} --animation hop wave --once hop -o fox.zip");
        let printed = folder.run(&line, 0);
        let summary = "wrote fox.zip: 6 frames (6 different) on 1 sheet, 0.2 MiB of texture memory";
        assert_eq!(printed.stderr.lines().last(), Some(summary));
        assert!(printed.stdout.is_empty());
        assert!(String::from_utf8_lossy(&folder.read("fox.zip")).contains(file), "{target}");
    }
}

#[test]
fn a_failed_export_says_what_would_help_and_writes_nothing() {
    let folder = Folder::new();
    let document = folder.read("demo.obone");
    for (options, words) in [
        ("--max-size 50 --no-trim -o fox.zip", "use --scale 0.05"),
        ("--animation hpo -o fox.zip", "demo.obone: "),
        ("-o demo.obone", "the same file as an input"),
        ("-o out/", "this is a folder"),
    ] {
        let stderr = folder.run(&format!("{SMALL} --target godot {options}"), 2).stderr;
        assert!(stderr.contains(words), "{options}: {stderr}");
    }
    assert!(!folder.path("fox.zip").exists() && folder.read("demo.obone") == document);
}

#[test]
fn each_webview_target_takes_a_player_from_a_file() {
    let folder = Folder::new();
    let marks = "/*! openbone-player, bridge 1 */ /*! openbone-player: the script sandbox */";
    fs::write(folder.path("player.js"), marks).unwrap();
    for (target, file) in [
        ("web", "Lantern_fox/index.html"),
        ("android", "assets/openbone/Lantern_fox/index.html"),
        ("ios", "OpenBoneAnimation.swift"),
        ("flutter-webview", "lib/openbone_controller.dart"),
    ] {
        folder.run(&format!("export demo.obone --target {target} --player player.js -o a.zip"), 0);
        assert!(String::from_utf8_lossy(&folder.read("a.zip")).contains(file), "{target}");
    }
    for (options, words) in [
        ("web --player demo.obone -o b.zip", "demo.obone: not an openbone-player.js"),
        ("web --player player.js -o player.js", "the same file as an input"),
        ("web --player player.js --fps 12 -o b.zip", "--fps is for the sprite sheet targets"),
        ("web --player player.js --animation hop wave -o b.zip", "the one to open with"),
        ("web --player player.js --skin none -o b.zip", "demo.obone: "),
        ("web --player player.js --state-machine none -o b.zip", "no state machine named"),
        ("godot --background none -o b.zip", "--background is for the WebView targets"),
        ("godot --player player.js -o b.zip", "--player is for the WebView targets"),
    ] {
        let stderr = folder.run(&format!("export demo.obone --target {options}"), 2).stderr;
        assert!(stderr.contains(words), "{options}: {stderr}");
    }
    assert!(!folder.path("b.zip").exists());

    let mut demo: serde_json::Value = serde_json::from_slice(&folder.read("demo.obone")).unwrap();
    demo["images"][0]["src"] = "absent.png".into();
    fs::write(folder.path("bare.obone"), demo.to_string()).unwrap();
    let stderr = folder
        .run("export bare.obone --target web --player player.js --placeholders -o b.zip", 0)
        .stderr;
    assert!(stderr.starts_with("warning: bare.obone: image ") && stderr.contains("absent.png"));
}

#[test]
fn the_player_is_embedded_if_it_was_built_and_otherwise_the_way_to_build_it_is_named() {
    let folder = Folder::new();
    let line = "export demo.obone --target web -o fox.zip";
    if Path::new(env!("CARGO_MANIFEST_DIR")).join("../web/dist/openbone-player.js").exists() {
        folder.run(line, 0);
    } else {
        let stderr = folder.run(line, 2).stderr;
        assert!(stderr.contains("node tools/web/build.js") && stderr.contains("--player"));
        assert!(!folder.path("fox.zip").exists());
    }
}
