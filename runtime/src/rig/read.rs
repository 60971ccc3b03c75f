//! Typed reads of a document's values.
//!
//! These accept what the reference plays. So a missing list is empty, a missing number is NaN, `null` is 0,
//! `"12"` is 12 and the id 12 is `"12"`. Any other value of the wrong type is an error.

use std::cmp::Ordering;
use std::sync::Arc;

use crate::format::{Node, Value};
use crate::{Color, Limit, LoadError, js};

pub(super) type Result<T> = std::result::Result<T, LoadError>;

/// The meaning of `word` in a table of the format's words.
pub(crate) fn meaning<T: Copy>(words: &[(&str, T)], word: &str) -> Option<T> {
    words.iter().find(|(known, _)| *known == word).map(|&(_, meaning)| meaning)
}

impl<'a> Node<'a> {
    #[cold]
    pub(super) fn expected(self, what: &str) -> LoadError {
        rule!("document.required", degenerate);
        let found = match self.value() {
            Value::Absent => return self.error(format_args!("missing; expected {what}")),
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Number(_) => "a number",
            Value::String(_) => "a string",
            Value::Array => "an array",
            Value::Object => "an object",
        };
        self.error(format_args!("expected {what}, found {found}"))
    }

    pub(super) fn within(self, limit: Limit, max: usize, found: usize) -> Result<()> {
        limit.check(max, found).map_err(|exceeded| self.over_limit(exceeded))
    }

    pub(super) fn is_absent(self) -> bool {
        matches!(self.value(), Value::Absent)
    }

    /// Absent or `null`.
    pub(super) fn is_unset(self) -> bool {
        matches!(self.value(), Value::Absent | Value::Null)
    }

    /// Unset, or the `false` that `wanted && value` leaves in place of a text, a list or an object.
    pub(super) fn is_none(self) -> bool {
        matches!(self.value(), Value::Absent | Value::Null | Value::Bool(false))
    }

    /// JavaScript's truth value.
    pub(super) fn flag(self) -> bool {
        rule!("document.required", degenerate if matches!(self.value(), Value::Array | Value::Object));
        rule!("document.required", degenerate if matches!(self.value(), Value::Number(_)));
        match self.value() {
            Value::Absent | Value::Null => false,
            Value::Bool(value) => value,
            Value::Number(value) => value != 0.0 && !value.is_nan(),
            Value::String(text) => !text.is_empty(),
            Value::Array | Value::Object => true,
        }
    }

    pub(super) fn optional_flag(self) -> Option<bool> {
        (!self.is_unset()).then(|| self.flag())
    }

    /// A number without which nothing sensible could be played.
    pub(super) fn required_number(self) -> Result<f64> {
        rule!("document.required", degenerate if !matches!(self.value(), Value::Number(_) | Value::Bool(_)));
        rule!("number.double", degenerate if matches!(self.value(), Value::Number(it) if it.abs() > 1e10));
        rule!("number.double", degenerate if matches!(self.value(), Value::Number(x) if x != 0.0 && x.abs() < 1e-40));
        rule!("number.non-finite", degenerate if matches!(self.value(), Value::Number(it) if it.is_infinite()));
        self.as_number().ok_or_else(|| self.expected("a number"))
    }

    fn as_number(self) -> Option<f64> {
        match self.value() {
            Value::Number(value) => Some(value),
            Value::Null => Some(0.0),
            Value::Bool(value) => Some(f64::from(value)),
            Value::String(text) => Some(js::string_to_number(text)).filter(|it| !it.is_nan()),
            Value::Absent | Value::Array | Value::Object => None,
        }
    }

    pub(super) fn number(self) -> Result<f64> {
        self.number_or(f64::NAN)
    }

    pub(super) fn number_or(self, if_absent: f64) -> Result<f64> {
        if self.is_absent() { Ok(if_absent) } else { self.required_number() }
    }

    pub(super) fn optional_number(self) -> Result<Option<f64>> {
        if self.is_unset() { Ok(None) } else { self.required_number().map(Some) }
    }

    /// A number for which `null` means the default too.
    pub(super) fn number_or_default(self, default: f64) -> Result<f64> {
        Ok(self.optional_number()?.unwrap_or(default))
    }

    /// A number that playing can do without, so that anything else in its place means the default.
    pub(super) fn hint(self, default: f64) -> f64 {
        self.as_number().filter(|_| !self.is_unset()).unwrap_or(default)
    }

    /// A CSS font weight, as a number or a keyword. Any other word is the normal weight.
    pub(super) fn font_weight(self) -> Result<f64> {
        const NORMAL: f64 = 400.0;
        let Value::String(word) = self.value() else { return self.number_or_default(NORMAL) };
        let keywords = [("bold", 700.0), ("bolder", 700.0), ("lighter", 100.0)];
        let keyword = meaning(&keywords, &js::trim(word).to_ascii_lowercase());
        Ok(keyword.unwrap_or_else(|| js::or(js::string_to_number(word), NORMAL)))
    }

    /// The numbers under the given keys.
    pub(super) fn numbers_at<const N: usize>(self, keys: [&'static str; N]) -> Result<[f64; N]> {
        let mut values = [0.0; N];
        for (value, key) in values.iter_mut().zip(keys) {
            *value = self.get(key).number()?;
        }
        Ok(values)
    }

    pub(super) fn numbers(self) -> Result<Vec<f64>> {
        self.map_list(Self::required_number)
    }

    /// A flat list of coordinates as points. A lone last number is dropped.
    pub(super) fn points(self) -> Result<Vec<[f64; 2]>> {
        rule!("document.required", degenerate if self.items().len() % 2 == 1);
        Ok(self.numbers()?.as_chunks().0.to_vec())
    }

    pub(super) fn optional_text(self) -> Result<Option<&'a str>> {
        match self.value() {
            Value::String(text) => Ok(Some(text)),
            Value::Number(_) => Ok(Some(self.numeral())),
            _ if self.is_none() => Ok(None),
            _ => Err(self.expected("a string")),
        }
    }

    /// A string, which is empty when unset.
    pub(super) fn text(self) -> Result<&'a str> {
        Ok(self.optional_text()?.unwrap_or_default())
    }

    /// A string as JavaScript holds it, which may be with halves of surrogate pairs.
    pub(super) fn utf16(self) -> Result<impl Iterator<Item = u16>> {
        let mut halves = self.lone_surrogates().peekable();
        Ok(self.text()?.char_indices().flat_map(move |(offset, character)| {
            let mut units = [0; 2];
            let len = character.encode_utf16(&mut units).len();
            units[0] = halves.next_if(|half| half.0 == offset).map_or(units[0], |half| half.1);
            units.into_iter().take(len)
        }))
    }

    /// A string of which the empty one means none.
    pub(super) fn nonempty_text(self) -> Result<Option<&'a str>> {
        Ok(self.optional_text()?.filter(|text| !text.is_empty()))
    }

    pub(super) fn shared_text(self) -> Result<Arc<str>> {
        self.text().map(Arc::from)
    }

    /// One of the format's words, or none for any other.
    pub(super) fn word<T: Copy>(self, words: &[(&str, T)]) -> Result<Option<T>> {
        Ok(meaning(words, self.text()?))
    }

    pub(super) fn optional_color(self) -> Result<Option<Color>> {
        Ok(self.color_text()?.filter(|text| !text.is_empty()).map(Color::from_hex))
    }

    /// A colour, which is white when unset.
    pub(super) fn color(self) -> Result<Color> {
        Ok(self.color_text()?.map_or(Color::WHITE, Color::from_hex))
    }

    /// A number's decimal digits would pass for a colour, but never the one that was meant.
    fn color_text(self) -> Result<Option<&'a str>> {
        match self.value() {
            Value::Number(_) => Err(self.expected("a string")),
            _ => self.optional_text(),
        }
    }

    pub(super) fn list(self) -> Result<impl ExactSizeIterator<Item = Node<'a>> + Clone> {
        match self.value() {
            Value::Array => Ok(self.items()),
            _ if self.is_none() => Ok(self.items()),
            _ => Err(self.expected("an array")),
        }
    }

    /// A list whose items are all objects.
    pub(super) fn objects(self) -> Result<impl ExactSizeIterator<Item = Node<'a>> + Clone> {
        let items = self.list()?;
        items.clone().try_for_each(|item| item.object().map(drop))?;
        Ok(items)
    }

    pub(super) fn object(self) -> Result<Self> {
        if matches!(self.value(), Value::Object) {
            Ok(self)
        } else {
            Err(self.expected("an object"))
        }
    }

    /// An object, or an unset value that reads like an empty one.
    pub(super) fn optional_object(self) -> Result<Self> {
        if self.is_none() { Ok(self) } else { self.object() }
    }

    pub(super) fn map_list<T>(self, mut read: impl FnMut(Self) -> Result<T>) -> Result<Vec<T>> {
        let items = self.list()?;
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            values.push(read(item)?);
        }
        Ok(values)
    }

    pub(super) fn map_objects<T>(self, mut read: impl FnMut(Self) -> Result<T>) -> Result<Vec<T>> {
        self.map_list(|item| read(item.object()?))
    }

    /// Whether each object of a list has a greater number under `key` than the one before.
    pub(super) fn ascends_by(self, key: &'static str) -> bool {
        self.items().map(|item| item.get(key).number().ok()).is_sorted_by(|a, b| a < b)
    }

    /// The objects of a list, each with its number under `key`, in the order of those. An only one needs no number.
    pub(super) fn sorted_by<T>(
        self,
        key: &'static str,
        mut read: impl FnMut(f64, Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let is_alone = self.list()?.len() == 1;
        let mut items = self.map_objects(|item| {
            let place = item.get(key);
            Ok((if is_alone { place.number_or(0.0) } else { place.required_number() }?, item))
        })?;
        items.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal));
        items.into_iter().map(|(place, item)| read(place, item)).collect()
    }

    /// Like [`Self::map_objects`], without the items for which `read` gives none.
    pub(super) fn filter_objects<T>(
        self,
        mut read: impl FnMut(Self) -> Result<Option<T>>,
    ) -> Result<Vec<T>> {
        self.objects()?.filter_map(|item| read(item).transpose()).collect()
    }
}
