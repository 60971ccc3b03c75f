//! Unpacks WOFF and WOFF2, and checks the TrueType or OpenType font, which a shaper then reads in place.

use std::borrow::Cow;

use read_fonts::{FontRef, TableProvider};

use crate::AssetError;

/// The most bytes of a document's fonts together, once unpacked.
pub const MAX_BYTES: usize = 256 << 20;

/// A font that has what setting text needs.
#[derive(Clone)]
#[non_exhaustive]
pub struct Font<'a> {
    /// A TrueType or OpenType file.
    pub bytes: Cow<'a, [u8]>,
    /// That of the file that it came from.
    pub media_type: &'static str,
}

/// Decodes the file that `src` named. `room` is what the document's other fonts have left of [`MAX_BYTES`].
///
/// # Errors
///
/// It is no such font, is damaged, or has [more bytes](AssetError::TooLarge) than `room`.
pub fn decode<'a>(file: &'a [u8], src: &str, room: usize) -> Result<Font<'a>, AssetError> {
    let too_large = || {
        let limit = MAX_BYTES >> 20;
        AssetError::TooLarge(format!("the document's fonts exceed the limit of {limit} MiB"))
    };
    let damaged = |_| AssetError::undecodable(src, "a damaged WOFF file");
    let (bytes, media_type): (Cow<'_, [u8]>, _) = match file.get(..4) {
        Some(b"wOFF") if woff_bytes(file).ok_or_else(|| damaged(()))? > room as u64 => {
            return Err(too_large());
        }
        Some(b"wOFF") => {
            (wuff::decompress_woff1(file).map_err(drop).map_err(damaged)?.into(), "font/woff")
        }
        Some(b"wOF2") => {
            (wuff::decompress_woff2(file).map_err(drop).map_err(damaged)?.into(), "font/woff2")
        }
        Some(b"OTTO") => (file.into(), "font/otf"),
        _ => (file.into(), "font/ttf"),
    };
    if bytes.len() > room {
        return Err(too_large());
    }
    let font = FontRef::from_index(&bytes, 0)
        .map_err(|_| AssetError::undecodable(src, "not a TrueType or OpenType font"))?;
    let mut tables = font.table_directory().table_records().iter();
    if tables.any(|it| u64::from(it.offset()) + u64::from(it.length()) > bytes.len() as u64) {
        return Err(AssetError::undecodable(src, "the font is truncated"));
    }
    let needed = font.head().and(font.maxp()).and(font.cmap());
    needed.map_err(|error| AssetError::undecodable(src, error))?;
    Ok(Font { bytes, media_type })
}

/// What the tables of a WOFF file say that they unpack to. Unlike that of WOFF2, its decoder takes their word.
fn woff_bytes(file: &[u8]) -> Option<u64> {
    let count = u16::from_be_bytes(*file.get(12..)?.first_chunk()?);
    let entries = file.get(44..)?.as_chunks::<20>().0.get(..count.into())?;
    // An entry is a tag, an offset, the stored length, the unpacked length and a checksum.
    let length = |entry: &[u8; 20]| {
        let fields = entry.as_chunks().0;
        u64::from(u32::from_be_bytes(fields[2]).max(u32::from_be_bytes(fields[3])))
    };
    Some(entries.iter().map(length).sum())
}
