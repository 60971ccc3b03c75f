//! The adapter for the TypeScript reference, over a mock of its packages and over the real ones.

use std::fs;
use std::path::{Path, PathBuf};

use openbone_harness::check;
use openbone_harness::compare::Level;
use openbone_harness::hunt::{self, Finding, Keeper};
use openbone_harness::plan::Plan;
use openbone_harness::port::{Load, Port, PortError, PortSpec, ProcessPort, ProcessSpec};
use openbone_harness::recording::{Call, Queries, Sample};
use openbone_harness::suite::FileError;
use serde_json::{Value, json};
use tempfile::TempDir;

const DOCUMENT: &[u8] = br#"{"format": "openbone"}"#;

/// A folder in which the named packages are the mock.
fn install(packages: &[&str]) -> TempDir {
    let folder = tempfile::Builder::new().prefix("a folder with spaces ").tempdir().unwrap();
    for name in packages {
        let package = folder.path().join("node_modules/@openbone").join(name);
        fs::create_dir_all(package.join("dist")).unwrap();
        fs::write(
            package.join("package.json"),
            r#"{"version": "0.0.1-mock", "exports": "./dist/mock.mjs"}"#,
        )
        .unwrap();
        fs::write(package.join("dist/mock.mjs"), include_str!("../adapter/mock.mjs")).unwrap();
    }
    folder
}

fn start(folder: &Path) -> ProcessPort {
    ProcessPort::start(ProcessSpec::reference(folder).unwrap()).unwrap()
}

fn mock() -> (ProcessPort, TempDir) {
    let folder = install(&["core", "runtime", "scripting"]);
    (start(folder.path()), folder)
}

/// Makes the calls, and takes a sample.
fn play(port: &mut dyn Port, load: &Load, calls: Value) -> Value {
    let mut plan: Vec<_> = serde_json::from_value(calls).unwrap();
    plan.push(Call::Sample.into());
    Plan::from_calls(plan).play(port, load).unwrap()[0].value().clone()
}

#[test]
#[ignore = "needs Node.js"]
fn a_missing_package_is_named_with_the_line_that_installs_it() {
    let folder = install(&["core", "runtime"]);
    let started = ProcessPort::start(ProcessSpec::reference(folder.path()).unwrap());
    let Err(PortError::Unavailable(message)) = started else { panic!("it started") };
    assert!(message.contains("Cannot find package '@openbone/scripting'"), "{message}");
    assert!(
        message.contains("npm install @openbone/core @openbone/runtime @openbone/scripting"),
        "{message}"
    );
}

#[test]
fn a_missing_folder_gets_that_line_too() {
    let error = ProcessSpec::reference(Path::new("no-such-folder")).unwrap_err().to_string();
    assert!(
        error.starts_with("no-such-folder: ") && error.contains("npm install @openbone/core"),
        "{error}"
    );
}

#[test]
#[ignore = "needs Node.js"]
fn the_vectors_claimed_are_those_that_the_packages_export() {
    let (mut port, _folder) = mock();
    let claimed = port.info().vectors.clone();
    assert!(claimed.contains(&"hypot".into()) && !claimed.contains(&"rng".into()), "{claimed:?}");
    assert_eq!(port.vector("hypot", &[json!("-Infinity"), json!(1)]).unwrap(), "Infinity");
    assert_eq!(port.vector("to-fixed", &[json!(2.5), json!(0)]).unwrap(), "3");
    assert!(matches!(port.vector("rng", &[json!(1)]), Err(PortError::Unsupported(_))));
}

#[test]
#[ignore = "needs Node.js"]
fn each_call_reaches_its_method_with_its_arguments_in_order() {
    let (mut port, _folder) = mock();
    assert_eq!(port.info().name, "TypeScript reference 0.0.1-mock");
    let calls = json!([
        {"call": "play", "animation": "a", "loop": false},
        {"call": "setAnimation", "track": 1, "animation": "b", "loop": true, "mix": 0.25, "speed": 2, "alpha": 0.5},
        {"call": "addAnimation", "track": 2, "animation": "c", "loop": false, "delay": 3, "mix": 0.5},
        {"call": "clearTrack", "track": 4},
        {"call": "clearTracks"},
        {"call": "setSkin", "name": null},
        {"call": "setText", "slot": "s", "text": "é"},
        {"call": "emitParticles", "slot": "s", "count": 5},
        {"call": "resetParticles"},
        {"call": "resetPhysics"},
        {"call": "setInput", "name": "too early", "value": 1, "fails": true},
        {"call": "useStateMachine", "name": "m"},
        {"call": "setInput", "name": "i", "value": 6},
        {"call": "fire", "name": "t"},
        {"call": "fire", "name": "nobody", "fails": true},
        {"call": "pointer", "type": "down", "x": 7, "y": 8},
        {"call": "setBusMuted", "bus": null, "muted": "toggle"},
        {"call": "place", "x": 10, "y": 20, "scaleX": 30, "scaleY": 40},
        {"call": "advance", "dt": 0.5, "steps": 1},
    ]);
    let sample = play(&mut port, &Load::new(DOCUMENT), calls);
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let called = sample["events"]
        .as_array()
        .unwrap()
        .iter()
        .map(|event| text(&event["name"]) + &text(&event["string"]));
    assert_eq!(
        called.collect::<Vec<_>>().join(" "),
        r#"play["a",false] setAnimation[1,"b",true,0.25] addAnimation[2,"c",false,3,0.5] clearTrack[4] clearTracks[] "#
            .to_owned()
            + r#"setSkin[null] setText["s","é"] emitParticles["s",5] resetParticles[] resetPhysics[] "#
            + r#"setInput["i",6] fire["t"] pointer["down",7,8]"#
    );
    assert_eq!(sample["bones"], json!([[30, 2, 1, 40, 10, 20]]));
    assert_eq!(sample["audio"], json!([{"type": "mix", "bus": null, "muted": "toggle"}]));
    assert_eq!(sample["states"], json!({"layer": "m"}));
    assert!(!Sample::from(sample).has_detail());
}

#[test]
#[ignore = "needs Node.js"]
fn a_sample_has_every_field_and_a_script_gets_a_count_of_checks_rather_than_a_time() {
    let (mut port, _folder) = mock();
    let queries = json!({
        "points": [[0, 0], [5, 0]], "segments": [[0, 0, 1, 1]], "aabbs": [[5, 0, 6, 1]], "others": [[0, 0], [5, 0]],
    });
    let queries: Queries = serde_json::from_value(queries).unwrap();
    let mut load = Load::new(DOCUMENT);
    (load.detail, load.queries) = (true, Some(&queries));
    let calls = json!([{"call": "useStateMachine", "name": "m"}, {"call": "place", "x": 0, "y": 0, "scaleX": 1, "scaleY": 1},
        {"call": "advance", "dt": 0, "steps": 1}]);
    let sample = play(&mut port, &load, calls.clone());
    let fields: Vec<_> =
        sample.as_object().unwrap().iter().map(|(key, value)| format!("{key}: {value}")).collect();
    insta::assert_snapshot!("sample", fields.join("\n").replace("},{", "},\n  {"));

    load.scripts = false;
    assert!(!play(&mut port, &load, calls)["reports"].to_string().contains("log"));
}

#[test]
#[ignore = "needs Node.js"]
fn a_bad_document_is_refused_but_a_throw_in_a_step_is_a_failure() {
    let (mut port, _folder) = mock();
    assert_eq!(port.load(&Load::new(b"{}")), Err(PortError::Refused("not a document".into())));
    port.load(&Load::new(DOCUMENT)).unwrap();
    let Err(PortError::Failed(why)) = port.call(&Call::Advance { dt: -1.0, steps: 1 }) else {
        panic!("no failure")
    };
    assert!(why.contains("time ran backwards"), "{why}");
}

#[test]
#[ignore = "needs Node.js"]
fn a_benchmark_builds_one_draw_list_a_frame() {
    let (mut port, _folder) = mock();
    port.load(&Load::new(DOCUMENT)).unwrap();
    assert!(!port.bench(0.5, 7).unwrap().is_zero());
    assert_eq!(port.sample().unwrap().list("draw")[2]["text"], "7 drawn");
}

#[test]
#[ignore = "needs the TypeScript reference, in the folder that OPENBONE_REFERENCE names"]
fn live_reference_agrees_on_generated_documents() {
    let folder = PathBuf::from(
        std::env::var_os("OPENBONE_REFERENCE").expect("OPENBONE_REFERENCE is not set"),
    );
    struct Unwanted;
    impl Keeper for Unwanted {
        fn keep(&self, finding: &Finding) -> Result<PathBuf, FileError> {
            panic!("{}: {}\n{:?}", finding.name, finding.failure.describe(), finding.scenario)
        }
    }
    let mut options = hunt::Options::new(check::Options::new(Level::Exact));
    options.count = 200.try_into().unwrap();
    let reference = PortSpec::Process(ProcessSpec::reference(&folder).unwrap());
    let report = hunt::run(&reference, &PortSpec::Builtin, &options, &Unwanted).unwrap();
    assert_eq!(report.documents.unwrap().agreed, 200);
}
