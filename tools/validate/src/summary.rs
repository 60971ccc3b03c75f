//! What a document holds, at a glance.

use std::collections::BTreeMap;
use std::fmt;

use openbone_runtime::{Document, LoadError, Rig};
use serde::Serialize;
use serde_json::Value;

use crate::feature::{self, Features};
use crate::json::items;

/// The names and counts of a document. It displays as a short table, and serializes with every name.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    name: String,
    bytes: usize,
    width: f64,
    height: f64,
    bones: Vec<String>,
    slots: Vec<String>,
    skins: Vec<String>,
    /// By type.
    attachments: BTreeMap<String, usize>,
    /// By type.
    constraints: BTreeMap<String, usize>,
    images: Vec<String>,
    sounds: Vec<String>,
    events: Vec<String>,
    scripts: Vec<String>,
    features: Features,
    animations: Vec<Animation>,
    state_machines: Vec<Machine>,
}

#[derive(Clone, Debug, Serialize)]
struct Animation {
    name: String,
    duration: f64,
}

#[derive(Clone, Debug, Serialize)]
struct Machine {
    name: String,
    inputs: Vec<Input>,
}

#[derive(Clone, Debug, Serialize)]
struct Input {
    name: String,
    #[serde(rename = "type")]
    kind: String,
    default: Value,
}

impl Summary {
    /// Loads a document in either encoding.
    pub fn new(bytes: &[u8]) -> Result<Self, LoadError> {
        let document = Document::from_bytes(bytes)?;
        let rig = Rig::new(&document)?;
        let source = document.to_value();
        let skeleton = &source["skeleton"];
        let mut attachments = BTreeMap::new();
        for attachment in feature::attachments(&source) {
            *attachments.entry(text(&attachment["type"])).or_default() += 1;
        }
        let constraints =
            feature::constraint_lists().map(|kind| (kind.to_owned(), items(&skeleton[kind]).len()));
        Ok(Self {
            name: rig.name().to_owned(),
            bytes: bytes.len(),
            width: rig.artboard().width,
            height: rig.artboard().height,
            bones: names(&skeleton["bones"]),
            slots: names(&skeleton["slots"]),
            skins: names(&skeleton["skins"]),
            attachments,
            constraints: constraints.into_iter().filter(|&(_, count)| count > 0).collect(),
            images: names(&source["images"]),
            sounds: names(&source["audio"]["sounds"]),
            events: names(&source["events"]),
            scripts: names(&source["scripts"]),
            features: feature::of_document(bytes),
            animations: rig
                .animations()
                .map(|it| Animation { name: it.name.into(), duration: it.duration })
                .collect(),
            state_machines: items(&source["stateMachines"]).iter().map(machine).collect(),
        })
    }
}

fn machine(machine: &Value) -> Machine {
    let input = |it: &Value| Input {
        name: text(&it["name"]),
        kind: text(&it["type"]),
        default: it["default"].clone(),
    };
    Machine {
        name: text(&machine["name"]),
        inputs: items(&machine["inputs"]).iter().map(input).collect(),
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn names(list: &Value) -> Vec<String> {
    items(list).iter().map(|item| text(&item["name"])).collect()
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut row = |label: &str, value: String| match value.is_empty() {
            true => Ok(()),
            false => writeln!(f, "{label:<15}{}", openbone_words::printable(&value)),
        };
        let counts = |counts: &BTreeMap<String, usize>| {
            Vec::from_iter(counts.iter().map(|(kind, count)| format!("{count} {kind}"))).join(", ")
        };
        row("name", self.name.clone())?;
        let encoding = if self.features.contains("binary") { "binary" } else { "JSON" };
        row("file", format!("{} bytes of {encoding}", self.bytes))?;
        row("artboard", format!("{} × {}", self.width, self.height))?;
        row("bones", self.bones.len().to_string())?;
        row("slots", self.slots.len().to_string())?;
        row("images", self.images.len().to_string())?;
        row("attachments", counts(&self.attachments))?;
        row("constraints", counts(&self.constraints))?;
        row("skins", self.skins.join(", "))?;
        row("events", self.events.join(", "))?;
        row("sounds", self.sounds.join(", "))?;
        row("scripts", self.scripts.join(", "))?;
        row("features", Vec::from_iter(self.features.iter().copied()).join(", "))?;
        for Animation { name, duration } in &self.animations {
            row("animation", format!("{name} ({duration:.2} s)"))?;
        }
        for Machine { name, inputs } in &self.state_machines {
            row("state machine", name.clone())?;
            for Input { name, kind, default } in inputs {
                let default =
                    if kind == "trigger" { String::new() } else { format!(" = {}", default) };
                row("  input", format!("{name}: {kind}{default}"))?;
            }
        }
        Ok(())
    }
}
