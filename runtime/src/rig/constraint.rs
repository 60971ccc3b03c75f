//! The settings of IK, transform, path and physics constraints, in the order in which they are solved.

use std::cmp::Ordering;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use super::names::{Directory, Ids};
use super::read::Result;
use super::skeleton::{Bones, SlotInfo};
use crate::format::{Node, Value};
use crate::handle::{BoneHandle, RigKey};
use crate::ids::{BoneId, ConstraintId, Id, SlotId};
use crate::math::TO_RADIANS;
use crate::{Affine, BoneProperty, ConstraintKind, js};

pub(crate) use crate::ConstraintProperty as Setting;

/// What a rig knows about a constraint.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ConstraintInfo {
    /// The name, which need not be unique.
    pub name: Arc<str>,
    /// The type.
    pub kind: ConstraintKind,
    /// The bone that it follows: for a path that of the path's slot, for physics the moved bone itself. None for a
    /// constraint that does nothing, because its bones or its target are missing.
    pub target: Option<BoneHandle>,
}

/// Every [`Setting`] of one constraint. Each kind reads its own few.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Settings(pub [f64; Setting::WORDS.len()]);

impl Index<Setting> for Settings {
    type Output = f64;

    #[inline]
    fn index(&self, setting: Setting) -> &f64 {
        &self.0[setting as usize]
    }
}

impl IndexMut<Setting> for Settings {
    #[inline]
    fn index_mut(&mut self, setting: Setting) -> &mut f64 {
        &mut self.0[setting as usize]
    }
}

impl Settings {
    pub fn are_finite(&self) -> bool {
        self.0.iter().all(|value| value.is_finite())
    }

    fn read(node: Node<'_>, kind: ConstraintKind) -> Self {
        let mut settings = Self([0.0; _]);
        for &(key, setting) in Setting::WORDS {
            if let Value::Number(value) = node.get(key).value() {
                settings[setting] = value;
            }
        }
        settings[Setting::Bend] = if node.get("bendPositive").flag() { 1.0 } else { -1.0 };
        settings[Setting::Stretch] = f64::from(node.get("stretch").flag());
        settings[Setting::Compress] = f64::from(node.get("compress").flag());
        if kind == ConstraintKind::Transform {
            settings[Setting::Mix] = 1.0;
        }
        settings
    }
}

#[derive(Debug)]
pub(crate) struct Constraint {
    pub id: ConstraintId,
    /// The bones that it moves. Never empty.
    pub bones: Vec<BoneId>,
    /// The bone that it follows: for a path that of the path's slot, for physics the moved bone itself.
    pub target: BoneId,
    pub kind: Rule,
}

#[derive(Debug)]
pub(crate) enum Rule {
    Ik(Width),
    Transform(TransformRule),
    Path(PathRule),
    Physics(PhysicsRule),
}

/// What becomes of a bone's width when IK changes its length.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Width {
    Kept,
    Uniform,
    Volume,
}

#[derive(Debug)]
pub(crate) struct TransformRule {
    pub is_local: bool,
    pub is_relative: bool,
    /// Whether mappings read the target's local values.
    pub is_source_local: bool,
    /// By [`CHANNELS`].
    pub offsets: [f64; 6],
    /// Whether the document lists any mapping. They then take the place of copying.
    pub is_mapped: bool,
    /// Those that write a channel.
    pub mappings: Vec<Mapping>,
    /// The target's world matrix in the setup pose, before placement.
    pub target_setup: Affine,
}

/// What a transform constraint reads and writes, in the order of writing.
pub(crate) const CHANNELS: [Channel; 6] =
    [Channel::Rotation, Channel::X, Channel::Y, Channel::ScaleX, Channel::ScaleY, Channel::ShearY];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Channel {
    Rotation,
    X,
    Y,
    ScaleX,
    ScaleY,
    ShearY,
}

impl Channel {
    pub fn property(self) -> BoneProperty {
        match self {
            Self::Rotation => BoneProperty::Rotation,
            Self::X => BoneProperty::X,
            Self::Y => BoneProperty::Y,
            Self::ScaleX => BoneProperty::ScaleX,
            Self::ScaleY => BoneProperty::ScaleY,
            Self::ShearY => BoneProperty::ShearY,
        }
    }

    fn read(node: Node<'_>) -> Result<Option<Self>> {
        let property = node.word(BoneProperty::WORDS)?;
        Ok(CHANNELS.into_iter().find(|channel| Some(channel.property()) == property))
    }
}

#[derive(Debug)]
pub(crate) struct Mapping {
    pub from: Channel,
    pub to: Channel,
    pub scale: f64,
    pub offset: f64,
    pub min: f64,
    pub max: f64,
}

#[derive(Debug)]
pub(crate) struct PathRule {
    pub slot: SlotId,
    /// Its place among the path constraints, where an instance keeps its measured spline.
    pub index: usize,
    pub is_position_percent: bool,
    pub spacing: Spacing,
    pub aim: Aim,
    pub is_constant_speed: bool,
    /// In radians.
    pub offset_rotation: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Spacing {
    Length,
    Fixed,
    Percent,
    Proportional,
}

/// Where a bone on a path points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aim {
    Tangent,
    Chain,
    ChainScale,
}

#[derive(Debug)]
pub(crate) struct PhysicsRule {
    /// How much of the simulated origin's offset the bone takes.
    pub translate: [f64; 2],
    pub rotate: f64,
    pub scale: f64,
    pub keeps_volume: bool,
    /// The seconds of one simulation step.
    pub step: f64,
}

#[derive(Debug, Default)]
pub(crate) struct Constraints {
    /// Without those that lack their bones or their target.
    pub in_order: Vec<Constraint>,
    /// By id, like `setup`.
    pub info: Vec<ConstraintInfo>,
    pub setup: Vec<Settings>,
    pub directory: Directory<ConstraintId>,
    pub paths: usize,
    /// The size that gravity, wind and softness were tuned for, as a fraction.
    pub reference_scale: f64,
}

/// What reading constraints needs.
pub(super) struct ConstraintReader<'a, 'r> {
    pub key: RigKey,
    pub bones: &'r Bones,
    pub bone_ids: &'r Ids<'a, BoneId>,
    pub slots: &'r [SlotInfo],
    pub slot_ids: &'r Ids<'a, SlotId>,
}

impl<'a> ConstraintReader<'a, '_> {
    pub fn read(&self, skeleton: Node<'a>) -> Result<(Constraints, Ids<'a, ConstraintId>)> {
        let reference_scale = skeleton.get("referenceScale").number_or_default(100.0)? / 100.0;
        let mut constraints = Constraints { reference_scale, ..Constraints::default() };
        let mut ids = Ids::default();
        let has_transforms = skeleton.get("transform").list()?.len() > 0;
        let setup_worlds = if has_transforms { self.bones.setup_worlds() } else { Vec::new() };

        let mut ranked = Vec::new();
        let mut position = 0.0;
        for kind in ConstraintKind::ALL {
            for node in skeleton.get(kind.as_str()).objects()? {
                let settings = Settings::read(node, kind);
                let id = *ids
                    .0
                    .entry(node.get("id").text()?)
                    .or_insert_with(|| Id::push(&mut constraints.setup, settings));
                constraints.setup[id] = settings;
                let rank = node.get("order").number_or_default(position)?;
                rule!("constraint.order.custom", if rank != position);
                position += 1.0;
                let constraint =
                    self.constraint(node, kind, id, &setup_worlds, constraints.paths)?;
                let info = ConstraintInfo {
                    // Playing needs no name, so a document is not refused for a wrong one.
                    name: node.get("name").shared_text().unwrap_or_default(),
                    kind,
                    target: constraint.as_ref().map(|it| self.key.bone(it.target)),
                };
                match constraints.info.get_mut(id.index()) {
                    Some(earlier) => *earlier = info,
                    None => constraints.info.push(info),
                }
                if let Some(constraint) = constraint {
                    constraints.paths += usize::from(kind == ConstraintKind::Path);
                    ranked.push((rank, constraint));
                }
            }
        }
        rule!("constraint.order.custom", if !ranked.is_sorted_by(|a, b| a.0 <= b.0));
        ranked.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal));
        rule!("constraint.order.custom", if !ranked.is_sorted_by(|a, b| a.0 < b.0));
        constraints.in_order = ranked.into_iter().map(|(_, constraint)| constraint).collect();
        constraints.directory =
            Directory::ids_first(&ids, constraints.info.iter().map(|it| &*it.name));
        Ok((constraints, ids))
    }

    fn constraint(
        &self,
        node: Node<'a>,
        kind: ConstraintKind,
        id: ConstraintId,
        setup_worlds: &[Affine],
        paths: usize,
    ) -> Result<Option<Constraint>> {
        if kind == ConstraintKind::Physics {
            let Some(bone) = self.bone_ids.resolve(node.get("bone"))? else { return Ok(None) };
            let kind = Rule::Physics(read_physics(node)?);
            return Ok(Some(Constraint { id, bones: vec![bone], target: bone, kind }));
        }
        let bones = self.bone_ids.resolve_all(node.get("bones"))?;
        let (target, kind) = if kind == ConstraintKind::Path {
            let Some(slot) = self.slot_ids.resolve(node.get("target"))? else { return Ok(None) };
            (self.slots[slot].bone.id, Rule::Path(read_path(node, slot, paths)?))
        } else {
            let Some(target) = self.bone_ids.resolve(node.get("target"))? else { return Ok(None) };
            match kind {
                ConstraintKind::Ik => (target, Rule::Ik(read_width(node))),
                _ => (target, Rule::Transform(read_transform(node, setup_worlds[target])?)),
            }
        };
        Ok((!bones.is_empty()).then_some(Constraint { id, bones, target, kind }))
    }
}

fn read_width(node: Node<'_>) -> Width {
    match (node.get("uniform").flag(), node.get("volume").flag()) {
        (true, _) => Width::Uniform,
        (false, true) => Width::Volume,
        (false, false) => Width::Kept,
    }
}

fn read_transform(node: Node<'_>, target_setup: Affine) -> Result<TransformRule> {
    let [rotation, x, y] = node.numbers_at(["offsetRotation", "offsetX", "offsetY"])?;
    let optional = |key| node.get(key).number_or_default(0.0);
    let is_local = node.get("local").flag();
    Ok(TransformRule {
        is_local,
        is_relative: node.get("relative").flag(),
        is_source_local: node.get("localSource").optional_flag().unwrap_or(is_local),
        offsets: [
            rotation,
            x,
            y,
            optional("offsetScaleX")?,
            optional("offsetScaleY")?,
            optional("offsetShear")?,
        ],
        is_mapped: node.get("map").list()?.len() > 0,
        mappings: node.get("map").filter_objects(read_mapping)?,
        target_setup,
    })
}

fn read_mapping(node: Node<'_>) -> Result<Option<Mapping>> {
    let Some(to) = Channel::read(node.get("to"))? else { return Ok(None) };
    let from = node.get("from");
    let [scale, offset] = node.numbers_at(["scale", "offset"])?;
    Ok(Some(Mapping {
        from: Channel::read(from)?
            .ok_or_else(|| from.error("expected rotation, x, y, scaleX, scaleY or shearY"))?,
        to,
        scale,
        offset,
        min: node.get("min").number_or(f64::NEG_INFINITY)?,
        max: node.get("max").number_or(f64::INFINITY)?,
    }))
}

fn read_path(node: Node<'_>, slot: SlotId, index: usize) -> Result<PathRule> {
    let spacings = [
        ("fixed", Spacing::Fixed),
        ("percent", Spacing::Percent),
        ("proportional", Spacing::Proportional),
    ];
    let aims = [("tangent", Aim::Tangent), ("chainScale", Aim::ChainScale)];
    Ok(PathRule {
        slot,
        index,
        is_position_percent: node.get("positionMode").text()? == "percent",
        spacing: node.get("spacingMode").word(&spacings)?.unwrap_or(Spacing::Length),
        aim: node.get("rotateMode").word(&aims)?.unwrap_or(Aim::Chain),
        is_constant_speed: !matches!(node.get("constantSpeed").value(), Value::Bool(false)),
        offset_rotation: node.get("offsetRotation").number()? * TO_RADIANS,
    })
}

fn read_physics(node: Node<'_>) -> Result<PhysicsRule> {
    let [x, y, rotate, scale, fps] = node.numbers_at(["x", "y", "rotate", "scaleX", "fps"])?;
    rule!("physics.clock", degenerate if fps.is_nan() || fps < 1.0);
    let step = 1.0 / js::max(1.0, js::or(fps, 60.0));
    Ok(PhysicsRule {
        translate: [x, y],
        rotate,
        scale,
        keeps_volume: node.get("volume").flag(),
        step,
    })
}
