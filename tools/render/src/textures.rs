//! A rig's textures, each decoded when it is first drawn, and kept while there is room.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use openbone_runtime::{DrawItem, DrawList, Texture, TextureKind, particle_dot_alpha};

use crate::error::{Warnings, lock};
use crate::raster::{Image, premultiply};
use crate::{AssetError, Assets, Error};

/// The decoded pixels that one picture may need, and that are kept between pictures: 512 MiB.
const MAX_PIXELS: usize = 1 << 27;
const DOT_SIDE: usize = 64;

/// The premultiplied pixels that a picture needs, by [`Texture::index`].
pub(crate) type Needed = HashMap<usize, Arc<Image>>;

pub(crate) struct Textures {
    cache: Mutex<Cache>,
    placeholder: Arc<Image>,
}

#[derive(Default)]
struct Cache {
    /// By [`Texture::index`]. `None` for a texture that cannot be had, and has been warned of.
    images: HashMap<usize, Option<Arc<Image>>>,
    /// The indices that have pixels, oldest first.
    order: VecDeque<usize>,
    pixels: usize,
    refuses_placeholders: bool,
}

impl Textures {
    pub fn new() -> Self {
        Self { cache: Mutex::default(), placeholder: Arc::new(placeholder()) }
    }

    pub fn refuse_placeholders(&mut self) {
        *lock(&self.cache) = Cache { refuses_placeholders: true, ..Cache::default() };
    }

    /// Every texture of `list`, with a placeholder for one that cannot be had.
    pub fn needed_by(
        &self,
        list: &DrawList,
        is_textured: impl Fn(&DrawItem) -> bool,
        assets: &Assets,
        warnings: &Warnings,
    ) -> Result<Needed, Error> {
        let (mut needed, mut pixels, mut cache) = (Needed::new(), 0, lock(&self.cache));
        for texture in list.iter().filter(is_textured).filter_map(|item| item.texture()) {
            if needed.contains_key(&texture.index) {
                continue;
            }
            let image = cache.get(texture, assets, warnings)?;
            pixels += image.as_ref().map_or(0, |image| image.pixels.len());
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
    ) -> Result<Option<Arc<Image>>, Error> {
        if let Some(known) = self.images.get(&texture.index) {
            return Ok(known.clone());
        }
        let loaded = match load(texture, assets) {
            Err(cause) if self.refuses_placeholders && !cause.is_refusal() => {
                return Err(Error::NoImage { name: texture.name.to_string(), cause });
            }
            loaded => loaded.map(Arc::new),
        };
        let image = warnings.excuse(loaded, "image", &texture.name, "drawing a placeholder")?;
        if let Some(image) = &image {
            self.pixels += image.pixels.len();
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
                self.pixels -= image.pixels.len();
                self.images.remove(index);
            }
            stays
        });
    }
}

fn load(texture: &Texture, assets: &Assets) -> Result<Image, AssetError> {
    if texture.kind == TextureKind::ParticleDot {
        return Ok(particle_dot());
    }
    let image = openbone_assets::image::decode(&assets.read(&texture.src)?.bytes, &texture.src)?;
    let mut pixels = bytemuck::cast_vec(image.rgba.into_boxed_slice().into_vec());
    if !texture.premultiplied {
        pixels.iter_mut().for_each(|pixel| *pixel = premultiply(*pixel));
    }
    Ok(Image { width: image.width as usize, height: image.height as usize, pixels })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_images_that_are_not_in_use_make_room() {
        let image = |index| (index, Some(Arc::new(Image::square(2, |_, _| [0; 4]))));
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
