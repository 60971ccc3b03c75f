//! A disagreement, made small and ready to join a suite.

use crate::conditioning::MANY_LIBRARIES;
use crate::diagnose::{Budget, Pair, Spectrum, Trial};
use crate::generate::Scenario;
use crate::judge::Inquiry;
use crate::port::PortError;
use crate::recording::{Case, CaseKind, Recording, Sample};
use crate::result::{Breach, Failure};

use super::Hunt;

/// A few thousand trials are usual.
const BUDGET: Budget = Budget { trials: 50_000, restarts: 2_000, hangs: 12 };

/// A disagreement, shrunk if it happens every time.
#[derive(Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The name that it gets unless that is taken: `hunt-SEED-NUMBER`.
    pub name: String,
    /// The smallest scenario found that shows it.
    pub scenario: Scenario,
    /// How the port failed on that scenario.
    pub failure: Failure,
    authority: String,
    samples: Vec<Sample>,
}

impl Finding {
    /// Its document and the authority's recording under this name, by their paths from a suite's root.
    pub fn files(&self, name: &str) -> [(String, Vec<u8>); 2] {
        let mut recording = Recording::new(name, format!("conformance/fixtures/{name}.obone"));
        recording.recorded_by = Some(self.authority.clone());
        (recording.exact, recording.detail, recording.queries) =
            (true, true, self.scenario.queries());
        let case = Case::new("calls", CaseKind::Calls { calls: self.scenario.calls() });
        recording.cases.push(Case { samples: self.samples.clone(), ..case });
        [
            (recording.document.clone(), self.scenario.document_file()),
            (format!("conformance/expected/{name}.json"), recording.to_json().into_bytes()),
        ]
    }
}

/// A document on which the ports disagreed.
pub(super) struct Lead {
    pub number: u64,
    /// The document that the same port had played just before.
    pub previous: Option<u64>,
    pub failure: Failure,
    /// How much there is to read in it.
    pub size: usize,
}

impl Hunt<'_> {
    /// Sees whether a lead recurs on a fresh port, and shrinks it if so. What that shows goes into the spectrum.
    /// `None` if the lead turns out to be ill-conditioned.
    pub(super) fn follow(
        &self,
        lead: &Lead,
        spectrum: &mut Spectrum,
        key: usize,
    ) -> Result<Option<Finding>, PortError> {
        let (mut authority, mut suspect) = (self.authority.start()?, self.suspect.start()?);
        let original = self.scenario(lead.number);
        let mut pair = Pair {
            authority: &mut *authority,
            suspect: &mut *suspect,
            level: self.options.check.level,
        };
        let (scenario, failure) = match pair.trial(&original, MANY_LIBRARIES, Inquiry::default()) {
            Trial::Failed(failure, _) => {
                let shrinking = |smaller: &_| self.progress.shrinking(smaller);
                let shrunk = pair.shrink(original.clone(), &failure, BUDGET, &shrinking);
                // The last look takes more libraries than shrinking could afford.
                match pair.trial(&shrunk.scenario, MANY_LIBRARIES, self.options.check.inquiry(true))
                {
                    Trial::Failed(failure, _) => {
                        spectrum.add_shrunk(key, &shrunk.needed);
                        (shrunk.scenario, *failure)
                    }
                    _ => (original.clone(), *failure),
                }
            }
            Trial::IllConditioned => {
                spectrum.remove_failure(key);
                return Ok(None);
            }
            _ => {
                spectrum.remove_failure(key);
                let mut fresh = self.suspect.start()?;
                let mut pair = Pair { suspect: &mut *fresh, ..pair };
                let is_carried = lead.previous.is_some_and(|previous| {
                    pair.trial(&self.scenario(previous), 0, Inquiry::default());
                    matches!(
                        pair.trial(&original, MANY_LIBRARIES, Inquiry::default()),
                        Trial::Failed(..)
                    )
                });
                let breach = if is_carried { Breach::CarriedState } else { Breach::Unrepeatable };
                (original.clone(), Failure { fault: Err(breach), ..lead.failure.clone() })
            }
        };
        Ok(Some(Finding {
            name: format!("hunt-{}-{}", self.options.seed, lead.number),
            samples: scenario.play(&mut *authority).unwrap_or_else(|stop| stop.samples),
            authority: authority.info().name.clone(),
            scenario,
            failure,
        }))
    }
}
