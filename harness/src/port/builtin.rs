//! Our own runtime as a port.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use openbone_runtime::{Error, Instance, QuickJs, Rig, ScriptHost, ScriptLimits};
use openbone_session::{CallError, Session};

use super::{Load, Port, PortError, PortInfo};
use crate::recording::{Call, Sample};

/// The runtime of this project, in this process.
pub struct Builtin {
    info: PortInfo,
    session: Option<Box<dyn AnySession>>,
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
        work: impl FnOnce(&mut dyn AnySession) -> Result<T, PortError>,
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
                boxed(Instance::with_scripts(&rig, script_host()), load)
            } else {
                boxed(Instance::new(&rig), load)
            }
        })?);
        Ok(())
    }

    fn call(&mut self, call: &Call) -> Result<(), PortError> {
        self.with_session(|session| {
            session.call(call).map_err(|error| match error {
                CallError::Refused(why) => refused(why),
                other => PortError::Failed(other.to_string()),
            })
        })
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

/// A [`Session`] with any script host.
trait AnySession {
    fn call(&mut self, call: &Call) -> Result<(), CallError>;
    fn sample(&mut self) -> Sample;
    fn bench(&mut self, dt: f64, frames: usize) -> Result<Duration, Error>;
}

fn boxed<H: ScriptHost + 'static>(
    instance: Instance<H>,
    load: &Load<'_>,
) -> Result<Box<dyn AnySession>, PortError> {
    Ok(Box::new(Session::new(instance, load.detail, load.queries.cloned()).map_err(refused)?))
}

impl<H: ScriptHost> AnySession for Session<H> {
    fn call(&mut self, call: &Call) -> Result<(), CallError> {
        Session::call(self, call)
    }

    fn sample(&mut self) -> Sample {
        Sample(Session::sample(self))
    }

    fn bench(&mut self, dt: f64, frames: usize) -> Result<Duration, Error> {
        let start = Instant::now();
        self.play_frames(dt, frames).map(|()| start.elapsed())
    }
}
