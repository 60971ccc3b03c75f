//! The JSON writer.

use std::fmt::Write;

use crate::format::{Node, Value};
use crate::js;

pub(in crate::format) fn write(root: Node<'_>, pretty: bool) -> String {
    let mut writer = Writer { out: String::new(), pretty };
    writer.value(root, 0);
    writer.out
}

struct Writer {
    out: String,
    pretty: bool,
}

impl Writer {
    fn value(&mut self, node: Node<'_>, depth: usize) {
        match node.value() {
            Value::Bool(value) => self.out.push_str(if value { "true" } else { "false" }),
            Value::Number(number) if number.is_finite() => js::write_number(&mut self.out, number),
            Value::Absent | Value::Null | Value::Number(_) => self.out.push_str("null"),
            Value::String(string) => self.string(string, node.lone_surrogates()),
            Value::Array => {
                self.container(['[', ']'], node.items().map(|item| (None, item)), depth)
            }
            Value::Object => self.container(
                ['{', '}'],
                node.entries().map(|(key, field)| (Some(key), field)),
                depth,
            ),
        }
    }

    fn container<'a>(
        &mut self,
        [open, close]: [char; 2],
        children: impl ExactSizeIterator<Item = (Option<&'a str>, Node<'a>)>,
        depth: usize,
    ) {
        let is_empty = children.len() == 0;
        self.out.push(open);
        for (position, (key, child)) in children.enumerate() {
            if position > 0 {
                self.out.push(',');
            }
            self.new_line(depth + 1);
            if let Some(key) = key {
                self.string(key, []);
                self.out.push_str(if self.pretty { ": " } else { ":" });
            }
            self.value(child, depth + 1);
        }
        if !is_empty {
            self.new_line(depth);
        }
        self.out.push(close);
    }

    fn new_line(&mut self, depth: usize) {
        if self.pretty {
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n("  ", depth));
        }
    }

    fn string(&mut self, text: &str, lone_surrogates: impl IntoIterator<Item = (usize, u16)>) {
        self.out.push('"');
        let mut start = 0;
        for (offset, half) in lone_surrogates {
            self.escaped(&text[start..offset]);
            _ = write!(self.out, "\\u{half:04x}");
            start = offset + char::REPLACEMENT_CHARACTER.len_utf8();
        }
        self.escaped(&text[start..]);
        self.out.push('"');
    }

    fn escaped(&mut self, mut rest: &str) {
        while let Some(index) =
            rest.bytes().position(|byte| byte < b' ' || byte == b'"' || byte == b'\\')
        {
            self.out.push_str(&rest[..index]);
            self.out.push('\\');
            match rest.as_bytes()[index] {
                0x08 => self.out.push('b'),
                0x0c => self.out.push('f'),
                b'\n' => self.out.push('n'),
                b'\r' => self.out.push('r'),
                b'\t' => self.out.push('t'),
                same @ (b'"' | b'\\') => self.out.push(same.into()),
                // Writing to a string cannot fail.
                control => _ = write!(self.out, "u{control:04x}"),
            }
            rest = &rest[index + 1..];
        }
        self.out.push_str(rest);
    }
}
