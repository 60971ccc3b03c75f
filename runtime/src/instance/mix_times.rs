//! The host's table of how long fades take.

use std::sync::Arc;

use super::Lookup;
use crate::animation::mix_table::MixTable;
use crate::error::finite;
use crate::{AnimationId, Error, Rig, ids};

/// How long each fade between a rig's animations takes. Ours, outside the spec.
///
/// A fade takes the first of these that is set: its own [`Playback::mix`](crate::Playback::mix), the time of its pair,
/// the time into its new animation, the time out of its old one, the default, and 0.2 seconds.
///
/// ```
/// # use openbone_runtime::{Instance, MixTimes, Rig};
/// # let rig = Rig::from_bytes(include_bytes!("../../examples/lamp.obone"))?;
/// let mut times = MixTimes::new(&rig);
/// times.set_default(0.3)?.set("sway", "nod", 0.1)?;
///
/// let mut lamp = Instance::new(&rig);
/// lamp.set_mix_times(&times)?;
/// lamp.play("sway", true)?;
/// lamp.play("nod", false)?;
/// lamp.advance(0.05)?;
/// assert_eq!(lamp.track(0).unwrap().fade, 0.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct MixTimes {
    rig: Rig,
    table: Arc<MixTable>,
}

impl MixTimes {
    /// A table in which every fade takes 0.2 seconds.
    pub fn new(rig: &Rig) -> Self {
        Self { rig: rig.clone(), table: Arc::default() }
    }

    /// Sets the seconds of a fade from one animation to another.
    pub fn set(
        &mut self,
        from: impl Lookup<AnimationId>,
        to: impl Lookup<AnimationId>,
        seconds: f64,
    ) -> Result<&mut Self, Error> {
        self.put([self.find(from)?, self.find(to)?], seconds)
    }

    /// Sets the seconds of a fade into an animation, from any other or from nothing.
    pub fn set_into(
        &mut self,
        to: impl Lookup<AnimationId>,
        seconds: f64,
    ) -> Result<&mut Self, Error> {
        self.put([None, self.find(to)?], seconds)
    }

    /// Sets the seconds of a fade out of an animation, into any other.
    pub fn set_out_of(
        &mut self,
        from: impl Lookup<AnimationId>,
        seconds: f64,
    ) -> Result<&mut Self, Error> {
        self.put([self.find(from)?, None], seconds)
    }

    /// Sets the seconds of all other fades.
    pub fn set_default(&mut self, seconds: f64) -> Result<&mut Self, Error> {
        self.put([None, None], seconds)
    }

    /// The seconds of a fade from one animation to another.
    pub fn get(
        &self,
        from: impl Lookup<AnimationId>,
        to: impl Lookup<AnimationId>,
    ) -> Result<f64, Error> {
        Ok(self.table.get([self.find(from)?, self.find(to)?]))
    }

    fn find(&self, animation: impl Lookup<AnimationId>) -> Result<Option<ids::AnimationId>, Error> {
        Ok(Some(animation.look_up(&self.rig)?.id))
    }

    fn put(
        &mut self,
        pair: [Option<ids::AnimationId>; 2],
        seconds: f64,
    ) -> Result<&mut Self, Error> {
        let seconds = finite("a fade's length", seconds)?;
        Arc::make_mut(&mut self.table).set(pair, seconds);
        Ok(self)
    }

    pub(super) fn table_for(&self, rig: &Rig) -> Result<Arc<MixTable>, Error> {
        if self.rig.0.key == rig.0.key { Ok(self.table.clone()) } else { Err(Error::ForeignId) }
    }
}
