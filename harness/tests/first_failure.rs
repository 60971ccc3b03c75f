//! Runs `conformance/` alone on our runtime, by bits, and stops at the first failure. Arguments name recordings to
//! run instead.
//!
//! Coverage and mutation runs use this, so that no other test gets the credit. See docs/conformance.md.

use std::error::Error;
use std::path::{Path, PathBuf};

use openbone_harness::compare::{Level, compare};
use openbone_harness::port::Builtin;
use openbone_harness::suite::Suite;

fn main() -> Result<(), Box<dyn Error>> {
    let mut paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    if paths.is_empty() {
        paths.push(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    }
    paths.iter().try_for_each(|path| run(&Suite::open(path)?))
}

fn run(suite: &Suite) -> Result<(), Box<dyn Error>> {
    for path in suite.recordings() {
        for case in suite.cases_of(path)? {
            let samples = case.plan().play(&mut Builtin::new(), &case.open().load()?);
            let samples = samples.map_err(|error| format!("{}: {error}", case.id()))?;
            if !compare(&case.open().expected()?, &samples, Level::Exact).agrees() {
                return Err(format!("{} differs", case.id()).into());
            }
        }
    }
    Ok(())
}
