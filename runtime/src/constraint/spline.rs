//! Cubic Bézier splines, measured by their length.

use fearless_simd::{Simd, SimdBase, f64x8};

use crate::hooks::PROBED;
use crate::js;
use crate::math::{between, cycle, widen};
use crate::simd::{Number, Vector, vectorize};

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
#[derive(Clone, Debug, Default)]
pub(super) struct Station {
    pub position: [f64; 2],
    /// The segment and its parameter there, or at the end that the place is beyond.
    segment: usize,
    t: f64,
    /// The chord that it was last on, where the next search looks first.
    chord: usize,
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

    #[inline(always)]
    fn segment(&self, index: usize) -> Segment {
        let knots = self.points.as_chunks::<3>().0;
        let (from, to) = (knots[index], knots.get(index + 1).unwrap_or(&knots[0]));
        [widen(from[1]), widen(from[2]), widen(to[0]), widen(to[1])]
    }

    fn measure(&mut self) {
        self.distances.resize(self.segments() * CHORDS, 0.0);
        vectorize!(simd => {
            let mut total = 0.0;
            for index in 0..self.segments() {
                let segment = self.segment(index);
                let distances = &mut self.distances.as_chunks_mut().0[index];
                measure(simd, &segment, distances);
                for distance in distances {
                    total += *distance;
                    *distance = total;
                }
            }
        });
    }

    /// Moves `station` to the place at `distance` from the start. A closed spline goes round, and an open one goes
    /// straight on past its ends. Without constant speed, the parameter grows evenly with the distance across each
    /// segment.
    ///
    /// The spline must have a segment.
    #[inline(always)]
    pub fn locate(&self, station: &mut Station, mut distance: f64, is_constant_speed: bool) {
        let total = self.length();
        rule!("path.closed", if self.is_closed);
        rule!("path.closed", if self.is_closed && !(0.0..total).contains(&distance));
        rule!("path.open", if !self.is_closed && (distance <= 0.0 || distance >= total));
        rule!("path.open", if !self.is_closed && distance < 0.0);
        rule!("path.open", if !self.is_closed && distance > total);
        rule!("number.non-finite", degenerate if !distance.is_finite());
        if self.is_closed && total > 0.0 {
            distance = cycle(distance, total);
        } else if distance <= 0.0 {
            return *station = self.beyond(0, 0.0, distance);
        } else if distance >= total {
            return *station = self.beyond(self.segments() - 1, 1.0, distance - total);
        }
        let start = |chord: usize| chord.checked_sub(1).map_or(0.0, |last| self.distances[last]);
        let is_on = |chord: usize| {
            self.distances.get(chord).is_some_and(|&end| start(chord) <= distance && distance < end)
        };
        let mut nearby = [0, 1, -1].into_iter().map(|step| station.chord.wrapping_add_signed(step));
        let chord = nearby.find(|&chord| is_on(chord)).unwrap_or_else(|| self.chord_at(distance));
        let fraction = |first: usize, count: usize| {
            let length = self.distances[first + count - 1] - start(first);
            if length > 0.0 { (distance - start(first)) / length } else { 0.0 }
        };
        let (segment, within) = (chord / CHORDS, chord % CHORDS);
        rule!("path.length");
        rule!("path.length", if is_constant_speed);
        rule!("path.length", if segment > 0);
        rule!("path.raw-parameter", if !is_constant_speed);
        rule!("path.raw-parameter", if !is_constant_speed && segment > 0);
        let t = if is_constant_speed {
            (f64::from(within as u8) + fraction(chord, 1)) / CHORDS as f64
        } else {
            fraction(segment * CHORDS, CHORDS)
        };
        let t = js::min(1.0, t);
        *station = Station { position: point(&self.segment(segment), t), segment, t, chord };
    }

    #[inline(never)]
    fn chord_at(&self, distance: f64) -> usize {
        self.distances[..self.distances.len() - 1].partition_point(|&end| end <= distance)
    }

    #[inline(never)]
    fn beyond(&self, segment: usize, t: f64, distance: f64) -> Station {
        rule!("path.open", if segment > 0);
        let [x, y] = point(&self.segment(segment), t);
        let end = Station { segment, t, ..Station::default() };
        // Most chains start or end right on the end. Adding a zero to such numbers changes nothing.
        if distance == 0.0 && x.is_normal() && y.is_normal() && !PROBED {
            return Station { position: [x, y], ..end };
        }
        let way = self.direction(&end);
        let (sin, cos) = js::sin_cos(js::atan2(way[1], way[0]));
        Station { position: [x + cos * distance, y + sin * distance], ..end }
    }

    /// The direction of the spline at a station.
    #[inline(never)]
    pub fn direction(&self, station: &Station) -> [f64; 2] {
        rule!("path.length");
        rule!("path.length", if station.t > 0.0 && station.t < 1.0);
        direction(&self.segment(station.segment), station.t)
    }
}

/// Writes the length of each of a segment's chords.
#[inline(always)]
fn measure<S: Simd>(simd: S, segment: &Segment, lengths: &mut [f64; CHORDS]) {
    /// The [`weights`] at the end of each chord, by control point.
    const ENDS: [[f64; CHORDS]; 4] = {
        let (mut ends, mut chord) = ([[0.0; CHORDS]; 4], 0);
        while chord < CHORDS {
            [ends[0][chord], ends[1][chord], ends[2][chord], ends[3][chord]] =
                weights((chord + 1) as f64 / CHORDS as f64);
            chord += 1;
        }
        ends
    };
    let mut before = [f64x8::splat(simd, segment[0][0]), f64x8::splat(simd, segment[0][1])];
    for (row, lengths) in lengths.as_chunks_mut().0.iter_mut().enumerate() {
        let mut weights = [before[0]; 4];
        for (weights, ends) in weights.iter_mut().zip(&ENDS) {
            *weights = f64x8::load(simd, &ends[row * js::LANES..]);
        }
        let [x, y] = blend(segment, weights);
        js::lengths_of([x - before[0].slide::<7>(x), y - before[1].slide::<7>(y)], lengths);
        before = [x, y];
    }
}

/// How much each control point counts at `t`.
#[inline(always)]
const fn weights(t: f64) -> [f64; 4] {
    let u = 1.0 - t;
    [u * u * u, 3.0 * u * u * t, 3.0 * u * t * t, t * t * t]
}

#[inline(always)]
fn blend<T: Number>([start, first, second, end]: &Segment, weights: [T; 4]) -> [T; 2] {
    let mut point = [weights[0]; 2];
    for axis in 0..2 {
        point[axis] = weights[0] * start[axis]
            + weights[1] * first[axis]
            + weights[2] * second[axis]
            + weights[3] * end[axis];
    }
    point
}

#[inline(always)]
fn point(segment: &Segment, t: f64) -> [f64; 2] {
    blend(segment, weights(t))
}

fn direction(segment: &Segment, t: f64) -> [f64; 2] {
    let is_shorter = |[x, y]: [f64; 2], squared: f64| x * x + y * y < squared;
    let [start, first, second, end] = *segment;
    let legs = [between(start, first), between(first, second), between(second, end)];
    let u = 1.0 - t;
    let mut direction = [0, 1].map(|axis| {
        3.0 * u * u * legs[0][axis] + 6.0 * u * t * legs[1][axis] + 3.0 * t * t * legs[2][axis]
    });
    // A handle on its knot leaves no derivative there.
    rule!("path.tangent", if is_shorter(direction, 1e-9) && !is_shorter(direction, 1e-12));
    if is_shorter(direction, 1e-12) {
        rule!("path.tangent");
        rule!("path.tangent", if t > 0.0);
        direction =
            between(point(segment, js::max(0.0, t - 1e-3)), point(segment, js::min(1.0, t + 1e-3)));
        if is_shorter(direction, 1e-18) {
            rule!("path.tangent");
            direction = between(start, end);
        }
    }
    direction
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::simd::InstructionSet;

    /// What [`measure`] has to give: one chord at a time.
    fn plain_distances(spline: &Spline) -> Vec<f64> {
        let (mut distances, mut total) = (Vec::new(), 0.0);
        for segment in (0..spline.segments()).map(|index| spline.segment(index)) {
            let mut from = segment[0];
            for chord in 1..=CHORDS {
                let to = point(&segment, chord as f64 / CHORDS as f64);
                let [x, y] = between(from, to);
                total += js::hypot(x, y);
                distances.push(total);
                from = to;
            }
        }
        distances
    }

    fn bits(numbers: &[f64]) -> Vec<Option<u64>> {
        numbers.iter().map(|x| (!x.is_nan()).then(|| x.to_bits())).collect()
    }

    /// Many coincide, which gives chords without a length.
    fn points() -> impl Strategy<Value = Vec<[f32; 2]>> {
        let odd = prop::sample::select(vec![-0.0, 1e-40, f32::MAX, f32::INFINITY, f32::NAN]);
        let coordinate = prop_oneof![40 => -99.0..99.0_f32, 1 => odd];
        let point = prop_oneof![Just([0.0; 2]), prop::array::uniform2(coordinate)];
        prop::collection::vec(point, 6..14)
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_path_measures_the_plain_distances(points in points(), is_closed: bool) {
            for set in InstructionSet::supported() {
                set.force();
                let mut spline = Spline::default();
                spline.set(is_closed, |out| out.extend(&points));
                prop_assert_eq!(bits(&spline.distances), bits(&plain_distances(&spline)));
            }
        }

        #[test]
        fn a_station_lands_in_the_same_place_wherever_it_was(
            points in points(),
            is_closed: bool,
            is_constant_speed: bool,
        ) {
            let mut spline = Spline::default();
            spline.set(is_closed, |out| out.extend(&points));
            let locate = |chord, distance| {
                let mut station = Station { chord, ..Station::default() };
                spline.locate(&mut station, distance, is_constant_speed);
                (station.segment, bits(&[station.t, station.position[0], station.position[1]]))
            };
            for (chord, &end) in spline.distances.iter().enumerate() {
                for distance in [end.next_down(), end, end.next_up()] {
                    let searched = locate(usize::MAX, distance);
                    prop_assert_eq!(&locate(chord, distance), &searched);
                    prop_assert_eq!(&locate(chord + 1, distance), &searched);
                }
            }
        }
    }
}
