//! The one place where bytes become text.

use std::borrow::Cow;

use super::error::Place;
use super::{LoadError, LoadErrorKind, identify};

/// The text of a file: UTF-8, or UTF-16 after a byte-order mark. The mark is dropped.
///
/// Every reader of text in the OpenBone tools starts here.
///
/// # Errors
///
/// The bytes are not such text, or are recognisably another kind of file, such as a Git LFS pointer.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, LoadError> {
    identify::refuse_foreign_bytes(bytes)?;
    let (text, is_malformed) = decode_lossy(bytes);
    identify::refuse_foreign_text(&text)?;
    // A zero byte is valid UTF-8, but no text file holds one.
    let flaw = if is_malformed { char::REPLACEMENT_CHARACTER } else { '\0' };
    let Some(offset) = text.find(flaw) else { return Ok(text) };
    let cause = if is_malformed && offset + flaw.len_utf8() == text.len() {
        "the text ends inside a character: it is truncated, or else save it as UTF-8"
    } else {
        "this is not UTF-8 text; save it as UTF-8"
    };
    Err(LoadError::new(LoadErrorKind::Damaged, cause).at(Place::in_text(&text, offset)))
}

/// The text with U+FFFD for whatever is malformed, and whether anything is.
fn decode_lossy(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    match bytes {
        [0xff, 0xfe, rest @ ..] => decode_utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => decode_utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => match str::from_utf8(rest) {
            Ok(text) => (text.into(), false),
            Err(_) => (String::from_utf8_lossy(rest), true),
        },
    }
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (Cow<'static, str>, bool) {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut is_malformed = !odd_byte.is_empty();
    let mut text: String = char::decode_utf16(pairs.iter().copied().map(unit))
        .map(|it| it.inspect_err(|_| is_malformed = true).unwrap_or(char::REPLACEMENT_CHARACTER))
        .collect();
    // A cut within the second half of a surrogate pair is one flaw, and the first half stands for it.
    if !odd_byte.is_empty() && !matches!(pairs.last().copied().map(unit), Some(0xd800..0xdc00)) {
        text.push(char::REPLACEMENT_CHARACTER);
    }
    (text.into(), is_malformed)
}

/// Like [`decode_text`], for JSON that goes to a strict parser such as `serde_json`.
///
/// # Errors
///
/// As for [`decode_text`], or the text is blank.
pub fn json_text(bytes: &[u8]) -> Result<Cow<'_, str>, LoadError> {
    let text = decode_text(bytes)?;
    identify::refuse_blank(&text)?;
    Ok(mend_surrogates(text))
}

/// JSON with `\ufffd` for each escaped lone surrogate, which JavaScript writes and a strict parser refuses. Lines and
/// columns stay as they were.
pub fn mend_surrogates(mut text: Cow<'_, str>) -> Cow<'_, str> {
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
    text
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
