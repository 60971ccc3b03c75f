//! The runtime's scene as `js/renderer.js` reads it.

use openbone_runtime::scene::{Fit, Scene, Step, TextLayer, premultiplied};
use openbone_runtime::{Artboard, Color};
use serde_json::{Value, json};

/// The page's own fit, `auto`, covers the canvas if this much of the artboard still shows.
const LEAST_SHOWN: f64 = 0.85;

/// The `Scene` of `js/types.d.ts`. The buffers that it points to last until the next frame.
pub(crate) fn describe(scene: &Scene) -> Value {
    let step = |step| {
        let (kind, indices, blend, texture) = match step {
            Step::Draw(batch) => ("draw", batch.indices, batch.blend, batch.texture),
            Step::Mask(indices) => ("mask", indices, Default::default(), None),
            Step::Unmask(indices) => ("unmask", indices, Default::default(), None),
            Step::Text(layer) => return text(&layer),
        };
        let fields = [
            kind.into(),
            blend.as_str().into(),
            indices.start.into(),
            indices.len().into(),
            texture.map(|key| key.index()).into(),
        ];
        Value::Array(fields.into())
    };
    Value::Array(vec![
        span(scene.vertex_bytes()),
        span(scene.index_bytes()),
        scene.steps().map(step).collect(),
    ])
}

/// Where bytes lie in the module's memory, and how many they are.
pub(crate) fn span(bytes: &[u8]) -> Value {
    Value::Array(vec![(bytes.as_ptr() as usize).into(), bytes.len().into()])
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
    Value::Array(vec![
        "text".into(),
        layer.blend.as_str().into(),
        numbers(&layer.matrix.to_array()),
        tint,
        look,
    ])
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
