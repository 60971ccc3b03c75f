//! JSON as samples hold it. Nearly all of a sample is lists of numbers, which take 8 bytes each here and 72 in a
//! [`serde_json::Value`].

use std::borrow::Cow;
use std::convert::identity;
use std::fmt;

use indexmap::IndexMap;
use serde::de::{DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
pub use smol_str::SmolStr as Text;

use crate::number;

/// An object's fields, in their order.
pub type Fields = IndexMap<Text, Json, foldhash::fast::RandomState>;

/// Any JSON value. Reading, converting and collecting give each value one form, which equality relies on.
#[derive(Clone, Debug, Default)]
pub enum Json {
    /// `null`
    #[default]
    Null,
    /// `true` or `false`
    Bool(bool),
    /// Any double. One that is not finite is a string in JSON, as [`number::to_value`] spells it.
    Number(f64),
    /// Any other string.
    Text(Text),
    /// A list of nothing but numbers, or an empty one.
    Numbers(Vec<f64>),
    /// Any other list.
    List(Vec<Json>),
    /// An object.
    Object(Box<Fields>),
}

impl Json {
    /// An object of these fields.
    pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Object(Box::new(fields.into_iter().map(|(key, it)| (key.into(), it)).collect()))
    }

    /// A field, if this is an object that has it.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Object(fields) = self else { return None };
        fields.get(key)
    }

    /// The fields, if this is an object.
    pub fn fields_mut(&mut self) -> Option<&mut Fields> {
        let Self::Object(fields) = self else { return None };
        Some(fields)
    }

    /// The length, if this is a list.
    pub fn list_len(&self) -> Option<usize> {
        match self {
            Self::Numbers(numbers) => Some(numbers.len()),
            Self::List(items) => Some(items.len()),
            _ => None,
        }
    }

    /// The items of a list, and none of anything else.
    pub fn items(&self) -> impl Iterator<Item = Cow<'_, Self>> {
        let (numbers, items): (&[f64], &[Self]) = match self {
            Self::Numbers(numbers) => (numbers, &[]),
            Self::List(items) => (&[], items),
            _ => (&[], &[]),
        };
        let numbers = numbers.iter().map(|&number| Cow::Owned(Self::Number(number)));
        numbers.chain(items.iter().map(Cow::Borrowed))
    }

    /// Adds an item to a list.
    #[inline(always)]
    fn push(&mut self, item: Self) {
        match (self, item) {
            (Self::Numbers(numbers), Self::Number(number)) => numbers.push(number),
            (list, item) => list.push_any(item),
        }
    }

    fn push_any(&mut self, item: Self) {
        match self {
            Self::List(items) => items.push(item),
            _ => *self = Self::List(self.items().map(Cow::into_owned).chain([item]).collect()),
        }
    }

    /// The same as a `Value`, in which a whole number is an integer.
    pub fn to_value(&self) -> Value {
        serde_json::to_value(self).expect("every key is a string")
    }
}

/// NaN equals itself, and the order of fields does not count.
impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        let same = |a: &f64, b: &f64| a == b || a.is_nan() && b.is_nan();
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => same(a, b),
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Numbers(a), Self::Numbers(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
            }
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Object(a), Self::Object(b)) => a == b,
            _ => false,
        }
    }
}

impl From<bool> for Json {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<f64> for Json {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Json {
    fn from(index: usize) -> Self {
        Self::Number(index as f64)
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        number::from_name(text).map_or_else(|| Self::Text(text.into()), Self::Number)
    }
}

impl<T: Into<Self>> From<Option<T>> for Json {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::Null, Into::into)
    }
}

impl From<&Value> for Json {
    fn from(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Number(number) => number.as_f64().into(),
            Value::String(text) => text.as_str().into(),
            Value::Array(items) => items.iter().collect(),
            Value::Object(fields) => Self::object(fields.iter().map(|(k, it)| (&**k, it.into()))),
        }
    }
}

impl<T: Into<Self>> FromIterator<T> for Json {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut list = Self::Numbers(Vec::new());
        items.into_iter().for_each(|item| list.push(item.into()));
        list
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => out.serialize_unit(),
            Self::Bool(flag) => out.serialize_bool(*flag),
            Self::Number(number) => number::Any(*number).serialize(out),
            Self::Text(text) => out.serialize_str(text),
            Self::Numbers(numbers) => out.collect_seq(numbers.iter().copied().map(number::Any)),
            Self::List(items) => out.collect_seq(items),
            Self::Object(fields) => out.collect_map(fields.iter().map(|(k, it)| (k.as_str(), it))),
        }
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Reader(identity).deserialize(input)
    }
}

/// Hands the value that it reads to a function, so that a number goes straight into its list.
struct Reader<F>(F);

impl<'de, T, F: FnOnce(Json) -> T> DeserializeSeed<'de> for Reader<F> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<T, D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de, T, F: FnOnce(Json) -> T> Visitor<'de> for Reader<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<T, E> {
        Ok(self.0(Json::Null))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<T, E> {
        Ok(self.0(Json::Bool(flag)))
    }

    fn visit_i64<E>(self, number: i64) -> Result<T, E> {
        Ok(self.0(Json::Number(number as f64)))
    }

    fn visit_u64<E>(self, number: u64) -> Result<T, E> {
        Ok(self.0(Json::Number(number as f64)))
    }

    fn visit_f64<E>(self, number: f64) -> Result<T, E> {
        Ok(self.0(Json::Number(number)))
    }

    fn visit_str<E>(self, text: &str) -> Result<T, E> {
        Ok(self.0(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<T, A::Error> {
        read_list(items).map(self.0)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<T, A::Error> {
        read_object(entries).map(self.0)
    }
}

#[inline(never)]
fn read_list<'de, A: SeqAccess<'de>>(mut items: A) -> Result<Json, A::Error> {
    // Most lists are a colour, a matrix or a quad.
    let mut list = Json::Numbers(Vec::with_capacity(8));
    while items.next_element_seed(Reader(|item| list.push(item)))?.is_some() {}
    Ok(list)
}

#[inline(never)]
fn read_object<'de, A: MapAccess<'de>>(mut entries: A) -> Result<Json, A::Error> {
    // A draw item has nine fields or a few more.
    let mut fields = Box::new(Fields::with_capacity_and_hasher(12, Default::default()));
    while let Some(key) = entries.next_key_seed(Reader(key))? {
        let key = key.ok_or_else(|| serde::de::Error::custom("a key is not a string"))?;
        entries.next_value_seed(Reader(|value| drop(fields.insert(key, value))))?;
    }
    Ok(Json::Object(fields))
}

fn key(json: Json) -> Option<Text> {
    match json {
        Json::Text(text) => Some(text),
        Json::Number(number) => number::name(number).map(Text::from),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_value_is_read_converted_and_written_alike() {
        let text = r#"{"NaN":[1,-0.0,0.5,"NaN","-Infinity"],"b":[1,"two",[],null],"a":{"c":true},"d":1e+300}"#;
        let (json, value): (Json, Value) =
            (serde_json::from_str(text).unwrap(), serde_json::from_str(text).unwrap());
        assert!(matches!(json.get("NaN"), Some(Json::Numbers(numbers)) if numbers[3].is_nan()));
        assert_eq!(json, Json::from(&value));
        assert_eq!(json.to_value(), value);
        assert_eq!(serde_json::to_string(&json).unwrap(), text);
    }

    #[test]
    fn a_repeated_key_keeps_its_first_place_and_its_last_value() {
        let json: Json = serde_json::from_str(r#"{"a":1,"b":2,"a":3}"#).unwrap();
        assert_eq!(serde_json::to_string(&json).unwrap(), r#"{"a":3,"b":2}"#);
    }
}
