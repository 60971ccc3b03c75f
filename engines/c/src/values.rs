//! The small structures that many functions share.

use std::ffi::c_char;

use openbone_runtime::{Aabb, Affine, Align, Blend, Color, InputValue, TextStyle};

use crate::arguments::{finite, start};
use crate::memory::Arena;
use crate::status::Result;

/// Takes a point (u, v) to (a u + b v + x, c u + d v + y).
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[allow(missing_docs, reason = "the formula says it")]
pub struct OboneMatrix {
    pub a: f64,
    pub b: f64,
    pub c: f64,
    pub d: f64,
    pub x: f64,
    pub y: f64,
}

impl From<Affine> for OboneMatrix {
    fn from(Affine { a, b, c, d, x, y }: Affine) -> Self {
        Self { a, b, c, d, x, y }
    }
}

impl From<OboneMatrix> for Affine {
    fn from(OboneMatrix { a, b, c, d, x, y }: OboneMatrix) -> Self {
        Self { a, b, c, d, x, y }
    }
}

/// A colour that is not premultiplied.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[allow(missing_docs, reason = "the four channels")]
pub struct OboneColor {
    pub r: f64,
    pub g: f64,
    pub b: f64,
    pub a: f64,
}

impl From<Color> for OboneColor {
    fn from(Color { r, g, b, a }: Color) -> Self {
        Self { r, g, b, a }
    }
}

impl From<OboneColor> for Color {
    fn from(OboneColor { r, g, b, a }: OboneColor) -> Self {
        Self { r, g, b, a }
    }
}

impl OboneColor {
    pub(crate) fn finite(self, name: &str) -> Result<Color> {
        for channel in [self.r, self.g, self.b, self.a] {
            finite(channel, name)?;
        }
        Ok(self.into())
    }

    pub(crate) fn or_zero(color: Option<Color>) -> Self {
        color.map(Self::from).unwrap_or_default()
    }
}

/// A rectangle along the axes. Around nothing it goes from infinity to minus infinity, and so meets no other.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[allow(missing_docs, reason = "the four sides")]
pub struct OboneRect {
    pub min_x: f64,
    pub min_y: f64,
    pub max_x: f64,
    pub max_y: f64,
}

impl From<Option<Aabb>> for OboneRect {
    fn from(aabb: Option<Aabb>) -> Self {
        let far = f64::INFINITY;
        let nothing = Aabb { min_x: far, min_y: far, max_x: -far, max_y: -far };
        let Aabb { min_x, min_y, max_x, max_y } = aabb.unwrap_or(nothing);
        Self { min_x, min_y, max_x, max_y }
    }
}

/// Points in world space.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct OboneVertices {
    /// An x and a y for each.
    pub xy: *const f32,
    /// How many points there are.
    pub count: usize,
}

impl From<&[[f32; 2]]> for OboneVertices {
    fn from(points: &[[f32; 2]]) -> Self {
        Self { xy: start(points).cast(), count: points.len() }
    }
}

/// How a premultiplied source is blended into the target, with OpenGL's factors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub enum OboneBlend {
    /// ONE, ONE_MINUS_SRC_ALPHA.
    #[default]
    Normal = 0,
    /// ONE, ONE.
    Additive = 1,
    /// DST_COLOR, ONE_MINUS_SRC_ALPHA, on an opaque target.
    Multiply = 2,
    /// ONE, ONE_MINUS_SRC_COLOR.
    Screen = 3,
}

impl From<Blend> for OboneBlend {
    fn from(blend: Blend) -> Self {
        match blend {
            Blend::Additive => Self::Additive,
            Blend::Multiply => Self::Multiply,
            Blend::Screen => Self::Screen,
            _ => Self::Normal,
        }
    }
}

/// The type of a state machine's input, or of a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
#[allow(missing_docs, reason = "the format's own words")]
pub enum OboneType {
    #[default]
    Bool = 0,
    Number = 1,
    Text = 2,
    /// Only an input is one. Its value is a bool.
    Trigger = 3,
}

/// The value of an input.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct OboneValue {
    /// Which of the two fields holds it.
    pub kind: OboneType,
    /// A number, or 0 or 1 for a bool.
    pub number: f64,
    /// A text, or else null.
    pub text: *const c_char,
}

impl OboneValue {
    pub(crate) fn new(value: &InputValue, arena: &Arena) -> Self {
        let zero = Self::default();
        match value {
            InputValue::Bool(flag) => Self { number: f64::from(*flag), ..zero },
            &InputValue::Number(number) => Self { kind: OboneType::Number, number, ..zero },
            text => Self { kind: OboneType::Text, text: arena.text(&text.to_string()), ..zero },
        }
    }
}

/// How a text is set.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct OboneTextStyle {
    /// A CSS list of families. Look among the rig's fonts first.
    pub font: *const c_char,
    /// The em, in the units of the text's box.
    pub size: f64,
    /// The CSS weight, from 100 to 900.
    pub weight: f64,
    /// The point of a line that stays in place: 0 is its left end, 0.5 its middle and 1 its right end.
    pub anchor: f64,
    /// The width of the box.
    pub width: f64,
    /// The height of the box.
    pub height: f64,
    /// The colour of the letters.
    pub fill: OboneColor,
    /// The colour of the outline, if `has_outline`.
    pub outline: OboneColor,
    /// How far the outline reaches beyond the letters.
    pub outline_width: f64,
    /// Whether there is an outline.
    pub has_outline: bool,
}

impl OboneTextStyle {
    pub(crate) fn new(style: &TextStyle, arena: &Arena) -> Self {
        let TextStyle { size, weight, width, height, outline_width, .. } = *style;
        Self {
            font: arena.text(&style.font),
            size,
            weight,
            anchor: match style.align {
                Align::Left => 0.0,
                Align::Right => 1.0,
                _ => 0.5,
            },
            width,
            height,
            fill: style.fill.into(),
            outline: OboneColor::or_zero(style.outline),
            outline_width,
            has_outline: style.outline.is_some(),
        }
    }
}

/// An index as C has it, with -1 for none. A rig's limits keep its lists far shorter than 2³¹.
pub(crate) fn index(position: impl Into<Option<usize>>) -> i32 {
    position.into().and_then(|position| position.try_into().ok()).unwrap_or(-1)
}
