//! Every kind of attachment.

use std::f64::consts::TAU;

use openbone_runtime::js;
use serde_json::{Value, json};

use super::cast::{Attachment, Cast};
use super::dice::{Dice, MISSING};

pub(super) fn attachment(dice: &Dice, cast: &Cast, planned: &Attachment) -> Value {
    // Slots find an attachment by its key, but deform and sequence timelines by its own name.
    let name = if dice.odd() && dice.chance(0.3) { "renamed" } else { &planned.name };
    let mut attachment = json!({"type": planned.kind, "name": name});
    let into = &mut attachment;
    match planned.kind {
        "region" => {
            into["image"] = json!(dice.id(&cast.images));
            quad(dice, into);
        }
        "mesh" => mesh(dice, cast, planned.vertices, into),
        "shape" => shape(dice, planned.vertices, into),
        "clipping" => {
            into["vertices"] = json!(polygon(dice, planned.vertices));
            into["end"] = json!(dice.maybe(0.7, || dice.id(&cast.slots)));
        }
        "path" => {
            vertices(dice, cast, knots(dice, planned.vertices / 3), into);
            into["closed"] = json!(dice.flip());
            into["color"] = json!("#ff8800");
        }
        "point" => place(dice, into),
        "boundingBox" => vertices(dice, cast, polygon(dice, planned.vertices), into),
        "sequence" => sequence(dice, cast, into),
        "text" => text(dice, cast, into),
        _ => particles(dice, cast, into),
    }
    attachment
}

fn place(dice: &Dice, into: &mut Value) {
    into["x"] = json!(dice.coordinate());
    into["y"] = json!(dice.coordinate());
    into["rotation"] = json!(dice.angle());
}

fn frame(dice: &Dice, into: &mut Value) {
    place(dice, into);
    into["width"] = json!(dice.size());
    into["height"] = json!(dice.size());
}

fn quad(dice: &Dice, into: &mut Value) {
    frame(dice, into);
    into["scaleX"] = json!(dice.scale());
    into["scaleY"] = json!(dice.scale());
    into["color"] = json!(dice.color());
    dice.add(into, 0.5, ["skewX", "skewY"].map(|key| (key, json!(dice.shear()))));
}

/// A star around the origin, wound either way. Degenerately: points on a grid, which cross, repeat and line up.
fn polygon(dice: &Dice, corners: usize) -> Vec<f64> {
    if dice.odd() {
        return (0..2 * corners).map(|_| dice.pick(&[-40.0, 0.0, 40.0, 80.0])).collect();
    }
    let turn = dice.pick(&[TAU, -TAU]) / corners as f64;
    let corner = |index| {
        let (angle, radius) =
            ((index as f64 + dice.between(0.0, 0.8)) * turn, dice.between(20.0, 160.0));
        [js::cos(angle), js::sin(angle)].map(|unit| (unit * radius * 100.0).round() / 100.0 + 0.0)
    };
    (0..corners).flat_map(corner).collect()
}

/// Anchors with their two handles, which now and then lie on the anchor.
fn knots(dice: &Dice, count: usize) -> Vec<f64> {
    let knot = |_| {
        let (x, y) = (dice.coordinate(), dice.coordinate());
        if dice.chance(0.15) {
            return [x, y, x, y, x, y];
        }
        [dice.coordinate(), dice.coordinate(), x, y, dice.coordinate(), dice.coordinate()]
    };
    (0..count).flat_map(knot).collect()
}

fn vertices(dice: &Dice, cast: &Cast, vertices: Vec<f64>, into: &mut Value) {
    let influence = |_| json!({"bone": dice.id(&cast.bones), "x": dice.coordinate(), "y": dice.coordinate(), "weight": dice.mix()});
    let weights = dice.maybe(0.4, || {
        (0..vertices.len() / 2)
            .map(|_| dice.some(dice.or_odd(1, &[0])..=3, influence))
            .collect::<Vec<_>>()
    });
    into["vertices"] = json!(vertices);
    if let Some(weights) = weights {
        into["weights"] = json!(weights);
    }
}

fn mesh(dice: &Dice, cast: &Cast, count: usize, into: &mut Value) {
    into["image"] = json!(dice.id(&cast.images));
    vertices(dice, cast, polygon(dice, count), into);
    let is_broken = || dice.is_degenerate() && dice.chance(0.3);
    let uvs = if is_broken() { dice.count(0..=2 * count + 3) } else { 2 * count };
    into["uvs"] = (0..uvs).map(|_| dice.mix()).collect();
    let past = count as i64;
    let mut triangles: Vec<_> = (2..past).flat_map(|last| [0, last - 1, last]).collect();
    if is_broken() {
        for stray in dice.some(1..=3, |_| dice.pick(&[past, past + 7, -1, -65_535, 65_535, 65_537]))
        {
            triangles.insert(dice.count(0..=triangles.len()), stray);
        }
    }
    into["triangles"] = json!(triangles);
    into["hull"] = json!(dice.or_odd(dice.count(count.min(3)..=count), &[0, count + 1]));
    into["color"] = json!(dice.color());
    if let Some(parent) = cast.attachment(dice, &["mesh"]) {
        let mut linked = json!({"mesh": dice.or_odd(parent.name.as_str(), &[MISSING]), "deform": dice.chance(0.7)});
        dice.add(&mut linked, 0.3, [("slot", json!(parent.slot)), ("skin", json!(cast.skins[0]))]);
        dice.add(into, 0.3, [("linked", linked)]);
    }
}

fn shape(dice: &Dice, corners: usize, into: &mut Value) {
    let shape = dice.pick(&["rect", "ellipse", "polygon"]);
    into["shape"] = json!(shape);
    frame(dice, into);
    into["radius"] = json!(dice.pick(&[0.0, dice.size() / 2.0]));
    into["fill"] = json!(dice.color());
    if shape == "polygon" {
        dice.add(into, 0.95, [("points", json!(polygon(dice, corners)))]);
    }
    dice.add(
        into,
        0.6,
        [("stroke", json!(dice.color())), ("strokeWidth", json!(dice.size() / 8.0))],
    );
}

fn sequence(dice: &Dice, cast: &Cast, into: &mut Value) {
    let frame = |_| {
        let mut frame = json!({"image": dice.id(&cast.images)});
        let (at, side) = (|| dice.count(0..=16), || dice.or_odd(dice.count(4..=32), &[0]));
        let rect = json!({"x": at(), "y": at(), "width": side(), "height": side()});
        let trim = json!({"x": at(), "y": at(), "sourceWidth": side(), "sourceHeight": side()});
        dice.add(&mut frame, 0.5, [("rect", rect), ("trim", trim)]);
        frame
    };
    into["frames"] = json!(dice.some(dice.or_odd(1, &[0])..=4, frame));
    quad(dice, into);
    into["fps"] = json!(dice.or_odd(dice.pick(&[12.0, 30.0, 7.5]), &[0.0, -10.0, 1e12]));
    into["mode"] = json!(dice.pick(&["loop", "once", "pingPong", "holdLast"]));
    into["offset"] = json!(dice.or_odd(dice.count(0..=6) as f64 - 3.0, &[0.5, -1.5, 1e10]));
    dice.add(into, 0.4, [("input", json!(dice.maybe(0.8, || cast.number_input(dice))))]);
}

fn text(dice: &Dice, cast: &Cast, into: &mut Value) {
    into["text"] = json!(template(dice, cast));
    frame(dice, into);
    into["font"] = json!(dice.name("Serif, sans-serif"));
    into["size"] = json!(dice.size());
    into["weight"] = json!(dice.pick(&[400, 700]));
    into["color"] = json!(dice.color());
    into["align"] = json!(dice.pick(&["left", "center", "right"]));
    dice.add(
        into,
        0.6,
        [("outline", json!(dice.color())), ("outlineWidth", json!(dice.size() / 8.0))],
    );
}

/// A text template over the document's inputs.
pub(super) fn template(dice: &Dice, cast: &Cast) -> String {
    let piece = |_| {
        let input =
            cast.input(dice, "number").filter(|_| dice.flip()).or(dice.choose(&cast.inputs));
        let name = input.map_or(MISSING, |input| dice.pick(&[&input.name, &input.name, &input.id]));
        let name = dice.padded(name);
        let usual = match dice.count(0..=4) {
            0 => dice.pick(&["Score: ", "\n", "{{", "}}", "é🦴"]).to_owned(),
            1 => format!("{{{name}}}"),
            _ => format!("{{{name}:{}}}", number_pattern(dice)),
        };
        dice.or_odd(usual, &["{".into(), "}".into(), "{}".into(), format!("{{{name}:}}")])
    };
    dice.some(1..=4, piece).concat()
}

fn number_pattern(dice: &Dice) -> String {
    if dice.odd() {
        return dice
            .some(1..=6, |_| dice.pick(&["0", "#", ",", ".", "+", "%", "x", ":", "\n"]))
            .concat();
    }
    let parts: [&[&str]; 4] = [
        &["", "", "$", "+"],
        &["0", "0", "#", "000", "#,##0", "#,##0", "0,000,000"],
        &["", "", ".0", ".00", ".0#", ".###"],
        &["", "", "%", "x"],
    ];
    parts.map(|choices| dice.pick(choices)).concat()
}

/// Every setting of an emitter has a default, so any may be absent.
fn particles(dice: &Dice, cast: &Cast, into: &mut Value) {
    let range = |low, high| {
        let first = dice.between(low, high);
        json!(dice.or_odd(
            [first, dice.pick(&[first, dice.between(low, high)])],
            &[[0.0, 0.0], [-low, high]]
        ))
    };
    let burst = |_| json!({"time": dice.time(), "count": dice.or_odd(dice.count(1..=6) as f64, &[0.0, 2.5, 1e6])});
    let stop = |_| json!({"t": dice.mix(), "color": dice.color()});
    let seed = dice.or_odd(dice.count(0..=9999) as f64, &[-7.0, 2.5, 4_294_967_301.0, 1e21]);
    let settings = [
        ("emitting", json!(dice.chance(0.8))),
        ("rate", json!(dice.or_odd(dice.between(5.0, 130.0), &[0.0, -10.0, 900.0]))),
        ("bursts", json!(dice.some(0..=2, burst))),
        (
            "maxParticles",
            json!(dice.or_odd(dice.count(2..=16 * cast.crowd) as f64, &[0.0, 3.5, -1.0])),
        ),
        ("duration", json!(dice.or_odd(dice.time(), &[0.0, 0.001, 20.0]))),
        ("loop", json!(dice.chance(0.7))),
        ("prewarm", json!(dice.chance(0.3))),
        ("shape", json!(dice.pick(&["point", "circle", "box", "cone"]))),
        ("x", json!(dice.coordinate())),
        ("y", json!(dice.coordinate())),
        ("rotation", json!(dice.angle())),
        ("angle", json!(dice.angle())),
        ("radius", json!(dice.size())),
        ("width", json!(dice.size())),
        ("height", json!(dice.size())),
        ("space", json!(dice.pick(&["world", "local"]))),
        ("lifetime", range(0.05, 1.0)),
        ("speed", range(1.0, 200.0)),
        ("gravity", json!(dice.coordinate())),
        ("drag", json!(dice.or_odd(dice.pick(&[0.0, dice.between(0.0, 3.0)]), &[-1.0, 1e5]))),
        ("startSize", range(1.0, 30.0)),
        ("endSize", range(1.0, 30.0)),
        ("startRotation", range(-200.0, 200.0)),
        ("endRotation", range(-200.0, 200.0)),
        ("angularVelocity", range(-360.0, 360.0)),
        ("colors", json!(dice.some(dice.or_odd(1, &[0])..=4, stop))),
        ("blend", json!(dice.blend())),
        ("look", json!(dice.pick(&["circle", "square", "spark", "image"]))),
        ("image", json!(dice.id(&cast.images))),
        ("stretch", json!(dice.mix() / 8.0)),
        ("seed", json!(seed)),
    ];
    dice.add(into, dice.pick(&[1.0, 1.0, 0.6]), settings);
}
