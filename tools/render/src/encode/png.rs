//! PNG and animated PNG.

use std::io::Write;

use png::chunk;

use super::image_data::compress;
use crate::{Error, Frame, View};

/// A PNG file of `width` by `height` pixels, given as RGBA with straight alpha. It is compressed on rayon's thread pool.
pub fn encode_png(width: u32, height: u32, rgba: &[u8]) -> Result<Vec<u8>, Error> {
    let (columns, rows) = (width as usize, height as usize);
    if rgba.len() as u128 != 4 * u128::from(width) * u128::from(height) {
        let cause = format!("{} bytes are not {width} x {height} pixels", rgba.len());
        return Err(Error::encode("PNG", cause));
    }
    let row = |y: usize| rgba.as_chunks().0[y * columns..][..columns].into();
    png(width, height, || compress(columns, rows, row))
}

pub(crate) fn png_of_frame(frame: &Frame) -> Result<Vec<u8>, Error> {
    png(frame.width(), frame.height(), || image_data(frame))
}

/// `pieces` is not called for an empty size.
fn png(width: u32, height: u32, pieces: impl FnOnce() -> Vec<Vec<u8>>) -> Result<Vec<u8>, Error> {
    let mut file = Vec::new();
    let written = rgba_encoder(&mut file, width, height).write_header().and_then(|mut writer| {
        pieces().into_iter().try_for_each(|piece| writer.write_chunk(chunk::IDAT, &piece))?;
        writer.finish()
    });
    written.map_err(|error| Error::encode("PNG", error))?;
    Ok(file)
}

fn image_data(frame: &Frame) -> Vec<Vec<u8>> {
    let width = frame.width() as usize;
    compress(width, frame.height() as usize, |y| frame.straight_pixels(y * width..(y + 1) * width))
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
    size: [u32; 2],
    /// The seconds of a frame, as a ratio.
    delay: [u16; 2],
    frames_left: u32,
    /// The number of the next `fcTL` or `fdAT` chunk.
    sequence: u32,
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
        // The delay is a ratio of 16-bit numbers; this one is exact for every whole rate.
        let numerator = (f64::from(u16::MAX) / fps).clamp(1.0, 1000.0).floor();
        encoder.set_animated(frames, plays).map_err(apng_error)?;
        Ok(Self {
            writer: encoder.write_header().map_err(apng_error)?,
            size: [view.width(), view.height()],
            delay: [numerator as u16, (numerator * fps).round() as u16],
            frames_left: frames,
            sequence: 0,
        })
    }

    /// Appends a frame.
    pub fn push(&mut self, frame: &Frame) -> Result<(), Error> {
        let [width, height] = self.size;
        if [frame.width(), frame.height()] != self.size {
            return Err(apng_error(format!("{frame:?} is not {width} x {height} pixels")));
        }
        self.frames_left =
            self.frames_left.checked_sub(1).ok_or_else(|| apng_error("it has all its frames"))?;
        let is_first = self.sequence == 0;
        // It lies at the origin, stays when its time is up, and replaces what is below.
        let place = [width, height, 0, 0].map(u32::to_be_bytes);
        let timing = [self.delay[0], self.delay[1], 0].map(u16::to_be_bytes);
        self.write_numbered(chunk::fcTL, &[place.as_flattened(), timing.as_flattened()].concat())?;
        for piece in image_data(frame) {
            if is_first {
                self.writer.write_chunk(chunk::IDAT, &piece).map_err(apng_error)?;
            } else {
                self.write_numbered(chunk::fdAT, &piece)?;
            }
        }
        Ok(())
    }

    fn write_numbered(&mut self, kind: chunk::ChunkType, data: &[u8]) -> Result<(), Error> {
        let data = [&self.sequence.to_be_bytes(), data].concat();
        self.sequence += 1;
        self.writer.write_chunk(kind, &data).map_err(apng_error)
    }

    /// Ends the file, which must have all its frames.
    pub fn finish(self) -> Result<(), Error> {
        if self.frames_left > 0 {
            return Err(apng_error(format!("it lacks {} of its frames", self.frames_left)));
        }
        self.writer.finish().map_err(apng_error)
    }
}

fn apng_error(error: impl ToString) -> Error {
    Error::encode("animated PNG", error)
}
