//! The tangent by the formulas of fdlibm. The `libm` crate's differs next to multiples of 90°.

use std::f64::consts::FRAC_PI_4;

use super::reduce::{Reduced, from_high_word, reduce, upper_half};

/// The minimax coefficients of x³ to x²⁷.
const SERIES: [f64; 13] = [
    f64::from_bits(0x3FD5_5555_5555_5563),
    f64::from_bits(0x3FC1_1111_1110_FE7A),
    f64::from_bits(0x3FAB_A1BA_1BB3_41FE),
    f64::from_bits(0x3F96_64F4_8406_D637),
    f64::from_bits(0x3F82_26E3_E96E_8493),
    f64::from_bits(0x3F6D_6D22_C956_0328),
    f64::from_bits(0x3F57_DBC8_FEE0_8315),
    f64::from_bits(0x3F43_44D8_F2F2_6501),
    f64::from_bits(0x3F30_26F7_1A8D_1068),
    f64::from_bits(0x3F14_7E88_A037_92A6),
    f64::from_bits(0x3F12_B80F_32F0_A7E9),
    f64::from_bits(0xBEF3_75CB_DB60_5373),
    f64::from_bits(0x3EFB_2A70_74BF_7AD4),
];

/// What rounding π/4 lost.
const QUARTER_PI_TAIL: f64 = f64::from_bits(0x3C81_A626_3314_5C07);

/// `Math.tan`.
pub fn tan(x: f64) -> f64 {
    rule!("number.functions", if x != 0.0);
    if !x.is_finite() {
        return f64::NAN;
    }
    let Reduced { quarter_turns, head, tail } = reduce(x.abs());
    let is_odd = quarter_turns & 1 == 1;
    let tangent = if head.abs() >= from_high_word(0x3FE5_9428) {
        // The series converges slowly here, so it is given the distance to π/4.
        let (side, one) = (head.signum(), if is_odd { -1.0 } else { 1.0 });
        let distance = (FRAC_PI_4 - side * head) + (QUARTER_PI_TAIL - side * tail);
        let excess = excess(distance, 0.0);
        let tangent = distance + excess;
        side * (one - 2.0 * (distance - (tangent * tangent / (tangent + one) - excess)))
    } else if head.abs() < from_high_word(0x3E30_0000) {
        if is_odd { negative_reciprocal(head, tail) } else { head }
    } else if is_odd {
        negative_reciprocal(head, excess(head, tail))
    } else {
        head + excess(head, tail)
    };
    crate::hooks::last_bit("tan", &[x], tangent * x.signum())
}

/// `tan(x + tail) - x`.
fn excess(x: f64, tail: f64) -> f64 {
    let square = x * x;
    let (cube, fourth) = (square * x, square * square);
    let every_other = |first: usize| {
        SERIES[first..].iter().step_by(2).rfold(0.0, |sum, term| term + fourth * sum)
    };
    let series = every_other(1) + square * every_other(2);
    tail + square * (cube * series + tail) + SERIES[0] * cube
}

/// `-1 / (a + b)`, with a correction for the rounding of the sum.
fn negative_reciprocal(a: f64, b: f64) -> f64 {
    let (sum, estimate) = (a + b, -1.0 / (a + b));
    let (short_sum, short_estimate) = (upper_half(sum), upper_half(estimate));
    let rest = b - (short_sum - a);
    short_estimate + estimate * (1.0 + short_estimate * short_sum + short_estimate * rest)
}
