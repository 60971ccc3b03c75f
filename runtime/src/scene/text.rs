//! Text, laid out as far as that can be done without a font.

use std::ops::Range;

use super::Vertex;
use super::clip::{self, Outline, Pieces, Room};
use crate::handle::RigKey;
use crate::{Affine, Align, Blend, Color, DrawItem, Rig, TextStyle};

/// From one line of a text to the next, in ems.
pub const LINE_HEIGHT: f64 = 1.2;

/// Stands for the [fonts](Rig::fonts) of one rig. A host that draws several rigs keeps its own fonts by this key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FontsKey(RigKey);

impl FontsKey {
    /// The one that this rig's texts have.
    pub fn of(rig: &Rig) -> Self {
        Self(rig.0.key)
    }
}

/// A text's letters, or the outline that goes under them, for the host to set and draw.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TextLayer<'a> {
    /// All that it says. [`lines`](Self::lines) breaks and places it.
    pub content: &'a str,
    /// The font, its size, which is above 0, and its weight.
    pub style: &'a TextStyle,
    /// Whose fonts the style names.
    pub fonts: FontsKey,
    /// From the text's box, with the origin in its middle and y up, to world space.
    pub matrix: Affine,
    /// 0 for the letters. For the outline, how far it reaches beyond them, with round joins.
    pub outline_width: f64,
    /// The layer's own colour, which never changes. What is drawn is `color * tint`.
    pub color: Color,
    /// The slot's colour.
    pub tint: Color,
    /// How it is blended with what lies behind.
    pub blend: Blend,
    mask: Option<Outline<'a>>,
}

impl<'a> TextLayer<'a> {
    /// The point of each line that alignment holds in place: 0 is its left end, and 1 its right.
    pub fn anchor(&self) -> f64 {
        match self.style.align {
            Align::Left => 0.0,
            Align::Center => 0.5,
            Align::Right => 1.0,
        }
    }

    /// Each line, with the point of the box where its [anchor](Self::anchor) goes, at the middle of its em square.
    pub fn lines(&self) -> impl Iterator<Item = (&'a str, [f64; 2])> + use<'a> {
        let (x, pitch) = (self.style.width * (self.anchor() - 0.5), self.style.size * LINE_HEIGHT);
        let middle = self.content.bytes().filter(|&byte| byte == b'\n').count() as f64 / 2.0;
        let lines = self.content.split('\n').enumerate();
        lines.map(move |(index, line)| (line, [x, (middle - index as f64) * pitch]))
    }

    /// Under a mask with [`Masks::Clip`](super::Masks::Clip), the convex polygons that make up where it shows. They are in
    /// world space, and do not overlap.
    pub fn mask(&self) -> Option<impl Iterator<Item = &'a [[f32; 2]]> + use<'a>> {
        self.mask.map(Outline::polygons)
    }

    /// Gives `keep` what the [mask](Self::mask) leaves of the host's `triangles`, such as those of its glyphs.
    pub fn clip(
        &self,
        triangles: impl IntoIterator<Item = [Vertex; 3]>,
        mut keep: impl FnMut([Vertex; 3]),
    ) {
        let Some(mask) = self.mask else { return triangles.into_iter().for_each(keep) };
        let mut room = Room::default();
        for triangle in triangles {
            mask.cut(&triangle, &mut room, &mut |part| {
                let Some(part) = part else { return keep(triangle) };
                for side in part[1..].windows(2) {
                    keep(
                        [part[0], side[0], side[1]].map(|corner| clip::vertex(corner, triangle[0])),
                    );
                }
            });
        }
    }
}

/// The text layers of a scene.
#[derive(Clone, Debug, Default)]
pub(super) struct Texts {
    layers: Vec<Layer>,
    contents: String,
}

#[derive(Clone, Debug)]
struct Layer {
    content: Range<usize>,
    style: TextStyle,
    fonts: FontsKey,
    matrix: Affine,
    is_outline: bool,
    tint: Color,
    blend: Blend,
    pieces: Option<Range<usize>>,
}

impl Texts {
    pub fn clear(&mut self) {
        self.layers.clear();
        self.contents.clear();
    }

    /// Adds those of an item's layers that show, and gives their indices.
    #[inline(never)]
    pub fn add(&mut self, item: &DrawItem<'_>, pieces: Option<Range<usize>>) -> Range<usize> {
        let first = self.layers.len();
        let Some(text) = item.text() else { return first..first };
        // What a float32 holds can be multiplied a few times and stay finite.
        let is_sane = |value: &f64| (*value as f32).is_finite();
        let or_zero = |value: f64| if is_sane(&value) { value } else { 0.0 };
        let sane = |Color { r, g, b, a }| Color {
            r: or_zero(r),
            g: or_zero(g),
            b: or_zero(b),
            a: or_zero(a),
        };
        let mut style = text.style.clone();
        for value in
            [&mut style.size, &mut style.width, &mut style.height, &mut style.outline_width]
        {
            *value = or_zero(*value);
        }
        if style.size <= 0.0
            || text.content.is_empty()
            || !text.matrix.to_array().iter().all(is_sane)
        {
            return first..first;
        }
        style.weight = if is_sane(&style.weight) { style.weight } else { 400.0 };
        style.fill = sane(style.fill);
        style.outline = style.outline.filter(|_| style.outline_width > 0.0).map(sane);

        let content = self.contents.len()..self.contents.len() + text.content.len();
        self.contents.push_str(text.content);
        let (matrix, tint, blend) = (text.matrix, sane(item.color()), item.blend());
        let fonts = FontsKey(item.slot().owner);
        for (is_outline, color) in [(true, style.outline), (false, Some(style.fill))] {
            if color.is_some_and(|color| color.a * tint.a > 0.0) {
                let (content, style, pieces) = (content.clone(), style.clone(), pieces.clone());
                self.layers.push(Layer {
                    content,
                    style,
                    fonts,
                    matrix,
                    is_outline,
                    tint,
                    blend,
                    pieces,
                });
            }
        }
        first..self.layers.len()
    }

    pub fn tint(&mut self, index: usize, color: Color) {
        self.layers[index].tint = self.layers[index].tint * color;
    }

    pub fn layer<'a>(&'a self, index: usize, pieces: &'a Pieces) -> TextLayer<'a> {
        let layer @ Layer { style, .. } = &self.layers[index];
        let outline = style.outline.filter(|_| layer.is_outline);
        TextLayer {
            content: &self.contents[layer.content.clone()],
            style,
            fonts: layer.fonts,
            matrix: layer.matrix,
            outline_width: outline.map_or(0.0, |_| style.outline_width),
            color: outline.unwrap_or(style.fill),
            tint: layer.tint,
            blend: layer.blend,
            mask: layer.pieces.clone().map(|range| pieces.get(range)),
        }
    }
}
