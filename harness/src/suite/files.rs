//! Reads files and folders, with errors that name them.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use openbone_assets::read_at_most;
use openbone_words::printable;

/// A file or folder that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct FileError {
    /// The file or folder.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: String,
}

impl FileError {
    /// An error that names its file.
    pub fn new(path: impl Into<PathBuf>, cause: impl ToString) -> Self {
        Self { path: path.into(), cause: cause.to_string() }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&format!("{}: {}", self.path.display(), self.cause)))
    }
}

/// Reads a file that is no larger than any input can be, so that a device or a stray video is not read to its end.
pub fn read_file(path: &Path) -> Result<Vec<u8>, FileError> {
    read_at_most(path, 1 << 30)
        .map_err(|error| FileError::new(path, error))?
        .ok_or_else(|| FileError::new(path, "over the limit of 1 GB for a file"))
}

/// What a folder holds, in order, without hidden files such as the `._name` that macOS leaves.
pub(super) fn entries(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let list =
        || fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>();
    let mut paths = list().map_err(|error| FileError::new(folder, error))?;
    paths.retain(|path| {
        path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
    });
    paths.sort();
    Ok(paths)
}

/// The lines of a list, however an editor ends them.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}
