//! `obone import dragonbones`

use std::fs;
use std::io::Cursor;
use std::path::Path;

use serde_json::Value;

use crate::sandbox::Sandbox;

/// A folder with the importer's rig `nested` as `hero_ske.json`, beside its atlas.
fn with_rig() -> Sandbox {
    let sandbox = Sandbox::new();
    for (from, to) in [
        ("nested_ske.json", "hero_ske.json"),
        ("parts.json", "hero_tex.json"),
        ("parts.png", "parts.png"),
    ] {
        let rigs = concat!(env!("CARGO_MANIFEST_DIR"), "/../dragonbones/tests/rigs");
        sandbox.write(to, fs::read(format!("{rigs}/{from}")).unwrap());
    }
    sandbox
}

#[test]
fn the_first_armature_becomes_a_valid_document() {
    let sandbox = with_rig();
    for output in ["out/hero.obone", "out/hero.obonb"] {
        sandbox
            .run(0, &["import", "dragonbones", "hero_ske.json", "-o", output])
            .says("warning: frame events of nested armatures are left out: \"shot\"")
            .says("other armatures, for --armature: \"gun\", \"flame\"");
        sandbox.run(0, &["validate", output]);
    }
}

#[test]
fn an_armature_and_an_atlas_can_be_named() {
    let sandbox = with_rig();
    let args = "import dragonbones hero_ske.json --atlas hero_tex.json --armature gun -o gun.obone";
    sandbox.run(0, &args.split(' ').collect::<Vec<_>>());
    sandbox.run(0, &["inspect", "gun.obone"]).says("lower");
}

#[test]
fn a_refusal_writes_nothing() {
    let sandbox = with_rig();
    let atlas = sandbox.read("hero_tex.json");
    sandbox
        .run(2, &["import", "dragonbones", "hero_tex.json", "-o", "hero.obone"])
        .says("error: hero_tex.json: this is a texture atlas");
    sandbox.run(2, &["import", "dragonbones", "hero_ske.json", "-o", "hero_tex.json"]);
    assert!(!sandbox.path("hero.obone").exists());
    assert_eq!(sandbox.read("hero_tex.json"), atlas);
}

/// An RGBA picture's size, and its colour channels over dark grey.
fn channels(path: &Path) -> (String, Vec<f64>) {
    let mut reader = png::Decoder::new(Cursor::new(fs::read(path).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut pixels).unwrap();
    assert_eq!(info.color_type, png::ColorType::Rgba);
    let over_grey = pixels.as_chunks().0.iter().flat_map(|&[r, g, b, a]| {
        [r, g, b].map(|channel| 60.0 + (f64::from(channel) - 60.0) * f64::from(a) / 255.0)
    });
    (format!("{}x{}", info.width, info.height), over_grey.collect())
}

/// With `--nocapture`, prints each picture's mean error.
#[test]
#[ignore = "needs ../shared"]
fn shared_data_real_rigs_are_valid_and_look_as_in_pixijs() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/dragonbones");
    let json = |path: &Path| serde_json::from_slice::<Value>(&fs::read(path).unwrap()).unwrap();
    let sandbox = Sandbox::new();
    // PixiJS ignores the blend mode of meshes, which `effect` has.
    for (rig, most) in
        [("effect", 3.0), ("mecha_1004d_show", 0.3), ("mecha_1406", 0.3), ("mecha_1502b", 0.3)]
    {
        let (skeleton, folder) =
            (root.join(format!("{rig}/{rig}_ske.json")), root.join(rig).join("pictures"));
        for picture in json(&folder.join("pictures.json")).as_array().unwrap() {
            let text = |key: &str| picture[key].as_str().unwrap();
            let skeleton = skeleton.to_str().unwrap();
            sandbox.run(
                0,
                &[
                    "import",
                    "dragonbones",
                    skeleton,
                    "--armature",
                    text("armature"),
                    "-o",
                    "rig.obone",
                ],
            );
            sandbox.run(0, &["validate", "rig.obone"]);

            let (size, expected) = channels(&folder.join(text("file")));
            let [left, top, right, bottom] =
                [0, 1, 2, 3].map(|i| picture["view"][i].as_f64().unwrap());
            let line = format!(
                "render rig.obone --animation {} --time {} --size {size} --fit fill --view={left},{},{right},{} -o rig.png",
                text("animation"),
                picture["t"],
                -bottom,
                -top
            );
            sandbox.run(0, &line.split(' ').collect::<Vec<_>>());
            let (_, found) = channels(&sandbox.path("rig.png"));
            let error = found.iter().zip(&expected).map(|(a, b)| (a - b).abs()).sum::<f64>()
                / expected.len() as f64;
            println!("{rig} {}: {error:.2}", text("file"));
            assert!(found.len() == expected.len() && error <= most);
        }
    }
}
