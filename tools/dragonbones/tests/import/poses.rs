//! Imported rigs move as they do in the official runtime.

use std::f64::consts::PI;
use std::path::Path;

use openbone_runtime::{Instance, Rig};
use serde_json::json;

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
fn a_slowed_clip_holds_the_tolerance_on_every_frame_that_is_shown() {
    for distance in (1..40).map(|step| f64::from(step * step) * 5.0) {
        let mut skeleton = crate::rig("timing");
        let armature = &mut skeleton["armature"][0];
        let bone = armature["bone"][1]["name"].as_str().unwrap().to_owned();
        armature["frameRate"] = 24.into();
        // Half a cosine, over one frame that lasts for 40.
        let keys = json!([{ "duration": 1, "tweenEasing": 2 }, { "duration": 0, "x": distance }]);
        armature["animation"] = json!([{
            "name": "slow", "duration": 1, "scale": 40, "bone": [{ "name": bone, "translateFrame": keys }],
        }]);
        let rig = Rig::new(&crate::convert_json(&skeleton).unwrap().document).unwrap();
        let mut instance = Instance::new(&rig);
        instance.play("slow", false).unwrap();
        instance.advance(0.0).unwrap();
        let start = instance.bone(&bone).unwrap().world.x;
        for frame in 1..=40 {
            instance.advance(1.0 / 24.0).unwrap();
            let wanted = distance * (1.0 - (f64::from(frame) / 40.0 * PI).cos()) / 2.0;
            let off = instance.bone(&bone).unwrap().world.x - start - wanted;
            assert!(off.abs() <= 0.5, "{off} px off at frame {frame}, of {distance}");
        }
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
fn shared_data_real_rigs() {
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
