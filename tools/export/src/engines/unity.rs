//! What the Unity importer reads. It has lists and no maps, because `JsonUtility` reads no others.

use serde_json::{Value, json};

use super::{Export, number};
use crate::sheets::layout::{Frame, Layout};

/// The importer refuses any other.
const VERSION: u32 = 1;
/// Unity's default, for an export at scale 1.
const PIXELS_PER_UNIT: f64 = 100.0;

pub(super) fn manifest(export: Export) -> Value {
    let layout = export.layout;
    let sheets = layout.sheets.iter().enumerate().map(|(sheet, size)| {
        json!({ "image": export.sheet_file(sheet, "png"), "width": size.w, "height": size.h })
    });
    let clips = layout.clips.iter().map(|clip| {
        json!({
            "name": clip.name,
            "file": format!("{}.anim", clip.stem),
            "fps": number(layout.fps),
            "loop": clip.looping,
            "frames": layout.frame_names(clip),
        })
    });
    json!({
        "generator": "OpenBone",
        "version": VERSION,
        "pixelsPerUnit": number(PIXELS_PER_UNIT * layout.scale),
        "sheets": sheets.collect::<Value>(),
        "frames": layout.frames.iter().map(|frame| sprite(layout, frame)).collect::<Value>(),
        "clips": clips.collect::<Value>(),
    })
}

/// Unity counts y from the bottom and knows nothing of a trim, so the pivot is a fraction of the
/// trimmed rectangle, and often outside it.
fn sprite(layout: &Layout, frame: &Frame) -> Value {
    let (&Frame { rect, trim, .. }, [x, y]) = (frame, layout.origin);
    json!({
        "name": frame.name,
        "sheet": frame.sheet,
        "x": rect.x,
        "y": layout.sheets[frame.sheet].h - rect.bottom(),
        "width": rect.w,
        "height": rect.h,
        "pivotX": number((x - f64::from(trim.x)) / f64::from(trim.w)),
        "pivotY": number((f64::from(trim.bottom()) - y) / f64::from(trim.h)),
        "alias": frame.alias_of.map_or("", |original| &layout.frames[original].name),
    })
}
