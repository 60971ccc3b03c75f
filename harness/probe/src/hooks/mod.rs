//! What takes the place of the runtime's `hooks.rs`, which describes each hook.

mod library;
pub(crate) mod site;
pub(crate) mod subject;

use std::cell::Cell;
use std::num::NonZeroU64;

pub(crate) use site::Marks;
pub use site::Site;
pub use subject::Subjects;

pub(crate) const PROBED: bool = true;

macro_rules! rule {
    ($rule:literal $(, if $condition:expr)?) => { rule!(@ $rule, false $(, $condition)?) };
    ($rule:literal, degenerate $(if $condition:expr)?) => { rule!(@ $rule, true $(, $condition)?) };
    (@ $rule:literal, $is_degenerate:literal $(, $condition:expr)?) => {
        rule!(= Marker::new(&[$rule], None, $is_degenerate, module_path!(), line!()) $(, $condition)?)
    };
    (= $marker:expr $(, $condition:expr)?) => {{
        use crate::hooks::site::Marker;
        static MARKER: Marker = $marker;
        if crate::hooks::is_marking() && MARKER.is_new() $(&& {
            let _aside = crate::hooks::site::Aside::new();
            $condition
        })? {
            MARKER.hit();
        }
    }};
}

macro_rules! shared {
    ($name:literal, $($rule:literal)+ $(, if $condition:expr)?) => {
        rule!(= Marker::new(&[$($rule),+], Some($name), false, module_path!(), line!()) $(, $condition)?)
    };
}

macro_rules! about {
    (anything) => {
        about!(bones: None::<crate::ids::BoneId>)
    };
    ($kind:ident: $ids:expr) => {
        let _about = crate::hooks::subject::About::new(crate::hooks::Subjects::$kind(
            $ids.into_iter().map(|id| id.index()),
        ));
    };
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
    sites: &mut impl Extend<(Site, Subjects)>,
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
