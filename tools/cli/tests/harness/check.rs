//! `obone check` and `obone suite export`.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::{DOCUMENT, RECORDING, Sandbox, move_arm, serve};

const NOD: &str = "suite::lamp::animation:nod:default";

fn with_arm_moved(by: f64) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.edit(RECORDING, |recording| move_arm(recording, by));
    sandbox
}

#[test]
fn the_embedded_suite_passes_through_the_protocol_and_as_exported() {
    let sandbox = Sandbox::new();
    let total =
        format!("{} passed, 0 failed", sandbox.run(0, &["check", "--list"]).stdout.lines().count());
    sandbox.run(0, &["check", "--port", &serve(), "--exact", "--jobs", "2"]).ends(&total);
    sandbox.run(0, &["suite", "export", "out"]);
    sandbox.run(0, &["check", "out"]).ends(&total);

    let hash: Value = serde_json::from_str(&sandbox.read("out/vectors/hash.json")).unwrap();
    assert_eq!(hash["vectors"][1], json!({ "in": ["a"], "out": 0xe40c_292c_u32 }));
}

#[test]
fn export_keeps_a_file_that_differs() {
    let sandbox = Sandbox::new();
    sandbox.write("out/vectors/sin.json", "mine");
    sandbox.run(2, &["suite", "export", "out"]).says("sin.json").says("--force");
    assert_eq!(sandbox.read("out/vectors/sin.json"), "mine");
    assert!(!sandbox.path("out/conformance").exists());
}

#[test]
fn a_suite_can_be_named_by_any_of_its_folders() {
    let sandbox = Sandbox::new();
    for path in
        ["suite", "suite/", "./suite/conformance", "suite/conformance/expected", RECORDING, "."]
    {
        sandbox.run(0, &["check", path, "--filter", NOD]).ends("1 passed, 0 failed");
    }
}

#[test]
fn a_port_is_held_to_the_tolerances_and_our_runtime_to_the_bits() {
    let sandbox = with_arm_moved(5e-4);
    sandbox.run(1, &["check", "suite"]).ends("2 passed, 1 failed");
    sandbox.run(1, &["check", "suite", "--port", &serve(), "--exact"]).ends("2 passed, 1 failed");
    insta::assert_snapshot!(
        sandbox.run(0, &["check", "suite", "--port", &serve()]).stdout.split_once('\n').unwrap().1
    );
    with_arm_moved(2e-3)
        .run(1, &["check", "suite", "--port", &serve()])
        .says("off by 2.00e-3")
        .ends("2 passed, 1 failed");
}

#[test]
fn a_failure_gives_a_command_that_reruns_it_alone() {
    let sandbox = with_arm_moved(1.0);
    let report = sandbox.run(1, &["check", "suite", "--format", "json"]).json();
    let case = &report["cases"][1];
    assert_eq!((&case["id"], &case["status"]), (&json!(NOD), &json!("failed")));
    assert_eq!(case["differences"][0]["path"], json!(["bones", 1, 4]));
    let words: Vec<&str> = case["rerun"].as_str().unwrap().split(' ').skip(1).collect();
    sandbox.run(1, &words).ends("0 passed, 1 failed");
}

#[test]
fn junit_keeps_names_as_text() {
    let sandbox = with_arm_moved(1.0);
    sandbox.edit(RECORDING, |recording| recording["cases"][1]["name"] = "<a & \"b\">\u{1}".into());
    let output = sandbox.run(1, &["check", "suite", "--format", "junit"]);
    output.says(r#"tests="3""#).says(r#"failures="1""#).says("&lt;a &amp; &quot;b&quot;&gt;");
    assert!(!output.stdout.contains('\u{1}'));
}

#[test]
fn junit_is_well_formed_whatever_a_name_holds_and_keeps_dots_out_of_classes() {
    let sandbox = with_arm_moved(1.0);
    sandbox.edit("suite/conformance/expected/a.b.json", |it| {
        it["cases"][1]["name"] = "c.d\u{ffff}".into()
    });
    let junit = sandbox.run(1, &["check", "suite", "--format", "junit"]).stdout;
    let junit = roxmltree::Document::parse(&junit).unwrap();
    let case =
        junit.descendants().find(|it| it.attribute("name") == Some(r"a.b::c.d\u{ffff}")).unwrap();
    assert_eq!(case.attribute("classname"), Some("obone.suite"));
}

#[test]
fn hidden_characters_are_spelt_out_wherever_they_are_printed() {
    let places = [
        "/document",
        "/cases/1/kind",
        "/cases/1/name",
        "/cases/1/animation",
        "/cases/1/samples/0/slots/0/0",
    ];
    for (pointer, format) in
        places.iter().flat_map(|it| ["text", "json", "junit"].map(|format| (it, format)))
    {
        let sandbox = with_arm_moved(1.0);
        sandbox.edit(RECORDING, |it| {
            *it.pointer_mut(pointer).unwrap() = "\u{1b}[31m\u{9b}\u{feff}a".into()
        });
        let output = sandbox.command(&["check", "suite", "--format", format]).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            text.contains("feff") && !text.contains(['\u{1b}', '\u{9b}', '\u{feff}']),
            "{pointer}: {text}"
        );
    }
}

#[test]
fn filters_and_shards_pick_cases() {
    let sandbox = Sandbox::new();
    sandbox.edit(RECORDING, |recording| recording["cases"][0]["rules"] = json!(["bone.world"]));
    let list =
        |args: &[&str]| sandbox.run(0, &[&["check", "suite", "--list"], args].concat()).stdout;
    for filter in [NOD, "lamp::animation:*", "*nod*", "animation:nod:default"] {
        assert_eq!(list(&["--filter", filter]), format!("{NOD}\n"));
    }
    assert_eq!(list(&["--filter", "bone.*"]), "suite::lamp::setup:default\n");
    assert_eq!(
        list(&["--shard", "1/2"]),
        "suite::lamp::setup:default\nsuite::lamp::stateMachine:switch\n"
    );
    assert_eq!(list(&["--shard", "2/2"]), format!("{NOD}\n"));
    sandbox.run(2, &["check", "--shard", "0/2"]).says("from 1 to N");
    sandbox.run(2, &["check", "suite", "--shard", "4/4"]).says("no case found in this --shard");
}

#[test]
fn misshapen_samples_are_placed_by_their_path() {
    let sandbox = Sandbox::new();
    sandbox.edit(RECORDING, |recording| recording["cases"][1]["samples"] = json!({}));
    let output = sandbox.run(2, &["check", "suite"]);
    output.says("cases[1].samples: invalid type: map, expected a sequence\n");
}

#[test]
fn no_case_found_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.run(2, &["check", "suite", "--filter", "nod"]).says("no case found");
    sandbox.run(2, &["check", "suite", "suite/conformance/fixtures"]).says("no case found");
    sandbox
        .run(0, &["check", "suite", "--filter", "lamp", "--filter", "nod"])
        .says("--filter nod matches no case");
    sandbox.run(2, &["check", "nowhere"]).says("nowhere");
    sandbox.edit(RECORDING, |recording| recording["cases"] = json!([]));
    sandbox.run(2, &["check", "suite"]).says("no case found");
}

#[test]
fn a_case_that_checks_nothing_fails() {
    let sandbox = Sandbox::new();
    sandbox.edit(RECORDING, |recording| {
        recording["cases"][0]["samples"] = json!([]);
        recording["cases"][1] =
            json!({ "name": "idle", "kind": "calls", "calls": [], "samples": [] });
    });
    sandbox.run(1, &["check", "suite"]).says("takes no sample").ends("1 passed, 2 failed");
}

#[test]
fn a_broken_recording_is_named_with_the_place_and_the_cause() {
    let faults = [
        ("/format", json!(2)),
        ("/document", json!("gone.obone")),
        ("/dt", json!(0.02)),
        ("/sampleEvery", json!(0)),
        ("/precision", json!("high")),
        ("/cases/1/kind", json!("movie")),
        ("/cases/1/duration", json!(1e300)),
        (
            "/cases/1",
            json!({ "name": "c", "kind": "calls", "calls": [{ "call": "sample" }, { "call": "fire" }] }),
        ),
    ];
    let messages = faults.map(|(pointer, value)| {
        let sandbox = Sandbox::new();
        sandbox.edit(RECORDING, |recording| *recording.pointer_mut(pointer).unwrap() = value);
        let message = sandbox.run(2, &["check", "suite"]).stderr.replace('\\', "/");
        // The system's own words for a missing file vary.
        message.split_once("/suite/").unwrap().1.split("gone.obone: ").next().unwrap().to_owned()
    });
    insta::assert_snapshot!(messages.concat());
    Sandbox::new().run(2, &["check", DOCUMENT]).says("an OpenBone document, not a recording");
}

#[test]
fn an_invalid_document_has_to_be_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("suite/bad.obonb", "OBNB");
    sandbox.edit(RECORDING, |recording| {
        recording["cases"] = json!([
            { "name": "truncated", "kind": "invalid", "document": "bad.obonb" },
            { "name": "valid", "kind": "invalid" },
        ]);
    });
    let output = sandbox.run(1, &["check", "suite", "--port", &serve()]);
    output
        .says("FAIL suite::lamp::valid")
        .says("accepted what it has to refuse")
        .ends("1 passed, 1 failed");
}

#[test]
fn dumped_requests_replay_on_a_port() {
    let sandbox = Sandbox::new();
    sandbox.run(0, &["check", "suite", "--filter", "setup:*", "--dump-requests", "requests.jsonl"]);
    let mut port =
        sandbox.command(&["serve"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    write!(port.stdin.take().unwrap(), "\nnonsense\n{}", sandbox.read("requests.jsonl")).unwrap();
    let replies = String::from_utf8(port.wait_with_output().unwrap().stdout).unwrap();
    let replies: Vec<Value> =
        replies.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let recording: Value = serde_json::from_str(&sandbox.read(RECORDING)).unwrap();
    assert!(replies[0]["error"].is_string());
    assert_eq!(replies[1]["protocol"], 1);
    assert_eq!(replies[5]["sample"]["bones"], recording["cases"][0]["samples"][0]["bones"]);
    sandbox.run(2, &["check", "suite", "--dump-requests", RECORDING]).says("same file");
}

#[test]
#[ignore = "needs Python"]
fn the_port_of_the_guide_passes_until_it_makes_the_mistake_of_the_guide() {
    let (sandbox, port) = (Sandbox::new(), include_str!("../../../../docs/port/port.py"));
    let check = ["check", "--port", "python3 port.py", "--filter", "bone.*"];
    sandbox.write("port.py", port);
    let report = sandbox.run(0, &check[..3]);
    assert!(
        report.stdout.lines().count() < 60,
        "all that is unsupported is listed:\n{}",
        report.stdout
    );
    // A port of bones alone is sent nothing that it would decline.
    let hunt = ["hunt", "--port", "python3 port.py", "--count", "50", "--format", "json"];
    assert!(sandbox.run(0, &hunt).json()["documents"]["agreed"].as_u64() >= Some(45));
    sandbox.write(
        "port.py",
        port.replace("[a * sx, b * sy, c * sx, d * sy,", "[a * sx, b * sx, c * sy, d * sy,"),
    );
    sandbox.run(1, &check).says("1. bone.inherit.no-rotation");
}
