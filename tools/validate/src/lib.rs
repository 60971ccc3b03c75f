//! Finds what a document that loads would play wrongly, in silence.
//!
//! The runtime plays whatever the reference plays, dangling references and all. This is where they get reported.

mod animations;
mod assets;
mod attachments;
mod constraints;
mod cursor;
pub mod feature;
mod index;
mod json;
mod machines;
mod scripts;
mod skeleton;
mod summary;

use std::cell::RefCell;
use std::fmt;
use std::path::Path;

pub use openbone_assets::Assets;
use openbone_runtime::{Document, LoadError, Rig};
use serde::Serialize;

use cursor::At;
use index::Index;
pub use summary::Summary;

/// The problems that a [`Validation`] lists. It counts the rest.
const MAX_LISTED: usize = 1_000;

/// The outcome for a document that loads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Validation {
    /// How many errors there are.
    pub errors: usize,
    /// How many warnings there are.
    pub warnings: usize,
    /// The first 1,000 errors and the first 1,000 warnings.
    pub problems: Vec<Problem>,
}

/// One thing wrong with a document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// Whether it changes what plays.
    pub severity: Severity,
    /// Its kind.
    pub code: Code,
    /// A JSON path such as `skeleton.bones[3].parent`. Empty for the file as a whole.
    pub path: String,
    /// What is wrong, on one line.
    pub message: String,
}

/// How much a [`Problem`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The document does not play as its author can have meant.
    Error,
    /// It plays sensibly, but probably holds a mistake.
    Warning,
}

/// The kinds of [`Problem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Code {
    /// An id or a name that nothing has.
    DanglingReference,
    /// A bone that does not come after its parent.
    ParentAfterChild,
    /// A key that is earlier than the one before it.
    UnsortedKeys,
    /// A colour that is not hexadecimal RGB or RGBA.
    BadColor,
    /// An index or a count beyond what it refers to.
    IndexOutOfRange,
    /// An id that is taken.
    DuplicateId,
    /// A name that is taken.
    DuplicateName,
    /// A script that does not parse.
    ScriptSyntax,
    /// An image, a font or a sound that is not there.
    MissingAsset,
    /// One that lies outside the allowed folders, or is over a limit.
    RefusedAsset,
    /// One that is damaged, is not what it is said to be, or is in a format that only a browser decodes.
    UndecodableAsset,
    /// A required field that is not there.
    MissingField,
    /// A word that the format does not have.
    UnknownWord,
    /// A value of the wrong JSON type, or something referred to that is of the wrong kind.
    WrongType,
    /// A list with too many or too few items.
    WrongLength,
    /// Something that plays sensibly here, and otherwise in the TypeScript reference.
    NotPortable,
}

impl Code {
    /// Its name in reports, which does not change.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::DanglingReference => "dangling-reference",
            Self::ParentAfterChild => "parent-after-child",
            Self::UnsortedKeys => "unsorted-keys",
            Self::BadColor => "bad-color",
            Self::IndexOutOfRange => "index-out-of-range",
            Self::DuplicateId => "duplicate-id",
            Self::DuplicateName => "duplicate-name",
            Self::ScriptSyntax => "script-syntax",
            Self::MissingAsset => "missing-asset",
            Self::RefusedAsset => "refused-asset",
            Self::UndecodableAsset => "undecodable-asset",
            Self::MissingField => "missing-field",
            Self::UnknownWord => "unknown-word",
            Self::WrongType => "wrong-type",
            Self::WrongLength => "wrong-length",
            Self::NotPortable => "not-portable",
        }
    }
}

impl Serialize for Code {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.severity {
            Severity::Error => "error: ",
            Severity::Warning => "warning: ",
        })?;
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        write!(f, "{} [{}]", self.message, self.code.as_str())
    }
}

impl Validation {
    /// Counts a problem, and says whether there is room to list it.
    fn count(&mut self, severity: Severity) -> bool {
        let count = match severity {
            Severity::Error => &mut self.errors,
            Severity::Warning => &mut self.warnings,
        };
        *count += 1;
        *count <= MAX_LISTED
    }
}

/// Loads a file's bytes and lists their problems. No script is run.
///
/// Assets are read from `folder` as a renderer reads them, or not checked at all without one.
///
/// # Errors
///
/// The runtime cannot load the file.
pub fn validate(bytes: &[u8], folder: Option<&Path>) -> Result<Validation, LoadError> {
    validate_with(bytes, folder.map(Assets::within).as_ref())
}

/// Like [`validate`], with assets that may come from more than one folder.
///
/// # Errors
///
/// The runtime cannot load the file.
pub fn validate_with(bytes: &[u8], assets: Option<&Assets>) -> Result<Validation, LoadError> {
    let document = Document::from_bytes(bytes)?;
    Rig::new(&document)?;
    let value = document.to_value();
    let validation = RefCell::default();
    let root = At::root(&value, &validation);

    let index = Index::new(&root);
    check_artboard(&root);
    assets::check(&root, &index, assets);
    skeleton::check(&root.required("skeleton"), &index);
    animations::check(&root, &index);
    root.optional("stateMachines").each(|machine| machines::check(machine, &index));
    root.optional("scripts").each(scripts::check);
    Ok(validation.into_inner())
}

fn check_artboard(root: &At<'_, '_>) {
    root.expected("name").text();
    for key in ["version", "width", "height", "originX", "originY", "fps"] {
        root.expected(key).number();
    }
    root.optional("background").color();
    root.optional("textureFilter").word(&["linear", "nearest"]);
}
