//! Text to numbers.

/// `text.trim()`. JavaScript's white space has the byte order mark, and lacks U+0085.
pub fn trim(text: &str) -> &str {
    rule!("text.white-space", if text.starts_with(' ') || text.ends_with(' '));
    rule!("text.white-space", degenerate if text.contains('\u{FEFF}'));
    rule!("text.white-space", degenerate if text.contains(|c: char| c.is_whitespace() && !" \t\r\n".contains(c)));
    // Whatever another language's `trim` may treat otherwise.
    rule!("text.white-space", degenerate if text.contains(|c: char| {
        (c.is_control() || c.is_whitespace() || "\u{180E}\u{200B}\u{FEFF}".contains(c)) && !" \t\r\n".contains(c)
    }));
    text.trim_matches(|c: char| c == '\u{FEFF}' || (c.is_whitespace() && c != '\u{85}'))
}

/// `Number(text)`: 0 for blank text, NaN for anything but one whole number literal.
pub fn string_to_number(text: &str) -> f64 {
    rule!("number.decimal", if trim(text) != text);
    rule!("number.decimal", if trim(text).is_empty());
    let text = trim(text);
    let radix = match text.as_bytes() {
        [] => return 0.0,
        [b'0', b'x' | b'X', ..] => 16,
        [b'0', b'o' | b'O', ..] => 8,
        [b'0', b'b' | b'B', ..] => 2,
        _ => return decimal(text),
    };
    rule!("number.decimal");
    let digits = &text[2..];
    if digits.chars().all(|c| c.is_digit(radix)) {
        leading_integer(digits, radix)
    } else {
        f64::NAN
    }
}

/// `parseInt(text, 16)`: the hexadecimal number that `text` starts with, or NaN.
pub fn parse_hex_prefix(text: &str) -> f64 {
    let text = trim(text);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let digits =
        unsigned.strip_prefix("0x").or_else(|| unsigned.strip_prefix("0X")).unwrap_or(unsigned);
    let size = leading_integer(digits, 16);
    if text.starts_with('-') { -size } else { size }
}

fn decimal(text: &str) -> f64 {
    // Rust's grammar is JavaScript's, but for also taking "inf" and "infinity" in any case.
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if unsigned.starts_with(['i', 'I']) && unsigned != "Infinity" {
        return f64::NAN;
    }
    text.parse().unwrap_or(f64::NAN)
}

/// The correctly rounded value of the digits that `text` starts with. `radix` is a power of two.
fn leading_integer(text: &str, radix: u32) -> f64 {
    if !text.starts_with(|c: char| c.is_digit(radix)) {
        return f64::NAN;
    }
    let (mut leading, mut scale) = (0u64, 1.0);
    for digit in text.chars().map_while(|c| c.to_digit(radix)) {
        if leading < 1 << 60 {
            leading = leading * u64::from(radix) + u64::from(digit);
        } else {
            // Digits this far down can only break a tie.
            leading |= u64::from(digit != 0);
            scale *= f64::from(radix);
        }
    }
    leading as f64 * scale
}
