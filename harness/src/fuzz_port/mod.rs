//! Feeds a port's decoder damaged `.obonb` files, and tells a rejection from a crash, a hang or a different reading.
//!
//! Damage leaves a file in one of three states, and each asks something else of a port:
//!
//! | The file | The port has to |
//! |---|---|
//! | no longer decodes | refuse it |
//! | decodes to a document that [`validate`] objects to, or is beyond our limits | refuse it or load it |
//! | decodes to a sound document | load it, and pose it as the built-in runtime does |

mod campaign;
mod damage;

use openbone_runtime::{Document, LoadError, Precision};
use openbone_validate::validate;
use serde::Serialize;
use serde_json::Value;

pub use campaign::{Campaign, CampaignError, Fault, Tally};
pub use damage::Damage;

use crate::compare::{Level, compare};
use crate::json::items;
use crate::plan::Plan;
use crate::port::{Load, Port, PortError};
use crate::recording::Call;

/// The header and the first counts: every cut of them is tried.
const HEADER_BYTES: usize = 8;
/// Beyond this, sound ports differ by more than the tolerances, which are absolute.
const LARGEST_COMPARED: f64 = 1e4;

/// What a port made of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Verdict {
    /// It refused a file that may or must be refused.
    Rejected,
    /// It loaded a sound document, and posed it rightly.
    ReadAlike,
    /// It loaded a document for which there is no one right pose.
    Loaded,
    /// It does not implement what the document needs.
    Unsupported,
    /// It ended, or reported an error of its own in place of a refusal.
    Crash,
    /// It gave no answer in time.
    Hang,
    /// It accepted what does not decode, refused a sound document, or posed one wrongly.
    DifferentReading,
}

impl Verdict {
    /// Whether this is a fault of the port.
    pub fn is_fault(self) -> bool {
        matches!(self, Self::Crash | Self::Hang | Self::DifferentReading)
    }

    /// In words.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Rejected => "rejected",
            Self::ReadAlike => "read alike",
            Self::Loaded => "loaded",
            Self::Unsupported => "unsupported",
            Self::Crash => "crash",
            Self::Hang => "hang",
            Self::DifferentReading => "different reading",
        }
    }
}

/// A verdict, and what led to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// What the port made of the file.
    pub verdict: Verdict,
    /// The port's own words, or the first difference. May be empty.
    pub detail: String,
}

impl Outcome {
    fn new(verdict: Verdict, detail: impl ToString) -> Self {
        Self { verdict, detail: detail.to_string() }
    }
}

/// An intact file to damage.
#[derive(Clone, Debug)]
pub struct Original {
    bytes: Vec<u8>,
    /// How many numbers beyond [`LARGEST_COMPARED`] it has of its own, such as random seeds.
    large_numbers: usize,
    /// How many warnings it has of its own.
    warnings: usize,
    /// Whether the port's poses of it can be trusted, so that a difference is the decoder's.
    compare_poses: bool,
}

impl Original {
    /// Takes a document in either encoding.
    ///
    /// # Errors
    ///
    /// It cannot be loaded.
    pub fn new(bytes: &[u8]) -> Result<Self, LoadError> {
        let document = Document::from_bytes(bytes)?;
        let is_binary = bytes.starts_with(b"OBNB");
        let bytes = if is_binary { bytes.to_vec() } else { document.to_binary(Precision::Float32) };
        let warnings = validate(&bytes, None)?.warnings;
        Ok(Self {
            bytes,
            warnings,
            large_numbers: count_large(&document.to_value()),
            compare_poses: true,
        })
    }

    /// The `.obonb` file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// An endless series of damages: the cuts of the header and of the last byte, deep nesting, then random ones.
    pub fn damages(&self, seed: u64) -> impl Iterator<Item = Damage> {
        let mut seeds = fastrand::Rng::with_seed(seed);
        let cuts =
            [self.bytes.len() - 1].into_iter().chain(0..HEADER_BYTES).map(Damage::truncation);
        cuts.chain(Damage::deep_files())
            .chain(std::iter::repeat_with(move || Damage::random(&self.bytes, seeds.u64(..))))
    }

    /// Tries the intact file. If the port gets its pose wrong, the poses of damaged copies are not compared.
    ///
    /// # Errors
    ///
    /// The port cannot be started.
    pub fn try_intact(
        &mut self,
        port: &mut dyn Port,
        builtin: &mut dyn Port,
    ) -> Result<Outcome, PortError> {
        let outcome = self.try_file(&self.bytes, port, builtin)?;
        self.compare_poses = outcome.verdict == Verdict::ReadAlike;
        Ok(outcome)
    }

    /// Tries a damaged copy of this file on `port`, with `builtin` as the yardstick.
    ///
    /// # Errors
    ///
    /// The port cannot be started.
    pub fn try_file(
        &self,
        file: &[u8],
        port: &mut dyn Port,
        builtin: &mut dyn Port,
    ) -> Result<Outcome, PortError> {
        let mut load = Load::new(file);
        load.scripts = false;
        let document = match Document::from_bytes(file) {
            Ok(document) => document.to_value(),
            // A limit is ours alone: a port may go further.
            Err(cause) if cause.limit().is_some() => {
                return judge(port.load(&load).map(|()| Outcome::new(Verdict::Loaded, "")), false);
            }
            Err(cause) => {
                let accepted = format!("the port accepts a file that cannot be read ({cause})");
                return judge(
                    port.load(&load).map(|()| Outcome::new(Verdict::DifferentReading, accepted)),
                    false,
                );
            }
        };
        let is_sound = self.compare_poses
            && count_large(&document) <= self.large_numbers
            && validate(file, None)
                .is_ok_and(|found| found.errors == 0 && found.warnings <= self.warnings);
        let plan = first_pose(&document);
        let Some(expected) = is_sound.then(|| plan.play(builtin, &load).ok()).flatten() else {
            return judge(port.load(&load).map(|()| Outcome::new(Verdict::Loaded, "")), false);
        };
        let outcome = plan.play(port, &load).map_err(|failure| failure.error).map(|actual| {
            match compare(&expected, &actual, Level::Tolerance).differences.first() {
                Some(difference) => Outcome::new(Verdict::DifferentReading, difference),
                None => Outcome::new(Verdict::ReadAlike, ""),
            }
        });
        judge(outcome, true)
    }
}

/// The setup pose, then a moment of the first animation.
fn first_pose(document: &Value) -> Plan {
    let mut calls = vec![Call::Advance { dt: 0.0, steps: 1 }, Call::Sample];
    if let Some(name) =
        items(&document["animations"]).first().and_then(|first| first["name"].as_str())
    {
        let play = Call::Play { animation: name.to_owned(), looping: true };
        calls.extend([play, Call::Advance { dt: 0.11, steps: 1 }, Call::Sample]);
    }
    Plan::from_calls(calls.into_iter().map(Into::into).collect())
}

fn judge(result: Result<Outcome, PortError>, is_sound: bool) -> Result<Outcome, PortError> {
    result.or_else(|error| match error {
        PortError::Refused(why) if is_sound => Ok(Outcome::new(
            Verdict::DifferentReading,
            format_args!("the port refuses a sound document: {why}"),
        )),
        PortError::Refused(why) | PortError::OverLimit(why) => {
            Ok(Outcome::new(Verdict::Rejected, why))
        }
        PortError::Unsupported(why) => Ok(Outcome::new(Verdict::Unsupported, why)),
        PortError::TimedOut(why) => Ok(Outcome::new(Verdict::Hang, why)),
        PortError::Unavailable(_) => Err(error),
        other => Ok(Outcome::new(Verdict::Crash, other)),
    })
}

fn count_large(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(count_large).sum(),
        Value::Object(fields) => fields.values().map(count_large).sum(),
        other => usize::from(other.as_f64().is_some_and(|number| number.abs() > LARGEST_COMPARED)),
    }
}
