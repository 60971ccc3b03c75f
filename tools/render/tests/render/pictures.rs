//! The pictures of `conformance/pictures`, which every renderer is held to.

use std::fs;
use std::path::{Path, PathBuf};

use openbone_pictures::{Picture, SIDE, Tolerance, all, assert_all};
use openbone_render::{Frame, Masks, STEP};
use openbone_runtime::{Instance, Rig};

use crate::scene::{offline, whole};

fn draw(picture: &Picture, masks: Masks) -> Frame {
    let rig = Rig::from_bytes(&fs::read(picture.path("obone")).unwrap()).unwrap();
    let mut instance = Instance::without_scripts(&rig);
    [0.0, STEP].into_iter().for_each(|dt| instance.advance(dt).unwrap());
    offline(&rig).with_masks(masks).render(&instance.draw_list(), &whole(&rig), None).unwrap()
}

fn failures(renderer: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("pictures").join(renderer)
}

#[test]
fn with_a_stencil() {
    assert_all(&failures("cpu"), Tolerance::AREA, |picture| {
        let frame = draw(picture, Masks::Stencil);
        if std::env::var_os("OPENBONE_REDRAW").is_some() {
            fs::write(picture.path("png"), frame.to_png().unwrap()).unwrap();
        }
        frame.pixels().to_vec()
    });
}

#[test]
fn clipped_on_the_cpu() {
    assert_all(&failures("cpu-clip"), Tolerance::SAMPLED, |it| {
        draw(it, Masks::Clip).pixels().to_vec()
    });
}

#[test]
fn every_document_is_listed() {
    let listed = Vec::from_iter(all().iter().map(|picture| picture.path("obone")));
    for file in
        fs::read_dir(listed[0].parent().unwrap()).unwrap().map(|entry| entry.unwrap().path())
    {
        assert!(
            file.extension().is_none_or(|it| it != "obone") || listed.contains(&file),
            "{file:?}"
        );
    }
}

#[test]
fn the_widest_tolerance_catches_a_shift_a_seam_and_a_tint() {
    let picture = all().into_iter().find(|picture| picture.name == "mesh").unwrap();
    let folder = tempfile::tempdir().unwrap();
    let spoilt = |spoil: fn(&mut [[u8; 4]])| {
        let mut pixels = picture.expected();
        spoil(&mut pixels);
        picture.check(&pixels, Tolerance::SAMPLED, folder.path())
    };
    assert_eq!(spoilt(|_| {}), Ok(()));
    assert!(!folder.path().join("mesh.png").exists());
    assert!(
        spoilt(|pixels| pixels.rotate_left(SIDE as usize + 1))
            .unwrap_err()
            .contains("mean difference")
    );
    assert!(
        spoilt(|pixels| pixels[30 * SIDE as usize + 20] = [0; 4])
            .unwrap_err()
            .contains("from (20, 30)")
    );
    assert!(
        spoilt(|pixels| pixels.iter_mut().for_each(|it| it[1] -= it[1] / 16))
            .unwrap_err()
            .contains("Four triangles")
    );
    assert!(folder.path().join("mesh.png").exists());
}
