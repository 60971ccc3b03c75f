//! What `check` says of ports that break a rule or two.

use serde_json::{Value, json};

use crate::port;
use crate::sandbox::{Sandbox, serve};

pub const TESTS: [(&str, fn()); 10] = [
    ("each_fault_is_one_cause_that_accounts_for_its_cases", two_faults),
    ("a_small_run_does_not_blame_what_its_cases_have_in_common", small_run),
    ("a_ladder_tells_the_rules_of_one_computation_apart", neighbours),
    ("a_crash_at_load_is_laid_on_what_the_document_has", crash_at_load),
    ("a_list_excuses_a_refusal_alone_and_what_is_denied", listed),
    ("the_text_leads_with_the_cause", text),
    ("a_gate_spares_degenerate_cases", gate),
    ("ports_are_compared_by_rule", several_ports),
    ("a_handshake_can_say_all_but_scripts", without),
    ("test_vectors_run_through_the_protocol", vectors),
];

fn rules(report: &Value) -> Vec<&Value> {
    report["causes"].as_array().unwrap().iter().map(|cause| &cause["rule"]).collect()
}

fn two_faults() {
    let args = ["check", "--format", "json", "--jobs", "2", "--port", &port("no-softness+no-dark")];
    let report = Sandbox::new().run(1, &args).json();
    let mut rules = rules(&report);
    rules.sort_by_key(|rule| rule.as_str());
    assert_eq!(rules, ["ik.two-bone.softness", "timeline.dark"]);
    let causes = report["causes"].as_array().unwrap();
    let explained: usize =
        causes.iter().map(|cause| cause["cases"].as_array().unwrap().len()).sum();
    assert_eq!((json!(explained), &report["unexplained"]), (report["failed"].clone(), &json!([])));
}

fn small_run() {
    let sandbox = Sandbox::new();
    sandbox.run(0, &["suite", "export", "ours"]);
    // Like a hunt's findings, these cases do not say what they were written for.
    for rule in ["ik.two-bone.softness", "timeline.dark"] {
        let path = format!("ours/conformance/expected/{rule}.json");
        let mut recording: Value = serde_json::from_str(&sandbox.read(&path)).unwrap();
        for case in recording["cases"].as_array_mut().unwrap() {
            case.as_object_mut().unwrap().remove("rules");
        }
        sandbox.write(&path, recording.to_string());
    }
    let port = port("no-softness+no-dark");
    let filters = ["--filter", "ik.two-bone.softness::*", "--filter", "timeline.dark::*"];
    let args = [&["check", "ours", "--format", "json", "--port", &port][..], &filters].concat();
    let report = sandbox.run(1, &args).json();
    let mut rules = rules(&report);
    rules.sort_by_key(|rule| rule.as_str());
    assert_eq!(rules, ["ik.two-bone.softness", "timeline.dark"]);
    assert!(report["cases"].as_array().unwrap().len() < 10, "a witness is in the report");
    for cause in report["causes"].as_array().unwrap() {
        let used = if cause["rule"] == "timeline.dark" { "Of 1 case " } else { "Of 3 cases " };
        let share = cause["evidence"][0].as_str().unwrap();
        assert!(share.starts_with(used), "witnesses count in: {share}");
    }
}

fn neighbours() {
    // Neither case was written for the spring, and both go through all of the physics.
    let filter = "{physics.translate,physics.inertia}::*";
    Sandbox::new()
        .run(1, &["check", "--filter", filter, "--port", &port("no-damping")])
        .says("\n\n1 cause\n\n1. physics.spring (spec/physics.md): ")
        .says("a small document that singles out this rule");
}

fn crash_at_load() {
    let args = ["check", "--format", "json", "--jobs", "2", "--port", &port("chokes-on-dark")];
    assert_eq!(rules(&Sandbox::new().run(1, &args).json()), ["timeline.dark"]);
}

fn listed() {
    let sandbox = Sandbox::new();
    let check = |status, quirk, filter, list: &str| {
        sandbox.write("known.txt", list);
        let options = ["--deny-unsupported", "--known-failures", "known.txt", "--filter", filter];
        sandbox.run(status, &[&["check", "--port", &port(quirk)][..], &options].concat())
    };
    let newer = check(1, "lenient", "document.version.invalid", "").stdout;
    let id = newer.split("FAIL ").nth(1).and_then(|rest| rest.lines().next()).unwrap();
    check(0, "lenient", id, id).says("1 known to fail");
    check(1, "no-scripts", "{script.emit,bone.local}", "").says("under --deny-unsupported");
    check(0, "no-scripts", "{script.emit,bone.local}", "script.*").says(" unsupported\n");
}

fn text() {
    let sandbox = Sandbox::new();
    let args = ["check", "--filter", "ik.*", "--port", &port("no-softness")];
    let brief = sandbox.run(1, &args);
    brief.says("\n\n1 cause\n\n1. ik.two-bone.softness (spec/ik.md): ");
    brief.says("\n   Softness slows the tip before the chain is straight.\n");
    brief.says("next: obone explain ik.two-bone.softness\n");
    let count = |text: &str, word| text.matches(word).count();
    assert!(
        count(&brief.stdout, "rerun: ") == 1 && count(&brief.stdout, "FAIL ") > 1,
        "{}",
        brief.stdout
    );
    let full = sandbox.run(1, &[&args[..], &["--verbose"]].concat()).stdout;
    assert_eq!(count(&full, "rerun: "), count(&brief.stdout, "FAIL "));
}

fn gate() {
    let sandbox = Sandbox::new();
    let filters = ["--filter", "document.*", "--filter", "ik.two-bone.softness"];
    let lenient = [&["check", "--port"][..], &[&port("lenient")], &filters].concat().join("\n");
    let lenient = Vec::from_iter(lenient.lines());
    sandbox.verdict(1, &lenient, "failed").says("degenerate\n");
    let gated = [&lenient[..], &["--gate", "ordinary"]].concat();
    sandbox.verdict(0, &gated, "no ordinary one failed").says("failed outside the gate\n");

    let both = port("lenient+no-softness");
    let args =
        [&["check", "--gate", "ordinary", "--format", "json", "--port", &both][..], &filters]
            .concat();
    let report = sandbox.run(1, &args).json();
    assert_eq!(rules(&report), ["ik.two-bone.softness", "document.version"]);
    assert_eq!(
        [&report["causes"][0]["tier"], &report["causes"][1]["tier"]],
        ["ordinary", "degenerate"]
    );
}

fn several_ports() {
    let sandbox = Sandbox::new();
    let [good, bad] = [format!("good={}", serve()), format!("Soft={}", port("no-softness"))];
    let args = [
        "check",
        "suite",
        "--embedded",
        "--filter",
        "lamp",
        "--filter",
        "ik.*",
        "--port",
        &good,
        "--port",
        &bad,
    ];
    let text = sandbox.run(1, &args).says("The run fails: Soft did not pass.").stdout.clone();
    let row = text.lines().find(|line| line.starts_with("ik.two-bone.softness")).unwrap();
    assert_eq!(Vec::from_iter(row.split_whitespace().skip(1)), ["pass", "FAIL"]);
    let report = sandbox.run(1, &[&args[..], &["--format", "json"]].concat()).json();
    assert_eq!([&report["ports"][0]["success"], &report["ports"][1]["success"]], [true, false]);
    assert!(
        report["ports"][0]["cases"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["id"] == "suite::lamp::setup:default")
    );

    let update =
        |list| [&args[..], &["--update-known-failures", "--known-failures", list]].concat();
    sandbox.run(2, &update("known.txt")).says("{port}");
    sandbox.run(0, &update("{port}.txt"));
    assert!(sandbox.read("good.txt").is_empty() && sandbox.read("Soft.txt").contains("softness"));
}

fn without() {
    let args = [
        "check",
        "--filter",
        "script.hooks",
        "--filter",
        "machine.start",
        "--port",
        &port("no-scripts"),
    ];
    Sandbox::new().run(0, &args).says("the port lacks feature `scripts`\n");
}

fn vectors() {
    let sandbox = Sandbox::new();
    sandbox.run(0, &["vectors", "--exact", "--port", &serve()]).ends("14 passed, 0 failed");
    sandbox.run(0, &["vectors", "--port", &port("last-bits")]).ends("14 passed, 0 failed");
    sandbox
        .run(1, &["vectors", "--exact", "--port", &port("last-bits")])
        .says("FAIL sin: ")
        .says("ok   hash");
    sandbox.run(2, &["vectors", "--port", &port("refuse-all")]).says("lists none of these");
}
