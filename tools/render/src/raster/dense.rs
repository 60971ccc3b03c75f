//! Fills a path with very many edges, in time that grows with their length and no faster.
//!
//! Each edge adds the signed area to its right to a cell for every pixel, and a row's running sum is its coverage.

use rayon::prelude::*;
use zeno::{Command, Vector};

/// Few enough rows that their cells stay in the cache.
const BAND_ROWS: usize = 64;

/// Writes the path's coverage to `values`, which are rows of `width` pixels.
pub(super) fn fill(commands: &[Command], values: &mut [u8], width: usize) {
    values.par_chunks_mut(width * BAND_ROWS).enumerate().for_each(|(index, values)| {
        let (top, rows) = ((index * BAND_ROWS) as f32, values.len() / width);
        let mut band =
            Band { cells: vec![0.0; rows * (width + 1)], width, top, bottom: top + rows as f32 };
        band.path(commands);
        for (values, cells) in values.chunks_mut(width).zip(band.cells.chunks(width + 1)) {
            let mut winding = 0.0_f32;
            for (value, cell) in values.iter_mut().zip(cells) {
                winding += cell;
                *value = (winding.abs() * 255.0 + 0.5) as u8;
            }
        }
    });
}

struct Band {
    /// A row has one more than it has pixels.
    cells: Vec<f32>,
    width: usize,
    top: f32,
    bottom: f32,
}

impl Band {
    fn path(&mut self, commands: &[Command]) {
        let (mut start, mut at) = (Vector::ZERO, Vector::ZERO);
        for &command in commands {
            at = match command {
                Command::MoveTo(to) => {
                    self.line(at, std::mem::replace(&mut start, to));
                    to
                }
                Command::LineTo(to) => self.line(at, to),
                Command::QuadTo(control, to) => self.curve([at, control, to]),
                Command::CurveTo(first, second, to) => self.curve([at, first, second, to]),
                Command::Close => self.line(at, start),
            };
        }
        self.line(at, start);
    }

    /// Adds a Bézier curve as lines that stay within a fraction of a pixel of it, and returns its end.
    fn curve<const N: usize>(&mut self, controls: [Vector; N]) -> Vector {
        if controls.iter().all(|p| p.y <= self.top) || controls.iter().all(|p| p.y >= self.bottom) {
            return controls[N - 1];
        }
        let bends = controls.windows(3).map(|p| (p[0] + p[2] - p[1] * 2.0).length());
        let pieces = (bends.fold(0.0, f32::max).sqrt() * 3.0).ceil().max(1.0);
        let mut at = controls[0];
        for piece in 1..pieces as u32 {
            let (mut points, t) = (controls, piece as f32 / pieces);
            for count in (1..N).rev() {
                (0..count).for_each(|i| points[i] = points[i] + (points[i + 1] - points[i]) * t);
            }
            at = self.line(at, points[0]);
        }
        self.line(at, controls[N - 1])
    }

    /// Adds a line, and returns its end.
    fn line(&mut self, from: Vector, to: Vector) -> Vector {
        let (upper, lower, sign) = if from.y < to.y { (from, to, 1.0) } else { (to, from, -1.0) };
        let (mut y, end) = (upper.y.max(self.top), lower.y.min(self.bottom));
        let x_at = |y: f32| upper.x + (lower.x - upper.x) * ((y - upper.y) / (lower.y - upper.y));
        while y < end {
            let row = y as usize;
            let next = end.min((row + 1) as f32);
            let cells =
                &mut self.cells[(row - self.top as usize) * (self.width + 1)..][..=self.width];
            cross_row(cells, x_at(y), x_at(next), sign * (next - y));
            y = next;
        }
        to
    }
}

/// Adds a piece of an edge that runs between `a` and `b` while it descends by `height` within one row.
fn cross_row(cells: &mut [f32], a: f32, b: f32, height: f32) {
    let (left, right, width) = (a.min(b), a.max(b), (cells.len() - 1) as f32);
    let mut add = |x: f32, height: f32| {
        let column = (x as usize).min(cells.len() - 2);
        let beyond = height * (x - column as f32).clamp(0.0, 1.0);
        cells[column] += height - beyond;
        cells[column + 1] += beyond;
    };
    let mut x = left;
    while x < width {
        // All that lies left of the row is one piece.
        let next = right.min(if x < 0.0 { 0.0 } else { (x as usize + 1) as f32 });
        add(
            x.midpoint(next),
            if left < right { height * ((next - x) / (right - left)) } else { height },
        );
        if next >= right {
            break;
        }
        x = next;
    }
}
