//! Files and streams, as every command uses them: errors name the file, output is whole or absent, nothing of value is
//! overwritten, and a closed pipe is no error.

mod interrupt;
mod output;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use openbone_assets::read_at_most;
use openbone_runtime::{Document, Limits};
use openbone_words::{printable_json, printable_lines};

pub use interrupt::clean_up_on_interrupt;
pub use output::{Batch, Spool, add, check_output, write};

/// Reads a document's bytes, or says that the file is over the limit without reading it.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let limit = Limits::default().file_bytes;
    let bytes = read_at_most(path, limit).in_file(path)?;
    bytes.with_context(|| format!("over the `file_bytes` limit of {limit}")).in_file(path)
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
    print(printable_json(&format!("{value:#}\n")))
}

/// Writes a line of progress, a warning or an error to standard error.
pub fn note(line: impl Display) {
    // There is nowhere left to say that this failed.
    let _ = writeln!(io::stderr(), "{}", printable_lines(&line.to_string()));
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
