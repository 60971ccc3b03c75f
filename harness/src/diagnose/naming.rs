//! Finds the rule behind roots that are known to belong together.
//!
//! The weights are those of a logistic regression on the wrong ports that docs/diagnosis.md describes. Cases are much
//! alike, so most of them go with the logarithm of a count.

use std::collections::{BTreeMap, BTreeSet};

use super::evidence::{Candidate, Scope, Tally, likelihood};

const LIKELIHOOD: f64 = 0.17;
/// For each run that the suspect cannot account for.
const EACH_MISSED: f64 = -0.64;

const MISSED: f64 = -2.1;
const PASSES: f64 = -1.05;
const OWN_PASSES: f64 = 0.6;
const OWN_FAILURES: f64 = 2.3;
const OWN_RUNGS: f64 = 1.2;
const MISFITS: f64 = -1.0;
const IDLE: f64 = -0.9;
const FRESH: f64 = 0.9;
const ELSEWHERE: f64 = -0.3;
/// There is more to get wrong in a rule with many.
const OPERATIONS: f64 = 0.45;
const PIECES: f64 = -0.2;

const WHOLE_RULE: f64 = -0.7;
const SHARED: f64 = -0.9;
const CASES: f64 = 0.4;

/// A rule that is at least this likely, next to the likeliest, fits nearly as well.
const CLOSE: f64 = 0.12;

/// The rules that fit best, the likeliest first, each by its likeliest candidate. `is_laid` says of each root whether it
/// is among those to account for, and they are of so many `runs`.
pub(super) fn rank(candidates: &[Candidate], is_laid: &[bool], runs: usize) -> Vec<usize> {
    let scores = candidates.iter().enumerate().filter_map(|(index, candidate)| {
        let tally = Tally::of(candidate.members.iter().filter(|it| is_laid[it.root]));
        (tally.failed.total() > 0.0).then(|| (index, score(candidate, &tally, runs)))
    });
    let mut scores = Vec::from_iter(scores);
    scores.sort_by(|a, b| b.1.total_cmp(&a.1));

    // A rule is broken if any of its pieces is.
    let mut rules = BTreeMap::new();
    for &(index, score) in &scores {
        rules.entry(candidates[index].rule).or_insert((index, 0.0)).1 +=
            libm::exp(score - scores[0].1);
    }
    let mut rules = Vec::from_iter(rules.into_values());
    rules.sort_by(|a, b| b.1.total_cmp(&a.1));
    rules.iter().take_while(|it| it.1 >= CLOSE * rules[0].1).map(|it| it.0).collect()
}

/// The roots of a heap that its `best` candidate cannot account for, if they also show in another way than those that it
/// can. Two rare faults get into one heap when some piece that nearly every case uses could have made both.
pub(super) fn strangers(candidates: &[Candidate], is_laid: &[bool], best: usize) -> Vec<usize> {
    let own = || candidates[best].members.iter().filter(|it| is_laid[it.root]);
    let runs = BTreeSet::from_iter(own().map(|it| it.run));
    let kinds = own().fold(0, |kinds, it| kinds | it.kind);
    let all = candidates.iter().flat_map(|it| &it.members);
    let others = all.filter(|it| is_laid[it.root] && !runs.contains(&it.run));
    let others = BTreeMap::from_iter(others.map(|it| (it.root, it.kind)));
    let are_alike = others.values().any(|kind| kind & kinds != 0);
    if are_alike { Vec::new() } else { others.into_keys().collect() }
}

fn score(candidate: &Candidate, tally: &Tally, runs: usize) -> f64 {
    let (passed, missed) = (candidate.passed, runs as f64 - tally.failed.total());
    let counts = [
        (missed, MISSED),
        (passed.total(), PASSES),
        (passed.own, OWN_PASSES),
        (tally.failed.own, OWN_FAILURES),
        (tally.own_rungs, OWN_RUNGS),
        (tally.misfits, MISFITS),
        (tally.idle, IDLE),
        (tally.fresh, FRESH),
        (tally.elsewhere, ELSEWHERE),
        (candidate.operations as f64, OPERATIONS),
    ];
    let scope = match candidate.scope {
        Scope::Piece(pieces) => PIECES * libm::log(pieces as f64),
        Scope::Rule => WHOLE_RULE,
        Scope::Operation => SHARED,
        Scope::Cases => CASES,
    };
    LIKELIHOOD * likelihood(tally.failed, passed)
        + EACH_MISSED * missed
        + counts.iter().map(|&(count, weight)| weight * libm::log1p(count)).sum::<f64>()
        + scope
        + tally.odds
}

#[cfg(test)]
mod tests {
    use super::super::evidence::{Member, Split};
    use super::*;

    /// Each root is a run of its own, with a kind.
    fn candidate(rule: &'static str, roots: &[(usize, u64)]) -> Candidate {
        let member = |&(root, kind)| Member {
            root,
            run: root,
            kind,
            is_own: false,
            is_rung: false,
            is_misfit: false,
            is_idle: false,
            is_fresh: false,
            is_elsewhere: false,
            odds: 0.0,
        };
        let (passed, members) = (Split::default(), roots.iter().map(member).collect());
        Candidate { rule, scope: Scope::Rule, operations: 0, passed, right_starts: 0.0, members }
    }

    #[test]
    fn a_failure_leaves_a_rule_that_cannot_have_made_it_only_if_it_looks_different() {
        for (kind, expected) in [(1, vec![]), (2, vec![1])] {
            let candidates =
                [candidate("audio.play", &[(0, 1)]), candidate("track.time", &[(0, 1), (1, kind)])];
            assert_eq!(strangers(&candidates, &[true; 2], 0), expected);
            assert!(strangers(&candidates, &[true; 2], 1).is_empty());
        }
    }
}
