//! Playing animations: sampling their keys, writing them to a pose, and mixing them on tracks.

pub(crate) mod apply;
pub(crate) mod curve;
mod marks;
pub(crate) mod playhead;
pub(crate) mod sampler;
pub(crate) mod slider;
mod span;
pub(crate) mod tracks;
