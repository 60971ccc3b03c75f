//! Shapes one line of text into glyph outlines.

use harfrust::{Buffer, Direction, Font, GlyphId, Script, ShapeOptions, ShaperFont, unicode};
use read_fonts::model::glyph::outline::{DrawMemory, DrawOptions, PathSink};
use tiny_skia_path::{Path, PathBuilder};
use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};

use super::fonts::{FaceId, Fonts, Request};
use crate::Error;

/// The size that lines are shaped at.
pub(super) const EM: f32 = 1000.0;

/// A line that starts at the origin, on its baseline.
pub(super) struct Line {
    pub path: Option<Path>,
    pub advance: f32,
}

impl Line {
    pub fn shape(content: &str, fonts: &mut Fonts, request: &Request) -> Result<Self, Error> {
        // A canvas draws these as spaces.
        let content = content.trim_end_matches('\r').replace(['\t', '\r', '\x0b', '\x0c'], " ");
        let mut pen =
            Pen { builder: PathBuilder::new(), scale: 1.0, origin: [0.0; 2], advance: 0.0 };
        if !content.is_empty() {
            let bidi = ParagraphBidiInfo::new(&content, Some(Level::ltr()));
            let (levels, runs) = bidi.visual_runs(0..content.len());
            for run in runs {
                let backwards = levels[run.start].is_rtl();
                let mut pieces = split(&content[run], fonts, request)?;
                if backwards {
                    pieces.reverse();
                }
                for (face, piece) in pieces {
                    pen.write(&piece, &fonts.at_weight(face, request.weight), backwards);
                }
            }
        }
        Ok(Self { path: pen.builder.finish(), advance: pen.advance })
    }
}

/// Cuts `run` where the face or the script changes, since a shaper applies one script's rules.
fn split(run: &str, fonts: &mut Fonts, request: &Request) -> Result<Vec<(FaceId, String)>, Error> {
    let mut pieces: Vec<(FaceId, String)> = Vec::new();
    let mut script = None;
    for character in run.chars() {
        let own = unicode::script(character.into());
        let shared = matches!(own, Script::COMMON | Script::INHERITED | Script::UNKNOWN);
        let same_script = shared || script.replace(own).is_none_or(|last| last == own);
        // Accents, joiners and variation selectors are shaped with the letter that they follow.
        let attached = matches!(bidi_class(character), BidiClass::NSM | BidiClass::BN);
        let face = match pieces.last() {
            Some(&(face, _)) if attached => face,
            _ => fonts.face_for(character, request)?,
        };
        match pieces.last_mut() {
            Some((last, piece)) if *last == face && same_script => piece.push(character),
            _ => pieces.push((face, character.into())),
        }
    }
    Ok(pieces)
}

/// Collects glyphs, which come in their font's units, into one path.
struct Pen {
    builder: PathBuilder,
    scale: f32,
    origin: [f32; 2],
    advance: f32,
}

impl Pen {
    fn write(&mut self, text: &str, font: &Font, backwards: bool) {
        let mut buffer = Buffer::new();
        buffer.push_str(text);
        buffer.set_direction(if backwards {
            Direction::RightToLeft
        } else {
            Direction::LeftToRight
        });
        buffer.guess_segment_properties();
        if harfrust::shape(&ShaperFont::new(font), &mut buffer, ShapeOptions::new()).is_err() {
            return;
        }
        self.scale = EM / f32::from(font.units_per_em().max(1));
        let outlines = font.outline_glyphs();
        for (glyph, position) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
            self.origin = [
                self.advance + position.x_offset as f32 * self.scale,
                position.y_offset as f32 * self.scale,
            ];
            if let Some(outline) = outlines.get(GlyphId::new(glyph.glyph_id)) {
                // A damaged glyph leaves a gap, as in a browser.
                let _ = outline.draw(&DrawOptions::new(), DrawMemory::default(), self);
            }
            self.advance += position.x_advance as f32 * self.scale;
        }
    }

    fn place(&self, x: f32, y: f32) -> (f32, f32) {
        (self.origin[0] + x * self.scale, self.origin[1] + y * self.scale)
    }
}

impl PathSink for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.place(x, y);
        self.builder.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.place(x, y);
        self.builder.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let ((x1, y1), (x, y)) = (self.place(x1, y1), self.place(x, y));
        self.builder.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let ((x1, y1), (x2, y2), (x, y)) =
            (self.place(x1, y1), self.place(x2, y2), self.place(x, y));
        self.builder.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.builder.close();
    }
}
