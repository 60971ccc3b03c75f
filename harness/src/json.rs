//! JSON as JavaScript writes it, and as ports and editors get it slightly wrong.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

use openbone_runtime::js;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::ser::{CompactFormatter, Formatter, Serializer};
use serde_json::value::RawValue;

pub(crate) const LOCALE_HINT: &str = "this looks like a decimal comma: write numbers in the invariant or \"C\" locale, not in the user's";

/// An object of these fields. Unlike `json!`, it does not copy them.
pub(crate) fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    fields.into_iter().collect()
}

/// The items of a list, and none of anything else.
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Writes a value as `JSON.stringify` does.
pub(crate) fn write(out: impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut Serializer::with_formatter(out, JsNumbers(String::new())))?)
}

pub(crate) fn to_string(value: &impl Serialize) -> String {
    let mut out = Vec::new();
    write(&mut out, value).expect("writing to memory cannot fail");
    String::from_utf8(out).expect("JSON is text")
}

/// Gives numbers JavaScript's digits. It holds the buffer for them.
struct JsNumbers(String);

impl Formatter for JsNumbers {
    fn write_f64<W: Write + ?Sized>(&mut self, out: &mut W, number: f64) -> io::Result<()> {
        // For such a fraction serde_json writes the same text, in half the time.
        if (1e-5..1e15).contains(&number.abs()) && number as i64 as f64 != number {
            return CompactFormatter.write_f64(out, number);
        }
        self.0.clear();
        js::write_number(&mut self.0, number);
        out.write_all(self.0.as_bytes())
    }

    fn write_u64<W: Write + ?Sized>(&mut self, out: &mut W, number: u64) -> io::Result<()> {
        match i64::try_from(number) {
            Ok(number) => self.write_i64(out, number),
            Err(_) => self.write_f64(out, number as f64),
        }
    }

    fn write_i64<W: Write + ?Sized>(&mut self, out: &mut W, number: i64) -> io::Result<()> {
        match number.unsigned_abs() <= 1 << 53 {
            true => CompactFormatter.write_i64(out, number),
            false => self.write_f64(out, number as f64),
        }
    }
}

/// Parses JSON text. The error gives the place, and the likely cause of the mistakes that hand-made writers make.
pub(crate) fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|error| match hint(text, &error) {
        Some(hint) => format!("{error}; {hint}"),
        None => error.to_string(),
    })
}

/// Parses a part of a file. The error has no line and column, which would count from the part's start.
pub(crate) fn parse_part<T: DeserializeOwned>(part: &str) -> Result<T, String> {
    serde_json::from_str(part).map_err(|error| {
        let place = format!(" at line {} column {}", error.line(), error.column());
        error.to_string().trim_end_matches(&place).to_owned()
    })
}

/// Where a part that was borrowed from a text lies in it.
pub(crate) fn span(text: &str, part: &RawValue) -> Range<usize> {
    let start = part.get().as_ptr().addr() - text.as_ptr().addr();
    start..start + part.get().len()
}

fn hint(text: &str, error: &serde_json::Error) -> Option<&'static str> {
    if !error.is_syntax() {
        return None;
    }
    let line = text.lines().nth(error.line().checked_sub(1)?)?.as_bytes();
    let (before, after) = line.split_at_checked(error.column().checked_sub(1)?)?;
    // `"x":1,5` breaks at the 5, and so does `[1,05]`.
    if matches!(
        (before, after),
        ([.., b'0'..=b'9', b','] | [.., b'0'..=b'9', b',', b'0'], [b'0'..=b'9', ..])
    ) {
        return Some(LOCALE_HINT);
    }
    let near = &line[before.len().saturating_sub(1)..line.len().min(before.len() + 3)];
    let near = String::from_utf8_lossy(near).to_lowercase();
    ["nan", "inf", "∞"].iter().any(|word| near.contains(word)).then_some(
        "write a number that is not finite as the string \"NaN\", \"Infinity\" or \"-Infinity\"",
    )
}

/// The text of a JSON file.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
    openbone_runtime::json_text(bytes).map_err(|error| error.to_string())
}

/// The same, without a copy where the bytes are that text already.
pub(crate) fn into_text(bytes: Cow<'static, [u8]>) -> Result<Cow<'static, str>, String> {
    let bytes = match bytes {
        Cow::Borrowed(bytes) => return decode(bytes),
        Cow::Owned(bytes) => bytes,
    };
    let text = match decode(&bytes)? {
        Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes),
        text => Ok(text.into_owned()),
    };
    text.map(Cow::Owned).map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_javascripts_digits() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..50_000 {
            let number = (rng.f64() - 0.5) * 10_f64.powi(rng.i32(-8..24));
            // A float32 has few bits, so its shortest digits are often a tie.
            for number in [number, f64::from(number as f32), number.round()] {
                assert_eq!(to_string(&number), js::number_to_string(number));
            }
            let whole = number as i64;
            assert_eq!(to_string(&whole), js::number_to_string(whole as f64));
        }
    }
}
