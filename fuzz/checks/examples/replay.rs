//! Runs a fuzz target's check on files, without libFuzzer: `replay TARGET FILE...`.

use std::error::Error;
use std::{env, fs};

use openbone_fuzz_checks::TARGETS;

fn main() -> Result<(), Box<dyn Error>> {
    let name = env::args().nth(1).unwrap_or_default();
    let target = TARGETS.iter().find(|target| target.name == name);
    let target = target.ok_or("usage: replay TARGET FILE...")?;
    for path in env::args_os().skip(2) {
        (target.check)(&fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?);
    }
    Ok(())
}
