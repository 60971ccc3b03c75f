//! The arrow keys walk the fox and turn it. Space, or a click on it, swaps what it holds.

use bevy::color::palettes::tailwind::{AMBER_300, EMERALD_700, SKY_200, STONE_500};
use bevy::prelude::*;
use bevy_openbone::prelude::*;

const THINGS: [&str; 3] = ["lantern", "sword", "flag"];
const SIZE: f32 = 0.8;
/// At this many units a second, the feet do not slide.
const PACE: f32 = 213.0 * SIZE;

/// Which of the things it holds.
#[derive(Component, Default)]
struct Fox(usize);

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, OpenBonePlugin))
        .insert_resource(ClearColor(SKY_200.into()))
        .add_systems(Startup, spawn)
        .add_systems(Update, steer)
        .run()
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn((Camera2d, Transform::from_xyz(0.0, 220.0, 0.0)));
    let ground = Sprite::from_color(EMERALD_700, Vec2::new(4000.0, 440.0));
    commands.spawn((ground, Transform::from_xyz(0.0, -200.0, -2.0)));
    // It walks in front of one post and behind the other.
    for (x, z) in [(-300.0, -1.0), (300.0, 1.0)] {
        let post = Sprite::from_color(STONE_500, Vec2::new(40.0, 300.0));
        commands.spawn((post, Transform::from_xyz(x, 150.0 - 12.0 * z, z)));
    }

    let spark = Sprite::from_color(AMBER_300, Vec2::splat(24.0));
    commands
        .spawn((
            Fox::default(),
            OpenBonePlayer::new(assets.load("fox.obone")).with_animation("idle"),
            Transform::from_scale(Vec3::splat(SIZE)),
            Pickable::default(),
            children![(FollowBone::new("tail-4"), spark, Transform::from_xyz(0.0, 0.0, 0.5))],
        ))
        .observe(|click: On<Pointer<Click>>, mut foxes: Query<&mut Fox>| -> Result {
            foxes.get_mut(click.entity)?.0 += 1;
            Ok(())
        })
        .observe(|event: On<OpenBoneEvent>| info!("event {}", event.name));
}

fn steer(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    fox: Single<(&mut Fox, &mut OpenBonePlayer, &mut Transform)>,
) -> Result {
    let (mut fox, mut player, mut transform) = fox.into_inner();
    let Some(instance) = player.instance_mut() else { return Ok(()) };

    let way =
        f32::from(keys.pressed(KeyCode::ArrowRight)) - f32::from(keys.pressed(KeyCode::ArrowLeft));
    if way != 0.0 {
        transform.translation.x += way * PACE * time.delta_secs();
        transform.scale.x = way * SIZE;
    }
    let animation = if way == 0.0 { "idle" } else { "walk" };
    if instance.track(0).is_none_or(|track| track.animation != animation) {
        instance.fade_in(0, animation, Playback::new(true).mix(0.15))?;
    }

    fox.0 += usize::from(keys.just_pressed(KeyCode::Space));
    instance.set_attachment("held", Some(THINGS[fox.0 % THINGS.len()]))?;
    Ok(())
}
