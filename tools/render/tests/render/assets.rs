//! Where assets may come from, and what happens when they cannot be had.

use std::fs;

use openbone_render::{AssetError, Assets, Error, Renderer};
use tempfile::TempDir;

use crate::scene::*;

/// `rig/art/a b.png`, and `outside.png` and `rig2/near.png` beside `rig`.
fn folders() -> (TempDir, Assets) {
    let root = TempDir::new().unwrap();
    for name in ["rig/art/a b.png", "rig2/near.png", "outside.png"] {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, name).unwrap();
    }
    let assets = Assets::beside(root.path().join("rig/hero.obone"));
    (root, assets)
}

fn showing(src: &str) -> Scene {
    Scene::new(32, 16).image_at("hero", src, 32, 16).show(region("hero", [0.0, 0.0, 32.0, 16.0]))
}

#[test]
fn paths_are_read_however_they_are_spelled() {
    let (_root, assets) = folders();
    for src in
        ["art/a b.png", "./art/a b.png", "art\\a b.png", "art/a%20b.png", "../rig/art/a b.png"]
    {
        let asset = assets.read(src).unwrap();
        assert_eq!(
            (&*asset.bytes, &*asset.media_type),
            (&b"rig/art/a b.png"[..], "image/png"),
            "{src}"
        );
    }
}

#[test]
fn data_urls_are_read_as_a_browser_reads_them() {
    for src in [
        "data:image/png;base64,aGk=",
        "DATA:image/png;charset=x;BASE64,aG\r\nk",
        "data:image/png,h%69",
    ] {
        assert_eq!(Assets::embedded_only().read(src).unwrap().bytes, b"hi", "{src}");
    }
}

#[test]
fn a_path_that_leaves_the_folder_is_refused_unless_allowed() {
    let (root, assets) = folders();
    let absolute = root.path().join("outside.png");
    let wider = assets.clone().allow(root.path()).unwrap();
    for src in [
        "../outside.png",
        "art/../../outside.png",
        "..\\outside.png",
        "%2e%2e/outside.png",
        "../rig2/near.png",
        absolute.to_str().unwrap(),
    ] {
        assert!(matches!(assets.read(src), Err(AssetError::Outside(_))), "{src}");
        assert!(wider.read(src).is_ok(), "{src}");
    }
    assert!(matches!(assets.read("../absent.png"), Err(AssetError::Outside(_))));
    assert!(matches!(assets.read("art"), Err(AssetError::Unreadable { .. })));
    let error =
        showing("../outside.png").render_with(|rig| Renderer::new(rig, assets)).unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"image "hero": "../outside.png" lies outside the document's folder"#
    );
}

#[cfg(unix)]
#[test]
fn a_link_that_leaves_the_folder_is_refused() {
    let (root, assets) = folders();
    std::os::unix::fs::symlink(root.path().join("outside.png"), root.path().join("rig/link.png"))
        .unwrap();
    assert!(matches!(assets.read("link.png"), Err(AssetError::Outside(_))));
}

#[test]
fn nothing_is_fetched() {
    let (root, assets) = folders();
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    let file = format!("file://{}/outside.png", root.path().display());
    for src in [format!("http://{address}/a.png"), format!("//{address}/a.png"), file] {
        assert!(matches!(assets.read(&src), Err(AssetError::Remote(_))), "{src}");
    }
    server.set_nonblocking(true).unwrap();
    assert!(server.accept().is_err());
}

#[test]
fn every_format_is_known_by_its_bytes() {
    for name in ["halves.jpg", "halves.webp", "halves.gif", "halves-palette.png"] {
        let bytes = fs::read(in_crate("tests/data").join(name)).unwrap();
        let frame = showing(&data_url("text/plain", &bytes)).render();
        assert_near(at(&frame, 4, 8), [200, 40, 40, 255].map(|v| f64::from(v) / 255.0));
        assert_near(at(&frame, 28, 8), [40, 40, 200, 255].map(|v| f64::from(v) / 255.0));
    }
}

#[test]
fn a_damaged_file_never_panics() {
    for name in ["halves.jpg", "halves.webp", "halves.gif", "halves-palette.png"] {
        let bytes = fs::read(in_crate("tests/data").join(name)).unwrap();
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
    // A header alone: decoding would fail for want of data, not for size.
    let mut header = Vec::new();
    drop(png::Encoder::new(&mut header, 16_000, 16_000).write_header().unwrap());
    let error = showing(&data_url("image/png", &header)).render_with(offline).unwrap_err();
    assert!(
        error.to_string().starts_with(r#"image "hero": 16000 x 16000 pixels is too large"#),
        "{error}"
    );
}
