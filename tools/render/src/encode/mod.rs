//! Writes frames as PNG, animated PNG and GIF.

mod gif;
mod image_data;
mod palette;
mod png;

pub use self::gif::GifWriter;
pub(crate) use self::png::png_of_frame;
pub use self::png::{ApngWriter, encode_png};
