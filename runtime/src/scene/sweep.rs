//! Cuts what contours enclose, by the non-zero rule, into trapezoids that do not overlap.
//!
//! A level line moves up, and stops where an edge starts, ends or crosses another. Between two stops the edges keep their
//! order, and each stretch of the line that is inside sweeps a trapezoid, which grows for as long as its two sides stay.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::math::narrow;

pub(super) type Point = [f64; 2];

/// The work that the outlines of one draw list share. Looking at an edge at a stop counts once.
const LIST_BUDGET: usize = 1 << 22;
/// What each edge adds to that, so that an ordinary outline never goes short.
const EDGE_BUDGET: usize = 128;
const TRAPEZOID_COST: usize = 16;
/// Lengths below this share of the largest coordinate count as none. A float32 has no digits for them.
const RESOLUTION: f64 = 1e-8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    /// The contours wind once, and the same way, round all that they enclose.
    Simple,
    Overlapping,
    /// The budget ran out, and the trapezoids are incomplete.
    Abandoned,
}

#[derive(Clone, Copy, Debug)]
struct Edge {
    low: Point,
    high: Point,
    /// The change of x with y.
    slope: f64,
    winding: i32,
    /// If it is the left side of a growing trapezoid, the right side and the y at which that began.
    open: Option<(u32, f64)>,
}

impl Edge {
    fn x_at(&self, y: f64) -> f64 {
        if y >= self.high[1] { self.high[0] } else { self.low[0] + (y - self.low[1]) * self.slope }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Sweep {
    edges: Vec<Edge>,
    /// The edges above the line, by the [`order`] of their lower ends.
    waiting: BinaryHeap<Reverse<(i64, u32)>>,
    /// The edges that the line meets, from left to right.
    active: Vec<u32>,
    largest: f64,
    budget: usize,
}

impl Sweep {
    pub fn renew_budget(&mut self) {
        self.budget = LIST_BUDGET;
    }

    /// Adds a closed contour, whose points a float32 can hold, for the next run.
    pub fn add_contour(&mut self, mut points: impl Iterator<Item = Point>) {
        let Some(first) = points.next() else { return };
        let last = points.fold(first, |from, to| self.add_edge(from, to));
        self.add_edge(last, first);
    }

    /// Returns `to`.
    #[inline(never)]
    fn add_edge(&mut self, from: Point, to: Point) -> Point {
        self.largest = self.largest.max(to[0].abs()).max(to[1].abs());
        let (low, high, winding) = if from[1] < to[1] { (from, to, 1) } else { (to, from, -1) };
        let slope = (high[0] - low[0]) / (high[1] - low[1]);
        if slope.is_finite() {
            self.waiting.push(Reverse((order(low[1]), self.edges.len() as u32)));
            self.edges.push(Edge { low, high, slope, winding, open: None });
            self.budget += EDGE_BUDGET;
        }
        to
    }

    /// Appends the trapezoids as counter-clockwise triangles, and forgets the contours.
    pub fn run(&mut self, points: &mut Vec<[f32; 2]>, indices: &mut Vec<u32>) -> Outcome {
        let outcome = self.sweep(points);
        for first in (0..points.len() as u32).step_by(4) {
            indices.extend_from_slice(&[first, first + 1, first + 2, first, first + 2, first + 3]);
        }
        self.edges.clear();
        self.waiting.clear();
        self.active.clear();
        self.largest = 0.0;
        outcome
    }

    fn sweep(&mut self, points: &mut Vec<[f32; 2]>) -> Outcome {
        let (mut y, mut least, mut most) = (self.next_start(), 0, 0);
        while y < f64::INFINITY {
            let corners = points.len();
            self.active.retain(|&index| {
                let goes_on = self.edges[index as usize].high[1] > y;
                if !goes_on {
                    pair(&mut self.edges, index, None, y, points);
                }
                goes_on
            });
            while self.next_start() <= y {
                self.active.extend(self.waiting.pop().map(|Reverse((_, index))| index));
            }
            // Just above the line, edges that meet on it have parted.
            let above = y + self.largest * RESOLUTION;
            let moves = self.sort_at(above);

            let (mut winding, mut left) = (0, 0);
            for &index in &self.active {
                let was_outside = winding == 0;
                winding += self.edges[index as usize].winding;
                (least, most) = (least.min(winding), most.max(winding));
                if was_outside {
                    left = index;
                    continue;
                }
                pair(&mut self.edges, index, None, y, points);
                if winding == 0 {
                    pair(&mut self.edges, left, Some(index), y, points);
                }
            }

            let work = self.active.len() + moves + (points.len() - corners) / 4 * TRAPEZOID_COST;
            self.budget = self.budget.saturating_sub(work);
            if self.budget == 0 {
                return Outcome::Abandoned;
            }
            y = self.next_stop(above);
        }
        if most - least > 1 { Outcome::Overlapping } else { Outcome::Simple }
    }

    fn next_start(&self) -> f64 {
        let first = self.waiting.peek();
        first.map_or(f64::INFINITY, |&Reverse((_, index))| self.edges[index as usize].low[1])
    }

    /// Sorts by insertion, since the order hardly changes, and tells how many moves that took. It stops at the budget.
    fn sort_at(&mut self, y: f64) -> usize {
        let (x, mut moves) = (|index: u32| self.edges[index as usize].x_at(y), 0);
        for mut at in 1..self.active.len() {
            while at > 0 && moves < self.budget && x(self.active[at - 1]) > x(self.active[at]) {
                self.active.swap(at - 1, at);
                (at, moves) = (at - 1, moves + 1);
            }
        }
        moves
    }

    /// Where the next edge starts, ends or crosses its neighbour. They are in order at `above`.
    fn next_stop(&self, above: f64) -> f64 {
        let edge = |index: u32| &self.edges[index as usize];
        let ends = self.active.iter().map(|&index| edge(index).high[1]);
        let vertex = ends.fold(self.next_start(), f64::min);
        let mut stop = vertex;
        for pair in self.active.windows(2).filter(|_| vertex > above) {
            let gap = |y| edge(pair[1]).x_at(y) - edge(pair[0]).x_at(y);
            let (now, then) = (gap(above), gap(vertex));
            if then < -self.largest * RESOLUTION {
                stop = stop.min(above + (vertex - above) * (now / (now - then)));
            }
        }
        stop
    }
}

/// Makes an edge the left side of a trapezoid with `right` from `y` on, or of none. That may end the one that it had.
#[inline(never)]
fn pair(edges: &mut [Edge], left: u32, right: Option<u32>, y: f64, points: &mut Vec<[f32; 2]>) {
    let edge = &edges[left as usize];
    if edge.open.map(|(side, _)| side) == right {
        return;
    }
    if let Some((side, since)) = edge.open.filter(|&(_, since)| (since as f32) < y as f32) {
        let side = &edges[side as usize];
        // Rounding must not take a corner past what a float32 holds.
        let corner =
            |edge: &Edge, y| narrow([edge.x_at(y).clamp(f32::MIN.into(), f32::MAX.into()), y]);
        points.extend_from_slice(&[
            corner(edge, since),
            corner(side, since),
            corner(side, y),
            corner(edge, y),
        ]);
    }
    edges[left as usize].open = right.map(|side| (side, y));
}

/// An integer that sorts as `value` does.
fn order(value: f64) -> i64 {
    let bits = value.to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}
