//! The sandbox: one QuickJS runtime for each script.

mod engine;
mod globals;
mod guards;
mod limits;
mod meter;
mod musl;
mod step;

use std::cell::Cell;
use std::fmt;
use std::rc::Rc;
use std::time::Instant;

use foldhash::HashMap;
use rquickjs::promise::PromiseState;
use rquickjs::{Coerced, Ctx, Function, Persistent, Value, qjs};

use self::engine::{Engine, eval};
pub use self::limits::{Budget, ScriptLimits};
use self::meter::{Meter, Phase};
use self::step::{CHECKS_PER_ENGINE, StepUsage};
use super::{ScriptApi, ScriptError, ScriptHost};
use crate::js;

/// The file name that a script's own code has in a stack trace.
const FILE: &std::ffi::CStr = c"<script>";

/// Runs scripts in a QuickJS sandbox, where they reach nothing but `ob`.
///
/// Each script has its own heap and globals. A clone of the host shares its
/// [`total_heap_bytes`](ScriptLimits::total_heap_bytes).
#[derive(Clone, Debug, Default)]
pub struct QuickJs {
    limits: ScriptLimits,
    total_heap: Rc<Cell<usize>>,
    /// None before the first step, where a host that is used by itself stays.
    step: Option<StepUsage>,
}

/// A script that [`QuickJs`] has loaded.
pub struct QuickJsScript {
    name: Box<str>,
    /// The first answer to `has` stands, whatever the script defines later.
    known: HashMap<Box<str>, bool>,
    /// For each function, one that calls it. They belong to the engine, so they come before it and are
    /// dropped first.
    callers: HashMap<Box<str>, Persistent<Function<'static>>>,
    engine: Engine,
}

impl QuickJs {
    /// A host with these limits.
    pub fn new(limits: ScriptLimits) -> Self {
        Self { limits, total_heap: Rc::default(), step: None }
    }

    /// Compiles `code` as loading would, and runs none of it.
    ///
    /// ```
    /// use openbone_runtime::QuickJs;
    ///
    /// assert!(QuickJs::check_syntax("function onStart() { ob.fire('go') }").is_ok());
    /// let error = QuickJs::check_syntax("let a;\nlet 1;").unwrap_err();
    /// assert!(error.to_string().starts_with("line 2: SyntaxError"));
    /// ```
    pub fn check_syntax(code: &str) -> Result<(), ScriptError> {
        struct Unreachable;
        impl ScriptApi for Unreachable {
            fn call(&mut self, _: &str, _: &str) -> Result<Option<String>, ScriptError> {
                Ok(None)
            }
        }
        let engine =
            Self::new(ScriptLimits::deterministic()).new_engine().map_err(ScriptError::new)?;
        let flags = eval_type(code) | qjs::JS_EVAL_FLAG_COMPILE_ONLY;
        run(&engine, Phase::Load, &mut Unreachable, |ctx| eval(ctx, code, FILE, flags).map(drop))
            .map_err(ScriptError::new)
    }

    fn admit(&mut self) -> Result<bool, String> {
        self.step.as_mut().map_or(Ok(true), |step| step.admit(&self.limits))
    }

    /// Charges the step with what a script has done `since`.
    fn charge(&mut self, since: Instant, engine: &Engine, more_checks: u64) {
        let checks = engine.meter().take_checks() + more_checks;
        if let Some(step) = &mut self.step {
            step.add(since.elapsed(), checks);
        }
    }

    fn new_engine(&self) -> Result<Engine, String> {
        let max = self.limits.total_heap_bytes;
        if self.total_heap.get() >= max {
            return Err(format!("over the `total_heap_bytes` limit of {max}"));
        }
        let engine = Engine::new(Meter::new(self.limits, Rc::clone(&self.total_heap)));
        let ready = engine.and_then(|engine| {
            engine.set_up(|ctx| globals::install(&engine, ctx)).map(|()| engine)
        });
        ready.map_err(|error| format!("QuickJS failed to start: {error}"))
    }
}

impl ScriptHost for QuickJs {
    type Script = QuickJsScript;

    fn begin_step(&mut self) {
        self.step = Some(StepUsage::default());
    }

    fn load(
        &mut self,
        name: &str,
        code: &str,
        api: &mut dyn ScriptApi,
    ) -> Result<QuickJsScript, ScriptError> {
        let failure = |cause| ScriptError::new(format!("script {name:?}: {cause}"));
        // A script that fails to load is always an error, even if the step's refusal has been reported.
        self.admit().map_err(failure)?;
        self.step.map_or(Ok(()), |step| step.check(&self.limits)).map_err(failure)?;
        let started = Instant::now();
        let engine = self.new_engine().map_err(failure)?;
        let result = run(&engine, Phase::Load, api, |ctx| run_top_level(ctx, code));
        self.charge(started, &engine, CHECKS_PER_ENGINE);
        result.map_err(failure)?;
        Ok(QuickJsScript {
            name: name.into(),
            known: HashMap::default(),
            callers: HashMap::default(),
            engine,
        })
    }

    fn has(
        &mut self,
        script: &mut QuickJsScript,
        function: &str,
        api: &mut dyn ScriptApi,
    ) -> Result<bool, ScriptError> {
        if let Some(&known) = script.known.get(function) {
            return Ok(known);
        }
        // Only code can see a top-level `const` or `let`.
        let probe = |ctx: &Ctx<'_>| {
            eval_snippet(ctx, &format!("typeof {function} === 'function'"))?.get::<bool>()
        };
        if !is_identifier(function)
            || !self.admit().map_err(|cause| script.failure(function, &cause))?
        {
            return Ok(false);
        }
        let started = Instant::now();
        let found = run(&script.engine, Phase::Load, api, probe);
        self.charge(started, &script.engine, 0);
        let found = found.map_err(|cause| script.failure(function, &cause))?;
        script.known.insert(function.into(), found);
        Ok(found)
    }

    fn call(
        &mut self,
        script: &mut QuickJsScript,
        function: &str,
        args_json: &str,
        api: &mut dyn ScriptApi,
    ) -> Result<(), ScriptError> {
        if !is_identifier(function)
            || !self.admit().map_err(|cause| script.failure(function, &cause))?
        {
            return Ok(());
        }
        let started = Instant::now();
        let callers = &mut script.callers;
        let result = run(&script.engine, Phase::Call, api, |ctx| {
            if !callers.contains_key(function) {
                // It looks the name up on every call, since a script may assign another function to it.
                let caller =
                    eval_snippet(ctx, &format!("__args => {function}(...JSON.parse(__args))"))?;
                callers
                    .insert(function.into(), Persistent::save(ctx, caller.get::<Function<'_>>()?));
            }
            discard(callers[function].clone().restore(ctx)?.call((args_json,))?)
        });
        self.charge(started, &script.engine, 0);
        result.map_err(|cause| script.failure(function, &cause))
    }
}

impl QuickJsScript {
    fn failure(&self, function: &str, cause: &str) -> ScriptError {
        ScriptError::new(format!("script {:?}, function {function}: {cause}", self.name))
    }
}

impl fmt::Debug for QuickJsScript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QuickJsScript").field("name", &self.name).finish_non_exhaustive()
    }
}

/// Enters a script, and puts into words what went wrong.
fn run<R>(
    engine: &Engine,
    phase: Phase,
    api: &mut dyn ScriptApi,
    work: impl FnOnce(&Ctx<'_>) -> rquickjs::Result<R>,
) -> Result<R, String> {
    let meter = engine.meter();
    meter.may_start()?;
    engine.enter(phase, api, |ctx| {
        // Describing what was thrown can run the script's code too, so it happens within the budget.
        let result = work(ctx).map_err(|error| {
            let thrown = ctx.catch();
            let cause =
                if error.is_exception() { describe(&thrown, meter) } else { error.to_string() };
            ctx.catch();
            cause
        });
        // This holds even if the script has managed to return.
        meter.spent_budget().map_or(result, Err)
    })
}

fn describe(thrown: &Value<'_>, meter: &Meter) -> String {
    /// A script can throw a string as long as its heap.
    const MAX_CHARS: usize = 1_000;
    let text = |value: &Value<'_>| {
        value.get::<Coerced<rquickjs::String<'_>>>().ok()?.to_string_lossy().ok()
    };
    let message = text(thrown);
    let stack =
        thrown.as_object().and_then(|error| text(&error.get("stack").ok()?)).unwrap_or_default();
    let line = stack
        .split_once("<script>:")
        .and_then(|(_, place)| place.split(':').next()?.parse::<u32>().ok());

    let cause = match (message.as_deref(), meter.full_heap()) {
        // With a full heap, the engine may have no room even for the error.
        (None | Some("null" | "InternalError: out of memory"), Some(limit)) => limit,
        (Some("RangeError: Maximum call stack size exceeded"), _) => {
            format!("over the `stack_bytes` limit of {}", meter.limits.stack_bytes)
        }
        (Some(message), _) => message.chars().take(MAX_CHARS).collect(),
        (None, None) => "threw a value that cannot be shown as text".to_owned(),
    };
    line.map_or_else(|| cause.clone(), |line| format!("line {line}: {cause}"))
}

fn run_top_level(ctx: &Ctx<'_>, code: &str) -> rquickjs::Result<()> {
    let eval_type = eval_type(code);
    let value = eval(ctx, code, FILE, eval_type)?;
    match value.as_promise() {
        Some(module)
            if eval_type == qjs::JS_EVAL_TYPE_MODULE && module.state() != PromiseState::Pending =>
        {
            module.result().unwrap_or(Ok(()))
        }
        _ => discard(value),
    }
}

/// Drops what a script returned, with the effects that the reference's reading of it has.
fn discard(value: Value<'_>) -> rquickjs::Result<()> {
    let ctx = value.ctx().clone();
    if value.is_promise() {
        let cause = "returned a promise, but nothing after an `await` or in a `then` ever runs";
        return Err(ctx.throw(rquickjs::String::from_str(ctx.clone(), cause)?.into_value()));
    }
    if value.is_object() && ctx.json_stringify(value).is_err() {
        ctx.catch();
    }
    Ok(())
}

fn eval_snippet<'js>(ctx: &Ctx<'js>, code: &str) -> rquickjs::Result<Value<'js>> {
    eval(ctx, code, c"<host>", qjs::JS_EVAL_TYPE_GLOBAL)
}

/// As in the reference, code that opens with an `import` or `export` declaration is a module. It loads,
/// but its functions are its own, so none is ever called.
fn eval_type(code: &str) -> u32 {
    let code = skip_comments(code);
    let (word, rest) = code.split_at(code.find(|c| !is_identifier_part(c)).unwrap_or(code.len()));
    let is_module =
        word == "export" || (word == "import" && !skip_comments(rest).starts_with(['.', '(']));
    if is_module { qjs::JS_EVAL_TYPE_MODULE } else { qjs::JS_EVAL_TYPE_GLOBAL }
}

fn skip_comments(mut code: &str) -> &str {
    loop {
        code = js::trim(code);
        let end = match code.get(..2) {
            Some("//" | "#!") => "\n",
            Some("/*") => "*/",
            _ => return code,
        };
        code = code[2..].split_once(end).map_or("", |(_, rest)| rest);
    }
}

/// Only such a name is ever spliced into code.
fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_identifier_part)
}

fn is_identifier_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$'
}
