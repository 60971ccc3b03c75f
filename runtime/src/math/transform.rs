//! A bone's local pose, and the way from it to a world matrix and back.

use std::ops::{Index, IndexMut};

use super::{Affine, TO_DEGREES, TO_RADIANS, wrap_degrees};
use crate::js;

/// A bone's pose in its parent's space. Angles are in degrees, counter-clockwise.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Transform {
    /// The position along the parent's x axis.
    pub x: f64,
    /// The position along the parent's y axis.
    pub y: f64,
    /// Turns both axes.
    pub rotation: f64,
    /// The length of the x axis.
    pub scale_x: f64,
    /// The length of the y axis.
    pub scale_y: f64,
    /// Turns the x axis alone.
    pub shear_x: f64,
    /// Turns the y axis alone.
    pub shear_y: f64,
}

/// One field of a [`Transform`], which it indexes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "the fields of `Transform` say it")]
pub enum BoneProperty {
    X,
    Y,
    Rotation,
    ScaleX,
    ScaleY,
    ShearX,
    ShearY,
}

impl BoneProperty {
    /// The format's words for them, in order.
    pub const NAMES: [&str; 7] = ["x", "y", "rotation", "scaleX", "scaleY", "shearX", "shearY"];

    pub(crate) const WORDS: &[(&str, Self)] = &[
        Self::X.word(),
        Self::Y.word(),
        Self::Rotation.word(),
        Self::ScaleX.word(),
        Self::ScaleY.word(),
        Self::ShearX.word(),
        Self::ShearY.word(),
    ];

    const fn word(self) -> (&'static str, Self) {
        (Self::NAMES[self as usize], self)
    }
}

// A `match` would become a jump that the processor mispredicts at nearly every timeline.
impl Index<BoneProperty> for Transform {
    type Output = f64;

    #[inline]
    fn index(&self, property: BoneProperty) -> &f64 {
        &bytemuck::must_cast_ref::<Self, [f64; 7]>(self)[property as usize]
    }
}

impl IndexMut<BoneProperty> for Transform {
    #[inline]
    fn index_mut(&mut self, property: BoneProperty) -> &mut f64 {
        &mut bytemuck::must_cast_mut::<Self, [f64; 7]>(self)[property as usize]
    }
}

/// What a bone takes from its parent besides its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Inherit {
    Normal,
    OnlyTranslation,
    NoRotation,
    NoScale,
}

/// The directions of a bone's x and y axes, with the angles in radians that they were computed from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axes {
    pub angles: [f64; 2],
    /// The cosine and the sine of each angle, which is the order of a matrix's columns.
    pub directions: [[f64; 2]; 2],
}

impl Axes {
    #[inline(always)]
    pub fn new(angles: [f64; 2]) -> Self {
        let (x, y) = (js::sin_cos(angles[0]), js::sin_cos(angles[1]));
        Self::of(angles, [x.0, y.0], [x.1, y.1])
    }

    #[inline(always)]
    pub fn of(angles: [f64; 2], sines: [f64; 2], cosines: [f64; 2]) -> Self {
        Self { angles, directions: [[cosines[0], sines[0]], [cosines[1], sines[1]]] }
    }

    /// Whether these are the axes at `angles`. The sine of -0 is not that of 0, so bits are compared.
    #[inline]
    pub fn are_at(&self, angles: [f64; 2]) -> bool {
        bytemuck::must_cast::<_, u128>(self.angles) == bytemuck::must_cast(angles)
    }
}

impl Transform {
    /// The angles of the x and y axes, in radians.
    #[inline]
    pub(crate) fn angles(&self) -> [f64; 2] {
        [
            (self.rotation + self.shear_x) * TO_RADIANS,
            (self.rotation + 90.0 + self.shear_y) * TO_RADIANS,
        ]
    }

    /// The local matrix. `axes` must be those at [`Self::angles`].
    #[inline]
    pub(crate) fn matrix(&self, axes: &Axes) -> Affine {
        let [[a, c], [b, d]] = axes.directions;
        Affine {
            a: a * self.scale_x,
            c: c * self.scale_x,
            b: b * self.scale_y,
            d: d * self.scale_y,
            x: self.x,
            y: self.y,
        }
    }

    /// Takes the values that put the bone at `world`. Shear x stays; so does all but the position, unless the bone
    /// inherits normally.
    pub(crate) fn solve(&mut self, parent: &Affine, world: &Affine, inherit: Inherit) {
        let local = parent.inverse() * *world;
        rule!("constraint.sync");
        rule!("constraint.sync", if parent.is_turned() || parent.is_scaled());
        rule!("constraint.sync.inherit", if inherit != Inherit::Normal);
        (self.x, self.y) = (local.x, local.y);
        if inherit == Inherit::Normal {
            rule!("constraint.sync", if self.shear_x != 0.0);
            rule!("constraint.sync", if local.is_mirrored());
            rule!("constraint.sync", if local.is_sheared());
            rule!("constraint.sync", if local.is_scaled());
            let rotation = local.rotation() - self.shear_x;
            self.rotation = wrap_degrees(rotation);
            self.scale_x = local.scale_x();
            self.scale_y = local.scale_y();
            self.shear_y = wrap_degrees(js::atan2(local.d, local.b) * TO_DEGREES - 90.0 - rotation);
        }
    }
}

impl Inherit {
    pub const WORDS: &[(&str, Self)] = &[
        ("normal", Self::Normal),
        ("onlyTranslation", Self::OnlyTranslation),
        ("noRotation", Self::NoRotation),
        ("noScale", Self::NoScale),
    ];

    /// The world matrix of a bone, from its parent's and its local one.
    #[inline(always)]
    pub fn compose(self, parent: &Affine, local: Affine) -> Affine {
        let mut world = *parent * local;
        if self != Self::Normal {
            [world.a, world.c, world.b, world.d] =
                self.inherit_partly(parent, local.a, local.c, local.b, local.d);
        }
        world
    }

    /// The axes of a bone that does not inherit normally. They go in and out as plain numbers, which keeps the usual
    /// case in registers.
    #[cold]
    fn inherit_partly(self, parent: &Affine, a: f64, c: f64, b: f64, d: f64) -> [f64; 4] {
        shared!("partial inheritance", "bone.inherit.no-scale" "bone.inherit.no-rotation" "bone.inherit.only-translation");
        let mut local = Affine { a, b, c, d, x: 0.0, y: 0.0 };

        match self {
            Self::NoRotation => {
                local.stretch_x(parent.scale_x());
                local.stretch_y(parent.scale_y());
            }
            Self::NoScale => {
                let width = js::or(parent.scale_x(), 1.0);
                let height = js::or(parent.scale_y(), 1.0);
                let (a, c, b, d) =
                    (parent.a / width, parent.c / width, parent.b / height, parent.d / height);
                local = Affine { a, b, c, d, ..*parent } * local;
            }
            Self::Normal | Self::OnlyTranslation => {}
        }
        [local.a, local.c, local.b, local.d]
    }
}
