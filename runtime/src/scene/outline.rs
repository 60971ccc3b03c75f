//! Triangles for the inside of an outline and for a line along it. None overlaps another, so they can be translucent.

use super::sweep::{Outcome, Point, Sweep};
use super::vertex::is_finite;
use crate::Stroke;
use crate::math::{between, narrow, widen};

/// Points closer than this share of the largest coordinate differ by rounding alone, and give an edge no direction.
const SAME_POINT: f64 = 5e-7;

/// Holds the triangles of the last outline that it was given.
#[derive(Clone, Debug, Default)]
pub(super) struct Tessellator {
    pub points: Vec<[f32; 2]>,
    pub indices: Vec<u32>,
    /// The outline without repeated points.
    pub ring: Vec<Point>,
    pub is_convex: bool,
    /// A stroke as a closed ladder: each rung joins a point on its left edge to one on its right.
    rungs: Vec<[Point; 2]>,
    sweep: Sweep,
}

impl Tessellator {
    pub fn begin_list(&mut self) {
        self.sweep.renew_budget();
    }

    /// Fills by the non-zero rule. `triangles` are the rig's, which are right unless the outline crosses itself.
    /// `is_simple` tells that it does not.
    pub fn fill(&mut self, outline: &[[f32; 2]], triangles: &[u16], is_simple: bool) {
        self.begin(outline);
        if self.ring.len() < 3 {
            return;
        }
        if !self.is_convex && !is_simple {
            self.sweep.add_contour(self.ring.iter().copied());
            if self.sweep.run(&mut self.points, &mut self.indices) == Outcome::Overlapping {
                return;
            }
        }
        self.points.clear();
        self.points.extend_from_slice(outline);
        self.indices.clear();
        self.indices.extend(triangles.iter().map(|&index| u32::from(index)));
    }

    /// Draws a line of `width` that is centred on the outline, with mitred corners. Edges that are not neighbours are
    /// at least `clearance` apart.
    pub fn stroke(&mut self, outline: &[[f32; 2]], width: f64, clearance: f64) {
        self.begin(outline);
        let is_folded = self.make_rungs(width / 2.0);
        let is_drawn = width > 0.0 && self.rungs.iter().all(|rung| is_finite(&rung.map(narrow)));
        if !is_drawn || self.ring.len() < 2 {
            return;
        }
        if is_folded || !(self.is_convex || 2.0 * self.reach() < clearance) {
            self.sweep.add_contour(self.rungs.iter().map(|[left, _]| *left));
            self.sweep.add_contour(self.rungs.iter().rev().map(|[_, right]| *right));
            match self.sweep.run(&mut self.points, &mut self.indices) {
                Outcome::Overlapping => return,
                Outcome::Simple if is_folded => return,
                Outcome::Simple | Outcome::Abandoned => {}
            }
        }
        self.points.clear();
        self.points.extend(self.rungs.as_flattened().iter().map(|&point| narrow(point)));
        self.indices.clear();
        let count = self.points.len() as u32;
        for left in (0..count).step_by(2) {
            let next = if left + 2 < count { left + 2 } else { 0 };
            self.indices.extend_from_slice(&[left, left + 1, next + 1, left, next + 1, next]);
        }
    }

    /// How far from the outline the ladder goes, if it is not folded: half its longest rung, or all of one at a cut corner.
    fn reach(&self) -> f64 {
        let share = if self.rungs.len() == self.ring.len() { 0.5 } else { 1.0 };
        let rungs = self.rungs.iter().map(|&[left, right]| between(left, right));
        rungs.map(|rung| dot(rung, rung)).fold(0.0, f64::max).sqrt() * share
    }

    /// An outline that is not finite leaves an empty ring.
    fn begin(&mut self, outline: &[[f32; 2]]) {
        self.points.clear();
        self.indices.clear();
        self.ring.clear();
        if is_finite(outline) {
            let largest =
                outline.as_flattened().iter().fold(0.0, |most, value| value.abs().max(most));
            let is_near =
                |a, b| between(a, b).iter().all(|gap| gap.abs() <= f64::from(largest) * SAME_POINT);
            self.ring.extend(outline.iter().map(|&point| widen(point)));
            self.ring.dedup_by(|a, b| is_near(*a, *b));
            while self.ring.len() > 1 && is_near(self.ring[0], self.ring[self.ring.len() - 1]) {
                self.ring.pop();
            }
        }
        self.is_convex = is_convex(&self.ring);
    }

    /// Tells whether the ladder folds over itself at a corner, because the edges there are too short for its width.
    fn make_rungs(&mut self, half: f64) -> bool {
        self.rungs.clear();
        let mut is_folded = false;
        for (before, at, after) in corners(&self.ring) {
            let [before_length, after_length] = [before, after].map(|edge| dot(edge, edge).sqrt());
            let normal = |[x, y]: Point, length: f64| [-y / length, x / length];
            let (from, to) = (normal(before, before_length), normal(after, after_length));
            let (sine, one_plus_cosine) = (cross(from, to), 1.0 + dot(from, to));
            // The inner side of a turn to the left is the left.
            let inwards = if sine > 0.0 { half } else { -half };
            let moved = |[x, y]: Point, by: f64| [at[0] + x * by, at[1] + y * by];
            let tip = |by: f64| moved([from[0] + to[0], from[1] + to[1]], by / one_plus_cosine);
            let mut rung = |inner, outer| {
                self.rungs.push(if sine > 0.0 { [inner, outer] } else { [outer, inner] })
            };

            let is_mitred = one_plus_cosine * Stroke::MITER_LIMIT * Stroke::MITER_LIMIT >= 2.0;
            let outer = if is_mitred {
                [tip(-inwards); 2]
            } else {
                [moved(from, -inwards), moved(to, -inwards)]
            };
            // The inner edges meet `half × tan(turn / 2)` from the corner, which may take half of either edge.
            if 2.0 * half * sine.abs() < before_length.min(after_length) * one_plus_cosine
                && one_plus_cosine > 1e-9
            {
                rung(tip(inwards), outer[0]);
                if !is_mitred {
                    rung(tip(inwards), outer[1]);
                }
            } else {
                is_folded = true;
                rung(moved(from, inwards), outer[0]);
                rung(at, outer[0]);
                rung(moved(to, inwards), outer[1]);
            }
        }
        is_folded
    }
}

/// Each point of a ring, between the edge that leads to it and the one that leaves it.
fn corners(ring: &[Point]) -> impl Iterator<Item = (Point, Point, Point)> {
    let mut previous = ring.last().copied().unwrap_or_default();
    ring.iter().enumerate().map(move |(index, &at)| {
        let next = *ring.get(index + 1).unwrap_or(&ring[0]);
        (between(std::mem::replace(&mut previous, at), at), at, between(at, next))
    })
}

/// Whether it turns one way only, and goes round once.
fn is_convex(ring: &[Point]) -> bool {
    let (mut left, mut right, mut reversals) = (false, false, 0);
    let rises = |[x, y]: Point| y > 0.0 || (y == 0.0 && x > 0.0);
    for (before, _, after) in corners(ring) {
        let turn = cross(before, after);
        let is_spike = turn == 0.0 && dot(before, after) < 0.0;
        left |= turn > 0.0 || is_spike;
        right |= turn < 0.0 || is_spike;
        reversals += u32::from(rises(before) != rises(after));
    }
    left != right && reversals == 2
}

pub(super) fn cross(u: Point, v: Point) -> f64 {
    u[0] * v[1] - u[1] * v[0]
}

fn dot(u: Point, v: Point) -> f64 {
    u[0] * v[0] + u[1] * v[1]
}
