//! Hunting and shrinking, in ports that are our runtime with a fault laid over it.

use std::collections::BTreeSet;
use std::num::NonZeroU64;
use std::time::Duration;

use openbone_harness::check::{Status, check_case};
use openbone_harness::compare::Level;
use openbone_harness::feature::{self, FEATURES};
use openbone_harness::generate::scenarios;
use openbone_harness::hunt::{Finding, Hunt, Outcome};
use openbone_harness::port::{Builtin, Load, Port, PortError, PortInfo, Probed};
use openbone_harness::recording::{Call, Sample};
use openbone_harness::suite::Suite;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

/// Our runtime, with each call changed on its way in.
struct Faulty {
    runtime: Builtin,
    info: PortInfo,
    fault: fn(&mut Builtin, &Call) -> Result<(), PortError>,
}

impl Faulty {
    fn new(fault: fn(&mut Builtin, &Call) -> Result<(), PortError>) -> Self {
        Self { runtime: Builtin::new(), info: PortInfo::new("faulty"), fault }
    }
}

impl Port for Faulty {
    fn info(&self) -> &PortInfo {
        &self.info
    }

    fn load(&mut self, load: &Load<'_>) -> Result<(), PortError> {
        let needed = feature::of_document(load.document);
        assert!(needed.iter().all(|name| self.info.has_feature(name)), "sent {needed:?}");
        self.runtime.load(load)
    }

    fn call(&mut self, call: &Call) -> Result<(), PortError> {
        (self.fault)(&mut self.runtime, call)
    }

    fn sample(&mut self) -> Result<Sample, PortError> {
        self.runtime.sample()
    }

    fn bench(&mut self, dt: f64, frames: usize) -> Result<Duration, PortError> {
        self.runtime.bench(dt, frames)
    }
}

fn outcomes(port: &mut dyn Port, level: Level, count: u64) -> Vec<Outcome> {
    let mut builtin = Builtin::new();
    let mut hunt = Hunt::new(&mut builtin, port, 0, level);
    let mut outcomes = Vec::new();
    for number in 1..=count {
        outcomes.push(hunt.try_document(number, &mut |_| {}));
        if matches!(outcomes.last(), Some(Outcome::Found(_))) {
            break;
        }
    }
    outcomes
}

fn first_finding(port: &mut dyn Port) -> Finding {
    match outcomes(port, Level::Exact, 300).pop() {
        Some(Outcome::Found(finding)) => *finding,
        other => panic!("nothing found: {other:?}"),
    }
}

fn call_names(finding: &Finding) -> Vec<&str> {
    finding.scenario.calls().iter().map(|step| step.call.name()).collect()
}

#[test]
fn a_finding_holds_only_what_the_fault_needs_and_is_a_case_that_catches_it() {
    let mut port = Faulty::new(|runtime, call| match *call {
        Call::Place { x, y, scale_x, .. } => {
            runtime.call(&Call::Place { x, y, scale_x, scale_y: scale_x })
        }
        _ => runtime.call(call),
    });
    let finding = first_finding(&mut port);
    assert_eq!(call_names(&finding), ["place", "advance", "sample"]);
    let document = finding.scenario.document();
    assert_eq!(finding.scenario.bone_count(), 1);
    for list in [&document["skeleton"]["slots"], &document["animations"], &document["images"]] {
        assert_eq!(*list, json!([]));
    }

    let folder = tempfile::tempdir().unwrap();
    for (path, bytes) in finding.files() {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    let case = &Suite::open(folder.path()).unwrap().cases().unwrap()[0];
    assert_eq!(case.recording().recorded_by.as_deref(), Some(Builtin::NAME));
    assert_eq!(check_case(case, &mut port, Level::Exact).unwrap().status, Status::Failed);
    assert_eq!(check_case(case, &mut Builtin::new(), Level::Exact).unwrap().status, Status::Passed);
}

#[test]
fn a_crash_is_shrunk_too() {
    let finding = first_finding(&mut Faulty::new(|runtime, call| match call {
        Call::ClearTrack { .. } => Err(PortError::Crashed("on purpose".into())),
        _ => runtime.call(call),
    }));
    assert_eq!(BTreeSet::from_iter(call_names(&finding)), BTreeSet::from(["clearTrack", "sample"]));
    assert_eq!(finding.scenario.bone_count(), 1);
}

#[test]
fn another_maths_library_is_found_by_bits_and_not_at_the_tolerances() {
    let library = || Probed::with_library(NonZeroU64::MAX);
    assert!(first_finding(&mut library()).scenario.bone_count() <= 3);
    for outcome in outcomes(&mut library(), Level::Tolerance, 60) {
        assert!(matches!(outcome, Outcome::Agreed | Outcome::IllConditioned), "{outcome:?}");
    }
}

#[test]
fn a_partial_port_gets_only_what_it_supports() {
    let mut port = Faulty::new(|runtime, call| {
        assert!(["advance", "play"].contains(&call.name()), "sent {call:?}");
        runtime.call(call)
    });
    port.info.features = Some(["shapes", "ik"].map(String::from).into());
    port.info.calls = Some(["advance", "play"].map(String::from).into());
    assert!(
        outcomes(&mut port, Level::Exact, 25)
            .iter()
            .all(|outcome| matches!(outcome, Outcome::Agreed))
    );
}

#[test]
fn the_scenarios_use_every_feature_call_and_timeline() {
    let mut runner = TestRunner::deterministic();
    let (mut features, mut calls, mut timelines) =
        (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for _ in 0..300 {
        let scenario = scenarios().new_tree(&mut runner).unwrap().current();
        features.extend(feature::of_document(&scenario.document_file()));
        features.extend(scenario.queries().map(|_| "queries"));
        calls.extend(scenario.calls().iter().map(|step| step.call.name()));
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let all = list(&scenario.document()["animations"])
            .into_iter()
            .flat_map(|it| list(&it["timelines"]));
        timelines
            .extend(all.map(|timeline| format!("{} {}", timeline["target"], timeline["property"])));
    }
    assert_eq!(
        FEATURES.iter().filter(|name| !features.contains(*name)).collect::<Vec<_>>(),
        [&"detail", &"binary"]
    );
    assert_eq!(calls.len(), 18, "{calls:?}");
    // 8 of bones, 3 of slots, 22 of constraints, 2 of particles, and deform, sequence and draw order.
    assert_eq!(timelines.len(), 38, "{timelines:?}");
}
