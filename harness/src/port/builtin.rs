//! Our own runtime as a port.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use openbone_session::{CallError, Play};
use serde_json::Value;

use super::{Load, Port, PortError, PortInfo, primitives};
use crate::recording::{Call, Queries, Sample};

/// How a build of the runtime loads a document.
type Open = fn(&[u8], bool, bool, Option<Queries>) -> Result<Box<dyn Play>, CallError>;

/// The runtime of this project, in this process.
pub struct Builtin {
    info: PortInfo,
    open: Open,
    session: Option<Box<dyn Play>>,
    /// The session's document, which needs no compiling if it is loaded again.
    document: Vec<u8>,
    /// Those of its earlier sessions.
    script_warnings: BTreeSet<String>,
}

impl Builtin {
    /// What it calls itself in reports and recordings.
    pub const NAME: &str = concat!("openbone-runtime ", env!("CARGO_PKG_VERSION"), " (Rust)");

    /// A port with no document yet.
    pub fn new() -> Self {
        Self::on(openbone_session::open)
    }

    pub(super) fn on(open: Open) -> Self {
        let vectors = primitives::names().map(str::to_owned).collect();
        let info = PortInfo { vectors, ..PortInfo::new(Self::NAME) };
        Self { info, open, session: None, document: Vec::new(), script_warnings: BTreeSet::new() }
    }

    fn with_session<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Play) -> Result<T, CallError>,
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
        let same = self.session.take().filter(|_| self.document == load.document);
        match &same {
            Some(session) => self.script_warnings.extend(session.script_warnings()),
            None => self.script_warnings.clear(),
        }
        let (open, queries) = (self.open, load.queries.cloned());
        self.session = Some(guarded(|| match same {
            Some(session) => session.reopen(load.detail, load.scripts, queries),
            None => open(load.document, load.detail, load.scripts, queries),
        })?);
        load.document.clone_into(&mut self.document);
        Ok(())
    }

    fn call(&mut self, call: &Call) -> Result<(), PortError> {
        self.with_session(|session| session.call(call))
    }

    fn sample(&mut self) -> Result<Sample, PortError> {
        self.with_session(|session| session.sample().map(Sample::from))
    }

    fn bench(&mut self, dt: f64, frames: usize) -> Result<Duration, PortError> {
        let start = Instant::now();
        self.with_session(|session| session.play_frames(dt, frames).map(|()| start.elapsed()))
    }

    fn take_script_warnings(&mut self) -> Vec<String> {
        self.script_warnings.extend(self.session.take().iter().flat_map(|it| it.script_warnings()));
        std::mem::take(&mut self.script_warnings).into_iter().collect()
    }

    fn vector(&mut self, name: &str, input: &[Value]) -> Result<Value, PortError> {
        let failed = || PortError::Failed(format!("no test vector `{name}` takes that input"));
        primitives::evaluate(name, input).ok_or_else(failed)
    }
}

/// Turns a panic into the failure of one case, as the crash of any other port is.
fn guarded<T>(work: impl FnOnce() -> Result<T, CallError>) -> Result<T, PortError> {
    let result = catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        PortError::Crashed(format!("the runtime panicked: {}", message.unwrap_or("no message")))
    })?;
    result.map_err(|error| match error {
        CallError::Refused(why) => PortError::Refused(why),
        CallError::OverLimit(why) => PortError::OverLimit(why),
        other => PortError::Failed(other.to_string()),
    })
}
