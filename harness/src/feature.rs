//! The features that a port may lack, and which of them a case needs.

use std::collections::BTreeSet;

use openbone_runtime::Document;
pub use openbone_validate::feature::{Features, of_document};
use serde_json::json;

use crate::json::items;
use crate::plan::{Plan, PlayError};
use crate::port::{Load, Port, PortError, PortInfo};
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

/// Every call that a handshake can list.
pub const CALLS: [&str; 19] = [
    "advance",
    "sample",
    "setAnimation",
    "addAnimation",
    "clearTrack",
    "clearTracks",
    "play",
    "setSkin",
    "place",
    "setText",
    "emitParticles",
    "resetParticles",
    "resetPhysics",
    "useStateMachine",
    "setInput",
    "fire",
    "pointer",
    "setBusMuted",
    "bench",
];

pub(crate) fn is_binary(document: &[u8]) -> bool {
    document.starts_with(b"OBNB")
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

/// What a port lacks, if it has stopped only because it was sent more than it claimed. A handshake has no words for slots
/// and skins, so a port that claims nothing that needs them may decline a document that has them.
pub(crate) fn unclaimed(port: &PortInfo, load: &Load<'_>, stop: &PlayError) -> Option<String> {
    let (PortError::Unsupported(why), None) = (&stop.error, stop.step) else { return None };
    let skeleton = Document::from_bytes(load.document).ok()?.to_value()["skeleton"].take();
    let has_more_than_bones = !items(&skeleton["slots"]).is_empty()
        || items(&skeleton["skins"]).iter().any(|skin| !items(&skin["bones"]).is_empty());
    (has_more_than_bones && !claims_slots(port))
        .then(|| format!("the port has only bones, and says: {why}"))
}

fn claims_slots(port: &PortInfo) -> bool {
    let need_slots = [
        "queries",
        "atlas",
        "meshes",
        "shapes",
        "clipping",
        "sequences",
        "text",
        "particles",
        "path",
    ];
    need_slots.iter().any(|name| port.has_feature(name))
}

/// The least of valid documents: one bone.
pub(crate) const CONTROL: &[u8] = include_bytes!("control.obone");

/// Whether a port declines a slot, and may. It is asked.
pub(crate) fn has_only_bones(port: &mut dyn Port) -> bool {
    let mut document = Document::from_bytes(CONTROL).expect("the control is valid").to_value();
    document["skeleton"]["slots"] = json!([{
        "id": "slot", "name": "slot", "bone": "root", "color": "#ffffffff", "attachment": null, "blend": "normal",
    }]);
    !claims_slots(port.info())
        && matches!(
            port.load(&Load::new(document.to_string().as_bytes())),
            Err(PortError::Unsupported(_))
        )
}
