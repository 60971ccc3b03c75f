//! Which pixels a triangle holds, and where they fall in its texture.
//!
//! A pixel belongs to a triangle if its centre is inside, or on a top or left edge. An edge is
//! always evaluated from its upper end, so two triangles that share it compute the very same
//! crossings, and every pixel along it goes to exactly one of them.

use std::ops::Range;

use super::Tint;

pub(crate) struct Triangle {
    /// From top to bottom.
    corners: [[f64; 2]; 3],
    /// The uv of the top corner.
    uv: [f64; 2],
    /// What one pixel to the right, and one down, adds to the uv.
    pub(super) uv_steps: [[f64; 2]; 2],
    pub(super) rows: Range<usize>,
    pub(super) tint: Tint,
}

impl Triangle {
    /// Takes each corner's position in pixels and its uv. `None` without a finite area.
    pub fn new(mut corners: [([f64; 2], [f64; 2]); 3], tint: Tint) -> Option<Self> {
        corners.sort_by(|a, b| a.0[1].total_cmp(&b.0[1]));
        let [(a, uv), (b, uv_b), (c, uv_c)] = corners;
        let minus = |p: [f64; 2], q: [f64; 2]| [p[0] - q[0], p[1] - q[1]];
        let (ab, ac, to_b, to_c) = (minus(b, a), minus(c, a), minus(uv_b, uv), minus(uv_c, uv));
        let area = ab[0] * ac[1] - ac[0] * ab[1];
        let right = [0, 1].map(|i| (to_b[i] * ac[1] - to_c[i] * ab[1]) / area);
        let down = [0, 1].map(|i| (to_c[i] * ab[0] - to_b[i] * ac[0]) / area);
        let rows = first_centre(a[1])..first_centre(c[1]);
        area.is_normal().then_some(Self {
            corners: [a, b, c],
            uv,
            uv_steps: [right, down],
            rows,
            tint,
        })
    }

    /// The pixels held in row `y`, which is one of `rows`.
    pub(super) fn columns(&self, y: usize) -> Range<usize> {
        let y = y as f64 + 0.5;
        let crossing = |p: [f64; 2], q: [f64; 2]| p[0] + (y - p[1]) * (q[0] - p[0]) / (q[1] - p[1]);
        let [a, b, c] = self.corners;
        let long = first_centre(crossing(a, c));
        let short = first_centre(if y < b[1] { crossing(a, b) } else { crossing(b, c) });
        long.min(short)..long.max(short)
    }

    /// The uv at the centre of a pixel.
    pub(super) fn uv_at(&self, x: usize, y: usize) -> [f64; 2] {
        let [left, top] = self.corners[0];
        let (dx, dy) = (x as f64 + 0.5 - left, y as f64 + 0.5 - top);
        [0, 1].map(|i| self.uv[i] + dx * self.uv_steps[0][i] + dy * self.uv_steps[1][i])
    }
}

/// The first pixel whose centre is at or past `edge`; 0 if that is negative.
fn first_centre(edge: f64) -> usize {
    let pixel = edge as u32;
    pixel.saturating_add(u32::from(f64::from(pixel) + 0.5 < edge)) as usize
}
