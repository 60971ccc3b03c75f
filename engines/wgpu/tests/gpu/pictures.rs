//! The pictures of `conformance/pictures`, on each kind of target.

use std::fs;
use std::path::{Path, PathBuf};

use openbone_pictures::{Picture, Pixel, Tolerance, assert_all};
use openbone_runtime::scene::Masks;
use openbone_wgpu::Target;
use wgpu::TextureFormat::{self, *};

use crate::canvas::{Canvas, PLAIN, scene_of};
use crate::light;

fn smooth(format: TextureFormat) -> Target {
    Target { samples: 4, ..Target::new(format) }
}

fn drawer(mut canvas: Canvas, masks: Masks) -> impl FnMut(&Picture) -> Vec<Pixel> {
    move |picture| {
        let rig = canvas.load(fs::read(picture.path("obone")).unwrap());
        canvas.draw(&scene_of(&rig, masks))
    }
}

fn failures(test: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("pictures").join(test)
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn on_a_plain_target() {
    let canvas = Canvas::new(smooth(PLAIN));
    assert_all(&failures("plain"), Tolerance::SAMPLED, drawer(canvas, Masks::Clip));
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn with_a_stencil() {
    for format in [Stencil8, Depth24PlusStencil8] {
        let canvas = Canvas::new(Target { depth_stencil: Some(format), ..smooth(Bgra8Unorm) });
        assert_all(&failures("stencil"), Tolerance::SAMPLED, drawer(canvas, Masks::Stencil));
    }
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn on_an_srgb_texture_through_a_plain_view() {
    let mut on_srgb =
        drawer(Canvas { format: Rgba8UnormSrgb, ..Canvas::new(smooth(PLAIN)) }, Masks::Clip);
    let mut on_plain = drawer(Canvas::new(smooth(PLAIN)), Masks::Clip);
    assert_all(&failures("plain-view"), Tolerance::SAMPLED, |picture| {
        let drawn = on_srgb(picture);
        assert!(drawn == on_plain(picture), "{} differs", picture.name);
        drawn
    });
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn on_an_srgb_view() {
    light::assert_all(&failures("srgb"), drawer(Canvas::new(smooth(Rgba8UnormSrgb)), Masks::Clip));
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn on_floats() {
    light::assert_all(&failures("floats"), drawer(Canvas::new(smooth(Rgba16Float)), Masks::Clip));
}
