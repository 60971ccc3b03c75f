//! The handle through which a host plays a rig.

#[cfg(feature = "parallel")]
pub mod batch;
mod dress;
mod interaction;
mod lookup;
mod mix_times;
mod output;
mod place;
mod saving;
mod steer;
mod tracks;

use std::fmt;

pub use self::lookup::Lookup;
pub use self::mix_times::MixTimes;
pub use self::output::{Bone, Slot};
pub use self::tracks::TrackReport;
use crate::frame::State;
use crate::machine::scripts::Scripts;
use crate::{DefaultScripts, Error, Rig, ScriptHost};

/// One playing copy of a [`Rig`].
///
/// It is driven by animations on tracks, by one of the document's state machines, or by both. Calls that change it take
/// effect in the pose at the next [`advance`](Self::advance). Things are called by their name or their id.
///
/// An instance is `Send` and `Clone`, and a clone goes on to the same bits as the original. Only running scripts cannot
/// be cloned: such a clone refuses to advance. So a game can save a state, roll back to it and replay:
///
/// ```
/// # use openbone_runtime::{Instance, Rig};
/// # let rig = Rig::from_bytes(include_bytes!("../../examples/lamp.obone"))?;
/// let mut lamp = Instance::new(&rig);
/// lamp.play("sway", true)?;
/// let mut saved = lamp.clone();
///
/// lamp.advance(0.25)?;
/// saved.advance(0.25)?;
/// assert_eq!(lamp.bone("head")?, saved.bone("head")?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Instance<H: ScriptHost = DefaultScripts> {
    state: State,
    scripts: Scripts<H>,
}

impl Instance {
    /// An instance in the setup pose, whose state machines run their scripts in a sandbox.
    ///
    /// Without the feature `scripting`, it refuses to start a state machine that has scripts.
    pub fn new(rig: &Rig) -> Self {
        Self { state: State::new(rig), scripts: Scripts::by_default(true) }
    }

    /// An instance in the setup pose, which plays the document as if it had no scripts.
    pub fn without_scripts(rig: &Rig) -> Self {
        Self { state: State::new(rig), scripts: Scripts::by_default(false) }
    }
}

impl<H: ScriptHost> Instance<H> {
    /// An instance in the setup pose, whose state machines run their scripts in `host`.
    ///
    /// This is the way to set other limits, or to use another engine.
    ///
    /// ```
    /// # #[cfg(feature = "scripting")] {
    /// # use openbone_runtime::{Instance, QuickJs, Rig};
    /// # let rig = Rig::from_bytes(include_bytes!("../../examples/lamp.obone"))?;
    /// let mut lamp = Instance::with_scripts(&rig, QuickJs::default());
    /// lamp.use_state_machine("main")?;
    /// lamp.advance(0.0)?;
    /// // The document's script greets when it starts.
    /// assert_eq!(&*lamp.drain_events().next().unwrap().name, "hello");
    /// # }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn with_scripts(rig: &Rig, host: H) -> Self {
        Self { state: State::new(rig), scripts: Scripts::new(host) }
    }

    /// The rig that it plays.
    pub fn rig(&self) -> &Rig {
        &self.state.rig
    }

    /// Moves on by `dt` seconds, and poses the skeleton. A `dt` of 0 only poses it, and one below 0 takes animations
    /// back while physics and particles stand still.
    ///
    /// It builds no draw list, so an instance that is off screen costs less.
    ///
    /// # Errors
    ///
    /// [`Error::StepNotFinite`] leaves the instance as it was. After [`Error::Limit`], the step was taken without some
    /// of its events or sounds, and after [`Error::ScriptTimeout`] without the rest of a script.
    pub fn advance(&mut self, dt: f64) -> Result<(), Error> {
        self.scripts.check_whole()?;
        self.state.advance(&mut self.scripts, dt)
    }

    /// Poses the skeleton again without a step, to show a new skin or an override while a game is paused.
    ///
    /// Unlike `advance(0.0)`, it takes no transition, runs no script and fires nothing. This is ours, outside the spec.
    pub fn repose(&mut self) {
        self.state.repose();
    }
}

impl<H: ScriptHost> fmt::Debug for Instance<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Instance")
            .field("rig", self.rig())
            .field("skin", &self.skin())
            .finish_non_exhaustive()
    }
}
