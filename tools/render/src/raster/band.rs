//! Paints layers over some whole rows of a frame.

use std::ops::Range;

use fearless_simd::Simd;
use openbone_runtime::Blend;

use super::coverage::Coverage;
use super::pixel::{self, Channels, GROUP, Pixel};
use super::{Layer, Paint, Sampler, Triangle, overlap};
use crate::MAX_SIDE;

/// The coverage of a row without a mask.
static UNMASKED: [u8; MAX_SIDE as usize] = [255; MAX_SIDE as usize];

pub(super) struct Band<'a, S: Simd> {
    simd: S,
    pixels: &'a mut [Pixel],
    width: usize,
    rows: Range<usize>,
    /// One row's worth of what is about to be blended in.
    source: Vec<Channels<S>>,
}

impl<'a, S: Simd> Band<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, pixels: &'a mut [Pixel], width: usize, rows: Range<usize>) -> Self {
        let source = vec![pixel::plain(simd, [0; 4]); width.div_ceil(GROUP)];
        Self { simd, pixels, width, rows, source }
    }

    /// `shape` is the coverage of the layer's path, if it is one.
    #[inline(always)]
    pub fn paint(&mut self, layer: &Layer, shape: &Coverage, mask: Option<&Coverage>) {
        match &layer.paint {
            Paint::Path { color, .. } => self.fill(shape, *color, layer.blend, mask),
            Paint::Triangles { triangles, sampler } => {
                for triangle in triangles {
                    self.triangle(triangle, sampler.as_ref(), layer.blend, mask);
                }
            }
        }
    }

    #[inline(always)]
    fn fill(&mut self, shape: &Coverage, color: Pixel, blend: Blend, mask: Option<&Coverage>) {
        let source = pixel::plain(self.simd, color);
        let hides = color[3] == 255 && blend == Blend::Normal && mask.is_none();
        for y in overlap(self.rows.clone(), shape.rows()) {
            let Some((columns, shown)) = visible(shape.columns(y), y, mask) else { continue };
            let coverage = shape.row(y, columns.clone());
            let target = &mut self.pixels[(y - self.rows.start) * self.width + columns.start..];
            for group in 0..columns.len().div_ceil(GROUP) {
                let covered = pixel::covered(coverage, group);
                if hides && covered == [255; GROUP] {
                    target[group * GROUP..][..GROUP].fill(color);
                } else if covered != [0; GROUP] {
                    let source = pixel::attenuate(source, covered);
                    let source = match mask {
                        Some(_) => pixel::attenuate(source, pixel::covered(shown, group)),
                        None => source,
                    };
                    pixel::blend(&mut target[group * GROUP..], source, blend);
                }
            }
        }
    }

    #[inline(always)]
    fn triangle(
        &mut self,
        triangle: &Triangle,
        sampler: Option<&Sampler>,
        blend: Blend,
        mask: Option<&Coverage>,
    ) {
        let rows = overlap(self.rows.clone(), triangle.rows.clone());
        if rows.is_empty() {
            return;
        }
        let mut reader = None;
        if let Some(sampler) = sampler {
            reader = Some((sampler, sampler.walk(self.simd, triangle.uv_steps)));
        }
        for y in rows {
            let columns = overlap(triangle.columns(y), 0..self.width);
            let Some((columns, shown)) = visible(columns, y, mask) else { continue };
            let source = &mut self.source[..columns.len().div_ceil(GROUP)];
            match &reader {
                Some((sampler, walk)) => {
                    sampler.sample_row(walk, triangle.uv_at(columns.start, y), source);
                }
                None => source.fill(pixel::plain(self.simd, [255; 4])),
            }
            triangle.tint.apply(self.simd, source);
            let target = &mut self.pixels[(y - self.rows.start) * self.width + columns.start..];
            for (group, &source) in source.iter().enumerate() {
                let source = pixel::attenuate(source, pixel::covered(shown, group));
                pixel::blend(&mut target[group * GROUP..], source, blend);
            }
        }
    }
}

/// Those of the columns of row `y` that the mask may show, if any, and how much it shows of each.
#[inline(always)]
fn visible(
    columns: Range<usize>,
    y: usize,
    mask: Option<&Coverage>,
) -> Option<(Range<usize>, &[u8])> {
    let columns = mask.map_or(columns.clone(), |mask| overlap(columns, mask.columns(y)));
    if columns.is_empty() {
        return None;
    }
    let shown = mask.map_or(&UNMASKED[..columns.len()], |mask| mask.row(y, columns.clone()));
    Some((columns, shown))
}
