//! The generator and the hash that make particles the same everywhere.

use crate::math::{hash_units, lerp};
use crate::save::saved;

/// The mulberry32 generator.
#[derive(Clone, Debug, Default)]
pub struct Rng(u32);

saved!(Rng { 0 });

impl Rng {
    /// A generator in the given state.
    pub fn new(seed: u32) -> Self {
        Self(seed)
    }

    /// The next number, from 0 up to but not including 1.
    pub fn next_unit(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x6d2b_79f5);
        let mut bits = (self.0 ^ (self.0 >> 15)).wrapping_mul(self.0 | 1);
        bits ^= bits.wrapping_add((bits ^ (bits >> 7)).wrapping_mul(bits | 61));
        f64::from(bits ^ (bits >> 14)) / 4_294_967_296.0
    }

    /// A number within `reach` of 0. It always takes a draw.
    pub(super) fn around_zero(&mut self, reach: f64) -> f64 {
        rule!("particles.random", if reach != 0.0);
        lerp(-reach, reach, self.next_unit())
    }

    /// A number from a range. It takes no draw when the ends are equal, or when it has none.
    pub(super) fn pick(&mut self, [low, high]: [f64; 2]) -> f64 {
        rule!("particles.random");
        rule!("particles.random", if low == high);
        rule!("particles.random", if low != high);
        if low == high || low.is_nan() { low } else { lerp(low, high, self.next_unit()) }
    }
}

/// The 32-bit FNV-1a hash of a text's UTF-16 units.
pub fn hash(text: &str) -> u32 {
    hash_units(text.encode_utf16())
}
