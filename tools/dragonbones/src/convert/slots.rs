//! Slots, and the timelines of their attachments, colours, deforms and draw order.

use serde_json::{Value, json};

use super::fit::{Channel, Curve, Hint, SampleKind, stepped_keys, switches};
use super::json::{INVISIBLE, hex, rounded, timeline};
use super::scene::{FlatSlot, Scene};
use super::skins::Skins;
use super::take::{TICK, Take};
use crate::play::schedule::Playhead;
use crate::report::{Report, Result};

/// How far a colour may be off on a whole frame, before it is rounded to 8 bits.
const COLOR_TOLERANCE: f64 = 0.004;

pub(super) struct Slots<'s, 'a> {
    pub scene: &'s Scene<'a>,
    pub skins: &'s Skins,
    /// Each node's playhead in the setup pose.
    pub rest: &'s [Playhead<'a>],
}

impl<'a> Slots<'_, 'a> {
    pub fn setup_json(&self) -> Vec<Value> {
        let slots = self.setup_order().into_iter().map(|index| {
            let slot = &self.scene.slots[index];
            json!({
                "id": slot.id, "name": slot.name,
                "bone": self.scene.bones[self.scene.slot_bone(index)].id(),
                "color": hex(&self.color(index, self.rest)),
                "attachment": self.attachment(index, self.rest),
                "blend": slot.source.blend,
            })
        });
        slots.collect()
    }

    pub fn timelines(&self, take: &Take<'a>, report: &mut Report) -> Result<Vec<Value>> {
        let mut timelines = Vec::new();
        for (index, slot) in self.scene.slots.iter().enumerate() {
            let shown = |sample: usize| self.attachment(index, &take.playheads[sample]);
            let setup = self.attachment(index, self.rest);
            let names = switches(&take.samples, &setup, shown);
            report.spend(names.iter().filter_map(|(_, name)| *name).map(str::len).sum(), 1)?;
            let keys = stepped_keys(&names, |name| json!(name));
            timelines.push(timeline("slot", &slot.id, "attachment", keys));
            timelines.push(timeline("slot", &slot.id, "color", self.color_keys(index, take)));
            if overshoots(slot, take) {
                report.warn(format_args!(
                    "slot {:?}: a curve takes its colour past 100%, where OpenBone stops",
                    slot.name
                ));
            }
        }
        for (slot, name, mesh) in &self.skins.deformables {
            timelines.extend(mesh.timeline(&self.scene.slots[*slot], name, take, report)?);
        }
        timelines.push(self.draw_order_timeline(take, report)?);
        timelines.retain(|timeline| timeline["keys"] != json!([]));
        Ok(timelines)
    }

    fn attachment(&self, slot: usize, playheads: &[Playhead]) -> Option<&str> {
        let flat = &self.scene.slots[slot];
        let playhead = Some(&playheads[flat.node]).filter(|playhead| playhead.shown)?;
        self.skins.name(slot, playhead.display(self.scene.nodes[flat.node].armature, flat.index))
    }

    /// `slot` and then the slots that it is nested in, each as a node and a slot of its armature.
    fn with_hosts(&self, slot: usize) -> impl Iterator<Item = (usize, usize)> {
        let flat = &self.scene.slots[slot];
        std::iter::successors(Some((flat.node, flat.index)), |&(node, _)| {
            self.scene.nodes[node].host.map(|host| (host.node, host.slot))
        })
    }

    /// A nested slot takes on its hosts' alpha, but not their tint.
    fn color(&self, slot: usize, playheads: &[Playhead]) -> [f64; 4] {
        let colors = self.with_hosts(slot).map(|(node, index)| {
            let setup = self.scene.nodes[node].armature.slots[index].color;
            playheads[node].blend(|cursor, _| {
                let keyed =
                    cursor.and_then(|cursor| Some(cursor.clip.colors.get(&index)?.sample(cursor)));
                keyed.map_or(setup, |color| std::array::from_fn(|i| color[i]))
            })
        });
        let color = colors.reduce(|[r, g, b, a], host| [r, g, b, a.max(0.0) * host[3]]);
        color.unwrap_or_default().map(|component| component.clamp(0.0, 1.0))
    }

    fn color_keys(&self, slot: usize, take: &Take<'a>) -> Vec<Value> {
        let colors: Vec<_> = take.playheads.iter().map(|heads| self.color(slot, heads)).collect();
        // An invisible slot is not drawn at all, so where one comes and goes a fit will not do.
        let visible = |sample: usize| colors.get(sample).is_some_and(|color| color[3] > INVISIBLE);
        let edges =
            (1..colors.len()).filter(|&i| !visible(i) && (visible(i - 1) || visible(i + 1)));
        let edges = edges.filter(|&i| take.samples[i].kind != SampleKind::JustBefore);
        let mut hints: Vec<_> = edges.map(|sample| Hint { sample, curve: Curve::Linear }).collect();
        for (node, index) in self.with_hosts(slot) {
            hints.extend(take.hints(node, |clip| clip.colors.get(&index)));
        }
        let channel = Channel {
            samples: &take.samples,
            values: colors.concat(),
            width: 4,
            tolerance: COLOR_TOLERANCE,
        };
        with_late_fade_ins(
            channel.keys(&hints, &self.color(slot, self.rest), |color| hex(color).into()),
        )
    }

    fn draw_order_timeline(&self, take: &Take, report: &mut Report) -> Result<Value> {
        let order = |sample: usize| self.draw_order(&take.playheads[sample]);
        let orders = switches(&take.samples, &self.setup_order(), order);
        let slots = &self.scene.slots;
        report.spend(orders.len(), slots.iter().map(|slot| 12 + slot.id.len()).sum())?;
        let keys =
            stepped_keys(&orders, |order| order.iter().map(|&i| slots[i].id.as_str()).collect());
        Ok(timeline("drawOrder", "skeleton", "order", keys))
    }

    fn setup_order(&self) -> Vec<usize> {
        self.draw_order(self.rest)
    }

    fn draw_order(&self, playheads: &[Playhead]) -> Vec<usize> {
        let mut order = Vec::with_capacity(self.scene.slots.len());
        self.add_to_order(0, playheads, &mut order);
        order
    }

    fn add_to_order(&self, index: usize, playheads: &[Playhead], order: &mut Vec<usize>) {
        let node = &self.scene.nodes[index];
        let keyed = playheads[index]
            .cursor
            .and_then(|cursor| Some(cursor.clip.z_order.as_ref()?.held(cursor)));
        for place in 0..node.slots.len() {
            let slot = keyed.and_then(|keyed| keyed.get(place)).copied().unwrap_or(place);
            order.push(node.slots[slot]);
            for &guest in node.guests.get(&slot).into_iter().flatten() {
                self.add_to_order(guest, playheads, order);
            }
        }
    }
}

/// Whether a slot's colour passes 100% between keys that do not.
fn overshoots(slot: &FlatSlot, take: &Take) -> bool {
    let is_over = |color: &[f64]| color.iter().any(|&part| part > 1.0 + COLOR_TOLERANCE);
    let mut cursors = take.playheads.iter().filter_map(|playheads| playheads[slot.node].cursor);
    let passing = cursors.find_map(|cursor| {
        cursor.clip.colors.get(&slot.index).filter(|colors| is_over(&colors.sample(cursor)))
    });
    passing.is_some_and(|colors| !colors.keys.iter().any(|key| is_over(&key.value)))
}

/// Keys lie a hair before their frames. A fade-in must start a hair after, or its slot would be
/// drawn, with next to no alpha, on a frame where DragonBones leaves it out.
fn with_late_fade_ins(keys: Vec<Value>) -> Vec<Value> {
    let is_invisible =
        |key: &Value| key["value"].as_str().and_then(|hex| hex.get(7..)) == Some("00");
    let time = |key: &Value| key["time"].as_f64().unwrap_or_default();
    let mut late: Vec<Value> = Vec::with_capacity(keys.len());
    for (index, mut key) in keys.iter().cloned().enumerate() {
        let start = rounded(time(&key) + TICK, 6);
        let rises =
            keys.get(index + 1).is_some_and(|next| !is_invisible(next) && time(next) > start);
        if index > 0 && rises && is_invisible(&key) && key["curve"] != "stepped" {
            if !is_invisible(&keys[index - 1]) {
                late.push(
                    json!({ "time": key["time"], "value": key["value"], "curve": "stepped" }),
                );
            }
            key["time"] = start.into();
        }
        late.push(key);
    }
    late
}
