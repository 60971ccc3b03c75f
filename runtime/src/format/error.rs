//! Why a document could not be loaded.

use std::fmt::{self, Display};

use crate::LimitExceeded;

/// A document could not be loaded.
///
/// It displays as the place (a line and column, a byte offset or a JSON path) and then the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    place: Place,
    cause: String,
    kind: LoadErrorKind,
}

/// Why a document could not be loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadErrorKind {
    /// It is another kind of file, or empty.
    Foreign,
    /// Its version is newer than this runtime.
    NewerVersion,
    /// Its text, its JSON or its binary encoding is broken.
    Damaged,
    /// It holds a value that cannot be played, or written.
    Invalid,
    /// It is over a limit.
    Limit(LimitExceeded),
}

/// Where in a file a [`LoadError`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// The file as a whole.
    File,
    /// A place in its text.
    Text {
        /// From 1.
        line: usize,
        /// From 1, in characters.
        column: usize,
    },
    /// A byte offset, from 0.
    Byte(usize),
    /// A JSON path, such as `skeleton.bones[2].x`.
    Path(String),
}

impl Place {
    /// The place of a byte in a text whose lines end in LF, CRLF or CR.
    pub(super) fn in_text(text: &str, offset: usize) -> Self {
        let before = &text.as_bytes()[..offset.min(text.len())];
        let line_start = before
            .iter()
            .rposition(|byte| matches!(byte, b'\n' | b'\r'))
            .map_or(0, |index| index + 1);
        let ends_line = |&index: &usize| match before[index] {
            b'\r' => before.get(index + 1) != Some(&b'\n'),
            byte => byte == b'\n',
        };
        let starts_character = |byte: &&u8| **byte & 0xc0 != 0x80;
        Self::Text {
            line: 1 + (0..line_start).filter(ends_line).count(),
            column: 1 + before[line_start..].iter().filter(starts_character).count(),
        }
    }
}

impl LoadError {
    /// The limit that the document is over, if that is the cause.
    pub fn limit(&self) -> Option<LimitExceeded> {
        if let LoadErrorKind::Limit(limit) = self.0.kind { Some(limit) } else { None }
    }

    /// The kind of cause.
    pub fn kind(&self) -> LoadErrorKind {
        self.0.kind
    }

    /// Where it is.
    pub fn place(&self) -> &Place {
        &self.0.place
    }

    #[cold]
    pub(crate) fn new(kind: LoadErrorKind, cause: impl Display) -> Self {
        Self(Box::new(Details { place: Place::File, cause: cause.to_string(), kind }))
    }

    pub(super) fn at(mut self, place: Place) -> Self {
        self.0.place = place;
        self
    }
}

impl From<LimitExceeded> for LoadError {
    #[cold]
    fn from(limit: LimitExceeded) -> Self {
        Self::new(LoadErrorKind::Limit(limit), limit)
    }
}

impl Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0.place {
            Place::File => {}
            Place::Text { line, column } => write!(f, "line {line}, column {column}: ")?,
            Place::Byte(offset) => write!(f, "byte offset {offset}: ")?,
            Place::Path(path) => write!(f, "{path}: ")?,
        }
        f.write_str(&self.0.cause)
    }
}

impl std::error::Error for LoadError {}
