//! Paints layers of paths and textured triangles into a frame.
//!
//! Threads take whole rows, and a pixel's value depends on nothing but the layers over it, so the
//! result is the same however the rows are shared out, and with every instruction set.

mod axis;
mod band;
mod coverage;
mod dense;
mod outline;
mod pixel;
mod sampler;
mod triangle;

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use openbone_runtime::Blend;
use rayon::prelude::*;
use tiny_skia_path::Path;

use self::band::Band;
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

    let rows = |((layer, _), shape): (&(Layer, _), &Coverage)| match &layer.paint {
        Paint::Path { .. } => shape.rows(),
        Paint::Triangles { triangles, .. } => {
            let rows = triangles.iter().map(|triangle| triangle.rows.clone());
            rows.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
        }
    };
    let reaches = Vec::from_iter(layers.iter().zip(&shapes).map(rows));

    let [width, _] = size;
    frame.pixels.par_chunks_mut(width * BAND_ROWS).enumerate().for_each(|(index, pixels)| {
        let top = index * BAND_ROWS;
        let rows = top..top + pixels.len() / width;
        dispatch!(Level::new(), simd => {
            let mut band = Band::new(simd, pixels, width, rows.clone());
            for (((layer, mask), shape), reach) in layers.iter().zip(&shapes).zip(&reaches) {
                if reach.start < rows.end && rows.start < reach.end {
                    band.paint(layer, shape, mask.map(|index| &masks[index]));
                }
            }
        });
    });
}

fn overlap(a: Range<usize>, b: Range<usize>) -> Range<usize> {
    a.start.max(b.start)..a.end.min(b.end)
}
