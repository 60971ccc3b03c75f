//! The README of an export: what it holds, then the way from the ZIP to a playing animation.

use serde_json::Value;

use super::{Engine, Export, godot, phaser, tidy};
use crate::template::fill;

pub(super) fn write(engine: Engine, export: Export) -> String {
    let steps = match engine {
        Engine::Generic => include_str!("templates/generic.md"),
        Engine::Unity => include_str!("templates/unity.md"),
        Engine::Godot => include_str!("templates/godot.md"),
        Engine::Flutter => include_str!("templates/flutter.md"),
    };
    let first = &export.layout.clips[0];
    let javascript = |text: &str| Value::from(text).to_string();
    let fields = [
        ("name", export.name),
        ("stem", &first.stem),
        ("javascript_clip", &javascript(&first.name)),
        ("phaser_clip", &javascript(&phaser::key(export, first))),
        ("godot_clip", &godot::quote(&first.name)),
        ("dart_clip", &javascript(&first.name).replace('$', "\\$")),
    ];
    format!("{}\n{}", summary(export), fill(steps, &fields))
}

fn summary(Export { layout, name }: Export) -> String {
    let rows = layout.clips.iter().map(|clip| {
        let looping = if clip.looping { "yes" } else { "no" };
        format!("| {} | {} | {looping} |\n", markdown(&clip.name), clip.frames.len())
    });
    let ([x, y], size) = (layout.origin.map(tidy), layout.frame_size);
    format!(
        "# {}\n\n\
         OpenBone animations as sprite sheets, at {} frames a second and scale {}. Before trimming, a frame is\n\
         {} x {} pixels, and the skeleton's origin lies at ({x}, {y}) from its top left.\n\n\
         | Animation | Frames | Loops |\n|---|---|---|\n{}",
        markdown(name),
        layout.fps,
        layout.scale,
        size.w,
        size.h,
        rows.collect::<String>(),
    )
}

fn markdown(text: &str) -> String {
    let escaped = |c: char| "\\`*_[]<>|&~$".contains(c).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escaped).collect()
}
