//! Words for values. All that comes from a document or a port is cut short and made safe to print.

use openbone_words as words;
use serde_json::Value;

use crate::compare::{Difference, Mismatch};
use crate::json;

const NAME_CHARS: usize = 60;
const VALUE_CHARS: usize = 200;
const LISTED_ITEMS: usize = 6;

/// The `name` of an object, in quotes.
pub(super) fn name(object: &Value) -> String {
    quoted(object.get("name").unwrap_or(&object["id"]))
}

pub(super) fn quoted(value: &Value) -> String {
    if value.is_string() { format!("\"{}\"", text(value)) } else { text(value) }
}

/// A string without quotes, or any other value as JSON.
pub(super) fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| excerpt(value), |text| words::excerpt(text, NAME_CHARS))
}

pub(super) fn excerpt(value: &Value) -> String {
    words::excerpt(&json::to_string(value), VALUE_CHARS)
}

/// The first few items.
pub(super) fn listed(items: impl Iterator<Item = String>) -> String {
    let mut items = Vec::from_iter(items.take(LISTED_ITEMS + 1));
    if let Some(more) = items.get_mut(LISTED_ITEMS) {
        *more = "…".into();
    }
    items.join(", ")
}

/// The first difference that is not one of two numbers, or else the largest.
pub(super) fn worst<'a>(differences: &[&'a Difference]) -> Option<&'a Difference> {
    let size = |difference: &Difference| match difference.mismatch {
        Mismatch::Number { error, .. } => error,
        _ => f64::INFINITY,
    };
    differences.iter().copied().min_by(|a, b| size(b).total_cmp(&size(a)))
}

pub(super) fn line(difference: &Difference) -> String {
    format!("{}: {}", difference.place(), difference.mismatch)
}

/// A difference's place, without the first `depth` parts where it has more.
pub(super) fn place_below(difference: &Difference, depth: usize) -> String {
    let mut inner = difference.clone();
    if inner.path.len() > depth {
        inner.path.drain(..depth);
    }
    inner.place()
}
