//! A place in a document that reports what is wrong with it.

use std::cell::RefCell;
use std::fmt::{self, Display};

use openbone_words::excerpt;
use serde_json::Value;

use super::{Code, Problem, Severity, Validation};

/// A value, or the lack of one. Reading what is lacking gives `None` and reports nothing more, so that one mistake
/// makes one problem.
pub(super) struct At<'path, 'doc> {
    value: Option<&'doc Value>,
    parent: Option<(&'path At<'path, 'doc>, Step<'path>)>,
    validation: &'path RefCell<Validation>,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Field(&'a str),
    Item(usize),
}

/// Displays a document's text in quotes, cut short and safe to print.
pub(super) struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", excerpt(self.0, 100))
    }
}

impl<'path, 'doc> At<'path, 'doc> {
    pub fn root(value: &'doc Value, validation: &'path RefCell<Validation>) -> Self {
        Self { value: Some(value), parent: None, validation }
    }

    /// The value, unchecked. Null if there is none.
    pub fn raw(&self) -> &'doc Value {
        self.value.unwrap_or(&Value::Null)
    }

    /// A field that may be absent or null.
    pub fn optional<'a>(&'a self, key: &'a str) -> At<'a, 'doc> {
        self.child(Step::Field(key), self.raw().get(key).filter(|value| !value.is_null()))
    }

    /// A field that playing needs.
    pub fn required<'a>(&'a self, key: &'a str) -> At<'a, 'doc> {
        self.mandatory(key, Severity::Error)
    }

    /// A field that the format demands, but without which the document plays sensibly.
    pub fn expected<'a>(&'a self, key: &'a str) -> At<'a, 'doc> {
        self.mandatory(key, Severity::Warning)
    }

    /// A field that the format demands, but which may be null.
    pub fn nullable<'a>(&'a self, key: &'a str) -> At<'a, 'doc> {
        if self.raw().get(key).is_some() { self.optional(key) } else { self.expected(key) }
    }

    fn mandatory<'a>(&'a self, key: &'a str, severity: Severity) -> At<'a, 'doc> {
        let field = self.optional(key);
        if self.value.is_some() && field.value.is_none() {
            field.report(severity, Code::MissingField, "this required field is missing");
        }
        field
    }

    fn child<'a>(&'a self, step: Step<'a>, value: Option<&'doc Value>) -> At<'a, 'doc> {
        At { value, parent: Some((self, step)), validation: self.validation }
    }

    /// Visits an array's items, and gives their number.
    pub fn each(&self, mut visit: impl FnMut(&At<'_, 'doc>)) -> Option<usize> {
        let items = self.typed("an array", Value::as_array)?;
        for (position, item) in items.iter().enumerate() {
            visit(&self.child(Step::Item(position), Some(item)));
        }
        Some(items.len())
    }

    /// Visits an object's fields.
    pub fn each_field(&self, mut visit: impl FnMut(&'doc str, &At<'_, 'doc>)) {
        for (key, field) in self.typed("an object", Value::as_object).into_iter().flatten() {
            visit(key, &self.child(Step::Field(key), Some(field)));
        }
    }

    pub fn number(&self) -> Option<f64> {
        self.typed("a number", Value::as_f64)
    }

    pub fn text(&self) -> Option<&'doc str> {
        self.typed("a string", Value::as_str)
    }

    pub fn flag(&self) -> Option<bool> {
        self.typed("true or false", Value::as_bool)
    }

    pub fn required_numbers(&self, keys: &[&str]) {
        keys.iter().for_each(|key| _ = self.required(key).number());
    }

    pub fn optional_numbers(&self, keys: &[&str]) {
        keys.iter().for_each(|key| _ = self.optional(key).number());
    }

    pub fn optional_flags(&self, keys: &[&str]) {
        keys.iter().for_each(|key| _ = self.optional(key).flag());
    }

    /// Checks an array of numbers, and gives its length.
    pub fn numbers(&self) -> Option<usize> {
        self.each(|item| _ = item.number())
    }

    /// Checks an array of exactly `len` numbers.
    pub fn tuple(&self, len: usize) {
        if let Some(found) = self.numbers().filter(|&found| found != len) {
            self.error(Code::WrongLength, format_args!("expected {len} numbers, found {found}"));
        }
    }

    /// Checks a flat array of x, y pairs, and gives their number.
    pub fn points(&self) -> Option<usize> {
        let len = self.numbers()?;
        if len % 2 == 1 {
            self.error(Code::WrongLength, format_args!("expected x, y pairs, found {len} numbers"));
            return None;
        }
        Some(len / 2)
    }

    /// One of `words`, or `None`.
    pub fn word(&self, words: &[&str]) -> Option<&'doc str> {
        let word = self.text()?;
        if !words.contains(&word) {
            self.error(
                Code::UnknownWord,
                format_args!("{} is not one of {}", Quoted(word), words.join(", ")),
            );
            return None;
        }
        Some(word)
    }

    pub fn color(&self) {
        self.check_color(Severity::Error);
    }

    /// A colour that only editors show.
    pub fn editor_color(&self) {
        self.check_color(Severity::Warning);
    }

    fn check_color(&self, severity: Severity) {
        let Some(color) = self.text() else { return };
        let digits = color.strip_prefix('#').unwrap_or(color);
        if !matches!(digits.len(), 3 | 4 | 6 | 8)
            || !digits.bytes().all(|digit| digit.is_ascii_hexdigit())
        {
            self.report(
                severity,
                Code::BadColor,
                format_args!("{} is not a colour: write #rrggbb or #rrggbbaa", Quoted(color)),
            );
        } else if digits == color {
            self.warn(Code::BadColor, format_args!("the colour {} lacks its #", Quoted(color)));
        }
    }

    fn typed<T>(&self, what: &str, read: impl Fn(&'doc Value) -> Option<T>) -> Option<T> {
        let value = self.value?;
        let found = match value {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Number(_) => "a number",
            Value::String(_) => "a string",
            Value::Array(_) => "an array",
            Value::Object(_) => "an object",
        };
        read(value).or_else(|| {
            self.error(Code::WrongType, format_args!("expected {what}, found {found}"));
            None
        })
    }

    pub fn error(&self, code: Code, message: impl Display) {
        self.report(Severity::Error, code, message);
    }

    pub fn warn(&self, code: Code, message: impl Display) {
        self.report(Severity::Warning, code, message);
    }

    fn report(&self, severity: Severity, code: Code, message: impl Display) {
        let mut validation = self.validation.borrow_mut();
        if validation.count(severity) {
            validation.problems.push(Problem {
                severity,
                code,
                path: self.path(),
                message: message.to_string(),
            });
        }
    }

    fn path(&self) -> String {
        let Some((parent, step)) = self.parent else { return String::new() };
        let path = parent.path();
        match step {
            Step::Item(position) => format!("{path}[{position}]"),
            Step::Field(key) if !is_identifier(key) => format!("{path}[{}]", Quoted(key)),
            Step::Field(key) if path.is_empty() => key.to_owned(),
            Step::Field(key) => format!("{path}.{key}"),
        }
    }
}

fn is_identifier(key: &str) -> bool {
    key.len() <= 100
        && key.starts_with(|c: char| !c.is_ascii_digit())
        && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
