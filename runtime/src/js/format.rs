//! Numbers to text.

/// The most digits that `toFixed` and `toPrecision` accept.
pub const MAX_DIGITS: usize = 100;

/// Lends `String(x)` to `read`, without allocating: the shortest digits that read back as `x`.
pub(crate) fn with_number<R>(x: f64, read: impl FnOnce(&str) -> R) -> R {
    rule!("number.decimal");
    rule!("number.decimal", if x.fract() != 0.0);
    rule!("number.decimal", if x != 0.0 && x.abs() < 1e-6);
    rule!("number.decimal", if x == 0.0 && x.is_sign_negative());
    rule!("number.decimal", degenerate if x.abs() >= 1e21);
    read(ryu_js::Buffer::new().format(x))
}

/// Appends `String(x)`.
pub fn write_number(out: &mut String, x: f64) {
    with_number(x, |digits| out.push_str(digits));
}

/// `String(x)`.
pub fn number_to_string(x: f64) -> String {
    with_number(x, str::to_owned)
}

/// Lends `x.toFixed(decimals)` to `read`, without allocating.
pub(crate) fn with_fixed<R>(x: f64, decimals: usize, read: impl FnOnce(&str) -> R) -> R {
    rule!("number.decimal", if x.fract() != 0.0);
    rule!("number.decimal", if (x * libm::scalbn(1.0, decimals.min(MAX_DIGITS) as i32)).fract().abs() == 0.5);
    rule!("number.decimal", degenerate if x.abs() >= 1e21);
    read(ryu_js::Buffer::new().format_to_fixed(x, decimals.min(MAX_DIGITS) as u8))
}

/// `x.toFixed(decimals)`, which rounds an exact tie away from zero.
///
/// JavaScript throws for more than 100 decimals; this writes 100.
pub fn to_fixed(x: f64, decimals: usize) -> String {
    with_fixed(x, decimals, str::to_owned)
}

/// `x.toPrecision(digits)`, which rounds an exact tie away from zero.
///
/// JavaScript throws unless `digits` is from 1 to 100; this takes the nearer of those.
pub fn to_precision(x: f64, digits: usize) -> String {
    if !x.is_finite() {
        return number_to_string(x);
    }
    let count = digits.clamp(1, MAX_DIGITS);
    let (mut text, exponent) = significant_digits(x.abs(), count);
    let places = exponent.unsigned_abs() as usize;
    let is_scientific = exponent < -6 || exponent >= count as i32;
    let point = if is_scientific { 1 } else { places + 1 };
    if exponent < 0 && !is_scientific {
        text.insert_str(0, &"0.00000"[..point]);
    } else if point < count {
        text.insert(point, '.');
    }
    let sign = if x < 0.0 { "-" } else { "" };
    if is_scientific { format!("{sign}{text}e{exponent:+}") } else { format!("{sign}{text}") }
}

/// The first `count` digits of `x`, rounded half up, and the power of ten of the first.
fn significant_digits(x: f64, count: usize) -> (String, i32) {
    /// Every double's decimal expansion ends within this many digits.
    const EXACT: usize = 767;
    // Rust rounds ties to even. One digit more tells which way to go, unless that digit is a 5.
    let mut text = format!("{x:.count$e}");
    if text.as_bytes()[count + 1] == b'5' {
        text = format!("{x:.EXACT$e}");
    }
    let (mantissa, exponent) = text.split_once('e').expect("scientific notation has an exponent");
    let mut exponent: i32 = exponent.parse().expect("an exponent is an integer");
    let mut digits: Vec<u8> = mantissa.bytes().filter(u8::is_ascii_digit).take(count + 1).collect();
    if digits.pop() >= Some(b'5') {
        let kept = digits.iter().rposition(|&digit| digit != b'9');
        digits[kept.map_or(0, |i| i + 1)..].fill(b'0');
        digits[kept.unwrap_or(0)] += 1;
        exponent += i32::from(kept.is_none());
    }
    (digits.into_iter().map(char::from).collect(), exponent)
}

#[cfg(test)]
mod tests {
    use super::{to_fixed, to_precision};

    #[test]
    fn digit_counts_that_javascript_refuses_are_clamped() {
        assert_eq!(to_fixed(0.1, 1_000), to_fixed(0.1, 100));
        assert_eq!(to_precision(0.1, 1_000), to_precision(0.1, 100));
        assert_eq!(to_precision(25.0, 0), "3e+1");
    }
}
