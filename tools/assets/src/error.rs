//! Why an asset could not be used.

use crate::resolve::is_data_url;

/// Why an asset could not be used.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AssetError {
    /// The path leaves every allowed folder, by `..`, by being absolute or through a link.
    #[error("{0:?} lies outside the document's folder")]
    Outside(String),
    /// The asset exceeds the limit that the text names.
    #[error("{0}")]
    TooLarge(String),
    /// The `src` is a URL of another scheme than `data:`.
    #[error("{0:?} is a URL, and nothing is fetched")]
    Remote(String),
    /// The file is absent or cannot be read.
    #[error("cannot read {src:?}: {reason}")]
    Unreadable {
        /// The path as the document gives it.
        src: String,
        /// The system's own words.
        reason: String,
    },
    /// The bytes are damaged, or in a format that is not supported.
    #[error("cannot decode {src}: {reason}")]
    Undecodable {
        /// The quoted path, or words for a `data:` URL.
        src: String,
        /// The decoder's own words.
        reason: String,
    },
    /// The file is well formed, but in a format that browsers decode and this crate does not.
    #[error("{src} is {format}, which only the web player decodes")]
    BrowserOnly {
        /// The quoted path, or words for a `data:` URL.
        src: String,
        /// The format's name.
        format: &'static str,
        /// Its media type.
        media_type: &'static str,
    },
}

impl AssetError {
    /// Whether a rule forbids the asset, as opposed to its being absent or damaged.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Outside(_) | Self::TooLarge(_))
    }

    pub(crate) fn undecodable(src: &str, reason: impl ToString) -> Self {
        Self::Undecodable { src: in_words(src), reason: reason.to_string().trim().to_owned() }
    }

    /// The error for what a checkout has in place of a file that Git LFS did not fetch, if `bytes` are that.
    pub(crate) fn lfs_pointer(bytes: &[u8], src: &str) -> Option<Self> {
        let reason = "it is a Git LFS pointer; run `git lfs pull`";
        bytes.starts_with(b"version https://git-lfs").then(|| Self::undecodable(src, reason))
    }

    #[cfg(any(feature = "images", feature = "sounds"))]
    pub(crate) fn browser_only(src: &str, format: &'static str, media_type: &'static str) -> Self {
        Self::BrowserOnly { src: in_words(src), format, media_type }
    }
}

fn in_words(src: &str) -> String {
    if is_data_url(src) { "its data: URL".to_owned() } else { format!("{src:?}") }
}
