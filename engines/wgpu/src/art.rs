//! A rig's images and fonts, decoded.

use std::fmt;
use std::sync::Arc;

use openbone_assets::image;
use openbone_runtime::scene::{self, Pixels, TextureKey};
use openbone_runtime::{Filter, Rig};
use openbone_text::Typesetter;

use crate::{AssetError, Assets, Error, mipmaps};

/// The pixels of all of a rig's images together, which take 1 GiB.
const MAX_PIXELS: usize = 1 << 28;

/// A rig's images and fonts, decoded. It needs no device, so any thread can make it.
///
/// It can be dropped once a [`Renderer`](crate::Renderer) has loaded it.
pub struct Art {
    rig: Rig,
    /// In the order of their keys. Each has its mipmaps, if its filter has any.
    pub(crate) images: Vec<(TextureKey, Vec<Pixels>)>,
    pub(crate) typesetter: Arc<Typesetter>,
    warnings: Vec<String>,
}

impl Art {
    /// Reads and decodes every image that `rig` can show, and its fonts.
    ///
    /// One that is missing or damaged gets a stand-in and a [warning](Self::warnings).
    ///
    /// # Errors
    ///
    /// One of them is [refused](Error::Refused).
    pub fn load(rig: &Rig, assets: &Assets) -> Result<Self, Error> {
        let (mut images, mut warnings, mut count) = (Vec::new(), Vec::new(), 0);
        for (key, texture) in scene::textures(rig) {
            let name = &texture.name;
            let refused = |cause| Error::Refused { kind: "image", name: name.to_string(), cause };
            let pixels = match image::load(texture, assets) {
                Ok(pixels) => pixels,
                Err(cause) if cause.is_refusal() => return Err(refused(cause)),
                Err(cause) => {
                    warnings.push(format!("image {name:?}: {cause}; drawing a placeholder"));
                    Pixels::placeholder()
                }
            };
            count += pixels.rgba.len() / 4;
            if count > MAX_PIXELS {
                let limit =
                    format!("the document's images exceed the limit of {MAX_PIXELS} pixels");
                return Err(refused(AssetError::TooLarge(limit)));
            }
            let is_single = matches!(texture.min_filter, Filter::Nearest | Filter::Linear);
            images.push((key, if is_single { vec![pixels] } else { mipmaps::levels(pixels) }));
        }
        let typesetter = Typesetter::new(rig, assets.clone());
        typesetter.load_fonts()?;
        warnings.extend(typesetter.take_warnings());
        Ok(Self { rig: rig.clone(), images, typesetter: Arc::new(typesetter), warnings })
    }

    /// The rig that it is of.
    pub fn rig(&self) -> &Rig {
        &self.rig
    }

    /// One of its images, at full size.
    pub fn image(&self, key: TextureKey) -> Option<&Pixels> {
        let index = self.images.binary_search_by_key(&key, |&(key, _)| key).ok()?;
        self.images[index].1.first()
    }

    /// Each image or font that could not be had, with the cause.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl fmt::Debug for Art {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Art")
            .field("rig", &self.rig)
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}
