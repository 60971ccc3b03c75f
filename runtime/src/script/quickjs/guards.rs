//! Brings slow built-ins under the budget.
//!
//! The engine counts a call of a built-in as one jump, however long it takes. Those that allocate are metered by the
//! allocator. Those that can take long without allocating are replaced by a guard, which looks at the clock and at the
//! size of the job before it calls the original.

use rquickjs::function::{Args, Rest, This};
use rquickjs::{Ctx, Function, Object, Value};

use super::engine::{Engine, length};

/// The characters that one search may have to compare, which takes a few seconds.
const MAX_COMPARISONS: u64 = 1 << 32;

/// What bounds the work of one call.
#[derive(Clone, Copy)]
enum Work {
    /// The heap, or else the engine's own checks.
    Bounded,
    /// The `length` of `this`, which holes let be far more than the heap holds.
    Length,
    /// The lengths of `this` and of the arguments.
    Lengths,
    /// The length of the text times that of what is sought.
    Search,
}

/// The methods to guard, by the constructor whose prototype has them.
const GUARDED: &[(&str, Work, &str)] = &[
    ("Array", Work::Bounded, "includes indexOf lastIndexOf"),
    ("Array", Work::Length, "copyWithin fill flat flatMap join reverse shift slice sort splice"),
    ("Array", Work::Length, "toLocaleString unshift"),
    ("Array", Work::Lengths, "concat"),
    ("String", Work::Bounded, "endsWith isWellFormed localeCompare startsWith"),
    ("String", Work::Bounded, "trim trimEnd trimLeft trimRight trimStart"),
    ("String", Work::Search, "includes indexOf lastIndexOf replace replaceAll split"),
    ("TypedArray", Work::Bounded, "copyWithin fill includes indexOf lastIndexOf reverse set sort"),
];

/// The context keeps these, because the garbage collector cannot see what a closure holds.
type Originals<'js> = Vec<Function<'js>>;

pub(super) fn install<'js>(engine: &Engine, ctx: &Ctx<'js>) -> rquickjs::Result<()> {
    let mut originals = Originals::new();
    for &(constructor, work, names) in GUARDED {
        let prototype = prototype(ctx, constructor)?;
        for name in names.split(' ') {
            let original: Function<'js> = prototype.get(name)?;
            let guard = guard(engine, ctx, work, originals.len())?;
            prototype.set(name, guard.with_name(name)?.with_length(original.get("length")?)?)?;
            originals.push(original);
        }
    }
    ctx.store_userdata(originals).map(drop).map_err(|_| rquickjs::Error::Unknown)
}

fn prototype<'js>(ctx: &Ctx<'js>, constructor: &str) -> rquickjs::Result<Object<'js>> {
    match constructor {
        // It is not a global.
        "TypedArray" => prototype(ctx, "Int8Array")?.get("__proto__"),
        _ => ctx.globals().get::<_, Object<'js>>(constructor)?.get("prototype"),
    }
}

fn guard<'js>(
    engine: &Engine,
    ctx: &Ctx<'js>,
    work: Work,
    index: usize,
) -> rquickjs::Result<Function<'js>> {
    let (announce, max_length) = (engine.announcer(), engine.meter().limits.heap_bytes as u64);
    let call = move |ctx: Ctx<'js>, This(this): This<Value<'js>>, Rest(args): Rest<Value<'js>>| {
        announce(work.is_too_much(&this, &args, max_length)?);
        let original = ctx.userdata::<Originals<'js>>().map(|all| all[index].clone());
        let mut call = Args::new(ctx, args.len());
        call.this(this)?;
        call.push_args(args)?;
        original.ok_or(rquickjs::Error::Unknown)?.call_arg::<Value<'js>>(call)
    };
    Function::new(ctx.clone(), call)
}

impl Work {
    fn is_too_much<'js>(
        self,
        this: &Value<'js>,
        args: &[Value<'js>],
        max_length: u64,
    ) -> rquickjs::Result<bool> {
        Ok(match (self, args) {
            (Self::Length, _) if this.is_object() => length(this)? > max_length,
            (Self::Lengths, _) => {
                let arrays = [this].into_iter().chain(args).filter(|value| value.is_array());
                arrays.map(length).sum::<rquickjs::Result<u64>>()? > max_length
            }
            (Self::Search, [sought, ..]) if this.is_string() && sought.is_string() => {
                let (text, sought) = (length(this)?, length(sought)?);
                text.saturating_sub(sought) * sought > MAX_COMPARISONS
            }
            _ => false,
        })
    }
}
