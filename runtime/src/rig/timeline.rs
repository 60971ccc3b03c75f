//! Timelines and their keys.

use std::ops::Range;

use super::animation::{Animation, AnimationReader};
use super::constraint::Setting;
use super::coordinates::Coordinates;
use super::read::{Result, meaning};
use super::skeleton::{Shown, read_inherit};
use crate::format::{Node, Value};
use crate::ids::{BoneId, ConstraintId, CounterId, DeformId, EmitterId, SlotId};
use crate::math::Inherit;
use crate::{BoneProperty, Color};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Key {
    pub time: f64,
    /// Unused where the timeline keeps values that are not numbers.
    pub value: f64,
    /// The way to the next key.
    pub curve: Curve,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Curve {
    Stepped,
    Linear,
    /// x1, y1, x2 and y2 of the two handles.
    Bezier([f64; 4]),
}

/// Where a timeline's keys lie among its animation's. Never empty.
#[derive(Clone, Copy, Debug)]
pub(crate) struct KeyRange {
    start: u32,
    end: u32,
    pub is_sorted: bool,
}

impl KeyRange {
    /// The keys from `start` to the end.
    pub fn new(keys: &[Key], start: usize) -> Self {
        Self {
            start: start as u32,
            end: keys.len() as u32,
            is_sorted: keys[start..].is_sorted_by_key(|key| key.time),
        }
    }

    pub fn indices(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// What a timeline keys, in the document's words: target, id, property and attachment.
pub(super) type PropertyName<'a> = [&'a str; 4];

#[derive(Clone, Copy, Debug)]
pub(crate) struct BoneTimeline {
    pub bone: BoneId,
    pub property: BoneProperty,
    /// The same for every timeline of the rig that keys the same thing.
    pub name: u32,
    /// Whether no later timeline of the animation keys the same thing.
    pub is_last: bool,
}

#[derive(Debug)]
pub(crate) struct Timeline {
    /// The same for every timeline of the rig that keys the same thing.
    pub name: u32,
    pub effect: Effect,
}

/// What a timeline does. A list in here has a value for each key.
#[derive(Debug)]
pub(crate) enum Effect {
    /// Its value is blended into the pose by the animation's weight.
    Blend(Blended),
    /// Its value replaces that of the pose, from half weight on.
    Switch(Switched),
}

#[derive(Debug)]
pub(crate) enum Blended {
    Color(SlotId, Vec<Color>),
    Dark(SlotId, Vec<Color>),
    Setting(ConstraintId, Setting),
    Rate(SlotId, EmitterId),
    Deform(DeformId, Vec<Coordinates>),
}

#[derive(Debug)]
pub(crate) enum Switched {
    Inherit(BoneId, Vec<Inherit>),
    Attachment(SlotId, Vec<Shown>),
    Setting(ConstraintId, Setting),
    Emitting(EmitterId, Vec<Option<bool>>),
    Counter(CounterId),
    /// Which slot takes the setup place of which.
    DrawOrder(Vec<Vec<Move>>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Move {
    pub place: SlotId,
    pub slot: SlotId,
}

impl Effect {
    pub fn has_numbers(&self) -> bool {
        matches!(
            self,
            Self::Blend(Blended::Setting(..) | Blended::Rate(..))
                | Self::Switch(Switched::Setting(..) | Switched::Counter(_))
        )
    }

    pub fn follows_curves(&self) -> bool {
        matches!(self, Self::Blend(_) | Self::Switch(Switched::Counter(_)))
    }
}

impl<'a> AnimationReader<'a, '_> {
    /// Adds the timelines that have keys and a target to `animation`.
    pub(super) fn timelines(&mut self, list: Node<'a>, animation: &mut Animation) -> Result<()> {
        animation
            .keys
            .reserve_exact(list.objects()?.map(|node| node.get("keys").items().len()).sum());
        let mut other_ranges = Vec::new();
        for node in list.items() {
            let word = |key| node.get(key).text();
            let words @ [target, _, property, _] =
                [word("target")?, word("id")?, word("property")?, word("attachment")?];
            let keys = node.get("keys");
            let bone = if target == "bone" { self.bone_ids.resolve(node.get("id"))? } else { None };
            if keys.objects()?.len() == 0 {
                rule!("timeline.apply", degenerate);
                animation.unkeyed_inherits.extend(bone.filter(|_| property == "inherit"));
                continue;
            }
            let name = self.properties.number(words);
            animation.properties.push(name);
            if let Some((bone, property)) = bone.zip(meaning(BoneProperty::WORDS, property)) {
                animation.bone_timelines.push(BoneTimeline { bone, property, name, is_last: true });
                animation.ranges.push(read_keys(keys, true, true, &mut animation.keys)?);
            } else if let Some(effect) = self.effect(node, words)? {
                other_ranges.push(read_keys(
                    keys,
                    effect.has_numbers(),
                    effect.follows_curves(),
                    &mut animation.keys,
                )?);
                animation.timelines.push(Timeline { name, effect });
            }
        }
        animation.ranges.append(&mut other_ranges);
        Ok(())
    }

    fn effect(
        &mut self,
        node: Node<'a>,
        [target, id, property, attachment]: PropertyName<'a>,
    ) -> Result<Option<Effect>> {
        use Effect::{Blend, Switch};
        let keys = node.get("keys");
        Ok(match target {
            "bone" if property == "inherit" => match self.bone_ids.0.get(id) {
                Some(&bone) => Some(Switch(Switched::Inherit(bone, values(keys, read_inherit)?))),
                None => None,
            },
            _ if crate::ConstraintKind::named(target).is_some() => {
                self.constraint_ids.0.get(id).zip(meaning(Setting::WORDS, property)).map(
                    |(&constraint, setting)| {
                        if target == "ik" && setting.is_switch() {
                            Switch(Switched::Setting(constraint, setting))
                        } else {
                            Blend(Blended::Setting(constraint, setting))
                        }
                    },
                )
            }
            "drawOrder" => {
                Some(Switch(Switched::DrawOrder(values(keys, |order| self.moves(order))?)))
            }
            _ => match self.slot_ids.0.get(id) {
                Some(&slot) => self.slot_effect(slot, keys, [target, property, attachment])?,
                None => None,
            },
        })
    }

    fn slot_effect(
        &mut self,
        slot: SlotId,
        keys: Node<'a>,
        words: [&'a str; 3],
    ) -> Result<Option<Effect>> {
        use Effect::{Blend, Switch};
        Ok(Some(match (words, self.slots[slot].emitter) {
            (["slot", "color", _], _) => Blend(Blended::Color(slot, values(keys, Node::color)?)),
            (["slot", "dark", _], _) => Blend(Blended::Dark(slot, values(keys, Node::color)?)),
            (["slot", "attachment" | "", _], _) => {
                let shown = |name: Node<'a>| Ok(self.entries.shown(slot, name.optional_text()?));
                Switch(Switched::Attachment(slot, values(keys, shown)?))
            }
            (["particles", "emitting", _], Some(emitter)) => Switch(Switched::Emitting(
                emitter,
                values(keys, |value| Ok(value.optional_flag()))?,
            )),
            (["particles", "rate" | "", _], Some(emitter)) => Blend(Blended::Rate(slot, emitter)),
            (["deform", _, name], _) => Blend(Blended::Deform(
                self.entries.deform(slot, name),
                values(keys, |offsets| Ok(Coordinates::new(&offsets.numbers()?)))?,
            )),
            (["sequence", _, name], _) => {
                Switch(Switched::Counter(self.entries.counter(slot, name)))
            }
            _ => return Ok(None),
        }))
    }

    /// The listed slots take each other's setup places, back to front. The others stay where they are.
    fn moves(&self, order: Node<'_>) -> Result<Vec<Move>> {
        let listed = self.slot_ids.resolve_all(order)?;
        let mut places = listed.clone();
        places.sort_unstable();
        places.dedup();
        rule!("draw.order", degenerate if places.len() < listed.len());
        rule!("draw.order", degenerate if listed.len() < order.items().len());
        rule!("draw.order", if listed.len() > 1 && listed.len() < self.slots.len());
        Ok(places.into_iter().zip(listed).map(|(place, slot)| Move { place, slot }).collect())
    }
}

fn values<'a, T>(keys: Node<'a>, mut read: impl FnMut(Node<'a>) -> Result<T>) -> Result<Vec<T>> {
    keys.map_list(|key| read(key.get("value")))
}

fn read_keys(
    list: Node<'_>,
    has_numbers: bool,
    follows_curves: bool,
    keys: &mut Vec<Key>,
) -> Result<KeyRange> {
    let start = keys.len();
    let count = list.items().len();
    for (index, key) in list.items().enumerate() {
        let leads_on = follows_curves && index + 1 < count;
        keys.push(Key {
            // An only key that switches holds at all times.
            time: if count == 1 && !follows_curves {
                key.get("time").hint(0.0)
            } else {
                key.get("time").required_number()?
            },
            value: if has_numbers { key.get("value").required_number()? } else { 0.0 },
            curve: if leads_on { read_curve(key.get("curve"))? } else { Curve::Stepped },
        });
    }
    Ok(KeyRange::new(keys, start))
}

fn read_curve(node: Node<'_>) -> Result<Curve> {
    match node.value() {
        Value::String("linear") | Value::Absent | Value::Null => Ok(Curve::Linear),
        Value::String("stepped") => Ok(Curve::Stepped),
        Value::Array if node.items().len() >= 4 => {
            let mut handles = [0.0; 4];
            for (handle, item) in handles.iter_mut().zip(node.items()) {
                *handle = item.required_number()?;
            }
            Ok(Curve::Bezier(handles))
        }
        _ => Err(node.error(r#"expected "linear", "stepped" or four numbers"#)),
    }
}
