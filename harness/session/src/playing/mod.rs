//! Plays on the runtime. `openbone-probe` compiles this folder again with its own, so it names both crates in full.

mod sample;

use std::hint::black_box;

#[cfg(feature = "scripting")]
use openbone_runtime::Rig;
use openbone_runtime::{
    BoundingBoxes, Error, InputValue, Instance, Mixing, Mute, Placement, Playback, Pointer,
    ScriptHost,
};
use openbone_session::{Call, CallError, Json, Muted, Play, PointerKind, Queries};
use serde_json::Value;

/// How much may pile up between two samples before a case is taken to be running away. Every 256 bytes of text count as
/// one more.
const MAX_HEARD: usize = 500_000;

/// Loads a document. The arguments are those of the protocol's `load`.
#[cfg(feature = "scripting")]
pub fn open(
    document: &[u8],
    detail: bool,
    scripts: bool,
    queries: Option<Queries>,
) -> Result<Box<dyn Play>, CallError> {
    let rig = Rig::from_bytes(document).map_err(|why| CallError::Refused(why.to_string()))?;
    start(&rig, detail, scripts, queries)
}

#[cfg(feature = "scripting")]
fn start(
    rig: &Rig,
    detail: bool,
    scripts: bool,
    queries: Option<Queries>,
) -> Result<Box<dyn Play>, CallError> {
    let instance = if scripts { Instance::new(rig) } else { Instance::without_scripts(rig) };
    Ok(Box::new(Session::new(instance, detail, queries)?))
}

/// An instance, and what its samples are to hold.
pub struct Session<H: ScriptHost> {
    instance: Instance<H>,
    heard: sample::Heard,
    detail: bool,
    queries: Option<Queries>,
    /// The boxes of a second instance, at each place in `queries.others`.
    others: Vec<BoundingBoxes>,
}

impl<H: ScriptHost> Session<H> {
    /// `detail` and `queries` are those of the protocol's `load`. The instance is held to the reference's mixing.
    pub fn new(
        mut instance: Instance<H>,
        detail: bool,
        queries: Option<Queries>,
    ) -> Result<Self, Error> {
        instance.set_mixing(Mixing::Reference);
        let boxes_at = |&[x, y]: &[f64; 2]| {
            let mut other = Instance::new(instance.rig());
            other.set_placement(Placement { x, y, scale_x: 1.0, scale_y: 1.0 });
            other.advance(0.0).map(|()| other.bounding_boxes())
        };
        let places = queries.iter().flat_map(|queries| &queries.others);
        let others = places.map(boxes_at).collect::<Result<_, _>>()?;
        Ok(Self { instance, heard: sample::Heard::default(), detail, queries, others })
    }
}

impl<H: ScriptHost> Play for Session<H> {
    fn call(&mut self, call: &Call) -> Result<(), CallError> {
        let instance = &mut self.instance;
        match call {
            Call::Advance { dt, steps } => {
                for _ in 0..*steps {
                    self.heard.collect(instance);
                    if self.heard.count() > MAX_HEARD {
                        return Err(CallError::Failed(format!(
                            "over the limit of {MAX_HEARD} events, audio commands and reports in one sample"
                        )));
                    }
                    instance.advance(*dt)?;
                }
            }
            Call::Sample => {
                return Err(CallError::Failed("a sample is not a plain call".into()));
            }
            Call::SetAnimation { track, animation, looping, mix, speed, alpha } => {
                let playback = Playback::new(*looping).mix(*mix).speed(speed.unwrap_or(1.0));
                instance.set_animation(*track, animation, playback.alpha(alpha.unwrap_or(1.0)))?;
            }
            Call::AddAnimation { track, animation, looping, delay, mix } => {
                instance.queue_animation(
                    *track,
                    animation,
                    *delay,
                    Playback::new(*looping).mix(*mix),
                )?;
            }
            Call::ClearTrack { track } => instance.clear_track(*track),
            Call::ClearTracks => instance.clear_tracks(),
            Call::Play { animation, looping } => instance.play(animation, *looping)?,
            Call::SetSkin { name } => {
                instance.set_skin(name.as_deref()).or_else(|_| instance.set_skin(None))?;
            }
            &Call::Place { x, y, scale_x, scale_y } => {
                instance.set_placement(Placement { x, y, scale_x, scale_y })
            }
            Call::SetText { slot, text } => instance.set_text(slot.as_str(), text.as_deref())?,
            Call::EmitParticles { slot, count } => {
                if instance.rig().find_slot(slot).is_some() {
                    instance.emit_particles(slot.as_str(), *count)?;
                }
            }
            Call::ResetParticles => instance.reset_particles(),
            Call::ResetPhysics => instance.reset_physics(),
            Call::UseStateMachine { name } => instance.use_state_machine(name)?,
            Call::SetInput { name, value } => instance.set_input(name, input_value(value)?)?,
            Call::Fire { name } => instance.fire(name)?,
            &Call::Pointer { kind, x, y } => instance.pointer(kind.into(), x, y),
            Call::SetBusMuted { bus, muted } => {
                if instance.is_bus_muted(bus.as_deref()).is_ok() {
                    instance.set_bus_muted(bus.as_deref(), (*muted).into())?;
                }
            }
            #[cfg(probe)]
            _ => unreachable!("the compiler checks this match in the crate that defines `Call`"),
        }
        Ok(())
    }

    fn sample(&mut self) -> Result<Json, CallError> {
        let queries = self.queries.as_ref().map(|queries| (queries, &self.others[..]));
        let sample = sample::take(&mut self.instance, &mut self.heard, self.detail, queries);
        self.heard.dropped.take().map_or(Ok(sample), |why| Err(CallError::OverLimit(why)))
    }

    #[cfg(feature = "scripting")]
    fn reopen(
        &self,
        detail: bool,
        scripts: bool,
        queries: Option<Queries>,
    ) -> Result<Box<dyn Play>, CallError> {
        start(self.instance.rig(), detail, scripts, queries)
    }

    fn script_warnings(&self) -> Vec<String> {
        self.heard.failures.warnings().collect()
    }

    fn play_frames(&mut self, dt: f64, frames: usize) -> Result<(), CallError> {
        let instance = &mut self.instance;
        for _ in 0..frames {
            instance.advance(dt)?;
            black_box(instance.draw_list());
            black_box(instance.drain_events().count() + instance.drain_audio().count());
            black_box(instance.drain_reports().count());
        }
        Ok(())
    }
}

/// The value that JSON gives to an input.
pub fn input_value(value: &Value) -> Result<InputValue, CallError> {
    match value {
        Value::Bool(flag) => Ok((*flag).into()),
        Value::Number(number) => Ok(number.as_f64().unwrap_or_default().into()),
        Value::String(text) => Ok(text.as_str().into()),
        _ => Err(CallError::Failed(format!(
            "an input is a boolean, a number or a string, not {value}"
        ))),
    }
}

impl From<Error> for CallError {
    fn from(why: Error) -> Self {
        match why {
            Error::Limit(_) | Error::ScriptTimeout(_) => Self::OverLimit(why.to_string()),
            _ => Self::Refused(why.to_string()),
        }
    }
}

impl From<PointerKind> for Pointer {
    fn from(kind: PointerKind) -> Self {
        match kind {
            PointerKind::Down => Self::Down,
            PointerKind::Up => Self::Up,
            PointerKind::Move => Self::Move,
        }
    }
}

impl From<Muted> for Mute {
    fn from(muted: Muted) -> Self {
        match muted {
            Muted::Set(muted) => muted.into(),
            Muted::Toggle => Self::Toggle,
        }
    }
}
