//! Keeps account of the memory and the work that one script uses.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Instant;

use super::limits::{Budget, ScriptLimits};

/// Allocating this much counts as a check, so that few but heavy operations also use up a budget.
const BYTES_PER_CHECK: usize = 1 << 20;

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
}

#[derive(Clone, Copy)]
struct Entry {
    phase: Phase,
    started: Instant,
    checks: u64,
    bytes_since_check: usize,
    is_spent: bool,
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
        }
    }

    pub(super) fn start(&self, phase: Phase) {
        let started = Instant::now();
        self.entry.set(Some(Entry {
            phase,
            started,
            checks: 0,
            bytes_since_check: 0,
            is_spent: false,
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
        self.update(|entry| self.count(entry, 1));
        self.is_spent()
    }

    pub(super) fn is_spent(&self) -> bool {
        self.entry.get().is_some_and(|entry| entry.is_spent)
    }

    /// Whether the heap may grow by `bytes`. If so, that counts as work.
    pub(super) fn admit(&self, bytes: usize) -> bool {
        let heaps = [
            ("heap_bytes", self.limits.heap_bytes, self.heap.get()),
            ("total_heap_bytes", self.limits.total_heap_bytes, self.total_heap.get()),
        ];
        let mut is_admitted = true;
        self.update(|entry| {
            match heaps.into_iter().find(|&(_, max, used)| used.saturating_add(bytes) > max) {
                Some((name, max, _)) => {
                    (entry.refused_by, is_admitted) = (Some((name, max)), false)
                }
                None => {
                    let bytes = entry.bytes_since_check.saturating_add(bytes);
                    entry.bytes_since_check = bytes % BYTES_PER_CHECK;
                    if bytes >= BYTES_PER_CHECK {
                        self.count(entry, (bytes / BYTES_PER_CHECK) as u64);
                    }
                }
            }
        });
        is_admitted
    }

    /// Records that a block of `old` bytes now has `new` bytes.
    pub(super) fn resize(&self, old: usize, new: usize) {
        self.heap.update(|heap| heap - old + new);
        self.total_heap.update(|total| total - old + new);
    }

    /// Names the budget, if this entry has spent it.
    pub(super) fn spent_budget(&self) -> Option<String> {
        let (name, budget) = self.budget(self.entry.get().filter(|entry| entry.is_spent)?.phase);
        Some(format!("over the `{name}` limit of {budget}"))
    }

    /// Names the heap limit, if this entry has run into one.
    pub(super) fn full_heap(&self) -> Option<String> {
        let (name, max) = self.entry.get()?.refused_by?;
        Some(format!("over the `{name}` limit of {max}"))
    }

    fn update(&self, change: impl FnOnce(&mut Entry)) {
        if let Some(mut entry) = self.entry.get() {
            change(&mut entry);
            self.entry.set(Some(entry));
        }
    }

    fn count(&self, entry: &mut Entry, checks: u64) {
        entry.checks += checks;
        entry.is_spent |= match self.budget(entry.phase).1 {
            Budget::Time(time) => entry.started.elapsed() > time,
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

impl Drop for Meter {
    /// Gives back even what the engine has leaked.
    fn drop(&mut self) {
        self.resize(self.heap.get(), 0);
    }
}
