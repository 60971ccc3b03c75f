//! Sets the texts of a [scene](openbone_runtime::scene) as paths, laid out as on upstream's 2D canvas.
//!
//! The CPU renderer and the GPU renderer both draw from it, so that they choose the same fonts and places.

mod block;
mod fonts;
mod line;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use openbone_assets::{AssetError, Assets};
use openbone_runtime::Rig;
use openbone_runtime::scene::TextLayer;
pub use tiny_skia_path;

pub use self::block::{Block, Glyph, Part, Shape, ShapeId};
use self::fonts::{Fonts, Request};
use self::line::Setter;

/// The size that lines are shaped at.
pub const EM: f32 = 1000.0;
/// The most UTF-8 that a renderer should set for one picture. Every character is shaped, whether it shows or not.
pub const MAX_BYTES: usize = 1 << 20;
/// What is read of a font list, which is searched again for each new character.
const MAX_FONT_LIST_CHARS: usize = 1000;
/// A counter shows a new text in every frame, so the cache starts afresh at this many texts, or at twice [`MAX_BYTES`].
const MAX_CACHED: usize = 256;

/// One of a document's fonts lies outside the allowed folders or exceeds a limit.
#[derive(Clone, Debug, thiserror::Error)]
#[error("font {family:?}: {cause}")]
pub struct RefusedFont {
    /// Its name in the document.
    pub family: String,
    /// The rule that it broke.
    pub cause: AssetError,
}

impl Part {
    /// The one that `text` is.
    pub fn of(text: &TextLayer) -> Self {
        if text.outline_width > 0.0 { Self::Outline } else { Self::Fill }
    }
}

/// The content, the font list, and the bits of every number that moves a glyph.
type Key = (String, String, [u64; 5]);

/// Sets the texts of one rig. It keeps their fonts, and can be shared between threads.
pub struct Typesetter {
    fonts: Mutex<Fonts>,
    cache: Mutex<HashMap<Key, Arc<Block>>>,
}

impl Typesetter {
    /// Reads nothing yet: each font is loaded when it is first needed.
    pub fn new(rig: &Rig, assets: Assets) -> Self {
        Self { fonts: Mutex::new(Fonts::new(rig, assets)), cache: Mutex::default() }
    }

    /// Uses only the document's fonts and the built-in one, so that text is the same on every machine.
    pub fn ignore_installed_fonts(&mut self) {
        lock(&self.fonts).ignore_installed();
    }

    /// Loads all of the document's fonts now.
    pub fn load_fonts(&self) -> Result<(), RefusedFont> {
        lock(&self.fonts).load_all()
    }

    /// The fonts that could not be had, and the characters that none has, since the last call. Each is told once.
    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.fonts).warnings)
    }

    /// Chooses fonts for `text`, shapes its lines and places them in its box.
    pub fn set(&self, text: &TextLayer) -> Result<Arc<Block>, RefusedFont> {
        let style = text.style;
        let numbers = [style.size, style.weight, style.width, style.outline_width, text.anchor()];
        let end = style.font.char_indices().nth(MAX_FONT_LIST_CHARS);
        let families = &style.font[..end.map_or(style.font.len(), |(offset, _)| offset)];
        let key = (text.content.to_owned(), families.to_owned(), numbers.map(f64::to_bits));
        if let Some(block) = lock(&self.cache).get(&key) {
            return Ok(Arc::clone(block));
        }
        let request = Request { families, weight: style.weight };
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

fn lay_out(text: &TextLayer, fonts: &mut Fonts, request: &Request) -> Result<Block, RefusedFont> {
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

/// Locks a cache, which a panic on another thread cannot leave in a wrong state.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
