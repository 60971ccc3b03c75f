//! `obone render`: pictures and sound of a run, written to files.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use openbone_render::{
    ApngWriter, Error, Frame, GifWriter, Settled, Soundtrack, View, draw_bones, frame_count,
};
use rayon::prelude::*;

use crate::io;
use crate::stage_args::{Stage, StageArgs, seconds};

const MAX_FPS: f64 = 1000.0;
const MAX_FRAMES: usize = 100_000;

const OUTPUTS: &str = "\
The name of the output chooses what is written:
  pose.png              one picture; with --duration or --fps, pose_0001.png and so on
  walk_%03d.png, DIR/   a numbered sequence
  walk.gif, walk.apng   an animation that loops, or with --no-loop plays once
  walk.wav              the sound

Without --animation or --state-machine, one picture at time 0 shows the setup pose. Anything else
plays the first state machine, or failing that the first animation.

Examples:
  obone render hero.obone --animation walk --time 0.5 -o pose.png
  obone render hero.obone --set speed=2 --click 1.5:0,120 --duration 4 --size 480x360 -o hero.gif";

/// Draw a document as a PNG, a sequence, a GIF or an APNG, or mix its sound to a WAV
#[derive(clap::Args)]
#[command(after_help = OUTPUTS)]
pub struct Args {
    /// The file or folder to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The moment of the picture, or of the first frame, in seconds
    #[arg(long, value_name = "T", default_value = "0", value_parser = seconds, allow_negative_numbers = true)]
    time: f64,
    /// Seconds to record [default: the animation's; for a state machine, the longest animation's after the last scripted input]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    duration: Option<f64>,
    /// Frames a second [default: the document's]
    #[arg(long, value_name = "N", value_parser = fps, allow_negative_numbers = true)]
    fps: Option<f64>,
    #[command(flatten)]
    stage: StageArgs,
}

enum Output {
    Picture,
    Sequence(Numbering),
    Gif,
    Apng,
    Wav,
}

/// The names of a sequence's files.
struct Numbering {
    folder: PathBuf,
    prefix: String,
    digits: usize,
    suffix: String,
}

impl Numbering {
    /// Reads a file name that holds `%d` or `%04d`.
    fn from_pattern(path: &Path) -> Option<Self> {
        let (prefix, rest) = path.file_name()?.to_str()?.rsplit_once('%')?;
        let (digits, suffix) = rest.split_once('d')?;
        let digits = if digits.is_empty() { 1 } else { digits.parse::<u8>().ok()?.into() };
        Some(Self {
            folder: path.parent()?.to_owned(),
            prefix: prefix.to_owned(),
            digits,
            suffix: suffix.to_owned(),
        })
    }

    fn with_stem(folder: &Path, stem: &str) -> Self {
        Self {
            folder: folder.to_owned(),
            prefix: format!("{stem}_"),
            digits: 4,
            suffix: ".png".to_owned(),
        }
    }

    fn path(&self, number: u32) -> PathBuf {
        let Self { folder, prefix, digits, suffix } = self;
        folder.join(format!("{prefix}{number:0digits$}{suffix}"))
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let output = args.output_kind()?;
    let mut stage = args.stage.open(args.time > 0.0 || !matches!(output, Output::Picture))?;
    stage.run.watch_scripts();
    let inputs = args.stage.inputs(&stage.rig, &stage.assets);
    let mut job = Job { args: &args, inputs: inputs.iter().map(PathBuf::as_path).collect(), stage };
    io::check_output(&args.output, &job.inputs)?;
    let written = match output {
        Output::Picture => job.picture()?,
        Output::Sequence(numbering) => job.sequence(&numbering)?,
        Output::Gif => job.gif()?,
        Output::Apng => job.apng()?,
        Output::Wav => job.wav()?,
    };
    job.warn_of_run();
    let subject = match (&job.stage.machine, &job.stage.animation) {
        (Some(name), _) => format!("state machine {name:?}"),
        (None, Some(name)) => format!("animation {name:?}"),
        (None, None) => "the setup pose".to_owned(),
    };
    io::note(format_args!("wrote {written} of {subject}"));
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn output_kind(&self) -> Result<Output> {
        let path = &self.output;
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Ok(Output::Sequence(Numbering::with_stem(path, "frame")));
        }
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        Ok(match (extension.as_str(), Numbering::from_pattern(path)) {
            ("png", Some(numbering)) => Output::Sequence(numbering),
            ("png", None) if self.duration.is_none() && self.fps.is_none() => Output::Picture,
            ("png", None) => {
                let stem = path.file_stem().unwrap_or_default().to_string_lossy();
                Output::Sequence(Numbering::with_stem(path.parent().unwrap_or(path), &stem))
            }
            ("gif", _) => Output::Gif,
            ("apng", _) => Output::Apng,
            ("wav", _) => Output::Wav,
            _ => bail!(
                "{}: the output must end in .png, .gif, .apng or .wav, or in / for a folder",
                path.display()
            ),
        })
    }
}

/// The frames to draw.
#[derive(Clone, Copy)]
struct Shots {
    view: View,
    /// The time of the first, in seconds.
    start: f64,
    count: u32,
    fps: f64,
}

/// Each way of writing returns words for what it wrote.
struct Job<'a> {
    args: &'a Args,
    inputs: Vec<&'a Path>,
    stage: Stage,
}

impl Job<'_> {
    fn picture(&mut self) -> Result<String> {
        let view = self.args.stage.view(&self.stage.rig)?;
        let mut file = Vec::new();
        self.shoot(Shots { view, start: self.args.time, count: 1, fps: 1.0 }, |_, frame| {
            file = frame.to_png()?;
            Ok(())
        })?;
        io::write(&self.args.output, file, &self.inputs)?;
        Ok(format!("{}: {} x {} pixels", self.args.output.display(), view.width(), view.height()))
    }

    fn sequence(&mut self, numbering: &Numbering) -> Result<String> {
        let (shots, inputs) = (self.shots(MAX_FPS)?, self.inputs.clone());
        (1..=shots.count)
            .try_for_each(|number| io::check_output(&numbering.path(number), &inputs))?;
        // Encoding takes longer than drawing, and only one thread for each frame, so several frames wait for it.
        const WAITING_PIXELS: usize = 1 << 25;
        let (mut batch, mut waiting) = (io::Batch::default(), Vec::new());
        self.shoot(shots, |index, frame| {
            let most =
                (WAITING_PIXELS / frame.pixels().len()).min(2 * rayon::current_num_threads());
            waiting.push((index + 1, frame));
            if waiting.len() >= most || index + 1 == shots.count {
                let files = waiting.par_drain(..).map(|(number, it)| (number, it.to_png()));
                for (number, file) in files.collect::<Vec<_>>() {
                    batch.add(&numbering.path(number), file?)?;
                }
            }
            Ok(())
        })?;
        batch.finish()?;
        // A video encoder reads on for as long as the numbers do.
        let next = numbering.path(shots.count + 1);
        if next.exists() {
            io::note(format_args!("warning: {} is left from a longer sequence", next.display()));
        }
        let (first, last) = (numbering.path(1), numbering.path(shots.count));
        Ok(format!("{} to {}: {}", first.display(), last.display(), shots.words()))
    }

    fn gif(&mut self) -> Result<String> {
        let (shots, mut file) = (self.settled_shots(GifWriter::<Vec<u8>>::MAX_FPS)?, self.spool()?);
        let opaque =
            self.args.stage.background(&self.stage.rig).is_some_and(|color| color.a >= 1.0);
        let start = if self.args.stage.no_loop { GifWriter::once } else { GifWriter::new };
        let mut writer = start(file.writer(), &shots.view, shots.fps, opaque)?;
        self.shoot(shots, |_, frame| Ok(writer.push(&frame)?))?;
        writer.finish()?;
        self.write(file, shots.words())
    }

    fn apng(&mut self) -> Result<String> {
        let (shots, mut file) =
            (self.settled_shots(ApngWriter::<Vec<u8>>::MAX_FPS)?, self.spool()?);
        let start = if self.args.stage.no_loop { ApngWriter::once } else { ApngWriter::new };
        let mut writer = start(file.writer(), &shots.view, shots.count, shots.fps)?;
        self.shoot(shots, |_, frame| Ok(writer.push(&frame)?))?;
        writer.finish()?;
        self.write(file, shots.words())
    }

    fn wav(&mut self) -> Result<String> {
        let (options, start, duration) = (&self.args.stage, self.args.time, self.duration()?);
        if duration == 0.0 {
            bail!("{}: the run has no length; give a --duration", options.document.display());
        }
        let explain = |error| options.explain(error);
        let mut soundtrack =
            Soundtrack::new(&self.stage.rig, &self.stage.assets).map_err(explain)?;
        options.warn(soundtrack.take_warnings());
        options
            .warn(self.stage.rig.audio().assets.is_empty().then(|| "it has no sounds".to_owned()));
        let (bar, mut file) = (progress_bar((start + duration).ceil() as u64, "s"), self.spool()?);
        let progress = |time: f64| bar.set_position(time as u64);
        soundtrack
            .record(&mut self.stage.run, start..start + duration, file.writer(), progress)
            .map_err(explain)?;
        self.write(file, format!("{duration} s"))
    }

    fn spool(&self) -> Result<io::Spool> {
        io::Spool::for_output(&self.args.output)
    }

    fn write(&self, file: io::Spool, contents: String) -> Result<String> {
        file.finish(&self.args.output, &self.inputs)?;
        Ok(format!("{}: {contents}", self.args.output.display()))
    }

    fn duration(&self) -> Result<f64> {
        let Stage { rig, animation, last_cue, .. } = &self.stage;
        let played = animation.as_deref().and_then(|name| rig.find_animation(name));
        let played = played.and_then(|id| rig.animations().nth(id.index()));
        let longest = rig.animations().map(|info| info.duration).fold(0.0, f64::max);
        let own = played
            .map_or((last_cue - self.args.time).max(0.0) + longest, |info| info.duration.max(0.0));
        let checked = || {
            seconds(&own.to_string())
                .with_context(|| format!("a run of {own} s needs a --duration"))
        };
        self.args.duration.map_or_else(checked, Ok)
    }

    /// The frames of a file that repeats. Unless the user chose the times, they are a pass of the animation that ends as it starts.
    fn settled_shots(&self, max_fps: f64) -> Result<Shots> {
        let (shots, Args { stage: options, time, duration, .. }) =
            (self.shots(max_fps)?, self.args);
        let is_one_pass = !options.no_loop && *time == 0.0 && duration.is_none();
        let Some(name) = self.stage.animation.as_ref().filter(|_| is_one_pass) else {
            return Ok(shots);
        };
        let scale = f64::from(shots.view.width()) / options.area(&self.stage.rig).width();
        let settled = Settled::find(self.stage.run.instance(), self.duration()?, scale)
            .map_err(|error| options.explain(error))?;
        options.warn(settled.warning(name));
        Ok(Shots { start: settled.start, ..shots })
    }

    fn shots(&self, max_fps: f64) -> Result<Shots> {
        let own = self.stage.rig.artboard().fps;
        let fps = self.args.fps.unwrap_or(if own >= 1.0 { own.min(max_fps) } else { 30.0 });
        let count = frame_count(self.duration()? * fps, !self.args.stage.no_loop);
        if count > MAX_FRAMES {
            bail!(
                "{count} frames are more than the limit of {MAX_FRAMES}; lower --duration or --fps"
            );
        }
        let view = self.args.stage.view(&self.stage.rig)?;
        Ok(Shots { view, start: self.args.time, count: count as u32, fps })
    }

    fn shoot(
        &mut self,
        shots: Shots,
        mut take: impl FnMut(u32, Frame) -> Result<()>,
    ) -> Result<()> {
        let options = &self.args.stage;
        let (renderer, background) =
            (options.renderer(&self.stage), options.background(&self.stage.rig));
        let run = &mut self.stage.run;
        let mut draw = |time: f64| -> Result<Frame, Error> {
            run.advance_to(time)?;
            let mut frame =
                renderer.render(&run.instance_mut().draw_list(), &shots.view, background)?;
            if options.bones {
                draw_bones(&mut frame, run.instance(), &shots.view);
            }
            Ok(frame)
        };
        let bar = if shots.count > 1 {
            progress_bar(shots.count.into(), "frames")
        } else {
            ProgressBar::hidden()
        };
        for index in 0..shots.count {
            let frame = draw(shots.start + f64::from(index) / shots.fps)
                .map_err(|error| options.explain(error))?;
            bar.suspend(|| options.warn(renderer.take_warnings()));
            take(index, frame)?;
            bar.inc(1);
        }
        Ok(())
    }

    /// Tells of scripts that failed, and of scripted input that came too late to show.
    fn warn_of_run(&mut self) {
        let Stage { run, last_cue, .. } = &mut self.stage;
        self.args.stage.warn(run.script_warnings());
        if *last_cue > run.time() + 1e-6 {
            self.args.stage.warn([format!(
                "the run ended at {:.3} s, before the input at {last_cue} s",
                run.time()
            )]);
        }
    }
}

impl Shots {
    fn words(&self) -> String {
        let Self { view, count, fps, .. } = self;
        let frames = if *count == 1 { "frame" } else { "frames" };
        format!("{count} {frames} ({} x {} pixels, {fps} fps)", view.width(), view.height())
    }
}

/// Shows only on a terminal.
pub fn progress_bar(length: u64, unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} {msg}, {eta} left")
        .expect("a valid template");
    ProgressBar::new(length)
        .with_style(style)
        .with_message(unit)
        .with_finish(ProgressFinish::AndClear)
}

fn fps(text: &str) -> Result<f64> {
    let fps = text.parse().ok().filter(|fps| (0.01..=MAX_FPS).contains(fps));
    fps.with_context(|| format!("expected a rate from 0.01 to {MAX_FPS}"))
}
