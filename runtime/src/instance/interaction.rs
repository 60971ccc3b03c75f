//! State machines, and the mutes that they share with the host.

use super::{Instance, Lookup};
use crate::audio::voices;
use crate::ids::{self, BusId, MachineId};
use crate::machine::inputs::InputValues;
use crate::machine::{Machine, Run};
use crate::rig::input::Inputs;
use crate::{Error, InputId, InputValue, MachineInfo, Mute, NameKind, Pointer, ScriptHost};

/// # State machines
impl<H: ScriptHost> Instance<H> {
    /// Hands the skeleton to a state machine, which starts afresh at the next step. The tracks are cleared.
    ///
    /// An empty name means the document's first state machine.
    ///
    /// ```
    /// # use openbone_runtime::{Instance, Rig};
    /// # let rig = Rig::from_bytes(include_bytes!("../../examples/lamp.obone"))?;
    /// # let mut lamp = Instance::new(&rig);
    /// lamp.use_state_machine("main")?;
    /// lamp.set_input("brightness", 0.25)?;
    /// lamp.fire("poke")?;
    /// lamp.advance(1.0 / 60.0)?;
    ///
    /// assert_eq!(lamp.slot("bulb")?.color.a, 0.25);
    /// assert_eq!(lamp.active_states().unwrap().next(), Some(("body", Some("nodding"))));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn use_state_machine(&mut self, name: &str) -> Result<(), Error> {
        let id = self.find_machine(name)?;
        self.scripts.admit(&self.rig().0.machines[id])?;
        let state = &mut self.state;
        rule!("machine.switch", if state.tracks.status(&state.rig.0, 0).is_some());
        rule!("audio.mute.switch", if state.has_changed_mutes());
        state.leave_machine(&mut self.scripts);
        state.tracks.clear_all(&state.rig.0, &mut state.outbox);
        state.machine = Some(Machine::new(&state.rig.0, id));
        state.inputs = Some(InputValues::new(&state.rig.0, id));
        state.is_drawn = false;
        Ok(())
    }

    fn find_machine(&self, name: &str) -> Result<MachineId, Error> {
        let rig = self.rig();
        rule!("frame.names", if rig.state_machines().all(|machine| machine.name != name));
        rule!("frame.names", if name.is_empty());
        let known = rig.state_machines().map(|machine| machine.name);
        rig.find_machine_id(name)
            .ok_or_else(|| Error::not_found(NameKind::StateMachine, name, known))
    }

    /// The state machine that is running.
    pub fn state_machine(&self) -> Option<MachineInfo<'_>> {
        let inputs = self.state.machine.as_ref().and(self.state.inputs.as_ref())?;
        self.rig().state_machines().nth(inputs.machine.index())
    }

    /// Sets an input of the running state machine, or fires it if it is a trigger.
    ///
    /// A value of another type is converted as in JavaScript, except that the only text that is true is `"true"`. A
    /// number input ignores what is not a finite number.
    pub fn set_input(
        &mut self,
        input: impl Lookup<InputId>,
        value: impl Into<InputValue>,
    ) -> Result<(), Error> {
        let mut run = self.state.run()?;
        run.set_input(input_to_change(&run, input)?, &value.into());
        Ok(())
    }

    /// Fires a trigger of the running state machine, for the next step alone.
    pub fn fire(&mut self, input: impl Lookup<InputId>) -> Result<(), Error> {
        let mut run = self.state.run()?;
        run.fire(input_to_change(&run, input)?);
        Ok(())
    }

    /// The value of an input of the running state machine.
    pub fn input(&self, input: impl Lookup<InputId>) -> Option<&InputValue> {
        let values = self.state.machine.as_ref().and(self.state.inputs.as_ref())?;
        let inputs = &self.rig().0.machines[values.machine].inputs;
        Some(&values.values[inputs.info[find_input(inputs, &input)?].cell])
    }

    /// Whether the running state machine may answer the pointer: it has listeners, or it runs scripts and one mentions
    /// the pointer. While it does not, a host can leave touches to whatever lies around the animation.
    pub fn reads_pointer(&self) -> bool {
        let rig = &self.rig().0;
        let mentions = |code: &str| code.contains("pointer") || code.contains("onPointer");
        self.state.machine.as_ref().and(self.state.inputs.as_ref()).is_some_and(|inputs| {
            let machine = &rig.machines[inputs.machine];
            !machine.listeners.is_empty()
                || machine.has_scripts() && rig.scripts.iter().any(|it| mentions(&it.code))
        })
    }

    /// Queues a pointer event for the listeners of the running state machine, if there is one.
    ///
    /// The position is in world space, which is skeleton space until a [transform](Self::set_transform) is set.
    /// [`Artboard::to_skeleton`](crate::Artboard::to_skeleton) converts to that.
    pub fn pointer(&mut self, event: Pointer, x: f64, y: f64) {
        rule!("machine.switch", if self.state.machine.is_none());
        if let Some(machine) = &mut self.state.machine {
            machine.queue_pointer(event, [x, y], &self.state.pose);
        }
    }

    /// If a state machine runs, the name of each of its layers with that of the layer's state: `"exit"` once the layer
    /// has ended, and none before it has begun.
    pub fn active_states(&self) -> Option<impl Iterator<Item = (&str, Option<&str>)>> {
        let (machine, inputs) = self.state.machine.as_ref().zip(self.state.inputs.as_ref())?;
        Some(machine.active_states(&self.rig().0.machines[inputs.machine]))
    }
}

/// # Sound
impl<H: ScriptHost> Instance<H> {
    /// Mutes or unmutes a bus, and tells whether it is muted now. `None`, `""` and `"master"` mean the master.
    ///
    /// This queues an [`AudioCommand::Mix`](crate::AudioCommand::Mix), and sets the input that owns the bus's mute.
    pub fn set_bus_muted(&mut self, bus: Option<&str>, mute: Mute) -> Result<bool, Error> {
        let bus = self.find_bus(bus)?;
        let state = &mut self.state;
        if let Ok(mut run) = state.run() {
            return Ok(run.set_muted(bus, mute));
        }
        rule!("audio.mute", if mute == Mute::Toggle);
        let muted = mute.applied_to(state.outbox.mutes[bus]);
        voices::set_muted(&state.rig.0, bus, muted, &mut state.outbox);
        Ok(muted)
    }

    /// Whether a bus is muted.
    pub fn is_bus_muted(&self, bus: Option<&str>) -> Result<bool, Error> {
        Ok(self.state.outbox.mutes[self.find_bus(bus)?])
    }

    fn find_bus(&self, bus: Option<&str>) -> Result<BusId, Error> {
        let audio = &self.rig().0.audio;
        let known = audio.mix.buses.iter().map(|bus| &*bus.name);
        rule!("audio.mute", if matches!(bus, Some("" | "master")));
        match bus {
            None | Some("" | "master") => Ok(BusId::master()),
            Some(name) => audio
                .bus_directory
                .find(name)
                .ok_or_else(|| Error::not_found(NameKind::Bus, name, known)),
        }
    }
}

fn find_input(inputs: &Inputs, input: &impl Lookup<InputId>) -> Option<ids::InputId> {
    match input.id_or_word() {
        Ok(input) => (input.owner == inputs.key).then_some(input.id),
        Err(name) => inputs.directory.find(name),
    }
}

fn input_to_change(run: &Run<'_>, input: impl Lookup<InputId>) -> Result<ids::InputId, Error> {
    let (inputs, name) = (&run.definition.inputs, input.id_or_word().err());
    let known = || inputs.info.iter().map(|input| &*input.name);
    rule!("frame.names", if known().all(|known| Some(known) != name));
    rule!("machine.start", if run.is_before_start());
    find_input(inputs, &input).ok_or_else(|| {
        name.map_or(Error::ForeignId, |name| Error::not_found(NameKind::Input, name, known()))
    })
}
