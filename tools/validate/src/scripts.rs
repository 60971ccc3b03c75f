//! Scripts, which are read but never run.

use openbone_runtime::{BoneProperty, QuickJs};
use openbone_words::excerpt;

use crate::Code;
use crate::cursor::At;

pub(crate) fn check(script: &At<'_, '_>) {
    let field = script.required("code");
    let Some(code) = field.text() else { return };
    if let Err(error) = QuickJs::check_syntax(code) {
        let cause = excerpt(&error.to_string(), 200);
        field.error(Code::ScriptSyntax, format_args!("the script does not parse: {cause}"));
    } else if let Some(key) = code.split("setBone").skip(1).find_map(number_given_as_text) {
        field.warn(
            Code::NotPortable,
            format_args!(
                "`ob.setBone` is given a string for `{key}`; it poses as a number here, but the reference adds it to \
                 other numbers as text"
            ),
        );
    }
}

/// In the object that the first call in `code` is given, a number's key whose value is visibly a string.
fn number_given_as_text(code: &str) -> Option<&str> {
    let call = top_level_parts(code.trim_start().strip_prefix('(')?).nth(1)?;
    top_level_parts(call.trim_start().strip_prefix('{')?).find_map(|member| {
        let (key, value) = member.split_once(':')?;
        let (key, value) = (key.trim().trim_matches(['"', '\'']), value.trim());
        let last_call = value.strip_suffix(')').and_then(|value| value.rsplit_once('('));
        let is_formatted = last_call.is_some_and(|(callee, _)| {
            [".toFixed", ".toPrecision", ".toString"].iter().any(|name| callee.ends_with(name))
        });
        let is_text = value.starts_with(['"', '\'', '`']) || value.starts_with("String(");
        let is_converted =
            value.starts_with('+') || value.starts_with("Number(") || value.starts_with("parse");
        (BoneProperty::NAMES.contains(&key) && (is_text || is_formatted) && !is_converted)
            .then_some(key)
    })
}

/// What lies between the commas outside of brackets, up to the bracket that closes the list.
fn top_level_parts(list: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut start) = (0, 0);
    let parts = list.char_indices().map_while(move |(index, c)| {
        if depth < 0 {
            return None;
        }
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        let ends_part = depth < 0 || (depth == 0 && c == ',');
        Some(ends_part.then(|| &list[std::mem::replace(&mut start, index + 1)..index]))
    });
    parts.flatten()
}
