//! The [markers](crate::hooks) of bones and slots. They are hit when a pose is read, since only then does it show.

use super::Pose;
use crate::ids::{BoneId, Id, SlotId};
use crate::math::Inherit;
use crate::rig::RigData;
use crate::rig::mesh::{Binding, Mesh};
use crate::rig::skeleton::Shown;
use crate::{Affine, BoneProperty, Color, Placement};

pub(crate) fn bones(pose: &Pose, rig: &RigData) {
    let Placement { x, y, scale_x, scale_y } = pose.placement;
    rule!("number.double");
    rule!("bone.placement", if pose.placement != Placement::default());
    rule!("bone.placement", if [x, y] != [0.0; 2]);
    rule!("bone.placement", if [scale_x, scale_y] != [1.0; 2]);
    rule!("bone.placement", if scale_x < 0.0 || scale_y < 0.0);
    rule!("bone.parent", if rig.bones.parents.iter().filter(|parent| parent.is_none()).count() > 1);
    for bone in BoneId::all(rig.bones.info.len()) {
        about!(bones: [bone]);
        let (inherit, world) = (pose.bones.inherit[bone], &pose.bones.world[bone]);
        if !pose.outfit.active_bones[bone] {
            rule!("skin.bones.inactive");
            rule!("skin.bones.inactive", if *world != Affine::IDENTITY);
            continue;
        }
        let local = &pose.bones.local[bone];
        rule!("bone.world");
        rule!("bone.local");
        rule!("bone.local", if [local.x, local.y] != [0.0; 2]);
        rule!("bone.local", if local.rotation != 0.0);
        rule!("bone.local", if local.scale_x != 1.0);
        rule!("bone.local", if local.scale_y != 1.0);
        rule!("bone.local", if local.scale_x < 0.0 || local.scale_y < 0.0);
        rule!("bone.local", if local.shear_x != 0.0);
        rule!("bone.local", if local.shear_y != 0.0);
        match rig.bones.parents[bone] {
            Some(parent) => inheritance(inherit, &pose.bones.world[parent]),
            None => rule!("bone.placement", if inherit != Inherit::Normal),
        }
    }
}

fn inheritance(inherit: Inherit, parent: &Affine) {
    rule!("bone.world");
    rule!("bone.world", if parent.origin() != [0.0; 2]);
    rule!("bone.world", if parent.is_turned());
    rule!("bone.world", if parent.is_scaled());
    match inherit {
        Inherit::Normal => {}
        Inherit::OnlyTranslation => {
            rule!("bone.inherit.only-translation", if parent.is_turned() || parent.is_scaled());
        }
        Inherit::NoRotation => {
            rule!("bone.inherit.no-rotation");
            rule!("bone.inherit.no-rotation", if parent.is_turned());
            rule!("bone.inherit.no-rotation", if parent.is_scaled());
            rule!("bone.inherit.no-rotation", if parent.is_mirrored());
        }
        Inherit::NoScale => {
            rule!("bone.inherit.no-scale");
            rule!("bone.inherit.no-scale", if parent.is_turned());
            rule!("bone.inherit.no-scale", if parent.is_scaled());
            rule!("bone.inherit.no-scale", if parent.is_mirrored());
            rule!("bone.inherit.no-scale", if parent.determinant() == 0.0);
        }
    }
}

pub(crate) fn slots(pose: &Pose, rig: &RigData) {
    for slot in SlotId::all(rig.slots.info.len()) {
        about!(slots: [slot]);
        let (look, setup) = (pose.slots.look(slot), &rig.slots.setup[slot]);
        rule!("slot.setup");
        rule!("slot.setup", if setup.color != Color::WHITE);
        rule!("slot.setup", if setup.dark.is_some());
        rule!("slot.setup", if look.shown == Shown::Nothing);
        rule!("number.non-finite", degenerate if !look.color.to_array().iter().all(|channel| channel.is_finite()));
        let Shown::Entry(entry) = look.shown else { continue };
        let (worn, plain) = (pose.outfit.attachments[entry], rig.plain_outfit.attachments[entry]);
        rule!("slot.setup", if worn.is_none());
        rule!("skin.lookup", if !pose.outfit.skins.is_empty());
        rule!("skin.lookup", if worn != plain);
        rule!("skin.lookup", if !pose.outfit.skins.is_empty() && worn == plain && worn.is_some());
        let key = &rig.entries.list[entry].name;
        rule!("skin.lookup", if worn.is_some_and(|id| rig.wardrobe.attachments[id].name != *key));
    }
}

/// For each thing that a frame resets, whether it differs from the setup pose.
pub(crate) struct Written {
    bones: Vec<bool>,
    inherits: Vec<bool>,
    colors: Vec<bool>,
    attachments: Vec<bool>,
    order: Vec<bool>,
    deforms: Vec<bool>,
    counters: Vec<bool>,
    settings: Vec<bool>,
    emitters: Vec<bool>,
}

impl Written {
    pub fn of(pose: &Pose, rig: &RigData) -> Self {
        let slots = || SlotId::all(rig.slots.info.len());
        let looks = || slots().map(|slot| (pose.slots.look(slot), &rig.slots.setup[slot]));
        let bones = pose.bones.local.iter().zip(&rig.bones.setup).flat_map(|(now, setup)| {
            BoneProperty::WORDS.iter().map(|&(_, property)| now[property] != setup[property])
        });
        let controls = pose.emitters.iter();
        Self {
            bones: bones.collect(),
            inherits: differences(&pose.bones.inherit, &rig.bones.setup_inherit),
            colors: looks().map(|(a, b)| (a.color, a.dark) != (b.color, b.dark)).collect(),
            attachments: looks().map(|(now, setup)| now.shown != setup.shown).collect(),
            order: slots().map(|slot| pose.slots.order[slot] != slot).collect(),
            deforms: pose.slots.deforms.iter().map(|deform| deform.is_keyed).collect(),
            counters: pose.slots.counters.iter().map(Option::is_some).collect(),
            settings: differences(&pose.settings, &rig.constraints.setup),
            emitters: controls.map(|it| it.emitting.is_some() || it.rate.is_some()).collect(),
        }
    }

    /// Marks what has gone back to the setup pose in the frame since.
    pub fn mark_reset(&self, pose: &Pose, rig: &RigData) {
        let now = Self::of(pose, rig);
        let is_back = |before: &[bool], now: &[bool]| before.iter().zip(now).any(|(a, b)| a > b);
        rule!("frame.reset", if is_back(&self.bones, &now.bones));
        rule!("frame.reset", if is_back(&self.inherits, &now.inherits));
        rule!("frame.reset", if is_back(&self.colors, &now.colors));
        rule!("frame.reset", if is_back(&self.attachments, &now.attachments));
        rule!("frame.reset", if is_back(&self.order, &now.order));
        rule!("frame.reset", if is_back(&self.deforms, &now.deforms));
        rule!("frame.reset", if is_back(&self.counters, &now.counters));
        rule!("frame.reset", if is_back(&self.settings, &now.settings));
        rule!("frame.reset", if is_back(&self.emitters, &now.emitters));
    }
}

fn differences<T: PartialEq>(now: &[T], setup: &[T]) -> Vec<bool> {
    now.iter().zip(setup).map(|(now, setup)| now != setup).collect()
}

/// The vertices of a mesh, a path or a bounding box.
pub(super) fn mesh(mesh: &Mesh, offsets: &[f64]) {
    let is_deformed = offsets.iter().any(|&offset| offset != 0.0);
    rule!("mesh.vertices");
    rule!("mesh.deform", if is_deformed);
    rule!("mesh.deform", degenerate if !offsets.is_empty() && offsets.len() != 2 * mesh.len());
    match &mesh.binding {
        Binding::Rigid(_) => {
            rule!("mesh.vertices");
            rule!("mesh.deform", if is_deformed);
        }
        Binding::Weighted(weights) => {
            rule!("mesh.weights");
            rule!("mesh.weights", if weights.influence_count > weights.vertex_count);
            rule!("mesh.weights", if weights.pulls.iter().any(|pull| pull.weights.0 != [1.0; _]));
            rule!("mesh.deform", if is_deformed);
        }
    }
}
