//! Makes paths of the texts that `openbone-text` has set.
//!
//! Only the glyphs that a picture shows are outlined and become a path, so a long text costs little more than its shaping.

use openbone_runtime::{Affine, DrawList};
use openbone_text::{Block, MAX_BYTES, Part, Shape};
use tiny_skia_path::{Path, PathBuilder, Transform};

use crate::{Area, Error, View, raster};

/// The points of the glyphs and outlines in one picture. An outlined letter has a few hundred.
const MAX_POINTS: usize = 1 << 23;

/// The points that a picture has used of [`MAX_POINTS`].
#[derive(Default)]
pub(crate) struct PointBudget(usize);

/// Refuses a picture whose texts are too long, before any is set.
pub(crate) fn check_texts(list: &DrawList) -> Result<(), Error> {
    let bytes: usize = list.iter().filter_map(|item| Some(item.text()?.content.len())).sum();
    if bytes > MAX_BYTES {
        return Err(Error::TooMuchText { limit: MAX_BYTES, unit: "bytes" });
    }
    Ok(())
}

/// The glyphs that reach into `view`, in its pixels. `matrix` leads from the text's box to skeleton space.
pub(crate) fn visible(
    block: &Block,
    part: Part,
    matrix: &Affine,
    view: &View,
    budget: &mut PointBudget,
) -> Result<Option<Path>, Error> {
    let matrix = scaled(block, &view.after(matrix));
    let (size, reach) = ([view.width(), view.height()].map(f64::from), reach(block, part, &matrix));
    let (mut shown, mut points, mut cost) = (Vec::new(), 0, 1);
    for glyph in &block.glyphs {
        let bounds = block.shapes[glyph.shape].fill.bounds();
        let half = [bounds.width(), bounds.height()].map(|side| f64::from(side) / 2.0);
        let corner = [bounds.left(), bounds.top()].map(f64::from);
        let centre = matrix.apply([0, 1].map(|i| glyph.at[i] + corner[i] + half[i]));
        let half = [
            matrix.a.abs() * half[0] + matrix.b.abs() * half[1] + reach[0],
            matrix.c.abs() * half[0] + matrix.d.abs() * half[1] + reach[1],
        ];
        let shows = (0..2).all(|i| centre[i] + half[i] > 0.0 && centre[i] - half[i] < size[i]);
        let Some(path) = shows.then(|| block.path(glyph, part)).flatten() else { continue };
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
        let [a, b, c, d, x, y] = [matrix.a, matrix.b, matrix.c, matrix.d, x, y].map(|v| v as f32);
        if let Some(path) = path.clone().transform(Transform::from_row(a, c, b, d, x, y)) {
            builder.push_path(&path);
        }
    }
    Ok(builder.finish())
}

/// The rectangle around all glyphs, in skeleton space.
pub(crate) fn bounds(block: &Block, part: Part, matrix: &Affine) -> Option<Area> {
    let matrix = scaled(block, matrix);
    let turned = Affine { x: 0.0, y: 0.0, ..matrix };
    let around = |shape: &Shape| {
        let points = shape.fill.points().iter().map(|p| turned.apply([p.x.into(), p.y.into()]));
        Area::around(points)
    };
    let shapes: Vec<_> = block.shapes.iter().map(around).collect();
    let [dx, dy] = reach(block, part, &matrix);
    let corners = block.glyphs.iter().filter_map(|glyph| {
        let (area, [x, y]) = (shapes[glyph.shape]?, matrix.apply(glyph.at));
        Some([
            [x + area.min_x - dx, y + area.min_y - dy],
            [x + area.max_x + dx, y + area.max_y + dy],
        ])
    });
    Area::around(corners.flatten())
}

fn scaled(block: &Block, matrix: &Affine) -> Affine {
    let [a, b, c, d] = [matrix.a, matrix.b, matrix.c, matrix.d].map(|v| v * block.scale);
    Affine { a, b, c, d, ..*matrix }
}

/// How far `part` reaches past the fill along each axis, after `matrix`.
fn reach(block: &Block, part: Part, matrix: &Affine) -> [f64; 2] {
    let radius = if part == Part::Outline { block.outline_radius } else { 0.0 };
    [[matrix.a, matrix.b], [matrix.c, matrix.d]].map(|[u, v]| radius * (u * u + v * v).sqrt())
}
