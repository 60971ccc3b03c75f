//! Turns a draw list into one vertex buffer and the passes that WebGL makes over it (`js/renderer.js`).

use bytemuck::{Pod, Zeroable};
use openbone_runtime::{Blend, Color, DrawItem, DrawKind, DrawList, Text, Wrap};
use serde::Serialize;
use serde_json::{Value, json};

use crate::path::{self, Point, Triangle};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    position: Point,
    uv: Point,
    /// The two colours of the tint, premultiplied.
    light: [u8; 4],
    dark: [u8; 4],
    /// The part of the texture that may be sampled, as the least and the greatest uv.
    window: [f32; 4],
}

/// What a pass does with its triangles.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
enum Role {
    Paint,
    /// Counts their windings in the stencil buffer.
    Wind,
    /// Paints where the count is not zero, and clears it.
    Fill,
    /// Makes the mask of where the count is not zero.
    Mask,
    /// Forgets the mask. It has no triangles.
    Unmask,
}

#[derive(Clone, PartialEq, Serialize)]
struct Style {
    role: Role,
    blend: &'static str,
    texture: Option<usize>,
    /// A layer of a text, whose triangles are the unit square.
    text: Option<Value>,
}

#[derive(Serialize)]
struct Pass {
    style: Style,
    /// Where its indices end. They start where those of the pass before end.
    end: usize,
}

#[derive(Default)]
pub(crate) struct Scene {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    passes: Vec<Pass>,
}

/// A window that leaves wrapping to the texture.
const EVERYWHERE: [f32; 4] = [-1e9, -1e9, 1e9, 1e9];

impl Style {
    fn new(role: Role, blend: Blend) -> Self {
        Self { role, blend: blend.as_str(), texture: None, text: None }
    }
}

impl Scene {
    /// The `Scene` of `js/types.d.ts`. The buffers that it points to last until the next call.
    pub fn build(&mut self, list: &DrawList<'_>) -> Value {
        self.vertices.clear();
        self.indices.clear();
        self.passes.clear();
        let masks: Vec<_> = list.masks().collect();
        let mut mask = None;
        for item in list.iter() {
            if mask != item.mask() {
                mask = item.mask();
                self.set_mask(mask.map(|index| masks[index].vertices));
            }
            match item.text() {
                Some(text) => self.add_text(&item, &text),
                None if item.kind() == DrawKind::Shape => self.add_shape(&item),
                None => self.add_triangles(&item),
            }
        }
        let span = |bytes: &[u8]| [bytes.as_ptr() as usize, bytes.len()];
        json!({
            "vertices": span(bytemuck::cast_slice(&self.vertices)),
            "indices": span(bytemuck::cast_slice(&self.indices)),
            "passes": self.passes,
        })
    }

    fn set_mask(&mut self, outline: Option<&[Point]>) {
        self.end_pass(Style::new(Role::Unmask, Blend::Normal));
        if let Some(outline) = outline {
            let triangles: Vec<_> = path::fan(outline).collect();
            self.add_non_zero(&triangles, [0.0; 4], Style::new(Role::Mask, Blend::Normal));
        }
    }

    fn add_triangles(&mut self, item: &DrawItem<'_>) {
        let (first, count) = (self.vertices.len() as u32, item.vertices().len());
        let dark = item.dark().map_or([0.0; 4], |dark| dark.to_array());
        let window = window(item);
        self.vertices.extend(item.vertices().iter().enumerate().map(|(index, &position)| {
            let own = item.vertex_colors().and_then(|colors| colors.get(index));
            let light = own.map_or(item.color().to_array(), |color| color.map(f64::from));
            Vertex {
                position,
                uv: item.uvs().get(index).copied().unwrap_or_default(),
                light: premultiplied(light),
                dark: premultiplied([dark[0], dark[1], dark[2], light[3]]),
                window,
            }
        }));
        let triangles = item.indices().as_chunks::<3>().0.iter();
        let whole =
            triangles.filter(|corners| corners.iter().all(|&index| usize::from(index) < count));
        self.indices.extend(whole.flatten().map(|&index| first + u32::from(index)));
        let texture = item.texture().map(|texture| texture.index);
        self.end_pass(Style { texture, ..Style::new(Role::Paint, item.blend()) });
    }

    fn add_shape(&mut self, item: &DrawItem<'_>) {
        let (outline, color) = (item.vertices(), item.color().to_array());
        let style = |role| Style::new(role, item.blend());
        if color[3] > 0.0 {
            let triangles: Vec<_> = path::fan(outline).collect();
            if path::fan_is_flat(outline) {
                self.add_plain(&triangles, color, style(Role::Paint));
            } else {
                self.add_non_zero(&triangles, color, style(Role::Fill));
            }
        }
        if let Some(stroke) = item.stroke().filter(|stroke| stroke.width > 0.0) {
            let triangles = path::stroke(outline, stroke.width as f32);
            self.add_non_zero(&triangles, stroke.color.to_array(), style(Role::Fill));
        }
    }

    /// The page paints each layer opaque and untinted, so that a fade does not have it painted again.
    fn add_text(&mut self, item: &DrawItem<'_>, text: &Text<'_>) {
        let style = text.style;
        let outline = style.outline.filter(|_| style.outline_width > 0.0);
        let layers = outline
            .map(|color| (color, style.outline_width))
            .into_iter()
            .chain([(style.fill, 0.0)]);
        for (Color { r, g, b, a }, outline_width) in layers {
            let layer = json!({
                "matrix": text.matrix.to_array(),
                "look": {
                    "content": text.content, "font": *style.font, "size": style.size, "weight": style.weight,
                    "align": style.align.as_str(), "width": style.width,
                    "color": [r, g, b], "outlineWidth": outline_width,
                },
            });
            let mut tint = item.color().to_array();
            tint[3] *= a;
            let style = Style { text: Some(layer), ..Style::new(Role::Paint, item.blend()) };
            self.add_plain(&path::rectangle([0.0, 1.0], [0.0, 1.0]), tint, style);
        }
    }

    fn add_non_zero(&mut self, triangles: &[Triangle], color: [f64; 4], style: Style) {
        let is_finite =
            triangles.as_flattened().as_flattened().iter().all(|value| value.is_finite());
        if is_finite && !triangles.is_empty() {
            self.add_plain(triangles, color, Style::new(Role::Wind, Blend::Normal));
            self.add_plain(&path::cover(triangles), color, style);
        } else {
            // A mask without an area still hides what it clips.
            self.end_pass(style);
        }
    }

    fn add_plain(&mut self, triangles: &[Triangle], color: [f64; 4], style: Style) {
        let (first, light) = (self.vertices.len() as u32, premultiplied(color));
        let vertex =
            |&position| Vertex { position, uv: position, light, dark: [0; 4], window: EVERYWHERE };
        self.vertices.extend(triangles.as_flattened().iter().map(vertex));
        self.indices.extend(first..self.vertices.len() as u32);
        self.end_pass(style);
    }

    /// Ends a pass, or extends the last one if that draws the same.
    fn end_pass(&mut self, style: Style) {
        let end = self.indices.len();
        // Multiplying takes two draws, and another item must not come between them.
        let can_join = style.role == Role::Paint && style.blend != Blend::Multiply.as_str();
        match self.passes.last_mut() {
            Some(last) if can_join && last.style == style => last.end = end,
            _ => self.passes.push(Pass { style, end }),
        }
    }
}

/// Keeps an image of an atlas from sampling its neighbours.
fn window(item: &DrawItem<'_>) -> [f32; 4] {
    let mut window = EVERYWHERE;
    if let Some((texture, rect)) = item.texture().zip(item.texture_rect()) {
        let axes = [
            (texture.wrap_x, rect.x, rect.width, texture.width),
            (texture.wrap_y, rect.y, rect.height, texture.height),
        ];
        for (axis, (wrap, start, length, whole)) in axes.into_iter().enumerate() {
            if wrap == Wrap::Clamp && whole > 0.0 {
                window[axis] = (start / whole) as f32;
                window[axis + 2] = ((start + length) / whole) as f32;
            }
        }
    }
    window
}

fn premultiplied(color: [f64; 4]) -> [u8; 4] {
    let [r, g, b, a] = color.map(|channel| channel.clamp(0.0, 1.0));
    [r * a, g * a, b * a, a].map(|channel| (channel * 255.0 + 0.5) as u8)
}
