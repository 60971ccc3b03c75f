//! The sandbox's jobs, in QuickJS-ng.

use std::ffi::CStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rquickjs::promise::PromiseState;
use rquickjs::{Coerced, Ctx, Function, Object, Value, qjs};

use super::ffi::{self, Callers, Machine, eval};
use super::math;
use super::meter::Meter;
use crate::script::sandbox::{
    Budget, Engine, Failure, Features, Heap, Job, Outcome, ScriptLimits, Services,
};

/// The file name that a script's own code has in a stack trace.
const FILE: &CStr = c"<script>";

#[derive(Clone, Debug, Default)]
pub(super) struct Native {
    total_heap: Arc<AtomicUsize>,
}

pub(super) type Realm = Machine;

impl Engine for Native {
    type Realm = Realm;

    fn start(
        &mut self,
        limits: &ScriptLimits,
        code: &str,
        features: Features,
    ) -> Result<Realm, Failure> {
        if self.total_heap.load(Ordering::Relaxed) >= limits.total_heap_bytes {
            return Err(Failure::Full { heap: Heap::Total });
        }
        let meter = Meter::new(*limits, Arc::clone(&self.total_heap));
        let started = Machine::new(meter, |ctx, host: Object<'_>| {
            math::replace_functions(&ctx.globals().get("Math")?)?;
            host.set("code", code)?;
            host.set("heapBytes", limits.heap_bytes as f64)?;
            host.set("bigInts", features.big_ints)?;
            host.set("directEval", features.direct_eval)?;
            ffi::prelude(ctx)?.call((host,))
        });
        started.map_err(|text| Failure::Broken { text })
    }

    fn run(
        &mut self,
        realm: &mut Realm,
        job: Job<'_>,
        budget: Budget,
        services: &mut Services<'_>,
    ) -> Outcome {
        realm.enter(budget, services, |ctx, callers, meter| {
            // Describing what was thrown can run the script's code too, so it happens within the budget.
            perform(ctx, callers, job).unwrap_or_else(|error| {
                let thrown = ctx.catch();
                let failure = match error {
                    rquickjs::Error::Exception => describe(&thrown, meter),
                    other => Failure::Broken { text: other.to_string() },
                };
                ctx.catch();
                Err(failure)
            })
        })
    }
}

fn perform(
    ctx: &Ctx<'_>,
    callers: &mut Callers,
    job: Job<'_>,
) -> rquickjs::Result<Result<bool, Failure>> {
    let kind =
        |is_module| if is_module { qjs::JS_EVAL_TYPE_MODULE } else { qjs::JS_EVAL_TYPE_GLOBAL };
    let snippet = |code: &str| eval(ctx, code, c"<host>", qjs::JS_EVAL_TYPE_GLOBAL);
    match job {
        Job::Compile { code, is_module } => {
            eval(ctx, code, FILE, kind(is_module) | qjs::JS_EVAL_FLAG_COMPILE_ONLY)
                .map(|_| Ok(true))
        }
        Job::Load { code, is_module } => {
            let value = eval(ctx, code, FILE, kind(is_module))?;
            match value.as_promise() {
                Some(module) if is_module && module.state() != PromiseState::Pending => {
                    module.result().unwrap_or(Ok(())).map(|()| Ok(true))
                }
                _ => Ok(discard(value)),
            }
        }
        // Only code can see a top-level `const` or `let`.
        Job::Find { name } => snippet(&format!("typeof {name} === 'function'"))?.get().map(Ok),
        Job::Call { name, args } => {
            // It looks the name up on every call, since a script may assign another function to it.
            let caller = callers.get_or_make(ctx, name, || snippet(&caller_of(name))?.get())?;
            Ok(discard(match lone_number(args) {
                Some(number) => caller.call((Value::new_float(ctx.clone(), number),))?,
                None => caller.call((ctx.json_parse(args)?,))?,
            }))
        }
    }
}

/// Code for a function that calls the script's function `name`, with one number or with an array of arguments.
fn caller_of(name: &str) -> String {
    format!("__args => typeof __args === 'number' ? {name}(__args) : {name}(...__args)")
}

/// The number that the arguments of a call hold, if that is all. Such are those of `onUpdate`.
fn lone_number(args: &str) -> Option<f64> {
    args.strip_prefix('[')?.strip_suffix(']')?.parse().ok()
}

/// Drops what a script returned, with the effects that the reference's reading of it has.
fn discard(value: Value<'_>) -> Result<bool, Failure> {
    if value.is_promise() {
        return Err(Failure::Promise);
    }
    let ctx = value.ctx().clone();
    let read = || {
        let json: Object<'_> = ctx.globals().get("JSON")?;
        json.get::<_, Function<'_>>("stringify")?.call::<_, ()>((&value,))
    };
    if value.is_object() && read().is_err() {
        ctx.catch();
    }
    Ok(true)
}

fn describe(thrown: &Value<'_>, meter: &Meter) -> Failure {
    let text = |value: &Value<'_>| {
        value.get::<Coerced<rquickjs::String<'_>>>().ok()?.to_string_lossy().ok()
    };
    let (text, stack) =
        (text(thrown), thrown.as_object().and_then(|error| text(&error.get("stack").ok()?)));
    Failure::Threw { text, stack: stack.unwrap_or_default(), full: meter.full_heap() }
}
