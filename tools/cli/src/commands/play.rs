//! `obone play`: a document in a window.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use openbone_render::viewer::{self, Pace, Settings, Viewer};
use openbone_runtime::DefaultScripts;

use crate::io;
use crate::stage_args::{Stage, StageArgs};

const KEYS: &str = "\
Keys:
  Left, Right  previous or next animation    1 to 9    toggle, fire or select an input
  M            next state machine            Up, Down  change a number by 0.1, or with Shift by 1
  S            next skin                     B         show the bones
  Space        pause                         Esc, Q    quit";

/// Play a document in a window, and log its events, state changes and audio commands
///
/// It plays the first state machine, or failing that the first animation, unless told otherwise.
#[derive(clap::Args)]
#[command(after_help = KEYS)]
pub struct Args {
    /// Exit after this many steps of 1/60 s; needs no display
    #[arg(long, value_name = "N")]
    frames: Option<u32>,
    /// Write the last frame to this PNG file
    #[arg(long, value_name = "OUT.png")]
    screenshot: Option<PathBuf>,
    /// Play no sound
    #[arg(long)]
    mute: bool,
    #[command(flatten)]
    stage: StageArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let options = &args.stage;
    let explain = |error| options.explain(error);
    let stage = options.open(true)?;
    let (renderer, view) = (options.renderer(&stage), options.view(&stage.rig)?);
    let Stage { rig, assets, run, animation, machine, skin, .. } = stage;
    let inputs = options.inputs(&rig, &assets);
    let inputs: Vec<_> = inputs.iter().map(PathBuf::as_path).collect();
    args.screenshot.iter().try_for_each(|path| io::check_output(path, &inputs))?;

    let mut settings = Settings::new(options.area(&rig), [view.width(), view.height()]);
    settings.fit = options.fit();
    settings.background = options.background(&rig);
    settings.bones = options.bones;
    settings.animation = animation;
    settings.machine = machine;
    settings.skin = skin;
    let mut viewer = Viewer::new(run, renderer, settings).map_err(explain)?;
    if !args.mute {
        viewer.unmute(&assets).map_err(explain)?;
    }
    if args.frames.is_none() {
        io::note(KEYS);
    }
    let mut report = |viewer: &mut Viewer<DefaultScripts>| {
        options.warn(viewer.take_warnings());
        for line in viewer.take_log() {
            // The window is the point, so it stays open when its log has nowhere to go.
            let _ = io::print(line + "\n");
        }
    };
    let title = format!("{} - obone play", rig.name().replace(char::is_control, " "));
    viewer::show(&mut viewer, &title, args.frames.map_or(Pace::Clock, Pace::Frames), &mut report)
        .map_err(explain)?;

    if let Some(path) = &args.screenshot {
        io::write(path, viewer.frame().map_err(explain)?.to_png()?, &inputs)?;
        io::note(format_args!("wrote {}", path.display()));
    }
    report(&mut viewer);
    Ok(ExitCode::SUCCESS)
}
