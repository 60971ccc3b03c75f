//! How numbers, colours and names are written into the document.

use std::collections::HashMap;

use kurbo::Point;
use serde_json::{Value, json};

/// `value` to `places` decimals, and never -0.
pub(super) fn rounded(value: f64, places: i32) -> f64 {
    let unit = 10_f64.powi(places);
    (value * unit).round() / unit + 0.0
}

/// A point of DragonBones' space in OpenBone's, where y points up.
pub(super) fn flipped(point: Point) -> [f64; 2] {
    [rounded(point.x, 4), rounded(-point.y, 4)]
}

pub(super) fn flipped_list(points: impl IntoIterator<Item = Point>) -> Vec<f64> {
    points.into_iter().flat_map(flipped).collect()
}

/// Below this an alpha is the rounding error of 0.
pub(super) const INVISIBLE: f64 = 1e-5;

/// Red, green, blue and alpha as `#rrggbb` or `#rrggbbaa`. What is faint stays visible.
pub(super) fn hex(color: &[f64]) -> String {
    let byte = |index: usize| (color[index] * 255.0).round() as u8;
    let rgb = format!("#{:02x}{:02x}{:02x}", byte(0), byte(1), byte(2));
    match byte(3).max(u8::from(color[3] > INVISIBLE)) {
        u8::MAX => rgb,
        alpha => format!("{rgb}{alpha:02x}"),
    }
}

pub(super) fn timeline(target: &str, id: &str, property: &str, keys: Vec<Value>) -> Value {
    let mut timeline = json!({ "target": target, "id": id, "property": property });
    timeline["keys"] = keys.into();
    timeline
}

/// Hands out names that differ from each other.
#[derive(Default)]
pub(super) struct Names {
    /// Each name that is taken, with the last number that was tried after it.
    taken: HashMap<String, usize>,
}

impl Names {
    /// `wanted` the first time, then `wanted (2)` and so on.
    pub fn unique(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.taken.contains_key(&name) {
            let number = self.taken.entry(wanted.to_owned()).or_insert(1);
            *number += 1;
            name = format!("{wanted} ({number})");
        }
        self.taken.insert(name.clone(), 1);
        name
    }
}
