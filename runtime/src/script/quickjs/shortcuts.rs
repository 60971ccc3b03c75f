//! What the prelude's `host` may offer for speed; `prelude/host.d.ts` says what each does. They are written against the C
//! interface because they run for most operators of a script.

#![allow(unsafe_code, reason = "the boundary to QuickJS, which is written in C")]

use std::ffi::c_int;
use std::{ptr, slice};

use rquickjs::qjs::{self, JSContext, JSValue};
use rquickjs::{Ctx, Object};

use super::direct;
use super::ffi::{Shared, owned};

/// The prelude's `SHORT`.
const SHORT: i64 = 64;

/// A function that keeps values of its own. Those and its arguments are borrowed, and the result is owned.
type Closure = unsafe extern "C" fn(
    *mut JSContext,
    JSValue,
    c_int,
    *mut JSValue,
    c_int,
    *mut JSValue,
) -> JSValue;

/// Each with the number of values that it keeps.
const CLOSURES: [(&str, Closure, c_int); 6] = [
    ("unlessLight", unless_light, 1),
    ("unlessNumber", unless_number, 1),
    ("unlessPlainKey", unless_plain_key, 3),
    ("charger", charge, 0),
    ("shortcut", shortcut, 4),
    ("direct", direct::call, 3),
];

pub(super) fn add_to<'js>(ctx: &Ctx<'js>, host: &Object<'js>) -> rquickjs::Result<()> {
    for (which, (name, _, kept)) in (0..).zip(CLOSURES) {
        let raw = ctx.as_raw().as_ptr();
        // SAFETY: the function keeps no values, and the result is handed over.
        let maker = unsafe {
            let made =
                qjs::JS_NewCFunctionData(raw, Some(make), 2 + kept, which, 0, ptr::null_mut());
            owned(ctx, made)?
        };
        host.set(name, maker)?;
    }
    Ok(())
}

/// Takes a name, a length and the values to keep.
unsafe extern "C" fn make(
    ctx: *mut JSContext,
    _: JSValue,
    _: c_int,
    args: *mut JSValue,
    which: c_int,
    _: *mut JSValue,
) -> JSValue {
    let (_, closure, kept) = CLOSURES[which as usize];
    // SAFETY: the engine pads the arguments to this function's length, and copies the values that it is to keep.
    unsafe {
        let (name, length) = (qjs::JS_ToCString(ctx, *args), number(*args.add(1)));
        let length = length.unwrap_or_default() as c_int;
        let made =
            qjs::JS_NewCFunctionData2(ctx, Some(closure), name, length, 0, kept, args.add(2));
        qjs::JS_FreeCString(ctx, name);
        made
    }
}

pub(super) fn number(value: JSValue) -> Option<f64> {
    // SAFETY: these read only the value's own bits.
    unsafe {
        match qjs::JS_VALUE_GET_NORM_TAG(value) {
            qjs::JS_TAG_INT => Some(qjs::JS_VALUE_GET_INT(value).into()),
            qjs::JS_TAG_FLOAT64 => Some(qjs::JS_VALUE_GET_FLOAT64(value)),
            _ => None,
        }
    }
}

/// # Safety
///
/// `args` points to `count` values.
pub(super) unsafe fn arguments<'a>(args: *const JSValue, count: c_int) -> &'a [JSValue] {
    // SAFETY: that is the caller's promise. The engine may pass a null pointer for none.
    if count > 0 { unsafe { slice::from_raw_parts(args, count as usize) } } else { &[] }
}

/// # Safety
///
/// `value` is a live string or array of `ctx`, whose length is read without running any code.
unsafe fn length_of(ctx: *mut JSContext, value: JSValue) -> i64 {
    let mut length = i64::MAX;
    // SAFETY: that is the caller's promise.
    unsafe { qjs::JS_GetLength(ctx, value, &raw mut length) };
    length
}

/// Whether the prelude's `weigh` would charge nothing.
///
/// # Safety
///
/// `value` is a live value of `ctx`.
unsafe fn is_light(ctx: *mut JSContext, value: JSValue) -> bool {
    // SAFETY: that is the caller's promise.
    unsafe {
        match qjs::JS_VALUE_GET_NORM_TAG(value) {
            qjs::JS_TAG_FLOAT64 => {
                let number = qjs::JS_VALUE_GET_FLOAT64(value);
                (1e-60..=1e60).contains(&(number * number)) || number == 0.0 || !number.is_finite()
            }
            qjs::JS_TAG_STRING => {
                let is_word = |text: &[u8]| text.len() <= 4 || (b':'..0x7f).contains(&text[0]);
                with_short_text(ctx, value, is_word).unwrap_or(false)
            }
            tag => tag != qjs::JS_TAG_STRING_ROPE && tag != qjs::JS_TAG_BIG_INT,
        }
    }
}

/// Gives `work` the UTF-8 of a value, if that is a short string.
///
/// # Safety
///
/// `value` is a live value of `ctx`.
pub(super) unsafe fn with_short_text<T>(
    ctx: *mut JSContext,
    value: JSValue,
    work: impl FnOnce(&[u8]) -> T,
) -> Option<T> {
    // SAFETY: that is the caller's promise. The text has `length` bytes until it is freed, and an exception is ours to free.
    unsafe {
        if qjs::JS_VALUE_GET_TAG(value) != qjs::JS_TAG_STRING || length_of(ctx, value) > SHORT {
            return None;
        }
        let mut length = 0;
        let text = qjs::JS_ToCStringLen2(ctx, &raw mut length, value, false);
        if text.is_null() {
            qjs::JS_FreeValue(ctx, qjs::JS_GetException(ctx));
            return None;
        }
        let result = work(slice::from_raw_parts(text.cast(), length as usize));
        qjs::JS_FreeCString(ctx, text);
        Some(result)
    }
}

/// Defines a [`Closure`] that returns its argument if that passes a test, and else calls the first value that it keeps.
macro_rules! unless {
    ($name:ident, |$ctx:ident, $value:ident, $kept:ident| $test:expr) => {
        unsafe extern "C" fn $name(
            $ctx: *mut JSContext,
            this: JSValue,
            count: c_int,
            args: *mut JSValue,
            _: c_int,
            $kept: *mut JSValue,
        ) -> JSValue {
            // SAFETY: see `Closure`. Only a value with a count of references has an owner.
            unsafe {
                match *arguments(args, count) {
                    [$value] if $test => match qjs::JS_VALUE_HAS_REF_COUNT($value) {
                        true => qjs::JS_DupValue($ctx, $value),
                        false => $value,
                    },
                    _ => qjs::JS_Call($ctx, *$kept, this, count, args),
                }
            }
        }
    };
}

unless!(unless_light, |ctx, value, kept| is_light(ctx, value));
unless!(unless_number, |ctx, value, kept| qjs::JS_IsNumber(value) || qjs::JS_IsBool(value));
unless!(unless_plain_key, |ctx, key, kept| {
    let is_special = || [1, 2].iter().any(|&at| qjs::JS_IsStrictEqual(ctx, key, *kept.add(at)));
    is_light(ctx, key) && !qjs::JS_IsObject(key) && !(qjs::JS_IsString(key) && is_special())
});

unsafe extern "C" fn charge(
    _: *mut JSContext,
    _: JSValue,
    count: c_int,
    args: *mut JSValue,
    _: c_int,
    _: *mut JSValue,
) -> JSValue {
    // SAFETY: see `Closure`.
    let units = unsafe { arguments(args, count) }.first().copied().and_then(number);
    Shared::running(|shared| shared.spend(units.unwrap_or_default()));
    qjs::JS_UNDEFINED
}

unsafe extern "C" fn shortcut(
    ctx: *mut JSContext,
    this: JSValue,
    count: c_int,
    args: *mut JSValue,
    _: c_int,
    kept: *mut JSValue,
) -> JSValue {
    // SAFETY: see `Closure`.
    unsafe {
        let [plain, guarded, weigh, max_length] = kept.cast::<[JSValue; 4]>().read();
        let suits = |max| qjs::JS_IsArray(this) && length_of(ctx, this) as f64 <= max;
        let is_plain = number(max_length).is_none_or(suits)
            && arguments(args, count).iter().all(|&argument| is_light(ctx, argument));
        if !is_plain {
            return qjs::JS_Call(ctx, guarded, this, count, args);
        }
        let mut result = qjs::JS_Call(ctx, plain, this, count, args);
        if is_light(ctx, result) {
            return result;
        }
        let weighed = qjs::JS_Call(ctx, weigh, qjs::JS_UNDEFINED, 1, &raw mut result);
        qjs::JS_FreeValue(ctx, result);
        weighed
    }
}
