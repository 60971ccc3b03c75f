//! A bit-exact runtime for OpenBone 2D skeletal animation.

mod animation;
#[allow(dead_code)]
mod format;
#[allow(dead_code, unused_imports)]
pub mod js;
mod limits;
mod simd;

pub use format::{Document, LoadError, Precision, json_text};
pub use limits::{LimitExceeded, Limits};
#[doc(hidden)]
pub use simd::InstructionSet;
