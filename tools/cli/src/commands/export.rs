//! `obone export`: animations as a ZIP for an engine or an app.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};
use clap::ValueEnum;
use openbone_export::{Bounds, Engine, Package, SheetError, SheetOptions, SpriteSheets, safe_name};
use openbone_render::{Assets, Error, Renderer};
use openbone_runtime::Rig;

use super::render::progress_bar;
use crate::io::{self, InFile};
use crate::stage_args::{asset_hint, files_of, open_assets};

const EXAMPLES: &str = "\
The ZIP has a README with the steps from there to a playing animation.

Examples:
  obone export hero.obone --target godot -o hero.zip
  obone export hero.obone --target unity --animation walk jump --once jump --scale 0.5 -o hero.zip";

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
    /// What the files inside are named after [default: the document's name]
    #[arg(long)]
    name: Option<String>,
    /// Also allow images, fonts and sounds whose paths lead into this folder
    #[arg(long, value_name = "DIR")]
    asset_root: Vec<PathBuf>,
    #[command(flatten)]
    sheets: SheetArgs,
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
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sprite sheets")]
struct SheetArgs {
    /// Export these animations [default: all but those marked "export": false]
    #[arg(long, value_name = "NAME", num_args = 1..)]
    animation: Vec<String>,
    /// These animations do not loop, and end on their last pose
    #[arg(long, value_name = "NAME", num_args = 1..)]
    once: Vec<String>,
    /// No animation loops
    #[arg(long, conflicts_with = "once")]
    no_loop: bool,
    /// Wear this skin
    #[arg(long, value_name = "NAME")]
    skin: Option<String>,
    /// Frames a second [default: the document's]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    fps: Option<f64>,
    /// Pixels for each unit of the skeleton
    #[arg(long, value_name = "S", default_value_t = SheetOptions::default().scale, allow_negative_numbers = true)]
    scale: f64,
    /// What every frame shows
    #[arg(long, value_enum, default_value = "artboard")]
    bounds: BoundsArg,
    /// The longest side of a sheet, in pixels
    #[arg(long, value_name = "N", default_value_t = SheetOptions::default().max_size)]
    max_size: u32,
    /// Pixels between frames
    #[arg(long, value_name = "N", default_value_t = SheetOptions::default().padding)]
    padding: u32,
    /// Keep the transparent border of each frame
    #[arg(long)]
    no_trim: bool,
    /// Ignore installed fonts, so that text is the same on every machine
    #[arg(long)]
    no_system_fonts: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum BoundsArg {
    /// The document's artboard
    Artboard,
    /// All that the animations ever draw
    Content,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if args.output.is_dir() || args.output.to_string_lossy().ends_with(std::path::is_separator) {
        bail!("{}: this is a folder; name the ZIP file to write", args.output.display());
    }
    let rig = Rig::new(&io::read_document(&args.document)?).in_file(&args.document)?;
    let assets = open_assets(&args.document, &args.asset_root)?;
    let inputs = files_of(&args.document, &rig);
    let inputs: Vec<_> = inputs.iter().map(PathBuf::as_path).collect();
    io::refuse_input(&args.output, &inputs)?;
    let (package, contents) = match args.target {
        Target::Spritesheet => args.sprite_sheets(Engine::Generic, &rig, assets),
        Target::Unity => args.sprite_sheets(Engine::Unity, &rig, assets),
        Target::Godot => args.sprite_sheets(Engine::Godot, &rig, assets),
        Target::Flutter => args.sprite_sheets(Engine::Flutter, &rig, assets),
    }
    .in_file(&args.document)?;
    io::write_or_print(Some(&args.output), package.to_zip()?, &inputs)?;
    io::note(format_args!("wrote {}: {contents}", args.output.display()));
    Ok(ExitCode::SUCCESS)
}

impl Args {
    /// The package, and words for what it holds.
    fn sprite_sheets(
        &self,
        engine: Engine,
        rig: &Rig,
        assets: Assets,
    ) -> Result<(Package, String)> {
        let mut renderer = Renderer::new(rig, assets);
        if self.sheets.no_system_fonts {
            renderer = renderer.without_installed_fonts();
        }
        let bar = progress_bar(0, "frames");
        let sheets = SpriteSheets::render(rig, &renderer, &self.sheets.options(), |done, total| {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        });
        drop(bar);
        for warning in renderer.take_warnings() {
            io::note(format_args!("warning: {}: {warning}", self.document.display()));
        }
        let sheets = sheets.map_err(|error| anyhow!("{error}{}", hint(&error)))?;
        let count = |n: usize, noun: &str| format!("{n} {noun}{}", if n == 1 { "" } else { "s" });
        let contents = format!(
            "{} ({} different) on {}",
            count(sheets.frame_count(), "frame"),
            sheets.stored_frame_count(),
            count(sheets.sheet_count(), "sheet"),
        );
        Ok((sheets.package(engine, &self.name(rig)), contents))
    }

    fn name(&self, rig: &Rig) -> String {
        let file = self.document.file_stem().unwrap_or_default().to_string_lossy();
        safe_name(self.name.as_deref().unwrap_or(rig.name()), &safe_name(&file, "animation"))
    }
}

impl SheetArgs {
    fn options(&self) -> SheetOptions {
        let mut options = SheetOptions::default();
        options.animations.clone_from(&self.animation);
        options.once.clone_from(&self.once);
        options.looping = !self.no_loop;
        options.skin.clone_from(&self.skin);
        options.fps = self.fps;
        options.scale = self.scale;
        options.bounds = match self.bounds {
            BoundsArg::Artboard => Bounds::Artboard,
            BoundsArg::Content => Bounds::Content,
        };
        options.max_size = self.max_size;
        options.padding = self.padding;
        options.trim = !self.no_trim;
        options
    }
}

/// The option that would help.
fn hint(error: &SheetError) -> String {
    match error {
        SheetError::TooLarge { fitting_scale, .. } => {
            return format!(": use --scale {fitting_scale}, or a larger --max-size");
        }
        SheetError::NoneMarked | SheetError::TooLong(..) | SheetError::Shadowed(_) => {
            "; choose some with --animation"
        }
        SheetError::TooManyFrames(_) => "; lower --fps, or choose fewer with --animation",
        SheetError::TooManyPixels => "; lower --scale or --fps, or choose fewer with --animation",
        SheetError::Render(Error::EmptyArea(_)) => "; try --bounds content",
        SheetError::Render(error) => asset_hint(error),
        _ => "",
    }
    .to_owned()
}
