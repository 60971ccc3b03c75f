//! The rules of the sandbox, which are the same for the native engine and the web player's.
//!
//! Three things count a script's work. The [`Engine`] counts jumps, calls and allocations. The [`prelude()`] charges
//! for built-ins. The `instrument` module rewrites the script to charge for operators. This module sets the budgets.

mod engine;
mod instrument;
mod limits;
mod mail;
mod prelude;
mod services;
mod step;

use foldhash::HashMap;

pub use self::engine::{Engine, Failure, Heap, Job, Outcome};
pub use self::instrument::Features;
use self::instrument::{Refusal, instrument, is_module};
pub use self::limits::{Budget, ScriptLimits};
pub use self::mail::Mailbox;
use self::mail::Names;
pub use self::prelude::prelude;
pub use self::services::Services;
use self::step::StepUsage;
use super::{ScriptApi, ScriptError, ScriptHost};
use crate::ScriptErrorKind;

/// What a step is charged for entering a script, for starting a realm, and for each byte that is compiled.
const ENTRY_UNITS: u64 = 200;
const REALM_UNITS: u64 = 100_000;
const BYTE_UNITS: u64 = 16;

/// A [`ScriptHost`] on any [`Engine`].
#[derive(Clone, Debug, Default)]
pub struct Sandbox<E> {
    engine: E,
    limits: ScriptLimits,
    /// None before the first step, where a host that is used by itself stays.
    step: Option<StepUsage>,
}

/// A script that a [`Sandbox`] has loaded.
pub struct Script<R> {
    name: Box<str>,
    realm: R,
    features: Features,
    names: Names,
    /// Why it is not entered again.
    stopped: Option<String>,
    functions: HashMap<Box<str>, Function>,
}

#[derive(Default)]
struct Function {
    /// The first answer to `has` stands, whatever the script defines later.
    exists: Option<bool>,
    /// How many calls in a row have used up their budget, heap or stack. It wraps around, which gives the function a full one again.
    overruns: u8,
}

impl Function {
    /// A function that never ends would otherwise take its whole budget out of every frame.
    fn share_of(&self, budget: Budget) -> Budget {
        match budget {
            Budget::Checks(checks) => {
                Budget::Checks(checks.div_ceil(1 << (2 * self.overruns.min(4))))
            }
            Budget::Time(_) => budget,
        }
    }
}

/// A job's failure, and that in words.
type Stop = (Failure, String);

impl<E: Engine> Sandbox<E> {
    /// A host with these limits.
    pub fn new(engine: E, limits: ScriptLimits) -> Self {
        Self { engine, limits, step: None }
    }

    /// The limits.
    pub fn limits(&self) -> &ScriptLimits {
        &self.limits
    }

    /// Compiles `code` as loading would, and runs none of it.
    pub fn check_syntax(&mut self, code: &str) -> Result<(), ScriptError> {
        self.prepare("", code).map(drop).map_err(|(_, cause)| ScriptError::new(cause))
    }

    fn stop(&self, failure: Failure, budget: (&str, Budget)) -> Stop {
        let cause = failure.describe(&self.limits, budget);
        (failure, cause)
    }

    fn check_step(&self) -> Result<(), Stop> {
        let checked = self.step.map_or(Ok(()), |step| step.check(&self.limits));
        checked.map_err(|failure| self.stop(failure, ("step", self.limits.step)))
    }

    fn charge_step(&mut self, time: std::time::Duration, units: u64) {
        if let Some(step) = &mut self.step {
            step.add(time, units);
        }
    }

    /// A realm for `code`, and what to run in it.
    fn prepare(&mut self, name: &str, code: &str) -> Result<(Script<E::Realm>, String), Stop> {
        let load = ("load", self.limits.load);
        let refused = |refusal: Refusal| (Failure::Budget, refusal.to_string());
        self.check_step()?;
        let compiling = code.len() as u64 * BYTE_UNITS;
        if compiling > load.1.units() {
            return Err(self.stop(Failure::Budget, load));
        }
        self.charge_step(Default::default(), REALM_UNITS + compiling);
        let instrumented = match instrument(code, Features::default()) {
            Err(refusal @ (Refusal::Depth(_) | Refusal::LongBigInt(_))) => {
                return Err(refused(refusal));
            }
            other => other,
        };
        let more = instrumented.as_ref().map_or(0, |it| it.units);
        if compiling + more > load.1.units() {
            return Err(self.stop(Failure::Budget, load));
        }
        self.charge_step(Default::default(), more);
        let features = instrumented.as_ref().map(|it| it.features).unwrap_or_default();
        let realm = self.engine.start(&self.limits, code, features);
        let mut script = Script {
            name: name.into(),
            realm: realm.map_err(|failure| self.stop(failure, load))?,
            features,
            names: Names::default(),
            stopped: None,
            functions: HashMap::default(),
        };
        // The engine judges the code as it was written, since rewriting can make sense of a mistake.
        let job = Job::Compile { code, is_module: is_module(code) };
        self.enter(&mut script, job, load, load.1, None)?;
        if features.direct_eval {
            let job = Job::Load { code: "const eval = true.__takeEval()", is_module: false };
            self.enter(&mut script, job, load, load.1, None)?;
        }
        Ok((script, instrumented.map_err(refused)?.code))
    }

    /// Does a job within its `share` of a budget.
    fn enter(
        &mut self,
        script: &mut Script<E::Realm>,
        job: Job<'_>,
        budget: (&str, Budget),
        share: Budget,
        api: Option<&mut dyn ScriptApi>,
    ) -> Result<bool, Stop> {
        self.charge_step(Default::default(), ENTRY_UNITS);
        if let Some(cause) = &script.stopped {
            return Err((Failure::Budget, cause.clone()));
        }
        let mut services = Services {
            api: api.map(|api| api as &mut dyn ScriptApi),
            features: script.features,
            names: &mut script.names,
            stopped: None,
        };
        let Outcome { result, units, time } =
            self.engine.run(&mut script.realm, job, share, &mut services);
        self.charge_step(time, units.min(share.units()));
        script.stopped = services.stopped;
        result.map_err(|failure| {
            let (failure, cause) = self.stop(failure, budget);
            if failure == Failure::Deadline {
                script.stopped = Some(cause.clone());
            }
            (failure, script.stopped.clone().unwrap_or(cause))
        })
    }

    /// Whether the step has room for a function, and this is the name of one. Only such a name is spliced into code.
    fn admit(&mut self, function: &str) -> Result<bool, Stop> {
        let is_part = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '$';
        if !function.starts_with(|c: char| !c.is_ascii_digit()) || !function.chars().all(is_part) {
            return Ok(false);
        }
        let Err(stop) = self.check_step() else { return Ok(true) };
        let was_reported =
            self.step.as_mut().map(|step| std::mem::replace(&mut step.is_reported, true));
        if was_reported == Some(true) { Ok(false) } else { Err(stop) }
    }
}

impl<E: Engine> ScriptHost for Sandbox<E> {
    type Script = Script<E::Realm>;

    fn begin_step(&mut self) {
        self.step = Some(StepUsage::default());
    }

    fn load(
        &mut self,
        name: &str,
        code: &str,
        api: &mut dyn ScriptApi,
    ) -> Result<Self::Script, ScriptError> {
        let load = ("load", self.limits.load);
        let loaded = self.prepare(name, code).and_then(|(mut script, instrumented)| {
            let job = Job::Load { code: &instrumented, is_module: is_module(code) };
            self.enter(&mut script, job, load, load.1, Some(api)).map(|_| script)
        });
        loaded.map_err(|stop| error(format_args!("{name:?}"), stop))
    }

    fn has(
        &mut self,
        script: &mut Self::Script,
        function: &str,
        api: &mut dyn ScriptApi,
    ) -> Result<bool, ScriptError> {
        if let Some(exists) = script.functions.get(function).and_then(|known| known.exists) {
            return Ok(exists);
        }
        if !self.admit(function).map_err(|stop| script.error(function, stop))? {
            return Ok(false);
        }
        let load = ("load", self.limits.load);
        let exists = self.enter(script, Job::Find { name: function }, load, load.1, Some(api));
        let exists = exists.map_err(|stop| script.error(function, stop))?;
        script.functions.entry(function.into()).or_default().exists = Some(exists);
        Ok(exists)
    }

    fn call(
        &mut self,
        script: &mut Self::Script,
        function: &str,
        args_json: &str,
        api: &mut dyn ScriptApi,
    ) -> Result<(), ScriptError> {
        if !self.admit(function).map_err(|stop| script.error(function, stop))? {
            return Ok(());
        }
        let call = self.limits.call;
        let share = script.functions.get(function).map_or(call, |known| known.share_of(call));
        let job = Job::Call { name: function, args: args_json };
        let result = self.enter(script, job, ("call", call), share, Some(api));
        if result.as_ref().is_err_and(|(failure, _)| failure.is_overrun()) {
            let known = script.functions.entry(function.into()).or_default();
            known.overruns = known.overruns.wrapping_add(1);
        } else if let Some(known) = script.functions.get_mut(function) {
            known.overruns = 0;
        }
        result.map(drop).map_err(|stop| script.error(function, stop))
    }
}

impl<R> Script<R> {
    /// The name that it was loaded under.
    pub fn name(&self) -> &str {
        &self.name
    }

    fn error(&self, function: &str, stop: Stop) -> ScriptError {
        error(format_args!("{:?}, function {function}", self.name), stop)
    }
}

fn error(place: std::fmt::Arguments<'_>, (failure, cause): Stop) -> ScriptError {
    let message = format!("script {place}: {cause}");
    let kind = match failure {
        Failure::Threw { full: None, .. } | Failure::Promise => ScriptErrorKind::Threw,
        Failure::Threw { .. } | Failure::Full { .. } => ScriptErrorKind::Memory,
        Failure::Budget => ScriptErrorKind::Budget,
        Failure::Deadline => ScriptErrorKind::Deadline,
        Failure::Broken { .. } => ScriptErrorKind::Engine,
    };
    ScriptError { message, kind }
}
