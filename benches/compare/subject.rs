//! A document and what to play in it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use openbone_benches::{DT, frame, load, rigs};
use openbone_harness::port::{Load, PortSpec};
use openbone_harness::recording::Call;
use openbone_runtime::{Instance, QuickJs, Rig, ScriptHost};

use crate::race::{Runner, local};

/// How many frames of a state machine count as a lap.
const MACHINE_LAP: usize = 120;

pub struct Subject {
    pub name: String,
    pub bytes: Vec<u8>,
    pub rig: Rig,
    pub twin: Twin,
    /// A turn is a multiple of this many frames, so that no side's best turn is just the cheapest part of an animation.
    pub lap: usize,
    play: Play,
}

enum Play {
    Animation(String),
    StateMachine(String),
}

/// What spine-c plays in the place of a subject.
pub enum Twin {
    None,
    Translated,
    File(PathBuf),
}

fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

impl Subject {
    pub fn swarm(bones: usize) -> Result<Self> {
        Ok(Self::new(format!("swarm-{bones} (generated)"), rigs::swarm(bones), None)?.into_swarm())
    }

    pub fn generated_character() -> Result<Self> {
        let subject = Self::new("character (generated)".into(), rigs::character(), None)?;
        Ok(Self { twin: Twin::Translated, ..subject })
    }

    /// A swarm's keys are spread over time, so any of its frames is like the next.
    pub fn into_swarm(self) -> Self {
        Self { twin: Twin::Translated, lap: 1, ..self }
    }

    /// Each `NAME.obone` of a folder, by name, with its `NAME.spine.json`. They loop their first animation.
    pub fn characters_in(folder: &Path) -> Result<Vec<Self>> {
        let place = || folder.display().to_string();
        let entries = std::fs::read_dir(folder).with_context(place)?;
        let mut files = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        files.retain(|file| file.extension().is_some_and(|extension| extension == "obone"));
        ensure!(!files.is_empty(), "{} has no .obone file", place());
        files.sort();
        let open =
            |file: &PathBuf| Self::character(file).with_context(|| file.display().to_string());
        files.iter().map(open).collect()
    }

    fn character(file: &Path) -> Result<Self> {
        let twin = file.with_extension("spine.json");
        ensure!(twin.is_file(), "its twin {} is missing", twin.display());
        let bytes = std::fs::read(file)?;
        let rig = load(&bytes)?;
        let first = rig.animations().next().context("it has no animation")?;
        Ok(Self { twin: Twin::File(twin), ..Self::new(stem(file), bytes, Some(first.name))? })
    }

    /// Reads `FILE` or `FILE:ANIMATION`.
    pub fn open(argument: &str) -> Result<Self> {
        let (file, animation) = match argument.rsplit_once(':') {
            Some((file, animation)) if Path::new(file).is_file() => (file, Some(animation)),
            _ => (argument, None),
        };
        let bytes = std::fs::read(file).with_context(|| file.to_owned())?;
        Self::new(stem(Path::new(file)), bytes, animation).with_context(|| file.to_owned())
    }

    fn new(name: String, bytes: Vec<u8>, animation: Option<&str>) -> Result<Self> {
        let rig = load(&bytes)?;
        let named = animation.map(|name| Play::Animation(name.to_owned()));
        let play = named
            .or_else(|| {
                rig.state_machines()
                    .next()
                    .map(|machine| Play::StateMachine(machine.name.to_owned()))
            })
            .or_else(|| {
                rig.animations().next().map(|animation| Play::Animation(animation.name.to_owned()))
            })
            .ok_or_else(|| anyhow!("it has neither a state machine nor an animation"))?;
        let lap = match &play {
            Play::Animation(name) => {
                let animation = rig.animations().find(|animation| animation.name == name);
                animation.map_or(1, |animation| (animation.duration / DT).round() as usize).max(1)
            }
            Play::StateMachine(_) => MACHINE_LAP,
        };
        let subject = Self { name, bytes, rig, twin: Twin::None, lap, play };
        subject.start(Instance::without_scripts(&subject.rig))?;
        Ok(subject)
    }

    pub fn animation(&self) -> Option<&str> {
        match &self.play {
            Play::Animation(name) => Some(name),
            Play::StateMachine(_) => None,
        }
    }

    /// Whether it plays a state machine of a document with scripts.
    pub fn runs_scripts(&self) -> bool {
        self.animation().is_none() && self.rig.has_scripts()
    }

    /// What is played, in words.
    pub fn playing(&self) -> String {
        match &self.play {
            Play::Animation(name) => format!("`{name}`"),
            Play::StateMachine(name) => format!("state machine `{name}`"),
        }
    }

    pub fn start<H: ScriptHost>(&self, mut instance: Instance<H>) -> Result<Instance<H>> {
        match &self.play {
            Play::Animation(name) => instance.play(name, true)?,
            Play::StateMachine(name) => instance.use_state_machine(name)?,
        }
        Ok(instance)
    }

    /// Plays frames on our runtime, with scripts.
    pub fn on_ours(&self) -> Result<Runner<'static>> {
        let mut instance = self.start(Instance::with_scripts(&self.rig, QuickJs::default()))?;
        Ok(local(move || frame(&mut instance)))
    }

    /// Plays frames on a port, with scripts.
    pub fn on_port(&self, port: &PortSpec) -> Result<Runner<'static>> {
        let mut port = port.open()?;
        port.load(&Load::new(&self.bytes))?;
        port.call(&match &self.play {
            Play::Animation(name) => Call::Play { animation: name.clone(), looping: true },
            Play::StateMachine(name) => Call::UseStateMachine { name: name.clone() },
        })?;
        Ok(Box::new(move |frames| Ok(port.bench(DT, frames)?)))
    }
}
