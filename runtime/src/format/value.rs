//! To and from `serde_json::Value`.

use serde_json::Value as Json;

use super::builder::{Builder, check_size};
use super::tree::{Cell, Key, Tree};
use super::{LoadError, Node, Value};
use crate::Limits;

/// The largest integer up to which a double holds every integer.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

pub(super) fn is_safe_integer(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER
}

pub(super) fn read(root: &Json, limits: &Limits) -> Result<Tree, LoadError> {
    let mut reader = Reader { builder: Builder::new(limits, 0), limits };
    let root = reader.value(root, 0)?;
    Ok(reader.builder.finish(root))
}

struct Reader<'a> {
    builder: Builder<'a>,
    limits: &'a Limits,
}

impl<'a> Reader<'a> {
    fn value(&mut self, value: &'a Json, depth: usize) -> Result<Cell, LoadError> {
        Ok(match value {
            Json::Null => Cell::Null,
            Json::Bool(value) => Cell::Bool(*value),
            Json::Number(number) => number.as_f64().map_or(Cell::Null, Cell::Number),
            Json::String(string) => {
                self.check_room(string)?;
                Cell::String(self.builder.string(string))
            }
            Json::Array(items) => {
                self.builder.check_depth(depth)?;
                self.builder.count(items.len())?;
                let children = self.builder.reserve(items.len());
                for (index, item) in children.range().zip(items) {
                    let cell = self.value(item, depth + 1)?;
                    self.builder.set(index, Key::default(), cell);
                }
                Cell::Array(children)
            }
            Json::Object(fields) => {
                self.builder.check_depth(depth)?;
                self.builder.count(fields.len())?;
                let children = self.builder.reserve(fields.len());
                for (index, (name, field)) in children.range().zip(fields) {
                    self.check_room(name)?;
                    let key = self.builder.key(name.into());
                    let cell = self.value(field, depth + 1)?;
                    self.builder.set(index, key, cell);
                }
                self.builder.object(children)
            }
        })
    }

    fn check_room(&mut self, string: &str) -> Result<(), LoadError> {
        Ok(check_size(self.builder.text().len() + string.len(), self.limits)?)
    }
}

pub(super) fn write(node: Node<'_>) -> Json {
    match node.value() {
        Value::Absent | Value::Null => Json::Null,
        Value::Bool(value) => value.into(),
        Value::Number(number)
            if is_safe_integer(number) && number.to_bits() != (-0.0f64).to_bits() =>
        {
            (number as i64).into()
        }
        Value::Number(number) => number.into(),
        Value::String(string) => string.into(),
        Value::Array => node.items().map(write).collect(),
        Value::Object => node.entries().map(|(name, field)| (name, write(field))).collect(),
    }
}
