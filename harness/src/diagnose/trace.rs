//! Which pieces of which rules a run exercises, as our runtime's markers tell.

use std::collections::BTreeSet;

use crate::port::{Load, Port, Probed, Site};
use crate::recording::{Call, Step};
use crate::result::Tier;

/// The markers that some calls hit.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    /// Those hit up to the last sample before the final call. Empty if there is no such sample.
    pub before: BTreeSet<Site>,
    /// Those hit after it.
    pub last: BTreeSet<Site>,
}

impl Trace {
    pub fn of(load: &Load<'_>, steps: &[Step]) -> Self {
        let (mut port, mut trace) = (Probed::new(), Self::default());
        // Whether our runtime refuses a document or a call is no concern here: a refusal has markers too.
        let is_loaded = port.load(load).is_ok();
        for (index, step) in steps.iter().enumerate().filter(|_| is_loaded) {
            if step.call != Call::Sample {
                let _ = port.call(&step.call);
            } else if port.sample().is_ok() && index + 1 < steps.len() {
                trace.before.extend(port.take_sites());
            }
        }
        trace.last.extend(port.take_sites());
        trace
    }

    pub fn all(&self) -> BTreeSet<Site> {
        &self.before | &self.last
    }

    pub fn tier(&self) -> Tier {
        match self.before.iter().chain(&self.last).any(|site| site.is_degenerate()) {
            true => Tier::Degenerate,
            false => Tier::Ordinary,
        }
    }
}
