//! Draws OpenBone animations and mixes their sound on the CPU, with no GPU, display or network.
//!
//! ```no_run
//! use openbone_render::{Area, Assets, Fit, Renderer, Run, View};
//! use openbone_runtime::{Instance, Rig};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let rig = Rig::from_bytes(&std::fs::read("hero.obone")?)?;
//! let mut instance = Instance::new(&rig);
//! instance.play("walk", true)?;
//! let mut run = Run::new(instance, Vec::new())?;
//! run.advance_to(0.5)?;
//!
//! let renderer = Renderer::new(&rig, Assets::beside("hero.obone"));
//! let view = View::new(Area::artboard(&rig), 960, 720, Fit::Contain)?;
//! let frame = renderer.render(&run.instance_mut().draw_list(), &view, None)?;
//! std::fs::write("hero.png", frame.to_png()?)?;
//! # Ok(())
//! # }
//! ```
//!
//! A draw list gives the same pixels on every run and with any number of threads.

mod bones;
mod encode;
mod error;
mod frame;
mod layers;
mod looping;
mod raster;
mod renderer;
mod run;
mod sound;
mod text;
mod textures;
mod view;
#[cfg(feature = "viewer")]
pub mod viewer;

pub use bones::draw_bones;
pub use encode::{ApngWriter, GifWriter, encode_png};
pub use error::Error;
pub use frame::Frame;
pub use looping::{Settled, frame_count};
pub use openbone_assets::{Asset, AssetError, Assets};
pub use openbone_runtime::scene::{Fit, Masks};
pub use renderer::Renderer;
pub use run::{Action, Cue, Run, STEP};
pub use sound::{SAMPLE_RATE, Soundtrack};
pub use view::{Area, MAX_PIXELS, MAX_SIDE, View};
