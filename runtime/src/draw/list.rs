//! The draw list as a renderer reads it.

use std::fmt;
use std::ops::Range;

use super::builder::{Buffers, Item};
use crate::handle::SlotHandle;
use crate::math::clearance;
use crate::pose::Pose;
use crate::rig::RigData;
use crate::rig::atlas::Face;
use crate::rig::attachment::Kind;
use crate::{Affine, Blend, Color, Rect, Stroke, TextStyle, Texture, Verbatim};

/// What to draw for the current pose, back to front, in [world space](crate::Instance::set_transform).
///
/// It borrows from its [`Instance`](crate::Instance), and copies nothing. Whatever the document holds, it is safe to
/// upload: every item and mask has whole triangles within its vertices, and every other list has a value for each vertex.
#[derive(Clone, Copy)]
pub struct DrawList<'a> {
    rig: &'a RigData,
    pose: &'a Pose,
    buffers: &'a Buffers,
}

impl<'a> DrawList<'a> {
    pub(crate) fn new(rig: &'a RigData, pose: &'a Pose, buffers: &'a Buffers) -> Self {
        Self { rig, pose, buffers }
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.buffers.items.len()
    }

    /// Whether there is nothing to draw.
    pub fn is_empty(&self) -> bool {
        self.buffers.items.is_empty()
    }

    /// The items, back to front.
    #[inline]
    pub fn iter(&self) -> DrawItems<'a> {
        DrawItems { list: *self, items: self.buffers.items.iter() }
    }

    /// The clipping masks that [`DrawItem::mask`] counts. Each clips a run of consecutive items.
    pub fn masks(&self) -> impl ExactSizeIterator<Item = Mask<'a>> + use<'a> {
        let list = *self;
        (0..list.buffers.masks.len()).map(move |index| list.mask(index))
    }

    pub(crate) fn mask(&self, index: usize) -> Mask<'a> {
        let mask = &self.buffers.masks[index];
        let indices = match &self.rig.wardrobe.attachments[mask.attachment].kind {
            Kind::Clipping(clipping) => &*clipping.indices,
            _ => &[],
        };
        Mask {
            slot: self.rig.key.slot(mask.slot),
            vertices: self.vertices(&mask.vertices),
            indices,
        }
    }

    /// Whether a mask's triangles are known to fill it, without overlap.
    pub(crate) fn is_mask_simple(&self, index: usize) -> bool {
        let kind = &self.rig.wardrobe.attachments[self.buffers.masks[index].attachment].kind;
        matches!(kind, Kind::Clipping(clipping) if clipping.clearance > 0.0)
    }

    /// Those of every item and mask.
    #[inline]
    pub(crate) fn all_vertices(&self) -> &'a [[f32; 2]] {
        &self.buffers.vertices
    }

    #[inline]
    fn vertices(&self, range: &Range<u32>) -> &'a [[f32; 2]] {
        &self.buffers.vertices[range.start as usize..range.end as usize]
    }
}

impl fmt::Debug for DrawList<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

impl<'a> IntoIterator for DrawList<'a> {
    type Item = DrawItem<'a>;
    type IntoIter = DrawItems<'a>;

    fn into_iter(self) -> DrawItems<'a> {
        self.iter()
    }
}

impl<'a> IntoIterator for &DrawList<'a> {
    type Item = DrawItem<'a>;
    type IntoIter = DrawItems<'a>;

    fn into_iter(self) -> DrawItems<'a> {
        self.iter()
    }
}

/// The items of a [`DrawList`], back to front.
#[derive(Clone, Debug)]
pub struct DrawItems<'a> {
    list: DrawList<'a>,
    items: std::slice::Iter<'a, Item>,
}

impl<'a> Iterator for DrawItems<'a> {
    type Item = DrawItem<'a>;

    #[inline]
    fn next(&mut self) -> Option<DrawItem<'a>> {
        self.items.next().map(|item| DrawItem { list: self.list, item })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.items.size_hint()
    }
}

impl DoubleEndedIterator for DrawItems<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.items.next_back().map(|item| DrawItem { list: self.list, item })
    }
}

impl ExactSizeIterator for DrawItems<'_> {}

/// The type of attachment that a draw item shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DrawKind {
    /// An image on a quad, or on the outline that an atlas kept of it.
    Region,
    /// An image on triangles.
    Mesh,
    /// A filled outline, perhaps with a [stroke](DrawItem::stroke).
    Shape,
    /// One frame of a sequence, like a region.
    Sequence,
    /// Quads with [colours of their own](DrawItem::vertex_colors).
    Particles,
    /// A [text](DrawItem::text). The vertices are its box, which is not to be filled.
    Text,
}

impl DrawKind {
    /// The format's word for it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Region => "region",
            Self::Mesh => "mesh",
            Self::Shape => "shape",
            Self::Sequence => "sequence",
            Self::Particles => "particles",
            Self::Text => "text",
        }
    }
}

/// One slot's triangles, with all that it takes to draw them.
#[derive(Clone, Copy)]
pub struct DrawItem<'a> {
    list: DrawList<'a>,
    item: &'a Item,
}

impl<'a> DrawItem<'a> {
    #[inline]
    fn attachment(&self) -> &'a Kind {
        &self.list.rig.wardrobe.attachments[self.item.attachment].kind
    }

    #[inline]
    pub(crate) fn face(&self) -> &'a Face {
        &self.list.rig.faces[self.item.face]
    }

    /// The slot.
    #[inline]
    pub fn slot(&self) -> SlotHandle {
        self.list.rig.key.slot(self.item.slot)
    }

    /// The slot's name.
    pub fn slot_name(&self) -> &'a str {
        &self.list.rig.slots.info[self.item.slot].name
    }

    /// The attachment's name.
    pub fn attachment_name(&self) -> &'a str {
        &self.list.rig.wardrobe.attachments[self.item.attachment].name
    }

    /// The attachment's type.
    #[inline]
    pub fn kind(&self) -> DrawKind {
        match self.attachment() {
            Kind::Mesh(_) => DrawKind::Mesh,
            Kind::Shape(_) => DrawKind::Shape,
            Kind::Sequence(_) => DrawKind::Sequence,
            Kind::Particles(_) => DrawKind::Particles,
            Kind::Text(_) => DrawKind::Text,
            _ => DrawKind::Region,
        }
    }

    /// How it is blended with what lies behind.
    #[inline]
    pub fn blend(&self) -> Blend {
        match self.attachment() {
            Kind::Particles(settings) => settings.blend,
            _ => self.list.rig.slots.info[self.item.slot].blend,
        }
    }

    /// The texture to sample. None for a plain colour, and where the document lacks the image.
    ///
    /// A plain colour gets the atlas's white block if there is one, so that it can be batched with images.
    #[inline]
    pub fn texture(&self) -> Option<&'a Texture> {
        self.face().texture.map(|texture| &self.list.rig.textures[texture])
    }

    /// The part of the texture that is this item's, when that is not all of it.
    pub fn texture_rect(&self) -> Option<Rect> {
        self.face().rect
    }

    /// The positions.
    #[inline]
    pub fn vertices(&self) -> &'a [[f32; 2]] {
        self.list.vertices(&self.item.vertices)
    }

    /// The texture coordinates of each vertex, from (0, 0) at the top left to (1, 1). Where a mesh lists too few, the
    /// rest are the image's top left corner.
    #[inline]
    pub fn uvs(&self) -> &'a [[f32; 2]] {
        if self.face().is_particle {
            &self.list.buffers.uvs[self.item.extra as usize..][..self.item.vertices.len()]
        } else {
            &self.face().uvs
        }
    }

    /// Three vertices for each triangle. A mesh's triangles that name a vertex which it lacks are left out.
    #[inline]
    pub fn indices(&self) -> &'a [u16] {
        if self.face().is_particle {
            &self.list.rig.wardrobe.quad_indices[..self.item.vertices.len() / 4 * 6]
        } else {
            &self.face().indices
        }
    }

    /// The tint: the slot's colour times the attachment's. For a text and for particles, the slot's alone.
    #[inline]
    pub fn color(&self) -> Color {
        self.item.color
    }

    /// For a two-colour tint, what the image's black becomes: `rgb = dark + (color - dark) × texel`.
    #[inline]
    pub fn dark(&self) -> Option<Color> {
        let is_image =
            || matches!(self.kind(), DrawKind::Region | DrawKind::Mesh | DrawKind::Sequence);
        self.list.pose.slots.look(self.item.slot).dark.filter(|_| is_image())
    }

    /// For particles, the RGBA of each vertex. It has the tint in it, and takes the place of [`color`](Self::color).
    #[inline]
    pub fn vertex_colors(&self) -> Option<&'a [[f32; 4]]> {
        let colors =
            || &self.list.buffers.colors[self.item.extra as usize..][..self.item.vertices.len()];
        self.face().is_particle.then(colors)
    }

    /// Which of the list's [masks](DrawList::masks) it is drawn inside.
    #[inline]
    pub fn mask(&self) -> Option<usize> {
        self.item.mask.map(|mask| mask as usize)
    }

    /// For a shape, the tinted line that is drawn over the fill, along the vertices and back to the first.
    ///
    /// Bones do not scale its width. The host's transform does, by the geometric mean of its scales.
    pub fn stroke(&self) -> Option<Stroke> {
        let Kind::Shape(shape) = self.attachment() else { return None };
        shape.stroke.map(|stroke| Stroke {
            color: self.list.pose.slots.look(self.item.slot).color * stroke.color,
            width: stroke.width
                * self.list.pose.transform.map_or(1.0, |it| it.determinant().abs().sqrt()),
        })
    }

    /// Whether it is a shape whose triangles are known to fill it, without overlap.
    #[inline]
    pub(crate) fn is_simple_shape(&self) -> bool {
        matches!(self.attachment(), Kind::Shape(shape) if shape.clearance > 0.0)
    }

    /// For a shape, a distance in the world that its edges keep from all but their neighbours.
    pub(crate) fn clearance(&self) -> f64 {
        let Kind::Shape(shape) = self.attachment() else { return 0.0 };
        let DrawList { rig, pose, .. } = self.list;
        let matrix = pose.in_world(pose.bones.world[rig.slots.info[self.item.slot].bone]);
        shape.clearance * clearance::least_stretch(&matrix)
    }

    /// For a text, what it says and how it is set.
    pub fn text(&self) -> Option<Text<'a>> {
        let Kind::Text(text) = self.attachment() else { return None };
        let DrawList { rig, pose, buffers } = self.list;
        Some(Text {
            content: &buffers.text[buffers.texts[self.item.extra as usize].clone()],
            matrix: pose
                .in_world(pose.bones.world[rig.slots.info[self.item.slot].bone] * text.placement),
            style: &text.style,
        })
    }

    /// Where the reference's item differs from this one, for samples.
    pub fn verbatim(&self) -> impl Iterator<Item = &'a Verbatim> + use<'a> {
        let rig = self.list.rig;
        let of_slot = rig.slots.verbatim.get(&self.item.slot).filter(|_| !self.face().is_particle);
        rig.wardrobe.verbatim.get(&self.item.attachment).into_iter().flatten().chain(of_slot)
    }
}

impl fmt::Debug for DrawItem<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DrawItem")
            .field("slot", &self.slot_name())
            .field("attachment", &self.attachment_name())
            .field("kind", &self.kind())
            .field("color", &self.color())
            .field("vertices", &self.vertices())
            .finish_non_exhaustive()
    }
}

/// A text to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Text<'a> {
    /// The template, filled in. `\n` starts a new line, 1.2 font sizes further down.
    pub content: &'a str,
    /// From the text's box, with the origin in its middle and y up, to world space.
    pub matrix: Affine,
    /// How it is set.
    pub style: &'a TextStyle,
}

/// A polygon outside of which items are not drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mask<'a> {
    /// The slot of the clipping attachment.
    pub slot: SlotHandle,
    /// The outline.
    pub vertices: &'a [[f32; 2]],
    /// The outline as triangles, for a stencil buffer.
    pub indices: &'a [u16],
}
