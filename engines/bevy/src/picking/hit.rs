//! Whether a point of the world is on a player.

use bevy::camera::primitives::Aabb;
use bevy::math::DVec2;
use bevy::prelude::*;
use openbone_runtime::Wrap;
use openbone_runtime::scene::{Batch, Scene, Step};

use crate::player::Live;

/// The alpha above which a pixel is hit, as for Bevy's sprites.
const THRESHOLD: f32 = 0.1;

/// Whether `at` is on a pixel of `scene`, in the box of a text, or where a listener could take it for a hit.
pub(super) fn test(live: &Live, scene: &Scene, aabb: &Aabb, at: Vec2) -> bool {
    let instance = &live.instance;
    let is_on = |slot| instance.hit_test(slot, at.x.into(), at.y.into()).unwrap_or(false);
    if instance.reads_pointer() && instance.rig().slot_ids().any(is_on) {
        return true;
    }
    let local = live.local_from_world().map(|it| DVec2::from(it.apply(at.as_dvec2().into())));
    let bounds = Rect::from_corners(aabb.min().xy(), aabb.max().xy());
    if !local.is_some_and(|it| bounds.contains(it.as_vec2())) {
        return false;
    }
    let mut texts =
        instance.built_draw_list().into_iter().flatten().filter(|it| it.text().is_some());
    texts.any(|item| is_on(item.slot()))
        || scene
            .steps()
            .any(|step| matches!(step, Step::Draw(batch) if covers(live, scene, &batch, at)))
}

fn covers(live: &Live, scene: &Scene, batch: &Batch, at: Vec2) -> bool {
    let indices = &scene.indices()[batch.indices.start as usize..batch.indices.end as usize];
    indices.as_chunks::<3>().0.iter().any(|triangle| {
        let corners = triangle.map(|index| &scene.vertices()[index as usize]);
        let [a, b, c] = corners.map(|corner| Vec2::from(corner.position) - at);
        let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        let weights = areas / areas.element_sum();
        // A triangle without an area gives NaN or an infinity below 0.
        if !weights.cmpge(Vec3::ZERO).all() {
            return false;
        }
        let [a, b, c] = corners.map(|corner| Vec2::from(corner.uv));
        let uv = a * weights.x + b * weights.y + c * weights.z;
        f32::from(corners[0].light[3]) / 255.0 * alpha(live, batch, uv).unwrap_or(1.0) > THRESHOLD
    })
}

/// That of the nearest texel, if the batch has an image.
fn alpha(live: &Live, batch: &Batch, uv: Vec2) -> Option<f32> {
    let key = batch.texture?;
    let (pixels, texture) = (live.asset.art.image(key)?, &live.asset.rig().textures()[key.index()]);
    let texel = |along: f32, wrap, side: u32| {
        let along = match wrap {
            Wrap::Clamp => along,
            Wrap::Repeat => along.rem_euclid(1.0),
            Wrap::MirroredRepeat => 1.0 - (along.rem_euclid(2.0) - 1.0).abs(),
        };
        ((along * side as f32) as u32).min(side - 1) as usize
    };
    let [x, y] =
        [texel(uv.x, texture.wrap_x, pixels.width), texel(uv.y, texture.wrap_y, pixels.height)];
    Some(f32::from(pixels.rgba[4 * (y * pixels.width as usize + x) + 3]) / 255.0)
}
