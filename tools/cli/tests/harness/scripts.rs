//! What the commands make of a document's scripts.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::sandbox::Sandbox;

/// A folder with `a.obone`, whose one bone is posed by this script.
fn with_script(code: &str) -> Sandbox {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../runtime/tests/sandbox/documents/loop.obone");
    let mut document: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    document["scripts"][0]["code"] = code.into();
    let sandbox = Sandbox::new();
    sandbox.write("a.obone", document.to_string());
    sandbox
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

const RENDER: &str = "render a.obone --size 4x4 -o a.png --time";

#[test]
fn render_tells_of_an_early_error_among_many_later_ones() {
    let sandbox = with_script(
        "let n = 0; onStart = () => { throw 'first' };
         onUpdate = () => { for (let i = 0; i < 100; i++) ob.log(); throw ++n }",
    );
    let output = sandbox.run(0, &words(&format!("{RENDER} 2")));
    output.says("function onStart: first\n").says("function onUpdate: 10\n");
    output.says("function onUpdate: 111 more errors\n");
}

#[test]
fn scripts_can_be_left_out() {
    let sandbox = with_script("ob.log('ran'); throw 'oops'");
    for line in [&format!("{RENDER} 0.1"), "play a.obone --frames 1 --mute", "record a.obone"] {
        sandbox.run(0, &words(line)).says("oops");
        let output = sandbox.run(0, &words(&format!("{line} --no-scripts")));
        assert!(!(output.stdout + &output.stderr).contains("oops"), "{line}");
    }
}

#[test]
fn a_recording_without_scripts_is_checked_without() {
    let sandbox = with_script("ob.setBone('root', { x: 123 })");
    sandbox.run(0, &words("record a.obone")).says("123");
    sandbox.run(0, &words("record a.obone --no-scripts -o a.json"));
    assert!(!sandbox.read("a.json").contains("123"));
    sandbox.run(0, &words("check a.json"));
}

#[test]
fn a_flood_of_events_is_recorded_as_far_as_the_budget_goes() {
    let sandbox = with_script("function onUpdate() { for (var i = 0; i < 5e4; i++) ob.emit('e') }");
    sandbox.run(0, &words("record a.obone -o a.json")).says("over the `call` limit of 1000 checks");
    assert!(sandbox.read("a.json").matches(r#""name":"e""#).count() < 50_000);
}

#[test]
fn a_long_chain_of_prototypes_ends_at_the_budget_and_not_by_the_clock() {
    let sandbox =
        with_script("var a = {}; for (let i = 0; i < 2e4; i++) a = { __proto__: a }; for (;;) a.b");
    let output = sandbox.run(0, &words(&format!("{RENDER} 0.1")));
    output.says(r#"script "s0": over the `load` limit of 3000 checks"#);
}
