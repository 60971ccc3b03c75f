//! The JSON Schemas accept real documents, recordings and traffic, and reject broken ones.

use std::collections::BTreeSet;
use std::path::Path;

use boon::{Compiler, SchemaIndex, Schemas};
use openbone_harness::port::{self, Builtin};
use openbone_harness::recording::CaseKind;
use openbone_harness::suite::Suite;
use openbone_runtime::Document;
use serde_json::{Value, json};

const FOLDER: &str = env!("CARGO_MANIFEST_DIR");

struct Schema(Schemas, SchemaIndex);

impl Schema {
    fn new(name: &str) -> Self {
        let mut schemas = Schemas::new();
        let index = Compiler::new().compile(&format!("{FOLDER}/schemas/{name}"), &mut schemas);
        Self(schemas, index.unwrap_or_else(|error| panic!("{error:#}")))
    }

    fn accept(&self, value: &Value, name: impl std::fmt::Display) {
        self.0.validate(value, self.1).unwrap_or_else(|error| panic!("{name}: {error:#}"));
    }

    /// `value` is valid, and each change alone makes it invalid.
    fn reject(&self, value: &Value, changes: &[(&str, Value)]) {
        self.accept(value, "before any change");
        for (pointer, new) in changes {
            let mut changed = value.clone();
            *changed.pointer_mut(pointer).expect(pointer) = new.clone();
            assert!(self.0.validate(&changed, self.1).is_err(), "accepted {new} at {pointer}");
        }
    }
}

fn parse(bytes: &[u8]) -> Value {
    serde_json::from_slice(bytes).unwrap()
}

fn ours(path: &str) -> Value {
    parse(&openbone_conformance::suite().read(format!("conformance/{path}")).unwrap())
}

fn accept_suite(suite: &Suite) {
    let (documents, recordings) =
        (Schema::new("document.schema.json"), Schema::new("recording.schema.json"));
    let mut seen = BTreeSet::new();
    for path in suite.recordings() {
        let recording = parse(&suite.read(path).unwrap());
        recordings.accept(&recording, suite.locate(path).display());
        let path = recording["document"].as_str().unwrap().to_owned();
        if seen.insert(path.clone()) {
            let document = Document::from_bytes(&suite.read_document(&path).unwrap()).unwrap();
            documents.accept(&document.to_value(), suite.locate(path).display());
        }
    }
    assert!(!seen.is_empty());
}

#[test]
fn our_suite_is_valid() {
    accept_suite(&openbone_conformance::suite());
}

#[test]
#[ignore = "needs ../shared/suites"]
fn shared_data_has_valid_suites() {
    let suites = Suite::open_all(&[Path::new(FOLDER).join("../../shared/suites")]).unwrap();
    assert!(!suites.is_empty());
    suites.iter().for_each(accept_suite);
}

#[test]
fn the_protocols_traffic_is_valid() {
    let request = Schema::new("protocol.schema.json#/$defs/request");
    let reply = Schema::new("protocol.schema.json#/$defs/reply");
    let mut cases = openbone_conformance::suite().cases().unwrap();
    // These make every call, and get refusals.
    cases.retain(|case| {
        matches!(case.case().kind, CaseKind::Calls { .. } | CaseKind::Invalid { .. })
            || case.recording().queries.is_some()
    });
    let requests =
        cases.iter().map(|it| port::requests(&it.open().load().unwrap(), &it.plan().steps));
    let requests = port::hello() + &requests.collect::<String>();
    let mut replies = Vec::new();
    port::serve(&mut Builtin::new(), requests.as_bytes(), &mut replies).unwrap();
    let replies = String::from_utf8(replies).unwrap();
    assert_eq!(requests.lines().count(), replies.lines().count());

    let page = include_str!("../protocol.md");
    let shown = |arrow| page.lines().filter_map(move |line| line.strip_prefix(arrow));
    requests
        .lines()
        .chain(shown("→ "))
        .for_each(|line| request.accept(&parse(line.as_bytes()), line));
    replies.lines().chain(shown("← ")).for_each(|line| reply.accept(&parse(line.as_bytes()), line));
}

#[test]
fn broken_documents_are_invalid() {
    Schema::new("document.schema.json").reject(
        &ours("fixtures/mesh.deform.obone"),
        &[
            ("/format", json!("spine")),
            ("/version", json!(2)),
            ("/skeleton/bones/0", json!({ "id": "root", "name": "root" })),
            ("/skeleton/bones/0/inherit", json!("noShear")),
            ("/skeleton/slots/0/color", json!("red")),
            ("/skeleton/skins/0/attachments/plain/plain/type", json!("region")),
            ("/skeleton/skins/0/attachments/plain/plain/triangles/0", json!(0.5)),
            ("/animations/0/timelines/0/property", json!("frame")),
            ("/animations/0/timelines/0/keys/0/value", json!(1)),
            ("/animations/0/timelines/0/keys/0/curve", json!([0, 1])),
        ],
    );
}

#[test]
fn broken_recordings_are_invalid() {
    Schema::new("recording.schema.json").reject(
        &ours("expected/mesh.deform.mix.calls.json"),
        &[
            ("/cases/0/kind", json!("animation")),
            ("/cases/0/calls/0/call", json!("jump")),
            ("/cases/0/calls/1/dt", json!("soon")),
            ("/cases/0/samples/0/bones/0", json!([1, 0, 0, 1])),
            ("/cases/0/samples/0/slots/0/1", Value::Null),
            ("/cases/0/samples/0/draw/0/vertices/0", json!("nan")),
            ("/cases/0/samples/0/audio", json!([{ "type": "stop" }])),
        ],
    );
}

#[test]
fn broken_lines_are_invalid() {
    Schema::new("protocol.schema.json#/$defs/request").reject(
        &json!({ "call": "advance", "dt": "NaN", "steps": 1 }),
        &[("/call", json!("load")), ("/steps", json!(1.5))],
    );
    Schema::new("protocol.schema.json#/$defs/reply").reject(
        &json!({ "refused": "why" }),
        &[("/refused", json!(true)), ("", json!({ "protocol": 1 })), ("", json!({ "sample": {} }))],
    );
}
