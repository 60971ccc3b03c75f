//! Gives the pointer to the state machines that read it.
//!
//! A machine gets it beside its character too, for eyes that follow it and for a press that ends elsewhere. To a machine
//! that is hidden or covered there, the pointer is far away.

use bevy::ecs::system::SystemParam;
use bevy::picking::backend::prelude::*;
use bevy::picking::hover::HoverMap;
use bevy::picking::pointer::{PointerAction, PointerInput};
use bevy::prelude::*;
use openbone_runtime::Pointer as Gesture;

use super::{Cameras, Placed, meet};
use crate::OpenBonePlayer;

const FAR_AWAY: Vec2 = Vec2::splat(1e9);

/// What a player's machine was last told.
#[derive(Component, Default)]
pub(super) struct Contact {
    at: Option<Vec2>,
    is_pressed: bool,
}

#[derive(SystemParam)]
pub(super) struct Pointers<'w, 's> {
    rays: Res<'w, RayMap>,
    hovered: Res<'w, HoverMap>,
    cameras: Cameras<'w, 's>,
    pickables: Query<'w, 's, &'static Pickable>,
}

pub(super) fn forward(
    mut inputs: MessageReader<PointerInput>,
    pointers: Pointers,
    mut players: Query<(Entity, &mut OpenBonePlayer, &mut Contact, Placed)>,
    mut latest: Local<Option<PointerId>>,
) {
    let inputs = Vec::from_iter(inputs.read());
    *latest = inputs.last().map(|input| input.pointer_id).or(*latest);
    let Some(latest) = *latest else { return };
    let buttons = Vec::from_iter(inputs.iter().filter_map(|input| match input.action {
        PointerAction::Press(PointerButton::Primary) => {
            Some((Some(input.pointer_id), Gesture::Down))
        }
        PointerAction::Release(PointerButton::Primary) => {
            Some((Some(input.pointer_id), Gesture::Up))
        }
        PointerAction::Cancel => Some((None, Gesture::Up)),
        _ => None,
    }));

    for (entity, mut player, mut contact, placed) in &mut players {
        let Some(instance) = player.instance_mut().filter(|it| it.reads_pointer()) else {
            continue;
        };
        let mut tell = |gesture, at: Option<Vec2>| {
            let at = at.unwrap_or(FAR_AWAY);
            instance.pointer(gesture, at.x.into(), at.y.into());
        };
        // A pointer that rests moves too, when the camera does or something comes over the player.
        for &(pointer, gesture) in buttons.iter().chain(&[(Some(latest), Gesture::Move)]) {
            let at = pointer.and_then(|pointer| pointers.locate(pointer, entity, placed));
            if std::mem::replace(&mut contact.at, at) != at {
                tell(Gesture::Move, at);
            }
            let ends_press = gesture == Gesture::Up && contact.is_pressed;
            if gesture != Gesture::Move && (at.is_some() || ends_press) {
                contact.is_pressed = gesture == Gesture::Down;
                tell(gesture, at);
            }
        }
    }
}

impl Pointers<'_, '_> {
    /// Where in the world `pointer` is for the player, unless that is not shown or something in front takes the pointer.
    fn locate(&self, pointer: PointerId, player: Entity, placed: Placed) -> Option<Vec2> {
        let pickable = |entity| self.pickables.get(entity).copied().unwrap_or_default();
        let rays = self.rays.iter().filter(|(id, _)| id.pointer == pointer);
        let met = rays.filter_map(|(id, &ray)| {
            let (camera, seen) = self.cameras.get(id.camera).ok()?;
            Some((camera.order, meet(ray, seen, placed)?))
        });
        let (order, (depth, at)) = met.max_by_key(|&(order, _)| order)?;

        let hovered = self.hovered.get(&pointer)?;
        let covers = |(&other, hit): (&Entity, &HitData)| {
            // The window, which is hit behind all else, is no camera.
            let Ok((camera, _)) = self.cameras.get(hit.camera) else { return false };
            (camera.order, -hit.depth) >= (order, -depth) && pickable(other).should_block_lower
        };
        let is_covered = !hovered.contains_key(&player) && hovered.iter().any(covers);
        (pickable(player).is_hoverable && !is_covered).then_some(at.xy())
    }
}
