//! Runs a build of `obone`, and measures it.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub struct Obone {
    path: PathBuf,
}

impl Obone {
    /// Builds this repository's.
    pub fn build() -> Result<Self> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--release", "--quiet", "--bin", "obone", "-p", "openbone-cli"]);
        cargo.args(["--message-format", "json-render-diagnostics"]).current_dir(repository());
        let output = cargo.stderr(Stdio::inherit()).output().context("cargo")?;
        ensure!(output.status.success(), "obone failed to build");
        let mut messages =
            serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
        let path = messages.find_map(|it| it.ok()?["executable"].as_str().map(PathBuf::from));
        Ok(Self { path: path.context("cargo did not say where obone is")? })
    }

    pub fn at(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path)?;
        ensure!(path.is_file(), "{} is not a file", path.display());
        Ok(Self { path })
    }

    /// The seconds that it takes in `folder`. The word `SERVE` stands for the command of its own `serve`.
    pub fn time(&self, folder: &Path, words: &[String]) -> Result<f64> {
        let start = Instant::now();
        let Output { status, stderr, .. } = self.command(folder, words).output()?;
        let seconds = start.elapsed().as_secs_f64();
        ensure!(status.success(), "{status}: {}", String::from_utf8_lossy(&stderr));
        Ok(seconds)
    }

    /// The most bytes that it holds at once, where the system has Linux's `/proc`.
    ///
    /// The figure of `wait4` would be at least this process's own.
    pub fn memory(&self, folder: &Path, words: &[String]) -> Result<Option<f64>> {
        let (mut child, mut most) =
            (self.command(folder, words).stderr(Stdio::null()).spawn()?, None);
        let status = format!("/proc/{}/status", child.id());
        while child.try_wait()?.is_none() {
            let status = std::fs::read_to_string(&status).unwrap_or_default();
            let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
            let kibibytes = line.and_then(|it| it.split_whitespace().next()?.parse::<f64>().ok());
            most = kibibytes.map(|it| it * 1024.0).or(most);
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(most.filter(|_| child.wait().is_ok_and(|status| status.success())))
    }

    /// The shell command that makes it a port.
    pub fn serve(&self) -> String {
        format!("\"{}\" serve", self.path.display())
    }

    fn command(&self, folder: &Path, words: &[String]) -> Command {
        let words =
            words.iter().map(|word| if word == "SERVE" { self.serve() } else { word.clone() });
        let mut command = Command::new(&self.path);
        command.args(words).current_dir(folder).stdin(Stdio::null()).stdout(Stdio::null());
        command
    }
}

pub fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}
