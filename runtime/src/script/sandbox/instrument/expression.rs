//! Expressions, and which of their parts go through which hook.

use std::ops::Range;

use super::length::{CALL_TOKENS, KEY_TOKENS, OPERAND_TOKENS, POWER_TOKENS, SPELLING_TOKENS};
use super::lexer::{Kind, regexp_length, template_length};
use super::write::{Key, Part, Target};
use super::{Hook, Parser, Refusal, Result};

/// A literal of this many bytes takes no time to read.
const SHORT: usize = 64;

/// What the source shows of a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Size {
    /// A boolean, or a number that is quick to spell, since its exponent is small.
    Plain,
    /// That, any other number, or a BigInt that has been paid for.
    Number,
    /// A short string, `null` or `undefined`, which `==` does not make a number of the other side for.
    Inert,
    /// Any of those, or a new function or literal object. What an object is converted to is paid for by the function
    /// that returns it.
    Small,
    Unknown,
}

impl Size {
    /// That of a value which is of one size or the other.
    fn or(self, other: Self) -> Self {
        match self.max(other) {
            Self::Inert if self != other => Self::Small,
            larger => larger,
        }
    }

    pub(super) fn is_number(self) -> bool {
        self <= Self::Number
    }

    /// Whether using it as a key, or joining it to a string, takes no time.
    fn is_quick_to_spell(self) -> bool {
        matches!(self, Self::Plain | Self::Inert)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Value {
    start: usize,
    end: usize,
    pub size: Size,
    /// What it names, if it can be written to.
    pub target: Option<Target>,
}

impl Value {
    pub(super) fn span(self) -> Range<usize> {
        self.start..self.end
    }

    pub(super) fn is_known(self) -> bool {
        self.size <= Size::Small
    }
}

fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "??" | "||" | "&&" => 1,
        "|" => 2,
        "^" => 3,
        "&" => 4,
        "==" | "!=" | "===" | "!==" => 5,
        "<" | ">" | "<=" | ">=" | "in" | "instanceof" => 6,
        "<<" | ">>" | ">>>" => 7,
        "+" | "-" => 8,
        "*" | "/" | "%" => 9,
        "**" => 10,
        _ => return None,
    })
}

/// Whether a string literal can be that of a number with an exponent.
fn may_be_slow_number(literal: &str) -> bool {
    literal.contains(|c: char| c.is_ascii_digit()) && literal.contains(['e', 'E', '\\'])
}

/// What compiling a regular expression takes, as `chargeCompiling` of the prelude reckons it.
fn regexp_units(source: &str) -> u64 {
    let length = source.len() as u64;
    let pairs = if source.contains('(') { length * length / 256 } else { 0 };
    pairs + if source.contains('{') { length * 256 } else { 0 }
}

impl Parser<'_> {
    /// What was read since `start`.
    fn value(&self, start: usize, size: Size) -> Value {
        Value { start, end: self.end, size, target: None }
    }

    pub(super) fn weigh(&mut self, value: Value) {
        if !value.is_known() {
            self.length.unpaid += OPERAND_TOKENS;
            self.wrap(value.span(), Hook::Weigh);
        }
    }

    /// The value is that after the last comma.
    pub(super) fn expression(&mut self, allows_in: bool) -> Result<Value> {
        loop {
            let value = self.assignment(allows_in)?;
            if !self.eat(",") {
                return Ok(value);
            }
        }
    }

    pub(super) fn assignment(&mut self, allows_in: bool) -> Result<Value> {
        self.nested(|parser| {
            let (first, before) = (parser.token, parser.tokens);
            if parser.scope.is_generator && parser.eat("yield") {
                if !parser.is_at_statement_end()
                    && !matches!(parser.token.text, ")" | "]" | "," | ":")
                {
                    parser.eat("*");
                    parser.assignment(allows_in)?;
                }
                return Ok(parser.value(first.start, Size::Unknown));
            }
            let mark = parser.parts.len();
            let left = parser.binary(0, allows_in)?;
            let mut target = None;
            let size = if parser.eat("=>") {
                parser.make_pattern(mark);
                parser.writes.add(left.span());
                let is_async = first.text == "async" && left.end > first.end();
                parser.arrow_body(is_async, parser.tokens - before, allows_in)?;
                Size::Small
            } else if parser.eat("?") {
                let yes = parser.assignment(true)?;
                parser.expect(":")?;
                yes.size.or(parser.assignment(allows_in)?.size)
            } else if parser.token.kind == Kind::Mark && parser.token.text.ends_with('=') {
                parser.make_pattern(mark);
                // In a pattern, this is a target with its default.
                target = left.target;
                parser.assign(left, allows_in)?
            } else {
                return Ok(left);
            };
            parser.parts.truncate(mark);
            Ok(Value { target, ..parser.value(first.start, size) })
        })
    }

    /// Reads the operators that bind tighter than `floor`.
    fn binary(&mut self, floor: u8, allows_in: bool) -> Result<Value> {
        let mut left = self.unary()?;
        while let Some(level) = precedence(self.token.text)
            .filter(|&level| level > floor && (allows_in || !self.is_at("in")))
        {
            let operator = self.next();
            let is_power = operator.text == "**";
            let right =
                self.nested(|parser| parser.binary(level - u8::from(is_power), allows_in))?;
            let size = if is_power {
                self.length.unpaid += POWER_TOKENS;
                self.insert_before(left.start, " true.__pow(");
                self.replace(operator.start..operator.end(), ",");
                self.insert_after(right.end, ")");
                Size::Number
            } else {
                self.meter(left, operator.text, right)
            };
            left = self.value(left.start, size);
        }
        Ok(left)
    }

    /// Meters the `+` or `+=` that spans `whole`.
    ///
    /// It may spell a number. And the engine joins strings without copying them, so the heap's limit does not keep them
    /// from doubling.
    pub(super) fn sum(&mut self, left: Value, right: Value, whole: Range<usize>) -> Size {
        let (larger, smaller) = (left.size.max(right.size), left.size.min(right.size));
        if self.features.big_ints {
            self.wrap(whole, Hook::Bound);
            return Size::Unknown;
        } else if larger.is_number() {
            return larger;
        } else if [left.size, right.size].contains(&Size::Inert) {
            self.length.unpaid += SPELLING_TOKENS;
        } else if smaller != Size::Plain {
            self.wrap(whole, Hook::Bound);
        }
        larger.max(Size::Small)
    }

    fn meter(&mut self, left: Value, operator: &str, right: Value) -> Size {
        match operator {
            "??" | "||" | "&&" => return left.size.or(right.size),
            "+" => {
                // Adding a BigInt to a string spells it out.
                if self.features.big_ints {
                    for side in [left, right].into_iter().filter(|side| !side.is_known()) {
                        self.wrap(side.span(), Hook::Bound);
                    }
                }
                return self.sum(left, right, left.start..right.end);
            }
            "instanceof" => {}
            "===" | "!==" if left.is_known() || right.is_known() => {}
            "==" | "!=" if left.size == Size::Inert || right.size == Size::Inert => {}
            // Only strings of the same length are compared, so one side tells.
            "===" | "!==" => self.weigh(left),
            "in" => _ = self.weigh_key(left),
            _ => {
                self.weigh(left);
                self.weigh(right);
                if self.features.big_ints && matches!(operator, "*" | "<<" | ">>") {
                    self.wrap(left.start..right.end, Hook::Bound);
                }
            }
        }
        self.size_after(operator, left.size.max(right.size))
    }

    /// That of the number or the boolean which an operator makes of these operands.
    pub(super) fn size_after(&self, operator: &str, operands: Size) -> Size {
        match operator {
            _ if self.features.big_ints => Size::Number,
            "*" | "/" | "%" | "**" => Size::Number,
            "-" | "+" | "++" | "--" => operands.min(Size::Number),
            _ => Size::Plain,
        }
    }

    fn unary(&mut self) -> Result<Value> {
        let first = self.token;
        let size = match first.text {
            "+" | "-" | "~" | "!" | "++" | "--" | "void" | "delete" => Size::Number,
            "typeof" => Size::Inert,
            "await" if self.scope.is_async => Size::Unknown,
            _ => {
                let value = self.chain(true)?;
                if self.token.opens_line || !matches!(self.token.text, "++" | "--") {
                    return Ok(value);
                }
                let operator = self.next();
                self.step(value, operator);
                return Ok(self.value(first.start, value.size.min(Size::Number)));
            }
        };
        self.next();
        let operand = self.nested(Self::unary)?;
        match first.text {
            "+" | "-" | "~" => self.weigh(operand),
            "++" | "--" => self.step(operand, first),
            // It makes an object of a string, and a new layout for any other.
            "delete" => self.length.creations += 1,
            _ => {}
        }
        let size = if size.is_number() { self.size_after(first.text, operand.size) } else { size };
        Ok(self.value(first.start, size))
    }

    /// A value with the properties and calls after it. Calls are not allowed in what follows a `new`.
    fn chain(&mut self, allows_calls: bool) -> Result<Value> {
        let (first, mark) = (self.token, self.parts.len());
        let mut value = self.primary(allows_calls)?;
        loop {
            let (token, mut key) = (self.token, Key::Other);
            match token.text {
                "." | "[" => {
                    self.next();
                    if token.text == "." {
                        self.name()?
                    } else {
                        key = self.key()?
                    }
                    self.parts.truncate(mark);
                }
                "?." => {
                    self.next();
                    if self.token.kind == Kind::Word {
                        self.name()?;
                    }
                }
                "(" if allows_calls => {
                    self.length.unpaid += CALL_TOKENS;
                    self.next();
                    self.list(")")?;
                }
                "`" => self.template()?,
                _ => return Ok(value),
            }
            let (start, end, accessor) = (first.start, self.end, Some(token.start));
            let target =
                matches!(token.text, "." | "[").then_some(Target { start, end, accessor, key });
            value = Value { target, ..self.value(start, Size::Unknown) };
        }
    }

    fn weigh_key(&mut self, key: Value) -> Key {
        if key.size.is_quick_to_spell() {
            return if key.size == Size::Plain { Key::Number } else { Key::Other };
        }
        self.length.unpaid += KEY_TOKENS;
        let first = self.edits.len();
        self.wrap(key.span(), Hook::Weigh);
        Key::Weighed(first)
    }

    /// The rest of a computed key, after its `[`.
    pub(super) fn key(&mut self) -> Result<Key> {
        let mark = self.parts.len();
        let key = self.expression(true)?;
        let kind = self.weigh_key(key);
        self.parts.truncate(mark);
        self.expect("]").map(|()| kind)
    }

    pub(super) fn primary(&mut self, allows_calls: bool) -> Result<Value> {
        let first = self.token;
        let calls_for_new = matches!(first.text, "Array" | "Object") && self.peek().text != ".";
        self.length.creations += usize::from(calls_for_new);
        self.length.creations +=
            usize::from(matches!(first.text, "[" | "{" | "`" | "/" | "/=" | "new"));
        let mut target = None;
        let size = match first.text {
            "(" => {
                self.next();
                let last = self.list(")")?;
                target = last.and_then(|last| last.target);
                last.map_or(Size::Unknown, |last| last.size)
            }
            "[" => {
                self.next();
                self.list("]").map(|_| Size::Small)?
            }
            "{" => self.object().map(|()| Size::Small)?,
            "`" => self.template().map(|()| Size::Unknown)?,
            "/" | "/=" => {
                self.resume_at(first.start + regexp_length(&self.code[first.start..]));
                self.compiling += regexp_units(&self.code[first.start..self.end]);
                Size::Unknown
            }
            "class" => self.class().map(|()| Size::Small)?,
            "new" if self.peek().text != "." => {
                self.next();
                self.nested(|parser| parser.chain(false))?;
                if self.eat("(") {
                    self.list(")")?;
                }
                Size::Unknown
            }
            _ if first.is("eval") => self.eval(allows_calls).map(|()| Size::Unknown)?,
            _ if self.is_at_function() => self.function().map(|()| Size::Small)?,
            _ => {
                self.name()?;
                if first.text == "async"
                    && self.token.kind == Kind::Word
                    && self.peek().text == "=>"
                {
                    self.name()?;
                }
                self.scope.uses_arguments |= first.is("arguments");
                let variable =
                    Target { start: first.start, end: self.end, accessor: None, key: Key::Other };
                target = (first.kind == Kind::Word).then_some(variable);
                match (first.kind, first.text) {
                    _ if first.text.len() > SHORT && first.kind != Kind::Word => Size::Unknown,
                    (Kind::Text, text) if may_be_slow_number(text) => Size::Unknown,
                    (Kind::Text, _) | (_, "null") => Size::Inert,
                    (_, "undefined") if self.numbers.is_unwritten(first.text) => Size::Inert,
                    (Kind::Number, text) if text.contains(['e', 'E', 'n']) => Size::Number,
                    (Kind::Number, _) | (_, "true" | "false") => Size::Plain,
                    _ if first.text.starts_with('#') => Size::Inert,
                    _ if self.features.big_ints => Size::Unknown,
                    (_, name) => self.numbers.size_of(name),
                }
            }
        };
        Ok(Value { target, ..self.value(first.start, size) })
    }

    /// The name `eval`, with its arguments if this is a direct call.
    fn eval(&mut self, allows_calls: bool) -> Result {
        let name = self.next();
        if allows_calls && self.is_at("(") && !matches!(self.peek().text, ")" | "...") {
            (self.needed.direct_eval, self.scope.uses_arguments) = (true, true);
            self.length.unpaid += CALL_TOKENS;
            self.next();
            let code = self.assignment(true)?;
            self.insert_before(code.start, "true.__code(eval,");
            self.insert_after(code.end, ")");
            self.list(")")?;
        } else if self.features.direct_eval {
            self.wrap(name.start..name.end(), Hook::Hide);
        }
        Ok(())
    }

    /// Elements, arguments or parameters, and the bracket after them. The value is the last.
    pub(super) fn list(&mut self, closing: &str) -> Result<Option<Value>> {
        let mut last = None;
        while !self.eat(closing) {
            if !self.eat(",") {
                let is_spread = self.eat("...");
                let value = self.assignment(true)?;
                if closing == "]" {
                    self.note_part(value);
                    self.parts.extend(is_spread.then_some(Part::Rest));
                }
                if is_spread {
                    self.wrap_unless_in_pattern(value, Hook::Elements);
                }
                last = Some(value);
            }
        }
        Ok(last)
    }

    fn object(&mut self) -> Result {
        self.next();
        while !self.eat("}") {
            if self.features.direct_eval
                && self.token.is("eval")
                && matches!(self.peek().text, "," | "}")
            {
                let name = self.next();
                self.insert_after(name.end(), ": true.__hide(eval)");
            } else if self.eat("...") {
                let value = self.assignment(true)?;
                self.note_part(value);
                self.wrap_unless_in_pattern(value, Hook::Spread);
                self.parts.push(Part::Rest);
            } else if !self.eat(",") {
                self.property()?;
            }
        }
        Ok(())
    }

    fn property(&mut self) -> Result {
        let key = self.token.text;
        if self.member()? {
            return Ok(());
        }
        if self.eat("=") {
            let mark = self.parts.len();
            self.assignment(true)?;
            self.parts.truncate(mark);
        } else if self.eat(":") {
            let value = self.assignment(true)?;
            self.note_part(value);
            if !value.is_known() && (key.contains("__proto__") || key.contains('\\')) {
                self.wrap_unless_in_pattern(value, Hook::Link);
            }
        }
        Ok(())
    }

    fn template(&mut self) -> Result {
        loop {
            let from = self.token.start + 1;
            let (length, goes_on) = template_length(&self.code[from..]);
            self.resume_at(from + length);
            if !goes_on {
                return Ok(());
            }
            let value = self.expression(true)?;
            if self.features.big_ints {
                self.wrap(value.span(), Hook::Bound);
            }
            if !value.size.is_quick_to_spell() {
                self.length.unpaid += SPELLING_TOKENS;
            }
            if !self.is_at("}") {
                return Err(self.refuse(Refusal::Syntax));
            }
        }
    }
}
