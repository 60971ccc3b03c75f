//! What the fuzz targets check. Each check takes any bytes, and panics when a promise is broken.

mod documents;
mod dragonbones;
mod mutate;
mod playing;
mod recordings;
mod scripts;
mod seeds;
mod states;

pub use documents::{decode, json, roundtrip};
pub use dragonbones::{dragonbones_atlas, dragonbones_skeleton};
pub use mutate::mutate_values;
pub use playing::{play, template};
pub use recordings::{protocol, recording};
pub use scripts::{generate_script, script, timed_script};
pub use states::restore;

/// A fuzz target.
pub struct Target {
    /// Its name for `cargo fuzz`, and that of its folder of regressions.
    pub name: &'static str,
    /// What it checks.
    pub check: fn(&[u8]),
    /// Inputs to start from, made from the conformance suite.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// Every fuzz target.
pub const TARGETS: &[Target] = &[
    Target { name: "decode", check: decode, seeds: seeds::binary },
    Target { name: "roundtrip", check: roundtrip, seeds: seeds::binary },
    Target { name: "json", check: json, seeds: seeds::json },
    Target { name: "play", check: play, seeds: seeds::playable },
    Target { name: "restore", check: restore, seeds: states::seeds },
    Target { name: "script", check: script, seeds: scripts::seeds },
    Target { name: "template", check: template, seeds: seeds::templates },
    Target { name: "recording", check: recording, seeds: seeds::recordings },
    Target { name: "protocol", check: protocol, seeds: seeds::protocol },
    Target {
        name: "dragonbones_json",
        check: dragonbones_skeleton,
        seeds: dragonbones::json_seeds,
    },
    Target {
        name: "dragonbones_binary",
        check: dragonbones_skeleton,
        seeds: dragonbones::binary_seeds,
    },
    Target { name: "dragonbones_atlas", check: dragonbones_atlas, seeds: dragonbones::atlas_seeds },
];
