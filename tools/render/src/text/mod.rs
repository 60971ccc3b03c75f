//! Sets a text attachment as paths, laid out as on upstream's 2D canvas.

mod block;
mod fonts;
mod line;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use openbone_runtime::{Align, DrawList, Rig, Text};

use self::block::Block;
pub(crate) use self::block::{Part, PointBudget};
use self::fonts::{Fonts, Request};
use self::line::{EM, Setter};
use crate::error::{Warnings, lock};
use crate::{Assets, Error};

/// From one baseline to the next, in ems.
const LINE_HEIGHT: f64 = 1.2;
/// The UTF-8 of all texts in one picture. Every character is shaped, whether it shows or not.
const MAX_BYTES: usize = 1 << 20;
/// What is read of a font list, which is searched again for each new character.
const MAX_FONT_LIST_CHARS: usize = 1000;
/// A counter shows a new text in every frame, so the cache starts afresh at this many texts, or at twice [`MAX_BYTES`].
const MAX_CACHED: usize = 256;

/// Refuses a picture whose texts are too long, before any is set.
pub(crate) fn check_texts(list: &DrawList) -> Result<(), Error> {
    let bytes: usize = list.iter().filter_map(|item| Some(item.text()?.content.len())).sum();
    if bytes > MAX_BYTES {
        return Err(Error::TooMuchText { limit: MAX_BYTES, unit: "bytes" });
    }
    Ok(())
}

/// The content, the font list, and the bits of every number that moves a glyph.
type Key = (String, String, [u64; 5]);

pub(crate) struct Typesetter {
    fonts: Mutex<Fonts>,
    cache: Mutex<HashMap<Key, Arc<Block>>>,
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
    ) -> Result<Arc<Block>, Error> {
        let style = text.style;
        let numbers =
            [style.size, style.weight, style.width, style.outline_width, anchor(style.align)];
        let end = style.font.char_indices().nth(MAX_FONT_LIST_CHARS);
        let families = &style.font[..end.map_or(style.font.len(), |(offset, _)| offset)];
        let key = (text.content.to_owned(), families.to_owned(), numbers.map(f64::to_bits));
        if let Some(block) = lock(&self.cache).get(&key) {
            return Ok(Arc::clone(block));
        }
        let request = Request { families, weight: style.weight, assets, warnings };
        let block = Arc::new(lay_out(text, &mut lock(&self.fonts), &request)?);
        let mut cache = lock(&self.cache);
        let bytes: usize = cache.keys().map(|(content, ..)| content.len()).sum();
        if cache.len() >= MAX_CACHED || bytes + text.content.len() > 2 * MAX_BYTES {
            cache.clear();
        }
        cache.insert(key, Arc::clone(&block));
        Ok(block)
    }
}

/// The point of a line, and of the box, that alignment brings together: 0 is left and 1 is right.
fn anchor(align: Align) -> f64 {
    match align {
        Align::Left => 0.0,
        Align::Right => 1.0,
        _ => 0.5,
    }
}

fn lay_out(text: &Text, fonts: &mut Fonts, request: &Request) -> Result<Block, Error> {
    let (style, anchor) = (text.style, anchor(text.style.align));
    let scale = style.size / f64::from(EM);
    if !(scale.is_normal() && scale > 0.0) {
        return Ok(Block::default());
    }
    let lines = text.content.split('\n');
    let middle = f64::from(fonts.middle(request)?);
    let top = (lines.clone().count() - 1) as f64 * LINE_HEIGHT / 2.0 - middle;
    let mut setter = Setter::new(fonts, request);
    for (index, content) in lines.enumerate() {
        let x = style.width * (anchor - 0.5) / scale;
        setter.line(content, [x, (top - index as f64 * LINE_HEIGHT) * f64::from(EM)], anchor)?;
    }
    Ok(Block { scale, outline_radius: style.outline_width / scale, ..setter.finish() })
}
