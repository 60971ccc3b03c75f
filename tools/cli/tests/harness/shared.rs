//! Our output against the reference's files, in the suites that this project may not contain.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::sandbox::Sandbox;

fn suite(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/suites").join(name)
}

fn files(folder: &Path, count: usize) -> Vec<PathBuf> {
    let files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(files.len(), count);
    files
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// A recording's text from its cases on.
fn cases(recording: &str) -> &str {
    recording.split_once("\"cases\":").unwrap().1
}

#[test]
#[ignore = "needs ../shared"]
fn shared_data_recordings_are_made_again_byte_for_byte() {
    let (sandbox, root) = (Sandbox::new(), suite("openbone"));
    for file in files(&root.join("conformance/expected"), 23) {
        let expected = fs::read_to_string(&file).unwrap();
        let document =
            root.join(expected.split_once("\"document\":\"").unwrap().1.split_once('"').unwrap().0);
        let given = sandbox.run(0, &["record", text(&document), "--cases", text(&file)]).stdout;
        assert!(given == expected, "{file:?} with its cases");

        let derived = sandbox.run(0, &["record", text(&document)]).stdout;
        if expected.contains("\"queries\":") {
            // Queries are not derived, so the samples lack their answers.
            sandbox.write("derived.json", derived);
            let [derived, expected] =
                [sandbox.path("derived.json"), file].map(|path| without_samples(&path));
            assert_eq!(derived, expected);
        } else {
            assert!(cases(&derived) == cases(&expected), "{file:?} with derived cases");
        }
    }
}

fn without_samples(recording: &Path) -> Value {
    let mut cases = parse(recording)["cases"].take();
    cases.as_array_mut().unwrap().iter_mut().for_each(|case| case["samples"] = Value::Null);
    cases
}

fn parse(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn shared_data_binary_files_are_written_and_read_as_the_reference_does() {
    let (sandbox, root) = (Sandbox::new(), suite("binary"));
    for source in files(&root.join("source"), 8) {
        let name = source.file_stem().unwrap().to_str().unwrap();
        let binary = root.join(format!("conformance/fixtures/{name}.obonb"));
        let precision = if name.ends_with("float64") { "--float64" } else { "--float32" };
        sandbox.run(0, &["convert", text(&source), "out.obonb", precision]);
        assert!(
            fs::read(sandbox.path("out.obonb")).unwrap() == fs::read(&binary).unwrap(),
            "{name} written"
        );
        sandbox.run(0, &["convert", text(&binary), "out.obone"]);
        assert!(
            parse(&sandbox.path("out.obone")) == parse(&root.join(format!("decoded/{name}.obone"))),
            "{name} read"
        );
    }
}
