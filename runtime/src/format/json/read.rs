//! The JSON parser.

use std::borrow::Cow;
use std::fmt::Display;

use crate::format::builder::Builder;
use crate::format::error::Place;
use crate::format::text::unicode_escape;
use crate::format::tree::{Cell, Key, Span, Tree};
use crate::format::{LoadError, LoadErrorKind};
use crate::{LimitExceeded, Limits};

pub(in crate::format) fn read(text: &str, limits: &Limits) -> Result<Tree, LoadError> {
    let mut parser = Parser {
        text,
        position: 0,
        builder: Builder::new(limits, text.len() / 16),
        open: Vec::new(),
    };
    let root = parser.value(0)?;
    if parser.next_token().is_some() {
        rule!("document.json", degenerate);
        return Err(parser.expected("the end of the file after the document"));
    }
    Ok(parser.builder.finish(root))
}

struct Parser<'a> {
    text: &'a str,
    /// Always on a character boundary.
    position: usize,
    builder: Builder<'a>,
    /// The children so far of the containers that are still open.
    open: Vec<(Key, Cell)>,
}

impl<'a> Parser<'a> {
    fn value(&mut self, depth: usize) -> Result<Cell, LoadError> {
        match self.next_token() {
            Some(b'-' | b'0'..=b'9') => self.number().map(Cell::Number),
            Some(b'"') => {
                let string = self.string(Builder::lone_surrogate)?;
                Ok(Cell::String(self.builder.string(&string)))
            }
            Some(b'[') => self.children(b']', depth).map(Cell::Array),
            Some(b'{') => self.children(b'}', depth).map(|children| self.builder.object(children)),
            _ if self.eat_word("true") => Ok(Cell::Bool(true)),
            _ if self.eat_word("false") => Ok(Cell::Bool(false)),
            _ if self.eat_word("null") => Ok(Cell::Null),
            _ => {
                if ["true", "false", "null"]
                    .iter()
                    .any(|word| word.as_bytes().starts_with(self.rest()))
                {
                    self.position = self.text.len();
                }
                Err(self.expected("a value"))
            }
        }
    }

    /// Reads an array or an object from its opening bracket up to and including `close`.
    fn children(&mut self, close: u8, depth: usize) -> Result<Span, LoadError> {
        self.builder.check_depth(depth).map_err(|limit| self.over_limit(limit))?;
        self.position += 1;
        let first = self.open.len();
        while self.next_token() != Some(close) {
            if self.open.len() > first {
                self.comma(close)?;
            }
            self.builder.count(1).map_err(|limit| self.over_limit(limit))?;
            let key = if close == b'}' { self.key()? } else { Key::default() };
            let cell = self.value(depth + 1)?;
            self.open.push((key, cell));
        }
        self.position += 1;
        let children = self.builder.extend(&self.open[first..]);
        self.open.truncate(first);
        Ok(children)
    }

    fn comma(&mut self, close: u8) -> Result<(), LoadError> {
        if !self.eat(b',') {
            return Err(self.expected(format_args!("`,` or `{}`", char::from(close))));
        }
        if self.next_token() == Some(close) {
            rule!("document.json", degenerate);
            return Err(self.error(format_args!(
                "JSON allows no trailing comma before `{}`",
                char::from(close)
            )));
        }
        Ok(())
    }

    fn key(&mut self) -> Result<Key, LoadError> {
        if self.peek() != Some(b'"') {
            return Err(self.expected("a key in double quotes"));
        }
        let name = self.string(|_, _, _| ())?;
        self.next_token();
        if !self.eat(b':') {
            return Err(self.expected("`:`"));
        }
        Ok(self.builder.key(name))
    }

    /// Reads a string from its opening quote, and tells `on_half` of each lone surrogate.
    fn string(
        &mut self,
        on_half: fn(&mut Builder<'a>, usize, u16),
    ) -> Result<Cow<'a, str>, LoadError> {
        self.position += 1;
        let mut string = Cow::Borrowed(self.plain_run());
        while !self.eat(b'"') {
            if self.peek() != Some(b'\\') {
                return Err(self.expected("the string's closing `\"`"));
            }
            let start = self.position;
            let character = self.escape()?;
            if character == char::REPLACEMENT_CHARACTER
                && let Ok(half @ 0xd800..=0xdfff) =
                    u16::from_str_radix(&self.text[start + 2..self.position], 16)
            {
                on_half(&mut self.builder, string.len(), half);
            }
            string.to_mut().push(character);
            string.to_mut().push_str(self.plain_run());
        }
        Ok(string)
    }

    fn plain_run(&mut self) -> &'a str {
        let start = self.position;
        self.skip_while(|byte| byte != b'"' && byte != b'\\' && byte >= b' ');
        &self.text[start..self.position]
    }

    fn escape(&mut self) -> Result<char, LoadError> {
        let rest = self.rest();
        let (character, len) = match rest.get(1) {
            Some(&same @ (b'"' | b'\\' | b'/')) => (char::from(same), 2),
            Some(b'b') => ('\u{8}', 2),
            Some(b'f') => ('\u{c}', 2),
            Some(b'n') => ('\n', 2),
            Some(b'r') => ('\r', 2),
            Some(b't') => ('\t', 2),
            Some(b'u') => unicode_escape(rest)
                .ok_or_else(|| self.error("`\\u` needs four hexadecimal digits"))?,
            _ => return Err(self.error("invalid escape; a backslash itself is written `\\\\`")),
        };
        rule!("document.json", if len == 2);
        rule!("document.json", if len > 2);
        rule!("document.json", degenerate if character == char::REPLACEMENT_CHARACTER);
        self.position += len;
        Ok(character)
    }

    fn number(&mut self) -> Result<f64, LoadError> {
        let start = self.position;
        self.eat(b'-');
        if !self.eat(b'0') {
            self.digits()?;
        }
        if self.eat(b'.') {
            self.digits()?;
        }
        if self.eat(b'e') || self.eat(b'E') {
            rule!("document.json");
            if !self.eat(b'+') {
                self.eat(b'-');
            }
            self.digits()?;
        }
        self.text[start..self.position].parse().map_err(|cause| self.error(cause))
    }

    fn digits(&mut self) -> Result<(), LoadError> {
        let start = self.position;
        self.skip_while(|byte| byte.is_ascii_digit());
        if self.position == start { Err(self.expected("a digit")) } else { Ok(()) }
    }

    /// Skips white space, and gives the byte after it without taking it.
    fn next_token(&mut self) -> Option<u8> {
        self.skip_while(|byte| matches!(byte, b' ' | b'\n' | b'\r' | b'\t'));
        self.peek()
    }

    fn skip_while(&mut self, skip: impl Fn(u8) -> bool) {
        let rest = self.rest();
        self.position += rest.iter().position(|&byte| !skip(byte)).unwrap_or(rest.len());
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.position..]
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.position).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.position += usize::from(found);
        found
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let found = self.rest().starts_with(word.as_bytes());
        self.position += if found { word.len() } else { 0 };
        found
    }

    #[cold]
    fn expected(&self, what: impl Display) -> LoadError {
        rule!("document.json", degenerate if self.rest().is_empty());
        rule!("document.json", degenerate if self.rest().starts_with(b"/"));
        rule!("document.json", degenerate if self.rest().starts_with(b"N") || self.rest().starts_with(b"I"));
        let rest = &self.text[self.position..];
        let starts_with =
            |prefixes: &[&str]| prefixes.iter().any(|prefix| rest.starts_with(prefix));
        let found = match rest.chars().next() {
            None => {
                return self
                    .error(format_args!("the file is truncated: it ends where {what} should be"));
            }
            _ if starts_with(&["//", "/*"]) => "a comment, which JSON does not allow".to_owned(),
            _ if starts_with(&["<<<<<<<", "=======", ">>>>>>>"]) => {
                "a merge conflict marker".to_owned()
            }
            _ if starts_with(&["NaN", "Infinity"]) => {
                "a non-finite number, which JSON does not allow".to_owned()
            }
            Some(other) if other.is_ascii_graphic() => format!("`{other}`"),
            Some(other) => format!("U+{:04X}", u32::from(other)),
        };
        self.error(format_args!("expected {what}, found {found}"))
    }

    #[cold]
    fn error(&self, cause: impl Display) -> LoadError {
        rule!("document.json", degenerate);
        LoadError::new(LoadErrorKind::Damaged, format_args!("invalid JSON: {cause}"))
            .at(Place::in_text(self.text, self.position))
    }

    #[cold]
    fn over_limit(&self, limit: LimitExceeded) -> LoadError {
        rule!("document.json", degenerate);
        LoadError::from(limit).at(Place::in_text(self.text, self.position))
    }
}
