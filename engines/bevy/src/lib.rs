//! Plays OpenBone 2D skeletal animations in [Bevy](bevy).
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_openbone::prelude::*;
//!
//! App::new().add_plugins((DefaultPlugins, OpenBonePlugin)).add_systems(Startup, spawn).run();
//!
//! fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
//!     commands.spawn(Camera2d);
//!     commands.spawn(OpenBonePlayer::new(assets.load("fox.obone")).with_animation("walk"));
//! }
//! ```
//!
//! `docs/bevy.md` leads from an empty project to a character in a window.
//!
//! # Features
//!
//! All are on by default.
//!
//! - `audio` plays a document's sounds through `bevy_audio`.
//! - `picking` makes characters pickable, and gives their state machines the pointer.
//! - `scripting` runs a document's scripts. It needs a C compiler.

#![allow(clippy::type_complexity, reason = "queries are written out, as everywhere in Bevy")]

mod asset;
#[cfg(feature = "audio")]
pub mod audio;
mod events;
mod follow;
#[cfg(feature = "picking")]
mod picking;
mod player;
mod render;
mod stage;
mod step;

use bevy::camera::visibility::VisibilitySystems;
use bevy::diagnostic::DiagnosticPath;
use bevy::prelude::*;
pub use openbone_runtime as runtime;

pub use crate::asset::{LoadError, OpenBoneAsset};
pub use crate::events::{
    OpenBoneAudio, OpenBoneEvent, OpenBoneInput, OpenBoneReady, OpenBoneState, OpenBoneTrack,
};
pub use crate::follow::FollowBone;
pub use crate::player::OpenBonePlayer;

/// What most games use. No name in it is also in Bevy's prelude.
pub mod prelude {
    pub use crate::runtime::{BoneProperty, Instance, MixTimes, Playback, RootMotion, TrackChange};
    pub use crate::{
        FollowBone, OpenBoneAsset, OpenBoneEvent, OpenBoneInput, OpenBonePlayer, OpenBonePlugin,
        OpenBoneReady, OpenBoneState, OpenBoneSystems, OpenBoneTrack,
    };
}

/// Loads, plays and draws OpenBone documents. Add it after `DefaultPlugins`.
///
/// In an app without a renderer, such as a server, it needs only `MinimalPlugins`, `AssetPlugin` and `TransformPlugin`.
#[derive(Clone, Copy, Debug, Default)]
pub struct OpenBonePlugin;

impl OpenBonePlugin {
    /// The diagnostic that counts the draw calls of all players, for all cameras together.
    pub const DRAW_CALLS: DiagnosticPath = DiagnosticPath::const_new("openbone/draw_calls");
}

/// The steps of a frame, which run in this order in [`PostUpdate`], before transforms are propagated.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OpenBoneSystems {
    /// Players whose asset has loaded or changed get their instance, and [`OpenBoneReady`] is sent.
    Start,
    /// All instances advance, in parallel.
    Advance,
    /// What happened in that step is sent, and sounds start.
    Report,
    /// Each [`FollowBone`] is put on its bone.
    Follow,
}

impl Plugin for OpenBonePlugin {
    fn build(&self, app: &mut App) {
        use OpenBoneSystems::{Advance, Follow, Report, Start};
        assert!(
            app.is_plugin_added::<AssetPlugin>() && app.is_plugin_added::<TransformPlugin>(),
            "add `OpenBonePlugin` after `DefaultPlugins`, or after `AssetPlugin` and `TransformPlugin`"
        );
        app.init_asset::<OpenBoneAsset>()
            .register_asset_loader(asset::Loader)
            .register_type::<OpenBonePlayer>()
            .register_type::<FollowBone>()
            .add_plugins((events::plugin, render::plugin))
            .configure_sets(
                PostUpdate,
                (Start, Advance, Report, Follow).chain().before(TransformSystems::Propagate),
            )
            .add_systems(
                PostUpdate,
                (
                    step::start.in_set(Start),
                    (step::spread_teleports, step::advance).chain().in_set(Advance),
                    events::report.in_set(Report),
                    follow::follow.in_set(Follow),
                    stage::measure
                        .after(TransformSystems::Propagate)
                        .after(VisibilitySystems::VisibilityPropagate)
                        .in_set(VisibilitySystems::CalculateBounds),
                    stage::stage.after(stage::measure).after(VisibilitySystems::CheckVisibility),
                ),
            );
        #[cfg(feature = "audio")]
        app.add_plugins(audio::plugin);
        #[cfg(feature = "picking")]
        app.add_plugins(picking::plugin);
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Guide;
