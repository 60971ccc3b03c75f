//! A bit-exact runtime for OpenBone 2D skeletal animation.

#[allow(dead_code)]
mod format;
mod limits;

pub use format::{Document, LoadError, Precision, json_text};
pub use limits::{LimitExceeded, Limits};
