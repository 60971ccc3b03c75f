//! `obone fuzz-port`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use indicatif::ProgressBar;
use openbone_harness::fuzz_port::{Campaign, Fault, Original, Tally};
use openbone_words::counted;
use serde_json::json;

use crate::io::{self, InFile};
use crate::port_args::PortArgs;

/// Feed a port's decoder truncated and mutated .obonb files, and report crashes, hangs and different readings
#[derive(clap::Args)]
#[command(mut_arg("timeout", |arg| arg.default_value("5").help("How long the port may take for one file")))]
pub struct Args {
    /// The documents to damage, in either encoding [default: the embedded suite's .obonb files]
    #[arg(value_name = "DOCUMENT")]
    documents: Vec<PathBuf>,

    /// How many damaged files to try
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,

    /// The same seed gives the same files
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,

    /// Stop after this many different faults
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    max_faults: u32,

    /// Save each file that shows a fault in this folder
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    port: PortArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let tally = fuzz(&args)?;
    let saved = save(&tally.faults, &args)?;
    if args.json {
        print_json(&tally, &saved, args.seed)?;
    } else {
        print_text(&tally, &saved)?;
    }
    Ok(io::verdict(tally.faults.is_empty()))
}

fn originals(paths: &[PathBuf]) -> Result<Vec<(String, Original)>> {
    if paths.is_empty() {
        let is_binary_fixture = |path: &str| path.contains("fixtures/") && path.ends_with(".obonb");
        let files = openbone_conformance::FILES.iter().filter(|(path, _)| is_binary_fixture(path));
        // Some fixtures are odd on purpose.
        return Ok(files
            .filter_map(|(path, bytes)| Some(((*path).to_owned(), Original::new(bytes).ok()?)))
            .collect());
    }
    let read = |path: &PathBuf| {
        Ok((path.display().to_string(), Original::new(&io::read(path)?).in_file(path)?))
    };
    paths.iter().map(read).collect()
}

fn fuzz(args: &Args) -> Result<Tally> {
    let campaign = Campaign {
        runs: args.runs as usize,
        seed: args.seed,
        max_faults: args.max_faults as usize,
    };
    let (originals, progress) = (originals(&args.documents)?, ProgressBar::new(args.runs.into()));
    let tally = campaign.run(&mut *args.port.open()?, originals, || progress.inc(1));
    progress.finish_and_clear();
    Ok(tally?)
}

/// Saves the faults' files if asked to, and gives their paths.
fn save(faults: &[Fault], args: &Args) -> Result<Vec<String>> {
    let Some(folder) = &args.output else { return Ok(Vec::new()) };
    let save = |(fault, number): (&Fault, usize)| {
        let kind = fault.outcome.verdict.as_str().replace(' ', "-");
        let file = |name: &str| [(folder.join(format!("{name}.obonb")), fault.bytes.clone())];
        io::add(&format!("{kind}-{}-{number}", args.seed), file)
            .map(|[path]| path.display().to_string())
    };
    faults.iter().zip(1..).map(save).collect()
}

fn print_text(tally: &Tally, saved: &[String]) -> Result<()> {
    for (index, Fault { file, outcome, repeats, .. }) in tally.faults.iter().enumerate() {
        let mut detail = outcome.detail.replace('\n', "\n  ");
        if *repeats > 0 {
            detail += &format!("\n  {} failed alike", counted(*repeats, "more file"));
        }
        let saved = saved.get(index).map(|path| format!("  saved as {path}\n")).unwrap_or_default();
        io::print(format!("{}: {file}\n  {detail}\n{saved}\n", outcome.verdict.as_str()))?;
    }
    if saved.len() < tally.faults.len() {
        io::note("To keep these files, add --output DIR.");
    }
    let counts: Vec<_> = tally
        .verdicts
        .iter()
        .map(|(verdict, count)| format!("{} {count}", verdict.as_str()))
        .collect();
    let total: usize = tally.verdicts.values().sum();
    io::print(format!("{total} files: {}\n", counts.join(", ")))
}

fn print_json(tally: &Tally, saved: &[String], seed: u64) -> Result<()> {
    let describe = |(index, Fault { file, outcome, repeats, .. }): (usize, &Fault)| json!({ "verdict": outcome.verdict, "file": file, "detail": outcome.detail, "repeats": repeats, "saved": saved.get(index) });
    let faults: Vec<_> = tally.faults.iter().enumerate().map(describe).collect();
    io::print_json(
        &json!({ "version": 1, "seed": seed, "verdicts": tally.verdicts, "faults": faults }),
    )
}
