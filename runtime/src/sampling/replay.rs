//! The bisection of [`ease`](super::curve::ease) for a vector of keys, without evaluating the curve at each step.
//!
//! Where the bisection ends depends only on which way each step turns. So Newton's method finds the root first, the turns
//! are read off its binary digits, and only the midpoints are computed, with the bisection's own roundings. None of the
//! estimates has to be right: the end is [checked](Search::finish), and a key that fails is left to the plain version.

use fearless_simd::Simd;

use super::curve::TOLERANCE;
use crate::simd::{Number, Vector};

/// The most halvings that are replayed. An ordinary curve's x rises at most 3 times as fast as its parameter, so these
/// always lead to within the tolerance.
const DIGITS: u32 = 21;
/// Adding this rounds a fraction to [`DIGITS`] binary digits, and leaves them in the low bits.
const ROUNDER: f64 = (1u64 << (52 - DIGITS)) as f64;
const LAST_DIGIT: f64 = 1.0 / (1 << DIGITS) as f64;
const EXPONENT: u64 = f64::INFINITY.to_bits();

/// Far more than two ways to compute a curve's x can differ by. With a parameter from 0 to 1 and handles whose
/// magnitudes sum to 16 at most, no term exceeds 150, so a few dozen roundings stay below 1e-12.
const MARGIN: f64 = 1e-11;

/// One more step of Newton's from a miss of this size is close enough, and so many steps reach it on nearly any curve.
const NEAR: f64 = 3e-5;
const NEWTON_STEPS: usize = 12;

/// For each key, the parameter at which the bisection ends, and whether that is certain. A key is `[x1, x2, t]`.
///
/// Each stage is a long chain of dependent operations, so `N` vectors go through it side by side.
#[inline(always)]
pub(super) fn ends<S: Simd, V: Vector<S>, const N: usize>(keys: [[V; 3]; N]) -> [(V, V::Mask); N] {
    let mut searches = [Search::new(keys[0]); N];
    for vector in 1..N {
        searches[vector] = Search::new(keys[vector]);
    }
    for _ in 0..NEWTON_STEPS {
        let mut is_far = searches[0].approach();
        for search in &mut searches[1..] {
            is_far = is_far | search.approach();
        }
        if V::bits(is_far) == 0 {
            break;
        }
    }
    let mut replays = [searches[0].plan(); N];
    for vector in 1..N {
        replays[vector] = searches[vector].plan();
    }
    // After its last digit a fraction turns back once and never again, so its end stays behind as the bound.
    for _ in 0..DIGITS + 1 {
        for replay in &mut replays {
            replay.halve();
        }
    }
    let mut ends = [searches[0].finish(&replays[0]); N];
    for vector in 1..N {
        ends[vector] = searches[vector].finish(&replays[vector]);
    }
    ends
}

#[derive(Clone, Copy)]
struct Search<V: Number> {
    /// The coefficients of x - t, from the constant one up.
    polynomial: [V; 4],
    t: V,
    /// How far x is from t at the bisection's first step, which looks at t itself.
    first_miss: V,
    /// The estimate of the root, and one over the slope near it.
    root: V,
    flatness: V,
    /// Whether the handles are as [`MARGIN`] assumes, and x never turns back while it is between 0 and 1.
    is_tame: V::Mask,
}

/// The halvings after the first step, which go from `t` towards 0 or 1.
#[derive(Clone, Copy)]
struct Replay<V: Number> {
    /// The last midpoint, and the other bound. Each step doubles both, which rounds alike and leaves less to wait for.
    point: V,
    bound: V,
    /// From the sign bit down, whether each step turns the other way than the one before.
    reversals: V,
    /// How far the end is from each of the bounds that it was the middle of.
    radius: V,
    is_valid: V::Mask,
}

impl<V: Number> Search<V> {
    #[inline(always)]
    fn new<S: Simd>([x1, x2, t]: [V; 3]) -> Self
    where
        V: Vector<S>,
    {
        let (first, second) = (x1 * 3.0, x2 * 3.0);
        let is_tame = (x1.magnitude() + x2.magnitude()).is_under(16.0)
            & x1.is_under(1.0_f64.next_up())
            & x2.is_over(-f64::MIN_POSITIVE)
            & t.is_over(-f64::MIN_POSITIVE)
            & t.is_under(1.0);
        let polynomial = [-t, first, second - first - first, first - second + 1.0];
        let search = Self { polynomial, t, first_miss: t, root: t, flatness: t, is_tame };
        Self { first_miss: search.miss(t), ..search }
    }

    /// About how far x is from t at the parameter `s`.
    #[inline(always)]
    fn miss<S: Simd>(&self, s: V) -> V
    where
        V: Vector<S>,
    {
        let [constant, linear, square, cube] = self.polynomial;
        cube.estimate(s, square).estimate(s, linear).estimate(s, constant)
    }

    #[inline(always)]
    fn ends_at_once(&self) -> V::Mask {
        self.first_miss.magnitude().is_under(TOLERANCE - MARGIN)
    }

    /// Takes a step of Newton's, and tells whether it takes another.
    #[inline(always)]
    fn approach<S: Simd>(&mut self) -> V::Mask
    where
        V: Vector<S>,
    {
        let (s, [_, linear, square, cube]) = (self.root, self.polynomial);
        let inner = cube.estimate(s, square);
        let slope = cube.estimate(s, inner).estimate(s, inner.estimate(s, linear));
        let miss = self.miss(s);
        self.flatness = s.constant(1.0) / slope;
        self.root = (-miss).estimate(self.flatness, s).within_unit();
        (miss * self.flatness).magnitude().is_over(NEAR)
            & self.first_miss.magnitude().is_over(TOLERANCE)
    }

    /// The bisection ends at the shortest binary fraction of its way that is within the tolerance of the root.
    #[inline(always)]
    fn plan<S: Simd>(&self) -> Replay<V>
    where
        V: Vector<S>,
    {
        let t = self.t;
        let goal = V::pick(self.first_miss.has_sign_bit(), t.constant(1.0), t.constant(0.0));
        let scale = t.constant(1.0) / (goal - t);
        let middle = (self.root - t).estimate(scale, t.constant(-LAST_DIGIT / 2.0));
        let slack = (self.flatness * TOLERANCE * scale).magnitude();
        let (least, most) = (middle - slack + ROUNDER, middle + slack + ROUNDER);
        // That fraction has the digits of `most`, down to the first in which the two differ.
        let differing = least.flip_bits(most).flip_bits(t.constant(ROUNDER)) - ROUNDER;
        let last = differing.keep_bits(EXPONENT);
        let digits = most.common_bits(t.constant(ROUNDER + 1.0) - last).shift_bits(63 - DIGITS);
        Replay {
            point: goal,
            bound: t,
            reversals: digits.flip_bits(digits.shift_bits(1)),
            radius: last * (goal - t).magnitude(),
            is_valid: least.is_over(ROUNDER) & most.is_under(ROUNDER + 1.0),
        }
    }

    /// The end is certain if it is within the tolerance and the two bounds around it are not. Every earlier midpoint
    /// lies beyond one of those, and so misses by more on the same side.
    #[inline(always)]
    fn finish<S: Simd>(&self, replay: &Replay<V>) -> (V, V::Mask)
    where
        V: Vector<S>,
    {
        let (end, t) = (replay.bound * (LAST_DIGIT / 2.0), self.t);
        let is_right = self.miss(end).magnitude().is_under(TOLERANCE - MARGIN)
            & self.miss(end - replay.radius).is_under(-TOLERANCE - MARGIN)
            & self.miss(end + replay.radius).is_over(TOLERANCE + MARGIN)
            & (t - 0.5).magnitude().is_under(0.5 - 2.0 * TOLERANCE)
            & replay.is_valid;
        (V::pick(self.ends_at_once(), t, end), (self.ends_at_once() | is_right) & self.is_tame)
    }
}

impl<V: Number> Replay<V> {
    #[inline(always)]
    fn halve(&mut self) {
        let middle = self.point + self.bound;
        self.bound = V::pick(self.reversals.has_sign_bit(), self.point, self.bound) * 2.0;
        (self.point, self.reversals) = (middle, self.reversals.shift_bits(1));
    }
}
