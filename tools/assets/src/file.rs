//! Reads a file that users name, which may be a device or a stray video.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The bytes of a file, or `None` if it has more than `limit`. A file that is known to be too long is not read.
///
/// # Errors
///
/// It cannot be opened or read.
pub fn read_at_most(path: &Path, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    let Some(length) = usize::try_from(file.metadata()?.len()).ok().filter(|&it| it <= limit)
    else {
        return Ok(None);
    };
    let mut bytes = Vec::with_capacity(length);
    // A pipe or a device has no length until it is read.
    file.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= limit).then_some(bytes))
}
