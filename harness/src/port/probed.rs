//! Our own runtime as a port, in the build that has the harness's hooks.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::time::Duration;

use super::{Builtin, Load, Port, PortError, PortInfo, Site, Subjects};
use crate::recording::{Call, Sample};

/// Gives the samples of [`Builtin`], more slowly, and tells which rules of the specification went into them.
pub struct Probed {
    port: Builtin,
    library: Option<NonZeroU64>,
    sites: BTreeMap<Site, Subjects>,
}

impl Probed {
    /// A port with no document yet.
    pub fn new() -> Self {
        Self { port: Builtin::on(openbone_probe::open), library: None, sites: BTreeMap::new() }
    }

    /// An honest port with another maths library: half of its inexact sines and the like are off by one bit. `library`
    /// decides which, and in what direction. It hits no marker.
    pub fn with_library(library: NonZeroU64) -> Self {
        Self { library: Some(library), ..Self::new() }
    }

    /// The markers that loading, calls and samples have hit since the last take: each once, in ascending order.
    pub fn take_sites(&mut self) -> Vec<Site> {
        self.take_hits().into_keys().filter(|site| site.operation().is_none()).collect()
    }

    /// The same, each with whom it was hit for.
    pub(crate) fn take_hits(&mut self) -> BTreeMap<Site, Subjects> {
        std::mem::take(&mut self.sites)
    }

    fn watch<T>(&mut self, work: impl FnOnce(&mut Builtin) -> T) -> T {
        let mut hits = Vec::new();
        let result = openbone_probe::watch(self.library, &mut hits, || work(&mut self.port));
        for (site, subjects) in hits {
            *self.sites.entry(site).or_default() |= subjects;
        }
        result
    }
}

impl Default for Probed {
    fn default() -> Self {
        Self::new()
    }
}

impl Port for Probed {
    fn info(&self) -> &PortInfo {
        self.port.info()
    }

    fn load(&mut self, load: &Load<'_>) -> Result<(), PortError> {
        // A new port compiles the document again, which has markers too.
        self.port = Builtin::on(openbone_probe::open);
        self.watch(|port| port.load(load))
    }

    fn call(&mut self, call: &Call) -> Result<(), PortError> {
        self.watch(|port| port.call(call))
    }

    fn sample(&mut self) -> Result<Sample, PortError> {
        self.watch(Builtin::sample)
    }

    fn bench(&mut self, dt: f64, frames: usize) -> Result<Duration, PortError> {
        self.watch(|port| port.bench(dt, frames))
    }
}
