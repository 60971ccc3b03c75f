//! A rig's textures, each decoded when it is first drawn, and kept while there is room.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use openbone_runtime::Texture;
use openbone_runtime::scene::Pixels;

use crate::error::{Warnings, lock};
use crate::{AssetError, Assets, Error};

/// The decoded pixels that one picture may need, and that are kept between pictures: 512 MiB.
const MAX_PIXELS: usize = 1 << 27;

/// The premultiplied pixels that a picture needs, by [`Texture::index`].
pub(crate) type Needed = HashMap<usize, Arc<Pixels>>;

pub(crate) struct Textures {
    cache: Mutex<Cache>,
    placeholder: Arc<Pixels>,
}

#[derive(Default)]
struct Cache {
    /// By [`Texture::index`]. `None` for a texture that cannot be had, and has been warned of.
    images: HashMap<usize, Option<Arc<Pixels>>>,
    /// The indices that have pixels, oldest first.
    order: VecDeque<usize>,
    pixels: usize,
    refuses_placeholders: bool,
}

impl Textures {
    pub fn new() -> Self {
        Self { cache: Mutex::default(), placeholder: Arc::new(Pixels::placeholder()) }
    }

    pub fn refuse_placeholders(&mut self) {
        *lock(&self.cache) = Cache { refuses_placeholders: true, ..Cache::default() };
    }

    /// The pixels of `textures`, with a placeholder for one that cannot be had.
    pub fn needed<'a>(
        &self,
        textures: impl Iterator<Item = &'a Texture>,
        assets: &Assets,
        warnings: &Warnings,
    ) -> Result<Needed, Error> {
        let (mut needed, mut pixels, mut cache) = (Needed::new(), 0, lock(&self.cache));
        for texture in textures {
            if needed.contains_key(&texture.index) {
                continue;
            }
            let image = cache.get(texture, assets, warnings)?;
            pixels += image.as_ref().map_or(0, |image| image.rgba.len() / 4);
            if pixels > MAX_PIXELS {
                let cause = AssetError::TooLarge(format!(
                    "the images of one picture exceed the limit of {MAX_PIXELS} pixels"
                ));
                return Err(Error::Refused {
                    kind: "image",
                    name: texture.name.to_string(),
                    cause,
                });
            }
            needed.insert(texture.index, image.unwrap_or_else(|| Arc::clone(&self.placeholder)));
            cache.make_room(MAX_PIXELS);
        }
        Ok(needed)
    }
}

impl Cache {
    fn get(
        &mut self,
        texture: &Texture,
        assets: &Assets,
        warnings: &Warnings,
    ) -> Result<Option<Arc<Pixels>>, Error> {
        if let Some(known) = self.images.get(&texture.index) {
            return Ok(known.clone());
        }
        let loaded = match openbone_assets::image::load(texture, assets) {
            Err(cause) if self.refuses_placeholders && !cause.is_refusal() => {
                return Err(Error::NoImage { name: texture.name.to_string(), cause });
            }
            loaded => loaded.map(Arc::new),
        };
        let image = warnings.excuse(loaded, "image", &texture.name, "drawing a placeholder")?;
        if let Some(image) = &image {
            self.pixels += image.rgba.len() / 4;
            self.order.push_back(texture.index);
        }
        self.images.insert(texture.index, image.clone());
        Ok(image)
    }

    /// Forgets the oldest images that no picture is using, until the rest have at most `max_pixels`.
    fn make_room(&mut self, max_pixels: usize) {
        if self.pixels <= max_pixels {
            return;
        }
        self.order.retain(|index| {
            let image = self.images[index].as_ref().expect("`order` lists those with pixels");
            let stays = self.pixels <= max_pixels || Arc::strong_count(image) > 1;
            if !stays {
                self.pixels -= image.rgba.len() / 4;
                self.images.remove(index);
            }
            stays
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_images_that_are_not_in_use_make_room() {
        let image =
            |index| (index, Some(Arc::new(Pixels { width: 2, height: 2, rgba: vec![0; 16] })));
        let mut cache = Cache {
            images: (0..4).map(image).collect(),
            order: (0..4).collect(),
            pixels: 16,
            ..Cache::default()
        };
        let _in_use = cache.images[&0].clone();
        cache.make_room(8);
        assert_eq!((cache.pixels, cache.images.len()), (8, 2));
        assert_eq!(cache.order, [0, 3]);
    }
}
