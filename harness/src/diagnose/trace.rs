//! Which pieces of which rules a run exercises, and for whom, as our runtime's markers tell.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use crate::port::{Load, Port, Probed, Site, Subjects};
use crate::recording::{Call, Step};
use crate::result::Tier;

/// What some calls exercise.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    /// One up to each sample since the one before, and one for any calls after the last. A host's call at the very end,
    /// which is where a port broke, has one of its own.
    pub(super) stretches: Vec<Stretch>,
}

#[derive(Clone, Debug)]
pub(super) struct Stretch {
    /// Markers, each with whom it was hit for.
    pub hits: BTreeMap<Site, Subjects>,
    pub calls: BTreeSet<HostCall>,
}

impl Trace {
    pub fn of(load: &Load<'_>, steps: &[Step]) -> Self {
        let (mut port, mut stretches, mut calls) = (Probed::new(), Vec::new(), BTreeSet::new());
        let mut end = |port: &mut Probed, calls: &mut _| {
            stretches.push(Stretch { hits: port.take_hits(), calls: mem::take(calls) });
        };
        // Whether our runtime refuses a document or a call is no concern here: a refusal has markers too.
        let is_loaded = port.load(load).is_ok();
        for (index, Step { call, .. }) in steps.iter().enumerate().filter(|_| is_loaded) {
            let (is_last, host_call) = (index + 1 == steps.len(), HostCall::of(call));
            if is_last && host_call.is_some() {
                end(&mut port, &mut calls);
            }
            calls.extend(host_call);
            if *call != Call::Sample {
                let _ = port.call(call);
            } else if port.sample().is_ok() && !is_last {
                end(&mut port, &mut calls);
            }
        }
        end(&mut port, &mut calls);
        Self { stretches }
    }

    pub fn sites(&self) -> impl Iterator<Item = Site> {
        self.stretches.iter().flat_map(|stretch| stretch.hits.keys().copied())
    }

    /// The markers that neither an editor's output nor sane calls reach.
    pub fn degenerate_sites(&self) -> BTreeSet<Site> {
        self.sites().filter(|site| site.is_degenerate()).collect()
    }

    pub fn tier(&self) -> Tier {
        if self.degenerate_sites().is_empty() { Tier::Ordinary } else { Tier::Degenerate }
    }
}

/// A kind of call that changes something and neither steps nor samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct HostCall {
    name: &'static str,
    /// The one that says what it does.
    pub rule: &'static str,
}

impl HostCall {
    pub fn of(call: &Call) -> Option<Self> {
        let rule = match call {
            Call::SetAnimation { .. } | Call::Play { .. } => "track.set",
            Call::AddAnimation { .. } => "track.queue",
            Call::ClearTrack { .. } | Call::ClearTracks => "track.clear",
            Call::SetSkin { .. } => "skin.lookup",
            Call::Place { .. } => "bone.placement",
            Call::SetText { .. } => "text.override",
            Call::EmitParticles { .. } => "particles.emit",
            Call::ResetParticles => "particles.reset",
            Call::ResetPhysics => "physics.reset",
            Call::UseStateMachine { .. } => "machine.start",
            Call::SetInput { .. } => "input.set",
            Call::Fire { .. } => "input.trigger",
            Call::Pointer { .. } => "listener.pointer",
            Call::SetBusMuted { .. } => "audio.mute",
            _ => return None,
        };
        Some(Self { name: call.name(), rule })
    }
}
