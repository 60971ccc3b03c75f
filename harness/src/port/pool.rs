//! Runs work on several threads, each with a port of its own.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread;

use super::process::{Patience, ProcessPort};
use super::{Port, PortError, PortInfo, PortSpec};

/// After this many failures in a row to start a port, it is not tried again.
const START_ATTEMPTS: usize = 3;
/// Workers get the stack that a main thread has, since scripts and deep documents need some.
const STACK_BYTES: usize = 8 << 20;

/// Starts a port as often as a run needs it. Its processes wait ever less for a reply as more of them hang.
pub(crate) struct Launcher<'a> {
    spec: &'a PortSpec,
    /// The failures in a row. Ports start under this lock, since two builds at once can collide.
    failures: Mutex<Vec<PortError>>,
    info: OnceLock<PortInfo>,
    patience: Arc<Patience>,
}

impl<'a> Launcher<'a> {
    pub fn new(spec: &'a PortSpec) -> Self {
        Self { spec, failures: Mutex::default(), info: OnceLock::new(), patience: Arc::default() }
    }

    /// What the port said in its first handshake.
    pub fn info(&self) -> Option<&PortInfo> {
        self.info.get()
    }

    pub fn start(&self) -> Result<Box<dyn Port>, PortError> {
        let mut failures = self.failures.lock().unwrap_or_else(PoisonError::into_inner);
        match failures.last() {
            Some(last)
                if failures.len() >= START_ATTEMPTS || matches!(last, PortError::TimedOut(_)) =>
            {
                Err(last.clone())
            }
            _ => {
                let port = self.open().inspect_err(|error| failures.push(error.clone()))?;
                failures.clear();
                self.info.get_or_init(|| port.info().clone());
                Ok(port)
            }
        }
    }

    fn open(&self) -> Result<Box<dyn Port>, PortError> {
        let PortSpec::Process(spec) = self.spec else { return self.spec.open() };
        Ok(Box::new(ProcessPort::start_with(spec.clone(), Some(Arc::clone(&self.patience)))?))
    }

    /// The port in `kept` if it still runs, or else a new one in its place.
    pub fn running<'k>(
        &self,
        kept: &'k mut Option<Box<dyn Port>>,
    ) -> Result<&'k mut dyn Port, PortError> {
        let port = kept.take().filter(|port| port.is_running()).map_or_else(|| self.start(), Ok)?;
        Ok(kept.insert(port).as_mut())
    }
}

/// Gives each number below `count` to one of `jobs` threads, which keeps a state of its own, and returns the results
/// in order. After a `Break` no more numbers are given out, and its result is the last.
pub(crate) fn in_parallel<State: Default, T: Send + Sync>(
    count: usize,
    jobs: NonZeroUsize,
    work: impl Fn(&mut State, usize) -> ControlFlow<T, T> + Sync,
) -> Vec<T> {
    let slots: Vec<OnceLock<ControlFlow<T, T>>> = (0..count).map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut state = State::default();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(slot) = slots.get(index) else { break };
            if slot.get_or_init(|| work(&mut state, index)).is_break() {
                next.store(count, Ordering::Relaxed);
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..jobs.get().min(count) {
            // If the system has no more threads, fewer do the work.
            let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker);
        }
        worker();
    });
    let mut results = Vec::with_capacity(count);
    for flow in slots.into_iter().map_while(OnceLock::into_inner) {
        let is_last = flow.is_break();
        let (ControlFlow::Continue(result) | ControlFlow::Break(result)) = flow;
        results.push(result);
        if is_last {
            break;
        }
    }
    results
}
