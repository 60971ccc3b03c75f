//! Files, read back with the formats' decoders.

use std::io::Cursor;

use openbone_render::{ApngWriter, Frame, GifWriter, View, encode_png};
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
fn a_png_of_many_pieces_holds_every_byte() {
    // The top bits of this are noise, which takes the filter through all its choices and does not compress.
    let noise = |at: u64| {
        (at.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29).wrapping_mul(at) >> 56) as u8
    };
    for (width, height, bits) in [(301, 500, 255), (301, 500, 3), (1, 60_000, 7), (70_000, 2, 1)] {
        let rgba = Vec::from_iter((0..u64::from(4 * width * height)).map(|at| noise(at) & bits));
        let mut decoder = png::Decoder::new(Cursor::new(encode_png(width, height, &rgba).unwrap()));
        decoder.ignore_checksums(false);
        let mut read = vec![0; rgba.len()];
        let mut reader = decoder.read_info().unwrap();
        reader.next_frame(&mut read).and_then(|_| reader.finish()).unwrap();
        assert!(read == rgba, "{width} x {height}");
    }
    assert!(encode_png(2, 2, &[0; 15]).is_err() && encode_png(0, 2, &[]).is_err());
}

#[test]
fn an_apng_takes_just_the_frames_that_it_was_started_for() {
    let (view, frames) = frames(None);
    let mut writer = ApngWriter::new(Vec::new(), &view, 1, 24.0).unwrap();
    assert!(writer.push(&Scene::new(2, 2).render()).is_err());
    writer.push(&frames[0]).unwrap();
    assert!(writer.push(&frames[1]).is_err());
    assert!(ApngWriter::new(Vec::new(), &view, 1, 24.0).unwrap().finish().is_err());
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
