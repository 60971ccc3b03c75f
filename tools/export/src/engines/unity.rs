//! What the Unity importer reads. It has lists and no maps, because `JsonUtility` reads no others.

use serde_json::{Value, json};

use super::{Export, number};
use crate::names::frame_name;
use crate::sheets::layout::{Clip, Frame, Layout};

/// The importer refuses any other.
const VERSION: u32 = 1;
/// Unity's default, for an export at scale 1.
const PIXELS_PER_UNIT: f64 = 100.0;

pub(super) fn manifest(export: Export) -> Value {
    let layout = export.layout;
    let names: Vec<_> = layout.clips.iter().flat_map(sprite_names).collect();
    let sprites = layout.frames.iter().zip(&names).map(|(frame, name)| {
        sprite(layout, frame, name, frame.alias_of.map_or("", |original| &names[original]))
    });
    let sheets = layout.sheets.iter().enumerate().map(|(sheet, size)| {
        json!({ "image": export.sheet_file(sheet, "png"), "width": size.w, "height": size.h })
    });
    let clips = layout.clips.iter().map(|clip| {
        json!({
            "name": clip.name,
            "file": format!("{}.anim", clip.stem),
            "fps": number(layout.fps),
            "loop": clip.looping,
            "frames": names[clip.frames.clone()],
        })
    });
    json!({
        "generator": "OpenBone",
        "version": VERSION,
        "pixelsPerUnit": number(PIXELS_PER_UNIT * layout.scale),
        "sheets": sheets.collect::<Value>(),
        "frames": sprites.collect::<Value>(),
        "clips": clips.collect::<Value>(),
    })
}

/// A sprite is an asset, so its name is as safe as a file's.
fn sprite_names(clip: &Clip) -> impl Iterator<Item = String> {
    (0..clip.frames.len()).map(|index| frame_name(&clip.stem, index))
}

/// Unity counts y from the bottom and knows nothing of a trim, so the pivot is a fraction of the
/// trimmed rectangle, and often outside it.
fn sprite(layout: &Layout, frame: &Frame, name: &str, alias: &str) -> Value {
    let (&Frame { rect, trim, .. }, [x, y]) = (frame, layout.origin);
    json!({
        "name": name,
        "sheet": frame.sheet,
        "x": rect.x,
        "y": layout.sheets[frame.sheet].h - rect.bottom(),
        "width": rect.w,
        "height": rect.h,
        "pivotX": number((x - f64::from(trim.x)) / f64::from(trim.w)),
        "pivotY": number((f64::from(trim.bottom()) - y) / f64::from(trim.h)),
        "alias": alias,
    })
}
