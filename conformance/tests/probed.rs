//! The build of the runtime that has the harness's hooks.

use std::num::NonZeroU64;
use std::path::Path;

use openbone_harness::conditioning;
use openbone_harness::port::{Builtin, Load, Port, Probed};
use openbone_harness::recording::Call;
use openbone_harness::suite::Suite;
use serde_json::json;

/// glibc's `hypot` turns a bone of this case by 158°, by way of the length of a path.
#[test]
fn a_case_that_hangs_on_a_vector_kernel_is_ill_conditioned() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/false-alarm");
    let listed = conditioning::measure(&Suite::open(&root).unwrap().cases().unwrap()).unwrap();
    assert_eq!(listed, ["hunt-0-1815::calls"]);
}

#[test]
fn another_library_reaches_scripts() {
    let mut document: serde_json::Value =
        serde_json::from_slice(include_bytes!("../fixtures/script.hooks.obone")).unwrap();
    let agrees = |document: &serde_json::Value| {
        let document = document.to_string();
        let mut load = Load::new(document.as_bytes());
        load.detail = true;
        let play = |port: &mut dyn Port| {
            port.load(&load).unwrap();
            port.call(&Call::UseStateMachine { name: "main".into() }).unwrap();
            port.call(&Call::Advance { dt: 0.0, steps: 1 }).unwrap();
            port.sample().unwrap().value()["reports"].clone()
        };
        play(&mut Builtin::new()) == play(&mut Probed::with_library(NonZeroU64::MIN))
    };
    for (call, is_exact) in
        [("log(i)", false), ("pow(i, 0.3)", false), ("hypot(i, 1)", false), ("pow(2, i)", true)]
    {
        let source = format!("for (let i = 1; i < 20; i++) ob.log(Math.{call});");
        document["scripts"][0]["code"] = json!(source);
        assert_eq!(agrees(&document), is_exact, "{call}");
    }
}
