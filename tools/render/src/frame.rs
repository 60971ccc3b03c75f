//! A finished picture.

use std::ops::Range;

use crate::encode::png_of_rows;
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
        self.straight(0..self.pixels.len()).collect::<Vec<_>>().into_flattened()
    }

    /// The pixels at `indices` of [`pixels`](Self::pixels), with straight alpha.
    pub fn straight(&self, indices: Range<usize>) -> impl Iterator<Item = [u8; 4]> {
        self.pixels[indices].iter().map(|&pixel| straight(pixel))
    }

    /// The picture as a PNG file.
    pub fn to_png(&self) -> Result<Vec<u8>, Error> {
        let row =
            |row: &[Pixel]| Vec::from_iter(row.iter().copied().map(straight)).into_flattened();
        png_of_rows(self.width, self.height, self.pixels.chunks(self.width as usize).map(row))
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
