//! Colours and their hex spelling.

use std::iter;
use std::ops::Mul;

use super::lerp;
use crate::js;

/// A colour with straight (not premultiplied) alpha.
///
/// Channels run from 0 to 1, but are never clamped: a curve that overshoots takes them outside.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "red, green, blue and alpha")]
pub struct Color {
    pub r: f64,
    pub g: f64,
    pub b: f64,
    pub a: f64,
}

impl Color {
    /// Opaque white, the tint that changes nothing.
    pub const WHITE: Self = Self { r: 1.0, g: 1.0, b: 1.0, a: 1.0 };
    /// Opaque black.
    pub const BLACK: Self = Self { r: 0.0, g: 0.0, b: 0.0, a: 1.0 };

    /// `[r, g, b, a]`.
    #[inline]
    pub fn to_array(self) -> [f64; 4] {
        [self.r, self.g, self.b, self.a]
    }

    /// Reads `#rgb`, `#rgba`, `#rrggbb` or `#rrggbbaa`, with or without the `#`. A channel without digits is NaN.
    pub(crate) fn from_hex(text: &str) -> Self {
        probed!(super::marks::color(text));
        let (before, after) = text.split_once('#').unwrap_or((text, ""));
        let digits = before.chars().chain(after.chars());
        // Lengths and positions count UTF-16 units.
        let is_short = matches!(digits.clone().take(5).map(char::len_utf16).sum::<usize>(), 3 | 4);
        let mut units = digits.flat_map(|digit| {
            let unit = if digit.len_utf16() == 1 { digit } else { char::REPLACEMENT_CHARACTER };
            iter::repeat_n(unit, digit.len_utf16() * if is_short { 2 } else { 1 })
        });
        let pairs: [[Option<char>; 2]; 4] = std::array::from_fn(|_| [units.next(), units.next()]);
        let [r, g, b, a] = pairs.map(|pair| byte(pair) / 255.0);
        Self { r, g, b, a: if pairs[3][1].is_some() { a } else { 1.0 } }
    }

    #[inline]
    pub(crate) fn lerp(self, to: Self, t: f64) -> Self {
        shared!("a mix of two colours", "timeline.color" "timeline.dark" "particles.color");
        Self {
            r: lerp(self.r, to.r, t),
            g: lerp(self.g, to.g, t),
            b: lerp(self.b, to.b, t),
            a: lerp(self.a, to.a, t),
        }
    }

    /// Whether nothing would be drawn in this colour. An alpha of NaN is drawn.
    #[inline]
    pub(crate) fn is_clear(self) -> bool {
        self.a <= 0.0
    }
}

fn byte(pair: [Option<char>; 2]) -> f64 {
    match pair.map(|digit| digit?.to_digit(16)) {
        [Some(high), Some(low)] => f64::from(high * 16 + low),
        _ if pair[0].is_none() => f64::NAN,
        _ => js::parse_hex_prefix(&pair.into_iter().flatten().collect::<String>()),
    }
}

/// Tints one colour with another, channel by channel.
impl Mul for Color {
    type Output = Self;

    #[inline]
    fn mul(self, tint: Self) -> Self {
        shared!("the product of two colours", "draw.color" "particles.color");
        Self { r: self.r * tint.r, g: self.g * tint.g, b: self.b * tint.b, a: self.a * tint.a }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_colour_agree() {
        for text in ["#ff0088", "ff0088", "#F08", "#f08f", "#ff0088ff", "#ff00880", "ff#0088"] {
            assert_eq!(Color::from_hex(text).to_array(), [1.0, 0.0, 136.0 / 255.0, 1.0], "{text}");
        }
    }

    #[test]
    fn a_channel_is_read_as_far_as_it_has_digits() {
        let color = Color::from_hex("#fzzf0");
        assert_eq!((color.r, color.b, color.a), (15.0 / 255.0, 0.0, 1.0));
        assert!(color.g.is_nan());
    }
}
