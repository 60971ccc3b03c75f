//! Code pays for its own length. The engine counts a stretch without jumps or calls as nothing, however long it is.

use std::mem;
use std::ops::Range;

use super::{Parser, Result};

/// Running this many tokens is a unit of work.
const TOKENS_PER_UNIT: usize = 8;
/// The jump or the call that leads to a stretch pays for this many.
const FREE_TOKENS: usize = 24;
/// What making an object or a function takes. The engine serves small ones from its own pools, where no meter sees them.
const CREATION_TOKENS: usize = 16 * TOKENS_PER_UNIT;
/// Only so many of a statement's count, since they may lie in a branch that is seldom taken. More fill a pool soon enough.
const MAX_CREATIONS: usize = 8;
/// The prelude's `SPELLING`.
pub(super) const SPELLING_TOKENS: usize = 64 * TOKENS_PER_UNIT;
/// A key may be a fraction, which has to be spelled.
pub(super) const KEY_TOKENS: usize = 4 * TOKENS_PER_UNIT;
/// An operand may be a short string, which has to be read as a number.
pub(super) const OPERAND_TOKENS: usize = 2 * TOKENS_PER_UNIT;
/// A call may be one of a built-in that has no guard, and converts its arguments or makes an object.
pub(super) const CALL_TOKENS: usize = 8 * TOKENS_PER_UNIT;
/// `**` reads two operands and calls `Math.pow`.
pub(super) const POWER_TOKENS: usize = 2 * OPERAND_TOKENS + CALL_TOKENS;
/// For the rest of a pattern. One that takes longer than this allocates enough to pay for itself.
pub(super) const REST_TOKENS: usize = 256 * TOKENS_PER_UNIT;
/// The compiler looks for each name among a function's variables. This many such pairs are a unit.
const PAIRS_PER_UNIT: u64 = 32;

/// What the present function has so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Length {
    /// Tokens that have yet to be paid for.
    pub unpaid: usize,
    /// Each takes about a token's time to set up, in every call.
    pub variables: usize,
    /// The objects and functions that the present statement makes.
    pub creations: usize,
}

/// What a stretch has to pay, if anything.
pub(super) fn charge(tokens: usize) -> Option<String> {
    (tokens > FREE_TOKENS).then(|| format!(" true.__ran({})", tokens / TOKENS_PER_UNIT))
}

impl Parser<'_> {
    pub(super) fn count_creations(&mut self) {
        let count = mem::take(&mut self.length.creations).min(MAX_CREATIONS);
        self.length.unpaid += count * CREATION_TOKENS;
    }

    /// Counts what `parse` reads apart from the code around it, and gives its tokens.
    pub(super) fn stretch(&mut self, parse: impl FnOnce(&mut Self) -> Result) -> Result<usize> {
        self.count_creations();
        let outer = mem::take(&mut self.length.unpaid);
        parse(self)?;
        self.count_creations();
        Ok(mem::replace(&mut self.length.unpaid, outer))
    }

    /// Likewise for a function, with its variables.
    pub(super) fn frame(&mut self, parse: impl FnOnce(&mut Self) -> Result) -> Result<usize> {
        let (outer, before) = (mem::take(&mut self.length), self.tokens);
        parse(self)?;
        self.count_creations();
        let Length { unpaid, variables, .. } = mem::replace(&mut self.length, outer);
        self.compiling += (self.tokens - before) as u64 * variables as u64 / PAIRS_PER_UNIT;
        Ok(unpaid + variables)
    }

    /// Reads a statement that is jumped to. It also pays for `more` tokens, which run whenever it does.
    pub(super) fn branch(&mut self, more: usize) -> Result {
        let start = self.token.start;
        if let Some(charge) = charge(more + self.stretch(Self::statement)?) {
            self.insert_before(start, format!("{{{charge};"));
            self.insert_after(self.end, "}");
        }
        Ok(())
    }

    /// Has an expression pay for `tokens` before it is evaluated.
    pub(super) fn pay_before(&mut self, span: Range<usize>, tokens: usize) {
        if let Some(charge) = charge(tokens) {
            self.insert_before(span.start, format!("({charge},"));
            self.insert_after(span.end, ")");
        }
    }
}
