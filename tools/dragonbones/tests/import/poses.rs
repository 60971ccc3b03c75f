//! Imported rigs move as they do in the official runtime.

use std::path::Path;

use crate::fixture;
use crate::oracle::{Outcome, Recording};

macro_rules! our_rigs {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            let name = stringify!($name);
            let recording = Recording::read(&fixture(&format!("{name}_poses.json")));
            for extension in ["json", "dbbin"] {
                recording.compare(&fixture(""), &format!("{name}_ske.{extension}")).assert_good();
            }
        }
    )*};
}

our_rigs!(easing, ik, inherit, meshes, nested, skins, slots, timing, version_4_5);

/// Baked bones under a parent whose scale passes through 0.
#[test]
fn flips_and_flat_parents() {
    for name in ["flip", "flat"] {
        let recording = Recording::read(&fixture(&format!("{name}_poses.json")));
        recording.compare(&fixture(""), &format!("{name}_ske.json")).assert_good();
    }
}

#[test]
fn a_rig_that_moves_otherwise_is_caught() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = crate::rig("timing");
    rig["armature"][0]["bone"][1]["transform"]["x"] = 0.6.into();
    std::fs::write(folder.path().join("moved.json"), rig.to_string()).unwrap();
    let recording = Recording::read(&fixture("timing_poses.json"));
    let outcome =
        recording.compare(&fixture(""), folder.path().join("moved.json").to_str().unwrap());
    assert!(outcome.faults[0].contains("a is off by 0.60 px"), "{outcome:?}");
}

/// With `--nocapture`, prints the largest errors of each rig. `DRAGONBONES_RIGS` names another folder.
#[test]
#[ignore = "needs ../shared"]
fn real_rigs() {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/dragonbones");
    let root = std::env::var_os("DRAGONBONES_RIGS").map_or(shared, Into::into);
    let mut faults = Vec::new();
    let mut folders: Vec<_> = root.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    folders.retain(|folder| folder.is_dir());
    folders.sort();
    assert!(!folders.is_empty());
    for folder in folders {
        let recording = Recording::read(&folder.join("poses.json"));
        let binary = recording.source.replace(".json", ".dbbin");
        for skeleton in
            [&recording.source, &binary].into_iter().filter(|name| folder.join(name).exists())
        {
            let outcome = recording.compare(&folder, skeleton);
            let Outcome { samples, pixels, color, .. } = outcome;
            println!("{skeleton}: {samples} samples, {pixels:.2?} px, {color:.3} in colour");
            assert!(samples > 0);
            faults.extend(outcome.faults);
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
