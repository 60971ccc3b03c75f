//! `obone hunt`

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use openbone_harness::check::{self, Options, Subject};
use openbone_harness::compare::Level;
use openbone_harness::hunt::{Finding, Hunt, Outcome};
use openbone_harness::port::{Builtin, Port, PortSpec};
use openbone_harness::report::describe;
use openbone_harness::suite::Suite;

use crate::io;
use crate::port_args::PortArgs;

/// Play random documents on a port and on the built-in runtime, and shrink each disagreement to a small case
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("subject").required(true))]
pub struct Args {
    /// Chooses the documents
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,

    /// How many documents to play
    #[arg(long, value_name = "N", default_value = "1000")]
    count: NonZeroU64,

    /// Compare by bits, instead of at the tolerances
    #[arg(long)]
    exact: bool,

    /// Stop after this many disagreements
    #[arg(long, value_name = "N", default_value = "5")]
    max_findings: NonZeroUsize,

    /// The suite that the shrunk cases are added to
    #[arg(long, short, value_name = "DIR", default_value = "findings")]
    output: PathBuf,

    #[command(flatten)]
    port: PortArgs,
}

/// How many documents came to each outcome.
#[derive(Default)]
struct Tally {
    agreed: usize,
    ill_conditioned: usize,
    unsupported: usize,
    /// What the port said of the first document that it does not support.
    first_reason: Option<String>,
    unplayable: usize,
    disagreed: usize,
}

pub fn run(args: Args) -> Result<ExitCode> {
    ensure!(
        !args.output.is_file(),
        "{}: this is a file, and the findings need a folder",
        args.output.display()
    );
    let spec = args.port.spec()?;
    let (mut port, mut builtin) = (spec.open()?, Builtin::new());
    // Against the reference it is our runtime that is on trial.
    let (authority, suspect, suspect_spec): (&mut dyn Port, &mut dyn Port, _) =
        match args.port.is_reference() {
            true => (port.as_mut(), &mut builtin, PortSpec::Builtin),
            false => (&mut builtin, port.as_mut(), spec),
        };
    let how = if args.exact { "by bits" } else { "at the tolerances" };
    let (suspect_name, authority_name) =
        (suspect.info().name.escape_debug(), authority.info().name.escape_debug());
    io::print(format!(
        "Hunting in {suspect_name} against {authority_name} {how}, with seed {}\n\n",
        args.seed
    ))?;

    let bar = ProgressBar::new(args.count.get());
    bar.set_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}")?);
    bar.enable_steady_tick(Duration::from_millis(200));
    let mut hunt = Hunt::new(authority, suspect, args.seed, args.level());
    let mut tally = Tally::default();
    let mut found: Vec<Box<Finding>> = Vec::new();
    for number in 1..=args.count.get() {
        let mut shrinking = |smaller: &_| bar.set_message(format!("shrinking: {}", size(smaller)));
        match hunt.try_document(number, &mut shrinking) {
            Outcome::Agreed => tally.agreed += 1,
            Outcome::IllConditioned => tally.ill_conditioned += 1,
            Outcome::Unplayable(why) => {
                tally.unplayable += 1;
                bar.suspend(|| {
                    io::note(format_args!(
                        "warning: document {number} could not be recorded: {why}"
                    ))
                });
            }
            Outcome::Found(finding) => {
                tally.disagreed += 1;
                let text = match found.iter().find(|earlier| earlier.scenario == finding.scenario) {
                    Some(earlier) => format!(
                        "Document {number} shrinks to {} as well\n\n",
                        earlier.recording.fixture
                    ),
                    None => save_and_describe(&args, &finding, &suspect_spec)?,
                };
                bar.suspend(|| io::print(text))?;
                found.push(finding);
            }
            Outcome::Unsupported(why) => {
                tally.unsupported += 1;
                tally.first_reason.get_or_insert(why);
            }
            _ => tally.unsupported += 1,
        }
        bar.set_message("");
        bar.inc(1);
        if tally.disagreed >= args.max_findings.get() {
            break;
        }
    }
    bar.finish_and_clear();
    io::print(tally.summary(args.count.get() - bar.position()))?;
    Ok(io::verdict(tally.disagreed == 0 && tally.unplayable == 0 && tally.agreed > 0))
}

impl Args {
    fn level(&self) -> Level {
        if self.exact { Level::Exact } else { Level::Tolerance }
    }
}

fn size(scenario: &openbone_harness::generate::Scenario) -> String {
    format!(
        "{}, {}",
        counted(scenario.bone_count(), "bone"),
        counted(scenario.calls().len(), "call")
    )
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Adds a finding to the suite, and checks it from there, so that what is said of it is what `check` will say.
fn save_and_describe(args: &Args, finding: &Finding, suspect: &PortSpec) -> Result<String> {
    let [document, recording] =
        finding.files().map(|(path, bytes)| (args.output.join(path), bytes));
    io::write(&document.0, &document.1, &[])?;
    io::write(&recording.0, &recording.1, &[])?;

    let cases = Suite::open(&recording.0)?.cases()?;
    let mut report =
        check::run(&cases, &Subject::Port(suspect.clone()), &Options::new(args.level()), &|_| {})?;
    report.command = vec!["obone".into(), "check".into()];
    if !args.port.is_reference() {
        report
            .command
            .extend(args.port.words().into_iter().chain(args.exact.then(|| "--exact".into())));
    }
    let mut lines = vec![format!("document: {}", document.0.display())];
    for result in &report.results {
        lines.push(match result.status.is_failure() {
            true => describe(result),
            false => "a fresh start of the port passes it: state is carried from one document to the next".into(),
        });
        lines.extend(report.rerun(result).map(|command| format!("rerun: {command}")));
    }
    let body: String =
        lines.iter().flat_map(|text| text.lines()).map(|line| format!("  {line}\n")).collect();
    let (name, from) = (&finding.recording.fixture, counted(finding.original_bones, "bone"));
    Ok(format!("FOUND {name}: shrunk from {from} to {}\n{body}\n", size(&finding.scenario)))
}

impl Tally {
    fn summary(&self, not_tried: u64) -> String {
        let reason = self.first_reason.as_deref().unwrap_or_default();
        let unsupported = format!("unsupported, the first for this reason: {reason}");
        let others = [
            (self.ill_conditioned, "ill-conditioned, which only --exact compares"),
            (self.unsupported, &unsupported),
            (self.unplayable, "could not be recorded"),
            (not_tried as usize, "not tried, because of --max-findings"),
        ];
        let others = others
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, label)| format!("{count} {label}\n"));
        others.collect::<String>()
            + &format!("{} agreed, {} disagreed\n", self.agreed, self.disagreed)
    }
}
