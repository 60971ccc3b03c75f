//! Plays a swarm or a character on spine-c, in a process of its own.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use openbone_runtime::Document;
use tempfile::NamedTempFile;

use crate::race::Runner;
use crate::scene::{Scene, Stage};
use crate::subject::{Subject, Twin};
use crate::translate::translate;

type Point = [f32; 2];
/// Holds our vertices against spine-c's.
type Check = fn(&[Point], &[Point]) -> Result<()>;

/// The peer program.
pub struct SpineC(PathBuf);

struct Peer {
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl SpineC {
    pub fn build() -> Result<Self> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("spine-c");
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(["build", "--release", "--quiet", "--target-dir", "target"])
            .current_dir(&folder);
        ensure!(cargo.status().context("cargo")?.success(), "{} failed to build", folder.display());
        Ok(Self(folder.join("target/release/spine-c-peer")))
    }

    /// Plays a scene, once it is clear that spine-c draws much the same in it as we do.
    pub fn play(&self, subject: &Subject, scene: Scene) -> Result<Option<Runner<'static>>> {
        const FRAMES: usize = 44;
        let translated = NamedTempFile::new()?;
        let (skeleton, check): (&Path, Check) = match &subject.twin {
            Twin::None => return Ok(None),
            Twin::File(file) => (file, check_mean),
            Twin::Translated => {
                let skeleton = translate(&Document::from_bytes(&subject.bytes)?.to_value());
                let skeleton = skeleton.context("it has more than a generated rig has")?;
                std::fs::write(&translated, skeleton.to_string())?;
                (translated.path(), if scene == Scene::Alone { check_each } else { check_mean })
            }
        };
        let mut stage = Stage::new(subject, scene)?;
        let mut child = Command::new(&self.0)
            .arg(skeleton)
            .args(stage.arguments())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (requests, replies) =
            (child.stdin.take().context("no pipe")?, child.stdout.take().context("no pipe")?);
        let mut peer = Peer { child, requests, replies: BufReader::new(replies) };

        stage.play(FRAMES)?;
        peer.ask(FRAMES)?;
        let theirs: Vec<Point> = serde_json::from_str(&peer.ask("vertices")?)?;
        let ours = stage.vertices();
        // Some of a crowd are right at a key that hides a slot, and float32 can put them on its other side.
        let slack = if scene == Scene::Crowd { ours.len() / 100 } else { 0 };
        ensure!(
            ours.len().abs_diff(theirs.len()) <= slack,
            "spine-c draws {} vertices, and we {}",
            theirs.len(),
            ours.len()
        );
        check(&ours, &theirs)?;
        Ok(Some(Box::new(move |frames| {
            Ok(Duration::from_nanos(peer.ask(frames)?.trim().parse()?))
        })))
    }
}

impl Peer {
    fn ask(&mut self, request: impl std::fmt::Display) -> Result<String> {
        let mut reply = String::new();
        writeln!(self.requests, "{request}").context("spine-c has stopped")?;
        ensure!(self.replies.read_line(&mut reply)? > 0, "spine-c has stopped");
        Ok(reply)
    }
}

fn check_each(ours: &[Point], theirs: &[Point]) -> Result<()> {
    /// Spine's curves have ten straight segments, which moves the ends of a limb by a unit or so.
    const TOLERANCE: f32 = 4.0;
    // A region's corners come in another order.
    for (index, (ours, theirs)) in ours.chunks(4).zip(theirs.chunks(4)).enumerate() {
        let (vertex, distance) = (4 * index, distance(mean(ours), mean(theirs)));
        ensure!(distance < TOLERANCE, "spine-c draws vertex {vertex} {distance} units from ours");
    }
    Ok(())
}

fn check_mean(ours: &[Point], theirs: &[Point]) -> Result<()> {
    /// Of the distance from the mean to the farthest vertex. The formats' constraints and curves differ a little.
    const TOLERANCE: f32 = 0.05;
    let middle = mean(ours);
    let radius = ours.iter().map(|&point| distance(point, middle)).fold(0.0, f32::max);
    let distance = distance(middle, mean(theirs));
    ensure!(
        distance <= TOLERANCE * radius,
        "the mean of spine-c's vertices is {distance} units from ours, in a figure of radius {radius}"
    );
    Ok(())
}

fn mean(points: &[Point]) -> Point {
    [0, 1].map(|axis| points.iter().map(|point| point[axis]).sum::<f32>() / points.len() as f32)
}

fn distance(a: Point, b: Point) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

impl Drop for Peer {
    fn drop(&mut self) {
        // It may have stopped already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
