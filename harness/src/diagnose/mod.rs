//! Names the causes of a run's failures, from what passed and what failed.
//!
//! Our runtime tells which pieces of which rules each case exercises ([`trace`]). A case that passes clears those, and
//! one that fails accuses those that can show where it went wrong ([`spectrum`]). The failures are sorted into as few
//! heaps as account for them ([`cover`]), and each heap gets its rule ([`naming`]). Where there is a port to ask, it also
//! plays documents that tell neighbouring rules apart ([`ladder`]), and the smallest failure of each cause is shrunk,
//! which clears whatever it can do without ([`ask`]).

mod ask;
mod cover;
mod evidence;
mod ladder;
mod naming;
mod spectrum;
mod suspect;
mod trace;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use openbone_words::counted;
use rayon::prelude::*;

pub(crate) use ask::{Budget, Pair, Rehearsal, Trial};
pub(crate) use spectrum::{Group, Purpose, Spectrum};
pub(crate) use trace::Trace;

use crate::conditioning::LIBRARIES;
use crate::generate::Scenario;
use crate::judge::{self, Inquiry};
use crate::port::{Builtin, Launcher, Port};
use crate::result::{Blame, Breach, CaseResult, Cause, Status, SymptomKind, Tier};
use crate::suite::OpenCase;

/// How many failures are played again to see that they recur, and how many of those are shrunk.
const REPLAYS: usize = 40;
const SHRINKINGS: usize = 20;
/// How many smaller scenarios are tried on one failure, and how many bytes of documents they may come to.
const TRIALS: usize = 400;
const TRIAL_BYTES: usize = 4 << 20;
/// How many other rules are named beside a cause.
const ALTERNATIVES: usize = 3;

/// The evidence of a run. Its failures go by their places among the results, and then among the witnesses and rungs.
#[derive(Default)]
pub(crate) struct Diagnosis {
    pub spectrum: Spectrum,
    /// How much there is to read in each case.
    sizes: Vec<usize>,
    /// What each failure that was asked about has been shrunk to, in words.
    asked: BTreeMap<usize, Option<String>>,
}

/// What our runtime says of one case.
#[derive(Default)]
struct Traced {
    whole: Trace,
    to_failure: Trace,
    size: usize,
}

impl Traced {
    fn of(case: &OpenCase<'_>, result: &CaseResult) -> Option<Self> {
        let (load, plan) = (case.load().ok()?, case.plan());
        let symptom = result.failure.as_ref().and_then(|failure| failure.fault.as_ref().ok());
        Some(Self {
            whole: Trace::of(&load, &plan.steps),
            to_failure: symptom.map(|it| Trace::of(&load, &it.steps)).unwrap_or_default(),
            size: load.document.len() + 50 * plan.steps.len(),
        })
    }
}

impl Diagnosis {
    /// Traces every case, and gives each result its tier.
    pub fn new(results: &mut [CaseResult]) -> Self {
        if results.iter().all(|result| result.measures.samples == 0) && results.len() > 1 {
            let stopped = results.iter_mut().filter_map(|result| result.failure.as_mut());
            stopped
                .filter(|it| it.fault.is_ok())
                .for_each(|it| it.fault = Err(Breach::NothingPlays));
        }
        let mut diagnosis = Self::default();
        diagnosis.add(results, false);
        diagnosis
    }

    /// Adds the results of cases that were played only as evidence. They join no cause.
    pub fn hear(&mut self, witnesses: &mut [CaseResult]) {
        self.add(witnesses, true);
    }

    /// The first key that no failure has.
    pub fn next_key(&self) -> usize {
        self.sizes.len()
    }

    fn add(&mut self, results: &mut [CaseResult], is_witness: bool) {
        let traced = results
            .par_iter()
            .map_init(|| None, |open, result| Traced::of(open.insert(result.case.open()), result));
        let traced: Vec<Option<Traced>> = traced.collect();
        let Self { spectrum, sizes, .. } = self;
        for (index, (result, traced)) in (sizes.len()..).zip(results.iter_mut().zip(traced)) {
            let rules = result.case.case().rules.iter();
            let rules = rules.filter_map(|id| Some(openbone_spec::rule(id)?.id)).collect();
            let purpose = Purpose { rules, is_witness, is_rung: false };
            let tier = |it: &Traced| {
                if result.case.plan().invalid { Tier::Degenerate } else { it.whole.tier() }
            };
            result.tier = traced.as_ref().map(tier);
            let Traced { whole, to_failure, size } = traced.unwrap_or_default();
            sizes.push(size);
            match (result.status, result.failure.as_ref().map(|it| &it.fault)) {
                (Status::Passed | Status::UnexpectedPass, _) => spectrum.add_pass(&whole, &purpose),
                (_, Some(Ok(symptom))) => {
                    spectrum.add_failure(index, symptom, [&to_failure, &whole], purpose);
                }
                _ => {}
            }
        }
    }

    /// The causes, in the order to fix them. `port` gave the results, and is asked about them.
    pub fn causes(mut self, results: &mut [CaseResult], port: Option<&Launcher<'_>>) -> Vec<Cause> {
        let mut kept = None;
        loop {
            let causes = self.current_causes(results);
            // A failure that the user knows of needs no closer look.
            let first_new = |cause: &Cause| {
                cause.rule().and(
                    cause.cases.iter().copied().find(|&it| results[it].status == Status::Failed),
                )
            };
            let unasked =
                causes.iter().filter_map(first_new).filter(|it| !self.asked.contains_key(it));
            let unasked = Vec::from_iter(unasked.take(REPLAYS - self.asked.len()));
            let Some(launcher) = port.filter(|_| !unasked.is_empty()) else { return causes };
            for index in unasked {
                let Ok(port) = launcher.running(&mut kept) else { return causes };
                let shrunk = self.ask(index, &mut results[index], port);
                self.asked.insert(index, shrunk);
            }
        }
    }

    /// Plays a failure again, and shrinks it. Returns what that came to, in words.
    fn ask(
        &mut self,
        index: usize,
        result: &mut CaseResult,
        port: &mut dyn Port,
    ) -> Option<String> {
        let (case, failure) = (result.case.open(), result.failure.as_mut()?);
        if judge::on_port(&case, port, result.level, Inquiry::default()).ok()?.failure.is_none() {
            failure.fault = Err(Breach::Unrepeatable);
            self.spectrum.remove_failure(index);
            return None;
        }
        let symptom = failure.fault.as_ref().ok().filter(|it| it.kind != SymptomKind::Hangs)?;
        let load =
            case.load().ok().filter(|_| self.asked.values().flatten().count() < SHRINKINGS)?;
        let scenario = Scenario::new(&load, &symptom.steps)?;
        let mut pair = Pair { authority: &mut Builtin::new(), suspect: port, level: result.level };
        // The fault may lie in what a scenario does not keep, such as the encoding.
        let Trial::Failed(failure, _) = pair.trial(&scenario, LIBRARIES, Inquiry::default()) else {
            return None;
        };
        let trials = TRIALS.min(TRIAL_BYTES / load.document.len().max(1));
        let shrunk =
            pair.shrink(scenario, &failure, Budget { trials, restarts: 10, hangs: 1 }, &|_| {});
        self.spectrum.add_shrunk(index, &shrunk.needed);
        Some(format!(
            "The port still fails {} when it is shrunk to {}.",
            case.id(),
            shrunk.scenario.size()
        ))
    }

    fn current_causes(&self, results: &[CaseResult]) -> Vec<Cause> {
        let groups = self.spectrum.groups();
        let in_run = |key: &usize| *key < results.len();
        let mut cases = Vec::from_iter(
            groups.iter().map(|it| Vec::from_iter(it.failures.iter().copied().filter(in_run))),
        );
        let mut causes = breaches(results);
        let mut hidden = BTreeMap::new();
        for (index, group) in groups.iter().enumerate() {
            if cases[index].is_empty() {
                hidden.extend(uncover(group, results, &mut cases, index).map(|how| (index, how)));
            }
        }
        for (index, (group, cases)) in groups.iter().zip(cases).enumerate() {
            let shrunk = group.failures.iter().find_map(|index| self.asked.get(index)?.clone());
            let failed = group.failures.iter().copied().filter(in_run).count();
            let mut cause = group.cause(cases, failed, "case");
            cause.evidence.extend(hidden.remove(&index).into_iter().chain(shrunk));
            causes.extend((!cause.cases.is_empty()).then_some(cause));
        }
        for cause in &mut causes {
            // A case that was written for the rule has least in it that is beside the point.
            let id = cause.rule().map(|rule| rule.id);
            let is_own = |index: usize| {
                results[index].case.case().rules.iter().any(|it| Some(it.as_str()) == id)
            };
            cause
                .cases
                .sort_by_key(|&index| (results[index].tier, !is_own(index), self.sizes[index]));
        }
        sort_causes(&mut causes, results);
        causes
    }
}

/// Gives a group that shows first in no case the cases in which a larger fault hides it, and says how it shows. The
/// cause that they are taken from keeps at least one.
fn uncover(
    group: &Group,
    results: &[CaseResult],
    cases: &mut [Vec<usize>],
    at: usize,
) -> Option<String> {
    let beside = |key: usize| group.beside.iter().find(|(other, _)| *other == key);
    let is_own = |key: usize| results[key].case.case().rules.iter().any(|id| id == group.rule.id);
    let mut taken = Vec::new();
    for others in cases.iter_mut() {
        let (mut hiding, mut rest): (Vec<_>, Vec<_>) =
            others.iter().partition(|&&key| beside(key).is_some() || is_own(key));
        if rest.is_empty() {
            rest.extend(hiding.pop());
        }
        taken.extend(hiding);
        *others = rest;
    }
    let how = match taken.iter().find_map(|&key| beside(key)) {
        Some((key, headline)) => format!(
            "Another cause comes first in these cases. Apart from that, in {}, {headline}.",
            results[*key].case.id()
        ),
        None => "Another cause comes first in these cases, and hides this one.".into(),
    };
    cases[at] = taken;
    (!cases[at].is_empty()).then_some(how)
}

impl Group {
    /// The group as a cause of these results. It is the first cause in so many `failed` runs of the report, which are
    /// called `noun`.
    pub fn cause(&self, cases: Vec<usize>, failed: usize, noun: &str) -> Cause {
        let share = (failed > 0).then(|| {
            format!(
                "Of {} that {} that part of the rule, the port fails {failed}.",
                counted(failed + self.passes, noun),
                if failed + self.passes == 1 { "uses" } else { "use" },
            )
        });
        let rung = "The port also fails a small document that singles out this rule.";
        let shared = self.operation.filter(|(_, rules)| rules.len() > 1).map(|(name, rules)| {
            format!("Look at {name}, which it shares with {}.", rules[1..].join(", "))
        });
        let evidence = [share, self.fails_its_rung.then(|| rung.into()), shared];
        Cause {
            alternatives: self.alternatives.iter().copied().take(ALTERNATIVES).collect(),
            evidence: evidence.into_iter().flatten().collect(),
            ..Cause::new(Blame::Rule(self.rule), cases)
        }
    }
}

/// A cause for each kind of failure that lies in no rule.
fn breaches(results: &[CaseResult]) -> Vec<Cause> {
    let kinds: BTreeSet<Breach> = results.iter().filter_map(CaseResult::breach).collect();
    let cases =
        |kind| (0..results.len()).filter(|&it| results[it].breach() == Some(kind)).collect();
    kinds.into_iter().map(|kind| Cause::new(Blame::Breach(kind), cases(kind))).collect()
}

/// Puts causes in the order to fix them: what hides the rules from view, then what a game can come upon, and among
/// those what fails the most.
pub(crate) fn sort_causes(causes: &mut [Cause], results: &[CaseResult]) {
    causes.sort_by_key(|cause| {
        let stage = match cause.blame {
            Blame::Breach(Breach::Unrepeatable | Breach::EmptyCase) => 2,
            Blame::Breach(_) => 0,
            Blame::Rule(_) => 1,
        };
        let tier = cause.cases.iter().map(|&index| results[index].tier).min();
        (stage, tier.filter(|_| stage == 1), Reverse(cause.documents.unwrap_or(cause.cases.len())))
    });
}
