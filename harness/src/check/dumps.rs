//! Recordings that a port's own runner wrote.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::json;
use crate::recording::{Recording, Sample};
use crate::suite::{FileError, SuiteCase, read_file};

/// Of a dump, only the cases' names and samples are needed.
#[derive(Deserialize)]
#[serde(expecting = "a recording: an object with `cases`")]
struct File<'a> {
    detail: Option<bool>,
    #[serde(borrow)]
    cases: Vec<DumpedCase<'a>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a case: an object with `name` and `samples`")]
struct DumpedCase<'a> {
    name: String,
    #[serde(borrow)]
    samples: Option<&'a RawValue>,
}

/// The dump of one recording.
pub(super) struct Dump {
    path: PathBuf,
    text: Cow<'static, str>,
    detail: bool,
    /// Where in the text the samples of the cases of each name lie.
    cases: HashMap<String, Vec<Option<Range<usize>>>>,
    /// The name of a case that the recording lacks.
    stray: Option<String>,
}

/// The dump for a case's recording: `dumps` itself if it is a file, or else the file of the same name within it. It is
/// an error if that is only the recording itself, which would agree with itself whatever a port does.
pub(super) fn locate(dumps: &Path, case: &SuiteCase) -> Result<PathBuf, FileError> {
    let name = Path::new(case.path().file_name().unwrap_or_default());
    let suite = dumps.join(case.suite().name());
    let places = match dumps.is_dir() {
        true => vec![
            suite.join(name),
            suite.join(case.path()),
            dumps.join(case.path()),
            dumps.join(name),
        ],
        false => vec![dumps.to_owned()],
    };
    let (own, others): (Vec<_>, Vec<_>) =
        places.iter().filter(|path| path.is_file()).partition(|path| is_recording_of(case, path));
    match (others.first(), own.first()) {
        (Some(&path), _) => Ok(path.clone()),
        (None, Some(own)) => Err(FileError::new(
            own,
            "this is the expected recording itself, and no dump of it: name what your port wrote",
        )),
        (None, None) => Ok(places[places.len() - 1].clone()),
    }
}

fn is_recording_of(case: &SuiteCase, path: &Path) -> bool {
    let suite = case.suite();
    match suite.path() {
        Some(_) => same_file::is_same_file(suite.locate(case.path()), path).unwrap_or(false),
        // The embedded suite has no files but those that were exported, with their documents.
        None => {
            path.ends_with(case.path())
                && path
                    .ancestors()
                    .nth(3)
                    .is_some_and(|root| root.join(case.document_path()).is_file())
                && read_file(path)
                    .is_ok_and(|bytes| suite.read(case.path()).is_ok_and(|own| *own == *bytes))
        }
    }
}

impl Dump {
    pub(super) fn read(path: &Path, recording: &Recording) -> Result<Self, FileError> {
        let fault = |why| FileError::new(path, why);
        let text = json::into_text(read_file(path)?.into()).map_err(fault)?;
        let file: File<'_> = json::parse(&text).map_err(fault)?;
        let mut recorded: HashMap<&str, usize> = HashMap::new();
        recording.cases.iter().for_each(|case| *recorded.entry(&case.name).or_default() += 1);
        let (mut cases, mut stray) = (HashMap::<String, Vec<_>>::new(), None);
        for DumpedCase { name, samples } in file.cases {
            let namesakes = cases.entry(name.clone()).or_default();
            namesakes.push(samples.map(|part| json::span(&text, part)));
            if namesakes.len() > recorded.get(name.as_str()).copied().unwrap_or(0) {
                stray.get_or_insert(name);
            }
        }
        let detail = file.detail == Some(true);
        Ok(Self { path: path.to_owned(), text, detail, cases, stray })
    }

    /// A case's samples, and whether they are meant to have the detail fields.
    pub(super) fn samples(&self, case: &SuiteCase) -> Result<(Vec<Sample>, bool), FileError> {
        let fault = |cause: String| FileError::new(&self.path, cause);
        let dumped =
            self.cases.get(&case.case().name).and_then(|it| it.get(case.namesakes_before()));
        let dumped = dumped.ok_or_else(|| fault("the case is missing".into()))?;
        // A case too many has no result of its own, so it counts against the last one.
        if let Some(stray) = &self.stray
            && case.index() + 1 == case.recording().cases.len()
        {
            return Err(fault(format!(
                "the file also has a case {stray:?}, which is not expected"
            )));
        }
        let samples: Vec<Sample> = match dumped {
            Some(span) => json::parse_part(&self.text[span.clone()])
                .map_err(|why| fault(format!("`samples`: {why}")))?,
            None => Vec::new(),
        };
        let detail = self.detail || samples.iter().any(Sample::has_detail);
        Ok((samples, detail))
    }
}
