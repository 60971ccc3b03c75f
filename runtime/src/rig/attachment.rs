//! What a slot can show, with everything that no pose changes worked out.

use std::sync::Arc;

use super::atlas::{Crop, Face, QUAD_INDICES, QUAD_UVS};
use super::emitter::EmitterSettings;
use super::mesh::Mesh;
use super::outline::{self, Quad};
use super::read::Result;
use super::skin::SkinReader;
use super::verbatim::Verbatim;
use crate::format::Node;
use crate::hooks::Marks;
use crate::ids::{EntryId, FaceId, SlotId, VariableId};
use crate::math::{clearance, polygon};
use crate::text::Template;
use crate::{Affine, Color, Limit, js};

#[derive(Debug)]
pub(crate) struct Attachment {
    pub name: Arc<str>,
    pub kind: Kind,
    /// Those of reading it, which count when it is drawn or queried.
    pub marks: Marks,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Region(Region),
    Mesh(Box<TexturedMesh>),
    Shape(Box<Shape>),
    Sequence(Box<Sequence>),
    Text(Box<TextBox>),
    Particles(Box<EmitterSettings>),
    Clipping(Box<Clipping>),
    BoundingBox(Box<Mesh>),
    Path {
        knots: Box<Mesh>,
        is_closed: bool,
    },
    Point(Affine),
    /// A type from a later version of the format. It draws nothing.
    Unknown,
}

#[derive(Debug)]
pub(crate) struct Region {
    pub quad: Quad,
    pub color: Color,
    pub face: FaceId,
    pub crop: Crop,
}

#[derive(Debug)]
pub(crate) struct TexturedMesh {
    pub mesh: Mesh,
    /// How many of the first vertices form the outline.
    pub hull: usize,
    pub color: Color,
    pub face: FaceId,
}

#[derive(Debug)]
pub(crate) struct Shape {
    pub outline: Vec<[f64; 2]>,
    /// The outline's [`clearance`]. Above 0, its triangles fill it in every pose.
    pub clearance: f64,
    pub fill: Color,
    pub stroke: Option<Stroke>,
    pub face: FaceId,
}

/// A line along a shape's outline.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stroke {
    /// The colour.
    pub color: Color,
    /// The width in skeleton units. Bones do not scale it.
    pub width: f64,
}

impl Stroke {
    /// A corner is cut off where its mitre would be longer than this many widths, as on a 2D canvas.
    pub const MITER_LIMIT: f64 = 10.0;
}

#[derive(Debug)]
pub(crate) struct Clipping {
    pub outline: Vec<[f64; 2]>,
    /// As for a [`Shape`].
    pub clearance: f64,
    pub indices: Vec<u16>,
    /// The last slot that is clipped.
    pub end: Option<SlotId>,
}

#[derive(Debug)]
pub(crate) struct Sequence {
    pub quad: Quad,
    pub color: Color,
    /// None for a frame that has nothing to show.
    pub frames: Vec<Option<(FaceId, Crop)>>,
    pub fps: f64,
    pub offset: f64,
    pub mode: SequenceMode,
    /// Where a timeline would key the frame counter.
    pub entry: EntryId,
    pub input: Option<VariableId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum SequenceMode {
    Loop,
    Once,
    PingPong,
    HoldLast,
}

#[derive(Debug)]
pub(crate) struct TextBox {
    pub quad: Quad,
    /// From the middle of the box to the slot's bone.
    pub placement: Affine,
    pub template: Template,
    pub style: TextStyle,
    pub face: FaceId,
}

/// How a text is set.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextStyle {
    /// Font families in order of preference, separated by commas as in CSS.
    pub font: Arc<str>,
    /// The font size, in the units of the box.
    pub size: f64,
    /// The CSS weight, from 100 to 900.
    pub weight: f64,
    /// Where lines sit between the sides of the box. Together they are centred vertically.
    pub align: Align,
    /// The width of the box.
    pub width: f64,
    /// The height of the box.
    pub height: f64,
    /// The colour of the letters, before the draw item's tint.
    pub fill: Color,
    /// The colour of the outline behind the letters, before the draw item's tint.
    pub outline: Option<Color>,
    /// How far the outline reaches beyond the letters.
    pub outline_width: f64,
}

/// Where the lines of a text sit in its box.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
#[non_exhaustive]
pub enum Align {
    Left,
    Center,
    Right,
}

impl Align {
    /// The format's word for it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Left => "left",
            Self::Center => "center",
            Self::Right => "right",
        }
    }
}

impl<'a> SkinReader<'a, '_> {
    /// Reads the attachment that a skin has under `key` on `slot`.
    pub(super) fn attachment(
        &mut self,
        node: Node<'a>,
        slot: SlotId,
        key: &'a str,
    ) -> Result<Attachment> {
        let name = node.get("name").optional_text()?.unwrap_or(key);
        let kind = match node.get("type").text()? {
            "region" => Kind::Region(self.region(node)?),
            "mesh" => Kind::Mesh(Box::new(self.textured_mesh(node, slot, name)?)),
            "shape" => Kind::Shape(Box::new(self.shape(node)?)),
            "sequence" => Kind::Sequence(Box::new(self.sequence(node, slot, name)?)),
            "text" => Kind::Text(Box::new(self.text_box(node)?)),
            "particles" => Kind::Particles(Box::new(self.emitter(node)?)),
            "clipping" => Kind::Clipping(Box::new(self.clipping(node)?)),
            "boundingBox" => Kind::BoundingBox(Box::new(self.mesh(node, slot, name)?)),
            "path" => Kind::Path {
                knots: Box::new(self.mesh(node, slot, name)?),
                is_closed: node.get("closed").flag(),
            },
            "point" => Kind::Point(outline::placement(node)?),
            _ => Kind::Unknown,
        };
        Ok(Attachment { name: name.into(), kind, marks: Marks::default() })
    }

    fn region(&mut self, node: Node<'a>) -> Result<Region> {
        let (face, crop) = self.atlas.region(self.atlas.image_ids.resolve(node.get("image"))?);
        Ok(Region {
            quad: outline::image_quad(node)?,
            color: node.get("color").color()?,
            face,
            crop,
        })
    }

    fn textured_mesh(
        &mut self,
        node: Node<'a>,
        slot: SlotId,
        name: &'a str,
    ) -> Result<TexturedMesh> {
        let mut mesh = self.mesh(node, slot, name)?;
        let linked = node.get("linked");
        if linked.get("deform").flag() {
            mesh.linked =
                linked.get("mesh").optional_text()?.map(|parent| self.entries.entry(slot, parent));
        }
        if node.get("vertices").list()?.len() % 2 == 1 {
            self.verbatim.push(Verbatim::LoneCoordinate);
        }
        let face = self.mesh_face(node, mesh.len())?;
        // A negative count is taken from the end.
        let (hull, count) = (node.get("hull").number()?, mesh.len() as f64);
        let hull = if hull < 0.0 { count + hull } else { js::min(hull, count) } as usize;
        Ok(TexturedMesh {
            mesh,
            hull,
            color: node.get("color").color()?,
            face: self.atlas.add(face),
        })
    }

    /// A face that is safe to upload with so many vertices, whatever the document lists.
    fn mesh_face(&mut self, node: Node<'a>, vertices: usize) -> Result<Face> {
        let as_index = |index: Node<'_>| Ok(js::to_uint32(index.required_number()?) as u16);
        let listed = node.get("triangles").map_list(as_index)?;
        let triangles = listed.as_chunks::<3>().0.iter();
        let is_whole = |corners: &&[u16; 3]| corners.iter().all(|&at| usize::from(at) < vertices);
        let indices: Vec<_> = triangles.filter(is_whole).flatten().copied().collect();
        if indices.len() < listed.len() {
            self.verbatim.push(Verbatim::Indices(listed));
        }

        let image = self.atlas.image_ids.resolve(node.get("image"))?;
        let mut uvs = node.get("uvs").numbers()?;
        let count = uvs.len();
        if count != 2 * vertices {
            let padded = [&uvs[..], &[f64::NAN]].concat();
            let mapped = self.atlas.textured(image, padded.as_chunks().0, Vec::new()).uvs;
            self.verbatim.push(Verbatim::Uvs(mapped.as_flattened()[..count].into()));
            uvs.resize(2 * vertices, 0.0);
        }
        Ok(self.atlas.textured(image, uvs.as_chunks().0, indices))
    }

    fn triangulate(&mut self, node: Node<'_>, outline: &[[f64; 2]]) -> Result<Vec<u16>> {
        node.within(
            Limit::PolygonPoints,
            self.limits.polygon_points.min(u16::MAX.into()),
            outline.len(),
        )?;
        self.polygon_work = self.polygon_work.saturating_add(outline.len().pow(2));
        node.within(Limit::PolygonWork, self.limits.polygon_work, self.polygon_work)?;
        rule!("shape.triangles", if outline.len() >= 3);
        rule!("shape.triangles", if outline.len() > 4);
        rule!("shape.triangles", if outline.len() > 80);
        Ok(polygon::triangulate(outline))
    }

    fn shape(&mut self, node: Node<'a>) -> Result<Shape> {
        let outline = outline::shape(node)?;
        let indices = self.triangulate(node.get("points"), &outline)?;
        let face = self.atlas.solid(&vec![[0.0; 2]; outline.len()], indices);
        let width = node.get("strokeWidth").number_or_default(0.0)?;
        rule!("shape.stroke", if width != 0.0 || !node.get("stroke").is_unset());
        let stroke = node
            .get("stroke")
            .optional_color()?
            .filter(|_| width != 0.0)
            .map(|color| Stroke { color, width });
        self.verbatim.extend(Verbatim::unless_number("/stroke/width", node.get("strokeWidth")));
        let (clearance, fill) = (clearance::of(&outline), node.get("fill").color()?);
        Ok(Shape { outline, clearance, fill, stroke, face: self.atlas.add(face) })
    }

    fn clipping(&mut self, node: Node<'a>) -> Result<Clipping> {
        let outline = node.get("vertices").points()?;
        let indices = self.triangulate(node.get("vertices"), &outline)?;
        let end = self.slot_ids.resolve(node.get("end"))?;
        Ok(Clipping { clearance: clearance::of(&outline), outline, indices, end })
    }

    fn sequence(&mut self, node: Node<'a>, slot: SlotId, name: &'a str) -> Result<Sequence> {
        use SequenceMode::{HoldLast, Loop, Once, PingPong};
        let modes = [("once", Once), ("pingPong", PingPong), ("holdLast", HoldLast)];
        let [fps, offset] = node.numbers_at(["fps", "offset"])?;
        Ok(Sequence {
            quad: outline::image_quad(node)?,
            color: node.get("color").color()?,
            frames: node.get("frames").map_objects(|frame| self.atlas.frame(frame))?,
            fps,
            offset,
            mode: node.get("mode").word(&modes)?.unwrap_or(Loop),
            entry: self.entries.entry(slot, name),
            input: self.variable_ids.resolve(node.get("input"))?,
        })
    }

    fn text_box(&mut self, node: Node<'a>) -> Result<TextBox> {
        let [width, height] = node.numbers_at(["width", "height"])?;
        let outline_width = node.get("outlineWidth").number_or_default(0.0)?;
        rule!("text.box", if outline_width != 0.0 || !node.get("outline").is_unset());
        let align = match node.get("align").text()? {
            "left" | "start" => Align::Left,
            "right" | "end" => Align::Right,
            _ => Align::Center,
        };
        let numbers = [
            ("/style/size", "size"),
            ("/style/weight", "weight"),
            ("/style/width", "width"),
            ("/style/height", "height"),
            ("/style/outlineWidth", "outlineWidth"),
        ];
        for (pointer, key) in numbers {
            // That one alone has a default for `null`.
            if !(key == "outlineWidth" && node.get(key).is_unset()) {
                self.verbatim.extend(Verbatim::unless_number(pointer, node.get(key)));
            }
        }
        self.verbatim.extend(Verbatim::unless_word(
            "/style/align",
            node.get("align"),
            align.as_str(),
        ));
        let face = self.atlas.textured(None, &QUAD_UVS, QUAD_INDICES.into());
        let text = node.get("text");
        self.placeholders += text.text()?.matches('{').count();
        text.within(Limit::Placeholders, self.limits.placeholders, self.placeholders)?;
        Ok(TextBox {
            quad: outline::text_quad(node)?,
            placement: outline::placement(node)?,
            template: Template::parse(text.text()?),
            style: TextStyle {
                font: node.get("font").shared_text()?,
                size: node.get("size").number()?,
                weight: node.get("weight").font_weight()?,
                align,
                width,
                height,
                fill: node.get("color").color()?,
                outline: node.get("outline").optional_color()?.filter(|_| outline_width != 0.0),
                outline_width,
            },
            face: self.atlas.add(face),
        })
    }
}

impl Kind {
    /// About how many vertices it takes to pose this once.
    pub(super) fn cost(&self) -> usize {
        match self {
            Self::Region(region) => region.crop.as_ref().map_or(4, |crop| crop.len()),
            Self::Mesh(textured) => textured.mesh.cost(),
            Self::BoundingBox(mesh) | Self::Path { knots: mesh, .. } => mesh.cost(),
            Self::Shape(shape) => shape.outline.len(),
            Self::Clipping(clipping) => clipping.outline.len(),
            Self::Particles(emitter) => emitter.quads * 4,
            Self::Text(text) => 4 + text.template.placeholders(),
            Self::Sequence(_) | Self::Point(_) | Self::Unknown => 4,
        }
    }
}
