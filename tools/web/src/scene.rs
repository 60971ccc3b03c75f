//! The runtime's scene as `js/renderer.js` reads it.

use openbone_runtime::scene::{Fit, Scene, Step, TextLayer, premultiplied};
use openbone_runtime::{Artboard, Color};
use serde_json::{Value, json};

/// The page's own fit, `auto`, covers the canvas if this much of the artboard still shows.
const LEAST_SHOWN: f64 = 0.85;

/// A scene as rows of five words, which last until the next frame, as does all that they point to.
///
/// The first row has the spans of the vertices and of the indices, and the count of the other rows. Each of those is a
/// step: its kind, its blend mode, its first index, its count of indices, and 1 more than its texture or else 0. A text
/// has the span of its JSON in place of the indices.
#[derive(Default)]
pub(crate) struct Table {
    rows: Vec<[u32; 5]>,
    texts: Vec<String>,
}

impl Table {
    pub fn describe(&mut self, scene: &Scene) -> &[u32] {
        self.texts.clear();
        self.rows.clear();
        self.rows.push([0; 5]);
        for step in scene.steps() {
            let (kind, indices, blend, texture) = match step {
                Step::Draw(batch) => (0, batch.indices, batch.blend, batch.texture),
                Step::Mask(indices) => (1, indices, Default::default(), None),
                Step::Unmask(indices) => (2, indices, Default::default(), None),
                Step::Text(layer) => {
                    let json = text(&layer).to_string();
                    let [address, length] = span(json.as_bytes());
                    self.texts.push(json);
                    self.rows.push([3, layer.blend as u32, address, length, 0]);
                    continue;
                }
            };
            let texture = texture.map_or(0, |key| key.index() as u32 + 1);
            self.rows.push([kind, blend as u32, indices.start, indices.len() as u32, texture]);
        }
        let ([a, b], [c, d]) = (span(scene.vertex_bytes()), span(scene.index_bytes()));
        self.rows[0] = [a, b, c, d, self.rows.len() as u32 - 1];
        self.rows.as_flattened()
    }
}

/// Where bytes lie in the module's memory, and how many they are.
pub(crate) fn span(bytes: &[u8]) -> [u32; 2] {
    [bytes.as_ptr() as usize as u32, bytes.len() as u32]
}

/// The page paints a layer opaque and untinted, so that a fade does not have it painted again.
fn text(layer: &TextLayer<'_>) -> Value {
    let (style, Color { r, g, b, a }) = (layer.style, layer.color);
    let tint = premultiplied(Color { a: layer.tint.a * a, ..layer.tint });
    let line = |(line, at): (&str, [f64; 2])| Value::Array(vec![line.into(), numbers(&at)]);
    let look = json!({
        "lines": layer.lines().map(line).collect::<Value>(), "align": style.align.as_str(), "font": *style.font,
        "size": style.size, "weight": style.weight, "color": numbers(&[r, g, b]), "outlineWidth": layer.outline_width,
    });
    let tint = numbers(&tint.map(|channel| f64::from(channel) / 255.0));
    Value::Array(vec![numbers(&layer.matrix.to_array()), tint, look])
}

/// The pixels for a unit along each axis of a canvas of `size`. Any word but those of [`Fit`] is `auto`.
pub(crate) fn scale(artboard: Artboard, fit: &str, size: [f64; 2]) -> Value {
    let scale = |fit: Fit| fit.scale([artboard.width, artboard.height], size);
    let is_near = scale(Fit::Contain)[0] >= LEAST_SHOWN * scale(Fit::Cover)[0];
    let named = Fit::ALL.into_iter().find(|known| known.as_str() == fit);
    numbers(&scale(named.unwrap_or(if is_near { Fit::Cover } else { Fit::Contain })))
}

pub(crate) fn numbers(numbers: &[f64]) -> Value {
    numbers.iter().copied().collect()
}
