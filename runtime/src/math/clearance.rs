//! How near an outline comes to touching itself.

use super::between;
use crate::Affine;

type Point = [f64; 2];

/// Distances below this share of the largest coordinate are rounding.
const RESOLUTION: f64 = 1e-12;
/// How many others an edge is compared with on average, at most.
const MAX_COMPARISONS: usize = 256;

/// The least distance between two edges of a closed outline that are not neighbours.
///
/// It is 0 for one that crosses or touches itself, and for one so intricate that telling would take long.
pub(crate) fn of(outline: &[Point]) -> f64 {
    let coordinates = outline.as_flattened();
    let noise = coordinates.iter().fold(0.0, |most, value| value.abs().max(most)) * RESOLUTION;
    let is_near = |a: Point, b: Point| between(a, b).iter().all(|gap| gap.abs() <= noise);
    let mut ring = outline.to_vec();
    ring.dedup_by(|a, b| is_near(*a, *b));
    while ring.len() > 1 && is_near(ring[0], ring[ring.len() - 1]) {
        ring.pop();
    }
    let count = ring.len();
    if count < 3 || !coordinates.iter().all(|&value| (value as f32).is_finite()) {
        return 0.0;
    }
    let mut edges = Vec::from_iter((0..count).map(|index| Edge::new(&ring, index)));
    edges.sort_unstable_by(|a, b| a.low[0].total_cmp(&b.low[0]));
    // An edge's two neighbours are at most its length apart.
    let shortest = edges.iter().map(|edge| square(between(edge.from, edge.to)));
    let mut least = shortest.fold(f64::INFINITY, f64::min).sqrt();
    let mut budget = count * MAX_COMPARISONS;
    for (at, edge) in edges.iter().enumerate() {
        for other in &edges[at + 1..] {
            if other.low[0] - edge.high[0] >= least {
                break;
            }
            let is_neighbour = [1, count - 1].contains(&edge.index.abs_diff(other.index));
            let gap = (other.low[1] - edge.high[1]).max(edge.low[1] - other.high[1]);
            if gap < least && !is_neighbour {
                least = least.min(edge.distance(other));
            }
            budget -= 1;
            if least <= noise || budget == 0 {
                return 0.0;
            }
        }
    }
    least
}

/// The least factor by which `matrix` changes a length: its smaller singular value.
pub(crate) fn least_stretch(&Affine { a, b, c, d, .. }: &Affine) -> f64 {
    (square([a + d, c - b]).sqrt() - square([a - d, c + b]).sqrt()).abs() / 2.0
}

struct Edge {
    index: usize,
    from: Point,
    to: Point,
    low: Point,
    high: Point,
}

impl Edge {
    fn new(ring: &[Point], index: usize) -> Self {
        let (from, to) = (ring[index], *ring.get(index + 1).unwrap_or(&ring[0]));
        let low = [from[0].min(to[0]), from[1].min(to[1])];
        Self { index, from, to, low, high: [from[0].max(to[0]), from[1].max(to[1])] }
    }

    fn distance(&self, other: &Self) -> f64 {
        if self.parts(other) && other.parts(self) {
            return 0.0;
        }
        let ends = [(self, other.from), (self, other.to), (other, self.from), (other, self.to)];
        ends.iter().map(|(edge, end)| edge.square_to(*end)).fold(f64::INFINITY, f64::min).sqrt()
    }

    /// Whether the ends of `other` are on either side of its line.
    fn parts(&self, other: &Self) -> bool {
        let [x, y] = between(self.from, self.to);
        let is_left = |[u, v]: Point| x * v > y * u;
        is_left(between(self.from, other.from)) != is_left(between(self.from, other.to))
    }

    fn square_to(&self, point: Point) -> f64 {
        let ([x, y], [u, v]) = (between(self.from, self.to), between(self.from, point));
        let along = ((x * u + y * v) / square([x, y])).clamp(0.0, 1.0);
        square([u - x * along, v - y * along])
    }
}

fn square([x, y]: Point) -> f64 {
    x * x + y * y
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_the_narrowest_gap_and_none_where_edges_meet() {
        let notched = |tip| [[0.0, 0.0], [20.0, 0.0], [20.0, 0.0], [20.0, 9.0], tip, [0.0, 9.0]];
        let gaps = [2.0, 0.0, -1.0, f64::NAN].map(|y| of(&notched([10.0, y])));
        assert_eq!(gaps, [2.0, 0.0, 0.0, 0.0]);
        let squeezed = Affine::from_rotation(30.0) * Affine::from_scale(-3.0, 0.5);
        assert!((least_stretch(&squeezed) - 0.5).abs() < 1e-12);
    }
}
