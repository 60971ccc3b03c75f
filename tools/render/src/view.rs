//! Which part of skeleton space a picture shows, and at what size.

use std::fmt;

use openbone_runtime::scene::Fit;
use openbone_runtime::{Affine, Rig};

use crate::Error;

/// The longest side of a picture or a decoded image, in pixels.
pub const MAX_SIDE: u32 = openbone_assets::image::MAX_SIDE;
/// The most pixels of a picture or a decoded image: 8192 x 8192, which take 256 MiB.
pub const MAX_PIXELS: u64 = openbone_assets::image::MAX_PIXELS;

/// A rectangle in skeleton space, where y points up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    /// The left edge.
    pub min_x: f64,
    /// The bottom edge.
    pub min_y: f64,
    /// The right edge.
    pub max_x: f64,
    /// The top edge.
    pub max_y: f64,
}

impl Area {
    /// The rig's artboard.
    pub fn artboard(rig: &Rig) -> Self {
        let artboard = rig.artboard();
        let [min_x, max_y] = artboard.to_skeleton(0.0, 0.0);
        let [max_x, min_y] = artboard.to_skeleton(artboard.width, artboard.height);
        Self { min_x, min_y, max_x, max_y }
    }

    /// The extent along x.
    pub fn width(&self) -> f64 {
        self.max_x - self.min_x
    }

    /// The extent along y.
    pub fn height(&self) -> f64 {
        self.max_y - self.min_y
    }

    /// The smallest rectangle that holds both.
    pub fn union(self, other: Self) -> Self {
        Self {
            min_x: self.min_x.min(other.min_x),
            min_y: self.min_y.min(other.min_y),
            max_x: self.max_x.max(other.max_x),
            max_y: self.max_y.max(other.max_y),
        }
    }

    /// The bounds of the finite ones among `points`.
    pub(crate) fn around(points: impl IntoIterator<Item = [impl Into<f64>; 2]>) -> Option<Self> {
        let points = points.into_iter().map(|point| point.map(Into::<f64>::into));
        let finite = points.filter(|[x, y]| x.is_finite() && y.is_finite());
        let dots = finite.map(|[x, y]| Self { min_x: x, min_y: y, max_x: x, max_y: y });
        dots.reduce(Self::union)
    }

    pub(crate) fn intersection(self, other: Self) -> Option<Self> {
        let shared = Self {
            min_x: self.min_x.max(other.min_x),
            min_y: self.min_y.max(other.min_y),
            max_x: self.max_x.min(other.max_x),
            max_y: self.max_y.min(other.max_y),
        };
        (shared.width() > 0.0 && shared.height() > 0.0).then_some(shared)
    }
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{},{}", self.min_x, self.min_y, self.max_x, self.max_y)
    }
}

/// A picture's size, and the mapping from skeleton space to its pixels, where y points down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    width: u32,
    height: u32,
    /// Pixels per unit; negative for y.
    scale: [f64; 2],
    /// The skeleton's origin, in pixels.
    origin: [f64; 2],
}

impl View {
    /// Shows `area` in a picture of `width` by `height` pixels, within [`MAX_SIDE`] and [`MAX_PIXELS`].
    pub fn new(area: Area, width: u32, height: u32, fit: Fit) -> Result<Self, Error> {
        if ![area.width(), area.height()].iter().all(|side| side.is_normal() && *side > 0.0) {
            return Err(Error::EmptyArea(area));
        }
        if ![width, height].iter().all(|side| (1..=MAX_SIDE).contains(side))
            || u64::from(width) * u64::from(height) > MAX_PIXELS
        {
            return Err(Error::Size(width, height));
        }
        let (w, h) = (f64::from(width), f64::from(height));
        let [x, y] = fit.scale([area.width(), area.height()], [w, h]);
        let origin =
            [(w - (area.min_x + area.max_x) * x) / 2.0, (h + (area.min_y + area.max_y) * y) / 2.0];
        Ok(Self { width, height, scale: [x, -y], origin })
    }

    /// The picture's width in pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The picture's height in pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Where a point of skeleton space lands. The centre of the top left pixel is (0.5, 0.5).
    pub fn to_pixels(&self, x: f64, y: f64) -> [f64; 2] {
        [x * self.scale[0] + self.origin[0], y * self.scale[1] + self.origin[1]]
    }

    /// The inverse of [`to_pixels`](Self::to_pixels).
    pub fn to_skeleton(&self, x: f64, y: f64) -> [f64; 2] {
        [(x - self.origin[0]) / self.scale[0], (y - self.origin[1]) / self.scale[1]]
    }

    /// What `matrix` does, and then [`to_pixels`](Self::to_pixels).
    pub(crate) fn after(&self, matrix: &Affine) -> Affine {
        let ([sx, sy], [x, y]) = (self.scale, self.to_pixels(matrix.x, matrix.y));
        Affine { a: matrix.a * sx, b: matrix.b * sx, c: matrix.c * sy, d: matrix.d * sy, x, y }
    }
}
