//! Small documents that take up the rules of one computation one at a time.
//!
//! Every case that shows physics goes through its clock, its spring and its translation, so the suite's passes and
//! failures cannot tell those apart. A ladder starts with all of them at neutral values, and each rung brings one into
//! play. The first rung on which a port differs from our runtime points at its rule.
//!
//! In `ladders/`, a rung is its rules, between spaces, and its changes to the rung before. A change replaces the
//! `calls` or the `queries`, or sets fields of the object that has its key as an id or lies under that key. The first
//! rung changes the scenario of `blank.json`, which also has the fields that an object may leave out.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Diagnosis, Pair, Purpose, Trace, Trial};
use crate::compare::Level;
use crate::conditioning::LIBRARIES;
use crate::feature;
use crate::generate::Scenario;
use crate::judge::Inquiry;
use crate::plan::Plan;
use crate::port::{Builtin, Launcher, PortInfo};
use crate::result::SymptomKind;

const FILES: [&str; 5] = [
    include_str!("ladders/poses.json"),
    include_str!("ladders/animations.json"),
    include_str!("ladders/constraints.json"),
    include_str!("ladders/particles.json"),
    include_str!("ladders/machines.json"),
];

type Fields = Map<String, Value>;

struct Rung {
    /// Those that it brings into play. There are several where none shows without the others.
    rules: Vec<&'static str>,
    scenario: Scenario,
}

#[derive(Deserialize)]
struct Blank {
    scenario: Fields,
    /// By the key of their list.
    items: BTreeMap<String, Fields>,
    /// By their type.
    attachments: BTreeMap<String, Fields>,
}

impl Diagnosis {
    /// Has the port climb each ladder that has a rule under suspicion, up to the first rung that it fails.
    pub fn climb(&mut self, launcher: &Launcher<'_>, level: Level) {
        let (suspected, mut kept) = (self.spectrum.suspected_rules(), None);
        let is_telling = |rung: &Rung| rung.rules.iter().any(|id| suspected.contains(id));
        let inquiry = Inquiry { narrow: true, survey: true, poses: None };
        for rungs in all() {
            let height = rungs.iter().rposition(is_telling).map_or(0, |top| top + 1);
            for Rung { rules, scenario } in &rungs[..height] {
                let Ok(suspect) = launcher.running(&mut kept) else { return };
                let calls = scenario.calls();
                if lacks_something(suspect.info(), scenario) {
                    break;
                }
                let mut pair = Pair { authority: &mut Builtin::new(), suspect, level };
                let purpose = Purpose { rules: rules.clone(), is_witness: true, is_rung: true };
                let trace = |steps| scenario.with_load(true, |load| Trace::of(load, steps));
                let symptom = match pair.trial(scenario, LIBRARIES, inquiry) {
                    Trial::Agreed => {
                        self.spectrum.add_pass(&trace(&calls), &purpose);
                        continue;
                    }
                    Trial::Failed(failure, _) => failure.fault.ok(),
                    _ => None,
                };
                let Some(symptom) = symptom else { break };
                let traces = [&trace(&symptom.steps), &trace(&calls)];
                self.spectrum.add_failure(self.sizes.len(), &symptom, traces, purpose);
                self.sizes.push(0);
                // Each further one could hang too.
                if symptom.kind == SymptomKind::Hangs {
                    return;
                }
                break;
            }
        }
    }
}

fn lacks_something(port: &PortInfo, scenario: &Scenario) -> bool {
    let plan = Plan::from_calls(scenario.calls());
    let features = scenario.with_load(true, |load| {
        feature::of_case(&feature::of_document(load.document), &plan, load)
    });
    feature::lacking(port, &features, &plan).is_some()
}

/// Every ladder, from its lowest rung.
fn all() -> &'static [Vec<Rung>] {
    static ALL: LazyLock<Vec<Vec<Rung>>> = LazyLock::new(|| {
        let blank: Blank =
            serde_json::from_str(include_str!("ladders/blank.json")).expect("a test reads it");
        let read = |file| -> BTreeMap<&str, Vec<(&'static str, Fields)>> {
            serde_json::from_str(file).expect("a test reads it")
        };
        FILES.into_iter().flat_map(read).map(|(_, rungs)| blank.ladder(rungs)).collect()
    });
    &ALL
}

impl Blank {
    fn ladder(&self, rungs: Vec<(&'static str, Fields)>) -> Vec<Rung> {
        let mut tree = Value::from(self.scenario.clone());
        let rung = |(rules, changes): (&'static str, Fields)| {
            for (key, change) in changes {
                match change {
                    Value::Object(fields) if key != "queries" => {
                        find(&mut tree, &key).expect("a test reads it").extend(fields);
                    }
                    change => tree[key] = change,
                }
            }
            let mut tree = tree.clone();
            self.fill(&mut tree["document"], "document");
            Rung { rules: rules.split(' ').collect(), scenario: Scenario::from_tree(tree) }
        };
        rungs.into_iter().map(rung).collect()
    }

    /// Adds the fields that are left out of what lies under `key`. A name is the id.
    fn fill(&self, value: &mut Value, key: &str) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.fill(item, key)),
            Value::Object(fields) => {
                let kind = fields.get("type").and_then(Value::as_str);
                let usual = self.items.get(key).or_else(|| self.attachments.get(kind?));
                let is_named = usual.is_some() && !["timelines", "transitions"].contains(&key);
                if let Some(id) = fields.get("id").filter(|_| is_named).cloned() {
                    fields.insert("name".into(), id);
                }
                for (key, usual) in usual.into_iter().flatten() {
                    fields.entry(key).or_insert_with(|| usual.clone());
                }
                fields.iter_mut().for_each(|(key, field)| self.fill(field, key));
            }
            _ => {}
        }
    }
}

/// The first object that has this id or lies under this key.
fn find<'a>(value: &'a mut Value, name: &str) -> Option<&'a mut Fields> {
    match value {
        Value::Array(items) => items.iter_mut().find_map(|item| find(item, name)),
        Value::Object(fields) => match fields.get("id").is_some_and(|id| id == name) {
            true => Some(fields),
            false => fields.iter_mut().find_map(|(key, field)| match key == name {
                true => field.as_object_mut(),
                false => find(field, name),
            }),
        },
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::result::Tier;

    #[test]
    fn every_rung_is_an_ordinary_scenario_that_exercises_its_rules() {
        for Rung { rules, scenario } in all().iter().flatten() {
            assert!(scenario.play(&mut Builtin::new()).is_ok(), "{scenario:?}");
            let trace = scenario.with_load(true, |load| Trace::of(load, &scenario.calls()));
            assert_eq!(trace.tier(), Tier::Ordinary, "{scenario:?}");
            for &rule in rules {
                assert!(trace.sites().any(|site| site.rule() == rule), "{rule}: {scenario:?}");
            }
        }
    }
}
