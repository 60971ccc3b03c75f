//! Times a crowd on one thread: the solve, against the scene and its upload.
//!
//! `cargo bench --bench crowd -- [FILE [ANIMATION [COUNT]]]`

use std::error::Error;
use std::time::Duration;

use cpu_time::ThreadTime;
use openbone_runtime::scene::{Masks, Scene};
use openbone_runtime::{Affine, Instance, Rig};
use openbone_wgpu::{Art, Assets, Drawing, Renderer, Target, View};

const FOX: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../bevy/assets/fox.obone");
const DT: f64 = 1.0 / 60.0;

fn main() -> Result<(), Box<dyn Error>> {
    // `cargo test` runs it without `--bench`, only to see that it works.
    let frames = if std::env::args().any(|it| it == "--bench") { 200 } else { 1 };
    let mut arguments = std::env::args().skip(1).filter(|it| !it.starts_with("--"));
    let mut next = |default: &str| arguments.next().unwrap_or_else(|| default.into());
    let (path, animation, count) = (next(FOX), next("walk"), next("1000").parse::<u32>()?);

    let adapter =
        pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let rig = Rig::from_bytes(&std::fs::read(&path)?)?;
    let mut renderer = Renderer::new(&device, &queue);
    renderer.load(&Art::load(&rig, &Assets::beside(&path))?)?;
    let mut drawing = Drawing::new(Target::new(wgpu::TextureFormat::Rgba8Unorm));
    let (mut scene, view) =
        (Scene::new(Masks::Clip), View::centered([1280, 720], [600.0, 360.0], 1.0));

    let mut crowd = vec![Instance::without_scripts(&rig); count as usize];
    for (index, character) in (0..count).zip(&mut crowd) {
        let [x, y] = [index % 40, index / 40].map(|it| 30.0 * f64::from(it));
        character.set_transform(Affine::from_translation(x, y) * Affine::from_scale(0.1, 0.1))?;
        character.play(&*animation, true)?;
        character.advance(f64::from(index) * 0.003)?;
    }

    let mut times: [Vec<Duration>; 3] = Default::default();
    for _ in 0..frames {
        let start = ThreadTime::now();
        for character in &mut crowd {
            character.advance(DT)?;
            character.draw_list();
        }
        let solved = start.elapsed();
        scene.clear();
        for character in &mut crowd {
            scene.add(&character.draw_list())?;
        }
        let added = start.elapsed();
        renderer.prepare(&mut drawing, &scene, &view)?;
        for (times, time) in times.iter_mut().zip([solved, added - solved, start.elapsed() - added])
        {
            times.push(time);
        }
        queue.submit([]);
        device.poll(wgpu::PollType::wait_indefinitely())?;
    }

    let [solve, add, upload] =
        times.map(|mut times| times.select_nth_unstable(frames / 2).1.as_secs_f64() * 1e3);
    println!("{count} of {:?} on {}", rig.name(), adapter.get_info().name);
    println!(
        "vertices {}, triangles {}, draw calls {}",
        scene.vertices().len(),
        drawing.triangles(),
        drawing.draw_calls()
    );
    println!(
        "median CPU time of a frame: solve {solve:.2} ms, scene {add:.2} ms, upload {upload:.2} ms"
    );
    println!(
        "the scene and the upload take {:.2} times as long as the solve",
        (add + upload) / solve
    );
    Ok(())
}
