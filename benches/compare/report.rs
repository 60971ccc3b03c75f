//! The solver's results as Markdown, with how they stand against its targets.

use crate::measure::{BATCH_BONES, BATCH_INSTANCES, Frames, SetUp};
use crate::scene::CROWD;
use crate::subject::{Subject, Twin};
use crate::table::{kilobytes, table, time};

/// An instance is held to its targets only for a rig of at most this size.
const SMALL_RIG_BONES: usize = 25;

/// A target in words and, if it was measured, the result and whether that meets it.
type Target = (&'static str, Option<(String, bool)>);

/// `rows` has each character's frames in the order of `Scene::ALL`.
pub fn characters(subjects: &[Subject], rows: &[[Frames; 4]]) -> String {
    let crowd = format!("One of {CROWD}");
    let rows = || subjects.iter().zip(rows);
    let times = rows().map(|(subject, row)| {
        let [alone, fade, track, crowd] = row.each_ref().map(|frames| time(frames.ours));
        [title(subject), row[0].bones.to_string(), alone, fade, track, crowd]
    });
    let header =
        ["A frame on this runtime", "Bones", "Alone", "Cross-fade", "Second track", &crowd];
    let mut parts = vec![table(header, times)];

    if rows().any(|(_, [alone, ..])| alone.spine_c.or(alone.reference).is_some()) {
        let peers = rows().map(|(subject, row)| {
            let [alone, fade, track, crowd] = row.each_ref().map(|it| peer(it, it.spine_c));
            [subject.name.clone(), alone, fade, track, crowd, peer(&row[0], row[0].reference)]
        });
        let header =
            ["On spine-c", "Alone", "Cross-fade", "Second track", &crowd, "On the reference"];
        parts.push(table(header, peers));
    }

    // The generated character stands in only when there is no real one.
    let has_real = subjects.iter().any(|subject| matches!(subject.twin, Twin::File(_)));
    let ratios = |scene: usize| -> Vec<(f64, &str)> {
        let counted = rows().filter(|(it, _)| matches!(it.twin, Twin::File(_)) == has_real);
        counted
            .filter_map(|(it, row)| Some((row[scene].spine_c? / row[scene].ours, &*it.name)))
            .collect()
    };
    parts.push(targets([
        ("Alone, 2 times as fast as spine-c", mean_at_least(&ratios(0), 2.0)),
        ("No character under 1.3 times", each_at_least(&ratios(0), 1.3)),
        ("In a cross-fade, 1.5 times", mean_at_least(&ratios(1), 1.5)),
        ("With a second track, 1.5 times", mean_at_least(&ratios(2), 1.5)),
        ("In a crowd, 3 times", mean_at_least(&ratios(3), 3.0)),
    ]));
    parts.join("\n")
}

pub fn documents(subjects: &[Subject], rows: &[Frames]) -> String {
    let rows = || subjects.iter().zip(rows);
    let times = rows().map(|(subject, frames)| {
        let [ours, spine_c, reference] = frame_cells(frames);
        [title(subject), frames.bones.to_string(), ours, spine_c, reference]
    });
    let ratios = |peer: fn(&Frames) -> Option<f64>| -> Vec<(f64, &str)> {
        rows().filter_map(|(it, frames)| Some((peer(frames)? / frames.ours, &*it.name))).collect()
    };
    [
        table(["One frame of", "Bones", "This runtime", "spine-c", "Reference"], times),
        targets([
            (
                "Each 30 times as fast as the reference",
                each_at_least(&ratios(|it| it.reference), 30.0),
            ),
            ("A swarm 1.5 times as fast as spine-c", each_at_least(&ratios(|it| it.spine_c), 1.5)),
        ]),
    ]
    .join("\n")
}

pub fn scaling(rows: &[Frames], [looped, batched]: [f64; 2]) -> String {
    let times = rows.iter().map(|frames| {
        let [ours, spine_c, reference] = frame_cells(frames);
        [
            frames.bones.to_string(),
            time(frames.ours / frames.bones as f64),
            ours,
            spine_c,
            reference,
        ]
    });
    let frame = |bones| Some(rows.iter().find(|row| row.bones == bones)?.ours);
    let growth = |bones, most| {
        let growth = frame(bones)? / frame(1_000)?;
        Some((format!("{growth:.1}×"), growth <= most))
    };
    let gain = looped / batched;
    let batch = format!("{gain:.2}× on {BATCH_INSTANCES} rigs of {BATCH_BONES} bones");
    [
        table(
            ["Bones of a swarm", "Our time a bone", "This runtime", "spine-c", "Reference"],
            times,
        ),
        targets([
            ("10,000 bones take at most 11 times as long as 1,000", growth(10_000, 11.0)),
            ("100,000 bones take at most 200 times as long", growth(100_000, 200.0)),
            ("A batch is 1.7 times as fast on two threads", Some((batch, gain >= 1.7))),
        ]),
    ]
    .join("\n")
}

pub fn loading(subjects: &[Subject], rows: &[SetUp]) -> String {
    let rows = || subjects.iter().zip(rows);
    let figures = rows().map(|(subject, it)| {
        let [new, playing] =
            [it.instance_bytes, it.playing_bytes].map(|bytes| kilobytes(bytes as f64));
        [subject.name.clone(), time(it.load), time(it.parse), time(it.instance), new, playing]
    });
    let each_under = |figure: fn(&SetUp) -> f64, most: f64, show: fn(f64) -> String| {
        let small = rows().filter(|(subject, _)| subject.rig.bones().len() <= SMALL_RIG_BONES);
        let (subject, worst) = small.max_by(|a, b| figure(a.1).total_cmp(&figure(b.1)))?;
        Some((format!("{} on {}", show(figure(worst)), subject.name), figure(worst) < most))
    };
    let gains: Vec<_> = rows().map(|(subject, it)| (it.parse / it.load, &*subject.name)).collect();
    let header = [
        "Document",
        "`.obonb` to rig",
        "JSON to `Value`",
        "New instance",
        "Its size",
        "While playing",
    ];
    [
        table(header, figures),
        targets([
            (
                "An `.obonb` loads faster than `serde_json` parses its JSON",
                each_at_least(&gains, 1.0),
            ),
            (
                "A new instance of up to 25 bones takes under 10 µs",
                each_under(|it| it.instance, 10e-6, time),
            ),
            ("It holds under 32 KB", each_under(|it| it.instance_bytes as f64, 32e3, kilobytes)),
        ]),
    ]
    .join("\n")
}

fn mean_at_least(ratios: &[(f64, &str)], target: f64) -> Option<(String, bool)> {
    let logarithms = ratios.iter().map(|(ratio, _)| ratio.ln()).reduce(|a, b| a + b)?;
    let mean = (logarithms / ratios.len() as f64).exp();
    Some((format!("{mean:.2}× in the geometric mean"), mean >= target))
}

fn each_at_least(ratios: &[(f64, &str)], target: f64) -> Option<(String, bool)> {
    let &(least, name) = ratios.iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some((format!("{least:.2}× at the least, on {name}"), least >= target))
}

fn targets<const N: usize>(targets: [Target; N]) -> String {
    let rows = targets.map(|(target, outcome)| match outcome {
        Some((result, is_met)) => {
            [target.into(), result, if is_met { "yes" } else { "**no**" }.into()]
        }
        None => [target.into(), "not measured".into(), String::new()],
    });
    table(["Target", "Result", "Met"], rows)
}

fn title(subject: &Subject) -> String {
    format!("{}, {}", subject.name, subject.playing())
}

fn frame_cells(frames: &Frames) -> [String; 3] {
    [time(frames.ours), peer(frames, frames.spine_c), peer(frames, frames.reference)]
}

/// A peer's time, and that over ours.
fn peer(frames: &Frames, peer: Option<f64>) -> String {
    peer.map_or_else(String::new, |peer| format!("{} ({:.2}×)", time(peer), peer / frames.ours))
}
