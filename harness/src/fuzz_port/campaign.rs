//! Tries many damaged files on a port, and keeps those that show a fault.

use std::collections::BTreeMap;

use super::{Original, Outcome, Verdict};
use crate::port::{Builtin, Port, PortError};

/// How often one fault is let recur.
const MOST_REPEATS: usize = 20;

/// How much to try.
#[derive(Clone, Copy, Debug)]
pub struct Campaign {
    /// The number of damaged files.
    pub runs: usize,
    /// The same seed gives the same files.
    pub seed: u64,
    /// It stops after this many different faults.
    pub max_faults: usize,
}

/// A file that shows a fault.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fault {
    /// Which original, with what damage.
    pub file: String,
    /// What the port made of it.
    pub outcome: Outcome,
    /// The file.
    pub bytes: Vec<u8>,
    /// How many later files failed alike.
    pub repeats: usize,
    kind: &'static str,
}

/// What came of a campaign.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tally {
    /// How many files had each verdict.
    pub verdicts: BTreeMap<Verdict, usize>,
    /// In the order that they were found.
    pub faults: Vec<Fault>,
}

/// Why a port cannot be fuzzed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CampaignError {
    /// Its handshake says so.
    #[error("the port does not read .obonb files: it lacks the feature `binary`")]
    NoBinary,
    /// Refusing damaged files would then show nothing.
    #[error("the port loads none of the intact files; name a DOCUMENT that it supports")]
    LoadsNothing,
    /// It cannot be started.
    #[error(transparent)]
    Port(#[from] PortError),
}

impl Tally {
    /// A fault that is like an earlier one only counts towards that.
    fn add(&mut self, file: String, kind: &'static str, bytes: Vec<u8>, outcome: Outcome) {
        *self.verdicts.entry(outcome.verdict).or_default() += 1;
        let words =
            |it: &Outcome| Vec::from_iter(it.detail.chars().filter(|it| it.is_alphabetic()));
        let is_alike = |it: &&mut Fault| {
            (it.kind, it.outcome.verdict) == (kind, outcome.verdict)
                && (kind == "nesting" || words(&it.outcome) == words(&outcome))
        };
        if let Some(earlier) = self.faults.iter_mut().find(is_alike) {
            earlier.repeats += 1;
        } else if outcome.verdict.is_fault() {
            self.faults.push(Fault { file, outcome, bytes, repeats: 0, kind });
        }
    }

    /// Whether this sort of edit has shown all that it will. A crash costs a start of the port, and a hang the timeout.
    fn is_spent(&self, kind: &str) -> bool {
        let most = |it: &Fault| if it.outcome.verdict == Verdict::Hang { 0 } else { MOST_REPEATS };
        self.faults.iter().any(|fault| fault.kind == kind && fault.repeats >= most(fault))
    }
}

impl Campaign {
    /// Tries each named original intact, and then damaged copies of each in turn. `progress` hears of every copy.
    ///
    /// # Errors
    ///
    /// The port does not start, or loads no intact file.
    pub fn run(
        self,
        port: &mut dyn Port,
        originals: Vec<(String, Original)>,
        mut progress: impl FnMut(),
    ) -> Result<Tally, CampaignError> {
        if !port.info().has_feature("binary") {
            return Err(CampaignError::NoBinary);
        }
        let (mut builtin, mut tally, mut usable) = (Builtin::new(), Tally::default(), Vec::new());
        let is_done = |tally: &Tally| tally.faults.len() >= self.max_faults;
        for (name, mut original) in originals {
            if is_done(&tally) {
                return Ok(tally);
            }
            let outcome = original.try_intact(port, &mut builtin)?;
            let is_usable = !matches!(outcome.verdict, Verdict::Unsupported | Verdict::Rejected);
            tally.add(format!("{name}, intact"), "none", original.bytes().to_vec(), outcome);
            usable.extend(is_usable.then_some((name, original)));
        }
        if usable.is_empty() {
            return Err(CampaignError::LoadsNothing);
        }

        let mut series =
            Vec::from_iter(usable.iter().map(|(_, original)| original.damages(self.seed)));
        for turn in (0..usable.len()).cycle().take(self.runs) {
            let (name, original) = &usable[turn];
            let Some(damage) = series[turn].next().filter(|_| !is_done(&tally)) else { break };
            if !tally.is_spent(damage.kind()) {
                let bytes = damage.apply(original.bytes());
                let outcome = original.try_file(&bytes, port, &mut builtin)?;
                tally.add(format!("{name}, {damage}"), damage.kind(), bytes, outcome);
            }
            progress();
        }
        Ok(tally)
    }
}
