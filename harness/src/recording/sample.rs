//! What an instance shows at one moment.

use std::fmt;
use std::sync::OnceLock;

use openbone_session::{Fields, Json};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The pose, draw list, events and sounds at one moment.
///
/// A sample is the JSON that a port gave, whatever its shape, so that the comparer sees every field that is missing,
/// extra or misshapen. The accessors return nothing where the shape is wrong.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Sample {
    json: Json,
    /// Nine times as large, and so made only for the few samples that are looked into.
    #[serde(skip)]
    value: OnceLock<Value>,
}

impl Sample {
    /// All of it.
    pub fn value(&self) -> &Value {
        self.value.get_or_init(|| self.json.to_value())
    }

    /// Changes it in any way.
    pub fn edit(&mut self, edit: impl FnOnce(&mut Value)) {
        let mut value = self.value.take().unwrap_or_else(|| self.json.to_value());
        edit(&mut value);
        *self = value.into();
    }

    /// Seconds since the case started.
    pub fn t(&self) -> Option<f64> {
        let &Json::Number(t) = self.json.get("t")? else { return None };
        Some(t)
    }

    /// The items of a top-level list such as `bones` or `draw`.
    pub fn list(&self, field: &str) -> &[Value] {
        crate::json::items(&self.value()[field])
    }

    /// The world matrix `[a, b, c, d, x, y]` of a bone, by its place in the document.
    pub fn bone(&self, index: usize) -> Option<[f64; 6]> {
        let Json::List(bones) = self.json.get("bones")? else { return None };
        let Json::Numbers(matrix) = bones.get(index)? else { return None };
        matrix.as_slice().try_into().ok()
    }

    /// Whether it has the fields that only a detailed sample has.
    pub fn has_detail(&self) -> bool {
        self.json.get("masks").is_some() || self.json.get("reports").is_some()
    }

    /// Removes the fields that only a detailed sample has.
    pub fn remove_detail(&mut self) {
        if let Some(fields) = self.fields_mut() {
            fields.shift_remove("masks");
            fields.shift_remove("reports");
        }
        for item in self.objects_mut("draw") {
            item.shift_remove("stroke");
            item.shift_remove("style");
        }
    }

    /// Sets `t`, as the first field.
    pub(crate) fn stamp(&mut self, t: f64) {
        if let Some(fields) = self.fields_mut() {
            fields.shift_insert(0, "t".into(), t.into());
        }
    }

    pub(crate) fn json(&self) -> &Json {
        &self.json
    }

    /// The objects in a top-level list.
    pub(crate) fn objects_mut(&mut self, field: &str) -> impl Iterator<Item = &mut Fields> {
        let items = match self.fields_mut().and_then(|fields| fields.get_mut(field)) {
            Some(Json::List(items)) => items.as_mut_slice(),
            _ => &mut [],
        };
        items.iter_mut().filter_map(Json::fields_mut)
    }

    fn fields_mut(&mut self) -> Option<&mut Fields> {
        self.value.take();
        self.json.fields_mut()
    }
}

impl From<Json> for Sample {
    fn from(json: Json) -> Self {
        Self { json, value: OnceLock::new() }
    }
}

impl From<Value> for Sample {
    fn from(value: Value) -> Self {
        Json::from(&value).into()
    }
}

impl PartialEq for Sample {
    fn eq(&self, other: &Self) -> bool {
        self.json == other.json
    }
}

impl fmt::Debug for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Sample({})", self.value())
    }
}
