//! The runtime, part by part: `cargo bench -p openbone-benches [-- FILTER]`.
//!
//! A rig is generated only when a benchmark that passes the filter needs it.

use std::cell::LazyCell;
use std::hint::black_box;
use std::time::Duration;

use criterion::{Bencher, BenchmarkId, Criterion, Throughput};
use openbone_benches::{advance, frame, load, rigs};
use openbone_runtime::{Document, Instance, InstructionSet, Precision, Rig, js, primitives};

const BONES: usize = 1_000;

fn playing(document: &[u8]) -> Instance {
    let mut instance = Instance::without_scripts(&load(document).unwrap());
    instance.use_state_machine("main").or_else(|_| instance.play("move", true)).unwrap();
    instance
}

/// Times `step` on an instance of `document`.
fn stepping(
    document: impl Fn() -> Vec<u8>,
    step: fn(&mut Instance),
) -> impl FnMut(&mut Bencher<'_>) {
    let mut instance = None;
    move |bencher| {
        let instance = instance.get_or_insert_with(|| playing(&document()));
        bencher.iter(|| step(instance));
    }
}

fn loading(criterion: &mut Criterion) {
    let json = LazyCell::new(|| rigs::swarm(BONES));
    let document = LazyCell::new(|| Document::from_bytes(&json).unwrap());
    let binary = LazyCell::new(|| document.to_binary(Precision::Float32));
    let mut group = criterion.benchmark_group("loading");
    group.bench_function("obone", |b| b.iter(|| Rig::from_bytes(black_box(&json)).unwrap()));
    group.bench_function("obonb", |b| b.iter(|| Rig::from_bytes(black_box(&binary)).unwrap()));
    group.bench_function("compiling alone", |b| b.iter(|| Rig::new(black_box(&document)).unwrap()));
    group.bench_function("serde_json, for scale", |b| {
        b.iter(|| serde_json::from_slice::<serde_json::Value>(black_box(&json)).unwrap());
    });
}

fn instantiation(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("instantiation");
    for bones in [20, BONES] {
        let instance = LazyCell::new(|| playing(&rigs::swarm(bones)));
        group.bench_function(BenchmarkId::new("new", bones), |b| {
            b.iter(|| Instance::new(black_box(instance.rig())))
        });
        group.bench_function(BenchmarkId::new("clone", bones), |b| {
            b.iter(|| Instance::clone(black_box(&instance)))
        });
    }
}

/// The plain versions, which define the vector kernels.
fn scalar(criterion: &mut Criterion) {
    let mut random = primitives::Rng::new(1);
    let inputs: Vec<f64> = (0..1_000).map(|_| random.next_unit()).collect();
    let sum =
        |function: fn(f64) -> f64| black_box(&inputs).iter().map(|&x| function(x)).sum::<f64>();
    let mut group = criterion.benchmark_group("scalar");
    group.throughput(Throughput::Elements(inputs.len() as u64));
    group.bench_function("curve", |b| {
        b.iter(|| sum(|t| primitives::ease(black_box([0.4, 0.0, 0.6, 1.0]), t)))
    });
    group.bench_function("sine", |b| b.iter(|| sum(|x| js::sin(12.0 * x - 6.0))));
}

/// The work that has vector kernels, on each instruction set. `curves` less `timelines` is the curve solver.
fn kernels(criterion: &mut Criterion) {
    // The fastest comes last, and so stays in force for the other groups.
    for set in InstructionSet::supported() {
        set.force();
        let mut bench = |name, document: fn() -> Vec<u8>, step| {
            criterion.bench_function(&format!("{name}/{set:?}"), stepping(document, step));
        };
        bench("timelines", || rigs::bare(BONES, 0.0), advance);
        bench("curves", || rigs::bare(BONES, 1.0), advance);
        bench("skinning", rigs::skinned, frame);
    }
}

fn world_transforms(criterion: &mut Criterion) {
    let still = |instance: &mut Instance| {
        instance.clear_tracks();
        advance(instance);
    };
    criterion.bench_function("world transforms", stepping(|| rigs::bare(BONES, 0.0), still));
}

fn features(criterion: &mut Criterion) {
    let mut bench = |name, document: fn() -> Vec<u8>| {
        criterion.bench_function(name, stepping(document, frame));
    };
    bench("character", rigs::character);
    bench("constraints/none", rigs::crowd);
    bench("constraints/ik", rigs::ik);
    bench("constraints/transform", rigs::transform);
    bench("constraints/path", rigs::path);
    bench("constraints/physics", rigs::physics);
    bench("constraints/slider", rigs::slider);
    bench("particles", rigs::particles);
    bench("state machine", rigs::machine);
}

/// A pose is drawn once, so the list is timed after a step that is not.
fn draw_list(criterion: &mut Criterion) {
    let mut instance = None;
    criterion.bench_function("draw list", |b| {
        let instance = instance.get_or_insert_with(|| playing(&rigs::swarm(BONES)));
        let mut draw = || {
            advance(instance);
            let start = std::time::Instant::now();
            black_box(instance.draw_list());
            start.elapsed()
        };
        b.iter_custom(|count| (0..count).map(|_| draw()).sum());
    });
}

fn scripts(criterion: &mut Criterion) {
    let rig = LazyCell::new(|| load(&rigs::scripted()).unwrap());
    let started = || {
        let mut instance = Instance::new(&rig);
        instance.use_state_machine("main").unwrap();
        advance(&mut instance);
        instance
    };
    criterion.bench_function("scripts/start", |b| b.iter(started));
    criterion.bench_function("scripts/frame", |b| {
        let mut instance = started();
        b.iter(|| frame(&mut instance));
    });
}

fn frames(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("frame");
    // Without optimisation this is only a test that the benchmarks run.
    let most = if cfg!(debug_assertions) { BONES } else { usize::MAX };
    for bones in [100, 1_000, 10_000, 100_000].into_iter().filter(|&bones| bones <= most) {
        group.throughput(Throughput::Elements(bones as u64));
        group.bench_function(
            BenchmarkId::from_parameter(bones),
            stepping(|| rigs::swarm(bones), frame),
        );
    }
}

fn main() {
    let quick = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2));
    let mut criterion = quick.sample_size(30).configure_from_args();
    for group in [
        loading,
        instantiation,
        scalar,
        kernels,
        world_transforms,
        features,
        draw_list,
        scripts,
        frames,
    ] {
        group(&mut criterion);
    }
    criterion.final_summary();
}
