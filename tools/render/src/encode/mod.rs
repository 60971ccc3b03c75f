//! Writes frames as PNG, animated PNG and GIF.

mod gif;

use std::io::Write;

pub use self::gif::GifWriter;
use crate::{Error, Frame, View};

/// A PNG file of `width` by `height` pixels, given as RGBA with straight alpha.
pub fn encode_png(width: u32, height: u32, rgba: &[u8]) -> Result<Vec<u8>, Error> {
    png_of_rows(width, height, [rgba])
}

/// Like [`encode_png`], from the same bytes in pieces. Nothing but the file is held in memory.
pub(crate) fn png_of_rows(
    width: u32,
    height: u32,
    rows: impl IntoIterator<Item = impl AsRef<[u8]>>,
) -> Result<Vec<u8>, Error> {
    const CHUNK_BYTES: usize = 1 << 20;
    let mut file = Vec::new();
    let written = rgba_encoder(&mut file, width, height).write_header().and_then(|mut writer| {
        let mut stream = writer.stream_writer_with_size(CHUNK_BYTES)?;
        rows.into_iter().try_for_each(|row| stream.write_all(row.as_ref()))?;
        stream.finish()?;
        writer.finish()
    });
    written.map_err(|error| Error::encode("PNG", error))?;
    Ok(file)
}

fn rgba_encoder<W: Write>(out: W, width: u32, height: u32) -> png::Encoder<'static, W> {
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_depth(png::BitDepth::Eight);
    encoder
}

/// Writes an animated PNG, one frame at a time and without loss.
pub struct ApngWriter<W: Write> {
    writer: png::Writer<W>,
}

impl<W: Write> ApngWriter<W> {
    /// Browsers show a frame of less than 11 ms for 100 ms.
    pub const MAX_FPS: f64 = 90.0;

    /// Starts a file that loops forever, of exactly `frames` frames of the size of `view`.
    pub fn new(out: W, view: &View, frames: u32, fps: f64) -> Result<Self, Error> {
        Self::with_plays(out, view, frames, fps, 0)
    }

    /// Like [`new`](Self::new), for a file that plays once and stays on its last frame.
    pub fn once(out: W, view: &View, frames: u32, fps: f64) -> Result<Self, Error> {
        Self::with_plays(out, view, frames, fps, 1)
    }

    fn with_plays(out: W, view: &View, frames: u32, fps: f64, plays: u32) -> Result<Self, Error> {
        if fps > Self::MAX_FPS {
            let limit = Self::MAX_FPS;
            return Err(apng_error(format!(
                "browsers show at most {limit} frames a second, not {fps}; a sequence of PNGs can have any number"
            )));
        }
        let mut encoder = rgba_encoder(out, view.width(), view.height());
        encoder.validate_sequence(true);
        // The delay is a ratio of 16-bit numbers; this one is exact for every whole rate.
        let numerator = (f64::from(u16::MAX) / fps).clamp(1.0, 1000.0).floor();
        encoder.set_animated(frames, plays).map_err(apng_error)?;
        encoder
            .set_frame_delay(numerator as u16, (numerator * fps).round() as u16)
            .map_err(apng_error)?;
        Ok(Self { writer: encoder.write_header().map_err(apng_error)? })
    }

    /// Appends a frame.
    pub fn push(&mut self, frame: &Frame) -> Result<(), Error> {
        self.writer.write_image_data(&frame.to_rgba()).map_err(apng_error)
    }

    /// Ends the file, which must have all its frames.
    pub fn finish(self) -> Result<(), Error> {
        self.writer.finish().map_err(apng_error)
    }
}

fn apng_error(error: impl ToString) -> Error {
    Error::encode("animated PNG", error)
}
