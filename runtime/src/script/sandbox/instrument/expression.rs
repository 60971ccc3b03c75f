//! Expressions, and which of their parts go through which hook.

use std::ops::Range;

use super::lexer::{Kind, regexp_length, template_length};
use super::{Hook, Parser, Refusal, Result, Scope};

/// A literal of this many bytes takes no time to read.
const SHORT: usize = 64;
/// After this many accesses without a call, one is put in. Each can be slow, as when a prototype chain is long.
const ACCESSES_PER_CALL: usize = 16;

/// What the source shows of a value. Each says less than the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Size {
    /// A short string, `null` or `undefined`, which `==` does not make a number of the other side for.
    Inert,
    /// A number, a boolean, a function, or a BigInt that has been paid for.
    Small,
    Unknown,
    /// A sum of unknown values that has yet to be [bounded](Hook::Bound). The engine joins strings without copying them,
    /// so the heap's limit does not keep them from doubling.
    Sum,
}

#[derive(Clone, Copy)]
pub(super) struct Value {
    start: usize,
    end: usize,
    size: Size,
    /// Where the `.` or `[` is, if it is a property of something.
    accessor: Option<usize>,
}

impl Value {
    pub(super) fn span(self) -> Range<usize> {
        self.start..self.end
    }

    fn is_known(self) -> bool {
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

impl Parser<'_> {
    /// What was read since `start`.
    fn value(&self, start: usize, size: Size) -> Value {
        Value { start, end: self.end, size, accessor: None }
    }

    pub(super) fn weigh(&mut self, value: Value) {
        if !value.is_known() {
            self.wrap(value.span(), Hook::Weigh);
        }
    }

    fn settle(&mut self, mut value: Value) -> Value {
        if value.size == Size::Sum {
            self.wrap(value.span(), Hook::Bound);
            value.size = Size::Unknown;
        }
        value
    }

    /// Counts an access, and tells whether a call is due.
    fn count_access(&mut self) -> bool {
        self.accesses += 1;
        self.accesses >= ACCESSES_PER_CALL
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

    /// What is assigned to something. A function stays bare, because it takes its name from there.
    pub(super) fn stored_value(&mut self, allows_in: bool) -> Result<Value> {
        let value = self.assignment(allows_in)?;
        if self.count_access() && !value.is_known() {
            self.wrap(value.span(), Hook::Pace);
        }
        Ok(value)
    }

    pub(super) fn assignment(&mut self, allows_in: bool) -> Result<Value> {
        self.nested(|parser| {
            let first = parser.token;
            if parser.scope.is_generator && parser.eat("yield") {
                if !parser.is_at_statement_end()
                    && !matches!(parser.token.text, ")" | "]" | "," | ":")
                {
                    parser.eat("*");
                    parser.assignment(allows_in)?;
                }
                return Ok(parser.value(first.start, Size::Unknown));
            }
            let left = parser.binary(0, allows_in)?;
            let left = parser.settle(left);
            let size = if parser.eat("=>") {
                let is_async = first.text == "async" && left.end > first.end();
                parser.within(Scope { is_async, is_generator: false }, |parser| {
                    if parser.is_at("{") {
                        parser.block()
                    } else {
                        let body = parser.assignment(allows_in)?;
                        parser.pay_for_creations(body.span());
                        Ok(())
                    }
                })?;
                Size::Small
            } else if parser.eat("?") {
                let yes = parser.assignment(true)?;
                parser.expect(":")?;
                yes.size.max(parser.assignment(allows_in)?.size)
            } else if parser.token.kind == Kind::Mark && parser.token.text.ends_with('=') {
                parser.assign(left, allows_in)?
            } else {
                return Ok(left);
            };
            Ok(parser.value(first.start, size))
        })
    }

    /// The rest of an assignment to `target`.
    fn assign(&mut self, target: Value, allows_in: bool) -> Result<Size> {
        let operator = self.next();
        let value = self.stored_value(allows_in)?;
        let whole = target.start..self.end;
        match operator.text {
            "=" => return Ok(value.size),
            "&&=" | "||=" | "??=" => return Ok(Size::Unknown),
            "+=" if value.is_known() && !self.features.big_ints => return Ok(Size::Unknown),
            "+=" => {
                self.wrap(whole, Hook::Bound);
                return Ok(Size::Unknown);
            }
            "**=" if self.raise(target, operator.start..operator.end()) => return Ok(Size::Small),
            _ => self.weigh(value),
        }
        if self.features.big_ints {
            self.wrap(whole, Hook::Bound);
        }
        Ok(Size::Small)
    }

    /// Has `target **= value` call the hook, unless the target is written in a way that does not allow it.
    fn raise(&mut self, target: Value, operator: Range<usize>) -> bool {
        let text = &self.code[target.span()];
        let is_path = text
            .trim_matches(['(', ')'])
            .chars()
            .all(|c| c.is_alphanumeric() || "_$#.".contains(c));
        if is_path {
            self.replace(operator, format!("= true.__pow({text},"));
        } else {
            let Some(accessor) = target.accessor.filter(|_| !text.starts_with("super")) else {
                return false;
            };
            let last = target.end - 1;
            if text.ends_with(']') {
                self.replace(accessor..accessor + 1, ",");
                self.replace(last..target.end, ")");
            } else {
                let name = super::Token::read(self.code, accessor + 1);
                if name.text.starts_with('#') {
                    return false;
                }
                self.replace(accessor..accessor + 1, ",");
                self.replace(name.start..name.end(), format!("'{}')", name.text));
            }
            self.insert_before(target.start, " true.__raise(");
            self.replace(operator, "(");
        }
        self.insert_after(self.end, ")");
        true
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
                self.insert_before(left.start, " true.__pow(");
                self.replace(operator.start..operator.end(), ",");
                self.insert_after(right.end, ")");
                Size::Small
            } else {
                self.meter(left, operator.text, right)
            };
            left = self.value(left.start, size);
        }
        Ok(left)
    }

    fn meter(&mut self, left: Value, operator: &str, right: Value) -> Size {
        let is_text = |side: Value| self.code[side.start..].starts_with(['"', '\'']);
        self.creations += usize::from(operator == "+" && (is_text(left) || is_text(right)));
        match operator {
            "??" | "||" | "&&" => return self.settle(left).size.max(self.settle(right).size),
            "+" if self.features.big_ints => {
                // Adding a BigInt to a string spells it out.
                for side in [left, right].into_iter().filter(|side| !side.is_known()) {
                    self.wrap(side.span(), Hook::Bound);
                }
                return Size::Sum;
            }
            "+" if !left.is_known() && !right.is_known() => return Size::Sum,
            "+" => return left.size.max(right.size).max(Size::Small),
            "instanceof" if self.count_access() => self.wrap(left.span(), Hook::Pace),
            "instanceof" => {}
            "===" | "!==" if left.is_known() || right.is_known() => {}
            "==" | "!=" if left.size == Size::Inert || right.size == Size::Inert => {}
            // Only strings of the same length are compared, so one side tells.
            "in" | "===" | "!==" => self.weigh(left),
            _ => {
                self.weigh(left);
                self.weigh(right);
                if self.features.big_ints && matches!(operator, "*" | "<<" | ">>") {
                    self.wrap(left.start..right.end, Hook::Bound);
                }
            }
        }
        Size::Small
    }

    fn unary(&mut self) -> Result<Value> {
        let first = self.token;
        let size = match first.text {
            "+" | "-" | "~" | "!" | "++" | "--" | "void" | "delete" => Size::Small,
            "typeof" => Size::Inert,
            "await" if self.scope.is_async => Size::Unknown,
            _ => {
                let value = self.chain(true)?;
                let is_updated = !self.token.opens_line && (self.eat("++") || self.eat("--"));
                return Ok(if is_updated { self.value(first.start, Size::Small) } else { value });
            }
        };
        self.next();
        let operand = self.nested(Self::unary)?;
        if matches!(first.text, "+" | "-" | "~") {
            self.weigh(operand);
        }
        Ok(self.value(first.start, size))
    }

    /// A value with the properties and calls after it. Calls are not allowed in what follows a `new`.
    fn chain(&mut self, allows_calls: bool) -> Result<Value> {
        let first = self.token;
        let mut value = self.primary(allows_calls)?;
        // A hook's call would change the meaning of these.
        let mut allows_hook = allows_calls && !matches!(first.text, "super" | "import" | "new");
        loop {
            let token = self.token;
            match token.text {
                "." | "[" => {
                    if self.count_access() && allows_hook {
                        self.wrap(value.span(), Hook::Pace);
                    }
                    self.next();
                    if token.text == "." { self.name()? } else { self.key()? }
                }
                "?." => {
                    allows_hook = false;
                    self.next();
                    if self.token.kind == Kind::Word {
                        self.name()?;
                    }
                }
                "(" if allows_calls => {
                    self.next();
                    self.list(")")?;
                    self.accesses = 0;
                }
                "`" => self.template()?,
                _ => return Ok(value),
            }
            let accessor = matches!(token.text, "." | "[").then_some(token.start);
            value = Value { accessor, ..self.value(first.start, Size::Unknown) };
        }
    }

    /// The rest of a computed key, after its `[`.
    pub(super) fn key(&mut self) -> Result {
        let key = self.expression(true)?;
        self.weigh(key);
        self.expect("]")
    }

    pub(super) fn primary(&mut self, allows_calls: bool) -> Result<Value> {
        let first = self.token;
        self.creations += usize::from(matches!(first.text, "[" | "{" | "`" | "/" | "/=" | "new"));
        let size = match first.text {
            "(" | "[" => {
                self.next();
                let last = self.list(if first.text == "(" { ")" } else { "]" })?;
                last.filter(|_| first.text == "(").map_or(Size::Unknown, |last| last.size)
            }
            "{" => self.object().map(|()| Size::Unknown)?,
            "`" => self.template().map(|()| Size::Unknown)?,
            "/" | "/=" => {
                self.resume_at(first.start + regexp_length(&self.code[first.start..]));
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
            _ if first.is_eval() => self.eval(allows_calls).map(|()| Size::Unknown)?,
            _ if self.is_at_function() => self.function().map(|()| Size::Small)?,
            _ => {
                self.name()?;
                if first.text == "async"
                    && self.token.kind == Kind::Word
                    && self.peek().text == "=>"
                {
                    self.name()?;
                }
                match (first.kind, first.text) {
                    _ if first.text.len() > SHORT && first.kind != Kind::Word => Size::Unknown,
                    (Kind::Text, _) | (_, "null" | "undefined") => Size::Inert,
                    (Kind::Number, _) | (_, "true" | "false") => Size::Small,
                    _ if first.text.starts_with('#') => Size::Small,
                    _ => Size::Unknown,
                }
            }
        };
        Ok(self.value(first.start, size))
    }

    /// The name `eval`, with its arguments if this is a direct call.
    fn eval(&mut self, allows_calls: bool) -> Result {
        let name = self.next();
        if allows_calls && self.is_at("(") && !matches!(self.peek().text, ")" | "...") {
            self.needed.direct_eval = true;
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
                self.eat("...");
                last = Some(self.assignment(true)?);
            }
        }
        Ok(last)
    }

    fn object(&mut self) -> Result {
        self.next();
        while !self.eat("}") {
            if self.features.direct_eval
                && self.token.is_eval()
                && matches!(self.peek().text, "," | "}")
            {
                let name = self.next();
                self.insert_after(name.end(), ": true.__hide(eval)");
            } else if self.eat("...")
                || (!self.eat(",") && !self.member()? && (self.eat(":") || self.eat("=")))
            {
                self.assignment(true)?;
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
            self.expression(true)?;
            if !self.is_at("}") {
                return Err(self.refuse(Refusal::Syntax));
            }
        }
    }
}
