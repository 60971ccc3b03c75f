//! Godot 4's text resources. Their paths are relative, which Godot resolves against the file that
//! holds them, so the folder can lie anywhere in a project. Names are plain strings, which Godot
//! converts to `StringName`s, and which tools that predate its `&"name"` can read too.

use super::{Export, tidy};
use crate::sheets::layout::{Clip, Frame, Layout, Rect};

/// A `SpriteFrames` with one `AtlasTexture` for each different frame.
pub(super) fn sprite_frames(export: Export) -> String {
    let layout = export.layout;
    let sheets = (0..layout.sheets.len()).map(|sheet| {
        let path = quote(&export.sheet_file(sheet, "png"));
        format!("[ext_resource type=\"Texture2D\" path={path} id=\"sheet_{sheet}\"]\n")
    });
    let textures = (layout.frames.iter().enumerate())
        .filter(|(_, frame)| frame.alias_of.is_none())
        .map(|(index, frame)| atlas_texture(layout, index, frame));
    let resources: Vec<_> = sheets.chain(textures).collect();
    let animations: Vec<_> = layout.clips.iter().map(|clip| animation(layout, clip)).collect();
    format!(
        "[gd_resource type=\"SpriteFrames\" load_steps={} format=3]\n\n{}\n\
         [resource]\nanimations = [{}]\n",
        resources.len() + 1,
        resources.join("\n"),
        animations.join(", "),
    )
}

/// A margin's position is the region's offset, and its size all that was trimmed from both sides.
/// Without `filter_clip`, the edges of a scaled frame flicker.
fn atlas_texture(layout: &Layout, index: usize, frame: &Frame) -> String {
    let rect2 = |Rect { x, y, w, h }| format!("Rect2({x}, {y}, {w}, {h})");
    let (trim, whole) = (frame.trim, layout.frame_size);
    format!(
        "[sub_resource type=\"AtlasTexture\" id=\"frame_{index}\"]\n\
         atlas = ExtResource(\"sheet_{}\")\nregion = {}\nmargin = {}\nfilter_clip = true\n",
        frame.sheet,
        rect2(frame.rect),
        rect2(Rect { w: whole.w - trim.w, h: whole.h - trim.h, ..trim }),
    )
}

fn animation(layout: &Layout, clip: &Clip) -> String {
    let frames = clip.frames.clone().map(|index| {
        let texture = layout.frames[index].alias_of.unwrap_or(index);
        format!("{{\n\"duration\": 1.0,\n\"texture\": SubResource(\"frame_{texture}\")\n}}")
    });
    format!(
        "{{\n\"frames\": [{}],\n\"loop\": {},\n\"name\": {},\n\"speed\": {:?}\n}}",
        frames.collect::<Vec<_>>().join(", "),
        clip.looping,
        quote(&clip.name),
        layout.fps,
    )
}

/// An `AnimatedSprite2D` that plays the first animation, with the skeleton's origin at its position.
pub(super) fn scene(export: Export) -> String {
    let (first, [x, y]) =
        (quote(&export.layout.clips[0].name), export.layout.origin.map(|v| tidy(-v)));
    format!(
        "[gd_scene load_steps=2 format=3]\n\n\
         [ext_resource type=\"SpriteFrames\" path={} id=\"frames\"]\n\n\
         [node name={} type=\"AnimatedSprite2D\"]\n\
         sprite_frames = ExtResource(\"frames\")\n\
         animation = {first}\nautoplay = {first}\ncentered = false\noffset = Vector2({x}, {y})\n",
        quote(&format!("{}.tres", export.name)),
        quote(export.name),
    )
}

/// All else stays as it is: Godot decodes UTF-8 after the escapes, which garbles a `\u` past ASCII.
pub(super) fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
