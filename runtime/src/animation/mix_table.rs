//! How long a fade takes when its call does not say.

use crate::ids::AnimationId;
use crate::save::saved;
use crate::table::Table;

/// The seconds of the reference's `play`.
pub(super) const USUAL_MIX: f64 = 0.2;

/// From one animation to another. None stands for any.
type Pair = [Option<AnimationId>; 2];

#[derive(Clone, Debug, Default)]
pub(crate) struct MixTable(Table<Pair, f64>);

saved!(MixTable { 0 });

impl MixTable {
    pub fn set(&mut self, pair: Pair, seconds: f64) {
        self.0.set(pair, Some(seconds));
    }

    /// The time of the row that fits best. Where a fade leads counts for more than where it comes from.
    pub fn get(&self, [from, to]: Pair) -> f64 {
        let rows = [[from, to], [None, to], [from, None], [None, None]];
        rows.iter().find_map(|pair| self.0.get(pair)).map_or(USUAL_MIX, |&seconds| seconds)
    }
}
