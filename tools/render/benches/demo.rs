//! The demo, stepped and drawn: `cargo bench -p openbone-render`.

use std::time::Duration;

use criterion::{Criterion, Throughput};
use openbone_render::{Area, Assets, Fit, Renderer, STEP, View};
use openbone_runtime::{Instance, Rig};

fn main() {
    let document =
        std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/demo.obone")).unwrap();
    let rig = Rig::from_bytes(&document).unwrap();
    let renderer = Renderer::new(&rig, Assets::embedded_only());
    let view = View::new(Area::artboard(&rig), 960, 720, Fit::Contain).unwrap();

    let mut criterion =
        Criterion::default().measurement_time(Duration::from_secs(4)).configure_from_args();
    let mut group = criterion.benchmark_group("demo at 960x720");
    // An element is a frame, so the throughput reads as frames a second.
    group.throughput(Throughput::Elements(1));
    for threads in [1, 2] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        group.bench_function(format!("threads={threads}"), |bencher| {
            bencher.iter_custom(|frames| pool.install(|| hop(&rig, &renderer, &view, frames)));
        });
    }
    group.finish();
    criterion.final_summary();
}

/// The time for this many frames of the fox hopping without rest.
fn hop(rig: &Rig, renderer: &Renderer, view: &View, frames: u64) -> Duration {
    let mut instance = Instance::without_scripts(rig);
    instance.use_state_machine("main").unwrap();
    let start = std::time::Instant::now();
    for _ in 0..frames {
        instance.fire("hop").unwrap();
        instance.advance(STEP).unwrap();
        std::hint::black_box(
            renderer.render(&instance.draw_list(), view, rig.artboard().background).unwrap(),
        );
    }
    start.elapsed()
}
