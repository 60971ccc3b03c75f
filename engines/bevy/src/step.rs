//! Starts players and advances them.

use std::sync::Arc;

use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;

use crate::events::Sender;
use crate::{OpenBoneAsset, OpenBonePlayer, OpenBoneReady};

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
                let is_resumed = player.start(asset);
                ready.send(OpenBoneReady { entity, is_resumed });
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
