//! A port in a child process.

mod child;
mod patience;

use std::collections::VecDeque;
use std::ffi::OsString;
use std::mem;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use openbone_session::{Fields, Json};
use serde::Serialize;
use serde_json::Value;

pub use child::kill_ports_and_exit;
use child::{Child, MAX_LINE, Silence};
pub(super) use patience::Patience;

use super::protocol::{self, Request};
use super::{Load, Port, PortError, PortInfo};
use crate::recording::{Call, Sample, Step};

/// How many lines may come before the handshake.
const MAX_BANNER_LINES: usize = 100_000;
/// The statuses with which `sh` and `cmd` say that they could not run a command.
const NO_SUCH_COMMAND: [i32; 3] = [126, 127, 9009];

/// How to start a port, and how long to wait for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProcessSpec {
    launch: Launch,
    /// The folder to start it in, if not the current one.
    pub cwd: Option<PathBuf>,
    /// Variables to add to its environment.
    pub env: Vec<(OsString, OsString)>,
    /// The time for one case.
    pub timeout: Duration,
    /// The time until the handshake, which may include a build.
    pub start_timeout: Duration,
}

#[derive(Clone, Debug)]
enum Launch {
    Program(OsString, Vec<OsString>),
    Shell(String),
}

impl ProcessSpec {
    /// The default time for one case.
    pub const TIMEOUT: Duration = Duration::from_secs(30);

    /// A program and its arguments.
    pub fn new(
        program: impl Into<OsString>,
        args: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        Self::with(Launch::Program(program.into(), args.into_iter().map(Into::into).collect()))
    }

    /// A command line for `sh`, or for `cmd` on Windows.
    pub fn shell(command: impl Into<String>) -> Self {
        Self::with(Launch::Shell(command.into()))
    }

    fn with(launch: Launch) -> Self {
        let (timeout, start_timeout) = (Self::TIMEOUT, Self::TIMEOUT * 4);
        Self { launch, cwd: None, env: Vec::new(), timeout, start_timeout }
    }

    fn command(&self) -> Command {
        let mut command = match &self.launch {
            Launch::Program(program, args) => {
                let mut command = Command::new(program);
                command.args(args);
                command
            }
            Launch::Shell(line) => shell(line),
        };
        command.envs(self.env.iter().cloned());
        if let Some(cwd) = &self.cwd {
            command.current_dir(cwd);
        }
        command
    }

    /// Starts the process and shakes hands.
    fn start(&self) -> Result<(Child, PortInfo), PortError> {
        let command = self.command();
        let program = command.get_program().display().to_string();
        let mut child = Child::spawn(command).map_err(|error| {
            PortError::Unavailable(format!("cannot start `{program}`: {error}"))
        })?;
        child.send(protocol::request_line(&Request::HELLO));
        let since = Instant::now();
        let mut last_line = Vec::new();
        let mut banner_lines = 0..MAX_BANNER_LINES;
        let error = loop {
            match child.receive(since, self.start_timeout) {
                Ok(line) => match protocol::read_handshake(&line) {
                    Some(Ok(info)) => return Ok((child, info)),
                    Some(Err(error)) => break error,
                    None if banner_lines.next().is_none() => {
                        break PortError::Failed(format!(
                            "the port wrote {MAX_BANNER_LINES} lines, and no handshake"
                        ));
                    }
                    None if line.trim_ascii().is_empty() => {}
                    None => last_line = line,
                },
                Err(Silence::Ended(Some(status)))
                    if status.code().is_some_and(|c| NO_SUCH_COMMAND.contains(&c)) =>
                {
                    break PortError::Unavailable(format!(
                        "the port's command could not be run ({status})"
                    ));
                }
                Err(silence) => break describe(silence, "the handshake", self.start_timeout),
            }
        };
        let error = match String::from_utf8_lossy(last_line.trim_ascii()) {
            line if line.is_empty() => error,
            line => error.followed_by(&format!(
                "\nits last line of output: {}",
                openbone_words::excerpt(&line, 200)
            )),
        };
        Err(with_stderr(error, child))
    }
}

#[cfg(not(windows))]
fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]);
    command
}

#[cfg(windows)]
fn shell(line: &str) -> Command {
    use std::os::windows::process::CommandExt;
    // With /S, cmd drops the outer quotes and leaves those within alone. It does not understand Rust's escaping.
    let mut command = Command::new("cmd");
    command.args(["/D", "/S", "/C"]).raw_arg(format!("\"{line}\""));
    command
}

/// A port in a child process. After it has misbehaved, the next [`Port::load`] starts it anew.
pub struct ProcessPort {
    spec: ProcessSpec,
    info: PortInfo,
    child: Option<Child>,
    case_start: Instant,
    /// The requests that were sent ahead, and whose replies have not been read.
    ahead: VecDeque<String>,
    /// Without it, every case gets the whole timeout.
    patience: Option<Arc<Patience>>,
}

impl ProcessPort {
    /// Starts a port and shakes hands.
    pub fn start(spec: ProcessSpec) -> Result<Self, PortError> {
        Self::start_with(spec, None)
    }

    pub(super) fn start_with(
        spec: ProcessSpec,
        patience: Option<Arc<Patience>>,
    ) -> Result<Self, PortError> {
        let (child, info) = spec.start()?;
        Ok(Self {
            spec,
            info,
            child: Some(child),
            case_start: Instant::now(),
            ahead: VecDeque::new(),
            patience,
        })
    }

    fn begin_case(&mut self) -> Result<(), PortError> {
        self.catch_up();
        if self.child.is_none() {
            self.child = Some(self.spec.start()?.0);
        }
        self.case_start = Instant::now();
        Ok(())
    }

    /// Passes over the replies to the rest of a case that was given up. A port that fails in those is ended.
    fn catch_up(&mut self) {
        let left = mem::take(&mut self.ahead).len();
        let Some(mut child) = self.child.take_if(|_| left > 0) else { return };
        self.case_start = Instant::now();
        match (0..left).all(|_| is_in_good_order(&self.reply(&mut child))) {
            true => self.child = Some(child),
            false => drop(child.abandon()),
        }
    }

    /// Sends a request and reads the reply with `read`, whose error says how the reply breaks the protocol.
    fn exchange<T>(
        &mut self,
        request: &impl Serialize,
        read: impl FnOnce(Fields) -> Result<T, &'static str>,
    ) -> Result<T, PortError> {
        let line = protocol::request_line(request);
        let is_sent = self.ahead.front() == Some(&line);
        match is_sent {
            true => drop(self.ahead.pop_front()),
            false => self.catch_up(),
        }
        let mut child =
            self.child.take().ok_or_else(|| PortError::Failed("the port is not running".into()))?;
        if !is_sent {
            child.send(line);
        }
        let result = self
            .reply(&mut child)
            .and_then(|reply| read(reply).map_err(|why| PortError::Garbled(why.into())));
        if !is_in_good_order(&result) {
            return result.map_err(|error| with_stderr(error, child));
        }
        self.child = Some(child);
        result
    }

    fn reply(&self, child: &mut Child) -> Result<Fields, PortError> {
        loop {
            let line = self.line(child)?;
            if !line.trim_ascii().is_empty() {
                return protocol::read_reply(&line).map_err(PortError::Garbled)?;
            }
        }
    }

    fn line(&self, child: &mut Child) -> Result<Vec<u8>, PortError> {
        let (timeout, asked) = (self.spec.timeout, Instant::now());
        let (left, patience) =
            (timeout.saturating_sub(asked - self.case_start), self.patience.as_deref());
        let wait = patience.map_or(left, |it| it.for_reply(timeout).min(left));
        let line = child.receive(asked, wait);
        match (&line, patience) {
            (Ok(_), Some(patience)) => patience.note_reply(asked.elapsed()),
            (Err(Silence::TimedOut), Some(patience)) => patience.note_hang(),
            _ => {}
        }
        line.map_err(|why| match why {
            Silence::TimedOut if wait < left => PortError::TimedOut(format!(
                "the port timed out: its reply did not come within {:.1} s. It had hung before, so it did not get the whole \
                 {} s, which a rerun of this case gives it",
                wait.as_secs_f64(),
                timeout.as_secs_f64()
            )),
            why => describe(why, "its reply", timeout),
        })
    }

    fn acknowledged(&mut self, request: &impl Serialize) -> Result<(), PortError> {
        self.exchange(request, |reply| match reply.contains_key("sample") {
            true => Err("the port gave a sample that was not asked for; it has to write one line for each request"),
            false => Ok(()),
        })
    }
}

impl Port for ProcessPort {
    fn info(&self) -> &PortInfo {
        &self.info
    }

    fn is_running(&self) -> bool {
        self.child.is_some()
    }

    fn load(&mut self, load: &Load<'_>) -> Result<(), PortError> {
        self.begin_case()?;
        self.acknowledged(&Request::load(load))
    }

    fn foresee(&mut self, steps: &[Step]) {
        self.catch_up();
        if let Some(child) = self.child.as_ref().filter(|_| self.info.pipelining) {
            self.ahead.extend(steps.iter().map(|step| protocol::request_line(&step.call)));
            child.send(self.ahead.make_contiguous().concat());
        }
    }

    fn call(&mut self, call: &Call) -> Result<(), PortError> {
        self.acknowledged(call)
    }

    fn sample(&mut self) -> Result<Sample, PortError> {
        self.exchange(&Call::Sample, |mut reply| {
            if reply.contains_key("bones") && !reply.contains_key("sample") {
                return Err(r#"the port's reply is a bare sample; wrap it as {"sample":…}"#);
            }
            let sample = reply.swap_remove("sample").filter(|it| matches!(it, Json::Object(_)));
            sample.map(Sample::from).ok_or("the port's reply has no object `sample`; it has to write one line for each request")
        })
    }

    fn bench(&mut self, dt: f64, frames: usize) -> Result<Duration, PortError> {
        self.case_start = Instant::now();
        self.exchange(&Request::Bench { dt, frames }, |reply| {
            let nanoseconds = reply.get("nanoseconds").and_then(|it| it.to_value().as_f64());
            let time = nanoseconds
                .and_then(|nanoseconds| Duration::try_from_secs_f64(nanoseconds / 1e9).ok());
            time.ok_or("the port's reply has no number `nanoseconds`")
        })
    }

    fn vector(&mut self, name: &str, input: &[Value]) -> Result<Value, PortError> {
        self.begin_case()?;
        let request = Request::Vector { name: name.to_owned(), input: input.to_vec() };
        self.exchange(&request, |reply| {
            reply.get("out").map(Json::to_value).ok_or("the port's reply has no `out`")
        })
    }
}

/// Whether a port that answers so can go on.
fn is_in_good_order<T>(reply: &Result<T, PortError>) -> bool {
    matches!(reply, Ok(_) | Err(PortError::Refused(_) | PortError::Unsupported(_)))
}

fn describe(silence: Silence, awaited: &str, timeout: Duration) -> PortError {
    match silence {
        Silence::Ended(Some(status)) => {
            PortError::Crashed(format!("the port exited before {awaited} ({status})"))
        }
        Silence::Ended(None) => {
            PortError::Crashed(format!("the port closed its output before {awaited}"))
        }
        Silence::TimedOut => PortError::TimedOut(format!(
            "the port timed out: {awaited} did not come within {} s (does it flush after each line?)",
            timeout.as_secs_f64()
        )),
        Silence::TooLong => PortError::Garbled(format!(
            "the port wrote an endless line (over {} MB)",
            MAX_LINE >> 20
        )),
    }
}

fn with_stderr(error: PortError, child: Child) -> PortError {
    match child.abandon().as_slice() {
        [] => error,
        lines => {
            error.followed_by(&format!("\nthe end of its stderr:\n  | {}", lines.join("\n  | ")))
        }
    }
}
