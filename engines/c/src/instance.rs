//! Making and advancing an instance.

use std::sync::{Arc, Mutex, MutexGuard};

use openbone_runtime::{BoundingBoxes, Instance, Mixer, Mixing};

use crate::arguments::{known_flags, lock, output, required};
use crate::audio::VoiceChanges;
use crate::memory::Arena;
use crate::status::{Result, guard};
use crate::{OboneRig, OboneStatus};

/// The instance plays the document as if it had no scripts. Such an instance can always be saved and copied.
pub const OBONE_INSTANCE_NO_SCRIPTS: u32 = 1;
/// The instance mixes its tracks as the TypeScript reference does, whatever you call. It refuses fades and mix times.
pub const OBONE_INSTANCE_REFERENCE_MIXING: u32 = 2;

/// One playing copy of a rig. What you change shows in its pose after the next obone_advance().
#[derive(Debug)]
pub struct OboneInstance(Mutex<Player>);

#[derive(Debug)]
pub(crate) struct Player {
    pub instance: Instance,
    pub rig: Arc<OboneRig>,
    pub boxes: BoundingBoxes,
    /// Made when it is first asked for.
    pub mixer: Option<Box<Mixer<VoiceChanges>>>,
    pub lent: Loans,
}

/// An arena for each function, so that a host can walk one list while it asks for another.
#[derive(Debug, Default)]
pub(crate) struct Loans {
    pub audio: Arena,
    pub bones: Arena,
    pub boxes: Arena,
    pub boxes_along: Arena,
    pub boxes_at: Arena,
    pub draw_list: Arena,
    pub events: Arena,
    pub input: Arena,
    pub layers: Arena,
    pub reports: Arena,
    pub slot: Arena,
    pub slots: Arena,
    pub track: Arena,
    pub track_reports: Arena,
}

impl OboneInstance {
    pub(crate) fn new(rig: &OboneRig, flags: u32) -> Self {
        let mut instance = match flags & OBONE_INSTANCE_NO_SCRIPTS {
            0 => Instance::new(&rig.rig),
            _ => Instance::without_scripts(&rig.rig),
        };
        if flags & OBONE_INSTANCE_REFERENCE_MIXING != 0 {
            instance.set_mixing(Mixing::Reference);
        }
        let (boxes, mixer, lent) = Default::default();
        Self(Mutex::new(Player { instance, rig: rig.share(), boxes, mixer, lent }))
    }
}

impl Player {
    pub fn of(instance: Option<&OboneInstance>) -> Result<MutexGuard<'_, Self>> {
        Self::named(instance, "instance")
    }

    pub fn named<'a>(
        instance: Option<&'a OboneInstance>,
        name: &str,
    ) -> Result<MutexGuard<'a, Self>> {
        lock(instance.map(|it| &it.0), name)
    }
}

/// Makes an instance in the setup pose. `flags` is 0, or any of OBONE_INSTANCE_*.
#[unsafe(no_mangle)]
pub extern "C" fn obone_instance_new(
    rig: Option<&OboneRig>,
    flags: u32,
    instance: Option<&mut *mut OboneInstance>,
) -> OboneStatus {
    guard(|| {
        let (instance, rig) = (output(instance, "instance")?, required(rig, "rig")?);
        known_flags(flags, OBONE_INSTANCE_NO_SCRIPTS | OBONE_INSTANCE_REFERENCE_MIXING)?;
        *instance = Box::into_raw(Box::new(OboneInstance::new(rig, flags)));
        Ok(())
    })
}

/// Frees an instance. Null is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn obone_instance_free(instance: Option<Box<OboneInstance>>) {
    _ = guard(|| {
        drop(instance);
        Ok(())
    });
}

/// Moves on by `seconds`, and poses the skeleton. 0 only poses it. After OBONE_STATUS_LIMIT the step was taken.
///
/// A negative time is no error: it takes animations back, while physics and particles stand still.
#[unsafe(no_mangle)]
pub extern "C" fn obone_advance(instance: Option<&OboneInstance>, seconds: f64) -> OboneStatus {
    guard(|| Ok(Player::of(instance)?.instance.advance(seconds)?))
}
