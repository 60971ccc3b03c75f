//! Renders the frames, trims them, and keeps each different one once.

use std::collections::HashMap;

use openbone_render::{Frame, Renderer};
use openbone_runtime::Instance;
use rayon::prelude::*;

use super::layout::{Rect, Size};
use super::options::{MAX_GIB, SheetError};
use super::shots::{Canvas, Shots};

/// The most memory that frames take together before they are trimmed.
const BATCH_BYTES: usize = 256 << 20;

/// The visible part of a frame.
#[derive(PartialEq, Eq, Hash)]
pub struct Picture {
    /// Where it lies in the frame.
    pub trim: Rect,
    /// Straight alpha, row by row.
    pub pixels: Vec<[u8; 4]>,
}

/// All frames.
pub struct Reel {
    /// In the order of their first use.
    pub pictures: Vec<Picture>,
    /// The index of each frame's picture.
    pub frames: Vec<usize>,
}

pub fn capture(
    shots: &Shots,
    renderer: &Renderer,
    canvas: &Canvas,
    mut progress: impl FnMut(usize, usize),
) -> Result<Reel, SheetError> {
    let (view, options) = (&canvas.view, shots.options);
    let frame_bytes = 4 * view.width() as usize * view.height() as usize;
    let batch_size = (BATCH_BYTES / frame_bytes).clamp(1, 4 * rayon::current_num_threads());
    let draw = |mut instance: Instance| {
        let frame = renderer.render(&instance.draw_list(), view, None);
        frame.map(|frame| Picture::new(&frame, options.trim))
    };
    let (total, mut store, mut batch) = (shots.count(), Store::default(), Vec::new());
    shots.play(|instance| {
        batch.push(instance.clone());
        if batch.len() == batch_size || store.seen + batch.len() == total {
            for picture in batch.par_drain(..).map(draw).collect::<Vec<_>>() {
                store.push(picture?, options.max_size)?;
            }
            progress(store.seen, total);
        }
        Ok(())
    })?;
    if let Some((index, size)) = store.oversize {
        let what = format!("frame {}", shots.frame_names().nth(index).unwrap_or_default());
        return Err(options.too_large(what, size.w.into(), size.h.into()));
    }
    Ok(store.into_reel())
}

#[derive(Default)]
struct Store {
    indices: HashMap<Picture, usize>,
    frames: Vec<usize>,
    seen: usize,
    bytes: u64,
    /// The largest frame that fits on no sheet. After the first of them frames are only measured,
    /// so that the error can name a scale at which all of them fit.
    oversize: Option<(usize, Size)>,
}

impl Store {
    fn push(&mut self, picture: Picture, max_size: u32) -> Result<(), SheetError> {
        let size = picture.trim.size();
        if size.longest() > self.oversize.map_or(max_size, |(_, size)| size.longest()) {
            self.oversize = Some((self.seen, size));
        }
        self.seen += 1;
        if self.oversize.is_none() {
            let (next, bytes) = (self.indices.len(), 4 * picture.pixels.len() as u64);
            let index = *self.indices.entry(picture).or_insert(next);
            self.frames.push(index);
            self.bytes += if index == next { bytes } else { 0 };
        }
        if self.bytes > MAX_GIB << 30 { Err(SheetError::TooManyPixels) } else { Ok(()) }
    }

    fn into_reel(self) -> Reel {
        let mut pictures: Vec<_> = self.indices.into_iter().collect();
        pictures.sort_by_key(|(_, index)| *index);
        Reel {
            pictures: pictures.into_iter().map(|(picture, _)| picture).collect(),
            frames: self.frames,
        }
    }
}

impl Picture {
    fn new(frame: &Frame, trim: bool) -> Self {
        let trim = if trim {
            // Engines read a size of zero as an error, or as the whole sheet.
            visible(frame).unwrap_or(Rect { x: 0, y: 0, w: 1, h: 1 })
        } else {
            Rect { x: 0, y: 0, w: frame.width(), h: frame.height() }
        };
        let rgba = frame.to_rgba();
        let whole = rgba.as_chunks().0;
        let rows: Vec<_> = trim.rows(frame.width()).map(|row| &whole[row]).collect();
        Self { trim, pixels: rows.concat() }
    }
}

/// The smallest rectangle around the pixels that are not wholly transparent.
fn visible(frame: &Frame) -> Option<Rect> {
    let shows = |pixel: &[u8; 4]| pixel[3] > 0;
    let rows = frame.pixels().chunks(frame.width() as usize).enumerate();
    let spans = rows.filter_map(|(y, row)| {
        Some([row.iter().position(shows)?, y, row.iter().rposition(shows)? + 1, y + 1])
    });
    let edges =
        spans.reduce(|all, row| [all[0].min(row[0]), all[1], all[2].max(row[2]), row[3]])?;
    let [x, y, right, bottom] = edges.map(|edge| edge as u32);
    Some(Rect { x, y, w: right - x, h: bottom - y })
}
