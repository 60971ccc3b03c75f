//! Sprite sheets: animations are rendered, trimmed, stored once and packed.
//!
//! ```text
//! options ──shots──▶ what to render ──capture──▶ trimmed pictures ──pack──▶ Layout ──paint──▶ PNGs
//! ```

mod capture;
pub(crate) mod layout;
mod options;
mod pack;
mod paint;
mod picture;
mod shots;

use openbone_render::{MAX_PIXELS, Renderer, encode_png};
use openbone_runtime::Rig;
use rayon::prelude::*;

use layout::Layout;
pub use options::{Bounds, SheetError, SheetOptions};
use shots::Shots;

use crate::names::upstream_name;
use crate::{Engine, Package, engines, safe_name};

/// Animations as frames on PNG sheets, ready to be packaged for any [`Engine`].
pub struct SpriteSheets {
    layout: Layout,
    pngs: Vec<Vec<u8>>,
    warnings: Vec<String>,
}

impl SpriteSheets {
    /// Renders and packs on rayon's thread pool, with the same result for any number of threads.
    ///
    /// `renderer` has to be the rig's, and afterwards holds any warnings about its assets.
    /// `progress` is told how many frames are done, and out of how many.
    pub fn render(
        rig: &Rig,
        renderer: &Renderer,
        options: &SheetOptions,
        progress: impl FnMut(usize, usize),
    ) -> Result<Self, SheetError> {
        options.check()?;
        let shots = Shots::choose(rig, options)?;
        let canvas = shots.canvas(renderer)?;
        let reel = capture::capture(&shots, renderer, &canvas, progress)?;
        let sizes: Vec<_> = reel.pictures.iter().map(|picture| picture.trim.size()).collect();
        let side = pack::side_in_blocks(&sizes, options.max_size);
        let mut packing = pack::pack(&sizes, side, options.padding);
        packing.sheets.iter_mut().for_each(|size| *size = pack::in_blocks(*size, options.max_size));
        shots.check_lists(packing.sheets.len())?;
        let paint = |sheet: usize| {
            let size = packing.sheets[sheet];
            let placed = (reel.pictures.iter().zip(&packing.places))
                .filter(|(_, place)| place.sheet == sheet)
                .map(|(picture, place)| (picture, place.rect));
            let png = encode_png(size.w, size.h, paint::sheet(size, placed).as_flattened());
            png.map(|png| png.into_boxed_slice().into_vec())
        };
        // However many threads there are, the sheets in the making take no more memory than the largest may.
        let largest = packing.sheets.iter().map(|size| size.pixels()).max().unwrap_or(1);
        let mut pngs = Vec::new();
        for batch in Vec::from_iter(0..packing.sheets.len()).chunks((MAX_PIXELS / largest) as usize)
        {
            pngs.extend(batch.par_iter().copied().map(paint).collect::<Result<Vec<_>, _>>()?);
        }
        let warnings =
            shots.takes.iter().filter_map(|take| take.settled.warning(&take.name)).collect();
        Ok(Self { layout: Layout::new(&shots, &canvas, &reel, packing), pngs, warnings })
    }

    /// The sheets, what `engine` needs to play them, and a README. The files are named after
    /// `name`, made safe as upstream does it. A name without ASCII letters or digits [keeps its own](safe_name).
    pub fn package(&self, engine: Engine, name: &str) -> Package {
        let name = upstream_name(name).unwrap_or_else(|| safe_name(name, "animation"));
        engines::package(engine, &self.layout, &self.pngs, &name)
    }

    /// The number of frames in all animations.
    pub fn frame_count(&self) -> usize {
        self.layout.frames.len()
    }

    /// The number of frames on the sheets, which hold identical ones once.
    pub fn stored_frame_count(&self) -> usize {
        self.layout.frames.iter().filter(|frame| frame.alias_of.is_none()).count()
    }

    /// What the sheets take in an engine's memory, uncompressed and without mipmaps.
    pub fn texture_bytes(&self) -> u64 {
        self.layout.sheets.iter().map(|size| 4 * size.pixels()).sum()
    }

    /// A sentence for each loop whose end does not meet its start.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The number of sheets.
    pub fn sheet_count(&self) -> usize {
        self.layout.sheets.len()
    }
}

impl std::fmt::Debug for SpriteSheets {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "SpriteSheets({} frames on {} sheets)", self.frame_count(), self.sheet_count())
    }
}
