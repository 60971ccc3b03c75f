//! The timelines of a JSON file.

use std::sync::Arc;

use kurbo::Point;

use super::armature::{color_terms, display_index, transform};
use super::clip::frame_count;
use super::{DEFAULT_NAME, Field, Reader, z_order};
use crate::model::{BoneChannel, Clip, DisplayKind, Geometry, Key, Timeline, wrap_degrees};
use crate::report::Result;

impl Reader<'_> {
    pub(super) fn json_timelines(&mut self, field: Field, clip: &mut Clip) -> Result<()> {
        let mut frame = 0_u32;
        for key in field.get("frame").items()? {
            self.add_actions(key, frame, None, None, clip)?;
            frame = frame.saturating_add(frame_count(key.get("duration"), 1.0)?);
        }
        clip.z_order =
            self.timeline(field.get("zOrder"), "frame", clip.frames, |reader, key, _| {
                let slots = reader.armature.slots.len();
                reader.spend(key, slots, 1)?;
                z_order::from_moves(key.get("zOrder"), slots)
            })?;

        for keys in field.get("bone").items()? {
            match self.bone(keys.get("name")) {
                Some(bone) => self.bone_timelines(keys, bone, clip)?,
                None => self.missing_target(clip, "bone", &keys.get("name").text()),
            }
        }
        for keys in field.get("slot").items()? {
            match self.slot(keys.get("name")) {
                Some(slot) => self.slot_timelines(keys, slot, clip)?,
                None => self.missing_target(clip, "slot", &keys.get("name").text()),
            }
        }
        for keys in field.get("ffd").items()? {
            match self.deformed_mesh(keys) {
                Some((slot, geometry)) => self.deform_timeline(keys, slot, &geometry, clip)?,
                None => self.missing_target(clip, "mesh", &keys.get("name").text()),
            }
        }
        for keys in field.get("ik").items()? {
            match self.names.ik.get(&keys.get("name").text()) {
                Some(&ik) => self.ik_timeline(keys, ik, clip)?,
                None => self.missing_target(clip, "IK constraint", &keys.get("name").text()),
            }
        }
        Ok(())
    }

    /// Reads the keys in `owner[list]`, each with `value`, which is also told the key's frame.
    fn timeline<T>(
        &mut self,
        owner: Field,
        list: &str,
        clip_frames: u32,
        mut value: impl FnMut(&mut Self, Field, u32) -> Result<T>,
    ) -> Result<Option<Timeline<T>>> {
        let fields = owner.get(list).items()?;
        let count = fields.len();
        let (mut keys, mut frame) = (Vec::new(), 0);
        for (index, key) in fields.enumerate() {
            if frame > clip_frames {
                break;
            }
            let frames = match count - index {
                _ if count == 1 => 0,
                1 => clip_frames - frame,
                _ => frame_count(key.get("duration"), 1.0)?,
            };
            keys.push(Key {
                frame,
                tween: self.tween(key, frames)?,
                value: value(self, key, frame)?,
            });
            // Even a key of no duration has a frame to itself.
            frame += frames.max(1);
        }
        let percent = |key, default| owner.get(key).number_or(default).map(|n| (n * 100.0).round());
        Ok(Timeline::new(keys, percent("scale", 1.0)?, percent("offset", 0.0)?))
    }

    fn add_actions(
        &self,
        key: Field,
        frame: u32,
        bone: Option<usize>,
        slot: Option<usize>,
        clip: &mut Clip,
    ) -> Result<()> {
        clip.actions.extend(self.key_actions(key, bone, slot)?.into_iter().map(|a| (frame, a)));
        Ok(())
    }

    fn bone_timelines(&mut self, owner: Field, bone: usize, clip: &mut Clip) -> Result<()> {
        let frames = clip.frames;
        for (list, channel, default) in [
            ("translateFrame", BoneChannel::Translate, 0.0),
            ("scaleFrame", BoneChannel::Scale, 1.0),
        ] {
            let pairs = self.timeline(owner, list, frames, |_, key, _| {
                key.pair("x", "y", default).map(|pair| vec![pair.x, pair.y])
            })?;
            if let Some(pairs) = pairs {
                clip.add_bone_timeline(bone, channel, pairs);
            }
        }

        let mut winding = Winding::default();
        let angles = self.timeline(owner, "rotateFrame", frames, |_, key, _| {
            let angles = key.pair("rotate", "skew", 0.0)?;
            Ok(vec![winding.next(angles.x, key.get("clockwise").number_or(0.0)?), angles.y])
        })?;
        if let Some(angles) = angles {
            clip.add_bone_timeline(bone, BoneChannel::Rotate, angles);
        }

        // In 4.5, a bone's actions are also those of the slot that has its name.
        let slot = self.slot(owner.get("name"));
        let mut winding = Winding::default();
        let joint = self.timeline(owner, "frame", frames, |reader, key, frame| {
            reader.add_actions(key, frame, Some(bone), slot, clip)?;
            let t = transform(key.get("transform"))?;
            let rotation = winding.next(t.rotation, key.get("tweenRotate").number_or(0.0)?);
            Ok(vec![t.position.x, t.position.y, rotation, t.skew, t.scale.x, t.scale.y])
        })?;
        if let Some(joint) = joint {
            clip.add_joint_timeline(bone, &joint);
        }
        Ok(())
    }

    fn slot_timelines(&mut self, owner: Field, slot: usize, clip: &mut Clip) -> Result<()> {
        let list = |split| if owner.get(split).exists() { split } else { "frame" };
        let (bone, name) = (self.armature.slots[slot].bone, self.armature.slots[slot].name.clone());
        let frames = clip.frames;

        let displays =
            self.timeline(owner, list("displayFrame"), frames, |reader, key, frame| {
                reader.add_actions(key, frame, Some(bone), Some(slot), clip)?;
                key.get("value").or(key.get("displayIndex")).number_or(0.0).map(display_index)
            })?;
        clip.displays.extend(displays.map(|timeline| (slot, timeline)));

        let colors = self.timeline(owner, list("colorFrame"), frames, |reader, key, _| {
            let terms = color_terms(key.get("value").or(key.get("color")))?;
            Ok(reader.color(&name, terms.map(f64::round)).to_vec())
        })?;
        clip.colors.extend(colors.map(|timeline| (slot, timeline)));
        Ok(())
    }

    fn deformed_mesh(&self, owner: Field) -> Option<(usize, Arc<Geometry>)> {
        let (skin, name) = (owner.get("skin").text_or(DEFAULT_NAME), owner.get("name").text());
        let slot = self.slot(owner.get("slot"))?;
        let skin = self.armature.skins.iter().find(|each| each.name == skin)?;
        let display = skin.displays.get(&slot)?.iter().flatten().find(|each| each.name == name)?;
        match &display.kind {
            DisplayKind::Mesh { geometry, .. } => Some((slot, geometry.clone())),
            _ => None,
        }
    }

    fn deform_timeline(
        &mut self,
        owner: Field,
        slot: usize,
        geometry: &Geometry,
        clip: &mut Clip,
    ) -> Result<()> {
        let offsets = self.timeline(owner, "frame", clip.frames, |reader, key, _| {
            reader.spend(key, geometry.deform_len() + geometry.vertices.len(), 1)?;
            deform(key, geometry)
        })?;
        clip.deforms.extend(offsets.map(|timeline| ((slot, geometry.id), timeline)));
        Ok(())
    }

    fn ik_timeline(&mut self, owner: Field, ik: usize, clip: &mut Clip) -> Result<()> {
        let values = self.timeline(owner, "frame", clip.frames, |_, key, _| {
            let bend = key.get("bendPositive").flag_or(true);
            Ok(vec![bend.into(), (key.get("weight").number_or(1.0)? * 100.0).round() / 100.0])
        })?;
        clip.ik.extend(values.map(|timeline| (ik, timeline)));
        Ok(())
    }
}

/// Unwinds rotation keys, so that tweening them as plain numbers turns the right way.
#[derive(Default)]
struct Winding {
    /// The previous key's unwound rotation, and the turns that it asks for.
    previous: Option<(f64, f64)>,
}

impl Winding {
    /// With no `turns` a key takes the shorter way to the next. With some it goes clockwise, or
    /// anticlockwise if they are negative, and the way to the next key counts as the first turn.
    fn next(&mut self, rotation: f64, turns: f64) -> f64 {
        let unwound = match self.previous {
            None => rotation,
            Some((previous, 0.0)) => previous + wrap_degrees(rotation - previous),
            Some((previous, turns)) if (rotation - previous) * turns >= 0.0 => {
                rotation + 360.0 * (turns - turns.signum())
            }
            Some((_, turns)) => rotation + 360.0 * turns,
        };
        self.previous = Some((unwound, turns));
        unwound
    }
}

/// A key leaves out the zeros at both ends of its offsets.
fn deform(key: Field, geometry: &Geometry) -> Result<Vec<f64>> {
    let (stated, skipped) = (key.get("vertices").numbers()?, key.get("offset").number_or(0.0)?);
    let at = |i: usize| i.checked_sub(skipped as usize).and_then(|i| stated.get(i));
    let offset = |vertex: usize| {
        Point::new(*at(2 * vertex).unwrap_or(&0.0), *at(2 * vertex + 1).unwrap_or(&0.0))
    };
    let offsets: Vec<Point> = match &geometry.weights {
        None => (0..geometry.vertices.len()).map(offset).collect(),
        Some(weights) => (weights.iter().enumerate())
            .flat_map(|(vertex, list)| list.iter().map(move |each| each.from_mesh * offset(vertex)))
            .collect(),
    };
    Ok(offsets.iter().flat_map(|offset| [offset.x, offset.y]).collect())
}
