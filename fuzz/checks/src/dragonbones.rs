//! The DragonBones readers: any skeleton or atlas is refused, or becomes a valid document.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use openbone_dragonbones::{Atlas, Options, convert};
use openbone_runtime::Limits;
use openbone_validate::validate;
use serde_json::Value;

fn rigs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tools/dragonbones/tests/rigs")
}

fn read(name: &str) -> Vec<u8> {
    fs::read(rigs().join(name)).unwrap()
}

fn atlas(json: &[u8]) -> Option<Atlas> {
    static IMAGE: LazyLock<Vec<u8>> = LazyLock::new(|| read("parts.png"));
    Atlas::new(json, IMAGE.clone(), &Limits::default()).ok()
}

fn check(skeleton: &[u8], atlas: &Atlas) {
    let mut options = Options::default();
    // Enough for the seeds, and little enough that no input is slow.
    options.expanded_numbers = 400_000;
    match convert(skeleton, std::slice::from_ref(atlas), &options) {
        Ok(imported) => {
            let validation = validate(imported.document.to_json().as_bytes(), None).unwrap();
            assert_eq!(validation.errors, 0, "{:?}", validation.problems);
        }
        Err(error) => assert!(!error.to_string().contains("would not load"), "{error}"),
    }
}

/// Imports `data` as a skeleton, in either format.
pub fn dragonbones_skeleton(data: &[u8]) {
    static ATLAS: LazyLock<Atlas> = LazyLock::new(|| atlas(&read("parts.json")).unwrap());
    check(data, &ATLAS);
}

/// Imports a rig with `data` as its atlas.
pub fn dragonbones_atlas(data: &[u8]) {
    static SKELETON: LazyLock<Vec<u8>> = LazyLock::new(|| read("slots_ske.json"));
    if let Some(atlas) = atlas(data) {
        check(&SKELETON, &atlas);
    }
}

fn files_ending(suffix: &str) -> Vec<Vec<u8>> {
    let names = rigs().read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<_> = names.filter_map(|name| name.into_string().ok()).collect();
    names.sort();
    names.iter().filter(|name| name.ends_with(suffix)).map(|name| read(name)).collect()
}

pub(crate) fn json_seeds() -> Vec<Vec<u8>> {
    let compact =
        |json: Vec<u8>| serde_json::from_slice::<Value>(&json).unwrap().to_string().into();
    files_ending("_ske.json").into_iter().map(compact).collect()
}

pub(crate) fn binary_seeds() -> Vec<Vec<u8>> {
    files_ending(".dbbin")
}

pub(crate) fn atlas_seeds() -> Vec<Vec<u8>> {
    vec![read("parts.json")]
}
