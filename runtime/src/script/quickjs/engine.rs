//! One metered QuickJS runtime. All of the sandbox's `unsafe` is here.

#![allow(unsafe_code, reason = "the boundary to QuickJS, which is written in C")]

use std::cell::Cell;
use std::ffi::CStr;
use std::panic::{self, AssertUnwindSafe};
use std::ptr::{self, NonNull};
use std::rc::Rc;

use rquickjs::allocator::{Allocator, RustAllocator};
use rquickjs::{Context, Ctx, Exception, Function, Runtime, Value, qjs};

use super::meter::{Meter, Phase};
use crate::script::{ScriptApi, ScriptError};

/// rquickjs takes a larger stack limit, like one of zero, to mean none at all.
const MAX_STACK_BYTES: usize = 16 << 20;

pub(super) struct Engine {
    context: Context,
    shared: Rc<Shared>,
}

/// What the engine's callbacks need.
struct Shared {
    meter: Meter,
    /// Both are set only during [`Engine::enter`].
    runtime: Cell<Option<NonNull<qjs::JSRuntime>>>,
    api: Cell<Option<NonNull<dyn ScriptApi>>>,
}

impl Shared {
    fn limit_stack(&self, bytes: usize) {
        if let Some(runtime) = self.runtime.get() {
            // SAFETY: the runtime outlives `enter`, and this only sets two of its fields.
            unsafe {
                qjs::JS_SetMaxStackSize(runtime.as_ptr(), bytes.clamp(1, MAX_STACK_BYTES) as _)
            };
        }
    }

    /// Makes every further function call fail, once the budget is spent.
    ///
    /// No `catch` sees an interrupt, but some built-ins swallow it, such as the `Promise` constructor.
    /// With no stack to call them on, a script cannot keep hiding there.
    fn halt_if_spent(&self) {
        if self.meter.is_spent() {
            self.limit_stack(1);
        }
    }
}

impl Engine {
    pub(super) fn new(meter: Meter) -> rquickjs::Result<Self> {
        let shared = Rc::new(Shared { meter, runtime: Cell::new(None), api: Cell::new(None) });
        let runtime = Runtime::new_with_alloc(MeteredAllocator(Rc::clone(&shared)))?;
        let watched = Rc::clone(&shared);
        runtime.set_interrupt_handler(Some(Box::new(move || {
            let is_spent = watched.meter.check();
            watched.halt_if_spent();
            is_spent
        })));
        Ok(Self { context: Context::full(&runtime)?, shared })
    }

    pub(super) fn meter(&self) -> &Meter {
        &self.shared.meter
    }

    /// Runs the host's own code, which no limit applies to.
    pub(super) fn set_up<R>(&self, work: impl FnOnce(&Ctx<'_>) -> R) -> R {
        self.context.with(|ctx| work(&ctx))
    }

    /// Runs `work` within the limits, while the [bridge](Self::bridge) leads to `api`.
    pub(super) fn enter<R>(
        &self,
        phase: Phase,
        api: &mut dyn ScriptApi,
        work: impl FnOnce(&Ctx<'_>) -> R,
    ) -> R {
        let shared = &*self.shared;
        // SAFETY: this only erases the lifetime, and the pointer is withdrawn below, even after a panic.
        let api = unsafe {
            std::mem::transmute::<NonNull<dyn ScriptApi + '_>, NonNull<dyn ScriptApi>>(api.into())
        };
        let runtime = self.context.get_runtime_ptr();
        // SAFETY: the context keeps its runtime alive. The limit has to count from the present depth,
        // not from the depth at which the script was loaded.
        unsafe { qjs::JS_UpdateStackTop(runtime) };
        shared.runtime.set(NonNull::new(runtime));
        shared.api.set(Some(api));
        shared.limit_stack(shared.meter.limits.stack_bytes);
        shared.meter.start(phase);

        let result = panic::catch_unwind(AssertUnwindSafe(|| self.context.with(|ctx| work(&ctx))));

        shared.meter.stop();
        shared.api.set(None);
        shared.runtime.set(None);
        result.unwrap_or_else(|payload| panic::resume_unwind(payload))
    }

    /// Gives what a guard calls before a slow built-in, saying whether that would outlast any budget.
    pub(super) fn announcer(&self) -> impl Fn(bool) + use<> {
        let shared = Rc::clone(&self.shared);
        move |is_too_much| {
            shared.meter.announce(is_too_much);
            shared.halt_if_spent();
        }
    }

    /// A function of a method's name and its arguments as JSON, which calls the current [`ScriptApi`].
    pub(super) fn bridge<'js>(&self, ctx: &Ctx<'js>) -> rquickjs::Result<Function<'js>> {
        let shared = Rc::clone(&self.shared);
        Function::new(ctx.clone(), move |ctx: Ctx<'js>, method: String, args_json: String| {
            let Some(mut api) = shared.api.take() else { return Ok(None) };
            // SAFETY: `enter` holds the exclusive borrow that this came from, and while it is taken out
            // of the cell nothing else can use it.
            let result = unsafe { api.as_mut() }.call(&method, &args_json);
            shared.api.set(Some(api));
            result.map_err(|error: ScriptError| Exception::throw_message(&ctx, &error.to_string()))
        })
    }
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
    let value = unsafe {
        let raw = qjs::JS_Eval(
            ctx.as_raw().as_ptr(),
            terminated.as_ptr().cast(),
            code.len() as _,
            file.as_ptr(),
            flags as _,
        );
        Value::from_raw(ctx.clone(), raw)
    };
    if value.is_exception() { Err(rquickjs::Error::Exception) } else { Ok(value) }
}

/// The `length` of a string or an object, as the methods of arrays read it.
pub(super) fn length(value: &Value<'_>) -> rquickjs::Result<u64> {
    let mut length = 0;
    // SAFETY: the value is only borrowed, and keeps its context alive.
    let status = unsafe {
        qjs::JS_GetLength(value.ctx().as_raw().as_ptr(), value.as_raw(), &raw mut length)
    };
    if status < 0 { Err(rquickjs::Error::Exception) } else { Ok(length as u64) }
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
