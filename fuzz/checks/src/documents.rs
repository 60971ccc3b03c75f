//! The checks of reading and writing documents.

use openbone_runtime::{Document, ErrorPlace, Limits, LoadErrorKind, Precision, json_text};
use serde_json::Value;

/// The decoder reads the bytes, or refuses them with a byte offset. Tighter limits change nothing but to refuse more.
pub fn decode(data: &[u8]) {
    let loose = Document::from_bytes(data);
    if let (Err(error), true) = (&loose, data.starts_with(b"OBNB")) {
        let is_about_content =
            matches!(error.kind(), LoadErrorKind::Foreign | LoadErrorKind::NewerVersion);
        assert!(
            matches!(error.place(), ErrorPlace::Byte(_)) || is_about_content,
            "no place in: {error}"
        );
    }

    let mut limits = Limits::default();
    (limits.nesting, limits.values, limits.expanded_string_bytes) = (8, 400, 2_000);
    match Document::from_bytes_with(data, &limits) {
        Ok(tight) => assert_eq!(
            tight.to_binary(Precision::Float64),
            loose.unwrap().to_binary(Precision::Float64)
        ),
        Err(error) if error.limit().is_some() => {}
        Err(error) => assert_eq!(error, loose.unwrap_err()),
    }
}

/// What was read is read again from every encoding: exactly, or to float32's precision.
pub fn roundtrip(data: &[u8]) {
    let Ok(document) = Document::from_bytes(data) else { return };
    let json = document.to_json();
    let read_again = |bytes: &[u8]| Document::from_bytes(bytes).unwrap().to_json();
    for text in [&json, &document.to_json_pretty()] {
        assert_eq!(read_again(text.as_bytes()), json);
    }
    // Only JSON can hold half a surrogate pair.
    let json = read_again(json_text(json.as_bytes()).unwrap().as_bytes());
    for precision in [Precision::Float64, Precision::Lossless] {
        assert_eq!(read_again(&document.to_binary(precision)), json);
    }
    let value = document.to_value();
    assert_eq!(Document::from_value(&value).unwrap().to_json(), json);
    let rounded = Document::from_bytes(&document.to_binary(Precision::Float32)).unwrap();
    assert!(same(&value, &rounded.to_value(), |a, b| (a - b).abs() <= a.abs() * 1e-6 + 1e-44));
}

/// The JSON parser agrees with `serde_json` on what is JSON, and on what it holds.
pub fn json(data: &[u8]) {
    let ours = Document::from_bytes(data);
    let Ok(text) = json_text(data) else { return };
    match (ours, serde_json::from_str::<Value>(&text)) {
        (Ok(ours), Ok(theirs)) => assert!(same(&ours.to_value(), &theirs, |a, b| a == b)),
        (Ok(_), Err(error)) => {
            assert!(error.to_string().contains("number out of range"), "{error}")
        }
        (Err(error), Ok(_)) => assert!(!error.to_string().contains("invalid JSON"), "{error}"),
        (Err(_), Err(_)) => {}
    }
}

fn same(a: &Value, b: &Value, same_number: fn(f64, f64) -> bool) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => {
            same_number(a.as_f64().unwrap(), b.as_f64().unwrap())
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b, same_number))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len()
                && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b, same_number)))
        }
        _ => a == b,
    }
}
