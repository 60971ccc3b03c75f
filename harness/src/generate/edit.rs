//! The edits that make a scenario smaller. Each removes something or moves a value towards its neutral one, so any
//! series of them ends.

use std::collections::VecDeque;
use std::ops::Range;

use serde_json::{Value, json};

/// Fields that a document or a call may lack, wherever they stand.
const OPTIONAL: &str = "atlas audio fonts editor textureFilter queries sliders referenceScale dark order uniform map \
    localSource min max constantSpeed timeFrom timeTo skewX skewY weights linked stroke strokeWidth rect trim outline \
    outlineWidth white polygon rotated empty export onComplete emitters mutes alpha constraints";

/// Fields that do least at 1. Other numbers do least at 0.
const NEUTRAL_AT_ONE: &str =
    "scaleX scaleY mix mixRotate mixX mixY speed weight volume rate master mass steps alpha";

/// Numbers that stay as they are: they give the shape of other data, or have no effect.
const FIXED: &str = "version triangles hull originX originY fps padding";

/// A kind of edit. The coarse ones come first: they leave the fine ones less to try.
#[derive(Clone, Copy)]
pub(super) enum Phase {
    Remove,
    Simplify,
}

impl Phase {
    pub(super) const FIRST: Self = Self::Remove;

    pub(super) fn next(self) -> Option<Self> {
        matches!(self, Self::Remove).then_some(Self::Simplify)
    }

    /// Every edit of this kind, those nearest the root first.
    pub(super) fn edits(self, tree: &Value) -> Vec<Edit> {
        let mut edits = Vec::new();
        let mut queue =
            VecDeque::from([Place { pointer: String::new(), key: "", value: tree, owner: tree }]);
        while let Some(place) = queue.pop_front() {
            let changes = match self {
                Self::Remove => removals(&place),
                Self::Simplify => simpler_values(&place).into_iter().map(Change::Set).collect(),
            };
            edits.extend(
                changes.into_iter().map(|change| Edit { pointer: place.pointer.clone(), change }),
            );
            queue.extend(place.children());
        }
        edits
    }
}

pub(super) struct Edit {
    /// A JSON pointer to what changes.
    pointer: String,
    change: Change,
}

enum Change {
    Set(Value),
    RemoveField(String),
    /// Removes items of a list, and whatever names them.
    RemoveItems(Range<usize>),
    /// Removes an item of a list, and has whatever named it name another.
    Merge {
        item: usize,
        into: usize,
    },
}

/// A value in the tree.
struct Place<'t> {
    pointer: String,
    /// The nearest field name above it.
    key: &'t str,
    value: &'t Value,
    /// The object that has that field.
    owner: &'t Value,
}

impl<'t> Place<'t> {
    fn children(&self) -> Vec<Self> {
        let child = |step: &str, key, value, owner| {
            let pointer =
                format!("{}/{}", self.pointer, step.replace('~', "~0").replace('/', "~1"));
            Place { pointer, key, value, owner }
        };
        match self.value {
            Value::Object(fields) => {
                fields.iter().map(|(key, value)| child(key, key, value, self.value)).collect()
            }
            Value::Array(items) => items
                .iter()
                .enumerate()
                .map(|(at, item)| child(&at.to_string(), self.key, item, self.owner))
                .collect(),
            _ => Vec::new(),
        }
    }
}

fn is_among(words: &str, key: &str) -> bool {
    words.split(' ').any(|word| word == key)
}

fn removals(place: &Place) -> Vec<Change> {
    match place.value {
        Value::Object(fields) => {
            let is_table = place.key == "attachments"
                || place.pointer.rsplit('/').nth(1) == Some("attachments");
            let is_emitter = place.value["type"] == "particles";
            let removable = |key: &&String| {
                is_table || is_among(OPTIONAL, key) || is_emitter && !is_among("type name", key)
            };
            fields.keys().filter(removable).cloned().map(Change::RemoveField).collect()
        }
        Value::Array(items) if items.first().is_some_and(Value::is_number) => {
            let stands_alone =
                place.owner.get("weights").is_none() && place.owner["type"] != "mesh";
            let is_outline = is_among("vertices points polygon", place.key)
                && place.pointer.starts_with("/document");
            let stride = if place.owner["type"] == "path" { 6 } else { 2 };
            let points = if stands_alone && is_outline { items.len() / stride } else { 0 };
            (0..points)
                .map(|point| Change::RemoveItems(point * stride..(point + 1) * stride))
                .collect()
        }
        // One list of influences a vertex.
        Value::Array(_) if place.pointer.ends_with("/weights") => Vec::new(),
        Value::Array(items) => {
            item_removals(items, is_among("bones slots animations states", place.key))
        }
        Value::String(code) if place.key == "code" => {
            let lines: Vec<_> = code.lines().collect();
            let without = |line| json!([&lines[..line], &lines[line + 1..]].concat().join("\n"));
            (0..lines.len())
                .filter(|&line| lines[line].starts_with(' '))
                .map(without)
                .map(Change::Set)
                .collect()
        }
        _ => Vec::new(),
    }
}

/// The whole list, its halves, then each item.
fn item_removals(items: &[Value], mergeable: bool) -> Vec<Change> {
    let count = items.len();
    let mut spans = Vec::new();
    spans.extend((count > 1).then_some(0..count));
    spans.extend([count / 2..count, 0..count / 2].into_iter().filter(|_| count > 3));
    spans.extend((0..count).rev().map(|item| item..item + 1));
    let mut changes: Vec<_> = spans.into_iter().map(Change::RemoveItems).collect();
    if mergeable && items.iter().all(Value::is_object) {
        for item in (0..count).rev() {
            changes.extend(
                (0..count)
                    .filter(|&into| into != item)
                    .take(3)
                    .map(|into| Change::Merge { item, into }),
            );
        }
    }
    changes
}

fn simpler_values(place: &Place) -> Vec<Value> {
    let neutral = match (place.key, place.value) {
        (key, Value::Number(number)) if !is_among(FIXED, key) => {
            return simpler_numbers(place, number.as_f64().unwrap_or_default());
        }
        ("name", _) if place.owner["id"].is_string() => place.owner["id"].clone(),
        ("name", _) if place.pointer == "/document/name" => json!("generated"),
        ("parent" | "background" | "exitTime", _) => Value::Null,
        ("inherit" | "blend", Value::String(_)) => json!("normal"),
        ("color" | "fill", _) => json!("#ffffff"),
        ("curve", _) if place.pointer.ends_with("/curve") => json!("linear"),
        ("text", Value::String(text)) => {
            let cut = |(at, _)| [json!(text[..at]), json!(text[at..])];
            return text.match_indices('{').filter(|&(at, _)| at > 0).flat_map(cut).collect();
        }
        (key, Value::Bool(true)) if key != "fails" => json!(false),
        _ => return Vec::new(),
    };
    if neutral == *place.value { Vec::new() } else { vec![neutral] }
}

fn simpler_numbers(place: &Place, number: f64) -> Vec<Value> {
    // In a call, `mix` is the length of a cross-fade.
    let is_fade = place.key == "mix" && place.owner.get("call").is_some();
    let neutral = if is_among(NEUTRAL_AT_ONE, place.key) && !is_fade { 1.0 } else { 0.0 };
    // Sizes of the artboard and of images are of no interest, and of no use at zero.
    let is_picture = place.owner.get("src").or(place.owner.get("format")).is_some();
    if number == neutral || is_picture {
        return Vec::new();
    }
    let mut simpler = vec![neutral];
    if is_among("steps maxParticles count", place.key) {
        simpler.extend(
            [(number / 2.0).floor(), number - 1.0]
                .into_iter()
                .filter(|&less| less > 1.0 && number < 1e3),
        );
    }
    let rounded = [1.0, 10.0, 1000.0].map(|scale| (number * scale).round() / scale + 0.0);
    simpler.extend(
        rounded.into_iter().filter(|short| *short != neutral && digits(*short) < digits(number)),
    );
    simpler.into_iter().map(Value::from).collect()
}

fn digits(number: f64) -> usize {
    number.to_string().len()
}

impl Edit {
    pub(super) fn apply(&self, tree: &mut Value) {
        let Some(value) = tree.pointer_mut(&self.pointer) else { return };
        match (&self.change, value) {
            (Change::Set(new), value) => *value = new.clone(),
            (Change::RemoveField(key), Value::Object(fields)) => drop(fields.shift_remove(key)),
            (Change::RemoveItems(span), Value::Array(items)) => {
                let mut ids: Vec<_> =
                    span.clone().rev().filter_map(|item| take_item(items, item)).collect();
                while let Some(id) = ids.pop() {
                    remove_mentions(&mut tree["document"], &id, &mut ids);
                }
            }
            (&Change::Merge { item, into }, Value::Array(items)) => {
                let heir = items[into]["id"].as_str().map(str::to_owned);
                if let (Some(id), Some(heir)) = (take_item(items, item), heir) {
                    rename(tree, &id, &heir);
                }
            }
            _ => {}
        }
    }
}

/// Removes an item, and returns its id if others can name it. A bone's children go to its parent.
fn take_item(items: &mut Vec<Value>, index: usize) -> Option<String> {
    let item = items.remove(index);
    let id = own_id(&item)?;
    for child in items.iter_mut().filter(|other| other["parent"] == id) {
        child["parent"] = item["parent"].clone();
    }
    Some(id.to_owned())
}

/// A timeline's `id` is that of its target, and it has no name.
fn own_id(item: &Value) -> Option<&str> {
    item.get("name").and(item["id"].as_str())
}

/// Removes every list item that is `id` or has it in a field, and adds the ids of those items to `removed`.
fn remove_mentions(value: &mut Value, id: &str, removed: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            let names_it = |(key, field): (&String, &Value)| key != "name" && field == id;
            let mentions = |item: &mut Value| {
                *item == id || item.as_object().is_some_and(|f| f.iter().any(names_it))
            };
            removed.extend(
                items.extract_if(.., mentions).filter_map(|item| own_id(&item).map(str::to_owned)),
            );
            items.iter_mut().for_each(|item| remove_mentions(item, id, removed));
        }
        Value::Object(fields) => {
            fields.shift_remove(id);
            fields.values_mut().for_each(|field| remove_mentions(field, id, removed));
        }
        _ => {}
    }
}

fn rename(value: &mut Value, from: &str, to: &str) {
    match value {
        Value::String(text) if text == from => *text = to.to_owned(),
        Value::Array(items) => items.iter_mut().for_each(|item| rename(item, from, to)),
        Value::Object(fields) => fields.values_mut().for_each(|field| rename(field, from, to)),
        _ => {}
    }
}
