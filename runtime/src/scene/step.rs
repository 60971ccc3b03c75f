//! What a renderer does with a scene's buffers.

use std::ops::Range;

use super::{TextLayer, TextureKey};
use crate::Blend;

/// One thing for a renderer to do. The ranges are of the scene's [indices](super::Scene::indices), and never empty.
#[derive(Clone, Debug)]
pub enum Step<'a> {
    /// Draw triangles.
    Draw(Batch),
    /// Set and draw a text's outline or its letters.
    Text(TextLayer<'a>),
    /// Set the stencil under these triangles, and paint nothing. Until the next `Unmask`, draw only where it is set.
    ///
    /// Masks do not nest, and a scene with [`Masks::Clip`](super::Masks::Clip) has none.
    Mask(Range<u32>),
    /// Clear the stencil, which is set only under these triangles, and draw everywhere again.
    Unmask(Range<u32>),
}

/// The triangles of one draw call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Batch {
    /// A range of the scene's [indices](super::Scene::indices).
    pub indices: Range<u32>,
    /// What the vertices sample. Without one, every texel is opaque white.
    pub texture: Option<TextureKey>,
    /// How they are blended with what lies behind.
    pub blend: Blend,
}

/// A [`Step`] that borrows nothing.
#[derive(Clone, Debug)]
pub(super) enum Stored {
    Draw(Batch),
    Text(usize),
    Mask(Range<u32>),
    Unmask(Range<u32>),
}
