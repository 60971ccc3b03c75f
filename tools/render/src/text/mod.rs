//! Sets a text attachment as paths, laid out as on upstream's 2D canvas.

mod block;
mod fonts;
mod line;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use openbone_runtime::scene::TextLayer;
use openbone_runtime::{DrawList, Rig};

use self::block::Block;
pub(crate) use self::block::{Part, PointBudget};
use self::fonts::{Fonts, Request};
use self::line::{EM, Setter};
use crate::error::{Warnings, lock};
use crate::{Assets, Error};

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
        text: &TextLayer,
        assets: &Assets,
        warnings: &Warnings,
    ) -> Result<Arc<Block>, Error> {
        let style = text.style;
        let numbers = [style.size, style.weight, style.width, style.outline_width, text.anchor()];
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

fn lay_out(text: &TextLayer, fonts: &mut Fonts, request: &Request) -> Result<Block, Error> {
    let style = text.style;
    let scale = style.size / f64::from(EM);
    if !scale.is_normal() {
        return Ok(Block::default());
    }
    let middle = f64::from(fonts.middle(request)?) * f64::from(EM);
    let mut setter = Setter::new(fonts, request);
    for (content, [x, y]) in text.lines() {
        setter.line(content, [x / scale, y / scale - middle], text.anchor())?;
    }
    Ok(Block { scale, outline_radius: style.outline_width / scale, ..setter.finish() })
}
