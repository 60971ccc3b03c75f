//! The web player, as a port and in a browser.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use openbone_pictures::Tolerance;
use serde_json::{Value, json};

const OBONE: &str = env!("CARGO_BIN_EXE_obone");

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// What a command prints, if it succeeds.
fn succeed(command: &mut Command) -> String {
    let output = command.current_dir(repository()).output().expect("the program is on the PATH");
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{stdout}{stderr}");
    stdout
}

fn check_port(suite: &[&str]) {
    let port = ["check", "--exact", "--port", "node tools/web/port.js"];
    let report = succeed(Command::new(OBONE).args(port).args(suite));
    assert!(report.trim_end().ends_with(" passed, 0 failed"), "{report}");
}

#[test]
#[ignore = "needs Node.js, and `node tools/web/build.js`"]
fn the_port_passes_our_suite_by_bits() {
    check_port(&[]);
}

#[test]
#[ignore = "needs Node.js, `node tools/web/build.js` and ../shared"]
fn shared_data_suites_pass_by_bits() {
    check_port(&["../shared/suites"]);
}

#[test]
#[ignore = "needs Node.js, and `node tools/web/build.js`"]
fn the_sandbox_stops_what_the_native_one_stops() {
    succeed(Command::new("node").args(["--test-reporter=spec", "tools/web/test/sandbox.js"]));
}

#[test]
#[ignore = "needs Chromium, Node.js, and `node tools/web/build.js`"]
fn the_player_works_in_a_browser() {
    succeed(
        Command::new("node")
            .args(["--test-reporter=spec", "tools/web/test/player.js"])
            .env("OBONE", OBONE),
    );
}

#[test]
#[ignore = "needs Chromium, Node.js, and `node tools/web/build.js`"]
fn the_player_draws_the_reference_pictures() {
    let folder = tempfile::tempdir().unwrap();
    succeed(
        Command::new("node")
            .args(["--test-reporter=spec", "tools/web/test/pictures.js"])
            .env("PICTURES", folder.path()),
    );
    let failures = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pictures/web");
    openbone_pictures::assert_all(&failures, Tolerance::SAMPLED, |picture| {
        fs::read(folder.path().join(&picture.name)).unwrap().as_chunks().0.to_vec()
    });
}

#[test]
#[ignore = "needs Chromium, Node.js, and `node tools/web/build.js`"]
fn an_exported_package_works_in_a_browser() {
    const MARKUP: &str = "</title></script><img src=x onerror=alert(1)> \"'&amp; {{page}} 狐";
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let demo = fs::read(repository().join("docs/demo.obone")).unwrap();
    let mut demo: Value = serde_json::from_slice(&demo).unwrap();
    demo["name"] = MARKUP.into();
    let skin = json!({"id": "markup", "name": MARKUP, "attachments": {}});
    demo["skeleton"]["skins"].as_array_mut().unwrap().push(skin);
    fs::copy(repository().join("docs/demo.png"), path("a picture.png")).unwrap();
    demo["images"][0]["src"] = "a picture.png".into();
    fs::write(path("fox.obone"), demo.to_string()).unwrap();

    for target in ["android", "web"] {
        let mut export = Command::new(OBONE);
        export.arg("export").arg(path("fox.obone")).args(["--target", target, "--name", "fox"]);
        export.args([
            "--state-machine",
            "main",
            "--fit",
            "cover",
            "--background",
            "none",
            "--clip",
        ]);
        succeed(export.arg("-o").arg(path("fox.zip")));
        let zip = fs::File::open(path("fox.zip")).unwrap();
        zip::ZipArchive::new(zip).unwrap().extract(path(target)).unwrap();
    }
    succeed(
        Command::new("node")
            .args(["--test-reporter=spec", "tools/web/test/package.js"])
            .env("PREVIEW", path("android/fox/preview.html"))
            .env("SITE", path("web"))
            .env("MARKUP", MARKUP),
    );
}

#[test]
#[ignore = "needs Node.js, and `node tools/web/build.js`"]
fn a_script_that_fills_the_memory_is_still_interrupted() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let lamp = fs::read(repository().join("runtime/examples/lamp.obone")).unwrap();
    let mut lamp: Value = serde_json::from_slice(&lamp).unwrap();
    lamp["scripts"][0]["code"] = "var all; function onUpdate() {
        try { for (;;) all = [all, new ArrayBuffer(1 << 20)]; } catch {}
        for (;;) try { for (;;) all = { all }; } catch {}
    }"
    .into();
    fs::write(path("a.obone"), lamp.to_string()).unwrap();
    let calls = json!([
        {"call": "useStateMachine", "name": "main"},
        {"call": "advance", "dt": 0.01, "steps": 3},
        {"call": "sample"},
    ]);
    let cases =
        json!({"document": "a.obone", "cases": [{"name": "a", "kind": "calls", "calls": calls}]});
    fs::write(path("a.json"), cases.to_string()).unwrap();

    let mut record = Command::new(OBONE);
    record.args(["record", "--detail", "--timeout", "120", "--port", "node tools/web/port.js"]);
    let recording = succeed(record.arg(path("a.obone")).arg("--cases").arg(path("a.json")));
    assert_eq!(recording.matches(r#"{"type":"error"}"#).count(), 3, "{recording}");
}
