//! Our own runtime as a port.

mod sample;

use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use openbone_runtime::{
    BoundingBoxes, Error, InputValue, Instance, Mute, Placement, Playback, Pointer, QuickJs, Rig,
    ScriptHost, ScriptLimits,
};
use serde_json::Value;

use super::{Load, Port, PortError, PortInfo};
use crate::recording::{Call, Muted, PointerKind, Queries, Sample};

/// How much may pile up between two samples before a case is taken to be running away.
const MAX_HEARD: usize = 500_000;

/// The runtime of this project, in this process.
pub struct Builtin {
    info: PortInfo,
    session: Option<Box<dyn Session>>,
}

impl Builtin {
    /// What it calls itself in reports and recordings.
    pub const NAME: &str = concat!("openbone-runtime ", env!("CARGO_PKG_VERSION"), " (Rust)");

    /// A port with no document yet.
    pub fn new() -> Self {
        Self { info: PortInfo::new(Self::NAME), session: None }
    }

    fn with_session<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Session) -> Result<T, PortError>,
    ) -> Result<T, PortError> {
        let session = self
            .session
            .as_mut()
            .ok_or_else(|| PortError::Failed("no document is loaded".into()))?;
        guarded(|| work(session.as_mut()))
    }
}

impl Default for Builtin {
    fn default() -> Self {
        Self::new()
    }
}

impl Port for Builtin {
    fn info(&self) -> &PortInfo {
        &self.info
    }

    fn load(&mut self, load: &Load<'_>) -> Result<(), PortError> {
        self.session = None;
        self.session = Some(guarded(|| {
            let rig = Rig::from_bytes(load.document).map_err(refused)?;
            if load.scripts && rig.has_scripts() {
                Loaded::boxed(Instance::with_scripts(&rig, script_host()), load)
            } else {
                Loaded::boxed(Instance::new(&rig), load)
            }
        })?);
        Ok(())
    }

    fn call(&mut self, call: &Call) -> Result<(), PortError> {
        self.with_session(|session| session.call(call))
    }

    fn sample(&mut self) -> Result<Sample, PortError> {
        self.with_session(|session| Ok(session.sample()))
    }

    fn bench(&mut self, dt: f64, frames: usize) -> Result<Duration, PortError> {
        self.with_session(|session| session.bench(dt, frames).map_err(refused))
    }
}

/// Scripts with budgets that count work instead of time, so that a busy machine cannot change a result.
pub(crate) fn script_host() -> QuickJs {
    QuickJs::new(ScriptLimits::deterministic())
}

/// Turns a panic into the failure of one case, as the crash of any other port is.
fn guarded<T>(work: impl FnOnce() -> Result<T, PortError>) -> Result<T, PortError> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(PortError::Crashed(format!(
            "the runtime panicked: {}",
            message.unwrap_or("no message")
        )))
    })
}

fn refused(error: impl ToString) -> PortError {
    PortError::Refused(error.to_string())
}

/// An instance with any script host.
trait Session {
    fn call(&mut self, call: &Call) -> Result<(), PortError>;
    fn sample(&mut self) -> Sample;
    fn bench(&mut self, dt: f64, frames: usize) -> Result<Duration, Error>;
}

struct Loaded<H: ScriptHost> {
    instance: Instance<H>,
    heard: sample::Heard,
    detail: bool,
    queries: Option<Queries>,
    /// The boxes of a second instance, at each place in `queries.others`.
    others: Vec<BoundingBoxes>,
}

impl<H: ScriptHost + 'static> Loaded<H> {
    fn boxed(instance: Instance<H>, load: &Load<'_>) -> Result<Box<dyn Session>, PortError> {
        let boxes_at = |&[x, y]: &[f64; 2]| {
            let mut other = Instance::new(instance.rig());
            other.set_placement(Placement { x, y, scale_x: 1.0, scale_y: 1.0 });
            other.advance(0.0).map_err(refused)?;
            Ok(other.bounding_boxes())
        };
        let places = load.queries.iter().flat_map(|queries| &queries.others);
        let others = places.map(boxes_at).collect::<Result<_, _>>()?;
        Ok(Box::new(Self {
            instance,
            heard: sample::Heard::default(),
            detail: load.detail,
            queries: load.queries.cloned(),
            others,
        }))
    }
}

impl<H: ScriptHost> Session for Loaded<H> {
    fn call(&mut self, call: &Call) -> Result<(), PortError> {
        let instance = &mut self.instance;
        match call {
            Call::Advance { dt, steps } => {
                for _ in 0..*steps {
                    self.heard.collect(instance);
                    if self.heard.count() > MAX_HEARD {
                        return Err(PortError::Failed(format!(
                            "over the limit of {MAX_HEARD} events, audio commands and reports in one sample"
                        )));
                    }
                    instance.advance(*dt).map_err(refused)?;
                }
            }
            Call::Sample => return Err(PortError::Failed("a sample is not a plain call".into())),
            Call::SetAnimation { track, animation, looping, mix, speed, alpha } => {
                let playback = Playback::new(*looping).mix(*mix).speed(speed.unwrap_or(1.0));
                instance
                    .set_animation(*track, animation, playback.alpha(alpha.unwrap_or(1.0)))
                    .map_err(refused)?;
            }
            Call::AddAnimation { track, animation, looping, delay, mix } => {
                instance
                    .queue_animation(*track, animation, *delay, Playback::new(*looping).mix(*mix))
                    .map_err(refused)?;
            }
            Call::ClearTrack { track } => instance.clear_track(*track),
            Call::ClearTracks => instance.clear_tracks(),
            Call::Play { animation, looping } => {
                instance.play(animation, *looping).map_err(refused)?
            }
            Call::SetSkin { name } => {
                instance
                    .set_skin(name.as_deref())
                    .or_else(|_| instance.set_skin(None))
                    .map_err(refused)?;
            }
            &Call::Place { x, y, scale_x, scale_y } => {
                instance.set_placement(Placement { x, y, scale_x, scale_y })
            }
            Call::SetText { slot, text } => {
                instance.set_text(slot.as_str(), text.as_deref()).map_err(refused)?
            }
            Call::EmitParticles { slot, count } => {
                if instance.rig().find_slot(slot).is_some() {
                    instance.emit_particles(slot.as_str(), *count).map_err(refused)?;
                }
            }
            Call::ResetParticles => instance.reset_particles(),
            Call::ResetPhysics => instance.reset_physics(),
            Call::UseStateMachine { name } => instance.use_state_machine(name).map_err(refused)?,
            Call::SetInput { name, value } => {
                instance.set_input(name, input_value(value)?).map_err(refused)?
            }
            Call::Fire { name } => instance.fire(name).map_err(refused)?,
            &Call::Pointer { kind, x, y } => instance.pointer(pointer(kind), x, y),
            Call::SetBusMuted { bus, muted } => {
                if instance.is_bus_muted(bus.as_deref()).is_ok() {
                    instance.set_bus_muted(bus.as_deref(), mute(*muted)).map_err(refused)?;
                }
            }
        }
        Ok(())
    }

    fn sample(&mut self) -> Sample {
        sample::take(
            &mut self.instance,
            std::mem::take(&mut self.heard),
            self.detail,
            self.queries.as_ref().map(|queries| (queries, &self.others[..])),
        )
    }

    fn bench(&mut self, dt: f64, frames: usize) -> Result<Duration, Error> {
        let instance = &mut self.instance;
        let start = Instant::now();
        for _ in 0..frames {
            instance.advance(dt)?;
            black_box(instance.draw_list());
            black_box(instance.drain_events().count() + instance.drain_audio().count());
            black_box(instance.drain_reports().count());
        }
        Ok(start.elapsed())
    }
}

fn input_value(value: &Value) -> Result<InputValue, PortError> {
    match value {
        Value::Bool(flag) => Ok((*flag).into()),
        Value::Number(number) => Ok(number.as_f64().unwrap_or_default().into()),
        Value::String(text) => Ok(text.as_str().into()),
        _ => Err(PortError::Failed(format!(
            "an input is a boolean, a number or a string, not {value}"
        ))),
    }
}

fn pointer(kind: PointerKind) -> Pointer {
    match kind {
        PointerKind::Down => Pointer::Down,
        PointerKind::Up => Pointer::Up,
        PointerKind::Move => Pointer::Move,
    }
}

fn mute(muted: Muted) -> Mute {
    match muted {
        Muted::Set(true) => Mute::On,
        Muted::Set(false) => Mute::Off,
        Muted::Toggle => Mute::Toggle,
    }
}
