//! Test vectors for the primitives that every pose depends on, which a port's author can check first.

use std::f64::consts::{PI, TAU};

use openbone_runtime::js;
use openbone_runtime::primitives::{self, Rng};
use serde_json::{Value, json};

use crate::json;
use crate::port::Builtin;
use crate::recording::number::to_value as number;

/// How many random inputs follow the chosen ones.
const RANDOM_INPUTS: usize = 200;

/// The arguments of one call, and its result.
type Vector = (Vec<Value>, Value);

/// One JSON file a primitive, with its path. The results are those of our runtime.
pub fn files() -> Vec<(String, String)> {
    let angles = [
        0.0,
        1e-9,
        0.3,
        0.78125,
        PI / 4.0,
        PI / 2.0,
        PI,
        -PI,
        TAU,
        100.0,
        1e6,
        1e22,
        f64::INFINITY,
    ];
    let pairs = [
        [0.0, 0.0],
        [3.0, 4.0],
        [0.0, -1.0],
        [-1.0, 0.0],
        [1e200, 1e200],
        [1e-200, 1e-200],
        [f64::NAN, 1.0],
    ];
    vec![
        file("sin", "Math.sin(x)", unary(js::sin, &angles, 10.0)),
        file("cos", "Math.cos(x)", unary(js::cos, &angles, 10.0)),
        file("tan", "Math.tan(x)", unary(js::tan, &angles, 10.0)),
        file("acos", "Math.acos(x)", unary(js::acos, &[-1.0, 0.0, 0.5, 1.0, 1.5], 1.0)),
        file("exp", "Math.exp(x)", unary(js::exp, &[0.0, 1.0, -750.0, 710.0], 10.0)),
        file(
            "round",
            "Math.round(x)",
            unary(js::round, &[0.5, 1.5, 2.5, -1.5, -2.5, 0.499_999_999_999_999_94], 10.0),
        ),
        file("atan2", "Math.atan2(y, x)", binary(js::atan2, &pairs)),
        file("hypot", "Math.hypot(x, y)", binary(js::hypot, &pairs)),
        file(
            "number-to-string",
            "String(x)",
            texts().map(|x| (vec![number(x)], js::number_to_string(x).into())),
        ),
        file("to-fixed", "x.toFixed(digits)", to_fixed()),
        file("rng", "The first eight draws of mulberry32 from a seed", rng()),
        file("hash", "The 32-bit FNV-1a hash of a string's UTF-16 units", hash()),
        file("curve", "The value at t of the curve [x1, y1, x2, y2], by 24 bisections", curve()),
        file("triangulate", "The triangles of the polygon [x0, y0, x1, y1, ...]", triangulate()),
    ]
}

fn file(
    name: &str,
    description: &str,
    vectors: impl IntoIterator<Item = Vector>,
) -> (String, String) {
    let header = json!({ "format": 1, "name": name, "description": description, "recordedBy": Builtin::NAME });
    let lines = vectors
        .into_iter()
        .map(|(input, output)| json::to_string(&json!({ "in": input, "out": output })));
    let (header, lines) = (json::to_string(&header), Vec::from_iter(lines).join(",\n"));
    (
        format!("vectors/{name}.json"),
        format!("{},\"vectors\":[\n{lines}\n]}}\n", header.trim_end_matches('}')),
    )
}

/// The same numbers between `-limit` and `limit` in every run.
fn random<const N: usize>(limit: f64) -> impl Iterator<Item = [f64; N]> {
    let mut rng = Rng::new(1);
    (0..RANDOM_INPUTS)
        .map(move |_| std::array::from_fn(|_| (rng.next_unit() * 2.0 - 1.0) * limit / 1.000_1))
}

fn unary(function: fn(f64) -> f64, chosen: &[f64], limit: f64) -> Vec<Vector> {
    let inputs = chosen.iter().copied().chain(random(limit).map(|[x]| x));
    inputs.map(|x| (vec![number(x)], number(function(x)))).collect()
}

fn binary(function: fn(f64, f64) -> f64, chosen: &[[f64; 2]]) -> Vec<Vector> {
    let inputs = chosen.iter().copied().chain(random(300.0));
    inputs.map(|[a, b]| (vec![number(a), number(b)], number(function(a, b)))).collect()
}

/// Ties, near ties, and both sides of where the exponent form starts.
fn texts() -> impl Iterator<Item = f64> {
    let chosen = [
        0.0,
        0.5,
        1.5,
        2.5,
        -2.5,
        0.125,
        1.005,
        -0.001,
        0.1 + 0.2,
        1e-6,
        1e-7,
        1e20,
        1e21,
        5e-324,
        f64::NAN,
    ];
    chosen.into_iter().chain(random(1000.0).take(50).map(|[x]| x))
}

fn to_fixed() -> impl Iterator<Item = Vector> {
    texts().flat_map(|x| {
        [0, 1, 2, 6].map(|digits| (vec![number(x), digits.into()], js::to_fixed(x, digits).into()))
    })
}

fn rng() -> [Vector; 6] {
    [0, 1, 42, 0x7fff_ffff, 0x8000_0000, u32::MAX].map(|seed| {
        let mut rng = Rng::new(seed);
        (vec![seed.into()], (0..8).map(|_| rng.next_unit()).collect())
    })
}

fn hash() -> [Vector; 7] {
    ["", "a", "slot_1", "sparks", "étincelle", "火花", "🔥9"]
        .map(|text| (vec![text.into()], primitives::hash(text).into()))
}

fn curve() -> impl Iterator<Item = Vector> {
    let curves = [
        [0.42, 0.0, 0.58, 1.0],
        [0.25, 0.1, 0.25, 1.0],
        [0.3, -0.6, 0.6, 1.7],
        [1.0, 0.0, 0.0, 1.0],
    ];
    curves.into_iter().flat_map(|curve| {
        let times = [0.0, 0.25, 0.5, 1.0]
            .into_iter()
            .chain(random(1.0).take(20).map(|[t]: [f64; 1]| t.abs()));
        times.map(move |t| (vec![json!(curve), number(t)], number(primitives::ease(curve, t))))
    })
}

/// Stars of 3 to 12 points, in both windings.
fn triangulate() -> impl Iterator<Item = Vector> {
    random::<12>(40.0).take(40).enumerate().map(|(index, radii)| {
        let count = 3 + index % 10;
        let turn = if index < 20 { TAU } else { -TAU } / count as f64;
        let point = |at: usize| {
            [js::cos, js::sin].map(|f| js::round((60.0 + radii[at]) * f(turn * at as f64)))
        };
        let points: Vec<[f64; 2]> = (0..count).map(point).collect();
        (vec![json!(points.as_flattened())], json!(primitives::triangulate(&points)))
    })
}
