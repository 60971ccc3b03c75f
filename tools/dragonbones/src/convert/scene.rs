//! An armature and those nested in it, flattened into one list of bones and one of slots.

use std::collections::{BTreeMap, HashMap};

use kurbo::{Point, Rect};

use super::json::Names;
use crate::model::{Armature, Display, DisplayKind, File, Slot, Transform};
use crate::report::{Error, Report, Result};

/// Deeper than any real rig, and shallow enough to recurse.
pub(super) const MOST_NESTING: usize = 32;

pub(super) struct Scene<'a> {
    /// The outermost first; hosts come before their guests.
    pub nodes: Vec<Node<'a>>,
    /// Parents come before their children.
    pub bones: Vec<FlatBone>,
    /// In the setup draw order.
    pub slots: Vec<FlatSlot<'a>>,
    bone_names: Names,
}

/// One use of an armature.
pub(super) struct Node<'a> {
    pub armature: &'a Armature,
    pub host: Option<Host<'a>>,
    /// The bone whose space is this armature's.
    pub mount: Option<usize>,
    /// The place in the scene of each of the armature's bones.
    pub bones: Vec<usize>,
    /// The same for its slots.
    pub slots: Vec<usize>,
    /// The nodes that are nested on each slot.
    pub guests: BTreeMap<usize, Vec<usize>>,
    /// Whether each of the outermost armature's skins has it.
    pub worn_in: Vec<bool>,
}

/// Where a nested armature hangs.
#[derive(Clone, Copy)]
pub(super) struct Host<'a> {
    pub node: usize,
    pub slot: usize,
    pub plays: &'a [String],
    display: usize,
    is_last_display: bool,
}

impl Host<'_> {
    pub fn shows(&self, display: Option<usize>) -> bool {
        display.is_some_and(|i| i == self.display || (self.is_last_display && i > self.display))
    }
}

pub(super) struct FlatBone {
    pub name: String,
    pub parent: Option<usize>,
    pub length: f64,
    pub origin: Origin,
    /// A box in its own space around all that it moves directly. Errors are measured at its corners.
    pub extent: Rect,
}

#[derive(Clone, Copy)]
pub(super) enum Origin {
    /// A bone of the rig.
    Posed { node: usize, index: usize },
    /// A bone that the import adds, which never moves on its parent.
    Fixed(Transform),
}

pub(super) struct FlatSlot<'a> {
    pub name: String,
    pub id: String,
    pub node: usize,
    pub index: usize,
    pub source: &'a Slot,
}

impl FlatBone {
    pub fn id(&self) -> String {
        format!("bone:{}", self.name)
    }
}

impl<'a> Scene<'a> {
    pub fn new(file: &'a File, armature: &'a Armature, report: &mut Report) -> Result<Self> {
        let (nodes, bones, slots) = (Vec::new(), Vec::new(), Vec::new());
        let mut builder = Builder {
            armatures: file.armatures.iter().rev().map(|each| (each.name.as_str(), each)).collect(),
            scene: Self { nodes, bones, slots, bone_names: Names::default() },
            slot_names: Names::default(),
            report,
        };
        builder.add_node(armature, "", None, None, vec![true; armature.skins.len()])?;
        Ok(builder.scene)
    }

    pub fn outermost(&self) -> &'a Armature {
        self.nodes[0].armature
    }

    pub fn add_bone(
        &mut self,
        name: &str,
        parent: Option<usize>,
        length: f64,
        origin: Origin,
    ) -> usize {
        // A game may hang things on any bone, so even a bare one has to be right nearby.
        let extent = Rect::new(-16.0, -16.0, 16.0, 16.0).union_pt(Point::new(length, 0.0));
        let name = self.bone_names.unique(name);
        self.bones.push(FlatBone { name, parent, length, origin, extent });
        self.bones.len() - 1
    }

    /// The bone that slot `slot` of the scene is on.
    pub fn slot_bone(&self, slot: usize) -> usize {
        let slot = &self.slots[slot];
        self.nodes[slot.node].bones[slot.source.bone]
    }

    /// The slot `count` places in front of `slot` in its armature, or else the last that is nested on that one.
    pub fn slot_ahead(&self, slot: usize, count: usize) -> usize {
        let FlatSlot { node, index, .. } = self.slots[slot];
        let node = &self.nodes[node];
        self.last_on(node, index.saturating_add(count).min(node.slots.len() - 1))
    }

    fn last_on(&self, node: &Node, slot: usize) -> usize {
        let guests = node.guests.get(&slot).into_iter().flatten().map(|&guest| &self.nodes[guest]);
        match guests.rev().find(|guest| !guest.slots.is_empty()) {
            Some(guest) => self.last_on(guest, guest.slots.len() - 1),
            None => node.slots[slot],
        }
    }

    /// What the names of a node's bones, slots and constraints start with.
    pub fn prefix(&self, node: &Node) -> String {
        let host = node.host.map(|host| &self.slots[self.nodes[host.node].slots[host.slot]]);
        host.map_or_else(String::new, |slot| format!("{}/", slot.name))
    }
}

/// The displays of `slot` under the outermost armature's skin `skin`. Guests wear their default.
pub(super) fn displays(
    node: usize,
    armature: &Armature,
    slot: usize,
    skin: usize,
) -> &[Option<Display>] {
    let own = armature.skins[if node == 0 { skin } else { 0 }].displays.get(&slot);
    own.or(armature.skins[0].displays.get(&slot)).map_or(&[], Vec::as_slice)
}

struct Builder<'a, 'r> {
    armatures: HashMap<&'a str, &'a Armature>,
    scene: Scene<'a>,
    slot_names: Names,
    report: &'r mut Report,
}

impl<'a> Builder<'a, '_> {
    fn add_node(
        &mut self,
        armature: &'a Armature,
        prefix: &str,
        host: Option<Host<'a>>,
        mount: Option<usize>,
        worn_in: Vec<bool>,
    ) -> Result<usize> {
        if let Some(refusal) = &armature.refusal {
            return Err(refusal.clone());
        }
        let node = self.scene.nodes.len();
        let names =
            armature.bones.iter().map(|b| &b.name).chain(armature.slots.iter().map(|s| &s.name));
        let size: usize = names.map(|name| 200 + prefix.len() + name.len() + worn_in.len()).sum();
        self.report.spend(1, 200 + size + worn_in.len() + armature.warnings.len())?;
        for warning in &armature.warnings {
            match host {
                Some(_) => {
                    self.report.warn(format_args!("in nested {:?}: {warning}", armature.name))
                }
                None => self.report.warn(warning),
            }
        }
        if host.is_some() && armature.skins.len() > 1 {
            self.report
                .warn(format_args!("nested {:?} keeps only its default skin", armature.name));
        }

        let mut bones = vec![0; armature.bones.len()];
        for &index in &armature.bone_order {
            let bone = &armature.bones[index];
            let parent = bone.parent.map(|parent| bones[parent]).or(mount);
            let name = format!("{prefix}{}", bone.name);
            bones[index] =
                self.scene.add_bone(&name, parent, bone.length, Origin::Posed { node, index });
        }
        let (slots, guests) = (Vec::new(), BTreeMap::new());
        self.scene.nodes.push(Node { armature, host, mount, bones, slots, guests, worn_in });

        for (index, source) in armature.slots.iter().enumerate() {
            let name = self.slot_names.unique(&format!("{prefix}{}", source.name));
            let id = format!("slot:{name}");
            let slot = self.scene.slots.len();
            self.scene.nodes[node].slots.push(slot);
            self.scene.slots.push(FlatSlot { name, id, node, index, source });
            self.add_guests(slot)?;
        }
        Ok(node)
    }

    fn add_guests(&mut self, slot: usize) -> Result<()> {
        let FlatSlot { node, index, .. } = self.scene.slots[slot];
        let armature = self.scene.nodes[node].armature;
        let skins = &armature.skins[..if node == 0 { armature.skins.len() } else { 1 }];
        for list in skins.iter().filter_map(|skin| skin.displays.get(&index)) {
            self.report.borrow(list.len(), 1)?;
            for (display, entry) in list.iter().enumerate() {
                let Some(entry @ Display { kind: DisplayKind::Armature { plays }, .. }) = entry
                else {
                    continue;
                };
                let wears = |(skin, worn): (usize, &bool)| {
                    *worn && std::ptr::eq(displays(node, armature, index, skin), list.as_slice())
                };
                let worn_in =
                    self.scene.nodes[node].worn_in.iter().enumerate().map(wears).collect();
                let is_last_display = display + 1 == list.len();
                self.add_guest(
                    slot,
                    entry,
                    Host { node, slot: index, plays, display, is_last_display },
                    worn_in,
                )?;
            }
        }
        Ok(())
    }

    fn add_guest(
        &mut self,
        slot: usize,
        display: &Display,
        host: Host<'a>,
        worn_in: Vec<bool>,
    ) -> Result<()> {
        let slot_name = self.scene.slots[slot].name.clone();
        let Some(&armature) = self.armatures.get(display.path.as_str()) else {
            self.report.warn(format_args!(
                "slot {slot_name:?} shows armature {:?}, which is not in this file",
                display.path
            ));
            return Ok(());
        };
        let nodes = &self.scene.nodes;
        let hosts =
            std::iter::successors(Some(&nodes[host.node]), |node| Some(&nodes[node.host?.node]));
        if hosts.clone().any(|node| std::ptr::eq(node.armature, armature)) {
            return Err(Error::new(format_args!(
                "armature {:?} is nested in itself",
                armature.name
            )));
        }
        if hosts.count() >= MOST_NESTING {
            return Err(Error::new(format_args!(
                "armatures are nested more than {MOST_NESTING} deep"
            )));
        }

        let mut mount = self.scene.slot_bone(slot);
        if display.transform != Transform::IDENTITY {
            let name = format!("{slot_name}/({})", display.name);
            mount = self.scene.add_bone(&name, Some(mount), 0.0, Origin::Fixed(display.transform));
        }
        let guest =
            self.add_node(armature, &format!("{slot_name}/"), Some(host), Some(mount), worn_in)?;
        self.scene.nodes[host.node].guests.entry(host.slot).or_default().push(guest);
        Ok(())
    }
}
