//! Imitates another maths library, whose sines and the like differ from V8's in their last bit.
//!
//! The harness uses this to measure which cases such a difference moves past the tolerances. Without the `last-bit`
//! feature, none of it is compiled in.

use std::cell::Cell;
use std::f64::consts::{FRAC_PI_2, PI};

thread_local! {
    /// Which library this thread imitates; 0 for none.
    static LIBRARY: Cell<u64> = const { Cell::new(0) };
}

/// Runs `work` on this thread with half of all inexact results moved by one bit. `library` decides which, and in what
/// direction.
#[cfg(feature = "last-bit")]
#[doc(hidden)]
pub fn with_other_last_bits<R>(library: std::num::NonZeroU64, work: impl FnOnce() -> R) -> R {
    struct Restore(u64);
    impl Drop for Restore {
        fn drop(&mut self) {
            LIBRARY.set(self.0);
        }
    }
    let _restore = Restore(LIBRARY.replace(library.get()));
    work()
}

#[inline(always)]
pub(crate) fn is_on() -> bool {
    cfg!(feature = "last-bit") && LIBRARY.get() != 0
}

/// A result as the imitated library gives it.
#[inline(always)]
pub(super) fn nudge(result: f64) -> f64 {
    if is_on() { moved(result, LIBRARY.get()) } else { result }
}

/// Like a real library, this is a function of the value alone, is symmetric about zero, and gets the results right
/// that every library does.
#[cold]
fn moved(result: f64, library: u64) -> f64 {
    const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;
    let size = result.abs();
    if !size.is_finite() || [0.0, 1.0, FRAC_PI_2, PI].contains(&size) {
        return result;
    }
    let hash = (size.to_bits() ^ library.wrapping_mul(MIXER)).wrapping_mul(MIXER);
    match (hash ^ (hash >> 32)).wrapping_mul(MIXER) >> 62 {
        0 => size.next_up().copysign(result),
        1 => size.next_down().copysign(result),
        _ => result,
    }
}

#[cfg(all(test, feature = "last-bit"))]
mod tests {
    use std::num::NonZeroU64;

    use super::with_other_last_bits;
    use crate::js::{cos, hypot, sin};

    #[test]
    fn inexact_results_move_by_one_bit_and_only_meanwhile() {
        let sines = || (1..=100).map(|x| sin(x.into()).to_bits()).collect::<Vec<_>>();
        let before = sines();
        let during = with_other_last_bits(NonZeroU64::MIN, sines);
        let moved: Vec<_> = before.iter().zip(during).map(|(a, b)| a.abs_diff(b)).collect();
        assert_eq!(moved.iter().max(), Some(&1));
        assert!((30..70).contains(&moved.iter().sum::<u64>()));
        assert_eq!(sines(), before);
    }

    #[test]
    fn exact_results_stay() {
        for library in (1..20).filter_map(NonZeroU64::new) {
            let results = with_other_last_bits(library, || [sin(0.0), cos(0.0), hypot(7.3, 0.0)]);
            assert_eq!(results, [0.0, 1.0, 7.3]);
        }
    }
}
