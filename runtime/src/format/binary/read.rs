//! The `.obonb` decoder.
//!
//! It accepts what the reference's decoder accepts, such as padded varints, invalid UTF-8 and bytes after the
//! document. No count is trusted before the rest of the file is known to be long enough for it.

use std::borrow::Cow;
use std::fmt::Display;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{SIGNATURE, VERSION, tag};
use crate::format::builder::{Builder, MAX_BYTES};
use crate::format::error::Place;
use crate::format::tree::{Cell, Key, Span, Tree};
use crate::format::{LoadError, LoadErrorKind};
use crate::{Limit, LimitExceeded, Limits, js};

const MAX_VARINT_BYTES: usize = 9;

pub(in crate::format) fn read(bytes: &[u8], limits: &Limits) -> Result<Tree, LoadError> {
    let mut decoder = Decoder {
        input: Input { rest: bytes, len: bytes.len() },
        builder: Builder::new(limits, bytes.len() / 4),
        table: Vec::new(),
        promised: 0,
        expanded: 0,
        max_expanded: limits.expanded_string_bytes.min(MAX_BYTES),
    };
    decoder.header()?;
    decoder.string_table()?;
    let root = decoder.value(0)?;
    rule!("binary.header", degenerate if !decoder.input.rest.is_empty());
    rule!("binary.truncated", if decoder.input.rest.is_empty());
    Ok(decoder.builder.finish(root))
}

/// A string of the table.
struct Entry {
    text: Span,
    /// Set when it is first used as a key.
    key: Option<Key>,
}

struct Decoder<'a> {
    input: Input<'a>,
    builder: Builder<'a>,
    table: Vec<Entry>,
    /// The values that the open containers still have to come. Each needs a byte at least.
    promised: usize,
    expanded: usize,
    max_expanded: usize,
}

impl Decoder<'_> {
    fn header(&mut self) -> Result<(), LoadError> {
        rule!("binary.header", degenerate if self.input.len <= SIGNATURE.len());
        let version = self.input.take(SIGNATURE.len() + 1)?[SIGNATURE.len()];
        rule!("binary.header", degenerate if version != VERSION);
        if version > VERSION {
            let cause = format!(
                "binary version {version} is newer than this runtime, which reads version {VERSION}"
            );
            return Err(error_at(SIGNATURE.len(), cause));
        }
        Ok(())
    }

    fn string_table(&mut self) -> Result<(), LoadError> {
        let count = self.count("strings")?;
        self.table.reserve_exact(count);
        for _ in 0..count {
            let string = String::from_utf8_lossy(self.input.sized_bytes()?);
            rule!("binary.strings");
            rule!("binary.strings", if !string.is_ascii());
            rule!("binary.strings", degenerate if string.starts_with('\u{feff}'));
            rule!("binary.strings", degenerate if matches!(string, Cow::Owned(_)));
            // The reference decodes each string as a text of its own, which drops a byte-order mark.
            let text = self.builder.string(string.strip_prefix('\u{feff}').unwrap_or(&string));
            self.table.push(Entry { text, key: None });
        }
        Ok(())
    }

    /// Inlined into the containers' loops, so that only containers cost a call.
    #[inline(always)]
    fn value(&mut self, depth: usize) -> Result<Cell, LoadError> {
        let [tag] = self.input.array()?;
        rule!("binary.containers", if tag == tag::NULL);
        rule!("binary.containers", if tag == tag::FALSE);
        rule!("binary.containers", if tag == tag::TRUE);
        rule!("binary.integers", if tag == tag::UNSIGNED);
        rule!("binary.integers", if tag == tag::NEGATIVE);
        rule!("binary.float32", if tag == tag::FLOAT32);
        rule!("binary.float64", if tag == tag::FLOAT64);
        rule!("binary.containers", if tag == tag::ARRAY);
        rule!("binary.containers", if tag == tag::OBJECT);
        rule!("binary.data-url", if tag == tag::DATA_URL);
        rule!("binary.containers", degenerate if tag > tag::DATA_URL);
        rule!("binary.containers", degenerate if depth > 64);
        Ok(match tag {
            tag::NULL => Cell::Null,
            tag::FALSE => Cell::Bool(false),
            tag::TRUE => Cell::Bool(true),
            tag::UNSIGNED => Cell::Number(self.input.number()?),
            tag::NEGATIVE => Cell::Number(-self.input.number()? - 1.0),
            tag::FLOAT32 => match f32::from_le_bytes(self.input.array()?) {
                number if number.is_finite() => float(js::seven_digits(number)),
                _ => {
                    rule!("binary.float64", degenerate);
                    Cell::Null
                }
            },
            tag::FLOAT64 => float(f64::from_le_bytes(self.input.array()?)),
            tag::STRING => {
                let index = self.string_index()?;
                Cell::String(self.table[index].text)
            }
            tag::ARRAY => self.array(depth)?,
            tag::OBJECT => self.object(depth)?,
            tag::DATA_URL => self.data_url()?,
            _ => {
                return Err(error_at(
                    self.input.offset() - 1,
                    format_args!("corrupt file: unknown value tag {tag}"),
                ));
            }
        })
    }

    #[inline(never)]
    fn array(&mut self, depth: usize) -> Result<Cell, LoadError> {
        let children = self.open("array items", depth)?;
        for index in children.range() {
            self.promised -= 1;
            let cell = self.value(depth + 1)?;
            self.builder.set(index, Key::default(), cell);
        }
        Ok(Cell::Array(children))
    }

    #[inline(never)]
    fn object(&mut self, depth: usize) -> Result<Cell, LoadError> {
        let children = self.open("object fields", depth)?;
        for index in children.range() {
            self.promised -= 1;
            let key = self.key()?;
            let cell = self.value(depth + 1)?;
            self.builder.set(index, key, cell);
        }
        Ok(self.builder.object(children))
    }

    /// Reads a container's count and makes room for its children.
    fn open(&mut self, what: &str, depth: usize) -> Result<Span, LoadError> {
        self.builder
            .check_depth(depth)
            .map_err(|limit| over_limit_at(self.input.offset() - 1, limit))?;
        let count = self.count(what)?;
        self.promised += count;
        Ok(self.builder.reserve(count))
    }

    fn count(&mut self, what: &str) -> Result<usize, LoadError> {
        let start = self.input.offset();
        let count = self.input.varint()?;
        let room = self.input.rest.len().saturating_sub(self.promised);
        if count > room as u64 {
            return Err(too_few_bytes(start, count, what, room));
        }
        self.builder.count(count as usize).map_err(|limit| over_limit_at(start, limit))?;
        Ok(count as usize)
    }

    #[inline]
    fn key(&mut self) -> Result<Key, LoadError> {
        let index = self.string_index()?;
        Ok(self.table[index].key.unwrap_or_else(|| self.new_key(index)))
    }

    #[cold]
    fn new_key(&mut self, index: usize) -> Key {
        let entry = &mut self.table[index];
        let name = self.builder.text()[entry.text.range()].to_owned();
        *entry.key.insert(self.builder.key(Cow::Owned(name)))
    }

    /// Reads one use of a string.
    #[inline]
    fn string_index(&mut self) -> Result<usize, LoadError> {
        let start = self.input.offset();
        let index = self.input.varint()?;
        let len = self.table.len();
        if index >= len as u64 {
            rule!("binary.strings", degenerate);
            return Err(error_at(
                start,
                format_args!("corrupt file: string {index} is not in the table of {len}"),
            ));
        }
        self.expanded = self.expanded.saturating_add(self.table[index as usize].text.len as usize);
        Limit::ExpandedStringBytes
            .check(self.max_expanded, self.expanded)
            .map_err(|limit| over_limit_at(start, limit))?;
        Ok(index as usize)
    }

    fn data_url(&mut self) -> Result<Cell, LoadError> {
        let media_type = self.string_index()?;
        let data = self.input.sized_bytes()?;
        let text = self.builder.text();
        let start = text.len();
        text.push_str("data:");
        text.extend_from_within(self.table[media_type].text.range());
        text.push_str(";base64,");
        BASE64_STANDARD.encode_string(data, text);
        let end = text.len();
        // Only raised limits let a file of many short URLs get this far.
        Limit::FileBytes.check(MAX_BYTES, end / 3)?;
        Ok(Cell::String(Span::new(start..end)))
    }
}

/// The reference passes what it decoded through JSON, which has neither non-finite numbers nor −0.
#[inline]
fn float(number: f64) -> Cell {
    rule!("binary.float64", degenerate if !number.is_finite() || (number == 0.0 && number.is_sign_negative()));
    if number.is_finite() { Cell::Number(number + 0.0) } else { Cell::Null }
}

/// The one cursor through which bytes are read.
struct Input<'a> {
    rest: &'a [u8],
    len: usize,
}

impl<'a> Input<'a> {
    #[inline]
    fn offset(&self) -> usize {
        self.len - self.rest.len()
    }

    fn take(&mut self, len: usize) -> Result<&'a [u8], LoadError> {
        self.rest.split_off(..len).ok_or_else(|| self.truncated())
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N], LoadError> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or_else(|| self.truncated())?;
        self.rest = rest;
        Ok(*bytes)
    }

    /// Reads a length and that many bytes.
    fn sized_bytes(&mut self) -> Result<&'a [u8], LoadError> {
        let start = self.offset();
        let len = self.varint()?;
        if len > self.rest.len() as u64 {
            return Err(too_few_bytes(start, len, "bytes", self.rest.len()));
        }
        self.take(len as usize)
    }

    #[inline]
    fn varint(&mut self) -> Result<u64, LoadError> {
        let mut value = 0;
        for position in 0..MAX_VARINT_BYTES {
            let [byte] = self.array()?;
            value |= u64::from(byte & 0x7f) << (7 * position);
            if byte < 0x80 {
                rule!("binary.integers", if position > 0);
                rule!("binary.integers", if position > 3);
                rule!("binary.integers", degenerate if position > 0 && byte == 0);
                rule!("binary.integers", degenerate if value >= 1 << 53);
                return Ok(value);
            }
        }

        rule!("binary.integers", degenerate);
        Err(error_at(
            self.offset() - MAX_VARINT_BYTES,
            "corrupt file: an integer is longer than 9 bytes",
        ))
    }

    /// A varint as the reference sums it, in doubles: the eighth byte and the ninth each round.
    #[inline]
    fn number(&mut self) -> Result<f64, LoadError> {
        const EIGHT_BYTES: i64 = (1 << 56) - 1;
        let value = self.varint()? as i64;
        Ok((value & EIGHT_BYTES) as f64 + (value & !EIGHT_BYTES) as f64)
    }

    #[cold]
    fn truncated(&self) -> LoadError {
        rule!("binary.truncated", degenerate);
        error_at(self.len, "the file is truncated: it ends before the document does")
    }
}

#[cold]
fn too_few_bytes(offset: usize, count: u64, what: &str, room: usize) -> LoadError {
    rule!("binary.truncated", degenerate if what == "bytes");
    rule!("binary.truncated", degenerate if what != "bytes");
    let cause = format!(
        "the file is truncated or corrupt: a count of {count} {what}, with only {room} bytes left for them"
    );
    error_at(offset, cause)
}

#[cold]
fn error_at(offset: usize, cause: impl Display) -> LoadError {
    LoadError::new(LoadErrorKind::Damaged, cause).at(Place::Byte(offset))
}

#[cold]
fn over_limit_at(offset: usize, limit: LimitExceeded) -> LoadError {
    rule!("binary.containers", degenerate);
    LoadError::from(limit).at(Place::Byte(offset))
}
