//! Assets that the host keeps itself: in an archive, in its executable or in an engine's store.

use std::sync::Arc;
use std::{fmt, io};

type Read = dyn Fn(&str) -> io::Result<Vec<u8>> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Supplier {
    /// The document's path in the store.
    pub document: String,
    pub read: Arc<Read>,
}

impl Supplier {
    /// The bytes of the path `src`. `None` if it leads out of the store.
    pub fn fetch(&self, src: &str) -> Option<io::Result<Vec<u8>>> {
        let decoded = percent_encoding::percent_decode_str(src).decode_utf8_lossy();
        match (self.read)(&self.locate(src)?) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && decoded != src => {
                Some((self.read)(&self.locate(&decoded)?))
            }
            found => Some(found),
        }
    }

    fn locate(&self, src: &str) -> Option<String> {
        const SLASHES: [char; 2] = ['/', '\\'];
        let folder = self.document.rsplit_once(SLASHES).filter(|_| !src.starts_with(SLASHES));
        let mut names = Vec::new();
        for name in folder.map_or("", |(folder, _)| folder).split(SLASHES).chain(src.split(SLASHES))
        {
            match name {
                "" | "." => {}
                ".." => _ = names.pop()?,
                // A host that joins the path to a folder would take this for a drive.
                _ if name.contains(':') => return None,
                _ => names.push(name),
            }
        }
        Some(names.join("/"))
    }
}

impl fmt::Debug for Supplier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Supplier").field("document", &self.document).finish_non_exhaustive()
    }
}
