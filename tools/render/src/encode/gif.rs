//! Animated GIF: a palette for each frame, and only the pixels that changed.

use std::io::Write;

use gif::{DisposalMethod, Encoder, Repeat};
use rayon::prelude::*;

use super::palette::{COLORS, Palette, Rgb};
use crate::{ApngWriter, Error, Frame, View};

/// The rows that a thread takes at a time. They hold the dither's pattern whole.
const BAND_ROWS: usize = 32;
/// Bayer's matrix. Ordered dithering hides banding and, unlike error diffusion, does not crawl.
const DITHER: [[i8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// A colour as the little-endian word of its red, green, blue and 255, or else [`CLEAR`].
type Dot = u32;
/// Lets what is below show.
const CLEAR: Dot = 0;

/// Writes a GIF, one frame at a time. Alpha becomes all or nothing.
pub struct GifWriter<W: Write> {
    encoder: Encoder<W>,
    size: [u16; 2],
    fps: f64,
    screen: Screen,
    count: u32,
}

impl<W: Write> GifWriter<W> {
    /// Browsers slow a GIF down whose frames last less than 2/100 s.
    pub const MAX_FPS: f64 = 50.0;

    /// The most pixels of a frame: 4096 x 4096. Choosing its palette takes several copies of it.
    pub const MAX_PIXELS: u32 = 1 << 24;

    /// Starts a file that loops forever, of the size of `view`. `opaque` promises that no frame has a transparent
    /// pixel, which lets each store only its changes.
    pub fn new(out: W, view: &View, fps: f64, opaque: bool) -> Result<Self, Error> {
        let mut writer = Self::once(out, view, fps, opaque)?;
        writer.encoder.set_repeat(Repeat::Infinite).map_err(gif_error)?;
        Ok(writer)
    }

    /// Like [`new`](Self::new), for a file that plays once and stays on its last frame.
    pub fn once(out: W, view: &View, fps: f64, opaque: bool) -> Result<Self, Error> {
        if fps > Self::MAX_FPS {
            let limit = Self::MAX_FPS;
            return Err(gif_error(format!(
                "it shows at most {limit} frames a second, not {fps}; an APNG shows {}, and a sequence of PNGs any number",
                ApngWriter::<W>::MAX_FPS
            )));
        }
        if view.width() * view.height() > Self::MAX_PIXELS {
            let (width, height, limit) = (view.width(), view.height(), Self::MAX_PIXELS);
            return Err(gif_error(format!(
                "{width} x {height} pixels are more than its limit of {limit}; choose a smaller size, or an APNG"
            )));
        }
        let size @ [width, height] = [view.width() as u16, view.height() as u16];
        let encoder = Encoder::new(out, width, height, &[]).map_err(gif_error)?;
        let settled = vec![CLEAR; usize::from(width) * usize::from(height)];
        let screen = Screen { width: width.into(), opaque, settled };
        Ok(Self { encoder, size, fps, screen, count: 0 })
    }

    /// Appends a frame.
    pub fn push(&mut self, frame: &Frame) -> Result<(), Error> {
        let [width, height] = self.size;
        if [frame.width(), frame.height()] != self.size.map(u32::from) {
            return Err(gif_error(format!("{frame:?} is not {width} x {height} pixels")));
        }
        let (indices, palette) = self.screen.show(frame);
        let mut encoded =
            gif::Frame::from_palette_pixels(width, height, indices, palette, Some(COLORS as u8));
        encoded.dispose =
            if self.screen.opaque { DisposalMethod::Keep } else { DisposalMethod::Background };
        // Rounding the running time, not each delay, keeps the whole at its true length.
        let centiseconds = |frames: u32| (f64::from(frames) * 100.0 / self.fps).round();
        encoded.delay = (centiseconds(self.count + 1) - centiseconds(self.count)) as u16;
        self.count += 1;
        self.encoder.write_frame(&encoded).map_err(gif_error)
    }

    /// Ends the file.
    pub fn finish(self) -> Result<(), Error> {
        self.encoder.into_inner().map_err(gif_error)?.flush().map_err(gif_error)
    }
}

/// What a viewer shows so far.
struct Screen {
    width: usize,
    opaque: bool,
    /// The previous frame of an opaque animation, less the pixels that its palette served badly.
    /// Those are written again, or whatever moved would leave a trail. For any other it stays clear.
    settled: Vec<Dot>,
}

impl Screen {
    /// The indices and the palette that bring it to `frame`.
    fn show(&mut self, frame: &Frame) -> (Vec<u8>, Vec<u8>) {
        let dots = self.changes(frame);
        let palette = Palette::choose(&colors(&dots));
        let indices = self.draw(&dots, &palette);
        let mut palette = palette.colors.into_flattened();
        palette.resize((COLORS + 1) * 3, 0);
        (indices, palette)
    }

    /// The pixels that have to be written.
    fn changes(&self, frame: &Frame) -> Vec<Dot> {
        let pixels = frame.straight_pixels(0..self.settled.len());
        let change = |(&pixel, &settled): (&[u8; 4], &Dot)| {
            let bits = u32::from_le_bytes(pixel);
            let dot = bits | 255 << 24;
            if bits >> 24 >= 128 && dot != settled { dot } else { CLEAR }
        };
        pixels.iter().zip(&self.settled).map(change).collect()
    }

    /// The entry of the palette for each dot. Notes which of them have settled.
    fn draw(&mut self, dots: &[Dot], palette: &Palette) -> Vec<u8> {
        let (width, opaque) = (self.width, self.opaque);
        let (mut indices, band) = (vec![COLORS as u8; dots.len()], width * BAND_ROWS);
        let bands = (
            dots.par_chunks(band),
            indices.par_chunks_mut(band),
            self.settled.par_chunks_mut(band),
        );
        bands.into_par_iter().for_each_init(
            || palette.finder(),
            |finder, (dots, indices, settled)| {
                for (y, row) in dots.chunks(width).enumerate() {
                    let nudges =
                        DITHER[y % 4].map(|it| if palette.is_exact { 0 } else { it / 2 - 4 });
                    for (x, &dot) in row.iter().enumerate().filter(|(_, dot)| **dot != CLEAR) {
                        let nudged = color(dot).map(|it| it.saturating_add_signed(nudges[x % 4]));
                        let (at, index) = (y * width + x, finder.index_of(nudged));
                        indices[at] = index;
                        let stays =
                            opaque && is_near(color(dot), palette.colors[usize::from(index)]);
                        settled[at] = if stays { dot } else { CLEAR };
                    }
                }
            },
        );
        indices
    }
}

fn color(dot: Dot) -> Rgb {
    let [r, g, b, _] = dot.to_le_bytes();
    [r, g, b]
}

fn colors(dots: &[Dot]) -> Vec<Rgb> {
    dots.iter().filter(|&&dot| dot != CLEAR).map(|&dot| color(dot)).collect()
}

/// Whether `shown` will do for `color`.
fn is_near(color: Rgb, shown: Rgb) -> bool {
    const TOLERANCE: u8 = 8;
    (0..3).all(|c| color[c].abs_diff(shown[c]) <= TOLERANCE)
}

fn gif_error(cause: impl ToString) -> Error {
    Error::encode("GIF", cause)
}
