//! Cubic Bézier easing: the plain bisection that defines it, and a solver for many keys at once.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase, f64x4, f64x8};

use crate::hooks::PROBED;
use crate::simd::{Number, Vector, first_lanes, set_bits, vectorize};

const STEPS: usize = 24;
/// The bisection stops once the curve's x is nearer to `t` than this.
const TOLERANCE: f64 = 1e-6;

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

/// The arguments of up to [`Batch::LANES`] calls of [`ease`], to be solved side by side.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(crate) struct Batch {
    pub x1: [f64; Self::LANES],
    pub y1: [f64; Self::LANES],
    pub x2: [f64; Self::LANES],
    pub y2: [f64; Self::LANES],
    pub t: [f64; Self::LANES],
}

impl Batch {
    pub(crate) const LANES: usize = 64;

    pub(crate) const fn new() -> Self {
        let zeros = [0.0; Self::LANES];
        Self { x1: zeros, y1: zeros, x2: zeros, y2: zeros, t: zeros }
    }

    /// Replaces `t[..count]` with what [`ease`] gives, to the bit. The rest of `t` is left unspecified.
    pub(crate) fn solve(&mut self, count: usize) {
        // A search is one long chain of dependent operations, so a single lane takes as long as several vectors.
        let unsure = match count {
            0 => return,
            _ if PROBED => u64::MAX,
            _ => vectorize!(simd => self.solve_on(simd, count)),
        };
        for lane in set_bits(unsure & u64::MAX >> (Self::LANES - count)) {
            let handles = [self.x1[lane], self.y1[lane], self.x2[lane], self.y2[lane]];
            self.t[lane] = ease(handles, self.t[lane]);
        }
    }

    /// Leaves the lanes as they are that it is not sure of, and gives a bit for each.
    #[inline(always)]
    fn solve_on<S: Simd>(&mut self, simd: S, count: usize) -> u64 {
        if S::f64s::LEN == 8 {
            self.solve_in::<S, f64x8<S>>(simd, count)
        } else {
            self.solve_in::<S, f64x4<S>>(simd, count)
        }
    }

    #[inline(always)]
    fn solve_in<S: Simd, V: Vector<S>>(&mut self, simd: S, count: usize) -> u64 {
        let (mut start, mut unsure) = (0, 0);
        while start < count {
            // As many vectors go side by side as the registers hold.
            let vectors = match (count - start).div_ceil(V::LANES) {
                few @ (1 | 2) => few,
                3 | 4 => 4,
                5 | 6 => 6,
                _ => 8,
            };
            let lanes = start..count;
            unsure |= match vectors {
                1 => self.search::<S, V, 1>(simd, lanes),
                2 => self.search::<S, V, 2>(simd, lanes),
                4 => self.search::<S, V, 4>(simd, lanes),
                6 => self.search::<S, V, 6>(simd, lanes),
                _ => self.search::<S, V, 8>(simd, lanes),
            };
            start += vectors * V::LANES;
        }
        unsure
    }

    /// Solves the first `N` vectors of `lanes`.
    #[inline(always)]
    fn search<S: Simd, V: Vector<S>, const N: usize>(
        &mut self,
        simd: S,
        lanes: Range<usize>,
    ) -> u64 {
        /// Hardly a search is done in fewer steps, so until then it does not pay to look.
        const USUAL_STEPS: usize = 19;
        let start = lanes.start;
        assert!(start + N * V::LANES <= Self::LANES);
        let mut searches = [Search::new(simd, self, start, lanes.end); N];
        for (vector, search) in searches.iter_mut().enumerate().skip(1) {
            *search = Search::<V>::new(simd, self, start + vector * V::LANES, lanes.end);
        }
        for step in 1..STEPS {
            if step >= USUAL_STEPS {
                let mut is_open = searches[0].is_open();
                for search in &searches[1..] {
                    is_open = is_open | search.is_open();
                }
                if V::bits(is_open) == 0 {
                    break;
                }
            }
            for search in &mut searches {
                search.narrow(search.low + search.high);
            }
        }
        let mut sure = 0;
        for (vector, search) in searches.iter().enumerate() {
            let (at, s) = (start + vector * V::LANES, (search.low + search.high) * 0.5);
            let eased = bezier(V::load(simd, &self.y1[at..]), V::load(simd, &self.y2[at..]), s);
            let (t, is_sure) = (V::load(simd, &self.t[at..]), search.is_sure(s));
            V::pick(is_sure, eased, t).store(&mut self.t[at..]);
            sure |= V::bits(is_sure) << at;
        }
        !sure & (u64::MAX >> (Self::LANES - N * V::LANES)) << start
    }
}

/// Far more than two ways to compute a curve's x can differ by. With `s` from 0 to 1 and handles whose
/// magnitudes sum to 16 at most, no term exceeds 150, so a few dozen roundings stay below 1e-12.
const MARGIN: f64 = 1e-11;

/// A vector of bisections, each taking the turns that [`ease`] takes for a third of the work.
///
/// The midpoints depend only on which way each step turns, not on the x that decided it. So x is taken
/// from an expanded polynomial, which rounds differently, and a step turns only when x misses by [`MARGIN`]
/// more than the tolerance: then [`ease`] turns the same way. Otherwise the lane stops, by moving both
/// of its bounds to the midpoint, where they stay.
#[derive(Clone, Copy)]
struct Search<V: Number> {
    /// The coefficients of x - t in the powers of 2s, which is the sum of the bounds.
    polynomial: [V; 4],
    low: V,
    high: V,
    /// Whether the key is as the margin assumes.
    is_tame: V::Mask,
}

impl<V: Number> Search<V> {
    /// The lanes from `start` on, after their first step. Those from `end` on get a search that ends at once.
    #[inline(always)]
    fn new<S: Simd>(simd: S, batch: &Batch, start: usize, end: usize) -> Self
    where
        V: Vector<S>,
    {
        let (x1, x2) = (V::load(simd, &batch.x1[start..]), V::load(simd, &batch.x2[start..]));
        let (first, second, zero) = (x1 * 3.0, x2 * 3.0, x1.constant(0.0));
        let t = V::pick(
            first_lanes::<S, V>(simd, end - start.min(end)),
            V::load(simd, &batch.t[start..]),
            zero,
        );
        let mut search = Self {
            polynomial: [
                -t,
                first * 0.5,
                (second - first - first) * 0.25,
                (first - second + 1.0) * 0.125,
            ],
            low: zero,
            high: zero + 1.0,
            is_tame: (x1.magnitude() + x2.magnitude()).is_under(16.0)
                & t.is_over(0.0)
                & t.is_under(1.0),
        };
        search.narrow(t + t);
        search
    }

    /// About how far x is from t, at half of `sum`.
    #[inline(always)]
    fn miss<S: Simd>(&self, sum: V) -> V
    where
        V: Vector<S>,
    {
        let [constant, linear, square, cube] = self.polynomial;
        cube.estimate(sum, square).estimate(sum * sum, linear.estimate(sum, constant))
    }

    /// Takes a step that looks at half of `sum`.
    #[inline(always)]
    fn narrow<S: Simd>(&mut self, sum: V)
    where
        V: Vector<S>,
    {
        let (miss, s) = (self.miss(sum), sum * 0.5);
        self.low = V::pick(miss.is_under(TOLERANCE + MARGIN), s, self.low);
        self.high = V::pick(miss.is_over(-TOLERANCE - MARGIN), s, self.high);
    }

    #[inline(always)]
    fn is_open(&self) -> V::Mask {
        self.low.is_below(self.high)
    }

    /// Whether [`ease`] is certain to end at the same `s`. The search can only go wrong by stopping at a miss between
    /// the tolerance and twice the margin more.
    #[inline(always)]
    fn is_sure<S: Simd>(&self, s: V) -> V::Mask
    where
        V: Vector<S>,
    {
        (self.miss(s + s).magnitude() - TOLERANCE).magnitude().is_over(2.0 * MARGIN) & self.is_tame
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{Batch, TOLERANCE, bezier, ease};
    use crate::simd::InstructionSet;

    fn assert_every_path_agrees(keys: &[([f64; 4], f64)]) {
        let bits = |x: f64| if x.is_nan() { None } else { Some(x.to_bits()) };
        for set in InstructionSet::supported() {
            set.force();
            let mut batch = Batch::new();
            for keys in keys.chunks(Batch::LANES) {
                for (lane, &([x1, y1, x2, y2], t)) in keys.iter().enumerate() {
                    (batch.x1[lane], batch.y1[lane], batch.x2[lane], batch.y2[lane]) =
                        (x1, y1, x2, y2);
                    batch.t[lane] = t;
                }
                batch.solve(keys.len());
                for (&(handles, t), &eased) in keys.iter().zip(&batch.t) {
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
