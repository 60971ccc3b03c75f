//! Which parts a document has. It is drawn first, so that any part can name any other.

use openbone_runtime::ConstraintKind;

use super::dice::{Dice, MISSING};
use crate::feature::FEATURES;
use crate::port::PortInfo;

const ATTACHMENT_KINDS: &[&str] = &[
    "region",
    "mesh",
    "shape",
    "clipping",
    "path",
    "point",
    "boundingBox",
    "sequence",
    "text",
    "particles",
];

pub(super) struct Cast {
    pub(super) bones: Vec<String>,
    /// Each bone's parent, which comes before it.
    pub(super) parents: Vec<Option<usize>>,
    pub(super) slots: Vec<String>,
    pub(super) attachments: Vec<Attachment>,
    pub(super) skins: Vec<String>,
    pub(super) constraints: Vec<Constraint>,
    pub(super) sliders: Vec<String>,
    pub(super) images: Vec<String>,
    pub(super) atlas: bool,
    pub(super) animations: Vec<String>,
    pub(super) events: Vec<String>,
    pub(super) sounds: Vec<String>,
    pub(super) audio_assets: Vec<String>,
    pub(super) buses: Vec<String>,
    pub(super) machines: Vec<String>,
    /// Every machine declares these.
    pub(super) inputs: Vec<Input>,
    pub(super) scripts: Vec<String>,
    /// Whether buses may be muted.
    pub(super) muting: bool,
    /// A factor on the numbers of bones, timelines, keys and particles. Now and then it is large, since a runtime may
    /// take another path for many of them than for a few.
    pub(super) crowd: usize,
}

pub(super) struct Attachment {
    pub(super) slot: String,
    pub(super) name: String,
    pub(super) kind: &'static str,
    /// For the kinds that have vertices.
    pub(super) vertices: usize,
}

pub(super) struct Constraint {
    pub(super) id: String,
    pub(super) kind: &'static str,
}

pub(super) struct Input {
    pub(super) id: String,
    pub(super) name: String,
    pub(super) kind: &'static str,
}

impl Cast {
    pub(super) fn draw(dice: &Dice, port: &PortInfo, only_bones: bool) -> Self {
        let density = dice.pick(&[0.2, 0.35, 0.35, 0.7]);
        let ids = |prefix: &str, count| dice.some(count, |index| format!("{prefix}{index}"));
        let is_used = |kind: &str| {
            dice.chance(density) && feature_of(kind).is_none_or(|name| port.has_feature(name))
        };
        let feature =
            |kind: &str, most| if is_used(kind) { ids(kind, 1..=most) } else { Vec::new() };

        let crowd = if dice.chance(0.03) { 10 } else { 1 };
        let bones = ids("bone", 1..=8 * crowd);
        let constraints: Vec<_> = ConstraintKind::NAMES
            .iter()
            .flat_map(|&kind| feature(kind, 3).into_iter().map(move |id| Constraint { id, kind }))
            .collect();
        let mut kinds: Vec<_> =
            ATTACHMENT_KINDS.iter().copied().filter(|kind| is_used(kind)).collect();
        kinds.extend(
            constraints.iter().find(|constraint| constraint.kind == "path").map(|_| "path"),
        );
        let fewest = usize::from(dice.flip());
        kinds.extend(dice.some(fewest..=2, |_| dice.choose(&kinds).copied().unwrap_or("region")));
        kinds.retain(|_| !only_bones);
        let (slots, attachments) = attachments(dice, &dice.shuffled(kinds));
        let has_machines = dice.chance(0.45) && port.has_call("useStateMachine");
        let machines = if has_machines { ids("machine", 1..=2) } else { Vec::new() };
        let sounds = feature("sound", 3);
        Self {
            parents: (0..bones.len()).map(|index| parent(dice, index)).collect(),
            bones,
            slots,
            attachments,
            skins: ["skin".to_owned()]
                .into_iter()
                .chain(feature("skin", 2).into_iter().filter(|_| !only_bones))
                .collect(),
            constraints,
            sliders: feature("slider", 3),
            images: ids("image", 1..=3),
            atlas: is_used("atlas"),
            animations: ids("animation", 1..=4),
            events: feature("event", 3),
            audio_assets: ids("asset", 1..=2),
            buses: ids("bus", 0..=2),
            inputs: if machines.is_empty() { Vec::new() } else { inputs(dice) },
            scripts: if machines.is_empty() { Vec::new() } else { feature("script", 3) },
            machines,
            muting: !sounds.is_empty() && dice.flip(),
            sounds,
            crowd,
        }
    }

    pub(super) fn has_attachment(&self, kind: &str) -> bool {
        self.attachments.iter().any(|attachment| attachment.kind == kind)
    }

    /// An attachment of one of these kinds.
    pub(super) fn attachment(&self, dice: &Dice, kinds: &[&str]) -> Option<&Attachment> {
        let fitting: Vec<_> =
            self.attachments.iter().filter(|attachment| kinds.contains(&attachment.kind)).collect();
        dice.choose(&fitting).copied()
    }

    /// A slot that has an attachment of this kind; failing that, any slot.
    pub(super) fn slot_with(&self, dice: &Dice, kind: &str) -> &str {
        match self.attachment(dice, &[kind]) {
            Some(attachment) if !dice.odd() => &attachment.slot,
            _ => dice.id(&self.slots),
        }
    }

    /// The name of one of the slot's attachments, or none.
    pub(super) fn attachment_name(&self, dice: &Dice, slot: &str) -> Option<&str> {
        let own: Vec<_> =
            self.attachments.iter().filter(|attachment| attachment.slot == slot).collect();
        let name = dice.choose(&own).filter(|_| dice.chance(0.92))?.name.as_str();
        Some(dice.or_odd(name, &[MISSING, name, name]))
    }

    /// An input of this kind, or now and then of another.
    pub(super) fn input(&self, dice: &Dice, kind: &str) -> Option<&Input> {
        let any = dice.odd();
        let fitting: Vec<_> =
            self.inputs.iter().filter(|input| any || input.kind == kind).collect();
        dice.choose(&fitting).copied()
    }

    /// The id of a number input, or a dangling reference.
    pub(super) fn number_input(&self, dice: &Dice) -> &str {
        self.input(dice, "number")
            .map_or(MISSING, |input| dice.or_odd(input.id.as_str(), &[MISSING]))
    }

    /// A sound, or an audio asset, which plays with default settings.
    pub(super) fn sound(&self, dice: &Dice) -> &str {
        dice.id(if dice.chance(0.15) { &self.audio_assets } else { &self.sounds })
    }

    /// A bus, or none for the master.
    pub(super) fn bus(&self, dice: &Dice) -> Option<&str> {
        (!self.buses.is_empty() && dice.chance(0.7)).then(|| dice.id(&self.buses))
    }
}

/// The feature of the port protocol that parts of this kind need.
fn feature_of(kind: &str) -> Option<&str> {
    match kind {
        "mesh" => Some("meshes"),
        "shape" => Some("shapes"),
        "sequence" => Some("sequences"),
        "slider" => Some("sliders"),
        "sound" => Some("audio"),
        "script" => Some("scripts"),
        _ => FEATURES.contains(&kind).then_some(kind),
    }
}

fn parent(dice: &Dice, index: usize) -> Option<usize> {
    let previous = index.checked_sub(1).filter(|_| dice.chance(0.93))?;
    Some(if dice.flip() { previous } else { dice.count(0..=previous) })
}

/// One attachment of each of `kinds`, most of them on a slot of their own.
fn attachments(dice: &Dice, kinds: &[&'static str]) -> (Vec<String>, Vec<Attachment>) {
    let mut slots = Vec::new();
    let mut attachments: Vec<Attachment> = Vec::new();
    for (index, &kind) in kinds.iter().enumerate() {
        if slots.is_empty() || dice.chance(0.7) {
            slots.push(format!("slot{}", slots.len()));
        }
        let slot = slots[slots.len() - 1].clone();
        let name = dice.name(&format!("{kind}-{index}"));
        let vertices = match kind {
            "path" => 3 * dice.or_odd(dice.count(2..=4), &[0, 1]),
            _ => dice.or_odd(dice.count(3..=7), &[0, 1, 2]),
        };
        if !attachments.iter().any(|other| other.slot == slot && other.name == name) {
            attachments.push(Attachment { slot, name, kind, vertices });
        }
    }
    (slots, attachments)
}

fn inputs(dice: &Dice) -> Vec<Input> {
    let mut kinds = vec!["number", "bool", "trigger"];
    kinds.extend(
        dice.some(0..=3, |_| dice.pick(&["number", "string", "string", "bool", "trigger"])),
    );
    let input = |(index, kind)| Input {
        id: format!("input{index}"),
        name: dice.name(&format!("{kind}{index}")),
        kind,
    };
    kinds.into_iter().enumerate().map(input).collect()
}
