//! A texture atlas: one page image, and the regions that its JSON file lists.

use std::collections::HashMap;

use kurbo::{Size, Vec2};
use openbone_runtime::Limits;

use crate::read::{Field, parse_json};
use crate::report::{Error, Result};

/// One atlas page.
#[derive(Debug)]
pub struct Atlas {
    pub(crate) name: String,
    pub(crate) image: Vec<u8>,
    pub(crate) media_type: &'static str,
    pub(crate) size: Size,
    /// The size of its images, relative to the rig's units. Positive.
    pub(crate) scale: f64,
    pub(crate) regions: HashMap<String, Region>,
}

#[derive(Debug)]
pub(crate) struct Region {
    /// The top left corner on the page.
    pub corner: Vec2,
    /// The size of the packed pixels, upright.
    pub size: Size,
    /// It is stored a quarter turn clockwise.
    pub rotated: bool,
    /// The size of the image before it was trimmed.
    pub frame: Size,
    /// Where the packed pixels lie in that image.
    pub offset: Vec2,
}

impl Atlas {
    /// Reads an atlas from its JSON (`*_tex.json`) and its image: a PNG, JPEG, WebP, GIF or BMP file.
    pub fn new(json: &[u8], image: Vec<u8>, limits: &Limits) -> Result<Self, Error> {
        if image.len() > limits.file_bytes {
            return Err(Error::over_limit("file_bytes", limits.file_bytes));
        }
        Self::from_field(Field::root(&parse_json(json, limits)?), image)
    }

    pub(crate) fn from_field(atlas: Field, image: Vec<u8>) -> Result<Self> {
        Self::check(atlas)?;
        let decoded = openbone_assets::image::decode(&image, &atlas.get("imagePath").text())
            .map_err(|cause| Error::new(format_args!("its image: {cause}")))?;
        // Many atlases state no size, so the image's own is the one to trust.
        let size = Size::new(decoded.width.into(), decoded.height.into());
        let media_type = decoded.media_type;

        let mut regions = HashMap::new();
        for entry in atlas.get("SubTexture").items()? {
            regions.entry(entry.get("name").text()).or_insert(region(entry, size)?);
        }
        let scale = atlas.get("scale").positive_or(1.0)?;
        Ok(Self { name: atlas.get("name").text(), image, media_type, size, scale, regions })
    }

    /// Fails unless `atlas` looks like one.
    pub(crate) fn check(atlas: Field) -> Result<()> {
        if atlas.get("SubTexture").exists() {
            Ok(())
        } else {
            Err(atlas.error("not a DragonBones atlas: it has no \"SubTexture\" list"))
        }
    }
}

fn region(entry: Field, page: Size) -> Result<Region> {
    let corner = entry.pair("x", "y", 0.0)?;
    let packed = entry.pair("width", "height", 0.0)?;
    let end = corner + packed;
    let starts_inside = corner.x.min(corner.y).min(packed.x).min(packed.y) >= 0.0;
    if !starts_inside || end.x > page.width || end.y > page.height {
        return Err(entry.error(format_args!(
            "the region lies outside the image, which is {} × {}",
            page.width, page.height
        )));
    }

    let rotated = entry.get("rotated").flag_or(false);
    let size = if rotated { Size::new(packed.y, packed.x) } else { packed.to_size() };
    let frame = entry.pair("frameWidth", "frameHeight", 0.0)?.to_size();
    let (frame, offset) = if frame.min_side() > 0.0 {
        (frame, Vec2::ZERO - entry.pair("frameX", "frameY", 0.0)?)
    } else {
        (size, Vec2::ZERO)
    };
    Ok(Region { corner, size, rotated, frame, offset })
}
