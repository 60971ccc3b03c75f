//! Statements.

use super::length::charge;
use super::lexer::Kind;
use super::{Hook, Parser, Refusal, Result};

impl Parser<'_> {
    pub(super) fn program(&mut self) -> Result {
        // It runs once, and has paid for being compiled.
        let all = self.frame(|parser| {
            while parser.token.kind != Kind::End {
                parser.statement()?;
            }
            Ok(())
        });
        all.map(drop)
    }

    pub(super) fn statement(&mut self) -> Result {
        self.nested(|parser| {
            // A chain of `else if` is as flat as it looks.
            while parser.eat("if") {
                parser.condition()?;
                parser.branch(0)?;
                if !parser.eat("else") {
                    return Ok(());
                }
                if !parser.is_at("if") {
                    return parser.branch(0);
                }
            }
            parser.other_statement()
        })
    }

    fn other_statement(&mut self) -> Result {
        self.count_creations();
        let is_function = self.is_at_function();
        match self.token.text {
            "{" => self.block(),
            ";" => self.expect(";"),
            "class" => self.class(),
            "for" => self.in_block(Self::for_loop),
            "try" => self.try_statement(),
            "switch" => self.in_block(Self::switch),
            "export" => self.export(),
            "import" if !matches!(self.peek().text, "." | "(") => self.module_clause(),
            "with" => self.with_statement(),
            "while" => {
                self.next();
                let head = self.stretch(Self::condition)?;
                self.length.unpaid += head;
                self.branch(head)
            }
            "do" => {
                self.next();
                self.branch(0)?;
                self.expect("while")?;
                let start = self.token.end();
                let tail = self.stretch(Self::condition)?;
                self.pay_before(start..self.end - 1, tail);
                self.eat(";");
                Ok(())
            }
            "return" | "throw" | "break" | "continue" | "debugger" => {
                let keyword = self.next().text;
                match keyword {
                    _ if self.is_at_statement_end() => {}
                    "break" | "continue" => self.name()?,
                    // The engine may have called the function for a number or a key.
                    _ => self.expression(true).map(|value| self.weigh(value))?,
                }
                self.semicolon()
            }
            _ if is_function => self.function(),
            _ if self.is_at_declaration() => {
                self.declaration(true)?;
                self.semicolon()
            }
            _ if self.token.kind == Kind::Word && self.peek().text == ":" => {
                self.name()?;
                self.next();
                self.statement()
            }
            _ => {
                self.expression(true)?;
                self.semicolon()
            }
        }
    }

    /// Each name in its body is looked for in the object first.
    fn with_statement(&mut self) -> Result {
        self.next();
        self.expect("(")?;
        let object = self.expression(true)?;
        self.expect(")")?;
        self.withs += 1;
        self.writes.is_unbounded = true;
        self.insert_before(object.span().start, " true.__scope(");
        self.insert_after(object.span().end, &format!(",{})", self.withs));
        self.statement()?;
        self.withs -= 1;
        Ok(())
    }

    pub(super) fn is_at_statement_end(&self) -> bool {
        self.token.opens_line || matches!(self.token.text, ";" | "}" | "")
    }

    /// One that is left out is written in, lest the next line continue a hook's call.
    pub(super) fn semicolon(&mut self) -> Result {
        if !self.is_at_statement_end() {
            return Err(self.refuse(Refusal::Syntax));
        }
        if !self.eat(";") {
            self.insert_after(self.end, ";");
        }
        Ok(())
    }

    fn condition(&mut self) -> Result {
        self.expect("(")?;
        self.expression(true)?;
        self.expect(")")
    }

    pub(super) fn block(&mut self) -> Result {
        self.expect("{")?;
        self.rest_of_block()
    }

    pub(super) fn rest_of_block(&mut self) -> Result {
        self.in_block(|parser| {
            while !parser.eat("}") {
                parser.statement()?;
            }
            Ok(())
        })
    }

    fn is_at_declaration(&self) -> bool {
        match self.token.text {
            "var" | "const" => true,
            "let" => match self.peek() {
                next if next.kind == Kind::Word => !matches!(next.text, "in" | "instanceof"),
                next => matches!(next.text, "[" | "{"),
            },
            _ => false,
        }
    }

    fn declaration(&mut self, allows_in: bool) -> Result {
        let keyword = self.next().text;
        // A `let` at the end of a line may be a variable of that name.
        let keyword = if self.token.opens_line { "var" } else { keyword };
        loop {
            let first = self.token;
            if first.kind == Kind::Word {
                self.name()?;
                self.length.variables += 1;
            } else {
                self.bindings(|parser| parser.primary(true).map(drop))?;
            }
            if self.eat("=") {
                let size = self.assignment(allows_in)?.size;
                self.writes.add_of(size, first.start..first.end());
            }
            self.numbers.declare(keyword, first.text);
            if !self.eat(",") {
                return Ok(());
            }
        }
    }

    /// Reads names and patterns that declare variables.
    pub(super) fn bindings(&mut self, parse: impl FnOnce(&mut Self) -> Result) -> Result {
        let (mark, before, start) = (self.parts.len(), self.tokens, self.token.start);
        parse(self)?;
        self.writes.add(start..self.end);
        self.make_pattern(mark);
        self.length.variables += (self.tokens - before).div_ceil(2);
        Ok(())
    }

    fn for_loop(&mut self) -> Result {
        self.next();
        self.eat("await");
        let head = self.stretch(Self::for_head)?;
        self.length.unpaid += head;
        self.branch(head)
    }

    fn for_head(&mut self) -> Result {
        self.expect("(")?;
        let start = self.end;
        if self.is_at_declaration() {
            self.declaration(false)?;
        } else if !self.is_at(";") {
            let mark = self.parts.len();
            let first = self.expression(false)?;
            if !self.is_at(";") {
                self.note_part(first);
                self.make_pattern(mark);
            }
        }
        if !self.is_at(";") {
            self.writes.add(start..self.end);
        }
        if self.eat("in") {
            let object = self.expression(true)?;
            self.wrap(object.span(), Hook::Keys);
        }
        while self.eat(";") || self.eat("of") {
            if !matches!(self.token.text, ";" | ")") {
                self.expression(true)?;
            }
        }
        self.expect(")")
    }

    /// An error takes far longer to make than the one jump that it counts for, so whatever can end one is charged.
    fn try_statement(&mut self) -> Result {
        self.next();
        self.block()?;
        if self.eat("catch") {
            if self.is_at("(") {
                self.bindings(Self::condition)?;
            }
            self.handler()?;
        }
        if self.eat("finally") { self.handler() } else { Ok(()) }
    }

    fn handler(&mut self) -> Result {
        self.insert_after(self.token.end(), "true.__caught();");
        self.block()
    }

    fn switch(&mut self) -> Result {
        self.next();
        self.condition()?;
        self.expect("{")?;
        while !self.eat("}") {
            if self.eat("case") {
                let start = self.token.start;
                let label = self.stretch(|it| it.expression(true).map(|label| it.weigh(label)))?;
                self.pay_before(start..self.end, label);
            } else {
                self.expect("default")?;
            }
            self.expect(":")?;
            self.clause()?;
        }
        Ok(())
    }

    /// The statements after a label. A short run of them that falls through to the next has no jump to pay for it.
    fn clause(&mut self) -> Result {
        let (start, mut jumps) = (self.end, false);
        let tokens = self.stretch(|parser| {
            while !matches!(parser.token.text, "case" | "default" | "}") {
                jumps = matches!(parser.token.text, "break" | "continue" | "return" | "throw");
                parser.statement()?;
            }
            Ok(())
        })?;
        match charge(tokens) {
            Some(charge) => self.insert_after(start, &format!("{charge};")),
            None if jumps => {}
            None => self.length.unpaid += tokens,
        }
        Ok(())
    }

    fn export(&mut self) -> Result {
        if matches!(self.peek().text, "{" | "*") {
            return self.module_clause();
        }
        self.next();
        if self.eat("default") && !self.is_at("class") && !self.is_at_function() {
            self.assignment(true)?;
            return self.semicolon();
        }
        self.statement()
    }

    /// Passes over an `import` or `export` that holds no code.
    fn module_clause(&mut self) -> Result {
        loop {
            let token = self.next();
            let is_last = token.text == "}" || token.kind == Kind::Text;
            if token.kind == Kind::End
                || (is_last
                    && !self.is_at("from")
                    && self.is_at_statement_end()
                    && !self.is_at("}"))
            {
                return self.semicolon();
            }
        }
    }
}
