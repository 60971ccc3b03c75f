//! Runs cases on a port, or looks them up in its dumps, and finds the causes of those that fail.

mod album;
mod dumps;
mod known;
mod select;
pub(crate) mod witnesses;

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use album::Album;
use dumps::Dump;
pub use known::{KnownFailures, Update};
pub use select::{Patterns, Shard};

use crate::compare::Level;
use crate::diagnose::Diagnosis;
use crate::explain::Poses;
use crate::judge::{self, Inquiry};
use crate::port::{Builtin, Launcher, Port, PortError, PortInfo, PortSpec, in_parallel};
use crate::report::Report;
pub use crate::result::{
    Blame, Breach, CaseResult, Cause, Divergence, Failure, Measures, Status, Tier,
};
use crate::suite::{FileError, OpenCase, SuiteCase};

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
        dumps::locate(path, case).ok()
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
    /// Whether failures keep their poses, for [`Report::to_html`] to draw.
    pub poses: bool,
    /// Whether a port that passes every case gets their [tiers](Tier), which takes playing them all again.
    pub tiers: bool,
    /// Cases that a port plays as further evidence, where a small run or a hunt has found failures. They are in no
    /// report, and change no verdict.
    pub witnesses: Vec<SuiteCase>,
}

impl Options {
    /// One case at a time, with tiers, and with no known failures, poses or witnesses.
    pub fn new(level: Level) -> Self {
        Self {
            level,
            jobs: NonZeroUsize::MIN,
            known_failures: KnownFailures::default(),
            poses: false,
            tiers: true,
            witnesses: Vec::new(),
        }
    }

    pub(crate) fn inquiry(&self, narrow: bool) -> Inquiry {
        Inquiry { narrow, survey: true, poses: self.poses.then_some(Poses::ROOM) }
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
    Port(#[from] PortError),
}

/// Checks every case, and calls `progress` as each one ends. The report has them in the order given.
pub fn run(
    cases: &[SuiteCase],
    subject: &Subject,
    options: &Options,
    progress: &(dyn Fn(&CaseResult) + Sync),
) -> Result<Report, CheckError> {
    let start = Instant::now();
    let (port, mut results, asked) = match subject {
        Subject::Port(spec) => {
            let launcher = Launcher::new(spec);
            let is_ours = matches!(spec, PortSpec::Builtin);
            let results = on_port(cases, &launcher, !is_ours, options, progress)?;
            let port = launcher.info().cloned();
            let port = port.unwrap_or_else(|| PortInfo::new("a port that gave no handshake"));
            (port, results, (!is_ours).then_some(launcher))
        }
        Subject::Dumps(path) => {
            let check = |dump: &mut _, case: &OpenCase<'_>| {
                in_dump(path, dump, case, options.level, options.inquiry(false))
            };
            (
                PortInfo::new(path.display().to_string()),
                each(cases, options, progress, check)?,
                None,
            )
        }
    };
    // Our runtime against itself has nothing to tell of cases that it passes.
    let is_settled = (matches!(subject, Subject::Port(PortSpec::Builtin)) || !options.tiers)
        && results.iter().all(|result| result.status == Status::Passed);
    let causes = match is_settled {
        true => Vec::new(),
        false => {
            let mut diagnosis = Diagnosis::new(&mut results);
            if let Some(launcher) = asked.as_ref().filter(|_| witnesses::are_wanted(&results)) {
                let called = witnesses::to_call(&options.witnesses, &results, &diagnosis);
                let mut heard = witnesses::play(&called, launcher, options);
                diagnosis.hear(&mut heard);
                diagnosis.climb(launcher, options.level);
            }
            diagnosis.causes(&mut results, asked.as_ref())
        }
    };
    let (mut running, mut dump) = (None, None);
    album::retake(&mut results, &causes, |result, room| {
        let (case, inquiry) = (
            result.case.open(),
            Inquiry { narrow: asked.is_some(), survey: false, poses: Some(room) },
        );
        match (subject, &asked) {
            (Subject::Dumps(path), _) => {
                in_dump(path, &mut dump, &case, options.level, inquiry).ok()
            }
            (_, Some(launcher)) => {
                judge::on_port(&case, launcher.running(&mut running).ok()?, options.level, inquiry)
                    .ok()
            }
            (_, None) => judge::on_port(&case, &mut Builtin::new(), options.level, inquiry).ok(),
        }
    });
    Ok(Report::new(port, options.level, results, causes, start.elapsed()))
}

/// Checks one case on a port.
pub fn check_case(
    case: &SuiteCase,
    port: &mut dyn Port,
    level: Level,
) -> Result<CaseResult, FileError> {
    judge::on_port(&case.open(), port, level, Inquiry::default())
}

/// The results of a run, without their causes.
fn on_port(
    cases: &[SuiteCase],
    launcher: &Launcher<'_>,
    narrow: bool,
    options: &Options,
    progress: &(dyn Fn(&CaseResult) + Sync),
) -> Result<Vec<CaseResult>, CheckError> {
    each(cases, options, progress, |kept, case| match launcher.running(kept) {
        Ok(port) => Ok(judge::on_port(case, port, options.level, options.inquiry(narrow))?),
        Err(error @ PortError::Unavailable(_)) => Err(error.into()),
        Err(error) => {
            Ok(CaseResult::new(case, options.level).failed(Failure::breach(Breach::NoStart, error)))
        }
    })
}

fn each<Kept: Default>(
    cases: &[SuiteCase],
    options: &Options,
    progress: &(dyn Fn(&CaseResult) + Sync),
    check: impl Fn(&mut Kept, &OpenCase<'_>) -> Result<CaseResult, CheckError> + Sync,
) -> Result<Vec<CaseResult>, CheckError> {
    let album = Album::new();
    let work = |(kept, open): &mut (Kept, Option<_>), index: usize| {
        let start = Instant::now();
        match check(kept, open.insert(cases[index].open())) {
            Ok(mut result) => {
                result.duration = start.elapsed();
                options.known_failures.judge(&mut result);
                album.take(index, &mut result);
                progress(&result);
                ControlFlow::Continue(Ok(result))
            }
            Err(error) => ControlFlow::Break(Err(error)),
        }
    };
    let results = in_parallel(cases.len(), options.jobs, work);
    let mut results = results.into_iter().collect::<Result<Vec<_>, _>>()?;
    album.give_back(&mut results);
    Ok(results)
}

fn in_dump(
    dumps: &Path,
    kept: &mut Option<(SuiteCase, Result<Dump, FileError>)>,
    case: &OpenCase<'_>,
    level: Level,
    inquiry: Inquiry,
) -> Result<CaseResult, CheckError> {
    let dump = match kept.take().filter(|(last, _)| last.is_beside(case)) {
        Some((_, dump)) => dump,
        None => Dump::read(&dumps::locate(dumps, case)?, case.recording()),
    };
    let found = match &kept.insert((SuiteCase::clone(case), dump)).1 {
        Ok(dump) => dump.samples(case),
        // One file that the user named is input; one of a folder is a port's output, and may be at fault.
        Err(error) if !dumps.is_dir() => return Err(error.clone().into()),
        Err(error) => Err(error.clone()),
    };
    Ok(match found {
        Ok((actual, detail)) => judge::in_dump(case, actual, detail, level, inquiry)?,
        Err(error) => CaseResult::new(case, level).failed(Failure::breach(Breach::NoDump, error)),
    })
}
