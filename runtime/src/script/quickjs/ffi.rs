//! One metered QuickJS runtime. All of the sandbox's `unsafe` is here, and in `shortcuts` and `direct`.

#![allow(unsafe_code, reason = "the boundary to QuickJS, which is written in C")]

use std::cell::Cell;
use std::ffi::CStr;
use std::panic::{self, AssertUnwindSafe, RefUnwindSafe, UnwindSafe};
use std::ptr::{self, NonNull};
use std::rc::Rc;
use std::sync::OnceLock;
use std::time::Duration;

use foldhash::HashMap;
use rquickjs::allocator::{Allocator, RustAllocator};
use rquickjs::{
    CatchResultExt, Context, Ctx, Exception, Function, Object, Persistent, Runtime, Value, qjs,
};

use super::direct::Keys;
use super::meter::Meter;
use super::{shortcuts, stack};
use crate::script::sandbox::{self, Budget, Failure, Outcome, Services};

/// What the engine sets its countdown to before it calls the interrupt handler. A regular expression calls the handler
/// after as many steps, and leaves the countdown alone.
const FULL_COUNTDOWN: i32 = 10_000;

pub(super) struct Machine {
    // These belong to the context, so they come before it and are dropped first.
    callers: Callers,
    context: Context,
    shared: Rc<Shared>,
}

// SAFETY: every handle on the runtime, and every clone of an `Rc` that has to do with it, is owned by the machine or by
// that runtime, so they all move together. QuickJS keeps nothing for a thread but the top of the stack, which `enter` sets.
unsafe impl Send for Machine {}
// SAFETY: it has no method that takes `&self`.
unsafe impl Sync for Machine {}
// `enter` tidies up after a panic.
impl UnwindSafe for Machine {}
impl RefUnwindSafe for Machine {}

/// For each of a script's functions, one that calls it.
#[derive(Default)]
pub(super) struct Callers(HashMap<Box<str>, Persistent<Function<'static>>>);

impl Callers {
    pub(super) fn get_or_make<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        name: &str,
        make: impl FnOnce() -> rquickjs::Result<Function<'js>>,
    ) -> rquickjs::Result<Function<'js>> {
        if let Some(caller) = self.0.get(name) {
            return caller.clone().restore(ctx);
        }
        make()
            .inspect(|caller| _ = self.0.insert(name.into(), Persistent::save(ctx, caller.clone())))
    }
}

/// What the engine's callbacks need.
pub(super) struct Shared {
    meter: Meter,
    /// The jumps and calls that are left until the next interrupt, within the context. See [`find_countdown`].
    countdown: Cell<Option<NonNull<i32>>>,
    /// What it was last set to.
    interval: Cell<i32>,
    /// Both are set only during [`Machine::enter`].
    runtime: Cell<Option<NonNull<qjs::JSRuntime>>>,
    services: Cell<Option<NonNull<Services<'static>>>>,
    pub keys: Cell<Keys>,
}

thread_local! {
    static RUNNING: Cell<Option<NonNull<Shared>>> = const { Cell::new(None) };
}

impl Shared {
    /// Gives `work` that of the machine which this thread is in, if there is one.
    pub(super) fn running<T>(work: impl FnOnce(&Self) -> T) -> Option<T> {
        // SAFETY: `Machine::enter` sets it only while it borrows the machine.
        RUNNING.get().map(|shared| work(unsafe { shared.as_ref() }))
    }

    /// Does nothing outside an entry.
    pub(super) fn serve<T>(&self, work: impl FnOnce(&mut Services<'_>) -> T) -> Option<T> {
        let mut services = self.services.take()?;
        // SAFETY: `enter` holds the exclusive borrow that this came from, and while it is taken out
        // of the cell nothing else can use it.
        let result = work(unsafe { services.as_mut() });
        self.services.set(Some(services));
        Some(result)
    }

    fn limit_stack(&self, bytes: usize) {
        if let Some(runtime) = self.runtime.get() {
            // SAFETY: the runtime outlives `enter`, and this only sets two of its fields.
            unsafe { qjs::JS_SetMaxStackSize(runtime.as_ptr(), stack::limit(bytes) as _) };
        }
    }

    /// The engine makes its error for a failed allocation on the spot, which can start a collection while the object that
    /// was to grow is half unlinked. So there is none for the rest of the entry.
    fn put_off_collection(&self) {
        if let Some(runtime) = self.runtime.get() {
            // SAFETY: the runtime outlives `enter`, and this only sets one of its fields.
            unsafe { qjs::JS_SetGCThreshold(runtime.as_ptr(), usize::MAX as _) };
        }
    }

    /// Starts the countdown anew, and gives the work that was done since the last time.
    fn rewind(&self, interval: i32) -> u64 {
        let Some(countdown) = self.countdown.get().filter(|_| self.runtime.get().is_some()) else {
            return 0;
        };
        // SAFETY: it points to an `int` in the context, which outlives `enter`, and no reference to it exists.
        let left = unsafe { countdown.replace(interval) };
        let last_interval = self.interval.replace(interval);
        u64::from((last_interval - if left == FULL_COUNTDOWN { 0 } else { left }).unsigned_abs())
    }

    /// Answers the engine's question whether to interrupt the script.
    fn poll(&self) -> bool {
        // SAFETY: as in `rewind`. Only a running context polls.
        let left = self.countdown.get().map(|countdown| unsafe { countdown.read() });
        let steps = if left == Some(FULL_COUNTDOWN) { 0 } else { FULL_COUNTDOWN as u64 };
        self.meter.spend(steps + self.rewind(self.meter.interval()));
        self.meter.look_at_clock();
        let is_spent = self.halt_if_spent();
        if is_spent {
            self.meter.allow_for_interrupt();
        }
        is_spent
    }

    /// Counts work, and tells whether the budget is spent.
    pub(super) fn spend(&self, units: f64) -> bool {
        self.meter.spend(units as u64);
        self.halt_if_spent()
    }

    /// Once the budget is spent, makes every further jump and call fail.
    ///
    /// No `catch` sees an interrupt, but some built-ins swallow it, such as the `Promise` constructor.
    /// With no stack to call them on, a script cannot keep hiding there.
    fn halt_if_spent(&self) -> bool {
        if self.meter.is_spent() {
            self.limit_stack(1);
            self.rewind(0);
        }
        self.meter.is_spent()
    }
}

impl Machine {
    /// `set_up` is given the prelude's `host`, with its functions. No limit applies to it.
    pub(super) fn new(
        meter: Meter,
        set_up: impl for<'js> FnOnce(&Ctx<'js>, Object<'js>) -> rquickjs::Result<()>,
    ) -> Result<Self, String> {
        let (countdown, interval, runtime, services, keys) = Default::default();
        let shared = Rc::new(Shared { meter, countdown, interval, runtime, services, keys });
        let allocator = MeteredAllocator(Rc::clone(&shared));
        let runtime = Runtime::new_with_alloc(allocator).map_err(|error| error.to_string())?;
        // Starting makes next to no garbage, but more objects than the first collection would wait for.
        runtime.set_gc_threshold(1 << 20);
        let context = Context::full(&runtime).map_err(|error| error.to_string())?;
        context.with(|ctx| {
            let countdown =
                find_countdown(&ctx).ok_or("its countdown to interrupts was not found")?;
            shared.countdown.set(Some(countdown));
            shared.keys.set(Keys::new(&ctx));
            let done = host(&ctx, &shared).and_then(|host| set_up(&ctx, host));
            done.catch(&ctx).map_err(|error| error.to_string())
        })?;
        let polled = Rc::clone(&shared);
        runtime.set_interrupt_handler(Some(Box::new(move || polled.poll())));
        Ok(Self { callers: Callers::default(), context, shared })
    }

    /// Runs `work` within the limits, while the prelude has these `services`.
    pub(super) fn enter(
        &mut self,
        budget: Budget,
        services: &mut Services<'_>,
        work: impl FnOnce(&Ctx<'_>, &mut Callers, &Meter) -> Result<bool, Failure>,
    ) -> Outcome {
        let Self { callers, context, shared } = self;
        if let Err(failure) = shared.meter.start(budget) {
            return Outcome { result: Err(failure), units: 0, time: Duration::ZERO };
        }
        // This erases the lifetime, and the pointer is withdrawn below, even after a panic.
        let services = NonNull::from(services).cast();
        let runtime = context.get_runtime_ptr();
        // SAFETY: the context keeps its runtime alive. The limit has to count from the present depth,
        // not from the depth at which the script was loaded.
        unsafe { qjs::JS_UpdateStackTop(runtime) };
        shared.runtime.set(NonNull::new(runtime));
        shared.services.set(Some(services));
        shared.limit_stack(shared.meter.limits.stack_bytes);
        shared.rewind(shared.meter.interval());

        let outer = RUNNING.replace(Some(NonNull::from(&**shared)));
        let result = panic::catch_unwind(AssertUnwindSafe(|| {
            context.with(|ctx| work(&ctx, callers, &shared.meter))
        }));
        RUNNING.set(outer);

        let was_full = shared.meter.full_heap().is_some();
        let (units, time, limit) = shared.meter.stop(shared.rewind(0));
        shared.services.set(None);
        shared.runtime.set(None);
        // SAFETY: the runtime is alive, and at rest.
        unsafe {
            if was_full || qjs::JS_GetGCThreshold(runtime) as usize == usize::MAX {
                // A threshold of zero has the next object start a collection, which sets the usual one.
                qjs::JS_SetGCThreshold(runtime, 0);
                qjs::JS_RunGC(runtime);
            }
        }
        let result = result.unwrap_or_else(|payload| panic::resume_unwind(payload));
        // A limit holds even if the script has managed to return.
        Outcome { result: limit.map_or(result, Err), units, time }
    }
}

/// Finds the field in which a new context counts down to the next interrupt.
///
/// QuickJS asks whether to go on after every 10,000 jumps and calls, and has no setting for that. So many slow ones
/// would take minutes. The field is not in its header, but it is the one that goes down by one with each call.
fn find_countdown(ctx: &Ctx<'_>) -> Option<NonNull<i32>> {
    let nothing = Function::new(ctx.clone(), || ()).ok()?;
    let words = ctx.as_raw().cast::<i32>();
    // SAFETY: the context is a block of its own allocator.
    let bytes = unsafe { qjs::js_malloc_usable_size(ctx.as_raw().as_ptr(), words.as_ptr().cast()) };
    let after_a_call = || {
        nothing.call::<_, ()>(()).ok()?;
        // SAFETY: the block is this large, aligned for pointers and zeroed when it was made, and the engine is at rest.
        Some(unsafe { std::slice::from_raw_parts(words.as_ptr(), bytes as usize / 4) }.to_vec())
    };
    let (before, after) = (after_a_call()?, after_a_call()?);
    let mut found = (0..before.len()).filter(|&index| {
        (1..=FULL_COUNTDOWN).contains(&before[index]) && after[index] == before[index] - 1
    });
    // SAFETY: the index lies within the block.
    found.next().filter(|_| found.next().is_none()).map(|index| unsafe { words.add(index) })
}

/// The functions of the prelude's `host`.
fn host<'js>(ctx: &Ctx<'js>, shared: &Rc<Shared>) -> rquickjs::Result<Object<'js>> {
    let [asked, charged, scaled, collected] = [(); 4].map(|()| Rc::clone(shared));
    let ask = move |ctx: Ctx<'js>, method: String, json: String| {
        let result = asked.serve(|services| services.ask(&method, &json)).unwrap_or(Ok(None));
        result.map_err(|error| Exception::throw_message(&ctx, &error.to_string()))
    };
    let spend = move |units: f64| charged.spend(units);
    let scale = move |now: f64, later: f64| scaled.meter.scale(now as u64, later as u64);
    let collect = move |ctx: Ctx<'js>| {
        collected.spend(collected.meter.collection_units() as f64);
        ctx.run_gc();
    };
    let host = Object::new(ctx.clone())?;
    host.set("collect", Function::new(ctx.clone(), collect)?)?;
    host.set("ask", Function::new(ctx.clone(), ask)?)?;
    host.set("spend", Function::new(ctx.clone(), spend)?)?;
    host.set("scale", Function::new(ctx.clone(), scale)?)?;
    shortcuts::add_to(ctx, &host)?;
    Ok(host)
}

/// The prelude's function. It is compiled once for the process, which is most of what a script would take to start.
pub(super) fn prelude<'js>(ctx: &Ctx<'js>) -> rquickjs::Result<Function<'js>> {
    static BYTECODE: OnceLock<Option<Vec<u8>>> = OnceLock::new();
    // In a runtime of its own, so that the first script finds its heap just as every other does.
    let compile = || {
        Context::full(&Runtime::new().ok()?).ok()?.with(|ctx| {
            let flags = qjs::JS_EVAL_TYPE_GLOBAL | qjs::JS_EVAL_FLAG_COMPILE_ONLY;
            let compiled = eval(&ctx, &sandbox::prelude(), c"<prelude>", flags).ok()?;
            let flags = qjs::JS_WRITE_OBJ_BYTECODE
                | qjs::JS_WRITE_OBJ_STRIP_SOURCE
                | qjs::JS_WRITE_OBJ_STRIP_DEBUG;
            let (raw, mut size) = (ctx.as_raw().as_ptr(), 0);
            // SAFETY: the value is only borrowed. The buffer has `size` bytes, and is ours to free.
            unsafe {
                let buffer = NonNull::new(qjs::JS_WriteObject(
                    raw,
                    &raw mut size,
                    compiled.as_raw(),
                    flags as _,
                ))?;
                let bytes = std::slice::from_raw_parts(buffer.as_ptr(), size as usize).to_vec();
                qjs::js_free(raw, buffer.as_ptr().cast());
                Some(bytes)
            }
        })
    };
    let bytes = BYTECODE.get_or_init(compile).as_ref().ok_or(rquickjs::Error::Unknown)?;
    let raw = ctx.as_raw().as_ptr();
    // SAFETY: this very engine wrote the bytecode. Evaluating consumes what was read, and hands over its result.
    unsafe {
        let flags = qjs::JS_READ_OBJ_BYTECODE as _;
        let read = qjs::JS_ReadObject(raw, bytes.as_ptr(), bytes.len() as _, flags);
        owned(ctx, if qjs::JS_IsException(read) { read } else { qjs::JS_EvalFunction(raw, read) })?
            .get()
    }
}

/// # Safety
///
/// `raw` is a value of this context that the caller owns.
pub(super) unsafe fn owned<'js>(ctx: &Ctx<'js>, raw: qjs::JSValue) -> rquickjs::Result<Value<'js>> {
    // SAFETY: that is the caller's promise.
    let value = unsafe { Value::from_raw(ctx.clone(), raw) };
    if value.is_exception() { Err(rquickjs::Error::Exception) } else { Ok(value) }
}

/// Compiles `code`, and runs it unless `flags` say otherwise. rquickjs cannot compile global code alone.
pub(super) fn eval<'js>(
    ctx: &Ctx<'js>,
    code: &str,
    file: &CStr,
    flags: u32,
) -> rquickjs::Result<Value<'js>> {
    let terminated = [code.as_bytes(), &[0]].concat();
    // SAFETY: both strings end in the zero that QuickJS requires, and it hands over the value that it returns.
    unsafe {
        let raw = qjs::JS_Eval(
            ctx.as_raw().as_ptr(),
            terminated.as_ptr().cast(),
            code.len() as _,
            file.as_ptr(),
            flags as _,
        );
        owned(ctx, raw)
    }
}

/// Rust's allocator, behind a [`Meter`].
struct MeteredAllocator(Rc<Shared>);

impl MeteredAllocator {
    /// Has `allocate` turn a block of `old` bytes into one of `new`, if the limits allow it.
    fn grow(&self, old: usize, new: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
        let is_admitted =
            new <= isize::MAX as usize / 2 && (new <= old || self.0.meter.admit(new - old));
        self.0.halt_if_spent();
        if !is_admitted {
            self.0.put_off_collection();
            return ptr::null_mut();
        }
        let block = allocate();
        if !block.is_null() {
            // SAFETY: the block has just come from that allocator.
            self.0.meter.resize(old, unsafe { RustAllocator::usable_size(block) });
        }
        block
    }
}

// SAFETY: every block comes from `RustAllocator` and goes back to it unchanged.
unsafe impl Allocator for MeteredAllocator {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        self.grow(0, size, || RustAllocator.alloc(size))
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        self.grow(0, count.saturating_mul(size), || RustAllocator.calloc(count, size))
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        // SAFETY: the caller passes a live block of this allocator.
        unsafe {
            self.0.meter.resize(RustAllocator::usable_size(block), 0);
            RustAllocator.dealloc(block);
        }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        if block.is_null() {
            return self.alloc(size);
        }
        // SAFETY: the caller passes a live block of this allocator.
        unsafe {
            self.grow(RustAllocator::usable_size(block), size, || {
                RustAllocator.realloc(block, size)
            })
        }
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        // SAFETY: the caller passes a live block of this allocator.
        unsafe { RustAllocator::usable_size(block) }
    }
}
