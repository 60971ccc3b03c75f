//! Tries many damaged files on a port, and keeps those that show a fault.

use std::collections::BTreeMap;

use super::{Original, Outcome, Verdict};
use crate::port::{Builtin, Port, PortError};

/// How much to try.
#[derive(Clone, Copy, Debug)]
pub struct Campaign {
    /// The number of damaged files.
    pub runs: usize,
    /// The same seed gives the same files.
    pub seed: u64,
    /// It stops after this many faults.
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
    fn add(&mut self, file: String, bytes: Vec<u8>, outcome: Outcome) {
        *self.verdicts.entry(outcome.verdict).or_default() += 1;
        if outcome.verdict.is_fault() {
            self.faults.push(Fault { file, outcome, bytes });
        }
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
            tally.add(format!("{name}, intact"), original.bytes().to_vec(), outcome);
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
            let bytes = damage.apply(original.bytes());
            let outcome = original.try_file(&bytes, port, &mut builtin)?;
            tally.add(format!("{name}, {damage}"), bytes, outcome);
            progress();
        }
        Ok(tally)
    }
}
