//! Files and streams, as every command uses them: errors name the file, output is whole or absent, input is never
//! overwritten, and a closed pipe is no error.

use std::fmt::Display;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, bail};
use openbone_runtime::{Document, Limits};
use tempfile::TempPath;

/// The status with which shells report an interrupted command.
pub const INTERRUPTED: i32 = 130;

/// Reads a document's bytes, or says that the file is over the limit without reading it.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let limit = Limits::default().file_bytes as u64;
    let read = || {
        let file = fs::File::open(path)?;
        let mut bytes = Vec::new();
        // A pipe or a device has no length until it is read.
        if file.metadata()?.len() > limit
            || file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit
        {
            bail!("over the `file_bytes` limit of {limit}");
        }
        Ok(bytes)
    };
    read().in_file(path)
}

/// Reads a document in either encoding.
pub fn read_document(path: &Path) -> Result<Document> {
    Document::from_bytes(&read(path)?).in_file(path)
}

/// How a document is written.
pub enum Encoding {
    Json,
    Binary,
}

impl Encoding {
    /// The encoding that a file's extension asks for.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("obonb") => Ok(Self::Binary),
            Some("obone" | "json") => Ok(Self::Json),
            _ => bail!(
                "{}: the name has to end in .obone or .obonb, which picks the encoding",
                path.display()
            ),
        }
    }
}

/// Writes a file whole or not at all, with any folders that it needs. Refuses to replace one of `inputs`.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>, inputs: &[&Path]) -> Result<()> {
    refuse_input(path, inputs)?;
    prepare(path, bytes.as_ref())?.map_or(Ok(()), Prepared::put_in_place)
}

/// Files that appear together or not at all. Until [`Batch::finish`], dropping it or Ctrl-C removes them.
#[derive(Default)]
pub struct Batch(Vec<Prepared>);

impl Batch {
    pub fn add(&mut self, path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
        static STOP: AtomicBool = AtomicBool::new(false);
        if self.0.is_empty() {
            // This fails only when the handler is already set.
            let _ = ctrlc::set_handler(|| STOP.store(true, Ordering::Relaxed));
        }
        if STOP.load(Ordering::Relaxed) {
            self.0.clear();
            std::process::exit(INTERRUPTED);
        }
        self.0.extend(prepare(path, bytes.as_ref())?);
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        self.0.into_iter().try_for_each(Prepared::put_in_place)
    }
}

/// Fails if writing to `output` would replace one of `inputs`. [`write`] does this too, but after the work is done.
pub fn refuse_input(output: &Path, inputs: &[&Path]) -> Result<()> {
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

/// A whole file, under a hidden name beside its target.
struct Prepared {
    file: TempPath,
    target: PathBuf,
}

impl Prepared {
    fn put_in_place(self) -> Result<()> {
        let moved = self.file.persist(&self.target).map_err(|failure| failure.error);
        moved.with_context(|| format!("cannot write {}", self.target.display()))
    }
}

/// A pipe, a device or an open descriptor cannot be replaced, so it is written to at once.
fn prepare(path: &Path, bytes: &[u8]) -> Result<Option<Prepared>> {
    // The shell may have pointed these at a file that holds more than our output.
    let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    let is_stream = descriptors.iter().any(|name| path.starts_with(name))
        || fs::metadata(path).is_ok_and(|old| !old.is_file());
    let prepared = if is_stream {
        let stream = fs::OpenOptions::new().append(true).open(path);
        stream.and_then(|mut it| it.write_all(bytes)).or_else(ignore_closed_pipe).map(|()| None)
    } else {
        write_beside(path, bytes).map(Some)
    };
    prepared.with_context(|| format!("cannot write {}", path.display()))
}

fn write_beside(path: &Path, bytes: &[u8]) -> io::Result<Prepared> {
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    fs::create_dir_all(folder)?;
    // Unlike a temporary file's, these permissions are those of any new file.
    let mut file = tempfile::Builder::new()
        .prefix(".obone-")
        .make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    if let Ok(old) = fs::metadata(&target) {
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok(Prepared { file: file.into_temp_path(), target })
}

/// Writes to a file if one is named, and otherwise to standard output.
pub fn write_or_print(
    path: Option<&Path>,
    bytes: impl AsRef<[u8]>,
    inputs: &[&Path],
) -> Result<()> {
    match path.filter(|path| *path != Path::new("-")) {
        Some(path) => write(path, bytes, inputs),
        None => print(bytes),
    }
}

/// Writes data to standard output.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush());
    written.or_else(ignore_closed_pipe).context("cannot write to standard output")
}

/// Writes indented JSON to standard output.
pub fn print_json(value: &serde_json::Value) -> Result<()> {
    print(format!("{value:#}\n"))
}

/// Writes a line of progress, a warning or an error to standard error.
pub fn note(line: impl Display) {
    // There is nowhere left to say that this failed.
    let _ = writeln!(io::stderr(), "{line}");
}

/// A reader that has seen enough, such as `head`, is no failure.
pub fn ignore_closed_pipe(error: io::Error) -> io::Result<()> {
    if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) }
}

/// The exit status of a check.
pub fn verdict(success: bool) -> ExitCode {
    if success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Puts a file's name in front of an error.
pub trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<anyhow::Error>> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|error| error.into().context(path.display().to_string()))
    }
}
