//! Angles, matrices, colours and polygons.
//!
//! Every expression here keeps the reference's order of operations. Regrouping a sum or a product changes the last bit.

mod affine;
pub(crate) mod clearance;
mod color;
pub(crate) mod marks;
pub(crate) mod polygon;
mod transform;

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use crate::simd::Number;

pub use affine::Affine;
pub use color::Color;
pub(crate) use transform::{Axes, Inherit};
pub use transform::{BoneProperty, Transform};

/// Radians in a degree.
pub(crate) const TO_RADIANS: f64 = std::f64::consts::PI / 180.0;
/// Degrees in a radian.
pub(crate) const TO_DEGREES: f64 = 180.0 / std::f64::consts::PI;

/// The same angle in (-180, 180].
#[inline]
pub(crate) fn wrap_degrees(degrees: f64) -> f64 {
    rule!("number.wrap", if degrees > 180.0);
    rule!("number.wrap", if degrees <= -180.0);
    rule!("number.wrap", if degrees.abs() > 180.0);
    rule!("number.wrap", if degrees.abs() >= 360.0);
    rule!("number.wrap", if degrees.abs() % 360.0 == 180.0);
    // Within one turn the remainder is the number itself, and `%` is a slow library call.
    shared!("`wrap`", "number.wrap");
    let degrees = if degrees.abs() < 360.0 { degrees } else { degrees % 360.0 };
    if degrees > 180.0 {
        degrees - 360.0
    } else if degrees <= -180.0 {
        degrees + 360.0
    } else {
        degrees
    }
}

#[inline(always)]
pub(crate) fn lerp<T: Number>(from: T, to: T, t: f64) -> T {
    along(from, to - from, t)
}

/// [`lerp`] for a caller that keeps the difference of its ends.
#[inline(always)]
pub(crate) fn along<T: Number>(from: T, rise: T, t: f64) -> T {
    shared!("`lerp`", "timeline.linear" "timeline.bone");
    from + rise * t
}

/// Like [`lerp`], the short way round.
#[inline]
pub(crate) fn lerp_degrees(from: f64, to: f64, t: f64) -> f64 {
    shared!("a mix of two angles", "timeline.bone.rotation" "transform.local" "transform.map.local");
    from + wrap_degrees(to - from) * t
}

/// `value` brought into [0, period). The sum in the middle rounds, so this is not `rem_euclid`.
#[inline]
pub(crate) fn cycle(value: f64, period: f64) -> f64 {
    shared!("`mod`", "timeline.local-time" "path.closed" "sequence.mode");
    shared!("`mod`", "timeline.local-time" "path.closed" "sequence.mode", if !(0.0..period).contains(&value));
    let rest = if value.abs() < period { value } else { value % period };
    let shifted = rest + period;
    // Both differences are exact, and so is a remainder.
    if shifted < period {
        shifted
    } else if shifted - period < period {
        shifted - period
    } else {
        shifted % period
    }
}

/// The whole steps in `count`, forgiving a sum that fell just short of the next one.
#[inline]
pub(crate) fn whole_steps(count: f64) -> f64 {
    shared!("a count of whole steps", "physics.clock" "particles.clock" "sequence.time");
    floor(count + 1e-6)
}

/// [`f64::floor`], which plain x86-64 has no instruction for.
#[inline]
pub(crate) fn floor(value: f64) -> f64 {
    shared!("`floor`", "event.loop" "physics.clock" "particles.clock" "particles.rate");
    if value > 0.0 && value < 1e15 { value as i64 as f64 } else { value.floor() }
}

/// Whether a vector is longer than `length`. Most are so by far, which takes no root to tell.
#[inline]
pub(crate) fn is_longer([x, y]: [f64; 2], length: f64) -> bool {
    shared!("the test for a short step", "physics.rotate" "path.rotate.chain");
    x.abs() + y.abs() > 2.0 * length || crate::js::hypot(x, y) > length
}

/// A point rounded to float32, as every vertex is stored.
#[inline]
pub(crate) fn narrow([x, y]: [f64; 2]) -> [f32; 2] {
    rule!("draw.float32", if f64::from(x as f32) != x || f64::from(y as f32) != y);
    rule!("number.non-finite", degenerate if !(x as f32).is_finite() || !(y as f32).is_finite());
    [x as f32, y as f32]
}

/// [`narrow`] of four points, with x and y in turn.
#[inline(always)]
pub(crate) fn narrow_row<S: Simd>(row: f64x8<S>) -> [[f32; 2]; 4] {
    probed!(row.as_chunks().0.iter().for_each(|&point| _ = narrow(point)));
    let (first, second) = row.split();
    bytemuck::must_cast(first.narrow(second).to_array())
}

#[inline]
pub(crate) fn widen(point: [f32; 2]) -> [f64; 2] {
    rule!("draw.float32");
    point.map(f64::from)
}

/// The way from one point to another.
#[inline]
pub(crate) fn between(from: [f64; 2], to: [f64; 2]) -> [f64; 2] {
    shared!("the step between two points", "ik.two-bone.solve" "ik.one-bone.aim" "physics.rotate" "path.length");
    [to[0] - from[0], to[1] - from[1]]
}

/// `origin` plus `[x, y]` turned by the angle whose sine and cosine are given.
#[inline]
pub(crate) fn place(origin: [f64; 2], (sin, cos): (f64, f64), [x, y]: [f64; 2]) -> [f64; 2] {
    shared!("an attachment's placing", "region.quad" "shape.rect" "particles.spawn");
    [origin[0] + x * cos - y * sin, origin[1] + x * sin + y * cos]
}

/// The 32-bit FNV-1a hash of UTF-16 units.
pub(crate) fn hash_units(units: impl Iterator<Item = u16>) -> u32 {
    units.fold(0x811c_9dc5, |hash, unit| (hash ^ u32::from(unit)).wrapping_mul(0x0100_0193))
}
