//! The results as Markdown.

use openbone_runtime::InstructionSet;

use crate::measure::{BATCH_BONES, BATCH_INSTANCES, Frames, SetUp};
use crate::subject::Subject;

/// An instance is held to its targets only for a rig of a character's size.
const CHARACTER_BONES: usize = 25;

pub struct Results {
    /// The swarm comes first.
    pub documents: Vec<Measured>,
    pub scaling: Vec<Frames>,
    pub batch: [f64; 2],
}

pub struct Measured {
    pub name: String,
    pub playing: String,
    pub frames: Frames,
    pub set_up: SetUp,
}

impl Results {
    pub fn to_markdown(&self) -> String {
        [machine(), self.targets(), self.frames(), self.set_up(), self.scaling()].join("\n")
    }

    fn targets(&self) -> String {
        let over = |peer: fn(&Frames) -> Option<f64>| {
            self.worst(|row| Some(row.frames.ours / peer(&row.frames)?))
        };
        let at_least = |worst: Option<(f64, &str)>, ratio: f64| {
            worst.map(|(share, name)| {
                (format!("{:.2}× on {name}", 1.0 / share), 1.0 / share >= ratio)
            })
        };
        let character = |figure: fn(&SetUp) -> f64, most: f64, show: fn(f64) -> String| {
            let worst = self
                .worst(|row| (row.frames.bones <= CHARACTER_BONES).then(|| figure(&row.set_up)));
            worst.map(|(value, name)| (format!("{} on {name}", show(value)), value < most))
        };
        let per_bone = |bones| {
            self.scaling.iter().find(|row| row.bones == bones).map(|row| row.ours / bones as f64)
        };
        let growth = per_bone(100_000).zip(per_bone(1_000)).map(|(large, small)| large / small);
        let [looped, batched] = self.batch;
        let parallel =
            format!("{:.2}× on {BATCH_INSTANCES} rigs of {BATCH_BONES} bones", looped / batched);

        let targets = [
            ("1.5 times as fast as spine-c", at_least(over(|frames| frames.spine_c), 1.5)),
            ("20 times as fast as the reference", at_least(over(|frames| frames.reference), 20.0)),
            (
                "A bone costs at most twice as much at 100,000 as at 1,000",
                growth.map(|x| (format!("{x:.2}×"), x <= 2.0)),
            ),
            (
                "A batch is 1.7 times as fast on two threads",
                Some((parallel, looped / batched >= 1.7)),
            ),
            (
                "A new instance of a character takes under 10 µs",
                character(|set_up| set_up.instance, 10e-6, time),
            ),
            (
                "It holds under 32 KB",
                character(|set_up| set_up.instance_bytes as f64, 32e3, kilobytes),
            ),
            (
                "An `.obonb` loads faster than `serde_json` parses its JSON",
                at_least(self.worst(|row| Some(row.set_up.load / row.set_up.parse)), 1.0),
            ),
        ];
        let rows = targets.map(|(target, outcome)| match outcome {
            Some((measured, is_met)) => {
                [target.into(), measured, if is_met { "yes" } else { "**no**" }.into()]
            }
            None => [target.into(), "not measured".into(), String::new()],
        });
        table(["Target", "Worst case", "Met"], rows)
    }

    /// The highest figure among the documents that have one, and that document's name.
    fn worst(&self, figure: impl Fn(&Measured) -> Option<f64>) -> Option<(f64, &str)> {
        let figures =
            self.documents.iter().filter_map(|row| Some((figure(row)?, row.name.as_str())));
        figures.max_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn frames(&self) -> String {
        frame_table(self.documents.iter().map(|row| (&*row.name, row.playing.clone(), &row.frames)))
    }

    fn set_up(&self) -> String {
        let rows = self.documents.iter().map(|Measured { name, set_up, .. }| {
            let [new, playing] =
                [set_up.instance_bytes, set_up.playing_bytes].map(|bytes| kilobytes(bytes as f64));
            [
                name.clone(),
                time(set_up.load),
                time(set_up.parse),
                time(set_up.instance),
                new,
                playing,
            ]
        });
        table(
            [
                "Document",
                "`.obonb` to rig",
                "JSON to `Value`",
                "New instance",
                "Its size",
                "While playing",
            ],
            rows,
        )
    }

    fn scaling(&self) -> String {
        let rows = self.scaling.iter().map(|frames| {
            let [ours, spine_c, reference] = frame_cells(frames);
            [
                frames.bones.to_string(),
                time(frames.ours / frames.bones as f64),
                ours,
                spine_c,
                reference,
            ]
        });
        table(
            [
                "Bones of a generated swarm",
                "Our time a bone",
                "This runtime",
                "spine-c",
                "Reference",
            ],
            rows,
        )
    }
}

/// The frames of characters, and how they stand against the target.
pub fn characters(rows: &[(&Subject, Frames)]) -> String {
    const MEAN: f64 = 2.0;
    const LEAST: f64 = 1.3;
    let frames = rows.iter().map(|(subject, frames)| (&*subject.name, subject.playing(), frames));
    let mut parts = vec![machine(), frame_table(frames)];
    let ratios: Vec<f64> = rows.iter().filter_map(|(_, it)| Some(it.spine_c? / it.ours)).collect();
    if let Some(least) = ratios.iter().copied().reduce(f64::min) {
        let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
        let verdict = if mean >= MEAN && least >= LEAST { "met" } else { "**not met**" };
        parts.push(format!(
            "Against spine-c that is {mean:.2}× in the geometric mean, and {least:.2}× at the least.\n\
             The target of {MEAN:.1}× and {LEAST:.1}× is {verdict}.\n"
        ));
    }
    parts.join("\n")
}

/// Each row is a name, what is played, and its times.
fn frame_table<'a>(rows: impl Iterator<Item = (&'a str, String, &'a Frames)>) -> String {
    let rows = rows.map(|(name, playing, frames)| {
        let [ours, spine_c, reference] = frame_cells(frames);
        [format!("{name}, {playing}"), frames.bones.to_string(), ours, spine_c, reference]
    });
    table(["One frame of", "Bones", "This runtime", "spine-c", "Reference"], rows)
}

fn frame_cells(frames: &Frames) -> [String; 3] {
    let peer = |peer: Option<f64>| {
        peer.map_or_else(String::new, |t| format!("{} ({:.1}×)", time(t), t / frames.ours))
    };
    [time(frames.ours), peer(frames.spine_c), peer(frames.reference)]
}

fn machine() -> String {
    let cpu_info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name: &str| {
        cpu_info.lines().find_map(|line| line.strip_prefix(name)?.trim_start().strip_prefix(": "))
    };
    let processor = field("model name").unwrap_or(std::env::consts::ARCH);
    let family =
        field("cpu family").map_or_else(String::new, |family| format!(" (family {family})"));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let (system, set) = (std::env::consts::OS, InstructionSet::current());
    format!(
        "Measured on {processor}{family}, {cores} cores, {system}, instruction set `{set:?}`.\n"
    )
}

/// Three significant digits and a unit.
fn time(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|&(size, _)| seconds >= size).unwrap_or((1e-9, "ns"));
    let value = seconds / size;
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$} {unit}")
}

fn kilobytes(bytes: f64) -> String {
    format!("{:.1} KB", bytes / 1e3)
}

/// A table whose columns line up in a terminal too.
fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let escaped = rows.into_iter().map(|row| row.map(|cell| cell.replace('|', "\\|")));
    let mut rows: Vec<[String; N]> =
        [header.map(String::from)].into_iter().chain(escaped).collect();
    let widths: [usize; N] =
        std::array::from_fn(|i| rows.iter().map(|row| row[i].chars().count()).max().unwrap_or(0));
    rows.insert(1, widths.map(|width| "-".repeat(width)));
    let line = |row: &[String; N]| {
        row.iter().zip(widths).map(|(cell, width)| format!("| {cell:width$} ")).collect::<String>()
            + "|\n"
    };
    rows.iter().map(line).collect()
}
