//! Decodes PNG, JPEG, WebP and GIF, known by their first bytes. Sizes are checked from the header.

use std::io::Cursor;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::raster::{Image, Pixel};
use crate::{AssetError, MAX_SIDE};

/// 8192 x 8192, which is 256 MiB once decoded.
const MAX_PIXELS: u64 = 1 << 26;

enum Failure {
    TooLarge(u32, u32),
    Damaged(String),
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Damaged(error.to_string())
    }
}

/// Decodes the file that `src` named, leaving its alpha as stored.
pub(crate) fn decode(bytes: &[u8], src: &str) -> Result<Image, AssetError> {
    let decoded = match bytes {
        [0x89, b'P', b'N', b'G', ..] => decode_png(bytes),
        [0xff, 0xd8, ..] => decode_jpeg(bytes),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => decode_webp(bytes),
        [b'G', b'I', b'F', b'8', ..] => decode_gif(bytes),
        _ => Err(Failure::Damaged("not a PNG, JPEG, WebP or GIF file".to_owned())),
    };
    decoded.map_err(|failure| match failure {
        Failure::Damaged(reason) => AssetError::undecodable(src, reason),
        Failure::TooLarge(width, height) => AssetError::TooLarge(format!(
            "{width} x {height} pixels is too large: the limits are {MAX_SIDE} a side and {MAX_PIXELS} in all"
        )),
    })
}

fn check_size(width: u32, height: u32) -> Result<(), Failure> {
    if width.max(height) > MAX_SIDE || u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(Failure::TooLarge(width, height));
    }
    Ok(())
}

/// Widens grey, grey and alpha, RGB or RGBA samples to RGBA.
fn from_samples(width: u32, height: u32, samples: &[u8]) -> Result<Image, Failure> {
    let (width, height) = (width as usize, height as usize);
    let channels = samples.len().checked_div(width * height);
    let pixels: Vec<Pixel> = match channels {
        Some(1) => samples.iter().map(|&v| [v, v, v, 255]).collect(),
        Some(2) => samples.as_chunks().0.iter().map(|&[v, a]| [v, v, v, a]).collect(),
        Some(3) => samples.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, 255]).collect(),
        Some(4) => samples.as_chunks().0.to_vec(),
        _ => return Err(Failure::Damaged("it has no pixels".to_owned())),
    };
    Ok(Image { width, height, pixels })
}

fn decode_png(bytes: &[u8]) -> Result<Image, Failure> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let (width, height) = decoder.read_header_info()?.size();
    check_size(width, height)?;
    let mut reader = decoder.read_info()?;
    let mut samples = vec![0; reader.output_buffer_size().ok_or(Failure::TooLarge(width, height))?];
    let frame = reader.next_frame(&mut samples)?;
    from_samples(frame.width, frame.height, &samples[..frame.buffer_size()])
}

fn decode_jpeg(bytes: &[u8]) -> Result<Image, Failure> {
    let options = DecoderOptions::default()
        .jpeg_set_out_colorspace(ColorSpace::RGB)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(Cursor::new(bytes), options);
    decoder.decode_headers()?;
    let (width, height) =
        decoder.info().map_or((0, 0), |info| (info.width.into(), info.height.into()));
    check_size(width, height)?;
    from_samples(width, height, &decoder.decode()?)
}

fn decode_webp(bytes: &[u8]) -> Result<Image, Failure> {
    let mut decoder = image_webp::WebPDecoder::new(Cursor::new(bytes))?;
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    let mut samples =
        vec![0; decoder.output_buffer_size().ok_or(Failure::TooLarge(width, height))?];
    decoder.read_image(&mut samples)?;
    from_samples(width, height, &samples)
}

/// The first frame, in its place on the GIF's canvas.
fn decode_gif(bytes: &[u8]) -> Result<Image, Failure> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    options.check_frame_consistency(true);
    let mut decoder = options.read_info(bytes)?;
    let (width, height) = (decoder.width(), decoder.height());
    check_size(width.into(), height.into())?;
    let stride = usize::from(width) * 4;
    let mut samples = vec![0; stride * usize::from(height)];
    if let Some(frame) = decoder.read_next_frame()?.filter(|frame| frame.width > 0) {
        for (y, row) in frame.buffer.chunks_exact(usize::from(frame.width) * 4).enumerate() {
            let start = (usize::from(frame.top) + y) * stride + usize::from(frame.left) * 4;
            samples[start..][..row.len()].copy_from_slice(row);
        }
    }
    from_samples(width.into(), height.into(), &samples)
}
