//! Sets a text attachment as paths, laid out as on upstream's 2D canvas.

mod fonts;
mod line;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use openbone_runtime::{Align, Rig, Text};
use tiny_skia_path::{LineJoin, Path, PathBuilder, Stroke, Transform};

use self::fonts::{Fonts, Request};
use self::line::{EM, Line};
use crate::error::{Warnings, lock};
use crate::{Assets, Error};

/// From one baseline to the next, in ems.
const LINE_HEIGHT: f32 = 1.2;
/// A counter shows a new text in every frame, so the cache starts afresh at this size.
const MAX_CACHED: usize = 256;

/// A text in the space of its box: the origin at the centre, y up, in skeleton units.
pub(crate) struct Glyphs {
    pub fill: Option<Path>,
    /// Goes under the fill, which hides its inner half.
    pub outline: Option<Path>,
}

/// The content, the font list, and the bits of every number that moves a glyph.
type Key = (String, String, [u64; 5]);

pub(crate) struct Typesetter {
    fonts: Mutex<Fonts>,
    cache: Mutex<HashMap<Key, Arc<Glyphs>>>,
}

impl Typesetter {
    pub fn new(rig: &Rig) -> Self {
        Self { fonts: Mutex::new(Fonts::new(rig)), cache: Mutex::default() }
    }

    pub fn ignore_installed_fonts(&mut self) {
        lock(&self.fonts).ignore_installed();
    }

    pub fn set(
        &self,
        text: &Text,
        assets: &Assets,
        warnings: &Warnings,
    ) -> Result<Arc<Glyphs>, Error> {
        let style = text.style;
        let numbers = [
            style.size,
            style.weight,
            style.width,
            style.outline_width,
            anchor(style.align).into(),
        ];
        let key = (text.content.to_owned(), style.font.to_string(), numbers.map(f64::to_bits));
        if let Some(glyphs) = lock(&self.cache).get(&key) {
            return Ok(Arc::clone(glyphs));
        }
        let request = Request { families: &style.font, weight: style.weight, assets, warnings };
        let glyphs = Arc::new(lay_out(text, &mut lock(&self.fonts), &request)?);
        let mut cache = lock(&self.cache);
        if cache.len() >= MAX_CACHED {
            cache.clear();
        }
        cache.insert(key, Arc::clone(&glyphs));
        Ok(glyphs)
    }
}

/// The point of a line, and of the box, that alignment brings together: 0 is left and 1 is right.
fn anchor(align: Align) -> f32 {
    match align {
        Align::Left => 0.0,
        Align::Right => 1.0,
        _ => 0.5,
    }
}

fn lay_out(text: &Text, fonts: &mut Fonts, request: &Request) -> Result<Glyphs, Error> {
    let (style, anchor) = (text.style, anchor(text.style.align));
    let scale = style.size as f32 / EM;
    if !(scale.is_normal() && scale > 0.0) {
        return Ok(Glyphs { fill: None, outline: None });
    }
    let lines = text.content.split('\n');
    let top = (lines.clone().count() - 1) as f32 * LINE_HEIGHT / 2.0 - fonts.middle(request)?;
    let mut block = PathBuilder::new();
    for (index, content) in lines.enumerate() {
        let Line { path, advance } = Line::shape(content, fonts, request)?;
        let place =
            Transform::from_translate(-advance * anchor, (top - index as f32 * LINE_HEIGHT) * EM);
        if let Some(path) = path.and_then(|path| path.transform(place)) {
            block.push_path(&path);
        }
    }
    let fill = block.finish();
    let pen = Stroke {
        width: 2.0 * style.outline_width as f32 / scale,
        line_join: LineJoin::Round,
        ..Stroke::default()
    };
    let outline = fill.as_ref().filter(|_| pen.width > 0.0).and_then(|fill| fill.stroke(&pen, 1.0));
    let into_box =
        Transform::from_row(scale, 0.0, 0.0, scale, style.width as f32 * (anchor - 0.5), 0.0);
    let [fill, outline] = [fill, outline].map(|path| path?.transform(into_box));
    Ok(Glyphs { fill, outline })
}
