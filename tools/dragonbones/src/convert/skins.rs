//! Skins.
//!
//! DragonBones picks a slot's display by its place in the skin's list, and OpenBone by a name that
//! all skins share. So each place gets a name: that of the first display to have the place.

use serde_json::{Map, Value, json};

use super::attachments::{Attachment, Attachments};
use super::deform::Deformable;
use super::images::Images;
use super::json::Names;
use super::scene::{Scene, displays};
use crate::model::{Display, DisplayKind};
use crate::report::{Report, Result};

pub(super) struct Skins {
    /// By skin: its attachments, by slot id and name.
    attachments: Vec<Map<String, Value>>,
    /// By slot and display index. `None` where no skin has anything to attach.
    names: Vec<Vec<Option<String>>>,
    /// Each with its slot and its attachment's name.
    pub deformables: Vec<(usize, String, Deformable)>,
}

impl Skins {
    pub fn new<'a>(
        scene: &mut Scene<'a>,
        images: &mut Images<'a>,
        report: &mut Report,
    ) -> Result<Self> {
        let attachments = vec![Map::new(); scene.outermost().skins.len()];
        let mut skins = Self { attachments, names: Vec::new(), deformables: Vec::new() };
        let mut converter = Attachments::new(scene, images);
        for slot in 0..converter.scene.slots.len() {
            skins.add_slot(&mut converter, slot, report)?;
        }
        Ok(skins)
    }

    /// The attachment that `slot` has while its display index is `display`.
    pub fn name(&self, slot: usize, display: Option<usize>) -> Option<&str> {
        let names = &self.names[slot];
        names.get(display?).or(names.last())?.as_deref()
    }

    pub fn into_json(self, scene: &Scene) -> Value {
        let skins =
            scene.outermost().skins.iter().zip(self.attachments).map(|(skin, attachments)| {
                let mut json = json!({ "id": format!("skin:{}", skin.name), "name": skin.name });
                json["attachments"] = attachments.into();
                json
            });
        skins.collect()
    }

    fn add_slot(
        &mut self,
        converter: &mut Attachments<'_, '_>,
        slot: usize,
        report: &mut Report,
    ) -> Result<()> {
        let flat = &converter.scene.slots[slot];
        let (id, node) = (flat.id.clone(), &converter.scene.nodes[flat.node]);
        let lists: Vec<_> = (node.worn_in.iter().enumerate())
            .map(
                |(skin, &worn)| {
                    if worn { displays(flat.node, node.armature, flat.index, skin) } else { &[] }
                },
            )
            .collect();
        let places = lists.iter().map(|list| list.len()).max().unwrap_or(0);
        report.spend(places, 16 * lists.len())?;

        let (mut taken, mut names) = (Names::default(), Vec::new());
        for place in 0..places {
            let shown = lists.iter().map(|list| list.get(place).or(list.last())?.as_ref());
            let variants = variants(converter, slot, &shown.collect::<Vec<_>>(), report)?;
            let first = variants.iter().find_map(|(_, variant)| variant.as_ref());
            let name = first.map(|(display, _)| taken.unique(label(display)));
            if let Some(name) = &name {
                self.add_place(slot, &id, name, variants, &mut taken);
            }
            names.push(name);
        }
        self.names.push(names);
        Ok(())
    }

    fn add_place(
        &mut self,
        slot: usize,
        slot_id: &str,
        key: &str,
        variants: Vec<Variant>,
        taken: &mut Names,
    ) {
        let any_deformed =
            variants.iter().flat_map(|(_, v)| v).any(|(_, each)| each.deformable.is_some());
        for (skin, variant) in variants {
            let list = self.attachments[skin].entry(slot_id).or_insert_with(|| json!({}));
            let Some((display, Attachment { mut json, deformable })) = variant else {
                // A skin cannot take an attachment away, but it can replace it by one that is not drawn.
                list[key] = json!({ "type": "point", "name": key, "x": 0, "y": 0, "rotation": 0 });
                continue;
            };
            // Deform keys go by an attachment's own name, so meshes that share a place need their own.
            let has_vertices = !matches!(display.kind, DisplayKind::Image { .. });
            let apart = skin > 0 && any_deformed && has_vertices;
            let name = if apart { taken.unique(label(display)) } else { key.to_owned() };
            json["name"] = name.clone().into();
            if let Some(deformable) = deformable {
                list[&name] = json.clone();
                self.deformables.push((slot, name, deformable));
            }
            list[key] = json;
        }
    }
}

/// A skin, and what it shows in one place of a slot.
type Variant<'a> = (usize, Option<(&'a Display, Attachment)>);

/// What the default skin attaches, if anything, and then each skin that differs from it.
fn variants<'a>(
    converter: &mut Attachments<'_, 'a>,
    slot: usize,
    shown: &[Option<&'a Display>],
    report: &mut Report,
) -> Result<Vec<Variant<'a>>> {
    let address = |display: Option<&Display>| display.map(std::ptr::from_ref);
    let mut variants: Vec<Variant> = Vec::new();
    for (skin, &display) in shown.iter().enumerate() {
        if skin > 0 && address(display) == address(shown[0]) {
            continue;
        }
        report.spend(display.map_or(0, size), 1)?;
        let attachment =
            display.and_then(|display| Some((display, converter.convert(slot, display)?)));
        let hides_default = variants.first().is_some_and(|(skin, _)| *skin == 0);
        if attachment.is_some() || hides_default {
            variants.push((skin, attachment));
        }
    }
    Ok(variants)
}

fn label(display: &Display) -> &str {
    [&display.name, &display.path]
        .into_iter()
        .find(|name| !name.is_empty())
        .map_or("display", |name| name)
}

/// Roughly how many numbers' worth of memory a display takes as JSON.
fn size(display: &Display) -> usize {
    let numbers = match &display.kind {
        DisplayKind::Mesh { geometry, .. } => {
            4 * geometry.vertices.len() + 3 * geometry.deform_len() + geometry.triangles.len()
        }
        DisplayKind::BoundingBox { outline } => 2 * outline.len(),
        _ => 0,
    };
    200 + display.name.len() + display.path.len() + 8 * numbers
}
