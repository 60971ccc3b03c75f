//! What stops a picture or a soundtrack, and what merely degrades one.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use openbone_text::RefusedFont;

use crate::{Area, AssetError, MAX_PIXELS, MAX_SIDE};

/// Why a picture or a soundtrack could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An image, font or sound lies outside the allowed folders or exceeds a limit.
    #[error("{kind} {name:?}: {cause}")]
    Refused {
        /// `image`, `font` or `sound`.
        kind: &'static str,
        /// The asset's name in the document.
        name: String,
        /// The rule that it broke.
        cause: AssetError,
    },
    /// An image is missing or damaged, and the renderer is to [draw no placeholder](crate::Renderer::without_placeholders).
    #[error("image {name:?}: {cause}")]
    NoImage {
        /// The image's name in the document.
        name: String,
        /// What is wrong with it.
        cause: AssetError,
    },
    /// The picture would be empty or too large.
    #[error(
        "a picture of {0} x {1} pixels is not possible: each side must be 1 to {MAX_SIDE}, and the limit in all is {MAX_PIXELS}"
    )]
    Size(u32, u32),
    /// The texts of one picture are over a limit.
    #[error("the texts of one picture have more than the limit of {limit} {unit}")]
    TooMuchText {
        /// The most that is allowed.
        limit: usize,
        /// What is counted.
        unit: &'static str,
    },
    /// The renderer is to [clip on the CPU](crate::Renderer::with_masks), and that is too much work.
    #[error(transparent)]
    TooIntricate(#[from] openbone_runtime::scene::TooIntricate),
    /// The rectangle to show is empty or not finite.
    #[error("the rectangle to show, {0}, has no area")]
    EmptyArea(Area),
    /// The runtime refused a step or a cue.
    #[error(transparent)]
    Runtime(#[from] openbone_runtime::Error),
    /// An encoder failed, or could not write its output.
    #[error("cannot write the {format}: {message}")]
    Encode {
        /// The file format.
        format: &'static str,
        /// The encoder's own words.
        message: String,
    },
    /// The viewer could not open or keep its window.
    #[error("cannot show a window: {0}")]
    Window(String),
}

impl From<RefusedFont> for Error {
    fn from(RefusedFont { family, cause }: RefusedFont) -> Self {
        Self::Refused { kind: "font", name: family, cause }
    }
}

impl Error {
    pub(crate) fn encode(format: &'static str, cause: impl ToString) -> Self {
        Self::Encode { format, message: cause.to_string() }
    }
}

/// Warnings from any thread, each handed out once and in an order that no race decides.
#[derive(Debug, Default)]
pub(crate) struct Warnings {
    fresh: Mutex<BTreeSet<String>>,
}

impl Warnings {
    pub fn push(&self, warning: String) {
        lock(&self.fresh).insert(warning);
    }

    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut *lock(&self.fresh)).into_iter().collect()
    }

    /// Passes a loaded asset on, or a refusal as an error. Any other failure becomes a warning that
    /// ends in `instead`, so that a document with a missing file can still be looked at.
    pub fn excuse<T>(
        &self,
        loaded: Result<T, AssetError>,
        kind: &'static str,
        name: &str,
        instead: &str,
    ) -> Result<Option<T>, Error> {
        match loaded {
            Ok(asset) => Ok(Some(asset)),
            Err(cause) if cause.is_refusal() => {
                Err(Error::Refused { kind, name: name.to_owned(), cause })
            }
            Err(cause) => {
                self.push(format!("{kind} {name:?}: {cause}; {instead}"));
                Ok(None)
            }
        }
    }
}

/// Locks a cache, which a panic on another thread cannot leave in a wrong state.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
