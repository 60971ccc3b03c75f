//! Turns a draw list into layers for the rasteriser.

use openbone_runtime::{Color, DrawItem, DrawKind, DrawList, Rig, Text};
use tiny_skia_path::{Path, Stroke, Transform};

use crate::error::Warnings;
use crate::raster::{self, Layer, Paint, Sampler, Tint, Triangle};
use crate::text::Typesetter;
use crate::textures::{Needed, Textures};
use crate::{Area, Assets, Error, Frame, View};

/// A 2D canvas's default, which upstream's strokes get.
const MITER_LIMIT: f32 = 10.0;

/// Draws the instances of one rig. It keeps their decoded images and fonts, and can be shared
/// between threads.
pub struct Renderer {
    assets: Assets,
    textures: Textures,
    typesetter: Typesetter,
    warnings: Warnings,
}

/// A path in skeleton space, and the straight colour to fill it with.
type Fill = (Path, [f64; 4]);

impl Renderer {
    /// Reads nothing yet: each image and font is loaded when it is first drawn.
    pub fn new(rig: &Rig, assets: Assets) -> Self {
        Self {
            assets,
            textures: Textures::new(),
            typesetter: Typesetter::new(rig),
            warnings: Warnings::default(),
        }
    }

    /// Uses only the document's fonts and the built-in one, so that text is the same on every machine.
    #[must_use]
    pub fn without_installed_fonts(mut self) -> Self {
        self.typesetter.ignore_installed_fonts();
        self
    }

    /// Draws `list`, which comes from an instance of this renderer's rig, on rayon's thread pool.
    ///
    /// An asset that is missing or damaged gets a stand-in and a [warning](Self::take_warnings).
    /// One that is [refused](Error::Refused) is an error.
    pub fn render(
        &self,
        list: &DrawList,
        view: &View,
        background: Option<Color>,
    ) -> Result<Frame, Error> {
        let to_pixels = view.transform();
        let images = self.textures.needed_by(list, is_triangles, &self.assets, &self.warnings)?;
        let mut layers = Vec::with_capacity(list.len());
        for item in list.iter() {
            let mut push =
                |paint| layers.push(Layer { paint, blend: item.blend(), mask: item.mask() });
            match self.fills(&item)? {
                None => push(Self::triangles(&item, view, &images)),
                Some(fills) => {
                    let placed = fills
                        .into_iter()
                        .filter_map(|(path, color)| Some((path.transform(to_pixels)?, color)));
                    placed.for_each(|(path, color)| {
                        push(Paint::Path { path, color: raster::solid(color) })
                    });
                }
            }
        }
        let masks: Vec<_> =
            list.masks().map(|mask| raster::polygon(mask.vertices)?.transform(to_pixels)).collect();
        let mut frame =
            Frame::filled(view, background.map_or([0; 4], |color| raster::solid(color.to_array())));
        raster::paint(&mut frame, &layers, &masks);
        Ok(frame)
    }

    /// A rectangle around all that `list` draws, with strokes, outlines and text that overflows its
    /// box, and without what masks cut away. `None` if it draws nothing.
    pub fn content_bounds(&self, list: &DrawList) -> Result<Option<Area>, Error> {
        let masks: Vec<_> =
            list.masks().map(|mask| Area::around(mask.vertices.iter().copied())).collect();
        let mut areas = Vec::new();
        for item in list.iter() {
            let area = match self.fills(&item)? {
                None => Area::around(item.vertices().iter().copied()),
                Some(fills) => Area::around(
                    fills.iter().flat_map(|(path, _)| path.points()).map(|p| [p.x, p.y]),
                ),
            };
            let window = item.mask().map_or(area, |index| masks[index]);
            areas.extend(area.zip(window).and_then(|(area, window)| area.intersection(window)));
        }
        Ok(areas.into_iter().reduce(Area::union))
    }

    /// What had to be drawn with a stand-in since the last call. Each cause is told once.
    pub fn take_warnings(&self) -> Vec<String> {
        self.warnings.take()
    }

    /// The visible paths of a shape or a text, back to front. `None` for an item made of triangles.
    fn fills(&self, item: &DrawItem) -> Result<Option<Vec<Fill>>, Error> {
        let fills = match item.text() {
            Some(text) => self.text_fills(&text, item.color())?,
            None if item.kind() == DrawKind::Shape => shape_fills(item),
            None => return Ok(None),
        };
        Ok(Some(fills.into_iter().flatten().filter(|(_, color)| color[3] > 0.0).collect()))
    }

    fn text_fills(&self, text: &Text, tint: Color) -> Result<[Option<Fill>; 2], Error> {
        let glyphs = self.typesetter.set(text, &self.assets, &self.warnings)?;
        let [a, b, c, d, x, y] = text.matrix.to_array().map(|value| value as f32);
        let fill = |path: &Option<Path>, color: Option<Color>| {
            let (color, tint) = (color?.to_array(), tint.to_array());
            let path = path.clone()?.transform(Transform::from_row(a, c, b, d, x, y))?;
            Some((path, std::array::from_fn(|i| color[i] * tint[i])))
        };
        Ok([fill(&glyphs.outline, text.style.outline), fill(&glyphs.fill, Some(text.style.fill))])
    }

    fn triangles<'a>(item: &DrawItem, view: &View, images: &'a Needed) -> Paint<'a> {
        let sampler = item
            .texture()
            .map(|texture| Sampler::new(&images[&texture.index], texture, item.texture_rect()));
        let (vertices, uvs) = (item.vertices(), item.uvs());
        let corner = |index: u16| {
            let [x, y] = *vertices.get(usize::from(index))?;
            let uv = uvs.get(usize::from(index)).copied().unwrap_or_default();
            Some((view.to_pixels(x.into(), y.into()), uv.map(f64::from)))
        };
        let dark = item.dark().map(|dark| dark.to_array());
        let tint = Tint::new(item.color().to_array(), dark);
        let triangle = |&[a, b, c]: &[u16; 3]| {
            // Only particles have vertex colours, and the corners of one particle share theirs.
            let own = item.vertex_colors().and_then(|colors| colors.get(usize::from(a)));
            let tint = own.map_or(tint, |color| Tint::new(color.map(f64::from), dark));
            Triangle::new([corner(a)?, corner(b)?, corner(c)?], tint)
        };
        Paint::Triangles {
            triangles: item.indices().as_chunks().0.iter().filter_map(triangle).collect(),
            sampler,
        }
    }
}

/// A shape is filled from its outline rather than its triangles, which gives it a smooth edge. In a
/// packed rig its texture is the page's white block, which would change nothing.
fn shape_fills(item: &DrawItem) -> [Option<Fill>; 2] {
    let outline = raster::polygon(item.vertices());
    let stroke = item.stroke().filter(|stroke| stroke.width > 0.0).and_then(|stroke| {
        let pen =
            Stroke { width: stroke.width as f32, miter_limit: MITER_LIMIT, ..Stroke::default() };
        Some((outline.as_ref()?.stroke(&pen, 1.0)?, stroke.color.to_array()))
    });
    [outline.map(|path| (path, item.color().to_array())), stroke]
}

fn is_triangles(item: &DrawItem) -> bool {
    item.text().is_none() && item.kind() != DrawKind::Shape
}
