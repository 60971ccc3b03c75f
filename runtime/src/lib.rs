//! A runtime for OpenBone 2D skeletal animation that gives the TypeScript reference's numbers, bit for bit.
//!
//! ```text
//! bytes ──▶ Document ──▶ Rig ──▶ Instance ──▶ draw list, events, audio commands
//! ```
//!
//! A [`Document`] is an `.obone` or `.obonb` file. A [`Rig`] is a document compiled for playing, shared by any number
//! of [`Instance`]s. The crate touches no file, screen or speaker: the host reads what to draw and to play.
//!
//! ```
//! use openbone_runtime::{Instance, Rig};
//!
//! let rig = Rig::from_bytes(include_bytes!("../examples/lamp.obone"))?;
//! let mut lamp = Instance::new(&rig);
//! lamp.play("sway", true)?;
//!
//! for _frame in 0..120 {
//!     lamp.advance(1.0 / 60.0)?;
//!     for event in lamp.drain_events() {
//!         println!("{} at {} s", event.name, event.time);
//!     }
//!     for item in lamp.draw_list() {
//!         println!("{}: {} triangles", item.slot_name(), item.indices().len() / 3);
//!     }
//! }
//! println!("the head is at {:?}", lamp.bone("head")?.world.origin());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Skeleton space has y up, and angles in degrees counter-clockwise. Times are in seconds.
//!
//! # Promises
//!
//! - No document makes loading or playing panic or hang. See [`Limits`].
//! - The same calls give the same bits on every processor, whichever vector instructions it has.
//! - Without scripts, a frame allocates nothing once its buffers have grown.
//!
//! # Features
//!
//! - `scripting` (default): `QuickJs`, a sandbox for the document's scripts. It needs a C compiler.
//! - `parallel`: the `batch` module, which advances many instances on rayon's thread pool.

#[macro_use]
mod hooks;

mod animation;
mod audio;
mod cache;
mod constraint;
mod draw;
mod error;
mod format;
mod frame;
mod handle;
mod ids;
mod input;
mod instance;
pub mod js;
mod limits;
mod machine;
mod math;
mod message;
mod outbox;
mod particles;
mod pose;
mod rig;
mod sampling;
mod save;
pub mod scene;
mod script;
mod simd;
mod table;
mod text;

pub use animation::changes::TrackChange;
pub use animation::entry::{TrackMut, TrackStatus};
pub use animation::playback::Playback;
pub use animation::tracks::Mixing;
pub use animation::travel::RootMotion;
pub use audio::{AudioOutput, Mixer};
pub use draw::bounds::{Aabb, BoundingBox, BoundingBoxes};
pub use draw::list::{DrawItem, DrawItems, DrawKind, DrawList, Mask, Text};
pub use error::{Error, NameKind, NotFound, RestoreError, ScriptError, ScriptErrorKind};
pub use format::{
    ConstraintKind, ConstraintProperty, Document, ErrorPlace, LoadError, LoadErrorKind, Precision,
    decode_text, json_text, mend_surrogates,
};
pub use handle::{
    AnimationHandle as AnimationId, BoneHandle as BoneId, ConstraintHandle as ConstraintId,
    InputHandle as InputId, SkinHandle as SkinId, SlotHandle as SlotId,
};
pub use input::InputValue;
#[cfg(feature = "parallel")]
pub use instance::batch;
pub use instance::{Bone, Instance, Lookup, MixTimes, Slot, TrackReport};
pub use limits::{Limit, LimitExceeded, Limits};
pub use machine::pointer::Pointer;
pub use math::{Affine, BoneProperty, Color, Transform};
pub use message::{AudioCommand, Dropped, Event, Mute, Play, Report, VoiceId};
pub use pose::Placement;
pub use rig::atlas::Rect;
pub use rig::attachment::{Align, Stroke, TextStyle};
pub use rig::constraint::ConstraintInfo;
pub use rig::input::{InputInfo, InputKind};
pub use rig::skeleton::{Blend, BoneInfo, SlotInfo};
pub use rig::sound::{AudioAsset, AudioMix, Bus};
pub use rig::texture::{Filter, Font, Texture, TextureKind, Wrap, particle_dot_alpha};
pub use rig::verbatim::Verbatim;
pub use rig::{AnimationInfo, Artboard, MachineInfo, Rig};
pub use script::sandbox::{Budget, ScriptLimits};
pub use script::{DefaultScripts, NoScripts, ScriptApi, ScriptHost, ScriptReply, ScriptRequest};
#[cfg(feature = "scripting")]
pub use script::{QuickJs, QuickJsScript};
pub use script::{ScriptFailures, sandbox};
pub use simd::InstructionSet;

/// The building blocks whose exact results a port has to match, for making test vectors.
pub mod primitives {
    pub use crate::math::polygon::triangulate;
    pub use crate::particles::random::{Rng, hash};
    pub use crate::sampling::curve::ease;
}
