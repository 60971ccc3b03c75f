//! Numbers as recordings hold them.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// The JSON form of any double: a number, or `"NaN"`, `"Infinity"` or `"-Infinity"`.
pub fn to_value(number: f64) -> Value {
    match serde_json::Number::from_f64(number) {
        Some(finite) => Value::Number(finite),
        None if number.is_nan() => "NaN".into(),
        None if number > 0.0 => "Infinity".into(),
        None => "-Infinity".into(),
    }
}

/// The inverse of [`to_value`].
pub fn from_value(value: &Value) -> Option<f64> {
    match value {
        Value::Number(number) => number.as_f64(),
        Value::String(text) => match text.as_str() {
            "NaN" => Some(f64::NAN),
            "Infinity" => Some(f64::INFINITY),
            "-Infinity" => Some(f64::NEG_INFINITY),
            _ => None,
        },
        _ => None,
    }
}

/// Rounds to the four decimals of a rounded recording, halves upwards.
pub fn round(number: f64) -> f64 {
    openbone_runtime::js::round(number * 1e4) / 1e4
}

/// Reads a count, which a writer without integers may have spelled `1.0` or `1e2`.
pub fn whole<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    let number = f64::deserialize(deserializer)?;
    if number.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(&number) {
        Ok(number as usize)
    } else {
        Err(D::Error::custom(format_args!("{number} is not a whole number from 0 to {}", u32::MAX)))
    }
}

/// Serde glue for a double that need not be finite.
pub(crate) mod any {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use serde_json::Value;

    pub(crate) fn serialize<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
        super::to_value(*number).serialize(serializer)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
        let value = Value::deserialize(deserializer)?;
        super::from_value(&value)
            .ok_or_else(|| D::Error::custom(format_args!("{value} is not a number")))
    }
}
