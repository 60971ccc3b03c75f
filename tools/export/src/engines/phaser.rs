//! The files of Phaser 3's `load.multiatlas` and `load.animation`.

use serde_json::{Value, json};

use super::{Export, number, texture_packer};
use crate::sheets::layout::Clip;

pub(super) fn multi_atlas(export: Export) -> Value {
    let layout = export.layout;
    let textures = layout.sheets.iter().enumerate().map(|(sheet, size)| {
        json!({
            "image": export.sheet_file(sheet, "png"),
            "format": "RGBA8888",
            "size": texture_packer::size(*size),
            "scale": number(layout.scale),
            "frames": texture_packer::frame_list(layout, sheet),
        })
    });
    json!({
        "textures": textures.collect::<Value>(),
        "animations": texture_packer::animations(layout),
        "meta": { "app": "OpenBone", "version": "1.0", "openbone": texture_packer::playback(layout) },
    })
}

/// They expect the atlas under the export's name.
pub(super) fn animations(export: Export) -> Value {
    let animations = export.layout.clips.iter().map(|clip| {
        let names = export.layout.frame_names(clip);
        let frames = names.iter().map(|frame| json!({ "key": export.name, "frame": frame }));
        json!({
            "key": key(export, clip),
            "type": "frame",
            "frameRate": number(export.layout.fps),
            "repeat": if clip.looping { -1 } else { 0 },
            "frames": frames.collect::<Value>(),
        })
    });
    json!({ "anims": animations.collect::<Value>() })
}

/// A game has one set of keys, and most of its characters have an `idle`.
pub(super) fn key(export: Export, clip: &Clip) -> String {
    format!("{}/{}", export.name, clip.name)
}
