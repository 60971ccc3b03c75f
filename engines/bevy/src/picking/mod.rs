//! A picking backend for players, and the way from Bevy's pointers to their state machines.

mod hit;
mod listeners;

use std::cmp::Reverse;

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::RenderLayers;
use bevy::picking::backend::prelude::*;
use bevy::picking::hover::HoverMap;
use bevy::prelude::*;
use openbone_runtime::Instance;

use crate::OpenBonePlayer;
use crate::stage::Staged;

pub(crate) fn plugin(app: &mut App) {
    app.register_required_components::<OpenBonePlayer, listeners::Contact>().add_systems(
        PreUpdate,
        (
            pick.in_set(PickingSystems::Backend),
            listeners::forward.in_set(PickingSystems::PostHover),
        )
            .run_if(resource_exists::<HoverMap>),
    );
}

/// Where a player is, and who can see it.
type Placed<'a> = (&'a GlobalTransform, &'a ViewVisibility, Option<&'a RenderLayers>);
type Cameras<'w, 's> = Query<'w, 's, (&'static Camera, Option<&'static RenderLayers>)>;

fn pick(
    rays: Res<RayMap>,
    cameras: Cameras,
    players: Query<(Entity, &OpenBonePlayer, &Staged, &Aabb, Placed, Has<Pickable>)>,
    mut hits: MessageWriter<PointerHits>,
) {
    for (id, &ray) in rays.iter() {
        let Ok((camera, seen)) = cameras.get(id.camera) else { continue };
        let picks =
            players.iter().filter_map(|(entity, player, staged, aabb, placed, is_pickable)| {
                // Like a sprite it has to ask, but a state machine's listeners are asking.
                if !is_pickable && !player.instance().is_some_and(Instance::reads_pointer) {
                    return None;
                }
                let (depth, at) = meet(ray, seen, placed)?;
                hit::test(player.live.as_ref()?, staged.scene(), aabb, at.xy())
                    .then(|| (entity, HitData::new(id.camera, depth, Some(at), Some(Vec3::Z))))
            });
        // At one z, in the reverse of the order in which they are drawn.
        let mut picks = Vec::from_iter(picks);
        picks.sort_unstable_by_key(|(entity, _)| Reverse(entity.index_u32()));
        hits.write(PointerHits::new(id.pointer, picks, camera.order as f32));
    }
}

/// How far along `ray` a player's plane is, and the point there, if a camera that has the layers `seen` shows it.
fn meet(
    ray: Ray3d,
    seen: Option<&RenderLayers>,
    (transform, visibility, layers): Placed,
) -> Option<(f32, Vec3)> {
    let is_shown =
        visibility.get() && seen.unwrap_or_default().intersects(layers.unwrap_or_default());
    let depth =
        ray.intersect_plane(transform.translation(), InfinitePlane3d { normal: Dir3::Z })?;
    // It is drawn in front of a sprite at the same z.
    is_shown.then(|| (depth.next_down(), ray.get_point(depth)))
}
