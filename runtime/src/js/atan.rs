//! The arc tangent of an ordinary direction by the formulas of fdlibm, short enough to inline.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use super::reduce::from_high_word;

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

/// The arc tangents of 0.5, 1, 1.5 and infinity, each with what rounding it lost.
const PIVOTS: [(f64, f64); 4] = [
    (f64::from_bits(0x3FDD_AC67_0561_BB4F), f64::from_bits(0x3C7A_2B7F_222F_65E2)),
    (FRAC_PI_4, f64::from_bits(0x3C81_A626_3314_5C07)),
    (f64::from_bits(0x3FEF_730B_D281_F69B), f64::from_bits(0x3C70_0788_7AF0_CBBD)),
    (FRAC_PI_2, f64::from_bits(0x3C91_A626_3314_5C07)),
];
const PI_TAIL: f64 = 2.0 * PIVOTS[3].1;

/// What `libm::atan2` gives, for a slope from 2⁻²⁷ up to 2⁶⁰. That leaves out every special case.
#[inline(always)]
pub(super) fn ordinary(y: f64, x: f64) -> Option<f64> {
    let slope = (y / x).abs();
    if !(from_high_word(0x3E40_0000)..from_high_word(0x43B0_0000)).contains(&slope) {
        return None;
    }
    let acute = atan(slope);
    Some(if x < 0.0 { PI - (acute - PI_TAIL) } else { acute }.copysign(y))
}

/// A steeper slope is measured from the nearest pivot.
#[inline(always)]
fn atan(x: f64) -> f64 {
    if x < 0.4375 {
        return x - shortfall(x);
    }
    let ((head, tail), rest) = if x < 0.6875 {
        (PIVOTS[0], (2.0 * x - 1.0) / (2.0 + x))
    } else if x < 1.1875 {
        (PIVOTS[1], (x - 1.0) / (x + 1.0))
    } else if x < 2.4375 {
        (PIVOTS[2], (x - 1.5) / (1.0 + 1.5 * x))
    } else {
        (PIVOTS[3], -1.0 / x)
    };
    head - (shortfall(rest) - tail - rest)
}

/// `x - atan(x)` near zero. The odd and the even terms are summed apart.
#[inline(always)]
fn shortfall(x: f64) -> f64 {
    let square = x * x;
    let fourth = square * square;
    let horner = |terms: &[usize], last| {
        terms.iter().rfold(SERIES[last], |sum, &term| SERIES[term] + fourth * sum)
    };
    x * (square * horner(&[0, 2, 4, 6, 8], 10) + fourth * horner(&[1, 3, 5, 7], 9))
}

#[cfg(test)]
mod tests {
    use super::ordinary;

    #[test]
    fn it_agrees_with_libm_at_every_slope_and_at_the_edges_of_its_ranges() {
        let edges = [0.4375, 0.6875, 1.0, 1.1875, 2.4375, (-27_f64).exp2(), 60_f64.exp2()];
        let edges = edges.into_iter().flat_map(|edge| [edge.next_down(), edge, edge.next_up()]);
        let sweep = (-3_000..6_200).map(|step| (f64::from(step) / 100.0).exp2());
        let mut compared = 0;
        for slope in edges.chain(sweep).chain([0.0, f64::INFINITY, f64::NAN]) {
            for x in [1.0, -1.0, 0.37, -41.3, 3e-310, -1e290] {
                for y in [slope * x, -slope * x] {
                    let Some(angle) = ordinary(y, x) else { continue };
                    assert_eq!(angle.to_bits(), libm::atan2(y, x).to_bits(), "{y:e}, {x:e}");
                    compared += 1;
                }
            }
        }
        assert!(compared > 100_000);
    }
}
