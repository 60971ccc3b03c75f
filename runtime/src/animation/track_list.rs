//! An instance's tracks, by their numbers.

use std::ops::{Deref, DerefMut};

use super::track::Track;
use crate::save::{self, Reader, Saved, Writer};

/// The tracks that are in use, from the lowest. It keeps the memory of those that were, so that rolling back and forth
/// over the first use of a track allocates nothing.
#[derive(Debug, Default)]
pub(super) struct TrackList {
    tracks: Vec<Track>,
    used: usize,
}

impl TrackList {
    pub fn find(&self, number: usize) -> Result<usize, usize> {
        self.binary_search_by_key(&number, |track| track.number)
    }

    /// The index of a track, which is made if need be.
    pub fn open(&mut self, number: usize) -> usize {
        self.find(number).unwrap_or_else(|index| {
            self.set_len(self.used + 1);
            self[index..].rotate_right(1);
            self[index].clone_from(&Track { number, ..Track::default() });
            index
        })
    }

    pub fn clear(&mut self) {
        self.used = 0;
    }

    fn set_len(&mut self, used: usize) {
        self.tracks.resize_with(used.max(self.tracks.len()), Track::default);
        self.used = used;
    }
}

impl Deref for TrackList {
    type Target = [Track];

    fn deref(&self) -> &[Track] {
        &self.tracks[..self.used]
    }
}

impl DerefMut for TrackList {
    fn deref_mut(&mut self) -> &mut [Track] {
        &mut self.tracks[..self.used]
    }
}

impl Clone for TrackList {
    fn clone(&self) -> Self {
        Self { tracks: self.to_vec(), used: self.used }
    }

    fn clone_from(&mut self, source: &Self) {
        self.set_len(source.used);
        self.clone_from_slice(source);
    }
}

impl Saved for TrackList {
    fn write(&self, out: &mut Writer<'_>) {
        out.list(self.iter());
    }

    fn read(input: &mut Reader<'_>) -> save::Result<Self> {
        let tracks: Vec<Track> = input.read()?;
        input
            .require(tracks.is_sorted_by(|a, b| a.number < b.number), "the order of the tracks")?;
        Ok(Self { used: tracks.len(), tracks })
    }
}
