//! A document and what to play in it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use openbone_benches::{DT, frame, load, rigs};
use openbone_harness::port::{Load, PortSpec};
use openbone_harness::recording::Call;
use openbone_runtime::{Instance, QuickJs, Rig, ScriptHost};

use crate::race::{Runner, local};

pub struct Subject {
    pub name: String,
    pub bytes: Vec<u8>,
    pub rig: Rig,
    play: Play,
}

enum Play {
    Animation(String),
    StateMachine(String),
}

/// A document that has a twin in Spine's JSON. Both loop the document's first animation.
pub struct Character {
    pub subject: Subject,
    pub twin: PathBuf,
    pub animation: String,
}

impl Character {
    /// Each `NAME.obone` of a folder with its `NAME.spine.json`, by name.
    pub fn all_in(folder: &Path) -> Result<Vec<Self>> {
        let place = || folder.display().to_string();
        let entries = std::fs::read_dir(folder).with_context(place)?;
        let mut files = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        files.retain(|file| file.extension().is_some_and(|extension| extension == "obone"));
        ensure!(!files.is_empty(), "{} has no .obone file", place());
        files.sort();
        let open = |file: &PathBuf| Self::open(file).with_context(|| file.display().to_string());
        files.iter().map(open).collect()
    }

    fn open(file: &Path) -> Result<Self> {
        let twin = file.with_extension("spine.json");
        ensure!(twin.is_file(), "its twin {} is missing", twin.display());
        let mut subject = Subject::new(stem(file), std::fs::read(file)?, None)?;
        let first = subject.rig.animations().next().context("it has no animation")?;
        let animation = first.name.to_owned();
        subject.play = Play::Animation(animation.clone());
        Ok(Self { subject, twin, animation })
    }
}

fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

impl Subject {
    pub fn swarm(bones: usize) -> Result<Self> {
        Self::new(format!("swarm-{bones} (generated)"), rigs::swarm(bones), None)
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
        let subject = Self { name, bytes, rig, play };
        subject.start(Instance::without_scripts(&subject.rig))?;
        Ok(subject)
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
