//! Where every frame lies: all that the engines' files are written from. Pixels count from the top left.

use std::ops::Range;

use super::capture::Reel;
use super::pack::Packing;
use super::shots::{Canvas, Shots};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub w: u32,
    pub h: u32,
}

impl Size {
    pub fn longest(self) -> u32 {
        self.w.max(self.h)
    }

    pub fn pixels(self) -> u64 {
        u64::from(self.w) * u64::from(self.h)
    }

    /// The size that also holds `rect`.
    pub fn grown_to(self, rect: Rect) -> Self {
        Self { w: self.w.max(rect.right()), h: self.h.max(rect.bottom()) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    pub x: u32,
    pub y: u32,
    pub w: u32,
    pub h: u32,
}

impl Rect {
    pub fn size(self) -> Size {
        Size { w: self.w, h: self.h }
    }

    pub fn right(self) -> u32 {
        self.x + self.w
    }

    pub fn bottom(self) -> u32 {
        self.y + self.h
    }

    /// The indices of its rows in an image that is `width` pixels wide.
    pub fn rows(self, width: u32) -> impl Iterator<Item = Range<usize>> {
        let starts = (self.y..self.bottom()).map(move |y| (y * width + self.x) as usize);
        starts.map(move |start| start..start + self.w as usize)
    }
}

pub struct Layout {
    pub fps: f64,
    pub scale: f64,
    /// Of every frame, before trimming.
    pub frame_size: Size,
    /// The skeleton's origin in an untrimmed frame. It may lie outside.
    pub origin: [f64; 2],
    pub sheets: Vec<Size>,
    pub frames: Vec<Frame>,
    /// Never empty.
    pub clips: Vec<Clip>,
}

pub struct Frame {
    pub name: String,
    pub sheet: usize,
    /// Its pixels on the sheet.
    pub rect: Rect,
    /// Those pixels in the untrimmed frame.
    pub trim: Rect,
    /// The earlier frame that looks the same.
    pub alias_of: Option<usize>,
}

/// An exported animation.
pub struct Clip {
    /// Any text but control characters.
    pub name: String,
    /// Safe in a file name.
    pub stem: String,
    pub looping: bool,
    pub frames: Range<usize>,
}

impl Layout {
    pub(super) fn new(shots: &Shots, canvas: &Canvas, reel: &Reel, packing: Packing) -> Self {
        let mut first_use = vec![None; reel.pictures.len()];
        let frame = |(index, (name, &picture)): (usize, (String, &usize))| {
            let (place, alias_of) = (packing.places[picture], first_use[picture]);
            first_use[picture].get_or_insert(index);
            let trim = reel.pictures[picture].trim;
            Frame { name, sheet: place.sheet, rect: place.rect, trim, alias_of }
        };
        let frames = shots.frame_names().zip(&reel.frames).enumerate().map(frame).collect();
        let mut end = 0;
        let clips = shots.takes.iter().map(|take| {
            end += take.count;
            let (name, stem) = (take.name.clone(), take.stem.clone());
            Clip { name, stem, looping: take.looping, frames: end - take.count..end }
        });
        Self {
            fps: shots.fps,
            scale: shots.options.scale,
            frame_size: Size { w: canvas.view.width(), h: canvas.view.height() },
            origin: canvas.origin,
            clips: clips.collect(),
            frames,
            sheets: packing.sheets,
        }
    }

    pub fn frame_names(&self, clip: &Clip) -> Vec<&str> {
        self.frames[clip.frames.clone()].iter().map(|frame| frame.name.as_str()).collect()
    }

    pub fn frames_on(&self, sheet: usize) -> impl Iterator<Item = &Frame> {
        self.frames.iter().filter(move |frame| frame.sheet == sheet)
    }
}
