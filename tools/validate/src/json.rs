//! Unchecked JSON, and its text made safe to print.

use serde_json::Value;

/// The items of a list, and none of anything else.
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The start of a text, on one line and safe to print.
pub(crate) fn excerpt(text: &str, max_chars: usize) -> String {
    let end = text.char_indices().nth(max_chars).map_or(text.len(), |(offset, _)| offset);
    printable(&text[..end]) + if end < text.len() { "…" } else { "" }
}

/// A text with its control characters escaped, so that it cannot steer a terminal or break a line.
pub(crate) fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            out.extend(character.escape_debug());
        } else {
            out.push(character);
        }
    }
    out
}
