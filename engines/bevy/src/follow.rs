//! Keeps entities on bones.

use bevy::prelude::*;

use crate::OpenBonePlayer;
use crate::player::determinant;

/// Keeps this entity on a bone of its parent, which is an [`OpenBonePlayer`].
///
/// It sets the [`Transform`] in each frame, but for the z, which stays yours to sort by. A transform has no shear, so a
/// bone's is lost. For an offset, give this entity a child.
#[derive(Component, Reflect, Clone, Debug)]
#[reflect(Component, Clone, Debug)]
#[require(Transform, Visibility)]
pub struct FollowBone {
    /// The bone's name or id.
    pub bone: String,
    /// Whether it takes the bone's rotation and scale too.
    pub turns: bool,
}

impl FollowBone {
    /// Moves, turns and scales with the bone.
    pub fn new(bone: impl Into<String>) -> Self {
        Self { bone: bone.into(), turns: true }
    }

    /// Only moves with the bone, and keeps its own rotation and scale.
    pub fn position(bone: impl Into<String>) -> Self {
        Self { turns: false, ..Self::new(bone) }
    }
}

pub(crate) fn follow(
    mut followers: Query<(Entity, &FollowBone, Option<&ChildOf>, &mut Transform)>,
    mut players: Query<&mut OpenBonePlayer>,
) {
    for (entity, follower, parent, mut transform) in &mut followers {
        let Some(mut player) = parent.and_then(|it| players.get_mut(it.parent()).ok()) else {
            warn_once!("{entity} has a `FollowBone`, but is no child of an `OpenBonePlayer`");
            continue;
        };
        let Some(live) = player.live.as_mut() else { continue };
        let Some(local_from_world) = live.local_from_world() else { continue };
        let bone = match live.instance.bone(&follower.bone) {
            Ok(bone) => local_from_world * bone.world,
            Err(error) => {
                live.warn(format_args!("`FollowBone`: {error}"));
                continue;
            }
        };
        let mut placed = *transform;
        placed.translation = Vec3::new(bone.x as f32, bone.y as f32, placed.translation.z);
        if follower.turns {
            placed.rotation = Quat::from_rotation_z(bone.c.atan2(bone.a) as f32);
            let up = bone.scale_y().copysign(determinant(bone));
            placed.scale = Vec3::new(bone.scale_x() as f32, up as f32, placed.scale.z);
        }
        if placed.is_finite() {
            transform.set_if_neq(placed);
        }
    }
}
