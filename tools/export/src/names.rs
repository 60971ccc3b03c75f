//! A user's names, made fit for file systems and engines.

/// Leaves room for a suffix and an extension within the 255 bytes of a file name.
const MAX_BYTES: usize = 96;

/// A name that can stand in a file name on any system, in a URL, and between quotes in any language.
///
/// It keeps letters and digits of every script, `-` and `_`. Each run of anything else becomes one
/// `_`, or nothing at either end. `fallback` stands in where no character is left.
pub fn safe_name(name: &str, fallback: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_');
    let mut safe = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    while safe.len() > MAX_BYTES {
        safe.pop();
    }
    match safe.trim_start_matches('-') {
        "" => fallback.to_owned(),
        name if is_windows_device(name) => format!("{name}_"),
        name => name.to_owned(),
    }
}

/// Windows keeps these names for devices, whatever their extension.
fn is_windows_device(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let port = name.strip_prefix("com").or_else(|| name.strip_prefix("lpt"));
    ["con", "prn", "aux", "nul"].contains(&name.as_str())
        || port.is_some_and(|rest| rest.chars().count() == 1 && rest.starts_with(char::is_numeric))
}
