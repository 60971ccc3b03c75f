//! Decodes PNG, JPEG, WebP, BMP and the first frame of a GIF.

use std::io::Cursor;

use ::image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use imagesize::{Compression, ImageType};
use openbone_runtime::scene::Pixels;
use openbone_runtime::{Texture, TextureKind};

use crate::{AssetError, Assets};

/// The longest side of an image, in pixels.
pub const MAX_SIDE: u32 = 16_384;
/// The most pixels of an image: 8192 x 8192, which is 256 MiB once decoded.
pub const MAX_PIXELS: u64 = 1 << 26;

/// A decoded image of at least one pixel.
#[derive(Clone)]
#[non_exhaustive]
pub struct Image {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Four bytes a pixel, row by row from the top left, with alpha as the file stores it.
    pub rgba: Vec<u8>,
    /// That of the file's format.
    pub media_type: &'static str,
}

/// The pixels of one of a rig's [textures](openbone_runtime::scene::textures), premultiplied and ready to upload.
///
/// # Errors
///
/// Those of [`Assets::read`] and [`decode`]. [`Pixels::placeholder`] can stand in.
pub fn load(texture: &Texture, assets: &Assets) -> Result<Pixels, AssetError> {
    if texture.kind == TextureKind::ParticleDot {
        return Ok(Pixels::particle_dot());
    }
    let Image { width, height, mut rgba, .. } =
        decode(&assets.read(&texture.src)?.bytes, &texture.src)?;
    if !texture.premultiplied {
        for [r, g, b, a] in rgba.as_chunks_mut().0 {
            let scaled = |channel: u8| ((u16::from(channel) * u16::from(*a) + 127) / 255) as u8;
            (*r, *g, *b) = (scaled(*r), scaled(*g), scaled(*b));
        }
    }
    Ok(Pixels { width, height, rgba })
}

/// Decodes the file that `src` named, turned upright as a browser shows it.
///
/// # Errors
///
/// It is damaged, is no such image, or has a header that says that it is [too large](AssetError::TooLarge).
pub fn decode(bytes: &[u8], src: &str) -> Result<Image, AssetError> {
    let Some(format) = ::image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled)
    else {
        return Err(what_else(bytes, src));
    };
    let damaged = |error: ImageError| AssetError::undecodable(src, error);
    let reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > MAX_SIDE || u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(AssetError::TooLarge(format!(
            "{width} x {height} pixels is too large: the limits are {MAX_SIDE} a side and {MAX_PIXELS} in all"
        )));
    }
    if width.min(height) == 0 {
        return Err(AssetError::undecodable(src, "it has no pixels"));
    }
    let orientation = decoder.orientation().ok().filter(|_| format == ImageFormat::Jpeg);
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    orientation.into_iter().for_each(|orientation| image.apply_orientation(orientation));
    let (width, height, media_type) = (image.width(), image.height(), format.to_mime_type());
    Ok(Image { width, height, rgba: image.into_rgba8().into_raw(), media_type })
}

fn what_else(bytes: &[u8], src: &str) -> AssetError {
    let is_avif = matches!(imagesize::image_type(bytes), Ok(ImageType::Heif(Compression::Av1)));
    if is_avif && imagesize::blob_size(bytes).is_ok() {
        AssetError::browser_only(src, "AVIF", "image/avif")
    } else if is_svg(bytes) {
        AssetError::browser_only(src, "SVG", "image/svg+xml")
    } else if let Some(pointer) = AssetError::lfs_pointer(bytes, src) {
        pointer
    } else {
        AssetError::undecodable(src, "not a PNG, JPEG, WebP, GIF or BMP file")
    }
}

fn is_svg(bytes: &[u8]) -> bool {
    let options =
        roxmltree::ParsingOptions { allow_dtd: true, nodes_limit: 1_000_000, ..Default::default() };
    let Ok(text) = openbone_runtime::decode_text(bytes) else { return false };
    roxmltree::Document::parse_with_options(&text, options)
        .is_ok_and(|xml| xml.root_element().has_tag_name(("http://www.w3.org/2000/svg", "svg")))
}
