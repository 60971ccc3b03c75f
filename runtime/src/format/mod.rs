//! The `.obone` (JSON) and `.obonb` (binary) encodings of a document.
//!
//! Both are read into the same flat tree, which holds what JavaScript would hold after parsing the file.

mod binary;
mod builder;
mod error;
mod fingerprint;
mod identify;
mod json;
mod node;
mod text;
mod tree;
mod value;
mod words;

use std::fmt;

pub use binary::Precision;
pub(crate) use builder::array_index;
pub use error::{LoadError, LoadErrorKind, Place as ErrorPlace};
pub(crate) use fingerprint::fingerprint;
pub(crate) use node::{Node, Value};
pub use text::{decode_text, json_text, mend_surrogates};
pub use words::{ConstraintKind, ConstraintProperty};

use crate::Limits;
use crate::hooks::Marks;
use tree::Tree;

/// The contents of an `.obone` or `.obonb` file.
///
/// A document mirrors its file: unknown fields and the order of keys survive reading and writing. As in
/// JavaScript, integer-like keys come first, and a repeated key keeps its first place and its last value.
///
/// ```
/// use openbone_runtime::{Document, Precision};
///
/// let json = r#"{"format":"openbone","version":1,"name":"Hero","myField":[0.42,0.3333333333333333]}"#;
/// let binary = Document::from_bytes(json.as_bytes())?.to_binary(Precision::Lossless);
/// assert_eq!(Document::from_bytes(&binary)?.to_json(), json);
/// # Ok::<(), openbone_runtime::LoadError>(())
/// ```
#[derive(Clone)]
pub struct Document {
    tree: Tree,
}

impl Document {
    /// Reads either encoding, told apart by content, within the default [`Limits`].
    ///
    /// JSON is UTF-8, or UTF-16 after a byte-order mark. An escaped lone surrogate is read as U+FFFD.
    ///
    /// # Errors
    ///
    /// The bytes are damaged, are over a limit, or are not an OpenBone document of a version that this crate knows.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        Self::from_bytes_with(bytes, &Limits::default())
    }

    /// Like [`from_bytes`](Self::from_bytes), within other limits.
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](Self::from_bytes).
    pub fn from_bytes_with(bytes: &[u8], limits: &Limits) -> Result<Self, LoadError> {
        builder::check_size(bytes.len(), limits)?;
        if binary::is_binary(bytes) {
            rule!("binary.header");
            return Self::checked(binary::read(bytes, limits)?);
        }
        rule!("document.json");
        rule!("document.json", if bytes.starts_with("\u{feff}".as_bytes()));
        rule!("document.json", if !bytes.is_ascii());
        rule!("document.json", degenerate if std::str::from_utf8(bytes).is_err());
        rule!("document.json", degenerate if bytes.trim_ascii().is_empty());
        rule!("binary.header", degenerate if bytes.get(1..4) == Some(b"BNB") || bytes.starts_with(b"OB"));
        let text = decode_text(bytes)?;
        identify::refuse_blank(&text)?;
        Self::checked(json::read(&text, limits)?)
    }

    /// Takes a document that was built or edited in memory.
    ///
    /// # Errors
    ///
    /// The value is over a default limit, or is not an OpenBone document of a version that this crate knows.
    pub fn from_value(value: &serde_json::Value) -> Result<Self, LoadError> {
        Self::checked(value::read(value, &Limits::default())?)
    }

    /// A copy to inspect or edit. A number too large for a double becomes `null`, as it does in JSON.
    ///
    /// Keys keep their order only if the program turns on the feature `preserve_order` of `serde_json`.
    pub fn to_value(&self) -> serde_json::Value {
        value::write(self.root())
    }

    /// The `.obone` encoding on one line, as `JSON.stringify` writes it.
    pub fn to_json(&self) -> String {
        json::write(self.root(), false)
    }

    /// The `.obone` encoding indented by two spaces, as `JSON.stringify` writes it.
    pub fn to_json_pretty(&self) -> String {
        json::write(self.root(), true)
    }

    /// The `.obonb` encoding.
    ///
    /// With [`Precision::Float32`] or [`Precision::Float64`], the bytes are those of the reference's encoder, except
    /// where that would lose a whole value: a data URL that is not canonical base64 stays a string, a number beyond
    /// float32's range stays a float64, and a string's leading U+FEFF is written twice because the reference's decoder
    /// drops one.
    pub fn to_binary(&self, precision: Precision) -> Vec<u8> {
        binary::write(self.root(), precision)
    }

    /// Checks that writing the document keeps every value.
    ///
    /// # Errors
    ///
    /// It holds a number too large for a double, such as `1e999`. That plays as infinity, and both encodings write `null`.
    pub fn check_writable(&self) -> Result<(), LoadError> {
        let cause =
            "this number is infinite, which cannot be written; use a finite one such as 1e308";
        let is_infinite =
            |node: Node<'_>| matches!(node.value(), Value::Number(it) if it.is_infinite());
        self.root().first_where(is_infinite).map_or(Ok(()), |node| Err(node.error(cause)))
    }

    /// Checks that [`to_binary`](Self::to_binary) keeps every value.
    ///
    /// # Errors
    ///
    /// As for [`check_writable`](Self::check_writable), or a string holds half a surrogate pair, which becomes U+FFFD.
    pub fn check_writable_as_binary(&self) -> Result<(), LoadError> {
        self.check_writable()?;
        let cause = "this text holds half a character, which .obonb cannot store; complete it or take it out";
        let has_half = |node: Node<'_>| node.lone_surrogates().next().is_some();
        self.root().first_where(has_half).map_or(Ok(()), |node| Err(node.error(cause)))
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node::root(&self.tree)
    }

    fn checked(tree: Tree) -> Result<Self, LoadError> {
        identify::check_header(Node::root(&tree))?;
        Ok(Self { tree })
    }
}

/// Any JSON value, read as `JSON.parse` reads it, whichever features `serde_json` has in this build.
pub(crate) struct Json(Tree);

impl Json {
    pub fn parse(text: &str) -> Result<Self, LoadError> {
        let limits = Limits { nesting: 128, ..Limits::default() };
        // These markers are about documents.
        Marks::default().keep(|| json::read(text, &limits)).map(Self)
    }

    pub fn root(&self) -> Node<'_> {
        Node::root(&self.0)
    }
}

impl Node<'_> {
    pub(crate) fn to_json(self) -> String {
        json::write(self, false)
    }

    pub(crate) fn to_value(self) -> serde_json::Value {
        value::write(self)
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document")
            .field("name", &self.root().get("name").value())
            .finish_non_exhaustive()
    }
}
