//! The timelines of a `.dbbin`.
//!
//! A timeline is five words (scale, offset, key count, value count, value offset) and then the
//! offset of each key. A key is its frame, and then either its tween or its own value.

use super::Arrays;
use crate::model::{Action, BoneChannel, Clip, DisplayKind, Key, Timeline, Tween, Tweened};
use crate::read::armature::display_index;
use crate::read::{Field, Reader};
use crate::report::{Error, Report, Result};

const BONE_JOINT: usize = 10;
const BONE_TRANSLATE: usize = 11;
const BONE_ROTATE: usize = 12;
const BONE_SCALE: usize = 13;
const SLOT_DISPLAY: usize = 20;
const SLOT_COLOR: usize = 21;
const SLOT_DEFORM: usize = 22;
const IK: usize = 30;

/// One timeline in the arrays.
#[derive(Clone, Copy)]
struct Stored<'a> {
    arrays: &'a Arrays,
    at: usize,
    /// Where its clip's share of these arrays starts.
    ints: usize,
    floats: usize,
    keys: usize,
    frames: u32,
}

impl Stored<'_> {
    /// The keys, each with its index and the place of the word after its frame as its value.
    fn places(&self, report: &mut Report) -> Result<Option<Timeline<(usize, usize)>>> {
        let [scale, offset, count] = self.arrays.timelines.sizes(self.at)?;
        report.spend(count, 16)?;
        let mut keys: Vec<Key<_>> = Vec::new();
        for (index, &key) in self.arrays.timelines.slice(self.at + 5, count)?.iter().enumerate() {
            let at = self.keys + usize::from(key);
            let stated = u32::from(self.arrays.keys.get(at)?);
            let frame = keys.last().map_or(0, |previous| stated.max(previous.frame + 1));
            if frame > self.frames {
                break;
            }
            keys.push(Key { frame, tween: Tween::Hold, value: (index, at + 1) });
        }
        Ok(Timeline::new(keys, scale as f64, offset as f64))
    }

    /// A timeline without tweens. `value` is told where a key's own words start.
    fn stepped<T>(
        &self,
        report: &mut Report,
        mut value: impl FnMut(usize, &mut Report) -> Result<T>,
    ) -> Result<Option<Timeline<T>>> {
        self.read(report, |(_, at), report| Ok((Tween::Hold, value(at, report)?)))
    }

    /// `value` is told where a key's `width` values start, from the start of the clip's.
    fn tweened(
        &self,
        width: usize,
        report: &mut Report,
        mut value: impl FnMut(usize, &mut Report) -> Result<Vec<f64>>,
    ) -> Result<Option<Tweened>> {
        let [_, _, count, _, values_at] = self.arrays.timelines.sizes(self.at)?;
        self.read(report, |(index, at), report| {
            let tween = if count > 1 { self.tween(at, report)? } else { Tween::Hold };
            Ok((tween, value(values_at + index * width, report)?))
        })
    }

    fn read<T>(
        &self,
        report: &mut Report,
        mut read_key: impl FnMut((usize, usize), &mut Report) -> Result<(Tween, T)>,
    ) -> Result<Option<Timeline<T>>> {
        let Some(places) = self.places(report)? else { return Ok(None) };
        let keys = places.keys.iter().map(|key| {
            let (tween, value) = read_key(key.value, report)?;
            Ok(Key { frame: key.frame, tween, value })
        });
        let (keys, scale, offset) = (keys.collect::<Result<_>>()?, places.scale, places.offset);
        Ok(Some(Timeline { keys, scale, offset, closes_short: false }))
    }

    fn tween(&self, at: usize, report: &mut Report) -> Result<Tween> {
        let keys = &self.arrays.keys;
        let strength = || keys.number(at + 1).map(|hundredths| hundredths / 100.0);
        Ok(match keys.get(at)? {
            0 => Tween::Hold,
            1 => Tween::Linear,
            2 => {
                let count = keys.number(at + 1)?.abs() as usize;
                report.spend(count, 1)?;
                let samples = keys.signed(at + 2, count)?.map(|sample| sample / 1e4).collect();
                Tween::Curve { samples, handles: None }
            }
            3 => Tween::In(strength()?),
            4 => Tween::Out(strength()?),
            5 => Tween::InOut(strength()?),
            other => return Err(Error::new(format_args!("there is no tween of type {other}"))),
        })
    }

    /// Keys of `width` floats, of which those in `radians` become degrees.
    fn floats(
        &self,
        width: usize,
        radians: &[usize],
        report: &mut Report,
    ) -> Result<Option<Tweened>> {
        self.tweened(width, report, |at, _| {
            let mut numbers = self.arrays.key_floats.numbers(self.floats + at, width)?;
            radians.iter().for_each(|&index| numbers[index] = numbers[index].to_degrees());
            Ok(numbers)
        })
    }

    /// Keys that hold a count and then as many indices below `len`.
    fn indices(&self, len: usize, report: &mut Report) -> Result<Option<Timeline<Vec<usize>>>> {
        self.stepped(report, |at, report| {
            let [count] = self.arrays.keys.sizes(at)?;
            report.spend(count, 1)?;
            let indices = self.arrays.keys.slice(at + 1, count)?.iter().map(|&index| {
                Some(usize::from(index)).filter(|&index| index < len).ok_or_else(|| {
                    Error::new(format_args!("a key refers to item {index} of a list of {len}"))
                })
            });
            indices.collect()
        })
    }
}

impl Reader<'_> {
    pub(in crate::read) fn binary_timelines(
        &mut self,
        arrays: &Arrays,
        field: Field,
        actions: &[Action],
        clip: &mut Clip,
    ) -> Result<()> {
        let &[ints, floats, keys] = &field.get("offset").numbers()?[..] else {
            return Err(field.get("offset").error("expected an \"offset\" list of 3 numbers"));
        };
        let (ints, floats, keys) = (ints as usize, floats as usize, keys as usize);
        let frames = clip.frames;
        let stored = |at: Field| {
            let at = at.index(arrays.timelines.items.len())?;
            Ok(Stored { arrays, at, ints, floats, keys, frames })
        };
        // Exporters write -1 for a timeline that is absent.
        let present = |key| field.get(key).number_or(-1.0).map(|at| at >= 0.0);

        if present("action")? {
            let timeline = stored(field.get("action"))?.indices(actions.len(), self.report)?;
            for key in timeline.iter().flat_map(|timeline| &timeline.keys) {
                for action in key.value.iter().map(|&index| &actions[index]) {
                    let text = action.strings.iter().map(|s| s.len() + 3).sum::<usize>();
                    let size = action.name.len() + text + action.ints.len() + action.floats.len();
                    self.report.spend(1, 20 + size)?;
                    clip.actions.push((key.frame, action.clone()));
                }
            }
        }
        if present("zOrder")? {
            let slots = self.armature.slots.len();
            clip.z_order = stored(field.get("zOrder"))?.indices(slots, self.report)?;
            self.report.spend(clip.z_order.as_ref().map_or(0, |order| order.keys.len()), slots)?;
        }
        for group in ["bone", "slot", "constraint"] {
            for (name, list) in field.get(group).members() {
                for pair in list.items()?.collect::<Vec<_>>().chunks_exact(2) {
                    self.stored_timeline(pair[0].index(256)?, name, stored(pair[1])?, clip)?;
                }
            }
        }
        Ok(())
    }

    fn stored_timeline(
        &mut self,
        kind: usize,
        name: &str,
        stored: Stored,
        clip: &mut Clip,
    ) -> Result<()> {
        let (noun, names) = match kind {
            BONE_JOINT..=BONE_SCALE => ("bone", &self.names.bones),
            SLOT_DISPLAY..=SLOT_DEFORM => ("slot", &self.names.slots),
            IK => ("IK constraint", &self.names.ik),
            _ => {
                self.unknown_timeline(clip, kind as f64);
                return Ok(());
            }
        };
        let Some(&target) = names.get(name) else {
            self.missing_target(clip, noun, name);
            return Ok(());
        };
        let arrays = stored.arrays;
        match kind {
            BONE_JOINT => {
                if let Some(joint) = stored.floats(6, &[2, 3], self.report)? {
                    clip.add_joint_timeline(target, &joint);
                }
            }
            SLOT_DISPLAY => {
                let timeline = stored
                    .stepped(self.report, |at, _| arrays.keys.number(at).map(display_index))?;
                clip.displays.extend(timeline.map(|timeline| (target, timeline)));
            }
            SLOT_COLOR => {
                clip.colors.extend(self.stored_colors(stored, name)?.map(|t| (target, t)))
            }
            SLOT_DEFORM => self.stored_deform(stored, target, clip)?,
            IK => {
                let timeline = stored.tweened(2, self.report, |at, _| {
                    let value = |index| arrays.key_ints.number(stored.ints + at + index);
                    Ok(vec![f64::from(value(0)? > 0.0), value(1)? / 100.0])
                })?;
                clip.ik.extend(timeline.map(|timeline| (target, timeline)));
            }
            _ => {
                let (channel, radians): (_, &[usize]) = match kind {
                    BONE_TRANSLATE => (BoneChannel::Translate, &[]),
                    BONE_ROTATE => (BoneChannel::Rotate, &[0, 1]),
                    _ => (BoneChannel::Scale, &[]),
                };
                if let Some(timeline) = stored.floats(2, radians, self.report)? {
                    clip.add_bone_timeline(target, channel, timeline);
                }
            }
        }
        Ok(())
    }

    /// A key's value is the offset of eight terms in a table of colours.
    fn stored_colors(&mut self, stored: Stored, slot: &str) -> Result<Option<Tweened>> {
        let arrays = stored.arrays;
        let table = if arrays.colors.items.is_empty() { &arrays.ints } else { &arrays.colors };
        let mut timeline = stored.tweened(1, self.report, |at, _| {
            let [color] = arrays.key_ints.sizes(stored.ints + at)?;
            Ok(table.signed(color, 8)?.collect())
        })?;
        for key in timeline.iter_mut().flat_map(|timeline| &mut timeline.keys) {
            key.value = self.color(slot, std::array::from_fn(|i| key.value[i])).to_vec();
        }
        Ok(timeline)
    }

    /// Keys hold only the run of offsets that changes. Those around it are stored once.
    fn stored_deform(&mut self, stored: Stored, slot: usize, clip: &mut Clip) -> Result<()> {
        let arrays = stored.arrays;
        let [header] = arrays.timelines.sizes(stored.at + 3)?;
        let [id, total, changing, before, still_at] =
            arrays.key_ints.sizes(stored.ints + header)?;
        let lists = self.armature.skins.iter().filter_map(|skin| skin.displays.get(&slot));
        let geometry = lists.flatten().flatten().find_map(|display| match &display.kind {
            DisplayKind::Mesh { geometry, .. } if geometry.id & 0xffff == id => {
                Some(geometry.clone())
            }
            _ => None,
        });
        let Some(geometry) = geometry else {
            let slot = self.armature.slots[slot].name.clone();
            self.missing_target(clip, "mesh on a slot", &slot);
            return Ok(());
        };
        if total != geometry.deform_len() || before + changing > total {
            return Err(Error::new("a deform timeline does not fit its mesh"));
        }

        let still = match total - changing {
            0 => Vec::new(),
            len => arrays.key_floats.numbers(stored.floats + still_at, len)?,
        };
        let timeline = stored.tweened(changing, self.report, |at, report| {
            report.spend(total, 1)?;
            let moving = arrays.key_floats.numbers(stored.floats + at, changing)?;
            Ok([&still[..before], &moving, &still[before..]].concat())
        })?;
        clip.deforms.extend(timeline.map(|timeline| ((slot, geometry.id), timeline)));
        Ok(())
    }
}
