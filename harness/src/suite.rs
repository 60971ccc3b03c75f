//! Suites: recordings with their documents, in a folder or embedded in a program.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde_json::value::RawValue;

use crate::feature::{self, Features};
use crate::json;
use crate::plan::Plan;
use crate::port::Load;
use crate::recording::{Case, CaseKind, Recording, Sample};

const EXPECTED: &str = "conformance/expected";

/// A file or folder that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {cause}", path.display())]
#[non_exhaustive]
pub struct FileError {
    /// The file or folder.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: String,
}

impl FileError {
    pub(crate) fn new(path: impl Into<PathBuf>, cause: impl ToString) -> Self {
        Self { path: path.into(), cause: cause.to_string() }
    }
}

/// Files by their paths from a suite's root, with `/` between the parts.
pub type EmbeddedFiles = &'static [(&'static str, &'static [u8])];

/// A set of recordings, and the root from which they name their documents.
#[derive(Clone, Debug)]
pub struct Suite {
    name: String,
    source: Source,
    /// From the root.
    recordings: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
enum Source {
    /// `given` is the path by which the user named the suite.
    Folder {
        root: PathBuf,
        given: PathBuf,
    },
    Embedded(EmbeddedFiles),
}

impl Suite {
    /// A suite within the program.
    pub fn embedded(name: impl Into<String>, files: EmbeddedFiles) -> Self {
        let paths = files.iter().map(|(path, _)| PathBuf::from(path));
        let recordings = paths
            .filter(|path| path.parent() == Some(Path::new(EXPECTED)) && is_json(path))
            .collect();
        Self { name: name.into(), source: Source::Embedded(files), recordings }
    }

    /// Opens a folder with `conformance/expected/*.json`, either of those two folders, any other folder of
    /// recordings, or one recording.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let (folder, files) =
            if fs::metadata(path).map_err(|error| FileError::new(path, error))?.is_dir() {
                let inner = [path.join(EXPECTED), path.join("expected")]
                    .into_iter()
                    .find(|folder| folder.is_dir());
                let folder = inner.unwrap_or_else(|| path.to_owned());
                let files = entries(&folder)?.into_iter().filter(|file| is_json(file)).collect();
                (folder, files)
            } else {
                (path.parent().unwrap_or(path).to_owned(), vec![path.to_owned()])
            };
        let folder = Path::new(".").join(folder);
        let folder =
            std::path::absolute(&folder).map_err(|error| FileError::new(&folder, error))?;
        let (root, within) = match root_of(&folder) {
            Some(root) => (root.to_owned(), Path::new(EXPECTED)),
            None => (folder, Path::new("")),
        };
        let named = if root.file_name().is_some() {
            root.clone()
        } else {
            root.canonicalize().unwrap_or_default()
        };
        let name =
            named.file_name().map_or("suite".into(), |name| name.to_string_lossy().into_owned());
        let recordings =
            files.iter().filter_map(|file| Some(within.join(file.file_name()?))).collect();
        Ok(Self { name, source: Source::Folder { root, given: path.to_owned() }, recordings })
    }

    /// Opens each path as a suite or as a folder of suites, and gives them distinct names. A path without a
    /// recording is an error.
    pub fn open_all(paths: &[PathBuf]) -> Result<Vec<Self>, FileError> {
        let mut suites = Vec::new();
        for path in paths {
            let suite = Self::open(path)?;
            if !suite.recordings.is_empty() {
                suites.push(suite);
                continue;
            }
            let inner: Vec<PathBuf> =
                entries(path)?.into_iter().filter(|it| it.join(EXPECTED).is_dir()).collect();
            if inner.is_empty() {
                return Err(FileError::new(
                    path,
                    format!("no case found: a suite is a folder with {EXPECTED}/*.json"),
                ));
            }
            suites.extend(Self::open_all(&inner)?);
        }
        let mut roots: HashMap<String, Vec<PathBuf>> = HashMap::new();
        for suite in &mut suites {
            let (root, namesakes) =
                (suite.locate(""), roots.entry(suite.name.clone()).or_default());
            let place = namesakes.iter().position(|other| *other == root).unwrap_or_else(|| {
                namesakes.push(root);
                namesakes.len() - 1
            });
            if place > 0 {
                suite.name += &format!("#{}", place + 1);
            }
        }
        Ok(suites)
    }

    /// The first part of its cases' ids.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The path that it was opened by, unless it is embedded.
    pub fn path(&self) -> Option<&Path> {
        match &self.source {
            Source::Folder { given, .. } => Some(given),
            Source::Embedded(_) => None,
        }
    }

    /// Where a file is, given its path from the root.
    pub fn locate(&self, path: impl AsRef<Path>) -> PathBuf {
        match &self.source {
            Source::Folder { root, .. } => root.join(path),
            Source::Embedded(_) => path.as_ref().to_owned(),
        }
    }

    /// Reads a file, given its path from the root.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Cow<'static, [u8]>, FileError> {
        let path = self.locate(path);
        match &self.source {
            Source::Folder { .. } => read_file(&path).map(Cow::Owned),
            Source::Embedded(files) => match files.iter().find(|(name, _)| Path::new(name) == path)
            {
                Some((_, bytes)) => Ok(Cow::Borrowed(bytes)),
                None => Err(FileError::new(path, "not in the embedded suite")),
            },
        }
    }

    /// Reads the document that a recording names. Outside a suite's layout, it may be named from the current folder.
    pub fn read_document(&self, document: &str) -> Result<Cow<'static, [u8]>, FileError> {
        let document = document.replace('\\', "/");
        let loose = self.recordings.iter().all(|path| !path.starts_with(EXPECTED));
        self.read(&document).or_else(|error| match loose {
            true => read_file(Path::new(&document)).map(Cow::Owned).map_err(|_| error),
            false => Err(error),
        })
    }

    /// The paths of its recordings from the root, in order.
    pub fn recordings(&self) -> &[PathBuf] {
        &self.recordings
    }

    /// The cases of all its recordings.
    pub fn cases(&self) -> Result<Vec<SuiteCase>, FileError> {
        let files: Result<Vec<_>, _> =
            self.recordings.iter().map(|path| self.cases_of(path)).collect();
        Ok(files?.concat())
    }

    /// The cases of one of its recordings.
    pub fn cases_of(&self, path: &Path) -> Result<Vec<SuiteCase>, FileError> {
        let (recording, samples) = Recording::read_apart(&self.read(path)?)
            .map_err(|error| FileError::new(self.locate(path), error))?;
        let (document, features) = (OnceLock::new(), OnceLock::new());
        let file = Arc::new(File {
            suite: self.clone(),
            path: path.to_owned(),
            recording,
            samples,
            document,
            features,
        });
        let mut seen: HashMap<&str, usize> = HashMap::new();
        let cases = file.recording.cases.iter().enumerate().map(|(index, case)| {
            let count = seen.entry(&case.name).and_modify(|count| *count += 1).or_insert(1);
            let id = CaseId {
                suite: json::printable(&self.name),
                file: json::printable(&path.file_stem().unwrap_or_default().to_string_lossy()),
                case: json::printable(&case.name)
                    + &if *count > 1 { format!("#{count}") } else { String::new() },
            };
            SuiteCase { id, file: Arc::clone(&file), index, own_document: OnceLock::new() }
        });
        Ok(cases.collect())
    }
}

/// The root of the suite whose `conformance/expected` this folder is.
fn root_of(folder: &Path) -> Option<&Path> {
    folder.ends_with(EXPECTED).then(|| folder.parent()?.parent())?
}

/// The `document` by which a recording saved as `recording` finds this file. Without such a place, it is the path
/// from the current folder.
pub fn document_path(document: &Path, recording: Option<&Path>) -> String {
    let from_root =
        recording.filter(|path| !path.exists() || path.is_file()).and_then(|recording| {
            let (document, recording) =
                (std::path::absolute(document).ok()?, std::path::absolute(recording).ok()?);
            let folder = recording.parent()?;
            pathdiff::diff_paths(document, root_of(folder).unwrap_or(folder))
        });
    from_root
        .as_deref()
        .unwrap_or(document)
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// Reads a file that is no larger than any input can be, so that a device or a stray video is not read to its end.
pub fn read_file(path: &Path) -> Result<Vec<u8>, FileError> {
    use std::io::Read;
    const MAX_BYTES: u64 = 1 << 30;
    let read = || {
        let file = fs::File::open(path)?;
        let length = file.metadata()?.len();
        let mut bytes = Vec::new();
        if length <= MAX_BYTES {
            bytes.reserve(length as usize);
            file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        }
        match length.max(bytes.len() as u64) > MAX_BYTES {
            true => Err(std::io::Error::other("over the limit of 1 GB for a file")),
            false => Ok(bytes),
        }
    };
    read().map_err(|error| FileError::new(path, error))
}

/// What a folder holds, in order, without hidden files such as the `._name` that macOS leaves.
fn entries(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let list = || {
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()
    };
    let mut paths = list().map_err(|error| FileError::new(folder, error))?;
    paths.retain(|path| {
        path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
    });
    paths.sort();
    Ok(paths)
}

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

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

impl fmt::Display for CaseId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}::{}", self.suite, self.file, self.case)
    }
}

type LazyDocument = OnceLock<Result<Cow<'static, [u8]>, FileError>>;

/// What the cases of one recording share. Samples stay text until their case runs: parsed, they are ten times larger.
#[derive(Debug)]
struct File {
    suite: Suite,
    path: PathBuf,
    recording: Recording,
    samples: Vec<Option<Box<RawValue>>>,
    document: LazyDocument,
    features: OnceLock<Features>,
}

/// One case of a suite, with all that it takes to run it.
#[derive(Clone, Debug)]
pub struct SuiteCase {
    id: CaseId,
    file: Arc<File>,
    index: usize,
    /// The document of an invalid case that names its own, or one given in place of the recording's.
    own_document: LazyDocument,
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

    /// The case, without samples.
    pub fn case(&self) -> &Case {
        &self.file.recording.cases[self.index]
    }

    /// Its calls.
    pub fn plan(&self) -> Plan {
        Plan::new(&self.case().kind, self.recording().sample_every)
    }

    /// The samples that were recorded.
    pub fn expected(&self) -> Result<Vec<Sample>, FileError> {
        let Some(samples) = &self.file.samples[self.index] else { return Ok(Vec::new()) };
        let place = format!("cases[{}].samples", self.index);
        json::parse_part(samples)
            .map_err(|why| FileError::new(self.suite().locate(self.path()), place + ": " + &why))
    }

    /// The path of its document from the suite's root.
    pub fn document_path(&self) -> &str {
        match &self.case().kind {
            CaseKind::Invalid { document: Some(path) } => path,
            _ => &self.recording().document,
        }
    }

    /// The bytes of its document.
    pub fn document(&self) -> Result<&[u8], FileError> {
        let path = self.document_path();
        let cell = if path == self.recording().document && self.own_document.get().is_none() {
            &self.file.document
        } else {
            &self.own_document
        };
        cell.get_or_init(|| self.suite().read_document(path)).as_deref().map_err(|error| {
            FileError::new(
                &error.path,
                format!("{} (the document of {})", error.cause, self.path().display()),
            )
        })
    }

    /// The case with this document, in place of the one that its recording names.
    pub fn with_document(self, bytes: Vec<u8>) -> Self {
        Self { own_document: Ok(Cow::Owned(bytes)).into(), ..self }
    }

    /// What a port that has every feature is asked to load.
    pub fn load(&self) -> Result<Load<'_>, FileError> {
        let Recording { detail, queries, .. } = self.recording();
        Ok(Load { detail: *detail, queries: queries.as_ref(), ..Load::new(self.document()?) })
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
            self.file.features.get_or_init(|| feature::of_document(load.document)),
            &self.plan(),
            &load,
        )
    }
}
