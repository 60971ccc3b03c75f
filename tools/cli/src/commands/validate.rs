//! `obone validate`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use openbone_validate::{Validation, validate_with};
use openbone_words::counted;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::io::{self, InFile};
use crate::stage_args::open_assets;

/// Load documents and list what they would play wrongly in silence
#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 for warnings or none, 1 for errors, 2 for a file that cannot be loaded."
)]
pub struct Args {
    /// Documents in either encoding, or folders to search for .obone and .obonb files
    #[arg(value_name = "DOCUMENT", required = true)]
    documents: Vec<PathBuf>,

    /// Do not check images, fonts and sounds
    #[arg(long)]
    no_assets: bool,

    /// Also allow images, fonts and sounds whose paths lead into this folder
    #[arg(long, value_name = "DIR", conflicts_with = "no_assets")]
    asset_root: Vec<PathBuf>,

    /// Exit with 1 for warnings too, such as a missing asset file
    #[arg(long)]
    deny_warnings: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let fails = |found: &Validation| found.errors > 0 || (args.deny_warnings && found.warnings > 0);
    let mut status = 0;
    let mut files = Vec::new();
    let documents: Vec<_> =
        args.documents.iter().map(|path| documents_at(path)).collect::<Result<_>>()?;
    for path in documents.iter().flatten() {
        let assets = Some(open_assets(path, &args.asset_root)?).filter(|_| !args.no_assets);
        let result =
            io::read(path).and_then(|bytes| validate_with(&bytes, assets.as_ref()).in_file(path));
        status = status.max(result.as_ref().map_or(2, |validation| u8::from(fails(validation))));
        if let Err(error) = &result {
            io::note(format_args!("error: {error:#}"));
        }
        match result {
            result if args.json => files.push(to_json(path, result)),
            Ok(validation) => io::print(to_text(path, &validation))?,
            Err(_) => {}
        }
    }
    if args.json {
        io::print_json(&json!({ "version": 1, "files": files }))?;
    }
    Ok(status.into())
}

/// The file at `path`, or the documents in and below that folder, in the order of their names and without hidden ones.
fn documents_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = WalkDir::new(path).min_depth(1).sort_by_file_name().into_iter();
    let mut found = Vec::new();
    for entry in
        entries.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
    {
        let file = entry?.into_path();
        let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
        if (extension == "obone" || extension == "obonb") && file.is_file() {
            found.push(file);
        }
    }
    ensure!(!found.is_empty(), "{}: this folder holds no .obone or .obonb file", path.display());
    Ok(found)
}

fn to_text(path: &Path, validation: &Validation) -> String {
    let (file, Validation { errors, warnings, problems, .. }) = (path.display(), validation);
    let mut summary = format!("{}, {}", counted(*errors, "error"), counted(*warnings, "warning"));
    match errors + warnings {
        0 => summary = "ok".to_owned(),
        total if total > problems.len() => {
            summary += &format!(" ({} not listed)", total - problems.len())
        }
        _ => {}
    }
    problems
        .iter()
        .map(ToString::to_string)
        .chain([summary])
        .map(|line| format!("{file}: {line}\n"))
        .collect()
}

fn to_json(path: &Path, result: Result<Validation>) -> Value {
    let file = path.display().to_string();
    match result {
        Ok(Validation { errors, warnings, problems, .. }) => {
            json!({ "file": file, "loaded": true, "errors": errors, "warnings": warnings, "problems": problems })
        }
        Err(error) => {
            json!({ "file": file, "loaded": false, "cause": error.root_cause().to_string() })
        }
    }
}
