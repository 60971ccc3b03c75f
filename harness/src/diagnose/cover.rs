//! Sorts the roots of all failures into as few heaps as there seem to be faults.
//!
//! A broken suspect fails some unknown share of the runs that exercise it. So a set of suspects has a likelihood: each
//! has to have made the roots that are laid on it, and to have spared the runs that pass. That favours a suspect that
//! nearly always fails over one that is merely everywhere. Each further suspect has a price, and so has each root that
//! is laid on none. The constants were fitted to the wrong ports that docs/diagnosis.md describes.

use super::evidence::{Candidate, Member, Scope, Split, Tally, likelihood, next_likelihood};

/// The price of the first suspect. Each further one costs less, since a port with several faults tends to have many.
const SUSPECT: f64 = -6.0;
/// What the likelihood counts for. Cases are much alike, so they tell less than so many independent trials would.
const LIKELIHOOD: f64 = 0.75;
/// The price of a run's first root that is laid on none, and of any other, which may be an echo after all.
const UNEXPLAINED: f64 = -14.0;
const UNEXPLAINED_LATER: f64 = -2.0;
/// For a suspect that fails a case that was written for its rule, as most mistakes do.
const FAILS_ITS_OWN: f64 = 2.5;
/// For one that fails its own rung of a ladder.
const FAILS_ITS_RUNG: f64 = 1.0;
/// Against one whose failures are of several kinds, for each further kind. One mistake mostly shows in one way.
const ANOTHER_KIND: f64 = -1.0;
/// Against one whose failures are wrong in aspects that it does not change, times the logarithm of their number.
const MISFITS: f64 = -1.3;
/// For each root, against one that was at work elsewhere.
const ELSEWHERE: f64 = -1.0;
/// Against one that is known only by the cases that were written for it.
const UNMARKED: f64 = -0.5;
/// What the right samples before a wrong one count for, in passing runs.
const RIGHT_START: f64 = 0.5;

impl Candidate {
    fn spared(&self) -> Split {
        Split { others: self.passed.others + RIGHT_START * self.right_starts, ..self.passed }
    }

    fn score(&self, tally: &Tally) -> f64 {
        let counts = [
            (f64::from(self.scope == Scope::Cases), UNMARKED),
            (tally.failed.own.min(1.0), FAILS_ITS_OWN),
            (tally.own_rungs.min(1.0), FAILS_ITS_RUNG),
            (f64::from(tally.kinds.count_ones().saturating_sub(1)), ANOTHER_KIND),
            (libm::log1p(tally.misfits), MISFITS),
            (tally.elsewhere, ELSEWHERE),
        ];
        SUSPECT
            + tally.odds
            + LIKELIHOOD * likelihood(tally.failed, self.spared())
            + counts.iter().map(|(count, weight)| count * weight).sum::<f64>()
    }
}

struct Search<'a> {
    candidates: &'a [Candidate],
    /// How likely each is to fail a run, going by all that it could account for.
    shares: Vec<Split>,
    is_first: &'a [bool],
}

/// The roots of each suspect in the best set that a local search finds. `is_first` says of each root whether it is the
/// first of its run.
pub(super) fn heaps(candidates: &[Candidate], is_first: &[bool]) -> Vec<Vec<usize>> {
    let share = |it: &Candidate| next_likelihood(Tally::of(&it.members).failed, it.spared());
    let search = Search { candidates, shares: candidates.iter().map(share).collect(), is_first };
    let alone = Vec::from_iter((0..candidates.len()).map(|candidate| search.score(&[candidate])));
    let mut order = Vec::from_iter(0..candidates.len());
    order.sort_by(|&a, &b| alone[b].total_cmp(&alone[a]));

    let (mut chosen, mut best, mut has_improved) = (Vec::new(), search.score(&[]), true);
    while std::mem::take(&mut has_improved) {
        for &candidate in &order {
            let (tried, score) = search.with(&chosen, candidate);
            if score > best + 1e-9 {
                (chosen, best, has_improved) = (tried, score, true);
            }
        }
    }
    let mut heaps = vec![Vec::new(); chosen.len()];
    for (place, member) in search.lay(&chosen).into_iter().flatten() {
        heaps[place].push(member.root);
    }
    heaps.retain(|heap| !heap.is_empty());
    heaps
}

impl Search<'_> {
    /// For each root, the place in `set` of the candidate that is likeliest to have made it.
    fn lay(&self, set: &[usize]) -> Vec<Option<(usize, &Member)>> {
        let unexplained = |root: usize| match self.is_first[root] {
            true => f64::NEG_INFINITY,
            false => UNEXPLAINED_LATER,
        };
        let mut laid = Vec::from_iter((0..self.is_first.len()).map(|it| (unexplained(it), None)));
        for (place, &candidate) in set.iter().enumerate() {
            let mut shares = self.shares[candidate];
            for member in &self.candidates[candidate].members {
                let likelihood = *shares.of(member.is_own)
                    + member.odds
                    + ELSEWHERE * f64::from(member.is_elsewhere);
                if likelihood > laid[member.root].0 {
                    laid[member.root] = (likelihood, Some((place, member)));
                }
            }
        }
        laid.into_iter().map(|(_, on)| on).collect()
    }

    fn score(&self, set: &[usize]) -> f64 {
        let mut tallies = vec![Tally::default(); set.len()];
        let mut score = libm::lgamma(set.len() as f64 + 1.0);
        // A run pays once for the later roots that are left over.
        let mut has_paid = false;
        for (on, &is_first) in self.lay(set).into_iter().zip(self.is_first) {
            has_paid &= !is_first;
            match on {
                Some((place, member)) => tallies[place].add(member),
                None if is_first => score += UNEXPLAINED,
                None if std::mem::replace(&mut has_paid, true) => {}
                None => score += UNEXPLAINED_LATER,
            }
        }
        let scores = set.iter().zip(&tallies).map(|(&it, tally)| self.candidates[it].score(tally));
        score + scores.sum::<f64>()
    }

    /// A set with one more candidate, and without those that this makes needless.
    fn with(&self, set: &[usize], candidate: usize) -> (Vec<usize>, f64) {
        let mut is_covered = vec![false; self.is_first.len()];
        self.candidates[candidate].members.iter().for_each(|it| is_covered[it.root] = true);
        let overlaps =
            |other: usize| self.candidates[other].members.iter().any(|it| is_covered[it.root]);

        let mut kept =
            Vec::from_iter(set.iter().copied().filter(|&it| it != candidate).chain([candidate]));
        let mut best = self.score(&kept);
        for &other in set.iter().filter(|&&other| other != candidate && overlaps(other)) {
            let without = Vec::from_iter(kept.iter().copied().filter(|&it| it != other));
            let score = self.score(&without);
            if score >= best {
                (kept, best) = (without, score);
            }
        }
        (kept, best)
    }
}
