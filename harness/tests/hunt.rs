//! Hunting and shrinking, in ports that are our runtime with a fault laid over it.

use std::collections::BTreeSet;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use openbone_harness::check::{self, Blame, Breach, KnownFailures, Status, check_case};
use openbone_harness::compare::Level;
use openbone_harness::feature::{self, FEATURES};
use openbone_harness::generate::{Scenario, scenarios};
use openbone_harness::hunt::{self, Finding, Keeper, Options};
use openbone_harness::port::{Builtin, Load, Port, PortError, PortInfo, PortSpec, Probed};
use openbone_harness::recording::{Call, Sample};
use openbone_harness::report::{Documents, Report};
use openbone_harness::suite::FileError;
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

/// Keeps findings in a temporary folder.
struct Kept {
    folder: tempfile::TempDir,
    scenarios: Mutex<Vec<Scenario>>,
}

impl Keeper for Kept {
    fn keep(&self, finding: &Finding) -> Result<PathBuf, FileError> {
        self.scenarios.lock().unwrap().push(finding.scenario.clone());
        let [_, recording] = finding.files(&finding.name).map(|(path, bytes)| {
            let path = self.folder.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(&path, bytes).unwrap();
            path
        });
        Ok(recording)
    }
}

struct Hunted {
    report: Report,
    documents: Documents,
    findings: Vec<Scenario>,
    _folder: tempfile::TempDir,
}

impl Hunted {
    fn blames(&self) -> Vec<Blame> {
        self.report.causes().iter().map(|cause| cause.blame).collect()
    }
}

fn options(level: Level, count: u64) -> Options {
    let mut options = Options::new(check::Options::new(level));
    options.count = count.try_into().unwrap();
    options
}

fn hunt(port: fn() -> Box<dyn Port>, options: &Options) -> Hunted {
    let kept = Kept { folder: tempfile::tempdir().unwrap(), scenarios: Mutex::default() };
    let report = hunt::run(&PortSpec::Builtin, &PortSpec::Linked(port), options, &kept).unwrap();
    let (documents, findings) =
        (report.documents.clone().unwrap(), kept.scenarios.into_inner().unwrap());
    Hunted { report, documents, findings, _folder: kept.folder }
}

fn rule(id: &str) -> Blame {
    Blame::Rule(openbone_spec::rule(id).unwrap())
}

fn call_names(scenario: &Scenario) -> Vec<&str> {
    scenario.calls().iter().map(|step| step.call.name()).collect()
}

fn misplacing() -> Box<dyn Port> {
    Box::new(Faulty::new(|runtime, call| match *call {
        Call::Place { x, y, scale_x, .. } => {
            runtime.call(&Call::Place { x, y, scale_x, scale_y: scale_x })
        }
        _ => runtime.call(call),
    }))
}

#[test]
fn one_fault_gives_one_finding_that_holds_only_what_it_needs() {
    let hunted = hunt(misplacing, &options(Level::Exact, 100));
    assert_eq!(hunted.blames(), [rule("bone.placement")]);
    assert!(hunted.documents.disagreed > 3 && !hunted.report.is_success());
    let [finding] = &hunted.findings[..] else { panic!("{:?}", hunted.findings) };
    assert_eq!(call_names(finding), ["place", "advance", "sample"]);
    let document = finding.document();
    assert_eq!(finding.bone_count(), 1);
    for list in [&document["skeleton"]["slots"], &document["animations"], &document["images"]] {
        assert_eq!(*list, json!([]));
    }

    let case = &hunted.report.results[0].case;
    assert_eq!(case.recording().recorded_by.as_deref(), Some(Builtin::NAME));
    assert_eq!(check_case(case, &mut *misplacing(), Level::Exact).unwrap().status, Status::Failed);
    assert_eq!(check_case(case, &mut Builtin::new(), Level::Exact).unwrap().status, Status::Passed);
}

#[test]
fn a_known_cause_is_passed_over() {
    let mut options = options(Level::Exact, 100);
    options.check.known_failures = KnownFailures::from_bytes(b"bone.placement", &[]).unwrap();
    options.check.jobs = 2.try_into().unwrap();
    let hunted = hunt(misplacing, &options);
    assert!(hunted.report.is_success() && hunted.findings.is_empty() && hunted.documents.known > 3);
}

#[test]
fn a_crash_is_shrunk_too() {
    let crashing = || -> Box<dyn Port> {
        Box::new(Faulty::new(|runtime, call| match call {
            Call::ClearTrack { .. } => Err(PortError::Crashed("on purpose".into())),
            _ => runtime.call(call),
        }))
    };
    let finding = &hunt(crashing, &options(Level::Exact, 100)).findings[0];
    assert_eq!(BTreeSet::from_iter(call_names(finding)), BTreeSet::from(["clearTrack", "sample"]));
    assert_eq!(finding.bone_count(), 1);
}

#[test]
fn a_single_timeout_is_shown_as_itself() {
    let stalling = || -> Box<dyn Port> {
        static CALLS: AtomicUsize = AtomicUsize::new(0);
        Box::new(Faulty::new(|runtime, call| match CALLS.fetch_add(1, Ordering::Relaxed) {
            100 => Err(PortError::TimedOut("the port timed out".into())),
            _ => runtime.call(call),
        }))
    };
    let hunted = hunt(stalling, &options(Level::Exact, 20));
    assert_eq!(hunted.blames(), [Blame::Breach(Breach::Unrepeatable)]);
    assert!(
        hunted.report.to_text(false).contains("the port timed out") && !hunted.report.is_success()
    );
}

#[test]
fn carried_state_is_named_once_it_has_been_seen() {
    /// Has its second instance a little to the right.
    struct Drifting(Builtin, f64);

    impl Port for Drifting {
        fn info(&self) -> &PortInfo {
            self.0.info()
        }

        fn load(&mut self, load: &Load<'_>) -> Result<(), PortError> {
            self.1 += 1.0;
            self.0.load(load)
        }

        fn call(&mut self, call: &Call) -> Result<(), PortError> {
            self.0.call(call)
        }

        fn sample(&mut self) -> Result<Sample, PortError> {
            let mut sample = self.0.sample()?;
            if self.1 > 1.0 {
                sample.edit(|it| it["bones"][0][4] = 12_345.into());
            }
            Ok(sample)
        }

        fn bench(&mut self, dt: f64, frames: usize) -> Result<Duration, PortError> {
            self.0.bench(dt, frames)
        }
    }
    let hunted = hunt(|| Box::new(Drifting(Builtin::new(), 0.0)), &options(Level::Exact, 12));
    assert_eq!(hunted.blames(), [Blame::Breach(Breach::CarriedState)]);
}

#[test]
fn another_maths_library_is_found_by_bits_and_not_at_the_tolerances() {
    // No library that the harness imitates is this one.
    let library = || -> Box<dyn Port> { Box::new(Probed::with_library(NonZeroU64::MAX)) };
    let mut by_bits = options(Level::Exact, 10);
    by_bits.max_findings = 1.try_into().unwrap();
    assert!(hunt(library, &by_bits).findings[0].bone_count() <= 3);
    let report = hunt(library, &options(Level::Tolerance, 60)).report;
    assert!(report.is_success(), "{}", report.to_text(true));
}

#[test]
fn a_partial_port_gets_only_what_it_supports() {
    let partial = || -> Box<dyn Port> {
        let mut port = Faulty::new(|runtime, call| {
            assert!(["advance", "play"].contains(&call.name()), "sent {call:?}");
            runtime.call(call)
        });
        port.info.features = Some(["shapes", "ik", "text"].map(String::from).into());
        port.info.calls = Some(["advance", "play", "place"].map(String::from).into());
        port.info.without = ["text", "place"].map(String::from).into();
        Box::new(port)
    };
    assert_eq!(hunt(partial, &options(Level::Exact, 25)).documents.agreed, 25);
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

#[test]
fn a_call_that_always_breaks_is_one_cause_whatever_else_its_documents_have() {
    let port = || -> Box<dyn Port> {
        Box::new(Faulty::new(|runtime, call| match call {
            Call::Place { .. } => Err(PortError::TimedOut("no reply".into())),
            _ => runtime.call(call),
        }))
    };
    assert_eq!(hunt(port, &options(Level::Tolerance, 100)).blames(), [rule("bone.placement")]);
}
