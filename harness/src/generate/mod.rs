//! proptest strategies for valid documents and the calls that play them.
//!
//! Each [`Scenario`] uses a random subset of the format's features, so that no feature always hides behind another.
//! About half of them also hold degenerate values that the reference plays all the same: zero scales, coincident
//! bones, unsorted keys, dangling references, repeated ids, awkward names, steps that are negative or very long.
//!
//! ```
//! use openbone_harness::generate::scenarios;
//! use openbone_runtime::Document;
//! use proptest::test_runner::{Config, TestRunner};
//!
//! TestRunner::new(Config::with_cases(4))
//!     .run(&scenarios(), |scenario| {
//!         Document::from_value(scenario.document())?;
//!         Ok(())
//!     })
//!     .unwrap();
//! ```

mod animation;
mod assets;
mod attachment;
mod calls;
mod cast;
mod constraint;
mod dice;
mod edit;
mod machine;
mod mend;
mod script;
mod shrink;
mod skeleton;
mod tangle;
#[cfg(test)]
mod tests;

use std::fmt;

use openbone_words::counted;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::json::object;
use crate::plan::{Plan, PlayError};
use crate::port::{Load, Port, PortInfo};
use crate::recording::{Call, Queries, Sample, Step};
use cast::Cast;
use dice::Dice;
use shrink::Shrinker;

/// A document, the host's calls on it, and the bounds queries to answer in every sample.
#[derive(Clone, PartialEq)]
pub struct Scenario {
    /// An object of `document`, `calls` and, optionally, `queries`: one tree, so that an edit can reach all three.
    tree: Value,
}

impl Scenario {
    /// A case's document and calls as a scenario, unless the document cannot be read. It ends with a sample.
    pub(crate) fn new(load: &Load<'_>, steps: &[Step]) -> Option<Self> {
        let document = openbone_runtime::Document::from_bytes(load.document).ok()?.to_value();
        let mut tree = json!({"document": document, "calls": steps});
        if let Some(queries) = load.queries {
            tree["queries"] = json!(queries);
        }
        Some(Self::from_tree(tree))
    }

    /// `tree` has a `document`, well-formed `calls` and perhaps `queries`. The scenario ends with a sample.
    pub(crate) fn from_tree(tree: Value) -> Self {
        let mut scenario = Self { tree };
        let mut steps = scenario.calls();
        if steps.last().is_none_or(|last| last.call != Call::Sample) {
            steps.push(Call::Sample.into());
            scenario.tree["calls"] = json!(steps);
        }
        scenario
    }

    /// Offers ever smaller scenarios.
    pub(crate) fn shrinker(self) -> impl ValueTree<Value = Self> {
        Shrinker::new(self)
    }

    /// The document, as an `.obone` file holds it.
    pub fn document(&self) -> &Value {
        &self.tree["document"]
    }

    /// The document as a file.
    pub fn document_file(&self) -> Vec<u8> {
        format!("{:#}\n", self.document()).into_bytes()
    }

    /// The calls. Those that name something that the document lacks are marked to fail.
    pub fn calls(&self) -> Vec<Step> {
        Vec::deserialize(&self.tree["calls"])
            .expect("drawing and shrinking keep the calls well-formed")
    }

    /// The bounds queries, for a document that has bounding boxes.
    pub fn queries(&self) -> Option<Queries> {
        Option::deserialize(&self.tree["queries"])
            .expect("drawing and shrinking keep the queries well-formed")
    }

    /// Plays the scenario on a port, and returns its samples, with all their detail if the port has that.
    pub fn play(&self, port: &mut dyn Port) -> Result<Vec<Sample>, PlayError> {
        let detail = port.info().has_feature("detail");
        self.with_load(detail, |load| Plan::from_calls(self.calls()).play(port, load))
    }

    /// Lends what a port is asked to load.
    pub(crate) fn with_load<T>(&self, detail: bool, work: impl FnOnce(&Load<'_>) -> T) -> T {
        let (document, queries) = (self.document().to_string(), self.queries());
        work(&Load { detail, queries: queries.as_ref(), ..Load::new(document.as_bytes()) })
    }

    /// Its size in words, such as `2 bones and 1 call`.
    pub fn size(&self) -> String {
        let calls = list(&self.tree["calls"]).len();
        format!("{} and {}", counted(self.bone_count(), "bone"), counted(calls, "call"))
    }

    /// How many bones the document has.
    pub fn bone_count(&self) -> usize {
        list(&self.document()["skeleton"]["bones"]).len()
    }
}

impl fmt::Debug for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.tree)
    }
}

/// Scenarios over every feature of the format. A failing one shrinks to what the failure needs.
pub fn scenarios() -> impl Strategy<Value = Scenario> {
    Scenarios
}

/// The parts of a document name each other by id, and proptest's combinators cannot take a bone out from under the
/// parts that name it. So this strategy draws plain values, and brings a value tree that knows the format.
#[derive(Debug)]
struct Scenarios;

impl Strategy for Scenarios {
    type Tree = Shrinker;
    type Value = Scenario;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        Ok(Shrinker::new(draw(runner, &PortInfo::new("a port that supports everything"), false)))
    }
}

/// A scenario that keeps to the calls and features of a port, and that has no slot if that has only bones.
pub(crate) fn draw(runner: &mut TestRunner, port: &PortInfo, only_bones: bool) -> Scenario {
    let dice = &Dice::new(runner);
    let cast = &Cast::draw(dice, port, only_bones);
    let document = document(dice, cast);
    let calls = calls::supported(calls::calls(dice, cast), port);
    let mut tree = object([("document", document), ("calls", calls.into())]);
    if cast.has_attachment("boundingBox") && port.has_feature("queries") {
        tree["queries"] = calls::queries(dice);
    }
    mend::mend(&mut tree);
    Scenario { tree }
}

fn document(dice: &Dice, cast: &Cast) -> Value {
    let mut document = object([
        ("format", "openbone".into()),
        ("version", 1.into()),
        ("name", dice.name("generated").into()),
        ("width", 800.into()),
        ("height", 600.into()),
        ("originX", 400.into()),
        ("originY", 450.into()),
        ("background", dice.maybe(0.3, || dice.color()).into()),
        ("fps", 30.into()),
        ("images", assets::images(dice, cast).into()),
        ("skeleton", skeleton::skeleton(dice, cast)),
        ("events", assets::events(dice, cast).into()),
        ("animations", animation::animations(dice, cast).into()),
        ("stateMachines", machine::machines(dice, cast).into()),
        ("scripts", script::scripts(dice, cast).into()),
    ]);
    if cast.atlas {
        document["atlas"] = assets::atlas(dice, cast);
    }
    if !cast.sounds.is_empty() {
        document["audio"] = assets::audio(dice, cast);
    }
    dice.add(&mut document, 0.1, [("textureFilter", json!("nearest")), ("fonts", assets::fonts())]);
    dice.add(
        &mut document,
        0.1,
        [("editor", json!({"zoom": 1.5, "2": [null], "1": "a field of another tool"}))],
    );
    dice.omit_if_empty(&mut document, &["events", "stateMachines", "scripts"]);
    tangle::tangle(dice, &mut document);
    document
}

/// The items of an array; none for any other value.
fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
