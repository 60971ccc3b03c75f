//! Plays a swarm or a character on spine-c, in a process of its own.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use openbone_benches::frame;
use openbone_runtime::{Document, Instance};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::race::Runner;
use crate::subject::{Character, Subject};

type Point = [f32; 2];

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

    /// Plays frames of `swarm`, once it is clear that spine-c gives it the same pose as we do.
    pub fn play_swarm(&self, swarm: &Subject) -> Result<Runner<'static>> {
        let skeleton = translate(&Document::from_bytes(&swarm.bytes)?.to_value());
        let file = NamedTempFile::new()?;
        std::fs::write(
            &file,
            skeleton.with_context(|| format!("{} is not a swarm", swarm.name))?.to_string(),
        )?;
        self.play(swarm, file.path(), "move", check_regions)
    }

    /// Plays frames of a character's Spine JSON, once it is clear that spine-c draws much the same as we do.
    pub fn play_character(&self, character: &Character) -> Result<Runner<'static>> {
        self.play(&character.subject, &character.twin, &character.animation, check_mean)
    }

    fn play(
        &self,
        subject: &Subject,
        skeleton: &Path,
        animation: &str,
        check: fn(&[Point], &[Point]) -> Result<()>,
    ) -> Result<Runner<'static>> {
        const FRAMES: usize = 45;
        let mut child = Command::new(&self.0)
            .arg(skeleton)
            .arg(animation)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (requests, replies) =
            (child.stdin.take().context("no pipe")?, child.stdout.take().context("no pipe")?);
        let mut peer = Peer { child, requests, replies: BufReader::new(replies) };

        let mut instance = subject.start(Instance::without_scripts(&subject.rig))?;
        (0..FRAMES).for_each(|_| frame(&mut instance));
        peer.ask(FRAMES)?;
        let theirs: Vec<Point> = serde_json::from_str(&peer.ask("vertices")?)?;
        let ours: Vec<Point> =
            instance.draw_list().iter().flat_map(|item| item.vertices()).copied().collect();
        ensure!(
            ours.len() == theirs.len(),
            "spine-c draws {} vertices, and we {}",
            theirs.len(),
            ours.len()
        );
        check(&ours, &theirs)?;
        Ok(Box::new(move |frames| Ok(Duration::from_nanos(peer.ask(frames)?.trim().parse()?))))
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

fn check_regions(ours: &[Point], theirs: &[Point]) -> Result<()> {
    /// Spine's curves have ten straight segments, which moves the ends of a swarm by a unit or so.
    const TOLERANCE: f32 = 4.0;
    for (index, (ours, theirs)) in ours.chunks(4).zip(theirs.chunks(4)).enumerate() {
        let distance = distance(mean(ours), mean(theirs));
        ensure!(distance < TOLERANCE, "spine-c draws region {index} {distance} units from ours");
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

/// The Spine 4.2 JSON of a swarm: bones, one region a slot, and the first animation's timelines.
fn translate(document: &Value) -> Option<Value> {
    let pick = |from: &Value, fields: &[(&str, &str)]| -> Value {
        fields
            .iter()
            .filter(|(_, ours)| !from[ours].is_null())
            .map(|&(theirs, ours)| (theirs, from[ours].clone()))
            .collect()
    };
    let (bones, slots) =
        (document["skeleton"]["bones"].as_array()?, document["skeleton"]["slots"].as_array()?);
    let place = [("x", "x"), ("y", "y"), ("rotation", "rotation")];
    let bone_fields =
        [&place[..], &[("name", "id"), ("parent", "parent"), ("length", "length")]].concat();
    let region_fields = [&place[..], &[("width", "width"), ("height", "height")]].concat();
    let regions = document["skeleton"]["skins"][0]["attachments"].as_object()?.iter();
    let regions: Value = regions
        .map(|(slot, all)| (slot, json!({"part": pick(&all["part"], &region_fields)})))
        .collect();

    let setup: HashMap<&Value, &Value> = bones.iter().map(|bone| (&bone["id"], bone)).collect();
    let mut animation = json!({});
    for timeline in document["animations"][0]["timelines"].as_array()? {
        let property = timeline["property"].as_str()?;
        // Spine keys rotation and translation as offsets from the setup pose.
        let offset = || setup.get(&timeline["id"])?[property].as_f64();
        let (group, name, offset) = match property {
            "rotation" => ("bones", "rotate", offset()?),
            "x" => ("bones", "translatex", offset()?),
            "y" => ("bones", "translatey", offset()?),
            "scaleX" => ("bones", "scalex", 0.0),
            "scaleY" => ("bones", "scaley", 0.0),
            "color" => ("slots", "alpha", 0.0),
            _ => return None,
        };
        animation[group][timeline["id"].as_str()?][name] =
            translate_keys(timeline["keys"].as_array()?, offset)?;
    }
    Some(json!({
        "skeleton": {"spine": "4.2.00"},
        "bones": bones.iter().map(|bone| pick(bone, &bone_fields)).collect::<Value>(),
        "slots": slots.iter().map(|slot| pick(slot, &[("name", "id"), ("bone", "bone"), ("attachment", "attachment")])).collect::<Value>(),
        "skins": [{"name": "default", "attachments": regions}],
        "animations": {"move": animation},
    }))
}

/// Spine's handles are times and values, where ours are fractions of the way to the next key.
fn translate_keys(keys: &[Value], offset: f64) -> Option<Value> {
    let alpha =
        |color: &str| Some(f64::from(u8::from_str_radix(color.get(7..)?, 16).ok()?) / 255.0);
    let point = |key: &Value| {
        let value = key["value"].as_str().map_or_else(|| key["value"].as_f64(), alpha)?;
        Some([key["time"].as_f64()?, value - offset])
    };
    let translate = |(index, key): (usize, &Value)| {
        let start = point(key)?;
        let mut translated = json!({"time": start[0], "value": start[1]});
        if let (Some(handles), Some(next)) = (key["curve"].as_array(), keys.get(index + 1)) {
            let end = point(next)?;
            let place = |(i, handle): (usize, &Value)| {
                Some(start[i % 2] + handle.as_f64()? * (end[i % 2] - start[i % 2]))
            };
            translated["curve"] =
                handles.iter().enumerate().map(place).collect::<Option<Value>>()?;
        }
        Some(translated)
    };
    keys.iter().enumerate().map(translate).collect()
}
