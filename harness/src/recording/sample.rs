//! What an instance shows at one moment.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::number;

/// The pose, draw list, events and sounds at one moment.
///
/// A sample is the JSON that a port gave, whatever its shape, so that the comparer sees every field that is missing,
/// extra or misshapen. The accessors return nothing where the shape is wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Sample(pub Value);

impl Sample {
    /// Seconds since the case started.
    pub fn t(&self) -> Option<f64> {
        number::from_value(self.0.get("t")?)
    }

    /// The items of a top-level list such as `bones` or `draw`.
    pub fn list(&self, field: &str) -> &[Value] {
        crate::json::items(&self.0[field])
    }

    /// The world matrix `[a, b, c, d, x, y]` of a bone, by its place in the document.
    pub fn bone(&self, index: usize) -> Option<[f64; 6]> {
        let numbers: Option<Vec<f64>> =
            self.list("bones").get(index)?.as_array()?.iter().map(number::from_value).collect();
        numbers?.try_into().ok()
    }

    /// Whether it has the fields that only a detailed sample has.
    pub fn has_detail(&self) -> bool {
        self.0.get("masks").is_some() || self.0.get("reports").is_some()
    }

    /// Removes the fields that only a detailed sample has.
    pub fn remove_detail(&mut self) {
        let Some(fields) = self.0.as_object_mut() else { return };
        fields.shift_remove("masks");
        fields.shift_remove("reports");
        let draw = fields.get_mut("draw").and_then(Value::as_array_mut);
        for item in draw.into_iter().flatten().filter_map(Value::as_object_mut) {
            item.shift_remove("stroke");
            item.shift_remove("style");
        }
    }

    /// Sets `t`, as the first field.
    pub(crate) fn stamp(&mut self, t: f64) {
        if let Some(fields) = self.0.as_object_mut() {
            fields.shift_insert(0, "t".into(), number::to_value(t));
        }
    }
}
