//! `obone explain`, and the results by rule of `obone check`.

use serde_json::json;

use crate::sandbox::{RECORDING, Sandbox, move_arm};

#[test]
fn explain_prints_a_rule_and_its_cases() {
    Sandbox::new()
        .run(0, &["explain", "ik.two-bone.softness"])
        .says("(IK constraints, spec/ik.md)")
        .says("\n    soft = min(softness * abs(unitX), reach)\n")
        .says("\n  conformance::ik.two-bone.softness::sweep\n");
}

#[test]
fn explain_lists_the_rules_that_have_a_part_of_an_id() {
    let sandbox = Sandbox::new();
    let listed = |args: &[&str]| {
        sandbox.run(0, args).stdout.lines().filter(|line| line.starts_with("  ")).count()
    };
    assert_eq!(listed(&["explain"]), openbone_spec::rules().len());
    assert_eq!(listed(&["explain", "clip.*"]), 3);
    assert_eq!(listed(&["explain", "Softness"]), 1);
    sandbox.run(2, &["explain", "ik.three-bone"]).says("no rule has \"ik.three-bone\"");
}

#[test]
fn check_cites_rules_and_counts_them_in_the_order_of_the_specification() {
    let sandbox = Sandbox::new();
    sandbox.edit(RECORDING, |recording| {
        recording["cases"][0]["rules"] = json!(["timeline.linear", "bone.local"]);
        recording["cases"][1]["rules"] = json!(["track.time", "timeline.linear", "my.own"]);
    });
    sandbox.run(0, &["check", "suite"]).says("Rules: 3 of 3 pass");

    sandbox.edit(RECORDING, |recording| move_arm(recording, 1.0));
    sandbox
        .run(1, &["check", "suite"])
        .says("1. track.time (spec/tracks.md): 1 case\n   Each step adds to a running total.\n")
        .says("Rules: 1 of 3 pass\n   Timelines               0 of 1  1 held back by other causes\n   Tracks ")
        .says("next: obone explain track.time\n");
    let rules = &sandbox.run(1, &["check", "suite", "--format", "json"]).json()["rules"];
    assert_eq!(rules[0]["status"], "passed");
    assert_eq!(
        rules[1],
        json!({ "id": "timeline.linear", "page": "timelines.md", "status": "failed", "passed": 1, "failed": 1, "unsupported": 0 })
    );
}
