//! Sine and cosine by the formulas of fdlibm (1993), which V8 keeps and the `libm` crate has revised.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_4};

use super::reduce::{HALF_PI, Reduced, from_high_word, reduce, upper_half};
use crate::hooks::{PROBED, last_bit};
use crate::simd;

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
const SIGN_BIT: u64 = 1 << 63;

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
        let angle = Reduced { quarter_turns: 0, head: x, tail: 0.0 };
        (sine(angle), cosine(angle))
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
    let angle = reduce(x.abs());
    let is_tiny = angle.head.abs() < TINY;
    let (sin, cos) = if is_tiny { (angle.head, 1.0) } else { (sine(angle), cosine(angle)) };
    unreduce(x, angle.quarter_turns, sin, cos)
}

/// [`sin_cos`] of each angle, several at a time. The outputs must be at least as long as `angles`.
pub(crate) fn sin_cos_each(angles: &[f64], sines: &mut [f64], cosines: &mut [f64]) {
    let (sines, cosines) = (&mut sines[..angles.len()], &mut cosines[..angles.len()]);
    if PROBED {
        let outputs = sines.iter_mut().zip(cosines);
        return outputs.zip(angles).for_each(|((sin, cos), &angle)| (*sin, *cos) = sin_cos(angle));
    }
    simd::dispatch(
        #[inline(always)]
        || {
            let done = in_groups::<8>(angles, sines, cosines, 0);
            let done = in_groups::<4>(angles, sines, cosines, done);
            if done < angles.len() && angles.len() >= 4 {
                // One more vector, overlapping the last, is cheaper than up to three single angles.
                in_groups::<4>(angles, sines, cosines, angles.len() - 4);
            } else {
                let done = in_groups::<2>(angles, sines, cosines, done);
                in_groups::<1>(angles, sines, cosines, done);
            }
        },
    );
}

/// Does the whole groups of `N` angles from `start` on, and returns where they end.
#[inline(always)]
fn in_groups<const N: usize>(
    angles: &[f64],
    sines: &mut [f64],
    cosines: &mut [f64],
    start: usize,
) -> usize {
    let (groups, rest) = angles[start..].as_chunks::<N>();
    let outputs = sines[start..]
        .as_chunks_mut::<N>()
        .0
        .iter_mut()
        .zip(cosines[start..].as_chunks_mut::<N>().0);
    for (&group, (sines, cosines)) in groups.iter().zip(outputs) {
        let (mut sin, mut cos, mut all_ordinary) = ([0.0; N], [0.0; N], true);
        for lane in 0..N {
            let (angle, is_ordinary) = reduce_ordinary(group[lane].abs());
            (sin[lane], cos[lane]) =
                unreduce(group[lane], angle.quarter_turns, sine(angle), cosine(angle));
            all_ordinary &= is_ordinary;
        }
        (*sines, *cosines) = (sin, cos);
        if !all_ordinary {
            redo_extraordinary(&group, sines, cosines);
        }
    }
    angles.len() - rest.len()
}

#[cold]
fn redo_extraordinary(angles: &[f64], sines: &mut [f64], cosines: &mut [f64]) {
    for ((&angle, sin), cos) in angles.iter().zip(sines).zip(cosines) {
        if !reduce_ordinary(angle.abs()).1 {
            (*sin, *cos) = sin_cos(angle);
        }
    }
}

/// [`reduce`] without branches, and whether the result holds.
///
/// It does not hold next to a multiple of 90°, where cancellation calls for more digits of π, nor next
/// to an odd multiple of 45°, where the way of rounding decides the quadrant. Together those two tests
/// also turn away every angle that is large or not finite.
#[inline(always)]
fn reduce_ordinary(x: f64) -> (Reduced, bool) {
    /// Adding this rounds to an integer, and leaves that in the low bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let rounded = x * FRAC_2_PI + ROUNDER;
    let turns = rounded - ROUNDER;
    let angle = Reduced::new(
        rounded.to_bits() - ROUNDER.to_bits(),
        x - turns * HALF_PI[0].0,
        turns * HALF_PI[0].1,
    );
    let size = angle.head.abs();
    (angle, (size >= x / 32_768.0) & (size < FRAC_PI_4 - 1e-5))
}

/// The sine of the remainder.
#[inline(always)]
fn sine(Reduced { quarter_turns, head: x, tail }: Reduced) -> f64 {
    let square = x * x;
    let cube = square * x;
    let series =
        SINE[1] + square * (SINE[2] + square * (SINE[3] + square * (SINE[4] + square * SINE[5])));
    let alone = x + cube * (SINE[0] + square * series);
    let with_tail = x - ((square * (0.5 * tail - cube * series) - tail) - cube * SINE[0]);
    if quarter_turns == 0 { alone } else { with_tail }
}

/// The cosine of the remainder.
#[inline(always)]
fn cosine(Reduced { head: x, tail, .. }: Reduced) -> f64 {
    let square = x * x;
    let series = COSINE[3] + square * (COSINE[4] + square * COSINE[5]);
    let series =
        square * (COSINE[0] + square * (COSINE[1] + square * (COSINE[2] + square * series)));
    // From 0.3 up, a short number near x²/2 is taken off both 1 and x²/2, which is exact and leaves
    // less to round.
    let size = x.abs();
    let shift = upper_half(size) * 0.25;
    let shift = if size >= from_high_word(0x3FE9_0001) { 0.28125 } else { shift };
    let shift = if size < from_high_word(0x3FD3_3333) { 0.0 } else { shift };
    (1.0 - shift) - ((0.5 * square - shift) - (square * series - x * tail))
}

/// The sine and cosine of `x`, from those of what `quarter_turns` left of its magnitude.
#[inline(always)]
fn unreduce(x: f64, quarter_turns: u64, sin: f64, cos: f64) -> (f64, f64) {
    let (sin, cos) = if quarter_turns & 1 == 0 { (sin, cos) } else { (cos, sin) };
    let sin_sign = ((quarter_turns << 62) ^ x.to_bits()) & SIGN_BIT;
    let cos_sign = ((quarter_turns << 62) ^ (quarter_turns << 63)) & SIGN_BIT;
    (f64::from_bits(sin.to_bits() ^ sin_sign), f64::from_bits(cos.to_bits() ^ cos_sign))
}

#[cfg(test)]
mod tests {
    use super::{FRAC_PI_4, TINY, any_sin_cos, sin_cos, sin_cos_each};
    use crate::simd::InstructionSet;

    fn assert_every_path_agrees(angles: &[f64]) {
        let bits = |x: f64| if x.is_nan() { None } else { Some(x.to_bits()) };
        for set in InstructionSet::supported() {
            set.force();
            let (mut sines, mut cosines) = (vec![9.0; angles.len()], vec![9.0; angles.len()]);
            sin_cos_each(angles, &mut sines, &mut cosines);
            for (i, &angle) in angles.iter().enumerate() {
                let (sin, cos) = sin_cos(angle);
                assert_eq!(
                    (bits(sines[i]), bits(cosines[i])),
                    (bits(sin), bits(cos)),
                    "{angle:e} on {set:?}"
                );
            }
        }
    }

    #[test]
    fn the_short_cut_for_small_angles_changes_nothing() {
        let edges = [TINY, 0.3, 0.78125, FRAC_PI_4];
        let edges = edges.into_iter().flat_map(|edge| [edge.next_down(), edge, edge.next_up()]);
        let sweep = (0..3_000).map(|step| (-f64::from(step) / 100.0).exp2());
        for angle in edges.chain(sweep).flat_map(|angle| [angle, -angle]) {
            assert_eq!(sin_cos(angle), any_sin_cos(angle), "{angle:e}");
        }
    }

    #[test]
    fn lanes_agree_on_every_tenth_of_a_degree() {
        let angles: Vec<f64> =
            (-10_000..10_000).map(|tenths| (f64::from(tenths) / 10.0).to_radians()).collect();
        assert_every_path_agrees(&angles);
    }

    #[test]
    fn lanes_agree_at_every_distance_from_the_multiples_of_45_degrees() {
        let mut angles = Vec::new();
        for eighth in (0..80).chain([1_000, 32_767, 32_768, 40_001, 1 << 21]) {
            let centre = f64::from(eighth) * FRAC_PI_4;
            for step in 0..240 {
                let distance = (-f64::from(step) / 4.0).exp2();
                angles.extend([centre + distance, distance - centre]);
            }
        }
        assert_every_path_agrees(&angles);
    }

    #[test]
    fn lanes_agree_for_any_count_and_any_magnitude() {
        let odd = [
            0.0,
            -0.0,
            0.7,
            f64::NAN,
            5e-324,
            -2.5,
            f64::INFINITY,
            1e300,
            1e-9,
            -1e7,
            4.0,
            f64::MIN,
            1e16,
        ];
        let angles: Vec<f64> = odd.into_iter().cycle().take(30).collect();
        for count in 0..=angles.len() {
            assert_every_path_agrees(&angles[..count]);
        }
    }
}
