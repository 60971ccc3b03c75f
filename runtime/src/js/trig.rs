//! Sine and cosine by the formulas of fdlibm (1993), which V8 keeps and the `libm` crate has revised.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_4};

use super::reduce::{HALF_PI, Reduced, from_high_word, reduce, subtract, upper_half};
use crate::hooks::last_bit;
use crate::simd::Number;

/// The minimax coefficients of x³ to x¹³.
const SINE: [f64; 6] = [
    f64::from_bits(0xBFC5_5555_5555_5549),
    f64::from_bits(0x3F81_1111_1110_F8A6),
    f64::from_bits(0xBF2A_01A0_19C1_61D5),
    f64::from_bits(0x3EC7_1DE3_57B1_FE7D),
    f64::from_bits(0xBE5A_E5E6_8A2B_9CEB),
    f64::from_bits(0x3DE5_D93A_5ACF_D57C),
];

/// The minimax coefficients of x⁴ to x¹⁴.
const COSINE: [f64; 6] = [
    f64::from_bits(0x3FA5_5555_5555_554C),
    f64::from_bits(0xBF56_C16C_16C1_5177),
    f64::from_bits(0x3EFA_01A0_19CB_1590),
    f64::from_bits(0xBE92_7E4F_809C_52AD),
    f64::from_bits(0x3E21_EE9E_BDB4_B1C4),
    f64::from_bits(0xBDA8_FAE9_BE88_38D4),
];

/// Below this, an angle is its own sine.
const TINY: f64 = from_high_word(0x3E40_0000);

/// `Math.sin`.
#[inline]
pub fn sin(x: f64) -> f64 {
    sin_cos(x).0
}

/// `Math.cos`.
#[inline]
pub fn cos(x: f64) -> f64 {
    sin_cos(x).1
}

/// `Math.sin` and `Math.cos`, for the price of one.
#[inline(always)]
pub fn sin_cos(x: f64) -> (f64, f64) {
    rule!("number.sin-cos");
    rule!("number.sin-cos", if x != 0.0 && x != 2.0 * FRAC_PI_4);
    rule!("number.sin-cos", if x.abs() > 10.0 * FRAC_PI_4);
    rule!("number.sin-cos", degenerate if x.abs() > 1e6);
    // The turns that constraints make are mostly small, and then there is nothing to take off.
    let (sin, cos) = if (TINY..FRAC_PI_4).contains(&x.abs()) {
        (sine([x, 0.0], true), cosine([x, 0.0]))
    } else {
        any_sin_cos(x)
    };
    (last_bit("sin", &[x], sin), last_bit("cos", &[x], cos))
}

#[inline(never)]
fn any_sin_cos(x: f64) -> (f64, f64) {
    if !x.is_finite() {
        return (f64::NAN, f64::NAN);
    }
    let Reduced { quarter_turns, head, tail } = reduce(x.abs());
    let (sin, cos) = if head.abs() < TINY {
        (head, 1.0)
    } else {
        (sine([head, tail], quarter_turns == 0), cosine([head, tail]))
    };
    unreduce(x, f64::from_bits(quarter_turns), sin, cos)
}

/// [`sin_cos`] without branches, and whether the result holds.
///
/// It does not hold next to a multiple of 90°, where cancellation calls for more digits of π, nor next
/// to an odd multiple of 45°, where the way of rounding decides the quadrant. Together those two tests
/// also turn away every angle that is large or not finite.
#[inline(always)]
pub(super) fn ordinary<T: Number>(angle: T) -> ((T, T), T::Mask) {
    /// Adding this rounds to an integer, and leaves that in the low bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let x = angle.magnitude();
    let rounded = x * FRAC_2_PI + ROUNDER;
    let turns = rounded - ROUNDER;
    let rest = subtract(x - turns * HALF_PI[0].0, turns * HALF_PI[0].1);
    let size = rest[0].magnitude();
    let holds =
        ((x * (1.0 / 32_768.0)).is_below(size) | x.is(0.0)) & size.is_under(FRAC_PI_4 - 1e-5);
    (unreduce(angle, rounded, sine(rest, turns.is(0.0)), cosine(rest)), holds)
}

/// The sine of a remainder. That of an angle which `was_small` has no tail, and is summed another way.
#[inline(always)]
fn sine<T: Number>([x, tail]: [T; 2], was_small: T::Mask) -> T {
    let square = x * x;
    let cube = square * x;
    let series =
        square * (square * (square * (square * SINE[5] + SINE[4]) + SINE[3]) + SINE[2]) + SINE[1];
    let alone = x + cube * (square * series + SINE[0]);
    let with_tail = x - ((square * (tail * 0.5 - cube * series) - tail) - cube * SINE[0]);
    T::pick(was_small, alone, with_tail)
}

/// The cosine of a remainder.
#[inline(always)]
fn cosine<T: Number>([x, tail]: [T; 2]) -> T {
    let square = x * x;
    let series = square * (square * COSINE[5] + COSINE[4]) + COSINE[3];
    let series =
        square * (square * (square * (square * series + COSINE[2]) + COSINE[1]) + COSINE[0]);
    // From 0.3 up, a short number near x²/2 is taken off both 1 and x²/2, which is exact and leaves
    // less to round.
    let size = x.magnitude();
    let shift = upper_half(size) * 0.25;
    let shift = T::pick(size.is_under(from_high_word(0x3FE9_0001)), shift, x.constant(0.28125));
    let shift = T::pick(size.is_under(from_high_word(0x3FD3_3333)), x.constant(0.0), shift);
    (x.constant(1.0) - shift) - ((square * 0.5 - shift) - (square * series - x * tail))
}

/// The sine and cosine of `x`, from those of what is left of its magnitude. The two low bits of `turns` count the
/// quarter turns that were taken off.
#[inline(always)]
fn unreduce<T: Number>(x: T, turns: T, sin: T, cos: T) -> (T, T) {
    let (quarter, half) = (turns.shift_bits(63), turns.shift_bits(62));
    let is_odd = quarter.has_sign_bit();
    let (sin, cos) = (T::pick(is_odd, cos, sin), T::pick(is_odd, sin, cos));
    (sin.flip_sign(half.flip_bits(x)), cos.flip_sign(half.flip_bits(quarter)))
}

#[cfg(test)]
mod tests {
    use super::{FRAC_PI_4, TINY, any_sin_cos, sin_cos};

    #[test]
    fn the_short_cut_for_small_angles_changes_nothing() {
        let edges = [TINY, 0.3, 0.78125, FRAC_PI_4];
        let edges = edges.into_iter().flat_map(|edge| [edge.next_down(), edge, edge.next_up()]);
        let sweep = (0..3_000).map(|step| (-f64::from(step) / 100.0).exp2());
        for angle in edges.chain(sweep).flat_map(|angle| [angle, -angle]) {
            assert_eq!(sin_cos(angle), any_sin_cos(angle), "{angle:e}");
        }
    }
}
