//! Colouring a whole draw list.

use super::vertex::{Vertex, premultiplied};
use crate::Color;

/// A change of colour for all of a draw list. See [`Scene::add_tinted`](super::Scene::add_tinted).
///
/// Its numbers are clamped to between 0 and 1, and NaN counts as 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Tint {
    pub(super) color: Color,
    /// Its alpha is how much it covers.
    flash: Color,
}

impl Tint {
    /// Multiplies every colour by `color`, whose alpha fades each part.
    pub fn new(color: Color) -> Self {
        Self { color: clamped(color), flash: Color { a: 0.0, ..Color::BLACK } }
    }

    /// Then moves every colour but a text's towards the red, green and blue of `color`, all the way at an `amount` of 1.
    pub fn flash(self, color: Color, amount: f64) -> Self {
        Self { flash: clamped(Color { a: amount, ..color }), ..self }
    }

    pub(super) fn apply(&self, vertices: &mut [Vertex]) {
        let [kept, added] = [self.color, self.flash].map(|it| premultiplied(it).map(u32::from));
        for Vertex { light, dark, .. } in vertices {
            let alpha = product(light[3].into(), kept[3]);
            for channel in 0..3 {
                for value in [&mut light[channel], &mut dark[channel]] {
                    let tinted = product((*value).into(), kept[channel]);
                    *value =
                        ((tinted * (255 - added[3]) + added[channel] * alpha + 127) / 255) as u8;
                }
            }
            light[3] = alpha as u8;
        }
    }
}

/// Of two numbers in 255ths.
fn product(a: u32, b: u32) -> u32 {
    (a * b + 127) / 255
}

fn clamped(color: Color) -> Color {
    let [r, g, b, a] = color.to_array().map(|it| if it > 0.0 { it.min(1.0) } else { 0.0 });
    Color { r, g, b, a }
}
