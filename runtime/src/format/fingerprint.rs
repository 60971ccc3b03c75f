//! A digest of a document's values, which is the same whichever encoding they were read from.
//!
//! Saved states hold it, so it must never change. Every load pays for it, which is why it is one multiplication a word
//! and no library's streaming hash. It tells apart documents that differ by accident, and not by design.

use super::{Node, Value};

pub(crate) fn fingerprint(root: Node<'_>) -> u64 {
    value(0, root)
}

/// Another `word` always gives another digest.
fn mix(digest: u64, word: u64) -> u64 {
    (digest ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}

#[inline(always)]
fn value(digest: u64, node: Node<'_>) -> u64 {
    let tagged = |tag: u64, word: u64| mix(mix(digest, tag), word);
    match node.value() {
        Value::Absent | Value::Null => tagged(1, 0),
        Value::Bool(flag) => tagged(2, flag.into()),
        // Neither encoder writes -0.
        Value::Number(number) => tagged(3, (number + 0.0).to_bits()),
        Value::String(string) => text(mix(digest, 4), string),
        Value::Array => items(tagged(5, node.items().len() as u64), node),
        Value::Object => fields(tagged(6, node.entries().len() as u64), node),
    }
}

fn items(digest: u64, array: Node<'_>) -> u64 {
    array.items().fold(digest, value)
}

fn fields(digest: u64, object: Node<'_>) -> u64 {
    object.entries().fold(digest, |digest, (key, field)| value(text(digest, key), field))
}

#[inline]
fn text(digest: u64, text: &str) -> u64 {
    let (words, rest) = text.as_bytes().as_chunks();
    let last = rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let words = words.iter().map(|&word| u64::from_le_bytes(word));
    mix(words.fold(mix(digest, text.len() as u64), mix), last)
}
