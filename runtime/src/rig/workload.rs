//! How much work one frame can be.
//!
//! Most of a frame's work is in proportion to the file. The exceptions are the parts that many others can use: an
//! animation in many layers or sliders, a path under many constraints, a hit area of many listeners.

use super::RigData;
use super::animation::Animation;
use super::constraint::ConstraintKind;
use super::layer::{Motion, State};
use super::machine::{Area, Listener, StateMachine};
use super::timeline::{Blended, Effect, Switched};
use crate::ids::{AnimationId, SlotId};

/// The chords that measuring a path takes for each of its vertices.
const CHORDS_PER_VERTEX: usize = 11;

/// The figure that [`Limits::frame_work`](crate::Limits::frame_work) caps.
pub(super) fn of(rig: &RigData) -> usize {
    let workload = Workload { rig, animations: rig.animations.iter().map(keyed_values).collect() };
    let paths = rig.constraints.in_order.iter().map(|constraint| match &constraint.kind {
        ConstraintKind::Path(rule) => workload.vertices(rule.slot) * CHORDS_PER_VERTEX,
        _ => 0,
    });
    let sliders = rig.sliders.iter().map(|slider| workload.animations[slider.animation]);
    let machine = rig.machines.iter().map(|machine| workload.machine(machine)).max();
    sum(paths.chain(sliders).chain(machine))
}

struct Workload<'a> {
    rig: &'a RigData,
    animations: Vec<usize>,
}

impl Workload<'_> {
    fn vertices(&self, slot: SlotId) -> usize {
        self.rig.wardrobe.slot_vertices[self.rig.slots.info[slot].canonical]
    }

    fn machine(&self, machine: &StateMachine) -> usize {
        let layers = machine.layers.iter();
        let layers = layers.filter_map(|layer| layer.states.iter().map(|it| self.state(it)).max());
        sum(layers.chain(machine.listeners.iter().map(|listener| self.listener(listener))))
    }

    fn state(&self, state: &State) -> usize {
        let animation = |id: Option<AnimationId>| id.map_or(0, |id| self.animations[id]);
        match &state.motion {
            Motion::Animation(id) => animation(*id),
            Motion::Blend(_, points) => {
                points.iter().map(|point| animation(point.animation)).max().unwrap_or(0)
            }
            Motion::Wait(_) | Motion::Exit => 0,
        }
    }

    fn listener(&self, listener: &Listener) -> usize {
        match listener.area {
            Area::Slot(slot) => self.vertices(slot),
            Area::Everywhere | Area::Nowhere => 0,
        }
    }
}

/// The values that applying an animation writes, and the event and sound keys that a step looks at.
fn keyed_values(animation: &Animation) -> usize {
    let lists = animation.timelines.iter().filter_map(|timeline| match &timeline.effect {
        Effect::Blend(Blended::Deform(_, keys)) => keys.iter().map(Vec::len).max(),
        Effect::Switch(Switched::DrawOrder(keys)) => keys.iter().map(Vec::len).max(),
        _ => None,
    });
    let timelines = animation.bone_timelines.len() + animation.timelines.len();
    sum(lists.chain([timelines, animation.events.len(), animation.sounds.len()]))
}

fn sum(counts: impl Iterator<Item = usize>) -> usize {
    counts.fold(0, usize::saturating_add)
}
