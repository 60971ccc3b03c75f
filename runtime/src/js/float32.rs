//! `Number(value.toPrecision(7))`, which is how a binary document's float32 values are read.

const POWERS_OF_TEN: [f64; 13] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12];

/// The double nearest to a finite `value` rounded to 7 significant digits, with ties away from zero.
#[inline]
pub(crate) fn seven_digits(value: f32) -> f64 {
    let magnitude = f64::from(value.abs());
    let rounded = if magnitude >= 1e7 {
        large(magnitude)
    } else if magnitude >= 1.0 / 524_288.0 {
        ordinary(magnitude)
    } else {
        small(magnitude)
    };
    rule!("binary.float32", if rounded != magnitude);
    rounded.copysign(value.into())
}

/// From 2⁻¹⁹ up to 10⁷. The product is exact, since 24 bits times 5¹² fit in a double, and the one division of exact
/// operands rounds as parsing the digits would.
#[inline]
fn ordinary(magnitude: f64) -> f64 {
    let binary_exponent = (magnitude.to_bits() >> 52) as i32 - 1023;
    // 1233 / 4096 is log₁₀ 2. The estimate is the decimal exponent, or one less.
    let mut places = (6 - ((binary_exponent * 1233) >> 12)) as usize;
    places -= usize::from(magnitude * POWERS_OF_TEN[places] >= 1e7);
    let scale = POWERS_OF_TEN[places];
    f64::from((magnitude * scale + 0.5) as u32) / scale
}

/// Every float32 from 10⁷ up is an integer below 2¹²⁸.
#[cold]
fn large(magnitude: f64) -> f64 {
    let integer = magnitude as u128;
    let unit = 10u128.pow(integer.ilog10() - 6);
    ((integer / unit + u128::from(integer % unit >= unit / 2)) * unit) as f64
}

/// Rust breaks ties to even, but no float32 this small has as few as 8 significant digits.
#[cold]
fn small(magnitude: f64) -> f64 {
    format!("{magnitude:.6e}").parse().unwrap_or(magnitude)
}

#[cfg(test)]
mod tests {
    use super::seven_digits;
    use crate::js::{string_to_number, to_precision};

    #[test]
    fn agrees_with_the_round_trip_through_text() {
        let spread = (0..f32::INFINITY.to_bits()).step_by(99_991);
        let boundaries = (-37..39).map(|n| 10f32.powi(n)).chain((-126..128).map(|n| 2f32.powi(n)));
        let near_boundaries = boundaries.flat_map(|value| value.to_bits() - 3..value.to_bits() + 3);
        for value in spread.chain(near_boundaries).map(f32::from_bits).chain([f32::MAX]) {
            assert_eq!(
                seven_digits(value),
                string_to_number(&to_precision(value.into(), 7)),
                "{value:e}"
            );
        }
    }

    #[test]
    fn ties_round_away_from_zero() {
        assert_eq!(seven_digits(1_000_000.5), 1_000_001.0);
        assert_eq!(seven_digits(-(1024.0 + 0.0625)), -1024.063);
        assert_eq!(seven_digits(10_000_005.0), 10_000_010.0);
    }
}
