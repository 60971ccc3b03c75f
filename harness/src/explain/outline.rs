//! What a document says about the things that samples only number.

use std::collections::{BTreeSet, HashMap};

use openbone_runtime::{ConstraintKind, Document};
use serde_json::Value;

use super::values::name;
use crate::json::items;
use crate::port::Subjects;
use crate::recording::Sample;

/// A case's document, or nothing where it is missing or does not fit the recording.
pub(super) struct Outline {
    pub(super) document: Value,
    bone_ids: HashMap<String, usize>,
    parents: Vec<Option<usize>>,
}

/// A constraint, and the name of the list that it is in.
#[derive(Clone, Copy)]
pub(super) struct Constraint<'a> {
    pub kind: &'static str,
    pub fields: &'a Value,
}

impl Outline {
    pub(super) fn new(document: Option<&[u8]>, recorded: Option<&Sample>) -> Self {
        let fits = |document: &Value| {
            let bones = items(&document["skeleton"]["bones"]);
            recorded.is_none_or(|sample| sample.list("bones").len() == bones.len())
        };
        let document = document.and_then(|it| Document::from_bytes(it).ok());
        let document = document.map(|it| it.to_value()).filter(fits).unwrap_or_default();
        let (mut bone_ids, mut parents) = (HashMap::new(), Vec::new());
        for (index, bone) in items(&document["skeleton"]["bones"]).iter().enumerate() {
            parents.push(bone["parent"].as_str().and_then(|id| bone_ids.get(id).copied()));
            bone_ids.extend(bone["id"].as_str().map(|id| (id.to_owned(), index)));
        }
        Self { document, bone_ids, parents }
    }

    pub(super) fn is_missing(&self) -> bool {
        self.document.is_null()
    }

    /// One of the skeleton's lists, such as `bones`.
    pub(super) fn list(&self, key: &str) -> &[Value] {
        items(&self.document["skeleton"][key])
    }

    pub(super) fn bone(&self, index: usize) -> &Value {
        &self.document["skeleton"]["bones"][index]
    }

    pub(super) fn find_bone(&self, id: &Value) -> Option<usize> {
        self.bone_ids.get(id.as_str()?).copied()
    }

    /// A parent always comes before its child.
    pub(super) fn parent(&self, bone: usize) -> Option<usize> {
        self.parents.get(bone).copied().flatten()
    }

    pub(super) fn ancestors(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parent(bone), |&bone| self.parent(bone))
    }

    /// The bone's name in quotes, or else its number.
    pub(super) fn bone_name(&self, index: usize) -> String {
        if self.is_missing() { index.to_string() } else { name(self.bone(index)) }
    }

    /// The slot whose `id` or `name`, as `key` says, has this value. Null if there is none.
    pub(super) fn slot(&self, key: &str, value: &Value) -> &Value {
        find(self.list("slots"), key, value)
    }

    /// The slots of this name.
    pub(super) fn slots_named(&self, name: &Value) -> Subjects {
        let slots = self.list("slots").iter().enumerate();
        Subjects::slots(slots.filter(|(_, slot)| slot["name"] == *name).map(|(index, _)| index))
    }

    /// What every skin has for a slot.
    pub(super) fn attachments<'a>(
        &'a self,
        slot: &'a Value,
    ) -> impl Iterator<Item = (&'a String, &'a Value)> {
        let of_slot = |skin: &'a Value| skin["attachments"].get(slot["id"].as_str()?)?.as_object();
        self.list("skins").iter().filter_map(of_slot).flatten()
    }

    /// The bones that can move what a slot shows.
    pub(super) fn carriers(&self, slot: &Value) -> Vec<usize> {
        let own = || self.attachments(slot).map(|(_, attachment)| attachment);
        let sources = own().map(|it| self.slot("id", &it["linked"]["slot"]));
        let linked = sources.flat_map(|slot| self.attachments(slot)).map(|(_, it)| it);
        let influences = own().chain(linked).flat_map(|it| items(&it["weights"])).flat_map(items);
        let ids = std::iter::once(slot).chain(influences).map(|it| &it["bone"]);
        let mut bones: Vec<usize> = ids.filter_map(|id| self.find_bone(id)).collect();
        bones.sort_unstable();
        bones.dedup();
        bones
    }

    /// The constraints that move each bone.
    pub(super) fn constraints(&self) -> HashMap<usize, Vec<Constraint<'_>>> {
        let mut constraints: HashMap<usize, Vec<_>> = HashMap::new();
        for kind in ConstraintKind::NAMES {
            for fields in self.list(kind) {
                let ids = items(&fields["bones"]).iter().chain([&fields["bone"]]);
                for bone in BTreeSet::from_iter(ids.filter_map(|id| self.find_bone(id))) {
                    constraints.entry(bone).or_default().push(Constraint { kind, fields });
                }
            }
        }
        constraints
    }

    /// The bones that a constraint reads.
    pub(super) fn targets(&self, constraint: Constraint<'_>) -> Vec<usize> {
        let target = &constraint.fields["target"];
        match constraint.kind {
            "path" => self.carriers(self.slot("id", target)),
            _ => Vec::from_iter(self.find_bone(target)),
        }
    }
}

/// The first item whose `key` has this value, or null.
pub(super) fn find<'a>(list: &'a [Value], key: &str, value: &Value) -> &'a Value {
    list.iter().find(|it| !value.is_null() && it[key] == *value).unwrap_or(&Value::Null)
}

/// The first item that a host means by `name`, or null.
pub(super) fn find_named<'a>(list: &'a Value, name: &str) -> &'a Value {
    items(list).iter().find(|it| it["id"] == name || it["name"] == name).unwrap_or(&Value::Null)
}
