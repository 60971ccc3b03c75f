//! Errors, and the guard that keeps panics on this side.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use openbone_assets::AssetError;
use openbone_runtime::{Error, RestoreError};

/// Goes up whenever a program has to be compiled again. It is also the number in the shared library's name.
pub const OBONE_ABI: u32 = 1;

/// How a call went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum OboneStatus {
    /// It worked.
    Ok = 0,
    /// A null pointer, an index out of range, text that is not UTF-8, or a number that is not finite.
    BadArgument = 1,
    /// The document has nothing of that name.
    NotFound = 2,
    /// A file cannot be read or decoded, or lies outside the document's folder.
    BadFile = 3,
    /// The document is damaged, invalid, too new or over a limit.
    BadDocument = 4,
    /// The bytes are no saved state that this instance can take on.
    BadSavedState = 5,
    /// The instance cannot do that as it is, as when an input is set while no state machine runs.
    Refused = 6,
    /// The call was made, but a limit left out a part of its work. You may go on.
    Limit = 7,
    /// Another thread is in a call on the same instance or scene.
    Busy = 8,
    /// A bug in this library. The instance or the scene can only be freed, and all others go on.
    Panic = 9,
}

#[derive(Debug)]
pub(crate) struct Failure(Box<(OboneStatus, String)>);

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

impl Failure {
    #[cold]
    pub fn new(status: OboneStatus, message: impl ToString) -> Self {
        Self(Box::new((status, message.to_string())))
    }

    pub fn argument(message: impl ToString) -> Self {
        Self::new(OboneStatus::BadArgument, message)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        // The runtime's own advice names Rust's methods.
        let refused = |message| Self::new(OboneStatus::Refused, message);
        let status = match error {
            Error::NeedsScripts => {
                return refused(
                    "the state machine has scripts, and this library was built without the feature `scripting`: \
                     make the instance with OBONE_INSTANCE_NO_SCRIPTS to play without them",
                );
            }
            Error::ReferenceMixing => {
                return refused(
                    "an instance made with OBONE_INSTANCE_REFERENCE_MIXING cannot do that",
                );
            }
            Error::Restore(RestoreError::Scripts) => {
                return Self::new(
                    OboneStatus::BadSavedState,
                    "the state was saved while scripts ran, and their variables are not in it: restore it into an \
                     instance made with OBONE_INSTANCE_NO_SCRIPTS to go on without them",
                );
            }
            Error::NotFound(_) => OboneStatus::NotFound,
            Error::StepNotFinite(_) | Error::NotFinite { .. } => OboneStatus::BadArgument,
            Error::Limit(_) | Error::ScriptTimeout(_) => OboneStatus::Limit,
            Error::Restore(_) => OboneStatus::BadSavedState,
            _ => OboneStatus::Refused,
        };
        Self::new(status, error)
    }
}

impl From<AssetError> for Failure {
    fn from(error: AssetError) -> Self {
        Self::new(OboneStatus::BadFile, error)
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Does the work of an exported function. A panic poisons the lock of each handle that it held.
#[inline]
pub(crate) fn guard(work: impl FnOnce() -> Result) -> OboneStatus {
    let result = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(Failure::new(OboneStatus::Panic, format!("a bug in the OpenBone library: {text}")))
    });
    result.map_or_else(remember, |()| OboneStatus::Ok)
}

#[cold]
fn remember(failure: Failure) -> OboneStatus {
    let (status, message) = *failure.0;
    let message = CString::new(message.replace('\0', "\\0")).unwrap_or_default();
    // A thread that is ending has nowhere to keep it.
    _ = LAST_ERROR.try_with(|last| last.replace(message));
    status
}

/// Why this thread's last failed call failed, or "". It lasts until another call fails on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn obone_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's release, such as "1.2.3".
#[unsafe(no_mangle)]
pub extern "C" fn obone_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The OBONE_ABI that the library was built with. A binding should refuse any but its own.
#[unsafe(no_mangle)]
pub extern "C" fn obone_abi() -> u32 {
    OBONE_ABI
}

#[cfg(test)]
mod tests;
