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
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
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
