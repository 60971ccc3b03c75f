//! Shapes lines of text into placed glyphs.

use std::collections::{HashMap, HashSet};

use harfrust::{Buffer, Direction, Font, GlyphId, Script, ShapeOptions, ShaperFont, unicode};
use read_fonts::model::glyph::outline::{DrawMemory, DrawOptions, PathSink};
use tiny_skia_path::{Path, PathBuilder, Transform};
use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};

use crate::block::{Block, Glyph, Shape, ShapeId};
use crate::fonts::{FaceId, Fonts, Request};
use crate::{EM, RefusedFont};

/// Fills a [`Block`] with lines.
pub(crate) struct Setter<'a> {
    fonts: &'a mut Fonts,
    request: &'a Request<'a>,
    block: Block,
    /// Each glyph's index in the block's shapes. `None` for one without ink.
    shapes: HashMap<(FaceId, u32), Option<usize>>,
    /// What [`Self::face_for_all`] has found.
    clusters: HashMap<String, Option<FaceId>>,
    /// Where the line has got to.
    advance: f64,
}

impl<'a> Setter<'a> {
    pub fn new(fonts: &'a mut Fonts, request: &'a Request<'a>) -> Self {
        let (block, shapes, clusters) = Default::default();
        Self { fonts, request, block, shapes, clusters, advance: 0.0 }
    }

    /// Adds a line, such that the point `anchor` of the way along its baseline lies at `[x, y]`.
    pub fn line(
        &mut self,
        content: &str,
        [x, y]: [f64; 2],
        anchor: f64,
    ) -> Result<(), RefusedFont> {
        // A canvas draws these as spaces.
        let content = content.trim_end_matches('\r').replace(['\t', '\r', '\x0b', '\x0c'], " ");
        if content.is_empty() {
            return Ok(());
        }
        let first = self.block.glyphs.len();
        self.advance = 0.0;
        let bidi = ParagraphBidiInfo::new(&content, Some(Level::ltr()));
        let (levels, runs) = bidi.visual_runs(0..content.len());
        for run in runs {
            let backwards = levels[run.start].is_rtl();
            let mut pieces = self.split(&content[run])?;
            if backwards {
                pieces.reverse();
            }
            pieces.iter().for_each(|(face, piece)| self.write(piece, *face, backwards));
        }
        for Glyph { at, .. } in &mut self.block.glyphs[first..] {
            *at = [at[0] - self.advance * anchor + x, at[1] + y];
        }
        Ok(())
    }

    pub fn finish(self) -> Block {
        self.block
    }

    /// Cuts `run` where the face or the script changes, since a shaper applies one script's rules.
    fn split(&mut self, run: &str) -> Result<Vec<(FaceId, String)>, RefusedFont> {
        let mut pieces: Vec<(FaceId, String)> = Vec::new();
        let (mut script, mut whole) = (None, None);
        for (at, character) in run.char_indices() {
            let own = unicode::script(character.into());
            let shared = matches!(own, Script::COMMON | Script::INHERITED | Script::UNKNOWN);
            let same_script = shared || script.replace(own).is_none_or(|last| last == own);
            if at == 0 || !is_attached(character) {
                let after = at + character.len_utf8();
                let end =
                    run[after..].find(|next| !is_attached(next)).map_or(run.len(), |n| after + n);
                whole = if end > after { self.face_for_all(&run[at..end])? } else { None };
            }
            let face = match (whole, pieces.last()) {
                (Some(face), _) => face,
                (_, Some(&(face, _))) if bidi_class(character) == BidiClass::BN => face,
                _ => self.fonts.face_for(character, self.request)?,
            };
            match pieces.last_mut() {
                Some((last, piece)) if *last == face && same_script => piece.push(character),
                _ => pieces.push((face, character.into())),
            }
        }
        Ok(pieces)
    }

    /// The face of a letter or else of one of its marks, if that can draw them all. Only the shaper knows: it may compose them.
    fn face_for_all(&mut self, cluster: &str) -> Result<Option<FaceId>, RefusedFont> {
        if let Some(&face) = self.clusters.get(cluster) {
            return Ok(face);
        }
        let (mut tried, mut found) = (HashSet::new(), None);
        for character in cluster.chars() {
            let face = self.fonts.face_for(character, self.request)?;
            let has_all =
                |shaped: Buffer| shaped.glyph_infos().iter().all(|glyph| glyph.glyph_id != 0);
            if tried.insert(face)
                && shape(&self.fonts.at_weight(face, self.request.weight), cluster, false)
                    .is_some_and(has_all)
            {
                found = Some(face);
                break;
            }
        }
        self.clusters.insert(cluster.to_owned(), found);
        Ok(found)
    }

    fn write(&mut self, text: &str, face: FaceId, backwards: bool) {
        let font = self.fonts.at_weight(face, self.request.weight);
        let Some(buffer) = shape(&font, text, backwards) else { return };
        let scale = EM / f32::from(font.units_per_em().max(1));
        let length = |units: i32| f64::from(units) * f64::from(scale);
        let Block { shapes, glyphs, .. } = &mut self.block;
        for (glyph, position) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
            let shape = self.shapes.entry((face, glyph.glyph_id)).or_insert_with(|| {
                let id =
                    ShapeId { face, glyph: glyph.glyph_id, weight: self.request.weight.to_bits() };
                shapes.push(Shape::new(id, draw(&font, glyph.glyph_id, scale)?));
                Some(shapes.len() - 1)
            });
            let at = [self.advance + length(position.x_offset), length(position.y_offset)];
            glyphs.extend(shape.map(|shape| Glyph { shape, at }));
            self.advance += length(position.x_advance);
        }
    }
}

/// Accents, joiners and variation selectors are shaped with the letter that they follow.
fn is_attached(character: char) -> bool {
    matches!(bidi_class(character), BidiClass::NSM | BidiClass::BN)
}

fn shape(font: &Font, text: &str, backwards: bool) -> Option<Buffer> {
    let mut buffer = Buffer::new();
    buffer.push_str(text);
    buffer.set_direction(if backwards { Direction::RightToLeft } else { Direction::LeftToRight });
    buffer.guess_segment_properties();
    harfrust::shape(&ShaperFont::new(font), &mut buffer, ShapeOptions::new()).ok()?;
    Some(buffer)
}

/// A damaged glyph leaves a gap, as in a browser.
fn draw(font: &Font, glyph: u32, scale: f32) -> Option<Path> {
    let mut pen = Pen(PathBuilder::new());
    let outlines = font.outline_glyphs();
    outlines
        .get(GlyphId::new(glyph))?
        .draw(&DrawOptions::new(), DrawMemory::default(), &mut pen)
        .ok()?;
    pen.0.finish()?.transform(Transform::from_scale(scale, scale))
}

struct Pen(PathBuilder);

impl PathSink for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}
