//! The time of a frame against the number of bones, as an SVG with logarithmic axes.

use crate::measure::Frames;

const LEFT: f64 = 84.0;
const RIGHT: f64 = 660.0;
const TOP: f64 = 52.0;
const BOTTOM: f64 = 372.0;

/// The axes' labels, a power of ten apart.
const BONES: [&str; 4] = ["100", "1,000", "10,000", "100,000"];
const TIMES: [&str; 7] = ["1 µs", "10 µs", "100 µs", "1 ms", "10 ms", "100 ms", "1 s"];

fn x(bones: f64) -> f64 {
    LEFT + (RIGHT - LEFT) * (bones / 100.0).log10() / (BONES.len() - 1) as f64
}

fn y(seconds: f64) -> f64 {
    BOTTOM - (BOTTOM - TOP) * (seconds / 1e-6).log10() / (TIMES.len() - 1) as f64
}

pub fn plot(scaling: &[Frames]) -> String {
    let mut parts = vec![
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 430" font-family="sans-serif" font-size="13">"#.into(),
        r#"<rect width="720" height="430" fill="white"/>"#.into(),
        r#"<text x="20" y="28" font-size="15" font-weight="bold">One frame of a swarm: advance and draw list</text>"#.into(),
        label([(LEFT + RIGHT) / 2.0, BOTTOM + 44.0], "middle", "#444", "Bones"),
    ];
    for (text, power) in BONES.into_iter().zip(2..) {
        let x = x(10f64.powi(power));
        parts.extend([
            rule([x, TOP, x, BOTTOM], "#e4e4e4"),
            label([x, BOTTOM + 20.0], "middle", "#444", text),
        ]);
    }
    for (text, power) in TIMES.into_iter().zip(-6..) {
        let y = y(10f64.powi(power));
        parts.extend([
            rule([LEFT, y, RIGHT, y], "#e4e4e4"),
            label([LEFT - 10.0, y + 4.0], "end", "#444", text),
        ]);
    }
    let budget = y(1.0 / 60.0);
    parts.extend([
        rule([LEFT, budget, RIGHT, budget], "#888"),
        label([LEFT + 6.0, budget - 6.0], "start", "#666", "1/60 s"),
    ]);

    parts.extend(series(scaling, "Reference", "#6b6b6b", |frames| frames.reference));
    parts.extend(series(scaling, "spine-c", "#c25400", |frames| frames.spine_c));
    parts.extend(series(scaling, "This runtime", "#0072b2", |frames| Some(frames.ours)));
    parts.join("\n") + "\n</svg>\n"
}

/// A line through the sizes that were measured, with its name at the end.
fn series(
    scaling: &[Frames],
    name: &str,
    color: &str,
    time: fn(&Frames) -> Option<f64>,
) -> Vec<String> {
    let points: Vec<[f64; 2]> =
        scaling.iter().filter_map(|row| Some([x(row.bones as f64), y(time(row)?)])).collect();
    let Some(&[last_x, last_y]) = points.last() else { return Vec::new() };
    let path: Vec<String> = points.iter().map(|[x, y]| format!("{x:.1},{y:.1}")).collect();
    let line = format!(
        r#"<polyline points="{}" fill="none" stroke="{color}" stroke-width="2"/>"#,
        path.join(" ")
    );
    let dots = points
        .iter()
        .map(|[x, y]| format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="3.5" fill="{color}"/>"#));
    dots.chain([line, label([last_x, last_y - 12.0], "middle", color, name)]).collect()
}

fn rule([x1, y1, x2, y2]: [f64; 4], color: &str) -> String {
    format!(r#"<path d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}" stroke="{color}"/>"#)
}

fn label([x, y]: [f64; 2], anchor: &str, color: &str, text: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" fill="{color}">{text}</text>"#)
}
