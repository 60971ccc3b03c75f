//! The options that choose a port, for every command that drives one.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use openbone_harness::port::{Port, PortSpec, ProcessSpec};

use crate::io;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Port")]
pub struct PortArgs {
    /// Use the port that this shell command starts, instead of the built-in runtime
    #[arg(long, value_name = "COMMAND", group = "subject")]
    port: Vec<String>,

    /// Use the TypeScript reference, from the folder in which its npm packages are installed
    #[arg(long, value_name = "DIR", group = "subject")]
    reference: Option<PathBuf>,

    /// How long the port may take for one case
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,

    /// How long the port may take to start [default: four times --timeout, and at least 15]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    start_timeout: Option<Duration>,
}

impl PortArgs {
    /// How to get the port that the options name.
    pub fn spec(&self) -> Result<PortSpec> {
        if let Some(folder) = &self.reference {
            return Ok(self.process(ProcessSpec::reference(folder)?));
        }
        let Some(command) = self.port.first() else { return Ok(PortSpec::Builtin) };
        ensure!(self.port.len() == 1, "only `obone check` takes more than one --port");
        ensure!(!command.trim().is_empty(), "--port needs a command");
        let mut spec = ProcessSpec::shell(command);
        spec.env.extend(path_with_obone().map(|path| ("PATH".into(), path)));
        Ok(self.process(spec))
    }

    /// The options of each port alone. Where there are several, each has a name.
    pub fn each(&self) -> Result<Vec<(Option<String>, Self)>> {
        if self.port.len() < 2 {
            return Ok(vec![(None, self.clone())]);
        }
        let mut ports: Vec<(Option<String>, Self)> = Vec::new();
        for (given, number) in self.port.iter().zip(1..) {
            let named = given.split_once('=').filter(|(name, _)| is_name(name));
            let name = Some(named.map_or(format!("port-{number}"), |(name, _)| name.to_owned()));
            ensure!(
                ports.iter().all(|(other, _)| *other != name),
                "--port {given}: another port has that name"
            );
            let command = named.map_or(given.as_str(), |(_, command)| command);
            ports.push((name, Self { port: vec![command.to_owned()], ..self.clone() }));
        }
        Ok(ports)
    }

    /// Whether the port is the TypeScript reference.
    pub fn is_reference(&self) -> bool {
        self.reference.is_some()
    }

    /// Starts the port.
    pub fn open(&self) -> Result<Box<dyn Port>> {
        Ok(self.spec()?.open()?)
    }

    /// The words that name the same port in another command.
    pub fn words(&self) -> Vec<String> {
        let port = self.port.iter().map(|command| ["--port".to_owned(), command.clone()]);
        let reference = self
            .reference
            .iter()
            .map(|folder| ["--reference".to_owned(), folder.display().to_string()]);
        let mut words: Vec<String> = port.chain(reference).flatten().collect();
        if !words.is_empty() && self.timeout != ProcessSpec::TIMEOUT {
            words.extend(["--timeout".to_owned(), self.timeout.as_secs_f64().to_string()]);
        }
        if let Some(timeout) = self.start_timeout.filter(|_| !words.is_empty()) {
            words.extend(["--start-timeout".to_owned(), timeout.as_secs_f64().to_string()]);
        }
        words
    }

    fn process(&self, mut spec: ProcessSpec) -> PortSpec {
        io::clean_up_on_interrupt();
        spec.timeout = self.timeout;
        spec.start_timeout = self
            .start_timeout
            .unwrap_or(self.timeout.saturating_mul(4).max(Duration::from_secs(15)));
        PortSpec::Process(spec)
    }
}

/// Whether the word before a `=` is a port's name, and not a part of its command. `JAVA_HOME=… java` sets a variable.
fn is_name(word: &str) -> bool {
    let is_variable =
        word.len() > 1 && word.chars().all(|it| matches!(it, 'A'..='Z' | '0'..='9' | '_'));
    !word.is_empty()
        && !is_variable
        && word.chars().all(|it| it.is_alphanumeric() || "+#._-".contains(it))
}

/// The search path with this program's folder last, so that `--port "obone serve"` works before it is installed.
fn path_with_obone() -> Option<OsString> {
    let folder = env::current_exe().ok()?.parent()?.to_owned();
    env::join_paths(env::split_paths(&env::var_os("PATH")?).chain([folder])).ok()
}

/// Parses a positive number of seconds.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or("expected a positive number of seconds, such as 2.5")
}
