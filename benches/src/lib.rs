//! The rigs that the benchmarks run on, generated from a fixed seed.

mod character;
mod draft;
pub mod rigs;

use std::hint::black_box;

use openbone_runtime::{Instance, Limits, LoadError, Rig, ScriptHost};

/// The step of one frame.
pub const DT: f64 = 1.0 / 60.0;

/// Loads a document that may be larger than the default limits allow.
pub fn load(document: &[u8]) -> Result<Rig, LoadError> {
    let mut limits = Limits::default();
    (limits.file_bytes, limits.values) = (usize::MAX, usize::MAX);
    Rig::with_limits(&openbone_runtime::Document::from_bytes_with(document, &limits)?, &limits)
}

/// One step, after which what it reported is thrown away.
pub fn advance<H: ScriptHost>(instance: &mut Instance<H>) {
    instance.advance(black_box(DT)).expect("a step of 1/60 s is within the limits");
    instance.drain_events().for_each(drop);
    instance.drain_audio().for_each(drop);
    instance.drain_reports().for_each(drop);
}

/// One step and the complete draw list.
pub fn frame<H: ScriptHost>(instance: &mut Instance<H>) {
    advance(instance);
    black_box(instance.draw_list());
}
