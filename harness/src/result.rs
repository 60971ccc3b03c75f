//! What came of one case, and of all the failures of a run. Every form of report is a view of these.

use std::collections::BTreeMap;
use std::time::Duration;

use openbone_spec::Rule;
use serde::Serialize;

use crate::compare::{Difference, Level, Quantity};
use crate::explain::{Explanation, Poses, Root, Spoiled};
use crate::recording::Step;
use crate::suite::SuiteCase;

/// The verdict on a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Status {
    /// The port agrees with the recording.
    Passed,
    /// It does not, or it misbehaved.
    Failed,
    /// Its handshake lacks a call or a feature, so the case did not run.
    Unsupported,
    /// It differs only where a last-bit change in the maths would do the same. Only the exact level requires it.
    IllConditioned,
    /// It failed, as the list of known failures says.
    KnownFailure,
    /// It passed, though the list of known failures has it.
    UnexpectedPass,
}

impl Status {
    /// Whether it makes a run fail that asks no more and no less than the default.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::UnexpectedPass)
    }
}

/// Whether a game can come upon a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Tier {
    /// An editor's output and a host's usual calls can reach all that it exercises.
    Ordinary,
    /// It takes a NaN, a repeated id, a broken file or the like.
    Degenerate,
}

/// What came of one case.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CaseResult {
    /// The case.
    pub case: SuiteCase,
    /// The verdict.
    pub status: Status,
    /// How closely it was compared. A rounded recording cannot be compared by bits.
    pub level: Level,
    /// Its tier. This is not measured without its document, nor when the built-in runtime passes every case, nor
    /// when any port does and [`Options::tiers`](crate::check::Options::tiers) is off.
    pub tier: Option<Tier>,
    /// What the port lacks for it, if it is unsupported.
    pub lacking: Option<String>,
    /// Whether the list of known failures has it.
    pub is_listed: bool,
    /// How it failed, if it did.
    pub failure: Option<Failure>,
    /// The recording has the detail fields, and the port has not, so they were left out.
    pub without_detail: bool,
    /// What the comparison measured.
    pub measures: Measures,
    /// How long it took.
    pub duration: Duration,
}

impl CaseResult {
    /// A pass with no evidence yet.
    pub(crate) fn new(case: &SuiteCase, level: Level) -> Self {
        Self {
            case: case.clone(),
            status: Status::Passed,
            level: if case.recording().exact { level } else { Level::Tolerance },
            tier: None,
            lacking: None,
            is_listed: false,
            failure: None,
            without_detail: false,
            measures: Measures::default(),
            duration: Duration::ZERO,
        }
    }

    pub(crate) fn failed(self, failure: Failure) -> Self {
        Self { status: Status::Failed, failure: Some(failure), ..self }
    }

    /// How its samples differ, if they do.
    pub fn divergence(&self) -> Option<&Divergence> {
        self.failure.as_ref()?.divergence.as_ref()
    }

    pub(crate) fn breach(&self) -> Option<Breach> {
        self.failure.as_ref()?.kind().err()
    }
}

/// What a comparison of samples measured.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Measures {
    /// How many well-formed samples were compared.
    pub samples: usize,
    /// How many differences were excused, since a last-bit change in the maths makes their like.
    pub excused: usize,
    /// The largest error of each quantity.
    pub worst: BTreeMap<Quantity, f64>,
}

/// How a run failed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// What kept the port from finishing. May have several lines.
    pub problem: Option<String>,
    /// How the samples differ, if the port gave them all.
    pub divergence: Option<Divergence>,
    /// What a rule could account for, or why none can.
    pub(crate) fault: Result<Symptom, Breach>,
}

impl Failure {
    pub(crate) fn breach(breach: Breach, problem: impl ToString) -> Self {
        Self { problem: Some(problem.to_string()), divergence: None, fault: Err(breach) }
    }

    pub(crate) fn kind(&self) -> Result<SymptomKind, Breach> {
        self.fault.as_ref().map(|symptom| symptom.kind).map_err(|&breach| breach)
    }

    /// Whether both are of one kind and show in one field of a sample, and so may well be the same fault.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        fn fields(failure: &Failure) -> impl Iterator<Item = Option<&str>> {
            failure
                .fault
                .iter()
                .flat_map(|it| &it.roots[0].places)
                .map(|place| place.split('.').next())
        }
        self.kind() == other.kind()
            && (fields(self).next().is_none()
                || fields(self).any(|it| fields(other).any(|other| it == other)))
    }

    /// The failure for people. The first line stands alone as a summary.
    pub fn describe(&self) -> String {
        let explained = self.divergence.iter().flat_map(|it| it.explanation.lines());
        Vec::from_iter(self.problem.iter().cloned().chain(explained)).join("\n")
    }
}

/// How the samples of a case differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Divergence {
    /// The first few differences, in the order of the samples.
    pub differences: Vec<Difference>,
    /// How many there are.
    pub count: usize,
    pub(crate) explanation: Explanation,
    pub(crate) poses: Option<Poses>,
}

/// What the diagnosis needs to know of a failure.
#[derive(Clone, Debug)]
pub(crate) struct Symptom {
    pub kind: SymptomKind,
    /// The calls up to the one that went wrong, or a tour of the document if the port broke down while it loaded.
    pub steps: Vec<Step>,
    /// Never empty. The first is that of the call that went wrong.
    pub roots: Vec<Root>,
    /// `None` where it is not known what else is right.
    pub spoiled: Option<Spoiled>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SymptomKind {
    /// The last sample differs, and those before it are right.
    Differs,
    /// The port refused what it has to do, or did what it has to refuse.
    Misjudges,
    /// It ended, or reported an error of its own.
    Breaks,
    Hangs,
}

/// A failure that lies in no rule of the specification, in the order to fix them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "`summary` describes each")]
pub enum Breach {
    NoStart,
    NoDump,
    Garbled,
    NothingPlays,
    Misshapen,
    BrokenClaim,
    CarriedState,
    Unrepeatable,
    EmptyCase,
}

impl Breach {
    /// What it is in a few words, and then in a sentence.
    pub fn summary(self) -> (&'static str, &'static str) {
        match self {
            Self::NoStart => {
                ("the port does not start", "It has to answer `hello` (spec/protocol.md).")
            }
            Self::NoDump => (
                "dumps are missing or unreadable",
                "Each recording needs a dump with all of its cases.",
            ),
            Self::Garbled => (
                "replies break the protocol",
                "Each request gets one JSON object on one line (spec/protocol.md).",
            ),
            Self::NothingPlays => (
                "the port gets through no case",
                "It gave no sample at all, so no rule can be told from another.",
            ),
            Self::Misshapen => (
                "samples are misshapen",
                "A case has all of its samples, and a sample all of its fields (spec/recordings.md).",
            ),
            Self::BrokenClaim => (
                "the handshake claims too much",
                "Only the handshake can excuse a case: name there what the port lacks (spec/protocol.md).",
            ),
            Self::CarriedState => (
                "state is carried from one document to the next",
                "A fresh start of the port passes it, and fails it after the document that came before.",
            ),
            Self::Unrepeatable => (
                "failures that did not happen again",
                "The port passed when it was asked a second time, so a rerun may pass too.",
            ),
            Self::EmptyCase => {
                ("cases that would check nothing", "The fault is the recording's, not the port's.")
            }
        }
    }
}

/// What is to blame for some failures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blame {
    /// The port breaks this rule.
    Rule(&'static Rule),
    /// Something more basic is wrong.
    Breach(Breach),
}

/// One thing to fix.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cause {
    /// What it is.
    pub blame: Blame,
    /// The results that it accounts for, by their places in the run: ordinary before degenerate, the smallest first.
    pub cases: Vec<usize>,
    /// In a hunt, how many documents it accounts for. Its `cases` are the findings that were kept of those.
    pub documents: Option<usize>,
    /// Other rules that fit the evidence nearly as well, the likeliest first.
    pub alternatives: Vec<&'static Rule>,
    /// What else speaks for it, in sentences.
    pub evidence: Vec<String>,
}

impl Cause {
    pub(crate) fn new(blame: Blame, cases: Vec<usize>) -> Self {
        Self { blame, cases, documents: None, alternatives: Vec::new(), evidence: Vec::new() }
    }

    /// The rule that is to blame, if one is.
    pub fn rule(&self) -> Option<&'static Rule> {
        match self.blame {
            Blame::Rule(rule) => Some(rule),
            Blame::Breach(_) => None,
        }
    }
}
