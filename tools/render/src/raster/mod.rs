//! Paints layers of paths and textured triangles into a frame.
//!
//! Threads take whole rows, and a pixel's value depends on nothing but the layers over it, so the
//! result is the same however the rows are shared out.

mod coverage;
mod dense;
mod outline;
mod pixel;
mod sampler;
mod triangle;

use std::ops::Range;
use std::sync::Arc;

use openbone_runtime::Blend;
use rayon::prelude::*;
use tiny_skia_path::Path;

use self::coverage::Coverage;
pub(crate) use self::coverage::cost_of_point;
pub(crate) use self::outline::{polygons, silhouette};
pub(crate) use self::pixel::{Pixel, Tint};
pub(crate) use self::sampler::Sampler;
pub(crate) use self::triangle::Triangle;
use crate::Frame;

/// Few enough rows that a band stays in the cache while every layer passes over it.
const BAND_ROWS: usize = 16;
/// How many bytes of geometry and coverage are held at once.
const BATCH_BYTES: usize = 64 << 20;

/// One thing to draw, in pixel coordinates.
pub(crate) struct Layer<'a> {
    pub paint: Paint<'a>,
    pub blend: Blend,
    /// Where it shows. Layers in a row that share one have its coverage worked out once.
    pub mask: Option<Arc<Path>>,
}

pub(crate) enum Paint<'a> {
    /// An anti-aliased, non-zero fill.
    Path { path: Path, color: Pixel },
    /// The pixels whose centres the triangles hold, white where there is no sampler.
    Triangles { triangles: Vec<Triangle>, sampler: Option<Sampler<'a>> },
}

/// Paints layers in order, a batch at a time, so that memory does not grow with their number.
pub(crate) struct Painter<'a> {
    frame: &'a mut Frame,
    /// Each with its mask's index in `masks`.
    batch: Vec<(Layer<'a>, Option<usize>)>,
    masks: Vec<Arc<Path>>,
    bytes: usize,
}

impl<'a> Painter<'a> {
    pub fn new(frame: &'a mut Frame) -> Self {
        Self { frame, batch: Vec::new(), masks: Vec::new(), bytes: 0 }
    }

    pub fn push(&mut self, layer: Layer<'a>) {
        let size = self.size();
        self.bytes += size_of::<Layer>();
        self.bytes += match &layer.paint {
            Paint::Path { path, .. } => Coverage::bytes(path, size),
            Paint::Triangles { triangles, .. } => size_of_val(&triangles[..]),
        };
        let is_new =
            |mask: &&Arc<Path>| !self.masks.last().is_some_and(|last| Arc::ptr_eq(last, mask));
        if let Some(mask) = layer.mask.as_ref().filter(is_new) {
            self.bytes += Coverage::bytes(mask, size);
            self.masks.push(Arc::clone(mask));
        }
        let mask = layer.mask.as_ref().map(|_| self.masks.len() - 1);
        self.batch.push((layer, mask));
        if self.bytes > BATCH_BYTES {
            self.flush();
        }
    }

    /// Paints what has been pushed.
    pub fn flush(&mut self) {
        let size = self.size();
        paint_batch(self.frame, &self.batch, &self.masks, size);
        self.batch.clear();
        self.masks.clear();
        self.bytes = 0;
    }

    fn size(&self) -> [usize; 2] {
        [self.frame.width() as usize, self.frame.height() as usize]
    }
}

fn paint_batch(
    frame: &mut Frame,
    layers: &[(Layer, Option<usize>)],
    masks: &[Arc<Path>],
    size: [usize; 2],
) {
    let masks: Vec<Coverage> = masks.par_iter().map(|path| Coverage::of(path, size)).collect();
    let shapes: Vec<Coverage> = layers
        .par_iter()
        .map(|(layer, _)| match &layer.paint {
            Paint::Path { path, .. } => Coverage::of(path, size),
            Paint::Triangles { .. } => Coverage::default(),
        })
        .collect();

    let [width, _] = size;
    frame.pixels.par_chunks_mut(width * BAND_ROWS).enumerate().for_each(|(index, pixels)| {
        let top = index * BAND_ROWS;
        let rows = top..top + pixels.len() / width;
        let mut band = Band { pixels, width, rows, source: vec![[0; 4]; width] };
        for ((layer, mask), shape) in layers.iter().zip(&shapes) {
            let mask = mask.map(|index| &masks[index]);
            match &layer.paint {
                Paint::Path { color, .. } => band.fill(shape, *color, layer.blend, mask),
                Paint::Triangles { triangles, sampler } => {
                    for triangle in triangles {
                        band.triangle(triangle, sampler.as_ref(), layer.blend, mask);
                    }
                }
            }
        }
    });
}

/// Some whole rows of a frame.
struct Band<'a> {
    pixels: &'a mut [Pixel],
    width: usize,
    rows: Range<usize>,
    /// One row's worth of what is about to be blended in.
    source: Vec<Pixel>,
}

impl Band<'_> {
    fn fill(&mut self, shape: &Coverage, color: Pixel, blend: Blend, mask: Option<&Coverage>) {
        for y in overlap(self.rows.clone(), shape.rows()) {
            let columns = visible(shape.columns(y), y, mask);
            if columns.is_empty() {
                continue;
            }
            let coverage = shape.row(y, columns.clone());
            if blend == Blend::Normal && mask.is_none() {
                let target = &mut self.pixels[(y - self.rows.start) * self.width..][columns];
                pixel::fill_over(target, color, coverage);
            } else {
                self.source[columns.clone()].fill(color);
                pixel::attenuate(&mut self.source[columns.clone()], coverage);
                self.blend(y, columns, blend, mask);
            }
        }
    }

    fn triangle(
        &mut self,
        triangle: &Triangle,
        sampler: Option<&Sampler>,
        blend: Blend,
        mask: Option<&Coverage>,
    ) {
        for y in overlap(self.rows.clone(), triangle.rows.clone()) {
            let columns = visible(overlap(triangle.columns(y), 0..self.width), y, mask);
            if columns.is_empty() {
                continue;
            }
            let source = &mut self.source[columns.clone()];
            match sampler {
                Some(sampler) => {
                    sampler.sample_row(source, triangle.uv_at(columns.start, y), triangle.uv_steps)
                }
                None => source.fill([255; 4]),
            }
            triangle.tint.apply(source);
            self.blend(y, columns, blend, mask);
        }
    }

    fn blend(&mut self, y: usize, columns: Range<usize>, blend: Blend, mask: Option<&Coverage>) {
        let source = &mut self.source[columns.clone()];
        if let Some(mask) = mask {
            pixel::attenuate(source, mask.row(y, columns.clone()));
        }
        pixel::blend(
            &mut self.pixels[(y - self.rows.start) * self.width..][columns],
            source,
            blend,
        );
    }
}

fn visible(columns: Range<usize>, y: usize, mask: Option<&Coverage>) -> Range<usize> {
    match mask {
        Some(mask) => overlap(columns, mask.columns(y)),
        None => columns,
    }
}

fn overlap(a: Range<usize>, b: Range<usize>) -> Range<usize> {
    a.start.max(b.start)..a.end.min(b.end)
}
