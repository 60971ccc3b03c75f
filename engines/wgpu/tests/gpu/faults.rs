//! What cannot be drawn is an error that says why, and never one of wgpu's panics.

use openbone_runtime::Rig;
use openbone_runtime::scene::{Masks, Scene};
use openbone_wgpu::{Art, Assets, Error, Target};
use wgpu::Limits;

use crate::canvas::{Canvas, PLAIN, posed, scene_of, view};
use crate::documents::*;

fn art(src: &str, file: Vec<u8>) -> Result<Art, Error> {
    let rig = Rig::from_bytes(image(src).to_string().as_bytes()).unwrap();
    Art::load(&rig, &Assets::supplied("hero.obone", move |_| Ok(file.clone())))
}

#[test]
fn a_damaged_image_is_a_warning_and_one_from_outside_an_error() {
    let warning = r#"image "art": cannot decode "a.png": not a PNG, JPEG, WebP, GIF or BMP file; drawing a placeholder"#;
    assert_eq!(art("a.png", b"words".to_vec()).unwrap().warnings(), [warning]);
    let error = art("../a.png", png(1, RED)).unwrap_err();
    assert_eq!(error.to_string(), r#"image "art": "../a.png" lies outside the document's folder"#);
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn an_image_too_large_for_the_device() {
    let mut canvas = Canvas::new(Target::new(PLAIN));
    let error = canvas.renderer.load(&art("a.png", png(2049, RED)).unwrap()).unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"image "art" is 2049 x 1 pixels, and this device takes at most 2048 a side"#
    );

    let largest = art("a.png", png(2048, RED)).unwrap();
    canvas.renderer.load(&largest).unwrap();
    assert_eq!(at(&canvas.draw(&scene_of(largest.rig(), Masks::Clip)), 0), RED);
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn a_rig_that_is_not_loaded_is_left_out() {
    let mut canvas = Canvas::new(Target::new(PLAIN));
    let art = art("a.png", png(1, RED)).unwrap();
    canvas.renderer.load(&art).unwrap();
    let label = canvas.load(document([text("█", 8.0)]).to_string());
    let other = canvas.load(document([square(16.0, 4.0, "#0000ff")]).to_string());
    for rig in [art.rig(), &label] {
        let mut scene = scene_of(rig, Masks::Clip);
        scene.add(&posed(&other).draw_list()).unwrap();
        assert_ne!(at(&canvas.draw(&scene), 0), CLEAR);

        canvas.renderer.unload(rig);
        let outcome = canvas.renderer.prepare(&mut canvas.drawing, &scene, &view());
        assert!(matches!(outcome, Err(Error::NotLoaded)), "{outcome:?}");
        assert_eq!([0, 16].map(|x| at(&canvas.shown(), x)), [CLEAR, BLUE]);
    }
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn a_mask_without_a_stencil() {
    let mut canvas = Canvas::new(Target::new(PLAIN));
    let rig = canvas.load(include_bytes!("../../../../conformance/pictures/mask-convex.obone"));
    let outcome =
        canvas.renderer.prepare(&mut canvas.drawing, &scene_of(&rig, Masks::Stencil), &view());
    assert!(matches!(outcome, Err(Error::NoStencil)), "{outcome:?}");
    assert_ne!(at(&canvas.shown(), 0), CLEAR);
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn more_triangles_than_a_buffer_holds() {
    // Room for 300 squares, and no power of two.
    let limits = Limits { max_buffer_size: 300 * 4 * 32, ..Limits::downlevel_webgl2_defaults() };
    let mut canvas = Canvas::with_limits(Target::new(PLAIN), limits);
    let art = art("a.png", png(1, RED)).unwrap();
    canvas.renderer.load(&art).unwrap();
    let (mut square, mut scene) = (posed(art.rig()), Scene::new(Masks::Clip));
    (0..300).for_each(|_| scene.add(&square.draw_list()).unwrap());
    assert_eq!(at(&canvas.draw(&scene), 0), RED);

    scene.add(&square.draw_list()).unwrap();
    let outcome = canvas.renderer.prepare(&mut canvas.drawing, &scene, &view());
    assert!(matches!(outcome, Err(Error::BufferTooLarge { limit: 38_400 })), "{outcome:?}");
    assert_eq!(at(&canvas.shown(), 0), CLEAR);
}
