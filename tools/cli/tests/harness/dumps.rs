//! `obone check --dumps` and `obone diff`.

use serde_json::{Value, json};

use crate::sandbox::{DOCUMENT, RECORDING, Sandbox, move_arm};

const DUMP: &str = "dumps/lamp.json";
const CHECK: [&str; 4] = ["check", "suite", "--dumps", "dumps"];

#[test]
fn a_rounded_dump_without_detail_passes_the_default_level_only() {
    let sandbox = Sandbox::new();
    sandbox.run(0, &["record", DOCUMENT, "-o", DUMP]);
    sandbox
        .run(0, &CHECK)
        .says("3 cases compared without the detail fields")
        .ends("3 passed, 0 failed");
    sandbox.run(1, &[&CHECK[..], &["--exact"]].concat()).ends("0 passed, 3 failed");
    sandbox.run(0, &["diff", DUMP, RECORDING, "--exact"]).says("the recording is rounded");
}

#[test]
fn a_dump_needs_only_names_and_samples_in_any_order_and_encoding() {
    let sandbox = Sandbox::new();
    sandbox.edit(DUMP, |dump| {
        let bare = |case: &Value| json!({ "samples": case["samples"], "name": case["name"] });
        *dump = json!({ "cases": dump["cases"].as_array().unwrap().iter().rev().map(bare).collect::<Value>() });
    });
    let text = format!("\u{feff}\r\n{}\r\n", sandbox.read(DUMP));
    sandbox.write(DUMP, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    sandbox.run(0, &[&CHECK[..], &["--exact"]].concat()).ends("3 passed, 0 failed");
}

#[test]
fn whatever_is_missing_or_extra_fails() {
    type Change = fn(&mut Vec<Value>);
    let changes: [(Change, &str); 4] = [
        (|cases| drop(cases.remove(0)), "the case is missing"),
        (|cases| cases.push(json!({ "name": "more" })), "also has a case \"more\""),
        (|cases| drop(cases[1]["samples"].as_array_mut().unwrap().pop()), "missing"),
        (|cases| cases[1]["samples"] = json!("none"), "`samples`"),
    ];
    let sandbox = Sandbox::new();
    for (change, message) in changes {
        sandbox.edit(DUMP, |dump| change(dump["cases"].as_array_mut().unwrap()));
        sandbox.run(1, &CHECK).says(message).ends("2 passed, 1 failed");
    }
    std::fs::remove_file(sandbox.path(DUMP)).unwrap();
    sandbox.run(1, &CHECK).says("lamp.json").ends("0 passed, 3 failed");
    sandbox.run(2, &["check", "suite", "--dumps", "nowhere"]).says("nowhere");
}

#[test]
fn a_recording_is_never_its_own_dump() {
    let sandbox = Sandbox::new();
    for dumps in ["suite", ".", "suite/conformance/expected", "./suite/../suite"] {
        sandbox.run(2, &["check", "suite", "--dumps", dumps]).says("the expected recording itself");
    }
    sandbox.run(2, &["diff", RECORDING, RECORDING]).says("the expected recording itself");
    sandbox.run(0, &["suite", "export", "out"]);
    sandbox.run(2, &["check", "--dumps", "out"]).says("the expected recording itself");

    sandbox.write("lamp.json", r#"{"cases":[{"name":"setup:default"}]}"#);
    sandbox
        .verdict(1, &["check", "suite", "--dumps", "."], "no sample could be compared")
        .ends("0 passed, 3 failed");
}

#[test]
fn a_longer_list_is_a_decimal_comma_only_if_it_reads_as_one() {
    let sandbox = Sandbox::new();
    let blames_the_locale = |[x, y]: [f64; 2], actual: Value| {
        sandbox.edit(RECORDING, |it| {
            it["cases"][0]["samples"][0]["bones"][0] = json!([1, 0, 0, 1, x, y])
        });
        sandbox.edit(DUMP, |dump| dump["cases"][0]["samples"][0]["bones"][0] = actual);
        sandbox.run(1, &CHECK).says("expected a list of 6, got one of 8").stdout.contains("locale")
    };
    assert!(blames_the_locale([0.5, 2.25], json!([1, 0, 0, 1, 0, 5, 2, 25])));
    assert!(!blames_the_locale([0.5, 2.25], json!([1, 0, 0, 1, 7, 7, 7, 7])));
    let tiny = [6.1e-17, -1.2e-7];
    assert!(blames_the_locale(tiny, json!([1, 0, 0, 1, 6, 1e-17, -1, 2e-7])));
    assert!(!blames_the_locale(tiny, json!([1, 0, 0, 1, 6.1e-17, 1.2e-7, 6.1e-17, 1.2e-7])));
    assert!(!blames_the_locale(tiny, json!([1, 0, 0, 1, 0, 0, 0, 0])));
}

#[test]
fn a_writers_usual_mistakes_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write(DUMP, sandbox.read(RECORDING).replace('.', ","));
    sandbox.run(1, &CHECK).says("locale");
    for word in ["NaN", "nan", "-inf", "Infinity"] {
        sandbox.write(DUMP, sandbox.read(RECORDING).replace("\"t\":0,", &format!("\"t\":{word},")));
        sandbox.run(1, &CHECK).says("as the string \"NaN\"");
    }
}

#[test]
fn diff_needs_no_document() {
    let sandbox = Sandbox::new();
    std::fs::remove_file(sandbox.path(DOCUMENT)).unwrap();
    sandbox.edit(DUMP, |dump| move_arm(dump, 1e-9));
    sandbox.run(0, &["diff", RECORDING, DUMP]).ends("3 passed, 0 failed");
    sandbox.run(1, &["diff", RECORDING, DUMP, "--exact"]).ends("2 passed, 1 failed");
    sandbox.run(2, &["diff", RECORDING, "gone.json"]).says("gone.json");
}

#[test]
fn a_diff_is_explained_with_or_without_the_document() {
    let sandbox = Sandbox::new();
    sandbox.edit("actual.json", |recording| move_arm(recording, 1.0));
    let diff = || sandbox.run(1, &["diff", RECORDING, "actual.json"]);
    diff().says("bone \"arm\" is off, while its parent \"base\" is right");
    std::fs::rename(sandbox.path(DOCUMENT), sandbox.path("moved.obone")).unwrap();
    diff().says("step 10 (t = 0.1667 s): bone 1 is off\n").says("give --document");

    let diff = |status, more: &[&str]| {
        sandbox.run(status, &[&["diff", RECORDING, "actual.json", "--document"], more].concat())
    };
    diff(1, &["moved.obone", "--html", "diff.html"]).says("bone \"arm\" is off");
    assert!(sandbox.read("diff.html").contains(r#"bone \"arm\" is off"#));
    diff(2, &["actual.json"]).says("actual.json");
    for input in [RECORDING, "actual.json", "moved.obone"] {
        diff(2, &["moved.obone", "--html", input]);
    }
}
