//! Imports rigs through the public API, and plays the results.

mod bad_input;
mod documents;
mod files;
mod in_the_wild;
mod oracle;
mod poses;

use std::path::{Path, PathBuf};

use openbone_dragonbones::{Atlas, Error, Import, Options, convert};
use openbone_runtime::Limits;
use serde_json::Value;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/rigs").join(name)
}

fn read(name: &str) -> Vec<u8> {
    std::fs::read(fixture(name)).unwrap()
}

/// The JSON of one of our rigs, to change before it is converted.
fn rig(name: &str) -> Value {
    serde_json::from_slice(&read(&format!("{name}_ske.json"))).unwrap()
}

fn parts() -> Atlas {
    Atlas::new(&read("parts.json"), read("parts.png"), &Limits::default()).unwrap()
}

fn convert_json(skeleton: &Value) -> Result<Import, Error> {
    convert(skeleton.to_string().as_bytes(), &[parts()], &Options::default())
}
