//! Turns a draw list into layers for the rasteriser.

use openbone_runtime::{Color, DrawItem, DrawKind, DrawList, Rig, Text};
use tiny_skia_path::{Path, Stroke};

use crate::error::Warnings;
use crate::raster::{self, Layer, Paint, Painter, Sampler, Tint, Triangle};
use crate::text::{Part, PointBudget, Typesetter, check_texts};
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

    /// Makes an image that is missing or damaged an [error](Error::NoImage), for pictures that are to be shipped.
    #[must_use]
    pub fn without_placeholders(mut self) -> Self {
        self.textures.refuse_placeholders();
        self
    }

    /// Draws `list`, which comes from an instance of this renderer's rig, on rayon's thread pool.
    ///
    /// An asset that is missing or damaged gets a stand-in and a [warning](Self::take_warnings).
    /// One that is [refused](Error::Refused) is an error, and so is [too much text](Error::TooMuchText).
    pub fn render(
        &self,
        list: &DrawList,
        view: &View,
        background: Option<Color>,
    ) -> Result<Frame, Error> {
        check_texts(list)?;
        let to_pixels = view.transform();
        let images = self.textures.needed_by(list, is_triangles, &self.assets, &self.warnings)?;
        let masks: Vec<_> =
            list.masks().map(|mask| raster::polygon(mask.vertices)?.transform(to_pixels)).collect();
        let mut frame =
            Frame::filled(view, background.map_or([0; 4], |color| raster::solid(color.to_array())));
        let (mut painter, mut points) = (Painter::new(&mut frame, &masks), PointBudget::default());
        for item in list.iter() {
            let mut push =
                |paint| painter.push(Layer { paint, blend: item.blend(), mask: item.mask() });
            let mut fill = |path: Option<Path>, color| {
                path.into_iter()
                    .for_each(|path| push(Paint::Path { path, color: raster::solid(color) }))
            };
            if is_triangles(&item) {
                push(triangles(&item, view, &images));
            } else if let Some(text) = item.text() {
                let block = self.typesetter.set(&text, &self.assets, &self.warnings)?;
                for (part, color) in text_parts(&text, item.color()) {
                    fill(block.visible(part, &text.matrix, view, &mut points)?, color);
                }
            } else {
                shape_fills(&item).for_each(|(path, color)| fill(path.transform(to_pixels), color));
            }
        }
        painter.flush();
        Ok(frame)
    }

    /// A rectangle around all that `list` draws, with strokes, outlines and text that overflows its
    /// box, and without what masks cut away. `None` if it draws nothing.
    pub fn content_bounds(&self, list: &DrawList) -> Result<Option<Area>, Error> {
        check_texts(list)?;
        let masks: Vec<_> =
            list.masks().map(|mask| Area::around(mask.vertices.iter().copied())).collect();
        let mut areas = Vec::new();
        for item in list.iter() {
            let area = if is_triangles(&item) {
                Area::around(item.vertices().iter().copied())
            } else if let Some(text) = item.text() {
                let block = self.typesetter.set(&text, &self.assets, &self.warnings)?;
                // The outline, which comes first, lies around the fill.
                let widest = text_parts(&text, item.color()).next();
                widest.and_then(|(part, _)| block.bounds(part, &text.matrix))
            } else {
                let around =
                    |(path, _): Fill| Area::around(path.points().iter().map(|p| [p.x, p.y]));
                shape_fills(&item).filter_map(around).reduce(Area::union)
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
}

/// What shows of a text, back to front, with its straight colour.
fn text_parts(text: &Text, tint: Color) -> impl Iterator<Item = (Part, [f64; 4])> + use<> {
    let outline = text.style.outline.filter(|_| text.style.outline_width > 0.0);
    let parts = [(Part::Outline, outline), (Part::Fill, Some(text.style.fill))];
    parts.into_iter().filter_map(move |(part, color)| {
        let (color, tint) = (color?.to_array(), tint.to_array());
        let tinted: [f64; 4] = std::array::from_fn(|i| color[i] * tint[i]);
        (tinted[3] > 0.0).then_some((part, tinted))
    })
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

/// A shape is filled from its outline rather than its triangles, which gives it a smooth edge. In a
/// packed rig its texture is the page's white block, which would change nothing.
fn shape_fills(item: &DrawItem) -> impl Iterator<Item = Fill> + use<> {
    let outline = raster::polygon(item.vertices());
    let stroke = item.stroke().filter(|stroke| stroke.width > 0.0).and_then(|stroke| {
        let pen =
            Stroke { width: stroke.width as f32, miter_limit: MITER_LIMIT, ..Stroke::default() };
        Some((outline.as_ref()?.stroke(&pen, 1.0)?, stroke.color.to_array()))
    });
    let fills = [outline.map(|path| (path, item.color().to_array())), stroke];
    fills.into_iter().flatten().filter(|(_, color)| color[3] > 0.0)
}

fn is_triangles(item: &DrawItem) -> bool {
    item.text().is_none() && item.kind() != DrawKind::Shape
}
