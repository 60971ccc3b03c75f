//! `obone export`: animations as a ZIP for an engine or an app.

mod sheets;
mod webview;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::ValueEnum;
use openbone_export::webview::Host;
use openbone_export::{Engine, Package};
use openbone_render::Assets;
use openbone_runtime::Rig;

use crate::io::{self, InFile};
use crate::stage_args::{files_of, open_assets};

const EXAMPLES: &str = "\
The ZIP has a README with the steps from there to a playing animation.

Examples:
  obone export hero.obone --target godot -o hero.zip
  obone export hero.obone --target unity --animation walk jump --once jump --scale 0.5 -o hero.zip
  obone export hero.obone --target android -o hero.zip";

const PLACEHOLDER_HINT: &str = "; to export without it, pass --placeholders";

/// Package a document's animations for a game engine or an app
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The .obone or .obonb file
    document: PathBuf,
    /// What the package is for
    #[arg(long, value_enum)]
    target: Target,
    /// The file to write
    #[arg(short, long, value_name = "OUT.zip")]
    output: PathBuf,
    /// The animations on the sheets [default: all but those marked "export": false], or the one that a WebView opens with
    #[arg(long, value_name = "NAME", num_args = 1..)]
    animation: Vec<String>,
    /// Wear this skin
    #[arg(long, value_name = "NAME")]
    skin: Option<String>,
    /// What the files inside are named after [default: the document's name]
    #[arg(long)]
    name: Option<String>,
    /// Also allow images, fonts and sounds whose paths lead into this folder
    #[arg(long, value_name = "DIR")]
    asset_root: Vec<PathBuf>,
    /// Draw a placeholder for an image that is missing or damaged, instead of failing
    #[arg(long)]
    placeholders: bool,
    #[command(flatten)]
    sheets: sheets::Args,
    #[command(flatten)]
    webview: webview::Args,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    /// Sprite sheets for PixiJS, Phaser 3 and other readers of TexturePacker's JSON
    Spritesheet,
    /// Sprite sheets with an importer that makes sprites and clips
    Unity,
    /// Sprite sheets with a SpriteFrames resource and a scene, for Godot 4
    Godot,
    /// Sprite sheets with a widget and a Flame component
    Flutter,
    /// The interactive player in a page
    Web,
    /// The interactive player with a Kotlin view
    Android,
    /// The interactive player with views for UIKit and SwiftUI
    Ios,
    /// The interactive player with a controller for webview_flutter
    FlutterWebview,
}

/// A document that has loaded.
struct Source {
    bytes: Vec<u8>,
    rig: Rig,
    assets: Assets,
}

/// A package, and words for what it holds.
type Export = (Package, String);

pub fn run(args: Args) -> Result<ExitCode> {
    if args.output.is_dir() || args.output.to_string_lossy().ends_with(std::path::is_separator) {
        bail!("{}: this is a folder; name the ZIP file to write", args.output.display());
    }
    let bytes = io::read(&args.document)?;
    let rig = Rig::from_bytes(&bytes).in_file(&args.document)?;
    let assets = open_assets(&args.document, &args.asset_root)?;
    let mut inputs = files_of(&args.document, &rig, &assets);
    inputs.extend(args.webview.player.clone());
    let inputs: Vec<_> = inputs.iter().map(PathBuf::as_path).collect();
    io::check_output(&args.output, &inputs)?;

    let source = Source { bytes, rig, assets };
    let (package, contents) = match args.target {
        Target::Spritesheet => sheets::export(&args, source, Engine::Generic),
        Target::Unity => sheets::export(&args, source, Engine::Unity),
        Target::Godot => sheets::export(&args, source, Engine::Godot),
        Target::Flutter => sheets::export(&args, source, Engine::Flutter),
        Target::Web => webview::export(&args, source, Host::Web),
        Target::Android => webview::export(&args, source, Host::Android),
        Target::Ios => webview::export(&args, source, Host::Ios),
        Target::FlutterWebview => webview::export(&args, source, Host::Flutter),
    }?;
    io::write_or_print(Some(&args.output), package.to_zip()?, &inputs)?;
    io::note(format_args!("wrote {}: {contents}", args.output.display()));
    Ok(ExitCode::SUCCESS)
}

impl Args {
    /// `--name`, or else the name in the document, or else that of its file.
    fn name(&self, rig: &Rig) -> String {
        let name = self.name.as_deref().unwrap_or(rig.name());
        if name.chars().any(char::is_alphanumeric) {
            return name.to_owned();
        }
        self.document.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }
}
