//! The optional parts of the format that a document uses.

use std::collections::BTreeSet;

use openbone_runtime::{ConstraintKind, Document};
use serde_json::Value;

use crate::json::items;

/// The features that are also the names of a skeleton's lists of constraints.
pub(crate) fn constraint_lists() -> impl Iterator<Item = &'static str> {
    ConstraintKind::NAMES.into_iter().chain(["sliders"])
}

/// Names of features, as a port's handshake lists them.
pub type Features = BTreeSet<&'static str>;

/// The features that a document uses. Of one that cannot be read, only `binary` is known.
pub fn of_document(bytes: &[u8]) -> Features {
    let document =
        Document::from_bytes(bytes).map(|document| document.to_value()).unwrap_or_default();
    let skeleton = &document["skeleton"];
    let filled = |list: &Value| !items(list).is_empty();
    let mut features = Features::new();
    features.extend(bytes.starts_with(b"OBNB").then_some("binary"));
    features.extend(filled(&document["scripts"]).then_some("scripts"));
    features.extend(filled(&document["atlas"]["regions"]).then_some("atlas"));
    // A key can play an asset that no sound names.
    let is_audible =
        ["sounds", "assets", "buses"].iter().any(|key| filled(&document["audio"][key]));
    features.extend(is_audible.then_some("audio"));
    features.extend(constraint_lists().filter(|key| filled(&skeleton[key])));
    features.extend(attachments(&document).filter_map(|attachment| {
        match attachment["type"].as_str()? {
            "mesh" => Some("meshes"),
            "shape" => Some("shapes"),
            "clipping" => Some("clipping"),
            "sequence" => Some("sequences"),
            "text" => Some("text"),
            "particles" => Some("particles"),
            _ => None,
        }
    }));
    features
}

/// Every attachment in every skin of a document.
pub(crate) fn attachments(document: &Value) -> impl Iterator<Item = &Value> {
    items(&document["skeleton"]["skins"])
        .iter()
        .flat_map(|skin| members(&skin["attachments"]))
        .flat_map(members)
}

fn members(object: &Value) -> impl Iterator<Item = &Value> {
    object.as_object().into_iter().flat_map(|fields| fields.values())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn any_part_of_the_audio_needs_the_feature() {
        let features = |audio: Value| {
            let document = json!({ "format": "openbone", "version": 1, "audio": audio });
            of_document(document.to_string().as_bytes())
        };
        for key in ["sounds", "assets", "buses"] {
            assert_eq!(features(json!({ key: [{ "id": "a" }] })), Features::from(["audio"]));
            assert_eq!(features(json!({ key: [] })), Features::new());
        }
    }
}
