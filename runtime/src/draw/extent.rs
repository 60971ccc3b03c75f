//! The rectangle around what a draw list shows.

use super::bounds::Aabb;
use super::list::{DrawItem, DrawList};
use crate::math::{between, widen};
use crate::{Stroke, js};

impl DrawList<'_> {
    /// The rectangle around all that is drawn, for culling or for fitting a camera. None if that is nothing.
    ///
    /// It has strokes in it, with their mitres, and leaves out what lies beyond the rectangle around an item's mask. A
    /// text counts with its box. Vertices that are not finite do not count.
    pub fn bounds(&self) -> Option<Aabb> {
        // A mask clips a run of items, so it is measured once.
        let mut clip = (None, None);
        let shown = |item: DrawItem<'_>| {
            let bounds = item.bounds()?;
            let Some(mask) = item.mask() else { return Some(bounds) };
            if clip.0 != Some(mask) {
                clip = (Some(mask), around(self.mask(mask).vertices.iter().map(|&it| widen(it))));
            }
            clip.1?.intersection(bounds)
        };
        self.iter().filter_map(shown).reduce(Aabb::union)
    }
}

impl DrawItem<'_> {
    fn bounds(&self) -> Option<Aabb> {
        let points = self.vertices().iter().map(|&vertex| widen(vertex));
        let Some(stroke) = self.stroke().filter(|it| it.width > 0.0 && it.color.a > 0.0) else {
            return around(points);
        };
        // Each edge's start and direction. An edge without a length makes no corner.
        let edges = points.clone().zip(points.cycle().skip(1)).filter_map(|(from, to)| {
            let way = between(from, to);
            let length = js::hypot(way[0], way[1]);
            (length > 0.0).then(|| (from, way.map(|part| part / length)))
        });
        let corners = edges.clone().zip(edges.cycle().skip(1));
        around(
            corners.flat_map(|((_, before), (at, after))| {
                joint(at, [before, after], stroke.width / 2.0)
            }),
        )
    }
}

/// The ends of the two lines that meet `at` a corner, and the tip of their mitre.
fn joint(at: [f64; 2], [before, after]: [[f64; 2]; 2], half_width: f64) -> [[f64; 2]; 5] {
    let across = |[x, y]: [f64; 2], reach: f64| [at[0] + y * reach, at[1] - x * reach];
    let one_plus_cosine = 1.0 + before[0] * after[0] + before[1] * after[1];
    let is_mitred = one_plus_cosine * Stroke::MITER_LIMIT * Stroke::MITER_LIMIT >= 2.0;
    let outward = half_width.copysign(before[0] * after[1] - before[1] * after[0]);
    let tip = across([before[0] + after[0], before[1] + after[1]], outward / one_plus_cosine);
    let ends = [(before, 1.0), (before, -1.0), (after, 1.0), (after, -1.0)];
    let [a, b, c, d] = ends.map(|(way, side)| across(way, side * half_width));
    [a, b, c, d, if is_mitred { tip } else { at }]
}

fn around(points: impl Iterator<Item = [f64; 2]>) -> Option<Aabb> {
    points
        .filter(|point| point.iter().all(|part| part.is_finite()))
        .map(Aabb::at)
        .reduce(Aabb::union)
}
