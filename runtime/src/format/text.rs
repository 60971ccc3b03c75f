//! From the bytes that editors and shells save to Unicode text.

use std::borrow::Cow;

use super::{LoadError, identify};

/// Turns a file or a program's output into JSON text that a strict parser such as `serde_json` accepts.
///
/// The encoding is detected, a byte-order mark is dropped, and lone surrogates, raw or escaped, become U+FFFD. Lines
/// and columns stay as they were. This serves the harness, and is not part of the stable API.
///
/// # Errors
///
/// The bytes are empty, or are recognisably something else, such as a Git LFS pointer.
#[doc(hidden)]
pub fn json_text(bytes: &[u8]) -> Result<Cow<'_, str>, LoadError> {
    identify::refuse_foreign_bytes(bytes)?;
    let mut text = decode(bytes);
    identify::refuse_foreign_text(&text)?;
    let mut position = 0;
    while let Some(found) = text.get(position..).and_then(|rest| rest.find('\\')) {
        let start = position + found;
        let Some((character, len)) = unicode_escape(&text.as_bytes()[start..]) else {
            position = start + 2;
            continue;
        };
        position = start + len;
        if character == char::REPLACEMENT_CHARACTER {
            text.to_mut().replace_range(start..position, "\\ufffd");
        }
    }
    Ok(text)
}

/// Reads `\uXXXX`, or two of them that make a surrogate pair, and says how many bytes that took.
pub(super) fn unicode_escape(bytes: &[u8]) -> Option<(char, usize)> {
    let unit = |start: usize| {
        let digits = bytes.get(start..start + 6)?.strip_prefix(b"\\u")?;
        digits
            .iter()
            .try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
    };
    let first = char::decode_utf16([unit(0)?].into_iter().chain(unit(6))).next()?;
    let character = first.unwrap_or(char::REPLACEMENT_CHARACTER);
    Some((character, 6 * character.len_utf16()))
}

/// Decodes UTF-8, UTF-16 or UTF-32, with U+FFFD for whatever is invalid.
///
/// Without a byte-order mark, the zero bytes around the first character tell the encoding: JSON starts with ASCII.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [1..=0x7f, 0, 0, 0, ..] => utf32(bytes, u32::from_le_bytes),
        [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=0x7f, ..] => utf32(bytes, u32::from_be_bytes),
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(bytes, u16::from_be_bytes),
        _ => utf8(bytes),
    };
    match text {
        Cow::Borrowed(text) => Cow::Borrowed(text.trim_start_matches('\u{feff}')),
        Cow::Owned(mut text) => {
            text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
            Cow::Owned(text)
        }
    }
}

#[inline]
pub(super) fn utf8(bytes: &[u8]) -> Cow<'_, str> {
    // Validation alone is several times faster than the lossy conversion.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

fn utf16(bytes: &[u8], unit: impl Fn([u8; 2]) -> u16) -> Cow<'static, str> {
    let units = bytes.as_chunks().0.iter().map(|&pair| unit(pair));
    char::decode_utf16(units)
        .map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER))
        .collect()
}

fn utf32(bytes: &[u8], unit: impl Fn([u8; 4]) -> u32) -> Cow<'static, str> {
    let units = bytes.as_chunks().0.iter().map(|&quad| unit(quad));
    units.map(|unit| char::from_u32(unit).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}
