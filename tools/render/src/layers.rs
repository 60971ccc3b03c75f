//! Turns the steps of a scene into layers for the rasteriser.

use std::ops::Range;
use std::sync::Arc;

use openbone_runtime::scene::{Batch, Pixels, Scene, TextLayer, Vertex, premultiplied};
use openbone_runtime::{Blend, Texture};
use tiny_skia_path::Path;

use crate::raster::{self, Layer, Paint, Painter, Sampler, Tint, Triangle};
use crate::{Frame, View};

/// The most triangles of one layer, so that a band of rows can pass over most of a large mesh.
const LAYER_TRIANGLES: usize = 64;

pub(crate) struct Layers<'a> {
    scene: &'a Scene,
    view: &'a View,
    painter: Painter<'a>,
    /// The mask that is set. One without a path hides all that it clips.
    stencil: Option<Option<Arc<Path>>>,
}

impl<'a> Layers<'a> {
    pub fn new(scene: &'a Scene, view: &'a View, frame: &'a mut Frame) -> Self {
        Self { scene, view, painter: Painter::new(frame), stencil: None }
    }

    pub fn set_stencil(&mut self, indices: Option<Range<u32>>) {
        self.stencil = indices.map(|indices| self.path(part(self.scene, indices)).map(Arc::new));
    }

    /// A shape is filled as a path, which gives it a smooth edge. In a packed rig its texture is the page's white block,
    /// which would change nothing.
    pub fn draw(&mut self, batch: &Batch, image: Option<(&Texture, &'a Pixels)>) {
        let (scene, view) = (self.scene, self.view);
        let vertex = |index: u32| &scene.vertices()[index as usize];
        for (indices, is_shape) in runs(scene, batch) {
            if is_shape {
                let color = vertex(indices[0]).light;
                let Some(path) = self.path(indices) else { continue };
                self.push(Paint::Path { path, color }, batch.blend, self.stencil.clone());
                continue;
            }
            let window = |triangle: &[u32; 3]| vertex(triangle[0]).window;
            let alike = indices.as_chunks().0.chunk_by(|a, b| window(a) == window(b));
            for layer in alike.flat_map(|alike| alike.chunks(LAYER_TRIANGLES)) {
                let sampler =
                    image.map(|(texture, pixels)| Sampler::new(pixels, texture, window(&layer[0])));
                let triangles =
                    layer.iter().filter_map(|it| triangle(it.map(vertex), view)).collect();
                self.push(
                    Paint::Triangles { triangles, sampler },
                    batch.blend,
                    self.stencil.clone(),
                );
            }
        }
    }

    /// `path` holds the layer's glyphs, in pixels.
    pub fn text(&mut self, text: &TextLayer, path: Path) {
        let in_pixels =
            |piece: &[[f32; 2]]| Vec::from_iter(piece.iter().map(|&at| self.to_pixels(at)));
        let mask = text.mask().map(|pieces| raster::polygons(pieces.map(in_pixels)).map(Arc::new));
        let color = premultiplied(text.color * text.tint);
        self.push(Paint::Path { path, color }, text.blend, mask.or_else(|| self.stencil.clone()));
    }

    pub fn finish(mut self) {
        self.painter.flush();
    }

    fn push(&mut self, paint: Paint<'a>, blend: Blend, mask: Option<Option<Arc<Path>>>) {
        if !matches!(mask, Some(None)) {
            self.painter.push(Layer { paint, blend, mask: mask.flatten() });
        }
    }

    fn path(&self, indices: &[u32]) -> Option<Path> {
        raster::silhouette(indices, |index| {
            self.to_pixels(self.scene.vertices()[index as usize].position)
        })
    }

    fn to_pixels(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        self.view.to_pixels(x.into(), y.into()).map(|v| v as f32)
    }
}

pub(crate) fn part(scene: &Scene, indices: Range<u32>) -> &[u32] {
    &scene.indices()[indices.start as usize..indices.end as usize]
}

/// A batch's indices, cut where a shape starts or ends, and whether each run is a shape.
pub(crate) fn runs<'a>(
    scene: &'a Scene,
    batch: &Batch,
) -> impl Iterator<Item = (&'a [u32], bool)> + use<'a> {
    let Range { mut start, end } = batch.indices;
    let mut shapes = &scene.shapes()[scene.shapes().partition_point(|shape| shape.start < start)..];
    std::iter::from_fn(move || {
        let rest = Some(start..end).filter(|rest| !rest.is_empty())?;
        let next_shape = shapes.first().map_or(end, |shape| shape.start.min(end));
        let is_shape = next_shape == start;
        start = if is_shape { shapes.split_off_first()?.end } else { next_shape };
        Some((part(scene, rest.start..start), is_shape))
    })
}

fn triangle(corners: [&Vertex; 3], view: &View) -> Option<Triangle> {
    let place = |&Vertex { position: [x, y], uv, .. }: &Vertex| {
        (view.to_pixels(x.into(), y.into()), uv.map(f64::from))
    };
    Triangle::new(corners.map(place), Tint { light: corners[0].light, dark: corners[0].dark })
}
