//! Checks what a caller passes.

use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::marker::PhantomData;
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::{ptr, slice};

use crate::OboneStatus;
use crate::status::{Failure, Result};

/// How U+0000 is written inside a C string, as in Java's modified UTF-8.
pub(crate) const INNER_ZERO: [u8; 2] = [0xc0, 0x80];

/// A C string, or null.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Str<'a>(*const c_char, PhantomData<&'a CStr>);

impl<'a> From<&'a CStr> for Str<'a> {
    fn from(text: &'a CStr) -> Self {
        Self(text.as_ptr(), PhantomData)
    }
}

impl<'a> Str<'a> {
    pub(crate) fn required(self, name: &str) -> Result<Cow<'a, str>> {
        required(self.optional(name)?, name)
    }

    pub(crate) fn optional(self, name: &str) -> Result<Option<Cow<'a, str>>> {
        if self.0.is_null() {
            return Ok(None);
        }
        // SAFETY: It was made from a `CStr`, or passed by a caller whom the header asks for one.
        let bytes = unsafe { CStr::from_ptr(self.0) }.to_bytes();
        if let Ok(text) = str::from_utf8(bytes) {
            return Ok(Some(text.into()));
        }
        let (mut mended, mut rest) = (Vec::new(), bytes);
        while let Some(&first) = rest.first() {
            let is_zero = rest.starts_with(&INNER_ZERO);
            mended.push(if is_zero { 0 } else { first });
            rest = &rest[1 + usize::from(is_zero)..];
        }
        let text = String::from_utf8(mended).map_err(|_| {
            Failure::argument(format!("`{name}` is not UTF-8: \"{}\"", bytes.escape_ascii()))
        })?;
        Ok(Some(text.into()))
    }
}

/// A C `bool`. Some bindings pass true as -1, which Rust's must never hold.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Flag(u8);

impl From<bool> for Flag {
    fn from(flag: bool) -> Self {
        Self(flag.into())
    }
}

impl Flag {
    pub(crate) fn is_set(self) -> bool {
        self.0 != 0
    }
}

pub(crate) fn required<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| Failure::argument(format!("`{name}` is null")))
}

pub(crate) fn finite(number: f64, name: &str) -> Result<f64> {
    let refusal = || Failure::argument(format!("`{name}` must be finite, and is {number}"));
    number.is_finite().then_some(number).ok_or_else(refusal)
}

/// Zeroes an output, so that it is defined whatever fails afterwards.
pub(crate) fn output<'a, T: Copy + Default>(
    pointer: Option<&'a mut T>,
    name: &str,
) -> Result<&'a mut T> {
    let place = required(pointer, name)?;
    *place = T::default();
    Ok(place)
}

/// The two outputs of a list.
pub(crate) struct ListOutput<'a, T>(&'a mut *const T, &'a mut usize);

impl<'a, T> ListOutput<'a, T> {
    pub fn new(
        items: Option<&'a mut *const T>,
        count: Option<&'a mut usize>,
        name: &str,
    ) -> Result<Self> {
        let (items, count) = (output(items, name), output(count, "count"));
        Ok(Self(items?, count?))
    }

    pub fn set(self, items: &[T]) -> Result {
        (*self.0, *self.1) = (start(items), items.len());
        Ok(())
    }
}

/// Null for an empty list, whose own address is made up.
pub(crate) fn start<T>(items: &[T]) -> *const T {
    if items.is_empty() { ptr::null() } else { items.as_ptr() }
}

/// # Safety
///
/// Unless it is null, `items` points to `count` items that outlive `'a`.
pub(crate) unsafe fn array<'a, T>(items: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(Failure::argument(format!("`{name}` cannot be {count} long")));
    }
    required((!items.is_null()).then_some(()), name)?;
    // SAFETY: The caller's promise.
    Ok(unsafe { slice::from_raw_parts(items, count) })
}

pub(crate) fn item<'a, T>(items: &'a [T], index: i32, name: &str) -> Result<&'a T> {
    let found = usize::try_from(index).ok().and_then(|index| items.get(index));
    let count = items.len();
    found.ok_or_else(|| {
        Failure::argument(format!("there is no {name} {index}: the rig has {count}"))
    })
}

pub(crate) fn known_flags(flags: u32, known: u32) -> Result {
    match flags & !known {
        0 => Ok(()),
        unknown => Err(Failure::argument(format!("`flags` has the unknown bits {unknown:#x}"))),
    }
}

/// Never waits, so that no order of calls can deadlock.
pub(crate) fn lock<'a, T>(handle: Option<&'a Mutex<T>>, name: &str) -> Result<MutexGuard<'a, T>> {
    required(handle, name)?.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => {
            Failure::new(OboneStatus::Busy, format!("another thread is using `{name}`"))
        }
        TryLockError::Poisoned(_) => Failure::new(
            OboneStatus::Panic,
            format!("an earlier call on `{name}` panicked: free it"),
        ),
    })
}
