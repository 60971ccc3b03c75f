//! Assignments, `++` and `--`.
//!
//! A write does work of its own. An update reads its target as a number, a typed array makes a number of what it is
//! given, and a new `prototype` lengthens a chain.

use std::ops::Range;

use super::expression::{Size, Value};
use super::length::{OPERAND_TOKENS, POWER_TOKENS, REST_TOKENS};
use super::lexer::Token;
use super::{Hook, Parser, Result};

/// A variable or a property, without any parentheses around it.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub start: usize,
    pub end: usize,
    /// Where the last `.` or `[` is, if it is a property.
    pub accessor: Option<usize>,
    pub key: Key,
}

/// What is known of a computed key.
#[derive(Clone, Copy)]
pub(super) enum Key {
    Number,
    /// This edit and the next weigh it.
    Weighed(usize),
    Other,
}

/// A part of an array or object literal that changes if that turns out to be a pattern.
pub(super) enum Part {
    Target(Target),
    /// These edits make a call of a value, which a pattern cannot have.
    Call(Range<usize>),
    /// A `...`, which in a pattern copies from a value that no hook sees.
    Rest,
}

impl<'a> Parser<'a> {
    /// The target's own name, or the first token of its computed key.
    fn name_of(&self, target: Target) -> Token<'a> {
        Token::read(self.code, target.accessor.map_or(target.start, |accessor| accessor + 1))
    }

    fn key_of(&self, target: Target) -> Option<Range<usize>> {
        let accessor = target.accessor.filter(|&at| self.code[at..].starts_with('['))?;
        Some(accessor + 1..target.end - 1)
    }

    /// Whether writing to it may do more than store the value. `with` sees to that for variables.
    fn is_special(&self, target: Target) -> bool {
        let name = self.name_of(target).text;
        let is_named =
            matches!(name, "prototype" | "length" | "NaN" | "Infinity") || name.contains('\\');
        target.accessor.is_some() && (is_named || self.key_of(target).is_some())
    }

    /// Hooks a special target, and gives the hook for the value.
    fn prepare_write(&mut self, target: Target) -> Hook {
        let name = self.name_of(target);
        if let Some(key) = self.key_of(target) {
            if let Key::Weighed(first) = target.key {
                self.undo(first..first + 2);
            }
            if !matches!(target.key, Key::Number) {
                self.wrap_list(key, Hook::Key);
            }
            return Hook::Value;
        }
        if let Some(object) = self.object_of(target).filter(|_| name.text != "prototype") {
            self.wrap(object, Hook::Resized);
        }
        if name.text == "length" { Hook::Weigh } else { Hook::Link }
    }

    fn undo(&mut self, edits: Range<usize>) {
        self.edits[edits].iter_mut().for_each(|edit| edit.text.clear());
    }

    fn object_of(&self, target: Target) -> Option<Range<usize>> {
        let first = Token::read(self.code, target.start);
        let is_super = first.text == "super"
            && Some(Token::read(self.code, first.end()).start) == target.accessor;
        target.accessor.filter(|_| !is_super).map(|accessor| target.start..accessor)
    }

    /// Notes an element of an array literal, or a value of an object literal.
    pub(super) fn note_part(&mut self, part: Value) {
        let special = part.target.filter(|&target| self.is_special(target));
        self.parts.extend(special.map(Part::Target));
    }

    /// Passes a part of a literal through a hook, unless the literal turns out to be a pattern.
    pub(super) fn wrap_unless_in_pattern(&mut self, part: Value, hook: Hook) {
        let first = self.edits.len();
        self.wrap(part.span(), hook);
        self.parts.push(Part::Call(first..self.edits.len()));
    }

    /// What was read since there were this many parts is a pattern.
    pub(super) fn make_pattern(&mut self, mark: usize) {
        for part in self.parts.split_off(mark) {
            match part {
                Part::Call(edits) => self.undo(edits),
                Part::Rest => self.length.unpaid += REST_TOKENS,
                Part::Target(target) => {
                    let hook = self.prepare_write(target).name();
                    self.insert_before(target.start, " true.__into(__v => ");
                    self.insert_after(target.end, &format!(" = true.{hook}(__v)).value"));
                }
            }
        }
    }

    /// The rest of an assignment to `left`.
    pub(super) fn assign(&mut self, left: Value, allows_in: bool) -> Result<Size> {
        let operator = self.next();
        let value = self.assignment(allows_in)?;
        let whole = left.span().start..self.end;
        let sign = operator.text.trim_end_matches('=');
        let stores = matches!(sign, "" | "&&" | "||" | "??" | "+");
        let size = if stores { value.size } else { self.size_after(sign, value.size) };
        let Some(target) = left.target else {
            self.writes.add(left.span());
            return Ok(Size::Unknown);
        };
        if target.accessor.is_none() {
            self.writes.add_of(size, left.span());
        }
        let value_hook = self.is_special(target).then(|| self.prepare_write(target));
        match operator.text {
            _ if stores => {
                if let Some(hook) = value_hook.filter(|_| !value.is_known()) {
                    self.wrap(value.span(), hook);
                }
                // Adding a BigInt to a string spells it out.
                if sign == "+" && self.features.big_ints {
                    let sum = format!("= true.__bound({}) + true.__bound(", self.reread(target));
                    self.replace(operator.start..operator.end(), sum);
                    self.insert_after(self.end, ")");
                }
                return Ok(match sign {
                    "" => size,
                    "+" => self.sum(left, value, whole),
                    _ => Size::Unknown,
                });
            }
            "**=" => {
                self.length.unpaid += POWER_TOKENS;
                let old = self.reread(target);
                self.replace(operator.start..operator.end(), format!("= true.__pow({old},"));
            }
            _ if left.size.is_number() => {
                self.weigh(value);
                return Ok(Size::Number);
            }
            _ => {
                self.length.unpaid += OPERAND_TOKENS;
                let old = self.reread(target);
                self.replace(
                    operator.start..operator.end(),
                    format!("= true.__weigh({old}) {sign} ("),
                );
                self.weigh(value);
            }
        }
        self.insert_after(self.end, ")");
        if self.features.big_ints {
            self.wrap(whole, Hook::Bound);
        }
        Ok(Size::Number)
    }

    /// Meters `++` or `--` before or after `operand`.
    pub(super) fn step(&mut self, operand: Value, operator: Token<'_>) {
        let Some(target) = operand.target.filter(|_| !operand.is_known()) else { return };
        self.length.unpaid += OPERAND_TOKENS;
        let start = operand.span().start.min(operator.start);
        // Within a `with`, two readings of a name need not find the same variable.
        if target.accessor.is_none() && self.withs == 0 && !self.features.direct_eval {
            let name = &self.code[target.start..target.end];
            self.insert_before(start, format!("(true.__weigh({name}),"));
            return self.insert_after(self.end, ")");
        }
        if self.is_special(target) {
            self.prepare_write(target);
        }
        let (old, by) = (self.reread(target), if operator.text == "++" { 1 } else { -1 });
        self.replace(operator.start..operator.end(), "");
        self.insert_after(operand.span().end, &format!(" = true.__step({old},{by})"));
        if start == operator.start {
            self.insert_before(start, "(");
            self.insert_after(self.end, ")");
        } else {
            self.insert_before(start, " true.__before(");
            self.insert_after(self.end, &format!(",{by})"));
        }
    }

    /// Code that reads `target` right after the engine has come to it as the left side, and evaluates nothing twice.
    fn reread(&mut self, target: Target) -> String {
        let text = &self.code[target.start..target.end];
        let is_word = |word: &str| {
            word != "eval" && word.chars().all(|c| c.is_alphanumeric() || "_$#".contains(c))
        };
        let parts = text.strip_suffix(']').map_or(text.split_once('.'), |it| it.split_once('['));
        let Some(accessor) = target.accessor else { return text.into() };
        if parts.is_some_and(|(object, key)| is_word(object) && is_word(key)) {
            return text.into();
        }
        let name = self.name_of(target).text;
        match (self.object_of(target), self.key_of(target)) {
            (None, None) => format!("super.{name}"),
            (None, Some(key)) => {
                self.wrap_list(key, Hook::Hold);
                "super[true.__held()]".into()
            }
            (Some(object), None) => {
                self.wrap(object, Hook::Hold);
                format!("true.__held().{name}")
            }
            (Some(object), Some(key)) => {
                self.insert_before(object.start, " true.__hold(");
                self.replace(accessor..key.start, ",(");
                self.replace(key.end..target.end, "))[true.__heldKey()]");
                "true.__held()[true.__heldKey()]".into()
            }
        }
    }
}
