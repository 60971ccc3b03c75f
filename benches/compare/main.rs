//! Measures the runtime against its targets and its peers: `cargo run --release --example compare`.

mod measure;
mod plot;
mod race;
mod report;
mod spine;
mod subject;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use openbone_harness::port::{PortSpec, ProcessSpec};

use crate::measure::{Bench, Twin};
use crate::report::{Measured, Results};
use crate::spine::SpineC;
use crate::subject::{Character, Subject};

/// What stands between such a pair of lines in a page is replaced.
type Marks = [&'static str; 2];
const CHARACTERS: Marks = ["<!-- characters -->\n", "<!-- end of characters -->"];
const RESULTS: Marks = ["<!-- results -->\n", "<!-- end of results -->"];

/// What `--examples` stands for.
const EXAMPLES: [&str; 4] =
    ["knight.obone:walk", "rocket.obone:launch", "tail.obone", "windswept.obone"];

/// Measures the runtime against its targets, side by side with its peers, and prints Markdown tables
#[derive(Parser)]
struct Args {
    /// More documents to measure. Without an animation, the first state machine plays, or else the first animation
    #[arg(value_name = "FILE[:ANIMATION]")]
    documents: Vec<String>,
    /// Also measure the characters in this folder, each a NAME.obone beside a NAME.spine.json
    #[arg(long, value_name = "DIR")]
    characters: Option<PathBuf>,
    /// Measure nothing but the characters
    #[arg(long, requires = "characters", conflicts_with_all = ["documents", "examples", "swarm"])]
    only_characters: bool,
    /// Also measure knight, rocket, tail and windswept from upstream's `examples` folder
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
    /// How long to measure each figure
    #[arg(long, value_name = "MILLISECONDS", default_value_t = 1_000, value_parser = clap::value_parser!(u64).range(..=600_000))]
    time: u64,
    /// Also put the tables into this page, and the plot beside it
    #[arg(long, value_name = "FILE.md")]
    page: Option<PathBuf>,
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
    // Everything that can be wrong with the arguments is found before the first measurement.
    if let Some(page) = &args.page {
        let parts = [(CHARACTERS, args.characters.is_some()), (RESULTS, !args.only_characters)];
        for (marks, _) in parts.into_iter().filter(|&(_, is_measured)| is_measured) {
            around(marks, page).with_context(|| page.display().to_string())?;
        }
    }
    let characters = args.characters.as_deref().map(Character::all_in).transpose()?;
    let swarm = args.swarm.as_deref().map_or_else(|| Subject::swarm(1_000), Subject::open)?;
    let examples = args
        .examples
        .iter()
        .flat_map(|folder| EXAMPLES.map(|name| folder.join(name).display().to_string()));
    let others = examples
        .chain(args.documents.clone())
        .map(|name| Subject::open(&name))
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

    let publish = |marks: Marks, tables: String| -> Result<()> {
        if let Some(page) = &args.page {
            let [before, after] = around(marks, page)?;
            std::fs::write(page, [&before, marks[0], &tables, marks[1], &after].concat())?;
        }
        Ok(writeln!(std::io::stdout(), "{tables}")?)
    };
    if let Some(characters) = &characters {
        let rows = characters.iter().map(|character| {
            let Character { subject, .. } = character;
            eprintln!("Measuring {}", subject.name);
            let frames = bench.frames(&[subject], Twin::Of(character));
            Ok((subject, frames.with_context(|| subject.name.clone())?.remove(0)))
        });
        publish(CHARACTERS, report::characters(&rows.collect::<Result<Vec<_>>>()?))?;
    }
    if !args.only_characters {
        let results = measure(&bench, &swarm, &others)?;
        publish(RESULTS, results.to_markdown())?;
        if let Some(page) = &args.page {
            std::fs::write(page.with_extension("svg"), plot::plot(&results.scaling))?;
        }
    }
    Ok(())
}

fn measure(bench: &Bench, swarm: &Subject, others: &[Subject]) -> Result<Results> {
    let mut documents = Vec::new();
    for subject in [swarm].into_iter().chain(others) {
        let name = subject.name.clone();
        eprintln!("Measuring {name}");
        let twin = if documents.is_empty() { Twin::Swarm } else { Twin::None };
        let frames = bench.frames(&[subject], twin).with_context(|| name.clone())?.remove(0);
        documents.push(Measured {
            name,
            playing: subject.playing(),
            frames,
            set_up: bench.set_up(subject)?,
        });
    }
    eprintln!("Measuring batches");
    let batch = bench.batch()?;
    eprintln!("Measuring swarms of every size");
    Ok(Results { documents, scaling: bench.scaling()?, batch })
}

/// The text of a page before and after a pair of marks.
fn around(marks: Marks, page: &Path) -> Result<[String; 2]> {
    let text = std::fs::read_to_string(page)?;
    let parts = text
        .split_once(marks[0])
        .and_then(|(before, rest)| Some([before, rest.split_once(marks[1])?.1]));
    Ok(parts
        .with_context(|| format!("it lacks the lines `{}` and `{}`", marks[0].trim(), marks[1]))?
        .map(String::from))
}
