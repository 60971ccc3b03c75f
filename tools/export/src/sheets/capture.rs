//! Renders the frames, trims them, and keeps each different one once.

use std::collections::HashMap;

use openbone_render::Renderer;
use openbone_runtime::Instance;
use rayon::prelude::*;

use super::layout::Size;
use super::options::{MAX_COMPRESSED_MIB, MAX_GIB, SheetError};
use super::picture::Picture;
use super::shots::{Canvas, Shots};

/// The most memory that frames take together before they are trimmed.
const BATCH_BYTES: usize = 256 << 20;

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
    compressed_bytes: usize,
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
            let (next, compressed_bytes) = (self.indices.len(), picture.compressed_bytes());
            let index = *self.indices.entry(picture).or_insert(next);
            self.frames.push(index);
            if index == next {
                self.bytes += 4 * size.pixels();
                self.compressed_bytes += compressed_bytes;
            }
        }
        if self.bytes > MAX_GIB << 30 || self.compressed_bytes > MAX_COMPRESSED_MIB << 20 {
            return Err(SheetError::TooManyPixels);
        }
        Ok(())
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
