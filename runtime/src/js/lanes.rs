//! `Math` functions of several arguments at once.
//!
//! Vectors take the formulas for ordinary arguments, which have no branches. The plain function redoes any other.

use fearless_simd::{Simd, f64x4, f64x8};

use super::{atan, atan2, hypot, math, sin_cos, trig};
use crate::hooks::PROBED;
use crate::simd::{Vector, set_bits, vectorize};

/// The most doubles in a vector.
pub(crate) const LANES: usize = 8;

/// [`sin_cos`] of the first `count` angles. Each list must reach a multiple of [`LANES`].
pub(crate) fn sin_cos_each(count: usize, angles: &[f64], sines: &mut [f64], cosines: &mut [f64]) {
    let results = sines.as_chunks_mut().0.iter_mut().zip(cosines.as_chunks_mut().0);
    vectorize!(simd => for ((count, angles), (sines, cosines)) in rows(count, angles).zip(results) {
        if count > LANES / 2 {
            sin_cos_row::<_, f64x8<_>>(simd, count, angles, sines, cosines);
        } else {
            sin_cos_row::<_, f64x4<_>>(simd, count, angles, sines, cosines);
        }
    });
}

type Row = [f64; LANES];

/// The rows that hold the first `count` numbers, each with how many of those it has.
#[inline(always)]
fn rows(count: usize, numbers: &[f64]) -> impl Iterator<Item = (usize, &Row)> {
    let counts = (0..count.div_ceil(LANES)).map(move |row| (count - row * LANES).min(LANES));
    counts.zip(numbers.as_chunks().0)
}

#[inline(always)]
fn sin_cos_row<S: Simd, V: Vector<S>>(
    simd: S,
    count: usize,
    angles: &Row,
    sines: &mut Row,
    cosines: &mut Row,
) {
    let (sin, cos) = sin_cos_of(simd, count, V::load(simd, angles));
    sin.store(sines);
    cos.store(cosines);
}

/// [`sin_cos`] of the first `count` lanes, for a kernel that has the angles in a vector.
#[inline(always)]
pub(crate) fn sin_cos_of<S: Simd, V: Vector<S>>(simd: S, count: usize, angles: V) -> (V, V) {
    let ((sin, cos), is_ordinary) = trig::ordinary(angles);
    let ordinary = if PROBED { 0 } else { V::bits(is_ordinary) };
    if !ordinary & ((1 << count) - 1) == 0 {
        return (sin, cos);
    }
    let [mut given, mut sines, mut cosines] = [[0.0; LANES]; 3];
    angles.store(&mut given);
    sin.store(&mut sines);
    cos.store(&mut cosines);
    redo(count, ordinary, |lane| (sines[lane], cosines[lane]) = sin_cos(given[lane]));
    (V::load(simd, &sines), V::load(simd, &cosines))
}

/// The [`hypot`] of `N` vectors for each of up to [`LANES`] tasks.
#[inline(always)]
pub(crate) fn lengths<const N: usize>(
    tasks: impl ExactSizeIterator<Item = [[f64; 2]; N]>,
) -> [[f64; N]; LANES] {
    measure::<false, N>(tasks)
}

/// Likewise their [`atan2`]. The vectors are given as x and y.
#[inline(always)]
pub(crate) fn angles<const N: usize>(
    tasks: impl ExactSizeIterator<Item = [[f64; 2]; N]>,
) -> [[f64; N]; LANES] {
    measure::<true, N>(tasks)
}

#[inline(always)]
fn measure<const IS_ANGLE: bool, const N: usize>(
    tasks: impl ExactSizeIterator<Item = [[f64; 2]; N]>,
) -> [[f64; N]; LANES] {
    let (count, mut results) = (tasks.len(), [[0.0; N]; LANES]);
    debug_assert!(count <= LANES);
    if count * N <= 2 || PROBED {
        for (results, vectors) in results.iter_mut().zip(tasks) {
            for (result, [x, y]) in results.iter_mut().zip(vectors) {
                *result = measure_one::<IS_ANGLE>(x, y);
            }
        }
    } else {
        let [mut xs, mut ys] = [[[1.0; N]; LANES]; 2];
        for (task, vectors) in (0..LANES).zip(tasks) {
            for (index, [x, y]) in vectors.into_iter().enumerate() {
                (xs[task][index], ys[task][index]) = (x, y);
            }
        }
        let parts = [xs.as_flattened(), ys.as_flattened()];
        measure_many::<IS_ANGLE>(count * N, parts, results.as_flattened_mut());
    }
    results
}

#[inline(always)]
fn measure_one<const IS_ANGLE: bool>(x: f64, y: f64) -> f64 {
    if IS_ANGLE { atan2(y, x) } else { hypot(x, y) }
}

/// Each list must reach a multiple of [`LANES`].
#[inline(never)]
fn measure_many<const IS_ANGLE: bool>(count: usize, [xs, ys]: [&[f64]; 2], results: &mut [f64]) {
    let others = ys.as_chunks::<LANES>().0.iter().zip(results.as_chunks_mut().0);
    vectorize!(simd => for ((count, xs), (ys, results)) in rows(count, xs).zip(others) {
        if count > LANES / 2 {
            measure_row::<_, _, IS_ANGLE>(count, [f64x8::load(simd, xs), f64x8::load(simd, ys)], results);
        } else {
            measure_row::<_, _, IS_ANGLE>(count, [f64x4::load(simd, xs), f64x4::load(simd, ys)], results);
        }
    });
}

/// [`lengths`] for a kernel that has the xs and the ys in vectors.
#[inline(always)]
pub(crate) fn lengths_of<S: Simd>(vectors: [f64x8<S>; 2], results: &mut Row) {
    measure_row::<S, _, false>(LANES, vectors, results);
}

#[inline(always)]
fn measure_row<S: Simd, V: Vector<S>, const IS_ANGLE: bool>(
    count: usize,
    [x, y]: [V; 2],
    results: &mut Row,
) {
    let (result, is_ordinary) =
        if IS_ANGLE { atan::ordinary(y, x) } else { math::ordinary_hypot(x, y) };
    result.store(results);
    let ordinary = if PROBED { 0 } else { V::bits(is_ordinary) };
    redo(count, ordinary, move |at| results[at] = measure_one::<IS_ANGLE>(x[at], y[at]));
}

/// Calls `plain` with each of the first `count` lanes that has no bit in `ordinary`.
#[inline(always)]
fn redo(count: usize, ordinary: u64, plain: impl FnMut(usize)) {
    #[cold]
    #[inline(never)]
    fn each(lanes: u64, plain: impl FnMut(usize)) {
        set_bits(lanes).for_each(plain);
    }
    let lanes = !ordinary & ((1 << count) - 1);
    if lanes != 0 {
        each(lanes, plain);
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::FRAC_PI_4;

    use super::*;
    use crate::simd::InstructionSet;

    const ODD: [f64; 14] = [
        0.0,
        -0.0,
        0.7,
        f64::NAN,
        5e-324,
        -2.5,
        f64::INFINITY,
        f64::NEG_INFINITY,
        1e300,
        1e-9,
        -1e7,
        4.0,
        f64::MIN,
        1e16,
    ];

    fn bits(x: f64) -> Option<u64> {
        (!x.is_nan()).then(|| x.to_bits())
    }

    fn assert_every_path_agrees(angles: &[f64]) {
        let mut padded = angles.to_vec();
        padded.resize(angles.len().next_multiple_of(LANES), f64::NAN);
        for set in InstructionSet::supported() {
            set.force();
            let (mut sines, mut cosines) = (vec![9.0; padded.len()], vec![9.0; padded.len()]);
            sin_cos_each(angles.len(), &padded, &mut sines, &mut cosines);
            for (at, &angle) in angles.iter().enumerate() {
                let (sin, cos) = sin_cos(angle);
                let (got, expected) = ([sines[at], cosines[at]].map(bits), [sin, cos].map(bits));
                assert_eq!(got, expected, "{angle:e} on {set:?}");
            }
        }
    }

    #[test]
    fn sines_agree_on_every_tenth_of_a_degree() {
        let angles: Vec<f64> =
            (-10_000..10_000).map(|tenths| (f64::from(tenths) / 10.0).to_radians()).collect();
        assert_every_path_agrees(&angles);
    }

    #[test]
    fn sines_agree_at_every_distance_from_the_multiples_of_45_degrees() {
        let mut angles = Vec::new();
        for eighth in (0..80).chain([1_000, 32_767, 32_768, 40_001, 1 << 21]) {
            let centre = f64::from(eighth) * FRAC_PI_4;
            for step in 0..240 {
                let distance = (-f64::from(step) / 4.0).exp2();
                angles.extend([centre + distance, distance - centre]);
            }
        }
        assert_every_path_agrees(&angles);
    }

    #[test]
    fn sines_agree_for_any_count_and_any_magnitude() {
        let angles: Vec<f64> = ODD.into_iter().cycle().take(30).collect();
        for count in 0..=angles.len() {
            assert_every_path_agrees(&angles[..count]);
        }
    }

    #[test]
    fn lengths_and_angles_agree_in_every_direction_and_for_any_count() {
        let round = (0..720).map(|step| sin_cos(f64::from(step) / 100.0)).map(|(y, x)| [x, y]);
        let edges = [0.4375, 0.6875, 1.1875, 2.4375, 60_f64.exp2()];
        let edges = edges.into_iter().flat_map(|y| [[1.0, y.next_down()], [-1.0, y]]);
        let odd = ODD.into_iter().flat_map(|x| ODD.map(|y| [x, y]));
        let vectors: Vec<_> = round.chain(edges).chain(odd).collect();
        for set in InstructionSet::supported() {
            set.force();
            let tasks = vectors.as_chunks::<3>().0;
            for some in (1..=LANES).flat_map(|count| tasks.chunks(count)) {
                assert_measures_agree(some);
            }
            for some in (1..=LANES).flat_map(|count| vectors.as_chunks::<1>().0.chunks(count)) {
                assert_measures_agree(some);
            }
        }
    }

    fn assert_measures_agree<const N: usize>(tasks: &[[[f64; 2]; N]]) {
        let (lengths, angles) = (lengths(tasks.iter().copied()), angles(tasks.iter().copied()));
        for (at, &[x, y]) in tasks.as_flattened().iter().enumerate() {
            let got = [lengths.as_flattened()[at], angles.as_flattened()[at]].map(bits);
            let set = InstructionSet::current();
            assert_eq!(got, [hypot(x, y), atan2(y, x)].map(bits), "{x}, {y} on {set:?}");
        }
    }
}
