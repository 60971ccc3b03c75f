//! Timelines, curves and tracks.

pub(crate) mod curve;
