//! Draws a draw list by way of its scene, with the images and fonts that it needs.

use openbone_runtime::scene::{Batch, Masks, Scene, Step, premultiplied};
use openbone_runtime::{Color, DrawList, Rig, Texture};
use openbone_text::{Part, Typesetter};

use crate::error::Warnings;
use crate::layers::{Layers, part, runs};
use crate::text::{self, PointBudget, check_texts};
use crate::textures::Textures;
use crate::{Area, Assets, Error, Frame, View};

/// Draws the instances of one rig. It keeps their decoded images and fonts, and can be shared
/// between threads.
pub struct Renderer {
    rig: Rig,
    masks: Masks,
    assets: Assets,
    textures: Textures,
    typesetter: Typesetter,
    warnings: Warnings,
}

impl Renderer {
    /// Reads nothing yet: each image and font is loaded when it is first drawn.
    pub fn new(rig: &Rig, assets: Assets) -> Self {
        Self {
            rig: rig.clone(),
            masks: Masks::Stencil,
            typesetter: Typesetter::new(rig, assets.clone()),
            assets,
            textures: Textures::new(),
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

    /// Chooses how masks are applied. [`Masks::Clip`] shows what a game without a stencil buffer draws: it leaves an
    /// image's edge jagged where a mask cuts it.
    #[must_use]
    pub fn with_masks(mut self, masks: Masks) -> Self {
        self.masks = masks;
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
        let scene = scene_of(list, self.masks)?;
        let sampled = scene.steps().filter_map(|step| match step {
            Step::Draw(batch) if runs(&scene, &batch).any(|(_, is_shape)| !is_shape) => {
                self.texture(&batch)
            }
            _ => None,
        });
        let images = self.textures.needed(sampled, &self.assets, &self.warnings)?;
        let mut frame = Frame::filled(view, background.map_or([0; 4], premultiplied));
        let (mut layers, mut points) =
            (Layers::new(&scene, view, &mut frame), PointBudget::default());
        for step in scene.steps() {
            match step {
                Step::Mask(indices) => layers.set_stencil(Some(indices)),
                Step::Unmask(_) => layers.set_stencil(None),
                Step::Draw(batch) => {
                    let image =
                        self.texture(&batch).and_then(|it| Some((it, &**images.get(&it.index)?)));
                    layers.draw(&batch, image);
                }
                Step::Text(text) => {
                    let block = self.typesetter.set(&text)?;
                    let path =
                        text::visible(&block, Part::of(&text), &text.matrix, view, &mut points)?;
                    path.into_iter().for_each(|path| layers.text(&text, path));
                }
            }
        }
        layers.finish();
        Ok(frame)
    }

    /// A rectangle around all that `list` draws, with strokes, outlines and text that overflows its
    /// box, and without what masks cut away. `None` if it draws nothing.
    pub fn content_bounds(&self, list: &DrawList) -> Result<Option<Area>, Error> {
        let scene = scene_of(list, Masks::Stencil)?;
        let around = |indices: &[u32]| {
            Area::around(indices.iter().map(|&index| scene.vertices()[index as usize].position))
        };
        let (mut bounds, mut window) = (None::<Area>, None);
        for step in scene.steps() {
            let mut add = |area: Option<Area>| {
                let shown = area.and_then(|area| area.intersection(window.unwrap_or(area)));
                bounds = bounds.into_iter().chain(shown).reduce(Area::union);
            };
            match step {
                Step::Mask(indices) => window = around(part(&scene, indices)),
                Step::Unmask(_) => window = None,
                Step::Draw(batch) => {
                    part(&scene, batch.indices).chunks(3).map(around).for_each(add)
                }
                Step::Text(text) => {
                    let block = self.typesetter.set(&text)?;
                    add(text::bounds(&block, Part::of(&text), &text.matrix));
                }
            }
        }
        Ok(bounds)
    }

    /// What had to be drawn with a stand-in since the last call. Each cause is told once.
    pub fn take_warnings(&self) -> Vec<String> {
        self.typesetter.take_warnings().into_iter().for_each(|it| self.warnings.push(it));
        self.warnings.take()
    }

    fn texture(&self, batch: &Batch) -> Option<&Texture> {
        self.rig.textures().get(batch.texture?.index())
    }
}

fn scene_of(list: &DrawList, masks: Masks) -> Result<Scene, Error> {
    check_texts(list)?;
    let mut scene = Scene::new(masks);
    scene.add(list)?;
    Ok(scene)
}
