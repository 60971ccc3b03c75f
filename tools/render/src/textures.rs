//! A rig's textures, each decoded when it is first drawn.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use openbone_runtime::{Rig, Texture, TextureKind, particle_dot_alpha};

use crate::error::Warnings;
use crate::raster::{Image, premultiply};
use crate::{AssetError, Assets, Error, image};

/// 2 GiB of decoded pixels. A small document can name one huge file many times.
const MAX_TOTAL_PIXELS: usize = 1 << 29;
const DOT_SIDE: usize = 64;

pub(crate) struct Textures {
    /// By [`Texture::index`].
    images: Vec<OnceLock<Result<Image, AssetError>>>,
    total_pixels: AtomicUsize,
    placeholder: Image,
}

impl Textures {
    pub fn new(rig: &Rig) -> Self {
        let images = rig.textures().iter().map(|_| OnceLock::new()).collect();
        Self { images, total_pixels: AtomicUsize::new(0), placeholder: placeholder() }
    }

    /// The texture's premultiplied pixels, or a placeholder if they cannot be had.
    pub fn get(
        &self,
        texture: &Texture,
        assets: &Assets,
        warnings: &Warnings,
    ) -> Result<&Image, Error> {
        let Some(cell) = self.images.get(texture.index) else { return Ok(&self.placeholder) };
        let mut first = false;
        let loaded = cell.get_or_init(|| {
            first = true;
            self.load(texture, assets)
        });
        match loaded {
            Ok(image) => Ok(image),
            Err(error) if first || error.is_refusal() => {
                warnings.excuse::<()>(
                    Err(error.clone()),
                    "image",
                    &texture.name,
                    "drawing a placeholder",
                )?;
                Ok(&self.placeholder)
            }
            Err(_) => Ok(&self.placeholder),
        }
    }

    fn load(&self, texture: &Texture, assets: &Assets) -> Result<Image, AssetError> {
        if texture.kind == TextureKind::ParticleDot {
            return Ok(particle_dot());
        }
        let mut image = image::decode(&assets.read(&texture.src)?.bytes, &texture.src)?;
        if self.total_pixels.fetch_add(image.pixels.len(), Ordering::Relaxed) + image.pixels.len()
            > MAX_TOTAL_PIXELS
        {
            let message = format!("the document's images exceed {MAX_TOTAL_PIXELS} pixels in all");
            return Err(AssetError::TooLarge(message));
        }
        if !texture.premultiplied {
            image.pixels.iter_mut().for_each(|pixel| *pixel = premultiply(*pixel));
        }
        Ok(image)
    }
}

fn particle_dot() -> Image {
    Image::square(DOT_SIDE, |x, y| {
        let [x, y] = [x, y].map(|v| (v as f64 + 0.5) / DOT_SIDE as f64 * 2.0 - 1.0);
        [(particle_dot_alpha((x * x + y * y).sqrt()) * 255.0).round() as u8; 4]
    })
}

/// A framed magenta chequerboard, translucent so that a missing backdrop does not hide the other parts.
fn placeholder() -> Image {
    Image::square(128, |x, y| {
        let alpha = if (x / 16 + y / 16).is_multiple_of(2) { 90 } else { 40 };
        let inside = (2..126).contains(&x) && (2..126).contains(&y);
        if inside { premultiply([255, 0, 255, alpha]) } else { [96, 0, 96, 255] }
    })
}
