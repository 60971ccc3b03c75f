//! Fills the buffers behind a draw list.
//!
//! That takes two passes. The [layout](super::layout) lists the items and makes room for their vertices, which most
//! frames can leave as the last one had it. Then the vertices are placed.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::Simd;

use super::layout::Basis;
use super::{marks, sequence, vertices};
use crate::cache::prefetch;
use crate::hooks::PROBED;
use crate::ids::{AttachmentId, BoneId, DeformId, FaceId, SlotId};
use crate::particles::Particles;
use crate::pose::Pose;
use crate::rig::RigData;
use crate::rig::attachment::Kind;
use crate::rig::input::Inputs;
use crate::simd::vectorize;
use crate::table::Table;
use crate::text::Template;
use crate::{Affine, Color, InputValue};

/// The part of a draw list that changes with the pose. Indices and most texture coordinates stay in the rig.
#[derive(Clone, Debug, Default)]
pub(crate) struct Buffers {
    pub(super) items: Vec<Item>,
    pub(super) masks: Vec<MaskItem>,
    pub(super) vertices: Vec<[f32; 2]>,
    /// Those of particles. The two run in parallel.
    pub(super) colors: Vec<[f32; 4]>,
    pub(super) uvs: Vec<[f32; 2]>,
    /// The ranges of `text` that the text items show.
    pub(super) texts: Vec<Range<usize>>,
    /// How many texts were cut short since this was last taken.
    pub cut_texts: usize,
    pub(super) text: String,
    /// What fills `vertices`, but for those of particles.
    pub(super) placings: Vec<Placing>,
    pub(super) basis: Basis,
}

#[derive(Clone, Debug)]
pub(super) struct Item {
    pub color: Color,
    pub slot: SlotId,
    pub attachment: AttachmentId,
    pub face: FaceId,
    pub vertices: Range<u32>,
    pub mask: Option<u32>,
    /// For particles, where their colours and texture coordinates start. For a text, its place in [`Buffers::texts`].
    pub extra: u32,
}

#[derive(Clone, Debug)]
pub(super) struct MaskItem {
    pub slot: SlotId,
    pub attachment: AttachmentId,
    pub vertices: Range<u32>,
}

/// An attachment whose vertices are to be placed.
#[derive(Clone, Debug)]
pub(super) struct Placing {
    pub slot: SlotId,
    pub bone: BoneId,
    pub attachment: AttachmentId,
    pub vertices: Range<u32>,
    pub deforms: [Option<DeformId>; 2],
}

/// What a draw list is made from.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub rig: &'a RigData,
    pub pose: &'a Pose,
    pub particles: &'a Particles,
    /// The templates that the host put in place of the attachments' own.
    pub templates: &'a Table<SlotId, Arc<Template>>,
    /// Those of the state machine that ran last, if any has, and their values.
    pub inputs: Option<(&'a Inputs, &'a [InputValue])>,
}

impl Buffers {
    pub fn prefetch(&self) {
        prefetch(&self.placings);
        prefetch(&self.vertices);
    }

    pub fn build(&mut self, scene: Scene<'_>) {
        let Scene { rig, pose, .. } = scene;
        if PROBED || !self.keep_layout(rig, pose) {
            self.lay_out(scene);
        }
        let (placings, vertices) = (&*self.placings, &mut *self.vertices);
        vectorize!(simd => place(simd, rig, pose, placings, vertices));
        if let Some(transform) = &pose.transform {
            self.take_to_world(rig, transform);
        }
        probed!(marks::list(self, scene));
    }

    /// Transforms all vertices but those of particles that are in the world already.
    fn take_to_world(&mut self, rig: &RigData, transform: &Affine) {
        let is_in_world = |item: &&Item| matches!(&rig.wardrobe.attachments[item.attachment].kind, Kind::Particles(it) if !it.is_local);
        let mut start = 0;
        if !self.colors.is_empty() {
            for Item { vertices, .. } in self.items.iter().filter(is_in_world) {
                transform.apply_each(&mut self.vertices[start..vertices.start as usize]);
                start = vertices.end as usize;
            }
        }
        transform.apply_each(&mut self.vertices[start..]);
    }
}

#[inline(always)]
fn place<S: Simd>(simd: S, rig: &RigData, pose: &Pose, placings: &[Placing], all: &mut [[f32; 2]]) {
    let (attachments, worlds) = (&*rig.wardrobe.attachments, &*pose.bones.world);
    for placing in placings {
        about!(slots: [placing.slot]);
        let out = &mut all[placing.vertices.start as usize..placing.vertices.end as usize];
        match &attachments[placing.attachment].kind {
            Kind::Region(region) => {
                vertices::quad(simd, &worlds[placing.bone], &region.quad, &region.crop, out);
            }
            Kind::Mesh(textured) => {
                probed!(_ = pose.slots.offsets(rig, placing.slot, &textured.mesh));
                let offsets = pose.slots.first_offsets(placing.deforms);
                textured.mesh.write(simd, worlds, placing.bone, offsets, out);
            }
            kind => place_other(rig, pose, placing, kind, out),
        }
    }
}

/// What few rigs have much of.
#[inline(never)]
fn place_other(rig: &RigData, pose: &Pose, placing: &Placing, kind: &Kind, out: &mut [[f32; 2]]) {
    let world = &pose.bones.world[placing.bone];
    let (quad, crop) = match kind {
        Kind::Shape(shape) => return vertices::outline(world, &shape.outline, out),
        Kind::Clipping(clipping) => return vertices::outline(world, &clipping.outline, out),
        Kind::Text(text) => (&text.quad, &None),
        Kind::Sequence(sequence) => match sequence::frame(rig, pose, placing.slot, sequence) {
            Some((_, crop)) => (&sequence.quad, crop),
            None => return,
        },
        _ => return,
    };
    vectorize!(simd => vertices::quad(simd, world, quad, crop, out));
}
