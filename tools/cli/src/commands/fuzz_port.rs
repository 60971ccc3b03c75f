//! `obone fuzz-port`

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use openbone_harness::fuzz_port::{Original, Outcome, Verdict};
use openbone_harness::port::PortSpec;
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

    /// Stop after this many faults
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

/// A file that shows a fault.
struct Fault {
    /// Which original, with what damage.
    file: String,
    outcome: Outcome,
    bytes: Vec<u8>,
}

#[derive(Default)]
struct Tally {
    verdicts: BTreeMap<Verdict, usize>,
    faults: Vec<Fault>,
}

impl Tally {
    fn add(&mut self, file: String, bytes: Vec<u8>, outcome: Outcome) {
        *self.verdicts.entry(outcome.verdict).or_default() += 1;
        if outcome.verdict.is_fault() {
            self.faults.push(Fault { file, outcome, bytes });
        }
    }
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
    let candidates = originals(&args.documents)?;
    let (mut port, mut builtin) = (args.port.open()?, PortSpec::Builtin.open()?);
    ensure!(
        port.info().has_feature("binary"),
        "the port does not read .obonb files: it lacks the feature `binary`"
    );
    let mut tally = Tally::default();
    let is_done = |tally: &Tally| tally.faults.len() >= args.max_faults as usize;

    let mut usable = Vec::new();
    for (name, mut original) in candidates {
        if is_done(&tally) {
            return Ok(tally);
        }
        let outcome = original.try_intact(&mut *port, &mut *builtin)?;
        let verdict = outcome.verdict;
        tally.add(format!("{name}, intact"), original.bytes().to_vec(), outcome);
        if !matches!(verdict, Verdict::Unsupported | Verdict::Rejected) {
            usable.push((name, original));
        }
    }
    ensure!(
        !usable.is_empty(),
        "the port loads none of the intact files; name a DOCUMENT that it supports"
    );

    let mut series: Vec<_> =
        usable.iter().map(|(_, original)| original.damages(args.seed)).collect();
    let progress = ProgressBar::new(args.runs.into());
    for turn in (0..usable.len()).cycle().take(args.runs as usize) {
        let (name, original) = &usable[turn];
        let Some(damage) = series[turn].next().filter(|_| !is_done(&tally)) else { break };
        let bytes = damage.apply(original.bytes());
        let outcome = original.try_file(&bytes, &mut *port, &mut *builtin)?;
        tally.add(format!("{name}, {damage}"), bytes, outcome);
        progress.inc(1);
    }
    progress.finish_and_clear();
    Ok(tally)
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
    for (index, Fault { file, outcome, .. }) in tally.faults.iter().enumerate() {
        let detail = outcome.detail.replace('\n', "\n  ");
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
    let describe = |(index, Fault { file, outcome, .. }): (usize, &Fault)| json!({ "verdict": outcome.verdict, "file": file, "detail": outcome.detail, "saved": saved.get(index) });
    let faults: Vec<_> = tally.faults.iter().enumerate().map(describe).collect();
    io::print_json(
        &json!({ "version": 1, "seed": seed, "verdicts": tally.verdicts, "faults": faults }),
    )
}
