//! Cubic Bézier easing: the plain bisection that defines it, and a solver for many keys at once.

use crate::simd;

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
fn bezier(first: f64, second: f64, s: f64) -> f64 {
    3.0 * (1.0 - s) * (1.0 - s) * s * first + 3.0 * (1.0 - s) * s * s * second + s * s * s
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
        // A search is one long chain of dependent operations, so a few lanes take as long as sixteen.
        simd::dispatch(
            #[inline(always)]
            || match count {
                0 => {}
                1..=4 => self.solve_lanes::<4>(count),
                5..=8 => self.solve_lanes::<8>(count),
                9..=16 => self.solve_lanes::<16>(count),
                17..=24 => self.solve_lanes::<24>(count),
                25..=32 => self.solve_lanes::<32>(count),
                33..=40 => self.solve_lanes::<40>(count),
                41..=48 => self.solve_lanes::<48>(count),
                49..=56 => self.solve_lanes::<56>(count),
                _ => self.solve_lanes::<{ Self::LANES }>(count),
            },
        );
    }

    #[inline(always)]
    fn solve_lanes<const N: usize>(&mut self, count: usize) {
        // Lanes beyond `count` are given a search that ends at once.
        self.t[count..N].fill(0.0);
        let found = Search::<N>::new(self).run(&self.t);

        let (mut eased, mut all_sure) = ([0.0; N], true);
        for (lane, eased) in eased.iter_mut().enumerate() {
            *eased = bezier(self.y1[lane], self.y2[lane], found.middle(lane));
            all_sure &= self.is_sure(lane, found.middle(lane));
        }
        if !all_sure {
            for (lane, eased) in eased.iter_mut().enumerate().take(count) {
                if !self.is_sure(lane, found.middle(lane)) {
                    *eased = ease(
                        [self.x1[lane], self.y1[lane], self.x2[lane], self.y2[lane]],
                        self.t[lane],
                    );
                }
            }
        }
        self.t[..N].copy_from_slice(&eased);
    }

    /// Whether [`ease`] is certain to end at the same `s` as a [`Search`] did.
    ///
    /// The search can only go wrong by stopping at a miss between the tolerance and twice the margin
    /// more. All else that this checks is what the margin assumes.
    #[inline(always)]
    fn is_sure(&self, lane: usize, s: f64) -> bool {
        let (x1, x2, t) = (self.x1[lane], self.x2[lane], self.t[lane]);
        let miss = (bezier(x1, x2, s) - t).abs();
        let is_clear = (miss - TOLERANCE).abs() > 2.0 * MARGIN;
        is_clear & (x1.abs() + x2.abs() <= 16.0) & ((t - 0.5).abs() <= 0.5)
    }
}

/// Far more than two ways to compute a curve's x can differ by. With `s` from 0 to 1 and handles whose
/// magnitudes sum to 16 at most, no term exceeds 150, so a few dozen roundings stay below 1e-12.
const MARGIN: f64 = 1e-11;

/// `N` bisections in step, each taking the turns that [`ease`] takes for a third of the work.
///
/// The midpoints depend only on which way each step turns, not on the x that decided it. So x is taken
/// from an expanded polynomial, which rounds differently, and a step turns only when x misses by [`MARGIN`]
/// more than the tolerance: then [`ease`] turns the same way. Otherwise the lane stops, by moving both
/// of its bounds to the midpoint, where they stay.
#[repr(align(64))]
struct Search<const N: usize> {
    /// The coefficients of x in the first three powers of 2s, which is the sum of the bounds.
    polynomial: [[f64; N]; 3],
    /// The values of x between which a lane stops.
    floor: [f64; N],
    ceiling: [f64; N],
}

/// The interval that is left to each lane.
#[repr(align(64))]
struct Bounds<const N: usize> {
    low: [f64; N],
    high: [f64; N],
}

impl<const N: usize> Search<N> {
    #[inline(always)]
    fn new(batch: &Batch) -> Self {
        let mut search = Self { polynomial: [[0.0; N]; 3], floor: [0.0; N], ceiling: [0.0; N] };
        for lane in 0..N {
            let (first, second) = (3.0 * batch.x1[lane], 3.0 * batch.x2[lane]);
            search.polynomial[0][lane] = first / 2.0;
            search.polynomial[1][lane] = (second - first - first) / 4.0;
            search.polynomial[2][lane] = (first - second + 1.0) / 8.0;
            search.floor[lane] = batch.t[lane] - (TOLERANCE + MARGIN);
            search.ceiling[lane] = batch.t[lane] + (TOLERANCE + MARGIN);
        }
        search
    }

    #[inline(always)]
    fn run(&self, start: &[f64]) -> Bounds<N> {
        /// Hardly a batch is done in fewer steps, so until then it does not pay to look.
        const USUAL_STEPS: usize = 18;
        // Steps go back and forth between two copies. Updating one in place compiles to masked
        // stores, which take three times as long on AMD processors.
        let [mut even, mut odd] = [Bounds::WHOLE; 2];
        for (lane, &s) in start[..N].iter().enumerate() {
            (odd.low[lane], odd.high[lane]) = self.narrow(lane, s + s, 0.0, 1.0);
        }
        self.step(&odd, &mut even);
        for pair in 1..STEPS / 2 {
            if 2 * pair >= USUAL_STEPS && even.all_stopped() {
                break;
            }
            self.step(&even, &mut odd);
            self.step(&odd, &mut even);
        }
        even
    }

    #[inline(always)]
    fn step(&self, from: &Bounds<N>, to: &mut Bounds<N>) {
        for lane in 0..N {
            (to.low[lane], to.high[lane]) = self.narrow(
                lane,
                from.low[lane] + from.high[lane],
                from.low[lane],
                from.high[lane],
            );
        }
    }

    /// A lane's bounds after a look at half of `sum`.
    #[inline(always)]
    fn narrow(&self, lane: usize, sum: f64, low: f64, high: f64) -> (f64, f64) {
        let [linear, square, cube] = &self.polynomial;
        let (floor, ceiling, s) = (self.floor[lane], self.ceiling[lane], sum / 2.0);
        let (is_low, is_high) = if N <= 8 {
            // Few lanes wait on each result, so more operations in a shorter chain are faster.
            let bend = (cube[lane] * sum + square[lane]) * (sum * sum);
            let line = linear[lane] * sum;
            (bend < ceiling - line, bend > floor - line)
        } else {
            let x = ((cube[lane] * sum + square[lane]) * sum + linear[lane]) * sum;
            (x < ceiling, x > floor)
        };
        (if is_low { s } else { low }, if is_high { s } else { high })
    }
}

impl<const N: usize> Bounds<N> {
    const WHOLE: Self = Self { low: [0.0; N], high: [1.0; N] };

    #[inline(always)]
    fn middle(&self, lane: usize) -> f64 {
        (self.low[lane] + self.high[lane]) / 2.0
    }

    #[inline(always)]
    fn all_stopped(&self) -> bool {
        (0..N).fold(0, |any, lane| any | (self.low[lane].to_bits() ^ self.high[lane].to_bits()))
            == 0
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
