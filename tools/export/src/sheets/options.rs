//! What a user may choose, and what can go wrong.

use std::ops::RangeInclusive;

use openbone_render::{MAX_PIXELS, MAX_SIDE};

pub(super) const FPS: RangeInclusive<f64> = 0.01..=1000.0;
pub(super) const MAX_FRAMES: usize = 100_000;
/// Every step on the way to a frame is played, however few the frames.
pub(super) const MAX_SECONDS: f64 = 3600.0;
/// Of the trimmed frames as an engine holds them, at four bytes a pixel.
pub(super) const MAX_GIB: u64 = 2;
/// Of the trimmed frames as they wait in memory to be packed.
pub(super) const MAX_COMPRESSED_MIB: usize = 256;
/// Of the frames' names, in all the lists that hold them.
pub(super) const MAX_LIST_MIB: usize = 64;

/// The rectangle that every frame shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bounds {
    /// The document's artboard. What lies outside it is cut.
    #[default]
    Artboard,
    /// All that is drawn in any frame of the chosen animations.
    Content,
}

/// How sprite sheets are made. Start from the default and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SheetOptions {
    /// Names or ids. Empty means every animation that is not marked `"export": false`.
    pub animations: Vec<String>,
    /// Whether animations loop, which the document does not say. True by default.
    pub looping: bool,
    /// Names or ids of animations that play once, whatever `looping` says.
    pub once: Vec<String>,
    /// The skin to wear.
    pub skin: Option<String>,
    /// Frames a second, or `None` for the document's.
    pub fps: Option<f64>,
    /// Pixels for each unit of the skeleton. 1 by default.
    pub scale: f64,
    /// The rectangle that every frame shows.
    pub bounds: Bounds,
    /// The longest side of a sheet, in pixels. 2048 by default.
    pub max_size: u32,
    /// Pixels between the frames on a sheet. 2 by default.
    pub padding: u32,
    /// Whether transparent borders are cut off. True by default.
    pub trim: bool,
}

impl Default for SheetOptions {
    fn default() -> Self {
        Self {
            animations: Vec::new(),
            looping: true,
            once: Vec::new(),
            skin: None,
            fps: None,
            scale: 1.0,
            bounds: Bounds::default(),
            max_size: 2048,
            padding: 2,
            trim: true,
        }
    }
}

impl SheetOptions {
    pub(super) fn check(&self) -> Result<(), SheetError> {
        let check = |option, value: f64, range: RangeInclusive<f64>| {
            let valid = range.contains(&value).then_some(());
            valid.ok_or(SheetError::OutOfRange { option, value, range })
        };
        self.fps.map_or(Ok(()), |fps| check("frame rate", fps, FPS))?;
        check("scale", self.scale, 0.0001..=1000.0)?;
        check("sheet size", self.max_size.into(), 16.0..=MAX_SIDE.into())?;
        check("padding", self.padding.into(), 0.0..=256.0)
    }

    /// The error for a frame of `width` by `height` pixels, which no other exceeds.
    pub(super) fn too_large(&self, what: String, width: f64, height: f64) -> SheetError {
        let fitting_scale = self.fitting_scale(width, height, self.max_size);
        SheetError::TooLarge { what, width, height, max_size: self.max_size, fitting_scale }
    }

    /// A scale at which a frame of `width` by `height` pixels stays within `max_side` and [`MAX_PIXELS`].
    pub(super) fn fitting_scale(&self, width: f64, height: f64, max_side: u32) -> f64 {
        // At another scale, each edge may reach into one more pixel.
        let by_side = f64::from(max_side - 2) / width.max(height);
        let room = (MAX_PIXELS - 4 * u64::from(MAX_SIDE)) as f64;
        let limit = self.scale * by_side.min((room / (width * height)).sqrt());
        // Rounded down to two digits.
        let steps = 10f64.powf(1.0 - limit.log10().floor()).max(1.0).round();
        (limit * steps).floor() / steps
    }
}

/// Why sprite sheets could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SheetError {
    /// An option has an impossible value.
    #[error("the {option} has to be from {} to {}, not {value}", range.start(), range.end())]
    OutOfRange {
        /// The option, in words.
        option: &'static str,
        /// What was asked for.
        value: f64,
        /// What is possible.
        range: RangeInclusive<f64>,
    },
    /// The document has no animation at all.
    #[error("it has no animation to export")]
    NoAnimations,
    /// No animation was named, and the document exports none by itself.
    #[error("every animation is marked \"export\": false")]
    NoneMarked,
    /// Earlier animations answer to both the name and the id of this one.
    #[error("animation {0:?} cannot be played: its name and its id both mean an earlier one")]
    Shadowed(String),
    /// An animation that should play once is not among those exported.
    #[error("animation {0:?} is to play once, but is not among those exported")]
    NotExported(String),
    /// An animation is too long to step through.
    #[error("animation {0:?} lasts {1} s, which is more than the limit of {MAX_SECONDS}")]
    TooLong(String, f64),
    /// The animations have this many frames together.
    #[error("{0} frames are more than the limit of {MAX_FRAMES}")]
    TooManyFrames(usize),
    /// The frames would take too much memory.
    #[error(
        "the trimmed frames take more than the limit of {MAX_GIB} GiB, or of {MAX_COMPRESSED_MIB} MiB compressed"
    )]
    TooManyPixels,
    /// Each sheet comes with a list of every frame, and together those would be too long.
    #[error("the lists of frames would take more than the limit of {MAX_LIST_MIB} MiB")]
    ListsTooLong,
    /// A frame has too many pixels to be drawn, before it is trimmed.
    #[error(
        "an untrimmed frame is {width} x {height} pixels, more than the limit of {MAX_PIXELS} in all"
    )]
    FrameTooLarge {
        /// Its width in pixels.
        width: f64,
        /// Its height in pixels.
        height: f64,
        /// A scale at which it can be drawn.
        fitting_scale: f64,
    },
    /// A frame does not fit on a sheet.
    #[error(
        "{what} is {width} x {height} pixels, and a sheet at most {max_size} x {max_size}; \
         a scale of {fitting_scale} would fit"
    )]
    TooLarge {
        /// The largest frame, in words.
        what: String,
        /// Its width in pixels.
        width: f64,
        /// Its height in pixels.
        height: f64,
        /// The longest side of a sheet.
        max_size: u32,
        /// A scale at which every frame fits.
        fitting_scale: f64,
    },
    /// The document lacks the skin or an animation.
    #[error(transparent)]
    Runtime(#[from] openbone_runtime::Error),
    /// A frame could not be drawn.
    #[error(transparent)]
    Render(#[from] openbone_render::Error),
}
