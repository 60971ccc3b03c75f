//! Times a frame through the C functions and through the Rust API, turn about, and gives the best round of each.
//!
//! `cargo run --release -p openbone-c --example timing -- DOCUMENT...`

use std::error::Error;
use std::ffi::CString;
use std::hint::black_box;
use std::time::Instant;
use std::{env, fs, ptr};

use obone::*;
use openbone_runtime::scene::{Masks, Scene};
use openbone_runtime::{Affine, Instance, Rig};

const CROWD: usize = 20;
const FRAMES: usize = 10;
const ROUNDS: usize = 200;
const DT: f64 = 1.0 / 60.0;

fn main() -> Result<(), Box<dyn Error>> {
    println!("| Document | Rust, µs | C, µs | Ratio |\n|---|---|---|---|");
    for path in env::args().skip(1) {
        let rig = Rig::from_bytes(&fs::read(&path)?)?;
        let animation = rig.animations().next().ok_or("the document has no animation")?.id;
        let mut frames: [Box<dyn FnMut()>; 2] =
            [Box::new(in_rust(&rig, animation)), Box::new(in_c(&path, animation))];
        let mut best = [f64::INFINITY; 2];
        for _ in 0..ROUNDS {
            for (frame, best) in frames.iter_mut().zip(&mut best) {
                let start = Instant::now();
                (0..FRAMES).for_each(|_| frame());
                *best = best.min(start.elapsed().as_secs_f64());
            }
        }
        let [rust, c] = best.map(|seconds| seconds * 1e6 / (CROWD * FRAMES) as f64);
        println!("| {} | {rust:.2} | {c:.2} | {:.2} |", rig.name(), c / rust);
    }
    Ok(())
}

fn in_rust(rig: &Rig, animation: &str) -> impl FnMut() + use<> {
    let (mut crowd, mut scene) = (vec![Instance::new(rig); CROWD], Scene::new(Masks::Clip));
    crowd.iter_mut().for_each(|instance| instance.play(animation, true).unwrap());
    move || {
        scene.clear();
        for instance in &mut crowd {
            instance.set_transform(Affine::from_scale(1.0, -1.0)).unwrap();
            instance.advance(DT).unwrap();
            instance.drain_events().for_each(|event| _ = black_box(event));
            scene.add(&instance.draw_list()).unwrap();
        }
        scene.steps().for_each(|step| _ = black_box(step));
    }
}

/// Its handles are never freed.
fn in_c(path: &str, animation: &str) -> impl FnMut() + use<> {
    let ok = |status| assert_eq!(status, OboneStatus::Ok);
    let [path, animation] = [path, animation].map(|text| CString::new(text).unwrap());
    let rig = made(|rig| obone_rig_open(path.as_c_str().into(), rig));
    let scene = made(|scene| obone_scene_new(0, scene));
    let crowd = [(); CROWD].map(|()| made(|instance| obone_instance_new(rig, 0, instance)));
    for instance in crowd {
        ok(obone_play(instance, animation.as_c_str().into(), true.into()));
    }
    move || {
        ok(obone_scene_clear(scene));
        for instance in crowd {
            ok(obone_set_transform(instance, Some(&Affine::from_scale(1.0, -1.0).into())));
            ok(obone_advance(instance, DT));
            ok(obone_take_events(instance, Some(&mut ptr::null()), Some(&mut 0)));
            ok(obone_scene_add(scene, instance, None, None));
        }
        ok(obone_scene_get_frame(scene, Some(&mut OboneFrame::default())));
    }
}

#[allow(unsafe_code, reason = "a handle is a raw pointer")]
fn made<T>(make: impl FnOnce(Option<&mut *mut T>) -> OboneStatus) -> Option<&'static T> {
    let mut handle = ptr::null_mut();
    assert_eq!(make(Some(&mut handle)), OboneStatus::Ok);
    // SAFETY: It was just made, and is never freed.
    unsafe { handle.as_ref() }
}
