//! `obone record`.

use std::process::Stdio;

use serde_json::json;

use crate::sandbox::{DOCUMENT, RECORDING, Sandbox, serve};

#[test]
fn cases_are_derived_from_the_document() {
    let sandbox = Sandbox::new();
    let mut recording = sandbox.run(0, &["record", DOCUMENT]).json();
    assert!(recording["recordedBy"].take().as_str().unwrap().starts_with("openbone-runtime"));
    for case in recording["cases"].as_array_mut().unwrap() {
        case["samples"] = case["samples"].as_array().unwrap().len().into();
    }
    insta::assert_snapshot!(format!("{recording:#}"));
}

#[test]
fn a_recording_finds_its_document_wherever_it_is_saved() {
    let sandbox = Sandbox::new();
    for output in ["lamp.json", "a/b/lamp.json", "other/conformance/expected/lamp.json"] {
        sandbox.run(0, &["record", DOCUMENT, "-o", output]);
        sandbox.run(0, &["check", output]).ends("3 passed, 0 failed");
    }
    sandbox.write("printed/lamp.json", sandbox.run(0, &["record", DOCUMENT]).stdout);
    sandbox.run(0, &["check", "printed"]).ends("3 passed, 0 failed");
}

#[test]
fn given_cases_keep_all_but_their_samples_and_their_maker() {
    let sandbox = Sandbox::new();
    sandbox.edit("cases.json", |recording| {
        recording["recordedBy"] = "TypeScript reference".into();
        recording["cases"][0].as_object_mut().unwrap().shift_remove("samples");
        recording["cases"][1]["samples"] = json!([{ "t": 9 }]);
    });
    for port in [&[][..], &["--port", &serve()]] {
        let output =
            sandbox.run(0, &[&["record", DOCUMENT, "--cases", "cases.json"], port].concat());
        assert_eq!(output.stdout, sandbox.read(RECORDING));
    }

    sandbox.edit("cases.json", |recording| {
        recording["author"] = "me".into();
        recording["cases"][0]["rules"] = json!(["bone.world"]);
        recording["cases"][0]["why"] = "because".into();
    });
    let again = sandbox.run(0, &["record", DOCUMENT, "--cases", "cases.json"]).json();
    assert_eq!(
        again,
        serde_json::from_str::<serde_json::Value>(&sandbox.read("cases.json")).unwrap()
    );
}

#[test]
fn a_failed_recording_leaves_every_file_as_it_was() {
    let sandbox = Sandbox::new();
    let (document, recording) = (sandbox.read(DOCUMENT), sandbox.read(RECORDING));
    sandbox.edit("cases.json", |recording| recording["cases"][1]["animation"] = "nobody".into());
    sandbox.run(2, &["record", DOCUMENT, "--cases", "cases.json", "-o", RECORDING]).says("nobody");
    sandbox.run(2, &["record", DOCUMENT, "-o", &format!("suite/../{DOCUMENT}")]).says("same file");
    sandbox.run(2, &["record", DOCUMENT, "--cases", RECORDING, "-o", RECORDING]).says("same file");
    assert_eq!((sandbox.read(DOCUMENT), sandbox.read(RECORDING)), (document, recording));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    for args in [&["record", DOCUMENT][..], &["inspect", DOCUMENT], &["check", "suite"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.command(args).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}
