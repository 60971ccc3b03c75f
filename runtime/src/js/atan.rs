//! The arc tangent of an ordinary direction by the formulas of fdlibm, short enough to inline.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use super::reduce::from_high_word;
use crate::simd::Number;

/// The minimax coefficients of -x³ to -x²³.
const SERIES: [f64; 11] = [
    f64::from_bits(0x3FD5_5555_5555_550D),
    f64::from_bits(0xBFC9_9999_9998_EBC4),
    f64::from_bits(0x3FC2_4924_9200_83FF),
    f64::from_bits(0xBFBC_71C6_FE23_1671),
    f64::from_bits(0x3FB7_45CD_C54C_206E),
    f64::from_bits(0xBFB3_B0F2_AF74_9A6D),
    f64::from_bits(0x3FB1_0D66_A0D0_3D51),
    f64::from_bits(0xBFAD_DE2D_52DE_FD9A),
    f64::from_bits(0x3FA9_7B4B_2476_0DEB),
    f64::from_bits(0xBFA2_B444_2C6A_6C2F),
    f64::from_bits(0x3F90_AD3A_E322_DA11),
];

/// The slope below which the one before applies, a slope to measure from, its arc tangent, and what rounding that lost.
const PIVOTS: [[f64; 4]; 3] = [
    [0.4375, 0.5, f64::from_bits(0x3FDD_AC67_0561_BB4F), f64::from_bits(0x3C7A_2B7F_222F_65E2)],
    [0.6875, 1.0, FRAC_PI_4, f64::from_bits(0x3C81_A626_3314_5C07)],
    [1.1875, 1.5, f64::from_bits(0x3FEF_730B_D281_F69B), f64::from_bits(0x3C70_0788_7AF0_CBBD)],
];
/// From here on, a slope is measured from the vertical.
const STEEP: f64 = 2.4375;
/// What rounding π lost.
const PI_TAIL: f64 = f64::from_bits(0x3CA1_A626_3314_5C07);

/// What `libm::atan2` gives, and whether that holds: for a slope below 2⁶⁰, which leaves out every special case.
#[inline(always)]
pub(super) fn ordinary<T: Number>(y: T, x: T) -> (T, T::Mask) {
    let slope = (y / x).magnitude();
    let acute = atan(slope);
    let angle = T::pick(x.is_under(0.0), x.constant(PI) - (acute - PI_TAIL), acute);
    (angle.flip_sign(y), slope.is_under(from_high_word(0x43B0_0000)))
}

/// A slope is measured from the nearest pivot.
#[inline(always)]
fn atan<T: Number>(x: T) -> T {
    let [mut pivot, mut head, mut tail] = [x.constant(0.0); 3];
    for [start, slope, its_head, its_tail] in PIVOTS {
        let is_before = x.is_under(start);
        pivot = T::pick(is_before, pivot, x.constant(slope));
        head = T::pick(is_before, head, x.constant(its_head));
        tail = T::pick(is_before, tail, x.constant(its_tail));
    }
    let is_gentle = x.is_under(STEEP);
    let head = T::pick(is_gentle, head, x.constant(FRAC_PI_2));
    let tail = T::pick(is_gentle, tail, x.constant(PI_TAIL / 2.0));
    let rest =
        T::pick(is_gentle, x - pivot, x.constant(-1.0)) / T::pick(is_gentle, pivot * x + 1.0, x);
    head - (shortfall(rest) - tail - rest)
}

/// `x - atan(x)` near zero. The odd and the even terms are summed apart.
#[inline(always)]
fn shortfall<T: Number>(x: T) -> T {
    let square = x * x;
    let fourth = square * square;
    let (mut even, mut odd) = (fourth * SERIES[10] + SERIES[8], x.constant(SERIES[9]));
    for term in [6, 4, 2, 0] {
        (even, odd) = (fourth * even + SERIES[term], fourth * odd + SERIES[term + 1]);
    }
    x * (square * even + fourth * odd)
}

#[cfg(test)]
mod tests {
    use super::ordinary;

    #[test]
    fn it_agrees_with_libm_at_every_slope_and_at_the_edges_of_its_ranges() {
        let edges = [0.4375, 0.6875, 1.0, 1.1875, 2.4375, (-27_f64).exp2(), 60_f64.exp2()];
        let edges = edges.into_iter().flat_map(|edge| [edge.next_down(), edge, edge.next_up()]);
        let sweep = (-7_000..6_200).map(|step| (f64::from(step) / 100.0).exp2());
        let mut compared = 0;
        for slope in edges.chain(sweep).chain([0.0, 5e-324, 1e-200, f64::INFINITY, f64::NAN]) {
            for x in [1.0, -1.0, 0.37, -41.3, 3e-310, -1e290] {
                for y in [slope * x, -slope * x] {
                    let (angle, true) = ordinary(y, x) else { continue };
                    assert_eq!(angle.to_bits(), libm::atan2(y, x).to_bits(), "{y:e}, {x:e}");
                    compared += 1;
                }
            }
        }
        assert!(compared > 100_000);
    }
}
