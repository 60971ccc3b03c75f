//! Packages OpenBone animations for game engines and apps.
//!
//! ```no_run
//! use openbone_export::{Engine, SheetOptions, SpriteSheets};
//! use openbone_render::{Assets, Renderer};
//! use openbone_runtime::Rig;
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let rig = Rig::from_bytes(&std::fs::read("hero.obone")?)?;
//! let renderer = Renderer::new(&rig, Assets::beside("hero.obone"));
//! let mut options = SheetOptions::default();
//! options.scale = 0.5;
//! let sheets = SpriteSheets::render(&rig, &renderer, &options, |_done, _total| {})?;
//! std::fs::write("hero.zip", sheets.package(Engine::Godot, "hero").to_zip()?)?;
//! # Ok(())
//! # }
//! ```

mod engines;
mod names;
mod package;
mod sheets;
mod template;
pub mod webview;

pub use engines::Engine;
pub use names::safe_name;
pub use package::Package;
pub use sheets::{Bounds, SheetError, SheetOptions, SpriteSheets};
