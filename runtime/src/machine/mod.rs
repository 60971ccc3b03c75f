//! A running state machine.

mod action;
mod binding;
pub(crate) mod inputs;
mod layer;
mod marks;
mod ob;
pub(crate) mod pointer;
pub(crate) mod scripts;

use self::inputs::InputValues;
use self::layer::LayerState;
use self::ob::{BoneSwitches, SlotOverride};
use self::pointer::PointerState;
use self::scripts::{Engine, Handle};
use crate::animation::travel::Travel;
use crate::audio::voices::Voices;
use crate::ids::{BoneId, EmitterId, EventId, MachineId, ScriptId, SlotId};
use crate::outbox::Outbox;
use crate::particles::Particles;
use crate::pose::{BoneOverrides, Pose};
use crate::rig::RigData;
use crate::rig::machine::StateMachine;
use crate::save::state;
use crate::table::Table;
use crate::{Error, Event, Pointer, ScriptError};

/// The state of a machine, but for its inputs: texts go on showing those after the machine is left.
#[derive(Debug, Default)]
pub(crate) struct Machine {
    has_started: bool,
    /// The seconds that it has run.
    time: f64,
    layers: Vec<LayerState>,
    pointer: PointerState,
    voices: Voices,
    /// The scripts of the machine itself, which get every hook.
    scripts: Vec<Handle>,
    /// Those, and the ones that listeners have called.
    loaded: Table<ScriptId, Handle>,
    /// What scripts set. It lasts until they set it again.
    bone_overrides: BoneOverrides,
    bone_switches: Table<BoneId, BoneSwitches>,
    slot_overrides: Table<SlotId, SlotOverride>,
    /// The first script that the clock stopped in this step.
    timeout: Option<ScriptError>,
    /// The emitters that listeners and states switched on or off.
    emitters: Table<EmitterId, bool>,
    /// Events wait here until the step has been posed. Those from keys come with their id.
    pending: Vec<(Event, Option<EventId>)>,
}

state! {
    Machine, (rig) {
        saved: has_started, time, layers, pointer, voices, bone_overrides, bone_switches, slot_overrides, emitters, pending;
        derived: scripts = Vec::new(), loaded = Table::default(), timeout = None;
        valid: |it| it.slot_overrides.iter().all(|(slot, it)| it.shown.is_none_or(|it| it.suits(*slot, rig)));
    }
}

impl Machine {
    pub fn new(rig: &RigData, id: MachineId) -> Self {
        let definition = &rig.machines[id];
        Self {
            layers: vec![LayerState::default(); definition.layers.len()],
            pointer: PointerState::new(definition),
            ..Self::default()
        }
    }

    /// Whether this can be the state of `definition`.
    pub fn fits(&self, definition: &StateMachine) -> bool {
        self.layers.len() == definition.layers.len()
            && self.layers.iter().zip(&definition.layers).all(|(state, layer)| state.fits(layer))
            && self.pointer.fits(definition)
    }

    pub fn queue_pointer(&mut self, event: Pointer, in_world: [f64; 2], pose: &Pose) {
        self.pointer.queue.push((event, pose.in_skeleton(in_world)));
        (self.pointer.in_world, self.pointer.is_displaced) = (Some(in_world), false);
    }

    /// Has the next step look again at what the pointer is over.
    pub fn displace_pointer(&mut self) {
        self.pointer.is_displaced = true;
    }

    pub fn stop_sounds(&mut self, outbox: &mut Outbox) {
        rule!("machine.switch");
        rule!("machine.switch", if self.voices.any());
        self.voices.stop_all(outbox);
    }

    pub fn clear_overrides(&mut self) {
        self.bone_overrides.clear();
        self.bone_switches.clear();
        self.slot_overrides.clear();
    }

    /// Each layer's name, and that of its state.
    pub fn active_states<'a>(
        &'a self,
        definition: &'a StateMachine,
    ) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
        rule!("machine.start", if !self.has_started);
        self.layers
            .iter()
            .zip(&definition.layers)
            .map(|(state, layer)| (&*layer.name, state.name(layer)))
    }
}

/// A machine together with all that it acts on, for the time of one call.
pub(crate) struct Run<'a> {
    rig: &'a RigData,
    pub definition: &'a StateMachine,
    machine: &'a mut Machine,
    inputs: &'a mut InputValues,
    pose: &'a mut Pose,
    particles: &'a mut Particles,
    outbox: &'a mut Outbox,
}

impl<'a> Run<'a> {
    /// None unless a machine is running.
    pub fn new(
        rig: &'a RigData,
        machine: &'a mut Option<Machine>,
        inputs: &'a mut Option<InputValues>,
        pose: &'a mut Pose,
        particles: &'a mut Particles,
        outbox: &'a mut Outbox,
    ) -> Option<Self> {
        let (machine, inputs) = machine.as_mut().zip(inputs.as_mut())?;
        Some(Self {
            rig,
            definition: &rig.machines[inputs.machine],
            machine,
            inputs,
            pose,
            particles,
            outbox,
        })
    }

    pub fn is_before_start(&self) -> bool {
        !self.machine.has_started
    }

    /// The part of a step that comes before the pose is solved: it ends with writing the pose.
    pub fn begin_step(&mut self, engine: &mut dyn Engine, dt: f64, travel: &mut Travel) {
        rule!("machine.order");
        engine.begin_step();
        if !std::mem::replace(&mut self.machine.has_started, true) {
            self.start(engine);
        }
        self.machine.time += dt;
        self.machine.voices.advance(dt);
        self.handle_pointer(engine);
        self.call_all_scripts(engine, "onUpdate", || ob::number(dt).to_string());

        for layer in 0..self.machine.layers.len() {
            self.take_transitions(engine, layer);
        }
        rule!("state.mix", if self.machine.layers.len() > 1);
        self.inputs.clear_triggers();
        if travel.bone.is_some() {
            for (state, layer) in self.machine.layers.iter().zip(&self.definition.layers) {
                state.travel(layer, self.inputs, self.rig, dt, travel);
            }
        }
        for layer in 0..self.machine.layers.len() {
            self.advance_layer(layer, dt);
        }

        self.write_pose();
    }

    /// The part that comes after. It is taken in full even if it fails.
    pub fn end_step(&mut self, engine: &mut dyn Engine) -> Result<(), Error> {
        self.deliver_events(engine);
        self.machine.timeout.take().map_or(Ok(()), |error| Err(Error::ScriptTimeout(error)))
    }

    fn start(&mut self, engine: &mut dyn Engine) {
        rule!("machine.start");
        rule!("machine.start", if self.definition.layers.iter().any(|layer| layer.entry.is_none()));
        self.adopt_mutes();
        for &script in &self.definition.scripts {
            if let Some(handle) = self.shared_script(engine, script) {
                self.machine.scripts.push(handle);
                self.call_script(engine, handle, "onStart");
            }
        }
        for (index, layer) in self.definition.layers.iter().enumerate() {
            if let Some(entry) = layer.entry {
                self.enter(engine, index, entry, 0.0);
            }
        }
    }

    /// Layers, then what scripts and actions set, then bindings: each goes over the one before.
    pub fn write_pose(&mut self) {
        let Self { rig, definition, machine, inputs, pose, .. } = self;
        pose.reset(rig);
        for (state, layer) in machine.layers.iter().zip(&definition.layers) {
            state.apply(layer, inputs, pose, rig);
        }
        pose.override_bones(&machine.bone_overrides);
        if !machine.bone_switches.is_empty() {
            BoneSwitches::apply_all(&machine.bone_switches, rig, pose);
        }
        for (slot, changes) in machine.slot_overrides.iter() {
            changes.apply(*slot, &mut pose.slots);
        }
        for &(emitter, emitting) in machine.emitters.iter() {
            rule!("state.emitters");
            rule!("state.emitters", if pose.emitters[emitter].emitting.is_some());
            pose.emitters[emitter].emitting = Some(emitting);
        }
        inputs.publish(definition, &mut pose.variables);
        for binding in &definition.bindings {
            binding::apply(binding, inputs, pose);
        }
    }

    /// What a script emits in answer to an event waits for the next step.
    fn deliver_events(&mut self, engine: &mut dyn Engine) {
        let (rig, count) = (self.rig, self.machine.pending.len());
        for index in 0..count {
            let (event, key) = self.machine.pending[index].clone();
            rule!("machine.order");
            self.call_all_scripts(engine, "onEvent", || {
                ob::event(&event, key.map(|id| &rig.events[id]))
            });
            self.outbox.events.push(event);
        }
        self.machine.pending.drain(..count);
    }
}
