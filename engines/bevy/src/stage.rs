//! Gives players their bounds, and makes scenes of those that a camera sees.

use std::sync::Arc;

use bevy::camera::primitives::Aabb;
use bevy::math::DVec2;
use bevy::prelude::*;
use openbone_runtime::scene::{LINE_HEIGHT, Masks, Scene, Tint};
use openbone_runtime::{DrawList, Text};

use crate::OpenBonePlayer;

/// A player's scene of this frame, and that of the last, which the render thread may still be reading.
#[derive(Component)]
pub(crate) struct Staged([Arc<Scene>; 2]);

impl Default for Staged {
    fn default() -> Self {
        // Bevy's 2D passes have no stencil buffer.
        Self([(); 2].map(|()| Arc::new(Scene::new(Masks::Clip))))
    }
}

impl Staged {
    pub fn scene(&self) -> &Arc<Scene> {
        &self.0[0]
    }
}

pub(crate) fn measure(
    mut players: Query<(&mut OpenBonePlayer, &GlobalTransform, &InheritedVisibility, &mut Aabb)>,
) {
    players.par_iter_mut().for_each(|(mut player, transform, visibility, mut aabb)| {
        let Some(live) = player.live.as_mut() else { return };
        // It has moved since its step if it hangs on a bone of another player.
        live.place(transform);
        live.is_teleporting = false;
        let Some(local_from_world) = live.local_from_world().filter(|_| visibility.get()) else {
            return;
        };
        let corners = bounds(&live.instance.draw_list()).into_iter().flat_map(|[min, max]| {
            [[min.x, min.y], [min.x, max.y], [max.x, min.y], [max.x, max.y]]
        });
        let local = |at| DVec2::from(local_from_world.apply(at)).as_vec2().extend(0.0);
        *aabb = Aabb::enclosing(corners.map(local)).unwrap_or_default();
    });
}

/// The least and the greatest corner in the world.
fn bounds(list: &DrawList) -> Option<[DVec2; 2]> {
    let bounds = list.bounds()?;
    let margin = list.iter().filter_map(|item| item.text()).map(overhang).fold(0.0, f64::max);
    Some([
        DVec2::new(bounds.min_x, bounds.min_y) - margin,
        DVec2::new(bounds.max_x, bounds.max_y) + margin,
    ])
}

/// About the most that letters reach out of their box, which is all that the runtime measures.
fn overhang(text: Text) -> f64 {
    let ems = LINE_HEIGHT * (text.content.chars().count() + 1) as f64;
    let reach = ems * text.style.size + text.style.outline_width;
    reach * text.matrix.scale_x().max(text.matrix.scale_y())
}

pub(crate) fn stage(mut players: Query<(&mut OpenBonePlayer, &ViewVisibility, &mut Staged)>) {
    players.par_iter_mut().for_each(|(mut player, visibility, mut staged)| {
        if !visibility.get() {
            return;
        }
        staged.0.swap(0, 1);
        let scene = Arc::make_mut(&mut staged.0[0]);
        scene.clear();
        let [color, flash] = [player.color, player.flash].map(|color| {
            let [r, g, b, a] = color.to_srgba().to_f32_array().map(f64::from);
            openbone_runtime::Color { r, g, b, a }
        });
        let is_plain = player.color == Color::WHITE && flash.a == 0.0;
        let Some(live) = player.live.as_mut() else { return };
        let list = live.instance.draw_list();
        let added = if is_plain {
            scene.add(&list)
        } else {
            scene.add_tinted(&list, Tint::new(color).flash(flash, flash.a))
        };
        live.check(added);
    });
}
