//! Plays the project's demo. Move the mouse over the fox and it waves; click and it hops.

use bevy::camera::CompositingSpace;
use bevy::prelude::*;
use bevy_openbone::prelude::*;

fn main() -> AppExit {
    let assets = AssetPlugin { file_path: "../../docs".into(), ..default() };
    App::new()
        .add_plugins((DefaultPlugins.set(assets), OpenBonePlugin))
        .add_systems(Startup, spawn)
        .run()
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
    // In this space, glows and shadows mix as they do in the editor.
    commands.spawn((Camera2d, CompositingSpace::Srgb, Transform::from_xyz(0.0, 240.0, 0.0)));
    commands
        .spawn(OpenBonePlayer::new(assets.load("demo.obone")))
        .observe(|state: On<OpenBoneState>| info!("state {}", state.to))
        .observe(|event: On<OpenBoneEvent>| info!("event {}", event.name));
}
