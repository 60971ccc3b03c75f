//! Statements, functions and classes.

use super::lexer::Kind;
use super::{Hook, Parser, Refusal, Result, Scope};

impl Parser<'_> {
    pub(super) fn program(&mut self) -> Result {
        while self.token.kind != Kind::End {
            self.statement()?;
        }
        Ok(())
    }

    fn statement(&mut self) -> Result {
        self.nested(|parser| {
            // A chain of `else if` is as flat as it looks.
            while parser.eat("if") {
                parser.condition()?;
                parser.statement()?;
                if !parser.eat("else") {
                    return Ok(());
                }
            }
            parser.other_statement()
        })
    }

    fn other_statement(&mut self) -> Result {
        // What came before may run far less often than this.
        self.creations = 0;
        match self.token.text {
            "{" => self.block(),
            ";" => self.expect(";"),
            "class" => self.class(),
            "for" => self.for_loop(),
            "try" => self.try_statement(),
            "switch" => self.switch(),
            "export" => self.export(),
            "import" if !matches!(self.peek().text, "." | "(") => self.module_clause(),
            "while" | "with" => {
                self.next();
                self.condition()?;
                self.statement()
            }
            "do" => {
                self.next();
                self.statement()?;
                self.expect("while")?;
                self.condition()?;
                self.eat(";");
                Ok(())
            }
            "return" | "throw" | "break" | "continue" | "debugger" => {
                let takes_label = matches!(self.next().text, "break" | "continue");
                if !self.is_at_statement_end() {
                    if takes_label { self.name()? } else { self.paying_expression()? }
                }
                self.semicolon()
            }
            _ if self.is_at_function() => self.function(),
            _ if self.is_at_declaration() => {
                self.declaration(true)?;
                // As one more declarator, since a function has to be assigned bare in order to get its name.
                let count = self.take_creations();
                if count > 0 {
                    self.insert_after(self.end, &format!(", {{}} = true.__made(0,{count})"));
                }
                self.semicolon()
            }
            _ if self.token.kind == Kind::Word && self.peek().text == ":" => {
                self.name()?;
                self.next();
                self.statement()
            }
            _ => {
                self.paying_expression()?;
                self.semicolon()
            }
        }
    }

    fn paying_expression(&mut self) -> Result {
        let value = self.expression(true)?;
        self.pay_for_creations(value.span());
        Ok(())
    }

    pub(super) fn is_at_statement_end(&self) -> bool {
        self.token.opens_line || matches!(self.token.text, ";" | "}" | "")
    }

    /// One that is left out is written in, lest the next line continue a hook's call.
    fn semicolon(&mut self) -> Result {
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
        while !self.eat("}") {
            self.statement()?;
        }
        Ok(())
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
        self.next();
        loop {
            if self.token.kind == Kind::Word {
                self.name()?
            } else {
                self.primary(true).map(drop)?
            }
            if self.eat("=") {
                self.stored_value(allows_in)?;
            }
            if !self.eat(",") {
                return Ok(());
            }
        }
    }

    fn for_loop(&mut self) -> Result {
        self.next();
        self.eat("await");
        self.expect("(")?;
        if self.is_at_declaration() {
            self.declaration(false)?;
        } else if !self.is_at(";") {
            self.expression(false)?;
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
        self.expect(")")?;
        self.statement()
    }

    /// An error takes far longer to make than the one jump that it counts for, so catching it is charged.
    fn try_statement(&mut self) -> Result {
        self.next();
        self.block()?;
        if self.eat("catch") {
            if self.is_at("(") {
                self.condition()?;
            }
            self.insert_after(self.token.end(), "true.__caught();");
            self.block()?;
        }
        if self.eat("finally") { self.block() } else { Ok(()) }
    }

    fn switch(&mut self) -> Result {
        self.next();
        self.condition()?;
        self.expect("{")?;
        while !self.eat("}") {
            if self.eat("case") {
                let label = self.expression(true)?;
                self.weigh(label);
                self.expect(":")?;
            } else if self.eat("default") {
                self.expect(":")?;
            } else {
                self.statement()?;
            }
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

    pub(super) fn is_at_function(&self) -> bool {
        self.is_at("function")
            || (self.is_at("async") && self.peek().text == "function" && !self.peek().opens_line)
    }

    pub(super) fn function(&mut self) -> Result {
        let is_async = self.eat("async");
        self.next();
        let is_generator = self.eat("*");
        if !self.is_at("(") {
            self.name()?;
        }
        self.parameters_and_body(Scope { is_async, is_generator })
    }

    fn parameters_and_body(&mut self, scope: Scope) -> Result {
        self.within(scope, |parser| {
            parser.expect("(")?;
            parser.list(")")?;
            parser.block()
        })
    }

    pub(super) fn class(&mut self) -> Result {
        self.next();
        if !matches!(self.token.text, "{" | "extends") {
            self.name()?;
        }
        if self.eat("extends") {
            self.assignment(true)?;
        }
        self.expect("{")?;
        while !self.eat("}") {
            if self.is_at("static") && self.peek().text == "{" {
                self.next();
                self.within(Scope::default(), Self::block)?;
            } else if !self.eat(";") && !self.member()? {
                if self.eat("=") {
                    self.within(Scope::default(), |parser| parser.stored_value(true))?;
                }
                self.semicolon()?;
            }
        }
        Ok(())
    }

    /// Reads the key of a member of a class or an object. If it is a method, reads the rest too and returns true.
    pub(super) fn member(&mut self) -> Result<bool> {
        let mut is_async = false;
        while matches!(self.token.text, "static" | "get" | "set" | "async") {
            let next = self.peek();
            let is_key = next.kind == Kind::Mark && !matches!(next.text, "[" | "*");
            if is_key || (self.is_at("async") && next.opens_line) {
                break;
            }
            is_async |= self.next().text == "async";
        }
        let is_generator = self.eat("*");
        if self.eat("[") {
            self.key()?
        } else {
            self.name()?
        }
        let is_method = self.is_at("(");
        if is_method {
            self.parameters_and_body(Scope { is_async, is_generator })?;
        }
        Ok(is_method)
    }
}
