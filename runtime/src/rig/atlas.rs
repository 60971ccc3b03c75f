//! Where each image lies in its texture, and the texture coordinates that follow from that.

use std::sync::Arc;

use super::names::Ids;
use super::read::Result;
use super::texture::{Texture, Wrap};
use crate::format::Node;
use crate::hooks::Marks;
use crate::ids::{FaceId, Id, TextureId};
use crate::math::{narrow, widen};
use crate::{Limit, Limits, js};

/// The corners of a whole image, clockwise from the top left.
pub(super) const QUAD_UVS: [[f64; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
pub(super) const QUAD_INDICES: [u16; 6] = [0, 1, 2, 0, 2, 3];

/// A rectangle of a texture in pixels, with y down.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the top left corner and the size")]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// The part of a draw item that no pose changes.
#[derive(Debug, Default)]
pub(crate) struct Face {
    pub texture: Option<TextureId>,
    pub rect: Option<Rect>,
    pub uvs: Vec<[f32; 2]>,
    pub indices: Vec<u16>,
    /// Whether it is one quad, which an item repeats for each of its particles.
    pub is_particle: bool,
    /// Those of making it, if it is not one attachment's alone. They count when it is drawn.
    pub marks: Marks,
    /// `rect` as a scene's vertices have it. [`Atlas::add`] fills in this and the next.
    pub window: [u16; 4],
    pub has_finite_uvs: bool,
}

/// The least u and v of `rect` and then the greatest, in 65,535ths, with zeros for an axis that sets no bounds.
fn window(rect: Rect, texture: &Texture) -> [u16; 4] {
    let axis = |wrap, start: f64, length: f64, whole: f64| {
        let scale = f64::from(u16::MAX) / whole;
        let fraction = |texels: f64| (texels * scale + 0.5) as u16;
        let is_bounded = wrap == Wrap::Clamp && whole > 0.0;
        if is_bounded { [fraction(start), fraction(start + length).max(1)] } else { [0; 2] }
    };
    let [left, right] = axis(texture.wrap_x, rect.x, rect.width, texture.width);
    let [top, bottom] = axis(texture.wrap_y, rect.y, rect.height, texture.height);
    [left, top, right, bottom]
}

/// Points on an attachment's quad, from (0, 0) at its top left to (1, 1), that are drawn in place of its corners.
pub(crate) type Crop = Option<Arc<[[f64; 2]]>>;

/// Left, top, right and bottom, as fractions of an image or a quad.
type Fractions = [f64; 4];

const WHOLE: Fractions = [0.0, 0.0, 1.0, 1.0];

fn corners([left, top, right, bottom]: Fractions) -> [[f64; 2]; 4] {
    [[left, top], [right, top], [right, bottom], [left, bottom]]
}

fn fractions([x, y, width, height]: [f64; 4], [whole_width, whole_height]: [f64; 2]) -> Fractions {
    [x / whole_width, y / whole_height, (x + width) / whole_width, (y + height) / whole_height]
}

/// Corners and outlines pass through float32 before they are mapped into a page. A mesh's coordinates do not.
fn rounded(point: [f64; 2]) -> [f64; 2] {
    widen(narrow(point))
}

/// An image's place in an atlas page.
#[derive(Debug)]
struct Packing {
    page: TextureId,
    rect: Rect,
    is_rotated: bool,
    offset: [f64; 2],
    scale: [f64; 2],
    /// The part of the image that was kept, unless that is all of it.
    trim: Option<Fractions>,
    /// A convex outline of the visible pixels, in fractions of the image. Empty without polygon packing.
    outline: Vec<[f64; 2]>,
}

impl Packing {
    fn read(region: Node<'_>, page: &Texture, limits: &Limits) -> Result<Self> {
        let [x, y, width, height] = region.numbers_at(["x", "y", "width", "height"])?;
        let [left, top] = region.numbers_at(["offsetX", "offsetY"])?;
        let original = region.numbers_at(["originalWidth", "originalHeight"])?;
        let is_rotated = region.get("rotated").flag();
        let (offset, scale, rect) = if is_rotated {
            (
                [x + height + top, y - left],
                [original[1], original[0]],
                Rect { x, y, width: height, height: width },
            )
        } else {
            ([x - left, y - top], original, Rect { x, y, width, height })
        };
        let of_page = |[x, y]: [f64; 2]| [x / page.width, y / page.height];
        let is_trimmed = [left, top] != [0.0, 0.0] || [width, height] != original;
        let polygon = region.get("polygon");
        let mut outline = polygon.points()?;
        polygon.within(Limit::MeshVertices, limits.indexable_vertices(), outline.len())?;
        if outline.len() < 3 {
            outline.clear();
        }
        for point in &mut outline {
            *point = rounded([point[0] / original[0], point[1] / original[1]]);
        }
        Ok(Self {
            page: TextureId::at(page.index),
            rect,
            is_rotated,
            offset: of_page(offset),
            scale: of_page(scale),
            trim: is_trimmed.then(|| fractions([left, top, width, height], original)),
            outline,
        })
    }

    fn to_page(&self, [u, v]: [f64; 2]) -> [f64; 2] {
        let Self { offset, scale, .. } = self;
        rule!("atlas.uv");
        rule!("atlas.uv", if !self.is_rotated);
        rule!("atlas.uv", if !self.is_rotated && self.trim.is_some());
        rule!("atlas.rotated", if self.is_rotated);
        rule!("atlas.rotated", if self.is_rotated && self.trim.is_some());
        if self.is_rotated {
            [offset[0] - v * scale[0], offset[1] + u * scale[1]]
        } else {
            [offset[0] + u * scale[0], offset[1] + v * scale[1]]
        }
    }
}

#[derive(Debug, Default)]
struct Image {
    packing: Option<Packing>,
    /// Made for the first region attachment that shows the image, and shared with the others.
    region: Option<(FaceId, Crop)>,
}

/// Makes the faces of attachments while a rig loads.
#[derive(Debug)]
pub(super) struct Atlas<'a> {
    pub textures: Vec<Texture>,
    pub faces: Vec<Face>,
    pub image_ids: Ids<'a, TextureId>,
    /// The images come first among the textures, so a texture id indexes this too.
    images: Vec<Image>,
    /// The page and the middle of the solid white block, if there is one.
    white: Option<(TextureId, [f32; 2])>,
}

impl<'a> Atlas<'a> {
    pub fn read(document: Node<'a>, limits: &Limits) -> Result<Self> {
        let atlas = document.get("atlas").optional_object()?;
        let filter = Texture::default_filter(document)?;
        let mut textures = Vec::new();
        let mut read_all = |list: Node<'a>, atlas| -> Result<Ids<'a, TextureId>> {
            let mut ids = Ids::default();
            for node in list.objects()? {
                let texture = Texture::read(textures.len(), node, atlas, filter)?;
                ids.0.insert(node.get("id").text()?, TextureId::push(&mut textures, texture));
            }
            Ok(ids)
        };
        let image_ids = read_all(document.get("images"), None)?;
        let page_ids = read_all(atlas.get("pages"), Some(atlas))?;
        textures.push(Texture::particle_dot(textures.len()));

        let mut images: Vec<_> = document.get("images").items().map(|_| Image::default()).collect();
        for region in atlas.get("regions").objects()? {
            if let (Some(image), Some(page)) =
                (image_ids.resolve(region.get("image"))?, page_ids.resolve(region.get("page"))?)
            {
                images[image].packing = Some(Packing::read(region, &textures[page], limits)?);
            }
        }
        let block = atlas.get("white").optional_object()?;
        let [x, y, width, height] = block.numbers_at(["x", "y", "width", "height"])?;
        let white = page_ids.resolve(block.get("page"))?.map(|page| {
            (
                page,
                narrow([
                    (x + width / 2.0) / textures[page].width,
                    (y + height / 2.0) / textures[page].height,
                ]),
            )
        });
        Ok(Self { textures, faces: Vec::new(), image_ids, images, white })
    }

    pub fn particle_dot(&self) -> TextureId {
        TextureId::at(self.textures.len() - 1)
    }

    pub fn add(&mut self, mut face: Face) -> FaceId {
        if let (Some(rect), Some(texture)) = (face.rect, face.texture) {
            face.window = window(rect, &self.textures[texture]);
        }
        face.has_finite_uvs = face.uvs.as_flattened().iter().all(|value| value.is_finite());
        FaceId::push(&mut self.faces, face)
    }

    fn packing(&self, texture: Option<TextureId>) -> Option<&Packing> {
        self.images.get(texture?.index())?.packing.as_ref()
    }

    /// A face that shows `image`, from its page if it is packed. `uvs` are in fractions of the image.
    pub fn textured(&self, image: Option<TextureId>, uvs: &[[f64; 2]], indices: Vec<u16>) -> Face {
        let packing = self.packing(image);
        Face {
            texture: packing.map(|packing| packing.page).or(image),
            rect: packing.map(|packing| packing.rect),
            uvs: uvs
                .iter()
                .map(|&uv| narrow(packing.map_or(uv, |packing| packing.to_page(uv))))
                .collect(),
            indices,
            ..Face::default()
        }
    }

    /// A face of one colour. It samples the white block if there is one, and else has `uvs` and no texture.
    pub fn solid(&self, uvs: &[[f64; 2]], indices: Vec<u16>) -> Face {
        match self.white {
            Some((page, uv)) => {
                rule!("atlas.white");
                Face { texture: Some(page), uvs: vec![uv; uvs.len()], indices, ..Face::default() }
            }
            None => self.textured(None, uvs, indices),
        }
    }

    /// The face of a region attachment, cut down to what the atlas kept of the image.
    pub fn region(&mut self, image: Option<TextureId>) -> (FaceId, Crop) {
        if let Some(region) = image.and_then(|image| self.images[image].region.clone()) {
            return region;
        }
        let mut marks = Marks::default();
        let (face, crop) = marks.keep(|| match self.packing(image) {
            Some(Packing { outline, .. }) if !outline.is_empty() => {
                rule!("atlas.polygon");
                let fan = (2..outline.len() as u16).flat_map(|last| [0, last - 1, last]).collect();
                (self.textured(image, outline, fan), Some(outline.as_slice().into()))
            }
            Some(&Packing { trim: Some(trim), .. }) => {
                rule!("atlas.trim");
                let uvs = corners(trim).map(rounded);
                (self.textured(image, &uvs, QUAD_INDICES.into()), Some(corners(trim).into()))
            }
            _ => (self.textured(image, &QUAD_UVS, QUAD_INDICES.into()), None),
        });
        let region = (self.add(Face { marks, ..face }), crop);
        if let Some(image) = image {
            self.images[image].region = Some(region.clone());
        }
        region
    }

    /// The face of one frame of a sequence. None when its image is missing, or was trimmed away in the atlas.
    pub fn frame(&mut self, frame: Node<'_>) -> Result<Option<(FaceId, Crop)>> {
        let Some(image) = self.image_ids.resolve(frame.get("image"))? else { return Ok(None) };
        let size = [self.textures[image].width, self.textures[image].height];
        let rect = frame.get("rect").optional_object()?;
        let trim = frame.get("trim").optional_object()?;
        let cell = if rect.is_none() {
            [0.0, 0.0, size[0], size[1]]
        } else {
            rect.numbers_at(["x", "y", "width", "height"])?
        };
        rule!("sequence.frame");
        rule!("sequence.frame", if !rect.is_unset());
        rule!("sequence.frame", if !trim.is_unset());
        let mut of_image = fractions(cell, size);
        let mut of_quad = WHOLE;
        if !trim.is_none() {
            let [x, y, source_width, source_height] =
                trim.numbers_at(["x", "y", "sourceWidth", "sourceHeight"])?;
            of_quad = fractions([x, y, cell[2], cell[3]], [source_width, source_height]);
        }
        let packing = self.packing(Some(image));
        rule!("sequence.packed", if packing.is_some());
        rule!("sequence.packed", if packing.is_some_and(|packing| packing.trim.is_some()));
        if let Some(kept) = packing.and_then(|packing| packing.trim) {
            let Some(overlap) = overlap(of_image, kept) else { return Ok(None) };
            of_quad = std::array::from_fn(|side| {
                let (low, high) = (side % 2, side % 2 + 2);
                let along = (overlap[side] - of_image[low]) / (of_image[high] - of_image[low]);
                of_quad[low] + along * (of_quad[high] - of_quad[low])
            });
            of_image = overlap;
        }
        let mut face =
            self.textured(Some(image), &corners(of_image).map(rounded), QUAD_INDICES.into());
        if packing.is_some() || of_image != WHOLE {
            let texture = &self.textures[face.texture.unwrap_or(image)];
            let ([u0, v0], [u1, v1]) = (widen(face.uvs[0]), widen(face.uvs[2]));
            face.rect = Some(Rect {
                x: u0.min(u1) * texture.width,
                y: v0.min(v1) * texture.height,
                width: (u1 - u0).abs() * texture.width,
                height: (v1 - v0).abs() * texture.height,
            });
        }
        Ok(Some((self.add(face), (of_quad != WHOLE).then(|| corners(of_quad).into()))))
    }
}

fn overlap(a: Fractions, b: Fractions) -> Option<Fractions> {
    let [left, top, right, bottom] =
        [js::max(a[0], b[0]), js::max(a[1], b[1]), js::min(a[2], b[2]), js::min(a[3], b[3])];
    let is_empty = left >= right || top >= bottom;
    (!is_empty).then_some([left, top, right, bottom])
}
