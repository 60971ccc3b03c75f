//! `Math` functions and operators other than sine, cosine and tangent.

use std::f64::consts::{E, FRAC_PI_2};

use super::atan;
use super::reduce::high_word;
use crate::hooks::last_bit;
use crate::simd::Number;

/// `Math.atan2`.
#[inline(always)]
pub fn atan2(y: f64, x: f64) -> f64 {
    rule!("number.functions", if y != 0.0);
    rule!("number.functions", if y == 0.0 && x.is_sign_negative());
    let (angle, holds) = atan::ordinary(y, x);
    last_bit("atan2", &[y, x], if holds { angle } else { any_atan2(y, x) })
}

#[inline(never)]
fn any_atan2(y: f64, x: f64) -> f64 {
    // V8 takes a direction for vertical from a slope of 2⁶¹, and `libm` only from 2⁶⁴.
    let is_vertical = high_word(y.abs()) >= high_word(x.abs()) + (61 << 20);
    if is_vertical && !y.is_nan() { FRAC_PI_2.copysign(y) } else { libm::atan2(y, x) }
}

/// `Math.acos`.
#[inline]
pub fn acos(x: f64) -> f64 {
    rule!("number.functions");
    last_bit("acos", &[x], libm::acos(x))
}

/// `Math.exp`.
#[inline]
pub fn exp(x: f64) -> f64 {
    rule!("number.functions", if x != 0.0);
    // fdlibm's polynomial lands one bit above e here, and V8 corrects that.
    last_bit("exp", &[x], if x == 1.0 { E } else { libm::exp(x) })
}

/// `Math.hypot` of two numbers: the root of the sum of squares, scaled by the larger magnitude.
#[inline(always)]
pub fn hypot(a: f64, b: f64) -> f64 {
    rule!("number.hypot", if a.abs().min(b.abs()) > 1e-8 * a.abs().max(b.abs()));
    rule!("number.non-finite", degenerate if !a.is_finite() || !b.is_finite());
    let (a, b) = (a.abs(), b.abs());
    let length = match ordinary_hypot(a, b) {
        (length, true) => length,
        _ if a == f64::INFINITY || b == f64::INFINITY => f64::INFINITY,
        // Zero or NaN.
        _ => a + b,
    };
    last_bit("hypot", &[a, b], length)
}

/// [`hypot`] without branches, and whether the result holds. It does not for two zeros, and perhaps not unless both
/// numbers are finite.
#[inline(always)]
pub(super) fn ordinary_hypot<T: Number>(a: T, b: T) -> (T, T::Mask) {
    let (a, b) = (a.magnitude(), b.magnitude());
    let (small, large) = (T::pick(a.is_below(b), a, b), T::pick(a.is_below(b), b, a));
    let ratio = small / large;
    ((ratio * ratio + 1.0).root() * large, ratio.is_under(2.0))
}

/// `Math.min`: NaN if either is, and -0 is less than 0.
#[inline(always)]
pub fn min(a: f64, b: f64) -> f64 {
    rule!("number.non-finite", degenerate if a.is_nan() || b.is_nan());
    // The two picks differ only for a NaN or for zeros of both signs, where the union of their bits
    // is NaN or -0.
    let (first, second) = (if a < b { a } else { b }, if b < a { b } else { a });
    f64::from_bits(first.to_bits() | second.to_bits())
}

/// `Math.max`: NaN if either is, and 0 is greater than -0.
#[inline(always)]
pub fn max(a: f64, b: f64) -> f64 {
    -min(-a, -b)
}

/// `Math.round`: halves go towards positive infinity.
#[inline]
pub fn round(x: f64) -> f64 {
    let up = x.ceil();
    if up - 0.5 > x { up - 1.0 } else { up }
}

/// `x || fallback`: replaces NaN as well as zero.
#[inline(always)]
pub fn or(x: f64, fallback: f64) -> f64 {
    rule!("number.non-finite", degenerate if x.is_nan());
    if x.abs() > 0.0 { x } else { fallback }
}

/// `x >>> 0`: the integer part modulo 2³², or 0 when `x` is not finite.
#[inline]
pub fn to_uint32(x: f64) -> u32 {
    (x % 4_294_967_296.0) as i64 as u32
}
