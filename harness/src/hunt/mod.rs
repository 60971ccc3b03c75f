//! Plays generated scenarios on two ports, finds the causes of their disagreements, and shrinks one for each.

mod ahead;
mod finding;
mod leads;

use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::{ControlFlow, Range};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use ahead::with_ahead;
pub use finding::Finding;
use finding::Lead;
use leads::Leads;

use crate::check::{self, CheckError};
use crate::diagnose::{Pair, Rehearsal, Trial};
use crate::feature;
use crate::generate::{Scenario, draw};
use crate::judge::Inquiry;
use crate::port::{Builtin, Launcher, Port, PortError, PortInfo, PortSpec, in_parallel};
use crate::report::{Documents, Report};
use crate::result::SymptomKind;
use crate::suite::FileError;

/// How many documents are played before the first look at what failed. Each further stretch is as long as all before.
const FIRST_STRETCH: u64 = 100;
/// How many maths libraries are imitated on any document that differs. Those that are followed up get many more.
const FEW_LIBRARIES: u64 = 8;
/// After this many documents that hang, the hunt ends.
const HANGS: usize = 5;

/// How to hunt.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// One seed always gives the same documents.
    pub seed: u64,
    /// How many documents to play.
    pub count: NonZeroU64,
    /// After how many causes to stop. Known ones do not count.
    pub max_findings: NonZeroUsize,
    /// The level, the jobs, the known failures and the witnesses, as for a check. A cause is known if it accounts for a
    /// witness that is a known failure.
    pub check: check::Options,
}

impl Options {
    /// A thousand documents of seed 0, until five causes are found.
    pub fn new(check: check::Options) -> Self {
        let count = NonZeroU64::new(1000).expect("not zero");
        let max_findings = NonZeroUsize::new(5).expect("not zero");
        Self { seed: 0, count, max_findings, check }
    }
}

/// Is told how a hunt goes, and keeps its findings.
pub trait Keeper: Sync {
    /// Another document was played.
    fn played(&self) {}

    /// A disagreement has been shrunk to this, so far.
    fn shrinking(&self, _smaller: &Scenario) {}

    /// Saves the [files](Finding::files) of a new cause, and returns the path of the recording.
    fn keep(&self, finding: &Finding) -> Result<PathBuf, FileError>;
}

struct Hunt<'a> {
    /// The side that is taken to be right, and makes the recordings.
    authority: Launcher<'a>,
    suspect: Launcher<'a>,
    /// The authority is our runtime, which any thread can have at no cost.
    is_builtin: bool,
    /// What the suspect said of itself.
    info: PortInfo,
    /// It has no slots yet.
    only_bones: bool,
    options: &'a Options,
    progress: &'a dyn Keeper,
    hangs: AtomicUsize,
}

/// What came of one document.
enum Outcome {
    Settled(Trial),
    Lead(Box<Lead>),
}

/// What a thread keeps from one document to the next.
#[derive(Default)]
struct Worker {
    authority: Option<Box<dyn Port>>,
    suspect: Option<Box<dyn Port>>,
    previous: Option<u64>,
}

/// Hunts for what `suspect` does otherwise than `authority`. The report has a result for each finding.
pub fn run(
    authority: &PortSpec,
    suspect: &PortSpec,
    options: &Options,
    keeper: &dyn Keeper,
) -> Result<Report, CheckError> {
    let start = Instant::now();
    let is_builtin = matches!(authority, PortSpec::Builtin);
    let (authority, suspect) = (Launcher::new(authority), Launcher::new(suspect));
    let against = authority.start()?.info().name.clone();
    let (only_bones, info) = suspect
        .start()
        .map(|mut port| (feature::has_only_bones(&mut *port), port.info().clone()))?;
    let hangs = AtomicUsize::new(0);
    let hunt =
        Hunt { authority, suspect, is_builtin, info, only_bones, options, progress: keeper, hangs };
    let (mut documents, mut leads) = (Documents::new(against, options.seed), Leads::default());

    let (mut next, end) = (1, options.count.get().saturating_add(1));
    while next < end && documents.stopped_by.is_none() {
        let stretch = next..end.min(next + (next - 1).clamp(FIRST_STRETCH, 1 << 16));
        for outcome in hunt.play(stretch)? {
            match outcome {
                Outcome::Lead(lead) => leads.add(*lead),
                Outcome::Settled(Trial::Agreed) => leads.add_agreed(next),
                Outcome::Settled(Trial::OverLimit(limit)) => {
                    documents.over_limit.push((next, limit))
                }
                Outcome::Settled(Trial::Unplayable(why)) => {
                    documents.unplayable.push((next, why.to_string()))
                }
                Outcome::Settled(Trial::Unsupported) => documents.unsupported += 1,
                Outcome::Settled(_) => documents.ill_conditioned += 1,
            }
            next += 1;
        }
        leads.follow(&hunt)?;
        documents.stopped_by = match () {
            () if leads.found() >= options.max_findings.get() => Some("--max-findings"),
            () if hunt.hangs.load(Ordering::Relaxed) >= HANGS => Some("the port's timeouts"),
            () => None,
        };
    }
    documents.not_tried = (end - next) as usize;
    let (results, causes) = leads.conclude(&hunt, &mut documents);
    let mut report = Report::new(hunt.info, options.check.level, results, causes, start.elapsed());
    report.documents = Some(documents);
    Ok(report)
}

impl Hunt<'_> {
    /// Each document has a generator of its own, so that it does not depend on those before it.
    fn scenario(&self, number: u64) -> Scenario {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&self.options.seed.to_le_bytes());
        key[8..16].copy_from_slice(&number.to_le_bytes());
        let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &key);
        draw(&mut TestRunner::new_with_rng(Config::default(), rng), &self.info, self.only_bones)
    }

    /// The outcomes of these documents in order, or of the first of them if the port keeps hanging.
    fn play(&self, numbers: Range<u64>) -> Result<Vec<Outcome>, PortError> {
        let number = |index: usize| numbers.start + index as u64;
        let rehearse = |index| {
            self.is_builtin
                .then(|| Rehearsal::new(&self.scenario(number(index)), &mut Builtin::new()))
        };
        let work = |worker: &mut Worker, index, rehearsal| {
            let outcome = self.try_document(worker, number(index), rehearsal);
            self.progress.played();
            let hangs = matches!(&outcome, Ok(Outcome::Lead(it)) if it.failure.kind() == Ok(SymptomKind::Hangs));
            match outcome.is_err()
                || hangs && self.hangs.fetch_add(1, Ordering::Relaxed) + 1 >= HANGS
            {
                true => ControlFlow::Break(outcome),
                false => ControlFlow::Continue(outcome),
            }
        };
        let (count, jobs) = ((numbers.end - numbers.start) as usize, self.options.check.jobs);
        with_ahead(count, rehearse, |rehearsal| {
            let work = |worker: &mut _, index| work(worker, index, rehearsal(index));
            in_parallel(count, jobs, work).into_iter().collect()
        })
    }

    fn try_document(
        &self,
        worker: &mut Worker,
        number: u64,
        rehearsal: Option<Rehearsal>,
    ) -> Result<Outcome, PortError> {
        let is_fresh = worker.suspect.as_ref().is_none_or(|port| !port.is_running());
        let previous = worker.previous.replace(number).filter(|_| !is_fresh);
        let mut pair = Pair {
            authority: self.authority.running(&mut worker.authority)?,
            suspect: self.suspect.running(&mut worker.suspect)?,
            level: self.options.check.level,
        };
        let rehearsal =
            rehearsal.unwrap_or_else(|| Rehearsal::new(&self.scenario(number), pair.authority));
        let size = rehearsal.document.len();
        Ok(match pair.trial_after(rehearsal, FEW_LIBRARIES, Inquiry::default()) {
            Trial::Failed(failure, _) => {
                Outcome::Lead(Box::new(Lead { number, previous, failure: *failure, size }))
            }
            settled => Outcome::Settled(settled),
        })
    }
}
