//! A finished picture.

use std::borrow::Cow;
use std::ops::Range;

use crate::encode::png_of_frame;
use crate::raster::Pixel;
use crate::{Error, View};

/// A picture in 8-bit RGBA with premultiplied alpha, row by row from the top left.
#[derive(Clone, PartialEq, Eq)]
pub struct Frame {
    width: u32,
    height: u32,
    pub(crate) pixels: Vec<Pixel>,
}

impl Frame {
    pub(crate) fn filled(view: &View, color: Pixel) -> Self {
        let (width, height) = (view.width(), view.height());
        Self { width, height, pixels: vec![color; width as usize * height as usize] }
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Every pixel, premultiplied.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// Every pixel with straight alpha, as image files store it.
    pub fn to_rgba(&self) -> Vec<u8> {
        self.straight_pixels(0..self.pixels.len()).into_owned().into_flattened()
    }

    /// The pixels at `indices` of [`pixels`](Self::pixels), with straight alpha.
    pub fn straight(&self, indices: Range<usize>) -> impl Iterator<Item = [u8; 4]> {
        self.pixels[indices].iter().map(|&pixel| straight(pixel))
    }

    /// Like [`straight`](Self::straight), and faster. It copies nothing if each pixel is opaque or clear.
    pub fn straight_pixels(&self, indices: Range<usize>) -> Cow<'_, [[u8; 4]]> {
        /// How many are looked at together, without a branch for each.
        const STRETCH: usize = 32;
        let is_straight = |pixel: &Pixel| {
            let bits = u32::from_le_bytes(*pixel);
            (bits == 0) | (bits >> 24 == 255)
        };
        let pixels = &self.pixels[indices];
        let mut result = Cow::Borrowed(pixels);
        for (index, stretch) in pixels.chunks(STRETCH).enumerate() {
            if !stretch.iter().fold(true, |all, pixel| all & is_straight(pixel)) {
                let changed = &mut result.to_mut()[index * STRETCH..][..stretch.len()];
                changed.iter_mut().for_each(|pixel| *pixel = straight(*pixel));
            }
        }
        result
    }

    /// The picture as a PNG file. It is compressed on rayon's thread pool.
    pub fn to_png(&self) -> Result<Vec<u8>, Error> {
        png_of_frame(self)
    }
}

impl std::fmt::Debug for Frame {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Frame({} x {})", self.width, self.height)
    }
}

fn straight(pixel @ [r, g, b, a]: Pixel) -> [u8; 4] {
    let divide = |c: u8| ((u32::from(c) * 255 + u32::from(a) / 2) / u32::from(a)).min(255) as u8;
    match a {
        0 => [0; 4],
        255 => pixel,
        _ => [divide(r), divide(g), divide(b), a],
    }
}
