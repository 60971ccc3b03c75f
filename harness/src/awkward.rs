//! Values that real ports got wrong, for the generator and for the damage that is done to files.

use serde_json::Value;

/// JavaScript's 25 white-space characters, then some that other languages trim and it does not.
pub(crate) const BLANKS: &[char] = &[
    '\t', '\n', '\u{b}', '\u{c}', '\r', ' ', '\u{a0}', '\u{1680}', '\u{2000}', '\u{2001}',
    '\u{2002}', '\u{2003}', '\u{2004}', '\u{2005}', '\u{2006}', '\u{2007}', '\u{2008}', '\u{2009}',
    '\u{200a}', '\u{2028}', '\u{2029}', '\u{202f}', '\u{205f}', '\u{3000}', '\u{feff}', '\u{1}',
    '\u{1c}', '\u{1f}', '\u{85}', '\u{180e}', '\u{200b}',
];

/// Numbers on either side of where JavaScript starts to write an exponent. A percentage of the largest is infinite.
pub(crate) const EXPONENTS: &[f64] =
    &[1e21, -1e21, 1e19, 9.99e20, 1.2345e25, 1e30, -1e100, 1.5e300, 1e308, 1e-6, -1e-7, 5e-324];

/// The JSON pointers of the values within `document` that are `wanted`, each before those that hold it.
pub(crate) fn places(document: &Value, wanted: fn(&Value) -> bool) -> Vec<String> {
    let (mut found, mut open) = (Vec::new(), vec![(String::new(), document)]);
    while let Some((pointer, value)) = open.pop() {
        let child =
            |step: &str| format!("{pointer}/{}", step.replace('~', "~0").replace('/', "~1"));
        match value {
            Value::Array(items) => {
                open.extend(items.iter().enumerate().map(|(at, it)| (child(&at.to_string()), it)));
            }
            Value::Object(fields) => open.extend(fields.iter().map(|(key, it)| (child(key), it))),
            _ => {}
        }
        found.extend(wanted(value).then_some(pointer));
    }
    found.reverse();
    found
}

/// Whether this lists things that have an id of their own. A timeline's is that of its target.
pub(crate) fn is_list_with_ids(value: &Value) -> bool {
    value[0]["id"].is_string() && value[0].get("keys").is_none()
}
