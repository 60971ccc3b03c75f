//! The options that choose the form of a report, for every command that gives one.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use openbone_harness::report::Reports;

use crate::io;

#[derive(clap::Args)]
#[command(next_help_heading = "Report")]
pub struct ReportArgs {
    /// The form of the report on standard output
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Also write the report as one page, with the poses of each failure drawn
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,

    /// Tell every failure in full, and not only the smallest of each cause
    #[arg(long, short)]
    verbose: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Junit,
}

impl ReportArgs {
    /// Whether the report gives the tiers of cases that pass, even if all do.
    pub fn shows_every_tier(&self) -> bool {
        matches!(self.format, Format::Json) || self.html.is_some()
    }

    /// Prints the report, writes its page, and gives its verdict as an exit status.
    pub fn deliver(&self, reports: &Reports, inputs: &[&Path]) -> Result<ExitCode> {
        match self.format {
            Format::Text => io::print(reports.to_text(self.verbose)),
            Format::Json => io::print_json(&reports.to_json()),
            Format::Junit => io::print(reports.to_junit()),
        }?;
        if let Some(path) = &self.html {
            io::write(path, reports.to_html(), inputs)?;
        }
        Ok(io::verdict(reports.verdict().success))
    }
}

/// A bar for a run of this length, which shows if standard error is a terminal.
pub fn progress_bar(length: u64) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}")?;
    let bar = ProgressBar::new(length).with_style(style);
    bar.enable_steady_tick(Duration::from_millis(200));
    Ok(bar)
}
