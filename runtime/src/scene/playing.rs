//! What a player or a viewer starts with.

use crate::{Error, Instance, Rig, ScriptHost};

/// An animation or a state machine, by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Playing<'a> {
    /// An animation on track 0.
    Animation(&'a str),
    /// A state machine.
    StateMachine(&'a str),
}

impl<'a> Playing<'a> {
    /// The animation that is asked for, or else the state machine that is, or else the rig's first state machine, or else
    /// its first animation. `None` if it has neither. An empty name asks for no state machine in particular.
    pub fn choose(
        rig: &'a Rig,
        animation: Option<&'a str>,
        state_machine: Option<&'a str>,
    ) -> Option<Self> {
        let machine = state_machine.filter(|name| !name.is_empty());
        let machine = machine.or_else(|| Some(rig.state_machines().next()?.name));
        let first = || Some(Self::Animation(rig.animations().next()?.name));
        animation.map(Self::Animation).or(machine.map(Self::StateMachine)).or_else(first)
    }

    /// Starts it. `looping` matters only to an animation.
    ///
    /// # Errors
    ///
    /// Those of [`Instance::play`] and [`Instance::use_state_machine`].
    pub fn start<H: ScriptHost>(
        self,
        instance: &mut Instance<H>,
        looping: bool,
    ) -> Result<(), Error> {
        match self {
            Self::Animation(name) => instance.play(name, looping),
            Self::StateMachine(name) => instance.use_state_machine(name),
        }
    }
}
