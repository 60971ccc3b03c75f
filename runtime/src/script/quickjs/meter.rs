//! Keeps account of the memory and the work that one script uses.

use std::cell::Cell;
use std::fmt::Display;
use std::rc::Rc;
use std::time::Instant;

use super::limits::{Budget, ScriptLimits};

/// Allocating this much counts as a check, so that few but heavy operations also use up a budget.
const BYTES_PER_CHECK: usize = 1 << 20;
/// What each interrupt may allocate beyond all limits. Without room for its error, the engine throws a `null`
/// instead, which a script can catch for ever.
const INTERRUPT_BYTES: usize = 32 << 10;
/// A script that keeps this much of those bytes is not entered again.
const MAX_OVERDRAFT: usize = 1 << 20;

/// The field of [`ScriptLimits`] that an entry into a script is charged to.
#[derive(Clone, Copy)]
pub(super) enum Phase {
    Load,
    Call,
}

pub(super) struct Meter {
    pub limits: ScriptLimits,
    heap: Cell<usize>,
    /// Shared by the scripts of one host.
    total_heap: Rc<Cell<usize>>,
    /// No limit applies outside an entry, so that the engine's own set-up cannot fail half-way.
    entry: Cell<Option<Entry>>,
    /// Those of the entries that have ended since they were last taken.
    past_checks: Cell<u64>,
    is_past_deadline: Cell<bool>,
}

#[derive(Clone, Copy)]
struct Entry {
    phase: Phase,
    started: Instant,
    checks: u64,
    bytes_since_check: usize,
    is_spent: bool,
    /// What is left of [`INTERRUPT_BYTES`].
    reserve: usize,
    /// The name and value of the limit that last refused an allocation.
    refused_by: Option<(&'static str, usize)>,
}

impl Meter {
    pub(super) fn new(limits: ScriptLimits, total_heap: Rc<Cell<usize>>) -> Self {
        Self {
            limits,
            heap: Cell::new(0),
            total_heap,
            entry: Cell::new(None),
            past_checks: Cell::new(0),
            is_past_deadline: Cell::new(false),
        }
    }

    /// Fails for a script that must not be entered.
    pub(super) fn may_start(&self) -> Result<(), String> {
        if self.is_past_deadline.get() {
            return Err(self.limits.over_deadline());
        }
        let overdrawn = self.heap_over(|used| used.saturating_sub(MAX_OVERDRAFT));
        overdrawn.map_or(Ok(()), |limit| Err(over(limit)))
    }

    pub(super) fn start(&self, phase: Phase) {
        let started = Instant::now();
        self.entry.set(Some(Entry {
            phase,
            started,
            checks: 0,
            bytes_since_check: 0,
            is_spent: false,
            reserve: 0,
            refused_by: None,
        }));
    }

    pub(super) fn stop(&self) {
        let checks = self.entry.take().map_or(0, |entry| entry.checks);
        self.past_checks.update(|past| past + checks);
    }

    pub(super) fn take_checks(&self) -> u64 {
        self.past_checks.take()
    }

    /// Counts one check, and tells whether the budget is spent.
    pub(super) fn check(&self) -> bool {
        self.update(|entry| {
            self.count(entry, 1);
            entry.reserve = if entry.is_spent { INTERRUPT_BYTES } else { 0 };
        });
        self.is_spent()
    }

    /// Looks at the clock before a slow built-in. One that would outlast any budget spends it at once.
    pub(super) fn announce(&self, is_too_much: bool) {
        self.update(|entry| {
            self.count(entry, 0);
            entry.is_spent |= is_too_much;
        });
    }

    pub(super) fn is_spent(&self) -> bool {
        self.entry.get().is_some_and(|entry| entry.is_spent)
    }

    /// Whether the heap may grow by `bytes`. If so, that counts as work.
    ///
    /// A spent budget admits nothing, which cuts short the slow operations that begin by making room for their result.
    pub(super) fn admit(&self, bytes: usize) -> bool {
        let mut is_admitted = true;
        self.update(|entry| {
            if entry.is_spent {
                match entry.reserve.checked_sub(bytes) {
                    Some(rest) => entry.reserve = rest,
                    None => is_admitted = false,
                }
            } else if let Some(limit) = self.heap_over(|used| used.saturating_add(bytes)) {
                (entry.refused_by, is_admitted) = (Some(limit), false);
            } else {
                let bytes = entry.bytes_since_check.saturating_add(bytes);
                entry.bytes_since_check = bytes % BYTES_PER_CHECK;
                self.count(entry, (bytes / BYTES_PER_CHECK) as u64);
            }
        });
        is_admitted
    }

    /// The name and value of the first heap limit that would be exceeded after a `change` of what is used.
    fn heap_over(&self, change: impl Fn(usize) -> usize) -> Option<(&'static str, usize)> {
        let heaps = [
            ("heap_bytes", self.limits.heap_bytes, self.heap.get()),
            ("total_heap_bytes", self.limits.total_heap_bytes, self.total_heap.get()),
        ];
        heaps.into_iter().find_map(|(name, max, used)| (change(used) > max).then_some((name, max)))
    }

    /// Records that a block of `old` bytes now has `new` bytes.
    pub(super) fn resize(&self, old: usize, new: usize) {
        self.heap.update(|heap| heap - old + new);
        self.total_heap.update(|total| total - old + new);
    }

    /// Names the budget, if this entry has spent it.
    pub(super) fn spent_budget(&self) -> Option<String> {
        let entry = self.entry.get().filter(|entry| entry.is_spent)?;
        Some(match self.is_past_deadline.get() {
            true => self.limits.over_deadline(),
            false => over(self.budget(entry.phase)),
        })
    }

    /// Names the heap limit, if this entry has run into one.
    pub(super) fn full_heap(&self) -> Option<String> {
        self.entry.get()?.refused_by.map(over)
    }

    fn update(&self, change: impl FnOnce(&mut Entry)) {
        if let Some(mut entry) = self.entry.get() {
            change(&mut entry);
            self.entry.set(Some(entry));
        }
    }

    fn count(&self, entry: &mut Entry, checks: u64) {
        entry.checks += checks;
        let elapsed = entry.started.elapsed();
        self.is_past_deadline.set(elapsed > self.limits.deadline);
        entry.is_spent |= self.is_past_deadline.get()
            || match self.budget(entry.phase).1 {
                Budget::Time(time) => elapsed > time,
                Budget::Checks(max) => entry.checks > max,
            };
    }

    fn budget(&self, phase: Phase) -> (&'static str, Budget) {
        match phase {
            Phase::Load => ("load", self.limits.load),
            Phase::Call => ("call", self.limits.call),
        }
    }
}

fn over((name, max): (&str, impl Display)) -> String {
    format!("over the `{name}` limit of {max}")
}

impl Drop for Meter {
    /// Gives back even what the engine has leaked.
    fn drop(&mut self) {
        self.resize(self.heap.get(), 0);
    }
}
