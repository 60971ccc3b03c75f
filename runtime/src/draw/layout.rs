//! Which items a draw list has, in which colours, and where their vertices go.

use std::ops::Range;
use std::sync::Arc;

use super::builder::{Buffers, Item, MaskItem, Placing, Scene};
use super::sequence;
use crate::Color;
use crate::ids::{AttachmentId, DeformId, FaceId, SlotId};
use crate::pose::Pose;
use crate::pose::slots::deform_sources;
use crate::rig::RigData;
use crate::rig::atlas::Crop;
use crate::rig::attachment::{Clipping, Kind, TextBox};
use crate::rig::emitter::EmitterSettings;
use crate::rig::outfit::Outfit;
use crate::rig::skeleton::Shown;

/// All that a layout depends on, as it was when that was made. Slots that are not listed were as in the setup pose.
#[derive(Clone, Debug, Default)]
pub(super) struct Basis {
    /// None if the layout holds for one frame only, as with particles, texts and sequences.
    outfit: Option<Arc<Outfit>>,
    /// Places in the draw order, and the slots there.
    order: Vec<[SlotId; 2]>,
    looks: Vec<(SlotId, Shown, Color)>,
    /// By slot, its place among the items.
    items: Vec<Option<u32>>,
}

/// The clipping attachment whose range of slots is being drawn.
struct OpenMask<'a> {
    slot: SlotId,
    attachment: AttachmentId,
    clipping: &'a Clipping,
    /// Its place in [`Buffers::masks`], which it gets with the first item that it clips.
    index: Option<u32>,
}

/// What laying out an attachment leaves. The fields are those of its [`Item`].
struct Drawn {
    color: Color,
    face: FaceId,
    vertices: Range<u32>,
    extra: u32,
}

#[inline(always)]
fn visible(color: Color) -> Option<Color> {
    (!color.is_clear()).then_some(color)
}

fn corners(crop: &Crop) -> usize {
    crop.as_ref().map_or(4, |points| points.len())
}

impl Buffers {
    /// Brings the last layout up to date, unless that takes more than new colours for images that stay visible.
    #[inline]
    pub(super) fn keep_layout(&mut self, rig: &RigData, pose: &Pose) -> bool {
        let (Basis { outfit, order, looks, items }, slots) = (&mut self.basis, &pose.slots);
        let is_alike = outfit.as_ref().is_some_and(|outfit| Arc::ptr_eq(outfit, &pose.outfit))
            && slots.moves().eq(order.iter().copied())
            && looks.len() == slots.changed().len();
        is_alike
            && looks.iter_mut().zip(slots.changed()).all(|((slot, shown, tint), changed)| {
                let look = slots.look(*changed);
                if (*slot, *shown) != (*changed, look.shown) {
                    return false;
                }
                let bits = |color: Color| color.to_array().map(f64::to_bits);
                if bits(std::mem::replace(tint, look.color)) == bits(look.color) {
                    return true;
                }
                let Some(item) = items[*slot] else { return pose.attachment(*slot).is_none() };
                let item = &mut self.items[item as usize];
                item.color = match &rig.wardrobe.attachments[item.attachment].kind {
                    Kind::Region(region) => look.color * region.color,
                    Kind::Mesh(textured) => look.color * textured.color,
                    _ => return false,
                };
                !item.color.is_clear()
            })
    }

    #[inline(never)]
    pub(super) fn lay_out(&mut self, scene: Scene<'_>) {
        let Scene { rig, pose, .. } = scene;
        self.clear(rig);
        let mut layout = Layout { buffers: self, scene, end: 0, is_lasting: true };
        let mut mask = None;
        for &slot in &pose.slots.order {
            layout.add_slot(slot, &mut mask);
        }
        let Layout { end, is_lasting, .. } = layout;
        self.vertices.resize(end, [0.0; 2]);
        if is_lasting {
            self.remember(rig, pose);
        } else {
            self.basis.outfit = None;
        }
    }

    /// Leaves room for the largest frame, so that none allocates. The vertices stay, to be written over.
    fn clear(&mut self, rig: &RigData) {
        let Self { items, masks, vertices, colors, uvs, texts, text, placings, .. } = self;
        items.clear();
        masks.clear();
        colors.clear();
        uvs.clear();
        texts.clear();
        text.clear();
        placings.clear();
        items.reserve(rig.slots.info.len());
        placings.reserve(rig.slots.info.len());
        vertices.reserve(rig.wardrobe.most_vertices.saturating_sub(vertices.len()));
        colors.reserve(rig.wardrobe.most_particle_vertices);
        uvs.reserve(rig.wardrobe.most_particle_vertices);
    }

    fn remember(&mut self, rig: &RigData, pose: &Pose) {
        let (Basis { outfit, order, looks, items }, slots) = (&mut self.basis, &pose.slots);
        order.clear();
        order.extend(slots.moves());
        looks.clear();
        looks.extend(
            slots.changed().iter().map(|&it| (it, slots.look(it).shown, slots.look(it).color)),
        );
        items.clear();
        items.resize(rig.slots.info.len(), None);
        // A draw order can list a slot twice.
        let has_one_each =
            self.items.iter().zip(0..).all(|(item, at)| items[item.slot].replace(at).is_none());
        if !has_one_each {
            *outfit = None;
        } else if !outfit.as_ref().is_some_and(|outfit| Arc::ptr_eq(outfit, &pose.outfit)) {
            *outfit = Some(pose.outfit.clone());
        }
    }
}

/// A layout in the making.
struct Layout<'a, 'b> {
    buffers: &'b mut Buffers,
    scene: Scene<'a>,
    /// Where the vertices of the next item start.
    end: usize,
    /// Whether it depends on nothing but its [`Basis`].
    is_lasting: bool,
}

impl<'a> Layout<'a, '_> {
    #[inline(always)]
    fn add_slot(&mut self, slot: SlotId, mask: &mut Option<OpenMask<'a>>) {
        let Scene { rig, pose, .. } = self.scene;
        about!(slots: [slot]);
        let info = &rig.slots.info[slot];
        let attachment = pose.attachment(slot).filter(|_| pose.outfit.active_bones[info.bone]);
        if let Some(attachment) = attachment {
            if let Kind::Clipping(clipping) = &rig.wardrobe.attachments[attachment].kind {
                // Masks do not nest: one that starts inside another is ignored.
                rule!("clip.range");
                rule!("clip.range", degenerate if clipping.outline.len() < 3);
                rule!("clip.nested", if mask.is_some());
                rule!("clip.end", if clipping.end.is_none());
                rule!("clip.end", if clipping.end == Some(info.canonical));
                if mask.is_none() && clipping.outline.len() >= 3 {
                    *mask = Some(OpenMask { slot, attachment, clipping, index: None });
                }
            } else if let Some(Drawn { color, face, vertices, extra }) = self.draw(slot, attachment)
            {
                let mask = mask.as_mut().map(|mask| self.mask_index(mask));
                self.buffers.items.push(Item {
                    color,
                    slot,
                    attachment,
                    face,
                    vertices,
                    mask,
                    extra,
                });
            }
        }
        rule!("clip.end", if mask.as_ref().is_some_and(|mask| mask.clipping.end == Some(info.canonical)));
        rule!("clip.end", if attachment.is_none() && mask.as_ref().is_some_and(|it| it.clipping.end == Some(slot)));
        rule!("clip.end", if mask.as_ref().and_then(|mask| mask.clipping.end).is_some_and(|end| end < slot));
        mask.take_if(|mask| mask.clipping.end == Some(info.canonical));
    }

    fn mask_index(&mut self, mask: &mut OpenMask<'_>) -> u32 {
        about!(anything);
        rule!("clip.range");
        let OpenMask { slot, attachment, clipping, .. } = *mask;
        *mask.index.get_or_insert_with(|| {
            self.scene.rig.wardrobe.attachments[attachment].marks.hit();
            rule!("clip.range");
            rule!("clip.range", if !self.buffers.masks.is_empty());
            let vertices = self.make_room(slot, attachment, clipping.outline.len(), [None; 2]);
            self.buffers.masks.push(MaskItem { slot, attachment, vertices });
            self.buffers.masks.len() as u32 - 1
        })
    }

    #[inline(always)]
    fn make_room(
        &mut self,
        slot: SlotId,
        attachment: AttachmentId,
        count: usize,
        deforms: [Option<DeformId>; 2],
    ) -> Range<u32> {
        let (bone, vertices) = (self.scene.rig.slots.info[slot].bone.id, self.take(count));
        self.buffers.placings.push(Placing {
            slot,
            bone,
            attachment,
            vertices: vertices.clone(),
            deforms,
        });
        vertices
    }

    #[inline(always)]
    fn take(&mut self, count: usize) -> Range<u32> {
        self.end += count;
        (self.end - count) as u32..self.end as u32
    }

    /// None if the attachment is invisible.
    #[inline(always)]
    fn draw(&mut self, slot: SlotId, attachment: AttachmentId) -> Option<Drawn> {
        let Scene { rig, pose, .. } = self.scene;
        let tint = pose.slots.look(slot).color;
        let tinted = |color: Color| visible(tint * color);
        let (mut extra, mut deforms) = (0, [None; 2]);
        let (color, face, count) = match &rig.wardrobe.attachments[attachment].kind {
            Kind::Region(region) => (tinted(region.color)?, region.face, corners(&region.crop)),
            Kind::Sequence(sequence) => {
                let color = tinted(sequence.color)?;
                self.is_lasting = false;
                let (face, crop) = sequence::frame(rig, pose, slot, sequence)?;
                (color, *face, corners(crop))
            }
            Kind::Mesh(textured) => {
                let mesh = &textured.mesh;
                deforms = deform_sources(rig, slot, mesh);
                (tinted(textured.color)?, textured.face, mesh.len())
            }
            Kind::Shape(shape) => {
                rule!("shape.stroke", if shape.stroke.is_some());
                let is_stroked = shape
                    .stroke
                    .is_some_and(|stroke| stroke.width > 0.0 && (tint * stroke.color).a > 0.0);
                let color = if is_stroked { tint * shape.fill } else { tinted(shape.fill)? };
                (color, shape.face, shape.outline.len())
            }
            Kind::Text(text) if !tint.is_clear() => {
                self.is_lasting = false;
                extra = self.fill_in(slot, text) as u32;
                (tint, text.face, 4)
            }
            Kind::Particles(settings) => {
                self.is_lasting = false;
                return self.particles(slot, attachment, settings);
            }
            _ => return None,
        };
        Some(Drawn {
            color,
            face,
            vertices: self.make_room(slot, attachment, count, deforms),
            extra,
        })
    }

    /// Renders a text's template, and gives its place in `texts`.
    fn fill_in(&mut self, slot: SlotId, text: &TextBox) -> usize {
        let (Scene { rig, templates, inputs, .. }, buffers) = (self.scene, &mut *self.buffers);
        let start = buffers.text.len();
        let template =
            templates.get(&rig.slots.info[slot].canonical).map_or(&text.template, |it| it);
        rule!("text.template");
        rule!("text.override", if templates.get(&rig.slots.info[slot].canonical).is_some());
        rule!("text.inputs", if template.placeholders() > 0 && inputs.is_some());
        rule!("text.inputs", if template.placeholders() > 0 && inputs.is_none());
        let is_whole = template.render(&mut buffers.text, |name| match inputs {
            Some((inputs, values)) => inputs.cell(name).map(|cell| &values[cell]),
            None => rig.variables.by_name.get(name),
        });
        buffers.cut_texts += usize::from(!is_whole);
        buffers.texts.push(start..buffers.text.len());
        buffers.texts.len() - 1
    }

    /// Their vertices are written at once, since only that tells how many there are.
    fn particles(
        &mut self,
        slot: SlotId,
        attachment: AttachmentId,
        settings: &EmitterSettings,
    ) -> Option<Drawn> {
        let (Scene { rig, pose, particles, .. }, info) =
            (self.scene, &self.scene.rig.slots.info[slot]);
        rule!("particles.texture", degenerate if settings.face.is_none());
        let face = settings.face?;
        let corners = *rig.faces[face].uvs.first_chunk()?;
        let emitter = particles.emitter(info.emitter?, attachment)?;
        rule!("particles.quad");
        let Buffers { vertices, colors, uvs, .. } = self.buffers;
        let (tint, start) = (pose.slots.look(slot).color, colors.len());
        vertices.resize(self.end, [0.0; 2]);
        emitter.write_quads(
            settings,
            (&pose.bones.world[info.bone], tint, particles.ahead),
            vertices,
            colors,
        );
        uvs.resize(colors.len(), [0.0; 2]);
        uvs[start..].as_chunks_mut::<4>().0.fill(corners);
        let count = colors.len() - start;
        (count > 0).then(|| Drawn {
            color: tint,
            face,
            vertices: self.take(count),
            extra: start as u32,
        })
    }
}
