//! Turns the texts of one rig into triangles, and keeps those.

use std::sync::Arc;

use foldhash::HashMap;
use lyon_tessellation::math::point;
use openbone_runtime::Blend;
use openbone_runtime::scene::TextLayer;
use openbone_text::{Block, EM, MAX_BYTES, Part, ShapeId, Typesetter};

use crate::Error;
use crate::glyphs::{self, Mesh};

/// How far a curve's straight pieces may be from it, in pixels.
const TOLERANCE: f64 = 0.1;
/// The vertices of one text. A letter has about 30.
const MAX_VERTICES: usize = 1 << 21;
/// Up to this many points, a translucent text is filled as one, so that glyphs which overlap are blended once.
const MAX_UNITED_POINTS: usize = 1 << 16;
/// The bytes at which the texts that are not shown any more are first forgotten.
const KEPT_BYTES: usize = 8 << 20;

/// All that decides a text's triangles.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Key {
    content: String,
    font: String,
    numbers: [u64; 6],
    is_united: bool,
}

struct Kept {
    /// In the units of the text's box.
    mesh: Result<Mesh, Error>,
    /// Whether it was asked for since room was last made.
    is_used: bool,
    bytes: usize,
}

pub(crate) struct Lettering {
    pub typesetter: Arc<Typesetter>,
    texts: HashMap<Key, Kept>,
    /// By the bits of the outline's radius and of the tolerance. They make a text that changes in every frame cheap.
    glyphs: HashMap<(ShapeId, [u64; 2]), Mesh>,
    /// What was added since room was last made, and what was left then.
    bytes: [usize; 2],
    /// Kept so that a search allocates nothing.
    key: Key,
}

impl Lettering {
    pub fn new(typesetter: Arc<Typesetter>) -> Self {
        let (texts, glyphs, bytes, key) = Default::default();
        Self { typesetter, texts, glyphs, bytes, key }
    }

    /// The triangles of `text` in its box, fine enough for `density` pixels to a unit of that.
    pub fn mesh(&mut self, text: &TextLayer, density: f64) -> Result<&Mesh, Error> {
        if text.content.len() > MAX_BYTES {
            return Err(Error::TooMuchText { limit: MAX_BYTES, unit: "bytes" });
        }
        let (style, key) = (text.style, &mut self.key);
        // In steps, so that a zoom does not cut the curves anew in every frame.
        let pixels = (style.size + text.outline_width) * density;
        let level =
            [16.0, 64.0, 256.0, 1024.0].into_iter().find(|&it| pixels <= it).unwrap_or(4096.0);
        let tolerance = TOLERANCE / level * f64::from(EM) * (1.0 + text.outline_width / style.size);
        text.content.clone_into(&mut key.content);
        (*style.font).clone_into(&mut key.font);
        key.numbers =
            [style.size, style.weight, style.width, text.outline_width, text.anchor(), level]
                .map(f64::to_bits);
        key.is_united = text.blend != Blend::Normal || (text.color * text.tint).a < 1.0;

        if !self.texts.contains_key(key) {
            let block = self.typesetter.set(text).map_err(Error::from);
            let mesh = block.and_then(|block| self.cut(&block, Part::of(text), tolerance));
            let key = self.key.clone();
            let bytes =
                256 + key.content.len() + key.font.len() + mesh.as_ref().map_or(0, bytes_of);
            self.bytes[0] += bytes;
            self.texts.insert(key, Kept { mesh, is_used: true, bytes });
        }
        let kept = self.texts.get_mut(&self.key).expect("it was just added");
        kept.is_used = true;
        kept.mesh.as_ref().map_err(Error::clone)
    }

    fn cut(&mut self, block: &Block, part: Part, tolerance: f64) -> Result<Mesh, Error> {
        let paths = || block.glyphs.iter().filter_map(|it| Some((it, block.path(it, part)?)));
        let points = || paths().map(|(_, path)| path.points().len()).sum::<usize>();
        let mut mesh = Mesh::with_capacity(0, 0);
        if self.key.is_united && points() <= MAX_UNITED_POINTS {
            mesh = glyphs::fill(paths().map(|(glyph, path)| (path, glyph.at)), tolerance as f32);
        } else {
            let radius = if part == Part::Outline { block.outline_radius } else { 0.0 };
            for glyph in &block.glyphs {
                let key = (block.shapes[glyph.shape].id, [radius, tolerance].map(f64::to_bits));
                let shape = self.glyphs.entry(key).or_insert_with(|| {
                    let path = block.path(glyph, part).map(|path| (path, [0.0; 2]));
                    let shape = glyphs::fill(path, tolerance as f32);
                    self.bytes[0] += bytes_of(&shape);
                    shape
                });
                let (first, [x, y]) = (mesh.vertices.len(), glyph.at.map(|it| it as f32));
                if first + shape.vertices.len() > MAX_VERTICES {
                    return Err(Error::TooMuchText { limit: MAX_VERTICES, unit: "vertices" });
                }
                mesh.vertices.extend(shape.vertices.iter().map(|it| point(it.x + x, it.y + y)));
                mesh.indices.extend(shape.indices.iter().map(|index| first as u32 + index));
            }
        }
        mesh.vertices.iter_mut().for_each(|it| *it *= block.scale as f32);
        Ok(mesh)
    }

    /// To be called between frames, since a counter makes a new text in each. The more texts stay in use, the longer the
    /// others are kept, so that those of several views do not push each other out.
    pub fn make_room(&mut self) {
        let [added, left] = self.bytes;
        if added > KEPT_BYTES.max(left) {
            self.texts.retain(|_, kept| std::mem::take(&mut kept.is_used));
            self.glyphs.clear();
            self.bytes = [0, self.texts.values().map(|kept| kept.bytes).sum()];
        }
    }
}

fn bytes_of(mesh: &Mesh) -> usize {
    size_of_val(&*mesh.vertices) + size_of_val(&*mesh.indices)
}

#[cfg(test)]
mod tests {
    use openbone_runtime::scene::{Masks, Scene, Step};
    use openbone_runtime::{Instance, Rig};

    use super::*;
    use crate::Assets;

    #[test]
    fn texts_that_are_not_shown_any_more_are_forgotten() {
        let rig = Rig::from_bytes(include_bytes!("../../../docs/demo.obone")).unwrap();
        let mut scene = Scene::new(Masks::Clip);
        scene.add(&Instance::without_scripts(&rig).draw_list()).unwrap();
        let Some(Step::Text(title)) = scene.steps().find(|it| matches!(it, Step::Text(_))) else {
            panic!("the demo has a text")
        };
        let mut lettering =
            Lettering::new(Arc::new(Typesetter::new(&rig, Assets::embedded_only())));
        for frame in 0..100 {
            let (content, mut counter) = (frame.to_string(), title);
            counter.content = &content;
            for text in [title, counter] {
                assert!(!lettering.mesh(&text, 1.0).unwrap().indices.is_empty());
            }
            // As if each frame's text were a large one.
            lettering.bytes[0] += KEPT_BYTES / 10;
            lettering.make_room();
        }
        assert!(lettering.texts.len() <= 21, "{}", lettering.texts.len());
        assert!(lettering.texts.keys().any(|key| key.content == title.content));
    }
}
