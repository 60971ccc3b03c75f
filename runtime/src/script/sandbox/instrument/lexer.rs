//! JavaScript's tokens, told apart just far enough to know where each one ends.

use crate::js;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// An identifier, a keyword or a private name.
    Word,
    Number,
    Text,
    /// A punctuator. A regular expression or a template begins as one, since only the parser can tell.
    Mark,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
    /// Whether a line ends between it and the token before.
    pub opens_line: bool,
}

/// Those of several characters, each before any that it begins with.
const MARKS: &[&str] = &[
    ">>>=", "...", "===", "!==", "**=", "<<=", ">>=", ">>>", "&&=", "||=", "??=", "=>", "==", "!=",
    "<=", ">=", "&&", "||", "??", "?.", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=",
    "<<", ">>", "**",
];

const LINE_ENDS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];

impl<'a> Token<'a> {
    /// The first token at or after `from`.
    pub fn read(code: &'a str, from: usize) -> Self {
        let (rest, opens_line) = skip_blanks(&code[from..], from == 0);
        let (kind, length) = match rest.as_bytes() {
            [] => (Kind::End, 0),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number_length(rest)),
            [quote @ (b'"' | b'\''), ..] => {
                (Kind::Text, 1 + length_through(&rest[1..], |byte, _| byte == *quote))
            }
            [b'?', b'.', b'0'..=b'9', ..] => (Kind::Mark, 1),
            [b'#', ..] => (Kind::Word, 1 + word_length(&rest[1..])),
            _ => match word_length(rest) {
                0 => (Kind::Mark, mark_length(rest)),
                length => (Kind::Word, length),
            },
        };
        Self { kind, text: &rest[..length], start: code.len() - rest.len(), opens_line }
    }

    /// Whether it is this word, however its letters are escaped.
    pub fn is(&self, word: &str) -> bool {
        if !self.text.contains('\\') {
            return self.text == word;
        }
        let mut parts = self.text.split("\\u");
        let mut name = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let braced = part.strip_prefix('{').and_then(|part| part.split_once('}'));
            let (digits, rest) = braced.or(part.split_at_checked(4)).unwrap_or_default();
            name.extend(u32::from_str_radix(digits, 16).ok().and_then(char::from_u32));
            name += rest;
        }
        name == word
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// What follows the white space and comments, and whether they end a line.
fn skip_blanks(mut rest: &str, mut opens_line: bool) -> (&str, bool) {
    loop {
        let after_space = rest.trim_start_matches(is_space);
        opens_line |= rest[..rest.len() - after_space.len()].contains(LINE_ENDS);
        rest = after_space;
        if let Some(comment) = rest.strip_prefix("/*") {
            let (comment, after) =
                comment.split_once("*/").unwrap_or((comment, &rest[rest.len()..]));
            opens_line |= comment.contains(LINE_ENDS);
            rest = after;
        } else if ["//", "#!", "<!--"].iter().any(|opening| rest.starts_with(opening))
            || (opens_line && rest.starts_with("-->"))
        {
            rest = &rest[rest.find(LINE_ENDS).unwrap_or(rest.len())..];
        } else {
            return (rest, opens_line);
        }
    }
}

fn is_space(c: char) -> bool {
    !c.is_ascii_graphic() && js::trim(c.encode_utf8(&mut [0; 4])).is_empty()
}

fn mark_length(rest: &str) -> usize {
    MARKS.iter().find(|mark| rest.starts_with(**mark)).map_or(1, |mark| mark.len())
}

fn word_length(rest: &str) -> usize {
    let is_part =
        |c: char| c.is_ascii_alphanumeric() || "_$\\".contains(c) || !(c.is_ascii() || is_space(c));
    let mut length = 0;
    loop {
        length = rest.len() - rest[length..].trim_start_matches(is_part).len();
        if !(rest[..length].ends_with("\\u") && rest[length..].starts_with('{')) {
            return length;
        }
        length += length_through(&rest[length..], |byte, _| byte == b'}');
    }
}

fn number_length(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let digits = |from: usize| {
        from + bytes[from..].iter().take_while(|&&it| it.is_ascii_digit() || it == b'_').count()
    };
    let mut length = digits(0);
    let is_octal = length > 1 && bytes[0] == b'0' && bytes[..length].iter().all(|&it| it < b'8');
    if !is_octal && bytes.get(length) == Some(&b'.') {
        length = digits(length + 1);
    }
    if let [b'e' | b'E', b'+' | b'-', ..] = bytes[length..] {
        length += 2;
    }
    // The rest of an exponent, the digits of another base, or the `n` of a BigInt.
    length + word_length(&rest[length..])
}

/// The length up to and with the first unescaped byte that `ends` accepts. It is also shown the byte after.
fn length_through(rest: &str, mut ends: impl FnMut(u8, Option<u8>) -> bool) -> usize {
    let mut bytes = rest.bytes().enumerate().peekable();
    while let Some((index, byte)) = bytes.next() {
        if byte == b'\\' {
            bytes.next();
        } else if ends(byte, bytes.peek().map(|&(_, next)| next)) {
            return index + 1;
        }
    }
    rest.len()
}

/// The length of the regular expression that `rest` opens with.
pub(super) fn regexp_length(rest: &str) -> usize {
    let mut in_class = false;
    let length = 1 + length_through(&rest[1..], |byte, _| {
        in_class = byte == b'[' || (in_class && byte != b']');
        byte == b'/' && !in_class
    });
    length + word_length(&rest[length..])
}

/// The length of a template's text, up to and with its closing backtick or its next `${`, and whether it is the latter.
pub(super) fn template_length(rest: &str) -> (usize, bool) {
    let mut goes_on = false;
    let length = length_through(rest, |byte, next| {
        goes_on = byte == b'$' && next == Some(b'{');
        goes_on || byte == b'`'
    });
    (length + usize::from(goes_on), goes_on)
}
