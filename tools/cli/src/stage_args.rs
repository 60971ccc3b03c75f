//! The options that `render` and `play` share: what to play, how to frame it, and what to do to it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::ValueEnum;
use openbone_render::{Action, Area, Assets, Cue, Error, Fit, Renderer, Run, View};
use openbone_runtime::scene::Playing;
use openbone_runtime::{Color, InputKind, InputValue, Instance, Pointer, Rig};

use crate::io::{self, InFile};

/// The longest run. Every step on the way is played, so a slip of the finger would take days.
const MAX_SECONDS: f64 = 3600.0;

#[derive(clap::Args)]
pub struct StageArgs {
    /// The .obone or .obonb file
    pub document: PathBuf,
    /// Play this animation
    #[arg(long, value_name = "NAME", conflicts_with_all = ["state_machine", "set", "fire", "click", "pointer"])]
    animation: Option<String>,
    /// End on the animation's last pose instead of looping
    #[arg(long, requires = "animation")]
    pub no_loop: bool,
    /// Run this state machine
    #[arg(long, value_name = "NAME")]
    state_machine: Option<String>,
    /// Wear this skin
    #[arg(long, value_name = "NAME")]
    skin: Option<String>,
    /// Play the document as if it had no scripts
    #[arg(long)]
    no_scripts: bool,
    /// Also allow images, fonts and sounds whose paths lead into this folder
    #[arg(long, value_name = "DIR")]
    asset_root: Vec<PathBuf>,

    /// Size in pixels [default: one pixel a unit]
    #[arg(long, value_name = "WxH", value_parser = size, help_heading = "Picture")]
    size: Option<[u32; 2]>,
    /// How the view is scaled to that size
    #[arg(long, value_enum, default_value = "contain", help_heading = "Picture")]
    fit: FitArg,
    /// The rectangle to show, in skeleton space (y up) [default: the artboard]
    #[arg(long, value_name = "MINX,MINY,MAXX,MAXY", value_parser = area, allow_hyphen_values = true, help_heading = "Picture")]
    view: Option<Area>,
    /// RRGGBB, RRGGBBAA or `none` [default: the document's]
    #[arg(long, value_name = "COLOR", value_parser = color, help_heading = "Picture")]
    background: Option<Color>,
    /// Draw the bones on top
    #[arg(long, help_heading = "Picture")]
    pub bones: bool,
    /// Ignore installed fonts, so that text is the same on every machine
    #[arg(long, help_heading = "Picture")]
    no_system_fonts: bool,

    /// Set an input, at T seconds or else at the start
    #[arg(long, value_name = "[T:]NAME=VALUE", value_parser = timed, help_heading = "Scripted input (repeatable)")]
    set: Vec<(f64, String)>,
    /// Fire a trigger
    #[arg(long, value_name = "[T:]NAME", value_parser = timed, help_heading = "Scripted input (repeatable)")]
    fire: Vec<(f64, String)>,
    /// Press and release the pointer at a point in skeleton space
    #[arg(long, value_name = "[T:]X,Y", value_parser = timed, allow_hyphen_values = true, help_heading = "Scripted input (repeatable)")]
    click: Vec<(f64, String)>,
    /// Only press, release or move it
    #[arg(long, value_name = "[T:]down|up|move:X,Y", value_parser = timed, help_heading = "Scripted input (repeatable)")]
    pointer: Vec<(f64, String)>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FitArg {
    Contain,
    Cover,
    Fill,
    None,
}

impl From<FitArg> for Fit {
    fn from(fit: FitArg) -> Self {
        match fit {
            FitArg::Contain => Self::Contain,
            FitArg::Cover => Self::Cover,
            FitArg::Fill => Self::Fill,
            FitArg::None => Self::None,
        }
    }
}

/// A document, set going.
pub struct Stage {
    pub rig: Rig,
    pub assets: Assets,
    pub run: Run,
    pub animation: Option<String>,
    pub machine: Option<String>,
    pub skin: Option<String>,
    /// The time of the last scripted input, or 0.
    pub last_cue: f64,
}

impl StageArgs {
    /// Where the user named nothing to play, `moving` picks the first state machine, or else the
    /// first animation. Without it the rig stays in its setup pose.
    pub fn open(&self, moving: bool) -> Result<Stage> {
        let rig = Rig::new(&io::read_document(&self.document)?).in_file(&self.document)?;
        let assets = open_assets(&self.document, &self.asset_root)?;
        self.start(rig, assets, moving).in_file(&self.document)
    }

    fn start(&self, rig: Rig, assets: Assets, moving: bool) -> Result<Stage> {
        let scripted =
            [&self.set, &self.fire, &self.click, &self.pointer].iter().any(|cues| !cues.is_empty());
        let (animation, machine) = (self.animation.as_deref(), self.state_machine.as_deref());
        let is_asked = moving || scripted || animation.or(machine).is_some();
        let playing = Playing::choose(&rig, animation, machine).filter(|_| is_asked);
        let (animation, machine) = match playing {
            Some(Playing::StateMachine(name)) => (None, Some(name.to_owned())),
            _ if scripted => bail!("scripted input needs a state machine, and there is none"),
            Some(Playing::Animation(name)) => (Some(name.to_owned()), None),
            None => (None, None),
        };
        let mut instance =
            if self.no_scripts { Instance::without_scripts(&rig) } else { Instance::new(&rig) };
        instance.set_skin(self.skin.as_deref())?;
        playing.map_or(Ok(()), |playing| playing.start(&mut instance, !self.no_loop))?;
        let cues = self.cues(&rig, machine.as_deref())?;
        let last_cue = cues.iter().map(|cue| cue.time).fold(0.0, f64::max);
        let run = Run::new(instance, cues)?;
        Ok(Stage { rig, assets, run, animation, machine, skin: self.skin.clone(), last_cue })
    }

    /// Every name and value is checked here, before any time is spent on frames.
    fn cues(&self, rig: &Rig, machine: Option<&str>) -> Result<Vec<Cue>> {
        let machine = machine.and_then(|name| rig.find_state_machine(name));
        let inputs = machine.map_or(&[][..], |machine| machine.inputs);
        let kind = |name: &str| {
            let names = || inputs.iter().map(|input| &input.name).collect::<Vec<_>>();
            let input = machine.and_then(|machine| machine.find_input(name));
            input
                .map(|input| inputs[input].kind)
                .ok_or_else(|| anyhow!("no input named {name:?}; there are {:?}", names()))
        };
        let set = |text: &str| {
            let (name, value) = text.split_once('=').context("expected NAME=VALUE")?;
            Ok(vec![Action::Set(name.to_owned(), input_value(kind(name)?, value)?)])
        };
        let fire = |name: &str| match kind(name)? {
            InputKind::Trigger => Ok(vec![Action::Fire(name.to_owned())]),
            _ => bail!("that input is not a trigger; use --set"),
        };
        let click = |text: &str| pointing(&[Pointer::Down, Pointer::Up], text);
        let pointer = |text: &str| match text.split_once(':') {
            Some(("down", at)) => pointing(&[Pointer::Down], at),
            Some(("up", at)) => pointing(&[Pointer::Up], at),
            Some(("move", at)) => pointing(&[Pointer::Move], at),
            _ => bail!("expected down:X,Y, up:X,Y or move:X,Y"),
        };
        let mut cues = Vec::new();
        let mut add = |option: &str,
                       given: &[(f64, String)],
                       actions: &dyn Fn(&str) -> Result<Vec<Action>>| {
            given.iter().try_for_each(|&(time, ref text)| {
                let actions = actions(text).with_context(|| format!("{option} {text}"))?;
                cues.extend(actions.into_iter().map(|action| Cue::new(time, action)));
                anyhow::Ok(())
            })
        };
        add("--set", &self.set, &set)?;
        add("--fire", &self.fire, &fire)?;
        add("--pointer", &self.pointer, &pointer)?;
        add("--click", &self.click, &click)?;
        Ok(cues)
    }

    pub fn renderer(&self, stage: &Stage) -> Renderer {
        let renderer = Renderer::new(&stage.rig, stage.assets.clone());
        if self.no_system_fonts { renderer.without_installed_fonts() } else { renderer }
    }

    pub fn area(&self, rig: &Rig) -> Area {
        self.view.unwrap_or_else(|| Area::artboard(rig))
    }

    pub fn fit(&self) -> Fit {
        self.fit.into()
    }

    pub fn view(&self, rig: &Rig) -> Result<View> {
        let area = self.area(rig);
        let [width, height] = self
            .size
            .unwrap_or([area.width(), area.height()].map(|side| side.round().max(1.0) as u32));
        View::new(area, width, height, self.fit()).map_err(|error| self.explain(error))
    }

    pub fn background(&self, rig: &Rig) -> Option<Color> {
        self.background.or(rig.artboard().background)
    }

    pub fn inputs(&self, rig: &Rig, assets: &Assets) -> Vec<PathBuf> {
        files_of(&self.document, rig, assets)
    }

    /// Names the document, and the option that would help.
    pub fn explain(&self, error: Error) -> anyhow::Error {
        let hint = match &error {
            Error::Size(..) => "; choose another --size",
            Error::EmptyArea(_) => "; choose one with --view",
            _ => asset_hint(&error),
        };
        anyhow!("{}: {error}{hint}", self.document.display())
    }

    pub fn warn(&self, warnings: impl IntoIterator<Item = String>) {
        for warning in warnings {
            io::note(format_args!("warning: {}: {warning}", self.document.display()));
        }
    }
}

/// The files beside a document, and those under each `--asset-root`.
pub fn open_assets(document: &Path, roots: &[PathBuf]) -> Result<Assets> {
    roots.iter().try_fold(Assets::beside(document), |assets, root| {
        assets.allow(root).with_context(|| format!("--asset-root {}", root.display()))
    })
}

/// What to add to the refusal of an asset that lies outside the document's folder.
pub const OUTSIDE_HINT: &str = "; allow it with --asset-root DIR";

/// The option that would help, if the error is about where an asset lies.
pub fn asset_hint(error: &Error) -> &'static str {
    match error {
        Error::Refused { cause: openbone_render::AssetError::Outside(_), .. } => OUTSIDE_HINT,
        _ => "",
    }
}

/// The files that output must not replace: the document, and those that it names.
pub fn files_of(document: &Path, rig: &Rig, assets: &Assets) -> Vec<PathBuf> {
    let images = rig.textures().iter().map(|texture| &texture.src);
    let fonts = rig.fonts().iter().map(|font| &font.src);
    let sounds = rig.audio().assets.iter().map(|asset| &asset.src);
    let files = images.chain(fonts).chain(sounds).filter_map(|src| assets.path(src));
    files.chain([document.to_owned()]).filter(|path| path.is_file()).collect()
}

fn input_value(kind: InputKind, text: &str) -> Result<InputValue> {
    Ok(match (kind, text.to_ascii_lowercase().as_str()) {
        (InputKind::Trigger, _) => bail!("that input is a trigger; use --fire"),
        (InputKind::Bool, "true" | "1") => InputValue::Bool(true),
        (InputKind::Bool, "false" | "0") => InputValue::Bool(false),
        (InputKind::Bool, _) => bail!("expected true or false"),
        (InputKind::Number, _) => {
            InputValue::Number(numbers::<1>(text).context("expected a number")?[0])
        }
        _ => text.into(),
    })
}

fn pointing(pointers: &[Pointer], at: &str) -> Result<Vec<Action>> {
    let [x, y] = numbers(at).context("expected a point such as 10,-20")?;
    Ok(pointers.iter().map(|&pointer| Action::Pointer(pointer, x, y)).collect())
}

/// Exactly `N` finite numbers, with commas between them.
fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let numbers = text
        .split(',')
        .map(|part| part.trim().parse().ok().filter(|number: &f64| number.is_finite()));
    numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
}

pub fn seconds(text: &str) -> Result<f64> {
    let seconds = numbers(text)
        .map(|[seconds]| seconds)
        .filter(|seconds| (0.0..=MAX_SECONDS).contains(seconds));
    seconds.with_context(|| format!("expected seconds from 0 to {MAX_SECONDS}"))
}

/// Splits off a leading `T:`, if what stands before the first colon is a number.
fn timed(text: &str) -> Result<(f64, String)> {
    match text.split_once(':').filter(|(time, _)| numbers::<1>(time).is_some()) {
        Some((time, rest)) => Ok((seconds(time)?, rest.to_owned())),
        None => Ok((0.0, text.to_owned())),
    }
}

fn size(text: &str) -> Result<[u32; 2]> {
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(w, h)| Some([w.trim().parse().ok()?, h.trim().parse().ok()?]));
    sides.context("expected a width and a height such as 960x720")
}

fn area(text: &str) -> Result<Area> {
    let [min_x, min_y, max_x, max_y] =
        numbers(text).context("expected four numbers such as -100,0,100,300")?;
    if min_x >= max_x || min_y >= max_y {
        bail!("MINX must be less than MAXX, and MINY less than MAXY");
    }
    Ok(Area { min_x, min_y, max_x, max_y })
}

pub fn color(text: &str) -> Result<Color> {
    let digits = text.trim_start_matches('#');
    let rgba = match (digits.len(), u32::from_str_radix(digits, 16)) {
        _ if ["none", "transparent"].contains(&text) => 0,
        (6, Ok(rgb)) => rgb << 8 | 0xff,
        (8, Ok(rgba)) => rgba,
        _ => bail!("expected RRGGBB, RRGGBBAA or none"),
    };
    let [r, g, b, a] = rgba.to_be_bytes().map(|channel| f64::from(channel) / 255.0);
    Ok(Color { r, g, b, a })
}
