//! How much work one frame can be.
//!
//! Most of a frame's work is in proportion to the file. The exceptions are the parts that many others can use: an
//! animation in many layers or sliders, a path under many constraints, a hit area of many listeners, a bone that
//! many constraints move. Particles are another: a few numbers ask for any amount of them.

use super::RigData;
use super::animation::Animation;
use super::attachment::Kind;
use super::constraint::Rule;
use super::emitter::{EmitterSettings, MAX_STEPS, STEP};
use super::layer::{Motion, State};
use super::machine::{Area, Listener, StateMachine};
use super::timeline::{Blended, Effect, Switched};
use crate::ids::{AnimationId, BoneId, Id, SlotId};

/// The chords that measuring a path takes for each of its vertices.
const CHORDS_PER_VERTEX: usize = 11;
/// A particle's birth takes about as long as this many of its steps.
const STEPS_PER_BIRTH: f64 = 20.0;

/// The figure that [`Limits::frame_work`](crate::Limits::frame_work) caps.
pub(super) fn of(rig: &RigData) -> usize {
    let workload = Workload { rig, animations: rig.animations.iter().map(keyed_values).collect() };
    let constraints = rig.constraints.in_order.iter().map(|constraint| match &constraint.kind {
        Rule::Path(rule) => workload.vertices(rule.slot) * CHORDS_PER_VERTEX,
        Rule::Transform(rule) => rule.mappings.len().saturating_mul(constraint.bones.len()),
        _ => 0,
    });
    let sliders = rig.sliders.iter().map(|slider| workload.animations[slider.animation]);
    let machine = rig.machines.iter().map(|machine| workload.machine(machine)).max();
    sum(constraints.chain(sliders).chain(machine).chain([invalidated_bones(rig)]))
}

/// How often the [solver](crate::pose::solver) has to mark a bone as stale, by a dry run that stops at the limit.
fn invalidated_bones(rig: &RigData) -> usize {
    let bones = &rig.bones;
    let mut is_stale = vec![false; bones.info.len()];
    let (mut marked, mut visits) = (Vec::new(), 0);
    for constraint in &rig.constraints.in_order {
        if matches!(constraint.kind, Rule::Path(_)) {
            // Its path can be weighted to any bone.
            marked.drain(..).for_each(|bone: BoneId| is_stale[bone] = false);
        }
        for &moved in &constraint.bones {
            for read in [constraint.target, moved] {
                let mut next = Some(read);
                while let Some(bone) = next.filter(|&bone| is_stale[bone]) {
                    is_stale[bone] = false;
                    next = bones.parents[bone];
                }
            }
            bones.lineage.walk(bones.lineage.below(moved), |bone| {
                visits += 1;
                let is_new = !std::mem::replace(&mut is_stale[bone], true);
                marked.extend(is_new.then_some(bone));
                is_new
            });
            if visits > rig.limits.frame_work {
                return visits;
            }
        }
    }
    visits
}

/// The figure that [`Limits::frame_vertices`](crate::Limits::frame_vertices) caps, under the worst draw-order key. A key
/// that repeats a slot draws it in the places of others.
pub(super) fn reordered_vertices(rig: &RigData) -> usize {
    let vertices = |slot: SlotId| rig.wardrobe.slot_vertices[rig.slots.info[slot].canonical];
    let timelines = rig.animations.iter().flat_map(|animation| &animation.timelines);
    let keys = timelines.flat_map(|timeline| match &timeline.effect {
        Effect::Switch(Switched::DrawOrder(keys)) => keys.as_slice(),
        _ => &[],
    });
    let drawn = keys.map(|moves| {
        let left = rig.wardrobe.most_vertices - sum(moves.iter().map(|it| vertices(it.place)));
        left.saturating_add(sum(moves.iter().map(|it| vertices(it.slot))))
    });
    drawn.max().unwrap_or(0)
}

/// The figure that [`Limits::particles`](crate::Limits::particles) caps.
pub(super) fn live_particles(rig: &RigData) -> usize {
    of_emitters(rig, |settings| settings.max_particles.ceil() as usize)
}

/// The figure that [`Limits::particle_work`](crate::Limits::particle_work) caps.
pub(super) fn of_particles(rig: &RigData) -> usize {
    of_emitters(rig, emitter_work)
}

/// A slot runs one emitter at a time, so it counts with its costliest, in whichever skin that is.
fn of_emitters(rig: &RigData, cost: impl Fn(&EmitterSettings) -> usize) -> usize {
    let wardrobe = &rig.wardrobe;
    if wardrobe.emitters == 0 {
        return 0;
    }
    let mut by_entry = vec![0; rig.entries.list.len()];
    for &(entry, attachment) in wardrobe.skins.iter().flat_map(|skin| &skin.attachments) {
        if let Kind::Particles(settings) = &wardrobe.attachments[attachment].kind {
            by_entry[entry] = cost(settings).max(by_entry[entry]);
        }
    }
    let costliest = |slot| rig.entries.of_slot(slot).map(|entry| by_entry[entry]).max();
    let by_slot: Vec<_> = SlotId::all(rig.slots.info.len()).map(costliest).collect();
    sum(wardrobe.emitting_slots.iter().filter_map(|&slot| by_slot[rig.slots.info[slot].canonical]))
}

/// Supposes that the emitter is always full, since timelines and inputs can raise its rate.
fn emitter_work(settings: &EmitterSettings) -> usize {
    let steps = f64::from(settings.prewarm_steps) + f64::from(MAX_STEPS);
    let particles = settings.max_particles.ceil().max(0.0);
    let shortest_life = settings.lifetime[0].min(settings.lifetime[1]) / STEP;
    let births = particles * (steps / shortest_life.max(1.0)).ceil().max(1.0);
    (steps * (particles + settings.bursts.len() as f64) + births * STEPS_PER_BIRTH) as usize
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
pub(crate) fn keyed_values(animation: &Animation) -> usize {
    let lists = animation.timelines.iter().filter_map(|timeline| match &timeline.effect {
        Effect::Blend(Blended::Deform(_, keys)) => keys.iter().map(|key| key.len()).max(),
        Effect::Switch(Switched::DrawOrder(keys)) => keys.iter().map(Vec::len).max(),
        _ => None,
    });
    let timelines = animation.bone_timelines.len() + animation.timelines.len();
    sum(lists.chain([timelines, animation.events.len(), animation.sounds.len()]))
}

fn sum(counts: impl Iterator<Item = usize>) -> usize {
    counts.fold(0, usize::saturating_add)
}
