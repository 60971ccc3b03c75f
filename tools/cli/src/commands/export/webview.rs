//! The targets that play the document in a WebView.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};
use openbone_export::webview::{Error, Host, Options, Player, package};
use openbone_render::{AssetError, Fit};
use openbone_runtime::{Color, decode_text};

use super::{Export, PLACEHOLDER_HINT, Source};
use crate::io::{self, InFile};
use crate::stage_args::{FitArg, OUTSIDE_HINT, color};

/// Empty, unless the player was built before this program.
const EMBEDDED_PLAYER: &str = include_str!(concat!(env!("OUT_DIR"), "/openbone-player.js"));

const NO_PLAYER: &str = "\
this obone was built without the web player. In a checkout of its source, run

  rustup target add wasm32-unknown-unknown
  node tools/web/build.js

and then build obone again, or pass --player tools/web/dist/openbone-player.js";

#[derive(clap::Args)]
#[command(next_help_heading = "WebView packages")]
#[group(skip)]
pub struct Args {
    /// Open with this state machine [default: the first, or else the first animation]
    #[arg(long, value_name = "NAME", conflicts_with = "animation")]
    state_machine: Option<String>,
    /// How the artboard is scaled to the view [default: contain]
    #[arg(long, value_enum)]
    fit: Option<FitArg>,
    /// RRGGBB, RRGGBBAA, or `none` to let the app show through [default: the document's]
    #[arg(long, value_name = "COLOR", value_parser = color)]
    background: Option<Color>,
    /// Draw nothing outside the artboard, in a view of another shape
    #[arg(long)]
    clip: bool,
    /// The openbone-player.js that `node tools/web/build.js` wrote [default: the one built into obone, if any]
    #[arg(long, value_name = "FILE")]
    pub(super) player: Option<PathBuf>,
}

pub(super) fn export(args: &super::Args, source: Source, host: Host) -> Result<Export> {
    if let Some(option) = args.sheets.any_given() {
        bail!("{option} is for the sprite sheet targets only");
    }
    ensure!(
        args.animation.len() <= 1,
        "a WebView package holds every animation, and --animation names the one to open with"
    );
    let script;
    let player = match &args.webview.player {
        Some(path) => {
            script = decode_text(&io::read(path)?).in_file(path)?.into_owned();
            Player::new(&script).in_file(path)?
        }
        None if EMBEDDED_PLAYER.is_empty() => bail!(NO_PLAYER),
        None => Player::new(EMBEDDED_PLAYER)?,
    };

    let mut options = Options::default();
    options.name = Some(args.name(&source.rig));
    options.animation = args.animation.first().cloned();
    options.skin.clone_from(&args.skin);
    options.state_machine.clone_from(&args.webview.state_machine);
    options.fit = args.webview.fit.map(Fit::from);
    options.background = args.webview.background;
    options.clip = args.webview.clip;
    options.placeholders = args.placeholders;
    let (package, warnings) = package(&source.bytes, &source.assets, player, host, &options)
        .map_err(|error| match error {
            Error::Refused { cause: AssetError::Outside(_), .. } => {
                anyhow!("{error}{OUTSIDE_HINT}")
            }
            Error::NoImage { .. } => anyhow!("{error}{PLACEHOLDER_HINT}"),
            _ => error.into(),
        })
        .in_file(&args.document)?;
    for warning in warnings {
        io::note(format_args!("warning: {}: {warning}", args.document.display()));
    }
    Ok((package, "unzip it, and open preview.html to try it".to_owned()))
}

impl Args {
    /// An option that is not at its default.
    pub(super) fn any_given(&self) -> Option<&'static str> {
        let options = [
            ("--state-machine", self.state_machine.is_some()),
            ("--fit", self.fit.is_some()),
            ("--background", self.background.is_some()),
            ("--clip", self.clip),
            ("--player", self.player.is_some()),
        ];
        options.into_iter().find_map(|(option, given)| given.then_some(option))
    }
}
