//! From a document to the tables of a rig, each part after those that it refers to.

use std::sync::Arc;

use super::animation::{Animation, AnimationReader, Slider, SliderReader};
use super::atlas::{Atlas, Face};
use super::constraint::{ConstraintReader, Constraints};
use super::input::{Inputs, Variables};
use super::machine::{MachineReader, Script, StateMachine, Surroundings};
use super::names::{Directory, Ids, Numbering};
use super::outfit::Outfit;
use super::read::Result;
use super::schedule::Schedule;
use super::skeleton::{Bones, Slots};
use super::skin::{Entries, SkinReader, Wardrobe};
use super::sound::{Audio, AudioReader, EventType};
use super::{Artboard, Font, Texture, workload};
use crate::format::{Node, fingerprint};
use crate::handle::RigKey;
use crate::ids::{AnimationId, EventId, MachineId, SkinId};
use crate::{Limit, Limits};

/// Everything that instances of a document share.
#[derive(Debug)]
pub(crate) struct RigData {
    pub key: RigKey,
    /// The same for every rig of the same document, in any process.
    pub fingerprint: u64,
    pub name: Arc<str>,
    pub artboard: Artboard,
    pub limits: Limits,

    pub bones: Bones,
    pub slots: Slots,

    pub constraints: Constraints,
    pub schedule: Schedule,
    pub sliders: Vec<Slider>,

    pub wardrobe: Wardrobe,
    pub skin_directory: Directory<SkinId>,
    pub entries: Entries,
    /// What an instance wears while it has no skin set.
    pub plain_outfit: Arc<Outfit>,
    pub faces: Vec<Face>,
    pub textures: Vec<Texture>,
    pub fonts: Vec<Font>,

    pub animations: Vec<Animation>,
    pub animation_directory: Directory<AnimationId>,
    pub events: Vec<EventType>,
    pub event_directory: Directory<EventId>,
    pub audio: Audio,

    pub machines: Vec<StateMachine>,
    pub machine_directory: Directory<MachineId>,
    pub variables: Variables,
    pub scripts: Vec<Script>,
}

pub(super) fn compile(document: Node<'_>, limits: &Limits) -> Result<RigData> {
    probed!(super::marks::document(document));
    let skeleton = document.get("skeleton").object()?;
    let key = RigKey::unique();
    let (bones, bone_ids) = Bones::read(skeleton.get("bones"), key)?;
    let (mut slots, slot_ids, mut entries) = Slots::read(skeleton.get("slots"), &bone_ids, key)?;
    let (bone_ids, slot_ids) = (&bone_ids, &slot_ids);
    let (constraints, constraint_ids) =
        ConstraintReader { key, bones: &bones, bone_ids, slots: &slots.info, slot_ids }
            .read(skeleton)?;
    let (variables, variable_ids) = Variables::read(document.get("stateMachines"))?;
    let (constraint_ids, variable_ids) = (&constraint_ids, &variable_ids);

    let mut atlas = Atlas::read(document, limits)?;
    let wardrobe = SkinReader {
        limits,
        bone_ids,
        slot_ids,
        constraint_ids,
        variable_ids,
        slots: &mut slots.info,
        atlas: &mut atlas,
        entries: &mut entries,
        verbatim: Vec::new(),
        polygon_work: 0,
        placeholders: 0,
    }
    .read(skeleton.get("skins"))?;

    let mut audio = AudioReader::read(document.get("audio").optional_object()?)?;
    let events = document.get("events").map_objects(|event| EventType::read(event, &audio))?;
    let event_ids = &Ids::of(document.get("events"))?;
    let mut reader = AnimationReader {
        bone_ids,
        slot_ids,
        constraint_ids,
        event_ids,
        slots: &slots.info,
        events: &events,
        entries: &mut entries,
        audio: &mut audio,
        properties: Numbering::default(),
    };
    let animations = document.get("animations").map_objects(|animation| reader.read(animation))?;
    let animation_ids = &Ids::of(document.get("animations"))?;
    let reader = SliderReader { animations: &animations, animation_ids, bone_ids, variable_ids };
    let sliders = skeleton.get("sliders").filter_objects(|slider| reader.read(slider))?;

    let script_ids = &Ids::of(document.get("scripts"))?;
    let rig = Surroundings {
        animation_ids,
        bone_ids,
        constraint_ids,
        event_ids,
        script_ids,
        slot_ids,
        slots: &slots,
    };
    let machines = document.get("stateMachines").map_objects(|machine| {
        let (inputs, input_ids) = Inputs::read(machine.get("inputs"), variable_ids, &mut audio)?;
        MachineReader { rig, audio: &mut audio, inputs, input_ids }.read(machine)
    })?;

    let rig = RigData {
        key,
        fingerprint: fingerprint(document),
        name: document.get("name").shared_text()?,
        artboard: Artboard::read(document)?,
        limits: limits.clone(),
        plain_outfit: Arc::new(Outfit::new(
            Vec::new(),
            &wardrobe,
            &entries.entries,
            &bones,
            &constraints,
        )),
        schedule: Schedule::new(&bones, &constraints, &wardrobe, &entries.entries),
        bones,
        slots,
        constraints,
        sliders,
        wardrobe,
        skin_directory: Directory::in_order(skeleton.get("skins"))?,
        entries: entries.entries,
        faces: atlas.faces,
        textures: atlas.textures,
        fonts: document.get("fonts").map_objects(Font::read)?,
        animations,
        animation_directory: Directory::in_order(document.get("animations"))?,
        events,
        event_directory: Directory::in_order(document.get("events"))?,
        audio: audio.audio,
        machines,
        machine_directory: Directory::in_order(document.get("stateMachines"))?,
        variables,
        scripts: document.get("scripts").map_objects(Script::read)?,
    };
    document.within(Limit::FrameWork, limits.frame_work, workload::of(&rig))?;
    let reordered = workload::reordered_vertices(&rig);
    document.get("animations").within(Limit::FrameVertices, limits.frame_vertices, reordered)?;
    let skins = skeleton.get("skins");
    skins.within(Limit::Particles, limits.particles, workload::live_particles(&rig))?;
    skins.within(Limit::ParticleWork, limits.particle_work, workload::of_particles(&rig))?;
    Ok(rig)
}
