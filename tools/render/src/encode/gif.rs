//! Animated GIF: a palette for each frame, and only the pixels that changed.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;

use color_quant::NeuQuant;
use gif::{DisposalMethod, Encoder, Repeat};
use rayon::prelude::*;

use crate::{ApngWriter, Error, Frame, View};

/// The size of a palette, less the entry that stands for transparency.
const COLORS: usize = 255;
/// Bayer's matrix. Ordered dithering hides banding and, unlike error diffusion, does not crawl.
const DITHER: [[i8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// A colour, or `None` to let what is below show.
type Dot = Option<[u8; 3]>;

/// Writes a GIF, one frame at a time. Alpha becomes all or nothing.
pub struct GifWriter<W: Write> {
    encoder: Encoder<W>,
    size: [u16; 2],
    fps: f64,
    opaque: bool,
    /// The previous frame of an opaque animation, less the pixels that its palette served badly.
    /// Those are written again, or whatever moved would leave a trail.
    settled: Vec<Dot>,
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
        Ok(Self { encoder, size, fps, opaque, settled: Vec::new(), count: 0 })
    }

    /// Appends a frame.
    pub fn push(&mut self, frame: &Frame) -> Result<(), Error> {
        let [width, height] = self.size;
        if [frame.width(), frame.height()] != self.size.map(u32::from) {
            return Err(gif_error(format!("{frame:?} is not {width} x {height} pixels")));
        }
        let pixels = frame.straight(0..frame.pixels().len());
        let mut dots: Vec<Dot> =
            pixels.map(|[r, g, b, a]| (a >= 128).then_some([r, g, b])).collect();
        let wanted = dots.clone();
        dots.iter_mut()
            .zip(&self.settled)
            .filter(|(dot, settled)| *dot == *settled)
            .for_each(|(dot, _)| *dot = None);
        let (mut palette, indices) = exact(&dots).unwrap_or_else(|| quantised(&dots, width.into()));
        palette.resize((COLORS + 1) * 3, 0);
        if self.opaque {
            let shown = |index: u8| {
                (usize::from(index) < COLORS).then(|| palette.as_chunks().0[usize::from(index)])
            };
            let pairs = wanted.into_iter().zip(&indices);
            self.settled = pairs
                .map(|(dot, &index)| dot.filter(|&color| is_near(color, shown(index))))
                .collect();
        }
        let mut encoded =
            gif::Frame::from_palette_pixels(width, height, indices, palette, Some(COLORS as u8));
        encoded.dispose =
            if self.opaque { DisposalMethod::Keep } else { DisposalMethod::Background };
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

/// Whether `shown` will do for `color`. A pixel that was left alone did already.
fn is_near(color: [u8; 3], shown: Dot) -> bool {
    const TOLERANCE: u8 = 8;
    shown.is_none_or(|shown| (0..3).all(|c| color[c].abs_diff(shown[c]) <= TOLERANCE))
}

/// The palette and indices of a frame whose colours all fit.
fn exact(dots: &[Dot]) -> Option<(Vec<u8>, Vec<u8>)> {
    let mut colors = BTreeSet::new();
    for &color in dots.iter().flatten() {
        if colors.insert(color) && colors.len() > COLORS {
            return None;
        }
    }
    let colors: Vec<[u8; 3]> = colors.into_iter().collect();
    let index =
        |dot: &Dot| dot.and_then(|color| colors.binary_search(&color).ok()).unwrap_or(COLORS) as u8;
    Some((colors.concat(), dots.iter().map(index).collect()))
}

fn quantised(dots: &[Dot], width: usize) -> (Vec<u8>, Vec<u8>) {
    /// About how many pixels the quantiser learns from.
    const SAMPLES: usize = 40_000;
    const BAND_ROWS: usize = 32;
    let mut visible: Vec<u8> =
        dots.iter().flatten().flat_map(|&[r, g, b]| [r, g, b, 255]).collect();
    if visible.len() / 4 < SAMPLES {
        visible = visible.repeat(SAMPLES * 4 / visible.len());
    }
    let quantiser =
        NeuQuant::new((visible.len() / 4 / SAMPLES).clamp(1, 30) as i32, COLORS, &visible);
    let bands = dots.par_chunks(width * BAND_ROWS).flat_map_iter(|band| {
        let mut known = HashMap::new();
        let quantiser = &quantiser;
        band.iter().enumerate().map(move |(i, dot)| {
            let Some(color) = dot else { return COLORS as u8 };
            let nudge = DITHER[i / width % 4][i % width % 4] / 2 - 4;
            let [r, g, b] = color.map(|channel| channel.saturating_add_signed(nudge));
            *known.entry([r, g, b]).or_insert_with(|| quantiser.index_of(&[r, g, b, 255]) as u8)
        })
    });
    (quantiser.color_map_rgb(), bands.collect())
}

fn gif_error(cause: impl ToString) -> Error {
    Error::encode("GIF", cause)
}
