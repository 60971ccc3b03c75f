//! Files, read back with the formats' decoders.

use std::io::Cursor;

use openbone_render::{ApngWriter, Frame, GifWriter, View};
use serde_json::json;

use crate::scene::*;

/// A red square that moves right, over `background`.
fn frames(background: Option<&str>) -> (View, Vec<Frame>) {
    let scene = |x: f64| {
        Scene::new(3, 1)
            .with(json!({"background": background}))
            .show(rect("#ff0000", [x, 0.0, 1.0, 1.0]))
    };
    (whole(&scene(0.0).rig()), [0.0, 1.0, 2.0].map(|x| scene(x).render()).into())
}

/// What a viewer shows for each frame, and its delay.
fn through_gif(view: &View, frames: &[Frame], opaque: bool) -> Vec<(Vec<u8>, u16)> {
    let mut file = Vec::new();
    let mut writer = GifWriter::new(&mut file, view, 30.0, opaque).unwrap();
    frames.iter().for_each(|frame| writer.push(frame).unwrap());
    writer.finish().unwrap();

    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut canvas = vec![CLEAR; frames[0].pixels().len()];
    let show = |frame: Result<gif::Frame, _>| {
        let frame: gif::Frame = frame.unwrap();
        let drawn = canvas.iter_mut().zip(frame.buffer.as_chunks::<4>().0);
        drawn.filter(|(_, pixel)| pixel[3] > 0).for_each(|(below, pixel)| *below = *pixel);
        let shown = canvas.concat();
        if frame.dispose == gif::DisposalMethod::Background {
            canvas.fill(CLEAR);
        }
        (shown, frame.delay)
    };
    options.read_info(&file[..]).unwrap().into_iter().map(show).collect()
}

#[test]
fn a_png_has_straight_alpha() {
    let file =
        Scene::new(1, 1).show(rect("#ff330033", [0.0, 0.0, 1.0, 1.0])).render().to_png().unwrap();
    let mut pixel = [0; 4];
    png::Decoder::new(Cursor::new(file)).read_info().unwrap().next_frame(&mut pixel).unwrap();
    assert_eq!(pixel, [255, 50, 0, 0x33]);
}

#[test]
fn an_apng_holds_every_frame_at_the_exact_rate() {
    let ((view, frames), mut file) = (frames(None), Vec::new());
    let mut writer = ApngWriter::new(&mut file, &view, 3, 24.0).unwrap();
    frames.iter().for_each(|frame| writer.push(frame).unwrap());
    writer.finish().unwrap();

    let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
    for frame in frames {
        let mut pixels = vec![0; 12];
        reader.next_frame(&mut pixels).unwrap();
        let control = reader.info().frame_control.unwrap();
        assert_eq!((pixels, control.delay_den), (frame.to_rgba(), control.delay_num * 24));
    }
}

#[test]
fn a_gif_leaves_no_trail_and_keeps_time() {
    for background in [None, Some("#0000ff")] {
        let (view, frames) = frames(background);
        let expected: Vec<_> = frames.iter().map(Frame::to_rgba).zip([3, 4, 3]).collect();
        assert_eq!(through_gif(&view, &frames, background.is_some()), expected);
    }
}

#[test]
fn a_gif_of_many_colours_stays_close() {
    let scene = Scene::new(64, 64)
        .image("i", 2, &[RED, GREEN, BLUE, WHITE])
        .show(region("i", [0.0, 0.0, 64.0, 64.0]));
    let frame = scene.render();
    let (shown, _) =
        through_gif(&whole(&scene.rig()), std::slice::from_ref(&frame), true).remove(0);
    let error: usize =
        shown.iter().zip(frame.to_rgba()).map(|(a, b)| usize::from(a.abs_diff(b))).sum();
    assert!(error < 4 * shown.len(), "a mean error of {}", error / shown.len());
}
