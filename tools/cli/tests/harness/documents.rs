//! `obone convert`, `obone inspect` and `obone bench`.

use serde_json::Value;

use crate::sandbox::{DOCUMENT, Sandbox, serve};

#[test]
fn convert_goes_there_and_back() {
    let sandbox = Sandbox::new();
    sandbox.run(0, &["convert", DOCUMENT, "LAMP.OBONB", "--float64"]);
    sandbox.run(0, &["inspect", "LAMP.OBONB"]).says("bytes of binary");
    sandbox.run(0, &["convert", "LAMP.OBONB", "back.obone"]);
    let value = |name| serde_json::from_str::<Value>(&sandbox.read(name)).unwrap();
    assert_eq!(value("back.obone"), value(DOCUMENT));
    sandbox.run(2, &["convert", DOCUMENT, "lamp.png"]).says(".obone or .obonb");
    sandbox.run(2, &["convert", DOCUMENT, DOCUMENT]).says("same file");
}

#[test]
fn inspect_shows_what_can_be_played() {
    let sandbox = Sandbox::new();
    insta::assert_snapshot!(sandbox.run(0, &["inspect", DOCUMENT]).stdout);
    assert_eq!(sandbox.run(0, &["inspect", DOCUMENT, "--json"]).json()["bones"][1], "arm");
}

#[test]
fn bench_reports_the_time_of_a_frame() {
    let sandbox = Sandbox::new();
    let bench = |status, args: &[&str]| {
        sandbox.run(status, &[&["bench", DOCUMENT, "--time", "0.01"], args].concat())
    };
    for args in [
        &["--animation", "nod"][..],
        &["--state-machine", "switch", "--no-scripts", "--port", &serve()],
    ] {
        assert!(
            bench(0, &[args, &["--json"]].concat()).json()["ns_per_frame"].as_f64().unwrap() > 0.0
        );
    }
    bench(2, &["--animation", "nobody"]).says("nobody");
    bench(2, &[]).says("--animation");
}

/// These recordings are the TypeScript reference's. `docs/differences.md` has the three that we do not follow.
#[test]
fn odd_documents_play_as_in_the_reference_or_validate_objects() {
    let (sandbox, folder) =
        (Sandbox::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/reference"));
    let output = sandbox.run(1, &["check", "--exact", "--verbose", folder]);
    output.says("11 passed, 3 failed");
    for (name, ours, problem) in [
        (
            "attachment-named-constructor",
            r#"region "constructor" in slot "s" is drawn"#,
            "not-portable",
        ),
        ("mesh-odd-vertices", r#"event "e" does not fire"#, "wrong-length"),
        ("script-setbone-tofixed", r#"bone "b" is off"#, "not-portable"),
    ] {
        output.says(&format!("FAIL reference::{name}::c")).says(ours);
        let document = format!("{folder}/{name}.obone");
        sandbox.run(1, &["validate", "--no-assets", "--deny-warnings", &document]).says(problem);
    }
}
