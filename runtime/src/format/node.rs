//! A cursor into a document.

use std::fmt::{Display, Write};
use std::ops::Range;

use super::error::Place;
use super::tree::{Cell, Tree, fingerprint};
use super::{LoadError, LoadErrorKind};
use crate::LimitExceeded;

/// What a [`Node`] holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value<'a> {
    Absent,
    Null,
    Bool(bool),
    Number(f64),
    String(&'a str),
    Array,
    Object,
}

/// A place in a document, which may be a field that the document lacks.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    tree: &'a Tree,
    /// The cell, or for an absent node the last one on the way that exists.
    index: usize,
    /// For an absent node, the first key on the way that does not exist.
    missing: Option<&'a str>,
}

impl<'a> Node<'a> {
    pub(super) fn root(tree: &'a Tree) -> Self {
        Self { tree, index: 0, missing: None }
    }

    /// The field `key`: absent if there is none, or if this is not an object.
    ///
    /// This scans the keys. Walk an object that maps ids or names with [`entries`](Self::entries).
    #[inline]
    pub(crate) fn get(self, key: &'a str) -> Self {
        let fields = self.fields();
        let wanted = fingerprint(key);
        let keys = &self.tree.keys[fields.clone()];
        match keys
            .iter()
            .position(|&other| other.fingerprint == wanted && self.tree.name(other) == key)
        {
            Some(position) => self.at(fields.start + position),
            None => Self { missing: self.missing.or(Some(key)), ..self },
        }
    }

    #[inline]
    pub(crate) fn value(self) -> Value<'a> {
        match self.cell() {
            None => Value::Absent,
            Some(Cell::Null) => Value::Null,
            Some(Cell::Bool(value)) => Value::Bool(value),
            Some(Cell::Number(value)) => Value::Number(value),
            Some(Cell::String(span)) => Value::String(self.tree.string(span)),
            Some(Cell::Array(_)) => Value::Array,
            Some(Cell::Object(_)) => Value::Object,
        }
    }

    /// A number as JavaScript writes it; empty for anything else.
    pub(crate) fn numeral(self) -> &'a str {
        self.cell().map_or("", |_| self.tree.numeral(self.index))
    }

    /// The halves of surrogate pairs that a string had where it now has U+FFFD, each with its offset in the string.
    pub(crate) fn lone_surrogates(self) -> impl Iterator<Item = (usize, u16)> {
        let range = match self.cell() {
            Some(Cell::String(span)) => span.range(),
            _ => 0..0,
        };
        let all = &self.tree.lone_surrogates;
        let [first, end] =
            [range.start, range.end].map(|at| all.partition_point(|it| (it.0 as usize) < at));
        all[first..end].iter().map(move |&(offset, half)| (offset as usize - range.start, half))
    }

    /// An array's items; none for anything else.
    #[inline]
    pub(crate) fn items(
        self,
    ) -> impl ExactSizeIterator<Item = Node<'a>> + DoubleEndedIterator + Clone {
        let items = match self.cell() {
            Some(Cell::Array(span)) => span.range(),
            _ => 0..0,
        };
        items.map(move |index| self.at(index))
    }

    /// An object's fields in JavaScript's order; none for anything else.
    #[inline]
    pub(crate) fn entries(self) -> impl ExactSizeIterator<Item = (&'a str, Node<'a>)> + Clone {
        self.fields().map(move |index| (self.tree.name(self.tree.keys[index]), self.at(index)))
    }

    /// The first node that passes the test, in or below this one.
    pub(super) fn first_where(self, test: fn(Self) -> bool) -> Option<Self> {
        let mut children = self.items().chain(self.entries().map(|(_, field)| field));
        test(self).then_some(self).or_else(|| children.find_map(|child| child.first_where(test)))
    }

    /// An error at this place. Finding the path takes a pass over the document, so make one only to return it.
    #[cold]
    pub(crate) fn error(self, cause: impl Display) -> LoadError {
        LoadError::new(LoadErrorKind::Invalid, cause).at(self.place())
    }

    /// Like [`error`](Self::error), for a limit.
    #[cold]
    pub(crate) fn over_limit(self, limit: LimitExceeded) -> LoadError {
        LoadError::from(limit).at(self.place())
    }

    #[inline]
    fn at(self, index: usize) -> Self {
        Self { tree: self.tree, index, missing: None }
    }

    #[inline]
    fn cell(self) -> Option<Cell> {
        self.missing.is_none().then(|| self.tree.cells[self.index])
    }

    #[inline]
    fn fields(self) -> Range<usize> {
        match self.cell() {
            Some(Cell::Object(span)) => span.range(),
            _ => 0..0,
        }
    }

    fn place(self) -> Place {
        let mut steps: Vec<Step<'_>> = self.missing.map(Step::Field).into_iter().collect();
        let mut index = self.index;
        while let Some((parent, step)) = self.parent_of(index) {
            steps.push(step);
            index = parent;
        }
        let mut path = String::new();
        for step in steps.into_iter().rev() {
            // Writing to a string cannot fail.
            let _ = match step {
                Step::Item(position) => write!(path, "[{position}]"),
                Step::Field(name) if !is_identifier(name) => write!(path, "[{name:?}]"),
                Step::Field(name) if path.is_empty() => write!(path, "{name}"),
                Step::Field(name) => write!(path, ".{name}"),
            };
        }
        if path.is_empty() { Place::File } else { Place::Path(path) }
    }

    fn parent_of(self, child: usize) -> Option<(usize, Step<'a>)> {
        self.tree.cells.iter().enumerate().find_map(|(parent, cell)| match cell {
            Cell::Array(span) if span.range().contains(&child) => {
                Some((parent, Step::Item(child - span.range().start)))
            }
            Cell::Object(span) if span.range().contains(&child) => {
                Some((parent, Step::Field(self.tree.name(self.tree.keys[child]))))
            }
            _ => None,
        })
    }
}

enum Step<'a> {
    Item(usize),
    Field(&'a str),
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
