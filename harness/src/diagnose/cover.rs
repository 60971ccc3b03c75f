//! Chooses the few suspects that best account for all failures.
//!
//! A broken suspect fails some unknown share of the runs that exercise it. So a set of suspects has a likelihood: each
//! has to have made the failures that are laid on it, and to have spared the runs that pass. That favours a suspect
//! that nearly always fails over one that is merely everywhere. Each further suspect has a price, and so has each
//! failure that is laid on none. All scores here are logarithms, and the constants were fitted to
//! the wrong ports that docs/diagnosis.md describes.

use openbone_spec::Rule;

/// The price of the first suspect. Each further one costs less, since a port with several faults tends to have many.
const SUSPECT: f64 = -6.0;
/// The price of a failure that is laid on none.
const UNEXPLAINED: f64 = -14.0;
/// For a suspect that fails a case that was written for its rule, as most mistakes do.
const FAILS_ITS_OWN: f64 = 3.0;
/// Against one whose failures are of several kinds, for each further kind. One mistake mostly shows in one way.
const ANOTHER_KIND: f64 = -1.5;
/// Against one whose failures are wrong in aspects that it does not change, times the logarithm of their number.
const MISFITS: f64 = -1.3;
/// A suspect that scores within this of the chosen one is its rival.
const CLOSE: f64 = 2.5;
/// The beta distributions of the share that fails, of the cases written for the rule and of the others.
const OWN_SHARE: [f64; 2] = [2.0, 2.0];
const OTHER_SHARE: [f64; 2] = [0.4, 1.0];

/// An amount of runs: those written for a suspect's rule, and the others.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Split {
    pub own: f64,
    pub others: f64,
}

impl Split {
    pub fn of(&mut self, is_own: bool) -> &mut f64 {
        if is_own { &mut self.own } else { &mut self.others }
    }
}

/// A suspect, with the failures that it could account for.
pub(super) struct Candidate {
    pub rule: &'static Rule,
    /// What speaks for or against it before any run.
    pub prior: f64,
    pub passed: Split,
    pub members: Vec<Member>,
}

pub(super) struct Member {
    pub failure: usize,
    /// Its case was written for the suspect's rule.
    pub is_own: bool,
    /// One bit, which stands for its kind of symptom.
    pub kind: u64,
    /// It is wrong in an aspect that the suspect's rule does not change.
    pub is_misfit: bool,
    /// What else the failure itself says for or against the suspect.
    pub odds: f64,
}

/// A candidate that was chosen.
pub(super) struct Choice {
    pub candidate: usize,
    /// Those that are laid on it.
    pub failures: Vec<usize>,
    /// The candidates that would do nearly as well in its place, the best first.
    pub rivals: Vec<usize>,
}

/// The failures that are laid on one candidate.
#[derive(Clone, Copy, Default)]
struct Load {
    failed: Split,
    kinds: u64,
    misfits: f64,
    odds: f64,
}

impl Load {
    fn add(&mut self, member: &Member) {
        *self.failed.of(member.is_own) += 1.0;
        self.kinds |= member.kind;
        self.misfits += f64::from(member.is_misfit);
        self.odds += member.odds;
    }
}

impl Candidate {
    fn score(&self, Load { failed, kinds, misfits, odds }: Load) -> f64 {
        let likelihood = |[a, b]: [f64; 2], failed: f64, passed: f64| {
            let ln_beta = |a: f64, b: f64| libm::lgamma(a) + libm::lgamma(b) - libm::lgamma(a + b);
            ln_beta(a + failed, b + passed) - ln_beta(a, b)
        };
        SUSPECT
            + self.prior
            + odds
            + likelihood(OWN_SHARE, failed.own, self.passed.own)
            + likelihood(OTHER_SHARE, failed.others, self.passed.others)
            + if failed.own > 0.0 { FAILS_ITS_OWN } else { 0.0 }
            + ANOTHER_KIND * f64::from(kinds.count_ones().saturating_sub(1))
            + MISFITS * libm::log1p(misfits)
    }

    /// How likely it is to fail a run of each kind, going by all that it could account for.
    fn shares(&self) -> Split {
        let mut failed = Split::default();
        self.members.iter().for_each(|member| *failed.of(member.is_own) += 1.0);
        let share = |[a, b]: [f64; 2], failed: f64, passed: f64| {
            libm::log((a + failed) / (a + b + failed + passed))
        };
        Split {
            own: share(OWN_SHARE, failed.own, self.passed.own),
            others: share(OTHER_SHARE, failed.others, self.passed.others),
        }
    }
}

struct Search<'a> {
    candidates: &'a [Candidate],
    shares: Vec<Split>,
    failures: usize,
}

/// The best set that a local search finds, the best candidate on its own first.
pub(super) fn choose(candidates: &[Candidate], failures: usize) -> Vec<Choice> {
    let search =
        Search { candidates, shares: candidates.iter().map(Candidate::shares).collect(), failures };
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
    chosen.sort_by(|&a, &b| alone[b].total_cmp(&alone[a]));

    let laid = search.lay(&chosen);
    let choice = |(place, &candidate): (usize, &usize)| {
        let instead = |rival: usize| {
            let mut set = chosen.clone();
            set[place] = rival;
            (rival, search.score(&set))
        };
        let rivals =
            order.iter().filter(|rival| !chosen.contains(rival)).map(|&rival| instead(rival));
        let mut rivals = Vec::from_iter(rivals.filter(|(_, score)| *score > best - CLOSE));
        rivals.sort_by(|a, b| b.1.total_cmp(&a.1));
        let failures = (0..failures).filter(|&it| laid[it].is_some_and(|(on, _)| on == place));
        Choice {
            candidate,
            failures: failures.collect(),
            rivals: rivals.iter().map(|it| it.0).collect(),
        }
    };
    chosen.iter().enumerate().map(choice).collect()
}

impl Search<'_> {
    /// For each failure, the place in `set` of the candidate that is likeliest to have made it.
    fn lay(&self, set: &[usize]) -> Vec<Option<(usize, &Member)>> {
        let mut laid = vec![(f64::NEG_INFINITY, None); self.failures];
        for (place, &candidate) in set.iter().enumerate() {
            let mut shares = self.shares[candidate];
            for member in &self.candidates[candidate].members {
                let likelihood = *shares.of(member.is_own) + member.odds;
                if likelihood > laid[member.failure].0 {
                    laid[member.failure] = (likelihood, Some((place, member)));
                }
            }
        }
        laid.into_iter().map(|(_, on)| on).collect()
    }

    fn score(&self, set: &[usize]) -> f64 {
        let (mut loads, mut score) =
            (vec![Load::default(); set.len()], libm::lgamma(set.len() as f64 + 1.0));
        for on in self.lay(set) {
            match on {
                Some((place, member)) => loads[place].add(member),
                None => score += UNEXPLAINED,
            }
        }
        score
            + set.iter().zip(loads).map(|(&it, load)| self.candidates[it].score(load)).sum::<f64>()
    }

    /// A set with one more candidate, and without those that this makes needless.
    fn with(&self, set: &[usize], candidate: usize) -> (Vec<usize>, f64) {
        let mut is_covered = vec![false; self.failures];
        self.candidates[candidate].members.iter().for_each(|it| is_covered[it.failure] = true);
        let overlaps =
            |other: usize| self.candidates[other].members.iter().any(|it| is_covered[it.failure]);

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
