//! The CPU renderer alone, without start-up or encoding.

use std::time::Duration;

use anyhow::Result;
use openbone_benches::advance;
use openbone_render::{Area, Assets, Fit, Renderer, View};
use openbone_runtime::{Instance, Rig};

use crate::race::{local, race};

/// The seconds for the demo in mid-hop at 960 × 720, on one thread.
pub fn time(per_figure: Duration) -> Result<f64> {
    let rig = Rig::from_bytes(include_bytes!("../../../docs/demo.obone"))?;
    let renderer = Renderer::new(&rig, Assets::embedded_only());
    let view = View::new(Area::artboard(&rig), 960, 720, Fit::Contain)?;
    let mut fox = Instance::without_scripts(&rig);
    fox.use_state_machine("main")?;
    for _ in 0..90 {
        fox.fire("hop")?;
        advance(&mut fox);
    }
    let list = fox.draw_list();
    let draw = || renderer.render(&list, &view, rig.artboard().background);
    draw()?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    Ok(pool.install(|| race(&mut [local(draw)], per_figure))?[0])
}
