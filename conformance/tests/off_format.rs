//! Documents that break the format, and that the reference plays all the same. No port is held to them, but our
//! runtime is. The reference made the recordings.

use std::path::Path;

use openbone_harness::compare::{Level, compare};
use openbone_harness::port::Builtin;
use openbone_harness::suite::Suite;

#[test]
fn they_play_as_in_the_reference() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/off-format");
    let cases = Suite::open(&root).unwrap().cases().unwrap();
    assert_eq!(cases.len(), 8);
    for case in cases {
        let played = case.plan().play(&mut Builtin::new(), &case.open().load().unwrap());
        let samples = played.unwrap_or_else(|error| panic!("{}: {error}", case.id()));
        let comparison = compare(&case.open().expected().unwrap(), &samples, Level::Exact);
        assert_eq!(comparison.differences, [], "{}", case.id());
    }
}
