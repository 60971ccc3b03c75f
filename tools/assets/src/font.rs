//! Checks TrueType and OpenType files, which a shaper then reads in place.

use read_fonts::{FontRef, TableProvider};

use crate::AssetError;

/// Checks the file that `src` named, and gives its media type.
///
/// # Errors
///
/// It is no such font, is cut short, or lacks a table that setting text needs.
pub fn check(bytes: &[u8], src: &str) -> Result<&'static str, AssetError> {
    // Both versions of WOFF state the file's length after their signature and flavour.
    let is_whole = bytes.get(8..12) == Some(&(bytes.len() as u32).to_be_bytes());
    match bytes.get(..4) {
        Some(b"wOFF") if is_whole => {
            return Err(AssetError::browser_only(src, "WOFF", "font/woff"));
        }
        Some(b"wOF2") if is_whole => {
            return Err(AssetError::browser_only(src, "WOFF2", "font/woff2"));
        }
        _ => {}
    }
    let font = FontRef::from_index(bytes, 0)
        .map_err(|_| AssetError::undecodable(src, "not a TrueType or OpenType font"))?;
    let tables = font.table_directory().table_records();
    let is_cut = tables
        .iter()
        .any(|table| u64::from(table.offset()) + u64::from(table.length()) > bytes.len() as u64);
    if is_cut {
        return Err(AssetError::undecodable(src, "the font is truncated"));
    }
    let needed = font.head().and(font.maxp()).and(font.cmap());
    needed.map_err(|error| AssetError::undecodable(src, error))?;
    Ok(if bytes.starts_with(b"OTTO") { "font/otf" } else { "font/ttf" })
}
