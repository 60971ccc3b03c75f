//! TexturePacker's JSON, one file a sheet.

use serde_json::{Map, Value, json};

use super::{Export, number, object};
use crate::sheets::layout::{Frame, Layout, Rect, Size};

/// The version of `meta.openbone`.
const VERSION: u32 = 1;

/// Frames by name.
pub(super) fn hash(export: Export, sheet: usize) -> Value {
    let layout = export.layout;
    let frames = layout.frames_on(sheet).map(|frame| (frame.name.clone(), entry(layout, frame)));
    file(export, sheet, frames.collect(), "json")
}

/// Frames in a list.
pub(super) fn array(export: Export, sheet: usize) -> Value {
    file(export, sheet, frame_list(export.layout, sheet), "array.json")
}

fn file(export: Export, sheet: usize, frames: Value, extension: &str) -> Value {
    let layout = export.layout;
    let mut meta = json!({
        "app": "OpenBone",
        "version": "1.0",
        "image": export.sheet_file(sheet, "png"),
        "format": "RGBA8888",
        "size": size(layout.sheets[sheet]),
        "scale": layout.scale.to_string(),
        "openbone": playback(layout),
    });
    // Only the first sheet names the others. PixiJS waits for the sheets that one names, so two
    // that named each other would never finish if they were loaded together.
    if sheet == 0 && layout.sheets.len() > 1 {
        let others = (1..layout.sheets.len()).map(|other| export.sheet_file(other, extension));
        meta["related_multi_packs"] = others.collect();
    }
    object([("frames", frames), ("animations", animations(layout).into()), ("meta", meta)])
}

pub(super) fn frame_list(layout: &Layout, sheet: usize) -> Value {
    let named = |frame: &Frame| {
        let mut entry = entry(layout, frame);
        entry["filename"] = frame.name.as_str().into();
        entry
    };
    layout.frames_on(sheet).map(named).collect()
}

fn entry(layout: &Layout, frame: &Frame) -> Value {
    let ([x, y], whole) = (layout.origin, layout.frame_size);
    let origin =
        json!({ "x": number(x / f64::from(whole.w)), "y": number(y / f64::from(whole.h)) });
    let mut entry = json!({
        "frame": rect(frame.rect),
        "rotated": false,
        "trimmed": frame.trim.size() != whole,
        "spriteSourceSize": rect(frame.trim),
        "sourceSize": size(whole),
        "pivot": origin,
        // PixiJS reads this one alone.
        "anchor": origin,
    });
    if let Some(original) = frame.alias_of {
        entry["aliasOf"] = layout.frames[original].name.as_str().into();
    }
    entry
}

/// Every frame of each animation, whichever sheet it is on.
pub(super) fn animations(layout: &Layout) -> Map<String, Value> {
    layout.clips.iter().map(|clip| (clip.name.clone(), layout.frame_names(clip).into())).collect()
}

/// What TexturePacker has no field for.
pub(super) fn playback(layout: &Layout) -> Value {
    let fps = number(layout.fps);
    let clips = layout.clips.iter().map(|clip| {
        json!({ "name": clip.name, "fps": fps, "loop": clip.looping, "frames": clip.frames.len() })
    });
    json!({
        "version": VERSION,
        "clips": clips.collect::<Value>(),
        "origin": { "x": number(layout.origin[0]), "y": number(layout.origin[1]) },
        "sourceSize": size(layout.frame_size),
    })
}

pub(super) fn size(Size { w, h }: Size) -> Value {
    json!({ "w": w, "h": h })
}

fn rect(Rect { x, y, w, h }: Rect) -> Value {
    json!({ "x": x, "y": y, "w": w, "h": h })
}
