//! Rewrites a script so that its operators pay for their work.
//!
//! The engine counts jumps and calls, but `a < b` or `-a` is neither, and takes as long as its strings or BigInts are
//! large. So each operand whose size the source does not show is passed through one of the [prelude](super::prelude)'s
//! hooks, and `**` becomes a call. `a * 2` turns into `true.__weigh(a) * 2`: as members of a literal, the hooks cannot be
//! hidden by any declaration or `with`. Lines keep their numbers.
//!
//! The parser builds no tree, reads patterns as the expressions that they look like, and accepts much that is invalid.
//! Judging the syntax is left to the engine.

mod expression;
mod function;
mod length;
mod lexer;
mod numbers;
mod statement;
mod write;

use std::cmp::Reverse;
use std::mem;
use std::ops::Range;

use serde::Serialize;

use self::length::Length;
use self::lexer::{Kind, Token};
use self::numbers::{Numbers, Writes};
use self::write::Part;

/// How deep statements and expressions may nest, which bounds the stack that the parser takes.
const MAX_DEPTH: usize = 400;
/// The engine takes quadratic time to read a BigInt. Any longer is over the prelude's limit anyway.
const MAX_BIGINT_DIGITS: usize = 4_100;

/// Why code cannot be instrumented, with the line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Refusal {
    #[error("line {0}: SyntaxError: unexpected token")]
    Syntax(usize),
    #[error("line {0}: nested more than {MAX_DEPTH} levels deep")]
    Depth(usize),
    #[error("line {0}: a BigInt of more than {MAX_BIGINT_DIGITS} digits")]
    LongBigInt(usize),
}

type Result<T = ()> = std::result::Result<T, Refusal>;

/// Code that is ready for the engine.
#[derive(Debug)]
pub(super) struct Instrumented {
    pub code: String,
    pub features: Features,
    /// The work of compiling it, beyond what goes by its bytes.
    pub units: u64,
}

/// What takes more hooks to allow for, so that only a script whose source asks for it gets it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Features {
    /// It has a BigInt, or names one of the built-ins that make them.
    pub big_ints: bool,
    /// It calls `eval` by that name, so that the code sees local variables. The name then stands for the engine's own
    /// function, which must be given nothing but instrumented code, and never get into the script's hands.
    pub direct_eval: bool,
}

/// Allows for the `given` features, and for those that the code asks for.
pub(super) fn instrument(code: &str, mut given: Features) -> Result<Instrumented> {
    given.big_ints |= code.contains("BigInt") || code.contains("BigUint");
    let mut survey = Parser::new(code, given);
    survey.program()?;
    let features = survey.needed;
    survey.writes.is_unbounded |= features.direct_eval;
    let mut parser = Parser::new(code, features);
    parser.numbers.written = survey.writes.names(code);
    parser.program()?;
    Ok(Instrumented { units: parser.compiling, code: parser.finish(), features })
}

/// As in the reference, code that opens with an `import` or `export` declaration is a module.
pub(super) fn is_module(code: &str) -> bool {
    let first = Token::read(code, 0);
    first.text == "export"
        || (first.text == "import" && !matches!(Token::read(code, first.end()).text, "." | "("))
}

/// The prelude's functions that take a value and give it back.
#[derive(Clone, Copy)]
enum Hook {
    /// Charges for reading all of the value.
    Weigh,
    /// Stops the script if the value has grown beyond the limits.
    Bound,
    /// Charges for the key of a write.
    Key,
    /// Charges for what is written under such a key.
    Value,
    /// Takes note of a prototype.
    Link,
    /// Takes note of what a class extends.
    Base,
    /// Charges for setting the value's `length`.
    Resized,
    /// Keeps the value for `__held`.
    Hold,
    /// Charges for listing the value's keys, which `for…in` does before its first turn.
    Keys,
    /// Charges for copying the value's properties.
    Spread,
    /// Likewise for its elements.
    Elements,
    /// Gives the guarded `eval` in place of the engine's own.
    Hide,
}

impl Hook {
    fn name(self) -> &'static str {
        match self {
            Self::Weigh => "__weigh",
            Self::Bound => "__bound",
            Self::Key => "__key",
            Self::Value => "__value",
            Self::Link => "__link",
            Self::Base => "__base",
            Self::Resized => "__resized",
            Self::Hold => "__hold",
            Self::Keys => "__keys",
            Self::Spread => "__spread",
            Self::Elements => "__elements",
            Self::Hide => "__hide",
        }
    }
}

/// The order of edits at one place, given the order in which they were made: the inner before the outer.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Order {
    After(usize),
    Before(Reverse<usize>),
}

struct Edit {
    replaced: Range<usize>,
    order: Order,
    text: String,
}

/// What is known of the present function. The first two make operators of `await` and `yield`.
#[derive(Clone, Copy, Default)]
struct Scope {
    is_async: bool,
    is_generator: bool,
    uses_arguments: bool,
}

struct Parser<'a> {
    code: &'a str,
    token: Token<'a>,
    /// Where the token before ended.
    end: usize,
    edits: Vec<Edit>,
    scope: Scope,
    depth: usize,
    /// How many `with` statements are open.
    withs: usize,
    /// How many have been read.
    tokens: usize,
    length: Length,
    /// For [`Instrumented::units`].
    compiling: u64,
    parts: Vec<Part>,
    writes: Writes,
    numbers: Numbers<'a>,
    features: Features,
    /// Those, and the ones that have turned up.
    needed: Features,
}

impl<'a> Parser<'a> {
    fn new(code: &'a str, features: Features) -> Self {
        Self {
            code,
            token: Token::read(code, 0),
            end: 0,
            edits: Vec::new(),
            scope: Scope { is_async: is_module(code), ..Scope::default() },
            depth: 0,
            withs: 0,
            tokens: 0,
            length: Length::default(),
            compiling: 0,
            parts: Vec::new(),
            writes: Writes::default(),
            numbers: Numbers::default(),
            features,
            needed: features,
        }
    }

    fn finish(mut self) -> String {
        self.edits.sort_by(|a, b| (a.replaced.start, &a.order).cmp(&(b.replaced.start, &b.order)));
        let (mut result, mut done) = (String::with_capacity(self.code.len() * 2), 0);
        for Edit { replaced, text, .. } in &self.edits {
            result += &self.code[done..replaced.start.max(done)];
            result += text;
            done = done.max(replaced.end);
        }
        result + &self.code[done..]
    }

    fn resume_at(&mut self, end: usize) {
        self.tokens += 1;
        self.length.unpaid += 1;
        (self.end, self.token) = (end, Token::read(self.code, end));
    }

    fn next(&mut self) -> Token<'a> {
        let token = self.token;
        self.resume_at(token.end());
        token
    }

    fn peek(&self) -> Token<'a> {
        Token::read(self.code, self.token.end())
    }

    fn is_at(&self, text: &str) -> bool {
        self.token.text == text
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.is_at(text);
        if is_there {
            self.next();
        }
        is_there
    }

    fn expect(&mut self, text: &str) -> Result {
        if self.eat(text) { Ok(()) } else { Err(self.refuse(Refusal::Syntax)) }
    }

    /// Passes over a name or a literal.
    fn name(&mut self) -> Result {
        if matches!(self.token.kind, Kind::Mark | Kind::End) {
            return Err(self.refuse(Refusal::Syntax));
        }
        if self.token.kind == Kind::Number && self.token.text.ends_with('n') {
            self.needed.big_ints = true;
            if self.token.text.len() > MAX_BIGINT_DIGITS {
                return Err(self.refuse(Refusal::LongBigInt));
            }
        }
        self.next();
        Ok(())
    }

    fn refuse(&self, why: fn(usize) -> Refusal) -> Refusal {
        why(1 + self.code[..self.token.start].matches('\n').count())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(self.refuse(Refusal::Depth));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    fn within<T>(&mut self, scope: Scope, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = mem::replace(&mut self.scope, scope);
        let result = parse(self);
        self.scope = outer;
        self.length.creations += 1;
        result
    }

    fn insert_before(&mut self, place: usize, text: impl Into<String>) {
        self.replace(place..place, text);
    }

    fn insert_after(&mut self, place: usize, text: &str) {
        let order = Order::After(self.edits.len());
        self.edits.push(Edit { replaced: place..place, order, text: text.into() });
    }

    fn replace(&mut self, replaced: Range<usize>, text: impl Into<String>) {
        let order = Order::Before(Reverse(self.edits.len()));
        self.edits.push(Edit { replaced, order, text: text.into() });
    }

    fn wrap(&mut self, span: Range<usize>, hook: Hook) {
        self.insert_before(span.start, format!(" true.{}(", hook.name()));
        self.insert_after(span.end, ")");
    }

    /// For what may have commas.
    fn wrap_list(&mut self, span: Range<usize>, hook: Hook) {
        self.insert_before(span.start, format!(" true.{}((", hook.name()));
        self.insert_after(span.end, "))");
    }
}

#[cfg(test)]
mod tests {
    use super::{Refusal, instrument};

    /// With the hooks' first letters for their names, and without spaces or the last semicolon.
    fn short(code: &str) -> String {
        let mut code = instrument(code, Default::default()).unwrap().code.replace(' ', "");
        for (hook, letter) in [("weigh", "W"), ("bound", "B"), ("", "")] {
            code = code.replace(&format!("true.__{hook}"), letter);
        }
        code.trim_end_matches(';').to_owned()
    }

    #[test]
    fn only_operands_of_unknown_size_are_weighed() {
        for (code, expected) in [
            ("a * 2 - b.c / f(d)", "W(a)*2-W(b.c)/W(f(d))"),
            ("a === b, a === 'x', a != null, a == 1", "W(a)===b,a==='x',a!=null,W(a)==1"),
            ("a + 1, a + b + c, s += t, s += 'x'", "a+1,B(B(a+b)+c),B(s+=t),s+='x'"),
            (
                "-a, !a, typeof a, i++, a[k], a[0], k in a",
                "-W(a),!a,typeofa,(W(i),i++),a[W(k)],a[0],W(k)ina",
            ),
            ("(a || 1) * (b ? 1 : 2)", "W((a||1))*(b?1:2)"),
            ("a ** b ** -c", "pow(a,pow(b,-W(c)))"),
            (
                "a.b **= 2; f()[k] **= 2",
                "a.b=pow(a.b,2);hold(f(),(key((k))))[heldKey()]=pow(held()[heldKey()],2)",
            ),
            ("1n << a", "B(1n<<W(a))"),
            ("x = a / b / c; y = /a*b/g; `${a * 1}*`", "x=W(a)/W(b)/W(c);y=/a*b/g;`${W(a)*1}*`"),
            ("if (a) /b*c/.test(d)", "if(a){ran(24);/b*c/.test(d);}"),
            ("a\n-b\nc++\n(d)", "W(a)\n-W(b);\n(W(c),c++);\n(d)"),
            (
                "eval(a, b); f(eval, { eval }, eval(...a))",
                "eval(code(eval,a),b);f(hide(eval),{eval:hide(eval)},hide(eval)(...elements(a)))",
            ),
            ("f = () => [{}, 'x' + a]", "f=()=>(ran(97),[{},'x'+a])"),
            ("try {} catch {}", "try{}catch{caught();}"),
        ] {
            assert_eq!(short(code), expected);
        }
    }

    #[test]
    fn a_variable_is_trusted_only_if_it_can_hold_nothing_but_numbers() {
        let is_trusted = |code: &str| short(code).contains("i*i");
        assert!(is_trusted("for (let i = 0; i < n; i++, i -= a, i += 2) i * i"));
        assert!(is_trusted("const i = a ? -b : 1; () => i * i"));
        for code in [
            "let i = 0; i * i",
            "{ var i = 0; i * i }",
            "{ let i = 0 } i * i",
            "{ let i = a; i * i }",
            "{ let i = 0; i * i; i += '1' }",
            "{ let i = 0; i * i; (i) = a }",
            "{ let i = 0; i * i; [, { b: i = 1 }] = a }",
            "{ let i = 0; i * i; for (i in a); }",
            "{ let i = 0; for (const i of a) i * i }",
            "{ let i = 0; (i => i * i)(a) }",
            "{ let i = 0; (function (i) { i * i })(a) }",
            "{ let i = 0; { function i() {} i * i } }",
            "{ let i = 0; try {} catch (i) { i * i } }",
            "{ let i = 0; with (a) i * i }",
            "{ let i = 0; eval(a); i * i }",
            "{ let i = 0; \\u0069 = a; i * i }",
            "{ if (a) let\ni = 0; i * i }",
        ] {
            assert!(!is_trusted(code), "{code}");
        }
    }

    #[test]
    fn a_long_run_without_calls_pays_for_its_length() {
        assert!(short(&format!("while (a) {{ {} }}", "a.b;".repeat(64))).contains("{ran(32);"));
    }

    #[test]
    fn refusals_name_the_line() {
        let refusal = |code: &str| instrument(code, Default::default()).unwrap_err();
        assert_eq!(refusal("a\n)"), Refusal::Syntax(2));
        assert_eq!(refusal(&format!("\n{}n", "9".repeat(5_000))), Refusal::LongBigInt(2));
    }
}
