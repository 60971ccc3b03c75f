//! A user's names, made fit for file systems and engines.

use std::collections::HashSet;

/// Leaves room for a suffix and an extension within the 255 bytes of a file name.
const MAX_BYTES: usize = 96;
/// Upstream cuts no name, so this is as long as leaves room for `-100000.multiatlas.json`.
const MAX_UPSTREAM_BYTES: usize = 230;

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

/// What an export's folder and files are named after. Host code holds this path, so it is the one that upstream's exports have:
/// each run of characters other than ASCII letters, digits, `-` and `_` is one `_`, and none stands at either end.
///
/// `None` where that leaves no letter or digit. Upstream calls all of those `animation`, and one would replace another.
pub(crate) fn upstream_name(name: &str) -> Option<String> {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
    let joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    let mut safe = joined.trim_matches('_').to_owned();
    safe.truncate(MAX_UPSTREAM_BYTES);
    if is_windows_device(&safe) {
        safe.push('_');
    }
    safe.contains(|c: char| c.is_ascii_alphanumeric()).then_some(safe)
}

/// What the frame at `index` of an animation is called. The first is `_0001`.
pub(crate) fn frame_name(animation: &str, index: usize) -> String {
    format!("{animation}_{:04}", index + 1)
}

/// Windows keeps these names for devices, whatever their extension.
fn is_windows_device(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let port = name.strip_prefix("com").or_else(|| name.strip_prefix("lpt"));
    ["con", "prn", "aux", "nul"].contains(&name.as_str())
        || port.is_some_and(|rest| rest.chars().count() == 1 && rest.starts_with(char::is_numeric))
}

/// Turns each name into what `clean` makes of it, with `-2`, `-3` and so on after those that would
/// have the same `key`. A name that needs no cleaning has the first claim to itself.
pub(crate) fn distinct(
    names: &[&str],
    clean: impl Fn(&str) -> String,
    key: impl Fn(&str) -> String,
) -> Vec<String> {
    let mut taken = HashSet::new();
    let mut claim = |name: &String| taken.insert(key(name));
    let cleaned: Vec<_> = names.iter().map(|name| clean(name)).collect();
    let kept: Vec<_> =
        cleaned.iter().zip(names).map(|(new, old)| new == old && claim(new)).collect();
    let settle = |(name, kept): (String, bool)| {
        let (mut candidate, mut number) = (name.clone(), 1);
        while !kept && !claim(&candidate) {
            number += 1;
            candidate = format!("{name}-{number}");
        }
        candidate
    };
    cleaned.into_iter().zip(kept).map(settle).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_safe_name_keeps_letters_of_any_script_and_nothing_that_a_path_or_a_quote_reads() {
        for (name, safe) in [
            ("walk", "walk"),
            ("say \"hi\"", "say_hi"),
            ("../../etc/passwd", "etc_passwd"),
            ("C:\\a.b", "C_a_b"),
            ("走る ジャンプ", "走る_ジャンプ"),
            ("🦊", "fallback"),
            ("", "fallback"),
            ("--help", "help"),
            ("hero@2x", "hero_2x"),
            ("NUL", "NUL_"),
            ("com1", "com1_"),
            ("comet", "comet"),
        ] {
            assert_eq!(safe_name(name, "fallback"), safe);
        }
        assert_eq!(safe_name(&"語".repeat(1000), ""), "語".repeat(32));
    }

    #[test]
    fn an_export_lies_where_upstream_puts_it() {
        for (name, path) in [
            ("Héros", Some("H_ros")),
            ("hero__v2", Some("hero__v2")),
            (" _my hero_! ", Some("my_hero")),
            ("a _b", Some("a__b")),
            ("-a-", Some("-a-")),
            (&"a".repeat(200), Some(&"a".repeat(200))),
            ("_nul_", Some("nul_")),
            ("走る", None),
        ] {
            assert_eq!(upstream_name(name).as_deref(), path);
        }
    }

    #[test]
    fn names_that_collide_are_numbered() {
        let names = ["a b", "a/b", "a_b", "A_B", "a_b-2"];
        assert_eq!(
            distinct(&names, |name| safe_name(name, ""), str::to_lowercase),
            ["a_b-3", "a_b-4", "a_b", "A_B-5", "a_b-2"]
        );
    }
}
