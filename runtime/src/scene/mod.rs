//! What a renderer uploads: the draw lists of any number of instances as vertices, indices and a few steps.
//!
//! ```
//! use openbone_runtime::scene::{Masks, Scene, Step};
//! # use openbone_runtime::{Instance, Rig};
//! # let rig = Rig::from_bytes(include_bytes!("../../examples/lamp.obone"))?;
//!
//! let mut crowd = vec![Instance::new(&rig); 100];
//! let mut scene = Scene::new(Masks::Clip);
//!
//! scene.clear();
//! for lamp in &mut crowd {
//!     lamp.advance(1.0 / 60.0)?;
//!     scene.add(&lamp.draw_list())?;
//! }
//! // Upload `scene.vertex_bytes()` and `scene.index_bytes()`, and then:
//! for step in scene.steps() {
//!     if let Step::Draw(batch) = step {
//!         println!("{:?} of {:?}, blended as {:?}", batch.indices, batch.texture, batch.blend);
//!     }
//! }
//! assert_eq!(scene.steps().len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Pixels are outside the specification, so all of this is ours. `docs/scene.md` has the shader and the blend equations.

mod clip;
mod fit;
mod outline;
mod playing;
mod step;
mod sweep;
#[cfg(test)]
mod tests;
mod text;
mod textures;
mod tint;
mod vertex;

use std::ops::Range;

pub use self::clip::TooIntricate;
use self::clip::{Clipper, Pieces};
pub use self::fit::Fit;
use self::outline::Tessellator;
pub use self::playing::Playing;
use self::step::Stored;
pub use self::step::{Batch, Step};
use self::text::Texts;
pub use self::text::{FontsKey, LINE_HEIGHT, TextLayer};
pub use self::textures::{Pixels, TextureKey, textures};
pub use self::tint::Tint;
pub use self::vertex::{Vertex, premultiplied};
use crate::{Blend, Color, DrawItem, DrawKind, DrawList, simd};

/// How a [`Scene`] keeps items inside their masks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Masks {
    /// The host does, in a stencil buffer, between a [`Step::Mask`] and a [`Step::Unmask`].
    Stencil,
    /// The scene cuts the triangles. That costs time on the CPU, but needs no stencil buffer and breaks no batch.
    Clip,
}

/// Draw lists as one vertex buffer, one index buffer and the [steps](Step) that draw them.
///
/// Keep it from frame to frame: once its buffers have grown, it allocates nothing. Whatever the documents hold, every
/// index names a vertex, every range holds whole triangles, and every number is finite.
#[derive(Clone, Debug)]
pub struct Scene {
    masks: Masks,
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    steps: Vec<Stored>,
    shapes: Vec<Range<u32>>,
    texts: Texts,
    pieces: Pieces,
    tessellator: Tessellator,
    clipper: Clipper,
}

/// The mask of the items that are being added.
enum Inside {
    /// They have none.
    Nothing,
    /// It has no area, and hides them all.
    Empty,
    /// Its triangles among the indices.
    Stencil(Range<u32>),
    /// Its convex pieces.
    Pieces(Range<usize>),
}

impl Scene {
    /// An empty scene.
    pub fn new(masks: Masks) -> Self {
        let (vertices, indices, steps, shapes) = Default::default();
        let (texts, pieces, tessellator, clipper) = Default::default();
        Self { masks, vertices, indices, steps, shapes, texts, pieces, tessellator, clipper }
    }

    /// Empties it for the next frame, and keeps its memory.
    pub fn clear(&mut self) {
        self.vertices.clear();
        self.indices.clear();
        self.steps.clear();
        self.shapes.clear();
        self.texts.clear();
        self.pieces.clear();
    }

    /// Adds a list in front of what is there. It may be of any rig.
    ///
    /// # Errors
    ///
    /// Only with [`Masks::Clip`], if cutting the list's triangles is too much work. None of the list is then drawn.
    pub fn add(&mut self, list: &DrawList<'_>) -> Result<(), TooIntricate> {
        let (vertices, indices) = (self.vertices.len(), self.indices.len());
        let (steps, shapes) = (self.steps.len(), self.shapes.len());
        let added = simd::dispatch(
            #[inline(always)]
            || self.add_items(list),
        );
        added.inspect_err(|_| {
            self.vertices.truncate(vertices);
            self.indices.truncate(indices);
            self.steps.truncate(steps);
            self.shapes.truncate(shapes);
            if let Some(Stored::Draw(joined)) = self.steps.last_mut() {
                joined.indices.end = joined.indices.end.min(indices as u32);
            }
        })
    }

    /// Like [`add`](Self::add), with all of the list tinted, faded or flashed.
    pub fn add_tinted(&mut self, list: &DrawList<'_>, tint: Tint) -> Result<(), TooIntricate> {
        let (vertices, steps) = (self.vertices.len(), self.steps.len());
        self.add(list)?;
        tint.apply(&mut self.vertices[vertices..]);
        for step in &self.steps[steps..] {
            if let Stored::Text(index) = step {
                self.texts.tint(*index, tint.color);
            }
        }
        Ok(())
    }

    /// The vertices, in world space.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// Three [vertices](Self::vertices) for each triangle. They wind either way, so cull none.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// The [vertices](Self::vertices) as a GPU's buffer takes them.
    pub fn vertex_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.vertices)
    }

    /// The [indices](Self::indices) as a GPU's buffer takes them.
    pub fn index_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.indices)
    }

    /// What to do with the buffers, in order.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = Step<'_>> {
        self.steps.iter().map(|step| match step {
            Stored::Draw(batch) => Step::Draw(batch.clone()),
            Stored::Text(index) => Step::Text(self.texts.layer(*index, &self.pieces)),
            Stored::Mask(indices) => Step::Mask(indices.clone()),
            Stored::Unmask(indices) => Step::Unmask(indices.clone()),
        })
    }

    /// The ranges of the indices that are one fill or one stroke, in order. A GPU has no use for them.
    ///
    /// Each is of one colour and lies within one batch, so a rasteriser can smooth its edge as that of a single path.
    pub fn shapes(&self) -> &[Range<u32>] {
        &self.shapes
    }

    #[inline(always)]
    fn add_items(&mut self, list: &DrawList<'_>) -> Result<(), TooIntricate> {
        self.tessellator.begin_list();
        self.clipper.begin_list();
        let is_finite = vertex::is_finite(list.all_vertices());
        let (mut current, mut inside) = (None, Inside::Nothing);
        for item in list {
            if item.mask() != current {
                current = item.mask();
                self.leave(inside);
                inside = current.map_or(Inside::Nothing, |index| self.enter(list, index));
            }
            let pieces = match &inside {
                Inside::Empty => continue,
                Inside::Pieces(pieces) => Some(pieces.clone()),
                Inside::Nothing | Inside::Stencil(_) => None,
            };
            match item.kind() {
                DrawKind::Text => self.add_text(item, pieces),
                DrawKind::Shape => self.add_shape(item, pieces, is_finite)?,
                _ => self.add_image(&item, pieces, is_finite)?,
            }
        }
        self.leave(inside);
        Ok(())
    }

    #[inline(never)]
    fn enter(&mut self, list: &DrawList<'_>, index: usize) -> Inside {
        let mask = list.mask(index);
        self.tessellator.fill(mask.vertices, mask.indices, list.is_mask_simple(index));
        if self.tessellator.indices.is_empty() {
            return Inside::Empty;
        }
        if self.masks == Masks::Clip {
            return Inside::Pieces(self.pieces.add(&self.tessellator));
        }
        let start = self.indices.len() as u32;
        self.push_tessellated(Vertex::plain([0.0; 2], Color::WHITE));
        let indices = start..self.indices.len() as u32;
        self.steps.push(Stored::Mask(indices.clone()));
        Inside::Stencil(indices)
    }

    fn leave(&mut self, inside: Inside) {
        if let Inside::Stencil(indices) = inside {
            self.steps.push(Stored::Unmask(indices));
        }
    }

    #[inline(never)]
    fn add_text(&mut self, item: DrawItem<'_>, pieces: Option<Range<usize>>) {
        self.steps.extend(self.texts.add(&item, pieces).map(Stored::Text));
    }

    /// `is_finite` tells that its positions are.
    #[inline(always)]
    fn add_image(
        &mut self,
        item: &DrawItem<'_>,
        pieces: Option<Range<usize>>,
        is_finite: bool,
    ) -> Result<(), TooIntricate> {
        let (first, start) = (self.vertices.len(), self.indices.len());
        vertex::extend(&mut self.vertices, item);
        vertex::extend_indices(&mut self.indices, item.indices(), first);
        if !(is_finite && item.face().has_finite_uvs) {
            vertex::mend(&mut self.vertices, first, &mut self.indices, start);
        }
        self.end_item(item, start, pieces)
    }

    #[inline(never)]
    fn add_shape(
        &mut self,
        item: DrawItem<'_>,
        pieces: Option<Range<usize>>,
        is_finite: bool,
    ) -> Result<(), TooIntricate> {
        // All of a shape's uvs are the middle of the atlas's white block, if there is one.
        let (outline, uv) = (item.vertices(), item.uvs().first().copied().unwrap_or_default());
        let stroke = item.stroke().map(|stroke| (stroke.color, Some(stroke.width)));
        for (color, width) in [(item.color(), None)].into_iter().chain(stroke) {
            let (look, start) = (Vertex::plain(uv, color), self.indices.len());
            match width {
                _ if look.light[3] == 0 => continue,
                Some(width) => {
                    self.tessellator.stroke(outline, width, item.clearance());
                    self.push_tessellated(look);
                }
                // A bone keeps straight lines straight, so the triangles that fill an outline do so in every pose.
                None if is_finite && item.is_simple_shape() => {
                    vertex::extend_indices(&mut self.indices, item.indices(), self.vertices.len());
                    vertex::extend_like(&mut self.vertices, outline, look);
                }
                None => {
                    self.tessellator.fill(outline, item.indices(), item.is_simple_shape());
                    self.push_tessellated(look);
                }
            }
            self.end_item(&item, start, pieces.clone())?;
            if self.indices.len() > start {
                self.shapes.push(start as u32..self.indices.len() as u32);
            }
        }
        Ok(())
    }

    fn push_tessellated(&mut self, look: Vertex) {
        let (first, Tessellator { points, indices, .. }) =
            (self.vertices.len() as u32, &self.tessellator);
        vertex::extend_like(&mut self.vertices, points, look);
        self.indices.extend(indices.iter().map(|index| first + index));
    }

    /// Cuts the triangles from `start` on to `pieces`, and has the last batch or a new one draw them.
    #[inline(always)]
    fn end_item(
        &mut self,
        item: &DrawItem<'_>,
        start: usize,
        pieces: Option<Range<usize>>,
    ) -> Result<(), TooIntricate> {
        if let Some(pieces) = pieces {
            self.clipper.cut(
                &mut self.vertices,
                &mut self.indices,
                start,
                self.pieces.get(pieces),
            )?;
        }
        let indices = start as u32..self.indices.len() as u32;
        let (texture, blend) = (TextureKey::of(item), item.blend());
        match self.steps.last_mut() {
            _ if indices.is_empty() => {}
            // Multiplying can take two draws, between which no other item may come.
            Some(Stored::Draw(last))
                if (last.texture, last.blend) == (texture, blend) && blend != Blend::Multiply =>
            {
                last.indices.end = indices.end;
            }
            _ => self.steps.push(Stored::Draw(Batch { indices, texture, blend })),
        }
        Ok(())
    }
}
