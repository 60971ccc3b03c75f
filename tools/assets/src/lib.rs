//! Finds and decodes the images, fonts and sounds of OpenBone documents.
//!
//! [`Assets`] has the one rule for where they may come from. Each decoder is behind a feature of its own: `images`,
//! `fonts` and `sounds`. They know a format by its contents, never by its name.
//!
//! ```no_run
//! use openbone_assets::Assets;
//!
//! let head = Assets::beside("hero.obone").read("images/head.png")?;
//! println!("{} bytes of {}", head.bytes.len(), head.media_type);
//! # Ok::<(), openbone_assets::AssetError>(())
//! ```

mod error;
mod file;
#[cfg(feature = "fonts")]
pub mod font;
#[cfg(feature = "images")]
pub mod image;
mod resolve;
#[cfg(feature = "sounds")]
pub mod sound;
mod supplied;

pub use error::AssetError;
pub use file::read_at_most;
pub use resolve::{Asset, Assets, is_data_url};

/// What a document says that an asset is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// An image, or a page of the atlas.
    Image,
    /// A font.
    Font,
    /// A sound's file.
    Sound,
}

impl Kind {
    /// `image`, `font` or `sound`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Image => "image",
            Self::Font => "font",
            Self::Sound => "sound",
        }
    }

    /// Decodes the file that `src` named as this kind, keeps nothing of it, and gives its true media type.
    ///
    /// # Errors
    ///
    /// Those of this kind's decoder.
    #[cfg(feature = "decoders")]
    pub fn check(self, bytes: &[u8], src: &str) -> Result<&'static str, AssetError> {
        match self {
            Self::Image => image::decode(bytes, src).map(|image| image.media_type),
            Self::Font => font::decode(bytes, src, font::MAX_BYTES).map(|font| font.media_type),
            Self::Sound => sound::check(bytes, src),
        }
    }
}
