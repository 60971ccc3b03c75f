//! Writes files whole or not at all, and never over an input, a read-only file or a file of another kind.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use openbone_runtime::Document;
use tempfile::TempPath;

use super::interrupt::{clean_up_on_interrupt, temporary_files};
use super::{ignore_closed_pipe, read};

/// Writes a file, with any folders that it needs. A document replaces only a document, and is replaced only by one.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>, inputs: &[&Path]) -> Result<()> {
    refuse_input(path, inputs)?;
    if replaced_file(path).is_some() {
        check_kind(path, Document::from_bytes(bytes.as_ref()).is_ok())?;
    }
    let mut batch = Batch::default();
    batch.add(path, bytes)?;
    batch.finish()
}

/// Adds the files that `files` makes of a name, and replaces none. If others are in their place, the name gets a number.
pub fn add<const N: usize>(
    name: &str,
    files: impl Fn(&str) -> [(PathBuf, Vec<u8>); N],
) -> Result<[PathBuf; N]> {
    let names = (2..).map(|number| format!("{name}-{number}"));
    let is_free = |(path, bytes): &(PathBuf, Vec<u8>)| {
        path.symlink_metadata().is_err() || fs::read(path).is_ok_and(|old| old == *bytes)
    };
    let mut choices = [name.to_owned()].into_iter().chain(names).map(|name| files(&name));
    let files = choices.find(|files| files.iter().all(is_free)).expect("the numbers do not end");
    let mut batch = Batch::default();
    files
        .iter()
        .filter(|(path, _)| !path.exists())
        .try_for_each(|(path, bytes)| batch.add(path, bytes))?;
    batch.finish().map(|()| files.map(|(path, _)| path))
}

/// Fails if `path` must not take output that is not a document. Writing checks this too, but after the work is done.
pub fn check_output(path: &Path, inputs: &[&Path]) -> Result<()> {
    refuse_input(path, inputs)?;
    refuse_read_only(path)?;
    check_kind(path, false)
}

/// Output that is too large to hold in memory, and is not a document. It grows in a file without a name, which cannot
/// be left behind.
pub struct Spool(BufWriter<File>);

impl Spool {
    /// Takes room on the disk that `path` will be on, since the folder for temporary files may be in memory.
    pub fn for_output(path: &Path) -> Result<Self> {
        let start = || match std::path::absolute(path)?.ancestors().find(|it| it.is_dir()) {
            Some(folder) if !is_stream(path) => tempfile::tempfile_in(folder),
            _ => tempfile::tempfile(),
        };
        Ok(Self(BufWriter::new(start().with_context(|| cannot_write(path))?)))
    }

    /// For standard output, which thus gets nothing from a command that fails.
    pub fn for_printing() -> Result<Self> {
        Ok(Self(BufWriter::new(tempfile::tempfile().context("cannot make a temporary file")?)))
    }

    pub fn print(mut self) -> Result<()> {
        let copied =
            self.0.rewind().and_then(|()| io::copy(self.0.get_mut(), &mut io::stdout().lock()));
        copied.map(drop).or_else(ignore_closed_pipe).context("cannot write to standard output")
    }

    pub fn writer(&mut self) -> &mut (impl Write + Seek + use<>) {
        &mut self.0
    }

    pub fn finish(mut self, path: &Path, inputs: &[&Path]) -> Result<()> {
        check_output(path, inputs)?;
        self.0.rewind().with_context(|| cannot_write(path))?;
        let mut batch = Batch::default();
        batch.add_from(path, self.0.get_mut())?;
        batch.finish()
    }
}

/// The most temporary files at a time. Ctrl-C has to remove them all at once.
const GROUP: usize = 2_000;

/// Files that appear only when all are made. Until [`Batch::finish`], dropping it or Ctrl-C leaves nothing of them.
#[derive(Default)]
pub struct Batch {
    /// Each whole file, under a hidden name beside its target.
    files: Vec<(TempPath, PathBuf)>,
    /// The files beyond the first [`GROUP`], one after another, and the path and the length of each.
    rest: Option<(Spool, Vec<(PathBuf, u64)>)>,
}

impl Batch {
    pub fn add(&mut self, path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.add_from(path, &mut bytes.as_ref())
    }

    fn add_from(&mut self, path: &Path, source: &mut impl Read) -> Result<()> {
        refuse_read_only(path)?;
        let written = if is_stream(path) {
            let stream = File::options().append(true).open(path);
            stream
                .and_then(|mut it| io::copy(source, &mut it))
                .map(drop)
                .or_else(ignore_closed_pipe)
        } else if self.files.len() < GROUP {
            self.write_beside(path, source)
        } else {
            let (spool, waiting) = match &mut self.rest {
                Some(rest) => rest,
                none => none.insert((Spool::for_output(path)?, Vec::new())),
            };
            io::copy(source, &mut spool.0).map(|length| waiting.push((path.to_owned(), length)))
        };
        written.with_context(|| cannot_write(path))
    }

    fn write_beside(&mut self, path: &Path, source: &mut impl Read) -> io::Result<()> {
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        clean_up_on_interrupt();
        let (mut file, name) = {
            let mut registered = temporary_files();
            // Unlike a temporary file's, these permissions are those of any new file.
            let file = tempfile::Builder::new()
                .prefix(".obone-")
                .make_in(folder, |path| File::create_new(path))?;
            registered.insert(file.path().to_owned());
            file.into_parts()
        };
        io::copy(source, &mut file)?;
        if let Ok(old) = fs::metadata(&target) {
            file.set_permissions(old.permissions())?;
        }
        self.files.push((name, target));
        Ok(())
    }

    /// Puts the files in place, a [`GROUP`] at a time.
    pub fn finish(mut self) -> Result<()> {
        if let Some((Spool(mut spool), waiting)) = self.rest.take() {
            spool.rewind().with_context(|| cannot_write(&waiting[0].0))?;
            for (path, length) in waiting {
                if self.files.len() == GROUP {
                    self.put_in_place()?;
                }
                let written = self.write_beside(&path, &mut spool.get_ref().take(length));
                written.with_context(|| cannot_write(&path))?;
            }
        }
        self.put_in_place()
    }

    fn put_in_place(&mut self) -> Result<()> {
        let mut registered = temporary_files();
        self.files.drain(..).try_for_each(|(file, target)| {
            registered.remove(&*file);
            let moved = file.persist(&target).map_err(|failure| failure.error);
            moved.with_context(|| cannot_write(&target))
        })
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// A pipe, a device or an open descriptor cannot be replaced, so it is written to at once.
fn is_stream(path: &Path) -> bool {
    // The shell may have pointed these at a file that holds more than our output.
    let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    descriptors.iter().any(|name| path.starts_with(name))
        || fs::metadata(path).is_ok_and(|old| !old.is_file())
}

fn replaced_file(path: &Path) -> Option<fs::Metadata> {
    fs::metadata(path).ok().filter(|_| !is_stream(path))
}

fn refuse_input(output: &Path, inputs: &[&Path]) -> Result<()> {
    let Some(target) = output.canonicalize().ok().filter(|target| target.is_file()) else {
        return Ok(());
    };
    if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
        bail!(
            "{}: this is the same file as an input, which would be lost; write to another",
            output.display()
        );
    }
    Ok(())
}

/// Renaming over a file asks only its folder, so the file is asked here. Its mode binds an administrator too.
fn refuse_read_only(path: &Path) -> Result<()> {
    let Some(old) = replaced_file(path) else { return Ok(()) };
    let is_denied = |error: io::Error| error.kind() == io::ErrorKind::PermissionDenied;
    if old.permissions().readonly() || File::options().write(true).open(path).is_err_and(is_denied)
    {
        bail!("{}: this file is read-only; write to another", path.display());
    }
    Ok(())
}

fn check_kind(path: &Path, writes_document: bool) -> Result<()> {
    if replaced_file(path).is_none_or(|old| old.len() == 0) {
        return Ok(());
    }
    // The name counts too, since a document that does not load is still someone's work.
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let is_document = extension == "obone"
        || extension == "obonb"
        || read(path).is_ok_and(|old| Document::from_bytes(&old).is_ok());
    let what = match (is_document, writes_document) {
        (true, false) => "is a document, and the output is not",
        (false, true) => "is not a document, and the output is",
        _ => return Ok(()),
    };
    bail!("{}: this file {what}; write to another, or delete it first", path.display())
}
