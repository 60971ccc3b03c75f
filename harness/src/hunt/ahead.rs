//! Makes things on idle cores, shortly before they are needed.

use std::sync::{Mutex, PoisonError};

/// How many are made ahead of the last that was taken. It evens out those that take long.
const AHEAD: usize = 16;

enum Slot<T> {
    Unmade,
    Made(T),
    Taken,
}

/// Lends `work` a function that gives what `make` does, for numbers below `count` that it asks for in about their order.
pub(super) fn with_ahead<T: Send, R>(
    count: usize,
    make: impl Fn(usize) -> T + Sync,
    work: impl FnOnce(&(dyn Fn(usize) -> T + Sync)) -> R,
) -> R {
    let slots = Vec::from_iter((0..count).map(|_| Mutex::new(Slot::Unmade)));
    // A slot stays locked while it is made, so whoever needs it waits and does not make it again.
    let lock = |index: usize| slots[index].lock().unwrap_or_else(PoisonError::into_inner);
    let prepare = &|index| {
        let mut slot = lock(index);
        if matches!(*slot, Slot::Unmade) {
            *slot = Slot::Made(make(index));
        }
    };
    rayon::in_place_scope_fifo(|scope| {
        let order = |index| scope.spawn_fifo(move |_| prepare(index));
        (0..count.min(AHEAD)).for_each(order);
        work(&|index| {
            if index + AHEAD < count {
                order(index + AHEAD);
            }
            match std::mem::replace(&mut *lock(index), Slot::Taken) {
                Slot::Made(made) => made,
                _ => make(index),
            }
        })
    })
}
