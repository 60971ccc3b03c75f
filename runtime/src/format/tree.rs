//! The storage of a document: one array of values and one string.

use std::ops::Range;
use std::sync::OnceLock;

use crate::js;

/// A run of [`Tree::cells`] or of [`Tree::text`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    /// The limits on size keep every offset within 32 bits.
    pub fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, len: range.len() as u32 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// A value. A container's children lie side by side in [`Tree::cells`].
#[derive(Clone, Copy, Debug)]
pub(super) enum Cell {
    Null,
    Bool(bool),
    Number(f64),
    String(Span),
    Array(Span),
    Object(Span),
}

/// An object's key. Equal names have equal keys.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Key {
    /// The index in [`Tree::names`].
    pub name: u32,
    pub fingerprint: u32,
}

/// A digest that lets a lookup pass over most other keys without reading their text. It is a constant for a literal.
#[inline]
pub(super) fn fingerprint(name: &str) -> u32 {
    match name.as_bytes() {
        [] => 0,
        bytes => u32::from_le_bytes([
            bytes.len() as u8,
            bytes[0],
            bytes[bytes.len() / 2],
            bytes[bytes.len() - 1],
        ]),
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tree {
    /// The root comes first. No cell has two parents.
    pub cells: Vec<Cell>,
    /// The key of each cell, which means something only for an object's child.
    pub keys: Vec<Key>,
    pub names: Vec<Span>,
    pub text: String,
    /// Where `text` has U+FFFD for half a surrogate pair in a value, and which half. The offsets ascend.
    pub lone_surrogates: Vec<(u32, u16)>,
    /// The text of each cell that is a number. Few documents have one where a name belongs, so it is made on demand.
    pub numerals: OnceLock<Numerals>,
}

/// Texts side by side, and where each starts, with the end of the last.
type Numerals = (String, Vec<usize>);

impl Tree {
    #[inline]
    pub fn string(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    #[cold]
    pub fn numeral(&self, cell: usize) -> &str {
        let (text, starts) = self.numerals.get_or_init(|| {
            let (mut text, mut starts) = (String::new(), vec![0]);
            for cell in &self.cells {
                if let Cell::Number(number) = *cell {
                    js::write_number(&mut text, number);
                }
                starts.push(text.len());
            }
            (text, starts)
        });
        &text[starts[cell]..starts[cell + 1]]
    }

    #[inline]
    pub fn name(&self, key: Key) -> &str {
        self.string(self.names[key.name as usize])
    }
}
