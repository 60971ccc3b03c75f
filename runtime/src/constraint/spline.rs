//! Cubic Bézier splines, measured by their length.

use crate::math::{between, cycle, widen};
use crate::{js, simd};

/// A segment's length is that of this many chords.
const CHORDS: usize = 32;

/// The start, the two handles and the end of a segment.
type Segment = [[f64; 2]; 4];

#[derive(Clone, Debug, Default)]
pub(super) struct Spline {
    /// Three for each knot: the handle before it, the knot, and the handle after it.
    points: Vec<[f32; 2]>,
    previous_points: Vec<[f32; 2]>,
    is_closed: bool,
    /// The length from the start to the end of each chord.
    distances: Vec<f64>,
}

/// A place on a spline.
#[derive(Clone, Debug)]
pub(super) struct Station {
    pub position: [f64; 2],
    direction: [f64; 2],
}

impl Station {
    /// The direction of the spline there, in radians.
    pub fn angle(&self) -> f64 {
        js::atan2(self.direction[1], self.direction[0])
    }
}

impl Spline {
    /// Takes the points that `write` appends, and measures them unless they are those of the last time.
    pub fn set(&mut self, is_closed: bool, write: impl FnOnce(&mut Vec<[f32; 2]>)) {
        std::mem::swap(&mut self.points, &mut self.previous_points);
        self.points.clear();
        write(&mut self.points);
        if self.points != self.previous_points || self.is_closed != is_closed {
            self.is_closed = is_closed;
            self.measure();
        }
    }

    pub fn length(&self) -> f64 {
        self.distances.last().copied().unwrap_or(0.0)
    }

    fn segments(&self) -> usize {
        match self.points.len() / 3 {
            0 | 1 => 0,
            knots => knots - usize::from(!self.is_closed),
        }
    }

    #[inline]
    fn segment(&self, index: usize) -> Segment {
        let knots = self.points.as_chunks::<3>().0;
        let (from, to) = (knots[index], knots.get(index + 1).unwrap_or(&knots[0]));
        [from[1], from[2], to[0], to[1]].map(widen)
    }

    fn measure(&mut self) {
        self.distances.clear();
        let mut total = 0.0;
        for index in 0..self.segments() {
            let chords = chords(&self.segment(index));
            self.distances.extend(chords.iter().map(|chord| {
                total += chord;
                total
            }));
        }
    }

    /// The place at `distance` from the start. A closed spline goes round, and an open one goes straight on past its
    /// ends. Without constant speed, the parameter grows evenly with the distance across each segment.
    ///
    /// The spline must have a segment.
    pub fn station(&self, mut distance: f64, is_constant_speed: bool) -> Station {
        let total = self.length();
        if self.is_closed && total > 0.0 {
            distance = cycle(distance, total);
        } else if distance <= 0.0 {
            return beyond(station(&self.segment(0), 0.0), distance);
        } else if distance >= total {
            return beyond(station(&self.segment(self.segments() - 1), 1.0), distance - total);
        }
        let chord =
            self.distances[..self.distances.len() - 1].partition_point(|&end| end <= distance);
        let fraction = |first: usize, count: usize| {
            let start = first.checked_sub(1).map_or(0.0, |before| self.distances[before]);
            let length = self.distances[first + count - 1] - start;
            if length > 0.0 { (distance - start) / length } else { 0.0 }
        };
        let (segment, within) = (chord / CHORDS, chord % CHORDS);
        let t = if is_constant_speed {
            (within as f64 + fraction(chord, 1)) / CHORDS as f64
        } else {
            fraction(segment * CHORDS, CHORDS)
        };
        station(&self.segment(segment), js::min(1.0, t))
    }
}

fn chords(segment: &Segment) -> [f64; CHORDS] {
    simd::dispatch(
        #[inline(always)]
        || {
            let (mut xs, mut ys) = ([segment[0][0]; CHORDS + 1], [segment[0][1]; CHORDS + 1]);
            for (step, (x, y)) in (1_i32..).zip(xs[1..].iter_mut().zip(&mut ys[1..])) {
                [*x, *y] = point(segment, f64::from(step) / CHORDS as f64);
            }
            let mut chords = [0.0; CHORDS];
            for (index, chord) in chords.iter_mut().enumerate() {
                *chord = js::hypot_lane(xs[index + 1] - xs[index], ys[index + 1] - ys[index]);
            }
            chords
        },
    )
}

#[inline(always)]
fn point([start, first, second, end]: &Segment, t: f64) -> [f64; 2] {
    let u = 1.0 - t;
    let weights = [u * u * u, 3.0 * u * u * t, 3.0 * u * t * t, t * t * t];
    let along = |axis: usize| {
        weights[0] * start[axis]
            + weights[1] * first[axis]
            + weights[2] * second[axis]
            + weights[3] * end[axis]
    };
    [along(0), along(1)]
}

#[inline]
fn station(segment: &Segment, t: f64) -> Station {
    let is_shorter = |[x, y]: [f64; 2], squared: f64| x * x + y * y < squared;
    let [start, first, second, end] = *segment;
    let legs = [between(start, first), between(first, second), between(second, end)];
    let u = 1.0 - t;
    let mut direction = [0, 1].map(|axis| {
        3.0 * u * u * legs[0][axis] + 6.0 * u * t * legs[1][axis] + 3.0 * t * t * legs[2][axis]
    });
    // A handle on its knot leaves no derivative there.
    if is_shorter(direction, 1e-12) {
        direction =
            between(point(segment, js::max(0.0, t - 1e-3)), point(segment, js::min(1.0, t + 1e-3)));
        if is_shorter(direction, 1e-18) {
            direction = between(start, end);
        }
    }
    Station { position: point(segment, t), direction }
}

fn beyond(end: Station, distance: f64) -> Station {
    let (sin, cos) = js::sin_cos(end.angle());
    Station {
        position: [end.position[0] + cos * distance, end.position[1] + sin * distance],
        ..end
    }
}
