//! Recordings that a port's own runner wrote.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::json;
use crate::recording::Sample;
use crate::suite::{FileError, SuiteCase, read_file};

/// Of a dump, only the cases' names and samples are needed.
#[derive(Deserialize)]
#[serde(expecting = "a recording: an object with `cases`")]
pub(super) struct Dump {
    #[serde(skip)]
    path: PathBuf,
    detail: Option<bool>,
    cases: Vec<DumpedCase>,
}

#[derive(Deserialize)]
#[serde(expecting = "a case: an object with `name` and `samples`")]
struct DumpedCase {
    name: String,
    samples: Option<Box<RawValue>>,
}

/// The dump for a case's recording: `dumps` itself if it is a file, or else the file of the same name within it.
pub(super) fn locate(dumps: &Path, case: &SuiteCase) -> PathBuf {
    if !dumps.is_dir() {
        return dumps.to_owned();
    }
    let (name, suite) =
        (Path::new(case.path().file_name().unwrap_or_default()), dumps.join(case.suite().name()));
    let places = [suite.join(name), suite.join(case.path()), dumps.join(case.path())];
    places.into_iter().find(|path| path.is_file()).unwrap_or_else(|| dumps.join(name))
}

impl Dump {
    pub(super) fn read(path: &Path) -> Result<Self, FileError> {
        let bytes = read_file(path)?;
        let dump = json::decode(&bytes)
            .and_then(|text| json::parse(&text))
            .map_err(|why| FileError::new(path, why))?;
        Ok(Self { path: path.to_owned(), ..dump })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// A case's samples, and whether they are meant to have the detail fields.
    pub(super) fn samples(&self, case: &SuiteCase) -> Result<(Vec<Sample>, bool), FileError> {
        let fault = |cause: String| FileError::new(&self.path, cause);
        let (name, recorded) = (&case.case().name, &case.recording().cases);
        let namesakes_before =
            recorded[..case.index()].iter().filter(|other| other.name == *name).count();
        let dumped = self.cases.iter().filter(|other| other.name == *name).nth(namesakes_before);
        let dumped = dumped.ok_or_else(|| fault("the case is missing".into()))?;
        // A case too many has no result of its own, so it counts against the last one.
        if let Some(stray) = self.stray(case).filter(|_| case.index() + 1 == recorded.len()) {
            return Err(fault(format!(
                "the file also has a case {stray:?}, which is not expected"
            )));
        }
        let samples: Vec<Sample> = match &dumped.samples {
            Some(samples) => {
                json::parse_part(samples).map_err(|why| fault(format!("`samples`: {why}")))?
            }
            None => Vec::new(),
        };
        let detail = self.detail == Some(true) || samples.iter().any(Sample::has_detail);
        Ok((samples, detail))
    }

    fn stray(&self, case: &SuiteCase) -> Option<&str> {
        let recorded =
            |name| case.recording().cases.iter().filter(|other| other.name == name).count();
        let dumped = |name| self.cases.iter().filter(|other| other.name == name).count();
        self.cases
            .iter()
            .map(|dumped| dumped.name.as_str())
            .find(|&name| dumped(name) > recorded(name))
    }
}
