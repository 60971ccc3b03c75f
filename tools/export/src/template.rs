//! The files that are written from a template of ours.

/// Replaces each `{{key}}` of a template, in one pass, so that a value is never searched for keys.
pub(crate) fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut parts = template.split("{{");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (key, rest) = part.split_once("}}").expect("a template closes its keys");
        let (_, value) =
            values.iter().find(|(name, _)| *name == key).expect("every key has a value");
        text.extend([*value, rest]);
    }
    text
}
