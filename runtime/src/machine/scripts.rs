//! Loading a machine's scripts and calling their hooks.

use super::Run;
use crate::ids::ScriptId;
use crate::rig::machine::{Script, StateMachine};
use crate::{DefaultScripts, Error, Report, ScriptApi, ScriptError, ScriptErrorKind, ScriptHost};

/// A loaded script.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Handle(usize);

/// A [`ScriptHost`] without its types, so that the state machine is compiled once for all hosts.
pub(crate) trait Engine {
    fn begin_step(&mut self);

    /// None if this engine runs no scripts.
    fn load(
        &mut self,
        script: &Script,
        api: &mut dyn ScriptApi,
    ) -> Option<Result<Handle, ScriptError>>;

    /// Calls a function if the script has it, and only then asks for the JSON of its arguments.
    fn call(
        &mut self,
        script: Handle,
        function: &str,
        args: &dyn Fn() -> String,
        api: &mut dyn ScriptApi,
    ) -> Result<(), ScriptError>;

    fn unload(&mut self, script: Handle);

    fn unload_all(&mut self);
}

/// A host with the scripts that it has loaded.
pub(crate) struct Scripts<H: ScriptHost> {
    // Before the host, so that they are dropped first.
    loaded: Vec<Option<H::Script>>,
    host: H,
    mode: Mode,
    /// Whether the running machine came from a state that went without scripts, and so goes on without.
    is_paused: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Run,
    /// The host chose to go without.
    Skip,
    /// The host did not choose to, but there is no engine.
    Refuse,
    /// They were running in the instance that this is a clone of.
    Lost,
}

impl Scripts<DefaultScripts> {
    /// Scripts run if they can and are `wanted`.
    pub fn by_default(wanted: bool) -> Self {
        let mode = match (wanted, DefaultScripts::ENABLED) {
            (true, true) => Mode::Run,
            (true, false) => Mode::Refuse,
            (false, _) => Mode::Skip,
        };
        Self { mode, ..Self::new(DefaultScripts::default()) }
    }
}

impl<H: ScriptHost> Scripts<H> {
    pub fn new(host: H) -> Self {
        let mode = if H::ENABLED { Mode::Run } else { Mode::Skip };
        Self { loaded: Vec::new(), host, mode, is_paused: false }
    }

    /// The scripts of a clone.
    pub fn fork(&self, host: H) -> Self {
        let mut fork = Self::new(host);
        fork.fork_from(self);
        fork
    }

    pub fn fork_from(&mut self, source: &Self) {
        self.loaded.clear();
        self.mode = if source.are_running() { Mode::Lost } else { source.mode };
        self.is_paused = source.is_paused;
    }

    /// Whether the state machine counts on scripts, which a copy of its state lacks.
    pub fn are_running(&self) -> bool {
        self.mode == Mode::Lost || self.loaded.iter().any(Option::is_some)
    }

    /// Whether the host chose to go without scripts in every machine.
    pub fn are_unwanted(&self) -> bool {
        self.mode == Mode::Skip
    }

    /// Whether the running machine goes without its scripts.
    pub fn are_skipped(&self) -> bool {
        self.are_unwanted() || self.is_paused
    }

    /// Loads no script until the running machine is left.
    pub fn pause(&mut self) {
        self.is_paused = true;
    }

    /// Fails for a machine that would play wrongly for want of an engine.
    pub fn admit(&self, machine: &StateMachine) -> Result<(), Error> {
        if self.mode == Mode::Refuse && machine.has_scripts() {
            Err(Error::NeedsScripts)
        } else {
            Ok(())
        }
    }

    /// Fails while the running machine lacks scripts that it had.
    pub fn check_whole(&self) -> Result<(), Error> {
        if self.mode == Mode::Lost { Err(Error::ScriptsNotCloned) } else { Ok(()) }
    }
}

impl<H: ScriptHost> Engine for Scripts<H> {
    fn begin_step(&mut self) {
        self.host.begin_step();
    }

    fn load(
        &mut self,
        script: &Script,
        api: &mut dyn ScriptApi,
    ) -> Option<Result<Handle, ScriptError>> {
        (self.mode == Mode::Run && !self.is_paused).then(|| {
            let script = self.host.load(&script.name, &script.code, api)?;
            let place = self.loaded.iter().position(Option::is_none).unwrap_or_else(|| {
                self.loaded.push(None);
                self.loaded.len() - 1
            });
            self.loaded[place] = Some(script);
            Ok(Handle(place))
        })
    }

    fn call(
        &mut self,
        script: Handle,
        function: &str,
        args: &dyn Fn() -> String,
        api: &mut dyn ScriptApi,
    ) -> Result<(), ScriptError> {
        if let Some(script) = &mut self.loaded[script.0]
            && self.host.has(script, function, api)?
        {
            rule!("script.hooks");
            rule!("script.hooks", if function == "onStart");
            rule!("script.hooks", if function == "onUpdate");
            rule!("script.hooks", if function == "onPointer");
            rule!("script.on-event", if function == "onEvent");
            self.host.call(script, function, &args(), api)?;
        }
        Ok(())
    }

    fn unload(&mut self, script: Handle) {
        self.loaded[script.0] = None;
    }

    fn unload_all(&mut self) {
        self.loaded.clear();
        self.is_paused = false;
        if self.mode == Mode::Lost {
            self.mode = Mode::Run;
        }
    }
}

impl Run<'_> {
    fn report<T>(&mut self, result: Result<T, ScriptError>) -> Option<T> {
        rule!("script.errors", if result.is_err());
        let report = |error: ScriptError| {
            self.outbox
                .reports
                .push(Report::Error { message: error.to_string(), kind: error.kind });
            if error.kind == ScriptErrorKind::Deadline {
                self.machine.timeout.get_or_insert(error);
            }
        };
        result.map_err(report).ok()
    }

    /// Runs a script's top level in a sandbox of its own.
    pub(super) fn load_script(
        &mut self,
        engine: &mut dyn Engine,
        script: ScriptId,
    ) -> Option<Handle> {
        rule!("script.scope");
        let loaded = engine.load(&self.rig.scripts[script], self)?;
        rule!("script.errors", if loaded.is_err());
        rule!("script.scope", if self.rig.scripts.len() > 1);
        self.report(loaded)
    }

    /// The one sandbox of a script that the machine and its listeners use. One that fails to load is tried again.
    pub(super) fn shared_script(
        &mut self,
        engine: &mut dyn Engine,
        script: ScriptId,
    ) -> Option<Handle> {
        if let Some(&handle) = self.machine.loaded.get(&script) {
            rule!("script.scope");
            return Some(handle);
        }
        let handle = self.load_script(engine, script)?;
        self.machine.loaded.set(script, Some(handle));
        Some(handle)
    }

    /// Calls a function without arguments, if the script has it.
    pub(super) fn call_script(&mut self, engine: &mut dyn Engine, script: Handle, function: &str) {
        let result = engine.call(script, function, &|| "[]".to_owned(), self);
        self.report(result);
    }

    fn call_hook(
        &mut self,
        engine: &mut dyn Engine,
        script: Handle,
        hook: &str,
        argument: &impl Fn() -> String,
    ) {
        let result = engine.call(script, hook, &|| format!("[{}]", argument()), self);
        self.report(result);
    }

    pub(super) fn call_machine_scripts(
        &mut self,
        engine: &mut dyn Engine,
        hook: &str,
        argument: impl Fn() -> String,
    ) {
        for index in 0..self.machine.scripts.len() {
            self.call_hook(engine, self.machine.scripts[index], hook, &argument);
        }
    }

    /// The machine's scripts, then those of each layer's state.
    pub(super) fn call_all_scripts(
        &mut self,
        engine: &mut dyn Engine,
        hook: &str,
        argument: impl Fn() -> String,
    ) {
        self.call_machine_scripts(engine, hook, &argument);
        for layer in 0..self.machine.layers.len() {
            for index in 0..self.machine.layers[layer].scripts.len() {
                self.call_hook(engine, self.machine.layers[layer].scripts[index], hook, &argument);
            }
        }
    }
}
