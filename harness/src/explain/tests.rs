//! Each test gives a port one known mistake, and checks that the explanation points at it.

use std::fs;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Culprit, Explanation, narrow};
use crate::check::{CaseResult, check_case};
use crate::compare::Level;
use crate::port::{Builtin, Load, Port, PortError, PortInfo};
use crate::record::record;
use crate::recording::{Call, Recording, Sample};
use crate::suite::Suite;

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
        (self.miswrite)(&mut sample.0);
        Ok(sample)
    }

    fn bench(&mut self, dt: f64, frames: usize) -> Result<Duration, PortError> {
        self.port.bench(dt, frames)
    }
}

fn failure(case: Value, port: &mut dyn Port, level: Level) -> CaseResult {
    let header = json!({ "document": "doll.obone", "precision": "exact", "detail": true, "sampleEvery": 30, "cases": [case] });
    let mut recording = Recording::from_bytes(header.to_string().as_bytes()).unwrap();
    let (folder, document) = (TempDir::new().unwrap(), document().to_string());
    record(&mut recording, document.as_bytes(), &mut Builtin::new()).unwrap();
    fs::write(folder.path().join("doll.obone"), document).unwrap();
    fs::write(folder.path().join("doll.json"), recording.to_json()).unwrap();
    check_case(&Suite::open(folder.path()).unwrap().cases().unwrap()[0], port, level).unwrap()
}

fn explain(case: Value, mut port: Wrong) -> Explanation {
    let mut result = failure(case, &mut port, Level::Tolerance);
    narrow(&mut result, &mut port);
    Explanation::of(&result).unwrap()
}

#[track_caller]
fn assert_sole_cause(explanation: &Explanation, culprit: Culprit, rule: &str) {
    let causes = explanation.causes.iter().map(|it| (&it.culprit, it.rules.first().copied()));
    assert_eq!(Vec::from_iter(causes), [(&culprit, Some(rule))], "{:#?}", explanation.lines());
}

#[test]
fn a_wrong_curve_is_narrowed_to_its_step_and_bone() {
    let explanation =
        explain(waving(), misreading("/animations/0/timelines/0/keys/1/curve", "linear"));
    // The key at 3.11 s is passed in step 187; the samples around it are those of steps 180 and 210.
    assert_eq!(explanation.step, 187);
    assert_sole_cause(&explanation, Culprit::Bone(SHOULDER), "timeline.bezier");
    insta::assert_snapshot!(explanation.lines().join("\n"));
}

#[test]
fn without_a_replay_the_step_is_that_of_the_sample() {
    let mut port = misreading("/animations/0/timelines/0/keys/1/curve", "linear");
    let explanation = Explanation::of(&failure(waving(), &mut port, Level::Tolerance)).unwrap();
    assert_eq!(explanation.step, 210);
    assert_sole_cause(&explanation, Culprit::Bone(SHOULDER), "timeline.bezier");
}

#[test]
fn a_bone_within_the_tolerances_is_blamed_for_what_it_levers() {
    let explanation = explain(waving(), misreading("/skeleton/bones/1/shearX", 0.001));
    assert_eq!(explanation.causes.len(), 1);
    assert_eq!(explanation.causes[0].culprit, Culprit::Bone(SHOULDER));
    assert!(explanation.lines().iter().any(|line| line.contains("within the tolerances")));
}

#[test]
fn a_child_of_a_right_parent_is_blamed_itself() {
    let explanation = explain(waving(), misreading("/skeleton/bones/2/x", 301));
    assert_sole_cause(&explanation, Culprit::Bone(HAND), "bone.world");
}

#[test]
fn a_wrong_target_is_blamed_before_the_bone_that_follows_it() {
    let explanation = explain(waving(), misreading("/skeleton/bones/4/y", 20));
    assert_sole_cause(&explanation, Culprit::Bone(GAZE), "bone.world");
}

#[test]
fn a_constraint_with_a_right_target_is_blamed() {
    let explanation = explain(waving(), misreading("/skeleton/ik/0/mix", 0.5));
    assert_sole_cause(&explanation, Culprit::Bone(EYE), "ik.one-bone.aim");
}

#[test]
fn a_wrong_state_comes_before_its_pose() {
    let explanation = explain(
        moody(),
        misreading("/stateMachines/0/layers/0/transitions/0/conditions/0/op", "<"),
    );
    assert_sole_cause(&explanation, Culprit::Field("states.arm".into()), "transition.conditions");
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
    assert_sole_cause(
        &explain(waving(), misreading("/skeleton/slots/0/color", "#f00")),
        glove(),
        "document.color",
    );
    let hidden = misreading("/skeleton/slots/0/attachment", Value::Null);
    assert_sole_cause(&explain(waving(), hidden), glove(), "slot.setup");
    let wide = misreading("/skeleton/skins/0/attachments/glove/part/width", 9);
    assert_sole_cause(&explain(waving(), wide), glove(), "region.quad");
    let reversed = miswriting(|sample| sample["draw"].as_array_mut().unwrap().reverse());
    assert_sole_cause(&explain(waving(), reversed), glove(), "draw.order");
}

#[test]
fn a_late_event_is_found_though_no_pose_differs() {
    let explanation = explain(waving(), misreading("/animations/0/events/0/time", 0.7));
    assert_eq!(explanation.step, 25);
    assert_sole_cause(&explanation, Culprit::Field("events".into()), "event.crossing");
}

#[test]
fn a_key_missed_by_the_last_bit_is_laid_on_the_clock() {
    let calls = json!([{ "call": "play", "animation": "wave", "loop": true },
        { "call": "advance", "dt": 0.41, "steps": 1 }, { "call": "sample" }]);
    let case = json!({ "name": "case", "kind": "calls", "calls": calls });
    let late = explain(case.clone(), misreading("/animations/0/events/0/time", 0.41_f64.next_up()));
    assert_sole_cause(&late, Culprit::Field("events".into()), "track.time");
    let moved = explain(case, misreading("/skeleton/bones/2/x", 301));
    assert_sole_cause(&moved, Culprit::Bone(HAND), "bone.world");
}

#[test]
fn errors_of_arithmetic_are_told_from_those_of_formulas() {
    let rule_for = |miswrite| {
        let result = failure(waving(), &mut miswriting(miswrite), Level::Exact);
        Explanation::of(&result).unwrap().causes[0].rules[0]
    };
    fn change(sample: &mut Value, by: fn(f64) -> Value) {
        sample["bones"][1][0] = by(sample["bones"][1][0].as_f64().unwrap());
    }
    assert_eq!(rule_for(|it| change(it, |a| a.next_up().into())), "number.sin-cos");
    assert_eq!(rule_for(|it| change(it, |a| f64::from(a as f32).into())), "number.double");
    assert_eq!(rule_for(|it| change(it, |_| "NaN".into())), "number.non-finite");
}

#[test]
fn a_port_that_is_right_the_second_time_is_told_so() {
    let mut result =
        failure(waving(), &mut misreading("/skeleton/bones/2/x", 301), Level::Tolerance);
    narrow(&mut result, &mut Builtin::new());
    let lines = Explanation::of(&result).unwrap().lines();
    assert!(lines.iter().any(|line| line.contains("keeps state between cases")), "{lines:#?}");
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
    let result = failure(moody(), &mut misreading("/skeleton/bones/2/x", 301), Level::Exact);
    let (expected, mut all) = (result.divergence.clone().unwrap().expected, Vec::new());
    pointers(&expected[1].0, String::new(), &mut all);
    for pointer in all {
        for wrong in [json!("\u{1b}"), json!([[1]]), json!({ "a": 1 }), json!(1e308)] {
            let mut result = result.clone();
            let divergence = result.divergence.as_mut().unwrap();
            divergence.actual.clone_from(&expected);
            *divergence.actual[1].0.pointer_mut(&pointer).unwrap() = wrong;
            divergence.differences =
                crate::compare::compare(&expected, &divergence.actual, Level::Exact).differences;
            let explanation = Explanation::of(&result).unwrap();
            assert!(
                !explanation.causes.is_empty() && !explanation.lines().concat().contains('\u{1b}')
            );
            let report = crate::report::Report::new(
                PortInfo::new("port"),
                Level::Exact,
                vec![result],
                Duration::ZERO,
            );
            assert!(report.to_html().contains("\"frames\":[{"), "{pointer}");
        }
    }
}

#[test]
fn every_rule_that_can_be_named_exists() {
    let sources = [
        include_str!("bones.rs"),
        include_str!("influence.rs"),
        include_str!("machine.rs"),
        include_str!("playing.rs"),
        include_str!("rules.rs"),
        include_str!("slots.rs"),
    ];
    let is_id = |text: &&str| {
        text.starts_with(char::is_lowercase)
            && text.contains('.')
            && text.chars().all(|it| it.is_ascii_alphanumeric() || it == '.' || it == '-')
    };
    let ids = Vec::from_iter(sources.iter().flat_map(|source| source.split('"')).filter(is_id));
    let unknown = Vec::from_iter(ids.iter().filter(|id| openbone_spec::rule(id).is_none()));
    assert!(ids.len() > 100 && unknown.is_empty(), "{unknown:?} of {}", ids.len());
}
