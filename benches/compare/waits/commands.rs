//! How long the commands of `obone` keep a user waiting, beside an older build.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use openbone_benches::rigs;
use openbone_harness::port::{PortSpec, ProcessSpec};
use tempfile::TempDir;

use super::obone::{Obone, repository};
use super::{LARGE_BONES, Pair, frames, gain, picture, verdict};
use crate::subject::Subject;
use crate::table::{table, time};

/// A command runs at least this often on each build, and a quick one until this much time has passed.
const TURNS: usize = 3;
const LEAST_TIME: Duration = Duration::from_millis(300);

const SHEETS: &str = "export demo.obone --target spritesheet -o out/sheets.zip";

/// Each command's name, its words, and how many times as fast as release 0.1.0 it is to be.
const TARGETS: [(&str, &str, f64); 5] = [
    ("`check` of upstream's suite", "check SUITE", 3.0),
    ("The same with `--port \"obone serve\"`", "check SUITE --port SERVE", 3.0),
    ("`hunt` of 500 documents", "hunt --count 500 --port SERVE -o out/findings", 3.0),
    ("120 PNG frames of the demo", "render demo.obone --duration 4 -o out/frames/", 4.0),
    ("Sheets of the demo", SHEETS, 3.0),
];

/// Commands that run on both documents, with `X` for the name of either.
const OTHERS: [(&str, &str); 9] = [
    ("`validate`", "validate X.obone"),
    ("`inspect`", "inspect X.obone"),
    ("`convert` to `.obonb`", "convert X.obone out/x.obonb"),
    ("`convert` to `.obone`", "convert X.obonb out/x.obone"),
    ("`record --exact`", "record X.obone --exact -o out/x.json"),
    ("`diff` of that recording", "diff X.json X.again.json --exact"),
    ("`render`, a PNG", "render X.obone --time 0.5 -o out/x.png"),
    ("`render`, a GIF of 30 frames", "render X.obone --duration 1 --fps 30 -o out/x.gif"),
    ("`export --target web`", "export X.obone --target web --player PLAYER -o out/x.zip"),
];

/// These make the inputs of those.
const INPUTS: [&str; 3] = [
    "convert X.obone X.obonb",
    "record X.obone --exact -o X.json",
    "record X.obone --exact -o X.again.json",
];

pub struct Commands {
    now: Obone,
    before: Option<Obone>,
    /// Upstream's repository.
    upstream: Option<PathBuf>,
    /// Holds the inputs, and the outputs under `out`.
    folder: TempDir,
}

impl Commands {
    pub fn new(now: Obone, before: Option<Obone>, upstream: Option<PathBuf>) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let place = |name| folder.path().join(name);
        fs::copy(repository().join("docs/demo.obone"), place("demo.obone"))?;
        fs::write(place("swarm.obone"), rigs::swarm(LARGE_BONES))?;
        let commands = Self { now, before, upstream, folder };
        for line in INPUTS {
            for name in ["demo", "swarm"] {
                let words = commands.words(&line.replace("X.", &format!("{name}.")));
                commands.now.time(commands.folder.path(), &words.unwrap_or_default())?;
            }
        }
        Ok(commands)
    }

    /// The work that has a target.
    pub fn targets(&self, walker: Option<&Subject>, per_figure: Duration) -> Result<String> {
        let mut rows = Vec::new();
        let mut add = |name: &str, pair: Option<Pair>, show: fn(f64) -> String, target: f64| {
            let (now, before) = pair.unzip();
            let (now, before) = (now.map(show), before.flatten().map(show));
            let ratio = pair.and_then(|(now, before)| Some(before? / now));
            let now = now.unwrap_or("not measured".into());
            let [ratio, target, is_met] = verdict(ratio, target);
            rows.push([name.into(), now, before.unwrap_or_default(), ratio, target, is_met]);
        };
        for (name, line, target) in TARGETS {
            add(name, self.best(line, TURNS)?, time, target);
        }
        add("Their memory", self.memory(SHEETS)?, |bytes| format!("{:.0} MB", bytes / 1e6), 2.0);
        let picture = (picture::time(per_figure)?, None);
        add("One picture of the demo, on a thread", Some(picture), time, 2.5);
        let frame = walker.map(|walker| self.frame(walker, per_figure)).transpose()?;
        add("A frame of `walker`, with its script", frame, time, 4.0);
        Ok(table(["Work", "Now", "Before", "Gain", "Target", "Met"], rows))
    }

    /// The other commands, on a small document and a large one.
    pub fn others(&self) -> Result<String> {
        let cell = |line: &str, name: &str| -> Result<String> {
            let pair = self.best(&line.replace("X.", &format!("{name}.")), 1)?;
            Ok(pair.map_or("not measured".into(), gain))
        };
        let rows =
            OTHERS.map(|(name, line)| Ok([name.into(), cell(line, "demo")?, cell(line, "swarm")?]));
        let large = format!("A swarm of {LARGE_BONES} bones");
        Ok(table(["Command", "The demo", &large], rows.into_iter().collect::<Result<Vec<_>>>()?))
    }

    /// The best time of a command on each build, unless it needs what is not there.
    fn best(&self, line: &str, turns: usize) -> Result<Option<Pair>> {
        let Some(words) = self.words(line) else { return Ok(None) };
        eprintln!("  obone {line}");
        let (start, mut taken) = (Instant::now(), 0);
        let mut best = (f64::INFINITY, self.before.as_ref().map(|_| f64::INFINITY));
        while taken < turns || start.elapsed() < LEAST_TIME {
            let run = |obone: &Obone| obone.time(self.emptied()?, &words);
            best.0 = best.0.min(run(&self.now).with_context(|| format!("obone {line}"))?);
            if let Some(before) = &self.before {
                let seconds = run(before).with_context(|| format!("the older obone {line}"))?;
                best.1 = best.1.map(|best| best.min(seconds));
            }
            taken += 1;
        }
        Ok(Some(best))
    }

    fn memory(&self, line: &str) -> Result<Option<Pair>> {
        let Some(words) = self.words(line) else { return Ok(None) };
        let measure = |obone: &Obone| obone.memory(self.emptied()?, &words);
        let before = self.before.as_ref().map(measure).transpose()?.flatten();
        Ok(measure(&self.now)?.map(|now| (now, before)))
    }

    fn frame(&self, subject: &Subject, per_figure: Duration) -> Result<Pair> {
        let port = |obone: &Obone| PortSpec::Process(ProcessSpec::shell(obone.serve()));
        let ports = (port(&self.now), self.before.as_ref().map(port));
        Ok(frames(&[subject], (&ports.0, ports.1.as_ref()), per_figure)?[0])
    }

    /// The folder to run in, without the outputs of the last command.
    fn emptied(&self) -> Result<&Path> {
        let outputs = self.folder.path().join("out");
        if outputs.exists() {
            fs::remove_dir_all(&outputs)?;
        }
        fs::create_dir(outputs)?;
        Ok(self.folder.path())
    }

    /// A command's words, with the paths that `SUITE` and `PLAYER` stand for.
    fn words(&self, line: &str) -> Option<Vec<String>> {
        let word = |word| match word {
            "SUITE" => self.upstream.as_ref().map(|path| path.display().to_string()),
            "PLAYER" => super::web::player().map(|path| path.display().to_string()),
            _ => Some(word.to_owned()),
        };
        line.split(' ').map(word).collect()
    }
}
