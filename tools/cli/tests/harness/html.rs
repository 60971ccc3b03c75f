//! `obone check --html`

use std::process::Command;

use crate::sandbox::{DOCUMENT, OBONE, RECORDING, Sandbox, move_arm};

const MARKUP: &str = "</script><!--<img src=x>/*data*/";

/// The page for a dump in which a bone with markup for a name is slightly off.
fn page(sandbox: &Sandbox) -> String {
    sandbox.write(DOCUMENT, sandbox.read(DOCUMENT).replace("\"arm\"", &format!("{MARKUP:?}")));
    sandbox.edit("dumps/lamp.json", |recording| move_arm(recording, 0.002));
    sandbox
        .run(1, &["check", "suite", "--dumps", "dumps", "--html", "report.html"])
        .ends("2 passed, 1 failed");
    sandbox.read("report.html")
}

#[test]
fn names_cannot_leave_the_data() {
    let page = page(&Sandbox::new());
    assert!(page.contains(&MARKUP.replace('<', "\\u003c")));
    assert_eq!((page.matches("</script>").count(), page.matches("<!--").count()), (2, 0));
}

#[test]
fn the_page_never_replaces_an_input() {
    let sandbox = Sandbox::new();
    sandbox.edit("dumps/lamp.json", |_| ());
    for input in [RECORDING, "dumps/lamp.json"] {
        let before = sandbox.read(input);
        sandbox.run(2, &["check", "suite", "--dumps", "dumps", "--html", input]);
        assert_eq!(sandbox.read(input), before);
    }
}

#[test]
#[ignore = "needs Chromium, Node.js, and `npm ci` in tools/web"]
fn the_page_works_in_a_browser() {
    let jobs = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/harness/html.js");
    let mut node = Command::new("node");
    let output = node.args(["--test-reporter=spec", jobs]).env("OBONE", OBONE).output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success(), "{stdout}{stderr}");
}
