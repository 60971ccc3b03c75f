//! Cubic Bézier easing: the plain bisection that defines it, and a solver for many keys at once.

use std::ops::{Deref, DerefMut, Range};

use fearless_simd::{Simd, SimdBase, f64x4, f64x8};

use super::replay;
use crate::hooks::PROBED;
use crate::simd::{Number, Vector, first_lanes, set_bits, vectorize};

const STEPS: usize = 24;
/// The bisection stops once the curve's x is nearer to `t` than this.
pub(super) const TOLERANCE: f64 = 1e-6;

/// The eased fraction at `t` of the curve from (0, 0) to (1, 1) with the handles `[x1, y1, x2, y2]`.
///
/// This is a bisection that starts at `t` and stops within 1e-6 of it, or after 24 steps. A more
/// accurate root would be a wrong one: the format's numbers are those of this very search.
pub fn ease(handles: [f64; 4], t: f64) -> f64 {
    let [x1, y1, x2, y2] = handles;
    let (mut low, mut high, mut s) = (0.0, 1.0, t);
    for _ in 0..STEPS {
        let miss = bezier(x1, x2, s) - t;
        if miss.abs() < TOLERANCE {
            break;
        }
        if miss > 0.0 {
            high = s;
        } else {
            low = s;
        }
        s = (low + high) / 2.0;
    }
    bezier(y1, y2, s)
}

/// One coordinate of the curve at the parameter `s`.
#[inline(always)]
fn bezier<T: Number>(first: T, second: T, s: T) -> T {
    let rest = s.constant(1.0) - s;
    rest * 3.0 * rest * s * first + rest * 3.0 * s * s * second + s * s * s
}

/// How many curves are solved together.
pub(crate) const LANES: usize = 64;

/// A number for each lane.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(crate) struct Column(pub [f64; LANES]);

impl Column {
    pub const ZEROS: Self = Self([0.0; LANES]);
}

impl Deref for Column {
    type Target = [f64; LANES];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Column {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// The handles of up to [`LANES`] curves, to be solved side by side.
#[derive(Clone, Debug)]
pub(crate) struct Curves {
    pub x1: Column,
    pub y1: Column,
    pub x2: Column,
    pub y2: Column,
}

impl Curves {
    pub const fn new() -> Self {
        Self { x1: Column::ZEROS, y1: Column::ZEROS, x2: Column::ZEROS, y2: Column::ZEROS }
    }

    #[inline(always)]
    pub fn handles(&self, lane: usize) -> [f64; 4] {
        [self.x1[lane], self.y1[lane], self.x2[lane], self.y2[lane]]
    }

    #[inline(always)]
    pub fn set_handles(&mut self, lane: usize, handles: [f64; 4]) {
        [self.x1[lane], self.y1[lane], self.x2[lane], self.y2[lane]] = handles;
    }

    /// Replaces `t[..count]` with what [`ease`] gives, to the bit.
    #[inline]
    pub fn solve(&self, count: usize, t: &mut Column) {
        let unsure = match count {
            0 => return,
            _ if PROBED => u64::MAX,
            _ => vectorize!(simd => self.solve_on(simd, count, t)),
        };
        for lane in set_bits(unsure & u64::MAX >> (LANES - count)) {
            t[lane] = ease(self.handles(lane), t[lane]);
        }
    }

    /// Leaves the lanes as they are that it is not sure of, and gives a bit for each.
    #[inline(always)]
    fn solve_on<S: Simd>(&self, simd: S, count: usize, t: &mut Column) -> u64 {
        if S::f64s::LEN == 8 {
            self.solve_in::<S, f64x8<S>>(simd, count, t)
        } else {
            self.solve_in::<S, f64x4<S>>(simd, count, t)
        }
    }

    #[inline(always)]
    fn solve_in<S: Simd, V: Vector<S>>(&self, simd: S, count: usize, t: &mut Column) -> u64 {
        let (mut start, mut unsure) = (0, 0);
        while start < count {
            // As many vectors go side by side as the registers hold.
            let (vectors, lanes) = ((count - start).div_ceil(V::LANES).min(4), start..count);
            unsure |= match vectors {
                1 => self.search::<S, V, 1>(simd, lanes, t),
                2 => self.search::<S, V, 2>(simd, lanes, t),
                3 => self.search::<S, V, 3>(simd, lanes, t),
                _ => self.search::<S, V, 4>(simd, lanes, t),
            };
            start += vectors * V::LANES;
        }
        unsure
    }

    /// Solves the first `N` vectors of `lanes`.
    #[inline(always)]
    fn search<S: Simd, V: Vector<S>, const N: usize>(
        &self,
        simd: S,
        lanes: Range<usize>,
        t: &mut Column,
    ) -> u64 {
        let start = lanes.start;
        assert!(start + N * V::LANES <= LANES);
        let mut in_use = [first_lanes::<S, V>(simd, V::LANES); N];
        in_use[N - 1] = first_lanes::<S, V>(simd, lanes.len() - (N - 1) * V::LANES);
        let mut keys = [[V::load(simd, &**t); 3]; N];
        for (vector, key) in keys.iter_mut().enumerate() {
            let at = start + vector * V::LANES;
            // A lane that is not in use gets a search that ends at once.
            let t = V::load(simd, &t[at..]);
            let t = V::pick(in_use[vector], t, t.constant(0.0));
            *key = [V::load(simd, &self.x1[at..]), V::load(simd, &self.x2[at..]), t];
        }
        let (ends, mut sure) = (replay::ends(keys), 0);
        for (vector, &(s, is_sure)) in ends.iter().enumerate() {
            let at = start + vector * V::LANES;
            let eased = bezier(V::load(simd, &self.y1[at..]), V::load(simd, &self.y2[at..]), s);
            V::pick(is_sure & in_use[vector], eased, V::load(simd, &t[at..])).store(&mut t[at..]);
            sure |= V::bits(is_sure) << at;
        }
        !sure & (u64::MAX >> (LANES - N * V::LANES)) << start
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{Column, Curves, LANES, TOLERANCE, bezier, ease};
    use crate::simd::{InstructionSet, vectorize};

    fn batch_of(keys: &[([f64; 4], f64)]) -> (Curves, Column) {
        let (mut curves, mut column) = (Curves::new(), Column([0.3; LANES]));
        for (lane, &(handles, t)) in keys.iter().enumerate() {
            curves.set_handles(lane, handles);
            column[lane] = t;
        }
        (curves, column)
    }

    fn assert_every_path_agrees(keys: &[([f64; 4], f64)]) {
        let bits = |x: f64| if x.is_nan() { None } else { Some(x.to_bits()) };
        for set in InstructionSet::supported() {
            set.force();
            for keys in keys.chunks(LANES) {
                let (curves, mut column) = batch_of(keys);
                curves.solve(keys.len(), &mut column);
                assert!(column[keys.len()..].iter().all(|&t| t == 0.3));
                for (&(handles, t), &eased) in keys.iter().zip(&*column) {
                    assert_eq!(
                        bits(eased),
                        bits(ease(handles, t)),
                        "{handles:?} at {t} on {set:?}"
                    );
                }
            }
        }
    }

    #[test]
    fn easing_gives_the_references_numbers() {
        // Printed by the reference's `evalCurve`.
        assert_eq!(ease([0.25, 0.1, 0.25, 1.0], 0.3), 0.513316560372289);
        assert_eq!(ease([1.0, -0.5, 0.0, 1.5], 0.49), 0.20712481515803144);
        assert_eq!(ease([-3.0, 0.0, 4.0, 1.0], 0.7), 0.5501122970472728);
    }

    #[test]
    fn lanes_agree_when_a_step_misses_by_just_the_tolerance() {
        let mut keys = Vec::new();
        for i in 1..40 {
            let [x1, x2] = [f64::from(i) / 41.0, 0.9];
            // The second step of a search that first turned down looks at t / 2.
            for (fraction, tolerance) in
                [(1.0, TOLERANCE), (1.0, -TOLERANCE), (0.5, TOLERANCE), (0.5, -TOLERANCE)]
            {
                let t = 0.1 + f64::from(i) / 100.0;
                let s = t * fraction;
                let slope = bezier(x1 + 1.0, x2, s) - bezier(x1, x2, s);
                let x1 = x1 + (t + tolerance - bezier(x1, x2, s)) / slope;
                keys.extend(
                    (-8..=8).map(|nudge| ([x1 + f64::from(nudge) * 1e-16, 0.2, x2, 0.7], t)),
                );
            }
        }
        assert_every_path_agrees(&keys);
    }

    /// Handles from an editor, a little beyond their range, and such as turn x back.
    fn grid() -> impl Iterator<Item = ([f64; 4], f64)> {
        let handles = || (-2..=12).map(|tenths| f64::from(tenths) / 10.0);
        let times =
            || (0..64).map(|step| f64::from(step) / 63.1).chain([1e-16, 1.5e-6, 3e-6, 1.0 - 3e-6]);
        let pairs = handles().flat_map(move |x1| handles().map(move |x2| [x1, 0.1, x2, 0.8]));
        pairs.flat_map(move |handles| times().map(move |t| (handles, t)))
    }

    #[test]
    fn lanes_agree_on_a_grid_of_handles_and_times() {
        assert_every_path_agrees(&Vec::from_iter(grid()));
    }

    #[test]
    fn hardly_an_ordinary_key_is_left_to_the_plain_version() {
        let is_ordinary = |&([x1, _, x2, _], t): &([f64; 4], f64)| {
            (0.0..=1.0).contains(&x1) && (0.0..=1.0).contains(&x2) && (0.01..0.99).contains(&t)
        };
        let keys = Vec::from_iter(grid().filter(is_ordinary));
        let unsure = keys.chunks_exact(LANES).map(|keys| {
            let (curves, mut t) = batch_of(keys);
            vectorize!(simd => curves.solve_on(simd, keys.len(), &mut t)).count_ones() as usize
        });
        assert!(keys.len() > 5_000 && unsure.sum::<usize>() < keys.len() / 200);
    }

    #[test]
    fn lanes_agree_on_degenerate_keys() {
        let values =
            [0.0, -0.0, 1.0, 0.5, -1e-17, 1e-300, -0.25, 7.5, 1e9, -1e300, f64::INFINITY, f64::NAN];
        let handles = values.iter().flat_map(|&x1| values.map(|x2| [x1, 0.3, x2, 0.8]));
        let keys: Vec<_> = handles.flat_map(|handles| values.map(|t| (handles, t))).collect();
        assert_every_path_agrees(&keys);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn lanes_agree_on_any_number_of_keys(
            keys in prop::collection::vec((prop::array::uniform4(prop_oneof![4 => 0.0..1.0, 1 => -9.0..9.0]), 0.0..1.0), 0..130),
        ) {
            assert_every_path_agrees(&keys);
        }
    }
}
