//! Chooses the instruction set at run time, so that a plain build gets the fast path.
//!
//! A kernel is an ordinary loop. [`dispatch`] has it compiled once per instruction set, and the
//! compiler vectorises each copy. Rust never fuses or reorders floating-point operations, so every
//! copy gives the same bits.

use std::cell::Cell;

/// An instruction set that the runtime's kernels are compiled for.
///
/// Hosts never need this: it lets tests and benchmarks take each path in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InstructionSet {
    /// What the build's target always has: SSE2 on x86-64, NEON on AArch64.
    Portable,
    /// Four doubles a vector, on x86-64.
    Avx2,
    /// Eight doubles a vector, on x86-64.
    Avx512,
}

thread_local! {
    /// Only ever holds a set that this processor supports.
    static CURRENT: Cell<Option<InstructionSet>> = const { Cell::new(None) };
}

impl InstructionSet {
    /// The sets that this processor supports, slowest first.
    pub fn supported() -> impl Iterator<Item = Self> {
        [Self::Portable, Self::Avx2, Self::Avx512].into_iter().filter(|set| set.is_supported())
    }

    /// The set that this thread's kernels use: the fastest, unless one was [forced](Self::force).
    #[inline]
    pub fn current() -> Self {
        CURRENT.get().unwrap_or_else(Self::detect)
    }

    /// Makes the calling thread use this set from now on.
    ///
    /// # Panics
    ///
    /// If it is not among the [supported](Self::supported) ones.
    pub fn force(self) {
        assert!(self.is_supported(), "this processor does not support {self:?}");
        CURRENT.set(Some(self));
    }

    #[cold]
    fn detect() -> Self {
        let fastest = Self::supported().last().unwrap_or(Self::Portable);
        fastest.force();
        fastest
    }

    fn is_supported(self) -> bool {
        match self {
            Self::Portable => true,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => is_x86_feature_detected!("avx2"),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => {
                is_x86_feature_detected!("avx512f")
                    && is_x86_feature_detected!("avx512dq")
                    && is_x86_feature_detected!("avx512vl")
            }
            #[cfg(not(target_arch = "x86_64"))]
            Self::Avx2 | Self::Avx512 => false,
        }
    }
}

/// Runs `kernel`, compiled for the [current](InstructionSet::current) instruction set.
///
/// Only code that is inlined into the copy benefits, so mark the closure and every function that it
/// calls in its loops `#[inline(always)]`.
#[inline(always)]
pub(crate) fn dispatch<R>(kernel: impl FnOnce() -> R) -> R {
    #[cfg(all(target_arch = "x86_64", not(probe)))]
    return x86::dispatch(kernel);
    #[cfg(any(not(target_arch = "x86_64"), probe))]
    kernel()
}

/// The lanes that a mask picks: the positions of its set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(position)
    })
}

#[cfg(all(target_arch = "x86_64", not(probe)))]
mod x86 {
    use super::InstructionSet;

    #[allow(
        unsafe_code,
        reason = "the only way to call code built for an optional instruction set"
    )]
    #[inline(always)]
    pub(super) fn dispatch<R>(kernel: impl FnOnce() -> R) -> R {
        match InstructionSet::current() {
            InstructionSet::Portable => portable(kernel),
            // SAFETY: `force` has checked that the processor has the current set's features.
            InstructionSet::Avx2 => unsafe { avx2(kernel) },
            // SAFETY: as above.
            InstructionSet::Avx512 => unsafe { avx512(kernel) },
        }
    }

    /// Out of line, so that the caller does not carry a copy that it hardly ever runs.
    #[inline(never)]
    fn portable<R>(kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    #[target_feature(enable = "avx2")]
    fn avx2<R>(kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    #[target_feature(enable = "avx512f,avx512dq,avx512vl")]
    fn avx512<R>(kernel: impl FnOnce() -> R) -> R {
        kernel()
    }
}

#[cfg(test)]
mod tests {
    use super::InstructionSet;

    #[test]
    fn a_thread_starts_on_the_fastest_set_whatever_another_forced() {
        InstructionSet::Portable.force();
        assert_eq!(InstructionSet::current(), InstructionSet::Portable);
        let elsewhere = std::thread::spawn(InstructionSet::current).join().unwrap();
        assert_eq!(Some(elsewhere), InstructionSet::supported().last());
    }
}
