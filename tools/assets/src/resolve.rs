//! Turns the `src` of an image, font or sound into bytes, without leaving the allowed folders.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use data_url::DataUrl;

use crate::supplied::Supplier;
use crate::{AssetError, read_at_most};

const MAX_FILE_BYTES: usize = 256 << 20;

/// Where a document's images, fonts and sounds may come from. Nothing is fetched from a network.
#[derive(Clone, Debug)]
pub struct Assets {
    /// What relative paths start from.
    folder: Option<PathBuf>,
    /// Canonical folders whose files may be read.
    roots: Vec<PathBuf>,
    /// What stands in for the file system.
    supplier: Option<Supplier>,
}

/// The contents of an image, font or sound.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Asset {
    /// The file, still encoded.
    pub bytes: Vec<u8>,
    /// What a `data:` URL declares, or what a file's extension suggests.
    pub media_type: String,
}

impl Assets {
    /// Allows `data:` URLs and no file.
    pub fn embedded_only() -> Self {
        Self { folder: None, roots: Vec::new(), supplier: None }
    }

    /// Allows `data:` URLs, and asks `read` for all files: for a game that keeps them in an archive or in its executable.
    ///
    /// `document` is the document's path from the root of that store, and so is each path that `read` gets: names with `/`
    /// between them, and never `..`. A `src` that starts with `/` starts at the root, and one that leaves it is refused.
    pub fn supplied(
        document: &str,
        read: impl Fn(&str) -> io::Result<Vec<u8>> + Send + Sync + 'static,
    ) -> Self {
        let supplier = Supplier { document: document.to_owned(), read: Arc::new(read) };
        Self { supplier: Some(supplier), ..Self::embedded_only() }
    }

    /// Allows `data:` URLs, and the files in and below the folder that holds `document`.
    pub fn beside(document: impl AsRef<Path>) -> Self {
        Self::within(document.as_ref().parent().unwrap_or(Path::new("")))
    }

    /// Allows `data:` URLs, and the files in and below `folder`.
    pub fn within(folder: impl AsRef<Path>) -> Self {
        // The parent of a bare file name is the empty path.
        let folder = Path::new(".").join(folder).canonicalize().ok();
        Self { roots: folder.iter().cloned().collect(), folder, supplier: None }
    }

    /// Also allows paths that lead into `root`. They stay relative to the document, but one that starts with `/` may start at `root`.
    pub fn allow(mut self, root: impl AsRef<Path>) -> io::Result<Self> {
        let root = root.as_ref().canonicalize()?;
        if !root.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        self.roots.push(root);
        Ok(self)
    }

    /// Reads the asset that `src` names.
    pub fn read(&self, src: &str) -> Result<Asset, AssetError> {
        if is_data_url(src) {
            return read_data_url(src);
        }
        if is_url(src) {
            return Err(AssetError::Remote(src.to_owned()));
        }
        if src.is_empty() {
            return Err(unreadable(src, "the path is empty"));
        }
        let (path, read) = if let Some(supplier) = &self.supplier {
            let read = supplier.fetch(src).ok_or_else(|| AssetError::Outside(src.to_owned()))?;
            (src.into(), read.map(|bytes| Some(bytes).filter(|it| it.len() <= MAX_FILE_BYTES)))
        } else {
            let path =
                self.path(src).ok_or_else(|| unreadable(src, "the document has no folder"))?;
            let read = read_at_most(&self.admit(&path, src)?, MAX_FILE_BYTES);
            (path, read)
        };
        let Some(bytes) = read.map_err(|it| failure(src, &it))? else {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(AssetError::TooLarge(format!("{src:?} is larger than {limit} MiB")));
        };
        match AssetError::lfs_pointer(&bytes, src) {
            Some(error) => Err(error),
            None => Ok(Asset { bytes, media_type: media_type(&path).into() }),
        }
    }

    /// The file that `src` names, whether or not it may be read. `None` for a URL.
    pub fn path(&self, src: &str) -> Option<PathBuf> {
        let path = locate(self.folder.as_ref().filter(|_| !is_url(src))?, src);
        // On a web site, a path with a leading slash starts at the site's root, which may be any allowed folder.
        let from_root = src.strip_prefix(['/', '\\']).filter(|_| self.admit(&path, src).is_err());
        let on_site = from_root.and_then(|rest| {
            let paths = self.roots.iter().rev().map(|root| locate(root, rest));
            // Where the site has the folder but not the file, the file is missing there, and does not lie outside.
            let has_folder = |path: &PathBuf| {
                let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
                folder.is_some_and(|it| {
                    self.roots.iter().any(|root| it.starts_with(root) && it != *root)
                })
            };
            let found = paths.clone().find(|path| self.admit(path, src).is_ok());
            found.or_else(|| paths.clone().find(has_folder))
        });
        on_site.or(Some(path))
    }

    /// The rule itself: gives the real path of a regular file that, with every link followed, lies in an allowed folder.
    /// An error calls the file `name`.
    pub fn admit(&self, path: &Path, name: &str) -> Result<PathBuf, AssetError> {
        let real = path.canonicalize();
        // A missing file is judged by its spelling, so the answer never tells what exists outside.
        let judged = real.as_ref().map_or_else(|_| without_dots(path), PathBuf::clone);
        if !self.roots.iter().any(|root| judged.starts_with(root)) {
            return Err(AssetError::Outside(name.to_owned()));
        }
        let real = real.map_err(|error| failure(name, &error))?;
        if real.is_file() { Ok(real) } else { Err(unreadable(name, "not a regular file")) }
    }
}

fn unreadable(src: &str, reason: &str) -> AssetError {
    AssetError::Unreadable { src: src.to_owned(), reason: reason.to_owned() }
}

fn failure(src: &str, error: &io::Error) -> AssetError {
    match error.kind() {
        io::ErrorKind::NotFound => unreadable(src, "no such file"),
        _ => unreadable(src, &error.to_string()),
    }
}

/// Whether `src` holds the asset itself.
pub fn is_data_url(src: &str) -> bool {
    scheme(src).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data"))
}

fn is_url(src: &str) -> bool {
    // A browser takes two slashes for a host, and Windows for a network share.
    scheme(src).is_some() || matches!(src.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..])
}

/// The scheme of a URL. One letter is a Windows drive instead.
fn scheme(src: &str) -> Option<&str> {
    let (scheme, _) = src.trim_start().split_once(':')?;
    let valid = scheme.len() > 1
        && scheme.bytes().all(|b| b.is_ascii_alphanumeric() || b"+-.".contains(&b));
    valid.then_some(scheme)
}

fn read_data_url(src: &str) -> Result<Asset, AssetError> {
    let url = DataUrl::process(src).map_err(|error| AssetError::undecodable(src, error))?;
    let (bytes, _) = url.decode_to_vec().map_err(|error| AssetError::undecodable(src, error))?;
    let mime = url.mime_type();
    Ok(Asset { bytes, media_type: format!("{}/{}", mime.type_, mime.subtype) })
}

/// Browsers load these paths as URLs, so documents that work there use `\` and `%20` too.
fn locate(folder: &Path, src: &str) -> PathBuf {
    let src = src.replace('\\', "/");
    let literal = folder.join(&src);
    let decoded = folder.join(&*percent_encoding::percent_decode_str(&src).decode_utf8_lossy());
    if !literal.exists() && decoded.exists() { decoded } else { literal }
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            Component::CurDir => {}
            other => plain.push(other),
        }
    }
    plain
}

fn media_type(path: &Path) -> &'static str {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    match extension.as_str() {
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "webp" => "image/webp",
        "gif" => "image/gif",
        "svg" => "image/svg+xml",
        "wav" => "audio/wav",
        "mp3" => "audio/mpeg",
        "ogg" | "oga" => "audio/ogg",
        "ttf" => "font/ttf",
        "otf" => "font/otf",
        "woff" => "font/woff",
        "woff2" => "font/woff2",
        _ => "application/octet-stream",
    }
}
