//! Converts DragonBones rigs (data versions 4.0 to 5.5, as JSON or `.dbbin`) to OpenBone documents.
//!
//! ```no_run
//! use openbone_dragonbones::{Options, import};
//!
//! let hero = import("hero_ske.json".as_ref(), &[], &Options::default())?;
//! for warning in &hero.warnings {
//!     eprintln!("warning: {warning}");
//! }
//! std::fs::write("hero.obone", hero.document.to_json())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `read` turns either file format into one `model`. `play` says what the official runtime shows
//! for that model at any time, and `convert` finds the OpenBone keys that show the same.

mod atlas;
mod convert;
mod files;
mod model;
mod play;
mod read;
mod report;

use std::path::{Path, PathBuf};

use openbone_runtime::{Document, Limits};

pub use atlas::Atlas;
pub use report::Error;
use report::Report;

/// What to import, and how much it may cost.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The armature to convert. By default, the one that the file is named after, or else the one that draws the most.
    pub armature: Option<String>,
    /// Further folders that an atlas or its image may lie in, where a path or a link leads there.
    pub asset_roots: Vec<PathBuf>,
    /// Caps on the files that are read and on the document that is made.
    pub limits: Limits,
    /// How many numbers the keys may expand to, and likewise the sampled poses of one clip. A few
    /// bytes can ask for a clip of hours, so the file's size bounds neither memory nor time.
    pub expanded_numbers: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            armature: None,
            asset_roots: Vec::new(),
            limits: Limits::default(),
            expanded_numbers: 100_000_000,
        }
    }
}

/// A converted armature.
#[derive(Debug)]
#[non_exhaustive]
pub struct Import {
    /// The document, with its atlas pages embedded.
    pub document: Document,
    /// The name of the armature that it holds.
    pub armature: String,
    /// The names of the file's other armatures.
    pub other_armatures: Vec<String>,
    /// What was left out or changed, a sentence each.
    pub warnings: Vec<String>,
    /// The files that it was made from: the skeleton, the atlases and their images.
    pub sources: Vec<PathBuf>,
}

/// Converts the skeleton file at `skeleton`. With no `atlases`, those beside it are used.
pub fn import(skeleton: &Path, atlases: &[PathBuf], options: &Options) -> Result<Import, Error> {
    let run = || {
        let mut report = Report::new(options);
        let bytes = files::read(skeleton, &options.limits)?;
        let file = read::skeleton(&bytes, &options.limits, &mut report)?;
        let (atlases, paths): (Vec<_>, Vec<_>) =
            files::atlases(skeleton, &file, atlases, options)?.into_iter().unzip();
        let sources =
            [skeleton.to_owned()].into_iter().chain(paths.into_iter().flatten()).collect();
        let stem = skeleton.file_stem().unwrap_or_default().to_string_lossy();
        Ok(Import { sources, ..convert::document(&file, &stem, &atlases, options, report)? })
    };
    run().map_err(|error: Error| error.in_file(skeleton))
}

/// Converts a skeleton that is already in memory. Touches no file.
pub fn convert(skeleton: &[u8], atlases: &[Atlas], options: &Options) -> Result<Import, Error> {
    let mut report = Report::new(options);
    let file = read::skeleton(skeleton, &options.limits, &mut report)?;
    convert::document(&file, "", atlases, options, report)
}
