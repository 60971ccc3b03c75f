//! A pose as geometry: the draw list, bounding boxes and hit areas.

pub(crate) mod bounds;
pub(crate) mod builder;
mod extent;
pub(crate) mod hit;
mod layout;
pub(crate) mod list;
mod marks;
mod sequence;
mod vertices;
