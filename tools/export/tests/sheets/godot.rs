//! An export, imported and played by the real Godot.

use std::fs;
use std::process::Command;

use openbone_export::Engine;
use openbone_render::Area;
use serde_json::json;

use crate::fixture::{FPS, NAMES, Unzipped, direct, options, render, rig, source};

/// As in `play.gd`. Two pictures are past the end of a loop, and one past that of what plays once.
const PICTURES: usize = 12;
const STEPS: f64 = 4.0;
const CELL: usize = 64 * 48;
/// The GPU premultiplies the sheet again, which rounds.
const TOLERANCE: u8 = 1;
/// Below this alpha, Godot's importer by default gives a pixel the colour of its nearest stronger neighbour.
const FAINT: u8 = 20;
const FOLDER: &str = "狐_きつね";
const ONCE: &str = "a b";

/// Godot's linter and type checker: these warnings about `play.gd` are errors.
const PROJECT: &str = "config_version=5\n[debug]\n\
    gdscript/warnings/untyped_declaration=2\ngdscript/warnings/unsafe_method_access=2\n\
    gdscript/warnings/unsafe_property_access=2\ngdscript/warnings/unused_variable=2\n";

/// The README's line is as people write it, without a type for the node.
const ALLOW: &str = "@warning_ignore(\"unsafe_method_access\")";

#[test]
#[ignore = "needs Godot and Xvfb"]
fn godot_imports_and_plays_every_frame() {
    let rig = rig(&NAMES);
    let options = options(|o| (o.max_size, o.once) = (96, vec![ONCE.to_owned()]));
    let sheets = render(&rig, &options).unwrap();
    assert!(sheets.sheet_count() > 2 && sheets.stored_frame_count() < sheets.frame_count());
    let files = Unzipped::new(&sheets.package(Engine::Godot, "狐 きつね"));
    let [snippet] = files.snippets(FOLDER, "gdscript").try_into().unwrap();
    for (file, text) in [
        ("project.godot", PROJECT.to_owned()),
        ("names.json", json!(NAMES).to_string()),
        ("readme.gd", format!("extends Node2D\nfunc _ready() -> void:\n\t{ALLOW}\n\t{snippet}\n")),
        ("play.gd", fs::read_to_string(source("tests/engines/play.gd")).unwrap()),
    ] {
        fs::write(files.path(file), text).unwrap();
    }

    godot(&files, &["--headless", "--import"]);
    let (fps, scene) = ((FPS * STEPS).to_string(), format!("res://{FOLDER}/{FOLDER}.tscn"));
    godot(&files, &["--fixed-fps", &fps, "--script", "play.gd", "--", &scene]);

    let seen = fs::read(files.path("seen")).unwrap();
    let cells: Vec<_> = seen.as_chunks::<4>().0.chunks(CELL).collect();
    let rows = [&NAMES[..], &NAMES[..1]].concat();
    assert_eq!(cells.len(), PICTURES * rows.len());
    for (row, &name) in rows.iter().enumerate() {
        let looping = name != ONCE;
        let count = 10 + usize::from(!looping);
        let frames = direct(&rig, &options, (name, looping), count, Area::artboard(&rig));
        for step in 0..PICTURES {
            let frame = &frames[if looping { step % count } else { step.min(count - 1) }];
            let pairs = cells[step * rows.len() + row].iter().zip(frame.pixels());
            let errors = pairs.flat_map(|(seen, drawn)| {
                let first = if (1..FAINT).contains(&drawn[3]) { 3 } else { 0 };
                (first..4).map(|channel| seen[channel].abs_diff(drawn[channel]))
            });
            let worst = errors.max().unwrap();
            assert!(worst <= TOLERANCE, "row {row} is off by {worst} in picture {step}");
        }
    }
}

/// Runs Godot in the project, on a display of its own. It reports a bad file or script, and still exits with 0.
fn godot(project: &Unzipped, args: &[&str]) {
    let home = project.path(".home");
    let output = Command::new("xvfb-run")
        .args(["--auto-servernum", "timeout", "300"])
        .arg(source("../../target/godot/godot"))
        .args(["--rendering-driver", "opengl3", "--audio-driver", "Dummy", "--resolution", "64x64"])
        .args(args)
        .current_dir(project.path(""))
        .envs(
            ["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"].map(|key| (key, &home)),
        )
        .output()
        .expect("`xvfb-run` is on the PATH");
    let log = [output.stdout, output.stderr].concat();
    let log = String::from_utf8_lossy(&log);
    assert!(output.status.success() && !log.contains("ERROR"), "{log}");
}
