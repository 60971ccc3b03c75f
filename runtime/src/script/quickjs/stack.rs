//! The stack that scripts run on. It is not the calling thread's, which may be of any size.

/// rquickjs takes a larger stack limit, like one of zero, to mean none at all.
const MAX_BYTES: usize = 16 << 20;
/// For what goes on beyond the engine's checks: the frames between two of them, `ob`, and instrumenting for `eval`.
const SPARE_BYTES: usize = 6 << 20;

/// What the engine is told that it may use.
pub(super) fn limit(stack_bytes: usize) -> usize {
    stack_bytes.clamp(1, MAX_BYTES)
}

/// Does `work` on a stack with room for a script that may use `stack_bytes`. Only the pages that it touches take memory.
#[cfg(not(all(windows, target_arch = "aarch64")))]
pub(super) fn switch<T>(stack_bytes: usize, work: impl FnOnce() -> T) -> T {
    use std::cell::Cell;

    use corosensei::stack::DefaultStack;

    thread_local! {
        /// Mapping a stack takes longer than most calls do, so each thread keeps one, with its size.
        static KEPT: Cell<Option<(DefaultStack, usize)>> = const { Cell::new(None) };
    }
    let needed = limit(stack_bytes) + SPARE_BYTES;
    let kept = KEPT.try_with(Cell::take).ok().flatten().filter(|&(_, size)| size >= needed);
    let (mut stack, size) = kept.unwrap_or_else(|| {
        let stack = DefaultStack::new(needed).expect("no memory for the stack of scripts");
        (stack, needed)
    });
    let result = corosensei::on_stack(&mut stack, work);
    // A thread that is ending keeps nothing.
    let _ = KEPT.try_with(|kept| kept.set(Some((stack, size))));
    result
}

/// The same where `corosensei` cannot switch stacks. It makes a new one for each call that needs one.
#[cfg(all(windows, target_arch = "aarch64"))]
pub(super) fn switch<T>(stack_bytes: usize, work: impl FnOnce() -> T) -> T {
    let needed = limit(stack_bytes) + SPARE_BYTES;
    stacker::maybe_grow(needed, needed, work)
}
