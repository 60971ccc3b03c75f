//! The features that a port may lack, and which of them a case needs.

use std::collections::BTreeSet;

use openbone_runtime::Document;
use serde_json::Value;

use crate::json::items;
use crate::plan::Plan;
use crate::port::{Load, PortInfo};
use crate::recording::Call;

/// Every feature that a handshake can list.
pub const FEATURES: [&str; 17] = [
    "detail",
    "queries",
    "binary",
    "scripts",
    "atlas",
    "audio",
    "meshes",
    "shapes",
    "clipping",
    "sequences",
    "text",
    "particles",
    "ik",
    "transform",
    "path",
    "physics",
    "sliders",
];

/// The features that are also the names of a skeleton's lists of constraints.
pub(crate) const CONSTRAINTS: [&str; 5] = ["ik", "transform", "path", "physics", "sliders"];

/// Some of [`FEATURES`].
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
    features.extend(filled(&document["audio"]["sounds"]).then_some("audio"));
    features.extend(CONSTRAINTS.iter().filter(|key| filled(&skeleton[key])));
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

/// The features that a case needs, given those of its document. `detail` is never needed.
pub fn of_case(document: &Features, plan: &Plan, load: &Load<'_>) -> Features {
    let runs_scripts = load.scripts
        && plan.steps.iter().any(|step| matches!(step.call, Call::UseStateMachine { .. }));
    let mut features = document.clone();
    features.retain(|&feature| feature != "scripts" || runs_scripts);
    features.extend(load.queries.map(|_| "queries"));
    features
}

/// What a port lacks to play a plan, in words.
pub fn lacking(port: &PortInfo, features: &Features, plan: &Plan) -> Option<String> {
    let features = features
        .iter()
        .filter(|name| !port.has_feature(name))
        .map(|name| format!("feature `{name}`"));
    let calls = plan.steps.iter().map(|step| step.call.name()).filter(|name| !port.has_call(name));
    let lacking: BTreeSet<String> =
        features.chain(calls.map(|name| format!("call `{name}`"))).collect();
    (!lacking.is_empty()).then(|| format!("the port lacks {}", Vec::from_iter(lacking).join(", ")))
}
