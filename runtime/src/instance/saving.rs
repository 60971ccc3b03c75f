//! Saving an instance, restoring it, and cloning it.

use super::Instance;
use crate::frame::State;
use crate::machine::scripts::Engine;
use crate::save::{self, Saved};
use crate::{DefaultScripts, Error, NoScripts, RestoreError, ScriptHost};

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
            self.lacks_scripts().write(out);
            self.state.write(out);
        })
    }

    /// Takes on a state that an instance of the same document [saved](Self::save).
    ///
    /// # Errors
    ///
    /// [`Error::Restore`] says why the bytes were refused. The instance is then as it was.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let (lacks_scripts, state): (bool, State) = save::open(self.rig(), bytes)?;
        if let Some(machine) = state.running_definition() {
            self.scripts.admit(machine)?;
        }
        if lacks_scripts && !self.scripts.are_skipped() {
            return Err(RestoreError::Scripts.into());
        }
        self.scripts.unload_all();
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

    /// Whether an instance that runs scripts could not go on from this state.
    fn lacks_scripts(&self) -> bool {
        let has_started = self.state.machine.as_ref().is_some_and(|it| it.has_started());
        let has_scripts = self.state.running_definition().is_some_and(|it| it.has_scripts());
        self.scripts.are_running() || self.scripts.are_skipped() && has_started && has_scripts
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
