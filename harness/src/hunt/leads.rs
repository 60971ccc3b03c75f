//! Sorts a hunt's disagreements by cause, and decides which to follow up.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Finding, Hunt, Lead};
use crate::check::{self, CheckError};
use crate::diagnose::{Diagnosis, Group, Purpose, Spectrum, Trace, sort_causes};
use crate::report::Documents;
use crate::result::{Blame, Breach, CaseResult, Cause, Status};
use crate::suite::{FileError, Suite};

/// How many documents of one cause are shrunk at most. More than one, since a second cause may hide among them.
const SHRUNK_OF_A_CAUSE: usize = 3;

/// All that a hunt has seen so far. In the spectrum, the witnesses' keys come before those of the leads.
#[derive(Default)]
pub(super) struct Leads {
    spectrum: Spectrum,
    /// Whether each witness is a known failure. `None` until they have been heard.
    witnesses: Option<Vec<bool>>,
    agreed: Vec<u64>,
    leads: Vec<Lead>,
    /// How many of both are in the spectrum.
    weighed: [usize; 2],
    /// What came of following a lead, by its place. `None` if a closer look has excused it.
    followed: BTreeMap<usize, Option<Finding>>,
    /// The findings that were saved, by their leads.
    kept: BTreeMap<usize, CaseResult>,
}

/// The leads that have one cause.
struct Heap {
    blame: Option<Blame>,
    group: Option<Group>,
    /// The smallest first.
    leads: Vec<usize>,
    is_known: bool,
}

impl Leads {
    pub fn add(&mut self, lead: Lead) {
        self.leads.push(lead);
    }

    pub fn add_agreed(&mut self, number: u64) {
        self.agreed.push(number);
    }

    /// How many findings have been kept.
    pub fn found(&self) -> usize {
        self.kept.len()
    }

    /// Follows up leads until every cause has been looked into, and keeps a finding of each new one.
    pub fn follow(&mut self, hunt: &Hunt<'_>) -> Result<(), CheckError> {
        if self.leads.len() == self.weighed[1] {
            return Ok(());
        }
        self.weigh(hunt);
        loop {
            let heaps = self.heaps(hunt);
            let is_kept = |heap: &&Heap| heap.leads.iter().any(|lead| self.kept.contains_key(lead));
            let (kept, new): (Vec<_>, Vec<_>) =
                heaps.iter().filter(|heap| !heap.is_known).partition(is_kept);
            let new = &new
                [..new.len().min(hunt.options.max_findings.get().saturating_sub(self.kept.len()))];
            let next =
                Vec::from_iter(new.iter().chain(&kept).filter_map(|heap| self.next_of(heap)));
            if next.is_empty() {
                return new.iter().try_for_each(|heap| Ok(self.keep(hunt, heap)?));
            }
            for lead in next {
                let key = self.key(lead);
                self.followed
                    .insert(lead, hunt.follow(&self.leads[lead], &mut self.spectrum, key)?);
            }
        }
    }

    fn key(&self, lead: usize) -> usize {
        self.witnesses.as_ref().map_or(0, Vec::len) + lead
    }

    /// Brings the spectrum up to date. Until the first disagreement nothing needs tracing.
    fn weigh(&mut self, hunt: &Hunt<'_>) {
        if self.witnesses.is_none() {
            let cases = &hunt.options.check.witnesses;
            let mut results = check::witnesses::play(cases, &hunt.suspect, &hunt.options.check);
            let mut diagnosis = Diagnosis::default();
            diagnosis.hear(&mut results);
            diagnosis.climb(&hunt.suspect, hunt.options.check.level);
            let mut known =
                Vec::from_iter(results.iter().map(|it| it.status == Status::KnownFailure));
            known.resize(diagnosis.next_key(), false);
            (self.spectrum, self.witnesses) = (diagnosis.spectrum, Some(known));
        }
        let trace = |number, steps: Option<&[_]>| {
            let scenario = hunt.scenario(number);
            scenario.with_load(true, |load| Trace::of(load, steps.unwrap_or(&scenario.calls())))
        };
        for numbers in self.agreed[self.weighed[0]..].chunks(1024) {
            let passed: Vec<_> = numbers.par_iter().map(|&number| trace(number, None)).collect();
            passed.iter().for_each(|whole| self.spectrum.add_pass(whole, &Purpose::default()));
        }
        let failed =
            self.leads.par_iter().enumerate().skip(self.weighed[1]).filter_map(|(index, lead)| {
                let symptom = lead.failure.fault.as_ref().ok()?;
                let traces = [Some(&*symptom.steps), None].map(|steps| trace(lead.number, steps));
                Some((self.key(index), symptom, traces))
            });
        for (key, symptom, traces) in failed.collect::<Vec<_>>() {
            self.spectrum.add_failure(key, symptom, traces.each_ref(), Purpose::default());
        }
        self.weighed = [self.agreed.len(), self.leads.len()];
    }

    fn finding(&self, lead: usize) -> Option<&Finding> {
        self.followed.get(&lead)?.as_ref()
    }

    fn is_excused(&self, lead: usize) -> bool {
        self.followed.get(&lead).is_some_and(Option::is_none)
    }

    /// Every lead that stands is in one heap. The largest heap comes first.
    fn heaps(&self, hunt: &Hunt<'_>) -> Vec<Heap> {
        let (witnesses, mut is_placed) = (self.key(0), vec![false; self.leads.len()]);
        let mut heaps = Vec::from_iter(self.spectrum.groups().into_iter().map(|group| {
            let leads =
                Vec::from_iter(group.failures.iter().filter_map(|key| key.checked_sub(witnesses)));
            leads.iter().for_each(|&lead| is_placed[lead] = true);
            let is_listed =
                |&key: &usize| self.witnesses.as_ref().and_then(|it| it.get(key)) == Some(&true);
            let is_known = group.failures.iter().any(is_listed)
                || hunt.options.check.known_failures.has_rule(group.rule.id);
            Heap { blame: Some(Blame::Rule(group.rule)), group: Some(group), leads, is_known }
        }));
        let mut others: BTreeMap<Option<Breach>, Vec<usize>> = BTreeMap::new();
        for lead in (0..self.leads.len()).filter(|&lead| !is_placed[lead] && !self.is_excused(lead))
        {
            let failure = self.finding(lead).map_or(&self.leads[lead].failure, |it| &it.failure);
            others.entry(failure.kind().err()).or_default().push(lead);
        }
        heaps.extend(others.into_iter().map(|(breach, leads)| Heap {
            blame: breach.map(Blame::Breach),
            group: None,
            leads,
            is_known: false,
        }));
        heaps.retain(|heap| !heap.leads.is_empty());
        heaps.iter_mut().for_each(|heap| heap.leads.sort_by_key(|&lead| self.leads[lead].size));
        heaps.sort_by_key(|heap| std::cmp::Reverse(heap.leads.len()));
        heaps
    }

    /// The lead of a heap to follow next, unless enough of them have been.
    fn next_of(&self, heap: &Heap) -> Option<usize> {
        let followed = Vec::from_iter(heap.leads.iter().filter_map(|&lead| self.finding(lead)));
        let is_slow = followed.iter().any(|it| it.failure.divergence.is_none());
        let wanted = if is_slow || heap.group.is_none() { 1 } else { SHRUNK_OF_A_CAUSE };
        heap.leads
            .iter()
            .copied()
            .find(|lead| followed.len() < wanted && !self.followed.contains_key(lead))
    }

    /// Saves the smallest finding of a heap.
    fn keep(&mut self, hunt: &Hunt<'_>, heap: &Heap) -> Result<(), FileError> {
        let findings = heap.leads.iter().filter_map(|&lead| Some((lead, self.finding(lead)?)));
        let traced = findings.map(|(lead, finding)| {
            let scenario = &finding.scenario;
            let tier = scenario.with_load(true, |load| Trace::of(load, &scenario.calls()).tier());
            (tier, scenario.document_file().len(), lead, finding)
        });
        let Some((tier, _, lead, finding)) = traced.min_by_key(|it| (it.0, it.1)) else {
            return Ok(());
        };
        let path = hunt.progress.keep(finding)?;
        let cases = Suite::open(&path)?.cases()?;
        let case = cases.first().ok_or_else(|| FileError::new(&path, "the finding has no case"))?;
        let result =
            CaseResult::new(case, hunt.options.check.level).failed(finding.failure.clone());
        self.kept.insert(lead, CaseResult { tier: Some(tier), ..result });
        Ok(())
    }

    /// A result for each finding that was kept, and their causes. Counts the documents too.
    pub fn conclude(
        &mut self,
        hunt: &Hunt<'_>,
        documents: &mut Documents,
    ) -> (Vec<CaseResult>, Vec<Cause>) {
        documents.agreed = self.agreed.len();
        documents.ill_conditioned += self.followed.values().filter(|it| it.is_none()).count();
        if !self.leads.is_empty() {
            self.weigh(hunt);
        }
        let (mut results, mut causes) = (Vec::new(), Vec::new());
        for heap in self.heaps(hunt) {
            let kept =
                Vec::from_iter(heap.leads.iter().filter(|lead| self.kept.contains_key(lead)));
            match heap.is_known && kept.is_empty() {
                true => documents.known += heap.leads.len(),
                false => documents.disagreed += heap.leads.len(),
            }
            let cases = Vec::from_iter(results.len()..results.len() + kept.len());
            results.extend(kept.iter().map(|lead| self.kept[lead].clone()));
            let (Some(blame), Some(finding)) =
                (heap.blame, kept.first().and_then(|&&it| self.finding(it)))
            else {
                documents.more_causes += usize::from(!heap.is_known && kept.is_empty());
                continue;
            };
            let mut cause = match &heap.group {
                Some(group) => group.cause(cases, heap.leads.len(), "document"),
                None => Cause::new(blame, cases),
            };
            cause.documents = Some(heap.leads.len());
            cause.evidence.push(match finding.failure.kind() {
                Err(Breach::Unrepeatable | Breach::CarriedState) => {
                    "The finding could not be shrunk.".into()
                }
                _ => format!("The finding was shrunk to {}.", finding.scenario.size()),
            });
            causes.push(cause);
        }
        sort_causes(&mut causes, &results);
        (results, causes)
    }
}
