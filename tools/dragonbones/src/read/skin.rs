//! Skins and their displays.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::f64::consts::TAU;
use std::sync::Arc;

use kurbo::{Point, Vec2};

use super::armature::{display_index, transform};
use super::{DEFAULT_NAME, Field, Reader};
use crate::model::{ActionKind, Display, DisplayKind, Geometry, Skin};
use crate::report::Result;

/// In the order of their numbers.
const DISPLAY_TYPES: [&str; 6] = ["image", "armature", "mesh", "boundingBox", "path", "shape"];

/// The polygon that stands in for an ellipse is within 0.5% of its radius.
const ELLIPSE_CORNERS: u32 = 32;

/// A display in the file.
struct Entry<'f> {
    skin: usize,
    slot: usize,
    field: Field<'f>,
}

/// The meshes that have geometry of their own: by skin and name, then with the slot of each.
type Meshes = HashMap<(String, String), Vec<(usize, Arc<Geometry>)>>;

impl Reader<'_> {
    pub(super) fn skins(&mut self, list: Field, slot_fields: &[Field]) -> Result<()> {
        let entries = self.entries(list)?;

        // A linked mesh may come before the one that it links to.
        let mut meshes = Meshes::new();
        let mut own = Vec::new();
        for (id, Entry { skin, slot, field }) in entries.iter().enumerate() {
            let is_mesh = field.get("type").choice(&DISPLAY_TYPES) == Some("mesh");
            let has_own = is_mesh && field.get("share").text().is_empty();
            let geometry = has_own.then(|| self.geometry(*field, id)).transpose()?.map(Arc::new);
            if let Some(geometry) = &geometry {
                let key = (self.armature.skins[*skin].name.clone(), field.get("name").text());
                meshes.entry(key).or_default().push((*slot, geometry.clone()));
            }
            own.push(geometry);
        }

        for (entry, geometry) in entries.iter().zip(own) {
            let geometry = geometry.or_else(|| linked(entry, &meshes));
            let display = self.display(entry, geometry, slot_fields[entry.slot])?;
            self.armature.skins[entry.skin].displays.entry(entry.slot).or_default().push(display);
        }

        let skins = &mut self.armature.skins;
        if let Some(default) = skins.iter().position(|skin| skin.name == DEFAULT_NAME) {
            skins[..=default].rotate_right(1);
        } else if skins.is_empty() {
            skins.push(Skin { name: DEFAULT_NAME.into(), displays: BTreeMap::new() });
        }
        Ok(())
    }

    /// Adds the skins, still empty, and lists their displays.
    fn entries<'f>(&mut self, list: Field<'f>) -> Result<Vec<Entry<'f>>> {
        let (mut entries, mut names) = (Vec::new(), HashSet::new());
        for field in list.items()? {
            let name = field.get("name").text_or(DEFAULT_NAME);
            if !names.insert(name.clone()) {
                self.warn(format_args!("a second skin called {name:?} is left out"));
                continue;
            }
            let skin = self.armature.skins.len();
            for displays in field.get("slot").items()? {
                let Some(slot) = self.slot(displays.get("name")) else {
                    let slot = displays.get("name").text();
                    self.warn(format_args!("skin {name:?} dresses a missing slot, {slot:?}"));
                    continue;
                };
                let fields = displays.get("display").items()?;
                entries.extend(fields.map(|field| Entry { skin, slot, field }));
            }
            self.armature.skins.push(Skin { name, displays: BTreeMap::new() });
        }
        Ok(entries)
    }

    fn display(
        &mut self,
        entry: &Entry,
        geometry: Option<Arc<Geometry>>,
        slot_field: Field,
    ) -> Result<Option<Display>> {
        let field = entry.field;
        if !field.exists() {
            return Ok(None);
        }
        let name = field.get("name").text();
        let kind = match field.get("type").choice(&DISPLAY_TYPES) {
            Some("armature") => Ok(DisplayKind::Armature { plays: self.plays(entry, slot_field)? }),
            Some("mesh") => {
                let deforms = field.get("inheritDeform").flag_or(true);
                let mesh = geometry.map(|geometry| DisplayKind::Mesh { geometry, deforms });
                mesh.ok_or("the mesh that it shares is missing")
            }
            Some("boundingBox") => Some(outline(field)?)
                .filter(|outline| outline.len() >= 3)
                .map(|outline| DisplayKind::BoundingBox { outline })
                .ok_or("it is a bounding box with fewer than three corners"),
            Some("path") => Err("it is a path"),
            Some("shape") => Err("it is a vector shape"),
            _ => Ok(self.image(field)?),
        };
        match kind {
            Ok(kind) => {
                let path = field.get("path").text_or(&name);
                Ok(Some(Display {
                    name,
                    path,
                    transform: transform(field.get("transform"))?,
                    kind,
                }))
            }
            Err(reason) => {
                self.warn(format_args!("display {name:?} is left out: {reason}"));
                Ok(None)
            }
        }
    }

    fn image(&mut self, field: Field) -> Result<DisplayKind> {
        let pivot = field.get("pivot");
        let pivot = pivot.pair("x", "y", if pivot.exists() { 0.0 } else { 0.5 })?;
        let range = field.get("maskRange").number_or(0.0)? as usize;
        let masks = if field.get("mask").flag_or(false) { range } else { 0 };
        if masks > 0 {
            let name = field.get("name").text();
            self.warn(format_args!(
                "mask {name:?} clips to its rectangle, whatever its pixels are"
            ));
        }
        Ok(DisplayKind::Image { pivot, masks })
    }

    /// Before 5.5 the slot held the actions, for the display that it shows at first.
    fn plays(&self, entry: &Entry, slot_field: Field) -> Result<Vec<String>> {
        let earlier = self.armature.skins[entry.skin].displays.get(&entry.slot).map_or(0, Vec::len);
        let shown = display_index(slot_field.get("displayIndex").number_or(0.0)?);
        let mut actions = entry.field.get("actions");
        if shown == Some(earlier) {
            actions = actions.or(slot_field.get("actions"));
        }
        let actions = self.actions(actions, ActionKind::Play)?.into_iter();
        Ok(actions.filter(|a| a.kind == ActionKind::Play).map(|a| a.name).collect())
    }
}

/// The geometry that a linked mesh shares: on its own slot if there is one of that name.
fn linked(entry: &Entry, meshes: &Meshes) -> Option<Arc<Geometry>> {
    let key = (entry.field.get("skin").text_or(DEFAULT_NAME), entry.field.get("share").text());
    let named = meshes.get(&key)?;
    let (_, geometry) = named.iter().find(|(slot, _)| *slot == entry.slot).or(named.first())?;
    Some(geometry.clone())
}

fn outline(field: Field) -> Result<Vec<Point>> {
    let half = field.pair("width", "height", 0.0)? / 2.0;
    let stretch = |unit: Vec2| Point::new(unit.x * half.x, unit.y * half.y);
    Ok(match field.get("subType").choice(&["rectangle", "ellipse", "polygon"]) {
        Some("polygon") => field.get("vertices").points()?,
        Some("ellipse") => (0..ELLIPSE_CORNERS)
            .map(|i| stretch(Vec2::from_angle(TAU * f64::from(i) / f64::from(ELLIPSE_CORNERS))))
            .collect(),
        _ => [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|c| stretch(c.into())).into(),
    })
}
