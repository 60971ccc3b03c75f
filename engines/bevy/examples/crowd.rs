//! A thousand foxes in one draw call: `cargo run --release --example crowd -- [COUNT]`.

use bevy::diagnostic::{FrameTimeDiagnosticsPlugin, LogDiagnosticsPlugin};
use bevy::prelude::*;
use bevy_openbone::prelude::*;

const FIELD: Vec2 = Vec2::new(1360.0, 680.0);
const SIZE: f32 = 0.08;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, OpenBonePlugin))
        .add_plugins((FrameTimeDiagnosticsPlugin::default(), LogDiagnosticsPlugin::default()))
        .add_systems(Startup, spawn)
        .add_systems(Update, wander)
        .run()
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) -> Result {
    commands.spawn(Camera2d);
    let count: u32 = std::env::args().nth(1).map_or(Ok(1000), |it| it.parse())?;
    let fox = OpenBonePlayer::new(assets.load("fox.obone")).with_animation("walk");
    for index in 0..count {
        // Steps of irrational lengths spread them evenly.
        let [x, y, pace] =
            [0.754_877_7, 0.569_840_3, 0.414_213_6].map(|it| (it * index as f32).fract());
        let at = (Vec2::new(x, y) - 0.5) * FIELD - Vec2::Y * 20.0;
        let way = if index % 2 == 0 { 1.0 } else { -1.0 };
        commands.spawn((
            fox.clone().with_speed(0.6 + pace),
            // The lower on the screen, the nearer.
            Transform::from_translation(at.extend(-y)).with_scale(Vec3::new(way * SIZE, SIZE, 1.0)),
        ));
    }
    Ok(())
}

fn wander(time: Res<Time>, mut foxes: Query<(&OpenBonePlayer, &mut Transform)>) {
    for (player, mut transform) in &mut foxes {
        let x =
            transform.translation.x + 213.0 * transform.scale.x * player.speed * time.delta_secs();
        transform.translation.x = (x + FIELD.x / 2.0).rem_euclid(FIELD.x) - FIELD.x / 2.0;
    }
}
