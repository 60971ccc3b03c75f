//! What slots show, in which colours and in which order.

use std::sync::Arc;

use crate::cache::prefetch;
use crate::ids::{DeformId, EntryId, Id, SlotId};
use crate::rig::RigData;
use crate::rig::coordinates::Coordinates;
use crate::rig::mesh::Mesh;
use crate::rig::skeleton::Look;
use crate::rig::timeline::Move;
use crate::save::{self, Reader, Saved, Writer, state};
use crate::table::Table;

#[derive(Debug)]
pub(crate) struct SlotPoses {
    looks: Vec<Look>,
    /// The slots whose look may differ from the setup pose. In a large rig they are few.
    changed: Vec<SlotId>,
    /// The text of each [`Shown::Unknown`](crate::rig::skeleton::Shown::Unknown).
    pub unknown_names: Table<SlotId, Arc<str>>,
    pub deforms: Vec<Deform>,
    /// The frame counters that timelines keyed.
    pub counters: Vec<Option<f64>>,
    /// Back to front.
    pub order: Vec<SlotId>,
    /// The places of `order` that may hold another slot than in the setup pose.
    moved: Vec<SlotId>,
}

state! {
    SlotPoses, (rig) {
        saved: looks[rig.slots.info.len()], unknown_names, deforms[rig.entries.deforms], counters[rig.entries.counters],
            order[rig.slots.info.len()];
        derived: changed = SlotId::all(rig.slots.info.len()).collect(), moved = SlotId::all(rig.slots.info.len()).collect();
        valid: |it| it.fits(rig);
    }
}

/// Offsets for the vertices of one attachment, x and y in turn. Those that it lacks are 0.
#[derive(Debug, Default)]
pub(crate) struct Deform {
    pub is_keyed: bool,
    pub offsets: Coordinates,
}

state!(Deform { is_keyed, offsets });

impl Saved for Coordinates {
    fn write(&self, out: &mut Writer<'_>) {
        out.list(self.numbers().iter());
    }

    fn read(input: &mut Reader<'_>) -> save::Result<Self> {
        Ok(Self::new(&input.read::<Vec<f64>>()?))
    }
}

impl SlotPoses {
    pub fn new(rig: &RigData) -> Self {
        Self {
            looks: rig.slots.setup.clone(),
            changed: Vec::new(),
            unknown_names: Table::default(),
            deforms: vec![Deform::default(); rig.entries.deforms],
            counters: vec![None; rig.entries.counters],
            order: SlotId::all(rig.slots.info.len()).collect(),
            moved: Vec::new(),
        }
    }

    /// Whether each slot shows something of its own, and drawing them is within the rig's limits.
    fn fits(&self, rig: &RigData) -> bool {
        let vertices = |&slot: &SlotId| rig.wardrobe.slot_vertices[rig.slots.info[slot].canonical];
        self.order.iter().map(vertices).fold(0, usize::saturating_add) <= rig.limits.frame_vertices
            && SlotId::all(self.looks.len()).all(|slot| self.looks[slot].shown.suits(slot, rig))
    }

    pub fn prefetch(&self) {
        self.deforms.iter().filter(|it| it.is_keyed).for_each(|it| prefetch(it.offsets.rows()));
        self.changed.iter().for_each(|&slot| prefetch(std::slice::from_ref(&self.looks[slot])));
    }

    pub fn reset(&mut self, rig: &RigData) {
        for slot in self.changed.drain(..) {
            self.looks[slot] = rig.slots.setup[slot];
        }
        self.deforms.iter_mut().for_each(|deform| deform.is_keyed = false);
        self.counters.fill(None);
        self.reorder(&[]);
    }

    #[inline]
    pub fn look(&self, slot: SlotId) -> &Look {
        &self.looks[slot]
    }

    /// A slot's look, to be changed until the next reset.
    #[inline]
    pub fn change(&mut self, slot: SlotId) -> &mut Look {
        self.changed.push(slot);
        &mut self.looks[slot]
    }

    /// The slots whose look may differ from the setup pose, some of them more than once.
    pub fn changed(&self) -> &[SlotId] {
        &self.changed
    }

    /// The places in the draw order that may differ from the setup pose, each with its slot.
    pub fn moves(&self) -> impl Iterator<Item = [SlotId; 2]> {
        self.moved.iter().map(|&place| [place, self.order[place]])
    }

    /// Sets the draw order to that of the setup pose with these changes.
    pub fn reorder(&mut self, moves: &[Move]) {
        for place in self.moved.drain(..) {
            self.order[place] = place;
        }
        for &Move { place, slot } in moves {
            self.order[place] = slot;
            self.moved.push(place);
        }
    }

    /// The deform offsets of a mesh that `slot` shows.
    #[inline(always)]
    pub fn offsets(&self, rig: &RigData, slot: SlotId, mesh: &Mesh) -> &Coordinates {
        let sources = deform_sources(rig, slot, mesh);
        rule!("mesh.linked", if mesh.linked.is_some());
        rule!("mesh.linked", if self.keyed(sources[0]).is_some());
        rule!("mesh.linked", if mesh.linked.is_some() && self.keyed(sources[1]).is_some());
        self.first_offsets(sources)
    }

    /// The offsets of the first of [`deform_sources`] that is keyed.
    #[inline(always)]
    pub fn first_offsets(&self, [linked, own]: [Option<DeformId>; 2]) -> &Coordinates {
        self.keyed(linked).or_else(|| self.keyed(own)).unwrap_or(Coordinates::NONE)
    }

    #[inline(always)]
    fn keyed(&self, deform: Option<DeformId>) -> Option<&Coordinates> {
        let deform = &self.deforms[deform?];
        deform.is_keyed.then_some(&deform.offsets)
    }

    /// The frame counter that a timeline keyed for a sequence that `slot` shows.
    pub fn counter(&self, rig: &RigData, slot: SlotId, entry: EntryId) -> Option<f64> {
        self.counters[rig.entries.list[entry].counter?].filter(|_| is_keyable(rig, slot))
    }
}

/// What can deform a mesh that `slot` shows: the timelines of the mesh that it is linked to, and then its own.
#[inline(always)]
pub(crate) fn deform_sources(rig: &RigData, slot: SlotId, mesh: &Mesh) -> [Option<DeformId>; 2] {
    let deform = |entry: EntryId| rig.entries.list[entry].deform.filter(|_| is_keyable(rig, slot));
    [mesh.linked.and_then(deform), deform(mesh.entry)]
}

/// Slots that share an id share their attachments, but timelines reach only the last of them.
fn is_keyable(rig: &RigData, slot: SlotId) -> bool {
    rig.slots.info[slot].canonical == slot
}
