//! Images, atlas pages and fonts: the files that a renderer loads.

use std::sync::Arc;

use super::read::Result;
use crate::format::Node;

/// An image that draw items sample.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// The position in [`Rig::textures`](crate::Rig::textures), by which a renderer can keep its own list.
    pub index: usize,
    /// The id in the document.
    pub id: Arc<str>,
    /// The name in the document.
    pub name: Arc<str>,
    /// A `data:` URL, or a path from the document's folder. Empty for the particle dot, and for an image that exists
    /// only inside an atlas page.
    pub src: Arc<str>,
    /// The width in pixels, as the document states it.
    pub width: f64,
    /// The height in pixels, as the document states it.
    pub height: f64,
    /// Where the pixels come from.
    pub kind: TextureKind,
    /// Whether the file's colours are already multiplied by their alpha.
    pub premultiplied: bool,
    /// The filter for drawing it smaller.
    pub min_filter: Filter,
    /// The filter for drawing it larger.
    pub mag_filter: Filter,
    /// What lies beyond the left and right edges.
    pub wrap_x: Wrap,
    /// What lies beyond the top and bottom edges.
    pub wrap_y: Wrap,
}

/// Where a texture's pixels come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextureKind {
    /// One of the document's images.
    Image,
    /// A page of the document's atlas.
    AtlasPage,
    /// The soft white dot of round particles, which a renderer paints with [`particle_dot_alpha`].
    ParticleDot,
}

/// How a texture is sampled between its pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest pixel.
    Nearest,
    /// A blend of the four nearest pixels.
    Linear,
    /// The nearest pixel of the nearest mipmap level.
    MipmapNearestNearest,
    /// A blend of four pixels of the nearest mipmap level.
    MipmapLinearNearest,
    /// A blend of the nearest pixels of two mipmap levels.
    MipmapNearestLinear,
    /// Trilinear filtering.
    MipmapLinearLinear,
}

impl Filter {
    const WORDS: &[(&str, Self)] = &[
        ("nearest", Self::Nearest),
        ("linear", Self::Linear),
        ("mipmap", Self::MipmapLinearLinear),
        ("mipmapNearestNearest", Self::MipmapNearestNearest),
        ("mipmapLinearNearest", Self::MipmapLinearNearest),
        ("mipmapNearestLinear", Self::MipmapNearestLinear),
        ("mipmapLinearLinear", Self::MipmapLinearLinear),
    ];

    /// Whether one level is sampled at its nearest pixel.
    pub fn is_nearest(self) -> bool {
        matches!(self, Self::Nearest | Self::MipmapNearestNearest | Self::MipmapNearestLinear)
    }
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// The edge's pixels.
    Clamp,
    /// The texture again.
    Repeat,
    /// Its mirror image.
    MirroredRepeat,
}

impl Wrap {
    const WORDS: &[(&str, Self)] =
        &[("repeat", Self::Repeat), ("mirroredRepeat", Self::MirroredRepeat)];
}

/// The alpha of the [particle dot](TextureKind::ParticleDot) at `radius`, which is 0 at its centre and 1 at its edge.
pub fn particle_dot_alpha(radius: f64) -> f64 {
    libm::pow((1.0 - (radius - 0.35) / 0.65).clamp(0.0, 1.0), 1.6)
}

impl Texture {
    pub(super) fn particle_dot(index: usize) -> Self {
        Self {
            index,
            id: "@openbone/particle-dot".into(),
            name: "particle dot".into(),
            src: "".into(),
            width: 64.0,
            height: 64.0,
            kind: TextureKind::ParticleDot,
            premultiplied: false,
            min_filter: Filter::Linear,
            mag_filter: Filter::Linear,
            wrap_x: Wrap::Clamp,
            wrap_y: Wrap::Clamp,
        }
    }

    /// Reads an image, or a page when given its `atlas`.
    pub(super) fn read(
        index: usize,
        node: Node<'_>,
        atlas: Option<Node<'_>>,
        filter: Filter,
    ) -> Result<Self> {
        let [width, height] = node.numbers_at(["width", "height"])?;
        let filter = |key| {
            atlas
                .map_or(Ok(None), |atlas| atlas.get(key).word(Filter::WORDS))
                .map(|own| own.unwrap_or(filter))
        };
        let wrap = |key| {
            atlas
                .map_or(Ok(None), |atlas| atlas.get(key).word(Wrap::WORDS))
                .map(|own| own.unwrap_or(Wrap::Clamp))
        };
        Ok(Self {
            index,
            id: node.get("id").shared_text()?,
            name: node.get("name").shared_text()?,
            src: node.get("src").shared_text()?,
            width,
            height,
            kind: if atlas.is_some() { TextureKind::AtlasPage } else { TextureKind::Image },
            premultiplied: atlas.is_some_and(|atlas| atlas.get("premultipliedAlpha").flag()),
            min_filter: filter("filterMin")?,
            mag_filter: filter("filterMag")?,
            wrap_x: wrap("wrapX")?,
            wrap_y: wrap("wrapY")?,
        })
    }

    /// The filter of textures for which the atlas names none.
    pub(super) fn default_filter(document: Node<'_>) -> Result<Filter> {
        Ok(document
            .get("textureFilter")
            .word(&[("nearest", Filter::Nearest)])?
            .unwrap_or(Filter::Linear))
    }
}

/// A font file that the document carries.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Font {
    /// The family name by which text asks for it.
    pub family: Arc<str>,
    /// A `data:` URL, or a path from the document's folder.
    pub src: Arc<str>,
    /// The CSS weight, from 100 to 900.
    pub weight: f64,
    /// Whether this is the family's italic face.
    pub italic: bool,
}

impl Font {
    pub(super) fn read(node: Node<'_>) -> Result<Self> {
        Ok(Self {
            family: node.get("family").shared_text()?,
            src: node.get("src").shared_text()?,
            weight: node.get("weight").font_weight()?,
            italic: node.get("style").text()? == "italic",
        })
    }
}
