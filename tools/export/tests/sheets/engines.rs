//! Each target's files, with awkward names and several sheets.

use std::fs;
use std::process::Command;

use openbone_export::{Engine, SheetOptions};
use openbone_render::Area;
use openbone_runtime::Rig;
use serde_json::Value;

use crate::fixture::{NAMES, Unzipped, options, render, rig, source};
use crate::rebuild::{self, Clip, Sprite, assert_same, list, numbers, text};

const TITLE: &str = "../狐 \"きつね\" 🦊";
const FOLDER: &str = "狐_きつね";

struct Export {
    rig: Rig,
    options: SheetOptions,
    files: Unzipped,
}

impl Export {
    fn new(engine: Engine) -> Self {
        let rig = rig(&NAMES);
        let options = options(|o| (o.max_size, o.once) = (96, vec!["a b".to_owned()]));
        let sheets = render(&rig, &options).unwrap();
        assert!(sheets.sheet_count() > 2 && sheets.stored_frame_count() < sheets.frame_count());
        Self { files: Unzipped::new(&sheets.package(engine, TITLE)), rig, options }
    }

    fn assert_shows(&self, clips: &[Clip]) {
        assert_same(&self.files, clips, &self.rig, &self.options, Area::artboard(&self.rig));
    }

    fn assert_texture_packer(&self, extension: &str, origin: &str) {
        let file = format!("{FOLDER}.{extension}");
        self.assert_shows(&rebuild::texture_packer(&self.files, FOLDER, &file, origin));
    }
}

/// What a command that has to succeed prints.
fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?}\n{stdout}{stderr}");
    stdout.into_owned()
}

#[test]
fn texture_packer_files_rebuild_every_frame() {
    let export = Export::new(Engine::Generic);
    export.assert_texture_packer("json", "anchor");
    export.assert_texture_packer("array.json", "pivot");
    export.assert_texture_packer("multiatlas.json", "pivot");
    let animations = &export.files.json(&format!("{FOLDER}/{FOLDER}.json"))["animations"];
    for name in NAMES {
        assert_eq!(animations[name][0], format!("{name}_0001"));
    }
}

#[test]
fn unity_files_rebuild_every_frame() {
    let export = Export::new(Engine::Unity);
    export.assert_shows(&rebuild::unity(&export.files, FOLDER));
    export.assert_texture_packer("json", "pivot");
    let manifest = export.files.json(&format!("{FOLDER}/{FOLDER}.unity.json"));
    let files: Vec<_> = list(&manifest["clips"]).iter().map(|clip| text(&clip["file"])).collect();
    let stems = ["say_hi_n_x_name_走", "a_b-2", "a_b-3", "a_b", "A_B-4", "走る", "animation"];
    assert_eq!(files, stems.map(|stem| format!("{stem}.anim")));
    let sprites: Vec<_> =
        list(&manifest["clips"]).iter().map(|clip| text(&clip["frames"][0])).collect();
    assert_eq!(sprites, stems.map(|stem| format!("{stem}_0001")));
}

#[test]
#[ignore = "needs Mono's C# compiler"]
fn the_unity_importer_compiles_and_keeps_the_clips_of_upstream() {
    let files = Export::new(Engine::Unity).files;
    stdout(
        Command::new("mcs")
            .args(["-warn:4", "-warnaserror"])
            .arg(format!("-out:{}", files.path("importer.exe").display()))
            .arg(files.path("Editor/OpenBoneSpriteSheetImporter.cs"))
            .args(
                ["UnityDeclarations.cs", "ClipPaths.cs"].map(|it| source("tests/engines").join(it)),
            ),
    );
    fs::write(files.path("walk left.anim"), "").unwrap();
    // Upstream's manifest names no file.
    let clips = [["walk left", "walk_left.anim"], ["run left", "run_left.anim"], ["hop up", ""]];
    let mut mono = Command::new("mono");
    mono.current_dir(files.path("")).arg("importer.exe").args(clips.as_flattened());
    assert_eq!(stdout(&mut mono), "walk left.anim\nrun_left.anim\nhop up.anim\n");
}

#[test]
#[ignore = "needs Dart"]
fn dart_parses_and_its_atlas_rebuilds_every_frame() {
    let export = Export::new(Engine::Flutter);
    let (files, lib) = (&export.files, export.files.path(&format!("{FOLDER}/lib")));
    let dart = || Command::new(source("../../target/conda/bin/dart"));
    let snippets = files.snippets(FOLDER, "dart");
    assert_eq!(snippets.len(), 2);
    for (index, snippet) in snippets.iter().enumerate() {
        fs::write(lib.join(format!("readme_{index}.dart")), snippet).unwrap();
    }
    stdout(dart().args(["format", "--output=none"]).arg(&lib));

    // The README's literal has to be the animation's name to Dart.
    let literal = snippets[0].split_once("animation: ").unwrap().1.rsplit_once(")));").unwrap().0;
    fs::write(lib.join("readme.dart"), format!("const readmeAnimation = {literal};")).unwrap();
    fs::copy(source("tests/engines/frames.dart"), lib.join("frames.dart")).unwrap();
    let mut run = dart();
    run.current_dir(files.path(""))
        .arg(lib.join("frames.dart"))
        .arg(format!("{FOLDER}/{FOLDER}.json"));
    let seen: Value = serde_json::from_str(&stdout(&mut run)).unwrap();
    assert_eq!(seen["readme"], NAMES[0]);
    let sprite = |frame: &Value| Sprite {
        image: text(&frame["image"]).to_owned(),
        region: numbers(&frame["region"], [0, 1, 2, 3]),
        corner: numbers(&frame["corner"], [0, 1]),
    };
    let clips = list(&seen["clips"]).iter().map(|clip| {
        let frames = list(&clip["frames"]);
        let after = if clip["loop"] == true { frames.first() } else { frames.last() };
        assert_eq!(Some(&clip["afterEnd"]), after);
        rebuild::clip(clip, frames.iter().map(sprite))
    });
    export.assert_shows(&clips.collect::<Vec<_>>());
}

#[test]
fn the_files_of_a_small_export() {
    let options = options(|o| (o.fps, o.looping, o.max_size) = (Some(1.5), false, 40));
    let sheets = render(&rig(&["jump \"up\""]), &options).unwrap();
    for engine in [Engine::Generic, Engine::Unity, Engine::Godot, Engine::Flutter] {
        let describe = |(path, bytes): (&str, &[u8])| match path.rsplit_once('.').unwrap().1 {
            // The hash is the same for every engine.
            "json" if engine != Engine::Generic && !path.contains("unity") => {
                format!("== {path}\n")
            }
            "json" => format!("== {path}\n{}\n", serde_json::from_slice::<Value>(bytes).unwrap()),
            "tres" | "tscn" | "md" => format!("== {path}\n{}", str::from_utf8(bytes).unwrap()),
            _ => format!("== {path}\n"),
        };
        let files: String = sheets.package(engine, "my hero").files().map(describe).collect();
        insta::assert_snapshot!(format!("{engine:?}"), files);
    }
}
