//! What the official DragonBones runtime shows at a given time, as its steps become small.

pub(crate) mod pose;
pub(crate) mod schedule;
pub(crate) mod timeline;

/// Seconds within which two times are one instant. Sums of frame lengths are not exact.
pub(crate) const INSTANT: f64 = 1e-8;
