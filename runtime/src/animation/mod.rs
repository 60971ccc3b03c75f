//! Playing animations: writing their values to a pose, and mixing them on tracks.

pub(crate) mod apply;
mod marks;
pub(crate) mod playhead;
pub(crate) mod slider;
pub(crate) mod tracks;
