//! One axis of a texture: where a group of pixels falls along it, and which texels those are.

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, mask32x8};
use openbone_runtime::Wrap;

use super::pixel::GROUP;

/// A coordinate in texels, with 32 bits of fraction.
pub(super) type Fixed = i64;
pub(super) const ONE: Fixed = 1 << 32;
/// The bits of a [`Fixed`] that are below a 256th.
const FINE: u32 = 24;
/// Coordinates up to this far from 0 fit in a [`Cursor`].
const REACH: Fixed = ONE << 22;

pub(super) fn fixed(texels: f64) -> Fixed {
    (texels * ONE as f64) as Fixed
}

/// A [`Fixed`] for each pixel of a group, in two parts that each fit a lane.
#[derive(Clone, Copy)]
pub(super) struct Cursor<S: Simd> {
    /// In 256ths of a texel.
    pub coarse: i32x8<S>,
    fine: i32x8<S>,
}

impl<S: Simd> Cursor<S> {
    /// At 0, and then `step` further for each pixel.
    #[inline(always)]
    pub fn ramp(simd: S, step: Fixed) -> Self {
        let at = |lane: usize| step.wrapping_mul(lane as Fixed);
        Self {
            coarse: i32x8::from_fn(simd, |lane| (at(lane) >> FINE) as i32),
            fine: i32x8::from_fn(simd, |lane| at(lane) as i32) & ((1 << FINE) - 1),
        }
    }

    #[inline(always)]
    pub fn moved(self, by: Fixed) -> Self {
        let fine = self.fine + (by as i32 & ((1 << FINE) - 1));
        let coarse = self.coarse + (by >> FINE) as i32 + (fine >> FINE);
        Self { coarse, fine: fine & ((1 << FINE) - 1) }
    }
}

/// Whether a [`Cursor`] can follow `count` steps from `start`.
#[inline(always)]
pub(super) fn is_in_reach(start: Fixed, step: Fixed, count: usize) -> bool {
    let way = step.unsigned_abs().saturating_mul(count as u64);
    way.saturating_add(start.unsigned_abs()) < REACH as u64
}

/// The texels that may be read along one axis, and what lies past them.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    first: i32,
    last: i32,
    wrap: Wrap,
    /// The texels are one image of several, which ends where its rectangle does.
    packed: bool,
}

impl Axis {
    /// `low` and `high` are those of a vertex's window.
    pub fn new(texels: u32, [low, high]: [u16; 2], wrap: Wrap) -> Self {
        let end = texels as i32 - 1;
        let texel = |fraction: u16| (i32::from(fraction) * texels as i32 + 32_767) / 65_535;
        let first = texel(low).min(end);
        let last = if high == 0 { end } else { first.max(texel(high) - 1) };
        Self { first, last, wrap, packed: high != 0 }
    }

    /// Whether every place along it looks the same, as across a gradient that is one texel wide.
    pub fn is_even(self) -> bool {
        self.last == 0 && !self.packed
    }

    /// Whether each texel and the next can be read as they are.
    #[inline(always)]
    pub fn holds_pairs<S: Simd>(self, texels: i32x8<S>) -> mask32x8<S> {
        texels.simd_gt(self.first - 1) & texels.simd_lt(self.last)
    }

    /// The texel to read for each of `texels`, and whether it shows.
    #[inline(always)]
    pub fn resolve<S: Simd>(self, texels: i32x8<S>) -> (i32x8<S>, mask32x8<S>) {
        let (simd, length) = (texels.simd, self.last + 1);
        let wrapped = match self.wrap {
            Wrap::Clamp => texels,
            Wrap::Repeat => remainder(texels, length),
            Wrap::MirroredRepeat => {
                let folded = remainder(texels, 2 * length);
                folded.min(-folded + (2 * length - 1))
            }
        };
        let texel = wrapped.max(self.first).min(self.last);
        // One texel of slack repeats the edge, so that it filters as a loose image's does.
        let shows = (wrapped - texel).abs().simd_lt(2) | mask32x8::splat(simd, !self.packed);
        (texel, shows)
    }

    /// [`Cursor::coarse`] for a group that is out of [reach](is_in_reach): places nearby that look the same.
    #[cold]
    pub fn brought_near(self, start: Fixed, step: Fixed) -> [i32; GROUP] {
        std::array::from_fn(|lane| {
            let at = start.wrapping_add(step.wrapping_mul(lane as Fixed));
            let near = match self.wrap {
                Wrap::Clamp => at.clamp(-REACH, REACH),
                _ => at.rem_euclid(2 * Fixed::from(self.last + 1) * ONE),
            };
            (near >> FINE) as i32
        })
    }
}

/// `rem_euclid` for values that a float32 holds, whose quotient is then off by one at most.
#[inline(always)]
fn remainder<S: Simd>(values: i32x8<S>, length: i32) -> i32x8<S> {
    let quotient = (values.to_float::<fearless_simd::f32x8<S>>() / length as f32).floor();
    let rest = values - quotient.to_int::<i32x8<S>>() * length;
    rest + ((rest >> 31) & length)
}
