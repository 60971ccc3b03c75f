//! Playing animations: writing their values to a pose, and mixing them on tracks.

pub(crate) mod apply;
pub(crate) mod changes;
mod deform;
pub(crate) mod entry;
mod marks;
pub(crate) mod mix_table;
pub(crate) mod playback;
pub(crate) mod playhead;
pub(crate) mod slider;
mod smooth;
mod timing;
pub(crate) mod track;
mod track_list;
pub(crate) mod tracks;
pub(crate) mod travel;
