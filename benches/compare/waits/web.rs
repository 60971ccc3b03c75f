//! The web player's speed and size, once `node tools/web/build.js` has built it.

use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::read::GzEncoder;
use openbone_harness::port::{PortSpec, ProcessSpec};

use super::obone::repository;
use super::{frames, met, verdict};
use crate::subject::Subject;
use crate::table::{table, time};

/// Where `obone export` cuts the player for a document without scripts.
const SANDBOX_MARK: &str = "/*! openbone-player: the script sandbox */";

pub(super) fn player() -> Option<PathBuf> {
    Some(repository().join("tools/web/dist/openbone-player.js")).filter(|path| path.is_file())
}

pub fn measure(
    subjects: &[&Subject],
    reference: Option<&PortSpec>,
    per_figure: Duration,
) -> Result<String> {
    let Some(player) = player() else {
        return Ok("The web player is not built: run `node tools/web/build.js`.\n".into());
    };
    let mut port = ProcessSpec::shell("node tools/web/port.js");
    port.cwd = Some(repository().into());
    let port = PortSpec::Process(port);
    let times = frames(subjects, (&port, reference), per_figure)?;
    let rows = subjects.iter().zip(times).map(|(subject, (ours, theirs))| {
        let target = if subject.runs_scripts() { 3.0 } else { 12.0 };
        let [ratio, target, is_met] = verdict(theirs.map(|theirs| theirs / ours), target);
        let name = format!("{}, {}", subject.name, subject.playing());
        [name, time(ours), theirs.map(time).unwrap_or_default(), ratio, target, is_met]
    });
    let frames = table(["One frame of", "Web player", "Reference", "Ratio", "Target", "Met"], rows);

    let whole = std::fs::read_to_string(player)?;
    let (core, _) = whole.split_once(SANDBOX_MARK).context("the player has no sandbox")?;
    let row = |name: &str, script: &str, most: f64| -> Result<_> {
        let mut gzipped = Vec::new();
        GzEncoder::new(script.as_bytes(), Compression::default()).read_to_end(&mut gzipped)?;
        let [plain, gzipped] = [script.len(), gzipped.len()].map(|bytes| bytes as f64 / 1e6);
        let is_met = met(Some(gzipped < most));
        let [plain, gzipped, most] = [plain, gzipped, most].map(|size| format!("{size:.3} MB"));
        Ok([name.into(), plain, gzipped, most, is_met])
    };
    let rows = [row("Without scripts", core, 0.33)?, row("With scripts", &whole, 0.63)?];
    Ok([frames, table(["The player", "Size", "Gzipped", "Target", "Met"], rows)].join("\n"))
}
