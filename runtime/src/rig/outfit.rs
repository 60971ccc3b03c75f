//! What follows from the choice of skins.

use super::RigData;
use super::constraint::Constraints;
use super::skeleton::{Bones, Shown};
use super::skin::{Entries, Skin, Wardrobe};
use crate::ids::{AttachmentId, BoneId, Id, SkinId};

/// The attachments, bones and constraints that exist while some skins, or none, are set.
#[derive(Debug)]
pub(crate) struct Outfit {
    pub skins: Vec<SkinId>,
    /// For each entry: the attachment of the last skin that has one, or else the default skin's.
    pub attachments: Vec<Option<AttachmentId>>,
    pub active_bones: Vec<bool>,
    pub active_constraints: Vec<bool>,
    /// The active bones that a constraint moves, or moves an ancestor of, in order.
    pub constrained_bones: Vec<BoneId>,
    /// The other active bones, in order.
    pub free_bones: Vec<BoneId>,
    /// Whether a script has had its say in which bones are active.
    pub is_switched: bool,
}

impl Outfit {
    pub fn new(
        ids: Vec<SkinId>,
        wardrobe: &Wardrobe,
        entries: &Entries,
        bones: &Bones,
        constraints: &Constraints,
    ) -> Self {
        let skins = &wardrobe.skins;
        let worn = || ids.iter().map(|&skin| &skins[skin]);
        let mut attachments = vec![None; entries.list.len()];
        for &(entry, attachment) in
            skins.first().into_iter().chain(worn()).flat_map(|skin| &skin.attachments)
        {
            attachments[entry] = Some(attachment);
        }

        let mut active_bones = vec![true; bones.info.len()];
        let mut active_constraints = vec![true; constraints.setup.len()];
        let mut switch = |skin: &Skin, is_on| {
            skin.bones.iter().for_each(|&bone| active_bones[bone] = is_on);
            skin.constraints.iter().for_each(|&constraint| active_constraints[constraint] = is_on);
        };
        skins.iter().for_each(|skin| switch(skin, false));
        worn().for_each(|skin| switch(skin, true));

        rule!("constraint.skin", if skins.iter().any(|skin| !skin.constraints.is_empty()));
        rule!("constraint.skin", if worn().any(|skin| !skin.constraints.is_empty()));
        rule!("skin.bones", if skins.iter().any(|skin| skin.lists_bones));
        rule!("skin.bones", if worn().any(|skin| skin.lists_bones));
        rule!("skin.bones", if skins.first().is_some_and(|skin| skin.lists_bones));
        if skins.iter().any(|skin| skin.lists_bones) {
            // It is ids that are active, so bones that share one are active if any of them is.
            let mut active_ids = vec![false; bones.info.len()];
            for bone in bones.info.iter().filter(|bone| !bone.is_orphan) {
                let has_active_parent =
                    bone.parent.is_none_or(|parent| active_ids[bones.info[parent].canonical]);
                rule!("skin.bones", if !has_active_parent);
                active_ids[bone.canonical] |= has_active_parent && active_bones[bone.canonical];
            }
            active_bones = bones.info.iter().map(|bone| active_ids[bone.canonical]).collect();
            for constraint in &constraints.in_order {
                let mut bones = constraint.bones.iter().chain([&constraint.target]);
                rule!("constraint.skin", if !active_bones[constraint.target]);
                rule!("constraint.skin", if constraint.bones.iter().any(|&bone| !active_bones[bone]));
                active_constraints[constraint.id] &= bones.all(|&bone| active_bones[bone]);
            }
        }

        probed!(super::marks::order(bones, constraints));
        let [constrained_bones, free_bones] = sort_bones(&active_bones, bones, constraints);
        Self {
            skins: ids,
            attachments,
            active_bones,
            active_constraints,
            constrained_bones,
            free_bones,
            is_switched: false,
        }
    }

    /// This with single bones switched on or off, as a script can. A constraint rests while a bone that it moves is off.
    pub fn switched(&self, switches: impl Iterator<Item = (BoneId, bool)>, rig: &RigData) -> Self {
        let RigData { wardrobe, entries, bones, constraints, .. } = rig;
        let mut outfit = Self::new(self.skins.clone(), wardrobe, entries, bones, constraints);
        outfit.active_bones.clone_from(&self.active_bones);
        switches.for_each(|(bone, is_on)| outfit.active_bones[bone] = is_on);
        for constraint in &constraints.in_order {
            outfit.active_constraints[constraint.id] &=
                constraint.bones.iter().all(|&bone| outfit.active_bones[bone]);
        }
        [outfit.constrained_bones, outfit.free_bones] =
            sort_bones(&outfit.active_bones, bones, constraints);
        Self { is_switched: true, ..outfit }
    }

    #[inline]
    pub fn attachment(&self, shown: Shown) -> Option<AttachmentId> {
        match shown {
            Shown::Entry(entry) => self.attachments[entry],
            Shown::Nothing | Shown::Unknown => None,
        }
    }
}

/// The active bones that constraints move, and the others.
fn sort_bones(active_bones: &[bool], bones: &Bones, constraints: &Constraints) -> [Vec<BoneId>; 2] {
    let mut is_moved = vec![false; bones.info.len()];
    constraints
        .in_order
        .iter()
        .flat_map(|constraint| &constraint.bones)
        .for_each(|&bone| is_moved[bone] = true);
    let sorted =
        BoneId::all(is_moved.len()).filter(|&bone| active_bones[bone]).partition(|&bone| {
            is_moved[bone] |= bones.parents[bone].is_some_and(|parent| is_moved[parent]);
            is_moved[bone]
        });
    sorted.into()
}
