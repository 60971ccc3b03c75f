//! Text for people. Whatever comes from a file or a port goes through here before it is printed.

use std::fmt::Write;

/// Whether a character steers a terminal, breaks a line, or cannot be told from nothing or from a space.
fn is_hidden(character: char) -> bool {
    match character {
        ' '..='~' => false,
        // Marks and letters that Unicode tells fonts to leave blank.
        '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}' => {
            true
        }
        '\u{2800}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{ffa0}' => true,
        '\u{e0100}'..='\u{e01ef}' => true,
        // After a letter, Rust escapes all that is not printable, and leaves accents alone.
        _ => String::from_iter(['a', character]).escape_debug().count() > 2,
    }
}

fn escape_hidden(text: &str, escape: impl Fn(&mut String, char)) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        if is_hidden(character) { escape(&mut out, character) } else { out.push(character) }
    }
    out
}

/// A text on one line, with its control and invisible characters escaped.
pub fn printable(text: &str) -> String {
    escape_hidden(text, |out, character| out.extend(character.escape_default()))
}

/// The same for a text of several lines, which stay apart.
pub fn printable_lines(text: &str) -> String {
    Vec::from_iter(text.split('\n').map(printable)).join("\n")
}

/// JSON text that means the same, with the control and invisible characters in its strings escaped.
pub fn printable_json(json: &str) -> String {
    escape_hidden(json, |out, character| match character {
        '\n' => out.push('\n'),
        _ => character.encode_utf16(&mut [0; 2]).iter().for_each(|unit| {
            let _ = write!(out, "\\u{unit:04x}");
        }),
    })
}

/// The start of a text, [`printable`].
pub fn excerpt(text: &str, max_chars: usize) -> String {
    let end = text.char_indices().nth(max_chars).map_or(text.len(), |(offset, _)| offset);
    printable(&text[..end]) + if end < text.len() { "…" } else { "" }
}

/// A count with its noun: `1 bone`, `2 bones`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Each line of a text, indented and ended.
pub fn indented(text: &str, spaces: usize) -> String {
    text.lines().map(|line| format!("{:spaces$}{line}\n", "")).collect()
}

/// Words as a command line for this platform's shell.
pub fn command_line<'a>(words: impl IntoIterator<Item = &'a String>) -> String {
    Vec::from_iter(words.into_iter().map(|word| quote(word))).join(" ")
}

fn quote(word: &str) -> String {
    let plain = |c: char| {
        c.is_ascii_alphanumeric() || "-_./:=+".contains(c) || (cfg!(windows) && c == '\\')
    };
    if !word.is_empty() && word.chars().all(plain) {
        word.to_owned()
    } else if cfg!(windows) {
        format!("\"{}\"", printable(&word.replace('"', "\"\"")))
    } else {
        // POSIX's `$'…'` spells out what cannot be printed.
        let quoted = escape_hidden(&word.replace('\'', r"'\''"), |out, character| {
            let bytes = character.to_string().into_bytes();
            let octal: String = bytes.iter().map(|byte| format!("\\{byte:03o}")).collect();
            let _ = write!(out, "'$'{octal}''");
        });
        format!("'{quoted}'")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_cannot_be_seen_is_spelt_out() {
        let hidden =
            "\u{1b}\u{9b}\u{a0}\u{ad}\u{200b}\u{202e}\u{2028}\u{3164}\u{fe0f}\u{feff}\u{ffff}\n";
        assert_eq!(printable(hidden), hidden.escape_default().to_string());
        let json = serde_json::to_string_pretty(&[hidden, "\u{e0041}"]).unwrap();
        assert!(printable_json(&json).is_ascii());
        assert_eq!(serde_json::from_str::<[String; 2]>(&printable_json(&json)).unwrap()[0], hidden);
    }

    #[test]
    fn the_letters_of_any_language_stay() {
        let text = "é e\u{301} 火花 हिन्दी 🔥 \"it's\" C:\\a";
        assert_eq!(printable(text), text);
    }
}
