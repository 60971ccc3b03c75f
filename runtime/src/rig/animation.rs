//! Animations, with their keys in flat arrays, and the sliders that scrub them.

use std::sync::Arc;

use foldhash::HashSet;

use super::names::{Ids, Numbering};
use super::read::Result;
use super::rhythm::Rhythms;
use super::skeleton::SlotInfo;
use super::skin::EntryTable;
use super::sound::{AudioReader, Cue, EventType, Tag};
use super::timeline::{BoneTimeline, Key, KeyRange, PropertyName, Timeline};
use crate::format::Node;
use crate::hooks::Marks;
use crate::ids::{AnimationId, BoneId, ConstraintId, EventId, SlotId, VariableId};
use crate::math::cycle;
use crate::{BoneProperty, Event, js};

#[derive(Debug)]
pub(crate) struct Animation {
    pub id: Box<str>,
    pub name: Arc<str>,
    pub duration: f64,
    pub export: bool,
    /// The timelines of bones' numbers. No other timeline reads or writes those, so they are applied apart.
    pub bone_timelines: Vec<BoneTimeline>,
    pub timelines: Vec<Timeline>,
    /// The keys of each bone timeline, then of each other one.
    pub ranges: Vec<KeyRange>,
    pub keys: Vec<Key>,
    pub rhythms: Rhythms,
    /// What the timelines key, sorted.
    pub properties: Vec<u32>,
    /// A bit for each of the rig's first properties, which are all that a character has: whether it is among them.
    first_properties: [u64; 16],
    /// Bones that have an inherit timeline without keys. An additive slider gives them their setup mode.
    pub unkeyed_inherits: Vec<BoneId>,
    /// Each with its key's time in it.
    pub events: Vec<(EventId, Event)>,
    pub sounds: Vec<(f64, Cue)>,
    /// Those of reading it, which count when it is applied.
    pub marks: Marks,
}

impl Animation {
    /// The time within the animation after it has played for `elapsed` seconds.
    pub fn local_time(&self, elapsed: f64, looping: bool) -> f64 {
        rule!("timeline.local-time", if !self.ranges.is_empty() && elapsed != 0.0);
        rule!("timeline.local-time", if self.duration <= 0.0 && elapsed != 0.0);
        rule!("timeline.local-time", if looping && elapsed != 0.0);
        rule!("timeline.local-time", if looping && elapsed >= self.duration);
        rule!("timeline.local-time", if !looping && elapsed > self.duration);
        rule!("timeline.local-time", if elapsed < 0.0);
        if self.duration <= 0.0 {
            0.0
        } else if looping {
            cycle(elapsed, self.duration)
        } else {
            js::min(js::max(elapsed, 0.0), self.duration)
        }
    }

    #[inline]
    pub fn keys_property(&self, property: u32) -> bool {
        match self.first_properties.get(property as usize / 64) {
            Some(bits) => bits >> (property % 64) & 1 != 0,
            None => self.properties.binary_search(&property).is_ok(),
        }
    }
}

/// What reading animations needs, and what it adds to.
pub(super) struct AnimationReader<'a, 'r> {
    pub bone_ids: &'r Ids<'a, BoneId>,
    pub slot_ids: &'r Ids<'a, SlotId>,
    pub constraint_ids: &'r Ids<'a, ConstraintId>,
    pub event_ids: &'r Ids<'a, EventId>,
    pub slots: &'r [SlotInfo],
    pub events: &'r [EventType],
    pub entries: &'r mut EntryTable<'a>,
    pub audio: &'r mut AudioReader<'a>,
    pub properties: Numbering<PropertyName<'a>>,
}

impl<'a> AnimationReader<'a, '_> {
    pub fn read(&mut self, node: Node<'a>) -> Result<Animation> {
        let name = node.get("name").shared_text()?;
        let mut marks = Marks::default();
        let mut animation = Animation {
            duration: marks.keep(|| read_duration(node))?,
            export: node.get("export").optional_flag().unwrap_or(true),
            bone_timelines: Vec::new(),
            timelines: Vec::new(),
            ranges: Vec::new(),
            keys: Vec::new(),
            rhythms: Rhythms::default(),
            properties: Vec::new(),
            first_properties: [0; _],
            unkeyed_inherits: Vec::new(),
            events: node.get("events").filter_objects(|key| self.event_key(key, &name))?,
            sounds: self.sound_keys(node, &name)?,
            id: node.get("id").text()?.into(),
            name,
            marks: Marks::default(),
        };
        marks.keep(|| self.timelines(node.get("timelines"), &mut animation))?;
        animation.marks = marks;
        animation.rhythms = Rhythms::new(&animation.ranges, &animation.keys);

        let mut later = HashSet::default();
        for timeline in animation.bone_timelines.iter_mut().rev() {
            timeline.is_last = later.insert(timeline.name);
        }
        animation.properties.sort_unstable();
        for &property in &animation.properties {
            if let Some(bits) = animation.first_properties.get_mut(property as usize / 64) {
                *bits |= 1 << (property % 64);
            }
        }
        Ok(animation)
    }

    fn event_key(&self, key: Node<'a>, animation: &Arc<str>) -> Result<Option<(EventId, Event)>> {
        let Some(id) = self.event_ids.resolve(key.get("event"))? else { return Ok(None) };
        let mut event = self.events[id].event(key.get("time").number()?, animation.clone());
        event.int = key.get("int").number_or_default(event.int)?;
        event.float = key.get("float").number_or_default(event.float)?;
        if let Some(string) = key.get("string").optional_text()? {
            event.string = string.into();
        }
        Ok(Some((id, event)))
    }

    fn sound_keys(&mut self, node: Node<'a>, name: &str) -> Result<Vec<(f64, Cue)>> {
        let (animation, source) = (node.get("id").text()?, format!("key:{name}").into());
        let mut keys = Vec::new();
        for (index, key) in node.get("audio").objects()?.enumerate() {
            let Some(mut cue) = self.audio.cue(key.get("sound"), key.get("volume"), &source)?
            else {
                continue;
            };
            cue.rate = key.get("rate").number_or_default(cue.rate)?;
            cue.looping = key.get("loop").optional_flag().unwrap_or(cue.looping);
            cue.tag = Some(self.audio.tags.number(Tag::Key { animation, index }));
            keys.push((key.get("time").number()?, cue));
        }
        Ok(keys)
    }
}

/// The stated duration, or else the time of the last key, even of one whose target is missing.
fn read_duration(animation: Node<'_>) -> Result<f64> {
    let stated = animation.get("duration").hint(0.0);
    if stated > 0.0 {
        rule!("timeline.duration", if time_of_last_key(animation).is_ok_and(|last| last > 0.0 && last != stated));
        return Ok(stated);
    }
    rule!("timeline.duration");
    rule!("timeline.duration", if animation.get("events").items().len() + animation.get("audio").items().len() > 0);
    time_of_last_key(animation)
}

fn time_of_last_key(animation: Node<'_>) -> Result<f64> {
    let timelines = animation.get("timelines").items().map(|timeline| timeline.get("keys"));
    let mut keys =
        timelines.chain([animation.get("events"), animation.get("audio")]).flat_map(Node::items);
    keys.try_fold(0.0, |last, key| Ok(js::max(last, key.get("time").required_number()?)))
}

/// An animation whose time follows a bone or an input.
#[derive(Debug)]
pub(crate) struct Slider {
    pub animation: AnimationId,
    pub driver: Driver,
    /// The driver's values at the two ends.
    pub range: [f64; 2],
    /// The animation's times at the two ends.
    pub times: [f64; 2],
    pub mix: f64,
    pub looping: bool,
    pub is_additive: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Driver {
    Bone(BoneId, BoneProperty),
    /// An input that no state machine has reads as 0.
    Input(Option<VariableId>),
}

/// What reading sliders needs.
pub(super) struct SliderReader<'a, 'r> {
    pub animations: &'r [Animation],
    pub animation_ids: &'r Ids<'a, AnimationId>,
    pub bone_ids: &'r Ids<'a, BoneId>,
    pub variable_ids: &'r Ids<'a, VariableId>,
}

impl SliderReader<'_, '_> {
    /// None for a slider that can never have an effect.
    pub fn read(&self, node: Node<'_>) -> Result<Option<Slider>> {
        let (Some(animation), Some(driver)) =
            (self.animation_ids.resolve(node.get("animation"))?, self.driver(node)?)
        else {
            return Ok(None);
        };
        let mix = node.get("mix").number_or(1.0)?;
        let end = node.get("timeTo").number_or_default(self.animations[animation].duration)?;
        let slider = Slider {
            animation,
            driver,
            range: node.numbers_at(["from", "to"])?,
            times: [node.get("timeFrom").number_or_default(0.0)?, end],
            mix,
            looping: node.get("loop").flag(),
            is_additive: node.get("additive").flag(),
        };
        rule!("slider.bone", if mix <= 0.0);
        rule!("slider.range", if !node.get("timeTo").is_unset());
        Ok((mix > 0.0).then_some(slider))
    }

    fn driver(&self, node: Node<'_>) -> Result<Option<Driver>> {
        let (bone, input, property) = (node.get("bone"), node.get("input"), node.get("property"));
        if bone.flag() {
            let property = if property.is_unset() {
                Some(BoneProperty::Rotation)
            } else {
                property.word(BoneProperty::WORDS)?
            };
            Ok(self
                .bone_ids
                .resolve(bone)?
                .zip(property)
                .map(|(bone, property)| Driver::Bone(bone, property)))
        } else if input.flag() {
            Ok(Some(Driver::Input(self.variable_ids.resolve(input)?)))
        } else {
            rule!("slider.bone");
            Ok(None)
        }
    }
}
