//! Blend modes, tints and particles.

use std::array::from_fn;

use serde_json::{Value, json};

use crate::scene::*;

const PIXEL: [f64; 4] = [0.0, 0.0, 1.0, 1.0];

/// The colour `#cc663399` premultiplied: (0.8, 0.4, 0.2) at alpha 0.6.
const SOURCE: [f64; 4] = [0.48, 0.24, 0.12, 0.6];

/// Checks `formula(source, below, source alpha, alpha below)` for an image and for a shape, over an
/// opaque, a translucent and an empty background.
fn check_blend(blend: &str, formula: fn(f64, f64, f64, f64) -> f64) {
    let backgrounds = [
        (json!("#3399ff"), [0.2, 0.6, 1.0, 1.0]),
        (json!("#3399ff66"), [0.08, 0.24, 0.4, 0.4]),
        (Value::Null, [0.0; 4]),
    ];
    for (background, below) in backgrounds {
        for attachment in [region("i", PIXEL), rect("#cc663399", PIXEL)] {
            let scene = Scene::new(1, 1).with(json!({"background": background})).image(
                "i",
                1,
                &[[0xcc, 0x66, 0x33, 0x99]],
            );
            let frame = scene.show_in(json!({"blend": blend}), attachment).render();
            assert_near(
                at(&frame, 0, 0),
                from_fn(|c| formula(SOURCE[c], below[c], SOURCE[3], below[3])),
            );
        }
    }
}

#[test]
fn normal() {
    check_blend("normal", |s, d, sa, _| s + d * (1.0 - sa));
}

#[test]
fn additive() {
    check_blend("additive", |s, d, _, _| (s + d).min(1.0));
}

#[test]
fn multiply() {
    check_blend("multiply", |s, d, sa, da| s * d + s * (1.0 - da) + d * (1.0 - sa));
}

#[test]
fn screen() {
    check_blend("screen", |s, d, _, _| s + d - s * d);
}

fn tinted(slot: Value) -> [u8; 4] {
    // The texel is (1, 0.4, 0) at alpha 0.8.
    let scene = Scene::new(1, 1).image("i", 1, &[[255, 102, 0, 204]]);
    at(&scene.show_in(slot, region("i", PIXEL)).render(), 0, 0)
}

#[test]
fn a_tint_multiplies() {
    let alpha = 0.8 * 0.6;
    assert_near(
        tinted(json!({"color": "#cc663399"})),
        [0.8 * alpha, 0.4 * 0.4 * alpha, 0.0, alpha],
    );
}

#[test]
fn a_two_colour_tint_runs_from_dark_to_light() {
    let (texel, light, dark, alpha) =
        ([1.0, 0.4, 0.0], [0.8, 0.4, 0.2], [0.2, 1.0, 0.6], 0.8 * 0.6);
    let expected =
        from_fn(
            |c| if c < 3 { (dark[c] + (light[c] - dark[c]) * texel[c]) * alpha } else { alpha },
        );
    assert_near(tinted(json!({"color": "#cc663399", "dark": "#33ff99"})), expected);
}

/// One motionless particle of 64 x 64, which fills the picture.
fn particle(look: &str) -> openbone_render::Frame {
    let emitter = json!({
        "type": "particles", "emitting": true, "rate": 0, "bursts": [{"time": 0, "count": 1}], "maxParticles": 1,
        "duration": 1, "loop": true, "prewarm": true, "shape": "point", "x": 32, "y": -32, "rotation": 0, "angle": 0,
        "radius": 0, "width": 0, "height": 0, "space": "world", "lifetime": [9, 9], "speed": [0, 0], "gravity": 0,
        "drag": 0, "startSize": [64, 64], "endSize": [64, 64], "startRotation": [0, 0], "endRotation": [0, 0],
        "angularVelocity": [0, 0], "colors": [{"t": 0, "color": "#cc663399"}], "blend": "normal", "look": look,
        "stretch": 0, "seed": 1,
    });
    let mut instance = Scene::new(64, 64).show_in(json!({"color": "#80ffff"}), emitter).posed();
    instance.advance(0.1).unwrap();
    let rig = instance.rig().clone();
    offline(&rig).render(&instance.draw_list(), &whole(&rig), None).unwrap()
}

/// The particle's colour, with the slot's tint counted once.
const PARTICLE: [f64; 4] = [SOURCE[0] * 128.0 / 255.0, SOURCE[1], SOURCE[2], SOURCE[3]];

#[test]
fn a_square_particle_has_its_vertex_colour() {
    particle("square").pixels().iter().for_each(|&pixel| assert_near(pixel, PARTICLE));
}

#[test]
fn a_round_particle_fades_as_the_soft_dot() {
    let frame = particle("circle");
    for (x, y) in [(32, 32), (40, 32), (48, 32), (20, 14), (60, 32), (0, 0)] {
        let radius = (x as f64 - 31.5).hypot(y as f64 - 31.5) / 32.0;
        let alpha = ((1.0 - radius) / 0.65).clamp(0.0, 1.0).powf(1.6);
        assert_near(at(&frame, x, y), PARTICLE.map(|channel| channel * alpha));
    }
}
