//! An armature's bones, constraints and slots.

use std::collections::BTreeSet;

use super::{Field, Reader, unknown};
use crate::model::{ActionKind, Armature, Bone, Ik, Inherits, Slot, Transform, wrap_degrees};
use crate::report::Result;

/// In the order of their numbers.
const BLEND_MODES: [&str; 14] = [
    "normal",
    "add",
    "alpha",
    "darken",
    "difference",
    "erase",
    "hardlight",
    "invert",
    "layer",
    "lighten",
    "multiply",
    "overlay",
    "screen",
    "subtract",
];

impl Reader<'_> {
    pub(super) fn armature(mut self, field: Field, frame_rate: f64) -> Result<Armature> {
        self.armature.name = field.get("name").text();
        self.armature.frame_rate = field.get("frameRate").positive_or(frame_rate)?;
        self.bones(field.get("bone"))?;
        for ik in field.get("ik").items()? {
            self.ik(ik)?;
        }
        for constraint in field.get("transform").items()? {
            self.transform_constraint(constraint)?;
        }
        for constraint in field.get("physics").items()? {
            self.physics(constraint)?;
        }
        self.armature.bone_order = bone_order(&self.armature, field.get("bone"))?;
        let slot_fields = self.slots(field.get("slot"))?;
        self.skins(field.get("skin"), &slot_fields)?;
        self.clips(field)?;

        let defaults = self.actions(field.get("defaultActions"), ActionKind::Play)?;
        let named = defaults.iter().rev().find_map(|action| self.armature.find_clip(&action.name));
        self.armature.default_clip = named.or((!self.armature.clips.is_empty()).then_some(0));

        for path in field.get("path").items()? {
            self.warn(format_args!("path constraint {:?} is left out", path.get("name").text()));
        }
        self.user_data(field);
        unknown::fields(field, &unknown::ARMATURE)
            .into_iter()
            .for_each(|warning| self.warn(warning));
        self.armature.warnings = self.warnings.into_vec();
        Ok(self.armature)
    }

    fn bones(&mut self, list: Field) -> Result<()> {
        for (index, bone) in list.items()?.enumerate() {
            self.names.bones.entry(bone.get("name").text()).or_insert(index);
        }
        for bone in list.items()? {
            let name = bone.get("name").text();
            if bone.get("type").choice(&["bone", "surface"]) == Some("surface") {
                return Err(bone.error(format_args!(
                    "{name:?} is a surface (a deformer of DragonBones 5.6), \
                     and OpenBone has nothing like it"
                )));
            }
            let parent_name = bone.get("parent").text();
            let parent = self.bone(bone.get("parent")).filter(|_| !parent_name.is_empty());
            if parent.is_none() && !parent_name.is_empty() {
                self.warn(format_args!("bone {name:?} is a root: there is no {parent_name:?}"));
            }
            self.ignored(bone, "bone", "alpha", 1.0)?;
            self.user_data(bone);
            let inherits = |key| bone.get(key).flag_or(true);
            self.armature.bones.push(Bone {
                name,
                parent,
                length: bone.get("length").number_or(0.0)?,
                transform: transform(bone.get("transform"))?,
                follows: None,
                inherits: Inherits {
                    translation: inherits("inheritTranslation"),
                    rotation: inherits("inheritRotation"),
                    scale: inherits("inheritScale"),
                    reflection: inherits("inheritReflection"),
                },
            });
        }
        Ok(())
    }

    fn ik(&mut self, ik: Field) -> Result<()> {
        let name = ik.get("name").text();
        let (Some(bone), Some(target)) = (self.bone(ik.get("bone")), self.bone(ik.get("target")))
        else {
            self.warn(format_args!("IK constraint {name:?} is left out: a bone of it is missing"));
            return Ok(());
        };
        if self.names.ik.contains_key(&name) {
            self.warn(format_args!("a second IK constraint called {name:?} is left out"));
            return Ok(());
        }
        let (root, tip) = match self.armature.bones[bone].parent {
            Some(parent) if ik.get("chain").number_or(0.0)? > 0.0 => (parent, Some(bone)),
            _ => (bone, None),
        };
        self.names.ik.insert(name.clone(), self.armature.ik.len());
        self.armature.ik.push(Ik {
            name,
            root,
            tip,
            target,
            bend_positive: ik.get("bendPositive").flag_or(true),
            weight: ik.get("weight").number_or(1.0)?,
        });
        Ok(())
    }

    /// Returns the field of each slot that was kept.
    fn slots<'f>(&mut self, list: Field<'f>) -> Result<Vec<Field<'f>>> {
        let mut kept = Vec::new();
        for slot in list.items()? {
            let name = slot.get("name").text();
            if self.names.slots.contains_key(&name) {
                self.warn(format_args!("a second slot called {name:?} is left out"));
                continue;
            }
            let parent = slot.get("parent");
            let bone = self.bone(parent).ok_or_else(|| {
                parent.error(format_args!("there is no bone {:?} for slot {name:?}", parent.text()))
            })?;
            self.ignored(slot, "slot", "alpha", 1.0)?;
            self.ignored(slot, "slot", "zIndex", 0.0)?;
            self.user_data(slot);
            let display = display_index(slot.get("displayIndex").number_or(0.0)?);
            let color = self.color(&name, color_terms(slot.get("color"))?);
            let blend = self.blend(&name, slot.get("blendMode"));
            self.names.slots.insert(name.clone(), kept.len());
            self.armature.slots.push(Slot { name, bone, display, color, blend });
            kept.push(slot);
        }
        Ok(kept)
    }

    fn blend(&mut self, slot: &str, mode: Field) -> &'static str {
        match mode.choice(&BLEND_MODES) {
            Some("add") => "additive",
            Some(same @ ("normal" | "multiply" | "screen")) => same,
            other => {
                let mode = other.map_or_else(|| mode.text(), str::to_owned);
                self.warn(format_args!(
                    "slot {slot:?} blends normally: OpenBone has no blend mode {mode:?}"
                ));
                "normal"
            }
        }
    }

    /// `terms` are the percentages and then the offsets, each in the order alpha, red, green, blue.
    pub(super) fn color(&mut self, slot: &str, terms: [f64; 8]) -> [f64; 4] {
        let [a, r, g, b, offsets @ ..] = terms;
        if offsets != [0.0; 4] {
            self.warn(format_args!("slot {slot:?}: colour offsets (aO, rO, gO, bO) are left out"));
        }
        if [r, g, b, a].iter().any(|&percent| percent > 100.0) {
            self.warn(format_args!("slot {slot:?}: colour multipliers are capped at 100%"));
        }
        [r, g, b, a].map(|percent| percent / 100.0)
    }

    fn ignored(&mut self, owner: Field, kind: &str, key: &str, default: f64) -> Result<()> {
        if owner.get(key).number_or(default)? != default {
            let name = owner.get("name").text();
            self.warn(format_args!("{kind} {name:?}: its {key:?} (DragonBones 5.6) is left out"));
        }
        Ok(())
    }

    fn user_data(&mut self, owner: Field) {
        if owner.get("userData").members().next().is_some() {
            self.warn("\"userData\" is left out");
        }
    }
}

pub(super) fn transform(field: Field) -> Result<Transform> {
    let (rotation, skew) = if field.get("rotate").or(field.get("skew")).exists() {
        let angles = field.pair("rotate", "skew", 0.0)?;
        (wrap_degrees(angles.x), wrap_degrees(angles.y))
    } else {
        // Flash's names: `skY` turns the x axis, and `skX` the y axis.
        let angles = field.pair("skY", "skX", 0.0)?;
        (wrap_degrees(angles.x), wrap_degrees(angles.y) - wrap_degrees(angles.x))
    };
    let (position, scale) = (field.pair("x", "y", 0.0)?, field.pair("scX", "scY", 1.0)?);
    Ok(Transform { position, rotation, skew, scale })
}

pub(super) fn color_terms(color: Field) -> Result<[f64; 8]> {
    let mut terms = [100.0, 100.0, 100.0, 100.0, 0.0, 0.0, 0.0, 0.0];
    for (term, key) in terms.iter_mut().zip(["aM", "rM", "gM", "bM", "aO", "rO", "gO", "bO"]) {
        *term = color.get(key).number_or(*term)?;
    }
    Ok(terms)
}

pub(super) fn display_index(number: f64) -> Option<usize> {
    (number >= 0.0).then_some(number as usize)
}

/// Keeps to the file's order as far as parents and constraints' targets allow.
fn bone_order(armature: &Armature, list: Field) -> Result<Vec<usize>> {
    let count = armature.bones.len();
    let (mut waits_for, mut followers) = (vec![0_usize; count], vec![Vec::new(); count]);
    let parents = armature.bones.iter().enumerate().filter_map(|(i, bone)| Some((bone.parent?, i)));
    let leaders =
        armature.bones.iter().enumerate().filter_map(|(i, bone)| Some((bone.follows?.target, i)));
    for (first, then) in
        parents.chain(leaders).chain(armature.ik.iter().map(|ik| (ik.target, ik.root)))
    {
        waits_for[then] += 1;
        followers[first].push(then);
    }

    let mut ready: BTreeSet<usize> = (0..count).filter(|&bone| waits_for[bone] == 0).collect();
    let mut order = Vec::with_capacity(count);
    while let Some(bone) = ready.pop_first() {
        order.push(bone);
        for &follower in &followers[bone] {
            waits_for[follower] -= 1;
            if waits_for[follower] == 0 {
                ready.insert(follower);
            }
        }
    }
    match waits_for.iter().position(|&waits| waits > 0) {
        None => Ok(order),
        Some(stuck) => Err(list.error(format_args!(
            "bone {:?} cannot be posed: its parents and constraints' targets form a cycle",
            armature.bones[stuck].name
        ))),
    }
}
