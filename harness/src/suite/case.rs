//! The cases of a suite. They hold neither samples nor documents, which are read while a case is open.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use openbone_words::printable;
use serde_json::value::RawValue;

use super::{FileError, Suite};
use crate::feature::{self, Features};
use crate::json;
use crate::plan::Plan;
use crate::port::{Load, PortInfo};
use crate::recording::{Case, CaseKind, Recording, Sample};

/// The name of a case, which displays as `suite::file::case`. A second case of one name ends in `#2`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CaseId {
    /// The suite's name.
    pub suite: String,
    /// The recording's file name, without `.json`.
    pub file: String,
    /// The case's name.
    pub case: String,
}

impl CaseId {
    /// The pattern that picks this case and no other, with its suite or without.
    pub fn pattern(&self, with_suite: bool) -> String {
        let name =
            if with_suite { self.to_string() } else { format!("{}::{}", self.file, self.case) };
        // In a list, `#` starts a comment and `!` an exception, and spaces at either end are dropped.
        let is_odd = |at: usize, character| match character {
            '#' | '!' => at == 0,
            ' ' => at == 0 || at + 1 == name.len(),
            _ => false,
        };
        if !name.char_indices().any(|(at, it)| "*?[{".contains(it) || is_odd(at, it)) {
            return name;
        }
        let escape = |(at, character)| match character {
            _ if is_odd(at, character) => format!("{{{character}}}"),
            '\\' | '*' | '?' | '[' | ']' | '{' | '}' => format!("\\{character}"),
            _ => character.to_string(),
        };
        name.char_indices().map(escape).collect()
    }
}

impl fmt::Display for CaseId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}::{}", self.suite, self.file, self.case)
    }
}

/// What the cases of one recording share.
#[derive(Debug)]
struct File {
    suite: Suite,
    path: PathBuf,
    recording: Recording,
    /// The length of its text, and where each case's samples lie in that.
    length: usize,
    samples: Vec<Option<Range<usize>>>,
    body: Mutex<Weak<Body>>,
}

type Lazy<T> = OnceLock<Result<T, FileError>>;

/// The bulk of a recording, which lasts while one of its cases is open.
#[derive(Debug, Default)]
struct Body {
    text: Lazy<Cow<'static, str>>,
    document: Lazy<Cow<'static, [u8]>>,
    features: OnceLock<Features>,
}

/// One case of a suite.
#[derive(Clone, Debug)]
pub struct SuiteCase {
    id: CaseId,
    file: Arc<File>,
    index: usize,
    namesakes_before: usize,
    /// A document that was given in place of the recording's.
    document: Option<Arc<[u8]>>,
}

impl Suite {
    /// The cases of one of its recordings.
    pub fn cases_of(&self, path: &Path) -> Result<Vec<SuiteCase>, FileError> {
        let text = read_text(self, path)?;
        let (recording, samples) = Recording::read_apart::<&RawValue>(&text)
            .map_err(|error| FileError::new(self.locate(path), error))?;
        let file = Arc::new(File {
            suite: self.clone(),
            path: path.to_owned(),
            recording,
            length: text.len(),
            samples: samples.iter().map(|part| part.map(|it| json::span(&text, it))).collect(),
            body: Mutex::default(),
        });
        let mut seen: HashMap<&str, usize> = HashMap::new();
        let cases = file.recording.cases.iter().enumerate().map(|(index, case)| {
            let count = *seen.entry(&case.name).and_modify(|count| *count += 1).or_insert(1);
            let id = CaseId {
                suite: printable(self.name()),
                file: printable(&path.file_stem().unwrap_or_default().to_string_lossy()),
                case: printable(&case.name)
                    + &if count > 1 { format!("#{count}") } else { String::new() },
            };
            let (file, namesakes_before) = (Arc::clone(&file), count - 1);
            SuiteCase { id, file, index, namesakes_before, document: None }
        });
        Ok(cases.collect())
    }
}

fn read_text(suite: &Suite, path: &Path) -> Result<Cow<'static, str>, FileError> {
    json::into_text(suite.read(path)?).map_err(|why| FileError::new(suite.locate(path), why))
}

impl SuiteCase {
    /// Its name.
    pub fn id(&self) -> &CaseId {
        &self.id
    }

    /// Its suite.
    pub fn suite(&self) -> &Suite {
        &self.file.suite
    }

    /// The path of its recording from the suite's root.
    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// Its recording, without samples.
    pub fn recording(&self) -> &Recording {
        &self.file.recording
    }

    /// Its place among the recording's cases.
    pub fn index(&self) -> usize {
        self.index
    }

    /// How many cases before it in the recording have its name.
    pub(crate) fn namesakes_before(&self) -> usize {
        self.namesakes_before
    }

    /// Whether both are cases of one recording.
    pub(crate) fn is_beside(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.file, &other.file)
    }

    /// The case, without samples.
    pub fn case(&self) -> &Case {
        &self.file.recording.cases[self.index]
    }

    /// Its calls.
    pub fn plan(&self) -> Plan {
        Plan::new(&self.case().kind, self.recording().sample_every)
    }

    /// The path of its document from the suite's root.
    pub fn document_path(&self) -> &str {
        match &self.case().kind {
            CaseKind::Invalid { document: Some(path) } => path,
            _ => &self.recording().document,
        }
    }

    /// The case with this document, in place of the one that its recording names.
    pub fn with_document(self, bytes: Arc<[u8]>) -> Self {
        Self { document: Some(bytes), ..self }
    }

    /// Gives access to its samples and its document. The cases of a recording that are open at the same time read
    /// each of those files once, so open the next case before dropping the last.
    pub fn open(&self) -> OpenCase<'_> {
        let mut shared = self.file.body.lock().unwrap_or_else(PoisonError::into_inner);
        let body = shared.upgrade().unwrap_or_default();
        *shared = Arc::downgrade(&body);
        OpenCase { case: self, body, own_document: OnceLock::new() }
    }
}

/// A case with all that it takes to run it.
#[derive(Debug)]
pub struct OpenCase<'a> {
    case: &'a SuiteCase,
    body: Arc<Body>,
    /// The document of an invalid case that names its own.
    own_document: Lazy<Cow<'static, [u8]>>,
}

impl Deref for OpenCase<'_> {
    type Target = SuiteCase;

    fn deref(&self) -> &SuiteCase {
        self.case
    }
}

impl OpenCase<'_> {
    /// The samples that were recorded.
    pub fn expected(&self) -> Result<Vec<Sample>, FileError> {
        let Some(span) = self.file.samples[self.index].clone() else { return Ok(Vec::new()) };
        let fault = |why: String| FileError::new(self.suite().locate(self.path()), why);
        let text = self.body.text.get_or_init(|| read_text(self.suite(), self.path()));
        let text = text.as_deref().map_err(Clone::clone)?;
        let samples = text.get(span).filter(|_| text.len() == self.file.length);
        let samples = samples.ok_or_else(|| fault("the file has changed during the run".into()))?;
        json::parse_part(samples)
            .map_err(|why| fault(format!("cases[{}].samples: {why}", self.index)))
    }

    /// The bytes of its document.
    pub fn document(&self) -> Result<&[u8], FileError> {
        if let Some(given) = &self.case.document {
            return Ok(given);
        }
        let path = self.document_path();
        let is_shared = path == self.recording().document;
        let cell = if is_shared { &self.body.document } else { &self.own_document };
        cell.get_or_init(|| self.suite().read_document(path)).as_deref().map_err(|error| {
            FileError::new(
                &error.path,
                format!("{} (the document of {})", error.cause, self.path().display()),
            )
        })
    }

    /// What a port that has every feature is asked to load.
    pub fn load(&self) -> Result<Load<'_>, FileError> {
        let Recording { detail, scripts, queries, .. } = self.recording();
        Ok(Load {
            detail: *detail,
            scripts: *scripts,
            queries: queries.as_ref(),
            ..Load::new(self.document()?)
        })
    }

    /// What this port is asked to load.
    pub fn load_for(&self, port: &PortInfo) -> Result<Load<'_>, FileError> {
        let load = self.load()?;
        Ok(Load { detail: load.detail && port.has_feature("detail"), ..load })
    }

    /// The features that a port needs for it. None are known if its document cannot be read.
    pub fn features(&self) -> Features {
        let Ok(load) = self.load() else { return Features::new() };
        if matches!(self.case().kind, CaseKind::Invalid { .. }) {
            return feature::of_document(load.document)
                .into_iter()
                .filter(|&name| name == "binary")
                .collect();
        }
        feature::of_case(
            self.body.features.get_or_init(|| feature::of_document(load.document)),
            &self.plan(),
            &load,
        )
    }
}
