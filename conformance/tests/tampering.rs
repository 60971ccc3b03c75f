//! Any single change to a sample beyond the tolerances fails a run, in whatever case, sample and field.

use std::time::Duration;

use openbone_harness::check::{Status, check_case};
use openbone_harness::compare::Level;
use openbone_harness::port::{Builtin, Load, Port, PortError, PortInfo};
use openbone_harness::recording::{Call, Sample};
use openbone_harness::suite::SuiteCase;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::{Value, json};

/// More than the widest tolerance, which is that of a particle's vertex.
const BEYOND: f64 = 0.011;

/// Our runtime, with one value in one of its samples replaced, or left out for `None`.
struct Tampered {
    port: Builtin,
    samples_before: Option<usize>,
    pointer: String,
    value: Option<Value>,
}

impl Port for Tampered {
    fn info(&self) -> &PortInfo {
        self.port.info()
    }

    fn load(&mut self, load: &Load<'_>) -> Result<(), PortError> {
        self.port.load(load)
    }

    fn call(&mut self, call: &Call) -> Result<(), PortError> {
        self.port.call(call)
    }

    fn sample(&mut self) -> Result<Sample, PortError> {
        let mut sample = self.port.sample()?;
        if self.samples_before == Some(0) {
            let (parent, last) = self.pointer.rsplit_once('/').unwrap();
            sample.edit(|it| match (&self.value, it.pointer_mut(parent).unwrap()) {
                (Some(value), parent) => {
                    parent.pointer_mut(&format!("/{last}")).unwrap().clone_from(value)
                }
                (None, Value::Array(items)) => drop(items.remove(last.parse().unwrap())),
                (None, fields) => drop(
                    fields
                        .as_object_mut()
                        .unwrap()
                        .remove(&last.replace("~1", "/").replace("~0", "~")),
                ),
            });
        }
        self.samples_before = self.samples_before.and_then(|count| count.checked_sub(1));
        Ok(sample)
    }

    fn bench(&mut self, dt: f64, frames: usize) -> Result<Duration, PortError> {
        self.port.bench(dt, frames)
    }
}

/// Goes down a sample by one choice a level, so that a small field is as likely as a large one.
fn descend<'a>(mut value: &'a Value, choices: &[Index]) -> (String, &'a Value) {
    let mut pointer = String::new();
    for choice in choices {
        let children: Vec<(String, &Value)> = match value {
            Value::Array(items) => {
                items.iter().enumerate().map(|(at, it)| (at.to_string(), it)).collect()
            }
            Value::Object(fields) => fields.iter().map(|(key, it)| (key.clone(), it)).collect(),
            _ => Vec::new(),
        };
        // The harness supplies the time, and renames the ids of sounds.
        let children =
            Vec::from_iter(children.into_iter().filter(|(key, _)| key != "t" && key != "id"));
        let Some((key, child)) = (!children.is_empty()).then(|| choice.get(&children)) else {
            break;
        };
        pointer += &format!("/{}", key.replace('~', "~0").replace('/', "~1"));
        value = child;
    }
    (pointer, value)
}

/// What to put in a value's place. A number that is ill-conditioned may be any other, so `is_stable` rules those out.
fn changes(value: &Value, is_stable: bool) -> Vec<Option<Value>> {
    let mut others = vec![json!({ "a": 1 }), json!([value])];
    if is_stable {
        others.extend([json!(null), json!("garbage"), json!("NaN"), json!(true), json!([])]);
        let by = value.as_f64().map(|number| (number, BEYOND.max(number.abs() * 1e-5)));
        others.extend(
            by.into_iter().flat_map(|(number, by)| [json!(number + by), json!(number - by)]),
        );
    } else if value.is_number() {
        others.extend([json!(null), json!("garbage"), json!(1e30)]);
    }
    others
        .into_iter()
        .filter(|other| other != value)
        .map(Some)
        .chain(is_stable.then_some(None))
        .collect()
}

fn assert_tampering_fails(cases: &[SuiteCase], is_stable: bool, runs: u32) {
    let config = ProptestConfig {
        cases: runs,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let choices = (any::<[Index; 3]>(), prop::collection::vec(any::<Index>(), 1..12));
    let property = |([case, sample, change], path): ([Index; 3], Vec<Index>)| {
        let case = case.get(cases);
        let expected = case.open().expected().unwrap();
        let index = sample.index(expected.len());
        let (pointer, value) = descend(expected[index].value(), &path);
        let value = change.get(&changes(value, is_stable)).clone();
        let mut port =
            Tampered { port: Builtin::new(), samples_before: Some(index), pointer, value };
        let status = check_case(case, &mut port, Level::Tolerance).unwrap().status;
        prop_assert_eq!(
            status,
            Status::Failed,
            "{}: {} as {:?}",
            case.id(),
            port.pointer,
            port.value
        );
        Ok(())
    };
    TestRunner::new(config).run(&choices, property).unwrap();
}

/// The cases that take samples: those that are not ill-conditioned, and those that are.
fn cases() -> (Vec<SuiteCase>, Vec<SuiteCase>) {
    let suite = openbone_conformance::suite();
    let is_stable = |case: &SuiteCase| {
        !suite.ill_conditioned().unwrap().contains(&format!(
            "{}::{}",
            case.id().file,
            case.id().case
        ))
    };
    suite
        .cases()
        .unwrap()
        .into_iter()
        .filter(|case| !case.plan().only_refuses())
        .partition(is_stable)
}

#[test]
fn any_change_fails_a_case() {
    assert_tampering_fails(&cases().0, true, 3000);
}

#[test]
fn an_ill_conditioned_case_excuses_no_change_that_is_unlike_rounding() {
    assert_tampering_fails(&cases().1, false, 8);
}
