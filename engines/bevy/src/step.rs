//! Starts players and advances them.

use std::sync::Arc;

use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;

use crate::events::Sender;
use crate::{FollowBone, OpenBoneAsset, OpenBonePlayer, OpenBoneReady};

pub(crate) fn start(
    assets: Res<Assets<OpenBoneAsset>>,
    mut players: Query<(Entity, &mut OpenBonePlayer)>,
    mut ready: Sender<OpenBoneReady>,
) {
    for (entity, mut player) in &mut players {
        match (assets.get(&player.asset), player.live.as_ref()) {
            (None, None) => {}
            (None, Some(_)) => *player.live = None,
            (Some(asset), Some(live)) if Arc::ptr_eq(&asset.art, &live.asset.art) => {}
            (Some(asset), _) => {
                let is_resumed = player.start(entity, asset);
                ready.send(OpenBoneReady { entity, is_resumed });
            }
        }
    }
}

/// What hangs on a player jumps when that starts or teleports, and so does what is put on a bone or given a new parent.
pub(crate) fn spread_teleports(
    attached: Query<Entity, Or<(Changed<FollowBone>, (Changed<ChildOf>, With<OpenBonePlayer>))>>,
    children: Query<&Children>,
    mut players: Query<(Entity, &mut OpenBonePlayer)>,
) {
    let teleporting = players
        .iter()
        .filter_map(|(entity, player)| player.live.as_ref()?.is_teleporting.then_some(entity));
    for top in Vec::from_iter(teleporting.chain(&attached)) {
        for entity in [top].into_iter().chain(children.iter_descendants(top)) {
            if let Ok((_, mut player)) = players.get_mut(entity) {
                player.teleport();
            }
        }
    }
}

pub(crate) fn advance(
    time: Res<Time>,
    transforms: TransformHelper,
    mut players: Query<(Entity, &mut OpenBonePlayer)>,
) {
    players.par_iter_mut().for_each(|(entity, mut player)| {
        let dt = time.delta_secs_f64() * f64::from(player.speed);
        let Some(live) = player.live.as_mut() else { return };
        // The `GlobalTransform` is still that of the last frame, and particles are born where the step finds the entity.
        if let Ok(transform) = transforms.compute_global_transform(entity) {
            live.place(&transform);
        }
        let advanced = live.instance.advance(dt);
        live.check(advanced);
    });
}
