//! Damaged documents, and documents as editors save them.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{DOCUMENT, RECORDING, Sandbox, serve};

fn edit_document(sandbox: &Sandbox, name: &str, change: impl FnOnce(&mut Value)) {
    let mut document = serde_json::from_str(&sandbox.read(DOCUMENT)).unwrap();
    change(&mut document);
    sandbox.write(name, document.to_string());
}

/// Reverses every object's keys, adds an unknown one to each item of a list, and spells integers as floats.
fn respell(value: &mut Value) {
    match value {
        Value::Number(number) => *value = number.as_f64().into(),
        Value::Array(items) => items.iter_mut().for_each(|item| {
            item.as_object_mut().map(|fields| fields.insert("myNote".into(), json!({ "x": [1] })));
            respell(item);
        }),
        Value::Object(fields) => {
            *fields = std::mem::take(fields).into_iter().rev().collect();
            fields.values_mut().for_each(respell);
        }
        _ => {}
    }
}

#[test]
fn every_ordinary_way_of_saving_gives_the_same_recording() {
    let sandbox = Sandbox::new();
    let text = sandbox.read(DOCUMENT);
    let windows = format!("\u{feff}\r\n{}\r\n\r\n", text.replace('\n', "\r\n"));
    sandbox.write("bom and crlf.obone", &windows);
    sandbox.write(
        "UTF-16.OBONE",
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    sandbox.write("json é.obonb", &text);
    edit_document(&sandbox, "respelled.json", respell);
    sandbox.run(0, &["convert", DOCUMENT, "binary.obonb", "--float64"]);
    fs::rename(sandbox.path("binary.obonb"), sandbox.path("binary.obone")).unwrap();

    let cases =
        |name| sandbox.run(0, &["record", name, "--cases", RECORDING]).json()["cases"].take();
    let expected = cases(DOCUMENT);
    for name in
        ["bom and crlf.obone", "UTF-16.OBONE", "json é.obonb", "respelled.json", "binary.obone"]
    {
        assert_eq!(cases(name), expected, "{name}");
    }
}

#[test]
fn every_command_names_the_file_and_the_cause_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("cut.obonb", b"OBNB\x01\x09\x06for");
    sandbox.write("lfs.obone", "version https://git-lfs.github.com/spec/v1\n");
    fs::File::create(sandbox.path("huge.obone")).unwrap().set_len((64 << 20) + 1).unwrap();
    for (file, cause) in
        [("cut.obonb", "byte offset 5"), ("lfs.obone", "Git LFS"), ("huge.obone", "file_bytes")]
    {
        for command in [
            ["validate", file].as_slice(),
            &["inspect", file],
            &["convert", file, "out.obonb"],
            &["record", file, "-o", "out.obonb"],
            &["fuzz-port", file],
        ] {
            sandbox.run(2, command).says(file).says(cause);
        }
    }
    assert!(!sandbox.path("out.obonb").exists());
}

#[test]
fn validate_exits_with_the_worst_of_its_files() {
    let sandbox = Sandbox::new();
    edit_document(&sandbox, "warning.obone", |document| {
        document["fonts"] = json!([{ "id": "f", "family": "Gone", "src": "gone.ttf" }]);
    });
    edit_document(&sandbox, "error.obone", |document| {
        document["skeleton"]["slots"][0]["bone"] = "nobody".into()
    });
    edit_document(&sandbox, "broken.obone", |document| {
        document["skeleton"]["bones"][0]["x"] = "left".into()
    });

    sandbox.run(0, &["validate", DOCUMENT, "warning.obone"]).says("gone.ttf");
    sandbox.run(1, &["validate", "warning.obone", "--deny-warnings"]);
    sandbox
        .run(0, &["validate", "warning.obone", "--deny-warnings", "--no-assets"])
        .says("warning.obone: ok");
    sandbox
        .run(1, &["validate", "error.obone", "warning.obone"])
        .says("error.obone: error: skeleton.slots[0].bone");
    let files = sandbox
        .run(2, &["validate", "--json", "--no-assets", "broken.obone", "error.obone"])
        .json()["files"]
        .take();
    assert_eq!(files[0]["cause"], "skeleton.bones[0].x: expected a number, found a string");
    assert_eq!(files[1]["problems"][0]["code"], "dangling-reference");
}

#[test]
fn fuzz_port_passes_our_runtime_as_a_port() {
    let report = Sandbox::new()
        .run(0, &["fuzz-port", "--port", &serve(), "--timeout", "60", "--runs", "100", "--json"])
        .json();
    assert!(report["verdicts"]["rejected"].as_u64() > Some(50), "{report}");
    assert!(report["verdicts"]["readAlike"].as_u64() > Some(0), "{report}");
}

#[cfg(unix)]
#[test]
fn fuzz_port_reports_a_crash_and_keeps_its_file() {
    let sandbox = Sandbox::new();
    let port = r#"read hello; echo '{"protocol":1,"name":"frail"}'; read load; echo 'index out of bounds' >&2; exit 9"#;
    let args = [
        "fuzz-port",
        DOCUMENT,
        "--port",
        port,
        "--timeout",
        "60",
        "--max-faults",
        "2",
        "-o",
        "faults",
    ];
    sandbox.run(1, &args).says("index out of bounds").ends("2 files: crash 2");
    sandbox.run(2, &["inspect", "faults/crash-1-2.obonb"]).says("truncated");
    // The nine cuts that come first are one fault, and nesting is the next.
    let report = sandbox.run(1, &[&args[..6], &["--max-faults", "3", "--json"]].concat()).json();
    assert_eq!(report["faults"][1]["repeats"], 8, "{report}");
}
