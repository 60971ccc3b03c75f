//! Lists of known failures.

use serde_json::json;

use crate::sandbox::{RECORDING, Sandbox, move_arm};

const NOD: &str = "suite::lamp::animation:nod:default";
const CHECK: [&str; 4] = ["check", "suite", "--known-failures", "known.txt"];

fn with_arm_moved() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.edit(RECORDING, |recording| move_arm(recording, 1.0));
    sandbox
}

fn update(sandbox: &Sandbox, more: &[&str]) -> String {
    sandbox.run(0, &[&CHECK[..], &["--update-known-failures"], more].concat());
    sandbox.read("known.txt")
}

#[test]
fn known_failures_still_run() {
    let sandbox = with_arm_moved();
    sandbox.run(2, &CHECK).says("known.txt");
    assert_eq!(update(&sandbox, &[]), format!("{NOD}\n"));
    sandbox.verdict(0, &CHECK, "but what is known to").ends("1 known to fail\n2 passed, 0 failed");

    sandbox.write("known.txt", "\u{feff}# mine\r\n\r\nlamp::*:default\r\nother::case\r\n");
    sandbox
        .verdict(1, &CHECK, "1 case passed though listed as known to fail")
        .says("take it off the list")
        .says("\"other::case\" names no case")
        .ends("1 passed, 1 failed");
    assert_eq!(update(&sandbox, &[]), format!("# mine\n\nother::case\n{NOD}\n"));
}

#[test]
fn a_list_reads_the_same_however_it_is_saved() {
    let (sandbox, text) = (with_arm_moved(), format!("# mine\n\n  {NOD} \n\n"));
    let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in
        [text.replace('\n', "\r").into_bytes(), text.replace('\n', "\r\n").into_bytes(), wide]
    {
        sandbox.write("known.txt", bytes);
        sandbox.run(0, &CHECK).ends("1 known to fail\n2 passed, 0 failed");
    }
    sandbox.write("known.txt", b"# caf\xe9\n");
    sandbox.run(2, &CHECK).says("known.txt").says("UTF-8");
}

#[test]
fn a_list_can_become_empty() {
    let sandbox = Sandbox::new();
    sandbox.write("known.txt", format!("{NOD}\n"));
    assert_eq!(update(&sandbox, &[]).trim(), "");
    sandbox.run(0, &CHECK).ends("3 passed, 0 failed");
}

#[test]
fn a_glob_stays_for_the_cases_that_did_not_run() {
    let sandbox = with_arm_moved();
    sandbox.write("known.txt", "lamp::*:default\n");
    let list = update(&sandbox, &["--filter", "setup:*"]);
    assert_eq!(list, "lamp::*:default\n!suite::lamp::setup:default\n");
    sandbox.run(0, &CHECK).ends("1 known to fail\n2 passed, 0 failed");

    sandbox
        .edit(RECORDING, |recording| recording["cases"][0]["samples"][0]["bones"][0][4] = 9.into());
    assert_eq!(update(&sandbox, &[]), "lamp::*:default\n");
}

#[test]
fn a_name_is_written_so_that_it_picks_its_case_alone() {
    for (name, neighbour) in [
        ("hit[1]", "hit1"),
        ("a*", "ab"),
        ("{a,b}", "a"),
        ("a ", "a"),
        ("a\\?", "a?"),
        ("a\u{feff}", "a"),
    ] {
        let sandbox = with_arm_moved();
        sandbox.edit(RECORDING, |recording| {
            (recording["cases"][1]["name"], recording["cases"][0]["name"]) =
                (json!(name), json!(neighbour));
        });
        sandbox.verdict(1, &CHECK[..2], "1 case failed");
        update(&sandbox, &[]);
        sandbox.run(0, &CHECK).ends("1 known to fail\n2 passed, 0 failed");
    }
}

#[test]
fn a_name_with_brackets_needs_no_escaping() {
    let sandbox = with_arm_moved();
    sandbox.edit(RECORDING, |recording| {
        (recording["cases"][1]["name"], recording["cases"][0]["name"]) =
            (json!("hit[1]"), json!("hit1"));
    });
    sandbox.write("known.txt", "suite::lamp::hit[1]\n");
    sandbox.run(0, &CHECK).ends("1 known to fail\n2 passed, 0 failed");
}
