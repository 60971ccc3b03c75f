//! Chooses the instruction set at run time, so that a plain build gets the fast path.
//!
//! A kernel is compiled once for each set. It is either a formula on explicit vectors, in [`vectorize!`], or plain code,
//! in [`dispatch`]. Rust never fuses or reorders floating-point operations, so every copy gives the same bits.

mod number;

use std::cell::Cell;

use fearless_simd::Level;

pub(crate) use self::number::{Number, Vector, first_lanes};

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
    static CURRENT: Cell<Option<Level>> = const { Cell::new(None) };
}

impl InstructionSet {
    /// The sets that this processor supports, slowest first.
    pub fn supported() -> impl Iterator<Item = Self> {
        [Self::Portable, Self::Avx2, Self::Avx512].into_iter().filter(|set| set.level().is_some())
    }

    /// The set that this thread's kernels use: the fastest, unless one was [forced](Self::force).
    pub fn current() -> Self {
        match level() {
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(_) => Self::Avx2,
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) => Self::Avx512,
            _ => Self::Portable,
        }
    }

    /// Makes the calling thread use this set from now on.
    ///
    /// # Panics
    ///
    /// If it is not among the [supported](Self::supported) ones.
    pub fn force(self) {
        assert!(self.level().is_some(), "this processor does not support {self:?}");
        CURRENT.set(self.level());
    }

    #[cfg(target_arch = "x86_64")]
    fn level(self) -> Option<Level> {
        match self {
            Self::Portable => Level::new().as_sse2().map(Level::Sse2),
            Self::Avx2 => Level::new().as_avx2().map(Level::Avx2),
            Self::Avx512 => Level::new().as_avx512().map(Level::Avx512),
        }
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn level(self) -> Option<Level> {
        (self == Self::Portable).then(Level::baseline)
    }
}

/// The proof that this processor has the [current](InstructionSet::current) set.
#[inline(always)]
pub(crate) fn level() -> Level {
    #[cold]
    fn detect() -> Level {
        CURRENT.set(Some(Level::new()));
        Level::new()
    }
    if cfg!(target_arch = "x86_64") {
        CURRENT.get().unwrap_or_else(detect)
    } else {
        Level::baseline()
    }
}

/// `vectorize!(simd => kernel)` runs `kernel` with a [`Simd`](fearless_simd::Simd) for the current instruction set.
///
/// Only code that is inlined into the copy benefits, so mark every function that handles a vector `#[inline(always)]`.
#[cfg(target_arch = "x86_64")]
macro_rules! vectorize {
    ($simd:ident => $kernel:expr) => {
        match $crate::simd::level() {
            #[cfg(not(probe))]
            fearless_simd::Level::Avx2($simd) => $crate::simd::run(
                $simd,
                #[inline(always)]
                || $kernel,
            ),
            #[cfg(not(probe))]
            fearless_simd::Level::Avx512($simd) => $crate::simd::run(
                $simd,
                #[inline(always)]
                || $kernel,
            ),
            _ => {
                let $simd = fearless_simd::Level::baseline().as_sse2().expect("x86-64 has SSE2");
                $crate::simd::out_of_line(
                    #[inline(always)]
                    || $kernel,
                )
            }
        }
    };
}

#[cfg(not(target_arch = "x86_64"))]
macro_rules! vectorize {
    ($simd:ident => $kernel:expr) => {
        fearless_simd::dispatch!($crate::simd::level(), $simd => $kernel)
    };
}

pub(crate) use vectorize;

/// Runs plain code with the instructions of AVX2, if the current set has them. AVX-512 only makes such code slower.
///
/// Mark the closure and every function that it calls in its loops `#[inline(always)]`.
#[inline(always)]
pub(crate) fn dispatch<R>(kernel: impl FnOnce() -> R) -> R {
    #[cfg(all(target_arch = "x86_64", not(probe)))]
    if let Some(avx2) = level().as_avx2() {
        return run(avx2, kernel);
    }
    out_of_line(kernel)
}

#[cfg(all(target_arch = "x86_64", not(probe)))]
#[inline(always)]
pub(crate) fn run<R>(simd: impl fearless_simd::Simd, kernel: impl FnOnce() -> R) -> R {
    simd.vectorize(kernel)
}

/// Spares the caller a copy that it hardly ever runs.
#[cfg_attr(target_arch = "x86_64", inline(never))]
pub(crate) fn out_of_line<R>(kernel: impl FnOnce() -> R) -> R {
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
