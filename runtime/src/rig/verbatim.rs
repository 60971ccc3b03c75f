//! Values that the reference copies from a document into its draw list, although a renderer cannot use them.
//!
//! A host gets a usable value in their place. They are kept so that a sample can still show the reference's.

use crate::format::{Node, Value};

/// A part of a draw item as the reference has it.
#[derive(Clone, Debug, PartialEq)]
pub enum Verbatim {
    /// The vertices end with an x that has no y. The reference poses it as NaN.
    LoneCoordinate,
    /// The texture coordinates, of which there are not two for each vertex.
    Uvs(Vec<f32>),
    /// The indices, which are not all whole triangles within the vertices.
    Indices(Vec<u16>),
    /// A value of another type or a word that the format lacks, with its JSON pointer in a sample's draw item.
    Field(&'static str, serde_json::Value),
}

impl Verbatim {
    /// For a field that should hold a number, if it holds something else.
    pub(super) fn unless_number(pointer: &'static str, node: Node<'_>) -> Option<Self> {
        let value = match node.value() {
            Value::Null => serde_json::Value::Null,
            Value::Bool(value) => value.into(),
            Value::String(text) => text.into(),
            _ => return None,
        };
        Some(Self::Field(pointer, value))
    }

    /// For a field that was read as `word`, if it holds something else.
    pub(super) fn unless_word(pointer: &'static str, node: Node<'_>, word: &str) -> Option<Self> {
        (node.value() != Value::String(word)).then(|| Self::unless_number(pointer, node))?
    }
}
