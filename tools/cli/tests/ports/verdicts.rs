//! No run is green without evidence, and every form of report gives the one verdict.

use serde_json::json;

use crate::sandbox::{RECORDING, Sandbox, move_arm};
use crate::{check, port};

pub const TESTS: [(&str, fn()); 9] = [
    ("a_port_that_refuses_everything_passes_nothing", refuse_all),
    ("only_the_handshake_excuses_a_case", unsupported_samples),
    ("a_run_that_compares_no_sample_fails", no_sample),
    ("denied_cases_fail_in_every_form", denied),
    ("an_ill_conditioned_case_excuses_no_garbage", garbage),
    ("a_rule_in_the_detail_fields_needs_them", detail_rules),
    ("a_port_that_never_starts_leaves_the_list_alone", never_starts),
    ("a_failure_that_does_not_recur_blames_no_rule", stall),
    ("findings_are_only_ever_added", findings),
];

fn refuse_all() {
    let output = Sandbox::new().verdict(
        1,
        &["check", "--port", &port("refuse-all")],
        "no sample could be compared",
    );
    output.says("fails a valid document too").says("\n0 passed, ");
}

fn unsupported_samples() {
    let sandbox = Sandbox::new();
    let args = ["check", "suite", "--port", &port("unsupported-samples")];
    sandbox
        .verdict(1, &args, "3 cases failed")
        .says("the handshake claims too much")
        .ends("0 passed, 3 failed");
    check(&sandbox, 1, "unsupported", &[]).says("no timelines yet").ends("2 passed, 1 failed");
    sandbox
        .run(1, &["hunt", "--count", "30", "--port", &port("unsupported")])
        .says("no timelines yet");
}

fn no_sample() {
    let sandbox = Sandbox::new();
    sandbox.write("suite/bad.obone", "{");
    sandbox.edit(RECORDING, |recording| {
        let invalid = json!({ "name": "bad", "kind": "invalid", "document": "bad.obone" });
        recording["cases"].as_array_mut().unwrap().push(invalid);
    });
    let args = ["check", "suite", "--port", &port("no-calls")];
    sandbox.verdict(1, &args, "no sample could be compared").ends("1 passed, 0 failed");
    // Where nothing but a refusal is asked for, the valid document that goes before it is the evidence.
    sandbox.verdict(0, &[&args[..], &["--filter", "bad"]].concat(), "1 case passed");
}

fn denied() {
    let sandbox = Sandbox::new();
    let args = ["check", "suite", "--port", &port("no-machines")];
    sandbox.verdict(0, &args, "2 cases passed").ends("1 unsupported\n2 passed, 0 failed");
    let args = [&args[..], &["--deny-unsupported"]].concat();
    sandbox
        .verdict(1, &args, "1 case went unsupported under --deny-unsupported")
        .ends("2 passed, 1 failed");
}

fn garbage() {
    let case = "degenerate-polygons::calls:degenerate-polygons";
    assert!(include_str!("../../../../conformance/ill-conditioned.txt").contains(case));
    for quirk in ["garbage-fields", "no-bones", "moved-root"] {
        let args = ["check", "--filter", case, "--port", &port(quirk)];
        Sandbox::new().verdict(1, &args, "1 case failed").ends("0 passed, 1 failed");
    }
}

fn detail_rules() {
    let sandbox = Sandbox::new();
    let status = |quirk| {
        let args =
            ["check", "--filter", "shape.stroke", "--format", "json", "--port", &port(quirk)];
        let report = sandbox.run(0, &args).json();
        let rules = report["rules"].as_array().unwrap();
        rules.iter().find(|rule| rule["id"] == "shape.stroke").unwrap()["status"].clone()
    };
    assert_eq!([status("plain"), status("no-detail")], ["passed", "unsupported"]);
    let all = openbone_spec::rules().len();
    let args = ["check", "--filter", "bone.local", "--port", &port("no-detail")];
    sandbox.run(0, &args).says(&format!("held it to 1 of the {all} rules\n"));
}

fn never_starts() {
    let sandbox = Sandbox::new();
    sandbox.write("known.txt", "# mine\n*\n");
    let args = ["check", "suite", "--port", &port("broken-build"), "--known-failures", "known.txt"];
    sandbox.verdict(1, &args, "3 cases failed").says("the port does not start: 3 cases");
    sandbox.write("known.txt", "# mine\n");
    sandbox.run(1, &[&args[..], &["--update-known-failures"]].concat()).says("left as it is");
    assert_eq!(sandbox.read("known.txt"), "# mine\n");
}

fn stall() {
    let sandbox = Sandbox::new();
    let output = check(&sandbox, 1, "crash-once", &[]);
    output.says("failures that did not happen again").says("exited before its reply");
    assert!(!output.stdout.contains("obone explain"), "{}", output.stdout);

    sandbox.edit(RECORDING, |recording| move_arm(recording, 1.0));
    assert!(!check(&sandbox, 1, "plain", &[]).stdout.contains("did not happen again"));
}

fn findings() {
    let sandbox = Sandbox::new();
    let files =
        || std::fs::read_dir(sandbox.path("findings/conformance/expected")).unwrap().count();
    let hunt = |quirk| {
        sandbox.run(1, &["hunt", "--count", "1", "--max-findings", "1", "--port", &port(quirk)])
    };
    hunt("moved-root");
    let first = sandbox.read("findings/conformance/expected/hunt-0-1.json");
    hunt("moved-root");
    assert_eq!(files(), 1, "the same finding is not added twice");
    hunt("garbage-when-slotted").says("hunt-0-1-2");
    assert_eq!((files(), sandbox.read("findings/conformance/expected/hunt-0-1.json")), (2, first));
    sandbox.run(0, &["check", "findings"]).ends("2 passed, 0 failed");
}
