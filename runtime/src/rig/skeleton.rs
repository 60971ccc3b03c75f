//! Bones and slots, and their setup pose.

use std::sync::Arc;

use foldhash::HashMap;

use super::lineage::Lineage;
use super::names::{Directory, Ids};
use super::read::Result;
use super::skin::EntryTable;
use super::verbatim::Verbatim;
use crate::format::Node;
use crate::handle::{BoneHandle, RigKey};
use crate::ids::{BoneId, EmitterId, EntryId, Id, SlotId};
use crate::math::{Axes, Inherit, hash_units};
use crate::{Affine, BoneProperty, Color, Transform};

/// What a rig knows about a bone.
#[derive(Clone, Debug)]
pub struct BoneInfo {
    /// The name, which need not be unique.
    pub name: Arc<str>,
    /// The parent, which always comes earlier in [`Rig::bones`](crate::Rig::bones).
    pub parent: Option<BoneHandle>,
    /// The length along the bone's x axis.
    pub length: f64,
    /// The bone that references to this one's id reach: itself, unless a later one has the same id.
    pub(crate) canonical: BoneId,
    /// It names a parent that is not among the bones before it, and so is a root.
    pub(crate) is_orphan: bool,
}

/// What a rig knows about a slot.
#[derive(Clone, Debug)]
pub struct SlotInfo {
    /// The name, which need not be unique.
    pub name: Arc<str>,
    /// The bone that carries it.
    pub bone: BoneHandle,
    /// How it is blended with what lies behind.
    pub blend: Blend,
    /// The slot that references to this one's id reach: itself, unless a later one has the same id.
    pub(crate) canonical: SlotId,
    pub(crate) emitter: Option<EmitterId>,
    /// What its name adds to an emitter's seed.
    pub(crate) name_hash: u32,
}

/// How drawn pixels are combined with those behind them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Blend {
    /// Covers them.
    #[default]
    Normal,
    /// Adds light to them.
    Additive,
    /// Darkens them.
    Multiply,
    /// Lightens them.
    Screen,
}

impl Blend {
    /// The format's word for it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Normal => "normal",
            Self::Additive => "additive",
            Self::Multiply => "multiply",
            Self::Screen => "screen",
        }
    }

    pub(super) fn read(node: Node<'_>) -> Result<Self> {
        let words =
            [Self::Additive, Self::Multiply, Self::Screen].map(|blend| (blend.as_str(), blend));
        Ok(node.word(&words)?.unwrap_or_default())
    }
}

/// The attachment name that a slot has on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shown {
    Nothing,
    Entry(EntryId),
    /// A name that a script made up. The pose keeps its text.
    Unknown,
}

/// What a slot shows, and how it is tinted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Look {
    pub shown: Shown,
    pub color: Color,
    /// What an image's black becomes.
    pub dark: Option<Color>,
}

/// The bone tree. The lists run in parallel.
#[derive(Debug)]
pub(crate) struct Bones {
    pub info: Vec<BoneInfo>,
    /// Each bone's parent again, packed tightly for the solver.
    pub parents: Vec<Option<BoneId>>,
    pub lineage: Lineage,
    pub setup: Vec<Transform>,
    pub setup_inherit: Vec<Inherit>,
    pub setup_axes: Vec<Axes>,
    pub directory: Directory<BoneId>,
}

impl Bones {
    pub(super) fn read<'a>(list: Node<'a>, key: RigKey) -> Result<(Self, Ids<'a, BoneId>)> {
        let mut ids = Ids::default();
        let (mut info, mut setup, mut setup_inherit) =
            (Vec::<BoneInfo>::new(), Vec::new(), Vec::new());
        for node in list.objects()? {
            let bone = BoneId::at(info.len());
            let parent_id = node.get("parent").nonempty_text()?;
            let parent: Option<BoneId> = parent_id.and_then(|id| ids.0.get(id).copied());
            rule!("bone.parent", degenerate if parent_id.is_some() && parent.is_none());
            info.push(BoneInfo {
                name: node.get("name").shared_text()?,
                parent: parent.map(|parent| key.bone(parent)),
                length: node.get("length").number()?,
                canonical: bone,
                is_orphan: parent_id.is_some() && parent.is_none(),
            });
            setup.push(read_transform(node)?);
            setup_inherit.push(read_inherit(node.get("inherit"))?);
            ids.0.insert(node.get("id").text()?, bone);
        }
        if ids.0.len() < info.len() {
            for (bone, node) in info.iter_mut().zip(list.items()) {
                bone.canonical = ids.0[node.get("id").text()?];
            }
        }
        let directory = Directory::ids_first(&ids, info.iter().map(|bone| &*bone.name));
        let parents = Vec::from_iter(info.iter().map(|bone| Some(bone.parent?.id)));
        let lineage = Lineage::new(&parents);
        let setup_axes = setup.iter().map(|local| Axes::new(local.angles())).collect();
        Ok((Self { info, parents, lineage, setup, setup_inherit, setup_axes, directory }, ids))
    }

    /// The world matrices of the setup pose, before placement and constraints.
    pub(super) fn setup_worlds(&self) -> Vec<Affine> {
        let mut worlds = Vec::with_capacity(self.info.len());
        for bone in BoneId::all(self.info.len()) {
            let local = self.setup[bone].matrix(&self.setup_axes[bone]);
            let inherit = self.setup_inherit[bone];
            worlds.push(
                self.parents[bone].map_or(local, |parent| inherit.compose(&worlds[parent], local)),
            );
        }
        worlds
    }
}

fn read_transform(bone: Node<'_>) -> Result<Transform> {
    let mut transform = Transform {
        x: 0.0,
        y: 0.0,
        rotation: 0.0,
        scale_x: 1.0,
        scale_y: 1.0,
        shear_x: 0.0,
        shear_y: 0.0,
    };
    for &(key, property) in BoneProperty::WORDS {
        transform[property] = bone.get(key).required_number()?;
    }
    Ok(transform)
}

pub(super) fn read_inherit(node: Node<'_>) -> Result<Inherit> {
    Ok(node.word(Inherit::WORDS)?.unwrap_or(Inherit::Normal))
}

/// The slots whose bone exists, in setup draw order. The lists run in parallel.
#[derive(Debug)]
pub(crate) struct Slots {
    pub info: Vec<SlotInfo>,
    pub setup: Vec<Look>,
    pub directory: Directory<SlotId>,
    /// The blend modes that the format lacks.
    pub verbatim: HashMap<SlotId, Verbatim>,
}

impl Slots {
    pub(super) fn read<'a>(
        list: Node<'a>,
        bones: &Ids<'a, BoneId>,
        key: RigKey,
    ) -> Result<(Self, Ids<'a, SlotId>, EntryTable<'a>)> {
        let (mut slot_ids, mut verbatim) = (Ids::default(), HashMap::default());
        let (mut info, mut setup, mut ids) = (Vec::new(), Vec::new(), Vec::new());
        for node in list.objects()? {
            let Some(bone) = bones.resolve(node.get("bone"))? else { continue };
            let (slot, id) = (SlotId::at(info.len()), node.get("id").text()?);
            let (name, blend) = (node.get("name").shared_text()?, Blend::read(node.get("blend"))?);
            if let Some(word) = Verbatim::unless_word("/blend", node.get("blend"), blend.as_str()) {
                verbatim.insert(slot, word);
            }
            info.push(SlotInfo {
                name,
                bone: key.bone(bone),
                blend,
                canonical: slot,
                emitter: None,
                name_hash: hash_units(node.get("name").utf16()?),
            });
            let (color, dark) = (node.get("color").color()?, node.get("dark").optional_color()?);
            setup.push(Look { shown: Shown::Nothing, color, dark });
            slot_ids.0.insert(id, slot);
            ids.push((id, node.get("attachment").optional_text()?));
        }
        let mut entries = EntryTable::new(info.len());
        for ((slot, look), (id, attachment)) in info.iter_mut().zip(&mut setup).zip(ids) {
            slot.canonical = slot_ids.0[id];
            look.shown = entries.shown(slot.canonical, attachment);
        }
        let directory = Directory::ids_first(&slot_ids, info.iter().map(|slot| &*slot.name));
        Ok((Self { info, setup, directory, verbatim }, slot_ids, entries))
    }
}
