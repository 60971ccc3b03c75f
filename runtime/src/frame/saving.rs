//! Which parts of the state are saved, and copying one state over another.

use super::State;
use crate::draw::builder::Buffers;
use crate::hooks::Marks;
use crate::machine::Machine;
use crate::machine::inputs::InputValues;
use crate::rig::machine::StateMachine;
use crate::save::state;

state! {
    State, (_rig, handle) {
        saved: pose, constraints, particles, tracks, machine, inputs, outbox, overrides, felt_transform, templates,
            travel;
        derived: rig = handle.clone(), is_drawn = false, unposed = Marks::default();
        cached: draw_buffers = Buffers::default(), spare = Spare::default();
        valid: |it| it.machine.as_ref().is_none_or(|machine| it.running_definition().is_some_and(|of| machine.fits(of)));
    }
}

#[derive(Clone, Default)]
pub(super) struct Spare {
    machine: Option<Machine>,
    inputs: Option<InputValues>,
}

impl State {
    pub fn running_definition(&self) -> Option<&StateMachine> {
        Some(&self.rig.0.machines[self.machine.as_ref().and(self.inputs.as_ref())?.machine])
    }

    /// Becomes `source`, in the memory that it has if that is of the same rig.
    pub fn copy_from(&mut self, source: &Self) {
        if self.rig.0.key != source.rig.0.key {
            *self = source.clone();
        } else {
            trade(&mut self.machine, &mut self.spare.machine, source.machine.is_some());
            trade(&mut self.inputs, &mut self.spare.inputs, source.inputs.is_some());
            self.clone_from(source);
        }
        self.is_drawn = false;
    }
}

/// Puts aside what is not needed, and takes it back when it is.
fn trade<T>(own: &mut Option<T>, spare: &mut Option<T>, is_needed: bool) {
    if own.is_some() != is_needed && own.is_some() != spare.is_some() {
        std::mem::swap(own, spare);
    }
}
