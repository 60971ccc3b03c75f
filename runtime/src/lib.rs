//! A bit-exact runtime for OpenBone 2D skeletal animation.

mod limits;

pub use limits::{LimitExceeded, Limits};
