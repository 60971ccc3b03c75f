//! Runs cases on a port, or looks them up in its dumps, and judges the samples.

mod dumps;
mod result;
mod select;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;
use std::time::Instant;

use dumps::Dump;
pub use result::{CaseResult, Divergence, Status};
pub use select::{KnownFailures, Pattern, Shard};

use crate::compare::Level;
use crate::port::{Load, Port, PortError, PortInfo, PortSpec};
use crate::report::Report;
use crate::suite::{FileError, SuiteCase};
use crate::{explain, feature};

/// After this many failures in a row to start a port, the remaining cases fail without another try.
const START_ATTEMPTS: usize = 3;
/// Workers get the stack that a main thread has, since scripts and deep documents need some.
const STACK_BYTES: usize = 8 << 20;

/// What is checked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Subject {
    /// A port that the harness drives.
    Port(PortSpec),
    /// A folder of recordings that a port wrote, named like those expected, or one such file.
    Dumps(PathBuf),
}

impl Subject {
    /// The file from which a case's samples are read, unless a port gives them.
    pub fn dump_of(&self, case: &SuiteCase) -> Option<PathBuf> {
        let Self::Dumps(path) = self else { return None };
        Some(dumps::locate(path, case))
    }
}

/// How to check.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How closely exact recordings are compared.
    pub level: Level,
    /// How many cases run at once, each on a port of its own.
    pub jobs: NonZeroUsize,
    /// The cases that are expected to fail.
    pub known_failures: KnownFailures,
}

impl Options {
    /// One case at a time, with no known failures.
    pub fn new(level: Level) -> Self {
        Self { level, jobs: NonZeroUsize::MIN, known_failures: KnownFailures::default() }
    }
}

/// A run cannot give a verdict.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CheckError {
    /// A file of the suite cannot be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// There is no such port.
    #[error(transparent)]
    Port(PortError),
}

/// Checks every case, and calls `progress` as each one ends. The report has them in the order given.
pub fn run(
    cases: &[SuiteCase],
    subject: &Subject,
    options: &Options,
    progress: &(dyn Fn(&CaseResult) + Sync),
) -> Result<Report, CheckError> {
    let start = Instant::now();
    let run = Run { subject, options, starts: Mutex::default(), info: OnceLock::new() };
    let slots: Vec<OnceLock<Result<CaseResult, CheckError>>> =
        cases.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        let mut worker = Worker::default();
        while let Some((case, slot)) = claim(&next, cases, &slots) {
            match slot.get_or_init(|| run.check(&mut worker, case)) {
                Ok(result) => progress(result),
                Err(_) => next.store(cases.len(), Ordering::Relaxed),
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..options.jobs.get().min(cases.len()) {
            // If the system has no more threads, fewer do the work.
            let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        }
        work();
    });
    let results = slots.into_iter().filter_map(OnceLock::into_inner).collect::<Result<_, _>>()?;
    let port = run.info.into_inner().unwrap_or_else(|| match subject {
        Subject::Port(_) => PortInfo::new("a port that gave no handshake"),
        Subject::Dumps(path) => PortInfo::new(path.display().to_string()),
    });
    Ok(Report::new(port, options.level, results, start.elapsed()))
}

fn claim<'a, T>(
    next: &AtomicUsize,
    cases: &'a [SuiteCase],
    slots: &'a [T],
) -> Option<(&'a SuiteCase, &'a T)> {
    let index = next.fetch_add(1, Ordering::Relaxed);
    cases.get(index).zip(slots.get(index))
}

/// Checks one case on a port.
pub fn check_case(
    case: &SuiteCase,
    port: &mut dyn Port,
    level: Level,
) -> Result<CaseResult, FileError> {
    let stopped = |status, problem: String| Ok(CaseResult::stopped(case, level, status, problem));
    let plan = case.plan();
    let load = load_for(case, port.info())?;
    // Finding the features takes another reading of the document.
    let features =
        if port.info().features.is_some() { case.features() } else { Default::default() };
    if let Some(lacking) = feature::lacking(port.info(), &features, &plan) {
        return stopped(Status::Unsupported, lacking);
    }
    if plan.times.is_empty() && !plan.invalid && !plan.steps.iter().any(|step| step.fails) {
        return stopped(
            Status::Failed,
            "the case takes no sample, so it would check nothing".into(),
        );
    }
    match plan.play(port, &load) {
        Ok(actual) => Ok(CaseResult::compared(case, level, case.expected()?, actual, load.detail)),
        Err(stop) => match &stop.error {
            PortError::Unsupported(why) => {
                stopped(Status::Unsupported, format!("the port says: {why}"))
            }
            error if stop.step.is_none() => stopped(
                Status::Failed,
                format!("loading {}: {error}", crate::json::printable(case.document_path())),
            ),
            _ => stopped(Status::Failed, stop.to_string()),
        },
    }
}

/// What this port is asked to load for a case.
pub fn load_for<'a>(case: &'a SuiteCase, port: &PortInfo) -> Result<Load<'a>, FileError> {
    let load = case.load()?;
    Ok(Load { detail: load.detail && port.has_feature("detail"), ..load })
}

/// What all workers share.
struct Run<'a> {
    subject: &'a Subject,
    options: &'a Options,
    /// The failures in a row to start the port. Ports start under this lock, since two builds at once can collide.
    starts: Mutex<Vec<PortError>>,
    info: OnceLock<PortInfo>,
}

/// What a worker keeps from case to case.
#[derive(Default)]
struct Worker {
    port: Option<Box<dyn Port>>,
    dump: Option<Dump>,
}

impl Run<'_> {
    fn check(&self, worker: &mut Worker, case: &SuiteCase) -> Result<CaseResult, CheckError> {
        let start = Instant::now();
        let mut result = match self.subject {
            Subject::Port(spec) => self.check_on_port(spec, &mut worker.port, case)?,
            Subject::Dumps(path) => {
                self.check_in_dump(&dumps::locate(path, case), &mut worker.dump, case)?
            }
        };
        result.duration = start.elapsed();
        self.options.known_failures.judge(&mut result);
        if let (Status::Failed, Subject::Port(PortSpec::Process(_)), Some(port)) =
            (result.status, self.subject, &mut worker.port)
        {
            explain::narrow(&mut result, port.as_mut());
        }
        Ok(result)
    }

    fn check_on_port(
        &self,
        spec: &PortSpec,
        kept: &mut Option<Box<dyn Port>>,
        case: &SuiteCase,
    ) -> Result<CaseResult, CheckError> {
        let port = match kept
            .take()
            .filter(|port| port.is_running())
            .map_or_else(|| self.start(spec), Ok)
        {
            Ok(port) => kept.insert(port),
            Err(error @ PortError::Unavailable(_)) => return Err(CheckError::Port(error)),
            Err(error) => {
                return Ok(CaseResult::stopped(case, self.options.level, Status::Failed, error));
            }
        };
        Ok(check_case(case, port.as_mut(), self.options.level)?)
    }

    fn start(&self, spec: &PortSpec) -> Result<Box<dyn Port>, PortError> {
        let mut failures = self.starts.lock().unwrap_or_else(PoisonError::into_inner);
        match failures.last() {
            Some(last)
                if failures.len() >= START_ATTEMPTS || matches!(last, PortError::TimedOut(_)) =>
            {
                Err(last.clone())
            }
            _ => {
                let port = spec.open().inspect_err(|error| failures.push(error.clone()))?;
                failures.clear();
                self.info.get_or_init(|| port.info().clone());
                Ok(port)
            }
        }
    }

    fn check_in_dump(
        &self,
        path: &std::path::Path,
        kept: &mut Option<Dump>,
        case: &SuiteCase,
    ) -> Result<CaseResult, CheckError> {
        let level = self.options.level;
        let dump = match kept
            .take()
            .filter(|dump| dump.path() == path)
            .map_or_else(|| Dump::read(path), Ok)
        {
            Ok(dump) => kept.insert(dump),
            // One file that the user named is input; one of a folder is a port's output, and may be at fault.
            Err(error) if matches!(self.subject, Subject::Dumps(named) if named == path) => {
                return Err(error.into());
            }
            Err(error) => return Ok(CaseResult::stopped(case, level, Status::Failed, error)),
        };
        let expected = case.expected()?;
        Ok(match dump.samples(case) {
            Ok(_) if expected.is_empty() && !case.plan().times.is_empty() => CaseResult::stopped(
                case,
                level,
                Status::Failed,
                "the expected recording has no samples",
            ),
            Ok((actual, detail)) => CaseResult::compared(case, level, expected, actual, detail),
            Err(error) => CaseResult::stopped(case, level, Status::Failed, error),
        })
    }
}
