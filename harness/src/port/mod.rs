//! Ports: the runtimes that the harness drives.

mod builtin;
mod pool;
mod primitives;
mod probed;
mod process;
mod protocol;
mod reference;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use builtin::Builtin;
pub use openbone_probe::Site;
pub(crate) use openbone_probe::Subjects;
pub(crate) use pool::{Launcher, in_parallel};
pub use probed::Probed;
pub use process::{ProcessPort, ProcessSpec, kill_ports_and_exit};
pub use protocol::{PROTOCOL, hello, read_handshake, read_reply, requests, serve};

use crate::recording::{Call, Queries, Sample, Step};

/// A runtime under test, holding at most one instance. The methods are the requests of the port protocol.
pub trait Port {
    /// What it is and what it supports.
    fn info(&self) -> &PortInfo;

    /// Replaces the instance by a new one, which has not advanced. This starts a case.
    fn load(&mut self, load: &Load<'_>) -> Result<(), PortError>;

    /// Tells of the calls and samples that come next, unless one of them fails. A port may begin with them.
    fn foresee(&mut self, _steps: &[Step]) {}

    /// Makes any call but [`Call::Sample`].
    fn call(&mut self, call: &Call) -> Result<(), PortError>;

    /// The present sample, without `t`.
    fn sample(&mut self) -> Result<Sample, PortError>;

    /// The time that it takes to advance by `dt` and build the draw list, `frames` times.
    fn bench(&mut self, dt: f64, frames: usize) -> Result<Duration, PortError>;

    /// The result of the primitive of this name, for one [test vector](crate::vectors). The handshake says which it has.
    fn vector(&mut self, name: &str, _input: &[Value]) -> Result<Value, PortError> {
        Err(PortError::Unsupported(format!("no test vector `{name}`")))
    }

    /// Ends the present case, and tells of the script errors in all cases of its document, if the port can.
    fn take_script_warnings(&mut self) -> Vec<String> {
        Vec::new()
    }

    /// False once it was ended for misbehaving, until [`Self::load`] starts it anew.
    fn is_running(&self) -> bool {
        true
    }
}

/// How to get a port. Each thread opens one of its own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum PortSpec {
    /// Our runtime, in this process.
    Builtin,
    /// A child process that speaks the port protocol.
    Process(ProcessSpec),
    /// A port in this process, which this function makes.
    Linked(fn() -> Box<dyn Port>),
}

impl PortSpec {
    /// Starts the port.
    pub fn open(&self) -> Result<Box<dyn Port>, PortError> {
        Ok(match self {
            Self::Builtin => Box::new(Builtin::new()),
            Self::Linked(open) => open(),
            Self::Process(spec) => Box::new(ProcessPort::start(spec.clone())?),
        })
    }
}

/// A document to load, and what its samples are to hold.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Load<'a> {
    /// The bytes of a file, which need not be valid.
    pub document: &'a [u8],
    /// Whether samples hold the detail fields.
    pub detail: bool,
    /// Whether scripts run.
    pub scripts: bool,
    /// The queries that samples answer.
    pub queries: Option<&'a Queries>,
}

impl<'a> Load<'a> {
    /// With scripts, and without detail or queries.
    pub fn new(document: &'a [u8]) -> Self {
        Self { document, detail: false, scripts: true, queries: None }
    }
}

/// What a port says of itself in the handshake.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PortInfo {
    /// Its name and version, for reports and recordings.
    pub name: String,
    /// The calls that it supports; `None` for all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls: Option<Vec<String>>,
    /// The features that it supports; `None` for all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub features: Option<Vec<String>>,
    /// Calls and features that it lacks, whatever those lists say.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<String>,
    /// The test vectors that it can answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub vectors: Vec<String>,
    /// Whether it can be sent a request before it has answered the last.
    #[serde(default, skip_serializing)]
    pub pipelining: bool,
}

impl PortInfo {
    /// A port that supports every call and feature, and no test vector.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            calls: None,
            features: None,
            without: Vec::new(),
            vectors: Vec::new(),
            pipelining: false,
        }
    }

    /// Whether it supports the call of this name.
    pub fn has_call(&self, call: &str) -> bool {
        call == "sample" || self.has(self.calls.as_deref(), call)
    }

    /// Whether it supports the feature of this name.
    pub fn has_feature(&self, feature: &str) -> bool {
        self.has(self.features.as_deref(), feature)
    }

    fn has(&self, list: Option<&[String]>, name: &str) -> bool {
        let is_in = |list: &[String]| list.iter().any(|listed| listed == name);
        list.is_none_or(is_in) && !is_in(&self.without)
    }

    pub(crate) fn lacks_a_feature(&self) -> bool {
        self.features.is_some() || !self.without.is_empty()
    }
}

/// Why a port did not do what it was asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PortError {
    /// It rejected the document or the call, in good order.
    #[error("refused: {0}")]
    Refused(String),
    /// It did what it has to refuse.
    #[error("the port accepted what it has to refuse")]
    NotRefused,
    /// The built-in runtime has reached one of its limits, which the format does not have.
    #[error("refused: {0}")]
    OverLimit(String),
    /// It does not implement what is needed, whatever its handshake says.
    #[error("unsupported: {0}")]
    Unsupported(String),
    /// It reported a failure of its own.
    #[error("{0}")]
    Failed(String),
    /// It broke the protocol.
    #[error("{0}")]
    Garbled(String),
    /// It ended or panicked. The text has the tail of its standard error.
    #[error("{0}")]
    Crashed(String),
    /// It gave no answer in time. The text has the tail of its standard error.
    #[error("{0}")]
    TimedOut(String),
    /// There is no such command, or it speaks another version of the protocol. Trying again is of no use.
    #[error("{0}")]
    Unavailable(String),
}

impl PortError {
    fn followed_by(mut self, more: &str) -> Self {
        match &mut self {
            Self::NotRefused => {}
            Self::Refused(text)
            | Self::OverLimit(text)
            | Self::Unsupported(text)
            | Self::Failed(text)
            | Self::Garbled(text)
            | Self::Crashed(text)
            | Self::TimedOut(text)
            | Self::Unavailable(text) => text.push_str(more),
        }
        self
    }
}
