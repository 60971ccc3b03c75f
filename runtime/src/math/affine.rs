//! 2D affine matrices.

use std::ops::Mul;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x2, f64x8, mask64x8};

use super::{TO_DEGREES, TO_RADIANS, between, narrow, narrow_row, widen, wrap_degrees};
use crate::js;
use crate::simd::{Number, vectorize};

/// A 2D affine transform. It maps `(u, v)` to `(a·u + b·v + x, c·u + d·v + y)`.
#[derive(Clone, Copy, Debug, PartialEq)]
// Stored column by column, so that a point's two coordinates are computed in one vector register.
#[repr(C)]
pub struct Affine {
    /// The x of the x axis.
    pub a: f64,
    /// The y of the x axis.
    pub c: f64,
    /// The x of the y axis.
    pub b: f64,
    /// The y of the y axis.
    pub d: f64,
    /// The x of the origin.
    pub x: f64,
    /// The y of the origin.
    pub y: f64,
}

impl Affine {
    /// The transform that changes nothing.
    pub const IDENTITY: Self = Self { a: 1.0, b: 0.0, c: 0.0, d: 1.0, x: 0.0, y: 0.0 };

    /// A shift.
    pub const fn from_translation(x: f64, y: f64) -> Self {
        Self { x, y, ..Self::IDENTITY }
    }

    /// A turn about the origin, in degrees counter-clockwise. It has the same bits on every platform.
    pub fn from_rotation(degrees: f64) -> Self {
        let mut turned = Self::IDENTITY;
        turned.rotate(degrees);
        turned
    }

    /// A scale about the origin. A negative factor mirrors.
    pub const fn from_scale(x: f64, y: f64) -> Self {
        Self { a: x, d: y, ..Self::IDENTITY }
    }

    /// `[a, b, c, d, x, y]`.
    pub fn to_array(self) -> [f64; 6] {
        [self.a, self.b, self.c, self.d, self.x, self.y]
    }

    /// Where the origin goes.
    #[inline]
    pub fn origin(&self) -> [f64; 2] {
        shared!("a bone's position", "ik.two-bone.solve" "ik.one-bone.aim" "physics.state");
        [self.x, self.y]
    }

    /// Transforms a point.
    #[inline]
    pub fn apply(&self, point: [f64; 2]) -> [f64; 2] {
        let [x, y] = self.apply_linear(point);
        [x + self.x, y + self.y]
    }

    /// [`Self::apply`] on four points, x and y in turn.
    #[inline(always)]
    pub(crate) fn apply_to_row<S: Simd>(&self, row: f64x8<S>) -> f64x8<S> {
        let each = |pair| f64x8::block_splat(f64x2::load_array(row.simd, pair));
        let (is_x, swapped) =
            (mask64x8::from_bitmask(row.simd, 0x55), row.slide_within_blocks::<1>(row));
        let (us, vs) = (f64x8::pick(is_x, row, swapped), f64x8::pick(is_x, swapped, row));
        us * each(self.x_axis()) + vs * each([self.b, self.d]) + each(self.origin())
    }

    /// The opposite transform. A matrix that has none is treated as if its determinant were 1e-9.
    #[inline]
    pub fn inverse(&self) -> Self {
        rule!("constraint.singular", if self.determinant() == 0.0);
        shared!("`inverse`", "constraint.sync" "ik.one-bone.aim");
        let determinant = js::or(self.determinant(), 1e-9);
        let [a, b, c, d] = [self.d, -self.b, -self.c, self.a].map(|value| value / determinant);
        Self { a, b, c, d, x: -(a * self.x + b * self.y), y: -(c * self.x + d * self.y) }
    }

    /// The point that this takes to `point`, unless there is no single finite one.
    pub(crate) fn unapply(&self, point: [f64; 2]) -> Option<[f64; 2]> {
        let ([u, v], determinant) = (between(self.origin(), point), self.determinant());
        let point = [self.d * u - self.b * v, self.a * v - self.c * u].map(|it| it / determinant);
        point.iter().all(|part| part.is_finite()).then_some(point)
    }

    /// Transforms vertices in place.
    pub(crate) fn apply_each(&self, vertices: &mut [[f32; 2]]) {
        let (matrix, (rows, rest)) = (*self, vertices.as_chunks_mut());
        vectorize!(simd => for row in rows {
            matrix.apply_to_vertices(simd, row);
        });
        rest.iter_mut().for_each(|vertex| *vertex = narrow(self.apply(widen(*vertex))));
    }

    /// [`Self::apply`] on four vertices in place.
    #[inline(always)]
    pub(crate) fn apply_to_vertices<S: Simd>(&self, simd: S, vertices: &mut [[f32; 2]; 4]) {
        let (first, second) = f32x8::from_slice(simd, vertices.as_flattened()).widen();
        *vertices = narrow_row(self.apply_to_row(first.combine(second)));
    }

    /// The direction of the x axis, in degrees counter-clockwise.
    #[inline(always)]
    pub fn rotation(&self) -> f64 {
        shared!("`angle`", "ik.two-bone.solve" "path.rotate.tangent" "transform.world.rotate" "constraint.sync");
        js::atan2(self.c, self.a) * TO_DEGREES
    }

    /// The length of the x axis.
    #[inline]
    pub fn scale_x(&self) -> f64 {
        shared!("`lengthX`", "ik.two-bone.solve" "transform.world.scale" "bone.inherit.no-scale" "path.spacing");
        js::hypot(self.a, self.c)
    }

    /// The length of the y axis.
    #[inline]
    pub fn scale_y(&self) -> f64 {
        shared!("`lengthY`", "transform.world.scale" "bone.inherit.no-scale" "bone.inherit.no-rotation" "constraint.sync");
        js::hypot(self.b, self.d)
    }

    /// Transforms a direction.
    #[inline(always)]
    pub(crate) fn apply_linear(&self, [u, v]: [f64; 2]) -> [f64; 2] {
        [u * self.a + v * self.b, u * self.c + v * self.d]
    }

    #[inline]
    pub(crate) fn determinant(&self) -> f64 {
        shared!("`det`", "ik.one-bone.aim" "ik.two-bone.reflection" "constraint.sync" "particles.space.local");
        self.a * self.d - self.b * self.c
    }

    /// How many degrees the axes are from a right angle.
    #[inline(always)]
    pub(crate) fn shear(&self) -> f64 {
        self.shear_from(js::atan2(self.c, self.a))
    }

    #[inline(always)]
    fn shear_from(&self, x_angle: f64) -> f64 {
        shared!("`skew`", "transform.world.shear" "transform.world.relative" "transform.map.world");
        wrap_degrees((js::atan2(self.d, self.b) - x_angle) * TO_DEGREES - 90.0)
    }

    /// Turns the y axis to the [shear](Self::shear) that `change` makes of the present one.
    #[inline(always)]
    pub(crate) fn change_shear(&mut self, change: impl FnOnce(f64) -> f64) {
        let (x_angle, length) = (js::atan2(self.c, self.a), self.scale_y());
        let degrees = change(self.shear_from(x_angle));
        shared!("`setSkew`", "transform.world.shear" "transform.world.relative" "transform.map.world");
        let (sin, cos) = js::sin_cos(x_angle + (90.0 + degrees) * TO_RADIANS);
        self.b = cos * length;
        self.d = sin * length;
    }

    /// Turns both axes about the origin.
    #[inline(always)]
    pub(crate) fn rotate(&mut self, degrees: f64) {
        let radians = degrees * TO_RADIANS;
        if radians != 0.0 {
            self.rotate_by(js::sin_cos(radians));
        }
    }

    #[inline(always)]
    pub(crate) fn rotate_by(&mut self, (sin, cos): (f64, f64)) {
        shared!("`turn`", "path.rotate.tangent" "physics.rotate" "transform.world.rotate");
        let turn = |x: f64, y: f64| (cos * x - sin * y, sin * x + cos * y);
        (self.a, self.c) = turn(self.a, self.c);
        (self.b, self.d) = turn(self.b, self.d);
    }

    #[inline(always)]
    pub(crate) fn x_axis(&self) -> [f64; 2] {
        [self.a, self.c]
    }

    #[inline]
    pub(crate) fn stretch_x(&mut self, factor: f64) {
        shared!("`stretchX`", "ik.one-bone.stretch" "transform.world.scale" "physics.scale" "path.rotate.chain-scale");
        self.a *= factor;
        self.c *= factor;
    }

    #[inline]
    pub(crate) fn stretch_y(&mut self, factor: f64) {
        shared!("`stretchY`", "transform.world.scale" "ik.one-bone.volume" "ik.two-bone.stretch" "bone.inherit.no-rotation");
        self.b *= factor;
        self.d *= factor;
    }
}

/// `parent * child` applies `child` first.
impl Mul for Affine {
    type Output = Self;

    #[inline]
    fn mul(self, child: Self) -> Self {
        let [a, c] = self.apply_linear([child.a, child.c]);
        let [b, d] = self.apply_linear([child.b, child.d]);
        let [x, y] = self.apply([child.x, child.y]);
        Self { a, b, c, d, x, y }
    }
}
