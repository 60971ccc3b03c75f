//! The runtime behind a C interface. `include/obone.h` is generated from these sources, so their doc comments speak to a
//! C programmer, and `cbindgen.toml` has the rules that hold for every function.
//!
//! A pointer to one thing arrives as an `Option` of a reference, so that null is `None`. Each function that can fail does
//! all its work inside `status::guard`.

#![allow(
    unsafe_code,
    reason = "exporting a symbol is unsafe, and so is reading C's strings and arrays"
)]
#![allow(clippy::missing_safety_doc, reason = "the top of the header says it once for all")]

// The header has the functions in this order, which the blank lines keep from being sorted.
mod arguments;

mod status;

mod values;

mod memory;

mod rig;

mod rig_info;

mod instance;

mod tracks;

mod machine;

mod control;

mod pose;

mod scene;

mod messages;

mod audio;

mod boxes;

mod saving;

mod draw_list;

pub use self::{
    arguments::*, audio::*, boxes::*, control::*, draw_list::*, instance::*, machine::*, memory::*,
    messages::*, pose::*, rig::*, rig_info::*, saving::*, scene::*, status::*, tracks::*,
    values::*,
};
