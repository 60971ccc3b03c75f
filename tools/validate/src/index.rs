//! The things that a document defines, for checking the references to them.

use std::collections::{HashMap, HashSet};

use openbone_runtime::ConstraintKind;
use serde_json::Value;

use super::Code;
use super::cursor::{At, Quoted};
use crate::json::items;

/// The items of one kind, by id and by name.
pub(super) struct Ids<'doc> {
    noun: &'static str,
    by_id: HashMap<&'doc str, &'doc Value>,
    by_name: HashMap<&'doc str, &'doc Value>,
}

impl<'doc> Ids<'doc> {
    /// Collects a list's items, and reports missing and repeated ids.
    pub fn new(noun: &'static str, list: &At<'_, 'doc>) -> Self {
        Self::empty(noun).add(list, false)
    }

    /// Like [`new`](Self::new), for items that a game asks for by name.
    pub fn named(noun: &'static str, list: &At<'_, 'doc>) -> Self {
        Self::empty(noun).add(list, true)
    }

    fn empty(noun: &'static str) -> Self {
        Self { noun, by_id: HashMap::new(), by_name: HashMap::new() }
    }

    fn add(mut self, list: &At<'_, 'doc>, needs_own_name: bool) -> Self {
        let noun = self.noun;
        // Whoever checks the items reports a list of the wrong type.
        if !list.raw().is_array() {
            return self;
        }
        list.each(|item| {
            let field = item.required("id");
            if let Some(id) = field.text()
                && self.by_id.insert(id, item.raw()).is_some()
            {
                field.error(
                    Code::DuplicateId,
                    format_args!("duplicate id: an earlier {noun} is {} too", Quoted(id)),
                );
            }
            let field = if needs_own_name { item.expected("name") } else { item.optional("name") };
            if let Some(name) = field.text()
                && self.by_name.insert(name, item.raw()).is_some()
                && needs_own_name
            {
                field.warn(
                    Code::DuplicateName,
                    format_args!("an earlier {noun} is named {} too", Quoted(name)),
                );
            }
        });
        self
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.by_id.contains_key(id)
    }

    pub fn has_id_or_name(&self, word: &str) -> bool {
        self.has_id(word) || self.by_name.contains_key(word)
    }

    /// The item whose id `field` holds.
    pub fn resolve(&self, field: &At<'_, '_>) -> Option<&'doc Value> {
        self.find(field, field.text()?)
    }

    /// For the references that the runtime looks up by name too.
    pub fn resolve_id_or_name(&self, field: &At<'_, '_>) -> Option<&'doc Value> {
        let word = field.text()?;
        let named = self.by_name.get(word).filter(|_| !self.has_id(word));
        named.copied().or_else(|| self.find(field, word))
    }

    /// The item with this id. Its lack is reported at `place`.
    pub fn find(&self, place: &At<'_, '_>, id: &str) -> Option<&'doc Value> {
        let item = self.by_id.get(id).copied();
        if item.is_none() {
            let hint = match self.by_name.get(id).and_then(|item| item["id"].as_str()) {
                Some(meant) => format!("; the one of that name has the id {}", Quoted(meant)),
                None => String::new(),
            };
            let noun = self.noun;
            place.error(
                Code::DanglingReference,
                format_args!("no {noun} has the id {}{hint}", Quoted(id)),
            );
        }
        item
    }
}

/// Everything that can be referred to from anywhere in a document.
pub(super) struct Index<'doc> {
    pub images: Ids<'doc>,
    pub bones: Ids<'doc>,
    pub slots: Ids<'doc>,
    pub skins: Ids<'doc>,
    /// All kinds, because they share one space of ids when playing.
    pub constraints: Ids<'doc>,
    pub events: Ids<'doc>,
    pub animations: Ids<'doc>,
    pub scripts: Ids<'doc>,
    pub audio_assets: Ids<'doc>,
    pub buses: Ids<'doc>,
    pub sounds: Ids<'doc>,
    /// The inputs of all state machines.
    pub inputs: Ids<'doc>,
    /// Slot ids, each with a key under which some skin has an attachment.
    attachment_keys: HashSet<(&'doc str, &'doc str)>,
    /// Slot ids, each with the type of an attachment.
    attachment_types: HashSet<(&'doc str, &'doc str)>,
    /// Slot ids, each with a name by which a timeline can address an attachment.
    keyable_names: HashSet<(&'doc str, &'doc str)>,
}

impl<'doc> Index<'doc> {
    pub fn new(root: &At<'_, 'doc>) -> Self {
        let (skeleton, audio) = (root.optional("skeleton"), root.optional("audio"));
        Ids::named("state machine", &root.optional("stateMachines"));
        Ids::new("slider", &skeleton.optional("sliders"));
        Ids::new("font", &root.optional("fonts"));
        let mut index = Self {
            images: Ids::new("image", &root.optional("images")),
            bones: Ids::named("bone", &skeleton.optional("bones")),
            slots: Ids::named("slot", &skeleton.optional("slots")),
            skins: Ids::named("skin", &skeleton.optional("skins")),
            constraints: ConstraintKind::NAMES
                .iter()
                .fold(Ids::empty("constraint"), |ids, kind| {
                    ids.add(&skeleton.optional(kind), false)
                }),
            events: Ids::named("event", &root.optional("events")),
            animations: Ids::named("animation", &root.optional("animations")),
            scripts: Ids::new("script", &root.optional("scripts")),
            audio_assets: Ids::new("audio asset", &audio.optional("assets")),
            buses: Ids::named("bus", &audio.optional("buses")),
            sounds: Ids::new("sound", &audio.optional("sounds")),
            inputs: Ids::empty("input"),
            attachment_keys: HashSet::new(),
            attachment_types: HashSet::new(),
            keyable_names: HashSet::new(),
        };
        for input in
            items(&root.raw()["stateMachines"]).iter().flat_map(|machine| items(&machine["inputs"]))
        {
            index.inputs.by_id.extend(input["id"].as_str().map(|id| (id, input)));
            index.inputs.by_name.extend(input["name"].as_str().map(|name| (name, input)));
        }
        for (slot, attachments) in
            items(&skeleton.raw()["skins"]).iter().flat_map(|skin| fields(&skin["attachments"]))
        {
            for (key, attachment) in fields(attachments) {
                let with_slot = |word: &'doc Value| word.as_str().map(|word| (slot, word));
                index.attachment_keys.insert((slot, key));
                index.attachment_types.extend(with_slot(&attachment["type"]));
                index.keyable_names.extend(with_slot(&attachment["name"]));
                index.keyable_names.extend(with_slot(&attachment["linked"]["mesh"]));
            }
        }
        index
    }

    /// The id in `field`, if a slot has it.
    pub fn slot_id(&self, field: &At<'_, '_>) -> Option<&'doc str> {
        self.slots.resolve(field)?["id"].as_str()
    }

    /// Checks the name of an attachment to show.
    pub fn attachment(&self, slot: Option<&str>, field: &At<'_, '_>) {
        check_attachment(&self.attachment_keys, slot, field);
    }

    /// Checks the name of an attachment that a timeline animates.
    pub fn keyed_attachment(&self, slot: Option<&str>, field: &At<'_, '_>) {
        check_attachment(&self.keyable_names, slot, field);
    }

    /// Checks that the slot, which `field` refers to, can show an attachment of some type.
    pub fn slot_shows(&self, slot: Option<&Value>, kind: &str, field: &At<'_, '_>) {
        if let Some(slot) = slot.and_then(|slot| slot["id"].as_str())
            && !self.attachment_types.contains(&(slot, kind))
        {
            field.warn(
                Code::WrongType,
                format_args!("no skin gives the slot {} a {kind} attachment", Quoted(slot)),
            );
        }
    }

    /// Checks a sound to play, which may also be an audio asset, by id or by name.
    pub fn sound(&self, field: &At<'_, '_>) {
        if !field.raw().as_str().is_some_and(|word| self.audio_assets.has_id_or_name(word)) {
            self.sounds.resolve_id_or_name(field);
        }
    }
}

fn check_attachment(known: &HashSet<(&str, &str)>, slot: Option<&str>, field: &At<'_, '_>) {
    if let (Some(slot), Some(name)) = (slot, field.text())
        // Editors write an empty name for a hidden slot, which it is.
        && !name.is_empty()
        && !known.contains(&(slot, name))
    {
        let (slot, name) = (Quoted(slot), Quoted(name));
        field.error(
            Code::DanglingReference,
            format_args!("no skin gives the slot {slot} an attachment named {name}"),
        );
    }
}

fn fields(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(key, field)| (key.as_str(), field))
}
