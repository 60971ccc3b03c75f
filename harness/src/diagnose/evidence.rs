//! The evidence about one suspect, in the form in which it is weighed. All scores are logarithms of odds.

/// The beta distributions of the share that a broken suspect fails, of the runs written for its rule and of the others.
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

    pub fn total(self) -> f64 {
        self.own + self.others
    }
}

/// How likely a broken suspect is to fail just so many runs, and to spare so many.
pub(super) fn likelihood(failed: Split, passed: Split) -> f64 {
    let ln_beta = |a: f64, b: f64| libm::lgamma(a) + libm::lgamma(b) - libm::lgamma(a + b);
    let of = |[a, b]: [f64; 2], failed, passed| ln_beta(a + failed, b + passed) - ln_beta(a, b);
    of(OWN_SHARE, failed.own, passed.own) + of(OTHER_SHARE, failed.others, passed.others)
}

/// How likely it is after that to fail one more run of each kind.
pub(super) fn next_likelihood(failed: Split, passed: Split) -> Split {
    let of = |[a, b]: [f64; 2], failed, passed| libm::log((a + failed) / (a + b + failed + passed));
    Split {
        own: of(OWN_SHARE, failed.own, passed.own),
        others: of(OTHER_SHARE, failed.others, passed.others),
    }
}

/// What sort of thing a suspect is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    /// One of so many marked pieces of a rule.
    Piece(usize),
    Rule,
    /// An operation that several rules share.
    Operation,
    /// Whatever the cases that were written for a rule have in common, or those that make a call.
    Cases,
}

/// A suspect, with the roots that it could account for.
pub(super) struct Candidate {
    pub rule: &'static str,
    pub scope: Scope,
    /// How many operators and functions the rule's formulas have.
    pub operations: usize,
    /// The runs in which it did no harm.
    pub passed: Split,
    /// How many failed runs gave a right sample with it first.
    pub right_starts: f64,
    /// In the order of their roots.
    pub members: Vec<Member>,
}

/// What one root of a failed run says of a suspect.
#[derive(Clone, Copy)]
pub(super) struct Member {
    /// Its place among the roots of all runs, in which those of one run stand together.
    pub root: usize,
    pub run: usize,
    /// The run was written for the suspect's rule.
    pub is_own: bool,
    /// The run is the lowest rung of a ladder that fails.
    pub is_rung: bool,
    /// One bit, which stands for its kind of symptom.
    pub kind: u64,
    /// It is wrong in an aspect that the suspect's rule does not change.
    pub is_misfit: bool,
    /// The suspect was not at work on it since the last right sample.
    pub is_idle: bool,
    /// The suspect came to work on it only after the last right sample.
    pub is_fresh: bool,
    /// The suspect worked only on other bones or slots, from which it is not computed.
    pub is_elsewhere: bool,
    /// What the form of the error, or shrinking, says for or against the suspect.
    pub odds: f64,
}

/// The sums over some members of one candidate. A run counts once, by the first of its roots.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub failed: Split,
    pub own_rungs: f64,
    pub kinds: u64,
    pub misfits: f64,
    pub idle: f64,
    pub fresh: f64,
    pub elsewhere: f64,
    pub odds: f64,
    last_run: Option<usize>,
}

impl Tally {
    pub fn add(&mut self, member: &Member) {
        self.elsewhere += f64::from(member.is_elsewhere);
        if self.last_run.replace(member.run) == Some(member.run) {
            return;
        }
        *self.failed.of(member.is_own) += 1.0;
        self.own_rungs += f64::from(member.is_own && member.is_rung);
        self.kinds |= member.kind;
        self.misfits += f64::from(member.is_misfit);
        self.idle += f64::from(member.is_idle);
        self.fresh += f64::from(member.is_fresh);
        self.odds += member.odds;
    }

    pub fn of<'a>(members: impl IntoIterator<Item = &'a Member>) -> Self {
        let mut tally = Self::default();
        members.into_iter().for_each(|member| tally.add(member));
        tally
    }
}
