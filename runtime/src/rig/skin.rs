//! Skins, and the attachment names that they fill.

use std::sync::Arc;

use foldhash::HashMap;

use super::atlas::{Atlas, QUAD_INDICES};
use super::attachment::{Attachment, Kind};
use super::names::Ids;
use super::read::Result;
use super::skeleton::{Shown, SlotInfo};
use super::verbatim::Verbatim;
use crate::format::Node;
use crate::hooks::Marks;
use crate::ids::{
    AttachmentId, BoneId, ConstraintId, CounterId, DeformId, EmitterId, EntryId, Id, SlotId,
    VariableId,
};
use crate::{Limit, Limits};

#[derive(Debug)]
pub(crate) struct Skin {
    pub name: Arc<str>,
    pub attachments: Vec<(EntryId, AttachmentId)>,
    /// Bones that exist only while a skin that lists them is set.
    pub bones: Vec<BoneId>,
    /// Whether it lists any bone, counting those that are missing.
    pub lists_bones: bool,
    /// Likewise for constraints.
    pub constraints: Vec<ConstraintId>,
}

/// An attachment name on a slot.
#[derive(Debug)]
pub(crate) struct Entry {
    pub name: Arc<str>,
    pub deform: Option<DeformId>,
    pub counter: Option<CounterId>,
    /// Another entry of the same slot.
    next: Option<EntryId>,
}

/// Every attachment name that the document mentions, whether or not a skin has it.
#[derive(Debug)]
pub(crate) struct Entries {
    pub list: Vec<Entry>,
    pub deforms: usize,
    pub counters: usize,
    first_of_slot: Vec<Option<EntryId>>,
}

impl Entries {
    pub fn of_slot(&self, slot: SlotId) -> impl Iterator<Item = EntryId> + Clone {
        std::iter::successors(self.first_of_slot[slot], |&entry| self.list[entry].next)
    }

    pub fn find(&self, slot: SlotId, name: &str) -> Option<EntryId> {
        self.of_slot(slot).find(|&entry| *self.list[entry].name == *name)
    }
}

/// Collects [`Entries`] while a rig loads.
#[derive(Debug)]
pub(super) struct EntryTable<'a> {
    pub entries: Entries,
    known: HashMap<(SlotId, &'a str), EntryId>,
}

impl<'a> EntryTable<'a> {
    pub fn new(slots: usize) -> Self {
        let entries =
            Entries { list: Vec::new(), deforms: 0, counters: 0, first_of_slot: vec![None; slots] };
        Self { entries, known: HashMap::default() }
    }

    pub fn entry(&mut self, slot: SlotId, name: &'a str) -> EntryId {
        let Entries { list, first_of_slot, .. } = &mut self.entries;
        *self.known.entry((slot, name)).or_insert_with(|| {
            let next = first_of_slot[slot].replace(EntryId::at(list.len()));
            EntryId::push(list, Entry { name: name.into(), deform: None, counter: None, next })
        })
    }

    pub fn shown(&mut self, slot: SlotId, name: Option<&'a str>) -> Shown {
        name.map_or(Shown::Nothing, |name| Shown::Entry(self.entry(slot, name)))
    }

    pub fn deform(&mut self, slot: SlotId, name: &'a str) -> DeformId {
        let entry = self.entry(slot, name);
        allot(&mut self.entries.list[entry].deform, &mut self.entries.deforms)
    }

    pub fn counter(&mut self, slot: SlotId, name: &'a str) -> CounterId {
        let entry = self.entry(slot, name);
        allot(&mut self.entries.list[entry].counter, &mut self.entries.counters)
    }
}

/// The id in `place`, which gets the next of `count` if it has none.
fn allot<I: Id>(place: &mut Option<I>, count: &mut usize) -> I {
    *place.get_or_insert_with(|| {
        *count += 1;
        I::at(*count - 1)
    })
}

/// What reading skins and their attachments needs, and what it adds to.
pub(super) struct SkinReader<'a, 'r> {
    pub limits: &'r Limits,
    pub bone_ids: &'r Ids<'a, BoneId>,
    pub slot_ids: &'r Ids<'a, SlotId>,
    pub constraint_ids: &'r Ids<'a, ConstraintId>,
    pub variable_ids: &'r Ids<'a, VariableId>,
    pub slots: &'r mut [SlotInfo],
    pub atlas: &'r mut Atlas<'a>,
    pub entries: &'r mut EntryTable<'a>,
    /// Those of the attachment that is being read.
    pub verbatim: Vec<Verbatim>,
    /// The squared points of the polygons read so far, added up.
    pub polygon_work: usize,
    /// Likewise, the placeholders of the texts.
    pub placeholders: usize,
}

/// The skins, of which the first is the default, and what they hold.
#[derive(Debug, Default)]
pub(crate) struct Wardrobe {
    pub skins: Vec<Skin>,
    pub attachments: Vec<Attachment>,
    /// The slots that some skin gives particles, in order.
    pub emitting_slots: Vec<SlotId>,
    pub emitters: usize,
    /// The vertices of each canonical slot's largest attachment.
    pub slot_vertices: Vec<usize>,
    /// No draw list has more vertices than this.
    pub most_vertices: usize,
    /// Likewise for those of particles.
    pub most_particle_vertices: usize,
    /// The indices of as many quads as any emitter draws.
    pub quad_indices: Vec<u16>,
    pub verbatim: HashMap<AttachmentId, Vec<Verbatim>>,
}

impl<'a> SkinReader<'a, '_> {
    pub fn read(mut self, list: Node<'a>) -> Result<Wardrobe> {
        let mut wardrobe = Wardrobe::default();
        let mut costs = vec![0; self.slots.len()];
        for node in list.objects()? {
            let skin = self.skin(node, &mut wardrobe, &mut costs)?;
            wardrobe.skins.push(skin);
        }
        for slot in SlotId::all(self.slots.len()) {
            let canonical = self.slots[slot].canonical;
            wardrobe.most_vertices = wardrobe.most_vertices.saturating_add(costs[canonical]);
            self.slots[slot].emitter = self.slots[canonical].emitter;
            if self.slots[slot].emitter.is_some() {
                wardrobe.emitting_slots.push(slot);
                wardrobe.most_particle_vertices =
                    wardrobe.most_particle_vertices.saturating_add(costs[canonical]);
            }
        }
        list.within(Limit::FrameVertices, self.limits.frame_vertices, wardrobe.most_vertices)?;
        wardrobe.slot_vertices = costs;
        Ok(wardrobe)
    }

    /// `costs` is raised to the vertices of each slot's largest attachment.
    fn skin(
        &mut self,
        node: Node<'a>,
        wardrobe: &mut Wardrobe,
        costs: &mut [usize],
    ) -> Result<Skin> {
        let mut attachments = Vec::new();
        for (slot_id, by_name) in node.get("attachments").optional_object()?.entries() {
            let Some(&slot) = self.slot_ids.0.get(slot_id) else { continue };
            for (key, node) in by_name.object()?.entries() {
                let mut marks = Marks::default();
                let attachment = marks.keep(|| self.attachment(node.object()?, slot, key))?;
                let attachment = Attachment { marks, ..attachment };
                costs[slot] = costs[slot].max(attachment.kind.cost());
                if let Kind::Particles(settings) = &attachment.kind {
                    allot::<EmitterId>(&mut self.slots[slot].emitter, &mut wardrobe.emitters);
                    let quads = wardrobe.quad_indices.len() / QUAD_INDICES.len()..settings.quads;
                    let quad = |quad| QUAD_INDICES.map(|corner| quad as u16 * 4 + corner);
                    wardrobe.quad_indices.extend(quads.flat_map(quad));
                }
                let id = AttachmentId::push(&mut wardrobe.attachments, attachment);
                if !self.verbatim.is_empty() {
                    wardrobe.verbatim.insert(id, std::mem::take(&mut self.verbatim));
                }
                attachments.push((self.entries.entry(slot, key), id));
            }
        }
        Ok(Skin {
            name: node.get("name").shared_text()?,
            attachments,
            bones: self.bone_ids.resolve_all(node.get("bones"))?,
            lists_bones: node.get("bones").list()?.len() > 0,
            constraints: self.constraint_ids.resolve_all(node.get("constraints"))?,
        })
    }
}
