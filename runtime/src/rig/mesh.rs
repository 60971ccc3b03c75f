//! Vertices that bones and deform keys move: those of meshes, paths and bounding boxes.

use super::coordinates::Coordinates;
use super::read::Result;
use super::skin::SkinReader;
use super::weights::{Influence, Weights};
use crate::Limit;
use crate::format::Node;
use crate::ids::{BoneId, EntryId, SlotId};

#[derive(Debug)]
pub(crate) struct Mesh {
    pub binding: Binding,
    /// Whose deform offsets move it.
    pub entry: EntryId,
    /// The parent of a linked mesh. Its offsets, when keyed, take the place of the mesh's own.
    pub linked: Option<EntryId>,
}

#[derive(Debug)]
pub(crate) enum Binding {
    /// Points in the space of the slot's bone.
    Rigid(Coordinates),
    Weighted(Weights),
}

impl Mesh {
    pub fn len(&self) -> usize {
        match &self.binding {
            Binding::Rigid(points) => points.len() / 2,
            Binding::Weighted(weights) => weights.vertex_count,
        }
    }

    /// The bones that move it, besides that of its slot.
    pub fn bones(&self) -> &[BoneId] {
        match &self.binding {
            Binding::Rigid(_) => &[],
            Binding::Weighted(weights) => &weights.bones,
        }
    }

    pub(super) fn cost(&self) -> usize {
        match &self.binding {
            Binding::Rigid(points) => points.len() / 2,
            Binding::Weighted(weights) => weights.vertex_count.max(weights.influence_count),
        }
    }
}

impl<'a> SkinReader<'a, '_> {
    pub(super) fn mesh(&mut self, node: Node<'a>, slot: SlotId, name: &'a str) -> Result<Mesh> {
        let (vertices, weights) = (node.get("vertices"), node.get("weights"));
        let count = vertices.list()?.len() / 2;
        vertices.within(Limit::MeshVertices, self.limits.indexable_vertices(), count)?;
        let binding = if weights.is_none() {
            Binding::Rigid(Coordinates::new(vertices.points()?.as_flattened()))
        } else {
            Binding::Weighted(self.weights(weights, count)?)
        };
        Ok(Mesh { binding, entry: self.entries.entry(slot, name), linked: None })
    }

    fn weights(&self, list: Node<'a>, count: usize) -> Result<Weights> {
        let (mut influences, mut spans) = (Vec::new(), vec![0..0; count]);
        for (span, vertex) in spans.iter_mut().zip(list.list()?) {
            let start = influences.len();
            for influence in vertex.objects()? {
                let [x, y, weight] = influence.numbers_at(["x", "y", "weight"])?;
                let bone = self.bone_ids.resolve(influence.get("bone"))?;
                influences.push(Influence { position: [x, y], weight, bone });
            }
            *span = start..influences.len();
        }
        Ok(Weights::new(&spans.into_iter().map(|span| &influences[span]).collect::<Vec<_>>()))
    }
}
