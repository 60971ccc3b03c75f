//! Edits that keep a document readable, so that they reach the code behind the loader.

use fastrand::Rng;
use openbone_runtime::{Document, Precision};
use serde_json::{Value, json};

const NUMBERS: [f64; 16] = [
    0.0,
    -1.0,
    1.0,
    0.5,
    3.0,
    90.0,
    1e-9,
    1e-300,
    5e-324,
    65_536.0,
    4_294_967_296.0,
    1e9,
    1e16,
    1e300,
    f64::MAX,
    -1e300,
];

/// Changes, removes or repeats a few values of a document. `None` if the bytes are not one.
pub fn mutate_values(bytes: &[u8], seed: u64) -> Option<Vec<u8>> {
    let mut document = Document::from_bytes(bytes).ok()?.to_value();
    let mut rng = Rng::with_seed(seed);
    for _ in 0..rng.u32(1..6) {
        let donor = pick(&mut document, &mut rng).clone();
        edit(pick(&mut document, &mut rng), donor, &mut rng);
    }
    Some(Document::from_value(&document).ok()?.to_binary(Precision::Float64))
}

/// Walks down at random, which gives a small section such as the physics as good a chance as a long list of keys.
fn pick<'a>(value: &'a mut Value, rng: &mut Rng) -> &'a mut Value {
    let weight = |child: &Value| if child.is_array() || child.is_object() { 4 } else { 1 };
    let total: u32 = match &*value {
        Value::Array(items) => items.iter().map(weight).sum(),
        Value::Object(fields) => fields.values().map(weight).sum(),
        _ => 0,
    };
    if total == 0 || rng.u8(..16) == 0 {
        return value;
    }
    let mut left = rng.u32(..total);
    let is_chosen =
        |child: &&mut Value| left.checked_sub(weight(child)).map(|rest| left = rest).is_none();
    let child = match value {
        Value::Array(items) => items.iter_mut().find(is_chosen),
        Value::Object(fields) => fields.values_mut().find(is_chosen),
        _ => None,
    };
    pick(child.expect("the weights add up to more than was drawn"), rng)
}

fn edit(value: &mut Value, donor: Value, rng: &mut Rng) {
    match (value, rng.u8(..16)) {
        (value, 0) => *value = Value::Null,
        (value, 1) => *value = donor,
        (Value::Number(number), _) => {
            *number = json!(NUMBERS[rng.usize(..NUMBERS.len())]).as_number().unwrap().clone()
        }
        (Value::Bool(flag), _) => *flag = !*flag,
        // Ids in the fixtures end in a number, so this names a sibling, the item itself or nothing.
        (Value::String(text), 2..10) => {
            text.pop();
            text.push(rng.digit(10));
        }
        (Value::String(text), _) => *text = donor.as_str().unwrap_or_default().to_owned(),
        (Value::Array(items), choice) if !items.is_empty() => {
            let index = rng.usize(..items.len());
            match choice {
                2..5 => items.truncate(index),
                5..8 => _ = items.remove(index),
                8..11 => items.reverse(),
                _ => items.push(items[index].clone()),
            }
        }
        (Value::Object(fields), _) if !fields.is_empty() => {
            let key = fields.keys().nth(rng.usize(..fields.len())).cloned().unwrap();
            fields.shift_remove(&key);
        }
        (value, _) => *value = donor,
    }
}
