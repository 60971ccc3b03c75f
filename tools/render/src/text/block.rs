//! A text that has been set: each different glyph once, and the places where it stands.
//!
//! Only the glyphs that a picture shows are outlined and become a path, so a long text costs little more than its shaping.

use std::sync::OnceLock;

use openbone_runtime::Affine;
use tiny_skia_path::{LineJoin, Path, PathBuilder, Stroke, Transform};

use super::line::EM;
use crate::{Area, Error, View, raster};

/// The points of the glyphs and outlines in one picture. An outlined letter has a few hundred.
const MAX_POINTS: usize = 1 << 23;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    /// Goes under the fill, which hides its inner half.
    Outline,
    Fill,
}

/// The points that a picture has used of [`MAX_POINTS`].
#[derive(Default)]
pub(crate) struct PointBudget(usize);

/// Lengths are in the units of [`EM`], with y up.
#[derive(Default)]
pub(crate) struct Block {
    pub(super) shapes: Vec<Shape>,
    pub(super) glyphs: Vec<Glyph>,
    /// Skeleton units for each of the block's.
    pub(super) scale: f64,
    /// How far the outline reaches past the fill.
    pub(super) outline_radius: f64,
}

pub(super) struct Shape {
    fill: Path,
    outline: OnceLock<Option<Path>>,
}

pub(super) struct Glyph {
    /// An index into [`Block::shapes`].
    pub shape: usize,
    /// From the centre of the text's box.
    pub at: [f64; 2],
}

impl Shape {
    pub fn new(fill: Path) -> Self {
        Self { fill, outline: OnceLock::new() }
    }
}

impl Block {
    /// The glyphs that reach into `view`, in its pixels. `matrix` leads from the text's box to skeleton space.
    pub fn visible(
        &self,
        part: Part,
        matrix: &Affine,
        view: &View,
        budget: &mut PointBudget,
    ) -> Result<Option<Path>, Error> {
        let matrix = self.scaled(&view.after(matrix));
        let (size, reach) =
            ([view.width(), view.height()].map(f64::from), self.reach(part, &matrix));
        let (mut shown, mut points, mut cost) = (Vec::new(), 0, 1);
        for glyph in &self.glyphs {
            let bounds = self.shapes[glyph.shape].fill.bounds();
            let half = [bounds.width(), bounds.height()].map(|side| f64::from(side) / 2.0);
            let corner = [bounds.left(), bounds.top()].map(f64::from);
            let centre = matrix.apply([0, 1].map(|i| glyph.at[i] + corner[i] + half[i]));
            let half = [
                matrix.a.abs() * half[0] + matrix.b.abs() * half[1] + reach[0],
                matrix.c.abs() * half[0] + matrix.d.abs() * half[1] + reach[1],
            ];
            let shows = (0..2).all(|i| centre[i] + half[i] > 0.0 && centre[i] - half[i] < size[i]);
            let Some(path) = shows.then(|| self.path(glyph, part)).flatten() else { continue };
            points += path.points().len();
            cost = cost.max(raster::cost_of_point(2.0 * half[0].max(half[1])));
            if budget.0 + points * cost > MAX_POINTS {
                let unit = "points in their visible glyphs and outlines";
                return Err(Error::TooMuchText { limit: MAX_POINTS, unit });
            }
            shown.push((path, glyph.at));
        }
        budget.0 += points * cost;

        let mut builder = PathBuilder::with_capacity(points, points);
        for (path, at) in shown {
            let [x, y] = matrix.apply(at);
            let [a, b, c, d, x, y] =
                [matrix.a, matrix.b, matrix.c, matrix.d, x, y].map(|v| v as f32);
            if let Some(path) = path.clone().transform(Transform::from_row(a, c, b, d, x, y)) {
                builder.push_path(&path);
            }
        }
        Ok(builder.finish())
    }

    /// The rectangle around all glyphs, in skeleton space.
    pub fn bounds(&self, part: Part, matrix: &Affine) -> Option<Area> {
        let matrix = self.scaled(matrix);
        let turned = Affine { x: 0.0, y: 0.0, ..matrix };
        let around = |shape: &Shape| {
            let points = shape.fill.points().iter().map(|p| turned.apply([p.x.into(), p.y.into()]));
            Area::around(points)
        };
        let shapes: Vec<_> = self.shapes.iter().map(around).collect();
        let [dx, dy] = self.reach(part, &matrix);
        let corners = self.glyphs.iter().filter_map(|glyph| {
            let (area, [x, y]) = (shapes[glyph.shape]?, matrix.apply(glyph.at));
            Some([
                [x + area.min_x - dx, y + area.min_y - dy],
                [x + area.max_x + dx, y + area.max_y + dy],
            ])
        });
        Area::around(corners.flatten())
    }

    fn scaled(&self, matrix: &Affine) -> Affine {
        let [a, b, c, d] = [matrix.a, matrix.b, matrix.c, matrix.d].map(|v| v * self.scale);
        Affine { a, b, c, d, ..*matrix }
    }

    /// How far `part` reaches past the fill along each axis, after `matrix`.
    fn reach(&self, part: Part, matrix: &Affine) -> [f64; 2] {
        let radius = if part == Part::Outline { self.outline_radius } else { 0.0 };
        [[matrix.a, matrix.b], [matrix.c, matrix.d]].map(|[u, v]| radius * (u * u + v * v).sqrt())
    }

    fn path(&self, glyph: &Glyph, part: Part) -> Option<&Path> {
        let Shape { fill, outline } = &self.shapes[glyph.shape];
        let stroke = || {
            let width = 2.0 * self.outline_radius as f32;
            // The stroker's tolerance is a fixed length, which an outline of many ems would need endless curves to meet.
            let resolution = (EM / width).min(1.0);
            fill.stroke(
                &Stroke { width, line_join: LineJoin::Round, ..Stroke::default() },
                resolution,
            )
        };
        match part {
            Part::Fill => Some(fill),
            Part::Outline => outline.get_or_init(stroke).as_ref(),
        }
    }
}
