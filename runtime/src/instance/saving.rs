//! Saving an instance, restoring it, and cloning it.

use super::Instance;
use crate::frame::State;
use crate::machine::scripts::Engine;
use crate::save::{self, Saved, saved_enum};
use crate::{DefaultScripts, Error, NoScripts, RestoreError, ScriptHost};

/// What had become of the running machine's scripts when a state was saved.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ScriptUse {
    /// None was loaded, though one may be later.
    NotYet,
    /// Some were loaded, and the state lacks their variables.
    Running,
    /// The machine went without them.
    Skipped,
}

saved_enum!(ScriptUse { 0 => NotYet, 1 => Running, 2 => Skipped });

/// # Saving
///
/// All of this is ours, outside the spec.
impl<H: ScriptHost> Instance<H> {
    /// The whole state as bytes, from which [`restore`](Self::restore) goes on to the same bits in any process and on
    /// any platform. Later releases read them too. What has not been drained yet is part of it.
    ///
    /// What running scripts hold in their variables is not: see [`is_restorable`](Self::is_restorable).
    ///
    /// ```
    /// # use openbone_runtime::{Instance, Rig};
    /// # let rig = Rig::from_bytes(include_bytes!("../../examples/lamp.obone"))?;
    /// let mut lamp = Instance::new(&rig);
    /// lamp.play("sway", true)?;
    /// lamp.advance(0.5)?;
    /// let bytes = lamp.save();
    ///
    /// let mut other = Instance::new(&rig);
    /// other.restore(&bytes)?;
    /// lamp.advance(0.25)?;
    /// other.advance(0.25)?;
    /// assert_eq!(other.bone("head")?, lamp.bone("head")?);
    /// assert_eq!(other.checksum(), lamp.checksum());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save(&self) -> Vec<u8> {
        save::seal(self.rig(), |out| {
            self.script_use().write(out);
            self.state.write(out);
        })
    }

    /// Takes on a state that an instance of the same document [saved](Self::save).
    ///
    /// A state machine that went without its scripts goes on without them, even in an instance that runs scripts. They
    /// run again from the next [`use_state_machine`](Self::use_state_machine).
    ///
    /// # Errors
    ///
    /// [`Error::Restore`] says why the bytes were refused. The instance is then as it was.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let (scripts, state): (ScriptUse, State) = save::open(self.rig(), bytes)?;
        let machine = state.running_definition();
        match (scripts, machine) {
            (ScriptUse::Running, _) if !self.scripts.are_unwanted() => {
                return Err(RestoreError::Scripts.into());
            }
            (ScriptUse::NotYet, Some(machine)) => self.scripts.admit(machine)?,
            _ => {}
        }
        self.scripts.unload_all();
        if scripts == ScriptUse::Skipped && machine.is_some() {
            self.scripts.pause();
        }
        self.state = state;
        Ok(())
    }

    /// Whether [`save`](Self::save) and `clone` would now hold all that this instance goes on from.
    ///
    /// It is false only while scripts are loaded, which is from the first step of a state machine that has some.
    pub fn is_restorable(&self) -> bool {
        !self.scripts.are_running()
    }

    /// A digest of the state, to compare between peers in order to find a desync. It allocates nothing.
    ///
    /// It covers what [`save`](Self::save) does, except what waits to be drained. So it does not matter whether a peer
    /// draws, or listens to events and sounds.
    pub fn checksum(&self) -> u64 {
        save::checksum(self.rig(), &self.state)
    }

    fn script_use(&self) -> ScriptUse {
        let has_scripts = self.state.running_definition().is_some_and(|it| it.has_scripts());
        if self.scripts.are_running() {
            ScriptUse::Running
        } else if has_scripts && self.scripts.are_skipped() {
            ScriptUse::Skipped
        } else {
            ScriptUse::NotYet
        }
    }
}

macro_rules! clone_with {
    ($($host:ty),*) => {$(
        /// `clone_from` allocates nothing once its target has held a state as large, of the same rig. It leaves the
        /// draw list to be built again.
        impl Clone for Instance<$host> {
            fn clone(&self) -> Self {
                Self { state: self.state.clone(), scripts: self.scripts.fork(<$host>::default()) }
            }

            fn clone_from(&mut self, source: &Self) {
                self.state.copy_from(&source.state);
                self.scripts.fork_from(&source.scripts);
            }
        }
    )*};
}

clone_with!(DefaultScripts, NoScripts);
