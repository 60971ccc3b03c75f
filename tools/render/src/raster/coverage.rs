//! How much of each pixel a path covers.

use std::ops::Range;

use tiny_skia_path::{Path, PathSegment, Point};
use zeno::{Command, Mask, Vector};

use super::dense;

/// The rasteriser counts in 24.8 fixed point and walks every row of an edge, so a path that reaches
/// further than this many pixels out of the frame is cut down first.
const GUARD: f32 = 1024.0;
/// The straight pieces of a curve in a path that is cut down.
const CURVE_PIECES: u8 = 32;
/// For each edge in a row, the rasteriser searches a list of the pixels that edges have crossed there. A path whose edges
/// cross more pixels than this goes to [`dense`] instead.
const MANY_CROSSINGS: f32 = 1e5;

/// What a point costs in a path whose visible parts are at most `extent` pixels across, relative to an ordinary one.
pub(crate) fn cost_of_point(extent: f64) -> usize {
    if extent > GUARD.into() { CURVE_PIECES.into() } else { 1 }
}

/// One byte a pixel, over the part of the frame that a path's bounds touch.
#[derive(Default)]
pub(super) struct Coverage {
    columns: Range<usize>,
    rows: Range<usize>,
    values: Vec<u8>,
}

impl Coverage {
    /// The memory that [`of`](Self::of) would take.
    pub fn bytes(path: &Path, size: [usize; 2]) -> usize {
        let (columns, rows) = extent(path, size);
        columns.len() * rows.len() + path.len() * size_of::<Command>()
    }

    pub fn of(path: &Path, size: [usize; 2]) -> Self {
        let (columns, rows) = extent(path, size);
        if columns.is_empty() || rows.is_empty() {
            return Self::default();
        }
        let corner = [columns.start as f32, rows.start as f32];
        let (low, high) =
            (corner.map(|v| v - GUARD), [columns.end as f32 + GUARD, rows.end as f32 + GUARD]);
        let b = path.bounds();
        let near = b.left() >= low[0]
            && b.top() >= low[1]
            && b.right() <= high[0]
            && b.bottom() <= high[1];
        let commands =
            if near { commands(path, corner) } else { cut_commands(path, corner, low, high) };
        let mut values = vec![0; columns.len() * rows.len()];
        if crossings(path) > MANY_CROSSINGS {
            dense::fill(&commands, &mut values, columns.len());
        } else {
            Mask::new(&commands[..])
                .size(columns.len() as u32, rows.len() as u32)
                .render_into(&mut values, None);
        }
        Self { columns, rows, values }
    }

    pub fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }

    /// The pixels of row `y` that may be covered.
    pub fn columns(&self, y: usize) -> Range<usize> {
        if self.rows.contains(&y) { self.columns.clone() } else { 0..0 }
    }

    /// The coverage of `columns`, which lie within [`columns`](Self::columns).
    pub fn row(&self, y: usize, columns: Range<usize>) -> &[u8] {
        let start = (y - self.rows.start) * self.columns.len() + columns.start - self.columns.start;
        &self.values[start..][..columns.len()]
    }
}

fn extent(path: &Path, [width, height]: [usize; 2]) -> (Range<usize>, Range<usize>) {
    let bounds = path.bounds();
    let touched =
        |low: f32, high: f32, limit: usize| low as usize..(high.ceil() as usize).min(limit);
    (touched(bounds.left(), bounds.right(), width), touched(bounds.top(), bounds.bottom(), height))
}

/// About how many pixels a path's edges cross.
fn crossings(path: &Path) -> f32 {
    let length = |pair: &[Point]| (pair[1].x - pair[0].x).abs() + (pair[1].y - pair[0].y).abs();
    path.points().windows(2).map(length).sum()
}

/// The path, with `corner` as its origin.
fn commands(path: &Path, [left, top]: [f32; 2]) -> Vec<Command> {
    let at = |point: Point| Vector::new(point.x - left, point.y - top);
    let command = |segment| match segment {
        PathSegment::MoveTo(to) => Command::MoveTo(at(to)),
        PathSegment::LineTo(to) => Command::LineTo(at(to)),
        PathSegment::QuadTo(control, to) => Command::QuadTo(at(control), at(to)),
        PathSegment::CubicTo(first, second, to) => Command::CurveTo(at(first), at(second), at(to)),
        PathSegment::Close => Command::Close,
    };
    path.segments().map(command).collect()
}

/// Like [`commands`], for the part of the path between `low` and `high`.
fn cut_commands(path: &Path, [left, top]: [f32; 2], low: [f32; 2], high: [f32; 2]) -> Vec<Command> {
    let mut commands = Vec::new();
    for mut contour in flatten(path) {
        for axis in 0..2 {
            contour = cut(&contour, axis, low[axis].into(), 1.0);
            contour = cut(&contour, axis, high[axis].into(), -1.0);
        }
        let mut points = contour.iter().map(|&[x, y]| Vector::new(x as f32 - left, y as f32 - top));
        if let Some(first) = points.next() {
            commands.push(Command::MoveTo(first));
            commands.extend(points.map(Command::LineTo));
            commands.push(Command::Close);
        }
    }
    commands
}

fn flatten(path: &Path) -> Vec<Vec<[f64; 2]>> {
    let wide = |point: Point| [f64::from(point.x), f64::from(point.y)];
    let mut contours: Vec<Vec<[f64; 2]>> = Vec::new();
    for segment in path.segments() {
        match (segment, contours.last_mut()) {
            (PathSegment::MoveTo(to), _) => contours.push(vec![wide(to)]),
            (PathSegment::LineTo(to), Some(contour)) => contour.push(wide(to)),
            (PathSegment::QuadTo(a, to), Some(contour)) => push_curve(contour, &[a, to].map(wide)),
            (PathSegment::CubicTo(a, b, to), Some(contour)) => {
                push_curve(contour, &[a, b, to].map(wide))
            }
            _ => {}
        }
    }
    contours
}

/// Continues a contour along a Bézier curve, by de Casteljau's construction.
fn push_curve(contour: &mut Vec<[f64; 2]>, controls: &[[f64; 2]]) {
    let start = contour[contour.len() - 1];
    for piece in 1..=CURVE_PIECES {
        let t = f64::from(piece) / f64::from(CURVE_PIECES);
        let mut points = [&[start], controls].concat();
        while points.len() > 1 {
            points = points.windows(2).map(|pair| between(pair[0], pair[1], t)).collect();
        }
        contour.push(points[0]);
    }
}

/// The part of a polygon on one `side` (1 or −1) of `limit` along `axis` (Sutherland–Hodgman).
fn cut(polygon: &[[f64; 2]], axis: usize, limit: f64, side: f64) -> Vec<[f64; 2]> {
    let inside = |point: [f64; 2]| (point[axis] - limit) * side >= 0.0;
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        if inside(from) {
            kept.push(from);
        }
        if inside(from) != inside(to) {
            // Measured from the inner end, where the precision matters.
            let (inner, outer) = if inside(from) { (from, to) } else { (to, from) };
            let mut crossing =
                between(inner, outer, (limit - inner[axis]) / (outer[axis] - inner[axis]));
            crossing[axis] = limit;
            kept.push(crossing);
        }
    }
    kept
}

/// The point `t` of the way from `a` to `b`, which rounding cannot push past either.
fn between(a: [f64; 2], b: [f64; 2], t: f64) -> [f64; 2] {
    [0, 1].map(|i| (a[i] + (b[i] - a[i]) * t).clamp(a[i].min(b[i]), a[i].max(b[i])))
}

#[cfg(test)]
mod tests {
    use tiny_skia_path::PathBuilder;

    use super::*;

    #[test]
    fn both_rasterisers_cover_the_same() {
        // It leaves the frame on three sides, and has an upright edge, a shallow one and two curves.
        let covered = |detours: usize| {
            let mut path = PathBuilder::new();
            path.move_to(3.5, 1.25);
            for _ in 0..detours {
                // Going back and forth along a row adds crossings, and no area.
                path.line_to(900.25, 1.25);
                path.line_to(3.5, 1.25);
            }
            path.line_to(1100.25, 30.5);
            path.quad_to(800.0, 90.0, 700.5, 100.0);
            path.line_to(700.5, 120.0);
            path.cubic_to(600.0, 190.0, 300.0, 170.0, -40.0, 70.0);
            let path = path.finish().unwrap();
            assert_eq!(crossings(&path) > MANY_CROSSINGS, detours > 0);
            Coverage::of(&path, [1000, 150]).values
        };
        let (sparse, dense) = (covered(0), covered(600));
        let errors: Vec<_> = sparse.iter().zip(&dense).map(|(a, b)| a.abs_diff(*b)).collect();
        // The straight edges lie in the first 30 rows. Each has its own way to cut up a curve.
        assert!(errors[..28_000].iter().all(|&error| error <= 3));
        assert!(sparse.contains(&255) && errors.iter().all(|&error| error <= 80));
    }
}
