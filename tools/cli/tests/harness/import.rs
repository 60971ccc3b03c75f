//! `obone import dragonbones`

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
        sandbox.write(to, std::fs::read(format!("{rigs}/{from}")).unwrap());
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
