//! The values of a state machine's inputs.

use std::fmt;
use std::sync::Arc;

use crate::js;

/// The value of a state machine's input.
///
/// It converts from the Rust types that it holds, and displays as JavaScript's `String(value)` does.
///
/// ```
/// use openbone_runtime::InputValue;
///
/// assert_eq!(InputValue::from(3), InputValue::Number(3.0));
/// assert_eq!(InputValue::from(1e21).to_string(), "1e+21");
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum InputValue {
    /// A boolean.
    Bool(bool),
    /// A number.
    Number(f64),
    /// A string.
    Text(Arc<str>),
}

impl InputValue {
    /// JavaScript's `Number(value)`.
    pub(crate) fn to_number(&self) -> f64 {
        match self {
            Self::Bool(value) => f64::from(*value),
            Self::Number(value) => *value,
            Self::Text(text) => {
                rule!("number.decimal");
                rule!("number.decimal", if js::string_to_number(text).is_nan());
                js::string_to_number(text)
            }
        }
    }

    /// Whether JavaScript's `String(value)` is `text`.
    pub(crate) fn reads_as(&self, text: &str) -> bool {
        match self {
            Self::Bool(value) => text.parse() == Ok(*value),
            Self::Number(value) => js::with_number(*value, |digits| digits == text),
            Self::Text(own) => **own == *text,
        }
    }

    /// JavaScript's `Boolean(value)`.
    pub(crate) fn is_truthy(&self) -> bool {
        match self {
            Self::Bool(value) => *value,
            Self::Number(value) => value.abs() > 0.0,
            Self::Text(text) => !text.is_empty(),
        }
    }
}

impl fmt::Display for InputValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Number(value) => js::with_number(*value, |digits| f.pad(digits)),
            Self::Text(text) => f.pad(text),
        }
    }
}

macro_rules! convert {
    ($($from:ty => $variant:ident),*) => {$(
        impl From<$from> for InputValue {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

convert!(bool => Bool, f64 => Number, f32 => Number, i32 => Number, u32 => Number);
convert!(&str => Text, String => Text, Arc<str> => Text);

#[cfg(test)]
mod tests {
    use super::InputValue;

    #[test]
    fn values_coerce_as_in_javascript() {
        let cases: [(InputValue, f64, bool, &str); 6] = [
            (true.into(), 1.0, true, "true"),
            ((-0.0).into(), 0.0, false, "0"),
            (f64::NEG_INFINITY.into(), f64::NEG_INFINITY, true, "-Infinity"),
            ("".into(), 0.0, false, ""),
            ("0".into(), 0.0, true, "0"),
            (" 0x10 ".into(), 16.0, true, " 0x10 "),
        ];
        for (value, number, truth, text) in cases {
            assert_eq!(
                (value.to_number(), value.is_truthy(), value.to_string().as_str()),
                (number, truth, text)
            );
            assert!(value.reads_as(text) && !value.reads_as("false"));
        }
        assert!(!InputValue::from(f64::NAN).is_truthy());
    }
}
