//! Keeps the poses of a run's failures within one bound, however many there are.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::explain::Poses;
use crate::result::{CaseResult, Cause, Status};

/// The part of the room that waits for the causes, which are known only at the end.
const CAUSES_ROOM: usize = Poses::TOTAL_ROOM / 5;

/// What goes first when room is short: known failures, then the largest, then the last in the run.
type Rank = (bool, usize, usize);

/// The poses of the best ranks that fit. They do not depend on the order in which the cases end.
pub(super) struct Album(Mutex<Shelf>);

struct Shelf {
    room: usize,
    used: usize,
    kept: BTreeMap<Rank, Arc<str>>,
    /// The best rank that did not fit. A worse one must not take the gap that it left.
    refused: Option<Rank>,
}

impl Shelf {
    fn new(room: usize) -> Self {
        Self { room, used: 0, kept: BTreeMap::new(), refused: None }
    }

    fn offer(&mut self, rank: Rank, json: Arc<str>) {
        if self.refused.is_some_and(|refused| refused < rank) {
            return;
        }
        self.used += rank.1;
        self.kept.insert(rank, json);
        while self.used > self.room
            && let Some((worst, _)) = self.kept.pop_last()
        {
            self.used -= worst.1;
            self.refused = Some(worst);
        }
    }
}

impl Album {
    pub fn new() -> Self {
        Self(Mutex::new(Shelf::new(Poses::TOTAL_ROOM - CAUSES_ROOM)))
    }

    /// Takes the poses out of the result at this place in the run.
    pub fn take(&self, index: usize, result: &mut CaseResult) {
        let is_known = result.status != Status::Failed;
        if let Some(poses) = poses_of(result)
            && let Some(json) = poses.json.take()
        {
            let mut shelf = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            shelf.offer((is_known, poses.size, index), json);
        }
    }

    /// Puts back those that were kept.
    pub fn give_back(self, results: &mut [CaseResult]) {
        let shelf = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        for ((.., index), json) in shelf.kept {
            if let Some(poses) = results.get_mut(index).and_then(poses_of) {
                poses.json = Some(json);
            }
        }
    }
}

/// Gets back the poses of each cause's first case, where they were left out. `again` checks a case once more, and keeps
/// so many coordinates.
pub(super) fn retake(
    results: &mut [CaseResult],
    causes: &[Cause],
    mut again: impl FnMut(&CaseResult, usize) -> Option<CaseResult>,
) {
    let is_new = |&index: &usize| results[index].status == Status::Failed;
    let mut firsts =
        Vec::from_iter(causes.iter().filter_map(|it| it.cases.iter().copied().find(is_new)));
    firsts.retain(|&index| poses_of(&mut results[index]).is_some_and(|it| it.json.is_none()));
    let room = Poses::ROOM.min(CAUSES_ROOM / firsts.len().max(1));
    for index in firsts {
        // The picture of some other failure would not match the words.
        let words = |result: &CaseResult| result.failure.as_ref().map(|it| it.describe());
        let mut second =
            again(&results[index], room).filter(|it| words(it) == words(&results[index]));
        if let (Some(old), Some(new)) =
            (poses_of(&mut results[index]), second.as_mut().and_then(poses_of))
        {
            std::mem::swap(old, new);
        }
    }
}

fn poses_of(result: &mut CaseResult) -> Option<&mut Poses> {
    result.failure.as_mut()?.divergence.as_mut()?.poses.as_mut()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_that_fit_are_kept_in_whatever_order_they_come() {
        let mut ranks = [(false, 4, 0), (false, 3, 1), (false, 4, 2), (false, 9, 3), (true, 1, 4)];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            random.shuffle(&mut ranks);
            let mut shelf = Shelf::new(10);
            for rank in ranks {
                shelf.offer(rank, "".into());
                assert!(shelf.kept.keys().map(|it| it.1).sum::<usize>() <= 10);
            }
            assert_eq!(Vec::from_iter(shelf.kept.keys().map(|it| it.2)), [1, 0], "{ranks:?}");
        }
    }
}
