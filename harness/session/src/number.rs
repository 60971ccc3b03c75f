//! Numbers as recordings hold them.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

const NAMES: [(&str, f64); 3] =
    [("NaN", f64::NAN), ("Infinity", f64::INFINITY), ("-Infinity", f64::NEG_INFINITY)];

/// The string that stands for a number that is not finite.
pub(crate) fn name(number: f64) -> Option<&'static str> {
    let is_it = |named: f64| named == number || named.is_nan() && number.is_nan();
    NAMES.into_iter().find(|&(_, named)| is_it(named)).map(|(name, _)| name)
}

#[inline]
pub(crate) fn from_name(text: &str) -> Option<f64> {
    NAMES.into_iter().find(|&(name, _)| name == text).map(|(_, number)| number)
}

/// The JSON form of any double: a number, or `"NaN"`, `"Infinity"` or `"-Infinity"`.
pub fn to_value(number: f64) -> Value {
    name(number).map_or_else(|| number.into(), Value::from)
}

/// The inverse of [`to_value`].
pub fn from_value(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| from_name(value.as_str()?))
}

/// Serialises a double as [`to_value`] spells it, and a whole one as an integer.
pub struct Any(pub f64);

impl Serialize for Any {
    #[inline]
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (number, whole) = (self.0, self.0 as i64);
        if (whole as f64).to_bits() == number.to_bits() && whole.unsigned_abs() <= 1 << 53 {
            out.serialize_i64(whole)
        } else if number.is_finite() {
            out.serialize_f64(number)
        } else {
            name(number).serialize(out)
        }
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
