//! What the clips of both file formats have in common.

use std::collections::HashSet;

use super::{DEFAULT_NAME, Field, Reader, z_order};
use crate::model::{ActionKind, BoneChannel, Clip, Key, Timeline, Tweened};
use crate::report::Result;

/// The format counts frames in 16 signed bits.
const MOST_FRAMES: f64 = 32767.0;

impl Reader<'_> {
    pub(super) fn clips(&mut self, armature: Field) -> Result<()> {
        let actions = self.actions(armature.get("actions"), ActionKind::Play)?;
        let mut names = HashSet::new();
        for field in armature.get("animation").items()? {
            let mut clip = Clip {
                name: field.get("name").text_or(DEFAULT_NAME),
                frames: frame_count(field.get("duration"), 0.0)?,
                play_times: field.get("playTimes").number_or(1.0)? as u32,
                scale: field.get("scale").positive_or(1.0)?,
                fade_in: field.get("fadeInTime").number_or(0.0)?.max(0.0),
                ..Clip::default()
            };
            if !names.insert(clip.name.clone()) {
                self.warn(format_args!("a second animation called {:?} is left out", clip.name));
                continue;
            }
            match self.arrays {
                Some(arrays) => (self.binary_timelines(arrays, field, &actions, &mut clip))
                    .map_err(|error| error.at(field.place()))?,
                None => self.json_timelines(field, &mut clip)?,
            }
            if let Some(timeline) = &mut clip.z_order {
                z_order::complete(timeline, self.armature.slots.len());
            }
            for timeline in field.get("timeline").items()? {
                self.unknown_timeline(&clip, timeline.get("type").number_or(0.0)?);
            }
            clip.actions.retain(|(frame, _)| *frame <= clip.frames);
            clip.actions.sort_by_key(|(frame, _)| *frame);
            self.armature.clips.push(clip);
        }
        Ok(())
    }

    pub(super) fn unknown_timeline(&mut self, clip: &Clip, number: f64) {
        self.warn(format_args!(
            "animation {:?}: timelines of type {number} (DragonBones 5.6) are left out",
            clip.name
        ));
    }

    pub(super) fn missing_target(&mut self, clip: &Clip, kind: &str, name: &str) {
        self.warn(format_args!(
            "animation {:?} has keys for a missing {kind}, {name:?}",
            clip.name
        ));
    }
}

pub(super) fn frame_count(field: Field, default: f64) -> Result<u32> {
    match field.number_or(default)? {
        frames @ ..=MOST_FRAMES => Ok(frames.ceil() as u32),
        frames => Err(field.error(format_args!("{frames} frames are more than {MOST_FRAMES}"))),
    }
}

impl<T> Timeline<T> {
    /// `scale` and `offset` are percentages, as both formats keep them. `None` without keys.
    pub(super) fn new(keys: Vec<Key<T>>, scale: f64, offset: f64) -> Option<Self> {
        let scale = if scale > 0.0 { scale / 100.0 } else { 1.0 };
        // Sixteen unsigned bits: a negative offset wraps.
        let offset = offset.rem_euclid(65536.0) / 100.0;
        (!keys.is_empty()).then_some(Self { keys, scale, offset, closes_short: false })
    }
}

impl Clip {
    pub(super) fn add_bone_timeline(&mut self, bone: usize, channel: BoneChannel, keys: Tweened) {
        let timeline = Timeline { closes_short: channel == BoneChannel::Rotate, ..keys };
        self.bones.entry(bone).or_default().push((channel, timeline));
    }

    /// Adds a timeline from before 5.5, whose keys hold all three channels.
    pub(super) fn add_joint_timeline(&mut self, bone: usize, joint: &Tweened) {
        let channels = [BoneChannel::Translate, BoneChannel::Rotate, BoneChannel::Scale];
        for (index, channel) in channels.into_iter().enumerate() {
            let keys = joint.keys.iter().map(|key| Key {
                frame: key.frame,
                tween: key.tween.clone(),
                value: key.value[2 * index..][..2].to_vec(),
            });
            let timeline = Timeline { keys: keys.collect(), ..*joint };
            self.bones.entry(bone).or_default().push((channel, timeline));
        }
    }
}
