//! A JSON value that knows its place, read as forgivingly as the official runtime reads it.

use std::fmt;

use kurbo::{Point, Vec2};
use openbone_runtime::{Limits, json_text};
use serde_json::Value;

use crate::report::{Error, Result};

/// No rig has a number beyond this, and below it sums and products stay finite.
pub(super) const LARGEST: f64 = 1e9;

pub(crate) fn parse_json(bytes: &[u8], limits: &Limits) -> Result<Value> {
    if bytes.len() > limits.file_bytes {
        return Err(Error::over_limit("file_bytes", limits.file_bytes));
    }
    // The runtime names the kinds of file that are given by mistake, but as if it wanted its own.
    let text = json_text(bytes).map_err(|error| {
        Error::new(error.to_string().replace("not an OpenBone file", "not DragonBones JSON"))
    })?;
    if text.trim_start().starts_with('<') {
        return Err(Error::new(
            "this is XML: export the rig again as DragonBones JSON, data version 5.5",
        ));
    }
    let value = serde_json::from_str(&text)
        .map_err(|error| Error::new(format_args!("not valid JSON: {error}")))?;
    if depth(&value) > limits.nesting {
        return Err(Error::over_limit("nesting", limits.nesting));
    }
    Ok(value)
}

/// The parser's own cap keeps this recursion shallow.
fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// A value, or the absence of one. `null` counts as absent, but for flags, where it is false.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    root: &'a Value,
    value: Option<&'a Value>,
    /// The value, or the nearest one around it that exists.
    nearest: &'a Value,
}

impl<'a> Field<'a> {
    pub fn root(root: &'a Value) -> Self {
        Self { root, value: Some(root), nearest: root }
    }

    fn with(self, value: Option<&'a Value>) -> Self {
        Self { root: self.root, value, nearest: value.unwrap_or(self.nearest) }
    }

    pub fn get(self, key: &str) -> Self {
        self.with(self.value.and_then(|value| value.get(key)))
    }

    /// This field if it exists, or else `other`.
    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    pub fn exists(self) -> bool {
        self.value.is_some_and(|value| !value.is_null())
    }

    pub fn as_str(self) -> Option<&'a str> {
        self.value?.as_str()
    }

    pub fn is_list(self) -> bool {
        self.value.is_some_and(Value::is_array)
    }

    pub fn to_value(self) -> Value {
        self.value.cloned().unwrap_or_default()
    }

    /// An absent list is empty.
    pub fn items(self) -> Result<impl ExactSizeIterator<Item = Self> + Clone + use<'a>> {
        self.list().ok_or_else(|| self.error("expected a list"))
    }

    /// As [`items`](Self::items), for where something else is no fault: an error searches the whole file for its place.
    pub fn list(self) -> Option<impl ExactSizeIterator<Item = Self> + Clone + use<'a>> {
        let items: &[Value] = match self.value {
            Some(Value::Array(items)) => items,
            None | Some(Value::Null) => &[],
            Some(_) => return None,
        };
        Some(items.iter().map(move |item| self.with(Some(item))))
    }

    pub fn members(self) -> impl Iterator<Item = (&'a str, Self)> {
        let members = self.value.and_then(Value::as_object).into_iter().flatten();
        members.map(move |(key, value)| (key.as_str(), self.with(Some(value))))
    }

    /// Numbers pass for names: a slot may be called `1046`.
    pub fn text(self) -> String {
        match self.value {
            Some(Value::String(text)) => text.clone(),
            Some(value @ (Value::Number(_) | Value::Bool(_))) => value.to_string(),
            _ => String::new(),
        }
    }

    /// The text, unless it is empty.
    pub fn text_or(self, default: &str) -> String {
        Some(self.text()).filter(|text| !text.is_empty()).unwrap_or_else(|| default.to_owned())
    }

    pub fn flag_or(self, default: bool) -> bool {
        match self.value {
            None => default,
            Some(Value::Null) => false,
            Some(Value::Bool(flag)) => *flag,
            Some(Value::Number(number)) => number.as_f64() != Some(0.0),
            Some(Value::String(text)) => {
                !matches!(text.as_str(), "" | "0" | "false" | "NaN" | "null" | "undefined")
            }
            Some(_) => true,
        }
    }

    /// `"NaN"` is how old exporters write "not set".
    pub fn number(self) -> Result<Option<f64>> {
        let number = match self.value {
            None | Some(Value::Null) => return Ok(None),
            Some(Value::String(text)) if text == "NaN" => return Ok(None),
            Some(Value::String(text)) if text.trim().is_empty() => Some(0.0),
            Some(Value::String(text)) => text.trim().parse().ok(),
            Some(Value::Bool(flag)) => Some(f64::from(*flag)),
            Some(value) => value.as_f64(),
        };
        match number {
            Some(number) if f64::abs(number) <= LARGEST => Ok(Some(number)),
            Some(number) => Err(self.error(format_args!("{number:e} is out of range"))),
            None => Err(self.error("expected a number")),
        }
    }

    pub fn number_or(self, default: f64) -> Result<f64> {
        Ok(self.number()?.unwrap_or(default))
    }

    /// A rate or a scale. Exporters write 0 for the default.
    pub fn positive_or(self, default: f64) -> Result<f64> {
        match self.number_or(0.0)? {
            0.0 => Ok(default),
            number if (1e-3..=1e4).contains(&number) => Ok(number),
            number => Err(self.error(format_args!("{number} is not between 0.001 and 10000"))),
        }
    }

    /// A whole number below `len`.
    pub fn index(self, len: usize) -> Result<usize> {
        let number = self.number()?.ok_or_else(|| self.error("a number is missing"))?;
        if number >= 0.0 && number < len as f64 && number.fract() == 0.0 {
            Ok(number as usize)
        } else {
            Err(self.error(format_args!("expected a whole number below {len}, found {number}")))
        }
    }

    pub fn pair(self, x: &str, y: &str, default: f64) -> Result<Vec2> {
        Ok(Vec2::new(self.get(x).number_or(default)?, self.get(y).number_or(default)?))
    }

    pub fn numbers(self) -> Result<Vec<f64>> {
        self.items()?.map(|item| item.number_or(0.0)).collect()
    }

    pub fn points(self) -> Result<Vec<Point>> {
        Ok(points(&self.numbers()?))
    }

    /// One of `names`, written as the name in any case or as its index. The first is the default.
    pub fn choice(self, names: &[&'static str]) -> Option<&'static str> {
        match self.value {
            Some(Value::String(text)) if !text.is_empty() => {
                names.iter().find(|name| name.eq_ignore_ascii_case(text)).copied()
            }
            Some(Value::Number(index)) => {
                names.get(usize::try_from(index.as_u64()?).ok()?).copied()
            }
            _ => names.first().copied(),
        }
    }

    pub fn error(self, cause: impl fmt::Display) -> Error {
        Error::new(cause).at(self.place())
    }

    /// Searched for only when an error needs it, so that reading carries no paths.
    pub fn place(self) -> String {
        let path = path_to(self.nearest, self.root).unwrap_or_default();
        path.strip_prefix('.').unwrap_or(&path).to_owned()
    }
}

fn path_to(target: &Value, from: &Value) -> Option<String> {
    match from {
        _ if std::ptr::eq(target, from) => Some(String::new()),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .find_map(|(index, item)| path_to(target, item).map(|rest| format!("[{index}]{rest}"))),
        Value::Object(members) => members.iter().find_map(|(key, value)| {
            path_to(target, value).map(|rest| format!(".{}{rest}", key.escape_debug()))
        }),
        _ => None,
    }
}

pub(super) fn points(numbers: &[f64]) -> Vec<Point> {
    numbers.chunks_exact(2).map(|pair| Point::new(pair[0], pair[1])).collect()
}
