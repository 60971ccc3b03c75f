//! Which pieces of which rules a run exercises, and for whom, as our runtime's markers tell.

use std::collections::{BTreeMap, BTreeSet};

use crate::port::{Load, Port, Probed, Site, Subjects};
use crate::recording::{Call, Step};
use crate::result::Tier;

/// Markers, each with whom it was hit for.
pub(crate) type Hits = BTreeMap<Site, Subjects>;

/// The markers that some calls hit.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    /// Those hit up to each sample since the one before, and then those of any calls after the last.
    pub stretches: Vec<Hits>,
}

impl Trace {
    pub fn of(load: &Load<'_>, steps: &[Step]) -> Self {
        let (mut port, mut stretches) = (Probed::new(), Vec::new());
        // Whether our runtime refuses a document or a call is no concern here: a refusal has markers too.
        let is_loaded = port.load(load).is_ok();
        for (index, step) in steps.iter().enumerate().filter(|_| is_loaded) {
            if step.call != Call::Sample {
                let _ = port.call(&step.call);
            } else if port.sample().is_ok() && index + 1 < steps.len() {
                stretches.push(port.take_hits());
            }
        }
        stretches.push(port.take_hits());
        Self { stretches }
    }

    pub fn all(&self) -> BTreeSet<Site> {
        self.stretches.iter().flat_map(Hits::keys).copied().collect()
    }

    pub fn tier(&self) -> Tier {
        match self.stretches.iter().flat_map(Hits::keys).any(|site| site.is_degenerate()) {
            true => Tier::Degenerate,
            false => Tier::Ordinary,
        }
    }
}
