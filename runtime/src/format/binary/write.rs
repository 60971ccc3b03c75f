//! The `.obonb` encoder.

use base64::prelude::{BASE64_STANDARD, Engine};
use foldhash::HashMap;

use super::{Precision, SIGNATURE, VERSION, tag};
use crate::format::value::is_safe_integer;
use crate::format::{Node, Value};

pub(in crate::format) fn write(root: Node<'_>, precision: Precision) -> Vec<u8> {
    let mut encoder =
        Encoder { precision, body: Vec::new(), table: Vec::new(), indices: HashMap::default() };
    encoder.value(root);

    let mut out = SIGNATURE.to_vec();
    out.push(VERSION);
    varint(&mut out, encoder.indices.len() as u64);
    out.append(&mut encoder.table);
    out.append(&mut encoder.body);
    out
}

struct Encoder<'a> {
    precision: Precision,
    body: Vec<u8>,
    /// The encoded strings, in the order of their first use.
    table: Vec<u8>,
    indices: HashMap<&'a str, u64>,
}

impl<'a> Encoder<'a> {
    fn value(&mut self, node: Node<'a>) {
        match node.value() {
            Value::Absent | Value::Null => self.body.push(tag::NULL),
            Value::Bool(value) => self.body.push(if value { tag::TRUE } else { tag::FALSE }),
            Value::Number(number) => self.number(number),
            Value::String(string) => self.string(string),
            Value::Array => {
                self.tagged(tag::ARRAY, node.items().len() as u64);
                node.items().for_each(|item| self.value(item));
            }
            Value::Object => {
                self.tagged(tag::OBJECT, node.entries().len() as u64);
                for (key, field) in node.entries() {
                    let index = self.intern(key);
                    varint(&mut self.body, index);
                    self.value(field);
                }
            }
        }
    }

    fn number(&mut self, number: f64) {
        if is_safe_integer(number) {
            match number as i64 {
                integer @ 0.. => self.tagged(tag::UNSIGNED, integer as u64),
                integer => self.tagged(tag::NEGATIVE, (-1 - integer) as u64),
            }
        } else if let Some(narrow) = self.precision.narrow(number) {
            self.body.push(tag::FLOAT32);
            self.body.extend(narrow.to_le_bytes());
        } else {
            self.body.push(tag::FLOAT64);
            self.body.extend(number.to_le_bytes());
        }
    }

    fn string(&mut self, string: &'a str) {
        if let Some((media_type, data)) = split_data_url(string) {
            let index = self.intern(media_type);
            self.tagged(tag::DATA_URL, index);
            varint(&mut self.body, data.len() as u64);
            self.body.extend(data);
        } else {
            let index = self.intern(string);
            self.tagged(tag::STRING, index);
        }
    }

    fn tagged(&mut self, tag: u8, integer: u64) {
        self.body.push(tag);
        varint(&mut self.body, integer);
    }

    fn intern(&mut self, string: &'a str) -> u64 {
        let next = self.indices.len() as u64;
        *self.indices.entry(string).or_insert_with(|| {
            // The decoder drops one byte-order mark.
            let guard = if string.starts_with('\u{feff}') { "\u{feff}" } else { "" };
            varint(&mut self.table, (guard.len() + string.len()) as u64);
            self.table.extend_from_slice(guard.as_bytes());
            self.table.extend_from_slice(string.as_bytes());
            next
        })
    }
}

/// The media type and the data of a URL that the decoder would spell the same way again.
fn split_data_url(string: &str) -> Option<(&str, Vec<u8>)> {
    let rest = string.strip_prefix("data:")?;
    let (media_type, rest) = rest.split_at(rest.find([';', ',']).filter(|&end| end > 0)?);
    // This engine refuses white space, missing padding and stray bits.
    let data = BASE64_STANDARD.decode(rest.strip_prefix(";base64,")?).ok()?;
    Some((media_type, data))
}

fn varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}
