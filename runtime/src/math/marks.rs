//! The [markers](crate::hooks) of colours, and what the markers of other folders share.

use crate::Affine;

pub(super) fn color(text: &str) {
    let digits = text.strip_prefix('#').unwrap_or(text);
    let is_hex = digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    rule!("document.color");
    rule!("document.color", if !digits.bytes().all(|digit| digit.eq_ignore_ascii_case(&b'f')));
    rule!("document.color", if digits.len() == 3);
    rule!("document.color", if digits.len() == 4);
    rule!("document.color", if digits.len() == 6);
    rule!("document.color", if digits.len() == 8 && !digits.ends_with("ff"));
    rule!("document.color", if digits.len() == text.len());
    rule!("document.color", if digits.bytes().any(|digit| digit.is_ascii_uppercase()));
    rule!("document.color", degenerate if !is_hex || ![3, 4, 6, 8].contains(&digits.len()));
}

/// One marker for wherever the length of a step shows, so that a wrong clock has one cause.
pub(crate) fn time_shows() {
    rule!("frame.order");
}

impl Affine {
    pub(crate) fn is_finite(&self) -> bool {
        self.to_array().iter().all(|part| part.is_finite())
    }

    pub(crate) fn is_mirrored(&self) -> bool {
        self.determinant() < 0.0
    }

    pub(crate) fn is_turned(&self) -> bool {
        self.b.abs() + self.c.abs() > 1e-9 || self.a < 0.0 || self.d < 0.0
    }

    pub(crate) fn is_scaled(&self) -> bool {
        let squares = [self.a * self.a + self.c * self.c, self.b * self.b + self.d * self.d];
        squares.iter().any(|square| (square - 1.0).abs() > 1e-9)
    }

    pub(crate) fn is_sheared(&self) -> bool {
        (self.a * self.b + self.c * self.d).abs() > 1e-9
    }
}
