//! Small ways of damaging a binary file.

use std::fmt;

use fastrand::Rng;
use openbone_runtime::{Document, Precision};
use serde_json::Value;

use crate::awkward::{BLANKS, EXPONENTS, is_list_with_ids, places};

/// Byte strings that decoders get wrong: huge and padded varints, non-finite floats, invalid UTF-8.
const HOSTILE: [&[u8]; 9] = [
    b"\xff\xff\xff\xff\x07",
    b"\xff\xff\xff\xff\x0f",
    b"\x80\x80\x80\x80\x10",
    b"\xff\xff\xff\xff\xff\xff\xff\xff\x7f",
    b"\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x00",
    b"\x81\x80\x00",
    b"\x05\x00\x00\xc0\x7f",
    b"\x08\xff\xff\xff\x7f",
    b"\xed\xa0\x80",
];
/// The format's value tags, and the first byte that is none.
const TAGS: std::ops::RangeInclusive<u8> = 0..=11;

/// Enough levels to overflow the stack of a decoder that recurses without a limit.
const DEPTH: usize = 40_000;
/// One level of arrays and of objects: its name, its bytes in a binary file, and its two ends in JSON.
const LEVELS: [(&str, &[u8], [&str; 2]); 2] =
    [("arrays", b"\x08\x01", ["[", "]"]), ("objects", b"\x09\x01\x00", ["{\"\":", "}"])];

/// One edit of a file: some bytes give way to others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Damage {
    offset: usize,
    /// `None` for all the rest of the file.
    removed: Option<usize>,
    inserted: Vec<u8>,
    /// What it does, if its bytes are too many to tell that.
    summary: Option<String>,
    kind: &'static str,
}

impl Damage {
    /// Cuts a file to `len` bytes.
    pub fn truncation(len: usize) -> Self {
        Self { offset: len, removed: None, inserted: Vec::new(), summary: None, kind: "cut" }
    }

    fn replacement(file: Vec<u8>, kind: &'static str, summary: String) -> Self {
        Self { inserted: file, summary: Some(summary), kind, ..Self::truncation(0) }
    }

    /// Replaces a file by nested arrays and by nested objects, in either encoding.
    pub(super) fn deep_files() -> impl Iterator<Item = Self> {
        LEVELS.into_iter().flat_map(|(name, level, [open, close])| {
            // The table holds the empty string, and the innermost value is null.
            let binary = [b"OBNB\x01\x01\x00", &*level.repeat(DEPTH), b"\x00"].concat();
            let json = format!("{}null{}", open.repeat(DEPTH), close.repeat(DEPTH)).into_bytes();
            [(binary, "binary"), (json, "JSON")].map(|(file, encoding)| {
                Self::replacement(
                    file,
                    "nesting",
                    format!("replaced by {DEPTH} nested {encoding} {name}"),
                )
            })
        })
    }

    /// A random edit of `file`, which must not be empty. The same seed gives the same edit.
    pub fn random(file: &[u8], seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        if rng.u8(..8) == 0
            && let Some(damage) = Self::to_a_value(file, &mut rng)
        {
            return damage;
        }
        let offset = below(file.len(), &mut rng);
        let (removed, inserted) = match rng.u8(..10) {
            0..2 => return Self::truncation(offset),
            2..5 => (1, vec![file[offset] ^ (1 << rng.u8(..8))]),
            5 => (1, vec![rng.u8(..)]),
            6 => (1, vec![rng.u8(TAGS)]),
            7 => (1, HOSTILE[below(HOSTILE.len(), &mut rng)].to_vec()),
            8 => (0, vec![rng.u8(TAGS)]),
            _ => (usize::from(rng.u8(1..9)).min(file.len() - offset), Vec::new()),
        };
        Self { offset, removed: Some(removed), inserted, summary: None, kind: "bytes" }
    }

    /// An edit that random bytes would hardly make. None if the file has no value of the kind that was drawn.
    fn to_a_value(file: &[u8], rng: &mut Rng) -> Option<Self> {
        let mut document = Document::from_bytes(file).ok()?.to_value();
        let summary = match rng.u8(..4) {
            0 => repeat_an_id(&mut document, rng)?,
            1 => pad_a_text(&mut document, rng)?,
            2 => {
                let number = EXPONENTS[below(EXPONENTS.len(), rng)];
                let pointer = any_place(&document, Value::is_number, rng)?;
                *document.pointer_mut(&pointer)? = number.into();
                format!("with {number:e} at {pointer}")
            }
            _ => return Self::nest_a_value(document, rng),
        };
        Some(Self::replacement(encode(&document)?, "value", summary))
    }

    /// No encoder writes so deep a value, so the levels go into the bytes, ahead of a number that marks the place.
    fn nest_a_value(mut document: Value, rng: &mut Rng) -> Option<Self> {
        const MARK: f64 = 1.234_567_890_123e-123;
        let pointer = any_place(&document, |_| true, rng)?;
        *document.pointer_mut(&pointer)? = MARK.into();
        let mut file = encode(&document)?;
        let tag = file.windows(9).position(|bytes| bytes[1..] == MARK.to_le_bytes())?;
        let (name, level, _) = LEVELS[below(LEVELS.len(), rng)];
        file.splice(tag..tag, level.repeat(DEPTH));
        Some(Self::replacement(file, "nesting", format!("with {DEPTH} nested {name} at {pointer}")))
    }

    /// What sort of edit it is. Edits of one sort tend to show the same fault.
    pub(super) fn kind(&self) -> &'static str {
        self.kind
    }

    /// The damaged copy of the file that this edit was made for.
    pub fn apply(&self, file: &[u8]) -> Vec<u8> {
        let rest =
            self.removed.and_then(|removed| file.get(self.offset + removed..)).unwrap_or_default();
        [&file[..self.offset.min(file.len())], &self.inserted, rest].concat()
    }
}

/// Drawn as 64 bits, so that a seed means the same on every platform.
fn below(count: usize, rng: &mut Rng) -> usize {
    rng.u64(..count as u64) as usize
}

fn encode(document: &Value) -> Option<Vec<u8>> {
    Some(Document::from_value(document).ok()?.to_binary(Precision::Float64))
}

/// The JSON pointer of one of the values that are `wanted`.
fn any_place(document: &Value, wanted: fn(&Value) -> bool, rng: &mut Rng) -> Option<String> {
    let mut found = places(document, wanted);
    (!found.is_empty()).then(|| found.swap_remove(below(found.len(), rng)))
}

fn repeat_an_id(document: &mut Value, rng: &mut Rng) -> Option<String> {
    let pointer = any_place(document, is_list_with_ids, rng)?;
    let items = document.pointer_mut(&pointer)?.as_array_mut()?;
    let index = below(items.len(), rng);
    items.push(items[index].clone());
    Some(format!("with {pointer}/{index} twice"))
}

/// Prefers a template, whose names it pads within their braces.
fn pad_a_text(document: &mut Value, rng: &mut Rng) -> Option<String> {
    let is_template = |value: &Value| value.as_str().is_some_and(|text| text.contains('{'));
    let pointer = any_place(document, is_template, rng)
        .or_else(|| any_place(document, Value::is_string, rng))?;
    let (value, blank) = (document.pointer_mut(&pointer)?, BLANKS[below(BLANKS.len(), rng)]);
    *value = format!("{}{blank}", value.as_str()?.replace('{', &format!("{{{blank}"))).into();
    Some(format!("with U+{:04X} in {pointer}", u32::from(blank)))
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(summary) = &self.summary {
            return write!(f, "{}", summary.escape_debug());
        }
        let offset = self.offset;
        let bytes =
            self.inserted.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ");
        match self.removed {
            None => write!(f, "cut off at offset {offset}"),
            Some(0) => write!(f, "with {bytes} inserted at offset {offset}"),
            Some(removed) if bytes.is_empty() => {
                write!(f, "without offsets {offset} to {}", offset + removed - 1)
            }
            Some(_) => write!(f, "with {bytes} for the byte at offset {offset}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn file() -> Vec<u8> {
        let document = json!({
            "format": "openbone", "version": 1, "text": "{n}", "x": 2,
            "skeleton": {"bones": [{"id": "a"}]},
        });
        encode(&document).unwrap()
    }

    fn is_too_deep(file: &[u8]) -> bool {
        let limit =
            Document::from_bytes(file).err().and_then(|error| error.limit().map(|it| it.name));
        file.len() > 2 * DEPTH && limit == Some("nesting")
    }

    #[test]
    fn both_encodings_get_both_kinds_of_nesting() {
        let files: Vec<_> = Damage::deep_files().map(|damage| damage.apply(&file())).collect();
        assert!(files.iter().all(|file| is_too_deep(file)));
        let starts: Vec<_> = files.iter().map(|file| (file[0], file[7])).collect();
        assert_eq!(starts, [(b'O', 8), (b'[', b'['), (b'O', 9), (b'{', b':')]);
    }

    #[test]
    fn random_damage_reaches_each_kind_of_value() {
        let file = file();
        let files: Vec<_> = (0..600).map(|seed| Damage::random(&file, seed).apply(&file)).collect();
        assert!(files.iter().any(|file| is_too_deep(file)));
        let documents: Vec<_> = files
            .iter()
            .filter_map(|file| Some(Document::from_bytes(file).ok()?.to_value()))
            .collect();
        let occurs = |is_it: &dyn Fn(&Value) -> bool| documents.iter().any(is_it);
        assert!(occurs(&|it| it["skeleton"]["bones"] == json!([{"id": "a"}, {"id": "a"}])));
        assert!(occurs(&|it| it["x"].as_f64().is_some_and(|x| x.abs() >= 1e21)));
        assert!(occurs(&|it| BLANKS
            .iter()
            .any(|blank| it["text"] == format!("{{{blank}n}}{blank}"))));
    }
}
