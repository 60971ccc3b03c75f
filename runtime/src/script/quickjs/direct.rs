//! The prelude's `host.direct`: calls of `ob` that have only a name and numbers, read straight from the engine's values.

#![allow(unsafe_code, reason = "the boundary to QuickJS, which is written in C")]

use std::ffi::c_int;
use std::{mem, ptr, slice};

use rquickjs::Ctx;
use rquickjs::qjs::{self, JSAtom, JSContext, JSValue};

use super::ffi::Shared;
use super::shortcuts::{arguments, number, with_short_text};
use crate::{BoneProperty, ScriptReply, ScriptRequest};

/// The engine's numbers for the names of properties. They last as long as its runtime.
#[derive(Clone, Copy, Default)]
pub(super) struct Keys {
    bone: [JSAtom; 8],
    set_bone: [JSAtom; 7],
    pointer: [JSAtom; 3],
    to_json: JSAtom,
    /// That of plain objects.
    class: qjs::JSClassID,
}

impl Keys {
    pub(super) fn new(ctx: &Ctx<'_>) -> Self {
        let raw = ctx.as_raw().as_ptr();
        // SAFETY: the name has that many bytes.
        let atom =
            |name: &str| unsafe { qjs::JS_NewAtomLen(raw, name.as_ptr().cast(), name.len() as _) };
        Self {
            bone: ScriptReply::BONE_KEYS.map(atom),
            set_bone: std::array::from_fn(|index| atom(BoneProperty::WORDS[index].0)),
            pointer: ["x", "y", "down"].map(atom),
            to_json: atom("toJSON"),
            // SAFETY: the global object, which is a plain one, lives as long as the context.
            class: unsafe { qjs::JS_GetClassID(ctx.globals().as_raw()) },
        }
    }
}

/// A closure that keeps the method's number, the units of a call, and the function that goes by JSON.
pub(super) unsafe extern "C" fn call(
    ctx: *mut JSContext,
    this: JSValue,
    count: c_int,
    args: *mut JSValue,
    _: c_int,
    kept: *mut JSValue,
) -> JSValue {
    // SAFETY: the engine passes `count` arguments and the three values. All are borrowed, and the result is owned.
    unsafe {
        let [method, units, by_json] = kept.cast::<[JSValue; 3]>().read();
        let answered = Shared::running(|shared| {
            let caller = Caller { ctx, shared };
            let reply = caller.answer(number(method)?, arguments(args, count))?;
            shared.spend(number(units).unwrap_or_default());
            Some(caller.value_of(reply))
        });
        answered.flatten().unwrap_or_else(|| qjs::JS_Call(ctx, by_json, this, count, args))
    }
}

/// A context that is running. The values that its methods are given are live ones of that context.
struct Caller<'a> {
    ctx: *mut JSContext,
    shared: &'a Shared,
}

impl Caller<'_> {
    /// The numbers of the methods are those of `prelude/ob.js`.
    unsafe fn answer(&self, method: f64, args: &[JSValue]) -> Option<ScriptReply> {
        let ask = |request: ScriptRequest<'_>| self.shared.serve(|it| it.answer(request))?;
        // SAFETY: see the type.
        unsafe {
            match (method as u8, args) {
                (0, []) => ask(ScriptRequest::Time),
                (1, []) => ask(ScriptRequest::Pointer),
                (2, &[name]) => self.with_name(name, |name| ask(ScriptRequest::Input(name))),
                (3, &[name]) => self.with_name(name, |name| ask(ScriptRequest::Bone(name))),
                (4, &[name, value]) if qjs::JS_IsBool(value) => {
                    let value = qjs::JS_VALUE_GET_BOOL(value);
                    self.with_name(name, |name| ask(ScriptRequest::SetBool(name, value)))
                }
                (4, &[name, value]) => {
                    self.with_name(name, |name| ask(ScriptRequest::SetNumber(name, number(value)?)))
                }
                (5, &[name]) => self.with_name(name, |name| ask(ScriptRequest::Fire(name))),
                (6, &[name, values]) => {
                    let values = self.bone_values(values)?;
                    self.with_name(name, |name| ask(ScriptRequest::SetBone(name, values)))
                }
                _ => None,
            }
        }
    }

    /// Declines what is not a short, well-formed string.
    unsafe fn with_name<T>(
        &self,
        name: JSValue,
        work: impl FnOnce(&str) -> Option<T>,
    ) -> Option<T> {
        // SAFETY: see the type.
        unsafe { with_short_text(self.ctx, name, |text| str::from_utf8(text).ok().and_then(work))? }
    }

    /// Declines what is not a plain object of a bone's numbers.
    unsafe fn bone_values(&self, object: JSValue) -> Option<[Option<f64>; 7]> {
        let (ctx, keys) = (self.ctx, self.shared.keys.get());
        // SAFETY: see the type. The list has `count` entries until it is freed. A descriptor's values are ours to free.
        unsafe {
            if qjs::JS_GetClassID(object) != keys.class {
                return None;
            }
            let (mut list, mut count) = (ptr::null_mut(), 0);
            let flags = (qjs::JS_GPN_STRING_MASK | qjs::JS_GPN_ENUM_ONLY) as _;
            if qjs::JS_HasProperty(ctx, object, keys.to_json) != 0
                || qjs::JS_GetOwnPropertyNames(ctx, &raw mut list, &raw mut count, object, flags)
                    < 0
            {
                return self.decline();
            }
            let mut values = [None; 7];
            let read = slice::from_raw_parts(list, count as usize).iter().try_for_each(|key| {
                let index = keys.set_bone.iter().position(|&atom| atom == key.atom)?;
                let mut property: qjs::JSPropertyDescriptor = mem::zeroed();
                if qjs::JS_GetOwnProperty(ctx, &raw mut property, object, key.atom) != 1 {
                    return self.decline();
                }
                values[index] = number(property.value);
                if values[index].is_none() {
                    let parts = [property.value, property.getter, property.setter];
                    parts.into_iter().for_each(|part| qjs::JS_FreeValue(ctx, part));
                }
                values[index].map(drop)
            });
            qjs::JS_FreePropertyEnum(ctx, list, count);
            read.map(|()| values)
        }
    }

    /// Forgets any error. The way by JSON will come to it again.
    fn decline<T>(&self) -> Option<T> {
        // SAFETY: the context is live, and hands over its exception.
        unsafe { qjs::JS_FreeValue(self.ctx, qjs::JS_GetException(self.ctx)) };
        None
    }

    fn value_of(&self, reply: ScriptReply) -> JSValue {
        let flag = |value| if value { qjs::JS_TRUE } else { qjs::JS_FALSE };
        let (keys, number) = (self.shared.keys.get(), qjs::JS_NewFloat64);
        match reply {
            ScriptReply::Done => qjs::JS_UNDEFINED,
            ScriptReply::Number(value) => number(value),
            ScriptReply::Bool(value) => flag(value),
            ScriptReply::Pointer { x, y, down } => {
                self.object(keys.pointer, [number(x), number(y), flag(down)])
            }
            ScriptReply::Bone(values) => self.object(keys.bone, values.map(number)),
        }
    }

    /// The `values` are numbers and booleans.
    fn object<const N: usize>(&self, keys: [JSAtom; N], values: [JSValue; N]) -> JSValue {
        // SAFETY: the context is live. Such values have no owner, and an exception has none either.
        unsafe {
            let (object, flags) = (qjs::JS_NewObject(self.ctx), qjs::JS_PROP_C_W_E as _);
            let define = |(key, value)| {
                qjs::JS_DefinePropertyValue(self.ctx, object, key, value, flags) >= 0
            };
            if qjs::JS_IsObject(object) && keys.into_iter().zip(values).all(define) {
                return object;
            }
            qjs::JS_FreeValue(self.ctx, object);
            qjs::JS_EXCEPTION
        }
    }
}
