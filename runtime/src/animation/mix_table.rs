//! How long a fade takes when its call does not say.

use crate::ids::AnimationId;

/// The seconds of the reference's `play`.
pub(super) const USUAL_MIX: f64 = 0.2;

/// From one animation to another. None stands for any.
type Pair = [Option<AnimationId>; 2];

#[derive(Clone, Debug, Default)]
pub(crate) struct MixTable {
    /// Sorted by pair.
    times: Vec<(Pair, f64)>,
}

impl MixTable {
    pub fn set(&mut self, pair: Pair, seconds: f64) {
        match self.find(pair) {
            Ok(index) => self.times[index].1 = seconds,
            Err(index) => self.times.insert(index, (pair, seconds)),
        }
    }

    /// The time of the row that fits best. Where a fade leads counts for more than where it comes from.
    pub fn get(&self, [from, to]: Pair) -> f64 {
        let rows = [[from, to], [None, to], [from, None], [None, None]];
        let found = rows.into_iter().find_map(|pair| self.find(pair).ok());
        found.map_or(USUAL_MIX, |index| self.times[index].1)
    }

    fn find(&self, pair: Pair) -> Result<usize, usize> {
        self.times.binary_search_by_key(&pair, |row| row.0)
    }
}
