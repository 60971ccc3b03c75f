//! `obone check --html`

use std::process::Command;

use serde_json::{Value, json};

use crate::sandbox::{DOCUMENT, RECORDING, Sandbox, move_arm};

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
#[ignore = "needs Chromium"]
fn the_page_works_in_a_browser() {
    let sandbox = Sandbox::new();
    let reader = format!("<script type=\"module\">{}</script></body>", include_str!("html.js"));
    sandbox.write("driven.html", page(&sandbox).replace("</body>", &reader));
    let dom = open_in_chromium(&sandbox, "driven.html");
    let seen =
        dom.split("SEEN").nth(1).unwrap_or_else(|| panic!("the scripts did not finish:\n{dom}"));
    let first = "t = 0.1667 s, first wrong";
    assert_eq!(
        serde_json::from_str::<Value>(seen)
            .unwrap_or_else(|_| panic!("the scripts did not finish:\n{dom}")),
        json!({
            "matrix": [
                "all cases: 2 passed", "all cases: 1 failed", "setup pose alone: 1 passed",
                "state machines: 1 passed", "timelines: 1 failed",
            ],
            "summary": format!("step 10 (t = 0.1667 s): bone {MARKUP:?} is off, while its parent \"base\" is right"),
            "culprit": format!("bone {MARKUP}"),
            "plotted": "position",
            "injected": 0,
            "opened": { "time": first, "apart": false },
            "magnified": { "time": first, "apart": true },
            "rewound": { "time": "t = 0.0000 s", "apart": false },
            "chosen": ["2 passed", 2],
        })
    );
}

/// The page after its scripts have run.
fn open_in_chromium(sandbox: &Sandbox, page: &str) -> String {
    let id = Command::new("id").arg("-u").output();
    let is_root = id.is_ok_and(|id| id.stdout.trim_ascii() == b"0");
    let output = Command::new("chromium")
        .args(["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"])
        .args(["--disable-component-update", "--disable-sync", "--disable-quic", "--dump-dom"])
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", sandbox.path("profile").display()))
        .arg(sandbox.path(page))
        .output()
        .expect("`chromium` is on the PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
