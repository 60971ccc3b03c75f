//! Why a rig could not be loaded, or a part of a scene not drawn.

use openbone_text::RefusedFont;

use crate::AssetError;

/// Why a rig could not be loaded, or a part of a scene not drawn.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An asset lies outside the allowed folders or exceeds a limit.
    #[error("{kind} {name:?}: {cause}")]
    Refused {
        /// Such as `image` or `font`.
        kind: &'static str,
        /// The asset's name in the document.
        name: String,
        /// The rule that it broke.
        cause: AssetError,
    },
    /// An image is larger than the device's `max_texture_dimension_2d`.
    #[error(
        "image {name:?} is {width} x {height} pixels, and this device takes at most {limit} a side"
    )]
    TextureTooLarge {
        /// The image's name in the document.
        name: String,
        /// In pixels.
        width: u32,
        /// In pixels.
        height: u32,
        /// The longest side that the device takes.
        limit: u32,
    },
    /// The triangles need a larger buffer than the device's `max_buffer_size`.
    #[error(
        "the triangles need a buffer of more than {limit} bytes, which is the most that this device takes"
    )]
    BufferTooLarge {
        /// In bytes.
        limit: u64,
    },
    /// A text is over a limit.
    #[error("a text has more than the limit of {limit} {unit}")]
    TooMuchText {
        /// The most that is allowed.
        limit: usize,
        /// What is counted.
        unit: &'static str,
    },
    /// A scene shows an image or a text of a rig that this renderer has not [loaded](crate::Renderer::load).
    #[error(
        "the scene shows a rig that this renderer has not loaded: give its `Art` to `Renderer::load`"
    )]
    NotLoaded,
    /// A scene has a mask for a stencil buffer, and the target has none.
    #[error(
        "the scene was made with `Masks::Stencil`, and the target has no stencil buffer: use `Masks::Clip`"
    )]
    NoStencil,
}

impl From<RefusedFont> for Error {
    fn from(RefusedFont { family, cause }: RefusedFont) -> Self {
        Self::Refused { kind: "font", name: family, cause }
    }
}
