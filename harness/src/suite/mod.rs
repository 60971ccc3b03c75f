//! Suites: recordings with their documents, in a folder or embedded in a program.

mod case;
mod files;

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

pub use case::{CaseId, OpenCase, SuiteCase};
use files::entries;
pub(crate) use files::lines;
pub use files::{FileError, read_file};

use crate::json;

const EXPECTED: &str = "conformance/expected";
/// Where a suite lists its ill-conditioned cases, from its root.
pub const ILL_CONDITIONED: &str = "conformance/ill-conditioned.txt";

/// Files by their paths from a suite's root, with `/` between the parts.
pub type EmbeddedFiles = &'static [(&'static str, &'static [u8])];

/// A set of recordings, and the root from which they name their documents.
#[derive(Clone, Debug)]
pub struct Suite {
    name: String,
    source: Arc<Source>,
    /// From the root.
    recordings: Arc<[PathBuf]>,
    ill_conditioned: Arc<OnceLock<Option<BTreeSet<String>>>>,
}

#[derive(Debug)]
enum Source {
    /// `given` is the path by which the user named the suite.
    Folder {
        root: PathBuf,
        given: PathBuf,
    },
    Embedded(HashMap<&'static Path, &'static [u8]>),
}

impl Suite {
    /// A suite within the program.
    pub fn embedded(name: impl Into<String>, files: EmbeddedFiles) -> Self {
        let paths = files.iter().map(|(path, _)| PathBuf::from(path));
        let recordings = paths
            .filter(|path| path.parent() == Some(Path::new(EXPECTED)) && is_json(path))
            .collect();
        let files = files.iter().map(|&(path, bytes)| (Path::new(path), bytes)).collect();
        Self {
            name: name.into(),
            source: Source::Embedded(files).into(),
            recordings,
            ill_conditioned: Arc::default(),
        }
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
        Ok(Self {
            name,
            source: Source::Folder { root, given: path.to_owned() }.into(),
            recordings,
            ill_conditioned: Arc::default(),
        })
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
        Self::tell_apart(&mut suites);
        Ok(suites)
    }

    /// Numbers the suites that have the name of an earlier one, but another root.
    pub fn tell_apart(suites: &mut [Self]) {
        let mut roots: HashMap<String, Vec<PathBuf>> = HashMap::new();
        for suite in suites {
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
    }

    /// The first part of its cases' ids.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The path that it was opened by, unless it is embedded.
    pub fn path(&self) -> Option<&Path> {
        match &*self.source {
            Source::Folder { given, .. } => Some(given),
            Source::Embedded(_) => None,
        }
    }

    /// Where a file is, given its path from the root.
    pub fn locate(&self, path: impl AsRef<Path>) -> PathBuf {
        match &*self.source {
            Source::Folder { root, .. } => root.join(path),
            Source::Embedded(_) => path.as_ref().to_owned(),
        }
    }

    /// Reads a file, given its path from the root.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Cow<'static, [u8]>, FileError> {
        let path = self.locate(path);
        match &*self.source {
            Source::Folder { .. } => read_file(&path).map(Cow::Owned),
            Source::Embedded(files) => match files.get(path.as_path()) {
                Some(bytes) => Ok(Cow::Borrowed(bytes)),
                None => Err(FileError::new(path, "not in the embedded suite")),
            },
        }
    }

    /// Reads the document that a recording names. Outside a suite's layout, it may be named from the current folder.
    pub fn read_document(&self, document: &str) -> Result<Cow<'static, [u8]>, FileError> {
        let document = document.replace('\\', "/");
        let loose = self.recordings.first().is_none_or(|path| !path.starts_with(EXPECTED));
        self.read(&document).or_else(|error| match loose {
            true => read_file(Path::new(&document)).map(Cow::Owned).map_err(|_| error),
            false => Err(error),
        })
    }

    /// The `file::case` of each case that it lists as [ill-conditioned](crate::conditioning), if it has such a list.
    pub fn ill_conditioned(&self) -> Option<&BTreeSet<String>> {
        let read = || {
            let text = json::into_text(self.read(ILL_CONDITIONED).ok()?).ok()?;
            let entries =
                lines(&text).filter(|line| !line.trim().is_empty() && !line.starts_with("# "));
            Some(entries.map(str::to_owned).collect())
        };
        self.ill_conditioned.get_or_init(read).as_ref()
    }

    /// Whether it is all the recordings of a folder, and not one of them.
    pub(crate) fn is_whole(&self) -> bool {
        self.path().is_none_or(Path::is_dir)
    }

    /// The paths of its recordings from the root, in order.
    pub fn recordings(&self) -> &[PathBuf] {
        &self.recordings
    }

    /// The cases of all its recordings.
    pub fn cases(&self) -> Result<Vec<SuiteCase>, FileError> {
        let files: Vec<_> = self.recordings.par_iter().map(|path| self.cases_of(path)).collect();
        let files: Result<Vec<_>, _> = files.into_iter().collect();
        Ok(files?.into_iter().flatten().collect())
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

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}
