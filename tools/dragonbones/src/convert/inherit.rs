//! OpenBone's inherit modes, and the local transforms that put a bone where DragonBones has it.

use kurbo::{Affine, Vec2};

use super::bones::stretch;
use super::scene::{Origin, Scene};
use super::take::Take;
use crate::model::{Transform, axes, inverse, linear, wrap_degrees};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Inherit {
    Normal,
    NoScale,
    NoRotation,
    OnlyTranslation,
}

impl Inherit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Normal => "normal",
            Self::NoScale => "noScale",
            Self::NoRotation => "noRotation",
            Self::OnlyTranslation => "onlyTranslation",
        }
    }

    /// The modes worth trying for `bone`, the most welcome first.
    ///
    /// That is always `Normal`: under any other, a bone ignores a scale or a flip that a game gives
    /// the whole skeleton. `OnlyTranslation` is the one that still works under a parent of scale 0.
    pub fn candidates(scene: &Scene, bone: usize) -> &'static [Self] {
        let Origin::Posed { node, index } = scene.bones[bone].origin else {
            return &[Self::Normal];
        };
        let armature = scene.nodes[node].armature;
        let source = &armature.bones[index];
        let has_ik = armature.ik.iter().any(|ik| ik.root == index || ik.tip == Some(index));
        match (source.parent, source.inherits.rotation, source.inherits.scale) {
            (Some(_), true, true) if has_ik => &[Self::Normal, Self::OnlyTranslation],
            (None, ..) | (_, true, true) => &[Self::Normal],
            (_, true, false) => &[Self::Normal, Self::NoScale, Self::OnlyTranslation],
            (_, false, true) => &[Self::Normal, Self::NoRotation, Self::OnlyTranslation],
            (_, false, false) => &[Self::Normal, Self::OnlyTranslation],
        }
    }

    /// The bone's axes are `left * local * right`.
    fn factors(self, parent: Affine) -> (Affine, Affine) {
        let [x, y] = axes(parent).map(Vec2::length);
        match self {
            Self::Normal => (linear(parent), Affine::IDENTITY),
            Self::NoScale => {
                let [x, y] = [x, y].map(|length| if length > 1e-3 { 1.0 / length } else { 0.0 });
                (linear(parent) * Affine::scale_non_uniform(x, y), Affine::IDENTITY)
            }
            Self::NoRotation => (Affine::IDENTITY, Affine::scale_non_uniform(x, y)),
            Self::OnlyTranslation => (Affine::IDENTITY, Affine::IDENTITY),
        }
    }
}

/// A bone's local transform at each sample of a take.
pub(super) struct Track {
    pub locals: Vec<Transform>,
    /// The samples at which the parent is so flat that only huge scales, or none, would undo it.
    pub unsound: usize,
}

impl Track {
    /// With `unsolved`, the pose is the one before IK, for OpenBone's own IK to start from.
    pub fn new(scene: &Scene, take: &Take, bone: usize, inherit: Inherit, unsolved: bool) -> Self {
        let mut track = Self { locals: Vec::with_capacity(take.poses.len()), unsound: 0 };
        let mut extra_turn = 0.0;
        for pose in &take.poses {
            let placed = &pose[bone];
            let (parent, world) = if unsolved {
                (placed.unsolved_parent, placed.unsolved)
            } else {
                (scene.bones[bone].parent.map_or(Affine::IDENTITY, |p| pose[p].world), placed.world)
            };
            let (mut local, is_sound) = solve(inherit, parent, world, placed.local);
            track.unsound += usize::from(!is_sound);
            // What is added to the keyed rotation must not wrap, or the keys would spin the bone.
            extra_turn += wrap_degrees(local.rotation - placed.local.rotation - extra_turn);
            local.rotation = placed.local.rotation + extra_turn;
            track.locals.push(local);
        }
        track
    }
}

/// The local transform that gives `world` under `parent`: `keyed` itself as far as that will do.
/// With it comes whether its axes are sound, which they are not if they undo a flattened parent's.
fn solve(inherit: Inherit, parent: Affine, world: Affine, keyed: Transform) -> (Transform, bool) {
    let mut local = keyed;
    let origin = world.translation().to_point();
    if (parent * keyed.position.to_point()).distance(origin) > 1e-4
        && let Some(undo) = inverse(parent)
    {
        local.position = (undo * origin).to_vec2();
    }

    let (left, right) = inherit.factors(parent);
    let found = axes(left * keyed.matrix() * right);
    if found.iter().zip(axes(world)).all(|(found, wanted)| (*found - wanted).length() <= 1e-6) {
        return (local, true);
    }
    let Some((undo_left, undo_right)) = inverse(left).zip(inverse(right)) else {
        return (local, false);
    };
    let is_sound = stretch(undo_left) * stretch(undo_right) < 50.0;
    (with_axes(undo_left * linear(world) * undo_right, local), is_sound)
}

/// `like` with the axes of `matrix`. Of the ways to say them, it takes the one nearest to `like`.
pub(super) fn with_axes(matrix: Affine, like: Transform) -> Transform {
    let [x_axis, y_axis] = axes(matrix);
    let direction = |axis: Vec2| (axis.length() > 1e-12).then(|| axis.atan2().to_degrees());
    let x_sign = like.scale.x.signum();
    let y_rotation = direction(-y_axis.turn_90() * like.scale.y.signum());
    let rotation =
        (direction(x_axis * x_sign).or(y_rotation.map(|y| y - like.skew))).unwrap_or(like.rotation);

    let mut scale = Vec2::new(x_axis.length() * x_sign, y_axis.length() * like.scale.y.signum());
    let mut extra_skew = y_rotation.map_or(0.0, |y| wrap_degrees(y - rotation - like.skew));
    if extra_skew.abs() > 90.0 {
        extra_skew = wrap_degrees(extra_skew + 180.0);
        scale.y = -scale.y;
    }
    Transform { position: like.position, rotation, skew: like.skew + extra_skew, scale }
}
