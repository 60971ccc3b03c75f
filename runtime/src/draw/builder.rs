//! Fills the buffers behind a draw list.

use std::ops::Range;
use std::sync::Arc;

use super::{marks, sequence, vertices};
use crate::ids::{AttachmentId, FaceId, SlotId};
use crate::particles::Particles;
use crate::pose::Pose;
use crate::rig::RigData;
use crate::rig::attachment::{Clipping, Kind, Region, TextBox};
use crate::rig::emitter::EmitterSettings;
use crate::rig::input::Inputs;
use crate::table::Table;
use crate::text::Template;
use crate::{Affine, Color, InputValue, simd};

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

/// The clipping attachment whose range of slots is being drawn.
struct OpenMask<'a> {
    slot: SlotId,
    attachment: AttachmentId,
    clipping: &'a Clipping,
    /// Its place in [`Buffers::masks`], which it gets with the first item that it clips.
    index: Option<u32>,
}

/// What drawing an attachment leaves besides its vertices. The fields are those of its [`Item`].
struct Drawn {
    color: Color,
    face: FaceId,
    extra: u32,
}

#[inline(always)]
fn visible(color: Color) -> Option<Color> {
    (!color.is_clear()).then_some(color)
}

impl Buffers {
    pub fn build(&mut self, scene: Scene<'_>) {
        self.clear(scene.rig);
        simd::dispatch(
            #[inline(always)]
            || self.draw_slots(scene),
        );
        if let Some(transform) = &scene.pose.transform {
            self.take_to_world(scene.rig, transform);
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

    /// Leaves room for the largest frame, so that none allocates. The vertices stay, to be written over.
    fn clear(&mut self, rig: &RigData) {
        let Self { items, masks, vertices, colors, uvs, texts, text, cut_texts: _ } = self;
        items.clear();
        masks.clear();
        colors.clear();
        uvs.clear();
        texts.clear();
        text.clear();
        items.reserve(rig.slots.info.len());
        vertices.reserve(rig.wardrobe.most_vertices.saturating_sub(vertices.len()));
        colors.reserve(rig.wardrobe.most_particle_vertices);
        uvs.reserve(rig.wardrobe.most_particle_vertices);
    }

    #[inline(always)]
    fn draw_slots(&mut self, scene: Scene<'_>) {
        let Scene { rig, pose, .. } = scene;
        let (slots, attachments) = (&*rig.slots.info, &*rig.wardrobe.attachments);
        let (outfit, worlds) = (&*pose.outfit, &*pose.bones.world);
        let mut mask = None::<OpenMask<'_>>;
        // The vertices up to here are this frame's. Writing over those of the last spares clearing room for a mesh.
        let mut end = 0;
        for &slot in &pose.slots.order {
            let (info, look, start) = (&slots[slot], pose.slots.look(slot), end);
            let attachment =
                outfit.attachment(look.shown).filter(|_| outfit.active_bones[info.bone]);
            // Most of any rig is whole images and meshes outside a mask, so they get a short cut.
            let (attachment, color, face) = match attachment.map(|id| (id, &attachments[id].kind)) {
                Some((id, Kind::Region(region @ Region { crop: None, .. }))) if mask.is_none() => {
                    let Some(color) = visible(look.color * region.color) else { continue };
                    let corners = vertices::corners(&worlds[info.bone], &region.quad);
                    end += corners.len();
                    if let Some(room) = self.vertices.get_mut(start..end) {
                        room.copy_from_slice(&corners);
                    } else {
                        self.vertices.truncate(start);
                        self.vertices.extend(corners);
                    }
                    (id, color, region.face)
                }
                Some((id, Kind::Mesh(textured))) if mask.is_none() => {
                    let Some(color) = visible(look.color * textured.color) else { continue };
                    let mesh = &textured.mesh;
                    end += mesh.len();
                    if self.vertices.len() < end {
                        self.vertices.resize(end, [0.0; 2]);
                    }
                    let offsets = pose.slots.offsets(rig, slot, mesh);
                    mesh.write(worlds, info.bone.id, offsets, &mut self.vertices[start..end]);
                    (id, color, textured.face)
                }
                None | Some((_, Kind::Path { .. } | Kind::BoundingBox(_))) if mask.is_none() => {
                    continue;
                }
                _ => {
                    self.vertices.truncate(start);
                    self.draw_slot(scene, slot, attachment, &mut mask);
                    end = self.vertices.len();
                    continue;
                }
            };
            let vertices = start as u32..end as u32;
            self.items.push(Item { color, slot, attachment, face, vertices, mask: None, extra: 0 });
        }
        self.vertices.truncate(end);
    }

    #[inline(never)]
    fn draw_slot<'a>(
        &mut self,
        scene: Scene<'a>,
        slot: SlotId,
        attachment: Option<AttachmentId>,
        mask: &mut Option<OpenMask<'a>>,
    ) {
        let (info, start) = (&scene.rig.slots.info[slot], self.vertices.len() as u32);
        if let Some(attachment) = attachment {
            if let Kind::Clipping(clipping) = &scene.rig.wardrobe.attachments[attachment].kind {
                // Masks do not nest: one that starts inside another is ignored.
                rule!("clip.range");
                rule!("clip.range", degenerate if clipping.outline.len() < 3);
                rule!("clip.nested", if mask.is_some());
                rule!("clip.end", if clipping.end.is_none());
                rule!("clip.end", if clipping.end == Some(info.canonical));
                if mask.is_none() && clipping.outline.len() >= 3 {
                    *mask = Some(OpenMask { slot, attachment, clipping, index: None });
                }
            } else if let Some(Drawn { color, face, extra }) =
                self.draw(scene, slot, attachment, &scene.pose.bones.world[info.bone])
            {
                let vertices = start..self.vertices.len() as u32;
                let mask = mask.as_mut().map(|mask| self.mask_index(scene, mask));
                self.items.push(Item { color, slot, attachment, face, vertices, mask, extra });
            }
        }
        rule!("clip.end", if mask.as_ref().is_some_and(|mask| mask.clipping.end == Some(info.canonical)));
        rule!("clip.end", if attachment.is_none() && mask.as_ref().is_some_and(|it| it.clipping.end == Some(slot)));
        rule!("clip.end", if mask.as_ref().and_then(|mask| mask.clipping.end).is_some_and(|end| end < slot));
        mask.take_if(|mask| mask.clipping.end == Some(info.canonical));
    }

    fn mask_index(&mut self, Scene { rig, pose, .. }: Scene<'_>, mask: &mut OpenMask<'_>) -> u32 {
        let OpenMask { slot, attachment, clipping, .. } = *mask;
        *mask.index.get_or_insert_with(|| {
            rig.wardrobe.attachments[attachment].marks.hit();
            rule!("clip.range");
            rule!("clip.range", if !self.masks.is_empty());
            let start = self.vertices.len() as u32;
            vertices::rigid(
                &pose.bones.world[rig.slots.info[slot].bone],
                &clipping.outline,
                &mut self.vertices,
            );
            self.masks.push(MaskItem {
                slot,
                attachment,
                vertices: start..self.vertices.len() as u32,
            });
            self.masks.len() as u32 - 1
        })
    }

    /// Appends an attachment's vertices, unless it is invisible.
    fn draw(
        &mut self,
        scene: Scene<'_>,
        slot: SlotId,
        attachment: AttachmentId,
        world: &Affine,
    ) -> Option<Drawn> {
        let Scene { rig, pose, .. } = scene;
        let tint = pose.slots.look(slot).color;
        let tinted = |color: Color| visible(tint * color);
        let out = &mut self.vertices;
        match &rig.wardrobe.attachments[attachment].kind {
            Kind::Region(region) => {
                let color = tinted(region.color)?;
                vertices::quad(world, &region.quad, &region.crop, out);
                Some(Drawn { color, face: region.face, extra: 0 })
            }
            Kind::Sequence(sequence) => {
                let color = tinted(sequence.color)?;
                let (face, crop) = sequence::frame(rig, pose, slot, sequence)?;
                vertices::quad(world, &sequence.quad, crop, out);
                Some(Drawn { color, face: *face, extra: 0 })
            }
            Kind::Mesh(textured) => {
                let color = tinted(textured.color)?;
                vertices::mesh(rig, pose, slot, &textured.mesh, out);
                Some(Drawn { color, face: textured.face, extra: 0 })
            }
            Kind::Shape(shape) => {
                let is_stroked = shape
                    .stroke
                    .is_some_and(|stroke| stroke.width > 0.0 && (tint * stroke.color).a > 0.0);
                let color = if is_stroked { tint * shape.fill } else { tinted(shape.fill)? };
                vertices::rigid(world, &shape.outline, out);
                Some(Drawn { color, face: shape.face, extra: 0 })
            }
            Kind::Text(text) if !tint.is_clear() => {
                vertices::quad(world, &text.quad, &None, out);
                let extra = self.fill_in(scene, slot, text) as u32;
                Some(Drawn { color: tint, face: text.face, extra })
            }
            Kind::Particles(settings) => self.particles(scene, slot, attachment, settings),
            _ => None,
        }
    }

    /// Renders a text's template, and gives its place in `texts`.
    fn fill_in(
        &mut self,
        Scene { rig, templates, inputs, .. }: Scene<'_>,
        slot: SlotId,
        text: &TextBox,
    ) -> usize {
        let start = self.text.len();
        let template =
            templates.get(&rig.slots.info[slot].canonical).map_or(&text.template, |it| it);
        rule!("text.override", if templates.get(&rig.slots.info[slot].canonical).is_some());
        rule!("text.inputs", if template.placeholders() > 0 && inputs.is_some());
        rule!("text.inputs", if template.placeholders() > 0 && inputs.is_none());
        let is_whole = template.render(&mut self.text, |name| match inputs {
            Some((inputs, values)) => inputs.cell(name).map(|cell| &values[cell]),
            None => rig.variables.by_name.get(name),
        });
        self.cut_texts += usize::from(!is_whole);
        self.texts.push(start..self.text.len());
        self.texts.len() - 1
    }

    fn particles(
        &mut self,
        scene: Scene<'_>,
        slot: SlotId,
        attachment: AttachmentId,
        settings: &EmitterSettings,
    ) -> Option<Drawn> {
        let (info, pose) = (&scene.rig.slots.info[slot], scene.pose);
        rule!("particles.texture", degenerate if settings.face.is_none());
        let face = settings.face?;
        let corners = *scene.rig.faces[face].uvs.first_chunk()?;
        let emitter = scene.particles.emitter(info.emitter?, attachment)?;
        let (tint, start) = (pose.slots.look(slot).color, self.colors.len());
        let view = (&pose.bones.world[info.bone], tint, scene.particles.ahead);
        emitter.write_quads(settings, view, &mut self.vertices, &mut self.colors);
        self.uvs.resize(self.colors.len(), [0.0; 2]);
        self.uvs[start..].as_chunks_mut::<4>().0.fill(corners);
        (self.colors.len() > start).then_some(Drawn { color: tint, face, extra: start as u32 })
    }
}
