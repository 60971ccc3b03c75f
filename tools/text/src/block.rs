//! A text that has been set: each different glyph once, and the places where it stands.

use std::sync::OnceLock;

use tiny_skia_path::{LineJoin, Path, Stroke};

use crate::EM;
use crate::fonts::FaceId;

/// One of the two layers of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Goes under the fill, which hides its inner half.
    Outline,
    /// The letters.
    Fill,
}

/// A text that has been set. Lengths are in the units of [`EM`], with y up.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Block {
    /// Each different glyph that has ink.
    pub shapes: Vec<Shape>,
    /// Where they stand.
    pub glyphs: Vec<Glyph>,
    /// The units of the text's box for each of the block's.
    pub scale: f64,
    /// How far the outline reaches past the fill.
    pub outline_radius: f64,
}

/// A glyph of a font.
#[derive(Debug)]
pub struct Shape {
    /// The same for this glyph in every block of its typesetter.
    pub id: ShapeId,
    /// To be filled by the non-zero rule.
    pub fill: Path,
    outline: OnceLock<Option<Path>>,
}

/// Tells a glyph, at one weight, from the others of a typesetter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShapeId {
    pub(crate) face: FaceId,
    pub(crate) glyph: u32,
    pub(crate) weight: u64,
}

/// A shape in its place.
#[derive(Debug)]
pub struct Glyph {
    /// An index into [`Block::shapes`].
    pub shape: usize,
    /// From the centre of the text's box.
    pub at: [f64; 2],
}

impl Shape {
    pub(crate) fn new(id: ShapeId, fill: Path) -> Self {
        Self { id, fill, outline: OnceLock::new() }
    }
}

impl Block {
    /// What to fill, by the non-zero rule, for `part` of a glyph. An outline is made when it is first asked for.
    pub fn path(&self, glyph: &Glyph, part: Part) -> Option<&Path> {
        let Shape { fill, outline, .. } = &self.shapes[glyph.shape];
        let stroke = || {
            let width = 2.0 * self.outline_radius as f32;
            // The stroker's tolerance is a fixed length, which an outline of many ems would need endless curves to meet.
            let resolution = (EM / width).min(1.0);
            fill.stroke(
                &Stroke { width, line_join: LineJoin::Round, ..Stroke::default() },
                resolution,
            )
        };
        match part {
            Part::Fill => Some(fill),
            Part::Outline => outline.get_or_init(stroke).as_ref(),
        }
    }
}
