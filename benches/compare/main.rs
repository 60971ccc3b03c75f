//! Measures the runtime against its targets and its peers: `cargo run --release --example compare`.

mod measure;
mod plot;
mod race;
mod report;
mod scene;
mod spine;
mod subject;
mod table;
mod translate;
mod waits;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use openbone_harness::port::{PortSpec, ProcessSpec};

use crate::measure::Bench;
use crate::spine::SpineC;
use crate::subject::Subject;
use crate::waits::{Commands, Obone};

/// What `--examples` stands for.
const EXAMPLES: [&str; 4] =
    ["knight.obone:walk", "rocket.obone:launch", "tail.obone", "windswept.obone"];

/// Measures the runtime against its targets, side by side with its peers, and prints Markdown tables
#[derive(Parser)]
struct Args {
    /// More documents to measure. Without an animation, the first state machine plays, or else the first animation
    #[arg(value_name = "FILE[:ANIMATION]")]
    documents: Vec<String>,
    /// Measure nothing but these parts
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    only: Vec<Part>,
    /// Measure the characters in this folder, each a NAME.obone beside a NAME.spine.json. May be repeated
    #[arg(long, value_name = "DIR")]
    characters: Vec<PathBuf>,
    /// Also measure knight, rocket, tail and windswept from upstream's `examples` folder, with walker and the suite beside it
    #[arg(long, value_name = "DIR")]
    examples: Option<PathBuf>,
    /// Download, build and measure spine-c, which is under the Spine Runtimes licence
    #[arg(long)]
    spine_c: bool,
    /// Measure the TypeScript reference that is installed in this folder
    #[arg(long, value_name = "DIR")]
    reference: Option<PathBuf>,
    /// Use this swarm in place of the generated one of 1,000 bones
    #[arg(long, value_name = "FILE")]
    swarm: Option<String>,
    /// Time the commands of this obone, and not of one that is built now
    #[arg(long, value_name = "FILE")]
    obone: Option<PathBuf>,
    /// Time the commands of this older obone too
    #[arg(long, value_name = "FILE")]
    before: Option<PathBuf>,
    /// How long to measure each figure of the solver
    #[arg(long, value_name = "MILLISECONDS", default_value_t = 500, value_parser = clap::value_parser!(u64).range(..=600_000))]
    time: u64,
    /// Also put the tables into this page, and the plot beside it
    #[arg(long, value_name = "FILE.md")]
    page: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Part {
    /// Characters against spine-c: alone, in a cross-fade, with a second track and in a crowd
    Characters,
    /// Upstream's examples, your documents and a swarm against the reference
    Documents,
    /// Swarms of 100 to 100,000 bones, and a batch on two threads
    Scaling,
    /// Loading each document, and the time and size of a new instance
    Loading,
    /// The commands that have a target: check, hunt, render and export, and a frame with a script
    Waits,
    /// The web player against the reference, and its size
    Web,
    /// The other commands, on a small and a large document
    Commands,
    /// The library's other calls, on a small and a large rig
    Calls,
}

fn main() -> ExitCode {
    match run(&Args::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn run(args: &Args) -> Result<()> {
    ensure!(!cfg!(debug_assertions), "times mean nothing without optimisation: add `--release`");
    let mut parts = Part::value_variants().to_vec();
    parts.retain(|part| args.only.is_empty() || args.only.contains(part));
    // Everything that can be wrong with the arguments is found before the first measurement.
    if let Some(page) = &args.page {
        for part in &parts {
            around(&part.marks(), page).with_context(|| page.display().to_string())?;
        }
    }
    let mut characters = Vec::new();
    for folder in &args.characters {
        characters.extend(Subject::characters_in(folder)?);
    }
    characters.push(Subject::generated_character()?);
    let swarm = args.swarm.as_deref().map_or_else(|| Subject::swarm(1_000), Subject::open);
    let examples = args
        .examples
        .iter()
        .flat_map(|folder| EXAMPLES.map(|name| folder.join(name).display().to_string()));
    let documents = examples
        .chain(args.documents.clone())
        .map(|name| Subject::open(&name))
        .chain([swarm.map(Subject::into_swarm)])
        .collect::<Result<Vec<_>>>()?;
    let bench = Bench {
        reference: args
            .reference
            .as_deref()
            .map(ProcessSpec::reference)
            .transpose()?
            .map(PortSpec::Process),
        spine_c: args.spine_c.then(SpineC::build).transpose()?,
        time: Duration::from_millis(args.time),
    };
    let walker = args.examples.as_ref().map(|folder| folder.join("walker.obone"));
    let walker = walker.map(|file| Subject::open(&file.display().to_string())).transpose()?;
    let runs_commands = parts.contains(&Part::Waits) || parts.contains(&Part::Commands);
    let commands = runs_commands.then(|| commands(args)).transpose()?;
    let commands = || commands.as_ref().expect("a part that runs commands has them");

    writeln!(std::io::stdout(), "{}", table::machine())?;
    for part in parts {
        eprintln!("Measuring {}", part.name());
        let tables = match part {
            Part::Characters => report::characters(&characters, &bench.characters(&characters)?),
            Part::Documents => report::documents(&documents, &bench.documents(&documents)?),
            Part::Scaling => {
                let scaling = bench.scaling()?;
                if let Some(page) = &args.page {
                    std::fs::write(page.with_extension("svg"), plot::plot(&scaling))?;
                }
                report::scaling(&scaling, bench.batch()?)
            }
            Part::Loading => {
                let set_ups = documents.iter().map(|document| bench.set_up(document));
                report::loading(&documents, &set_ups.collect::<Result<Vec<_>>>()?)
            }
            Part::Waits => commands().targets(walker.as_ref(), bench.time)?,
            Part::Web => {
                let subjects = Vec::from_iter(characters.iter().chain(&documents).chain(&walker));
                waits::web::measure(&subjects, bench.reference.as_ref(), 2 * bench.time)?
            }
            Part::Commands => commands().others()?,
            Part::Calls => waits::calls::measure(bench.time)?,
        };
        writeln!(std::io::stdout(), "{tables}")?;
        if let Some(page) = &args.page {
            let marks = part.marks();
            let ([before, after], [open, close]) = (around(&marks, page)?, marks);
            std::fs::write(
                page,
                format!("{before}{open}{tables}\n{}{close}{after}", table::machine()),
            )?;
        }
    }
    Ok(())
}

fn commands(args: &Args) -> Result<Commands> {
    let before = args.before.as_deref().map(Obone::at).transpose()?;
    let upstream = args.examples.as_ref().map(|folder| std::path::absolute(folder.join("..")));
    let now = args.obone.as_deref().map_or_else(Obone::build, Obone::at)?;
    Commands::new(now, before, upstream.transpose()?)
}

impl Part {
    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The lines of a page between which its tables go.
    fn marks(self) -> [String; 2] {
        [format!("<!-- {} -->\n", self.name()), format!("<!-- end of {} -->", self.name())]
    }
}

/// The text of a page before and after a pair of marks.
fn around(marks: &[String; 2], page: &Path) -> Result<[String; 2]> {
    let text = std::fs::read_to_string(page)?;
    let parts = text
        .split_once(&marks[0])
        .and_then(|(before, rest)| Some([before, rest.split_once(&marks[1])?.1]));
    Ok(parts
        .with_context(|| format!("it lacks the lines `{}` and `{}`", marks[0].trim(), marks[1]))?
        .map(String::from))
}
