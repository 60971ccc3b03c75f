//! What passing and failing runs say for and against each suspect.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use openbone_spec::Rule;

use super::evidence::{Candidate, Member, Scope, Split};
use super::suspect::{self, Suspect, Suspects};
use super::trace::{HostCall, Trace};
use super::{cover, naming};
use crate::explain::Root;
use crate::port::Subjects;
use crate::result::{Symptom, SymptomKind};

// These are logarithms of odds.
/// Against a suspect that the failure was seen to do without.
const DISPENSABLE: f64 = -2.2;
/// For one whose breach is known to leave just such an error.
const SIGNED: f64 = 1.0;
/// Against a rule about the last bits of numbers, for an error that is no such thing.
const GROSS: f64 = -1.1;

const LAST_BIT_RULES: [&str; 5] =
    ["number.double", "number.sin-cos", "number.functions", "number.hypot", "draw.float32"];

/// What a run was made for.
#[derive(Clone, Default)]
pub(crate) struct Purpose {
    /// The rules that it was written for.
    pub rules: Vec<&'static str>,
    /// It is played only as evidence, and is in no report.
    pub is_witness: bool,
    /// It is a rung of a ladder.
    pub is_rung: bool,
}

/// A run that failed.
struct Failed {
    purpose: Purpose,
    kind: SymptomKind,
    /// Each with the suspects that can show in it.
    roots: Vec<(Root, Vec<Accused>)>,
    /// What is left of its suspects when it is shrunk.
    needed: Option<Suspects>,
}

/// A suspect, and whom it had worked on up to the last right sample and since then.
struct Accused {
    suspect: Suspect,
    before: Subjects,
    since: Subjects,
}

/// What speaks for a suspect.
#[derive(Clone, Copy, Default)]
struct Record {
    /// The runs in which it did no harm, be they passes or failures elsewhere.
    harmless: Split,
    right_starts: f64,
    /// The passes that are in the report.
    passes: usize,
}

/// The evidence of a run or a hunt. Failures go by keys of the caller's choosing.
#[derive(Default)]
pub(crate) struct Spectrum {
    records: HashMap<Suspect, Record>,
    failures: BTreeMap<usize, Failed>,
}

/// Failures that one rule accounts for.
pub(crate) struct Group {
    pub rule: &'static Rule,
    /// The keys of those whose first root it accounts for, in order.
    pub failures: Vec<usize>,
    /// The keys of those in which it shows only beside another fault or after one, each with how.
    pub beside: Vec<(usize, String)>,
    /// How many runs of the report exercise the same part of the rule, and pass.
    pub passes: usize,
    /// The operation at fault, if it is one that the rule shares with others, and those.
    pub operation: Option<(&'static str, &'static [&'static str])>,
    /// The port fails a rung for the rule, and passes those below it.
    pub fails_its_rung: bool,
    pub alternatives: Vec<&'static Rule>,
}

impl Spectrum {
    pub fn add_pass(&mut self, whole: &Trace, purpose: &Purpose) {
        for suspect in suspect::all(&whole.stretches, &purpose.rules).into_keys() {
            let record = self.records.entry(suspect).or_default();
            *record.harmless.of(suspect.is_among(&purpose.rules)) += 1.0;
            record.passes += usize::from(!purpose.is_witness);
        }
    }

    /// Adds a failure, with the traces of its symptom's steps and of the whole run.
    pub fn add_failure(
        &mut self,
        key: usize,
        symptom: &Symptom,
        [to_failure, whole]: [&Trace; 2],
        purpose: Purpose,
    ) {
        let broken_call = symptom.steps.last().and_then(|step| HostCall::of(&step.call));
        let broken_call = broken_call.map(Suspect::Call);
        let mut roots = Vec::new();
        for root in &symptom.roots {
            let stretches = match root.later {
                Some(sample) => whole.stretches.get(..=sample).unwrap_or(&whole.stretches),
                None => &to_failure.stretches,
            };
            let (before, since) = stretches.split_at(stretches.len().saturating_sub(1));
            let (before, since) = (suspect::all(before, &[]), suspect::all(since, &purpose.rules));
            if roots.is_empty() && symptom.kind == SymptomKind::Differs {
                before
                    .keys()
                    .for_each(|&it| self.records.entry(it).or_default().right_starts += 1.0);
            }
            let accused = BTreeSet::from_iter(before.keys().chain(since.keys()).copied());
            let accused = accused.into_iter().filter(|suspect| {
                root.places.is_empty()
                    || Some(*suspect) == broken_call
                    || root.places.iter().any(|it| suspect.can_show_in(it))
            });
            let accused = accused.map(|suspect| {
                let [before, since] =
                    [&before, &since].map(|it| it.get(&suspect).copied().unwrap_or_default());
                Accused { suspect, before, since }
            });
            roots.push((root.clone(), Vec::from_iter(accused)));
        }

        // A suspect is cleared if all is right wherever it could have shown.
        if let Some(spoiled) = &symptom.spoiled {
            let near = roots.iter().flat_map(|(root, accused)| {
                accused.iter().filter(|it| !it.is_elsewhere(root)).map(|it| it.suspect)
            });
            let near = BTreeSet::from_iter(near);
            for (suspect, subjects) in suspect::all(&whole.stretches, &purpose.rules) {
                let may_have_spoiled = |(place, &who): (&String, &Subjects)| {
                    let kind = if place == "bones" { Subjects::BONES } else { Subjects::SLOTS };
                    (subjects.meets(who | Subjects::WHOLE) || !subjects.meets(kind))
                        && suspect.can_show_in(place)
                };
                if !near.contains(&suspect) && !spoiled.iter().any(may_have_spoiled) {
                    let record = self.records.entry(suspect).or_default();
                    *record.harmless.of(suspect.is_among(&purpose.rules)) += 1.0;
                }
            }
        }
        self.failures.insert(key, Failed { purpose, kind: symptom.kind, roots, needed: None });
    }

    pub fn remove_failure(&mut self, key: usize) {
        self.failures.remove(&key);
    }

    /// Adds the trace of what is left of a failure when it is shrunk.
    pub fn add_shrunk(&mut self, key: usize, needed: &Trace) {
        if let Some(failure) = self.failures.get_mut(&key) {
            failure.needed = Some(suspect::all(&needed.stretches, &[]));
        }
    }

    /// The few rules that best account for the failures. A failure that fits none is in no group.
    pub fn groups(&self) -> Vec<Group> {
        let (suspects, candidates): (Vec<_>, Vec<_>) = self.candidates().into_iter().unzip();
        let roots = Vec::from_iter(self.failures.iter().flat_map(|(&key, failure)| {
            failure.roots.iter().enumerate().map(move |(index, it)| (key, index == 0, &it.0))
        }));
        let is_first = Vec::from_iter(roots.iter().map(|&(_, is_first, _)| is_first));
        let mut heaps = cover::heaps(&candidates, &is_first);
        heaps.sort_by_key(|heap| std::cmp::Reverse(heap.len()));

        // A shared operation goes by its first rule, which the failures may have nothing to do with.
        let is_exercised = |rule: &&Rule| suspects.contains(&Suspect::Rule(rule.id));
        let mut groups: Vec<Group> = Vec::new();
        let mut heaps = VecDeque::from(heaps);
        while let Some(heap) = heaps.pop_front() {
            let mut is_laid = vec![false; roots.len()];
            heap.iter().for_each(|&root| is_laid[root] = true);
            let runs = Vec::from_iter(heap.chunk_by(|&a, &b| roots[a].0 == roots[b].0));
            let ranked = naming::rank(&candidates, &is_laid, runs.len());
            let mut rules =
                ranked.iter().filter_map(|&it| openbone_spec::rule(candidates[it].rule));
            let Some(rule) = rules.next() else { continue };
            let strangers = naming::strangers(&candidates, &is_laid, ranked[0]);
            if !strangers.is_empty() {
                let own = heap.iter().filter(|root| strangers.binary_search(root).is_err());
                heaps.push_front(own.copied().collect());
                heaps.push_back(strangers);
                continue;
            }
            let suspect: Suspect = suspects[ranked[0]];
            // A rule that is broken anyway is likelier than one more that fits hardly better.
            let at = ranked.iter().find_map(|&it| {
                groups.iter().position(|group| group.rule.id == candidates[it].rule)
            });
            let at = at.unwrap_or_else(|| {
                groups.push(Group {
                    rule,
                    failures: Vec::new(),
                    beside: Vec::new(),
                    passes: self.records.get(&suspect).map_or(0, |record| record.passes),
                    operation: suspect.operation(),
                    fails_its_rung: false,
                    alternatives: rules.filter(is_exercised).collect(),
                });
                groups.len() - 1
            });
            let group = &mut groups[at];
            for (key, is_first, root) in runs.iter().map(|run| roots[run[0]]) {
                let purpose = &self.failures[&key].purpose;
                group.fails_its_rung |= purpose.is_rung && purpose.rules == [group.rule.id];
                match is_first {
                    true => group.failures.push(key),
                    false => group.beside.push((key, root.headline.clone())),
                }
            }
            group.failures.sort_unstable();
        }
        groups
    }

    /// The ids of the rules that could account for some failure.
    pub fn suspected_rules(&self) -> BTreeSet<&'static str> {
        let roots = self.failures.values().flat_map(|failure| &failure.roots);
        roots.flat_map(|(_, accused)| accused).map(|it| it.suspect.rule()).collect()
    }

    fn candidates(&self) -> BTreeMap<Suspect, Candidate> {
        let (mut members, mut kinds) = (BTreeMap::<_, Vec<_>>::new(), HashMap::new());
        let roots = self.failures.iter().flat_map(|(&run, failure)| {
            failure.roots.iter().enumerate().map(move |(nth, root)| (run, failure, nth, root))
        });
        for (index, (run, failure, nth, (root, accused))) in roots.enumerate() {
            let field = root.places.first().and_then(|place| place.split('.').next());
            let next_kind = 1_u64.rotate_left(kinds.len() as u32);
            let kind = *kinds.entry((failure.kind, field)).or_insert(next_kind);
            let needed = failure.needed.as_ref().filter(|_| nth == 0);
            for one @ &Accused { suspect, before, since } in accused {
                let rule = suspect.rule();
                let marked = match suspect {
                    Suspect::Cases(id) => Suspect::Rule(id),
                    _ => suspect,
                };
                let is_dispensable = needed.is_some_and(|needed| {
                    !needed.contains_key(&marked) && accused.iter().any(|it| it.suspect == marked)
                });
                let is_signed = root.signs.contains(&rule);
                let odds = [
                    (is_dispensable, DISPENSABLE),
                    (is_signed, SIGNED),
                    (!is_signed && LAST_BIT_RULES.contains(&rule), GROSS),
                ];
                let it = match root.subject {
                    Subjects::NONE => Subjects::ALL,
                    subject => subject | Subjects::WHOLE,
                };
                members.entry(suspect).or_default().push(Member {
                    root: index,
                    run,
                    is_own: suspect.is_among(&failure.purpose.rules),
                    is_rung: failure.purpose.is_rung,
                    kind,
                    is_misfit: root.aspects.iter().any(|aspect| !suspect.changes(aspect)),
                    is_idle: !since.meets(it | root.sources),
                    is_fresh: marked == suspect && since.meets(it) && !before.meets(it),
                    is_elsewhere: one.is_elsewhere(root),
                    odds: odds.iter().filter(|(applies, _)| *applies).map(|(_, odds)| odds).sum(),
                });
            }
        }

        let mut pieces = HashMap::<_, usize>::new();
        for suspect in BTreeSet::from_iter(self.records.keys().chain(members.keys())) {
            *pieces.entry(suspect.rule()).or_default() += usize::from(suspect.is_piece());
        }
        let candidate = |(suspect, members): (Suspect, _)| {
            let record = self.records.get(&suspect).copied().unwrap_or_default();
            let scope = match suspect {
                _ if suspect.is_piece() => Scope::Piece(pieces[suspect.rule()]),
                Suspect::Site(_) => Scope::Operation,
                Suspect::Rule(_) => Scope::Rule,
                Suspect::Cases(_) | Suspect::Call(_) => Scope::Cases,
            };
            let candidate = Candidate {
                rule: suspect.rule(),
                scope,
                operations: suspect.operations(),
                passed: record.harmless,
                right_starts: record.right_starts,
                members,
            };
            (suspect, candidate)
        };
        members.into_iter().map(candidate).collect()
    }
}

impl Accused {
    /// Whether it worked only on others of the root's kind, from which the root is not computed.
    fn is_elsewhere(&self, root: &Root) -> bool {
        let kind = match root.subject.meets(Subjects::BONES) {
            true => Subjects::BONES,
            false => Subjects::SLOTS,
        };
        root.subject != Subjects::NONE
            && !(self.before | self.since).meets(root.subject | root.sources | !kind)
    }
}
