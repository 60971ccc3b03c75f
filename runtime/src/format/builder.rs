//! Builds a [`Tree`] for any reader, with JavaScript's rules for objects and within the limits.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::tree::{Cell, Key, Span, Tree, fingerprint};
use crate::{Limit, LimitExceeded, Limits};

/// Whatever the limits say, a tree's offsets have 32 bits, and decoding can triple the length of a text.
pub(super) const MAX_BYTES: usize = 1 << 30;
/// Whatever the limits say, reading and writing recurse.
const MAX_NESTING: usize = 1_000;

/// A distinct key takes about as much memory and time as this many values.
const VALUES_PER_KEY: usize = 8;

pub(super) fn check_size(bytes: usize, limits: &Limits) -> Result<(), LimitExceeded> {
    Limit::FileBytes.check(limits.file_bytes.min(MAX_BYTES), bytes)
}

/// What is known about one distinct key.
struct Name {
    /// Its value, if JavaScript takes it for an array index.
    integer: Option<u32>,
    /// The cell that last had this key. Objects never share cells, so this tells a repeat within one object.
    last_cell: u32,
}

pub(super) struct Builder<'source> {
    tree: Tree,
    keys: HashMap<Cow<'source, str>, Key>,
    names: Vec<Name>,
    values: usize,
    max_values: usize,
    max_nesting: usize,
}

impl<'source> Builder<'source> {
    pub fn new(limits: &Limits, expected_values: usize) -> Self {
        let max_values = limits.values.min(MAX_BYTES);
        let capacity = expected_values.min(max_values);
        let mut builder = Self {
            tree: Tree {
                cells: Vec::with_capacity(capacity),
                keys: Vec::with_capacity(capacity),
                ..Tree::default()
            },
            keys: HashMap::default(),
            names: Vec::new(),
            values: 0,
            max_values,
            max_nesting: limits.nesting.min(MAX_NESTING),
        };
        builder.reserve(1);
        builder
    }

    pub fn finish(mut self, root: Cell) -> Tree {
        self.tree.cells[0] = root;
        self.tree
    }

    /// Checks a container that lies inside `depth` others.
    pub fn check_depth(&self, depth: usize) -> Result<(), LimitExceeded> {
        rule!("document.nesting", degenerate if depth >= 32);
        Limit::Nesting.check(self.max_nesting, depth + 1)
    }

    /// Accounts for values before room is made for them.
    #[inline]
    pub fn count(&mut self, values: usize) -> Result<(), LimitExceeded> {
        self.values = self.values.saturating_add(values);
        Limit::Values.check(self.max_values, self.values)
    }

    /// The text of all strings so far, to append to.
    pub fn text(&mut self) -> &mut String {
        &mut self.tree.text
    }

    pub fn string(&mut self, string: &str) -> Span {
        let start = self.tree.text.len();
        self.tree.text.push_str(string);
        Span::new(start..self.tree.text.len())
    }

    /// Notes that the next string has U+FFFD at `offset` in place of this half of a surrogate pair.
    pub fn lone_surrogate(&mut self, offset: usize, half: u16) {
        self.tree.lone_surrogates.push(((self.tree.text.len() + offset) as u32, half));
    }

    pub fn key(&mut self, name: Cow<'source, str>) -> Key {
        match self.keys.entry(name) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                // The next count checks it.
                self.values += VALUES_PER_KEY;
                let name = new.key();
                let key = Key { name: self.names.len() as u32, fingerprint: fingerprint(name) };
                let start = self.tree.text.len();
                self.tree.text.push_str(name);
                self.tree.names.push(Span::new(start..self.tree.text.len()));
                self.names.push(Name { integer: array_index(name), last_cell: 0 });
                *new.insert(key)
            }
        }
    }

    /// Makes room for a container's children, to be filled by [`set`](Self::set).
    #[inline]
    pub fn reserve(&mut self, len: usize) -> Span {
        let start = self.tree.cells.len();
        self.tree.cells.resize(start + len, Cell::Null);
        self.tree.keys.resize(start + len, Key::default());
        Span::new(start..start + len)
    }

    #[inline]
    pub fn set(&mut self, index: usize, key: Key, cell: Cell) {
        self.tree.cells[index] = cell;
        self.tree.keys[index] = key;
    }

    /// Adds a container's children at once.
    pub fn extend(&mut self, children: &[(Key, Cell)]) -> Span {
        let start = self.tree.cells.len();
        self.tree.keys.extend(children.iter().map(|child| child.0));
        self.tree.cells.extend(children.iter().map(|child| child.1));
        Span::new(start..self.tree.cells.len())
    }

    /// Makes an object of filled cells: a repeated key keeps its first place and its last value, and integer-like
    /// keys move to the front in ascending order.
    pub fn object(&mut self, children: Span) -> Cell {
        let Tree { cells, keys, .. } = &mut self.tree;
        let range = children.range();
        let mut end = range.start;
        let mut has_integers = false;
        for index in range.clone() {
            let name = &mut self.names[keys[index].name as usize];
            let mut place = name.last_cell as usize;
            if !(range.start..end).contains(&place) {
                place = end;
                end += 1;
                name.last_cell = place as u32;
                has_integers |= name.integer.is_some();
            }
            if place != index {
                rule!("document.json", degenerate);
                keys[place] = keys[index];
                cells[place] = std::mem::replace(&mut cells[index], Cell::Null);
            }
        }
        let children = Span::new(range.start..end);
        if has_integers {
            self.sort_integers_first(children);
        }
        Cell::Object(children)
    }

    #[cold]
    fn sort_integers_first(&mut self, children: Span) {
        let mut entries: Vec<_> =
            children.range().map(|i| (self.tree.keys[i], self.tree.cells[i])).collect();
        entries.sort_by_key(|(key, _)| self.names[key.name as usize].integer.unwrap_or(u32::MAX));
        for (index, (key, cell)) in children.range().zip(entries) {
            self.set(index, key, cell);
        }
    }
}

/// ECMAScript's array index: a canonical decimal below 2³² − 1.
pub(crate) fn array_index(name: &str) -> Option<u32> {
    match name.as_bytes() {
        [b'0'] | [b'1'..=b'9', ..] => name.parse().ok().filter(|&index| index != u32::MAX),
        _ => None,
    }
}
