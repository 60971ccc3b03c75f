//! The specification's draw list.

use std::ffi::c_char;
use std::ptr;

use openbone_runtime::{DrawItem, DrawKind, InputValue, Verbatim};
use serde_json::{Value, json};

use crate::arguments::{output, start};
use crate::instance::Player;
use crate::memory::Arena;
use crate::status::guard;
use crate::values::index;
use crate::{
    OboneBlend, OboneColor, OboneInstance, OboneMatrix, OboneStatus, OboneTextStyle, OboneVertices,
};

/// The type of attachment that a draw item shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
#[allow(missing_docs, reason = "the format's own words")]
pub enum OboneItemKind {
    Region = 0,
    Mesh = 1,
    Shape = 2,
    Sequence = 3,
    Particles = 4,
    Text = 5,
}

/// The line along a shape's vertices.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct OboneStroke {
    /// With the tint in it.
    pub color: OboneColor,
    /// In world space.
    pub width: f64,
}

/// What a text item says.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct OboneItemText {
    /// With all its lines.
    pub content: *const c_char,
    /// How it is set.
    pub style: OboneTextStyle,
    /// From the text's box, with the origin in its middle and y up, to world space.
    pub matrix: OboneMatrix,
}

/// What one slot draws.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct OboneItem {
    /// The attachment's name.
    pub attachment: *const c_char,
    /// For a text, its box.
    pub vertices: OboneVertices,
    /// A u and a v for each vertex.
    pub uvs: *const f32,
    /// For particles, the RGBA of each vertex, in place of `color`. Otherwise null.
    pub colors: *const f32,
    /// Three vertices for each triangle.
    pub indices: *const u16,
    /// Three times the number of triangles.
    pub index_count: usize,
    /// The tint.
    pub color: OboneColor,
    /// What the image's black becomes, or null.
    pub dark: *const OboneColor,
    /// Null, but for a shape that has one.
    pub stroke: *const OboneStroke,
    /// Null, but for a text.
    pub text: *const OboneItemText,
    /// Only for conformance tests, and null for a valid document. What the TypeScript reference has in place of the safe
    /// values here, as a JSON array of pairs: a JSON pointer into a sample's item, and its value.
    pub verbatim: *const c_char,
    /// The attachment's type.
    pub kind: OboneItemKind,
    /// How it is blended with what lies behind.
    pub blend: OboneBlend,
    /// An index into the rig's slots.
    pub slot: i32,
    /// An index into the rig's textures, or -1.
    pub texture: i32,
    /// An index into the list's masks, or -1.
    pub mask: i32,
}

impl OboneItem {
    fn new(item: DrawItem<'_>, arena: &Arena) -> Self {
        let stroke =
            item.stroke().map(|it| OboneStroke { color: it.color.into(), width: it.width });
        let text = item.text().map(|it| OboneItemText {
            content: arena.text(it.content),
            style: OboneTextStyle::new(it.style, arena),
            matrix: it.matrix.into(),
        });
        let verbatim = Vec::from_iter(item.verbatim().map(pair));
        Self {
            attachment: arena.text(item.attachment_name()),
            vertices: item.vertices().into(),
            uvs: start(item.uvs()).cast(),
            colors: start(item.vertex_colors().unwrap_or_default()).cast(),
            indices: start(item.indices()),
            index_count: item.indices().len(),
            color: item.color().into(),
            dark: item.dark().map_or(ptr::null(), |dark| arena.one(dark.into())),
            stroke: stroke.map_or(ptr::null(), |stroke| arena.one(stroke)),
            text: text.map_or(ptr::null(), |text| arena.one(text)),
            verbatim: if verbatim.is_empty() {
                ptr::null()
            } else {
                arena.text(&Value::from(verbatim).to_string())
            },
            kind: match item.kind() {
                DrawKind::Mesh => OboneItemKind::Mesh,
                DrawKind::Shape => OboneItemKind::Shape,
                DrawKind::Sequence => OboneItemKind::Sequence,
                DrawKind::Particles => OboneItemKind::Particles,
                DrawKind::Text => OboneItemKind::Text,
                _ => OboneItemKind::Region,
            },
            blend: item.blend().into(),
            slot: index(item.slot().index()),
            texture: index(item.texture().map(|texture| texture.index)),
            mask: index(item.mask()),
        }
    }
}

fn pair(part: &Verbatim) -> Value {
    let number = |&value: &f32| match f64::from(value) {
        value if value.is_finite() => json!(value),
        value => json!(InputValue::Number(value).to_string()),
    };
    match part {
        Verbatim::LoneCoordinate => json!(["/vertices/-", "NaN"]),
        Verbatim::Uvs(uvs) => json!(["/uvs", Value::from_iter(uvs.iter().map(number))]),
        Verbatim::Indices(indices) => json!(["/indices", indices]),
        Verbatim::Field(pointer, value) => json!([pointer, value]),
    }
}

/// A polygon outside of which items are not drawn.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct OboneMask {
    /// The outline.
    pub vertices: OboneVertices,
    /// Three vertices for each triangle.
    pub indices: *const u16,
    /// Three times the number of triangles.
    pub index_count: usize,
}

/// What an instance draws, slot by slot.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[allow(missing_docs, reason = "lists and their lengths")]
pub struct OboneDrawList {
    /// From back to front.
    pub items: *const OboneItem,
    pub item_count: usize,
    pub masks: *const OboneMask,
    pub mask_count: usize,
}

/// Gives the draw list of the specification, with its exact numbers. A renderer is easier to write on a scene.
///
/// The vertices are the instance's own, so the list lasts only until the next call that changes the instance.
#[unsafe(no_mangle)]
pub extern "C" fn obone_get_draw_list(
    instance: Option<&OboneInstance>,
    list: Option<&mut OboneDrawList>,
) -> OboneStatus {
    guard(|| {
        let list = output(list, "list")?;
        let Player { instance, lent, .. } = &mut *Player::of(instance)?;
        let (drawn, arena) = (instance.draw_list(), lent.draw_list.renew());
        let items = arena.list(drawn.iter().map(|item| OboneItem::new(item, arena)));
        let masks = arena.list(drawn.masks().map(|mask| OboneMask {
            vertices: mask.vertices.into(),
            indices: start(mask.indices),
            index_count: mask.indices.len(),
        }));
        *list = OboneDrawList {
            items: start(items),
            item_count: items.len(),
            masks: start(masks),
            mask_count: masks.len(),
        };
        Ok(())
    })
}
