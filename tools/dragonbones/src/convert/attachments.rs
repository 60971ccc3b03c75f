//! One display as an attachment.

use std::collections::HashMap;

use kurbo::{Affine, Point};
use serde_json::{Value, json};

use super::bones::corners;
use super::deform::{Binding, Deformable};
use super::images::{Image, Images, image_id};
use super::inherit::with_axes;
use super::json::{flipped, flipped_list, rounded};
use super::scene::{Origin, Scene};
use crate::model::{
    Display, DisplayKind, Geometry, Influence, Transform, inverse, linear, wrap_degrees,
};
use crate::play::pose::pose;
use crate::play::schedule::Playhead;

/// An attachment that has no name yet.
pub(super) struct Attachment {
    pub json: Value,
    /// For a mesh that some clip deforms.
    pub deformable: Option<Deformable>,
}

pub(super) struct Attachments<'s, 'a> {
    pub scene: &'s mut Scene<'a>,
    pub images: &'s mut Images<'a>,
    /// By bone: the added child that has its armature's axes in the setup pose, and the matrix from
    /// the bone's space to that child's.
    upright: HashMap<usize, (usize, Affine)>,
}

impl<'s, 'a> Attachments<'s, 'a> {
    pub fn new(scene: &'s mut Scene<'a>, images: &'s mut Images<'a>) -> Self {
        Self { scene, images, upright: HashMap::new() }
    }

    /// `None` for a nested armature, which has slots of its own, and for a missing image.
    pub fn convert(&mut self, slot: usize, display: &'a Display) -> Option<Attachment> {
        let (bone, matrix) = (self.scene.slot_bone(slot), display.transform.matrix());
        let json = match &display.kind {
            DisplayKind::Armature { .. } => return None,
            DisplayKind::Mesh { geometry, deforms } => {
                let image = self.images.take(&display.path)?;
                return Some(self.mesh(slot, display, &image, geometry, *deforms));
            }
            DisplayKind::Image { pivot, masks } => {
                let rect = self.images.take(&display.path)?.placed(*pivot);
                self.cover(bone, corners(rect).map(|corner| matrix * corner));
                if *masks == 0 {
                    region(display, matrix * rect.center(), rect.width(), rect.height())
                } else {
                    json!({
                        "type": "clipping", "name": null,
                        "vertices": flipped_list(corners(rect).map(|corner| matrix * corner)),
                        "end": self.scene.slots[self.scene.slot_ahead(slot, *masks)].id,
                    })
                }
            }
            DisplayKind::BoundingBox { outline } => {
                let outline = outline.iter().map(|&corner| matrix * corner);
                self.cover(bone, outline.clone());
                json!({ "type": "boundingBox", "name": null, "vertices": flipped_list(outline) })
            }
        };
        Some(Attachment { json, deformable: None })
    }

    fn cover(&mut self, bone: usize, points: impl IntoIterator<Item = Point>) {
        let extent = &mut self.scene.bones[bone].extent;
        *extent = points.into_iter().fold(*extent, |extent, point| extent.union_pt(point));
    }

    fn mesh(
        &mut self,
        slot: usize,
        display: &Display,
        image: &Image,
        geometry: &Geometry,
        deforms: bool,
    ) -> Attachment {
        let (node, index) = (self.scene.slots[slot].node, self.scene.slots[slot].index);
        let clips = &self.scene.nodes[node].armature.clips;
        let deformed =
            deforms && clips.iter().any(|clip| clip.deforms.contains_key(&(index, geometry.id)));
        let matrix = display.transform.matrix();
        let vertices = geometry.vertices.iter().map(|&vertex| matrix * vertex);
        let uvs = geometry.uvs.iter().flat_map(|&uv| image.uv(uv)).map(|n| rounded(n, 6));
        let mut json = json!({
            "type": "mesh", "name": null, "image": image_id(&display.path),
            "uvs": uvs.collect::<Vec<_>>(), "triangles": geometry.triangles,
            "vertices": flipped_list(vertices.clone()), "hull": hull(geometry), "color": "#ffffff",
        });

        let bindings = if let Some(weights) = &geometry.weights {
            let shared_axes = deformed && weights.iter().any(|list| list.len() > 1);
            let (bindings, lists): (_, Vec<Value>) =
                weights.iter().map(|list| self.influences(node, list, shared_axes)).unzip();
            json["weights"] = lists.into();
            bindings
        } else {
            let bone = self.scene.slot_bone(slot);
            self.cover(bone, vertices);
            vec![
                vec![Binding { bone, weight: 1.0, offset: linear(matrix) }];
                geometry.vertices.len()
            ]
        };
        Attachment {
            json,
            deformable: deformed.then_some(Deformable { geometry: geometry.id, bindings }),
        }
    }

    /// DragonBones deforms a vertex by one offset for each of its bones, OpenBone by one for all.
    /// With `shared_axes` the vertex is bound to children of those bones whose axes agree, so that
    /// one offset means the same to each.
    fn influences(
        &mut self,
        node: usize,
        list: &[Influence],
        shared_axes: bool,
    ) -> (Vec<Binding>, Value) {
        let converted = list.iter().map(|influence| {
            let (bone, offset) = if shared_axes {
                self.upright(node, influence.bone)
            } else {
                (self.scene.nodes[node].bones[influence.bone], Affine::IDENTITY)
            };
            let (position, weight) = (offset * influence.position, influence.weight);
            self.cover(bone, [position]);
            let ([x, y], id) = (flipped(position), self.scene.bones[bone].id());
            (
                Binding { bone, weight, offset },
                json!({ "bone": id, "x": x, "y": y, "weight": rounded(weight, 7) }),
            )
        });
        let (bindings, list): (_, Vec<Value>) = converted.unzip();
        (bindings, list.into())
    }

    fn upright(&mut self, node: usize, index: usize) -> (usize, Affine) {
        let bone = self.scene.nodes[node].bones[index];
        *self.upright.entry(bone).or_insert_with(|| {
            let setup =
                linear(pose(self.scene.nodes[node].armature, &Playhead::default())[index].world);
            let Some(undo) = inverse(setup) else { return (bone, Affine::IDENTITY) };
            let name = format!("{} (upright)", self.scene.bones[bone].name);
            let origin = Origin::Fixed(with_axes(undo, Transform::IDENTITY));
            (self.scene.add_bone(&name, Some(bone), 0.0, origin), setup)
        })
    }
}

/// OpenBone's skew slides a region's top edge, where DragonBones' turns its y axis.
fn region(display: &Display, center: Point, width: f64, height: f64) -> Value {
    let Transform { rotation, skew, scale, .. } = display.transform;
    let [x, y] = flipped(center);
    // A slide cannot reach a quarter turn, and half a turn is a flip.
    let slant = (wrap_degrees(2.0 * skew) / 2.0).clamp(-89.99, 89.99);
    let flip = if wrap_degrees(skew - slant).abs() > 90.0 { -1.0 } else { 1.0 };
    let slant = rounded(slant, 6);
    let mut json = json!({
        "type": "region", "name": null, "image": image_id(&display.path),
        "x": x, "y": y, "rotation": rounded(-rotation, 4),
        "scaleX": scale.x, "scaleY": rounded(flip * scale.y * slant.to_radians().cos(), 9),
        "width": rounded(width, 4), "height": rounded(height, 4), "color": "#ffffff",
    });
    if slant != 0.0 {
        json["skewX"] = slant.into();
    }
    json
}

/// How many vertices lie on the outline. The editor numbers those first, as OpenBone expects.
fn hull(geometry: &Geometry) -> usize {
    let mut uses: HashMap<(usize, usize), usize> = HashMap::new();
    for &[a, b, c] in geometry.triangles.as_chunks().0 {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *uses.entry((from.min(to), from.max(to))).or_default() += 1;
        }
    }
    let outline = uses.iter().filter(|(_, uses)| **uses == 1).map(|((_, last), _)| last + 1);
    outline.max().unwrap_or(geometry.vertices.len())
}
