//! Each test gives a port one known mistake, and checks that the explanation finds its place.

use std::fs;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Culprit, Explanation};
use crate::compare::Level;
use crate::judge::{self, Inquiry};
use crate::port::{Builtin, Load, Port, PortError, PortInfo};
use crate::record::record;
use crate::recording::{Call, Recording, Sample};
use crate::suite::{OpenCase, Suite};

const SHOULDER: usize = 1;
const HAND: usize = 2;
/// It comes before its target in the document.
const EYE: usize = 3;
const GAZE: usize = 4;

fn document() -> Value {
    let bone = |name: &str, parent: Option<&str>, x: f64| {
        json!({ "id": name, "name": name, "parent": parent, "length": 10, "x": x, "y": 3, "rotation": 10,
            "scaleX": 1, "scaleY": 1, "shearX": 0, "shearY": 0, "inherit": "normal" })
    };
    let slot = |name: &str, bone: &str| json!({ "id": name, "name": name, "bone": bone, "color": "#fff", "attachment": "part", "blend": "normal" });
    let part = json!({ "part": { "type": "region", "name": "part", "image": "none", "x": 5, "y": 0, "rotation": 0,
        "scaleX": 1, "scaleY": 1, "width": 8, "height": 4, "color": "#fff" } });
    let turn = |start: f64, curve: Value| {
        json!([{ "target": "bone", "id": "shoulder", "property": "rotation", "keys": [
            { "time": 0, "value": 0, "curve": "linear" },
            { "time": start, "value": 0, "curve": curve },
            { "time": start + 1.0, "value": 40, "curve": "linear" },
        ] }])
    };
    let state = |name: &str| json!({ "id": name, "name": name, "type": "animation", "animation": name, "loop": true, "speed": 1 });
    json!({
        "format": "openbone", "version": 1, "name": "doll", "width": 100, "height": 100, "originX": 0, "originY": 0,
        "fps": 30, "images": [],
        "skeleton": {
            "bones": [
                bone("root", None, 0.0), bone("shoulder", Some("root"), 10.0), bone("hand", Some("shoulder"), 300.0),
                bone("eye", Some("root"), -10.0), bone("gaze", Some("root"), -50.0),
            ],
            "slots": [slot("glove", "hand"), slot("pupil", "eye")],
            "skins": [{ "id": "default", "name": "default", "attachments": { "glove": part, "pupil": part } }],
            "ik": [{ "id": "look", "name": "look", "bones": ["eye"], "target": "gaze", "mix": 1, "bendPositive": true }],
        },
        "events": [{ "id": "top", "name": "top", "int": 0, "float": 0, "string": "" }],
        "animations": [
            { "id": "wave", "name": "wave", "duration": 5, "timelines": turn(3.11, json!([0.3, 0.1, 0.7, 0.9])),
              "events": [{ "time": 0.41, "event": "top" }] },
            { "id": "point", "name": "point", "duration": 1, "timelines": turn(0.0, "linear".into()), "events": [] },
        ],
        "stateMachines": [{
            "id": "main", "name": "main", "listeners": [], "scripts": [],
            "inputs": [{ "id": "mood", "name": "mood", "type": "number", "default": 0 }],
            "layers": [{ "id": "arm", "name": "arm", "entry": "wave", "states": [state("wave"), state("point")],
                "transitions": [{ "id": "go", "from": "wave", "to": "point", "duration": 0,
                    "conditions": [{ "input": "mood", "op": ">", "value": 1 }] }] }],
        }],
    })
}

fn waving() -> Value {
    json!({ "name": "case", "kind": "animation", "animation": "wave", "duration": 4 })
}

fn moody() -> Value {
    json!({ "name": "case", "kind": "stateMachine", "stateMachine": "main", "duration": 1,
        "actions": [{ "t": 0.2, "input": "mood", "value": 2 }] })
}

/// Our runtime, which misreads one value of the document or miswrites its samples.
struct Wrong {
    port: Builtin,
    misread: Option<(&'static str, Value)>,
    miswrite: fn(&mut Value),
}

fn misreading(pointer: &'static str, value: impl Into<Value>) -> Wrong {
    Wrong { port: Builtin::new(), misread: Some((pointer, value.into())), miswrite: |_| () }
}

fn miswriting(miswrite: fn(&mut Value)) -> Wrong {
    Wrong { port: Builtin::new(), misread: None, miswrite }
}

impl Port for Wrong {
    fn info(&self) -> &PortInfo {
        self.port.info()
    }

    fn load(&mut self, load: &Load<'_>) -> Result<(), PortError> {
        let mut document = document();
        if let Some((pointer, value)) = &self.misread {
            *document.pointer_mut(pointer).unwrap() = value.clone();
        }
        self.port.load(&Load { document: document.to_string().as_bytes(), ..*load })
    }

    fn call(&mut self, call: &Call) -> Result<(), PortError> {
        self.port.call(call)
    }

    fn sample(&mut self) -> Result<Sample, PortError> {
        let mut sample = self.port.sample()?;
        sample.edit(self.miswrite);
        Ok(sample)
    }

    fn bench(&mut self, dt: f64, frames: usize) -> Result<Duration, PortError> {
        self.port.bench(dt, frames)
    }
}

/// Runs `work` on a case that our runtime has recorded.
fn with_case<T>(case: Value, work: impl FnOnce(&OpenCase<'_>) -> T) -> T {
    let header = json!({ "document": "doll.obone", "precision": "exact", "detail": true, "sampleEvery": 30, "cases": [case] });
    let recording = Recording::from_bytes(header.to_string().as_bytes()).unwrap();
    let (folder, document) = (TempDir::new().unwrap(), document().to_string());
    let file = fs::File::create(folder.path().join("doll.json")).unwrap();
    record(recording, document.as_bytes(), &mut Builtin::new(), file).unwrap();
    fs::write(folder.path().join("doll.obone"), document).unwrap();
    work(&Suite::open(folder.path()).unwrap().cases().unwrap()[0].open())
}

fn explain_at(level: Level, narrow: bool, case: Value, mut port: Wrong) -> Explanation {
    let inquiry = Inquiry { narrow, survey: true, poses: None };
    let result = with_case(case, |case| judge::on_port(case, &mut port, level, inquiry).unwrap());
    result.divergence().unwrap().explanation.clone()
}

fn explain(case: Value, port: Wrong) -> Explanation {
    explain_at(Level::Tolerance, true, case, port)
}

#[track_caller]
fn assert_sole_origin(explanation: &Explanation, culprit: Culprit, place: &str) {
    let origins = explanation.origins.iter().map(|it| (&it.culprit, it.place.as_deref()));
    assert_eq!(Vec::from_iter(origins), [(&culprit, Some(place))], "{:#?}", explanation.lines());
}

#[test]
fn a_wrong_curve_is_narrowed_to_its_step_and_bone() {
    let explanation =
        explain(waving(), misreading("/animations/0/timelines/0/keys/1/curve", "linear"));
    // The key at 3.11 s is passed in step 187; the samples around it are those of steps 180 and 210.
    assert_eq!(explanation.step, 187);
    assert_sole_origin(&explanation, Culprit::Bone(SHOULDER), "bones");
    insta::assert_snapshot!(explanation.lines().join("\n"));
}

#[test]
fn without_a_replay_the_step_is_that_of_the_sample() {
    let port = misreading("/animations/0/timelines/0/keys/1/curve", "linear");
    let explanation = explain_at(Level::Tolerance, false, waving(), port);
    assert_eq!(explanation.step, 210);
    assert_sole_origin(&explanation, Culprit::Bone(SHOULDER), "bones");
}

#[test]
fn a_bone_within_the_tolerances_is_blamed_for_what_it_levers() {
    let explanation = explain(waving(), misreading("/skeleton/bones/1/shearX", 0.001));
    assert_eq!(explanation.origins.len(), 1);
    assert_eq!(explanation.origins[0].culprit, Culprit::Bone(SHOULDER));
    assert!(explanation.lines().iter().any(|line| line.contains("within the tolerances")));
}

#[test]
fn a_child_of_a_right_parent_is_blamed_itself() {
    let explanation = explain(waving(), misreading("/skeleton/bones/2/x", 301));
    assert_sole_origin(&explanation, Culprit::Bone(HAND), "bones");
}

#[test]
fn a_wrong_target_is_blamed_before_the_bone_that_follows_it() {
    let explanation = explain(waving(), misreading("/skeleton/bones/4/y", 20));
    assert_sole_origin(&explanation, Culprit::Bone(GAZE), "bones");
}

#[test]
fn a_constraint_with_a_right_target_is_blamed() {
    let explanation = explain(waving(), misreading("/skeleton/ik/0/mix", 0.5));
    assert_sole_origin(&explanation, Culprit::Bone(EYE), "bones");
}

#[test]
fn a_wrong_state_comes_before_its_pose() {
    let explanation = explain(
        moody(),
        misreading("/stateMachines/0/layers/0/transitions/0/conditions/0/op", "<"),
    );
    assert_sole_origin(&explanation, Culprit::Field("states.arm".into()), "states");
    assert!(explanation.lines().contains(&r#"  transition "wave" → "point": "mood" > 1"#.into()));
}

#[test]
fn a_wrong_input_comes_before_its_state() {
    let explanation = explain(moody(), misreading("/stateMachines/0/inputs/0/type", "bool"));
    assert_eq!(explanation.lines()[0], r#"step 13 (t = 0.2167 s): input "mood" changes wrongly"#);
}

#[test]
fn a_slot_comes_before_what_it_draws() {
    let glove = || Culprit::Slot("glove".into());
    assert_sole_origin(
        &explain(waving(), misreading("/skeleton/slots/0/color", "#f00")),
        glove(),
        "slots.color",
    );
    let hidden = misreading("/skeleton/slots/0/attachment", Value::Null);
    assert_sole_origin(&explain(waving(), hidden), glove(), "slots.attachment");
    let wide = misreading("/skeleton/skins/0/attachments/glove/part/width", 9);
    assert_sole_origin(&explain(waving(), wide), glove(), "draw.region.vertices");
    let reversed = miswriting(|sample| sample["draw"].as_array_mut().unwrap().reverse());
    assert_sole_origin(&explain(waving(), reversed), glove(), "draw.items");
}

#[test]
fn a_late_event_is_found_though_no_pose_differs() {
    let explanation = explain(waving(), misreading("/animations/0/events/0/time", 0.7));
    assert_eq!(explanation.step, 25);
    assert_sole_origin(&explanation, Culprit::Field("events".into()), "events");
}

#[test]
fn a_key_missed_by_the_last_bit_is_laid_on_the_clock() {
    let calls = json!([{ "call": "play", "animation": "wave", "loop": true },
        { "call": "advance", "dt": 0.41, "steps": 1 }, { "call": "sample" }]);
    let case = json!({ "name": "case", "kind": "calls", "calls": calls });
    let late = explain(case.clone(), misreading("/animations/0/events/0/time", 0.41_f64.next_up()));
    assert!(late.origins[0].signs.contains(&"track.time"));
    assert!(explain(case, misreading("/skeleton/bones/2/x", 301)).origins[0].signs.is_empty());
}

#[test]
fn errors_of_arithmetic_are_told_from_those_of_formulas() {
    let signs = |miswrite| {
        explain_at(Level::Exact, false, waving(), miswriting(miswrite)).origins[0].signs.clone()
    };
    fn change(sample: &mut Value, by: fn(f64) -> Value) {
        sample["bones"][1][0] = by(sample["bones"][1][0].as_f64().unwrap());
    }
    assert!(signs(|it| change(it, |a| a.next_up().into())).contains(&"number.sin-cos"));
    assert_eq!(signs(|it| change(it, |a| f64::from(a as f32).into())), ["number.double"]);
    assert!(signs(|it| change(it, |a| (a + 0.1).into())).is_empty());
}

#[test]
fn any_misshapen_sample_is_explained_and_drawn() {
    fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
        match value {
            Value::Array(items) => {
                items.iter().take(1).for_each(|it| pointers(it, format!("{at}/0"), all))
            }
            Value::Object(fields) => {
                fields.iter().for_each(|(key, it)| pointers(it, format!("{at}/{key}"), all))
            }
            _ => {}
        }
        all.push(at);
    }
    with_case(moody(), |case| {
        let (expected, mut all) = (case.expected().unwrap(), Vec::new());
        pointers(expected[1].value(), String::new(), &mut all);
        for pointer in all {
            for wrong in [json!("\u{1b}"), json!([[1]]), json!({ "a": 1 }), json!(1e308)] {
                let mut actual = expected.clone();
                actual[1].edit(|it| *it.pointer_mut(&pointer).unwrap() = wrong);
                let inquiry = Inquiry { narrow: false, survey: false, poses: Some(1000) };
                let result = judge::in_dump(case, actual, true, Level::Exact, inquiry).unwrap();
                let divergence = result.divergence().unwrap();
                assert!(!divergence.explanation.lines().concat().contains('\u{1b}'));
                assert!(divergence.poses.is_some(), "{pointer}");
            }
        }
    });
}
