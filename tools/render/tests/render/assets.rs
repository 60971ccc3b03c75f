//! Where assets may come from, and what happens when they cannot be had.

use std::fs;

use openbone_render::{Assets, Error, Renderer};
use tempfile::TempDir;

use crate::scene::*;

fn folders() -> (TempDir, Assets) {
    let root = TempDir::new().unwrap();
    let assets = Assets::within(root.path());
    (root, assets)
}

fn showing(src: &str) -> Scene {
    Scene::new(32, 16).image_at("hero", src, 32, 16).show(region("hero", [0.0, 0.0, 32.0, 16.0]))
}

#[test]
fn every_format_is_known_by_its_bytes() {
    for name in ["halves.jpg", "halves.webp", "halves.gif", "halves-palette.png"] {
        let bytes = fs::read(in_crate("../assets/tests/data").join(name)).unwrap();
        let frame = showing(&data_url("text/plain", &bytes)).render();
        assert_near(at(&frame, 4, 8), [200, 40, 40, 255].map(|v| f64::from(v) / 255.0));
        assert_near(at(&frame, 28, 8), [40, 40, 200, 255].map(|v| f64::from(v) / 255.0));
    }
}

#[test]
fn a_damaged_file_never_panics() {
    for name in ["halves.jpg", "halves.webp", "halves.gif", "halves-palette.png"] {
        let bytes = fs::read(in_crate("../assets/tests/data").join(name)).unwrap();
        for index in 0..bytes.len() {
            let mut flipped = bytes.clone();
            flipped[index] ^= 0x0b;
            for damaged in [&bytes[..index], &flipped] {
                let outcome = showing(&data_url("image/png", damaged)).render_with(offline);
                assert!(matches!(outcome, Ok(_) | Err(Error::Refused { .. })), "{name} at {index}");
            }
        }
    }
}

#[test]
fn a_missing_image_gets_a_placeholder_and_one_warning() {
    let (_root, assets) = folders();
    let twice = showing("art/gone.png").show(region("hero", [0.0; 4]));
    let (frame, warnings) = twice.render_with(|rig| Renderer::new(rig, assets)).unwrap();
    assert_eq!(
        warnings,
        [r#"image "hero": cannot read "art/gone.png": no such file; drawing a placeholder"#]
    );
    assert!(frame.pixels().iter().all(|&[r, g, b, _]| r > 0 && g == 0 && b == r));
}

#[test]
fn an_image_is_measured_before_it_is_decoded() {
    // Decoding would fail for want of data, not for size.
    let mut header = Vec::new();
    let mut writer = png::Encoder::new(&mut header, 16_000, 16_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[]).unwrap();
    drop(writer);
    let error = showing(&data_url("image/png", &header)).render_with(offline).unwrap_err();
    assert!(
        error.to_string().starts_with(r#"image "hero": 16000 x 16000 pixels is too large"#),
        "{error}"
    );
}

#[test]
fn a_refused_image_is_an_error() {
    let (_root, assets) = folders();
    let error =
        showing("../outside.png").render_with(|rig| Renderer::new(rig, assets)).unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"image "hero": "../outside.png" lies outside the document's folder"#
    );
}
