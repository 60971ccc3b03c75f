//! Asks the processor for memory ahead of its use.
//!
//! An instance has some twenty small buffers. In a crowd none of them is in the cache, and a step would wait for each in
//! turn. So each stage of a step asks for those of the next.

use std::cell::Cell;

const LINE: usize = 64;
/// Beyond this much of a buffer, the processor has long begun to fetch ahead by itself.
const MOST_BYTES: usize = 16 << 10;

/// Whether this thread has stepped another than `state` since it last stepped that. If not, fetching would only cost time.
#[inline]
pub(crate) fn is_cold<T>(state: &T) -> bool {
    thread_local! {
        static LAST: Cell<usize> = const { Cell::new(0) };
    }
    let address = std::ptr::from_ref(state).addr();
    LAST.replace(address) != address
}

/// Starts to fetch `items`. It does nothing but on x86-64.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T]) {
    for offset in (0..size_of_val(items).min(MOST_BYTES)).step_by(LINE) {
        fetch_line(items.as_ptr().cast::<i8>().wrapping_add(offset));
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code, reason = "stable Rust has no safe way to prefetch")]
#[inline(always)]
fn fetch_line(address: *const i8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: every x86-64 has the instruction, which changes nothing and faults on no address.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
}

#[cfg(not(target_arch = "x86_64"))]
fn fetch_line(_: *const i8) {}
