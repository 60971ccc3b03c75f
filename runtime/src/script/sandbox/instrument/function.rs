//! Functions and classes.

use super::length::charge;
use super::lexer::Kind;
use super::{Hook, Parser, Result, Scope};

impl Parser<'_> {
    pub(super) fn is_at_function(&self) -> bool {
        self.is_at("function")
            || (self.is_at("async") && self.peek().text == "function" && !self.peek().opens_line)
    }

    pub(super) fn function(&mut self) -> Result {
        let is_async = self.eat("async");
        self.next();
        let is_generator = self.eat("*");
        if !self.is_at("(") {
            self.bindings(Self::name)?;
        }
        self.parameters_and_body(Scope { is_async, is_generator, ..Scope::default() })
    }

    fn parameters_and_body(&mut self, scope: Scope) -> Result {
        self.within(scope, |parser| {
            let mut start = 0;
            let tokens = parser.frame(|parser| {
                parser.expect("(")?;
                parser.bindings(|parser| parser.list(")").map(drop))?;
                parser.body().map(|first| start = first)
            })?;
            let arguments = parser.scope.uses_arguments.then_some(" true.__arguments(arguments)");
            parser.open_body(start, arguments.map(String::from).into_iter().chain(charge(tokens)));
            Ok(())
        })
    }

    /// What follows the `=>`. The `parameters` have been read as an expression of so many tokens.
    pub(super) fn arrow_body(
        &mut self,
        is_async: bool,
        parameters: usize,
        allows_in: bool,
    ) -> Result {
        let mut uses_arguments = false;
        self.within(Scope { is_async, ..Scope::default() }, |parser| {
            let (is_block, mut start) = (parser.is_at("{"), parser.token.start);
            let tokens = parser.frame(|parser| {
                (parser.length.unpaid, parser.length.variables) = (parameters, parameters / 2);
                match is_block {
                    true => parser.body().map(|first| start = first),
                    // The engine may have called the function for a number or a key.
                    false => parser.assignment(allows_in).map(|value| parser.weigh(value)),
                }
            })?;
            uses_arguments = parser.scope.uses_arguments;
            if is_block {
                parser.open_body(start, charge(tokens));
            } else {
                parser.pay_before(start..parser.end, tokens);
                if is_async {
                    parser.insert_before(start, "(true.__caught(),");
                    parser.insert_after(parser.end, ")");
                }
            }
            Ok(())
        })?;
        self.scope.uses_arguments |= uses_arguments;
        Ok(())
    }

    /// Reads a function's block, and gives the place of the first token after its directives.
    fn body(&mut self) -> Result<usize> {
        self.expect("{")?;
        let mut start = self.token.start;
        while self.token.kind == Kind::Text {
            let literal = self.token;
            self.statement()?;
            if !matches!(self.code[literal.end()..self.end].trim(), "" | ";") {
                break;
            }
            start = self.token.start;
        }
        self.rest_of_block().map(|()| start)
    }

    /// Has a function begin with these calls. An `async` one also pays for the error that its promise would swallow.
    fn open_body(&mut self, start: usize, calls: impl IntoIterator<Item = String>) {
        let error = self.scope.is_async.then(|| " true.__caught()".to_owned());
        for call in calls.into_iter().chain(error) {
            self.insert_before(start, call + ";");
        }
    }

    pub(super) fn class(&mut self) -> Result {
        self.next();
        self.length.creations += 4;
        if !matches!(self.token.text, "{" | "extends") {
            self.bindings(Self::name)?;
        }
        if self.eat("extends") {
            let base = self.assignment(true)?;
            self.wrap(base.span(), Hook::Base);
        }
        self.expect("{")?;
        let (start, mut fields) = (self.end, 0);
        while !self.eat("}") {
            if self.is_at("static") && self.peek().text == "{" {
                self.next();
                let block = self.within(Scope::default(), |parser| parser.frame(Self::block))?;
                self.length.unpaid += block;
            } else if !self.eat(";") {
                let before = self.length.unpaid;
                if !self.member()? {
                    if self.eat("=") {
                        self.within(Scope::default(), |parser| parser.assignment(true))?;
                    }
                    self.semicolon()?;
                    self.count_creations();
                    fields += self.length.unpaid - before;
                }
                self.length.variables += 1;
            }
        }
        // Fields are set for each instance. One more, which no script can see, pays for them.
        if let Some(charge) = charge(fields) {
            self.insert_after(start, &format!("#__ran ={charge};"));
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
            self.key()?;
        } else {
            self.name()?;
        }
        let is_method = self.is_at("(");
        if is_method {
            self.parameters_and_body(Scope { is_async, is_generator, ..Scope::default() })?;
        }
        Ok(is_method)
    }
}
