//! What the caller's render pass is like.

use wgpu::{CompareFunction, TextureFormat};

/// The attachments of the render pass that a [`Drawing`](crate::Drawing) is for. It has one colour attachment.
///
/// ```
/// # use openbone_wgpu::Target;
/// let smooth = Target { samples: 4, ..Target::new(wgpu::TextureFormat::Bgra8Unorm) };
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// That of the colour attachment's view.
    pub format: TextureFormat,
    /// What the numbers that are written to it stand for.
    pub encoding: Encoding,
    /// The sample count. With 1, the edges of shapes, masks and text are jagged.
    pub samples: u32,
    /// That of the depth or stencil attachment. Depth is never written. Masks use the stencil's highest bit, which has to
    /// start clear and is left so.
    pub depth_stencil: Option<TextureFormat>,
    /// The test of a layer's [depth](crate::Layer::z) against the attachment's.
    pub depth_compare: CompareFunction,
}

/// What the numbers that a shader writes stand for. The GPU blends those numbers.
///
/// An opaque colour looks the same in all. Where a translucent one lies over another, only `Srgb` mixes them as the
/// editor and the browser do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Encoding {
    /// Colours as image files store them.
    Srgb,
    /// Amounts of light, as a view with an sRGB or a floating-point format takes them.
    Linear,
    /// Oklab's lightness, a and b.
    Oklab,
}

impl Target {
    /// A pass with one sample a pixel and no other attachment. The encoding follows from `format`.
    pub fn new(format: TextureFormat) -> Self {
        let is_linear = format.is_srgb() || is_float(format);
        Self {
            format,
            encoding: if is_linear { Encoding::Linear } else { Encoding::Srgb },
            samples: 1,
            depth_stencil: None,
            depth_compare: CompareFunction::Always,
        }
    }

    pub(crate) fn has_stencil(&self) -> bool {
        self.depth_stencil.is_some_and(|format| format.has_stencil_aspect())
    }

    pub(crate) fn tests_depth(&self) -> bool {
        self.depth_stencil.is_some_and(|format| format.has_depth_aspect())
            && self.depth_compare != CompareFunction::Always
    }
}

pub(crate) fn is_float(format: TextureFormat) -> bool {
    use TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};
    matches!(format, Rgba16Float | Rgba32Float | Rg11b10Ufloat)
}
