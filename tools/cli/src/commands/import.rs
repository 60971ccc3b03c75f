//! `obone import`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use openbone_dragonbones::{Options, import};
use openbone_runtime::Precision;

use crate::io::{self, Encoding};

/// Convert a rig of another format to an OpenBone document
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Format {
    Dragonbones(DragonBones),
}

/// Convert a DragonBones rig (data versions 4.0 to 5.5)
#[derive(clap::Args)]
struct DragonBones {
    /// The skeleton: *_ske.json or *_ske.dbbin
    skeleton: PathBuf,

    /// The atlas's pages (*_tex.json) [default: those beside the skeleton]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    atlas: Vec<PathBuf>,

    /// The armature to convert [default: the one that the file is named after, or that draws the most]
    #[arg(long, value_name = "NAME")]
    armature: Option<String>,

    /// Also allow atlases and images whose paths or links lead into this folder
    #[arg(long, value_name = "DIR")]
    asset_root: Vec<PathBuf>,

    /// The file to write: .obone or .obonb
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

pub fn run(Args { format: Format::Dragonbones(args) }: Args) -> Result<ExitCode> {
    let encoding = Encoding::of(&args.output)?;
    let mut options = Options::default();
    options.armature = args.armature;
    options.asset_roots = args.asset_root;
    let imported = import(&args.skeleton, &args.atlas, &options)?;

    let bytes = match encoding {
        Encoding::Binary => imported.document.to_binary(Precision::Lossless),
        Encoding::Json => (imported.document.to_json() + "\n").into_bytes(),
    };
    let sources: Vec<&Path> = imported.sources.iter().map(PathBuf::as_path).collect();
    io::write(&args.output, bytes, &sources)?;

    for warning in &imported.warnings {
        io::note(format_args!("warning: {warning}"));
    }
    io::note(format_args!("wrote armature {:?} to {}", imported.armature, args.output.display()));
    if options.armature.is_none() && !imported.other_armatures.is_empty() {
        let others: Vec<_> =
            imported.other_armatures.iter().map(|name| format!("{name:?}")).collect();
        io::note(format_args!("other armatures, for --armature: {}", others.join(", ")));
    }
    Ok(ExitCode::SUCCESS)
}
