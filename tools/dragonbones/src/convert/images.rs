//! The atlas regions that a rig uses, as OpenBone images.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use kurbo::{Point, Rect, Size, Vec2};
use serde_json::{Value, json};

use super::json::Names;
use crate::Atlas;
use crate::atlas::Region;
use crate::report::{Error, Report, Result, listed};

/// A region, and the whole image that OpenBone sees it as a part of.
#[derive(Clone, Copy)]
pub(super) struct Image<'a> {
    region: &'a Region,
    page: usize,
    scale: f64,
    /// The whole image, in pixels from the corner of DragonBones' untrimmed frame. That is the frame
    /// itself, unless the packed pixels stick out of it.
    whole: Rect,
}

impl Image<'_> {
    fn packed(&self) -> Rect {
        Rect::from_origin_size(self.region.offset.to_point(), self.region.size)
    }

    /// Where the packed pixels start in the whole image.
    fn offset(&self) -> Vec2 {
        self.packed().origin() - self.whole.origin()
    }

    /// The whole image in its display's space.
    pub fn placed(&self, pivot: Vec2) -> Rect {
        let Size { width, height } = self.region.frame;
        (self.whole - Vec2::new(pivot.x * width, pivot.y * height))
            .scale_from_origin(1.0 / self.scale)
    }

    /// DragonBones' uvs span the packed pixels, and OpenBone's the whole image.
    pub fn uv(&self, uv: Point) -> [f64; 2] {
        let (offset, size) = (self.offset(), self.region.size);
        [
            (offset.x + uv.x * size.width) / self.whole.width(),
            (offset.y + uv.y * size.height) / self.whole.height(),
        ]
    }
}

pub(super) fn image_id(name: &str) -> String {
    format!("image:{name}")
}

pub(super) struct Images<'a> {
    atlases: &'a [Atlas],
    used: BTreeMap<&'a str, Image<'a>>,
    missing: BTreeSet<&'a str>,
}

impl<'a> Images<'a> {
    pub fn new(atlases: &'a [Atlas]) -> Self {
        Self { atlases, used: BTreeMap::new(), missing: BTreeSet::new() }
    }

    /// The first region called `name`, which from now on is in the document.
    pub fn take(&mut self, name: &'a str) -> Option<Image<'a>> {
        let found = self.atlases.iter().enumerate().find_map(|(page, atlas)| {
            let region = atlas.regions.get(name).filter(|region| region.size.min_side() > 0.0)?;
            let image = Image { region, page, scale: atlas.scale, whole: region.frame.to_rect() };
            Some(Image { whole: image.whole.union(image.packed()), ..image })
        });
        if let Some(image) = found {
            self.used.insert(name, image);
        } else {
            self.missing.insert(name);
        }
        found
    }

    /// Sets the document's `images` and `atlas`.
    pub fn write(&self, document: &mut Value, report: &mut Report) -> Result<()> {
        if !self.missing.is_empty() {
            let missing = listed(self.missing.iter().copied());
            if self.atlases.is_empty() {
                return Err(Error::new(format_args!(
                    "found no atlas (*_tex.json) for the images {missing}: name one with --atlas"
                )));
            }
            report.warn(format_args!("images that no atlas has are not drawn: {missing}"));
        }

        let images = self.used.iter().map(|(name, image)| {
            let Size { width, height } = image.whole.size();
            json!({ "id": image_id(name), "name": name, "src": "", "width": width, "height": height })
        });
        document["images"] = images.collect();
        if !self.used.is_empty() {
            let regions: Vec<_> =
                self.used.iter().map(|(name, image)| region(name, image)).collect();
            document["atlas"] = json!({ "regions": regions, "padding": 0 });
            document["atlas"]["pages"] = self.pages().into();
        }
        Ok(())
    }

    fn pages(&self) -> Vec<Value> {
        let mut names = Names::default();
        let used: BTreeSet<usize> = self.used.values().map(|image| image.page).collect();
        let pages = used.into_iter().map(|page| {
            let atlas = &self.atlases[page];
            json!({
                "id": format!("page:{page}"),
                "name": names.unique(if atlas.name.is_empty() { "page" } else { &atlas.name }),
                "src": format!("data:{};base64,{}", atlas.media_type, STANDARD.encode(&atlas.image)),
                "width": atlas.size.width, "height": atlas.size.height,
            })
        });
        pages.collect()
    }
}

fn region(name: &str, image: &Image) -> Value {
    let Region { corner, size, rotated, .. } = *image.region;
    let mut json = json!({
        "image": image_id(name), "page": format!("page:{}", image.page),
        "x": corner.x, "y": corner.y, "width": size.width, "height": size.height,
        "offsetX": image.offset().x, "offsetY": image.offset().y,
        "originalWidth": image.whole.width(), "originalHeight": image.whole.height(),
    });
    if rotated {
        json["rotated"] = true.into();
    }
    json
}
