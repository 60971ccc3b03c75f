//! Keeps account of the memory and the work that one script uses.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::clock::Stopwatch;
use crate::script::sandbox::{Budget, Failure, Heap, ScriptLimits};

/// Allocating this much is a unit of work.
const BYTES_PER_UNIT: usize = 16;
/// The size of the engine's pools for small objects, rounded up. It gives one back as soon as that is empty, so a loop
/// with one temporary object can take a new pool in each turn.
const POOL_BYTES: usize = 4200;
/// Taking back what was just given up, up to this much, counts an eighth.
const MAX_RETURNED_BYTES: usize = 4 * POOL_BYTES;
/// What an entry that has to end may still allocate. The engine's ways out of a failed allocation are its least tried
/// code, so an interrupt should come first wherever one can.
const GRACE_BYTES: usize = 256 << 10;
/// What each interrupt may allocate beyond all limits. Without room for its error, the engine throws a `null`
/// instead, which a script can catch for ever.
const INTERRUPT_BYTES: usize = 32 << 10;
/// A script that keeps this much of those bytes is not entered again.
const MAX_OVERDRAFT: usize = 1 << 20;
/// The work after which the clock is read although no interrupt is due.
const UNITS_PER_LOOK: u64 = 8192;

pub(super) struct Meter {
    pub limits: ScriptLimits,
    heap: Cell<usize>,
    /// See [`MAX_RETURNED_BYTES`].
    returned: Cell<usize>,
    /// Shared by the scripts of one host.
    total_heap: Arc<AtomicUsize>,
    /// None outside an entry. No limit applies then, so that the engine's own set-up cannot fail half-way.
    stopwatch: Cell<Option<Stopwatch>>,
    budget: Cell<Budget>,
    units: Cell<u64>,
    /// What each unit counts for in this entry, and at the start of the next.
    multipliers: Cell<[u64; 2]>,
    /// The wall time before which the deadline cannot have been reached.
    safe_until: Cell<Duration>,
    end: Cell<Option<End>>,
    /// What is left of [`GRACE_BYTES`] or [`INTERRUPT_BYTES`].
    reserve: Cell<usize>,
    /// The limit that an allocation last ran into.
    full: Cell<Option<Heap>>,
}

/// Why an entry has to end.
#[derive(Clone, Copy)]
enum End {
    Budget,
    Deadline,
}

impl Meter {
    pub(super) fn new(limits: ScriptLimits, total_heap: Arc<AtomicUsize>) -> Self {
        Self {
            limits,
            heap: Cell::new(0),
            returned: Cell::new(0),
            total_heap,
            stopwatch: Cell::new(None),
            budget: Cell::new(limits.load),
            units: Cell::new(0),
            multipliers: Cell::new([1; 2]),
            safe_until: Cell::default(),
            end: Cell::new(None),
            reserve: Cell::new(0),
            full: Cell::new(None),
        }
    }

    /// Fails for a script that must not be entered.
    pub(super) fn start(&self, budget: Budget) -> Result<(), Failure> {
        if let Some(heap) = self.heap_over(|used| used.saturating_sub(MAX_OVERDRAFT)) {
            return Err(Failure::Full { heap });
        }
        self.stopwatch.set(Some(Stopwatch::start()));
        self.budget.set(budget);
        self.multipliers.update(|[_, later]| [later; 2]);
        self.reserve.set(GRACE_BYTES);
        self.safe_until.set(Duration::ZERO);
        Ok(())
    }

    /// Ends the entry after some last `units`. Gives its units and its time, and the limit that it ran into.
    pub(super) fn stop(&self, units: u64) -> (u64, Duration, Option<Failure>) {
        self.count(units);
        let time = self.stopwatch.take().map(|it| it.processor_time()).unwrap_or_default();
        let failure = match (self.end.take(), self.full.take()) {
            (Some(End::Deadline), _) => Some(Failure::Deadline),
            (Some(End::Budget), Some(heap)) => Some(Failure::Full { heap }),
            (Some(End::Budget), None) => Some(Failure::Budget),
            (None, _) => None,
        };
        (self.units.take(), time, failure)
    }

    /// How many jumps and calls may pass between two looks at the clock. On a large heap, each can take long.
    pub(super) fn interval(&self) -> i32 {
        if self.heap.get() > 1 << 20 { 32 } else { 256 }
    }

    /// The work of looking through the whole heap for garbage.
    pub(super) fn collection_units(&self) -> usize {
        self.heap.get() / BYTES_PER_UNIT
    }

    /// Counts work, which may end the entry.
    pub(super) fn spend(&self, units: u64) {
        if self.stopwatch.get().is_none() || self.is_spent() {
            return;
        }
        let before = self.units.get();
        self.count(units);
        // All of the work in the world is over even a budget of time.
        if self.units.get() > self.budget.get().units().min(u64::MAX - 1) {
            self.end.set(Some(End::Budget));
        } else if self.units.get() / UNITS_PER_LOOK != before / UNITS_PER_LOOK {
            self.look_at_clock();
        }
    }

    /// Ends the entry if its time is up.
    pub(super) fn look_at_clock(&self) {
        if let Some(stopwatch) = self.stopwatch.get().filter(|_| !self.is_spent()) {
            self.end.set(self.read_clock(&stopwatch));
        }
    }

    /// The prelude's `host.scale`.
    pub(super) fn scale(&self, now: u64, later: u64) {
        self.multipliers.set([now, later]);
    }

    fn count(&self, units: u64) {
        let [times, _] = self.multipliers.get();
        self.units.update(|used| used.saturating_add(units.saturating_mul(times)));
    }

    fn read_clock(&self, stopwatch: &Stopwatch) -> Option<End> {
        let wall_time = stopwatch.wall_time();
        if matches!(self.budget.get(), Budget::Time(max) if wall_time > max) {
            return Some(End::Budget);
        }
        if wall_time > self.limits.deadline.max(self.safe_until.get()) {
            let Some(left) = self.limits.deadline.checked_sub(stopwatch.processor_time()) else {
                return Some(End::Deadline);
            };
            self.safe_until.set(wall_time + left);
        }
        None
    }

    pub(super) fn is_spent(&self) -> bool {
        self.end.get().is_some()
    }

    /// Makes room for the error that an interrupt throws.
    pub(super) fn allow_for_interrupt(&self) {
        self.reserve.update(|left| left.max(INTERRUPT_BYTES));
    }

    /// Whether the heap may grow by `bytes`, which counts as work.
    ///
    /// A block that would just overfill the heap is granted, and ends the entry. Once that is ending, only its
    /// [grace](GRACE_BYTES) is left, which cuts short the slow operations that make room for their result as they go.
    pub(super) fn admit(&self, bytes: usize) -> bool {
        if self.stopwatch.get().is_none() {
            return true;
        }
        if !self.is_spent() {
            let Some(heap) = self.heap_over(|used| used.saturating_add(bytes)) else {
                let reused = if bytes <= POOL_BYTES { bytes.min(self.returned.get()) } else { 0 };
                self.returned.update(|returned| returned - reused);
                self.spend(((bytes - reused + reused / 8) / BYTES_PER_UNIT) as u64);
                return true;
            };
            self.full.set(Some(heap));
            if bytes > GRACE_BYTES {
                // An operation that has filled the heap gives no result that a guard could charge by.
                self.spend((self.heap.get() / 4) as u64);
                return false;
            }
            self.end.set(Some(End::Budget));
        }
        let rest = self.reserve.get().checked_sub(bytes);
        rest.inspect(|&rest| self.reserve.set(rest)).is_some()
    }

    /// The first heap limit that would be exceeded after a `change` of what is used.
    fn heap_over(&self, change: impl Fn(usize) -> usize) -> Option<Heap> {
        let heaps = [
            (Heap::Own, self.limits.heap_bytes, self.heap.get()),
            (Heap::Total, self.limits.total_heap_bytes, self.total_heap.load(Ordering::Relaxed)),
        ];
        heaps.into_iter().find_map(|(heap, max, used)| (change(used) > max).then_some(heap))
    }

    /// Records that a block of `old` bytes now has `new` bytes.
    pub(super) fn resize(&self, old: usize, new: usize) {
        self.heap.update(|heap| heap - old + new);
        self.returned.update(|bytes| (bytes + old.saturating_sub(new)).min(MAX_RETURNED_BYTES));
        self.total_heap.fetch_add(new.wrapping_sub(old), Ordering::Relaxed);
    }

    /// The heap limit that this entry has run into.
    pub(super) fn full_heap(&self) -> Option<Heap> {
        self.full.get()
    }
}

impl Drop for Meter {
    /// Gives back even what the engine has leaked.
    fn drop(&mut self) {
        self.resize(self.heap.get(), 0);
    }
}
