//! Plays generated scenarios on two ports, and shrinks those on which they disagree.

use std::mem::{Discriminant, discriminant};

use openbone_runtime::Limits;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::compare::{Level, compare};
use crate::conditioning::{LIBRARIES, is_ill_conditioned};
use crate::generate::{Scenario, scenarios_for};
use crate::plan::PlayError;
use crate::port::{Port, PortError};
use crate::recording::{Case, CaseKind, Recording, Sample};

/// How many smaller scenarios to try on one disagreement. A few thousand are usual.
const TRIALS: usize = 50_000;
/// How many of those may run into the timeout, since each of them takes all of it.
const TIMEOUTS: usize = 12;
/// How many maths libraries are imitated before a document is shrunk. Among thousands of documents, some upset only
/// one library in a hundred, and the port's may be that one.
const MANY_LIBRARIES: u64 = 512;

/// A search for disagreements between two ports.
pub struct Hunt<'p> {
    /// The side that is taken to be right, and makes the recordings.
    authority: &'p mut dyn Port,
    suspect: &'p mut dyn Port,
    seed: u64,
    level: Level,
}

/// What came of one document.
#[derive(Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// Both sides gave the same samples.
    Agreed,
    /// The samples differ, but a last-bit change in the maths would do the same. Never at the exact level.
    IllConditioned,
    /// One side does not support something, for this reason.
    Unsupported(String),
    /// The authority itself did not get through the calls, so there is nothing to compare with.
    Unplayable(PlayError),
    /// They disagree.
    Found(Box<Finding>),
}

/// A disagreement, shrunk.
#[derive(Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The smallest scenario found that shows it.
    pub scenario: Scenario,
    /// The authority's recording of that scenario.
    pub recording: Recording,
    /// How many bones the document had before it was shrunk.
    pub original_bones: usize,
}

impl Finding {
    /// The document and the recording, by their paths from a suite's root.
    pub fn files(&self) -> [(String, Vec<u8>); 2] {
        [
            (self.recording.document.clone(), self.scenario.document_file()),
            (
                format!("conformance/expected/{}.json", self.recording.fixture),
                self.recording.to_json().into_bytes(),
            ),
        ]
    }
}

/// The way in which the suspect goes wrong. Shrinking keeps to it, so as not to slip to some other fault.
#[derive(Clone, Copy, PartialEq)]
enum Symptom {
    Samples,
    Stops(Discriminant<PortError>),
}

enum Trial {
    Settled(Outcome),
    Disagreement { symptom: Symptom, expected: Vec<Sample> },
}

/// Past that limit our runtime lets go of sounds, on purpose, and so is no measure of another.
fn is_beyond_voices(samples: &[Sample]) -> bool {
    let commands = samples.iter().flat_map(|sample| sample.list("audio"));
    commands.filter(|command| command["type"] == "play").count() > Limits::default().voices
}

impl<'p> Hunt<'p> {
    /// A hunt in which `authority` is taken to be right. One seed always gives the same documents.
    pub fn new(
        authority: &'p mut dyn Port,
        suspect: &'p mut dyn Port,
        seed: u64,
        level: Level,
    ) -> Self {
        Self { authority, suspect, seed, level }
    }

    /// Plays the document of this number. While it shrinks one, it calls `shrinking` with each smaller scenario.
    pub fn try_document(&mut self, number: u64, shrinking: &mut dyn FnMut(&Scenario)) -> Outcome {
        let tree = scenarios_for(self.suspect.info().clone())
            .new_tree(&mut runner(self.seed, number))
            .expect("the strategy rejects nothing");
        let original = tree.current();
        let (symptom, expected) = match self.trial(&original, MANY_LIBRARIES) {
            Trial::Settled(outcome) => return outcome,
            Trial::Disagreement { symptom, expected } => (symptom, expected),
        };
        let original_bones = original.bone_count();
        let (scenario, samples) = self.shrink(tree, symptom, (original, expected), shrinking);
        let recording = self.recording(number, &scenario, samples);
        Outcome::Found(Box::new(Finding { scenario, recording, original_bones }))
    }

    fn trial(&mut self, scenario: &Scenario, libraries: u64) -> Trial {
        let expected = match scenario.play(self.authority) {
            Ok(samples) => samples,
            Err(stop) => return Trial::Settled(Outcome::Unplayable(stop)),
        };
        let symptom = match scenario.play(self.suspect) {
            Err(PlayError { error: PortError::Unsupported(why), .. }) => {
                return Trial::Settled(Outcome::Unsupported(why));
            }
            Err(stop) => Symptom::Stops(discriminant(&stop.error)),
            Ok(actual) if self.agree(&expected, &actual) => return Trial::Settled(Outcome::Agreed),
            Ok(_) if is_beyond_voices(&expected) => {
                let why = "it starts more sounds than the built-in runtime's `voices` limit";
                return Trial::Settled(Outcome::Unsupported(why.to_owned()));
            }
            Ok(_)
                if self.level == Level::Tolerance
                    && is_ill_conditioned(libraries, |port| scenario.play(port)) =>
            {
                return Trial::Settled(Outcome::IllConditioned);
            }
            Ok(_) => Symptom::Samples,
        };
        Trial::Disagreement { symptom, expected }
    }

    fn agree(&self, expected: &[Sample], actual: &[Sample]) -> bool {
        if self.suspect.info().has_feature("detail") {
            return compare(expected, actual, self.level).agrees();
        }
        let mut expected = expected.to_vec();
        expected.iter_mut().for_each(Sample::remove_detail);
        compare(&expected, actual, self.level).agrees()
    }

    /// The smallest scenario with this symptom, and the authority's samples of it.
    fn shrink(
        &mut self,
        mut tree: impl ValueTree<Value = Scenario>,
        symptom: Symptom,
        mut best: (Scenario, Vec<Sample>),
        shrinking: &mut dyn FnMut(&Scenario),
    ) -> (Scenario, Vec<Sample>) {
        let timed_out = Symptom::Stops(discriminant(&PortError::TimedOut(String::new())));
        let (mut trials, mut timeouts) = (0, 0);
        shrinking(&best.0);
        let mut on_trial = tree.simplify();
        while on_trial && trials < TRIALS && timeouts < TIMEOUTS {
            let scenario = tree.current();
            let trial = self.trial(&scenario, LIBRARIES);
            trials += 1;
            timeouts += usize::from(
                matches!(trial, Trial::Disagreement { symptom, .. } if symptom == timed_out),
            );
            on_trial = match trial {
                // A case that takes no sample checks nothing, so it could not join a suite.
                Trial::Disagreement { symptom: shown, expected }
                    if shown == symptom && !expected.is_empty() =>
                {
                    shrinking(&scenario);
                    best = (scenario, expected);
                    tree.simplify()
                }
                _ => tree.complicate(),
            };
        }
        best
    }

    fn recording(&self, number: u64, scenario: &Scenario, samples: Vec<Sample>) -> Recording {
        let name = format!("hunt-{}-{number}", self.seed);
        let mut recording = Recording::new(&name, format!("conformance/fixtures/{name}.obone"));
        recording.recorded_by = Some(self.authority.info().name.clone());
        (recording.exact, recording.detail, recording.queries) = (true, true, scenario.queries());
        recording.cases.push(Case {
            samples,
            ..Case::new("calls", CaseKind::Calls { calls: scenario.calls() })
        });
        recording
    }
}

/// Each document has a generator of its own, so that it does not depend on those before it.
fn runner(seed: u64, number: u64) -> TestRunner {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    key[8..16].copy_from_slice(&number.to_le_bytes());
    TestRunner::new_with_rng(Config::default(), TestRng::from_seed(RngAlgorithm::ChaCha, &key))
}
