//! The files of Phaser 3's `load.multiatlas` and `load.animation`.

use serde_json::{Value, json};

use super::{Export, number, object, texture_packer};
use crate::sheets::layout::Clip;

pub(super) fn multi_atlas(export: Export) -> Value {
    let layout = export.layout;
    let textures = layout.sheets.iter().enumerate().map(|(sheet, size)| {
        object([
            ("image", export.sheet_file(sheet, "png").into()),
            ("format", "RGBA8888".into()),
            ("size", texture_packer::size(*size)),
            ("scale", number(layout.scale)),
            ("frames", texture_packer::frame_list(layout, sheet)),
        ])
    });
    let meta = json!({ "app": "OpenBone", "version": "1.0", "openbone": texture_packer::playback(layout) });
    object([
        ("textures", textures.collect()),
        ("animations", texture_packer::animations(layout).into()),
        ("meta", meta),
    ])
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
