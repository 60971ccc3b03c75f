//! One double or a vector of them, so that a formula is written once for both.

use std::ops::{Add, BitAnd, BitOr, Div, Index, Mul, Neg, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, f64x8, mask64x4, mask64x8};

/// Each lane of a vector gets the very bits that an `f64` would.
pub(crate) trait Number:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    /// A truth for each lane.
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask>;

    /// `value` in as many lanes as this has.
    fn constant(self, value: f64) -> Self;
    fn magnitude(self) -> Self;
    fn root(self) -> Self;
    fn is_below(self, other: Self) -> Self::Mask;
    fn is(self, value: f64) -> Self::Mask;
    fn has_sign_bit(self) -> Self::Mask;
    fn pick(mask: Self::Mask, if_true: Self, if_false: Self) -> Self;
    fn keep_bits(self, bits: u64) -> Self;
    fn flip_bits(self, bits: Self) -> Self;
    fn shift_bits(self, left: u32) -> Self;

    #[inline(always)]
    fn is_under(self, limit: f64) -> Self::Mask {
        self.is_below(self.constant(limit))
    }

    #[inline(always)]
    fn is_over(self, limit: f64) -> Self::Mask {
        self.constant(limit).is_below(self)
    }

    /// Negated where `other` has its sign bit set.
    #[inline(always)]
    fn flip_sign(self, other: Self) -> Self {
        self.flip_bits(other.keep_bits(1 << 63))
    }
}

/// A [`Number`] of several lanes, on the instruction set `S`.
pub(crate) trait Vector<S: Simd>: Number + Index<usize, Output = f64> {
    const LANES: usize;

    /// The first [`LANES`](Self::LANES) numbers.
    fn load(simd: S, numbers: &[f64]) -> Self;
    fn store(self, numbers: &mut [f64]);
    /// A bit for each lane, from the lowest.
    fn bits(mask: Self::Mask) -> u64;
    /// `self * factor + term`, rounded once or twice. It is for estimates, and never for a result.
    fn estimate(self, factor: Self, term: Self) -> Self;
    /// The nearest number from 0 to 1. What NaN gives depends on the processor.
    fn within_unit(self) -> Self;
    fn common_bits(self, other: Self) -> Self;
}

/// True in the first `count` lanes.
#[inline(always)]
pub(crate) fn first_lanes<S: Simd, V: Vector<S>>(simd: S, count: usize) -> V::Mask {
    V::load(simd, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]).is_under(f64::from(count as u32))
}

impl Number for f64 {
    type Mask = bool;

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn is_below(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn is(self, value: f64) -> bool {
        self == value
    }

    #[inline(always)]
    fn has_sign_bit(self) -> bool {
        self.is_sign_negative()
    }

    #[inline(always)]
    fn pick(mask: bool, if_true: Self, if_false: Self) -> Self {
        if mask { if_true } else { if_false }
    }

    #[inline(always)]
    fn keep_bits(self, bits: u64) -> Self {
        Self::from_bits(self.to_bits() & bits)
    }

    #[inline(always)]
    fn flip_bits(self, bits: Self) -> Self {
        Self::from_bits(self.to_bits() ^ bits.to_bits())
    }

    #[inline(always)]
    fn shift_bits(self, left: u32) -> Self {
        Self::from_bits(self.to_bits() << left)
    }
}

macro_rules! vector {
    ($vector:ident, $mask:ident) => {
        impl<S: Simd> Number for $vector<S> {
            type Mask = $mask<S>;

            #[inline(always)]
            fn constant(self, value: f64) -> Self {
                Self::splat(self.simd, value)
            }

            #[inline(always)]
            fn magnitude(self) -> Self {
                self.abs()
            }

            #[inline(always)]
            fn root(self) -> Self {
                self.sqrt()
            }

            #[inline(always)]
            fn is_below(self, other: Self) -> $mask<S> {
                self.simd_lt(other)
            }

            #[inline(always)]
            fn is(self, value: f64) -> $mask<S> {
                self.simd_eq(value)
            }

            #[inline(always)]
            fn has_sign_bit(self) -> $mask<S> {
                self.is_sign_negative()
            }

            #[inline(always)]
            fn pick(mask: $mask<S>, if_true: Self, if_false: Self) -> Self {
                mask.select(if_true, if_false)
            }

            #[inline(always)]
            fn keep_bits(self, bits: u64) -> Self {
                Self::from_bits(self.to_bits() & bits)
            }

            #[inline(always)]
            fn flip_bits(self, bits: Self) -> Self {
                Self::from_bits(self.to_bits() ^ bits.to_bits())
            }

            #[inline(always)]
            fn shift_bits(self, left: u32) -> Self {
                Self::from_bits(self.to_bits() << left)
            }
        }

        impl<S: Simd> Vector<S> for $vector<S> {
            const LANES: usize = Self::LEN;

            #[inline(always)]
            fn load(simd: S, numbers: &[f64]) -> Self {
                Self::from_slice(simd, &numbers[..Self::LEN])
            }

            #[inline(always)]
            fn store(self, numbers: &mut [f64]) {
                self.store_slice(&mut numbers[..Self::LEN]);
            }

            #[inline(always)]
            fn bits(mask: $mask<S>) -> u64 {
                mask.to_bitmask()
            }

            #[inline(always)]
            fn estimate(self, factor: Self, term: Self) -> Self {
                self.mul_add(factor, term)
            }

            #[inline(always)]
            fn within_unit(self) -> Self {
                self.max(0.0).min(1.0)
            }

            #[inline(always)]
            fn common_bits(self, other: Self) -> Self {
                Self::from_bits(self.to_bits() & other.to_bits())
            }
        }
    };
}

vector!(f64x4, mask64x4);
vector!(f64x8, mask64x8);
