//! Draws OpenBone animations into a [wgpu] render pass of yours.
//!
//! ```no_run
//! use openbone_runtime::scene::{Fit, Masks, Scene};
//! use openbone_runtime::{Instance, Rig};
//! use openbone_wgpu::{Art, Assets, Drawing, Renderer, Target, View};
//!
//! # fn game(device: &wgpu::Device, queue: &wgpu::Queue, pass: &mut wgpu::RenderPass) -> Result<(), Box<dyn std::error::Error>> {
//! let rig = Rig::from_bytes(&std::fs::read("hero.obone")?)?;
//! let mut renderer = Renderer::new(device, queue);
//! renderer.load(&Art::load(&rig, &Assets::beside("hero.obone"))?)?;
//! let mut drawing = Drawing::new(Target::new(wgpu::TextureFormat::Bgra8Unorm));
//! let (mut hero, mut scene) = (Instance::new(&rig), Scene::new(Masks::Clip));
//!
//! // In each frame:
//! hero.advance(1.0 / 60.0)?;
//! scene.clear();
//! scene.add(&hero.draw_list())?;
//! renderer.prepare(&mut drawing, &scene, &View::artboard([800, 600], &rig, Fit::Contain))?;
//! drawing.render(pass);
//! # Ok(())
//! # }
//! ```
//!
//! `docs/wgpu.md` leads from an empty project to a character in a window.

mod art;
mod drawing;
mod error;
mod glyphs;
mod lettering;
mod mipmaps;
mod pipelines;
mod plan;
mod renderer;
mod target;
mod textures;
mod view;

pub use art::Art;
pub use drawing::Drawing;
pub use error::Error;
pub use openbone_assets::{AssetError, Assets};
pub use plan::Layer;
pub use renderer::Renderer;
pub use target::{Encoding, Target};
pub use view::View;
pub use {openbone_runtime, wgpu};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/wgpu.md")]
struct Guide;
