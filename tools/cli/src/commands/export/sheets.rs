//! The targets that are sprite sheets.

use anyhow::{Result, anyhow, bail};
use clap::ValueEnum;
use openbone_export::{Bounds, Engine, SheetError, SheetOptions, SpriteSheets};
use openbone_render::{Error, Renderer};
use openbone_words::counted;

use super::{Export, PLACEHOLDER_HINT, Source};
use crate::commands::render::progress_bar;
use crate::io::{self, InFile};
use crate::stage_args::asset_hint;

#[derive(clap::Args)]
#[command(next_help_heading = "Sprite sheets")]
#[group(skip)]
pub struct Args {
    /// These animations do not loop, and end on their last pose
    #[arg(long, value_name = "NAME", num_args = 1..)]
    once: Vec<String>,
    /// No animation loops
    #[arg(long, conflicts_with = "once")]
    no_loop: bool,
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

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum BoundsArg {
    /// The document's artboard
    Artboard,
    /// All that the animations ever draw
    Content,
}

pub(super) fn export(args: &super::Args, source: Source, engine: Engine) -> Result<Export> {
    if let Some(option) = args.webview.any_given() {
        bail!("{option} is for the WebView targets only");
    }
    let Source { rig, assets, .. } = source;
    let mut renderer = Renderer::new(&rig, assets);
    if args.sheets.no_system_fonts {
        renderer = renderer.without_installed_fonts();
    }
    if !args.placeholders {
        renderer = renderer.without_placeholders();
    }
    let mut options = args.sheets.options();
    options.animations.clone_from(&args.animation);
    options.skin.clone_from(&args.skin);

    let bar = progress_bar(0, "frames");
    let sheets = SpriteSheets::render(&rig, &renderer, &options, |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    drop(bar);
    let seams = sheets.iter().flat_map(SpriteSheets::warnings);
    for warning in renderer.take_warnings().iter().chain(seams) {
        io::note(format_args!("warning: {}: {warning}", args.document.display()));
    }
    let sheets =
        sheets.map_err(|error| anyhow!("{error}{}", hint(&error))).in_file(&args.document)?;

    let contents = format!(
        "{} ({} different) on {}, {:.1} MiB of texture memory",
        counted(sheets.frame_count(), "frame"),
        sheets.stored_frame_count(),
        counted(sheets.sheet_count(), "sheet"),
        (sheets.texture_bytes() as f64 / f64::from(1 << 20)).max(0.1),
    );
    Ok((sheets.package(engine, &args.name(&rig)), contents))
}

impl Args {
    /// An option that is not at its default.
    pub(super) fn any_given(&self) -> Option<&'static str> {
        let default = SheetOptions::default();
        let options = [
            ("--once", !self.once.is_empty()),
            ("--no-loop", self.no_loop),
            ("--fps", self.fps.is_some()),
            ("--scale", self.scale != default.scale),
            ("--bounds", self.bounds != BoundsArg::Artboard),
            ("--max-size", self.max_size != default.max_size),
            ("--padding", self.padding != default.padding),
            ("--no-trim", self.no_trim),
            ("--no-system-fonts", self.no_system_fonts),
        ];
        options.into_iter().find_map(|(option, given)| given.then_some(option))
    }

    fn options(&self) -> SheetOptions {
        let mut options = SheetOptions::default();
        options.once.clone_from(&self.once);
        options.looping = !self.no_loop;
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
        SheetError::FrameTooLarge { fitting_scale, .. } => {
            return format!("; use --scale {fitting_scale}");
        }
        SheetError::ListsTooLong => {
            "; raise --max-size, lower --fps, or choose fewer with --animation"
        }
        SheetError::NoneMarked | SheetError::TooLong(..) | SheetError::Shadowed(_) => {
            "; choose some with --animation"
        }
        SheetError::TooManyFrames(_) => "; lower --fps, or choose fewer with --animation",
        SheetError::TooManyPixels => "; lower --scale or --fps, or choose fewer with --animation",
        SheetError::Render(Error::EmptyArea(_)) => "; try --bounds content",
        SheetError::Render(Error::NoImage { .. }) => PLACEHOLDER_HINT,
        SheetError::Render(error) => asset_hint(error),
        _ => "",
    }
    .to_owned()
}
