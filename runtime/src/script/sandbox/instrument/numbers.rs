//! Finds the variables that only ever hold numbers, such as a loop's counter. They need no hooks.
//!
//! A first pass notes every name that anything else may be written to, in whatever scope. The second trusts the others
//! wherever a `let` or a `const` of that name is in scope, since no code but the script's own can reach those.

use std::ops::Range;

use foldhash::HashMap;

use super::expression::Size;
use super::{Parser, Result};

/// What a pass has found out about the script's names.
#[derive(Default)]
pub(super) struct Writes {
    /// Each name within one of these may be given any value.
    spans: Vec<Range<usize>>,
    /// Likewise for any number.
    number_spans: Vec<Range<usize>>,
    /// A `with` or a direct `eval` can give any name any value.
    pub is_unbounded: bool,
}

impl Writes {
    pub(super) fn add(&mut self, span: Range<usize>) {
        let is_inner =
            |other: &mut Range<usize>| span.start <= other.start && other.end <= span.end;
        while self.spans.pop_if(is_inner).is_some() {}
        self.spans.push(span);
    }

    /// The variable in `span` is given a value of this size.
    pub(super) fn add_of(&mut self, size: Size, span: Range<usize>) {
        match size {
            Size::Plain => {}
            Size::Number => self.number_spans.push(span),
            _ => self.add(span),
        }
    }

    /// The size of each name that is not [`Size::Plain`]. None if nothing is known of any.
    pub(super) fn names<'a>(&self, code: &'a str) -> Option<HashMap<&'a str, Size>> {
        let is_apart = |c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '$';
        let lists = [(&self.number_spans, Size::Number), (&self.spans, Size::Unknown)];
        let names = lists.into_iter().flat_map(|(spans, size)| {
            let names = spans.iter().flat_map(move |span| code[span.clone()].split(is_apart));
            names.map(move |name| (name, size))
        });
        // An escape can spell a name in another way.
        (!self.is_unbounded && !code.contains("\\u")).then(|| names.collect())
    }
}

#[derive(Default)]
pub(super) struct Numbers<'a> {
    /// The first pass's [`Writes::names`].
    pub written: Option<HashMap<&'a str, Size>>,
    /// The trusted names that are in scope, in the order of their declarations, and how often each is there.
    declared: Vec<&'a str>,
    counts: HashMap<&'a str, usize>,
    /// How many blocks are open.
    blocks: usize,
}

impl<'a> Numbers<'a> {
    /// The most that the script writes to this name.
    fn written(&self, name: &str) -> Size {
        let written = self.written.as_ref().filter(|_| name.is_ascii());
        written.map_or(Size::Unknown, |all| all.get(name).copied().unwrap_or(Size::Plain))
    }

    pub(super) fn is_unwritten(&self, name: &str) -> bool {
        self.written(name) == Size::Plain
    }

    /// The code of an `eval` can write to a `let` at the top level.
    pub(super) fn declare(&mut self, keyword: &str, name: &'a str) {
        let is_sheltered = keyword == "const" || (keyword == "let" && self.blocks > 0);
        if is_sheltered && name != "arguments" && self.written(name).is_number() {
            self.declared.push(name);
            *self.counts.entry(name).or_default() += 1;
        }
    }

    pub(super) fn size_of(&self, name: &str) -> Size {
        let is_declared = self.counts.get(name).is_some_and(|&count| count > 0);
        if is_declared { self.written(name) } else { Size::Unknown }
    }
}

impl Parser<'_> {
    /// Reads what has a scope of its own.
    pub(super) fn in_block<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.numbers.declared.len();
        self.numbers.blocks += 1;
        let result = parse(self);
        let Numbers { declared, counts, blocks, .. } = &mut self.numbers;
        *blocks -= 1;
        declared.drain(outer..).for_each(|name| *counts.entry(name).or_default() -= 1);
        result
    }
}
