//! Joins the steps of any number of scenes into draw calls over one vertex buffer and one index buffer.
//!
//! The vertex buffer holds each layer's vertices, and then those of all letters. The index buffer is in drawing order.

use std::ops::Range;

use foldhash::HashMap;
use openbone_runtime::Blend;
use openbone_runtime::scene::{
    FontsKey, Scene, Step, TextLayer, TextureKey, Vertex, premultiplied,
};

use crate::lettering::Lettering;
use crate::pipelines::Effect;
use crate::{Error, View};

/// A scene at a depth.
#[derive(Clone, Copy, Debug)]
pub struct Layer<'a> {
    /// What to draw.
    pub scene: &'a Scene,
    /// Its third coordinate in the world, if the target [tests depth](crate::Target::depth_compare), and otherwise taken as
    /// 0. It does not sort: layers are drawn in the order in which they are given.
    pub z: f32,
}

/// What a draw call samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Page {
    /// Letters ignore the image.
    Any,
    /// Without a key, opaque white.
    Of(Option<TextureKey>),
}

#[derive(Debug)]
pub(crate) struct Call {
    pub effect: Effect,
    pub page: Page,
    pub indices: Range<u32>,
}

/// A run of the index buffer.
#[derive(Debug)]
pub(crate) struct Span {
    /// Whose indices it copies: a layer's, counted through all groups, or else the letters'.
    pub layer: Option<usize>,
    pub indices: Range<usize>,
    /// What is added to each.
    pub base: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub calls: Vec<Call>,
    /// The calls of each group.
    pub groups: Vec<Range<usize>>,
    pub spans: Vec<Span>,
    pub index_count: usize,
    /// Those of all layers, without the letters'.
    pub scene_vertices: usize,
    pub letter_vertices: Vec<Vertex>,
    pub letter_indices: Vec<u32>,
    /// The depth of each text, and how many of the letters' vertices are its own.
    pub letter_depths: Vec<(f32, usize)>,
}

/// What a plan is made with.
pub(crate) struct Planner<'a> {
    pub plan: &'a mut Plan,
    pub letterings: &'a mut HashMap<FontsKey, Lettering>,
    pub view: &'a View,
    pub has_stencil: bool,
    /// The most bytes of a buffer.
    pub limit: u64,
}

impl Plan {
    pub fn clear(&mut self) {
        self.calls.clear();
        self.groups.clear();
        self.spans.clear();
        self.letter_vertices.clear();
        self.letter_indices.clear();
        self.letter_depths.clear();
        (self.index_count, self.scene_vertices) = (0, 0);
    }

    pub fn vertex_count(&self) -> usize {
        self.scene_vertices + self.letter_vertices.len()
    }

    /// Has the last call or a new one draw `span`.
    fn add(&mut self, effect: Effect, page: Page, span: Span) {
        if span.indices.is_empty() {
            return;
        }
        let indices = self.index_count as u32..(self.index_count + span.indices.len()) as u32;
        self.index_count += span.indices.len();
        match self.spans.last_mut() {
            Some(last) if last.layer == span.layer && last.indices.end == span.indices.start => {
                last.indices.end = span.indices.end;
            }
            _ => self.spans.push(span),
        }

        let group_start = self.groups.last().map_or(0, |group| group.end);
        match self.calls[group_start..].last_mut() {
            Some(last)
                if last.effect == effect
                    && (last.page == page || last.page == Page::Any || page == Page::Any) =>
            {
                last.indices.end = indices.end;
                last.page = if page == Page::Any { last.page } else { page };
            }
            _ => self.calls.push(Call { effect, page, indices: indices.clone() }),
        }
        // This also keeps the next item that multiplies from joining, as it must not.
        if let Effect::Paint { blend: Blend::Multiply, is_masked } = effect {
            self.calls.push(Call { effect: Effect::PaintBehind { is_masked }, page, indices });
        }
    }
}

impl Planner<'_> {
    /// Leaves out what cannot be drawn, and gives the first cause.
    pub fn plan(&mut self, groups: &[&[Layer]]) -> Result<(), Error> {
        self.plan.clear();
        self.letterings.values_mut().for_each(Lettering::make_room);
        self.plan.scene_vertices =
            groups.iter().copied().flatten().map(|it| it.scene.vertices().len()).sum();
        let (mut outcome, mut index, mut base) = (Ok(()), 0, 0);
        for group in groups {
            let first_call = self.plan.calls.len();
            for layer in *group {
                outcome = outcome.and(self.add_layer(layer, index, base as u32));
                (index, base) = (index + 1, base + layer.scene.vertices().len());
            }
            self.plan.groups.push(first_call..self.plan.calls.len());
        }
        self.check_room().inspect_err(|_| self.plan.clear()).and(outcome)
    }

    fn add_layer(&mut self, layer: &Layer, index: usize, base: u32) -> Result<(), Error> {
        let span = |Range { start, end }: Range<u32>| Span {
            layer: Some(index),
            indices: start as usize..end as usize,
            base,
        };
        let (mut outcome, mut is_masked) = (Ok(()), false);
        for step in layer.scene.steps() {
            match step {
                Step::Draw(batch) => {
                    let effect = Effect::Paint { blend: batch.blend, is_masked };
                    self.plan.add(effect, Page::Of(batch.texture), span(batch.indices));
                }
                Step::Text(text) => outcome = outcome.and(self.add_text(&text, layer.z, is_masked)),
                Step::Mask(_) | Step::Unmask(_) if !self.has_stencil => {
                    outcome = outcome.and(Err(Error::NoStencil));
                }
                Step::Mask(indices) => {
                    self.plan.add(Effect::Mask, Page::Any, span(indices));
                    is_masked = true;
                }
                Step::Unmask(indices) => {
                    self.plan.add(Effect::Unmask, Page::Any, span(indices));
                    is_masked = false;
                }
            }
        }
        outcome
    }

    fn add_text(&mut self, text: &TextLayer, z: f32, is_masked: bool) -> Result<(), Error> {
        self.check_room()?;
        let (matrix, [x, y]) = (text.matrix, text.matrix.origin());
        let [across, up] = [[matrix.a, matrix.c], [matrix.b, matrix.d]]
            .map(|axis| self.view.pixels_along(axis, [x, y, z.into()]));
        let lettering = self.letterings.get_mut(&text.fonts).ok_or(Error::NotLoaded)?;
        let mesh = lettering.mesh(text, across.max(up))?;

        let light = premultiplied(text.color * text.tint);
        let place = |at: &lyon_tessellation::math::Point| Vertex {
            position: matrix.apply([at.x.into(), at.y.into()]).map(|it| it as f32),
            uv: [0.0; 2],
            light,
            // The shader's mark of a letter.
            dark: [0, 0, 0, 255],
            window: [0; 4],
        };
        let Plan { letter_vertices: vertices, letter_indices: indices, .. } = self.plan;
        let (first, start) = (vertices.len(), indices.len());
        if text.mask().is_none() {
            vertices.extend(mesh.vertices.iter().map(place));
            indices.extend(mesh.indices.iter().map(|index| first as u32 + index));
        } else {
            let triangles = mesh.indices.as_chunks::<3>().0.iter();
            let triangles =
                triangles.map(|it| it.map(|index| place(&mesh.vertices[index as usize])));
            let room = self.limit as usize / size_of::<Vertex>();
            text.clip(triangles, |kept| {
                if vertices.len() <= room {
                    vertices.extend(kept);
                }
            });
            indices.extend(first as u32..vertices.len() as u32);
        }
        let (count, indices) = (vertices.len() - first, start..indices.len());
        self.plan.letter_depths.push((z, count));
        let span = Span { layer: None, indices, base: self.plan.scene_vertices as u32 };
        self.plan.add(Effect::Paint { blend: text.blend, is_masked }, Page::Any, span);
        Ok(())
    }

    fn check_room(&self) -> Result<(), Error> {
        let vertices = self.plan.vertex_count() as u64 * size_of::<Vertex>() as u64;
        let indices = self.plan.index_count as u64 * size_of::<u32>() as u64;
        if vertices.max(indices) > self.limit {
            return Err(Error::BufferTooLarge { limit: self.limit });
        }
        Ok(())
    }
}
