//! Where the timelines of an animation stand at a given time. It reads keys, and writes to no pose.

mod block;
pub(crate) mod curve;
mod replay;
pub(crate) mod sampler;
pub(crate) mod span;
