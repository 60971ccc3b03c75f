//! Runs every fuzz target without libFuzzer: on its regressions, on its seeds, and on seeded mutations of those.

use std::fs;
use std::panic::catch_unwind;
use std::path::Path;

use openbone_fuzz_checks::{TARGETS, Target, mutate_values};
use openbone_harness::fuzz_port::Damage;

fn target(name: &str) -> &'static Target {
    TARGETS.iter().find(|target| target.name == name).unwrap()
}

/// Keeps the input of a failed check, so that it can become a regression.
fn run(target: &Target, input: &[u8]) {
    if catch_unwind(|| (target.check)(input)).is_err() {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}-failure", target.name));
        fs::write(&path, input).unwrap();
        panic!("`{}` fails on {}", target.name, path.display());
    }
}

fn mutation_pass(name: &str, runs: u64, mutate: fn(&[u8], u64) -> Option<Vec<u8>>) {
    let target = target(name);
    let seeds = (target.seeds)();
    assert!(seeds.len() >= 5, "`{name}` has too few seeds");
    // A large suite is sampled.
    let stride = seeds.len().div_ceil(runs as usize);
    for (seed, number) in seeds.iter().step_by(stride).cycle().zip(0..runs) {
        run(target, &mutate(seed, number).unwrap_or_else(|| seed.clone()));
    }
}

fn mutate_bytes(bytes: &[u8], seed: u64) -> Option<Vec<u8>> {
    Some(Damage::random(bytes, seed).apply(bytes))
}

#[test]
fn regressions_stay_fixed() {
    let paths = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for folder in paths(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../regressions")) {
        let target = target(folder.file_name().unwrap().to_str().unwrap());
        for path in paths(&folder) {
            run(target, &fs::read(path).unwrap());
            count += 1;
        }
    }
    assert!(count > 0);
}

#[test]
fn mutated_binary_documents() {
    mutation_pass("decode", 3_000, mutate_bytes);
    mutation_pass("roundtrip", 1_000, mutate_bytes);
}

#[test]
fn mutated_json_documents() {
    mutation_pass("json", 2_000, mutate_bytes);
}

#[test]
fn mutated_documents_play() {
    mutation_pass("play", 100, mutate_values);
}

#[test]
fn mutated_states() {
    mutation_pass("restore", 1_000, mutate_bytes);
    // Most of a state is doubles, and a flipped bit seldom makes one of these.
    mutation_pass("restore", 2_000, |bytes, seed| {
        let (mut bytes, mut rng) = (bytes.to_vec(), fastrand::Rng::with_seed(seed));
        let number = rng.choice([f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300, -1e9])?;
        let at = rng.usize(2..bytes.len() - 8);
        bytes[at..at + 8].copy_from_slice(&number.to_le_bytes());
        Some(bytes)
    });
}

#[test]
fn mutated_scripts() {
    mutation_pass(
        "script",
        150,
        |bytes, seed| if seed % 2 == 0 { None } else { mutate_bytes(bytes, seed) },
    );
}

#[test]
fn mutated_templates() {
    mutation_pass("template", 2_000, mutate_bytes);
}

#[test]
fn mutated_recordings() {
    mutation_pass("recording", 1_000, mutate_bytes);
}

#[test]
fn mutated_protocol_lines() {
    mutation_pass("protocol", 500, mutate_bytes);
}
