//! What takes the place of the runtime's `hooks.rs`, which describes each hook.

mod library;
pub(crate) mod site;

use std::cell::Cell;
use std::num::NonZeroU64;

pub(crate) use site::Marks;
pub use site::Site;

pub(crate) const PROBED: bool = true;

macro_rules! rule {
    ($rule:literal $(, if $condition:expr)?) => { rule!(@ $rule, false $(, $condition)?) };
    ($rule:literal, degenerate $(if $condition:expr)?) => { rule!(@ $rule, true $(, $condition)?) };
    (@ $rule:literal, $is_degenerate:literal $(, $condition:expr)?) => {{
        use crate::hooks::site::Marker;
        static MARKER: Marker = Marker::new($rule, $is_degenerate, module_path!(), line!());
        if crate::hooks::is_marking() && MARKER.is_new() $(&& $condition)? {
            MARKER.hit();
        }
    }};
}

macro_rules! probed {
    ($call:expr) => {
        if crate::hooks::is_marking() {
            $call;
        }
    };
}

thread_local! {
    /// The maths library that this thread imitates.
    static LIBRARY: Cell<Option<NonZeroU64>> = const { Cell::new(None) };
}

/// A case is played with dozens of libraries, and markers would take most of that time.
pub(crate) fn is_marking() -> bool {
    LIBRARY.get().is_none()
}

pub(crate) fn last_bit(function: &str, arguments: &[f64], result: f64) -> f64 {
    LIBRARY.get().map_or(result, |library| library::result(library, function, arguments, result))
}

/// Runs `work` as if with the maths library of this number. With none, it adds the markers that it hits to `sites`.
pub fn watch<T>(
    library: Option<NonZeroU64>,
    sites: &mut impl Extend<Site>,
    work: impl FnOnce() -> T,
) -> T {
    // Whatever ran unwatched, such as the dropping of an instance, is not this work's.
    site::take();
    LIBRARY.set(library);
    let result = work();
    LIBRARY.set(None);
    sites.extend(site::take());
    result
}
