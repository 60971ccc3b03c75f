//! What passing and failing runs say for and against each suspect.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use openbone_spec::Rule;

use super::cover::{self, Candidate, Member, Split};
use super::trace::Trace;
use crate::port::Site;
use crate::result::{Symptom, SymptomKind};

// These are logarithms of odds.
/// Against a suspect that was not at work between the last right sample and the first wrong one.
const IDLE: f64 = -0.3;
/// Against one that the failure was seen to do without.
const DISPENSABLE: f64 = -2.2;
/// For one whose breach is known to leave just such an error.
const SIGNED: f64 = 1.0;
/// Against a rule about the last bits of numbers, for an error that is no such thing.
const GROSS: f64 = -1.1;
/// Against a suspect that is known only by the cases that were written for it.
const UNMARKED: f64 = -0.5;
/// For a rule, times the logarithm of its length: there is more to get wrong in a long one.
const LENGTH: f64 = 0.8;

const USUAL_LENGTH: f64 = 500.0;
const LAST_BIT_RULES: [&str; 5] =
    ["number.double", "number.sin-cos", "number.functions", "number.hypot", "draw.float32"];

/// What the right samples before a wrong one count for, in passing runs.
const RIGHT_START: f64 = 0.5;

/// Something that a port can get wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Suspect {
    /// One piece of a rule.
    Site(Site),
    /// All of a rule.
    Rule(&'static str),
    /// Whatever the cases that were written for a rule have in common, which our markers may not tell apart.
    Cases(&'static str),
}

impl Suspect {
    fn rule(self) -> &'static str {
        match self {
            Self::Site(site) => site.rule(),
            Self::Rule(id) | Self::Cases(id) => id,
        }
    }

    fn all(sites: &BTreeSet<Site>, labels: &[&'static str]) -> BTreeSet<Self> {
        let pieces = sites.iter().flat_map(|&site| [Self::Site(site), Self::Rule(site.rule())]);
        pieces.chain(labels.iter().map(|id| Self::Cases(id))).collect()
    }
}

/// A run that failed.
struct Failed {
    trace: Trace,
    /// The rules that its case was written for.
    labels: Vec<&'static str>,
    symptom: Symptom,
    /// What is left of its sites when it is shrunk.
    needed: Option<BTreeSet<Site>>,
}

/// The evidence of a run or a hunt. Failures go by keys of the caller's choosing.
#[derive(Default)]
pub(crate) struct Spectrum {
    /// How much has passed that exercises each suspect, and how many whole runs are among that.
    passes: HashMap<Suspect, (Split, usize)>,
    failures: BTreeMap<usize, Failed>,
}

/// Failures that one rule accounts for.
pub(crate) struct Group {
    pub rule: &'static Rule,
    /// Their keys, in order.
    pub failures: Vec<usize>,
    /// How many runs exercise the same part of the rule, and pass.
    pub passes: usize,
    pub alternatives: Vec<&'static Rule>,
}

impl Spectrum {
    /// Adds a run that passed, whose case was written for the rules in `labels`.
    pub fn add_pass(&mut self, sites: &BTreeSet<Site>, labels: &[&'static str]) {
        for suspect in Suspect::all(sites, labels) {
            let (passed, runs) = self.passes.entry(suspect).or_default();
            *passed.of(labels.contains(&suspect.rule())) += 1.0;
            *runs += 1;
        }
    }

    /// Adds a failure, with the trace of its symptom's steps.
    pub fn add_failure(
        &mut self,
        key: usize,
        symptom: &Symptom,
        trace: Trace,
        labels: &[&'static str],
    ) {
        if symptom.kind == SymptomKind::Differs {
            for suspect in Suspect::all(&trace.before, &[]) {
                self.passes.entry(suspect).or_default().0.others += RIGHT_START;
            }
        }
        let symptom = Symptom { steps: Vec::new(), ..symptom.clone() };
        self.failures.insert(key, Failed { trace, labels: labels.to_vec(), symptom, needed: None });
    }

    pub fn remove_failure(&mut self, key: usize) {
        self.failures.remove(&key);
    }

    /// Adds the sites that are left of a failure when it is shrunk.
    pub fn add_shrunk(&mut self, key: usize, needed: BTreeSet<Site>) {
        if let Some(failure) = self.failures.get_mut(&key) {
            failure.needed = Some(needed);
        }
    }

    /// The few rules that best account for the failures. A failure that fits none is in no group.
    pub fn groups(&self) -> Vec<Group> {
        let (suspects, candidates): (Vec<_>, Vec<_>) = self.candidates().into_iter().unzip();
        let keys = Vec::from_iter(self.failures.keys().copied());
        let mut groups: Vec<Group> = Vec::new();
        for choice in cover::choose(&candidates, keys.len()) {
            let rule = candidates[choice.candidate].rule;
            let at = groups.iter().position(|group| group.rule == rule).unwrap_or_else(|| {
                let mut alternatives: Vec<&Rule> = Vec::new();
                for other in choice.rivals.iter().map(|&rival| candidates[rival].rule) {
                    alternatives
                        .extend((other != rule && !alternatives.contains(&other)).then_some(other));
                }
                groups.push(Group { rule, failures: Vec::new(), passes: 0, alternatives });
                groups.len() - 1
            });
            let passes = self.passes.get(&suspects[choice.candidate]).map_or(0, |(_, runs)| *runs);
            groups[at].passes = groups[at].passes.max(passes);
            groups[at].failures.extend(choice.failures.iter().map(|&failure| keys[failure]));
            groups[at].failures.sort_unstable();
        }
        groups
    }

    /// The ids of the rules that could account for some failure.
    pub fn suspected_rules(&self) -> BTreeSet<&'static str> {
        self.candidates().into_values().map(|candidate| candidate.rule.id).collect()
    }

    fn candidates(&self) -> BTreeMap<Suspect, Candidate> {
        let rules: HashMap<&str, &Rule> =
            openbone_spec::rules().iter().map(|it| (it.id, it)).collect();
        let (mut candidates, mut kinds) = (BTreeMap::new(), HashMap::new());
        for (index, Failed { trace, labels, symptom, needed }) in self.failures.values().enumerate()
        {
            let field = symptom.places.first().and_then(|place| place.split('.').next());
            let next_kind = 1_u64.rotate_left(kinds.len() as u32);
            let kind = *kinds.entry((symptom.kind, field)).or_insert(next_kind);
            let at_work = Suspect::all(&trace.last, labels);
            let needed = needed.as_ref().map(|sites| Suspect::all(sites, &[]));
            let exercised = Suspect::all(&trace.all(), labels);
            for &suspect in &exercised {
                let Some(&rule) = rules.get(suspect.rule()) else { continue };
                if !symptom.places.is_empty()
                    && !symptom.places.iter().any(|it| rule.can_show_in(it))
                {
                    continue;
                }
                let marked =
                    if let Suspect::Cases(id) = suspect { Suspect::Rule(id) } else { suspect };
                let is_dispensable = needed
                    .as_ref()
                    .is_some_and(|it| exercised.contains(&marked) && !it.contains(&marked));
                let is_signed = symptom.signs.contains(&rule.id);
                let odds = [
                    (!at_work.contains(&suspect), IDLE),
                    (is_dispensable, DISPENSABLE),
                    (is_signed, SIGNED),
                    (!is_signed && LAST_BIT_RULES.contains(&rule.id), GROSS),
                ];
                let candidate = candidates.entry(suspect).or_insert_with(|| Candidate {
                    rule,
                    prior: LENGTH * libm::log(rule.markdown.len() as f64 / USUAL_LENGTH)
                        + if matches!(suspect, Suspect::Cases(_)) { UNMARKED } else { 0.0 },
                    passed: self
                        .passes
                        .get(&suspect)
                        .map(|(passed, _)| *passed)
                        .unwrap_or_default(),
                    members: Vec::new(),
                });
                candidate.members.push(Member {
                    failure: index,
                    is_own: labels.contains(&rule.id),
                    kind,
                    is_misfit: symptom.aspects.iter().any(|aspect| !rule.changes(aspect)),
                    odds: odds.iter().filter(|(applies, _)| *applies).map(|(_, odds)| odds).sum(),
                });
            }
        }
        candidates
    }
}
