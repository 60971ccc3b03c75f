//! One mistake in reading a document or a call, or in writing a sample, and its line in a list.

use std::str::FromStr;

use serde_json::{Map, Value, json};

type Fields = Map<String, Value>;

/// `tuning.txt` describes the syntax.
#[derive(Clone)]
pub enum Fault {
    Throws(String),
    Skips(String),
    Refuses(String),
    Argument(String, Edit),
    /// Changes the matching objects of a document, or leaves them out.
    Reads(Selector, Option<Edit>),
    /// Throws at a request, if the document has a matching object.
    Chokes(Selector, String),
    /// As `Reads`, for a sample.
    Writes(Selector, Option<Edit>),
}

impl FromStr for Fault {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let edit = |field: &str, change: &str| {
            change.parse().map(|change| Edit { field: field.into(), change })
        };
        Ok(match Vec::from_iter(text.split(' '))[..] {
            ["throw", call] => Self::Throws(call.into()),
            ["skip", call] => Self::Skips(call.into()),
            ["refuse", call] => Self::Refuses(call.into()),
            ["arg", call, field, change] => Self::Argument(call.into(), edit(field, change)?),
            ["set", which, field, change] => Self::Reads(which.into(), Some(edit(field, change)?)),
            ["drop", which] => Self::Reads(which.into(), None),
            ["crash", which, request] => Self::Chokes(which.into(), request.into()),
            ["out", which, field, change] => Self::Writes(which.into(), Some(edit(field, change)?)),
            ["out", which] => Self::Writes(which.into(), None),
            _ => return Err(format!("this is no fault: {text}")),
        })
    }
}

#[derive(Clone)]
pub struct Edit {
    field: String,
    change: Change,
}

#[derive(Clone)]
enum Change {
    Remove,
    Reverse,
    Times(f64),
    To(Value),
}

impl FromStr for Change {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(match (text, text.strip_prefix('*')) {
            ("-", _) => Self::Remove,
            ("~", _) => Self::Reverse,
            (_, Some(factor)) => {
                Self::Times(factor.parse().map_err(|_| format!("this is no factor: {text}"))?)
            }
            _ => Self::To(value(text)),
        })
    }
}

impl Edit {
    pub fn apply(&self, object: &mut Fields) {
        match (&self.change, object.get_mut(&self.field)) {
            (Change::Remove, _) => drop(object.shift_remove(&self.field)),
            (Change::Reverse, Some(Value::Array(items))) => items.reverse(),
            (Change::Times(factor), Some(field)) => multiply(field, *factor),
            (Change::To(value), Some(field)) => field.clone_from(value),
            _ => {}
        }
    }
}

fn multiply(value: &mut Value, factor: f64) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| multiply(item, factor)),
        Value::Number(number) => *value = json!(number.as_f64().map(|number| number * factor)),
        _ => {}
    }
}

/// JSON, or else a bare word.
fn value(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

#[derive(Clone)]
pub struct Selector {
    key: String,
    /// Without a value, the field only has to be in use.
    conditions: Vec<(String, Option<Value>)>,
}

impl From<&str> for Selector {
    fn from(text: &str) -> Self {
        let mut parts = text.split(',');
        let key = parts.next().unwrap_or_default().into();
        let conditions = parts.map(|part| match part.split_once('=') {
            Some((field, wanted)) => (field.into(), Some(value(wanted))),
            None => (part.into(), None),
        });
        Self { key, conditions: conditions.collect() }
    }
}

impl Selector {
    /// Edits each matching object of a tree that lies under `key`. With no edit, it removes them.
    pub fn edit(&self, tree: &mut Value, key: &str, edit: Option<&Edit>) {
        self.retain(tree, key, &mut |object| edit.map(|edit| edit.apply(object)).is_some());
    }

    pub fn is_in(&self, document: &mut Value) -> bool {
        let mut is_found = false;
        self.retain(document, "doc", &mut |_| {
            is_found = true;
            true
        });
        is_found
    }

    /// Visits the matching objects, and gives false if `visit` does for `tree` itself.
    fn retain(
        &self,
        tree: &mut Value,
        key: &str,
        visit: &mut dyn FnMut(&mut Fields) -> bool,
    ) -> bool {
        match tree {
            Value::Array(items) => items.retain_mut(|item| self.retain(item, key, visit)),
            Value::Object(slots) if key == "attachments" => {
                for attachments in slots.values_mut().filter_map(Value::as_object_mut) {
                    attachments.retain(|_, attachment| {
                        let key = format!("@{}", attachment["type"].as_str().unwrap_or_default());
                        self.retain(attachment, &key, visit)
                    });
                }
            }
            Value::Object(object) => {
                if self.matches(key, object) && !visit(object) {
                    return false;
                }
                object.iter_mut().for_each(|(key, field)| _ = self.retain(field, key, visit));
            }
            _ => {}
        }
        true
    }

    fn matches(&self, key: &str, object: &Fields) -> bool {
        let is_in_use = |value| ![json!(null), json!(false), json!(0), json!([])].contains(value);
        key == self.key
            && self.conditions.iter().all(|(field, wanted)| {
                object.get(field).is_some_and(|it| {
                    wanted.as_ref().map_or_else(|| is_in_use(it), |wanted| it == wanted)
                })
            })
    }
}
