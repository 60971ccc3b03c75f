//! One place in which two samples differ.

use std::fmt;

use openbone_words::{self as words, printable};
use serde::Serialize;
use serde_json::Value;

use super::Quantity;
use crate::json::{self, LOCALE_HINT};
use crate::recording::{Sample, number};

/// One step of a path into a sample.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Segment {
    /// A field of an object.
    Key(String),
    /// An item of a list.
    Index(usize),
}

/// One place in which a port's samples differ from those expected.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The index of the sample.
    pub sample: usize,
    /// The way from the sample to the place, such as `bones`, 3, 4. Empty for the sample as a whole.
    pub path: Vec<Segment>,
    /// How it differs.
    pub mismatch: Mismatch,
}

/// How two values differ.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "`expected` and `actual` speak for themselves")]
pub enum Mismatch {
    /// Two numbers lie too far apart. `ulps` counts float32 or float64 values by the quantity, and is `None` for a NaN.
    Number { quantity: Quantity, expected: f64, actual: f64, error: f64, ulps: Option<u64> },
    /// Two names, indices or flags differ, or the values are not even of one type.
    Value { expected: Value, actual: Value },
    /// Two lists differ in length. The items that both have are compared as well.
    Length { expected: usize, actual: usize },
    /// A list of numbers is too long, and is right if some of its commas are read as decimal points.
    DecimalComma { expected: usize, actual: usize },
    /// The port gave no such field or sample.
    Missing,
    /// The port gave a field or sample too many.
    Extra,
}

impl Difference {
    /// What some samples hold in this place.
    pub(crate) fn value_in<'a>(&self, samples: &'a [Sample]) -> Option<&'a Value> {
        self.path.iter().try_fold(samples.get(self.sample)?.value(), |value, segment| match segment
        {
            Segment::Key(key) => value.get(key),
            Segment::Index(index) => value.get(index),
        })
    }

    /// The path as in JavaScript, such as `bones[3][4]`.
    pub fn place(&self) -> String {
        let mut place = String::new();
        for segment in &self.path {
            match segment {
                Segment::Key(key) if place.is_empty() => place = printable(key),
                Segment::Key(key) => place += &format!(".{}", printable(key)),
                Segment::Index(index) => place += &format!("[{index}]"),
            }
        }
        place
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.path.is_empty() { "" } else { "." };
        write!(f, "samples[{}]{dot}{}: {}", self.sample, self.place(), self.mismatch)
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number { expected, actual, error, ulps, .. } => {
                write!(f, "expected {}, got {}", show(*expected), show(*actual))?;
                match ulps {
                    Some(1) => write!(f, " (off by {error:.2e}, 1 ULP)"),
                    Some(ulps @ ..1_000_000) => write!(f, " (off by {error:.2e}, {ulps} ULPs)"),
                    // So many say nothing that the error does not.
                    Some(_) => write!(f, " (off by {error:.2e})"),
                    None => Ok(()),
                }
            }
            Self::Value { expected, actual } => {
                write!(f, "expected {}, got {}", excerpt(expected), excerpt(actual))?;
                if has_decimal_comma(expected, actual) {
                    write!(f, " ({LOCALE_HINT})")?;
                }
                Ok(())
            }
            Self::Length { expected, actual } => {
                write!(f, "expected a list of {expected}, got one of {actual}")
            }
            Self::DecimalComma { expected, actual } => {
                write!(f, "expected a list of {expected}, got one of {actual} ({LOCALE_HINT})")
            }
            Self::Missing => f.write_str("missing"),
            Self::Extra => f.write_str("not expected, but present"),
        }
    }
}

fn show(number: f64) -> String {
    excerpt(&number::to_value(number)).trim_matches('"').to_owned()
}

fn excerpt(value: &Value) -> String {
    words::excerpt(&json::to_string(value), 100)
}

/// Whether a text would be the expected text or number, with a point for its comma.
fn has_decimal_comma(expected: &Value, actual: &Value) -> bool {
    let Some(text) = actual.as_str().filter(|text| text.contains(',')) else { return false };
    let pointed = text.replace(',', ".");
    *expected == pointed || pointed.parse().is_ok_and(|it: f64| expected.as_f64() == Some(it))
}
